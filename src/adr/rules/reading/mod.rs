//! A record's prose, interpreted for the rules.

mod citations;
mod claims;
mod cue;
mod options;
mod passages;
mod record;
mod words;

pub use citations::{Citation, is_identifier};
pub use claims::Claim;
pub use cue::Cue;
pub use options::{Choice, Listing};
pub use passages::{Passage, lines};
pub use record::Record;
pub use words::{Words, word_count};
