//! A row's `evidence`: the pixels that were judged and how they were captured. Harnery's verdict checks both.

use std::io::Cursor;

use anyhow::{Context as _, Result, ensure};
use serde_json::{Value, json};

use super::critique::SCHEMA;
use super::manifest::{ContextRecord, Tile};
use crate::base::Digest;
use crate::page::pack::Pack;
use crate::page::pixels::MAX_PIXELS;

const CONTRACT_VERSION: u8 = 2;

/// `None` for a pack of v1, which does not say how it was captured.
pub fn of(pack: &Pack, context: &ContextRecord, rubric: &Digest) -> Result<Option<Value>> {
    let stated = |key: &str| context.other.get(key).unwrap_or(&Value::Null);
    let Some(recipe) = stated("recipe_version").as_str() else { return Ok(None) };
    let source = stated("capture_fidelity")["source"].as_str().unwrap_or("full-page");
    let tile = |tile: &Tile| {
        let png = pack.read_tile(&tile.file, &tile.sha256)?;
        let digest = pixel_digest(&png).with_context(|| format!("cannot read {}", tile.file))?;
        Ok(json!({
            "tile_id": tile.id, "index": tile.index, "label": tile.label, "rect": tile.rect(), "pixel_digest": digest,
        }))
    };
    Ok(Some(json!({
        "schema": SCHEMA,
        "context": {
            "viewport": context.viewport,
            "viewport_width": stated("viewport_size")["width"],
            "viewport_height": stated("viewport_size")["height"],
            "theme": context.theme,
            "state": context.state,
            "dpr": stated("dpr"),
            "recipe_version": format!("{recipe};source={source}"),
            "rubric_digest": rubric,
            "critique_contract_version": CONTRACT_VERSION,
        },
        "tiles": context.tiles.iter().map(tile).collect::<Result<Value>>()?,
    })))
}

/// Of the width and the height as big-endian 32-bit numbers, and then the pixels as 8-bit RGBA.
fn pixel_digest(png: &[u8]) -> Result<Digest> {
    let mut decoder = png::Decoder::new(Cursor::new(png));
    decoder.set_transformations(png::Transformations::normalize_to_color8() | png::Transformations::ALPHA);
    let mut reader = decoder.read_info()?;
    let (width, height) = reader.info().size();
    ensure!(u64::from(width) * u64::from(height) <= MAX_PIXELS, "a {width}x{height} image is too large");
    let mut samples = vec![0; reader.output_buffer_size().context("the image is too large")?];
    if reader.next_frame(&mut samples)?.color_type == png::ColorType::GrayscaleAlpha {
        samples = samples.as_chunks().0.iter().flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect();
    }
    Ok(Digest::of([&width.to_be_bytes()[..], &height.to_be_bytes(), &samples].concat()))
}

#[cfg(test)]
mod tests {
    use png::ColorType::{Grayscale, Rgb, Rgba};

    use super::*;

    #[test]
    fn a_pixel_digest_is_of_rgba_however_the_file_stores_it() {
        for (colours, stored, rgba) in [
            (Grayscale, &[7, 9][..], [7, 7, 7, 255, 9, 9, 9, 255]),
            (Rgb, &[1, 2, 3, 4, 5, 6], [1, 2, 3, 255, 4, 5, 6, 255]),
            (Rgba, &[1, 2, 3, 4, 5, 6, 7, 8], [1, 2, 3, 4, 5, 6, 7, 8]),
        ] {
            let mut png = Vec::new();
            let mut encoder = png::Encoder::new(&mut png, 2, 1);
            encoder.set_color(colours);
            encoder.write_header().unwrap().write_image_data(stored).unwrap();
            assert_eq!(pixel_digest(&png).unwrap(), Digest::of([[0, 0, 0, 2, 0, 0, 0, 1], rgba].concat()));
        }
    }
}
