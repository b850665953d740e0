//! What became of a first-pass finding, as recorded in `findings.json`.
//!
//! A finding's name is `CONTEXT/TILE#N`. In each tile the checks' hits are numbered first, so a judge that runs
//! later changes no name.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::manifest::Gate;
use super::{Pack, read_json, stamp};

const FINDINGS: &str = "findings.json";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Ruling {
    Confirmed,
    Artifact,
    NotADefect,
    DuplicateOfGate,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Disposition {
    pub target: String,
    pub disposition: Ruling,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
}

impl Disposition {
    /// A check's hit is set aside only with a reason, and cannot be a duplicate of itself.
    fn dismisses_hit(&self) -> bool {
        matches!(self.disposition, Ruling::Artifact | Ruling::NotADefect)
            && self.note.as_deref().is_some_and(|note| !note.trim().is_empty())
    }
}

/// Names the hits of one context, each after its first tile.
pub fn name_hits(gates: &mut [Gate]) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for gate in gates {
        for hit in &mut gate.hits {
            let tile = hit.tiles.first().map_or("T001", String::as_str);
            let count = counts.entry(tile.to_owned()).or_default();
            hit.target = Some(format!("{}/{tile}#{count}", gate.context_id));
            *count += 1;
        }
    }
}

/// Records one ruling for each of the targets, in place of any earlier one, or records nothing.
pub fn dispose(
    folder: &Path,
    targets: &[String],
    ruling: Ruling,
    note: Option<&str>,
    by: Option<&str>,
) -> Result<Vec<Disposition>> {
    // Opened first so that no lock file is left in a folder that is no pack.
    Pack::open(folder)?;
    let _lock = Pack::lock(folder)?;
    let pack = Pack::open(folder)?;
    let (mut findings, mut recorded) = read(&pack)?;
    let hits = pack.manifest.gates.iter().flat_map(|gate| &gate.hits);
    let known: HashSet<&str> = hits.filter_map(|hit| hit.target.as_deref()).collect();
    let at = stamp(jiff::Timestamp::now());
    let mut added: Vec<Disposition> = Vec::new();
    for target in targets.iter().map(|it| it.trim()) {
        ensure!(known.contains(target), "the pack has no hit named \"{target}\"; review.md lists the names");
        let entry = Disposition {
            target: target.to_owned(),
            disposition: ruling,
            note: note.map(str::to_owned),
            by: by.map(str::to_owned),
            at: Some(at.clone()),
        };
        ensure!(
            ruling == Ruling::Confirmed || entry.dismisses_hit(),
            "to dismiss a check's hit, call it not-a-defect or artifact and give the reason with --note"
        );
        recorded.retain(|it| it.target != target);
        added.retain(|it| it.target != target);
        added.push(entry);
    }
    let all: Vec<&Disposition> = recorded.iter().chain(&added).collect();
    findings.insert("dispositions".to_owned(), serde_json::to_value(all)?);
    pack.write_json(FINDINGS, &findings)?;
    Ok(added)
}

/// The names of the hits that are dismissed.
pub fn dismissed(pack: &Pack) -> Result<HashSet<String>> {
    Ok(read(pack)?.1.into_iter().filter(Disposition::dismisses_hit).map(|it| it.target).collect())
}

impl Gate {
    /// Whether it has hits, and none still stands.
    pub fn is_dismissed(&self, dismissed: &HashSet<String>) -> bool {
        !self.hits.is_empty()
            && self.hits.iter().all(|hit| hit.target.as_ref().is_some_and(|it| dismissed.contains(it)))
    }
}

fn read(pack: &Pack) -> Result<(Map<String, Value>, Vec<Disposition>)> {
    let findings: Map<String, Value> = read_json(&pack.path(FINDINGS)?)?
        .with_context(|| format!("{} has lost its {FINDINGS}; create it again", pack.folder.display()))?;
    let recorded = findings.get("dispositions").map(Vec::deserialize).transpose().with_context(|| {
        format!("the dispositions in {FINDINGS} are damaged; correct them by findings.schema.json")
    })?;
    Ok((findings, recorded.unwrap_or_default()))
}
