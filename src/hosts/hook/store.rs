//! The hooks' own files, in the local folder.

use std::fs::{self, File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher as _};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::{Repo, write_atomically};
use crate::engine::local::{LOCAL_FOLDER, prepare_local_folder};

pub const CONVERSATION_PREFIX: &str = "session-";
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// Limit: Days for which the hooks remember a conversation. It then starts clean.
const SESSION_DAYS: u32 = 90;

pub struct Store<'a>(pub &'a Repo);

impl Store<'_> {
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.root().join(LOCAL_FOLDER).join("hooks").join(name)
    }

    /// `None` if it is missing or damaged.
    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.path(name)).ok()?).ok()
    }

    pub fn write(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.prepare()?;
        write_atomically(&self.path(name), &serde_json::to_vec(value)?)
    }

    /// Held until it is dropped. Subagents' hooks run side by side.
    pub fn lock(&self) -> Result<File> {
        self.prepare()?;
        let path = self.path("lock");
        // Windows locks no file that is open only for appending.
        let lock = File::options().read(true).append(true).create(true).open(&path);
        lock.and_then(|file| file.lock().map(|()| file))
            .with_context(|| format!("cannot lock {}; check the folder's permissions", path.display()))
    }

    pub fn prepare(&self) -> Result<()> {
        let (local, folder) = (self.0.root().join(LOCAL_FOLDER), self.path(""));
        for existing in [&local, &folder].into_iter().filter(|it| it.exists()) {
            self.0.relative(existing).with_context(|| format!("make {LOCAL_FOLDER} a plain folder"))?;
        }
        if !folder.is_dir() {
            prepare_local_folder(self.0)?;
            fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        }
        Ok(())
    }

    /// Clears away old sessions, and the marks of calls that never ran.
    pub fn prune(&self) {
        for file in fs::read_dir(self.path("")).into_iter().flatten().flatten() {
            let name = file.file_name().to_string_lossy().into_owned();
            let life = if name.starts_with(CONVERSATION_PREFIX) { DAY * SESSION_DAYS } else { DAY };
            let age = file.metadata().and_then(|it| it.modified()).ok().and_then(|time| time.elapsed().ok());
            if name.contains('-') && age.is_some_and(|age| age > life) {
                let _ = fs::remove_file(file.path());
            }
        }
    }
}

/// Changes whenever the file does.
pub fn stamp(name: impl Hash, file: &Metadata) -> u64 {
    let mut hasher = DefaultHasher::new();
    (name, file.len(), file.modified().ok()).hash(&mut hasher);
    #[cfg(unix)]
    {
        // A program can set the time of modification, but not these.
        use std::os::unix::fs::MetadataExt as _;
        (file.ino(), file.ctime(), file.ctime_nsec()).hash(&mut hasher);
    }
    hasher.finish()
}
