//! The letters of a viewing code, as pen strokes. Of any two that look alike, at most one is here.

/// The cell of one letter, in pixels.
pub const WIDTH: usize = 38;
pub const HEIGHT: usize = 48;
const PEN: f32 = 2.1;

type Stroke = &'static [(i8, i8)];

/// Each is drawn in 20 by 32 pixels, in the middle of its cell.
#[rustfmt::skip]
pub const LETTERS: [(char, &[Stroke]); 12] = [
    ('A', &[&[(-1, 32), (10, 0), (21, 32)], &[(3, 22), (17, 22)]]),
    ('C', &[&[(20, 5), (16, 1), (11, 0), (5, 2), (1, 8), (0, 16), (1, 24), (5, 30), (11, 32), (16, 31), (20, 27)]]),
    ('E', &[&[(19, 0), (1, 0), (1, 32), (19, 32)], &[(1, 16), (17, 16)]]),
    ('H', &[&[(0, 0), (0, 32)], &[(20, 0), (20, 32)], &[(0, 16), (20, 16)]]),
    ('K', &[&[(1, 0), (1, 32)], &[(19, 0), (1, 20)], &[(7, 14), (20, 32)]]),
    ('L', &[&[(2, 0), (2, 32), (19, 32)]]),
    ('R', &[&[(1, 32), (1, 0), (12, 0), (17, 2), (19, 8), (17, 14), (12, 17), (1, 17)], &[(11, 17), (20, 32)]]),
    ('T', &[&[(-1, 0), (21, 0)], &[(10, 0), (10, 32)]]),
    ('W', &[&[(-4, 0), (3, 32), (10, 4), (17, 32), (24, 0)]]),
    ('Y', &[&[(-1, 0), (10, 17), (21, 0)], &[(10, 17), (10, 32)]]),
    ('3', &[&[(2, 4), (6, 1), (10, 0), (15, 2), (17, 7), (15, 12), (8, 15), (15, 17), (19, 23), (16, 30), (10, 32), (5, 31), (1, 27)]]),
    ('9', &[&[(19, 11), (16, 18), (10, 20), (4, 18), (1, 10), (4, 2), (10, 0), (16, 2), (19, 11), (18, 23), (14, 30), (9, 32), (3, 30)]]),
];

/// How much of the pixel at `x`, `y` of a cell is inked, from 0 to 1.
pub fn ink(strokes: &[Stroke], x: usize, y: usize) -> f32 {
    let (x, y) = (x as f32 - 9.0, y as f32 - 8.0);
    let distance = |(from, to): (&(i8, i8), &(i8, i8))| {
        let (across, down) = (f32::from(to.0 - from.0), f32::from(to.1 - from.1));
        let (x, y) = (x - f32::from(from.0), y - f32::from(from.1));
        let along = ((x * across + y * down) / (across * across + down * down)).clamp(0.0, 1.0);
        (x - along * across).hypot(y - along * down)
    };
    let lines = strokes.iter().flat_map(|stroke| stroke.iter().zip(stroke.iter().skip(1)));
    (PEN + 0.5 - lines.map(distance).fold(f32::MAX, f32::min)).clamp(0.0, 1.0)
}
