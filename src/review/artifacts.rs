//! Where the files of one ADR's review are kept.

use std::fs;

use anyhow::{Result, bail};

use super::record;
use super::settings::LogFolder;
use crate::adr::{Collection, Document};
use crate::evidence::Digest;
use crate::files::write_atomically;
use crate::repo::Repo;

/// Holds what stays on this machine: journals in progress, and originals for `undo`.
pub const LOCAL_FOLDER: &str = ".assize";
pub const RECORD_SUFFIX: &str = "-record.json";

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
        let unique = distinct_name(&doc.path);
        let local_stem = format!("{LOCAL_FOLDER}/{unique}");
        let long = Self { stem: format!("{folder}/{unique}"), local_stem: local_stem.clone() };
        let Some(number) = doc.number.filter(|_| !repo.root().join(long.record()).exists()) else {
            return Ok(long);
        };
        let short = Self { stem: format!("{folder}/ADR-{}", digits(&doc.path, number)), local_stem };
        let is_ours = match record::owner(&repo.root().join(short.record())) {
            Some(owner) if owner == doc.path => true,
            Some(owner) if repo.root().join(&owner).exists() => false,
            _ => !collection.records.iter().any(|other| other.number == doc.number && other.path != doc.path),
        };
        Ok(if is_ours { short } else { long })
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
