//! The rules that judge a rendered page: the first pass, which raises findings and never counts as review.
//!
//! # The seam
//!
//! Capture makes one `Inspection` for each context and calls it at three moments. A `Check` overrides the
//! ones that it needs, and is listed in `all`.
//!
//! | Moment | When | The page then |
//! |---|---|---|
//! | `settled` | Once for each document: the page, then each frame | Scrolled through once and back at its top, with lazy content loaded and fixed and sticky elements as a visitor has them |
//! | `view` | After each screenshot of the page, a scroller or a frame | Exactly as the pixels show it. Sticky elements are back in the flow, and a fixed one is in one view only |
//! | `tile` | When a tile is cut, which is after the views that it is made of | Possibly scrolled on, so there is no script access |
//!
//! Rows of a virtual list exist only in their `view`. A long page has hundreds of views, so a script that runs
//! there must not walk the whole document each time: `survey.version` changes only when the DOM has.
//!
//! `Check::script` is loaded into each document, after the scripts in `capture/scripts/`, and shares one global
//! scope with them that the page cannot see. `World::call` calls its functions with JSON. Of those scripts'
//! helpers, these are for checks: `walk`, `parentOf`, `holds`, `isShown` (false for what is masked or set aside),
//! `isFixed`, `isScroller`, `selectorOf`, `framePath` and `placeOf`.
//!
//! Positions are `Place`s: a surface (the page, a scroller or a frame) and a rectangle in its content, which
//! scrolling does not change. `placeOf(element, clientRect)` makes one. A check adds `Finding`s to its `Found`, as
//! hits or as questions for the tile's reviewer, and may repeat itself. Capture maps each to the tiles that show
//! it. Every check gives the manifest one gate for each context: `failed` if it has a hit, else `unknown` if it
//! returned an error, else `passed`.

mod overflow;

use anyhow::Result;
use serde::Deserialize;

use super::browser::World;
use super::context::Context;
use super::geometry::{Place, Rect};
use super::pixels::Pixels;
use super::settings::Settings;

fn all(_context: &Context, _settings: &Settings) -> Vec<Box<dyn Check>> {
    vec![Box::new(overflow::Overflow)]
}

pub trait Check {
    /// The gate's `check_id`.
    fn id(&self) -> &'static str;

    fn script(&self) -> &'static str;

    fn settled(&mut self, _document: &World, _found: &mut Found) -> Result<()> {
        Ok(())
    }

    fn view(&mut self, _view: &View, _found: &mut Found) -> Result<()> {
        Ok(())
    }

    fn tile(&mut self, _place: &Place, _pixels: &Pixels, _found: &mut Found) -> Result<()> {
        Ok(())
    }
}

/// The part of one surface that is on screen.
pub struct View<'a> {
    /// The document that the surface is in.
    pub document: &'a World<'a>,
    /// Where the pixels are in that document's window, as `getBoundingClientRect` counts.
    pub client: Rect,
    /// Where they are in the surface.
    pub place: Place,
    pub pixels: &'a Pixels,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct Finding {
    pub selector: String,
    pub place: Place,
    pub message: String,
}

#[derive(Debug, Default)]
pub struct Found {
    pub hits: Vec<Finding>,
    pub questions: Vec<Finding>,
}

/// What one check came to in one context.
#[derive(Debug)]
pub struct Report {
    pub check: &'static str,
    pub found: Found,
    /// Why the check stopped early.
    pub error: Option<String>,
}

/// All checks, in one context.
pub struct Inspection {
    checks: Vec<(Box<dyn Check>, Report)>,
}

impl Inspection {
    pub fn new(context: &Context, settings: &Settings) -> Self {
        let start = |check: Box<dyn Check>| {
            let report = Report { check: check.id(), found: Found::default(), error: None };
            (check, report)
        };
        Self { checks: all(context, settings).into_iter().map(start).collect() }
    }

    pub fn settled(&mut self, document: &World) {
        self.each(|check, _| document.load(check.script()));
        self.each(|check, found| check.settled(document, found));
    }

    pub fn view(&mut self, view: &View) {
        self.each(|check, found| check.view(view, found));
    }

    pub fn tile(&mut self, place: &Place, pixels: &Pixels) {
        self.each(|check, found| check.tile(place, pixels, found));
    }

    pub fn finish(self) -> Vec<Report> {
        self.checks.into_iter().map(|(_, report)| report).collect()
    }

    fn each(&mut self, mut step: impl FnMut(&mut dyn Check, &mut Found) -> Result<()>) {
        for (check, report) in self.checks.iter_mut().filter(|(_, report)| report.error.is_none()) {
            report.error = step(check.as_mut(), &mut report.found).err().map(|error| format!("{error:#}"));
        }
    }
}
