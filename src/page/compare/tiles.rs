//! The tiles of one context that differ from the base, each with pictures of its past.

use std::collections::{BTreeMap, HashSet};
use std::mem::discriminant;
use std::ops::Range;

use anyhow::Result;

use super::align::{Alignment, Difference, Rows};
use super::{Before, Changed};
use crate::base::text::clip;
use crate::base::{Digest, write_atomically};
use crate::page::capture::Source;
use crate::page::geometry::Rect;
use crate::page::harnery::manifest::{ContextRecord, Tile};
use crate::page::pack::context::TEXTS;
use crate::page::pack::{Pack, read_json};
use crate::page::pixels::Pixels;
use crate::page::tiling;

/// For one tile. The words that are gone tell of the rest.
const MAX_PICTURES: usize = 4;
const MAX_VANISHED: usize = 25;
const MAX_VANISHED_BYTES: usize = 80;
/// How much is shown of what followed a part that is gone.
const SEQUEL: i32 = 120;

/// A tile, with what it was cut from and where.
#[derive(Clone, Copy)]
struct Cut<'a> {
    pack: &'a Pack,
    tile: &'a Tile,
    source: &'a Source,
    rect: Rect,
}

/// How one tile differs.
#[derive(Default)]
struct Found {
    area: Option<Rect>,
    /// The rows of the base's page that it stands for.
    rows: Range<i32>,
    before: Vec<Pixels>,
}

/// By the tile's index.
type Changes = BTreeMap<usize, Found>;

pub fn changed(pack: &Pack, base: &Pack, context: &ContextRecord) -> Result<Vec<Changed>> {
    let earlier = base.manifest.contexts.iter().find(|it| it.id == context.id);
    let (old, new) = (earlier.map(|it| cuts(base, it)).unwrap_or_default(), cuts(pack, context));
    let (had, has) = (digests(&old), digests(&new));
    let mut changed = Vec::new();
    let mut rows = Vec::new();
    let mut keep = |changes: Changes| {
        for (index, found) in changes {
            rows.push(found.rows.clone());
            changed.push(store(pack, context, index, found)?);
        }
        anyhow::Ok(())
    };

    let mut unpaired: Vec<_> = old.iter().filter(|it| !has.contains(&it.tile.sha256)).collect();
    for surface in new.chunk_by(|one, next| one.source == next.source) {
        let source = surface[0].source;
        let past: Vec<_> = old.iter().filter(|it| it.source == source).copied().collect();
        let shas = |cuts: &[Cut]| Vec::from_iter(cuts.iter().map(|it| it.tile.sha256.clone()));
        let is_old = |it: &Cut| had.contains(&it.tile.sha256);
        if shas(&past) == shas(surface) || (*source != Source::Page && surface.iter().all(is_old)) {
            continue;
        }
        if matches!(source, Source::Page | Source::Inside(_)) && !past.is_empty() {
            unpaired.retain(|it| it.source != source);
            keep(aligned(&past, surface)?)?;
            continue;
        }
        for cut in surface.iter().filter(|it| !is_old(it)) {
            let twin = unpaired.iter().position(|it| discriminant(it.source) == discriminant(source));
            let before = twin.map(|index| unpaired.remove(index).pixels()).transpose()?;
            keep([(cut.tile.index, Found { before: Vec::from_iter(before), ..Found::default() })].into())?;
        }
    }
    // A fixed or late element that is gone leaves no trace in the page's own tiles, so it goes with the first.
    unpaired.retain(|it| matches!(it.source, Source::Overlay | Source::Late | Source::Scrolled));
    if let Some(first) = new.first().filter(|_| !unpaired.is_empty()) {
        let name = format!("{}/{}", context.id, first.tile.id);
        if changed.iter().all(|it| it.name != name) {
            changed.push(Changed { name: name.clone(), ..Changed::default() });
        }
        for tile in changed.iter_mut().filter(|it| it.name == name) {
            for cut in unpaired.iter().take(MAX_PICTURES) {
                tile.before.push(store_picture(pack, context, &cut.pixels()?)?);
            }
        }
    }
    for (y, text) in vanished(pack, base, context) {
        let index = rows.iter().position(|rows| rows.contains(&y)).unwrap_or(0);
        if let Some(tile) = changed.get_mut(index).filter(|it| it.vanished.len() < MAX_VANISHED) {
            tile.vanished.push(clip(&text, MAX_VANISHED_BYTES));
        }
    }
    Ok(changed)
}

