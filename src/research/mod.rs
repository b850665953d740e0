//! What reviewers learn beyond the record's text: related work, and the repository itself.

mod findings;

pub use findings::{Commit, Item, RelatedAdr, Research, Search};
