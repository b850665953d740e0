//! The files that only restate the manifest: the inspection plan, the coverage, the index and the inventory.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::critique;
use super::manifest::{ContextRecord, Hit, Tile, TileKind};
use crate::page::pack::context::object;
use crate::page::pack::{MANIFEST, Pack, read_json};

const PLAN: &str = "evidence/inspection-plan.json";
const INVENTORY: &str = "evidence/files.json";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Plan {
    /// Every tile
    #[default]
    Whole,
    /// The top, the bottom, scopes, and tiles in which a check or a judge found something
    Sampled,
}

/// The names of the primary tiles. The stored plan can add to them, and can take none away.
pub fn planned_tiles(pack: &Pack) -> HashSet<String> {
    let stored =
        pack.path(PLAN).and_then(|path| read_json::<Value>(&path)).ok().flatten().unwrap_or_default();
    let mut names = HashSet::new();
    for context in &pack.manifest.contexts {
        let listed =
            stored["contexts"].as_array().into_iter().flatten().filter(|it| it["context_id"] == context.id);
        let listed = listed
            .filter_map(|it| it["primary_tiles"].as_array())
            .flatten()
            .filter_map(|it| it["id"].as_str());
        let ids = primary_tiles(pack, context).into_iter().map(|tile| tile.id).chain(listed);
        names.extend(ids.map(|id| format!("{}/{id}", context.id)));
    }
    names
}

#[derive(Serialize)]
pub struct Primary<'a> {
    pub id: &'a str,
    pub file: &'a str,
    pub reason: String,
}

/// The tiles that a review must cover. Harnery's packs are sampled.
pub fn primary_tiles<'a>(pack: &Pack, context: &'a ContextRecord) -> Vec<Primary<'a>> {
    if let Some(change) = pack.capture.as_ref().and_then(|capture| capture.change.as_ref()) {
        let changed =
            context.tiles.iter().filter(|it| change.of(&format!("{}/{}", context.id, it.id)).is_some());
        return changed.map(|it| Primary { id: &it.id, file: &it.file, reason: "changed".into() }).collect();
    }
    let bands: Vec<&Tile> = context.tiles.iter().filter(|tile| tile.kind() == TileKind::Band).collect();
    let ends = if bands.is_empty() { context.tiles.iter().collect() } else { bands };
    let hits = hits(pack, context);
    let rows = pack.manifest.critique.iter().flatten().filter(|row| row["context_id"] == context.id);
    let judged: Vec<&Value> = rows.filter_map(|row| row["findings"].as_array()).flatten().collect();
    let questions = pack.capture.iter().flat_map(|it| &it.questions).filter(|it| it.context_id == context.id);

    let primary = |tile: &'a Tile| {
        let is = |end: Option<&&Tile>| end.is_some_and(|it| it.id == tile.id);
        let plain = [
            (is(ends.first()), "page top"),
            (is(ends.last()), "page bottom"),
            (tile.kind() == TileKind::Scope, "scope"),
            (tile.kind() == TileKind::HitBand, "hit band"),
            (judged.iter().any(|finding| finding["tile_id"] == tile.id), "machine finding"),
            (hits.iter().any(|(_, _, tiles)| tiles.contains(&tile.id)), "gate hit"),
            (questions.clone().any(|question| question.tiles.contains(&tile.id)), "question from a check"),
        ];
        let mut reasons: Vec<&str> = plain.iter().filter(|it| it.0).map(|it| it.1).collect();
        if reasons.is_empty() && pack.capture.as_ref().is_some_and(|capture| capture.plan == Plan::Whole) {
            reasons.push("whole page");
        }
        (!reasons.is_empty()).then(|| Primary { id: &tile.id, file: &tile.file, reason: reasons.join("; ") })
    };
    context.tiles.iter().filter_map(primary).collect()
}

/// Each hit in a context, with its check and its tiles.
fn hits<'a>(pack: &'a Pack, context: &ContextRecord) -> Vec<(&'a str, &'a Hit, Vec<String>)> {
    let tiles = |hit: &Hit| {
        let touching = context.tiles.iter().filter(|tile| tile.rect().intersection(hit.rect).is_some());
        if hit.tiles.is_empty() { touching.map(|tile| tile.id.clone()).collect() } else { hit.tiles.clone() }
    };
    let gates = pack.manifest.gates.iter().filter(|gate| gate.context_id == context.id);
    gates.flat_map(|gate| gate.hits.iter().map(|hit| (gate.check_id.as_str(), hit, tiles(hit)))).collect()
}

