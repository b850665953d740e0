//! Writing to the ADR so that it can be taken back.

use std::fs;
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use serde::{Deserialize, Serialize};

use super::subject::Subject;
use crate::adr::conversion::before_conversion;
use crate::adr::debate::Debate;
use crate::base::{Digest, write_atomically};
use crate::engine::{Journal, Lock};

const SCHEMA: &str = "assize-undo-list/v1";

/// The files that Assize has written over the saved original. Only these may be replaced by it.
#[derive(Debug, Serialize, Deserialize)]
struct Written {
    schema: String,
    digests: Vec<Digest>,
}

fn written(subject: &Subject) -> Vec<Digest> {
    let list = fs::read(subject.repo.root().join(subject.artifacts.undo_list())).unwrap_or_default();
    serde_json::from_slice::<Written>(&list).map(|written| written.digests).unwrap_or_default()
}

/// Replaces the ADR if it still holds `expected`, and says whether it did.
pub fn replace(subject: &Subject, expected: &[u8], content: &[u8]) -> Result<bool> {
    let root = subject.repo.root();
    let file = root.join(&subject.path);
    let is_unchanged = || fs::read(&file).is_ok_and(|found| found == expected);
    if !is_unchanged() {
        return Ok(false);
    }
    let mut digests = written(subject);
    if !digests.contains(&Digest::of(expected)) {
        digests.clear();
        write_atomically(&root.join(subject.artifacts.original()), expected)?;
    }
    digests.push(Digest::of(content));
    let list = serde_json::to_vec(&Written { schema: SCHEMA.into(), digests })?;
    write_atomically(&root.join(subject.artifacts.undo_list()), &list)?;
    // Checked again, because saving the original took time.
    if !is_unchanged() {
        return Ok(false);
    }
    write_atomically(&file, content)?;
    Ok(true)
}

/// Restores the author's last text.
pub fn undo(subject: &Subject) -> Result<()> {
    let (root, path) = (subject.repo.root(), &subject.path);
    let original = subject.artifacts.original();
    if !root.join(&original).exists() {
        bail!("there is nothing to undo: Assize has not edited {path} in this working tree");
    }
    let _lock = Journal::<Debate>::open(&root.join(subject.artifacts.journal()), Lock::Wait(Duration::ZERO))?;
    let saved = fs::read(root.join(&original)).with_context(|| format!("cannot read {original}"))?;
    let current = fs::read(root.join(path)).with_context(|| format!("cannot read {path}"))?;
    let written = written(subject);
    let is_ours = |bytes: &Vec<u8>| written.contains(&Digest::of(bytes));
    if current != saved && !is_ours(&current) && !before_conversion(&current).iter().any(is_ours) {
        bail!(
            "{path} has changed since Assize edited it, and undoing would lose that; the earlier text is in {original}"
        );
    }
    write_atomically(&root.join(path), &saved)?;
    for file in [subject.artifacts.undo_list(), original] {
        fs::remove_file(root.join(&file))
            .with_context(|| format!("restored {path}, but cannot remove {file}"))?;
    }
    Ok(())
}
