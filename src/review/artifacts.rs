//! Where the files of one ADR's review are kept.

use std::fs;

use anyhow::{Result, bail};

use super::settings::LogFolder;
use crate::adr::{Collection, Document};
use crate::evidence::{Digest, subjects_named};
use crate::files::write_atomically;
use crate::repo::Repo;

/// Holds what stays on this machine: journals in progress, and originals for `undo`.
pub const LOCAL_FOLDER: &str = ".assize";
pub const RECORD_SUFFIX: &str = "-record.json";
pub const WAIVER_SUFFIX: &str = "-waiver.json";
pub const DESK_SUFFIX: &str = ".desk.jsonl";

#[derive(Debug, Clone)]
pub struct Artifacts {
    /// The log folder and the ADR's short name, such as `.agents/critique/ADR-0005`.
    stem: String,
    /// The same in the local folder, named by the ADR's path.
    local_stem: String,
}

impl Artifacts {
    /// An ADR keeps the name that its record has. Otherwise it gets `ADR-NNN` if nobody else could want that.
    pub fn of(repo: &Repo, folder: &LogFolder, collection: &Collection, doc: &Document) -> Result<Self> {
        let folder = folder.as_str();
        for folder in [folder, LOCAL_FOLDER] {
            let existing = repo.root().join(folder).ancestors().find(|it| it.exists()).map(ToOwned::to_owned);
            if existing.is_some_and(|existing| repo.relative(&existing).is_err()) {
                bail!("{folder} leads out of the repository; make it a plain folder");
            }
        }
        let local_stem = format!("{LOCAL_FOLDER}/{}", distinct_name(&doc.path));
        let mut stems = Self::possible_stems(folder, doc).into_iter();
        let (long, short) = (stems.next().unwrap_or_default(), stems.next());
        let owner = |stem: &str| {
            let file = [RECORD_SUFFIX, WAIVER_SUFFIX]
                .iter()
                .find_map(|it| fs::read(repo.root().join(format!("{stem}{it}"))).ok());
            subjects_named(&file?).into_iter().next().map(|subject| subject.name)
        };
        let is_ours = |short: &String| match owner(short) {
            Some(owner) if owner == doc.path => true,
            Some(owner) if repo.root().join(&owner).exists() => false,
            _ => !collection.records.iter().any(|other| other.number == doc.number && other.path != doc.path),
        };
        let stem = short.filter(|short| owner(&long).is_none() && is_ours(short)).unwrap_or(long);
        Ok(Self { stem, local_stem })
    }

    /// The name that is this path's alone, and then `ADR-NNN` if it has a number.
    pub fn possible_stems(folder: &str, doc: &Document) -> Vec<String> {
        let short = doc.number.map(|number| format!("{folder}/ADR-{}", digits(&doc.path, number)));
        std::iter::once(format!("{folder}/{}", distinct_name(&doc.path))).chain(short).collect()
    }

    pub fn log(&self) -> String {
        format!("{}-debate-log.md", self.stem)
    }

    /// Where a log goes when a newer debate takes its name.
    pub fn earlier_log(&self, serial: usize) -> String {
        format!("{}-debate-log-{serial}.md", self.stem)
    }

    pub fn record(&self) -> String {
        format!("{}{RECORD_SUFFIX}", self.stem)
    }

    pub fn waiver(&self) -> String {
        format!("{}{WAIVER_SUFFIX}", self.stem)
    }

    pub fn patch(&self) -> String {
        format!("{}-edits.patch", self.stem)
    }

    /// For a patch that quotes a credential, and so must not be committed.
    pub fn local_patch(&self) -> String {
        format!("{}.patch", self.local_stem)
    }

    pub fn journal(&self) -> String {
        format!("{}.jsonl", self.local_stem)
    }

    pub fn desk(&self) -> String {
        format!("{}{DESK_SUFFIX}", self.local_stem)
    }

    /// A copy of a record that did not count, from before it was replaced.
    pub fn discarded_record(&self) -> String {
        format!("{}.discarded.json", self.local_stem)
    }

    pub fn original(&self) -> String {
        format!("{}.original", self.local_stem)
    }

    pub fn undo_list(&self) -> String {
        format!("{}.undo.json", self.local_stem)
    }

    /// The starts of the paths that would show a seat the others' answers.
    pub fn private_prefixes(&self) -> Vec<String> {
        vec![format!("{}-debate-log", self.stem), self.record(), self.patch(), format!("{LOCAL_FOLDER}/")]
    }
}

/// Makes the local folder, ignored by git. A committed journal would be evidence that nobody signed.
pub fn prepare_local_folder(repo: &Repo) -> Result<()> {
    let folder = repo.root().join(LOCAL_FOLDER);
    if fs::read(folder.join(".gitignore")).ok().as_deref() != Some(b"*\n") {
        write_atomically(&folder.join(".gitignore"), b"*\n")?;
    }
    let is_local =
        |path: &&String| path.split('/').next().is_some_and(|top| top.eq_ignore_ascii_case(LOCAL_FOLDER));
    if let Some(path) = repo.files().iter().find(is_local) {
        bail!("git tracks {path}, which must stay local; run `git rm -r {LOCAL_FOLDER}`");
    }
    Ok(())
}

/// The number as the file's name writes it.
fn digits(path: &str, number: u64) -> String {
    let mut runs = file_stem(path).split(|c: char| !c.is_ascii_digit());
    let written = runs.find(|run| run.len() >= 3 && run.parse() == Ok(number));
    written.map_or_else(|| format!("{number:03}"), str::to_owned)
}

/// The file's name for the reader, and a digest of its path to tell it from any other.
fn distinct_name(path: &str) -> String {
    let words = file_stem(path).split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let words: Vec<_> = words.skip_while(|word| word.eq_ignore_ascii_case("adr")).collect();
    let slug: String = words.join("-").chars().take(48).collect();
    let digest: String = Digest::of(path).short().chars().take(8).collect();
    ["ADR", slug.trim_end_matches('-'), &digest]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("-")
}

fn file_stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
