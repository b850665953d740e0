//! The layout checks alone, over the whole page and as often as asked. See `shared/probe.js`.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, bail};

use super::{Answer, Raised, Spot, cause_of, load};
use crate::page::browser::World;
use crate::page::settings::Settings;

/// The checks that need no pixels, and whose findings come and go with the window's width.
const LAYOUT: [&str; 7] = ["overflow", "overlap", "clip", "spill", "collide", "protrude", "cover"];

/// The gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Hit,
    Question,
    Minor,
}

impl Grade {
    pub fn of(spot: &Spot, is_question: bool) -> Self {
        match (is_question, spot.traits.minor) {
            (true, _) => Self::Question,
            (false, true) => Self::Minor,
            (false, false) => Self::Hit,
        }
    }
}

/// What one check says of one element.
#[derive(Debug, Clone)]
pub struct Failure {
    pub check: &'static str,
    pub grade: Grade,
    pub spot: Spot,
}

impl Failure {
    /// The same at every width.
    pub fn key(&self) -> (&'static str, &str) {
        (self.check, &self.spot.selector)
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.spot.traits.cause == other.spot.traits.cause
    }
}

pub struct Probe<'a> {
    /// One that was given to `install`.
    pub document: &'a World<'a>,
    pub settings: &'a Settings,
}

impl Probe<'_> {
    pub fn install(document: &World) -> Result<()> {
        load(document, "probeLayout")
    }

    pub fn everywhere(&self) -> Result<Vec<Failure>> {
        self.run(&LAYOUT, None)
    }

    /// Looks only where these were, and only with their checks.
    pub fn near(&self, known: &[&Failure]) -> Result<Vec<Failure>> {
        let (checks, selectors): (Vec<_>, Vec<_>) = known.iter().map(|it| it.key()).unzip();
        self.run(&checks, Some(&selectors))
    }

    /// Each check's gravest word on each element, in the order raised.
    fn run(&self, checks: &[&'static str], selectors: Option<&[&str]>) -> Result<Vec<Failure>> {
        let enabled: BTreeMap<_, _> = checks.iter().map(|&id| (id, self.settings.ignore.by(id))).collect();
        let answer: Answer = self.document.call("checks", (enabled, selectors))?;
        if let Some((check, error)) = answer.errors.iter().min() {
            bail!("the {check} check stopped early: {error}");
        }
        let failure = |Raised { check, is_question, kind, finding }| {
            let mut spot: Spot = finding?;
            spot.traits.cause = Some(cause_of(&kind));
            let check = LAYOUT.into_iter().find(|&id| id == check)?;
            Some(Failure { check, grade: Grade::of(&spot, is_question), spot })
        };
        let mut failures: Vec<Failure> = answer.raised.into_iter().filter_map(failure).collect();
        failures.sort_by_key(|it| it.grade);
        let mut seen = HashSet::new();
        failures.retain(|it| seen.insert((it.check, it.spot.selector.clone())));
        Ok(failures)
    }
}
