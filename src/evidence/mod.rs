//! Assignments, answers and the journal that binds them to a subject.
//! Nothing here knows what kind of work is under review.

mod assignment;
mod desk;
mod digest;
mod journal;
mod paging;
mod record;
mod schema;
pub mod signing;
mod verdict;

pub use assignment::{Assignment, Brief, Engine, Picture, Receipt, Reviewer, Submission, Usage};
pub use desk::{COORDINATING_WORDS, Desk, Posting, Ticket, is_same_name, sounds_like};
pub use digest::Digest;
pub use journal::{Entry, Journal};
pub use paging::Page;
pub use record::{OtherFormat, Predicate, Signed, Subject, seal, subjects_named, unseal};
pub use schema::{read_answer, schema_of};
pub use signing::{PublicKey, Signer, key_path};
pub use verdict::{Assurance, Outcome};