pub fn write(pack: &Pack) -> Result<()> {
    let manifest = &pack.manifest;
    let (schema, contexts) = (&manifest.schema, &manifest.contexts);
    for context in contexts {
        let mut record = object(json!({ "schema": schema }));
        record.extend(object(json!(context)));
        pack.write_json(&context.files.context, &record)?;
        let tiles = json!({ "schema": schema, "context_id": context.id, "tiles": context.tiles });
        pack.write_json(&context.files.tiles, &tiles)?;
    }
    let plan = json!({
        "schema": schema,
        "purpose": "Each primary tile must be completed by a review subagent.",
        "contexts": contexts.iter().map(|context| planned(pack, context)).collect::<Vec<_>>(),
    });
    pack.write_json(PLAN, &plan)?;
    let coverage = json!({
        "schema": schema,
        "contexts": contexts.iter().map(covered).collect::<Vec<_>>(),
        "warnings": manifest.warnings,
        "not_checked": manifest.not_checked,
    });
    pack.write_json("evidence/coverage.json", &coverage)?;
    if let Some(rows) = &manifest.critique {
        pack.write_json("evidence/critique.json", &json!({ "schema": critique::SCHEMA, "contexts": rows }))?;
    }
    pack.write_json("evidence/index.json", &index(pack))
}

fn planned(pack: &Pack, context: &ContextRecord) -> Value {
    let primary = primary_tiles(pack, context);
    let hit = |(check, hit, tiles): (&str, &Hit, Vec<String>)| json!({ "rule": hit.rule, "label": hit.label, "rect": hit.rect, "check_id": check, "tiles": tiles });
    json!({
        "context_id": context.id,
        "full_page": context.files.full_page,
        "primary_tiles": primary,
        "drilldown_tiles": context.tiles.len() - primary.len(),
        "gate_hits": hits(pack, context).into_iter().map(hit).collect::<Vec<_>>(),
    })
}

fn covered(context: &ContextRecord) -> Map<String, Value> {
    let mut row = object(json!({ "context_id": context.id }));
    row.extend(object(json!(context.coverage)));
    row.extend(object(json!({ "tiles": context.tiles.len(), "scopes": context.scopes })));
    row
}

fn index(pack: &Pack) -> Value {
    let manifest = &pack.manifest;
    let by_context = |path: fn(&ContextRecord) -> Option<Value>| -> Map<String, Value> {
        manifest.contexts.iter().filter_map(|context| Some((context.id.clone(), path(context)?))).collect()
    };
    let findings =
        |rows: &Vec<Value>| rows.iter().filter_map(|row| row["findings"].as_array()).flatten().count();
    json!({
        "schema": manifest.schema,
        "purpose": "Where to find things in this pack.",
        "target": manifest.target,
        "counts": {
            "contexts": manifest.contexts.len(),
            "tiles": manifest.contexts.iter().map(|context| context.tiles.len()).sum::<usize>(),
            "machine_findings": manifest.critique.as_ref().map(findings),
        },
        "start_here": {
            "review": "review.md",
            "inspection_plan": PLAN,
            "coverage": "evidence/coverage.json",
            "critique": manifest.critique.as_ref().map(|_| "evidence/critique.json"),
            "findings": "findings.json",
            "contexts": by_context(|context| Some(json!(context.files.context))),
            "contact_sheets": by_context(|context| context.other.get("contact_sheet")?.get("file").cloned()),
        },
    })
}

/// Lists the files, apart from the two that state sizes, and gives their total.
pub fn write_inventory(pack: &Pack) -> Result<u64> {
    let mut files = Vec::new();
    for entry in crate::page::pack::store::ENTRIES.iter().filter(|&&entry| entry != MANIFEST) {
        gather(&pack.folder, entry, &mut files)?;
    }
    files.retain(|(path, _)| path != INVENTORY);
    files.sort();
    let rows: Vec<Value> =
        files.iter().map(|(path, bytes)| json!({ "path": path, "bytes": bytes })).collect();
    pack.write_json(INVENTORY, &json!({ "schema": pack.manifest.schema, "files": rows }))?;
    Ok(files.iter().map(|file| file.1).sum())
}

fn gather(root: &Path, relative: &str, files: &mut Vec<(String, u64)>) -> Result<()> {
    let Ok(about) = fs::symlink_metadata(root.join(relative)) else { return Ok(()) };
    if !about.is_dir() {
        files.push((relative.to_owned(), about.len()));
        return Ok(());
    }
    fs::read_dir(root.join(relative))?.try_for_each(|entry| {
        gather(root, &format!("{relative}/{}", entry?.file_name().to_string_lossy()), files)
    })
}
