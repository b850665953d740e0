//! The page or one of its frames, with the capture scripts in it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Deref;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use crate::page::browser::{Styled, World};
use crate::page::settings::Settings;

const SCRIPTS: &str = concat!(
    include_str!("scripts/dom.js"),
    include_str!("scripts/styles.js"),
    include_str!("scripts/survey.js"),
    include_str!("scripts/animations.js"),
    include_str!("scripts/reveals.js"),
    include_str!("scripts/overlays.js"),
    include_str!("scripts/screens.js"),
    include_str!("scripts/surfaces.js"),
    include_str!("scripts/glance.js"),
    include_str!("scripts/listing.js"),
    include_str!("scripts/wheel.js"),
    include_str!("scripts/states.js"),
    include_str!("scripts/late.js"),
    include_str!("scripts/steps.js"),
    include_str!("scripts/snapshot.js"),
    include_str!("scripts/queries.js"),
    include_str!("scripts/widths.js"),
);

/// Timers of up to this many milliseconds are waited for after a scroll.
pub const SCROLL_HORIZON: u32 = 1500;

/// What the page is coming to rest from.
#[derive(Clone, Copy)]
pub enum After {
    Load,
    /// The horizon is short, so that a message which a step brings up is not waited away.
    Step,
    Scroll,
    /// A scroll to where a feed would load more, which may take as long as loading did.
    End,
}

#[derive(Serialize)]
struct Wait {
    /// Timers of up to this many milliseconds are waited for.
    horizon: u32,
    /// For how long the DOM must not have changed.
    quiet: u32,
    /// For how long a new document's loops, sockets and workers may take to draw something.
    grace: u32,
    patience: u128,
}

pub struct Document<'a> {
    world: World<'a>,
    pub settings: &'a Settings,
    /// Selectors of elements that never came to rest.
    pub restless: RefCell<BTreeSet<String>>,
}

impl<'a> Document<'a> {
    /// `path` is the selector of the frame, or empty for the page.
    pub fn new(world: World<'a>, settings: &'a Settings, path: &str) -> Result<Self> {
        world.load(SCRIPTS)?;
        let document = Self { world, settings, restless: RefCell::default() };
        document
            .check_selectors(settings.hide.iter().chain(&settings.mask).chain(settings.ignore.selectors()))?;
        document.call::<()>("begin", (path, &settings.hide, &settings.mask))?;
        Ok(document)
    }

    pub fn check_selectors(&self, selectors: impl IntoIterator<Item: AsRef<str>>) -> Result<()> {
        let selectors: Vec<String> = selectors.into_iter().map(|it| it.as_ref().to_owned()).collect();
        let invalid: Vec<String> = self.call("invalidSelectors", [selectors])?;
        invalid.first().map_or(Ok(()), |it| Err(anyhow::anyhow!("\"{it}\" is not a valid CSS selector")))
    }

    /// Hands the scripts the style sheets of other origins, whose rules they cannot read.
    pub fn read_foreign_sheets(&self) -> Result<()> {
        if self.call("hasForeignSheets", ())? {
            self.call::<()>("addForeignSheets", [self.tab.texts_of(Styled::Sheet)?])?;
        }
        Ok(())
    }

    /// Finds out which boxes that hide their overflow a script scrolls.
    pub fn try_wheel(&self) -> Result<()> {
        if self.call("tryWheel", [self.settings.patience_ms])? { self.rest(After::Scroll) } else { Ok(()) }
    }

    /// Looks at every element again, and waits for whatever that sets loading.
    pub fn resurvey(&self, after: After) -> Result<()> {
        self.call::<()>("surveyLater", ())?;
        self.rest(after)
    }

    /// Waits until requests, timers, animations and changes to the DOM have all stopped, or patience has run out.
    pub fn rest(&self, after: After) -> Result<()> {
        let patience = self.settings.patience();
        let (horizon, quiet, grace) = match after {
            After::Load => (5000, 100, 2500),
            After::Step => (1000, 100, 0),
            After::Scroll => (SCROLL_HORIZON, 0, 0),
            After::End => (5000, 0, 0),
        };
        let deadline = Instant::now() + patience;
        loop {
            let waited = self.tab.await_requests(patience)?;
            if waited && matches!(after, After::Load | After::Step) {
                self.call::<()>("surveyLater", ())?;
            }
            let finished = self.tab.network().finished;
            // What a late answer sets off still gets a moment.
            let left = deadline.saturating_duration_since(Instant::now()).max(Duration::from_secs(1));
            let is_last = Instant::now() >= deadline;
            let restless: Vec<String> =
                self.call("comeToRest", [Wait { horizon, quiet, grace, patience: left.as_millis() }])?;
            self.restless.borrow_mut().extend(restless);
            if is_last || (self.tab.network().finished == finished && self.tab.network().is_idle()) {
                return Ok(());
            }
        }
    }
}

impl<'a> Deref for Document<'a> {
    type Target = World<'a>;

    fn deref(&self) -> &World<'a> {
        &self.world
    }
}
