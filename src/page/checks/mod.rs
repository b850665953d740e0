//! The rules that judge a rendered page: the first pass, which raises findings and never counts as review.
//!
//! # The seam
//!
//! Capture makes one `Inspection` for each context and calls it at two moments.
//!
//! | Moment | When | The page then |
//! |---|---|---|
//! | `settled` | Once for each document: the page, then each frame | Scrolled through once and back at its top, with lazy content loaded and fixed and sticky elements as a visitor has them |
//! | `view` | After each screenshot of the page, a scroller or a frame | Exactly as the pixels show it. Sticky elements are back in the flow, and a fixed one is in one view only |
//!
//! At the first of these, and at any later one if more has gone wrong, the checks also get the document's `Fault`s.
//!
//! A check is one script, listed in `CHECKS`, which adds itself to `registry` and calls `hit` or `question`. All
//! of them run in one call for each view, on a `Scene` that holds only what is near that view, so a long page
//! costs no more for each view than a short one. The scripts in `shared/` build the scene. They see the helpers in
//! `capture/scripts/`, and capture sees none of theirs.
//!
//! The sweep of widths runs the layout checks through a `Probe` instead, which takes no screenshots.
//!
//! Positions are `Place`s: a surface (the page, a scroller or a frame) and a rectangle in its content, which
//! scrolling does not change. Capture maps each to the tiles that show it. Every check gives the manifest one
//! gate for each context: `failed` if it has a hit that is not minor, else `unknown` if it met an error, else `passed`.

mod contrast;
mod ignored;
mod probe;
#[cfg(test)]
mod reference;

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::address::without_secrets;
use super::browser::{Fault, World};
use super::context::Context;
use super::geometry::{Place, Rect};
use super::pixels::Pixels;
use super::settings::Settings;
use crate::base::Digest;
pub use ignored::Ignored;
pub use probe::{Failure, Grade, Probe};

/// Each gate's `check_id`, and its script.
const CHECKS: [(&str, &str); 15] = [
    ("render", include_str!("render.js")),
    ("resource", include_str!("resource.js")),
    ("exception", include_str!("exception.js")),
    ("overflow", include_str!("overflow.js")),
    ("overlap", include_str!("overlap.js")),
    ("clip", include_str!("clip.js")),
    ("spill", include_str!("spill.js")),
    ("collide", include_str!("collide.js")),
    ("protrude", include_str!("protrude.js")),
    ("contrast", include_str!("contrast.js")),
    ("image", include_str!("image.js")),
    ("font", include_str!("font.js")),
    ("placeholder", include_str!("placeholder.js")),
    ("cover", include_str!("cover.js")),
    (TOUCH_ONLY, include_str!("target.js")),
];
const SHARED: &str = concat!(
    include_str!("shared/run.js"),
    include_str!("shared/atlas.js"),
    include_str!("shared/scene.js"),
    include_str!("shared/paint.js"),
    include_str!("shared/faults.js"),
    include_str!("shared/names.js"),
    include_str!("shared/lettering.js"),
    include_str!("shared/pinned.js"),
    include_str!("shared/solids.js"),
    include_str!("shared/suspects.js"),
    include_str!("shared/probe.js"),
);
const TOUCH_ONLY: &str = "target";

/// The part of one surface that is on screen.
pub struct View<'a> {
    /// The document that the surface is in.
    pub document: &'a World<'a>,
    /// Where the pixels are in that document's window, as `getBoundingClientRect` counts.
    pub client: Rect,
    pub pixels: &'a Pixels,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct Spot {
    pub selector: String,
    pub place: Place,
    pub message: String,
    #[serde(flatten)]
    pub traits: Traits,
}

/// What a finding has beyond Harnery's format. This is a stored format.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Traits {
    /// It falls short of a guideline or of polish, and no visitor would call it broken.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub minor: bool,
    /// The same for findings that one change would mend, in any context and on any page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// How many more of that cause are only counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more: Option<usize>,
    /// The narrowest and the widest window in which it shows, if the sweep of widths found it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub widths: Option<[i32; 2]>,
}

#[derive(Debug, Clone, Default)]
pub struct Found {
    pub hits: Vec<Spot>,
    pub questions: Vec<Spot>,
}

/// What one check came to in one context.
#[derive(Debug, Clone)]
pub struct Report {
    pub check: &'static str,
    pub found: Found,
    /// Why the check missed part of the page.
    pub error: Option<String>,
}

