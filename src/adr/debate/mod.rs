//! The six-reviewer debate as a state machine. Nothing here does I/O.

pub mod answer;
mod ballot;
mod brief;
mod checklist;
mod event;
mod finding;
mod merge;
mod quick;
mod resolution;
mod ruling;
mod schedule;
mod state;
mod summary;
mod tally;
mod vet;

#[cfg(test)]
mod tests;

pub use event::{Amended, Answer, Answered, Check, Event, MAX_ROUNDS, Referral, Terms, Text};
pub use finding::{Claim, Concern, Remark, State};
pub use resolution::SPLIT;
pub use schedule::{Standing, Task};
pub use state::{Debate, Round};
pub use summary::Summary;
pub use vet::{Verifier, is_filler};
