//! Views from several moments, set side by side so that they share tiles.

use anyhow::Result;

use super::document::Document;
use super::stitch::Stitcher;
use super::tiles::{Source, Tiles};
use crate::page::checks::View;
use crate::page::geometry::{Place, Rect};
use crate::page::pixels::Pixels;
use crate::page::tiling::{self, CODE_STRIP_HEIGHT, Strip};

const GUTTER: i32 = 16;
const GUTTER_GREY: u8 = 128;

pub struct Montage {
    source: Source,
    /// Stands for a selector in its tiles' places.
    surface: String,
    /// How far down the tiles so far reach.
    top: i32,
    /// The views of the next tile, in reading order.
    views: Vec<(Rect, Pixels)>,
}

impl Montage {
    pub fn new(source: Source, surface: String) -> Self {
        Self { source, surface, top: 0, views: Vec::new() }
    }

    /// Gives where the view's top left corner went. A view that is larger than a tile goes in pieces.
    pub fn add(&mut self, tiles: &mut Tiles, view: &Pixels) -> Result<Rect> {
        let (mut x, mut first) = (0, None);
        while x < view.width() as i32 {
            let (width, step) = tiling::column(view.width() as i32 - x);
            let mut strip = Strip::new(x, 0);
            strip.push(&view.crop(Rect::new(x, 0, width, view.height() as i32)));
            let pieces: Vec<_> = std::iter::from_fn(|| strip.cut()).collect();
            for (_, piece) in pieces.into_iter().chain(strip.finish()) {
                let at = self.set(tiles, piece)?;
                first.get_or_insert(at);
            }
            x += step;
        }
        Ok(first.unwrap_or_default())
    }

    fn set(&mut self, tiles: &mut Tiles, piece: Pixels) -> Result<Rect> {
        let alone = Rect::new(0, 0, piece.width() as i32, piece.height() as i32);
        let size = self.size();
        let fits = |it: &Rect| {
            tiling::fits(size.width.max(it.right()), size.height.max(it.bottom()) + CODE_STRIP_HEIGHT)
        };
        let place = self.views.last().and_then(|(last, _)| {
            [alone.moved(last.right() + GUTTER, last.y), alone.moved(0, size.height + GUTTER)]
                .into_iter()
                .find(fits)
        });
        if place.is_none() {
            self.flush(tiles)?;
        }
        let place = place.unwrap_or(alone);
        self.views.push((place, piece));
        Ok(place.moved(0, self.top))
    }

    fn size(&self) -> Rect {
        let most = |edge: fn(Rect) -> i32| self.views.iter().map(|view| edge(view.0)).max().unwrap_or(0);
        Rect::new(0, 0, most(Rect::right), most(Rect::bottom))
    }

    /// Writes the tile that is being filled.
    pub fn flush(&mut self, tiles: &mut Tiles) -> Result<()> {
        let size = self.size();
        if self.views.is_empty() {
            return Ok(());
        }
        let mut tile = Pixels::filled(size.width as usize, size.height as usize, GUTTER_GREY);
        for (place, view) in self.views.drain(..) {
            tile.paste(&view, place.x as usize, place.y as usize);
        }
        let place = Place { surface: self.surface.clone(), rect: size.moved(0, self.top) };
        self.top += size.height;
        tiles.add(&self.source, place, &tile)
    }
}

impl Stitcher<'_> {
    /// Adds a view that is on screen at `client`, and has the checks place what they find in it there too.
    pub(super) fn mount(
        &mut self,
        montage: &mut Montage,
        document: &Document,
        client: Rect,
        pixels: &Pixels,
    ) -> Result<()> {
        let rect = montage.add(&mut self.tiles, pixels)?.moved(-client.x, -client.y);
        document.call::<()>("placeInMontage", [Some(Place { surface: montage.surface.clone(), rect })])?;
        self.inspection.view(&View { document, client, pixels });
        document.call("placeInMontage", [None::<Place>])
    }
}
