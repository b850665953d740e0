//! The files that a site is made from, named by one digest that is the same in a commit, the index and a checkout.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::Settings;
use crate::base::patterns::Patterns;
use crate::base::{CONFIG_FILE, Digest, Repo, folder_of, inside_root};

/// Well within any system's limit on a command line.
const FILES_AT_ONCE: usize = 100;
/// What a debate leaves in the log folder.
const EVIDENCE: [&str; 4] = ["-record.json", "-waiver.json", "-debate-log", "-edits.patch"];

#[derive(Clone, Copy)]
pub enum At<'a> {
    Revision(&'a str),
    Index,
    Disk,
}

pub struct Sources {
    patterns: Patterns,
    records: String,
}

impl Settings {
    pub fn source_patterns(&self) -> Vec<String> {
        let folder = self.folder.as_deref().filter(|_| self.command.is_empty()).and_then(inside_root);
        match folder.filter(|folder| !folder.is_empty()) {
            _ if !self.sources.is_empty() => self.sources.clone(),
            Some(folder) => vec![format!("/{}", glob::Pattern::escape(&folder))],
            None => vec!["*".into()],
        }
    }
}

impl Sources {
    pub fn new(patterns: &[String], records: &str) -> Self {
        Self { patterns: Patterns::new(patterns), records: records.to_owned() }
    }

    pub fn has(&self, path: &str) -> bool {
        let is_evidence = folder_of(path) == self.records
            || (folder_of(path) == folder_of(&self.records) && EVIDENCE.iter().any(|it| path.contains(it)));
        !is_evidence && path != CONFIG_FILE && self.patterns.matches(path)
    }

    pub fn digest(&self, repo: &Repo, at: At) -> Result<Digest> {
        let listed = self.list(repo, at)?.into_iter().map(|(path, blob)| format!("{blob} {path}\0"));
        Ok(Digest::of(String::from_iter(listed)))
    }

    /// Git's id for each file's content, or for a submodule's commit.
    pub fn list(&self, repo: &Repo, at: At) -> Result<BTreeMap<String, String>> {
        let (listing, column) = match at {
            At::Revision(revision) => (repo.git(["ls-tree", "-r", "-z", "--end-of-options", revision])?, 2),
            At::Index | At::Disk => (repo.git(["ls-files", "--stage", "-z"])?, 1),
        };
        let entry = |line: &str| {
            let (about, path) = line.split_once('\t').filter(|(_, path)| self.has(path))?;
            Some((path.to_owned(), about.split(' ').nth(column)?.to_owned()))
        };
        let mut files: BTreeMap<_, _> = listing.split_terminator('\0').filter_map(entry).collect();
        if !matches!(at, At::Disk) {
            return Ok(files);
        }
        let changed = repo.git(["ls-files", "-z", "--modified", "--others", "--exclude-standard"])?;
        let mut plain = Vec::new();
        for path in
            changed.split_terminator('\0').map(|it| it.trim_end_matches('/')).filter(|it| self.has(it))
        {
            files.remove(path);
            let file = repo.root().join(path);
            let id = match fs::symlink_metadata(&file) {
                Ok(found) if found.is_symlink() => {
                    let target = tempfile::NamedTempFile::new()?;
                    fs::write(&target, fs::read_link(file)?.into_os_string().into_encoded_bytes())?;
                    Some(repo.git(["hash-object", "--no-filters", &target.path().to_string_lossy()])?)
                }
                Ok(found) if found.is_file() => {
                    plain.push(path);
                    None
                }
                Ok(_) if file.join(".git").exists() => repo.git(["-C", path, "rev-parse", "HEAD"]).ok(),
                _ => None,
            };
            files.extend(id.map(|id| (path.to_owned(), id)));
        }
        for paths in plain.chunks(FILES_AT_ONCE) {
            let ids = repo.git([&["hash-object", "--"], paths].concat())?;
            files.extend(paths.iter().zip(ids.lines()).map(|(path, id)| (path.to_string(), id.to_owned())));
        }
        Ok(files)
    }
}

/// Changes whenever a file in the folder does. It is for a site that leaves no record.
pub fn folder_stamp(folder: &Path) -> Digest {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).sort_by_file_path(Path::cmp);
    let files = walk.filter_entry(|it| it.file_name() != "node_modules").build().flatten();
    let stamps = files.filter_map(|file| {
        let about = file.metadata().ok().filter(|about| about.is_file())?;
        Some(format!("{:?}", (file.path(), about.len(), about.modified().ok())))
    });
    Digest::of(String::from_iter(stamps))
}
