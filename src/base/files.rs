//! Writing files so that a crash leaves the old content or the new, never a mixture.

use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context as _, Result};

/// Holds what belongs to the user and to no repository.
pub fn user_folder() -> Option<PathBuf> {
    let named = env::var_os(if cfg!(windows) { "APPDATA" } else { "XDG_CONFIG_HOME" }).map(PathBuf::from);
    let folder =
        named.filter(|folder| folder.is_absolute()).or_else(|| Some(env::home_dir()?.join(".config")))?;
    Some(folder.join("assize"))
}

/// Replaces the file at `path`, keeping its permissions, or creates it and its folders.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    fill_atomically(path, |file| Ok(file.write_all(content)?))
}

/// The same, for content that comes piece by piece.
pub fn fill_atomically(path: &Path, fill: impl FnOnce(&mut fs::File) -> Result<()>) -> Result<()> {
    let advice = || format!("cannot write {}; check the folder's permissions and free space", path.display());
    let is_from_disk =
        |error: &anyhow::Error| error.chain().next().is_some_and(|it| it.is::<std::io::Error>());
    replace(path, fill).map_err(|error| if is_from_disk(&error) { error.context(advice()) } else { error })
}

fn replace(path: &Path, fill: impl FnOnce(&mut fs::File) -> Result<()>) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Made like any new file, so that the umask decides its permissions.
    let mut draft =
        tempfile::Builder::new().prefix(".assize-").make_in(folder, |path| fs::File::create_new(path))?;
    if let Ok(existing) = fs::metadata(path) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    fill(draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    draft.persist(path).map_err(std::io::Error::from)?;
    Ok(())
}

/// Waits for the file at `path`, which no other process gets until the result is dropped.
pub fn lock(path: &Path) -> Result<fs::File> {
    // Windows locks no file that is open only for appending.
    let file = fs::File::options().create(true).read(true).append(true).open(path);
    let locked = file.and_then(|file| file.lock().map(|()| file));
    locked.with_context(|| format!("cannot lock {}; check the folder's permissions", path.display()))
}
