//! What earlier runs found, by the pixels that it is about. It saves reviewing a tile twice, and so a retry buys no pass.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::brief;
use super::event::{Defect, Remembered, Seat, TileReport};
use super::history::History;
use super::subject::Subject;
use crate::base::files::lock;
use crate::base::{Digest, Repo, write_atomically};
use crate::engine::local::LOCAL_FOLDER;
use crate::engine::{self, Policy, Signer, seal, unseal};
use crate::page::PageConfig;

const FORMAT: &str = "urn:assize:tile-reviews:v2";
/// The same content, without a signature.
const FIRST_FORMAT: &str = "assize-tile-reviews/v1";

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    #[serde(default, skip_serializing)]
    schema: String,
    /// Each with the terms under which it was made.
    looks: Vec<(Digest, TileReport)>,
    defects: Vec<Defect>,
    waivers: Vec<String>,
}

pub struct Memory {
    folder: PathBuf,
    /// Of the models that count and the instructions that they get.
    terms: Digest,
    policy: Policy,
}

impl Memory {
    pub fn of(repo: &Repo, PageConfig { policy, .. }: &PageConfig) -> Self {
        let terms = Digest::of(json!([policy.tile_models, brief::RULES, brief::TEMPLATES]).to_string());
        Self { folder: repo.root().join(LOCAL_FOLDER).join("tile-reviews"), terms, policy: policy.clone() }
    }

    fn file(&self, pixels: &Digest) -> PathBuf {
        // A manifest may state anything as a digest.
        self.folder.join(format!("{}.json", Digest::of(pixels.to_string())))
    }

    /// A file that cannot be read is an error, since it may hold a defect.
    fn read(&self, pixels: &Digest) -> Result<Stored> {
        let file = self.file(pixels);
        let stored = match std::fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Stored::default()),
            read => read.map_err(anyhow::Error::from).and_then(|file| self.open(pixels, &file)),
        };
        stored.with_context(|| {
            format!(
                "{} is damaged, and may hold a defect that a reviewer found on this page. Restore it, or have a \
                 person delete it so that its tile is reviewed afresh",
                file.display()
            )
        })
    }

    /// Without a signature that counts, its reviews cover nothing, and what they found still stands.
    fn open(&self, pixels: &Digest, file: &[u8]) -> Result<Stored> {
        let mut stored = match serde_json::from_slice::<Stored>(file) {
            Ok(stored) if stored.schema == FIRST_FORMAT => stored,
            _ => {
                let signed = unseal::<Stored>(&[FORMAT], file)?;
                ensure!(
                    signed.subjects == [engine::Subject::of_file("tile", pixels)],
                    "it is about another tile"
                );
                if self.policy.trusts_here(&signed.key) {
                    return Ok(signed.predicate);
                }
                signed.predicate
            }
        };
        stored.looks.iter_mut().for_each(|(terms, _)| *terms = Digest::default());
        Ok(stored)
    }

    /// What is known of the subject's pixels and is not yet in its history.
    pub fn news(&self, subject: &Subject, history: &History) -> Result<Remembered> {
        let (mut news, mut seen) = (Remembered::default(), HashSet::new());
        for tile in subject.tiles.iter().filter(|tile| tile.is_intact && seen.insert(&tile.pixels)) {
            let Stored { looks, mut defects, waivers, .. } = self.read(&tile.pixels)?;
            // A review under other terms covers nothing, but what it found is still there.
            let outdated = looks.iter().filter(|(terms, _)| *terms != self.terms);
            defects.extend(outdated.flat_map(|(_, look)| left_standing(look, &looks)));
            let is_new = |look: &TileReport| look.pixels == tile.pixels && !history.looks.contains(look);
            news.looks
                .extend(looks.into_iter().filter(|it| it.0 == self.terms && is_new(&it.1)).map(|it| it.1));
            news.defects.extend(defects.into_iter().filter(|defect| !history.defects.contains(defect)));
            news.waivers.extend(waivers.into_iter().filter(|waiver| !history.waivers.contains(waiver)));
        }
        Ok(news)
    }

    pub fn keep_defect(&self, defect: Defect) -> Result<()> {
        if self.read(&defect.pixels)?.defects.contains(&defect) {
            return Ok(());
        }
        self.keep(&defect.pixels.clone(), Remembered { defects: vec![defect], ..Remembered::default() })
    }

    pub fn keep(&self, pixels: &Digest, more: Remembered) -> Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let _lock = lock(&self.folder.join(".lock"))?;
        let mut stored = self.read(pixels)?;
        stored.looks.extend(more.looks.into_iter().map(|look| (self.terms.clone(), look)));
        stored.defects.extend(more.defects);
        stored.waivers.extend(more.waivers);
        let signed = seal(FORMAT, vec![engine::Subject::of_file("tile", pixels)], &stored, &Signer::load()?)?;
        write_atomically(&self.file(pixels), signed.as_bytes())
    }
}

/// A report's serious findings, less those that a second look overturned.
fn left_standing(look: &TileReport, all: &[(Digest, TileReport)]) -> Vec<Defect> {
    let second = || all.iter().filter(|(_, it)| it.seat == Seat::SecondLook).flat_map(|(_, it)| &it.rulings);
    let stands =
        |key: &Digest| second().filter(|it| it.point == *key).map(|it| it.is_defect).max().unwrap_or(true);
    let standing = look.findings.iter().filter(|it| it.severity.is_serious() && stands(&it.key));
    let by = Some(look.reviewer.name.clone());
    standing.map(|it| Defect { pixels: look.pixels.clone(), by: by.clone(), finding: it.clone() }).collect()
}
