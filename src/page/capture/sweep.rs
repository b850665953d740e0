//! Scrolls through a surface from end to end, and joins the views into tiles.

use std::path::Path;

use anyhow::{Result, ensure};

use super::surface::{Sight, Surface};
use super::tiles::{Shot, Source, Tiles};
use crate::page::checks::{Inspection, Report, View};
use crate::page::geometry::{Place, Rect};
use crate::page::pixels::Pixels;
use crate::page::tiling::{self, Strip};

/// A surface that adds content this often as its end comes near is an endless feed.
const MAX_EXTENSIONS: u32 = 30;
/// How often the content may shift under one column before it is taken never to hold still.
const MAX_SHIFTS: u32 = 200;
/// Wanted of a surface when all of it is.
const EVERYTHING: i32 = 1 << 26;

pub struct Sweeper<'a> {
    tiles: Tiles<'a>,
    inspection: Inspection,
    pub gaps: Vec<String>,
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

/// Watches a surface grow.
#[derive(Default)]
pub struct Feed {
    last: Option<Sight>,
    extensions: u32,
    /// Where capture stops, once the surface has shown that it does not.
    end: Option<i32>,
}

impl Feed {
    /// The height to capture.
    fn height(&mut self, now: &Sight) -> i32 {
        if let Some(last) = self.last.replace(*now) {
            let near_end = last.extent.height - last.shown.bottom() < 4 * last.shown.height;
            let grew = now.extent.height > last.extent.height && now.elements > last.elements;
            self.extensions += u32::from(near_end && grew);
            if self.extensions >= MAX_EXTENSIONS {
                self.end.get_or_insert(last.extent.height);
            }
        }
        self.end.map_or(now.extent.height, |end| end.min(now.extent.height))
    }
}

/// Scrolls down once without pictures, so that whatever scrolling loads or reveals is there, and goes back up.
/// Half a window at a time, since some things appear only when well inside it.
pub fn warm_up(surface: &Surface, depth: i32) -> Result<Feed> {
    let mut feed = Feed::default();
    let reactive = surface.start_pass()?;
    let mut sight = surface.measure()?;
    let mut y = 0;
    while reactive && y < feed.height(&sight).min(depth) {
        surface.scroll_to(Rect::new(0, y, 1, EVERYTHING))?;
        surface.document.call::<()>("noteReveals", ())?;
        sight = surface.measure()?;
        let at_end = sight.shown.bottom() >= sight.extent.height;
        y = if at_end { EVERYTHING } else { y + (sight.shown.height / 2).max(20) };
    }
    if reactive {
        surface.document.call::<()>("keepRevealed", ())?;
    }
    if reactive || (sight.shown.x, sight.shown.y) != (0, 0) {
        surface.scroll_to(Rect::new(0, 0, EVERYTHING, EVERYTHING))?;
    }
    feed.last = None;
    Ok(feed)
}

impl<'a> Sweeper<'a> {
    pub fn new(folder: &'a Path, max_tiles: usize, inspection: Inspection) -> Self {
        Self { tiles: Tiles::new(folder, max_tiles), inspection, gaps: Vec::new() }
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
        surface.document.call::<()>("unlockBody", ())?;
        let fits = *source != Source::Page && surface.document.call::<bool>("fitsWindow", ())?;
        let feed = if fits { Feed::default() } else { warm_up(surface, self.depth())? };
        self.inspection.settled(surface.document);
        surface.document.call::<()>("loosenSticky", [true])?;
        self.sweep(Pass { keep: !fits, ..Pass::of(surface, source, feed) })
    }

    pub fn scroller(&mut self, surface: &Surface, source: &Source) -> Result<()> {
        if !self.is_capped() {
            let feed = warm_up(surface, self.depth())?;
            self.sweep(Pass::of(surface, source, feed))?;
        }
        Ok(())
    }

    pub fn scope(&mut self, surface: &Surface, source: &Source, place: &Place) -> Result<()> {
        surface.start_pass()?;
        let pass =
            Pass { origin: place.clone(), inspect: false, ..Pass::of(surface, source, Feed::default()) };
        if let Err(error) = self.sweep(pass) {
            surface.document.call::<()>("resurvey", ())?;
            self.gaps.push(format!("the scope {}: {error:#}", surface.name));
        }
        Ok(())
    }

    /// Tiles of the window as it is, with nothing hidden.
    pub fn screen(&mut self, surface: &Surface, source: Source) -> Result<()> {
        surface.document.call::<()>("putAside", [[(); 0]])?;
        let sight = surface.measure()?;
        let pixels = surface.document.tab.screenshot()?.crop(sight.screen);
        let pass = Pass { inspect: source == Source::Overlay, ..Pass::of(surface, &source, Feed::default()) };
        self.inspect(&pass, &sight, &pixels);
        let mut x = 0;
        while x < sight.shown.width {
            let (width, step) = tiling::column(sight.shown.width - x);
            let mut strip = Strip::new(sight.shown.x + x, sight.shown.y);
            strip.push(&pixels.crop(Rect::new(x, 0, width, sight.shown.height)));
            self.drain(&pass, strip)?;
            x += step;
        }
        Ok(())
    }

    /// How far down the remaining tiles could reach.
    fn depth(&self) -> i32 {
        (self.tiles.room() as i32).saturating_add(1).saturating_mul(tiling::max_height(1))
    }

    fn sweep(&mut self, mut pass: Pass) -> Result<Rect> {
        let mut extent = pass.surface.measure()?.extent;
        let mut x = 0;
        while x < extent.width && !self.is_capped() {
            let (width, step) = tiling::column(extent.width - x);
            let swept = self.column(&mut pass, Rect::new(x, 0, width, extent.height))?;
            // Rows further down a virtual list may be wider than those at its top.
            x += if swept.width > extent.width && step == width { step * 3 / 4 + 1 } else { step };
            extent = swept;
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
        let mut rows = Pixels::filled(want.width as usize, height as usize, u8::MAX);
        loop {
            let screen = pass.surface.document.tab.screenshot()?;
            let pixels = screen.crop(sight.on_screen(part));
            let is_whole = (pixels.width(), pixels.height()) == (part.width as usize, part.height as usize);
            ensure!(is_whole, "the browser's screenshot is smaller than its window");
            rows.paste(&pixels, (part.x - want.x) as usize, 0);
            self.inspect(pass, &sight, &screen.crop(sight.screen));
            height = height.min(part.height);
            let rest =
                Rect::new(part.right(), want.y, want.right().min(sight.extent.width) - part.right(), height);
            if rest.width <= 0 {
                return Ok(rows.crop(Rect::new(0, 0, want.width, height)));
            }
            sight = self.show(pass, rest)?;
            part = sight.part_of(rest)?;
        }
    }

    fn show(&mut self, pass: &Pass, want: Rect) -> Result<Sight> {
        pass.surface.scroll_to(want)?;
        let sight = pass.surface.look()?;
        if !sight.unseen_overlay || !pass.keep {
            return Ok(sight);
        }
        self.screen(pass.surface, Source::Overlay)?;
        Ok(Sight { drift: sight.drift, ..pass.surface.look()? })
    }

    fn inspect(&mut self, pass: &Pass, sight: &Sight, pixels: &Pixels) {
        if pass.inspect {
            self.inspection.view(&View { document: pass.surface.document, client: sight.client, pixels });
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