fn cuts<'a>(pack: &'a Pack, context: &'a ContextRecord) -> Vec<Cut<'a>> {
    let origins = pack.capture.iter().flat_map(|it| &it.tiles).filter(|it| it.context_id == context.id);
    let cut = |(tile, origin): (_, &'a crate::page::pack::TileOrigin)| Cut {
        pack,
        tile,
        source: &origin.source,
        rect: origin.place.rect,
    };
    context.tiles.iter().zip(origins).map(cut).collect()
}

fn digests<'a>(cuts: &[Cut<'a>]) -> HashSet<&'a Digest> {
    cuts.iter().map(|it| &it.tile.sha256).collect()
}

impl Cut<'_> {
    fn pixels(&self) -> Result<Pixels> {
        Pixels::decode(&self.pack.read_tile(&self.tile.file, &self.tile.sha256)?)
    }
}

fn extent(cuts: &[Cut]) -> Rect {
    let edge = |edge: fn(Rect) -> i32| cuts.iter().map(|it| edge(it.rect)).max().unwrap_or(0);
    Rect::new(0, 0, edge(Rect::right), edge(Rect::bottom))
}

fn rows(cuts: &[Cut]) -> Result<Rows> {
    let (mut rows, width) = (Rows::default(), extent(cuts).width);
    for cut in cuts {
        rows.add(cut.rect, &cut.pixels()?, width);
    }
    Ok(rows)
}

/// As few tiles as show every difference.
fn aligned(old: &[Cut], new: &[Cut]) -> Result<Changes> {
    let (was, is) = (rows(old)?, rows(new)?);
    let (alignment, whole) = (Alignment::of(&was, &is), extent(new));
    // A difference may be placed anywhere along a blank stretch, and the same pixels may be cut in other places.
    // Where two views overlap, the rows are those of the later one, so a tile that was cut alike has its own say.
    let differs = |index: &usize| {
        let Cut { rect, tile, .. } = new[*index];
        !was.is_same_in(&is, rect) || old.iter().any(|it| it.rect == rect && it.tile.sha256 != tile.sha256)
    };
    // A place where something is gone has a row on either side.
    let place = |it: &Difference| {
        Rect { y: it.after.y.min(whole.height) - 1, height: it.after.height + 2, ..it.after }
            .intersection(whole)
    };
    let mut placed: Vec<_> = alignment.differences.iter().filter_map(|it| Some((it, place(it)?))).collect();
    let holding =
        |place: Rect| (0..new.len()).filter(move |&index| new[index].rect.contains(place)).filter(differs);
    let touching = |place: Rect| {
        (0..new.len()).filter(move |&index| new[index].rect.intersection(place).is_some()).filter(differs)
    };
    // What leaves a choice of tiles comes last, when the choice may have been made.
    placed.sort_by_cached_key(|(it, place)| (it.is_gap, holding(*place).count() > 1, place.height));

    let mut chosen: BTreeMap<usize, (Rect, Range<i32>)> = BTreeMap::new();
    for (difference, place) in placed {
        let holder = holding(place).min_by_key(|index| !chosen.contains_key(index));
        let indexes: Vec<_> = match holder {
            _ if difference.is_gap && touching(place).any(|index| chosen.contains_key(&index)) => continue,
            Some(index) => vec![index],
            None => touching(place).take(if difference.is_gap { 1 } else { usize::MAX }).collect(),
        };
        for index in indexes {
            let (rect, top) = (new[index].rect, alignment.before(new[index].rect.y));
            let part = place.intersection(rect).unwrap_or(rect);
            let (area, rows) = chosen.entry(index).or_insert((part, top..top + rect.height));
            *area = area.union(part);
            if holder.is_some() && !difference.is_gap && difference.before.end > rows.end {
                rows.end = difference.before.end + SEQUEL;
            }
        }
    }
    // The pixels differ, if only by a row.
    let is_recut = |index: &usize| {
        *index + 1 == new.len() || old.get(*index).is_none_or(|it| it.tile.sha256 != new[*index].tile.sha256)
    };
    if chosen.is_empty()
        && let Some(index) = (0..new.len()).filter(differs).find(is_recut).or((0..new.len()).find(differs))
    {
        let rect = new[index].rect;
        chosen.insert(index, (rect, rect.y..rect.bottom()));
    }
    let found = |(index, (area, rows)): (usize, (Rect, Range<i32>))| {
        let Cut { tile, rect, source, .. } = new[index];
        let before = pictures(old, Rect { y: rows.start, height: rows.end - rows.start, ..rect })?;
        let rows = if *source == Source::Page { rows } else { 0..0 };
        Ok((tile.index, Found { area: Some(area.moved(-rect.x, -rect.y)), rows, before }))
    };
    chosen.into_iter().map(found).collect()
}

