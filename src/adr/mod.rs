//! Architecture Decision Records: finding, reading, checking, debating and gating them.

mod collection;
mod config;
pub mod conversion;
pub mod debate;
mod discovery;
mod document;
mod edit;
pub mod editorial;
pub mod gate;
pub mod include;
#[cfg(test)]
mod invariants;
mod name;
pub mod new;
mod read;
mod recognition;
mod renumbering;
pub mod research;
pub mod review;
pub mod rules;
mod scope;
mod seat;
pub mod views;
mod wording;

pub use collection::{Collection, candidates};
pub use config::AdrConfig;
pub use discovery::{Place, Settings, Watched};
pub use document::{Document, Field, Format, Link, Meaning, Note, NoteKind, Reference, Section, Status};
pub use edit::{paragraph_edit, status_edits};
pub use name::{is_padded, label, number};
pub use recognition::{
    continues_adrs, is_adr, is_document, is_numbered, may_be_adr, must_be_readable, says_decision,
};
pub use scope::declared_scope;
pub use seat::{REVISER, Seat};
pub use wording::{Boilerplate, Wording};
