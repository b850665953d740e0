//! Changes to the code, held against the ADRs in force.
//!
//! Code selects the ADRs that plainly bear on a change, and a screener adds to them from summaries of the rest. An
//! auditor reads those in full, and a refuter tries to knock down each violation that it reports.

mod answer;
mod brief;
mod claims;
mod decision;
mod diff;
mod event;
mod evidence;
pub mod gate;
mod plan;
mod selection;
mod session;
mod subject;
#[cfg(test)]
mod tests;
mod verdict;
pub mod views;
mod waiver;

pub use claims::State;
pub use event::SEATS;
pub use session::Session;
pub use waiver::{Waived, waive};

use crate::engine::{Command, Options};

/// What postings, next steps and the gate call this subject.
pub const KIND: &str = "change";

/// The folder of its records and waivers.
pub fn records_in(log_folder: &str) -> String {
    format!("{log_folder}/changes")
}

/// A command on the change that these options name.
fn command(name: &'static str, options: &Options) -> Command {
    let command =
        Command::on(KIND, name).with("--changes").with(if options.staged { "--staged" } else { "" });
    options.base.iter().fold(command, |command, base| command.with("--base").arg(base))
}