/// What the scripts say at one moment.
#[derive(Deserialize)]
struct Answer {
    raised: Vec<Raised>,
    errors: HashMap<String, String>,
    #[serde(default)]
    samples: Vec<contrast::Sample>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Raised {
    check: String,
    is_question: bool,
    kind: String,
    /// None once enough of its kind are listed.
    finding: Option<Spot>,
}

/// Runs the scripts in a scope of their own, out of which only `entry` is seen, as `checks`.
fn load(document: &World, entry: &str) -> Result<()> {
    let scripts = CHECKS.map(|check| check.1).concat();
    document.load(&format!("var checks = (() => {{\n{SHARED}{scripts}return {entry};\n}})();"))
}

fn cause_of(kind: &str) -> String {
    Digest::of(kind).short().to_owned()
}

/// All checks, in one context.
pub struct Inspection {
    /// The checks that run, each with the selectors that it ignores.
    enabled: BTreeMap<&'static str, Vec<String>>,
    listed: Vec<Raised>,
    /// How many findings of each kind are only counted.
    unlisted: HashMap<String, usize>,
    /// Those that the checks were last told of.
    faults: Vec<Fault>,
    errors: HashMap<String, String>,
}

impl Inspection {
    pub fn new(context: &Context, settings: &Settings) -> Self {
        let ids = CHECKS.iter().map(|check| check.0).filter(|&id| context.is_touch() || id != TOUCH_ONLY);
        let enabled = ids.map(|id| (id, settings.ignore.by(id))).collect();
        Self {
            enabled,
            listed: Vec::new(),
            unlisted: HashMap::new(),
            faults: Vec::new(),
            errors: HashMap::new(),
        }
    }

    pub fn settled(&mut self, document: &World) {
        let loaded = load(document, "entryPoints");
        let answer = loaded.and_then(|()| document.call("checks.settled", [&self.enabled]));
        self.take(answer);
        self.watched(document);
    }

    fn watched(&mut self, document: &World) {
        self.faults = document.faults();
        let mut answer: Result<Answer> = document.call("checks.watched", [&self.faults]);
        // An error screen quotes source code and addresses.
        for finding in answer.iter_mut().flat_map(|it| &mut it.raised).flat_map(|it| &mut it.finding) {
            finding.message = without_secrets(&finding.message);
        }
        self.take(answer);
    }

    pub fn view(&mut self, view: &View) {
        if view.document.faults() != self.faults {
            self.watched(view.document);
        }
        let samples = self.take(view.document.call("checks.view", [view.client]));
        let shortfalls = contrast::shortfalls(&samples, view.pixels, view.client);
        if !shortfalls.is_empty() {
            self.take(view.document.call("checks.shortfalls", [shortfalls]));
        }
    }

    pub fn finish(mut self) -> Vec<Report> {
        for Raised { kind, finding, .. } in self.listed.iter_mut().rev() {
            if let Some(Spot { traits, .. }) = finding {
                traits.cause = Some(cause_of(kind));
                traits.more = self.unlisted.remove(kind);
            }
        }
        let report = |check: &'static str| {
            let findings = |is_question: bool| {
                let own = self.listed.iter().filter(|it| it.check == check && it.is_question == is_question);
                own.filter_map(|it| it.finding.clone()).collect()
            };
            let found = Found { hits: findings(false), questions: findings(true) };
            Report { check, found, error: self.errors.get(check).cloned() }
        };
        CHECKS.iter().map(|check| check.0).filter(|id| self.enabled.contains_key(id)).map(report).collect()
    }

    /// Keeps the findings and errors, and gives the texts whose contrast is to be measured.
    fn take(&mut self, answer: Result<Answer>) -> Vec<contrast::Sample> {
        let answer = answer.unwrap_or_else(|error| {
            let errors = self.enabled.keys().map(|&id| (id.to_owned(), format!("{error:#}"))).collect();
            Answer { raised: Vec::new(), errors, samples: Vec::new() }
        });
        for (check, error) in answer.errors {
            self.errors.entry(check).or_insert(error);
        }
        for raised in answer.raised {
            match raised.finding {
                Some(_) => self.listed.push(raised),
                None => *self.unlisted.entry(raised.kind).or_default() += 1,
            }
        }
        answer.samples
    }
}
