//! Images in memory. None is ever much larger than a tile.

use std::io::{Cursor, Write};

use anyhow::{Context as _, Result, ensure};

use super::geometry::Rect;

/// Above any tile or screen, and low enough that a damaged file cannot exhaust memory.
pub const MAX_PIXELS: u64 = 64_000_000;

/// Rows of 8-bit red, green and blue.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Pixels {
    width: usize,
    rgb: Vec<u8>,
}

impl Pixels {
    pub fn filled(width: usize, height: usize, grey: u8) -> Self {
        Self { width, rgb: vec![grey; width * height * 3] }
    }

    pub fn from_rgb(width: usize, rgb: Vec<u8>) -> Self {
        Self { width, rgb }
    }

    pub fn decode(png: &[u8]) -> Result<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(png));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().context("the image is not a PNG")?;
        let (width, height) = reader.info().size();
        ensure!(u64::from(width) * u64::from(height) <= MAX_PIXELS, "a {width}x{height} image is too large");
        let mut samples = vec![0; reader.output_buffer_size().context("the image is too large")?];
        let frame = reader.next_frame(&mut samples).context("the image is damaged")?;
        let rgb = match frame.color_type.samples() {
            3 => samples,
            4 => samples.as_chunks().0.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect(),
            grey => samples.iter().step_by(grey).flat_map(|&it| [it; 3]).collect(),
        };
        Ok(Self { width: width as usize, rgb })
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        let mut png = Vec::new();
        let mut writer = png_writer(&mut png, self.width, self.height())?;
        writer.write_image_data(&self.rgb)?;
        writer.finish()?;
        Ok(png)
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.rgb.len().checked_div(self.width * 3).unwrap_or(0)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.rgb
    }

    /// Empty below the last row.
    pub fn row(&self, y: usize) -> &[u8] {
        self.rgb.get(y * self.width * 3..(y + 1) * self.width * 3).unwrap_or_default()
    }

    /// The part of `rect` that lies in the image.
    pub fn crop(&self, rect: Rect) -> Self {
        let whole = Rect::new(0, 0, self.width as i32, self.height() as i32);
        let Some(rect) = rect.intersection(whole) else { return Self::default() };
        let mut rgb = Vec::with_capacity(rect.width as usize * rect.height as usize * 3);
        for y in rect.y..rect.bottom() {
            rgb.extend_from_slice(&self.row(y as usize)[rect.x as usize * 3..rect.right() as usize * 3]);
        }
        Self { width: rect.width as usize, rgb }
    }

    /// Like `crop`, with no copy when whole rows from the top are wanted.
    pub fn into_part(mut self, rect: Rect) -> Self {
        if (rect.x, rect.y) != (0, 0) || rect.width != self.width as i32 || rect.height <= 0 {
            return self.crop(rect);
        }
        self.rgb.truncate(rect.height as usize * self.width * 3);
        self
    }

    /// Copies as much of `other` as fits, with its top left corner at `x`, `y`.
    pub fn paste(&mut self, other: &Self, x: usize, y: usize) {
        let length = other.width.min(self.width.saturating_sub(x)) * 3;
        for row in 0..other.height().min(self.height().saturating_sub(y)) {
            let start = ((y + row) * self.width + x) * 3;
            if let Some(target) = self.rgb.get_mut(start..start + length) {
                target.copy_from_slice(&other.row(row)[..length]);
            }
        }
    }

    /// Adds the rows of an image of the same width.
    pub fn append(&mut self, below: &Self) {
        self.width = below.width;
        self.rgb.extend_from_slice(&below.rgb);
    }

    pub fn drop_rows(&mut self, count: usize) {
        self.rgb.drain(..(count * self.width * 3).min(self.rgb.len()));
    }

    /// Each pixel is the average of the area that it stands for. The size must not be larger than this one's.
    pub fn shrunk(&self, width: usize, height: usize) -> Self {
        let edges: Vec<usize> = (0..=width).map(|x| x * self.width / width.max(1) * 3).collect();
        let mut rgb: Vec<u8> = Vec::with_capacity(width * height * 3);
        let mut previous: &[u8] = &[];
        for y in 0..height {
            let (top, bottom) = (y * self.height() / height, (y + 1) * self.height() / height);
            let rows = &self.rgb[top * self.width * 3..bottom * self.width * 3];
            // Much of a page is rows that repeat.
            if rows == previous && y > 0 {
                rgb.extend_from_within(rgb.len() - width * 3..);
            } else {
                average_across(rows, self.width * 3, &edges, &mut rgb);
            }
            previous = rows;
        }
        Self { width, rgb }
    }
}

/// Adds one pixel for each span between `edges`. Plain loops keep this usable in a debug build.
fn average_across(rows: &[u8], stride: usize, edges: &[usize], rgb: &mut Vec<u8>) {
    let depth = rows.len() / stride.max(1);
    let mut span = 1;
    while span < edges.len() {
        let (left, right) = (edges[span - 1], edges[span]);
        let (mut red, mut green, mut blue, mut row) = (0, 0, 0, 0);
        while row < rows.len() {
            let mut at = row + left;
            while at < row + right {
                red += rows[at] as usize;
                green += rows[at + 1] as usize;
                blue += rows[at + 2] as usize;
                at += 3;
            }
            row += stride;
        }
        let count = if right > left && depth > 0 { depth * (right - left) / 3 } else { 1 };
        rgb.extend_from_slice(&[(red / count) as u8, (green / count) as u8, (blue / count) as u8]);
        span += 1;
    }
}

/// A PNG of that size, ready for its rows.
pub fn png_writer<W: Write>(out: W, width: usize, height: usize) -> Result<png::Writer<W>> {
    let mut encoder = png::Encoder::new(out, width.try_into()?, height.try_into()?);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Up);
    Ok(encoder.write_header()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_survives_encoding_and_a_crop_stays_inside_it() {
        let mut image = Pixels::filled(5, 4, 255);
        image.paste(&Pixels::filled(9, 9, 7), 3, 2);
        let read = Pixels::decode(&image.encode().unwrap()).unwrap();
        assert!(read == image);
        assert!(read.crop(Rect::new(3, 2, 50, 50)) == Pixels::filled(2, 2, 7));
        assert_eq!(read.crop(Rect::new(5, 0, 1, 1)).height(), 0);
    }

    #[test]
    fn shrinking_averages() {
        let mut image = Pixels::filled(4, 4, 200);
        image.paste(&Pixels::filled(1, 4, 100), 0, 0);
        assert_eq!(image.shrunk(2, 2).bytes(), [150, 150, 150, 200, 200, 200].repeat(2));
    }
}
