//! The page in a window that changes its width. See `scripts/widths.js`.

use anyhow::{Context as _, Result};
use serde_json::json;

use super::samples::NARROWEST;
use crate::page::browser::Tab;
use crate::page::capture::document::{After, Document};
use crate::page::capture::surface::{EVERYTHING, Surface};
use crate::page::capture::warm_up::warm_up;
use crate::page::capture::{Job, open};
use crate::page::checks::Probe;
use crate::page::context::Context;
use crate::page::geometry::Rect;
use crate::page::tiling;

/// The narrowest phone, tablet and laptop. Scripts that read the width keep what they chose for one of these, so
/// their page is loaded anew for each.
const DEVICES: [i32; 3] = [NARROWEST, 768, 1024];

pub struct Window<'a> {
    job: &'a Job<'a>,
    pub(super) document: Document<'a>,
    width: i32,
    loaded_at: i32,
    /// The first width of each layout but the narrowest.
    pub breakpoints: Vec<i32>,
    /// Whether some of those are unknown.
    pub lacks_sheets: bool,
}

impl<'a> Window<'a> {
    /// Many charts and grids grow with their window and never shrink, so it starts narrow.
    pub fn open(tab: &'a Tab<'a>, job: &'a Job<'a>) -> Result<Self> {
        Self::load(tab, job, NARROWEST)
    }

    fn load(tab: &'a Tab<'a>, job: &'a Job<'a>, width: i32) -> Result<Self> {
        let context = Context::at_width(width);
        tab.resize(&context)?;
        let document = open_whole(tab, job, &context)?;
        let lacks_sheets = document.read_foreign_sheets().is_err();
        let mut breakpoints: Vec<i32> = document.call("breakpoints", ())?;
        breakpoints.extend(DEVICES);
        Ok(Self { job, document, width, loaded_at: width, breakpoints, lacks_sheets })
    }

    /// Gives a text that is the same for two widths unless a query or a script tells them apart.
    pub fn resize(&mut self, width: i32) -> Result<String> {
        let device = |width: i32| DEVICES.into_iter().rfind(|&it| it <= width).unwrap_or(NARROWEST);
        if device(width) != device(self.loaded_at) && self.document.call("readsWidth", ())? {
            self.reload(device(width))?;
        }
        let tab = self.document.tab;
        let navigations = tab.network().navigations;
        let mut state = self.stretch(width);
        // Some pages load again whenever their window changes.
        if open::left_page(tab, navigations, state.is_err()) {
            state = self.reload(width).and_then(|()| self.stretch(width));
        }
        state.with_context(|| format!("at {width} px"))
    }

    fn stretch(&mut self, width: i32) -> Result<String> {
        if std::mem::replace(&mut self.width, width) != width {
            self.document.tab.resize(&Context::at_width(width))?;
            self.document.rest(After::Scroll)?;
        }
        self.document.call("layoutState", [width])
    }

    fn reload(&mut self, width: i32) -> Result<()> {
        let tab = self.document.tab;
        // From the page itself, an address with a fragment would only scroll.
        tab.call("Page.navigate", json!({ "url": "about:blank" }))?;
        *self = Self::load(tab, self.job, width).with_context(|| format!("at {width} px"))?;
        Ok(())
    }

    /// Whether resizing gives the page that loading would. It does if its document has never changed, and is the
    /// one that was loaded at other widths.
    pub fn is_steady<'h>(&self, mut loaded: impl Iterator<Item = &'h str>) -> bool {
        let own: Option<String> = self.document.call("steadyHtml", ()).ok().flatten();
        // jQuery leaves this on what it has measured while hidden.
        let tidied = |html: &str| html.replace(" style=\"\"", "");
        own.map(|it| tidied(&it)).is_some_and(|own| loaded.all(|it| tidied(it) == own))
    }

    pub fn probe(&self) -> Probe<'_> {
        probe(&self.document)
    }
}

/// The page at its top, with all that scrolling loads or reveals, and ready for `probe`.
pub fn open_whole<'a>(tab: &'a Tab<'a>, job: &Job<'a>, context: &Context) -> Result<Document<'a>> {
    let document = open::page(tab, job, context)?;
    document.call::<()>("unlockPage", ())?;
    let page = Surface::page(&document);
    let depth = i32::try_from(job.max_tiles).unwrap_or(i32::MAX).saturating_mul(tiling::max_height(1));
    warm_up(&page, depth)?;
    page.scroll_to(Rect::new(0, 0, EVERYTHING, EVERYTHING))?;
    document.try_wheel()?;
    Probe::install(&document)?;
    Ok(document)
}

pub fn probe<'a>(document: &'a Document<'a>) -> Probe<'a> {
    Probe { document, settings: document.settings }
}
