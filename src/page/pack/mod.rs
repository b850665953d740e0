//! The pack: a folder in Harnery's page-review format. What Assize adds is in files of its own under `evidence/`.

mod captures;
pub(super) mod context;
mod create;
mod expand;
mod gates;
mod guide;
mod inventory;
mod record;
mod sheets;
pub(super) mod store;
mod widths;

use super::harnery::manifest::{self, Manifest};
use super::harnery::plan;
use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use super::harnery::plan::Plan;
use crate::base::{Digest, files, write_atomically};
pub use create::{Bounds, Request, TIMEOUT, create};
pub use expand::{Expansion, expand};
pub use inventory::{Summary, clean, list};
pub use record::{CaptureRecord, SitePage, TileOrigin};
pub use store::{DEFAULT_ROOT, new_folder};

pub const MANIFEST: &str = "manifest.json";
const CAPTURE: &str = "evidence/capture.json";
const VERDICT: &str = "evidence/verdict.json";
/// The verdict with all that Harnery's has no field for.
const WHOLE_VERDICT: &str = "evidence/assize-verdict.json";
/// Far above any tile that a model takes.
const MAX_TILE_BYTES: u64 = 100_000_000;

pub struct Pack {
    pub folder: PathBuf,
    pub manifest: Manifest,
    /// Absent from a pack that Assize did not make.
    pub capture: Option<CaptureRecord>,
}

impl Pack {
    /// Whether the folder holds a pack, sound or not, or what `clean` left of one.
    pub fn was_at(folder: &Path) -> bool {
        Self::is_at(folder) || folder.join(store::EXPIRED).is_file()
    }

    pub fn is_at(folder: &Path) -> bool {
        folder.join(MANIFEST).is_file()
    }

    pub fn open(folder: &Path) -> Result<Self> {
        let Some(manifest) = read_json::<Manifest>(&folder.join(MANIFEST))? else {
            ensure!(
                !folder.join(store::EXPIRED).exists(),
                "{} has expired; create a new pack",
                folder.display()
            );
            bail!("{} is not a pack: it has no {MANIFEST}", folder.display());
        };
        ensure!(
            manifest::SCHEMAS.contains(&manifest.schema.as_str()),
            "{} has the schema {}, which this version cannot read",
            folder.display(),
            manifest.schema
        );
        let capture = read_json::<CaptureRecord>(&folder.join(CAPTURE))?;
        ensure!(
            capture.as_ref().is_none_or(|it| record::SCHEMAS.contains(&it.schema.as_str())),
            "{} was made by a later version; upgrade Assize",
            folder.display()
        );
        let is_ours = manifest.tool["name"] == env!("CARGO_PKG_NAME");
        ensure!(
            capture.is_some() || !is_ours,
            "{} has lost its {CAPTURE}; create it again",
            folder.display()
        );
        Ok(Self { folder: folder.to_owned(), manifest, capture })
    }

