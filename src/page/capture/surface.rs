//! Something with content of its own: a document, a scroller, or a chosen element. See `scripts/surfaces.js`.

use anyhow::{Context as _, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::document::{After, Document, SCROLL_HORIZON};
use super::open::Facts;
use crate::page::geometry::{Place, Rect};
use crate::page::pixels::Pixels;

/// Wanted of a surface when all of it is.
pub const EVERYTHING: i32 = 1 << 26;

/// A surface as the script lists it.
#[derive(Deserialize)]
pub struct Described {
    id: u32,
    pub selector: String,
    pub frame: bool,
    /// Where its box is in the surface around it.
    pub place: Place,
}

/// Rectangles are in the window of the surface's own document.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Measured {
    extent: Rect,
    visible: Rect,
    scaled: bool,
    elements: u64,
    drift: i32,
    unseen_overlay: bool,
    #[serde(default)]
    beyond: bool,
}

/// How a surface stands on the screen.
#[derive(Clone, Copy)]
pub struct Sight {
    /// All of the content, at 0, 0.
    pub extent: Rect,
    /// The part of the content that is on screen.
    pub shown: Rect,
    /// Where that part is in its document's window.
    pub client: Rect,
    /// Where it is in a screenshot.
    pub screen: Rect,
    /// How far the content has moved down since the last look.
    pub drift: i32,
    /// Whether a fixed element was hidden that is in no tile yet.
    pub unseen_overlay: bool,
    /// How many elements the document has added since it loaded.
    pub elements: u64,
    /// Whether `shown` reaches beyond the window.
    beyond: bool,
}

pub struct Surface<'a> {
    pub document: &'a Document<'a>,
    id: u32,
    /// Empty for the page.
    pub name: String,
    /// The frame element that shows the document.
    frame: Option<&'a Surface<'a>>,
}

impl<'a> Surface<'a> {
    pub fn page(document: &'a Document<'a>) -> Self {
        Self { document, id: 0, name: String::new(), frame: None }
    }

    /// Another surface in the same document.
    pub fn sibling(&self, other: &Described) -> Self {
        Self { document: self.document, id: other.id, name: other.selector.clone(), frame: self.frame }
    }

    /// The document in this frame element, at rest. A frame gets no animation frames until it is on screen.
    pub fn enter(&self) -> Result<Option<Document<'a>>> {
        let zoom: f64 = self.ask("unzoomFrame")?;
        self.scroll_to(self.measure()?.extent)?;
        let Some(world) = self.document.of_frame(&format!("surfaceAt({}).element", self.id))? else {
            return Ok(None);
        };
        let document = Document::new(world, self.document.settings, &self.name)?;
        let patience = document.settings.patience_ms;
        ensure!(
            document.call::<bool>("hasLoaded", [patience])?,
            "the frame was still loading after {patience} ms"
        );
        document.call::<()>("zoomDocument", [zoom])?;
        document.rest(After::Load)?;
        let facts = Facts::of(&document)?;
        ensure!(!facts.is_error(), "the frame's address did not load; if that is expected, --hide the frame");
        ensure!(
            facts.content_type != "application/pdf",
            "it is a PDF; to review the page without it, --mask it"
        );
        document.call::<()>("holdLoops", [true])?;
        Ok(Some(document))
    }

    /// The surface of the document that `enter` gave.
    pub fn inside(&'a self, document: &'a Document<'a>) -> Self {
        Self { document, id: 0, name: self.name.clone(), frame: Some(self) }
    }

    /// Begins a pass from the top. Says whether scrolling may change the content.
    pub fn start_pass(&self) -> Result<bool> {
        self.ask("startPass")
    }

    /// Calls a script's function about this surface.
    pub fn ask<T: DeserializeOwned>(&self, function: &str) -> Result<T> {
        self.document.call(function, [self.id])
    }

    /// The next offset beyond `after` at which a sticky or fixed element has a state that is in no tile.
    pub fn next_state_stop(&self, after: i32) -> Result<Option<i32>> {
        self.document.call("nextStateStop", (self.id, after))
    }

    /// Says whether that brought new text.
    pub fn turn_wheel(&self, notches: i32, is_across: bool) -> Result<bool> {
        self.document.call("turnWidget", (self.id, notches, is_across))
    }

    /// Brings as much of `want` on screen as fits, from its top left corner, and waits for the result.
    pub fn scroll_to(&self, want: Rect) -> Result<()> {
        self.aim(want)?;
        self.document.rest(After::Scroll)
    }

    fn aim(&self, want: Rect) -> Result<()> {
        let in_window: Rect = self.document.call("aim", (self.id, want))?;
        self.frame.map_or(Ok(()), |frame| frame.scroll_to(in_window))
    }

    pub fn measure(&self) -> Result<Sight> {
        self.sight("measure")
    }

    /// Like `measure`, after clearing away whatever lies over the surface.
    pub fn look(&self) -> Result<Sight> {
        self.sight("look")
    }

    /// `scroll_to` and then `look`: one call and no frame drawn, if the page does not react to scrolling.
    pub fn look_at(&self, want: Rect) -> Result<Sight> {
        if self.frame.is_none()
            && self.document.tab.network().is_idle()
            && let Some(measured) = self
                .document
                .call("glance", (self.id, want, SCROLL_HORIZON, self.document.tab.sees_beyond))?
        {
            return self.on_screen(measured, "look");
        }
        self.scroll_to(want)?;
        self.look()
    }

    fn sight(&self, function: &str) -> Result<Sight> {
        self.on_screen(self.ask(function)?, function)
    }

    /// `function` measures the frames around it.
    fn on_screen(&self, measured: Measured, function: &str) -> Result<Sight> {
        let Measured { extent, mut visible, scaled, elements, drift, unseen_overlay, beyond } = measured;
        ensure!(!scaled, "it is drawn scaled or turned, so its views cannot be joined");
        let mut screen = visible;
        if let Some(frame) = self.frame {
            let outer = frame.sight(function)?;
            visible = visible.intersection(outer.shown).unwrap_or_default();
            screen = visible.moved(outer.screen.x - outer.shown.x, outer.screen.y - outer.shown.y);
        }
        Ok(Sight {
            extent: Rect::new(0, 0, extent.width, extent.height),
            shown: visible.moved(-extent.x, -extent.y),
            client: visible,
            screen,
            drift,
            unseen_overlay,
            elements,
            beyond,
        })
    }

    /// The pixels of what is shown.
    pub fn shoot(&self, sight: &Sight) -> Result<Pixels> {
        let tab = self.document.tab;
        if sight.beyond {
            tab.screenshot_of(sight.shown)
        } else {
            Ok(tab.screenshot()?.into_part(sight.screen))
        }
    }
}

impl Sight {
    /// The part of `want` that is on screen, which must include its top left corner.
    pub fn part_of(&self, want: Rect) -> Result<Rect> {
        let part = self.shown.intersection(want).filter(|part| (part.x, part.y) == (want.x, want.y));
        part.with_context(|| format!("it cannot be scrolled to {} px across and {} px down", want.x, want.y))
    }

    /// Where a rectangle of the content is in a screenshot.
    pub fn on_screen(&self, content: Rect) -> Rect {
        content.moved(self.screen.x - self.shown.x, self.screen.y - self.shown.y)
    }
}
