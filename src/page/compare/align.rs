//! Aligns two renderings of one surface, so that what has only moved up or down is no change.
//!
//! Narrow columns are aligned one by one, since a sidebar may stay where it is while the text beside it moves. In a
//! column, equal rows in a run count as one, so a gap that has grown is told from content that has.

use std::hash::BuildHasher as _;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::page::geometry::Rect;
use crate::page::pixels::Pixels;

const COLUMN: i32 = 32;
/// After this long the alignment gets coarser, which only finds more to be changed.
const PATIENCE: Duration = Duration::from_secs(10);
/// A shift by a fraction of a pixel is rounded one way for some lines, and the other way for the rest.
const ROUNDING: i32 = 1;

/// For each column, a hash of each of its rows.
#[derive(Default)]
pub struct Rows(Vec<Vec<u64>>);

struct Run {
    hash: u64,
    rows: Range<i32>,
}

/// A place where the two differ.
#[derive(Debug)]
pub struct Difference {
    /// It has no height where something is gone.
    pub after: Rect,
    pub before: Range<i32>,
    /// Whether it is a gap of another length or a shorter series of one thing, and so may lie anywhere along `after`.
    pub is_gap: bool,
}

pub struct Alignment {
    pub differences: Vec<Difference>,
    /// Rows that are the same after and before, from the column that has the most.
    anchors: Vec<(i32, i32)>,
}

impl Rows {
    /// `at` is where the pixels are in a surface that is `width` wide.
    pub fn add(&mut self, at: Rect, pixels: &Pixels, width: i32) {
        let hasher = foldhash::quality::FixedState::default();
        let (Ok(top), right) = (usize::try_from(at.y), at.x.saturating_add(pixels.width() as i32)) else {
            return;
        };
        for column in (at.x.max(0) + COLUMN - 1) / COLUMN..(right + COLUMN - 1) / COLUMN {
            let (from, to) = (column * COLUMN, ((column + 1) * COLUMN).min(width));
            if to > right || to <= from {
                continue;
            }
            self.0.resize(self.0.len().max(column as usize + 1), Vec::new());
            let hashes = &mut self.0[column as usize];
            hashes.resize(hashes.len().max(top + pixels.height()), 0);
            let bytes = (from - at.x) as usize * 3..(to - at.x) as usize * 3;
            for y in 0..pixels.height() {
                hashes[top + y] = hasher.hash_one(&pixels.row(y)[bytes.clone()]);
            }
        }
    }

    /// Whether both surfaces have one size, and the same pixels in that place.
    pub fn is_same_in(&self, other: &Self, place: Rect) -> bool {
        let (columns, rows) =
            (place.x / COLUMN..=(place.right() - 1) / COLUMN, place.y as usize..place.bottom() as usize);
        let is_same = |((own, other), column): ((&Vec<u64>, &Vec<u64>), i32)| {
            own.len() == other.len()
                && (!columns.contains(&column)
                    || own.get(rows.clone()).is_some_and(|it| Some(it) == other.get(rows.clone())))
        };
        self.0.len() == other.0.len() && self.0.iter().zip(&other.0).zip(0..).all(is_same)
    }

    fn runs(&self, column: usize) -> Vec<Run> {
        let mut end = 0;
        let runs = self.0.get(column).into_iter().flat_map(|hashes| hashes.chunk_by(u64::eq));
        runs.map(|run| {
            let start = end;
            end += run.len() as i32;
            Run { hash: run[0], rows: start..end }
        })
        .collect()
    }
}

impl Alignment {
    pub fn of(before: &Rows, after: &Rows) -> Self {
        let mut this = Self { differences: Vec::new(), anchors: Vec::new() };
        let deadline = Instant::now() + PATIENCE;
        for column in 0..before.0.len().max(after.0.len()) {
            let (old, new) = (before.runs(column), after.runs(column));
            // A column that is gone is shown at the edge that is left.
            let x = column.min(after.0.len().saturating_sub(1)) as i32 * COLUMN;
            let mut note = |before, rows: Range<i32>, is_gap| {
                let after = Rect::new(x, rows.start, COLUMN, rows.end - rows.start);
                this.differences.push(Difference { after, before, is_gap });
            };
            let hashes = |runs: &[Run]| Vec::from_iter(runs.iter().map(|run| run.hash));
            let (mut anchors, mut at) = (Vec::new(), (0, 0));
            for step in capture_diff_slices_deadline(
                Algorithm::Patience,
                &hashes(&old),
                &hashes(&new),
                Some(deadline),
            ) {
                let (was, is) = (at.0..at.0 + step.old_range().len(), at.1..at.1 + step.new_range().len());
                at = (was.end, is.end);
                if let Some(rows) = is.is_empty().then(|| repeats(&old, &was)).flatten() {
                    let (y, gone) = (rows_of(&new, is).start, rows_of(&old, was));
                    note(gone.clone(), (y - (gone.start - rows.start)).max(0)..y + rows.end - gone.end, true);
                    continue;
                } else if step.tag() != DiffTag::Equal {
                    note(rows_of(&old, was), rows_of(&new, is), false);
                    continue;
                }
                for (old, new) in old[was].iter().zip(&new[is]) {
                    anchors.push((new.rows.start, old.rows.start));
                    if old.rows.len().abs_diff(new.rows.len()) > ROUNDING as usize {
                        note(old.rows.clone(), new.rows.clone(), true);
                    }
                }
            }
            if anchors.len() > this.anchors.len() {
                this.anchors = anchors;
            }
        }
        this
    }

