//! The review of a pack's tiles. `history`, `verdict` and `plan` do no I/O; `session` binds them to the pack.

mod answer;
mod assignments;
mod brief;
pub mod declared;
mod edit;
pub(super) mod event;
mod glyphs;
mod history;
mod judge;
mod memory;
mod panel;
mod parts;
mod plan;
mod session;
mod share;
pub(super) mod subject;
#[cfg(test)]
mod tests;
pub(super) mod verdict;
mod viewing;
pub(super) mod waiver;

pub use edit::{add_finding, add_review, dispose};
pub use judge::{JudgeRequest, Judged, judge};
pub use memory::Memory;
pub use panel::panel;
pub use session::{KIND, Session, name_of};
pub use subject::{Source, Subject, Tile};
pub use verdict::{Covered, Listed, State, Verdict};
pub use waiver::waive;
