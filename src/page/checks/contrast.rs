//! Measures text against the pixels behind it, by WCAG 2's formula.
//!
//! A line is read in cells about one letter wide. Letters fill well under three quarters of a cell and contrast
//! least with their own colour, so the pixels that contrast most with that colour are the background, be it flat,
//! a gradient or a photograph. The colour comes from the styles, since smoothing leaves thin strokes paler.

use std::cmp::Ordering;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::page::geometry::Rect;
use crate::page::pixels::Pixels;

/// A cell fails if the pixel at this rank, from the lowest contrast, does.
const BEST_RANK: f32 = 0.9;
/// A shadow is a thin rim, and is enough to read by. Small letters leave as little of their background unsmoothed.
const BEST_RANK_THIN: f32 = 0.97;
/// The pixels in the cell of such a letter.
const SMALL_CELL: usize = 100;
/// A cell is in doubt if the pixel at this rank fails by far.
const USUAL_RANK: f32 = 0.7;
/// The share of the needed ratio under which a rough measurement counts.
const BY_FAR: f32 = 0.7;
/// Colours closer than this look like one.
const SAME: f32 = 1.02;
/// Under this ratio a visitor cannot read ordinary text. `#bbb` on white is under it, and `#aaa` is not.
const LEGIBLE: f32 = 2.0;
/// The same for large or bold text, and for light letters on a middle tone.
const LEGIBLE_HEAVY: f32 = 1.7;
/// The same where the hue sets the letters apart, as with white on amber, and for a word that is dimmed on purpose.
const LEGIBLE_AT_A_PINCH: f32 = 1.5;
/// The same for two dark colours, which WCAG's formula flatters.
const LEGIBLE_DARK: f32 = 2.5;
/// The luminance under which a colour is dark.
const DARK: f32 = 0.1;
/// By how many levels two channels must move apart for the hue to count.
const VIVID: i32 = 100;
/// How much of their colour smoothing leaves to thin strokes.
const STROKE: f32 = 0.85;

static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|level| {
        let level = level as f32 / 255.0;
        if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) }
    })
});

/// One text. Rectangles are in its document's window.
#[derive(Deserialize)]
pub struct Sample {
    /// Red, green and blue up to 255, and opacity up to 1.
    colour: [f32; 4],
    needed: f32,
    em: f32,
    /// Large or bold.
    heavy: bool,
    /// One translucent word, such as a version or a day of the next month.
    muted: bool,
    /// False where a filter, a blend or a gradient fill makes the colour another.
    trusted: bool,
    shadowed: bool,
    /// The lines may not be where the letters are.
    estimated: bool,
    vertical: bool,
    lines: Vec<Rect>,
}

#[derive(Debug, Serialize)]
pub struct Shortfall {
    sample: usize,
    rect: Rect,
    #[serde(flatten)]
    reading: Reading,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Doubtful,
    /// Under WCAG's ratio.
    Short,
    Illegible,
}

#[derive(Debug, Clone, Copy, Serialize)]
struct Reading {
    level: Level,
    ratio: f32,
    ink: [u8; 3],
    behind: [u8; 3],
    /// Whether the background is one colour.
    flat: bool,
}

enum Cell {
    Enough,
    /// No letter is drawn here.
    Blank,
    Faint(Reading),
}

/// `client` is where the pixels are in the window.
pub fn shortfalls(samples: &[Sample], pixels: &Pixels, client: Rect) -> Vec<Shortfall> {
    let worst = |(index, sample): (usize, &Sample)| {
        let lines = sample.lines.iter().filter_map(|line| line.intersection(client));
        let found = lines.filter_map(|line| {
            let (rect, reading) = sample.read_line(pixels, line.moved(-client.x, -client.y))?;
            Some(Shortfall { sample: index, rect: rect.moved(client.x, client.y), reading })
        });
        found.min_by(|a, b| a.reading.gravest_first(&b.reading))
    };
    samples.iter().enumerate().filter_map(worst).collect()
}

impl Reading {
    fn gravest_first(&self, other: &Self) -> Ordering {
        other.level.cmp(&self.level).then(self.ratio.total_cmp(&other.ratio))
    }
}

