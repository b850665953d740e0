//! Cuts a surface into tiles that reach every allowed model unscaled.
//!
//! Each edge is chosen near a line of a fixed grid, from the pixels there alone. A change in one part of a
//! page therefore leaves the tiles of every other part as they were.

use std::cmp::Reverse;
use std::ops::Range;

use super::geometry::Rect;
use super::pixels::Pixels;

/// Limit: Pixels on a tile's side, and patches of 28 px in it, with its viewing code. The page is cut to fit, since
/// Haiku 4.5 shrinks anything larger.
pub const MODEL_LIMIT: i32 = 1568;
const PATCH: i32 = 28;
/// Left free below a tile, for the strip that shows its viewing code.
pub const CODE_STRIP_HEIGHT: i32 = 56;

/// An edge lies at least this far beyond its grid line, so neighbours overlap by twice as much.
const MARGIN: i32 = 12;
/// How many rows are searched for a gap between lines of text.
const REACH: i32 = 48;
/// The overlap where content shifted between two views, and no gap could be looked for.
pub const SEAM_OVERLAP: i32 = 64;
const SIDE_OVERLAP: i32 = 96;
const USUAL_WIDTH: i32 = 1280;
/// A step in brightness that marks the edge of something drawn, and that a gradient does not reach.
const EDGE: u8 = 24;

/// The tallest tile of this width.
pub fn max_height(width: i32) -> i32 {
    let patches_across = (width.clamp(1, MODEL_LIMIT) + PATCH - 1) / PATCH;
    (MODEL_LIMIT / patches_across * PATCH).min(MODEL_LIMIT) - CODE_STRIP_HEIGHT
}

/// Whether an image of this size reaches the strictest model unscaled.
pub fn fits(width: i32, height: i32) -> bool {
    width <= MODEL_LIMIT && height <= max_height(width) + CODE_STRIP_HEIGHT
}

/// The width of the column that starts `remaining` pixels from the right edge, and the step to the next one.
pub fn column(remaining: i32) -> (i32, i32) {
    if remaining <= MODEL_LIMIT {
        return (remaining, remaining);
    }
    let shared = remaining - SIDE_OVERLAP;
    let count = (shared - 1) / (USUAL_WIDTH - SIDE_OVERLAP) + 1;
    let step = (shared - 1) / count + 1;
    (step + SIDE_OVERLAP, step)
}

/// One column of a surface. Rows go in at the bottom and tiles come out at the top.
pub struct Strip {
    x: i32,
    /// Where the first of `rows` is in the surface.
    top: i32,
    rows: Pixels,
}

impl Strip {
    pub fn new(x: i32, top: i32) -> Self {
        Self { x, top, rows: Pixels::default() }
    }

    pub fn push(&mut self, rows: &Pixels) {
        self.rows.append(rows);
    }

    /// The next tile, once there are more rows than one tile may hold.
    pub fn cut(&mut self) -> Option<(Rect, Pixels)> {
        let width = self.rows.width() as i32;
        let limit = max_height(width);
        if self.rows.height() as i32 <= limit {
            return None;
        }
        let pitch = limit - 2 * (MARGIN + REACH);
        let line = ((self.top + MARGIN + REACH) / pitch + 1) * pitch - self.top;
        let end = self.best_edge(line + MARGIN..line + MARGIN + REACH, line);
        let next = self.best_edge(line - MARGIN - REACH + 1..line - MARGIN + 1, line);
        let tile = (Rect::new(self.x, self.top, width, end), self.rows.crop(Rect::new(0, 0, width, end)));
        self.rows.drop_rows(next as usize);
        self.top += next;
        Some(tile)
    }

    /// The last tile, when `cut` has no more.
    pub fn finish(self) -> Option<(Rect, Pixels)> {
        let rect = Rect::new(self.x, self.top, self.rows.width() as i32, self.rows.height() as i32);
        (rect.height > 0).then_some((rect, self.rows))
    }

    /// The row among `candidates` above which a cut crosses the least. Of equals it takes the one farthest from
    /// `line`, so that whatever is crossed has the best chance of being whole in the neighbour.
    fn best_edge(&self, candidates: Range<i32>, line: i32) -> i32 {
        let first = (candidates.start - 2).max(0);
        let marks: Vec<usize> =
            (first..candidates.end + 1).map(|y| edges_in(self.rows.row(y as usize))).collect();
        // The rows on both sides count, so that a cut keeps clear of the letters.
        let crossed = |y: i32| marks.iter().skip((y - 2 - first).max(0) as usize).take(4).sum::<usize>();
        candidates.min_by_key(|&y| (crossed(y), Reverse((y - line).abs()))).unwrap_or(line)
    }
}

/// How often a row of pixels changes sharply.
fn edges_in(row: &[u8]) -> usize {
    let (mut count, mut at) = (0, 3);
    while at < row.len() {
        if row[at] != row[at - 3] && row[at].abs_diff(row[at - 3]) > EDGE {
            count += 1;
        }
        at += 1;
    }
    count
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Lines of "letters", 14 px high, every 24 px.
    fn text(width: usize, height: usize) -> Pixels {
        let mut line = Pixels::filled(width, 14, 255);
        (4..width.min(200)).step_by(8).for_each(|x| line.paste(&Pixels::filled(3, 14, 0), x, 0));
        let mut page = Pixels::filled(width, height, 255);
        (5..height).step_by(24).for_each(|y| page.paste(&line, 0, y));
        page
    }

    fn tiles(page: &Pixels, top: i32, step: i32) -> Vec<(Rect, Pixels)> {
        let mut strip = Strip::new(0, top);
        let mut tiles = Vec::new();
        for y in (top..page.height() as i32).step_by(step as usize) {
            strip.push(&page.crop(Rect::new(0, y, page.width() as i32, step)));
            tiles.extend(std::iter::from_fn(|| strip.cut()));
        }
        tiles.extend(strip.finish());
        tiles
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(6), ..Default::default() })]

        #[test]
        fn tiles_fit_overlap_and_miss_nothing(
            width in 20..=1568usize, height in 2000..5000usize, top in 0..1900, step in 40..2000,
        ) {
            let page = text(width, height);
            let tiles = tiles(&page, top, step);
            prop_assert_eq!((tiles[0].0.y, tiles.last().unwrap().0.bottom()), (top, height as i32));
            for (rect, pixels) in &tiles {
                let shown = (rect.height + CODE_STRIP_HEIGHT) as usize;
                prop_assert!(shown <= 1568 && width.div_ceil(28) * shown.div_ceil(28) <= 1568);
                prop_assert!(*pixels == page.crop(*rect));
            }
            for pair in tiles.windows(2) {
                let (end, start) = (pair[0].0.bottom(), pair[1].0.y);
                prop_assert!(end - start >= 16);
                prop_assert!([end, start].iter().all(|y| !(6..19).contains(&(y % 24))), "{end} {start}");
            }
        }

        #[test]
        fn columns_cover_any_width(total in 1..60_000) {
            let (mut x, mut right) = (0, 0);
            while x < total {
                let (width, step) = column(total - x);
                prop_assert!(width <= 1568 && step > 0 && (x == 0 || right - x >= 16));
                (x, right) = (x + step, x + width);
            }
            prop_assert_eq!(right, total);
        }
    }

    #[test]
    fn a_change_at_one_cut_moves_no_other() {
        let mut page = text(1280, 8000);
        let before = tiles(&page, 0, 800);
        page.paste(&text(1280, 130), 0, 1500);
        let changed = tiles(&page, 0, 800).iter().filter(|tile| !before.contains(tile)).count();
        assert_eq!(changed, 2);
    }
}
