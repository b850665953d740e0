//! Widgets that have no scroll position and redraw themselves when the wheel turns. See `scripts/wheel.js`.
//!
//! One whose rows slide or whose text changes has content, and is followed to its end. Any other shows pictures:
//! a deck of them if it starts at its first, and otherwise one picture at any scale, as a map or a chart does.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher as _;

use anyhow::{Result, bail, ensure};
use foldhash::fast::FixedState;

use super::document::After;
use super::montage::Montage;
use super::stitch::Stitcher;
use super::surface::{Described, Sight, Surface};
use super::tiles::Source;
use crate::page::pixels::Pixels;

/// Limit: Views of a widget that the wheel moves, in one direction. The rest is not captured, and the review is
/// incomplete. A widget that only draws pictures gets fewer.
const MAX_VIEWS: usize = 150;
/// The views of pictures, down and up.
const MAX_PICTURES: [usize; 2] = [24, 12];
/// How many turns that change nothing make an end, and how many do if the view is blank.
const IDLE_TURNS: [usize; 2] = [2, 40];
/// How often content may go on to the side.
const MAX_COLUMNS: usize = 12;
const MAX_NOTCHES: i32 = 20;
/// Rows are compared in pieces of this many pixels, so that a scroll bar or a fixed column spoils only some.
const PIECE: usize = 64;
const ENDLESS: &str = "it has no end; to review the page without it, --mask it";

/// The wheel on its way through a widget, in one direction.
struct Walk<'a> {
    surface: &'a Surface<'a>,
    /// For each turn. Negative for up.
    notches: i32,
    sight: Sight,
    view: Pixels,
    seen: HashSet<u64>,
    /// How many views followed from the one before by sliding or with new text, and how many did not.
    content: usize,
    pictures: usize,
    /// By how far the last view slid.
    slid: Option<i32>,
    is_cycle: bool,
}

impl<'a> Walk<'a> {
    fn start(surface: &'a Surface<'a>, direction: i32) -> Result<Self> {
        let (sight, view) = shoot(surface)?;
        let seen = HashSet::from([hash(view.bytes())]);
        Ok(Self {
            surface,
            notches: direction,
            sight,
            view,
            seen,
            content: 0,
            pictures: 0,
            slid: None,
            is_cycle: false,
        })
    }

    fn has_content(&self) -> bool {
        self.content > 0 && 3 * self.content >= self.pictures
    }

    fn is_endless(&self) -> bool {
        let most = if self.has_content() { MAX_VIEWS } else { MAX_PICTURES[usize::from(self.notches < 0)] };
        self.content + self.pictures >= most
    }

    /// Turns until there is a new view. Says whether one came.
    fn advance(&mut self) -> Result<bool> {
        let mut idle = 0;
        while idle < IDLE_TURNS[usize::from(self.seen.len() > 1 && is_blank(&self.view))] {
            let has_new_text: bool = self.surface.turn_wheel(self.notches, false)?;
            self.surface.document.rest(After::Scroll)?;
            let (sight, view) = shoot(self.surface)?;
            if view == self.view {
                idle += 1;
                continue;
            }
            let is_new = self.seen.insert(hash(view.bytes()));
            if !is_new && !is_blank(&view) && !is_blank(&self.view) {
                self.is_cycle = true;
                return Ok(false);
            }
            self.slid = if self.notches > 0 { slide(&self.view, &view) } else { slide(&view, &self.view) };
            let reach = view.height() as i32 * 6 / 10;
            let notches =
                self.slid.map_or(1, |slid| (self.notches.abs() * reach / slid).clamp(1, MAX_NOTCHES));
            self.notches = self.notches.signum() * notches.min(4 * self.notches.abs());
            *(if self.slid.is_some() || has_new_text { &mut self.content } else { &mut self.pictures }) += 1;
            (self.sight, self.view) = (sight, view);
            return Ok(true);
        }
        Ok(false)
    }
}

