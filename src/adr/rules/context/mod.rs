//! What lies around an ADR: the other ADRs and the repository's files.

mod adrs;
mod changes;
mod elsewhere;
mod past;
mod serial;
mod target;
mod tree;

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use super::prose::{Citation, Prose};
use crate::adr::{Collection, Document};
use crate::base::{Repo, file_name};
pub use adrs::Adrs;
pub use changes::{Changes, Kept};
pub use serial::Serial;
pub use target::{Target, join};
pub use tree::{Contents, Tree};

pub struct Context<'a> {
    pub adrs: Adrs<'a>,
    pub tree: Tree<'a>,
    elsewhere: OnceLock<HashSet<u64>>,
}

impl<'a> Context<'a> {
    /// `standing_in` join the collection, each in place of the ADR at its path.
    pub fn new(
        repo: &'a Repo,
        collection: &'a Collection,
        standing_in: impl Iterator<Item = &'a Document> + Clone,
        new_on_base: &'a [Document],
    ) -> Self {
        let replaced: HashSet<_> = standing_in.clone().map(|doc| &doc.path).collect();
        let kept = collection.adrs.iter().filter(|doc| !replaced.contains(&doc.path));
        let unreadable = collection.unreadable.iter().map(|(path, _)| path.as_str());
        Self {
            adrs: Adrs::new(kept.chain(standing_in).collect(), new_on_base, unreadable),
            tree: Tree::new(repo),
            elsewhere: OnceLock::new(),
        }
    }

    /// The path and contents of the one file that a citation can mean.
    pub fn cited(&self, adr: &Prose, citation: &Citation) -> Option<(String, Arc<Contents>)> {
        let [path] = <[String; 1]>::try_from(self.tree.locate(&citation.path, &adr.doc.path)).ok()?;
        self.tree.contents(&path).map(|contents| (path, contents))
    }

    /// Those of `symbols` that some file names, other than the ADRs and the reviews that quote them.
    pub fn symbols_in_code(&self, symbols: &HashSet<&str>) -> HashSet<String> {
        self.tree.search(symbols, |path| !self.quotes_adrs(path))
    }

    fn quotes_adrs(&self, path: &str) -> bool {
        self.adrs.at(path).is_some()
            || file_name(path).starts_with("ADR-")
            || path.starts_with(".agents/critique/")
    }

    /// Whether a record of this number exists outside the collection.
    pub fn is_kept_elsewhere(&self, number: u64) -> bool {
        self.elsewhere.get_or_init(|| elsewhere::numbers(self)).contains(&number)
    }
}
