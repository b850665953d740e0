//! `evidence/capture.json`: what Assize knows about a capture beyond Harnery's format.

use serde::{Deserialize, Serialize};

use crate::base::Digest;
use crate::page::capture::Source;
use crate::page::checks::Traits;
use crate::page::compare::Change;
use crate::page::geometry::{Place, Rect};

/// Such a pack has a signed journal from the start.
pub const SCHEMA: &str = "assize-page-capture/v2";
pub const SCHEMAS: [&str; 2] = ["assize-page-capture/v1", SCHEMA];

#[derive(Debug, Serialize, Deserialize)]
pub struct CaptureRecord {
    pub schema: String,
    pub browser: String,
    /// The ids of all contexts asked for, with any that failed.
    pub contexts: Vec<String>,
    pub hide: Vec<String>,
    pub mask: Vec<String>,
    pub plan: super::Plan,
    /// Those that policy let review tiles when the pack was made. Only `review.md` goes by this.
    pub models: Vec<String>,
    pub not_captured: Vec<Gap>,
    pub questions: Vec<Question>,
    pub tiles: Vec<TileOrigin>,
    pub site: Option<SitePage>,
    pub change: Option<Change>,
}

/// Which page of a site it is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SitePage {
    pub path: String,
    /// Of the sources, the settings and the base, so that it counts in no other run.
    pub run: Digest,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Gap {
    pub context_id: String,
    pub reason: String,
}

/// What a check could not decide, for the reviewer of these tiles.
#[derive(Debug, Serialize, Deserialize)]
pub struct Question {
    pub context_id: String,
    pub check_id: String,
    pub selector: String,
    pub rect: Rect,
    pub tiles: Vec<String>,
    pub question: String,
    #[serde(flatten)]
    pub traits: Traits,
}

/// Enough to find a tile's content in the live page again.
#[derive(Debug, Serialize, Deserialize)]
pub struct TileOrigin {
    pub context_id: String,
    pub id: String,
    pub source: Source,
    pub place: Place,
}
