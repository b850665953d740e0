//! Architecture Decision Records: finding, reading, editing and checking them.

pub mod appendix;
mod collection;
pub mod conversion;
mod discovery;
mod document;
mod edit;
mod encoding;
pub mod include;
#[cfg(test)]
mod invariants;
mod name;
mod read;
mod recognition;
pub mod rules;
mod source;
mod terms;
mod wording;

pub use collection::{Collection, candidates};
pub use discovery::{Place, Settings, Watched, folder_of, inside_root};
pub use document::{Document, Field, Format, Link, Meaning, Note, NoteKind, Reference, Section, Status};
pub use edit::{paragraph_edit, status_edits};
pub use encoding::decode;
pub use name::is_padded;
pub use recognition::{
    continues_records, is_document, is_numbered, is_record, may_be_record, must_be_readable, says_decision,
};
pub use source::{Edit, Source, Unreadable, content_digest};
pub use terms::{Priority, Seat};
pub use wording::{Boilerplate, Wording};
