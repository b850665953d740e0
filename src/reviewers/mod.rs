//! Models as reviewers: which one fills a seat, how it is asked, and what that costs.
//!
//! A [`Panel`] knows the models of each seat. Its runner gives every open assignment to a
//! conversation with one model through a client, in one of the wire formats, or to a run of an agent program.

mod approval;
mod attempt;
mod cache;
mod client;
mod connection;
mod conversation;
mod fault;
mod headers;
mod panel;
mod programs;
mod prompt;
mod provider;
mod runner;
mod schema;
mod settings;
#[cfg(test)]
mod tests;
mod tools;
mod wire;

pub use approval::needing_trust;
pub use panel::{Panel, Planned};
pub use programs::is_reviewer;
pub use prompt::estimate_tokens;
pub use provider::key_variables;
pub use settings::{Fallbacks, Limits, Models, Providers, ReviewerConfig};
pub use tools::{Citing, RepoTools};
