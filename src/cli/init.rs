//! `assize init`.

use anyhow::Result;

use super::output::FormatArgs;
use crate::evidence::Outcome;
use crate::hosts::Host;
use crate::hosts::init::{self, Request, Workflow, workflow};
use crate::repo::Repo;
use crate::report::setup as view;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Set up a coding agent: its hooks, the MCP server, a skill and a reviewer. Repeat it for several
    #[arg(long, value_delimiter = ',')]
    host: Vec<Host>,

    /// Run the gate from git's pre-commit hook
    #[arg(long)]
    git_hook: bool,

    /// Write a GitHub workflow. Repeat it for both
    #[arg(long, value_name = "KIND", value_delimiter = ',', num_args = 0..=1, default_missing_value = "gate")]
    workflow: Vec<Workflow>,

    /// Where the workflows get Assize
    #[arg(long, value_name = "OWNER/REPO@REF", requires = "workflow", value_parser = workflow::action)]
    action: Option<String>,

    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// Take out the parts named, or with none named, all that init wrote
    #[arg(long, conflicts_with = "action")]
    undo: bool,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    let Args { host: hosts, git_hook, workflow: workflows, action, dry_run, undo, format } = args;
    let request = Request { hosts, git_hook, workflows, action, dry_run, undo };
    let plan = init::run(&Repo::around(".".as_ref())?, &request)?;
    format.print(&plan, view::plan)?;
    Ok(plan.outcome)
}
