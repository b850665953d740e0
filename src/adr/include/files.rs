//! Where included files are read from.

use std::cell::OnceCell;
use std::fs::File;

use crate::base::Repo;
use crate::base::tree::read_capped;

/// The files that git tracks or would track, on disk or in one of its trees.
pub trait Files {
    fn paths(&self) -> Box<dyn Iterator<Item = &str> + '_>;

    /// `None` unless `path` is one of them and a regular file.
    fn content(&self, path: &str) -> Option<Vec<u8>>;
}

/// The working tree.
impl Files for Repo {
    fn paths(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(self.files().iter().map(String::as_str))
    }

    fn content(&self, path: &str) -> Option<Vec<u8>> {
        self.files().binary_search_by(|file| file.as_str().cmp(path)).ok()?;
        regular_file(self, path)
    }
}

/// A file on disk, unless a link is on the way to it.
pub fn regular_file(repo: &Repo, path: &str) -> Option<Vec<u8>> {
    let file = repo.root().join(path);
    repo.relative(&file).ok().filter(|real| real == path && file.is_file())?;
    // As much as the gate reads, so that both come to one digest of it.
    File::open(file).and_then(read_capped).ok()
}

/// A commit. It is listed on first use.
pub struct Revision<'a> {
    repo: &'a Repo,
    name: &'a str,
    regular_files: OnceCell<Vec<String>>,
}

impl<'a> Revision<'a> {
    pub fn new(repo: &'a Repo, name: &'a str) -> Self {
        Self { repo, name, regular_files: OnceCell::new() }
    }
}

impl Files for Revision<'_> {
    fn paths(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        let files = self.regular_files.get_or_init(|| {
            let listing = self.repo.git(["ls-tree", "-r", "-z", "--end-of-options", self.name]);
            let listing = listing.unwrap_or_default();
            let regular = listing.split('\0').filter(|line| line.starts_with("100"));
            regular.filter_map(|line| Some(line.split_once('\t')?.1.to_owned())).collect()
        });
        Box::new(files.iter().map(String::as_str))
    }

    fn content(&self, path: &str) -> Option<Vec<u8>> {
        self.paths().find(|file| *file == path).and_then(|_| self.repo.file_at(self.name, path))
    }
}