    /// Deletes a pack's own files, and its folder if nothing else is in it.
    pub fn delete(folder: &Path) -> Result<()> {
        if Self::is_at(folder) {
            store::ENTRIES
                .iter()
                .chain(&[store::LOCK])
                .try_for_each(|entry| store::remove(&folder.join(entry)))?;
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }

    pub fn must_be_signed(&self) -> bool {
        self.capture
            .as_ref()
            .is_some_and(|it| it.schema == record::SCHEMA || it.site.is_some() || it.change.is_some())
    }

    /// What is in no tile. A review of this pack is incomplete unless there is nothing.
    pub fn not_captured(&self) -> Vec<String> {
        let gaps = self.capture.iter().flat_map(|capture| &capture.not_captured);
        let mut lines: Vec<String> =
            gaps.clone().map(|gap| format!("{}: {}", gap.context_id, gap.reason)).collect();
        for context in &self.manifest.contexts {
            let is_partial = context.coverage.capped || context.capture_incomplete == Some(true);
            if is_partial && !gaps.clone().any(|gap| gap.context_id == context.id) {
                lines.push(format!("{}: part of the page is in no tile", context.id));
            }
        }
        // Harnery leaves out a context that failed, and says so in a warning alone.
        lines.extend(self.manifest.warnings.iter().filter(|it| it.contains("not in this pack")).cloned());
        let is_absent = |id: &&String| self.manifest.contexts.iter().all(|context| context.id != **id);
        let absent: BTreeSet<_> =
            self.manifest.gates.iter().map(|it| &it.context_id).filter(is_absent).collect();
        lines.extend(absent.iter().map(|id| format!("{id}: it was checked, and is in no tile")));
        lines
    }

    /// A file that the manifest names. The manifest cannot lead out of the pack, by `..` or by a link.
    pub fn path(&self, relative: &str) -> Result<PathBuf> {
        let mut path = self.folder.clone();
        for part in Path::new(relative).components() {
            path.push(part);
            let is_inside = matches!(part, Component::Normal(_)) && !path.is_symlink();
            ensure!(is_inside, "{relative} leads out of the pack; create the pack again");
        }
        Ok(path)
    }

    /// Keeps other processes from changing the pack until the result is dropped.
    pub fn lock(folder: &Path) -> Result<fs::File> {
        // Windows locks no file that is open only for appending.
        files::lock(&folder.join(store::LOCK))
    }

    /// A tile's file, if it is still the one that was captured.
    pub fn read_tile(&self, file: &str, sha256: &Digest) -> Result<Vec<u8>> {
        let path = self.path(file)?;
        let is_plausible = fs::metadata(&path).is_ok_and(|it| it.is_file() && it.len() <= MAX_TILE_BYTES);
        let png =
            is_plausible.then(|| fs::read(&path).ok()).flatten().filter(|png| Digest::of(png) == *sha256);
        png.with_context(|| format!("{file} is missing or has changed; create the pack again"))
    }

    /// Lets `clean` delete the pack this long from now.
    pub fn retain(&mut self, minutes: u32) -> Result<()> {
        let end = jiff::Timestamp::now().checked_add(jiff::SignedDuration::from_mins(minutes.into()))?;
        self.manifest.retention.iter_mut().for_each(|retention| retention.expires_at = stamp(end));
        Ok(())
    }

    /// Done before a change, so that a crash leaves no verdict that is out of date.
    pub fn drop_verdict(&self) -> Result<()> {
        [VERDICT, WHOLE_VERDICT].iter().try_for_each(|file| store::remove(&self.path(file)?))
    }

    pub fn save_verdict(&self, counts: &impl Serialize, whole: &impl Serialize) -> Result<()> {
        self.write_json(VERDICT, &with_verdict_schema(counts))?;
        self.write_json(WHOLE_VERDICT, whole)
    }

    /// Writes the manifest and everything that is derived from it.
    pub fn save(&mut self) -> Result<()> {
        if let Some(capture) = &self.capture {
            self.write_json(CAPTURE, capture)?;
        }
        plan::write(self)?;
        write_atomically(&self.path("review.md")?, guide::render(self)?.as_bytes())?;
        self.manifest.size_bytes = Some(plan::write_inventory(self)?);
        self.write_json(MANIFEST, &self.manifest)
    }

    pub fn write_json(&self, relative: &str, value: &impl Serialize) -> Result<()> {
        write_atomically(&self.path(relative)?, &to_json(value)?)
    }
}

fn with_verdict_schema(counts: &impl Serialize) -> serde_json::Value {
    let mut verdict = context::object(serde_json::json!({ "schema": "harnery-page-review-verdict/v2" }));
    verdict.extend(context::object(serde_json::json!(counts)));
    verdict.into()
}

fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok((serde_json::to_string_pretty(value)? + "\n").into_bytes())
}

/// None if there is no such file.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    match fs::read(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        read => {
            let bytes = read.with_context(|| format!("cannot read {}", path.display()))?;
            let text = crate::base::encoding::decode(&bytes)
                .with_context(|| format!("cannot read {}", path.display()))?;
            serde_json::from_str(text.trim_start_matches('\u{feff}')).with_context(|| {
                format!("{} is damaged; correct it, or create the pack again", path.display())
            })
        }
    }
}

/// A time as the format writes it: UTC, with milliseconds.
pub fn stamp(time: jiff::Timestamp) -> String {
    format!("{time:.3}")
}
