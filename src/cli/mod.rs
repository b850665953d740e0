//! Arguments in, output out.

mod capture;
mod check;
mod completions;
mod doctor;
mod eval;
mod gate;
mod hook;
mod init;
mod list;
mod mcp;
mod output;
mod pack;
mod report;
mod review;
mod review_page;
mod seat;
mod trust;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::config::Config;
use crate::evidence::Outcome;
use crate::repo::Repo;
use crate::report::escape;
use crate::secrets::address::mask_addresses;

const TOOL_ERROR: u8 = 1;
const FAIL: u8 = 2;
const INCOMPLETE: u8 = 4;

#[derive(Debug, Parser)]
#[command(version, about, after_help = "Exit codes: 0 pass, 1 usage or tool error, 2 fail, 4 incomplete")]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Exit 0 instead of 2 (fail) or 4 (incomplete)
    #[arg(long, global = true)]
    exit_zero: bool,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Take an ADR through the six-reviewer debate, or have every tile of a page reviewed
    Review(Box<review::ReviewArgs>),
    /// Answer a finding, for the next round
    Reply(review::ReplyArgs),
    /// Restore an ADR's text from before the reviser's edits
    Undo(review::UndoArgs),
    /// Write a review as one HTML file that works offline
    Report(report::Args),
    /// Set this repository up for a coding agent, git or CI
    Init(init::Args),
    /// Say what is set up and what is missing, and whether the hooks will fire
    Doctor(doctor::Args),
    /// Approve the programs, addresses and key variables that this repository's configuration names
    Trust(trust::Args),
    /// Measure what reviewers catch, on cases with known answers
    Eval(eval::Args),
    /// List the ADRs found
    List(list::Args),
    /// Check ADRs against the rules, with no model
    Check(check::Args),
    /// Capture pages as packs of tiles, and work on those packs
    ReviewPack(pack::Args),
    /// Stop any changed ADR that lacks a review of that exact text
    Gate(gate::GateArgs),
    /// Let one text of an ADR or its deletion pass without review, or overrule a finding on a page
    Waive(gate::WaiveArgs),
    /// Mark an ADR superseded by the one that replaces it
    Supersede(gate::SupersedeArgs),
    /// Hand out, take and answer the assignments of a delegated review
    #[command(subcommand)]
    Seat(seat::Command),
    /// Answer a coding agent's hook, with its event on standard input
    Hook(hook::Args),
    /// Serve delegated reviews, the rules and the gate to an MCP client, on standard input and output
    Mcp(mcp::Args),
    /// Print a shell's completion script, or the man page
    Completions(completions::Args),
}

pub fn run() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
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
    match dispatch(cli.command) {
        Ok(Outcome::Pass) => ExitCode::SUCCESS,
        Ok(_) if cli.exit_zero => ExitCode::SUCCESS,
        Ok(Outcome::Fail) => ExitCode::from(FAIL),
        Ok(Outcome::Incomplete) => ExitCode::from(INCOMPLETE),
        Err(error) => {
            output::notice(&format!("error: {}", escape::terminal(&mask_addresses(&format!("{error:#}")))));
            ExitCode::from(TOOL_ERROR)
        }
    }
}

fn dispatch(command: Command) -> Result<Outcome> {
    use Command::{Eval, Mcp, Reply, Report, Review, Seat, Supersede, Trust, Undo, Waive};
    let takes_part = matches!(
        command,
        Review(_)
            | Reply(_)
            | Report(_)
            | Undo(_)
            | Supersede(_)
            | Waive(_)
            | Seat(_)
            | Mcp(_)
            | Eval(_)
            | Trust(_)
    );
    anyhow::ensure!(
        !(takes_part && crate::reviewers::is_reviewer()),
        "a reviewer cannot run this command (ASSIZE_REVIEWER is set); just give your answer"
    );
    match command {
        Command::Review(args) => review::review(&args),
        Command::Reply(args) => review::reply(&args),
        Command::Undo(args) => review::undo(&args),
        Command::Report(args) => report::run(&args),
        Command::Init(args) => init::run(args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Trust(args) => trust::run(&args),
        Command::Eval(args) => eval::run(&args),
        Command::List(args) => list::run(&args),
        Command::Check(args) => check::run(&args),
        Command::ReviewPack(args) => pack::run(&args),
        Command::Gate(args) => gate::gate(&args),
        Command::Waive(args) => gate::waive(&args),
        Command::Supersede(args) => gate::supersede(&args),
        Command::Hook(args) => hook::run(&args),
        Command::Seat(command) => seat::run(&command),
        Command::Mcp(args) => mcp::run(&args),
        Command::Completions(args) => completions::run(&args),
    }
}

/// The repository around the current folder, and its configuration.
fn open_repo() -> Result<(Repo, Config)> {
    let repo = Repo::around(".".as_ref())?;
    let config = Config::load(&repo)?;
    Ok((repo, config))
}