impl Sample {
    /// The failing stretch of a line, and its worst reading.
    fn read_line(&self, pixels: &Pixels, line: Rect) -> Option<(Rect, Reading)> {
        let length = if self.vertical { line.height } else { line.width };
        let count = ((length as f32 / self.em.max(8.0)).round() as i32).max(1);
        let stretch = |first: i32, last: i32| {
            let (start, end) = (length * first / count, length * (last + 1) / count);
            if self.vertical {
                Rect::new(line.x, line.y + start, line.width, end - start)
            } else {
                Rect::new(line.x + start, line.y, end - start, line.height)
            }
        };
        let (mut faint, mut inked) = (Vec::new(), 0);
        for index in 0..count {
            match self.read_cell(pixels, stretch(index, index)) {
                Cell::Blank => continue,
                Cell::Enough => {}
                Cell::Faint(reading) => faint.push((index, reading)),
            }
            inked += 1;
        }
        [Level::Illegible, Level::Short, Level::Doubtful].into_iter().find_map(|level| {
            let cells: Vec<_> = faint.iter().filter(|it| it.1.level >= level).collect();
            let readings = cells.iter().map(|it| it.1);
            let backgrounds = readings.clone().filter(|it| it.flat).map(|it| it.behind).collect();
            let plain = commonest(backgrounds, cells.len() * 2 / 3 + 1);
            let flat = plain.is_some();
            let typical = readings.filter(|it| plain.is_none_or(|plain| it.behind == plain));
            let worst = typical.min_by(Reading::gravest_first)?;
            // One cell in a long line may hold an emoji, or a speck in a photograph. A word can be read without two.
            let enough = match level {
                Level::Illegible if !flat || cells.len() < faint.len() => (inked / 2).clamp(1, 4),
                _ if inked <= 2 && level != Level::Doubtful => 1,
                _ => inked.min(2),
            };
            let rect = stretch(cells.first()?.0, cells.last()?.0);
            (cells.len() >= enough).then_some((rect, Reading { level, flat, ..worst }))
        })
    }

    fn read_cell(&self, pixels: &Pixels, cell: Rect) -> Cell {
        if self.trusted && self.passes_at_a_glance(pixels, cell) {
            return Cell::Enough;
        }
        let cell = pixels.crop(cell);
        let colours = cell.bytes().as_chunks::<3>().0;
        let mut lights: Vec<_> = colours.iter().map(|&it| (luminance(it), it)).collect();
        let (Some(darkest), Some(lightest)) = (ranked(&mut lights, 0.0), ranked(&mut lights, 1.0)) else {
            return Cell::Blank;
        };
        let drawn = ratio(darkest.0, lightest.0);
        if drawn < SAME && (self.estimated || !self.trusted) {
            return Cell::Blank;
        }
        if !self.trusted {
            let (ink, behind) = (darkest.1, lightest.1);
            let level = match drawn {
                _ if 1.0 + (drawn - 1.0) / STROKE < self.legible(ink, behind) => Level::Illegible,
                _ if drawn < self.needed * BY_FAR => Level::Short,
                _ if drawn < self.needed * 0.9 => Level::Doubtful,
                _ => return Cell::Enough,
            };
            return Cell::Faint(Reading { level, ratio: drawn, ink, behind, flat: true });
        }
        let mut ratios: Vec<_> = colours.iter().map(|&it| (self.against(it), it)).collect();
        let is_thin = self.shadowed || colours.len() < SMALL_CELL;
        let best = ranked(&mut ratios, if is_thin { BEST_RANK_THIN } else { BEST_RANK });
        let (Some((best, behind)), Some((usual, _))) = (best, ranked(&mut ratios, USUAL_RANK)) else {
            return Cell::Blank;
        };
        // Translucent letters contrast about equally with their own smoothed edges, so the rank may fall on one.
        let plain = commonest(
            ratios.iter().filter(|it| it.0 * 1.05 >= best).map(|it| it.1).collect(),
            colours.len() / 12,
        );
        let (best, behind) = plain.map_or((best, behind), |it| (self.against(it), it));
        let ink = self.ink_on(behind);
        let (level, ratio) = match best {
            _ if drawn < SAME && best > SAME * SAME => return Cell::Blank,
            // Something here stands out more than the stated colour can, such as an emoji.
            _ if best < self.needed && drawn >= self.needed && best < usual * SAME => return Cell::Enough,
            // These are other letters, or another background.
            _ if self.estimated && drawn > best * 1.2 => return Cell::Blank,
            _ if best < self.legible(ink, behind) => (Level::Illegible, best),
            _ if best < self.needed => (Level::Short, best),
            _ if usual < self.needed * if self.shadowed { 1.0 } else { BY_FAR } => (Level::Doubtful, usual),
            _ => return Cell::Enough,
        };
        let flat = level != Level::Doubtful && plain.is_some();
        Cell::Faint(Reading { level, ratio, ink, behind, flat })
    }

