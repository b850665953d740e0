//! The folder for what stays on this machine.

use std::fs;

use anyhow::{Result, bail};

use crate::base::{Repo, write_atomically};

/// Holds journals in progress, originals for `undo`, tickets and packs.
pub const LOCAL_FOLDER: &str = ".assize";

/// Makes the local folder, ignored by git. A committed journal would be evidence that nobody signed.
pub fn prepare_local_folder(repo: &Repo) -> Result<()> {
    let folder = repo.root().join(LOCAL_FOLDER);
    if fs::read(folder.join(".gitignore")).ok().as_deref() != Some(b"*\n") {
        write_atomically(&folder.join(".gitignore"), b"*\n")?;
    }
    let is_local =
        |path: &&String| path.split('/').next().is_some_and(|top| top.eq_ignore_ascii_case(LOCAL_FOLDER));
    // The list may be older than the file that was just written, and so have untracked files too.
    let is_tracked = |path: &&String| repo.git(["ls-files", "--error-unmatch", "--", path]).is_ok();
    if let Some(path) = repo.files().iter().filter(is_local).find(is_tracked) {
        bail!("git tracks {path}, which must stay local; run `git rm -r {LOCAL_FOLDER}`");
    }
    Ok(())
}
