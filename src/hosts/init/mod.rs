//! `assize init`: sets a repository up, or takes the set-up out again.
//!
//! Every change is planned before any is made, and found again by its content, so a colleague's clone can undo it.

pub mod configuration;
pub mod git_hook;
pub mod guides;
pub mod host;
mod plan;
mod site;
pub mod stamped;
pub mod workflow;

use std::env;

use anyhow::{Result, ensure};
use clap::ValueEnum as _;

use super::Host;
use crate::base::Repo;
use crate::engine::Signer;
pub use plan::{Action, Plan, read};
pub use workflow::Workflow;

// The comments on fields are their flags' help.
#[derive(Debug, clap::Args)]
pub struct Request {
    /// Set up a coding agent: its hooks, the MCP server, a skill and a reviewer. Repeat it for several
    #[arg(long = "host", value_name = "HOST", value_delimiter = ',', value_parser = super::parser())]
    pub hosts: Vec<&'static Host>,

    /// Describe this repository's site in assize.toml, so that a change to it needs a review
    #[arg(long, conflicts_with = "undo")]
    pub site: bool,

    /// Run the gate from git's pre-commit hook
    #[arg(long)]
    pub git_hook: bool,

    /// Write a workflow for GitHub, or a job for GitLab. Repeat it for several
    #[arg(long = "workflow", value_name = "KIND", value_delimiter = ',', num_args = 0..=1, default_missing_value = "gate")]
    pub workflows: Vec<Workflow>,

    /// Where the workflows get Assize
    #[arg(long, value_name = "OWNER/REPO@REF", requires = "workflows", value_parser = workflow::action)]
    pub action: Option<String>,

    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,

    /// Take out the parts named, or with none named, all that init wrote
    #[arg(long, conflicts_with = "action")]
    pub undo: bool,
}

pub fn run(repo: &Repo, request: &Request) -> Result<Plan> {
    let is_root =
        |folder| dunce::canonicalize::<std::path::PathBuf>(folder).is_ok_and(|it| it == repo.root());
    let root = repo.root().display();
    ensure!(
        !env::home_dir().is_some_and(is_root),
        "{root} is your home folder, whose settings serve every project; run this in a project's own repository"
    );
    ensure!(
        repo.is_git() || is_root(".".into()),
        "the nearest assize.toml is in {root}; run this there, or run `git init` here first"
    );
    let mut plan = Plan::new(repo, request.dry_run);
    if request.undo { undo(&mut plan, repo, request) } else { install(&mut plan, repo, request) }?;
    if !request.dry_run {
        plan.carry_out()?;
    }
    if !request.dry_run && !request.undo {
        // Made now, since an agent's sandbox cannot write outside the repository.
        match Signer::load().and_then(|signer| signer.public_key()) {
            Ok(key) => plan.key = Some(key),
            Err(error) => plan.skip("signing key", format!("{error:#}")),
        }
    }
    Ok(plan)
}

fn install(plan: &mut Plan, repo: &Repo, request: &Request) -> Result<()> {
    configuration::install(plan, repo, request.site)?;
    for host in super::ALL.into_iter().filter(|host| request.hosts.contains(host)) {
        host::install(plan, host)?;
    }
    if request.git_hook {
        git_hook::install(plan, repo)?;
    }
    for &workflow in Workflow::value_variants().iter().filter(|it| request.workflows.contains(it)) {
        workflow::install(plan, workflow, request.action.as_deref())?;
    }
    let is_gated = super::ALL.into_iter().any(|host| super::doctor::host::is_set_up(repo, host))
        || git_hook::Site::of(repo).is_ok_and(|it| it.covered_by.is_some() || it.has_our_lines())
        || Workflow::value_variants().iter().any(|it| repo.root().join(it.path()).exists());
    if !is_gated && request.hosts.is_empty() && !request.git_hook && request.workflows.is_empty() {
        plan.advise("Choose where the gate runs, with --host, --git-hook or --workflow.");
    }
    plan.advise("Run `assize doctor`, and commit these files.");
    Ok(())
}

fn undo(plan: &mut Plan, repo: &Repo, request: &Request) -> Result<()> {
    let everything = request.hosts.is_empty() && !request.git_hook && request.workflows.is_empty();
    let (leaving, mut staying): (Vec<_>, Vec<_>) =
        super::ALL.into_iter().partition(|host| everything || request.hosts.contains(host));
    staying.retain(|host| super::doctor::host::is_set_up(repo, host));
    for host in leaving {
        host::undo(plan, host, &staying)?;
    }
    if request.git_hook || everything {
        git_hook::undo(plan, repo, request.git_hook)?;
    }
    for &workflow in Workflow::value_variants() {
        if everything || request.workflows.contains(&workflow) {
            stamped::undo(plan, workflow.path())?;
        }
    }
    if everything { configuration::undo(plan) } else { Ok(()) }
}
