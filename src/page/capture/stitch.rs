//! Scrolls through a surface from end to end, and joins the views into tiles.

use std::path::Path;

use anyhow::{Result, ensure};

use super::document::After;
use super::surface::{EVERYTHING, Sight, Surface};
use super::tiles::{Shot, Source, Tiles};
use super::warm_up::{Feed, warm_up};
use crate::page::checks::{Inspection, Report, View};
use crate::page::geometry::{Place, Rect};
use crate::page::pixels::Pixels;
use crate::page::tiling::{self, Strip};

/// How often the content may shift under one column before it is taken never to hold still.
const MAX_SHIFTS: u32 = 200;

pub struct Stitcher<'a> {
    pub(super) tiles: Tiles<'a>,
    pub(super) inspection: Inspection,
    /// A scene may last for several stops.
    last_screen: Pixels,
    pub gaps: Vec<String>,
    pub warnings: Vec<String>,
}

/// One surface on its way into tiles.
struct Pass<'a> {
    surface: &'a Surface<'a>,
    source: &'a Source,
    /// Where the content's top left corner is, in the terms of the tiles' places.
    origin: Place,
    feed: Feed,
    /// Off for content that the checks see in another pass.
    inspect: bool,
    /// Off for a frame that the tiles around it show whole.
    keep: bool,
}

