//! Architecture Decision Records: finding, reading, editing and checking them.

mod document;
mod terms;

pub use document::{Document, Field, Format, Link, Meaning, Note, NoteKind, Reference, Section, Status};
pub use terms::{Priority, Seat};
