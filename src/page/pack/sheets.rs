//! The two overviews of a context: the page at half size, and the contact sheet.
//! Both are drawn from the tile files a few rows at a time, and neither counts as review.

use std::fs::{self, File};
use std::io::{BufWriter, Write as _};
use std::path::Path;

use anyhow::Result;
use png::StreamWriter;
use serde_json::{Value, json};

use crate::base::Digest;
use crate::page::harnery::manifest::{Tile, TileKind};
use crate::page::pixels::{Pixels, png_writer};

const COLUMNS: usize = 4;
const SQUARE: usize = 320;
const LABEL: usize = 20;
const GUTTER: usize = 8;
const PAPER: u8 = 0xe4;
/// The digits and T, three dots wide: one octal digit a row, five rows.
const GLYPHS: [u16; 11] =
    [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717, 0o72222];
const DOT: usize = 3;

type Rows = StreamWriter<'static, BufWriter<File>>;

/// Draws both, and gives the manifest's description of the contact sheet. The bands come first, from the top.
pub fn draw(pack: &Path, tiles: &[Tile], page_file: &str, sheet_file: &str) -> Result<Value> {
    let mut page = HalfPage::start(&pack.join(page_file), tiles)?;
    let (columns, rows) = (tiles.len().clamp(1, COLUMNS), tiles.len().div_ceil(COLUMNS));
    let (width, row_height) = (columns * (SQUARE + GUTTER) + GUTTER, LABEL + SQUARE + GUTTER);
    let height = rows * row_height + GUTTER;
    let mut sheet = start(&pack.join(sheet_file), width, height)?;
    sheet.write_all(Pixels::filled(width, GUTTER, PAPER).bytes())?;
    for row in tiles.chunks(COLUMNS) {
        let mut cells = Pixels::filled(width, row_height, PAPER);
        for (column, tile) in row.iter().enumerate() {
            let full = Pixels::decode(&fs::read(pack.join(&tile.file))?)?;
            let half = full.shrunk(full.width().div_ceil(2), full.height().div_ceil(2));
            let x = GUTTER + column * (SQUARE + GUTTER);
            label(&mut cells, &tile.id, x);
            cells.paste(
                &fitted(if half.width().max(half.height()) >= SQUARE { &half } else { &full }),
                x,
                LABEL,
            );
            if tile.kind() == TileKind::Band {
                page.add(tile, &half)?;
            }
        }
        sheet.write_all(cells.bytes())?;
    }
    page.finish()?;
    sheet.finish()?;
    let bytes = fs::read(pack.join(sheet_file))?;
    Ok(json!({
        "file": sheet_file, "sha256": Digest::of(&bytes), "bytes": bytes.len(), "width": width, "height": height,
        "columns": columns, "rows": rows, "cell_width": SQUARE, "cell_height": LABEL + SQUARE, "order": "row-major",
    }))
}

fn start(path: &Path, width: usize, height: usize) -> Result<Rows> {
    Ok(png_writer(BufWriter::new(File::create(path)?), width, height)?
        .into_stream_writer_with_size(1 << 16)?)
}

/// Shrunk to fit a cell, and never enlarged.
fn fitted(image: &Pixels) -> Pixels {
    let longest = image.width().max(image.height()).max(SQUARE);
    image.shrunk((image.width() * SQUARE / longest).max(1), (image.height() * SQUARE / longest).max(1))
}

fn label(cells: &mut Pixels, id: &str, left: usize) {
    let dot = Pixels::filled(DOT, DOT, 0);
    for (place, character) in id.chars().enumerate() {
        let glyph = GLYPHS[character.to_digit(10).unwrap_or(10) as usize];
        for cell in (0..15).filter(|cell| glyph >> (14 - cell) & 1 == 1) {
            cells.paste(&dot, left + (place * 4 + cell % 3) * DOT, 2 + cell / 3 * DOT);
        }
    }
}

struct HalfPage {
    out: Rows,
    height: usize,
    written: usize,
    /// The rows from `written` on that later tiles may still add to.
    open: Pixels,
}

impl HalfPage {
    fn start(path: &Path, tiles: &[Tile]) -> Result<Self> {
        let bands = || tiles.iter().filter(|tile| tile.kind() == TileKind::Band).map(Tile::rect);
        let half = |edge: Option<i32>| (edge.unwrap_or(1).max(1) as usize).div_ceil(2);
        let (width, height) =
            (half(bands().map(|it| it.right()).max()), half(bands().map(|it| it.bottom()).max()));
        Ok(Self {
            out: start(path, width, height)?,
            height,
            written: 0,
            open: Pixels::filled(width, 0, PAPER),
        })
    }

    fn add(&mut self, tile: &Tile, half: &Pixels) -> Result<()> {
        self.write_until(tile.y.max(0) as usize / 2)?;
        self.open.append(&Pixels::filled(
            self.open.width(),
            half.height().saturating_sub(self.open.height()),
            PAPER,
        ));
        self.open.paste(half, tile.x.max(0) as usize / 2, 0);
        Ok(())
    }

    fn write_until(&mut self, end: usize) -> Result<()> {
        let count = end.min(self.height).saturating_sub(self.written);
        let blank = Pixels::filled(self.open.width(), 1, PAPER);
        for y in 0..count {
            self.out.write_all(if y < self.open.height() { self.open.row(y) } else { blank.bytes() })?;
        }
        self.open.drop_rows(count);
        self.written += count;
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        self.write_until(self.height)?;
        Ok(self.out.finish()?)
    }
}
