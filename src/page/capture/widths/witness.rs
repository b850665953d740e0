//! Confirms the failures that the sweep saw at one width, and takes their tiles.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::Span;
use super::window::{Window, open_whole, probe};
use crate::page::browser::Browser;
use crate::page::capture::document::{After, Document};
use crate::page::capture::surface::{EVERYTHING, Surface};
use crate::page::capture::tiles::Tiles;
use crate::page::capture::{Job, Shot, Source, open};
use crate::page::checks::Failure;
use crate::page::context::Context;
use crate::page::geometry::{Place, Rect};
use crate::page::tiling;

/// Limit: Tiles that show the failures at one width. The gravest get them.
const MAX_TILES: usize = 4;

pub struct Witnessed {
    /// For each span, its failure as a visitor gets it, or None if it takes a resized window.
    pub failures: Vec<Option<Failure>>,
    pub shots: Vec<Shot>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct InWindow {
    rect: Rect,
    is_in_sight: bool,
}

/// In a page that is loaded anew. Writes the tiles into `folder`, under temporary names.
pub fn witness(
    browser: &Browser,
    job: &Job,
    width: i32,
    spans: &[&Span],
    folder: &Path,
) -> Result<Witnessed> {
    let context = Context::at_width(width);
    let tab = open::tab(browser, job, &context, 1)?;
    witness_in(&open_whole(&tab, job, &context)?, width, spans, folder)
}

impl Window<'_> {
    /// The same with no new load, for a page that is steady.
    pub fn witness(&mut self, width: i32, spans: &[&Span], folder: &Path) -> Result<Witnessed> {
        self.resize(width)?;
        Surface::page(&self.document).scroll_to(Rect::new(0, 0, EVERYTHING, EVERYTHING))?;
        witness_in(&self.document, width, spans, folder)
    }
}

fn witness_in(document: &Document, width: i32, spans: &[&Span], folder: &Path) -> Result<Witnessed> {
    let (tab, context) = (document.tab, Context::at_width(width));
    let known: Vec<&Failure> = spans.iter().map(|it| &it.failure).collect();
    let mut failures = confirm(spans, probe(document).near(&known)?);
    if failures.iter().any(Option::is_none) {
        failures = confirm(spans, probe(document).everywhere()?);
    }

    let mut tiles = Tiles::new(folder, MAX_TILES);
    // Until a tile shows it, a failure is on a surface that has none.
    let mut unshown: Vec<(Place, &mut Failure)> = Vec::new();
    for failure in failures.iter_mut().flatten() {
        let nowhere = Place { surface: "::widths".to_owned(), rect: failure.spot.place.rect };
        unshown.push((std::mem::replace(&mut failure.spot.place, nowhere), failure));
    }
    while let Some((around, _)) = unshown.first().filter(|_| tiles.room() > 0) {
        let (source, surface) = (
            Source::Width { width, around: around.clone() },
            format!("::{width}px-{}", tiles.shots.len() + 1),
        );
        let part = show(document, &context, around)?;
        let corner = Surface::page(document).measure()?.shown;
        let on_page = |rect: Rect| Place { surface: surface.clone(), rect: rect.moved(corner.x, corner.y) };
        tiles.add(&source, on_page(part), &tab.screenshot()?.into_part(part))?;
        for (index, (place, failure)) in std::mem::take(&mut unshown).into_iter().enumerate() {
            let InWindow { rect, is_in_sight } = document.call("placeInWindow", [&place])?;
            match rect.intersection(part).filter(|_| is_in_sight || index == 0) {
                Some(shown) => failure.spot.place = on_page(shown),
                None if index == 0 => failure.spot.place = on_page(part),
                None => unshown.push((place, failure)),
            }
        }
    }
    Ok(Witnessed { failures, shots: tiles.shots })
}

/// The same element may have another selector in another tab, so one that fails alike can stand for it.
fn confirm(spans: &[&Span], mut found: Vec<Failure>) -> Vec<Option<Failure>> {
    let mut take = |fits: &dyn Fn(&Failure) -> bool| found.iter().position(fits).map(|it| found.remove(it));
    let same: Vec<_> = spans.iter().map(|span| take(&|it| it.key() == span.failure.key())).collect();
    same.into_iter()
        .zip(spans)
        .map(|(same, span)| same.or_else(|| take(&|it| it.is_like(&span.failure))))
        .collect()
}

/// Scrolls to a place, and gives the part of the window around it that fits in a tile.
pub fn show(document: &Document, context: &Context, around: &Place) -> Result<Rect> {
    document.call::<()>("bringIntoSight", [around])?;
    document.rest(After::Scroll)?;
    let InWindow { rect, .. } = document.call("placeInWindow", [around])?;
    let width = context.width.min(tiling::MODEL_LIMIT);
    let height = context.height.min(tiling::max_height(width));
    Ok(Rect::new(
        rect.right().saturating_sub(width * 3 / 4).clamp(0, context.width - width),
        rect.y.saturating_sub(height / 2).clamp(0, context.height - height),
        width,
        height,
    ))
}