/// A rectangle of a surface, in pieces no taller than a tile.
fn pictures(cuts: &[Cut], wanted: Rect) -> Result<Vec<Pixels>> {
    let Some(whole) = wanted.intersection(extent(cuts)) else { return Ok(Vec::new()) };
    let height = tiling::max_height(whole.width);
    let piece = |y| {
        let piece = Rect { y, height: height.min(whole.bottom() - y), ..whole };
        let mut pixels = Pixels::filled(piece.width as usize, piece.height as usize, u8::MAX);
        for (cut, part) in cuts.iter().filter_map(|cut| Some((cut, cut.rect.intersection(piece)?))) {
            let cropped = cut.pixels()?.crop(part.moved(-cut.rect.x, -cut.rect.y));
            pixels.paste(&cropped, (part.x - piece.x) as usize, (part.y - piece.y) as usize);
        }
        Ok(pixels)
    };
    (whole.y..whole.bottom()).step_by(height as usize).take(MAX_PICTURES).map(piece).collect()
}

fn store(pack: &Pack, context: &ContextRecord, index: usize, found: Found) -> Result<Changed> {
    let id = context.tiles.get(index).map_or("", |tile| &tile.id);
    let before = found.before.iter().map(|it| store_picture(pack, context, it)).collect::<Result<_>>()?;
    Ok(Changed { name: format!("{}/{id}", context.id), area: found.area, before, vanished: Vec::new() })
}

fn store_picture(pack: &Pack, context: &ContextRecord, pixels: &Pixels) -> Result<Before> {
    let png = pixels.encode()?;
    let pixels = Digest::of(&png);
    let file = format!("contexts/{}/before/{}.png", context.id, pixels.short());
    write_atomically(&pack.path(&file)?, &png)?;
    Ok(Before { file, pixels, bytes: png.len() as u64 })
}

/// The base's texts that are nowhere on the page now, with how far down they were.
fn vanished(pack: &Pack, base: &Pack, context: &ContextRecord) -> Vec<(i32, String)> {
    let texts = |pack: &Pack| -> Vec<(i32, String)> {
        let file = pack.path(&format!("contexts/{}/{TEXTS}", context.id));
        file.and_then(|file| read_json(&file)).ok().flatten().unwrap_or_default()
    };
    let (now, mut gone) = (texts(pack), texts(base));
    let has: HashSet<_> = now.iter().map(|(_, text)| text).collect();
    let mut seen = HashSet::new();
    gone.retain(|(_, text)| !has.contains(text) && seen.insert(text.clone()));
    gone.sort_by_key(|(y, _)| *y);
    gone.into_iter().map(|(y, text)| (y, crate::base::secrets::mask(&text))).collect()
}
