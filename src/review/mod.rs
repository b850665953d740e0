//! One ADR's review: ties the debate to the file, the repository and the stored evidence.

mod artifacts;
mod conclusion;
mod draft;
mod preview;
mod record;
mod session;
mod settings;
mod subject;
mod undo;

pub use conclusion::Conclusion;
pub use preview::Preview;
pub use session::{Options, Session, seats};
pub use settings::Settings;
pub use subject::Subject;
pub use undo::undo;
