//! Tiles as Base64 PNG, within a budget, so that a pack of any size gives a file that can be mailed.

use anyhow::Result;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use rayon::prelude::*;
use serde::Serialize;

use crate::base::Digest;
use crate::page::pack::Pack;
use crate::page::pixels::Pixels;
use crate::page::review::Tile;

/// Limit: Pictures in a page's report, in bytes. Later tiles are listed without one, and no finding is left out.
pub const PAGE_BUDGET: usize = 6_000_000;
/// Limit: Pictures in a site's report, in bytes. The same.
pub const RUN_BUDGET: usize = 20_000_000;
/// Limit: Thumbnails in a page's report, in bytes. The same.
const THUMBNAIL_BUDGET: usize = 2_000_000;
/// The box that a thumbnail fits.
const THUMBNAIL: (usize, usize) = (112, 84);
/// How many are made at once, and so at most in vain.
const BATCH: usize = 16;

#[derive(Debug, Serialize)]
pub struct Picture {
    base64: String,
    width: usize,
    height: usize,
}

/// With every pixel as it is, since a finding may be about a shade of grey. Each is a file with its digest.
pub fn whole(pack: &Pack, files: &[(&String, &Digest)], budget: &mut usize) -> Vec<Option<Picture>> {
    let pictures =
        within(*budget, files, |(file, pixels)| encode(&Pixels::decode(&pack.read_tile(file, pixels)?)?));
    *budget -= pictures.iter().flatten().map(|it| it.base64.len()).sum::<usize>();
    pictures
}

pub fn thumbnails(pack: &Pack, tiles: &[&Tile]) -> Vec<Option<Picture>> {
    within(THUMBNAIL_BUDGET, tiles, |tile| {
        let image = read(pack, tile)?;
        let (width, height) = (image.width(), image.height());
        let factor = width.div_ceil(THUMBNAIL.0).max(height.div_ceil(THUMBNAIL.1)).max(1);
        let small = image.shrunk(width.div_ceil(factor), height.div_ceil(factor));
        // Sixteen levels a channel look the same at this size, and compress far better.
        let coarse = small.bytes().iter().map(|level| (level >> 4) * 17).collect();
        encode(&Pixels::from_rgb(small.width(), coarse))
    })
}

/// One for each tile, in order. A tile that cannot be read, or that comes when the budget is spent, has none.
fn within<T: Sync>(
    budget: usize,
    tiles: &[T],
    make: impl Fn(&T) -> Result<Picture> + Sync,
) -> Vec<Option<Picture>> {
    let batches =
        tiles.chunks(BATCH).flat_map(|batch| batch.par_iter().map(|it| make(it).ok()).collect::<Vec<_>>());
    let mut spent = 0;
    let affordable = batches.take_while(|picture| {
        spent += picture.as_ref().map_or(0, |it| it.base64.len());
        spent <= budget
    });
    affordable.chain(std::iter::repeat_with(|| None)).take(tiles.len()).collect()
}

fn read(pack: &Pack, tile: &Tile) -> Result<Pixels> {
    Pixels::decode(&pack.read_tile(&tile.file, &tile.pixels)?)
}

/// A pack's own files are compressed for speed, and are several times this size.
fn encode(image: &Pixels) -> Result<Picture> {
    let (mut png, width, height) = (Vec::new(), image.width(), image.height());
    let mut encoder = png::Encoder::new(&mut png, width.try_into()?, height.try_into()?);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Balanced);
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.bytes())?;
    writer.finish()?;
    Ok(Picture { base64: STANDARD.encode(png), width, height })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pictures_end_with_the_budget_and_a_bad_tile_costs_nothing() {
        let sizes: Vec<usize> = [4, 0].into_iter().chain([3; 40]).collect();
        let pictures = within(11, &sizes, |&size| {
            anyhow::ensure!(size > 0);
            Ok(Picture { base64: "A".repeat(size), width: 1, height: 1 })
        });
        let shown: Vec<_> = (0..pictures.len()).filter(|&index| pictures[index].is_some()).collect();
        assert_eq!((shown, pictures.len()), (vec![0, 2, 3], 42));
    }
}
