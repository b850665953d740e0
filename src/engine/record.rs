//! The record: a journal as it is committed, signed, for others to verify and replay.

use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::statement::{Subject, seal, subjects_named, unseal};
use super::{Entry, Policy, PublicKey, Replay, Signer};
use crate::base::{Digest, file_name, folder_of, write_atomically};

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

    /// What it is about, without the files that hold that.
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
        let named = signed.subjects.into_iter().map(|subject| Subject { file: None, ..subject });
        ensure!(named.eq(state.subjects()), "it names another text than its journal is about");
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

    /// For subjects that are no files.
    pub fn write(file: &Path, journal: &[Entry<S::Event>], policy: &Policy) -> Result<()> {
        Self::write_about(file, journal, &[], policy)
    }

    /// `versions` are files that may hold a subject, each after Assize's digest of it. The one on disk comes first.
    ///
    /// A record that says the same is left alone, so that a colleague's run does not sign it anew. Only its own
    /// signer brings it up to date with the bytes on disk.
    pub fn write_about(
        file: &Path,
        journal: &[Entry<S::Event>],
        versions: &[(Digest, &[u8])],
        policy: &Policy,
    ) -> Result<()> {
        let with_file = |subject: Subject| match versions.iter().find(|it| it.0 == subject.digest) {
            Some((_, bytes)) => subject.held_in(bytes),
            None => subject,
        };
        let subjects: Vec<_> = S::replay(journal)?.subjects().into_iter().map(with_file).collect();
        let on_disk =
            subjects.iter().find(|subject| versions.first().is_some_and(|it| it.0 == subject.digest));
        let stored = fs::read(file).unwrap_or_default();
        let is_same =
            |it: &Self| it.journal.iter().map(|it| &it.event).eq(journal.iter().map(|it| &it.event));
        if let Some(same) = Self::verify(&stored, policy).ok().filter(is_same)
            && (on_disk.is_none_or(|it| subjects_named(&stored).contains(it))
                || same.key != Signer::load()?.public_key()?)
        {
            return Ok(());
        }
        let sealed = seal(S::FORMAT, subjects, &Predicate { journal }, &Signer::load()?)?;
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
