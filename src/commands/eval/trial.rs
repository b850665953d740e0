//! One review within a measurement, and who fills its seats.

use std::path::Path;

use super::case::{Case, Draft};
use super::observation::{Arm, Observation};
use crate::commands::config::Config;
use crate::commands::subject::Kind;
use crate::engine::Progress;
use crate::engine::delegation::OpenSeat;
use crate::reviewers::Panel;

#[derive(Clone, Copy)]
pub enum Reviewers<'a> {
    Nobody,
    /// There may be models for one subject alone.
    Models {
        panel: Option<&'a Panel>,
        auditors: Option<&'a Panel>,
        tile_models: &'a [String],
        progress: &'a dyn Progress,
    },
    Delegated,
}

impl Reviewers<'_> {
    pub fn has_reviewers_for(self, subject: Kind) -> bool {
        match (self, subject) {
            (Self::Nobody, _) => false,
            (Self::Models { panel, .. }, Kind::Adr) => panel.is_some(),
            (Self::Models { tile_models, .. }, Kind::Page) => !tile_models.is_empty(),
            (Self::Models { auditors, .. }, Kind::Change) => auditors.is_some(),
            (Self::Delegated, _) => true,
        }
    }
}

/// One arm at work on one draft, which is laid out in `folder`.
pub struct Trial<'a> {
    pub case: &'a Case,
    pub draft: &'a Draft,
    pub arm: Arm,
    pub folder: &'a Path,
    pub seating: Reviewers<'a>,
    /// The user's, not the case's.
    pub config: &'a Config,
}

/// How far a trial got.
#[derive(Default)]
pub struct Reached {
    pub observation: Observation,
    /// The assignments that outside reviewers must answer next.
    pub open: Vec<OpenSeat>,
}
