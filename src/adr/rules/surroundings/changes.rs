//! Which records differ from settled history, and which the base branch has gained meanwhile.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Context as _, Result};

use super::folder_of;
use crate::adr::{Document, Place, may_be_record};
use crate::repo::Repo;

/// With more folders than this, git is asked about the whole tree, to keep its command line short.
const MOST_FOLDERS: usize = 100;

#[derive(Debug, Default)]
pub struct Changes {
    /// The files whose text is as committed. `None` without git, where nothing is known to have changed.
    settled: Option<HashSet<String>>,
    /// Files that the base has added since this branch left it, read from their names alone.
    pub new_on_base: Vec<Document>,
}

impl Changes {
    /// The working tree against `HEAD`, or against the commit where it left `base`.
    pub fn of(repo: &Repo, records: &[Document], base: Option<&str>) -> Result<Self> {
        let folders: BTreeSet<_> = records.iter().map(|doc| folder_of(&doc.path)).collect();
        let is_narrow = folders.len() <= MOST_FOLDERS && !folders.contains("");
        let git = |args: &[&str]| -> Result<String> {
            let limits = folders.iter().filter(|_| is_narrow);
            Ok(String::from_utf8_lossy(&repo.git(args.iter().chain(&["--"]).chain(limits))?).into_owned())
        };
        let Some(base) = base else {
            let has_history = || repo.git(["rev-parse", "--verify", "HEAD"]).is_ok();
            let settled = match settled_since("HEAD", git) {
                _ if !repo.is_git() => None,
                Err(_) if !has_history() => Some(HashSet::new()),
                settled => Some(settled?),
            };
            return Ok(Self { settled, new_on_base: Vec::new() });
        };
        let fork = repo.git(["merge-base", "--end-of-options", base, "HEAD"]).with_context(|| {
            format!("cannot find where this branch left {base}; fetch that branch with its history")
        })?;
        let fork = String::from_utf8_lossy(&fork);
        let on_base = |filter| -> Result<Vec<Document>> {
            let paths = git(&["diff", "-z", "--no-renames", "--name-only", filter, fork.trim(), base])?;
            let records = paths.split_terminator('\0').filter(|path| may_be_record(path, Place::Dedicated));
            Ok(records.map(|path| Document::parse(path, "")).collect())
        };
        // A record that the base has only renamed takes no new number.
        let removed = on_base("--diff-filter=D")?;
        let freed: HashSet<_> = removed.iter().map(|doc| (folder_of(&doc.path), doc.number)).collect();
        let mut new_on_base = on_base("--diff-filter=A")?;
        new_on_base.retain(|doc| !freed.contains(&(folder_of(&doc.path), doc.number)));
        Ok(Self { settled: Some(settled_since(fork.trim(), git)?), new_on_base })
    }

    pub fn include(&self, path: &str) -> bool {
        self.settled.as_ref().is_some_and(|settled| !settled.contains(path))
    }
}

/// A file that was only renamed, or whose line ends alone differ, is still settled.
fn settled_since(commit: &str, git: impl Fn(&[&str]) -> Result<String> + Sync) -> Result<HashSet<String>> {
    let (tracked, diff) = rayon::join(
        || git(&["ls-files", "-z", "--cached"]),
        || {
            git(&[
                "diff",
                "-z",
                "-M",
                "--numstat",
                "--ignore-cr-at-eol",
                "--no-ext-diff",
                "--no-textconv",
                commit,
            ])
        },
    );
    let (tracked, diff) = (tracked?, diff?);
    let mut settled: HashSet<_> = tracked.split_terminator('\0').map(str::to_owned).collect();
    let mut fields = diff.split_terminator('\0');
    while let Some(entry) = fields.next() {
        // A rename has no path in its entry: the old and the new one follow.
        let path = entry.splitn(3, '\t').nth(2).filter(|path| !path.is_empty()).or_else(|| fields.nth(1));
        if !entry.starts_with("0\t0\t") {
            settled.remove(path.unwrap_or_default());
        }
    }
    Ok(settled)
}
