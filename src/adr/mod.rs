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
pub mod rules;
mod source;
mod terms;

pub use collection::Collection;
pub use discovery::{
    Place, Settings, Watched, inside_root, is_record, is_record_folder, may_be_record, must_be_readable,
};
pub use document::{Document, Field, Format, Link, Meaning, Note, NoteKind, Reference, Section, Status};
pub use edit::{paragraph_edit, status_edits};
pub use encoding::decode;
pub use source::{Edit, Source, Unreadable, content_digest};
pub use terms::{Priority, Seat};
