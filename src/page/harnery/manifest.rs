//! `manifest.json`. Keys that Assize has no use for are kept as they were read.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::base::Digest;
use crate::page::checks::Traits;
use crate::page::geometry::Rect;

pub const SCHEMA: &str = "harnery-page-review/v2";
pub const SCHEMAS: [&str; 2] = ["harnery-page-review/v1", SCHEMA];

#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub schema: String,
    pub created_at: String,
    pub target: String,
    #[serde(default)]
    pub tool: Value,
    pub contexts: Vec<ContextRecord>,
    #[serde(default)]
    pub gates: Vec<Gate>,
    /// The judge's rows, in their stored key order, on which a digest depends. None before judging.
    pub critique: Option<Vec<Value>>,
    #[serde(default)]
    pub not_checked: Vec<NotChecked>,
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retention: Option<Retention>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size_bytes: Option<u64>,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct NotChecked {
    pub check: String,
    pub reason: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Retention {
    pub expires_at: String,
    /// False for a pack made with `--out`.
    pub managed: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ContextRecord {
    pub id: String,
    pub viewport: String,
    pub theme: String,
    pub state: String,
    pub url: String,
    pub page: Size,
    pub coverage: Coverage,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capture_incomplete: Option<bool>,
    #[serde(default)]
    pub scopes: Vec<Scope>,
    pub files: Files,
    pub tiles: Vec<Tile>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expanded: Vec<Expanded>,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Size {
    pub width: i32,
    pub height: i32,
}

/// "Reviewed" here means "cut into a tile".
#[derive(Debug, Serialize, Deserialize)]
pub struct Coverage {
    pub page_height_px: i32,
    pub reviewed_height_px: i32,
    pub bands_total: usize,
    pub bands_reviewed: usize,
    pub capped: bool,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Scope {
    pub selector: String,
    pub tiles: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Files {
    pub full_page: String,
    pub dom: String,
    pub signature: String,
    pub tiles: String,
    pub context: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Tile {
    pub id: String,
    pub index: usize,
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<TileKind>,
    pub x: i32,
    #[serde(rename = "scrollY")]
    pub y: i32,
    pub width: i32,
    pub height: i32,
    pub file: String,
    pub sha256: Digest,
    pub bytes: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TileKind {
    Band,
    Scope,
    HitBand,
}

impl Tile {
    pub fn rect(&self) -> Rect {
        Rect::new(self.x, self.y, self.width, self.height)
    }

    /// Older packs do not state it.
    pub fn kind(&self) -> TileKind {
        self.kind.unwrap_or(match &self.scope {
            Some(_) => TileKind::Scope,
            None if self.label.starts_with("hit band") => TileKind::HitBand,
            None => TileKind::Band,
        })
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "ExpandedTile"))]
pub struct Expanded {
    pub tile: String,
    /// Image pixels to a CSS pixel.
    pub dpr: serde_json::Number,
    pub width: usize,
    pub height: usize,
    /// From the pack's folder.
    pub file: String,
    pub sha256: Digest,
    pub bytes: u64,
    pub captured_at: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Gate {
    pub context_id: String,
    pub check_id: String,
    pub outcome: GateOutcome,
    #[serde(default)]
    pub failures: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hits: Vec<Hit>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GateOutcome {
    Passed,
    Failed,
    Unknown,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Hit {
    pub rule: String,
    pub label: String,
    /// In the terms of the tiles' `x` and `scrollY`.
    #[serde(deserialize_with = "whole_pixels")]
    pub rect: Rect,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    /// Empty in Harnery's packs, where the rectangle alone tells.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tiles: Vec<String>,
    /// Its name in a disposition. Absent from Harnery's packs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(flatten)]
    pub traits: Traits,
}

/// Harnery writes a rectangle as the browser measured it, with fractions.
fn whole_pixels<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Rect, D::Error> {
    #[derive(Deserialize)]
    struct Measured {
        x: f64,
        y: f64,
        width: f64,
        height: f64,
    }
    let Measured { x, y, width, height } = Measured::deserialize(input)?;
    Ok(Rect::new(x as i32, y as i32, (width + x.fract()).ceil() as i32, (height + y.fract()).ceil() as i32))
}
