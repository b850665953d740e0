//! An ADR's prose, interpreted for the rules.

mod adr;
mod citations;
mod claims;
mod cue;
mod options;
mod passages;
mod words;

pub use adr::Prose;
pub use citations::{Citation, is_identifier, names_in};
pub use claims::{Claim, names_an_owner};
pub use cue::Cue;
pub use options::{Choice, Listing};
pub use passages::{Passage, lines};
pub use words::{Words, word_count};
