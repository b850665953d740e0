//! What lies around a record: the other records and the repository's files.

mod changes;
mod records;
mod serial;
mod target;
mod tree;

use std::collections::HashSet;
use std::sync::Arc;

pub use changes::Changes;
pub use records::Records;
pub use serial::Serial;
pub use target::{Target, folder_of, join, name_of};
pub use tree::{Contents, Tree};

use super::reading::{Citation, Record};
use crate::adr::{Collection, Document};
use crate::repo::Repo;

pub struct Surroundings<'a> {
    pub records: Records<'a>,
    pub tree: Tree<'a>,
}

impl<'a> Surroundings<'a> {
    /// `standing_in` join the collection, each in place of the record at its path.
    pub fn new(
        repo: &'a Repo,
        collection: &'a Collection,
        standing_in: impl Iterator<Item = &'a Document> + Clone,
        new_on_base: &'a [Document],
    ) -> Self {
        let replaced: HashSet<_> = standing_in.clone().map(|doc| &doc.path).collect();
        let kept = collection.records.iter().filter(|doc| !replaced.contains(&doc.path));
        let unreadable = collection.unreadable.iter().map(|(path, _)| path.as_str());
        Self {
            records: Records::new(kept.chain(standing_in).collect(), new_on_base, unreadable),
            tree: Tree::new(repo),
        }
    }

    /// The path and contents of the one file that a citation can mean.
    pub fn cited(&self, record: &Record, citation: &Citation) -> Option<(String, Arc<Contents>)> {
        let [path] = <[String; 1]>::try_from(self.tree.locate(&citation.path, &record.doc.path)).ok()?;
        self.tree.contents(&path).map(|contents| (path, contents))
    }

    /// Those of `symbols` that some file names, other than the records and the reviews that quote them.
    pub fn symbols_in_code(&self, symbols: &HashSet<&str>) -> HashSet<String> {
        let quotes_records = |path: &str| {
            let name = path.rsplit('/').next().unwrap_or(path);
            self.records.at(path).is_some()
                || name.starts_with("ADR-")
                || path.starts_with(".agents/critique/")
        };
        self.tree.search(symbols, |path| !quotes_records(path))
    }
}
