//! The life cycle of a review: open, assign, accept an answer, conclude, seal a record, waive, and verify for the gate.
//! A subject supplies its events, its verdict and its views. Nothing here knows what kind of work is under review.

mod assignment;
pub mod delegation;
mod finding;
pub mod gate;
mod journal;
pub mod local;
pub mod models;
mod next;
pub mod output;
mod paging;
mod policy;
pub mod progress;
mod record;
mod review;
mod schema;
mod seal;
pub mod signing;
mod statement;
mod tickets;
mod toolbox;
mod verdict;
mod waiver;

pub use assignment::{Assignment, Assignments, Brief, Picture, Receipt, Reviewer, Submission, Usage};
pub use finding::{Finding, Location, Priority, Region};
pub use journal::{Breach, Entry, Journal, Lock, PATIENCE, Replay};
pub use models::TileModels;
pub(crate) use next::step;
pub use next::{Command, Step};
pub use output::Output;
pub use paging::Part;
pub use policy::Policy;
pub use progress::Progress;
pub use record::{ATTRIBUTES, Record, Recorded, is_evidence};
pub use review::{COORDINATOR, Driver, Options, Posting, Review, Seating, hold};
pub use schema::{read_answer, schema_of};
pub use signing::{PublicKey, Signer, key_path};
pub use statement::{OtherFormat, Signed, Subject, seal, subjects_named, unseal};
pub use tickets::{COORDINATING_WORDS, is_same_name, sounds_like};
pub use toolbox::{NoTools, ToolSpec, Toolbox, Workspace};
pub use verdict::{Assurance, Outcome};
pub use waiver::{Waiver, Waivers};
