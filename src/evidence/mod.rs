//! Assignments, answers and the journal that binds them to a subject.
//! Nothing here knows what kind of work is under review.

mod assignment;
mod digest;
mod verdict;

pub use assignment::{Assignment, Brief, Engine, Receipt, Reviewer, Submission, Usage};
pub use digest::Digest;
pub use verdict::{Assurance, Outcome};
