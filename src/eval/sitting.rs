//! One review within a measurement, and who fills its seats.

use std::path::Path;

use super::case::{Case, Draft, Subject};
use super::reading::{Arm, Reading};
use crate::config::Config;
use crate::delegation::OpenSeat;
use crate::reviewers::{Panel, Progress};

pub const COORDINATOR: &str = "coordinator";

#[derive(Clone, Copy)]
pub enum Seating<'a> {
    Nobody,
    /// There may be models for one subject alone.
    Models {
        panel: Option<&'a Panel>,
        tile_models: &'a [String],
        progress: &'a dyn Progress,
    },
    Delegated,
}

impl Seating<'_> {
    pub fn has_reviewers_for(self, subject: Subject) -> bool {
        match (self, subject) {
            (Self::Nobody, _) => false,
            (Self::Models { panel, .. }, Subject::Adr) => panel.is_some(),
            (Self::Models { tile_models, .. }, Subject::Page) => !tile_models.is_empty(),
            (Self::Delegated, _) => true,
        }
    }
}

/// One arm at work on one draft, which is laid out in `folder`.
pub struct Sitting<'a> {
    pub case: &'a Case,
    pub draft: &'a Draft,
    pub arm: Arm,
    pub folder: &'a Path,
    pub seating: Seating<'a>,
    /// The user's, not the case's.
    pub config: &'a Config,
}

/// How far a sitting got.
#[derive(Default)]
pub struct Step {
    pub reading: Reading,
    /// The assignments that outside reviewers must answer next.
    pub open: Vec<OpenSeat>,
}
