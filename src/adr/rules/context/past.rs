//! What git remembers of files that are gone.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::Path;
use std::process::Stdio;

use crate::adr::Document;
use crate::base::{Repo, file_name, folder_of};

/// Keeps the cost bounded in a very long history.
const MOST_COMMITS: &str = "--max-count=10000";

#[derive(Debug, Clone)]
pub struct Deletion {
    pub path: String,
    /// `None` if it is not committed yet.
    pub commit: Option<String>,
    /// Counts the commits back from the working tree.
    age: usize,
}

#[derive(Debug, Default)]
pub struct Past {
    /// The last deletion of each file, and in each folder, by its name.
    deleted: HashMap<String, HashMap<String, Deletion>>,
    /// The age of the first commit with a document of this name.
    added: HashMap<String, usize>,
    oldest: usize,
}

impl Past {
    pub fn of(repo: &Repo) -> Self {
        let mut past = Self::default();
        let uncommitted =
            repo.git(["diff", "-z", "--no-renames", "--name-only", "--diff-filter=D", "HEAD", "--"]);
        uncommitted.unwrap_or_default().split_terminator('\0').for_each(|path| past.delete(path, None));
        let log = log(repo, ["-z", "--format=%h", "--name-status", "--diff-filter=AD", MOST_COMMITS, "--"]);
        let mut fields = log.iter().flat_map(|log| log.split_terminator('\0'));
        let mut commit = None;
        while let Some(field) = fields.next() {
            match field.trim() {
                "D" => past.delete(fields.next().unwrap_or_default(), commit),
                "A" => {
                    let path = fields.next().filter(|path| crate::adr::is_document(path));
                    past.added.extend(path.map(|path| (own_name(path).to_owned(), past.oldest)));
                }
                hash => (commit, past.oldest) = (Some(hash), past.oldest + 1),
            }
        }
        past
    }

    fn delete(&mut self, mut path: &str, commit: Option<&str>) {
        while !path.is_empty() {
            let namesakes = self.deleted.entry(file_name(path).to_owned()).or_default();
            if namesakes.contains_key(path) {
                return;
            }
            let deletion =
                Deletion { path: path.to_owned(), commit: commit.map(str::to_owned), age: self.oldest };
            namesakes.insert(path.to_owned(), deletion);
            path = folder_of(path);
        }
    }

    /// The last deletion of a path that ends like `cited`, if that came after the ADR was written.
    pub fn deleted_since(&self, doc: &Document, cited: &str) -> Option<&Deletion> {
        let namesakes = self.deleted.get(file_name(cited))?.values();
        let last = namesakes
            .filter(|it| Path::new(&it.path).ends_with(cited))
            .min_by_key(|it| (it.age, &it.path))?;
        (last.age < *self.added.get(own_name(&doc.path))?).then_some(last)
    }

    /// Whether the history is too short to tell what the ADR has outlived, as in a shallow clone.
    pub fn begins_with(&self, doc: &Document) -> bool {
        self.oldest == 0 || self.added.get(own_name(&doc.path)) == Some(&self.oldest)
    }
}

/// What one commit did beside deleting. Asked of few, since finding renames takes reading the files.
#[derive(Debug, Default)]
pub struct Commit {
    /// The new path by the old.
    pub renamed: HashMap<String, String>,
    pub added: Vec<String>,
}

impl Commit {
    pub fn read(repo: &Repo, hash: &str) -> Option<Self> {
        let log = log(repo, ["-1", "-z", "--format=", "--name-status", "-M", hash, "--"])?;
        let (mut fields, mut commit) = (log.split_terminator('\0'), Self::default());
        while let (Some(status), Some(path)) = (fields.next(), fields.next().map(str::to_owned)) {
            match status.trim().chars().next() {
                Some('R') => _ = commit.renamed.insert(path, fields.next()?.to_owned()),
                Some('A') => commit.added.push(path),
                _ => {}
            }
        }
        Some(commit)
    }
}

/// It survives a move to another folder.
fn own_name(path: &str) -> &str {
    crate::adr::name::stem(path)
}

/// What each commit of the main line changed, whatever the user's settings for `git log`.
pub fn log(repo: &Repo, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Option<String> {
    let mut git = repo.is_git().then(|| repo.git_command())?;
    git.args(["-c", "log.follow=false", "log", "--first-parent", "-m", "--root", "--no-renames"]);
    // A partial clone would otherwise download the trees that it lacks.
    git.args(["--no-show-signature", "--no-color"]).args(args).env("GIT_NO_LAZY_FETCH", "1");
    let output = git.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}
