//! Puts a pack in its folder, whole or not at all.
//! Only the names in `ENTRIES` are ever deleted, and only beside a pack's manifest.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use jiff::Timestamp;
use serde_json::Value;
use tempfile::TempDir;

use super::{MANIFEST, Pack, read_json};
use crate::base::Repo;
use crate::page::harnery::manifest::SCHEMAS;

/// Under the repository's root.
pub const DEFAULT_ROOT: &str = ".assize/packs";
pub const EXPIRED: &str = "pack-expired.json";
pub const EXPIRED_SCHEMA: &str = "harnery-page-review-expired/v1";
pub const LOCK: &str = ".lock";
const DRAFT_PREFIX: &str = ".assize-draft-";
/// All that a pack consists of. The manifest is last, so that it appears last and goes last.
pub const ENTRIES: [&str; 7] = [
    "contexts",
    "evidence",
    "review-history",
    "findings.json",
    "findings.schema.json",
    "review.md",
    MANIFEST,
];

/// A name for a pack that Assize manages, in a folder that git ignores.
pub fn new_folder(repo: &Repo, page: &str) -> Result<PathBuf> {
    crate::engine::local::prepare_local_folder(repo)?;
    let name = format!("{page}-{}-{:04x}", Timestamp::now().strftime("%Y%m%d-%H%M%S"), fastrand::u16(..));
    Ok(repo.root().join(DEFAULT_ROOT).join(name))
}

/// A pack being written, inside the folder that it will fill. Dropping it leaves that folder as it was.
pub struct Draft {
    // Fields are dropped in order.
    scratch: TempDir,
    home: Home,
}

struct Home {
    folder: PathBuf,
    is_new: bool,
}

impl Drop for Home {
    fn drop(&mut self) {
        if self.is_new {
            // Fails, as it should, once a pack is in it.
            let _ = fs::remove_dir(&self.folder);
        }
    }
}

impl Draft {
    /// The folder must be new or empty, or hold a pack, which will be replaced.
    pub fn start(folder: &Path) -> Result<Self> {
        let home = Home { folder: folder.to_owned(), is_new: !folder.exists() };
        let cannot = || format!("cannot write to {}; choose another --out", folder.display());
        fs::create_dir_all(folder).with_context(cannot)?;
        let has_schema = |file: &str, schemas: &[&str]| {
            let found = read_json::<Value>(&folder.join(file)).ok().flatten();
            found.is_some_and(|it| schemas.iter().any(|schema| it["schema"] == *schema))
        };
        let mut names = fs::read_dir(folder).with_context(cannot)?.flatten().map(|entry| entry.file_name());
        let is_free = names.all(|name| name.to_string_lossy().starts_with(DRAFT_PREFIX));
        ensure!(
            is_free || has_schema(MANIFEST, &SCHEMAS) || has_schema(EXPIRED, &[EXPIRED_SCHEMA]),
            "{} holds files and no pack; choose a new or empty folder for --out",
            folder.display()
        );
        Ok(Self {
            scratch: tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(folder).with_context(cannot)?,
            home,
        })
    }

    pub fn path(&self) -> &Path {
        self.scratch.path()
    }

    pub fn publish(self) -> Result<()> {
        let folder = &self.home.folder;
        let _lock = Pack::lock(folder)?;
        [EXPIRED].iter().chain(ENTRIES.iter().rev()).try_for_each(|entry| remove(&folder.join(entry)))?;
        for entry in ENTRIES.iter().filter(|entry| self.path().join(entry).exists()) {
            fs::rename(self.path().join(entry), folder.join(entry))?;
        }
        Ok(())
    }
}

/// A link is removed, and never followed.
pub fn remove(path: &Path) -> Result<()> {
    let removed = fs::symlink_metadata(path)
        .and_then(|about| if about.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) });
    match removed {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        _ => removed.with_context(|| format!("cannot delete {}", path.display())),
    }
}
