//! Measures text against the pixels behind it, by WCAG 2's formula.
//!
//! A line is read in cells about one letter wide. Letters fill well under three quarters of a cell and contrast
//! least with their own colour, so the pixels that contrast most with that colour are the background, be it flat,
//! a gradient or a photograph. The colour comes from the styles, since smoothing leaves thin strokes paler.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::page::geometry::Rect;
use crate::page::pixels::Pixels;

/// A cell fails if the pixel at this rank, from the lowest contrast, does.
const BEST_RANK: f32 = 0.9;
/// A shadow is a thin rim, and is enough to read by.
const BEST_RANK_SHADOWED: f32 = 0.97;
/// A cell is in doubt if the pixel at this rank fails by far.
const USUAL_RANK: f32 = 0.7;
/// The share of the needed ratio under which a rough measurement counts.
const BY_FAR: f32 = 0.7;
/// Colours closer than this look like one.
const SAME: f32 = 1.02;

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
    /// False where a filter, a blend or a gradient fill makes the colour another.
    trusted: bool,
    shadowed: bool,
    lines: Vec<Rect>,
}

#[derive(Debug, Serialize)]
pub struct Shortfall {
    sample: usize,
    rect: Rect,
    ratio: f32,
    certain: bool,
}

#[derive(Clone, Copy)]
enum Reading {
    Enough,
    /// No letter is drawn here.
    Blank,
    Doubtful(f32),
    Short(f32),
}

/// `client` is where the pixels are in the window.
pub fn shortfalls(samples: &[Sample], pixels: &Pixels, client: Rect) -> Vec<Shortfall> {
    let worst = |(index, sample): (usize, &Sample)| {
        let lines = sample.lines.iter().filter_map(|line| line.intersection(client));
        let found = lines.filter_map(|line| {
            let (rect, ratio, certain) = sample.read_line(pixels, line.moved(-client.x, -client.y))?;
            Some(Shortfall { sample: index, rect: rect.moved(client.x, client.y), ratio, certain })
        });
        found.min_by(|a, b| b.certain.cmp(&a.certain).then(a.ratio.total_cmp(&b.ratio)))
    };
    samples.iter().enumerate().filter_map(worst).collect()
}

impl Sample {
    /// The failing stretch of a line, its lowest ratio, and whether that is certain.
    fn read_line(&self, pixels: &Pixels, line: Rect) -> Option<(Rect, f32, bool)> {
        let count = ((line.width as f32 / self.em.max(8.0)).round() as i32).max(1);
        let edge = |index: i32| line.x + line.width * index / count;
        let cell = |index| Rect::new(edge(index), line.y, edge(index + 1) - edge(index), line.height);
        let (mut short, mut doubtful, mut inked) = (Vec::new(), Vec::new(), 0);
        for index in 0..count {
            match self.read_cell(pixels, cell(index)) {
                Reading::Blank => continue,
                Reading::Enough => {}
                Reading::Doubtful(ratio) => doubtful.push((index, ratio)),
                Reading::Short(ratio) => short.push((index, ratio)),
            }
            inked += 1;
        }
        // One cell in a long line may hold an emoji, or a speck in a photograph.
        let certain = short.len() >= 2 || (short.len() == 1 && inked <= 2);
        if !certain {
            short.extend(doubtful);
            short.sort_by_key(|it| it.0);
        }
        let (first, last) = (short.first()?.0, short.last()?.0);
        let ratio = short.iter().map(|it| it.1).fold(f32::MAX, f32::min);
        let rect = Rect::new(edge(first), line.y, edge(last + 1) - edge(first), line.height);
        (certain || short.len() >= inked.min(2)).then_some((rect, ratio, certain))
    }

    fn read_cell(&self, pixels: &Pixels, cell: Rect) -> Reading {
        if self.trusted && self.passes_at_a_glance(pixels, cell) {
            return Reading::Enough;
        }
        let cell = pixels.crop(cell);
        let colours = cell.bytes().as_chunks::<3>().0;
        let mut lights: Vec<f32> = colours.iter().map(|&it| luminance(it)).collect();
        let (darkest, lightest) = (ranked(&mut lights, 0.0), ranked(&mut lights, 1.0));
        let drawn = ratio(darkest, lightest);
        if colours.is_empty() {
            return Reading::Blank;
        }
        if !self.trusted {
            return match drawn {
                _ if drawn < SAME => Reading::Blank,
                _ if drawn < self.needed * BY_FAR => Reading::Short(drawn),
                _ if drawn < self.needed * 0.9 => Reading::Doubtful(drawn),
                _ => Reading::Enough,
            };
        }
        let mut ratios: Vec<f32> = colours.iter().map(|&it| self.against(it)).collect();
        let best = ranked(&mut ratios, if self.shadowed { BEST_RANK_SHADOWED } else { BEST_RANK });
        let usual = ranked(&mut ratios, USUAL_RANK);
        match best {
            _ if drawn < SAME && best > SAME * SAME => Reading::Blank,
            // Something here stands out more than the stated colour can, such as a coloured first line.
            _ if best < self.needed && drawn >= self.needed && best < usual * SAME => Reading::Enough,
            _ if best < self.needed => Reading::Short(best),
            _ if usual < self.needed * if self.shadowed { 1.0 } else { BY_FAR } => Reading::Doubtful(usual),
            _ => Reading::Enough,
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
        let [red, green, blue, alpha] = self.colour;
        let blend = |ink: f32, behind: u8| (ink * alpha + f32::from(behind) * (1.0 - alpha) + 0.5) as u8;
        let ink = [blend(red, background[0]), blend(green, background[1]), blend(blue, background[2])];
        ratio(luminance(ink), luminance(background))
    }
}

fn luminance([red, green, blue]: [u8; 3]) -> f32 {
    let linear = &*LINEAR;
    0.2126 * linear[red as usize] + 0.7152 * linear[green as usize] + 0.0722 * linear[blue as usize]
}

fn ratio(a: f32, b: f32) -> f32 {
    (a.max(b) + 0.05) / (a.min(b) + 0.05)
}

/// The value that this share of the others lies under.
fn ranked(values: &mut [f32], share: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f32 * share) as usize, f32::total_cmp).1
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
        let sample =
            Sample { colour, needed: 4.5, em: 16.0, trusted: true, shadowed: false, lines: vec![LINE] };
        shortfalls(&[sample], &pixels, LINE).pop()
    }

    #[test]
    fn the_palest_grey_that_passes_on_white_is_767676() {
        assert!(measure(0x76, |_| 255).is_none());
        let found = measure(0x77, |_| 255).unwrap();
        assert!(found.certain && (found.ratio - 4.48).abs() < 0.01, "{found:?}");
    }

    #[test]
    fn only_the_failing_stretch_of_a_gradient_is_reported() {
        let found = measure(255, |x| if x < 96 { 0 } else { 220 }).unwrap();
        assert_eq!((found.rect, found.certain), (Rect::new(96, 0, 64, 12), true));
    }

    #[test]
    fn a_busy_background_is_a_question() {
        assert!(!measure(255, |x| if x % 8 == 0 { 0 } else { 230 }).unwrap().certain);
    }

    #[test]
    fn text_in_the_colour_of_its_background_fails() {
        assert!(measure(255, |_| 255).unwrap().certain);
    }
}