    /// The least ratio at which a visitor can read these two colours.
    fn legible(&self, ink: [u8; 3], behind: [u8; 3]) -> f32 {
        let [red, green, blue] = [0, 1, 2].map(|it| i32::from(ink[it]) - i32::from(behind[it]));
        if luminance(ink).max(luminance(behind)) < DARK {
            LEGIBLE_DARK
        } else if red.max(green).max(blue) - red.min(green).min(blue) >= VIVID || self.muted {
            LEGIBLE_AT_A_PINCH
        } else if self.heavy || luminance(ink) > luminance(behind) {
            LEGIBLE_HEAVY
        } else {
            LEGIBLE
        }
    }

    /// Nearly all text is plainly fine, and a few pixels on a diagonal show it.
    fn passes_at_a_glance(&self, pixels: &Pixels, cell: Rect) -> bool {
        let mut passed = 0;
        for step in 0..8 {
            let (x, y) = (cell.x + cell.width * (step * 3 % 8) / 8, cell.y + cell.height * step / 8);
            let colour = pixels.row(y as usize).as_chunks::<3>().0.get(x as usize);
            passed += i32::from(colour.is_some_and(|&it| self.against(it) >= self.needed));
            if passed == 4 {
                return true;
            }
        }
        false
    }

    fn against(&self, background: [u8; 3]) -> f32 {
        ratio(luminance(self.ink_on(background)), luminance(background))
    }

    fn ink_on(&self, background: [u8; 3]) -> [u8; 3] {
        let alpha = self.colour[3];
        [0, 1, 2].map(|it| (self.colour[it] * alpha + f32::from(background[it]) * (1.0 - alpha) + 0.5) as u8)
    }
}

fn luminance([red, green, blue]: [u8; 3]) -> f32 {
    let linear = &*LINEAR;
    0.2126 * linear[red as usize] + 0.7152 * linear[green as usize] + 0.0722 * linear[blue as usize]
}

fn ratio(a: f32, b: f32) -> f32 {
    (a.max(b) + 0.05) / (a.min(b) + 0.05)
}

/// The commonest colour, if it is there often enough.
fn commonest(mut colours: Vec<[u8; 3]>, least: usize) -> Option<[u8; 3]> {
    colours.sort_unstable();
    let most = colours.chunk_by(|a, b| a == b).max_by_key(|it| it.len())?;
    most.first().copied().filter(|_| most.len() >= least)
}

/// The colour whose measure this share of the others lies under.
fn ranked(measured: &mut [(f32, [u8; 3])], share: f32) -> Option<(f32, [u8; 3])> {
    let rank = (measured.len().checked_sub(1)? as f32 * share) as usize;
    Some(*measured.select_nth_unstable_by(rank, |a, b| a.0.total_cmp(&b.0)).1)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINE: Rect = Rect { x: 0, y: 0, width: 160, height: 12 };

    /// Upright strokes of one grey, on a background whose grey depends on x.
    fn measure(ink: u8, background: impl Fn(usize) -> u8) -> Option<Shortfall> {
        let mut pixels = Pixels::filled(160, 12, 0);
        for x in 0..160 {
            pixels.paste(&Pixels::filled(1, 12, if x % 4 == 1 { ink } else { background(x) }), x, 0);
        }
        let grey = f32::from(ink);
        let colour = [grey, grey, grey, 1.0];
        let sample = Sample {
            colour,
            needed: 4.5,
            em: 16.0,
            heavy: false,
            muted: false,
            trusted: true,
            shadowed: false,
            estimated: false,
            vertical: false,
            lines: vec![LINE],
        };
        shortfalls(&[sample], &pixels, LINE).pop()
    }

    #[test]
    fn the_palest_grey_that_passes_on_white_is_767676() {
        assert!(measure(0x76, |_| 255).is_none());
        let found = measure(0x77, |_| 255).unwrap();
        assert!(
            found.reading.level == Level::Short && (found.reading.ratio - 4.48).abs() < 0.01,
            "{found:?}"
        );
    }

    #[test]
    fn only_the_failing_stretch_of_a_gradient_is_reported() {
        let found = measure(255, |x| if x < 96 { 0 } else { 220 }).unwrap();
        assert_eq!((found.rect, found.reading.level), (Rect::new(96, 0, 64, 12), Level::Illegible));
    }

    #[test]
    fn a_busy_background_is_a_question() {
        assert_eq!(
            measure(255, |x| if x % 8 == 0 { 0 } else { 230 }).unwrap().reading.level,
            Level::Doubtful
        );
    }

    #[test]
    fn text_in_the_colour_of_its_background_fails() {
        assert_eq!(measure(255, |_| 255).unwrap().reading.level, Level::Illegible);
    }
}
