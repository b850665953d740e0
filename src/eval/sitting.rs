//! One review within a measurement, and who fills its seats.

use std::path::Path;

use super::case::{Case, Draft};
use super::reading::{Arm, Reading};
use crate::delegation::OpenSeat;
use crate::reviewers::{Panel, Progress};

#[derive(Clone, Copy)]
pub enum Seating<'a> {
    Nobody,
    Models(&'a Panel, &'a dyn Progress),
    Delegated,
}

/// One arm at work on one draft, which is laid out in `folder`.
pub struct Sitting<'a> {
    pub case: &'a Case,
    pub draft: &'a Draft,
    pub arm: Arm,
    pub folder: &'a Path,
    pub seating: Seating<'a>,
}

/// How far a sitting got.
#[derive(Default)]
pub struct Step {
    pub reading: Reading,
    /// The assignments that outside reviewers must answer next.
    pub open: Vec<OpenSeat>,
}
