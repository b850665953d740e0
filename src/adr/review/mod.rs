//! One ADR's review: ties the debate to the file, the repository and the stored evidence.

mod amendment;
mod artifacts;
mod assignments;
mod conclusion;
mod draft;
pub mod dropped;
mod following;
mod history;
mod inheritance;
mod lineage;
pub mod log;
mod preview;
pub mod retirement;
mod session;
mod settings;
mod subject;
mod undo;
pub mod unheard;

pub use artifacts::{Artifacts, EDITORIAL_SUFFIX, RECORD_SUFFIX, WAIVER_SUFFIX};
pub use conclusion::Conclusion;
pub use draft::as_accepted;
pub use following::debated_digest;
pub use history::History;
pub use lineage::{Earlier, Heir};
pub use log::usage_of;
pub use preview::Preview;
pub use session::{KIND, Session};
pub use settings::Settings;
pub use subject::{Subject, with_numbers_resolved};
pub use undo::{replace, undo};
