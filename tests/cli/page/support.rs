//! Making a pack, and reading markers out of its tiles. `pages/marks.js` says what a marker is.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::BufReader;

use serde_json::Value;

use crate::support::{Project, Run};

pub const DESKTOP: [&str; 2] = ["--context", "desktop"];

/// Into the folder `pack`.
pub fn create(project: &Project, target: &str, flags: &[&str]) -> Run {
    project.assize(&[&["review-pack", "create", target, "--out", "pack", "--json"], flags].concat())
}

/// The manifest of a pack that must be whole.
pub fn whole(project: &Project, target: &str, flags: &[&str]) -> Value {
    let run = create(project, target, flags);
    assert_eq!(run.code, 0, "{run:#?}");
    json(project, "pack/manifest.json")
}

pub fn json(project: &Project, path: &str) -> Value {
    serde_json::from_str(&project.read(path)).unwrap()
}

pub fn tiles(context: &Value) -> &[Value] {
    context["tiles"].as_array().unwrap()
}

pub struct Image {
    pub width: u32,
    pub height: u32,
    pub rgb: Vec<u8>,
}

/// `file` is a path as the manifest gives it.
pub fn image(project: &Project, file: &Value) -> Image {
    let file = File::open(project.path("pack").join(file.as_str().unwrap())).unwrap();
    let mut reader = png::Decoder::new(BufReader::new(file)).read_info().unwrap();
    let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut rgb).unwrap();
    Image { width: frame.width, height: frame.height, rgb }
}

impl Image {
    /// The markers of which every pixel is here, at `scale` image pixels to a CSS pixel.
    pub fn markers(&self, scale: usize) -> BTreeSet<u8> {
        let mut counts = [0; 256];
        let mut at = 0;
        while at < self.rgb.len() {
            if self.rgb[at + 1] == 77 && self.rgb[at + 2] == 201 {
                counts[usize::from(self.rgb[at])] += 1;
            }
            at += 3;
        }
        (0..=255).filter(|&n| counts[usize::from(n)] >= (24 * scale).pow(2)).collect()
    }
}

pub fn markers<'a>(project: &Project, tiles: impl IntoIterator<Item = &'a Value>) -> Vec<u8> {
    let found: BTreeSet<u8> =
        tiles.into_iter().flat_map(|tile| image(project, &tile["file"]).markers(1)).collect();
    found.into_iter().collect()
}
