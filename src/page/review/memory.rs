//! What earlier runs found, by the pixels that it is about. It saves reviewing a tile twice, and so a retry buys no pass.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::brief;
use super::event::Remembered;
use crate::config::Config;
use crate::evidence::Digest;
use crate::files::{lock, write_atomically};
use crate::repo::Repo;
use crate::review::LOCAL_FOLDER;

const SCHEMA: &str = "assize-tile-reviews/v1";

#[derive(Serialize, Deserialize)]
struct Stored {
    schema: String,
    #[serde(flatten)]
    remembered: Remembered,
}

pub struct Memory {
    folder: PathBuf,
}

impl Memory {
    /// Another policy, or other instructions to the reviewers, start with nothing.
    pub fn of(repo: &Repo, Config { policy, .. }: &Config) -> Self {
        let terms = json!([policy.tile_models, policy.min_assurance, brief::RULES, brief::TEMPLATES]);
        let name = Digest::of(terms.to_string());
        Self { folder: repo.root().join(LOCAL_FOLDER).join("tile-reviews").join(name.short()) }
    }

    fn file(&self, pixels: &Digest) -> PathBuf {
        // A manifest may state anything as a digest.
        self.folder.join(format!("{}.json", Digest::of(pixels.to_string())))
    }

    /// Nothing, if the file cannot be read: the tile is then reviewed again.
    pub fn recall(&self, pixels: &Digest) -> Remembered {
        let stored =
            std::fs::read(self.file(pixels)).ok().and_then(|it| serde_json::from_slice::<Stored>(&it).ok());
        let mut remembered =
            stored.filter(|it| it.schema == SCHEMA).map(|it| it.remembered).unwrap_or_default();
        remembered.looks.retain(|look| look.pixels == *pixels);
        remembered
    }

    pub fn keep(&self, pixels: &Digest, more: Remembered) -> Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let _lock = lock(&self.folder.join(".lock"))?;
        let mut remembered = self.recall(pixels);
        remembered.looks.extend(more.looks);
        remembered.waivers.extend(more.waivers);
        write_atomically(
            &self.file(pixels),
            &serde_json::to_vec(&Stored { schema: SCHEMA.into(), remembered })?,
        )
    }
}
