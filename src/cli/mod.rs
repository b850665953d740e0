//! Arguments in, output out.

mod command;
mod completions;
mod hook;
mod output;
mod pack;
mod progress;
#[cfg(test)]
mod reference;
mod seat;

use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgMatches, CommandFactory as _, FromArgMatches as _, Parser};

use self::command::Command;
use self::output::Format;
use crate::base::escape;
use crate::base::secrets::address::mask_addresses;
use crate::engine::Outcome;

const TOOL_ERROR: u8 = 1;
const FAIL: u8 = 2;
const INCOMPLETE: u8 = 4;
/// A reviewer that Assize started takes no part in running a review.
const NOT_FOR_REVIEWERS: [&str; 11] =
    ["review", "new", "reply", "report", "undo", "supersede", "waive", "seat", "mcp", "eval", "trust"];

#[derive(Debug, Parser)]
#[command(version, about, after_help = "Exit codes: 0 pass, 1 usage or tool error, 2 fail, 4 incomplete")]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Exit 0 instead of 2 (fail) or 4 (incomplete)
    #[arg(long, global = true)]
    exit_zero: bool,
}

fn definition() -> clap::Command {
    Format::offered_by(Cli::command())
}

pub fn run() -> ExitCode {
    let matches = match definition().try_get_matches() {
        Ok(matches) => matches,
        Err(error) => {
            // A usage error quotes the argument.
            let message = error.render().to_string();
            match mask_addresses(&message) {
                masked if error.use_stderr() && masked != message => output::notice(masked.trim_end()),
                _ => _ = error.print(),
            }
            return ExitCode::from(if error.use_stderr() { TOOL_ERROR } else { 0 });
        }
    };
    match dispatch(&matches) {
        Ok(Outcome::Pass) => ExitCode::SUCCESS,
        Ok(Outcome::Fail) => ExitCode::from(FAIL),
        Ok(Outcome::Incomplete) => ExitCode::from(INCOMPLETE),
        Err(error) => {
            output::notice(&format!("error: {}", escape::terminal(&mask_addresses(&format!("{error:#}")))));
            ExitCode::from(TOOL_ERROR)
        }
    }
}

fn dispatch(matches: &ArgMatches) -> Result<Outcome> {
    let takes_part = matches.subcommand_name().is_some_and(|name| NOT_FOR_REVIEWERS.contains(&name));
    anyhow::ensure!(
        !(takes_part && crate::reviewers::is_reviewer()),
        "a reviewer cannot run this command (ASSIZE_REVIEWER is set); just give your answer"
    );
    let Cli { command, exit_zero } = Cli::from_arg_matches(matches)?;
    command.run(Format::chosen(matches)).map(|outcome| if exit_zero { Outcome::Pass } else { outcome })
}
