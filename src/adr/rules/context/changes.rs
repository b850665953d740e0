//! Which ADRs differ from settled history, and which the base branch has gained meanwhile.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Context as _, Result};

use crate::adr::include::Revision;
use crate::adr::{Document, Place, must_be_readable};
use crate::base::tree::Objects;
use crate::base::{Repo, Source, folder_of};

/// With more folders than this, git is asked about the whole tree, to keep its command line short.
const MOST_FOLDERS: usize = 100;

/// Counted back from `HEAD` and not from today, so that a commit always gets the same result.
const RECENT_DAYS: u64 = 90;

#[derive(Debug, Clone, Copy)]
pub enum Kept {
    InPlace,
    Renamed,
}

/// The working tree against `HEAD`, or against the commit where it left a base.
pub struct Changes<'a> {
    repo: &'a Repo,
    /// Empty for the whole tree.
    folders: BTreeSet<&'a str>,
    base: Option<&'a str>,
    since: String,
}

impl<'a> Changes<'a> {
    pub fn of(repo: &'a Repo, adrs: &'a [Document], base: Option<&'a str>) -> Result<Self> {
        let mut folders: BTreeSet<_> = adrs.iter().map(|doc| folder_of(&doc.path)).collect();
        if folders.len() > MOST_FOLDERS || folders.contains("") {
            folders.clear();
        }
        let mut since = "HEAD".to_owned();
        if let Some(base) = base {
            let fork = repo.git(["merge-base", "--end-of-options", base, "HEAD"]).with_context(|| {
                format!("cannot find where this branch left {base}; fetch that branch with its history")
            })?;
            since = fork;
        }
        Ok(Self { repo, folders, base, since })
    }

    fn git(&self, args: &[&str]) -> Result<String> {
        self.repo.git(args.iter().chain(&["--"]).chain(&self.folders))
    }

    /// The ADRs that the base has added since this branch left it, read from their names alone.
    pub fn new_on_base(&self) -> Result<Vec<Document>> {
        let Some(base) = self.base else { return Ok(Vec::new()) };
        let on_base = |filter| -> Result<Vec<Document>> {
            let paths =
                self.git(&["diff", "-z", "--no-renames", "--name-only", filter, &self.since, base])?;
            let adrs = paths.split_terminator('\0').filter(|path| must_be_readable(path, Place::Dedicated));
            Ok(adrs.map(|path| Document::parse(path, "")).collect())
        };
        // An ADR that the base has only renamed takes no new number.
        let removed = on_base("--diff-filter=D")?;
        let freed: HashSet<_> = removed.iter().map(|doc| (folder_of(&doc.path), doc.number)).collect();
        let mut added = on_base("--diff-filter=A")?;
        added.retain(|doc| !freed.contains(&(folder_of(&doc.path), doc.number)));
        Ok(added)
    }

    /// The files whose text is as committed, apart from a rename or their line ends. `None` without git, where
    /// nothing is known to have changed.
    pub fn unchanged(&self) -> Result<Option<HashMap<String, Kept>>> {
        if !self.repo.is_git() {
            return Ok(None);
        }
        let compare = ["diff", "-z", "-M", "--numstat", "--ignore-cr-at-eol", "--no-textconv", &self.since];
        let diff = match self.git(&compare) {
            // Before the first commit, everything is new.
            Err(_) if self.repo.git(["rev-list", "-1", "--ignore-missing", "HEAD"])?.is_empty() => {
                return Ok(Some(HashMap::new()));
            }
            diff => diff?,
        };
        let tracked = self.git(&["ls-files", "-z", "--cached"])?;
        let mut unchanged: HashMap<_, _> =
            tracked.split_terminator('\0').map(|path| (path.to_owned(), Kept::InPlace)).collect();
        let mut fields = diff.split_terminator('\0');
        while let Some(entry) = fields.next() {
            // A rename has no path in its entry: the old and the new one follow.
            let own = entry.splitn(3, '\t').nth(2).filter(|path| !path.is_empty());
            let path = own.or_else(|| fields.nth(1)).unwrap_or_default();
            if !entry.starts_with("0\t0\t") {
                unchanged.remove(path);
            } else if own.is_none() {
                unchanged.insert(path.to_owned(), Kept::Renamed);
            }
        }
        Ok(Some(unchanged))
    }

    /// The files that are new lately or that `HEAD` changed, each with whether it did. `None` if git cannot say.
    /// Other edits do not count, since a sweep such as a change of address touches long forgotten proposals too.
    pub fn recent(&self) -> Option<HashMap<String, bool>> {
        let head = self.repo.git(["log", "-1", "--no-show-signature", "--format=%H %ct"]).ok()?;
        let (head, time) = head.split_once(' ')?;
        let since =
            format!("--max-age={}", time.parse::<u64>().ok()?.saturating_sub(RECENT_DAYS * 24 * 60 * 60));
        let log = ["-z", "--format=/%H", "--name-status", &since, "--"];
        let paths = super::past::log(self.repo, log.iter().chain(&self.folders))?;
        let (mut recent, mut is_head) = (HashMap::new(), false);
        let mut fields = paths.split_terminator('\0').map(|field| field.trim_start_matches('\n'));
        while let Some(field) = fields.next() {
            if let Some(commit) = field.strip_prefix('/') {
                is_head = commit == head;
            } else if let Some(path) = fields.next().filter(|_| is_head || field == "A") {
                recent.entry(path.to_owned()).or_insert(is_head);
            }
        }
        Some(recent)
    }

    /// The settled texts that these changed ADRs amend.
    pub fn amended<'b>(&self, changed: impl Iterator<Item = &'b Document>) -> Vec<Document> {
        let (objects, files) = (OnceCell::new(), Revision::new(self.repo, &self.since));
        let before = |doc: &Document| {
            let objects = objects.get_or_init(|| Objects::open(self.repo)).as_ref().ok()?;
            let source = Source::decode(objects.read(&format!("{}:{}", self.since, doc.path)).ok()??).ok()?;
            Some(source.with_includes(&doc.path, &files).document(&doc.path))
                .filter(|it| doc.is_amendment_of(it))
        };
        changed.filter_map(before).collect()
    }
}
