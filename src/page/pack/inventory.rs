//! Finds packs, sums them up, and deletes the expired.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::store::{ENTRIES, EXPIRED, EXPIRED_SCHEMA, LOCK, remove};
use super::{MANIFEST, Pack, read_json, stamp, with_verdict_schema};
use crate::base::Repo;
use crate::engine::{Assurance, Lock};
use crate::page::PageConfig;
use crate::page::review::{Session, Source, Verdict};

/// A pack is the folder that holds a page's tiles and their review.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Summary {
    pub dir: String,
    pub target: String,
    pub created_at: String,
    pub age_minutes: Option<i64>,
    pub size_bytes: Option<u64>,
    /// How many. A context is one window size, colour scheme and state of the page.
    pub contexts: usize,
    pub tiles: usize,
    /// The judge's outcome, or `skipped`.
    pub machine_outcome: Option<String>,
    /// The review's outcome, or `skipped`, computed afresh under the present policy.
    pub reviewed_outcome: Option<String>,
    pub min_assurance: Assurance,
    pub usage: crate::engine::Usage,
    pub expires_at: Option<String>,
    /// False if it was made with `--out`.
    pub managed: bool,
    pub expired: bool,
    /// Whether `clean` has left only a stub.
    pub deleted: bool,
    pub failed_checks: Vec<String>,
    pub not_captured: Vec<String>,
    pub warnings: Vec<String>,
}

impl Summary {
    pub fn of(repo: &Repo, config: &PageConfig, pack: &Pack) -> Self {
        let manifest = &pack.manifest;
        let assessed = assess(repo, config, &pack.folder);
        let verdict = assessed.as_ref().ok();
        let standing =
            verdict.iter().flat_map(|it| &it.findings).filter(|it| it.stands() && it.source == Source::Check);
        let mut failed_checks: Vec<_> =
            standing.map(|it| format!("{}: {}", it.context, it.category)).collect();
        failed_checks.dedup();
        let trouble = assessed.as_ref().err().map(|error| format!("there is no verdict: {error:#}"));
        let expires_at = manifest.retention.as_ref().map(|it| it.expires_at.clone());
        Self {
            dir: pack.folder.display().to_string(),
            target: crate::base::secrets::address::mask_addresses(&manifest.target),
            created_at: manifest.created_at.clone(),
            age_minutes: seconds_since(&manifest.created_at).map(|it| it / 60),
            size_bytes: manifest.size_bytes,
            contexts: manifest.contexts.len(),
            tiles: manifest.contexts.iter().map(|context| context.tiles.len()).sum(),
            machine_outcome: manifest
                .critique
                .as_ref()
                .and(verdict)
                .map(|it| it.counts.machine_outcome.clone()),
            reviewed_outcome: verdict.map(|it| it.counts.reviewed_outcome.clone()),
            usage: verdict.map(|it| it.usage).unwrap_or_default(),
            min_assurance: config.policy.min_assurance,
            expired: expires_at.as_deref().and_then(seconds_since).is_some_and(|it| it > 0),
            expires_at,
            managed: manifest.retention.as_ref().is_some_and(|it| it.managed),
            deleted: false,
            failed_checks,
            not_captured: pack.not_captured(),
            warnings: manifest.warnings.iter().cloned().chain(trouble).collect(),
        }
    }

    /// Of a pack, or of the stub that `clean` left.
    pub fn read(repo: &Repo, config: &PageConfig, folder: &Path) -> Result<Self> {
        let stub = read_json::<Value>(&folder.join(EXPIRED))?.filter(|it| it["schema"] == EXPIRED_SCHEMA);
        let Some(stub) = stub.filter(|_| !folder.join(MANIFEST).exists()) else {
            return Ok(Self::of(repo, config, &Pack::open(folder)?));
        };
        let text = |key: &str| stub[key].as_str().unwrap_or_default().to_owned();
        Ok(Self {
            dir: folder.display().to_string(),
            target: text("target"),
            created_at: text("created_at"),
            age_minutes: seconds_since(&text("created_at")).map(|it| it / 60),
            contexts: stub["contexts"].as_u64().unwrap_or(0) as usize,
            expires_at: Some(text("expires_at")),
            expired: true,
            deleted: true,
            ..Self::default()
        })
    }
}

fn assess(repo: &Repo, config: &PageConfig, folder: &Path) -> Result<Verdict> {
    Ok(Session::open(repo, config, folder, Lock::None)?.verdict())
}

fn seconds_since(time: &str) -> Option<i64> {
    Some(Timestamp::now().duration_since(time.parse().ok()?).as_secs())
}

/// The packs in `root`, in its folders, and in `run-*/pack` under either, oldest first. No link is followed.
pub fn list(repo: &Repo, config: &PageConfig, root: &Path) -> Vec<Summary> {
    let parents: Vec<PathBuf> = [root.to_owned()].into_iter().chain(folders_in(root)).collect();
    let is_run =
        |folder: &PathBuf| folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with("run-"));
    let runs =
        parents.iter().flat_map(|parent| folders_in(parent)).filter(is_run).map(|run| run.join("pack"));
    let candidates = parents.iter().cloned().chain(runs.filter(|pack| !pack.is_symlink()));
    let mut packs: Vec<Summary> =
        candidates.filter_map(|folder| Some(Summary::of(repo, config, &Pack::open(&folder).ok()?))).collect();
    packs.sort_by(|a, b| (&a.created_at, &a.dir).cmp(&(&b.created_at, &b.dir)));
    packs
}

fn folders_in(parent: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path())
}

/// The expired packs under `root`. With `delete`, each is replaced by a stub.
pub fn clean(
    repo: &Repo,
    config: &PageConfig,
    root: &Path,
    include_unmanaged: bool,
    delete: bool,
) -> Result<Vec<Summary>> {
    let mut packs = list(repo, config, root);
    packs.retain(|pack| pack.expired && (pack.managed || include_unmanaged));
    for summary in packs.iter_mut().filter(|_| delete) {
        let _lock = Pack::lock(summary.dir.as_ref())?;
        let pack = Pack::open(summary.dir.as_ref())?;
        let result = assess(repo, config, &pack.folder).ok().map(|it| with_verdict_schema(&it.counts));
        let stub = json!({
            "schema": EXPIRED_SCHEMA, "target": summary.target, "created_at": summary.created_at,
            "expires_at": summary.expires_at, "deleted_at": stamp(Timestamp::now()), "contexts": summary.contexts,
            "machine_outcome": summary.machine_outcome, "result": result, "findings_summary": findings_summary(&pack),
        });
        pack.write_json(EXPIRED, &stub)?;
        ENTRIES.iter().chain(&[LOCK]).try_for_each(|entry| remove(&pack.folder.join(entry)))?;
        summary.deleted = true;
    }
    Ok(packs)
}

fn findings_summary(pack: &Pack) -> Option<Value> {
    let findings: Value = read_json(&pack.folder.join("findings.json")).ok()??;
    let count = |key: &str| findings[key].as_array().map_or(0, Vec::len);
    let machine =
        pack.manifest.critique.iter().flatten().filter_map(|row| row["findings"].as_array()).flatten();
    let rated = |severity: &str| machine.clone().filter(|finding| finding["severity"] == severity).count();
    Some(json!({
        "machine_high": rated("high"), "machine_medium": rated("medium"), "machine_low": rated("low"),
        "reviewer_findings": count("findings"), "dispositions": count("dispositions"),
    }))
}
