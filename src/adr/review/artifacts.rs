//! Where the files of one ADR's review are kept.

use std::fs;

use anyhow::{Result, bail};

use crate::adr::name::around_digits;
use crate::adr::{Collection, Document, label};
use crate::base::{Digest, Repo, file_name, folder_of};
use crate::engine::local::LOCAL_FOLDER;

pub const RECORD_SUFFIX: &str = "-record.json";
pub const WAIVER_SUFFIX: &str = "-waiver.json";
pub const EDITORIAL_SUFFIX: &str = "-editorial-record.json";
const LOG_SUFFIX: &str = "-debate-log";

#[derive(Debug, Clone)]
pub struct Artifacts {
    /// The log folder and a name that is this path's alone, so that no two branches write the same record.
    stem: String,
    /// The same with the short name that people look for, such as `ADR-0005`, if no other ADR could want it.
    log_stem: String,
    local_stem: String,
}

impl Artifacts {
    pub fn of(repo: &Repo, folder: &str, collection: &Collection, doc: &Document) -> Result<Self> {
        for folder in [folder, LOCAL_FOLDER] {
            let existing = repo.root().join(folder).ancestors().find(|it| it.exists()).map(ToOwned::to_owned);
            if existing.is_some_and(|existing| repo.relative(&existing).is_err()) {
                bail!("{folder} leads out of the repository; make it a plain folder");
            }
        }
        let (stem, name) = (Self::stem(folder, &doc.path), distinct_name(&doc.path));
        let has_our_log = |short: &String| {
            let log = fs::read_to_string(repo.root().join(format!("{short}{LOG_SUFFIX}.md")));
            log.is_ok_and(|log| log.lines().next_back().is_some_and(|mark| mark.contains(&name)))
        };
        let is_shared = |other: &Document| {
            other.number == doc.number && other.path != doc.path && label(&other.path) == label(&doc.path)
        };
        let numbered = doc.number.map(|number| format!("{folder}/ADR-{}", digits(&doc.path, number)));
        let short = label(&doc.path).map(|label| format!("{folder}/{label}")).or(numbered.clone());
        let short = short.filter(|short| has_our_log(short) || !collection.adrs.iter().any(is_shared));
        let log_stem = numbered.filter(has_our_log).or(short).unwrap_or_else(|| stem.clone());
        Ok(Self { stem, log_stem, local_stem: Self::stem(LOCAL_FOLDER, &doc.path) })
    }

    /// What the names of an ADR's record and waiver start with.
    pub fn stem(folder: &str, path: &str) -> String {
        format!("{folder}/{}", distinct_name(path))
    }

    /// The stem in no folder of a record, waiver or journal, if `file` is one.
    pub fn name_in<'a>(file: &'a str, suffix: &str) -> Option<&'a str> {
        let name = file[file.rfind('/')?..].strip_suffix(suffix)?;
        (name.starts_with("/ADR") && !name.contains('.')).then_some(name)
    }

    pub fn log(&self) -> String {
        format!("{}{LOG_SUFFIX}.md", self.log_stem)
    }

    /// Where a log goes that Assize did not write.
    pub fn earlier_log(&self, serial: usize) -> String {
        format!("{}{LOG_SUFFIX}-{serial}.md", self.log_stem)
    }

    pub fn record(&self) -> String {
        format!("{}{RECORD_SUFFIX}", self.stem)
    }

    /// One for each text, so that a small change stays a small diff.
    pub fn editorial_record(&self, text: &Digest) -> String {
        format!("{}{}", self.stem, Self::editorial_ending(text))
    }

    pub fn editorial_ending(text: &Digest) -> String {
        format!(".{:.8}{EDITORIAL_SUFFIX}", text.short())
    }

    pub fn editorial_journal(&self, base: &Digest, text: &Digest) -> String {
        format!("{}.{:.8}-{:.8}.jsonl", self.local_stem, base.short(), text.short())
    }

    /// Those of all its texts.
    pub fn editorial_records(&self, repo: &Repo) -> Vec<String> {
        self.all_editorial_records(repo).filter(|file| file.starts_with(&self.stem)).collect()
    }

    pub fn has_editorial_under_another_number(&self, repo: &Repo) -> bool {
        // What stands between the number and the digest of the path.
        fn title(file: &str) -> Option<&str> {
            Some(around_digits(file_name(file).split('.').next()?).2.rsplit_once('-')?.0)
        }
        self.all_editorial_records(repo)
            .any(|file| !file.starts_with(&self.stem) && title(&file) == title(&self.stem))
    }

    pub fn all_editorial_records(&self, repo: &Repo) -> impl Iterator<Item = String> {
        let files = fs::read_dir(repo.root().join(self.folder())).into_iter().flatten().flatten();
        let files = files.map(|file| format!("{}/{}", self.folder(), file.file_name().display()));
        files.filter(|file| file.ends_with(EDITORIAL_SUFFIX))
    }

    pub fn folder(&self) -> &str {
        folder_of(&self.stem)
    }

    pub fn waiver(&self) -> String {
        format!("{}{WAIVER_SUFFIX}", self.stem)
    }

    pub fn patch(&self) -> String {
        format!("{}-edits.patch", self.log_stem)
    }

    /// For a patch that quotes a credential, and so must not be committed.
    pub fn local_patch(&self) -> String {
        format!("{}.patch", self.local_stem)
    }

    pub fn journal(&self) -> String {
        format!("{}.jsonl", self.local_stem)
    }

    /// The name that its files in the local folder start with.
    pub fn name(&self) -> String {
        crate::base::file_name(&self.local_stem).to_owned()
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
        vec![
            format!("{}{LOG_SUFFIX}", self.log_stem),
            self.record(),
            self.patch(),
            format!("{LOCAL_FOLDER}/"),
        ]
    }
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
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
