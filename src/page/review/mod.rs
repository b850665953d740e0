//! The review of a pack's tiles. `verdict` and `plan` do no I/O; `case` and `session` bind them to the pack and its journal.

mod answer;
mod brief;
mod case;
pub mod delegated;
mod edit;
mod engine;
mod event;
mod glyphs;
mod history;
mod judge;
mod memory;
mod mirror;
mod models;
mod plan;
mod request;
mod session;
mod share;
mod subject;
#[cfg(test)]
mod tests;
mod verdict;
mod viewing;
mod waiver;

pub use case::{Case, assess, conclude};
pub use edit::{add_finding, add_review, dispose};
pub use judge::{Judged, judge};
pub use models::TileModels;
pub use request::Request;
pub use subject::{Source, Subject, Tile};
pub use verdict::{Covered, Listed, State, Verdict};
pub use waiver::waive;
