//! `review.md`: the pack explained to whoever coordinates its review. Nothing reads it back.

use anyhow::Result;
use minijinja::escape_formatter;
use minijinja::value::Serde;
use serde_json::{Value, json};

use super::Pack;
use crate::base::escape;
use crate::engine::TileModels;
use crate::page::harnery::manifest::ContextRecord;
use crate::page::harnery::plan;
use crate::page::review::{Source, Subject};

pub fn render(pack: &Pack) -> Result<String> {
    let mut templates = crate::base::templates::load(&[("review", include_str!("review.md"))])?;
    templates.set_formatter(|out, state, value| match value.as_str() {
        Some(text) => escape_formatter(out, state, &escape::markdown(text).into()),
        None => escape_formatter(out, state, value),
    });
    let view = json!({
        "manifest": pack.manifest,
        "judged": judged(pack)?,
        "models": pack.capture.as_ref().map_or_else(|| TileModels::default().names().to_vec(), |it| it.models.clone()),
        "has_checks": pack.capture.is_some(),
        "not_captured": pack.not_captured(),
        "questions": pack.capture.as_ref().map_or(&[][..], |capture| &capture.questions),
        "contexts": pack.manifest.contexts.iter().map(|context| tiles(pack, context)).collect::<Vec<_>>(),
    });
    Ok(templates.get_template("review")?.render(Serde(view))?)
}

fn tiles(pack: &Pack, context: &ContextRecord) -> Value {
    let primary = plan::primary_tiles(pack, context);
    let reason = |id: &str| primary.iter().find(|it| it.id == id).map(|it| it.reason.as_str());
    let tiles: Vec<Value> =
        context.tiles.iter().map(|tile| json!({ "tile": tile, "reason": reason(&tile.id) })).collect();
    json!({ "record": context, "primary": primary.len(), "tiles": tiles })
}

/// The judge's findings, with their names.
fn judged(pack: &Pack) -> Result<Vec<Value>> {
    let points = if pack.manifest.critique.is_some() { Subject::of(pack)?.points } else { Vec::new() };
    let judged = points.iter().filter(|point| point.source == Source::Judge);
    Ok(judged.map(|it| json!({ "name": it.name, "severity": it.severity, "text": it.text })).collect())
}
