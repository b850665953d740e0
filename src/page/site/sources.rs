//! The files that a site is made from, named by one digest that is the same in a commit, the index and a checkout.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::Settings;
use crate::base::patterns::Patterns;
use crate::base::{CONFIG_FILE, Digest, Repo, folder_of, inside_root};
use crate::engine::is_evidence;

/// Well within any system's limit on a command line.
const FILES_AT_ONCE: usize = 100;
const STAGED: [&str; 3] = ["ls-files", "--stage", "-z"];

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
        !is_evidence(folder_of(&self.records), path) && path != CONFIG_FILE && self.patterns.matches(path)
    }

    pub fn digest(&self, repo: &Repo, at: At) -> Result<Digest> {
        let listed = self.list(repo, at)?.into_iter().map(|(path, blob)| format!("{blob} {path}\0"));
        Ok(Digest::of(String::from_iter(listed)))
    }

    /// Git's id for each file's content, or for a submodule's commit.
    pub fn list(&self, repo: &Repo, at: At) -> Result<BTreeMap<String, String>> {
        let (listing, column) = match at {
            At::Revision(revision) => (repo.git(["ls-tree", "-r", "-z", "--end-of-options", revision])?, 2),
            At::Index => (repo.git(STAGED)?, 1),
            At::Disk => (self.as_if_staged(repo)?, 1),
        };
        let entry = |line: &str| {
            let (about, path) = line.split_once('\t').filter(|(_, path)| self.has(path))?;
            Some((path.to_owned(), about.split(' ').nth(column)?.to_owned()))
        };
        Ok(listing.split_terminator('\0').filter_map(entry).collect())
    }

    /// By git itself, in a copy of the index, so that line ends and filters are treated as in a commit.
    fn as_if_staged(&self, repo: &Repo) -> Result<String> {
        let changed = repo.git(["ls-files", "-z", "--modified", "--others", "--exclude-standard"])?;
        // A slash ends another repository that lies in this one.
        let mut changed: Vec<_> =
            changed.split_terminator('\0').filter(|it| !it.ends_with('/') && self.has(it)).collect();
        if changed.is_empty() {
            return repo.git(STAGED);
        }
        // What is gone goes first, to make way for a file or a folder of its name.
        changed.sort_by_cached_key(|it| repo.root().join(it).symlink_metadata().is_ok_and(|it| !it.is_dir()));
        let (index, scratch) =
            (repo.root().join(repo.git(["rev-parse", "--git-path", "index"])?), tempfile::tempdir()?);
        let copy = scratch.path().join("index");
        if let Ok(about) = fs::metadata(&index) {
            fs::copy(&index, &copy)?;
            // Git distrusts an entry that is as new as the index.
            fs::File::options().write(true).open(&copy)?.set_modified(about.modified()?)?;
        }
        let git = |args: &[&str]| {
            let mut git = repo.git_command();
            let git =
                git.env("GIT_INDEX_FILE", &copy).args(["-c", "core.splitIndex=false"]).args(args).output()?;
            ensure!(git.status.success(), "git failed: {}", String::from_utf8_lossy(&git.stderr).trim());
            Ok(String::from_utf8_lossy(&git.stdout).into_owned())
        };
        for paths in changed.chunks(FILES_AT_ONCE) {
            git(&[&["update-index", "--add", "--remove", "--replace", "--info-only", "--"], paths].concat())?;
        }
        git(&STAGED)
    }

    /// A source that is a link to a file of the repository which is none, with that file.
    pub fn stray_link(&self, repo: &Repo) -> Option<(String, String)> {
        let links = repo.files().iter().filter(|path| self.has(path) && repo.root().join(path).is_symlink());
        links.into_iter().find_map(|link| {
            let target = repo.relative(&dunce::canonicalize(repo.root().join(link)).ok()?).ok()?;
            let mut files = repo.files().iter().filter(|path| Path::new(path).starts_with(&target));
            files.any(|path| !self.has(path)).then(|| (link.clone(), target))
        })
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
