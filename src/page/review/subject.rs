//! A pack as its review sees it: the tiles, what the first pass found in them, and what is missing. The journal holds it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::declared::Severity;
use crate::base::Digest;
use crate::page::checks::Traits;
use crate::page::compare::{Before, Change};
use crate::page::geometry::Rect;
use crate::page::pack::SitePage;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub target: String,
    pub created_at: String,
    /// Whether Assize made it, and so ran the checks.
    pub is_ours: bool,
    pub tiles: Vec<Tile>,
    /// The size of each context's page.
    pub pages: Vec<(String, Rect)>,
    pub points: Vec<Point>,
    /// Why no review of this pack can be complete.
    pub gaps: Vec<String>,
    pub warnings: Vec<String>,
    pub machine_outcome: String,
    /// Of the judge's rows, as `findings.json` may state it.
    pub machine_digest: Option<Digest>,
    pub judges: Vec<String>,
    /// The contexts in which a judge was needed or was run, and has not seen every tile.
    pub half_judged: Vec<String>,
    /// Of all that the capture yielded, which no later command changes.
    pub capture: Digest,
    pub site: Option<SitePage>,
    /// How it differs from its base, if it was compared with one.
    pub change: Option<Change>,
    /// The index of each tile, by its name.
    #[serde(skip)]
    pub places: HashMap<String, usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tile {
    /// `CONTEXT/T001`.
    pub name: String,
    pub context: String,
    /// Of the page as it was captured in that context.
    pub address: String,
    pub title: String,
    pub label: String,
    pub file: String,
    pub bytes: u64,
    pub rect: Rect,
    /// Whether it is cut from the page itself, and not from a scroller or a scope.
    pub is_band: bool,
    pub pixels: Digest,
    pub is_primary: bool,
    /// Whether its file has the digest that the manifest states.
    pub is_intact: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Source {
    Check,
    /// What a check could not decide.
    Question,
    Judge,
    Reviewer,
}

/// Something that the first pass raised.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// As a disposition names it.
    pub name: Option<String>,
    /// The same for the same words about the same pixels, in any pack.
    pub key: Digest,
    pub source: Source,
    pub severity: Severity,
    pub category: String,
    pub text: String,
    pub context: String,
    /// The index of the tile whose reviewer rules on it.
    pub tile: Option<usize>,
    /// The names of all tiles that show it, from the one that shows most. None, if it is about the whole context.
    pub shown_in: Vec<String>,
    /// In that tile.
    pub rect: Option<Rect>,
    /// Of the element that a check found.
    pub selector: Option<String>,
    pub traits: Traits,
}

impl Subject {
    pub fn index(&mut self) {
        self.places = self.tiles.iter().map(|tile| tile.name.clone()).zip(0..).collect();
    }

    pub fn tile(&self, name: &str) -> Option<&Tile> {
        self.tiles.get(*self.places.get(name)?)
    }

    /// The pictures of that part of the page in the base.
    pub fn before(&self, name: &str) -> &[Before] {
        self.change.as_ref().and_then(|change| change.of(name)).map_or(&[], |it| &it.before)
    }
}

impl Point {
    /// With where else it shows.
    pub fn in_words(&self) -> String {
        let widths = self.traits.widths.map(|[from, to]| match from == to {
            true => format!(", in a window {from} px wide"),
            false => format!(", in windows {from} to {to} px wide"),
        });
        let more = self.traits.more.map(|count| format!(" (and {count} more like it)"));
        [self.text.clone(), widths.unwrap_or_default(), more.unwrap_or_default()].concat()
    }

    pub fn new(source: Source, context: &str, category: &str, text: String) -> Self {
        Self {
            name: None,
            key: Digest::default(),
            source,
            severity: Severity::High,
            category: category.to_owned(),
            text,
            context: context.to_owned(),
            tile: None,
            shown_in: Vec::new(),
            rect: None,
            selector: None,
            traits: Traits::default(),
        }
    }
}