impl<'a> Stitcher<'a> {
    pub fn new(folder: &'a Path, max_tiles: usize, inspection: Inspection) -> Self {
        Self {
            tiles: Tiles::new(folder, max_tiles),
            inspection,
            last_screen: Pixels::default(),
            gaps: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn is_capped(&self) -> bool {
        self.tiles.capped
    }

    /// The tiles, the gaps, whether the budget ran out, and what the checks found.
    pub fn finish(self) -> (Vec<Shot>, Vec<String>, bool, Vec<Report>) {
        (self.tiles.shots, self.gaps, self.tiles.capped, self.inspection.finish())
    }

    /// Captures the page or a frame's document, and gives its size.
    pub fn document(&mut self, surface: &Surface, source: &Source) -> Result<Rect> {
        surface.document.call::<()>("unlockPage", ())?;
        let reactive = surface.start_pass()?;
        let top = Rect::new(0, 0, EVERYTHING, EVERYTHING);
        let fits = *source != Source::Page && surface.document.call::<bool>("fitsWindow", ())? && {
            // The tiles around a frame do not wait for what scrolling the page sets off in it.
            surface.scroll_to(top)?;
            let Sight { shown, extent, .. } = surface.measure()?;
            !reactive || shown.height + 1 >= extent.height
        };
        let feed = if fits { Feed::default() } else { warm_up(surface, self.depth())? };
        surface.scroll_to(top)?;
        if reactive {
            surface.document.resurvey(After::Scroll)?;
        }
        surface.document.try_wheel()?;
        self.inspection.settled(surface.document);
        if self.scenes(surface)? {
            surface.scroll_to(top)?;
        }
        surface.document.call::<()>("loosenSticky", [true])?;
        let extent = self.stitch(Pass { keep: !fits, ..Pass::of(surface, source, feed) })?;
        self.later_states(surface)?;
        Ok(extent)
    }

    pub fn scroller(&mut self, surface: &Surface, source: &Source) -> Result<()> {
        if !self.is_capped() {
            let feed = warm_up(surface, self.depth())?;
            self.stitch(Pass::of(surface, source, feed))?;
            self.later_states(surface)?;
        }
        Ok(())
    }

    pub fn scope(&mut self, surface: &Surface, source: &Source, place: &Place) -> Result<()> {
        surface.start_pass()?;
        let pass =
            Pass { origin: place.clone(), inspect: false, ..Pass::of(surface, source, Feed::default()) };
        if let Err(error) = self.stitch(pass) {
            surface.document.call::<()>("resurvey", ())?;
            self.gaps.push(format!("the scope {}: {error:#}", surface.name));
        }
        Ok(())
    }

    /// Tiles of the window as it is, with nothing hidden.
    pub fn screen(&mut self, surface: &Surface, source: Source) -> Result<()> {
        surface.document.call::<()>("showOverlays", ())?;
        surface.document.call::<()>("noteStatesShown", ())?;
        let sight = surface.measure()?;
        let pixels = surface.shoot(&sight)?;
        if pixels == self.last_screen {
            return Ok(());
        }
        let pass = Pass { inspect: source == Source::Overlay, ..Pass::of(surface, &source, Feed::default()) };
        self.inspect(&pass, sight.client, &pixels);
        let mut x = 0;
        while x < sight.shown.width {
            let (width, step) = tiling::column(sight.shown.width - x);
            let mut strip = Strip::new(sight.shown.x + x, sight.shown.y);
            strip.push(&pixels.crop(Rect::new(x, 0, width, sight.shown.height)));
            self.drain(&pass, strip)?;
            x += step;
        }
        if pass.inspect {
            self.last_screen = pixels;
        }
        Ok(())
    }

    /// Tiles of the window as scrolling plays each stage's scenes. Says whether there was any.
    fn scenes(&mut self, surface: &Surface) -> Result<bool> {
        let stops: Vec<i32> = surface.document.call("sceneStops", ())?;
        // They leave room for the page's own tiles.
        let room = self.tiles.room() / 2;
        for &y in stops.iter().take(room) {
            surface.scroll_to(Rect::new(0, y, EVERYTHING, EVERYTHING))?;
            self.screen(surface, Source::Overlay)?;
        }
        if let Some(y) = stops.get(room) {
            self.gaps.push(format!("the scenes that scrolling plays from {y} px down, for lack of tiles"));
        }
        Ok(!stops.is_empty())
    }

    /// How far down the remaining tiles could reach.
    fn depth(&self) -> i32 {
        (self.tiles.room() as i32).saturating_add(1).saturating_mul(tiling::max_height(1))
    }

    fn stitch(&mut self, mut pass: Pass) -> Result<Rect> {
        let mut extent = pass.surface.measure()?.extent;
        let mut x = 0;
        while x < extent.width && !self.is_capped() {
            let (width, step) = tiling::column(extent.width - x);
            let stitched = self.column(&mut pass, Rect::new(x, 0, width, extent.height))?;
            // Rows further down a virtual list may be wider than those at its top.
            x += if stitched.width > extent.width && step == width { step * 3 / 4 + 1 } else { step };
            extent = stitched;
        }
        if let Some(end) = pass.feed.end {
            let name = if pass.surface.name.is_empty() { "the page" } else { &pass.surface.name };
            self.gaps.push(format!("{name} keeps growing as it is scrolled; capture stopped {end} px down"));
        }
        Ok(extent)
    }

    /// Captures one column to the surface's end, wherever that turns out to be, and gives the surface's size.
    fn column(&mut self, pass: &mut Pass, column: Rect) -> Result<Rect> {
        let mut strip = Strip::new(column.x, 0);
        let (mut y, mut shifts, mut height, mut width) = (0, 0, column.height, 0);
        while y < height && !self.is_capped() {
            let want = Rect::new(column.x, y, column.width, EVERYTHING);
            let sight = self.show(pass, want)?;
            height = pass.feed.height(&sight);
            width = sight.extent.width.max(width);
            if sight.drift != 0 {
                // The rows so far no longer meet the next, so they end a tile, and the next begins above the seam.
                shifts += 1;
                ensure!(shifts <= MAX_SHIFTS, "its content shifts whenever it is scrolled");
                y = (y + sight.drift.min(0) - tiling::SEAM_OVERLAP).clamp(0, (height - 1).max(0));
                self.drain(pass, std::mem::replace(&mut strip, Strip::new(column.x, y)))?;
            } else if y < height {
                let rows = self.rows(pass, sight, Rect { height: height - y, ..want })?;
                y += rows.height() as i32;
                strip.push(&rows);
                self.cut(pass, &mut strip)?;
            }
        }
        self.drain(pass, strip)?;
        Ok(Rect::new(0, 0, width, height))
    }

    /// The top rows of `want`, from as many views as it is wide. `sight` is the first of them.
    fn rows(&mut self, pass: &Pass, mut sight: Sight, want: Rect) -> Result<Pixels> {
        let mut part = sight.part_of(want)?;
        let mut height = part.height;
        let mut rows = Pixels::default();
        loop {
            let screen = pass.surface.shoot(&sight)?;
            self.inspect(pass, sight.client, &screen);
            let pixels = screen.into_part(part.moved(-sight.shown.x, -sight.shown.y));
            let is_whole = (pixels.width(), pixels.height()) == (part.width as usize, part.height as usize);
            ensure!(is_whole, "the browser's screenshot is smaller than its window");
            if part.width == want.width {
                return Ok(pixels);
            }
            if part.x == want.x {
                rows = Pixels::filled(want.width as usize, height as usize, u8::MAX);
            }
            rows.paste(&pixels, (part.x - want.x) as usize, 0);
            height = height.min(part.height);
            let rest =
                Rect::new(part.right(), want.y, want.right().min(sight.extent.width) - part.right(), height);
            if rest.width <= 0 {
                return Ok(rows.into_part(Rect::new(0, 0, want.width, height)));
            }
            sight = self.show(pass, rest)?;
            part = sight.part_of(rest)?;
        }
    }

    fn show(&mut self, pass: &Pass, want: Rect) -> Result<Sight> {
        let sight = pass.surface.look_at(want)?;
        if !sight.unseen_overlay || !pass.keep {
            return Ok(sight);
        }
        self.screen(pass.surface, Source::Overlay)?;
        let mut cleared = pass.surface.look()?;
        cleared.drift = sight.drift;
        Ok(cleared)
    }

    fn inspect(&mut self, pass: &Pass, client: Rect, pixels: &Pixels) {
        if pass.inspect {
            self.inspection.view(&View { document: pass.surface.document, client, pixels });
        }
    }

    fn cut(&mut self, pass: &Pass, strip: &mut Strip) -> Result<()> {
        std::iter::from_fn(|| strip.cut()).try_for_each(|tile| self.keep(pass, tile))
    }

    fn drain(&mut self, pass: &Pass, mut strip: Strip) -> Result<()> {
        self.cut(pass, &mut strip)?;
        strip.finish().map_or(Ok(()), |tile| self.keep(pass, tile))
    }

    fn keep(&mut self, pass: &Pass, (rect, pixels): (Rect, Pixels)) -> Result<()> {
        let place = pass.place(rect);
        if pass.keep { self.tiles.add(pass.source, place, &pixels) } else { Ok(()) }
    }
}

impl<'a> Pass<'a> {
    fn of(surface: &'a Surface<'a>, source: &'a Source, feed: Feed) -> Self {
        let origin = Place { surface: surface.name.clone(), rect: Rect::default() };
        Self { surface, source, origin, feed, inspect: true, keep: true }
    }

    fn place(&self, content: Rect) -> Place {
        Place {
            surface: self.origin.surface.clone(),
            rect: content.moved(self.origin.rect.x, self.origin.rect.y),
        }
    }
}
