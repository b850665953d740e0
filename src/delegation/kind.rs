//! The kinds of review that can be delegated, and how each is opened again from its posting.

use std::path::Path;

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use crate::evidence::{Engine, Posting};

/// What an outside reviewer must be told beyond the brief.
pub trait Delegated: Engine {
    /// What it may and may not open.
    fn access(&self) -> String;

    /// What to do about an answer that came back for repair.
    fn how_to_repair(&self, ticket: &str) -> String;

    /// What to say once an answer is stored, given the engine's summary of it.
    fn farewell(&self, _summary: &str) -> String {
        "You are done.".into()
    }

    /// The models that may take a seat, in order of preference. None, if there is no such order.
    fn models(&self) -> &[String] {
        &[]
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    #[default]
    Adr,
    /// One reviewer in place of an ADR's debate.
    LoneReviewer,
    Page,
}

impl Kind {
    pub fn posting(self, subject: &str, coordinator: &str, options: &impl Serialize) -> Result<Posting> {
        Ok(Posting {
            kind: serde_json::to_value(self)?,
            subject: subject.to_owned(),
            coordinator: coordinator.to_owned(),
            options: serde_json::to_value(options)?,
        })
    }

    pub(super) fn of(posting: &Posting) -> Result<Self> {
        let kind = Option::deserialize(&posting.kind);
        Ok(kind.context("a later version of Assize posted that review; upgrade it")?.unwrap_or_default())
    }

    /// Whether there is still something at `subject` to review.
    pub(super) fn is_present(self, subject: &Path) -> bool {
        match self {
            Self::Adr | Self::LoneReviewer => subject.exists(),
            Self::Page => crate::page::pack::Pack::is_at(subject),
        }
    }

    /// Does `work` on the review, and writes out whatever that led to.
    pub(super) fn open<T>(
        self,
        root: &Path,
        posting: &Posting,
        work: impl FnOnce(&mut dyn Delegated) -> Result<T>,
    ) -> Result<T> {
        match self {
            Self::Adr => crate::review::delegated::open(root, posting, work),
            Self::LoneReviewer => crate::review::lone::open(root, posting, work),
            Self::Page => crate::page::review::delegated::open(root, posting, work),
        }
    }
}
