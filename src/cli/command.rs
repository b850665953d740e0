//! Each command's arguments, and the function that it calls.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::output::{Format, notice, print};
use super::{completions, hook, pack, progress, seat};
use crate::base::tree::Scope;
use crate::base::{Repo, one_line};
use crate::commands::config::Config;
use crate::commands::subject::Kind;
use crate::commands::{adr, change, eval, gate, page, report, review, status, subject, trust};
use crate::engine::Outcome;
use crate::hosts::{self, Host, doctor, init};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Review an ADR, a change to the code, a page or a site
    Review(Box<review::Request>),
    /// Write the next ADR, in this repository's naming and shape
    #[command(after_long_help = include_str!("help/new.md"))]
    New {
        /// The decision, as its heading will give it
        title: String,
        /// The ADR that it replaces, which is marked superseded when the new one passes
        #[arg(long, value_name = "ADR")]
        supersedes: Option<String>,
        /// An ADR of the series that it joins [default: that of --supersedes, or the largest in or below this folder]
        #[arg(long, value_name = "ADR")]
        like: Option<String>,
    },
    /// Say where each review stands, who must act, and what it has cost
    #[command(after_long_help = include_str!("help/status.md"))]
    Status {
        /// Count what has changed since the branch left REF as open, and not only what is uncommitted
        #[arg(long, value_name = "REF")]
        base: Option<String>,
    },
    /// Answer a reviewer's finding on an ADR, for the next round
    Reply {
        /// The ADR, by path or by number
        adr: String,
        /// The finding, such as F3, or "split" to argue against splitting the ADR
        finding: String,
        /// Your answer
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Take back the edits that a review made to an ADR
    Undo {
        /// The ADR, by path or by number
        adr: String,
    },
    /// Write a review as one HTML file that works offline
    #[command(after_long_help = include_str!("help/report.md"))]
    Report {
        /// An ADR, by path or by number, or the folder of a pack or of a site's run
        #[arg(required_unless_present = "changes")]
        target: Option<String>,
        #[command(flatten)]
        change: change::Which,
        /// The file to write [default: in .assize/reports/]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Set this repository up for a coding agent, git or CI
    #[command(after_long_help = include_str!("help/init.md"))]
    Init(init::Request),
    /// Say what is set up and what is missing, and whether the hooks will fire
    #[command(after_long_help = include_str!("help/doctor.md"))]
    Doctor {
        /// The coding agents to check [default: those that are set up here]
        #[arg(long, value_delimiter = ',', value_parser = hosts::parser())]
        host: Vec<&'static Host>,
    },
    /// Approve the programs, addresses and key variables that this repository's configuration names
    #[command(after_long_help = include_str!("help/trust.md"))]
    Trust {
        /// Take the configuration from this revision instead of the working tree
        #[arg(long, value_name = "REF")]
        base: Option<String>,
        /// Show the settings, and approve nothing
        #[arg(long)]
        dry_run: bool,
        /// Withdraw every approval for this repository
        #[arg(long, conflicts_with_all = ["base", "dry_run"])]
        revoke: bool,
    },
    /// Measure what reviewers catch, on cases with known answers
    Eval {
        #[command(flatten)]
        measurement: eval::Measurement,
        /// Print only the prompts that await a reviewer, one a line
        #[arg(long, requires = "delegate", conflicts_with_all = ["format", "json"])]
        prompts: bool,
    },
    /// List the ADRs found
    List {
        /// ADRs, or folders of them [default: the whole repository]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Only those in force that govern these files, with what each decides
        #[arg(long = "for", value_name = "FILE", num_args = 1..)]
        files: Vec<PathBuf>,
    },
    /// Check ADRs against the rules, with no model
    #[command(after_long_help = include_str!("help/check.md"))]
    Check {
        /// ADRs by path or by number, or folders of them [default: the whole repository]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// The branch to merge into: ADRs changed since count as open, and its numbers as taken
        #[arg(long, value_name = "REF")]
        base: Option<String>,
        /// Hold settled ADRs to the same standard as proposed and changed ones
        #[arg(long)]
        strict: bool,
        /// Run only this rule, and show all that it finds, on settled ADRs too. May be repeated
        #[arg(long = "rule", value_name = "NAME")]
        rules: Vec<String>,
    },
    /// Take a page's review step by step. A pack is the folder that holds its images, called tiles
    #[command(subcommand)]
    ReviewPack(pack::Command),
    /// Stop any change to an ADR, the site or the code that lacks a review of that exact content
    #[command(after_long_help = include_str!("help/gate.md"))]
    Gate {
        /// Judge what is staged, instead of the working tree
        #[arg(long, group = "scope")]
        staged: bool,
        /// Judge what HEAD has changed since it parted from REF, under the policy at REF
        #[arg(long, value_name = "REF", group = "scope")]
        base: Option<String>,
        /// Judge every ADR, changed or not
        #[arg(long, group = "scope")]
        all: bool,
        /// In CI, keep the verdict in one comment on the pull or merge request [default: the job's own]
        #[arg(long, value_name = "NUMBER", require_equals = true, requires = "base", conflicts_with_all = ["staged", "all"])]
        comment: Option<Option<u64>>,
    },
    /// Let an ADR or a change to the code pass without review, or overrule a finding
    #[command(after_long_help = include_str!("help/waive.md"))]
    Waive {
        /// The ADR, by path or by number. For a deletion, the path that it had. For a page, its pack's folder
        #[arg(required_unless_present = "changes")]
        target: Option<String>,
        #[command(flatten)]
        change: change::Which,
        /// A finding on a page, such as R001, or a violation, such as V1. Repeatable
        #[arg(long, value_name = "ID", value_delimiter = ',')]
        finding: Vec<String>,
        /// Who takes responsibility
        #[arg(long, value_name = "NAME")]
        by: String,
        /// Why it may pass
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        why: String,
    },
    /// Mark an ADR superseded by the one that replaces it
    Supersede {
        /// The older ADR, by path or by number
        adr: String,
        /// The ADR that says it supersedes it
        #[arg(long, value_name = "ADR")]
        by: String,
    },
    /// Hand out, take and answer a delegated review's assignments, one for each reviewer
    #[command(subcommand)]
    Seat(seat::Command),
    /// Answer a coding agent's hook, with its event on standard input
    Hook {
        /// The program that is calling
        #[arg(long, value_parser = hosts::parser())]
        host: &'static Host,
    },
    /// Serve delegated reviews, the rules and the gate to an MCP client, on standard input and output
    #[command(after_long_help = include_str!("help/mcp.md"))]
    Mcp {
        /// A folder in the repository, for a client that starts its servers elsewhere
        #[arg(default_value = ".")]
        folder: PathBuf,
    },
    /// Print a shell's completion script, or the man page
    #[command(after_long_help = include_str!("help/completions.md"))]
    Completions {
        /// The shell, or "man" for the man page
        shell: completions::Kind,
    },
}

impl Command {
    pub fn run(self, format: Format) -> Result<Outcome> {
        let repo = || Repo::around(".".as_ref());
        match self {
            Self::Review(request) => match (request.kind()?, request.dry_run) {
                (Kind::Adr, true) => format.print(&adr::preview(repo()?, &request)?),
                (Kind::Adr, false) => {
                    format.print(&adr::review(repo()?, &request, &progress::Terminal::new())?)
                }
                (Kind::Change, true) => format.print(&change::preview(repo()?, &request)?),
                (Kind::Change, false) => {
                    format.print(&change::review(repo()?, &request, &progress::Terminal::new())?)
                }
                (Kind::Page, true) => format.print(&page::preview(&repo()?, &request, &notice)?),
                (Kind::Page, false) => {
                    format.print(&page::review(&repo()?, &request, &progress::Terminal::new(), &notice)?)
                }
            },
            Self::New { title, supersedes, like } => {
                format.print(&adr::new(repo()?, &title, like.as_deref(), supersedes.as_deref())?)
            }
            Self::Status { base } => format.print(&status::run(&repo()?, base.as_deref())?),
            Self::Reply { adr, finding, text } => format.print(&adr::reply(repo()?, &adr, &finding, &text)?),
            Self::Undo { adr } => format.print(&adr::undo(repo()?, &adr)?),
            Self::Report { target, change, out } => {
                let rendered = match target {
                    Some(target) => subject::render(repo()?, &target)?,
                    None => change.render(repo()?)?,
                };
                format.print(&report::write(&repo()?, rendered, out.as_deref())?)
            }
            Self::Init(request) => format.print(&init::run(&repo()?, &request)?),
            Self::Doctor { host } => format.print(&doctor::run(&repo()?, &host)),
            Self::Trust { revoke: true, .. } => format.print(&trust::revoke(&repo()?)?),
            Self::Trust { base, dry_run, .. } => {
                format.print(&trust::approve(&repo()?, base.as_deref(), dry_run)?)
            }
            Self::Eval { measurement, prompts } => {
                let (config, progress) = (Config::load(&repo()?)?, progress::Terminal::new());
                let scores = measurement.run(&config, &progress, &|line| notice(&one_line(line)))?;
                if !prompts {
                    return format.print(&scores);
                }
                print(&eval::prompts(&scores))?;
                notice(&eval::standing(&scores));
                Ok(scores.outcome)
            }
            Self::List { paths, files } if files.is_empty() => format.print(&adr::list(&repo()?, &paths)?),
            Self::List { paths, files } => format.print(&change::governing(&repo()?, &paths, &files)?),
            Self::Check { paths, base, strict, rules } => {
                // The process is about to end, and freeing thousands of ADRs one by one would delay that.
                format.print(&*ManuallyDrop::new(adr::check(
                    &repo()?,
                    &paths,
                    base.as_deref(),
                    strict,
                    &rules,
                )?))
            }
            Self::ReviewPack(command) => command.run(&repo()?, format),
            Self::Gate { staged, base, all, comment } => {
                let repo = repo()?;
                let verdict = gate::run(&repo, &Scope::of(staged, base, all)?);
                if let Some(number) = comment {
                    notice(&gate::comment::post(&repo, verdict.as_ref().ok(), number));
                }
                format.print(&verdict?)
            }
            Self::Waive { target: None, change, finding, by, why } => {
                format.print(&change.waive(repo()?, &finding, &by, &why)?)
            }
            Self::Waive { target: Some(target), finding, by, why, .. } => {
                match (Kind::of(&target), finding.is_empty()) {
                    (Kind::Adr, true) => format.print(&adr::waive(repo()?, &target, &by, &why)?),
                    (Kind::Page, false) => format
                        .print(&page::waive(&repo()?, target.as_ref(), &finding, &by, &why)?)
                        .map(|_| Outcome::Pass),
                    _ => bail!("name an ADR, or a pack's folder with --finding"),
                }
            }
            Self::Supersede { adr, by } => format.print(&adr::supersede(repo()?, &adr, &by)?),
            Self::Seat(command) => command.run(repo()?, format),
            Self::Hook { host } => hook::run(host),
            Self::Mcp { folder } => crate::mcp::serve(&Repo::around(&folder)?).map(|()| Outcome::Pass),
            Self::Completions { shell } => completions::run(shell),
        }
    }
}
