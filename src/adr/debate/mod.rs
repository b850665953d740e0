//! The six-reviewer debate as a state machine. Nothing here does I/O.

pub mod answer;
mod ballot;
mod brief;
mod event;
mod finding;
mod resolution;
mod ruling;
mod schedule;
mod state;
mod tally;
mod vet;

#[cfg(test)]
mod tests;

pub use brief::{GENERALIST, GENERALIST_TASK};
pub use event::{Amended, Answer, Answered, Check, Event, MAX_ROUNDS, Terms, Text};
pub use finding::{Claim, Concern, Remark, State};
pub use resolution::SPLIT;
pub use schedule::{REVISER, Standing, Task};
pub use state::{Cast, Debate, Round};
pub use vet::Verifier;
