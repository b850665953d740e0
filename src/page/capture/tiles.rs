//! The tiles of one context, written as they are cut.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use crate::base::Digest;
use crate::page::geometry::Place;
use crate::page::pixels::Pixels;

/// What a tile was cut from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Page,
    /// The window just after a named state's steps.
    State,
    /// The window with fixed elements that the other tiles leave out.
    Overlay,
    /// The content of a scroller or frame.
    Inside(String),
    /// A montage of the states that scrolling gives sticky and fixed elements.
    Scrolled,
    /// A montage of the views of an element that redraws itself when the wheel turns.
    Wheeled(String),
    /// A montage of what slow timers draw.
    Late,
    /// The window at a width where the sweep found a failure, scrolled to that.
    Width {
        width: i32,
        around: Place,
    },
    /// One match of a `--scope` selector.
    Scope {
        given: String,
        element: String,
    },
}

impl Source {
    pub fn is_other_width(&self) -> bool {
        matches!(self, Self::Width { .. })
    }
}

#[derive(Clone)]
pub struct Shot {
    pub source: Source,
    pub place: Place,
    pub file: PathBuf,
    pub sha256: Digest,
    pub bytes: u64,
}

pub struct Tiles<'a> {
    folder: &'a Path,
    budget: usize,
    pub shots: Vec<Shot>,
    /// Whether a tile was turned away.
    pub capped: bool,
}

impl<'a> Tiles<'a> {
    pub fn new(folder: &'a Path, budget: usize) -> Self {
        Self { folder, budget, shots: Vec::new(), capped: false }
    }

    pub fn room(&self) -> usize {
        self.budget.saturating_sub(self.shots.len())
    }

    pub fn add(&mut self, source: &Source, place: Place, pixels: &Pixels) -> Result<()> {
        if self.room() == 0 {
            self.capped = true;
            return Ok(());
        }
        let png = pixels.encode()?;
        let file = self.folder.join(format!("{}.png", self.shots.len()));
        fs::write(&file, &png)
            .with_context(|| format!("cannot write {}; check the free space", file.display()))?;
        self.shots.push(Shot {
            source: source.clone(),
            place,
            file,
            sha256: Digest::of(&png),
            bytes: png.len() as u64,
        });
        Ok(())
    }
}
