//! GitHub workflows.

use anyhow::Result;

use super::plan::{Plan, read};
use super::stamped;

/// Stands for the repository that holds the action.
pub const PLACEHOLDER: &str = "OWNER/assize@COMMIT";

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Workflow {
    /// Fail a pull request whose ADRs lack their review
    Gate,
    /// Review a pull request's ADRs, and push the records to its branch
    Review,
}

impl Workflow {
    pub fn path(self) -> &'static str {
        match self {
            Self::Gate => ".github/workflows/assize-gate.yml",
            Self::Review => ".github/workflows/assize-review.yml",
        }
    }

    fn template(self) -> &'static str {
        match self {
            Self::Gate => include_str!("templates/assize-gate.yml"),
            Self::Review => include_str!("templates/assize-review.yml"),
        }
    }
}

/// Accepts `OWNER/REPO@REF`. A local action would come from the pull request.
pub fn action(typed: &str) -> Result<String, &'static str> {
    let is_path = |text: &str| {
        text.split('/').all(|part| {
            part.chars().any(|c| c != '.')
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c))
        })
    };
    match typed.split_once('@') {
        Some((source, version)) if source.contains('/') && is_path(source) && is_path(version) => {
            Ok(typed.into())
        }
        _ => Err("expected OWNER/REPO@REF: a GitHub repository that holds Assize, and a commit or tag of it"),
    }
}

pub(super) fn install(plan: &mut Plan, workflow: Workflow, action: Option<&str>) -> Result<()> {
    let old = read(&plan.locate(workflow.path())?)?;
    let uses =
        old.iter().flat_map(|old| old.text().lines()).filter_map(|line| line.trim().strip_prefix("- uses: "));
    let earlier = uses.into_iter().find(|action| !action.starts_with("actions/"));
    let action = action.or(earlier).unwrap_or(PLACEHOLDER);
    if action == PLACEHOLDER {
        plan.advise(format!(
            "The workflow cannot run while it says {PLACEHOLDER}. Run this again with --action, naming a GitHub \
             repository that holds Assize."
        ));
    }
    if workflow == Workflow::Review {
        plan.advise(
            "Put ASSIZE_SIGNING_KEY and the model's key in a GitHub environment named assize-review that only the \
             default branch may use. Name the model and the public key in assize.toml.",
        );
    }
    stamped::install(plan, workflow.path(), &workflow.template().replace(PLACEHOLDER, action))
}
