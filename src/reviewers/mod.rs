//! Models as reviewers: which one fills a seat, how it is asked, and what that costs.
//!
//! A [`Panel`] knows the models of each seat. Its runner gives every open assignment to an
//! interview, which talks to one model through a client, in one of the wire formats; or to
//! a sitting, which runs an agent program.

mod approval;
mod cache;
mod client;
mod connection;
mod fault;
mod interview;
mod panel;
mod programs;
mod progress;
mod prompt;
mod provider;
mod runner;
mod schema;
mod settings;
#[cfg(test)]
mod tests;
mod toolbox;
mod wire;

pub use approval::needing_trust;
pub use panel::{Panel, Planned};
pub use programs::is_reviewer;
pub use progress::{Event, Progress};
pub use settings::{Fallbacks, Limits, Models, Providers};
pub use toolbox::{NoTools, ToolSpec, Toolbox, Workspace};
