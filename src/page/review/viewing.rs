//! Proof of viewing: a code that exists only as pixels, in a strip below a tile.

use anyhow::Result;
use serde_json::json;

use super::glyphs::{self, LETTERS};
use crate::base::Digest;
use crate::engine::{Picture, Signer};
use crate::page::pixels::Pixels;
use crate::page::tiling::CODE_STRIP_HEIGHT;

pub const LENGTH: usize = 6;
const MARGIN: usize = 12;
/// The black line between the tile and the strip.
const RULE: usize = 4;
const PAPER: [u8; 3] = [255, 236, 130];

/// Indexes into the letters. It has no `Debug` or `Display`, so that it cannot end up in any text.
pub struct Code(Vec<usize>);

impl Code {
    /// It follows from the signing key, so it is stored nowhere, and the pack is not enough to work it out.
    pub fn new(signer: &Signer, assignment: &str, reviewer: &str, pixels: &Digest) -> Self {
        let mut secret =
            signer.secret_for(&json!(["viewing code", assignment, reviewer, pixels]).to_string());
        // No letter comes twice, as a doubled one is easily read as single.
        let mut left: Vec<usize> = (0..LETTERS.len()).collect();
        let pick = |_| {
            let count = left.len() as u64;
            let place = secret % count;
            secret /= count;
            left.remove(place as usize)
        };
        Self((0..LENGTH).map(pick).collect())
    }

    /// Whether `given` spells each of `codes`, in order.
    pub fn are(codes: impl Iterator<Item = Self>, given: &str) -> bool {
        let given = given.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_uppercase());
        given.eq(codes.flat_map(|code| code.0).map(|letter| LETTERS[letter].0))
    }

    /// The tile's own pixels, untouched, above the strip. A tile narrower than the code gets more strip on its right.
    pub fn below(&self, name: &str, tile: &Pixels) -> Result<Picture> {
        let width = tile.width().max(2 * MARGIN + LENGTH * glyphs::WIDTH);
        let height = tile.height() + CODE_STRIP_HEIGHT as usize;
        let mut image = Pixels::from_rgb(width, PAPER.repeat(width * height));
        image.paste(tile, 0, 0);
        image.paste(&Pixels::filled(width, RULE, 0), 0, tile.height());
        for (place, &letter) in self.0.iter().enumerate() {
            let cell = (0..glyphs::WIDTH * glyphs::HEIGHT).flat_map(|at| {
                let ink = glyphs::ink(LETTERS[letter].1, at % glyphs::WIDTH, at / glyphs::WIDTH);
                PAPER.map(|brief| (f32::from(brief) * (1.0 - ink)) as u8)
            });
            let cell = Pixels::from_rgb(glyphs::WIDTH, cell.collect());
            image.paste(&cell, MARGIN + place * glyphs::WIDTH, height - glyphs::HEIGHT - 2);
        }
        Ok(Picture { name: name.to_owned(), width, height, png: image.encode()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::geometry::Rect;
    use crate::page::tiling;

    fn code(seed: u8, assignment: &str, reviewer: &str, pixels: &str) -> Code {
        Code::new(&Signer::from_seed(&[seed; 32]).unwrap(), assignment, reviewer, &Digest::of(pixels))
    }

    #[test]
    fn a_code_belongs_to_one_key_assignment_reviewer_and_tile() {
        let text: String = code(1, "a", "r", "p").0.iter().map(|&letter| LETTERS[letter].0).collect();
        let is = |code: Code, given: &str| Code::are([code].into_iter(), given);
        assert!(is(code(1, "a", "r", "p"), &format!(" {} {}", text[..3].to_lowercase(), &text[3..])));
        for other in
            [code(2, "a", "r", "p"), code(1, "b", "r", "p"), code(1, "a", "s", "p"), code(1, "a", "r", "q")]
        {
            assert!(!is(other, &text));
        }
        for wrong in ["", &text[1..], &format!("{text}A")] {
            assert!(!is(code(1, "a", "r", "p"), wrong));
        }
    }

    #[test]
    fn the_strip_leaves_the_tile_untouched_and_still_fits_the_strictest_model() {
        for width in [1, 390, 1280] {
            let height = tiling::max_height(width);
            let tile = Pixels::filled(width as usize, height as usize, 77);
            let picture = code(1, "a", "r", "p").below("T001", &tile).unwrap();
            assert!(Pixels::decode(&picture.png).unwrap().crop(Rect::new(0, 0, width, height)) == tile);
            assert!(tiling::fits(picture.width as i32, picture.height as i32));
        }
    }
}
