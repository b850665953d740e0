//! One ADR's review: ties the debate to the file, the repository and the stored evidence.

mod artifacts;
mod conclusion;
pub mod delegated;
mod draft;
mod engine;
mod following;
pub mod lone;
mod preview;
mod record;
mod request;
mod session;
mod settings;
mod status;
mod subject;
mod undo;

pub use artifacts::{Artifacts, RECORD_SUFFIX, WAIVER_SUFFIX};
pub use conclusion::Conclusion;
pub use draft::as_accepted;
pub use preview::Preview;
pub use record::Record;
pub use request::{Request, Seating, reply};
pub use session::{Session, seats};
pub use settings::Settings;
pub use status::status;
pub use subject::{Subject, with_numbers_resolved};
pub use undo::undo;
