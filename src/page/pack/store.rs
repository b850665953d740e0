//! Packs on disk: putting one in place, finding them, and deleting the expired.
//! Only the names in `ENTRIES` are ever deleted, and only beside a pack's manifest.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::manifest::{GateOutcome, SCHEMAS};
use super::{MANIFEST, Pack, read_json, stamp};
use crate::repo::Repo;

/// Under the repository's root.
pub const DEFAULT_ROOT: &str = ".assize/packs";
pub const EXPIRED: &str = "pack-expired.json";
const EXPIRED_SCHEMA: &str = "harnery-page-review-expired/v1";
pub const LOCK: &str = ".lock";
const DRAFT_PREFIX: &str = ".assize-draft-";
/// All that a pack consists of. The manifest is last, so that it appears last and goes last.
pub const ENTRIES: [&str; 7] = [
    "contexts",
    "evidence",
    "review-history",
    "findings.json",
    "findings.schema.json",
    "review.md",
    MANIFEST,
];

/// A name for a pack that Assize manages, in a folder that git ignores.
pub fn new_folder(repo: &Repo) -> Result<PathBuf> {
    crate::review::prepare_local_folder(repo)?;
    let name = format!("{}-{:04x}", Timestamp::now().strftime("%Y%m%d-%H%M%S"), fastrand::u16(..));
    Ok(repo.root().join(DEFAULT_ROOT).join(name))
}

/// A pack being written, inside the folder that it will fill. Dropping it leaves that folder as it was.
pub struct Draft {
    // Fields are dropped in order.
    scratch: TempDir,
    home: Home,
}

struct Home {
    folder: PathBuf,
    is_new: bool,
}

impl Drop for Home {
    fn drop(&mut self) {
        if self.is_new {
            // Fails, as it should, once a pack is in it.
            let _ = fs::remove_dir(&self.folder);
        }
    }
}

impl Draft {
    /// The folder must be new or empty, or hold a pack, which will be replaced.
    pub fn start(folder: &Path) -> Result<Self> {
        let home = Home { folder: folder.to_owned(), is_new: !folder.exists() };
        let cannot = || format!("cannot write to {}; choose another --out", folder.display());
        fs::create_dir_all(folder).with_context(cannot)?;
        let has_schema = |file: &str, schemas: &[&str]| {
            let found = read_json::<Value>(&folder.join(file)).ok().flatten();
            found.is_some_and(|it| schemas.iter().any(|schema| it["schema"] == *schema))
        };
        let mut names = fs::read_dir(folder).with_context(cannot)?.flatten().map(|entry| entry.file_name());
        let is_free = names.all(|name| name.to_string_lossy().starts_with(DRAFT_PREFIX));
        ensure!(
            is_free || has_schema(MANIFEST, &SCHEMAS) || has_schema(EXPIRED, &[EXPIRED_SCHEMA]),
            "{} holds files and no pack; choose a new or empty folder for --out",
            folder.display()
        );
        Ok(Self {
            scratch: tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(folder).with_context(cannot)?,
            home,
        })
    }

    pub fn path(&self) -> &Path {
        self.scratch.path()
    }

    pub fn publish(self) -> Result<()> {
        let folder = &self.home.folder;
        let _lock = Pack::lock(folder)?;
        [EXPIRED].iter().chain(ENTRIES.iter().rev()).try_for_each(|entry| remove(&folder.join(entry)))?;
        for entry in ENTRIES.iter().filter(|entry| self.path().join(entry).exists()) {
            fs::rename(self.path().join(entry), folder.join(entry))?;
        }
        Ok(())
    }
}

