//! The record: a journal as it is committed, signed, for others to verify and replay.

use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::statement::{Subject, seal, unseal};
use super::{Entry, Policy, PublicKey, Replay, Signer};
use crate::base::{file_name, folder_of, write_atomically};

/// Stands beside the records.
pub const ATTRIBUTES: &str = ".gitattributes";

/// Whether a file is one that a review leaves in the log folder, or in a folder of that. No review is about those.
pub fn is_evidence(log_folder: &str, path: &str) -> bool {
    let (folder, name) = (folder_of(path), file_name(path));
    let is_signed = name.ends_with(".json") && ["record", "waiver"].iter().any(|it| name.contains(it));
    let is_written =
        name.ends_with("-edits.patch") || (name.contains("-debate-log") && name.ends_with(".md"));
    [folder, folder_of(folder)].contains(&log_folder) && (is_signed || is_written || name == ATTRIBUTES)
}

/// A review that leaves a record.
pub trait Recorded: Replay {
    /// Names the format and its version.
    const FORMAT: &'static str;
    /// The versions whose journals are also journals of this one.
    const EARLIER_FORMATS: &'static [&'static str] = &[];

    /// What its files are called, as in `.gitattributes`.
    const FILES: &'static str;

    /// The exact bytes that it is about.
    fn subjects(&self) -> Vec<Subject>;
}

#[derive(Serialize, Deserialize)]
struct Predicate<J> {
    journal: J,
}

/// A record whose signature is sound and whose journal follows the protocol.
#[derive(Clone)]
pub struct Record<S: Recorded> {
    pub journal: Vec<Entry<S::Event>>,
    pub state: S,
    /// Whether to trust it is for policy to say.
    pub key: PublicKey,
}

impl<S: Recorded> Record<S> {
    pub fn open(file: &[u8]) -> Result<Self> {
        let signed =
            unseal::<Predicate<Vec<Entry<S::Event>>>>(&[&[S::FORMAT], S::EARLIER_FORMATS].concat(), file)?;
        let journal = signed.predicate.journal;
        let state = S::replay(&journal).map_err(|breach| anyhow!("it breaks the protocol: {breach}"))?;
        ensure!(signed.subjects == state.subjects(), "it names another text than its journal is about");
        Ok(Self { journal, state, key: signed.key })
    }

    /// The same, from a key that policy trusts.
    pub fn verify(file: &[u8], policy: &Policy) -> Result<Self> {
        let record = Self::open(file)?;
        ensure!(
            policy.trusts(&record.key),
            "it is signed by a key that policy does not trust, {}",
            record.key
        );
        Ok(record)
    }

    /// A file that says the same is left alone, so that a colleague's run does not sign it anew.
    pub fn write(file: &Path, journal: &[Entry<S::Event>], policy: &Policy) -> Result<()> {
        let is_same = |it: Self| it.journal.iter().map(|it| &it.event).eq(journal.iter().map(|it| &it.event));
        if fs::read(file).is_ok_and(|bytes| Self::verify(&bytes, policy).is_ok_and(is_same)) {
            return Ok(());
        }
        let sealed =
            seal(S::FORMAT, S::replay(journal)?.subjects(), &Predicate { journal }, &Signer::load()?)?;
        write_atomically(file, sealed.as_bytes())?;
        mark_as_generated(&file.with_file_name(ATTRIBUTES), S::FILES)
    }
}

/// So that a pull request folds them away. A line that the team has changed is left alone.
fn mark_as_generated(attributes: &Path, files: &str) -> Result<()> {
    let mut text = fs::read(attributes).unwrap_or_default();
    if String::from_utf8_lossy(&text).contains(files) {
        return Ok(());
    }
    text.extend(text.last().filter(|last| **last != b'\n').map(|_| b'\n'));
    text.extend(format!("{files} linguist-generated gitlab-generated\n").bytes());
    write_atomically(attributes, &text)
}
