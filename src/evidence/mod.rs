//! Assignments, answers and the journal that binds them to a subject.
//! Nothing here knows what kind of work is under review.

mod assignment;
mod digest;
mod journal;
mod record;
mod schema;
mod signing;
mod verdict;

pub use assignment::{Assignment, Brief, Engine, Receipt, Reviewer, Submission, Usage};
pub use digest::Digest;
pub use journal::{Entry, Journal};
pub use record::{Predicate, Signed, Subject, seal, unseal};
pub use schema::{read_answer, schema_of};
pub use signing::{PublicKey, Signer};
pub use verdict::{Assurance, Outcome};