/// A link is removed, and never followed.
fn remove(path: &Path) -> Result<()> {
    let removed = fs::symlink_metadata(path)
        .and_then(|about| if about.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) });
    match removed {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        _ => removed.with_context(|| format!("cannot delete {}", path.display())),
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Summary {
    pub dir: String,
    pub target: String,
    pub created_at: String,
    pub age_minutes: Option<i64>,
    pub size_bytes: Option<u64>,
    pub contexts: usize,
    pub tiles: usize,
    pub machine_outcome: Option<&'static str>,
    /// A stored verdict may be stale, so none is read.
    pub reviewed_outcome: Option<String>,
    pub expires_at: Option<String>,
    pub managed: bool,
    pub expired: bool,
    /// Whether `clean` has left only a stub.
    pub deleted: bool,
    pub failed_checks: Vec<String>,
    pub not_captured: Vec<String>,
    pub warnings: Vec<String>,
}

impl Summary {
    pub fn of(pack: &Pack) -> Self {
        let manifest = &pack.manifest;
        let dismissed = super::disposition::dismissed(pack).unwrap_or_default();
        let expires_at = manifest.retention.as_ref().map(|it| it.expires_at.clone());
        let failed = manifest.gates.iter().filter(|gate| gate.outcome == GateOutcome::Failed);
        Self {
            dir: pack.folder.display().to_string(),
            target: manifest.target.clone(),
            created_at: manifest.created_at.clone(),
            age_minutes: seconds_since(&manifest.created_at).map(|it| it / 60),
            size_bytes: manifest.size_bytes,
            contexts: manifest.contexts.len(),
            tiles: manifest.contexts.iter().map(|context| context.tiles.len()).sum(),
            machine_outcome: manifest.critique.as_deref().map(machine_outcome),
            reviewed_outcome: None,
            expired: expires_at.as_deref().and_then(seconds_since).is_some_and(|it| it > 0),
            expires_at,
            managed: manifest.retention.as_ref().is_some_and(|it| it.managed),
            deleted: false,
            failed_checks: failed
                .filter(|gate| !gate.is_dismissed(&dismissed))
                .map(|gate| format!("{}: {}", gate.context_id, gate.check_id))
                .collect(),
            not_captured: pack.not_captured(),
            warnings: manifest.warnings.clone(),
        }
    }

    /// Of a pack, or of the stub that `clean` left.
    pub fn read(folder: &Path) -> Result<Self> {
        let stub = read_json::<Value>(&folder.join(EXPIRED))?.filter(|it| it["schema"] == EXPIRED_SCHEMA);
        let Some(stub) = stub.filter(|_| !folder.join(MANIFEST).exists()) else {
            return Ok(Self::of(&Pack::open(folder)?));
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

fn seconds_since(time: &str) -> Option<i64> {
    Some(Timestamp::now().duration_since(time.parse().ok()?).as_secs())
}

/// What the judge's rows come to.
fn machine_outcome(rows: &[Value]) -> &'static str {
    let worst = ["fail", "incomplete", "pass"]
        .into_iter()
        .find(|outcome| rows.iter().any(|row| row["outcome"] == *outcome));
    worst.unwrap_or("skipped")
}

/// The packs in `root`, in its folders, and in `run-*/pack` under either, oldest first. No link is followed.
pub fn list(root: &Path) -> Vec<Summary> {
    let parents: Vec<PathBuf> = [root.to_owned()].into_iter().chain(folders_in(root)).collect();
    let is_run =
        |folder: &PathBuf| folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with("run-"));
    let runs =
        parents.iter().flat_map(|parent| folders_in(parent)).filter(is_run).map(|run| run.join("pack"));
    let candidates = parents.iter().cloned().chain(runs.filter(|pack| !pack.is_symlink()));
    let mut packs: Vec<Summary> =
        candidates.filter_map(|folder| Some(Summary::of(&Pack::open(&folder).ok()?))).collect();
    packs.sort_by(|a, b| (&a.created_at, &a.dir).cmp(&(&b.created_at, &b.dir)));
    packs
}

fn folders_in(parent: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path())
}

/// The expired packs under `root`. With `delete`, each is replaced by a stub.
pub fn clean(root: &Path, include_unmanaged: bool, delete: bool) -> Result<Vec<Summary>> {
    let mut packs = list(root);
    packs.retain(|pack| pack.expired && (pack.managed || include_unmanaged));
    for summary in packs.iter_mut().filter(|_| delete) {
        let _lock = Pack::lock(summary.dir.as_ref())?;
        let pack = Pack::open(summary.dir.as_ref())?;
        let stub = json!({
            "schema": EXPIRED_SCHEMA, "target": summary.target, "created_at": summary.created_at,
            "expires_at": summary.expires_at, "deleted_at": stamp(Timestamp::now()), "contexts": summary.contexts,
            "machine_outcome": summary.machine_outcome, "result": null, "findings_summary": findings_summary(&pack),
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