impl Stitcher<'_> {
    /// Captures the widgets of one document.
    pub(super) fn widgets(&mut self, root: &Surface) -> Result<()> {
        for found in
            root.document.call::<Vec<Described>>("wheelWidgets", [root.document.settings.patience_ms])?
        {
            let mut montage =
                Montage::new(Source::Wheeled(found.selector.clone()), format!("{}::wheel", found.selector));
            if let Err(error) = self.widget(&mut montage, &root.sibling(&found)) {
                root.document.call::<()>("resurvey", ())?;
                self.gaps.push(format!("the rest of {}, which the wheel moves: {error:#}", found.selector));
            }
            montage.flush(&mut self.tiles)?;
        }
        Ok(())
    }

    fn widget(&mut self, montage: &mut Montage, surface: &Surface) -> Result<()> {
        surface.start_pass()?;
        let first = shoot(surface)?.1;
        surface.document.rest(After::Scroll)?;
        if shoot(surface)?.1 != first {
            let name = &surface.name;
            self.warnings
                .push(format!("{name} never stops changing, so what the wheel does to it is unknown"));
            return Ok(());
        }
        for column in 0..MAX_COLUMNS {
            let Some(last) = self.column_of(montage, surface, column > 0)? else { return Ok(()) };
            let Sight { shown, extent, .. } = last.sight;
            let is_whole = shown.width + 2 >= extent.width && shown.height + 2 >= extent.height;
            ensure!(is_whole, "it is larger than the window; use a larger context");
            // A notch is about 100 px.
            surface.turn_wheel((shown.width / 150).max(1), true)?;
            let view = shoot(surface)?.1;
            // A script that heeds only the vertical may take a sideways turn for one upwards.
            if last.seen.contains(&hash(view.bytes())) || slide(&view, &last.view).is_some() {
                return Ok(());
            }
        }
        bail!(ENDLESS)
    }

    /// Goes to the top and captures all the way down. Gives the end of that way, if the widget has content.
    fn column_of<'a>(
        &mut self,
        montage: &mut Montage,
        surface: &'a Surface<'a>,
        is_unseen: bool,
    ) -> Result<Option<Walk<'a>>> {
        let (mut up, mut nearest) = (Walk::start(surface, -1)?, None);
        while !up.is_endless() && !self.is_capped() && up.advance()? {
            nearest.get_or_insert_with(|| up.view.clone());
        }
        ensure!(!(up.has_content() && up.is_endless()), ENDLESS);
        // Pictures before the first are other scales, unless the deck goes round.
        if nearest.is_some() && !up.has_content() && !up.is_cycle {
            return self.sample(montage, surface, nearest.as_ref()).map(|()| None);
        }

        let mut down = Walk::start(surface, 1)?;
        if is_unseen || nearest.is_some() {
            self.mount(montage, surface.document, down.sight.client, &down.view)?;
        }
        let (mut pictures, mut moved) = (Vec::new(), 0);
        while !down.is_endless() && !self.is_capped() && down.advance()? {
            if !down.has_content() && !up.has_content() {
                pictures.push(down.view.clone());
                continue;
            }
            pictures.drain(..).try_for_each(|it| montage.add(&mut self.tiles, &it).map(drop))?;
            moved += down.slid.unwrap_or(down.sight.shown.height);
            if moved >= down.sight.shown.height * 3 / 10 {
                self.mount(montage, surface.document, down.sight.client, &down.view)?;
                moved = 0;
            }
        }
        let has_content = down.has_content() || up.has_content();
        if down.is_endless() && !has_content {
            return self.sample(montage, surface, pictures.first()).map(|()| None);
        }
        pictures.iter().try_for_each(|it| montage.add(&mut self.tiles, it).map(drop))?;
        if moved > 0 {
            self.mount(montage, surface.document, down.sight.client, &down.view)?;
        }
        ensure!(!down.is_endless(), ENDLESS);
        Ok((has_content && !self.is_capped()).then_some(down))
    }

    fn sample(&mut self, montage: &mut Montage, surface: &Surface, picture: Option<&Pixels>) -> Result<()> {
        self.warnings
            .push(format!("the wheel zooms or pans {}, of which one more view is captured", surface.name));
        picture.map_or(Ok(()), |it| montage.add(&mut self.tiles, it).map(drop))
    }
}

fn shoot(surface: &Surface) -> Result<(Sight, Pixels)> {
    let whole = surface.measure()?.extent;
    let sight = surface.look_at(whole)?;
    Ok((sight, surface.shoot(&sight)?))
}

fn hash(bytes: &[u8]) -> u64 {
    FixedState::default().hash_one(bytes)
}

/// Whether the view could slide with nothing to show for it. Its edges may hold a header or a border.
fn is_blank(view: &Pixels) -> bool {
    let height = view.height();
    (height / 4..height * 9 / 10).all(|y| view.row(y) == view.row(height / 2))
}

/// The row of each change from one row to the next that occurs once in its column of pieces.
fn landmarks(view: &Pixels) -> HashMap<(usize, u64, u64), Option<i32>> {
    let mut found = HashMap::new();
    for y in 1..view.height() {
        let pieces = view.row(y - 1).chunks(3 * PIECE).zip(view.row(y).chunks(3 * PIECE));
        for (column, (above, here)) in pieces.enumerate().filter(|(_, (above, here))| above != here) {
            found
                .entry((column, hash(above), hash(here)))
                .and_modify(|it| *it = None)
                .or_insert(Some(y as i32));
        }
    }
    found.retain(|_, y| y.is_some());
    found
}

/// By how far the content went up from one view to the next, if that is what happened.
fn slide(before: &Pixels, after: &Pixels) -> Option<i32> {
    let (old, new) = (landmarks(before), landmarks(after));
    let mut votes: HashMap<i32, usize> = HashMap::new();
    for (mark, &y) in &new {
        if let Some((from, to)) = old.get(mark).copied().flatten().zip(y) {
            *votes.entry(from - to).or_default() += 1;
        }
    }
    let (&distance, &count) = votes.iter().filter(|it| *it.0 > 0).max_by_key(|it| (it.1, it.0))?;
    // Those that stayed are a header's, and those further down are new.
    let has_moved = |(mark, y): &(_, &Option<i32>)| {
        old.get(*mark) != Some(*y) && y.is_some_and(|y| y + distance < after.height() as i32)
    };
    (2 * count >= new.iter().filter(has_moved).count()).then_some(distance)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::page::geometry::Rect;

    fn noise(seed: u64) -> Pixels {
        let mut random = fastrand::Rng::with_seed(seed);
        Pixels::from_rgb(100, (0..100 * 300 * 3).map(|_| random.u8(..)).collect())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(3), ..Default::default() })]

        #[test]
        fn a_slide_is_measured_under_a_header_and_another_picture_is_none(seed in 2..99u64, distance in 1..70) {
            let view = |seed, top| {
                let mut view = noise(seed).crop(Rect::new(0, top, 100, 120));
                view.paste(&noise(0).crop(Rect::new(0, 0, 100, 20)), 0, 0);
                view
            };
            prop_assert_eq!(slide(&view(seed, 0), &view(seed, distance)), Some(distance));
            prop_assert_eq!(slide(&view(seed, 0), &view(1, distance)), None);
        }
    }
}
