//! A tile that a model would shrink, as Harnery's are, is shown in parts that it does not.

use anyhow::{Result, ensure};

use super::subject::Tile;
use crate::base::Digest;
use crate::page::geometry::Rect;
use crate::page::pixels::Pixels;
use crate::page::tiling::{self, CODE_STRIP_HEIGHT};

/// Any line of text is then whole in one part.
const OVERLAP: i32 = 120;
/// No browser draws a longer side, so a manifest that states one cannot make the list endless.
const LONGEST_SIDE: i32 = 65_535;

/// One image that a reviewer gets.
pub struct Part {
    pub name: String,
    /// In the tile.
    pub rect: Rect,
    /// What its viewing code is bound to.
    pub key: Digest,
}

/// Column by column. A tile that fits is its own only part.
pub fn of(tile: &Tile) -> Vec<Part> {
    let rects = cut(tile.rect.width, tile.rect.height);
    if let [rect] = rects[..] {
        return vec![Part { name: tile.name.clone(), rect, key: tile.pixels.clone() }];
    }
    let part = |(rect, number): (Rect, usize)| Part {
        name: format!("{} part {number}", tile.name),
        rect,
        key: Digest::of(format!("{} part {number}", tile.pixels)),
    };
    rects.into_iter().zip(1..).map(part).collect()
}

/// Each part with its pixels, from the tile's file.
pub fn with_pixels(tile: &Tile, png: &[u8]) -> Result<Vec<(Part, Pixels)>> {
    let (parts, whole) = (of(tile), Pixels::decode(png)?);
    if parts.len() == 1 {
        return Ok(parts.into_iter().zip([whole]).collect());
    }
    // Or some of its pixels would be in no part.
    ensure!(
        (whole.width() as i32, whole.height() as i32) == (tile.rect.width, tile.rect.height),
        "{} is not of the size that the manifest states; create the pack again",
        tile.name
    );
    let pixels: Vec<_> = parts.iter().map(|part| whole.crop(part.rect)).collect();
    Ok(parts.into_iter().zip(pixels).collect())
}

fn cut(width: i32, height: i32) -> Vec<Rect> {
    let is_plausible = [width, height].iter().all(|side| (1..=LONGEST_SIDE).contains(side));
    if !is_plausible || tiling::fits(width, height + CODE_STRIP_HEIGHT) {
        return vec![Rect::new(0, 0, width, height)];
    }
    let (mut rects, mut x) = (Vec::new(), 0);
    while x < width {
        let (across, step) = tiling::column(width - x);
        let shared = (height - OVERLAP).max(1);
        let rows = (shared - 1) / (tiling::max_height(across) - OVERLAP) + 1;
        for row in 0..rows {
            let (top, bottom) = (shared * row / rows, shared * (row + 1) / rows + OVERLAP);
            rects.push(Rect::new(x, top, across, bottom.min(height) - top));
        }
        x += step;
    }
    rects
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_band_of_harnerys_is_two_halves_that_overlap() {
        assert_eq!(cut(1280, 1400), [Rect::new(0, 0, 1280, 760), Rect::new(0, 640, 1280, 760)]);
        assert_eq!(cut(390, 1400), [Rect::new(0, 0, 390, 1400)]);
        assert_eq!(cut(i32::MAX, -1).len(), 1);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(16), ..ProptestConfig::default() })]

        #[test]
        fn every_part_fits_and_any_small_box_is_whole_in_one(
            width in 1..5000i32, height in 1..5000i32, x in 0..5000i32, y in 0..5000i32,
        ) {
            let (rects, whole) = (cut(width, height), Rect::new(0, 0, width, height));
            for rect in &rects {
                prop_assert!(whole.contains(*rect) && tiling::fits(rect.width, rect.height + CODE_STRIP_HEIGHT));
            }
            for (x, y) in [(x % width, y % height), (0, 0), (width - 1, height - 1)] {
                let small = Rect::new(x, y, 90, OVERLAP).intersection(whole).unwrap();
                prop_assert!(rects.iter().any(|rect| rect.contains(small)));
            }
        }
    }
}