    /// Where this row was before.
    pub fn before(&self, y: i32) -> i32 {
        let last = self.anchors[..self.anchors.partition_point(|anchor| anchor.0 <= y)].last();
        last.map_or(y, |(after, before)| before + y - after)
    }
}

/// If these runs only repeat their neighbours, the rows of the whole series. Which of it is gone cannot be told.
fn repeats(runs: &[Run], part: &Range<usize>) -> Option<Range<i32>> {
    let is_repeated = |at: &usize| runs.get(at + part.len()).is_some_and(|next| next.hash == runs[*at].hash);
    let above = (0..part.start).rev().take_while(is_repeated).count();
    let below = (part.start..runs.len()).take_while(is_repeated).count();
    (above + below >= part.len()).then(|| rows_of(runs, part.start - above..part.end + below))
}

fn rows_of(runs: &[Run], range: Range<usize>) -> Range<i32> {
    let edge = |index: usize| index.checked_sub(1).and_then(|it| runs.get(it)).map_or(0, |run| run.rows.end);
    edge(range.start)..edge(range.end)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Two columns, each row of one grey.
    fn rows(left: &[u8], right: &[u8]) -> Rows {
        let mut rows = Rows::default();
        for (x, greys) in [(0, left), (COLUMN, right)] {
            let rgb = greys.iter().flat_map(|&grey| [grey; COLUMN as usize * 3]).collect();
            rows.add(
                Rect::new(x, 0, COLUMN, greys.len() as i32),
                &Pixels::from_rgb(COLUMN as usize, rgb),
                2 * COLUMN,
            );
        }
        rows
    }

    #[test]
    fn text_that_moves_beside_a_sidebar_is_one_longer_gap() {
        let before = rows(&[1, 2, 3, 4, 5, 6], &[0, 7, 8, 9, 0, 0]);
        let alignment = Alignment::of(&before, &rows(&[1, 2, 3, 4, 5, 6], &[0, 0, 0, 7, 8, 9, 0, 0]));
        let [Difference { after, is_gap: true, .. }] = &alignment.differences[..] else { panic!() };
        assert_eq!(*after, Rect::new(COLUMN, 0, COLUMN, 3));
    }

    #[test]
    fn a_place_is_the_same_only_if_its_pixels_and_the_surface_s_size_are() {
        let before = rows(&[1, 2, 3], &[4, 5, 6]);
        let is_same = |after: Rows, place| before.is_same_in(&after, place);
        assert!(is_same(rows(&[1, 2, 3], &[4, 5, 9]), Rect::new(0, 0, 2 * COLUMN, 2)));
        assert!(is_same(rows(&[1, 2, 3], &[4, 5, 9]), Rect::new(0, 0, COLUMN, 3)));
        assert!(!is_same(rows(&[1, 2, 3], &[4, 5, 9]), Rect::new(0, 1, COLUMN + 1, 2)));
        assert!(!is_same(rows(&[1, 2], &[4, 5]), Rect::new(0, 0, 2 * COLUMN, 2)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn whatever_is_drawn_differently_is_found(
            before in prop::collection::vec(0..5u8, 1..40),
            after in prop::collection::vec(0..5u8, 1..40),
        ) {
            let found = Alignment::of(&rows(&before, &before), &rows(&after, &before)).differences;
            let content = |greys: &[u8]| Vec::from_iter(greys.chunk_by(u8::eq).map(|run| run[0]));
            prop_assert!(!found.is_empty() || content(&before) == content(&after));
            prop_assert!(found.is_empty() || before != after);
            prop_assert!(found.iter().all(|it| it.after.x == 0));
        }
    }
}
