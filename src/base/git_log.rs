//! The commits that touched a path.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::repo::Repo;
use super::secrets::Masker;
use super::text::summary;

const SUBJECT_BYTES: usize = 160;
pub const SHALLOW: &str = "the clone is shallow; `git fetch --unshallow` brings the older commits";

pub enum Scope<'a> {
    /// Followed through renames.
    File(&'a str),
    /// The empty path is the whole repository.
    Folder(&'a str),
}

#[derive(Default)]
pub struct Log {
    pub commits: Vec<Commit>,
    /// Whether the log ran into the edge of a shallow clone.
    pub is_shallow: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    /// The author's date, as `YYYY-MM-DD`.
    pub date: String,
    pub subject: String,
}

/// The newest commits. An error does not repeat git's words, which may hold this machine's paths.
pub fn log(repo: &Repo, scope: &Scope, limit: usize, masker: &Masker) -> Result<Log, String> {
    if !repo.is_git() {
        return Err("this folder is not a git repository".to_owned());
    }
    let count = format!("--max-count={limit}");
    // `--ignore-missing` lets a branch with no commit yet give an empty log.
    let mut args =
        vec!["log", "--no-show-signature", "--no-color", "--encoding=UTF-8", "--ignore-missing", &count];
    args.extend(["--format=%x00%H%n%P%n%as%n%s", "HEAD"]);
    match *scope {
        Scope::File(path) => args.extend(["--follow", "--name-status", "--", path]),
        Scope::Folder("") => args.push("--"),
        Scope::Folder(path) => args.extend(["--", path]),
    }
    let output = repo.git(args).map_err(|_| "git could not read the history; run `git log` to see why")?;
    let mut log = Log::default();
    for entry in output.split('\0').skip(1) {
        let mut lines = entry.split('\n');
        let [id, parents, date, subject] = std::array::from_fn(|_| lines.next().unwrap_or_default());
        // The oldest commit of a shallow clone seems to have made every file.
        if parents.is_empty() && repo.is_shallow() {
            log.is_shallow = true;
            break;
        }
        log.commits.push(Commit {
            id: id.chars().take(12).collect(),
            date: date.to_owned(),
            subject: summary(&masker.mask(subject), SUBJECT_BYTES),
        });
        // git follows copies too, but a template's past is not the ADR's.
        if lines.any(|change| change.starts_with('C')) {
            break;
        }
    }
    Ok(log)
}
