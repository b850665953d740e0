//! The judge's rows in the manifest.

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::evidence;
use super::manifest::Manifest;
use crate::base::Digest;
use crate::page::pack::Pack;
use crate::page::review::declared::Severity;

pub const SCHEMA: &str = "harnery-page-review-critique/v2";
pub const SKIPPED: &str = "skipped";
/// The category under which Harnery files a failed call as a high finding.
pub const PROVIDER_ERROR: &str = "provider-error";

#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "JudgedContext"))]
pub struct Row {
    pub context_id: String,
    #[serde(default)]
    pub provider: String,
    #[serde(default)]
    pub tiles_total: usize,
    #[serde(default)]
    pub tiles_reviewed: usize,
    #[serde(default)]
    pub tiles_reused: usize,
    /// `pass`, `fail` or `incomplete`.
    pub outcome: String,
    pub findings: Vec<Remark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "JudgeFinding"))]
pub struct Remark {
    /// The tile's `index` in the pack's manifest.
    #[serde(default)]
    pub tile: usize,
    pub tile_id: String,
    pub severity: Severity,
    pub category: String,
    pub description: String,
}

/// What one run of a judge made of one context.
#[derive(Default)]
pub struct Raised {
    pub provider: String,
    /// Of the judge's instructions.
    pub rubric: Digest,
    /// How many it answered for.
    pub tiles: usize,
    pub findings: Vec<Remark>,
    pub error: Option<String>,
}

impl Row {
    pub fn has_seen(&self, tiles: usize) -> bool {
        matches!(&*self.outcome, "pass" | "fail" | "incomplete")
            && self.tiles_reviewed.saturating_add(self.tiles_reused) >= tiles
    }
}

pub fn rows(manifest: &Manifest) -> Result<Vec<Row>> {
    let rows = manifest.critique.iter().flatten().map(Row::deserialize);
    rows.collect::<Result<_, _>>().context("the critique in manifest.json is damaged; create the pack again")
}

/// What the rows come to.
pub fn outcome(rows: &[Row]) -> &'static str {
    let has = |outcome: &&str| rows.iter().any(|row| row.outcome == *outcome);
    ["fail", "incomplete", "pass"].into_iter().find(has).unwrap_or(SKIPPED)
}

/// Harnery's `machine_evidence_digest`, which ties `findings.json` to one run of the judge.
pub fn digest(manifest: &Manifest) -> Option<Digest> {
    let row = |row: &Value| {
        json!({
            "context_id": row["context_id"], "outcome": row["outcome"], "findings": row["findings"],
            "evidence": row["evidence"], "coverage": row["coverage"],
        })
    };
    let contexts: Vec<_> = manifest.critique.as_ref()?.iter().map(row).collect();
    Some(Digest::of(json!({ "target": manifest.target, "contexts": contexts }).to_string()))
}

/// Adds a run to the context's row. Earlier findings stay, with their names, so judging again buys no pass.
/// The exception is a provider's error, once a run is whole: the names of such tiles are also returned.
pub fn record(pack: &mut Pack, context_id: &str, mut raised: Raised) -> Result<(Row, Vec<String>)> {
    let manifest = &pack.manifest;
    let context =
        manifest.contexts.iter().find(|it| it.id == context_id).context("there is no such context")?;
    let mut row = rows(manifest)?.into_iter().find(|row| row.context_id == context_id).unwrap_or_default();
    let total = context.tiles.len();
    let errors = row.findings.extract_if(.., |it| it.category == PROVIDER_ERROR && raised.tiles == total);
    let renumbered = errors.map(|error| format!("{context_id}/{}#", error.tile_id)).collect();
    for finding in row.findings.iter_mut().chain(&mut raised.findings) {
        let tile = context.tiles.iter().find(|tile| tile.id == finding.tile_id);
        finding.tile = tile.map_or(finding.tile, |tile| tile.index);
    }
    for finding in raised.findings {
        if !row.findings.contains(&finding) {
            row.findings.push(finding);
        }
    }
    row.findings.sort_by(|one, other| one.tile_id.cmp(&other.tile_id));
    let judged = if row.has_seen(total) { total } else { raised.tiles };
    let outcome = match row.findings.iter().any(|finding| finding.severity.is_serious()) {
        true => "fail",
        false if judged < total || context.coverage.capped || context.capture_incomplete == Some(true) => {
            "incomplete"
        }
        false => "pass",
    };
    let row = Row {
        context_id: context_id.to_owned(),
        provider: if raised.provider.is_empty() { row.provider } else { raised.provider },
        tiles_total: total,
        tiles_reviewed: judged,
        tiles_reused: 0,
        outcome: outcome.to_owned(),
        findings: row.findings,
        error: raised.error,
    };
    let mut stored = json!(row);
    stored["coverage"] = json!(context.coverage);
    if let Some(evidence) = evidence::of(pack, context, &raised.rubric)? {
        stored["evidence"] = evidence;
    }
    let rows = pack.manifest.critique.get_or_insert_default();
    match rows.iter_mut().find(|other| other["context_id"] == context_id) {
        Some(other) => *other = stored,
        None => rows.push(stored),
    }
    Ok((row, renumbered))
}
