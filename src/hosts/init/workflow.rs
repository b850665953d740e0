//! GitHub's workflows, and GitLab's job.

use anyhow::Result;

use super::plan::{Plan, read};
use super::stamped;

/// Stands for the repository that holds the action.
pub const PLACEHOLDER: &str = "OWNER/assize@COMMIT";

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Workflow {
    /// Fail a pull request that lacks its reviews, and comment on it
    Gate,
    /// Review a pull request's ADRs and code, and push the records to its branch
    Review,
    /// The gate, as a job of GitLab CI
    Gitlab,
}

impl Workflow {
    pub fn path(self) -> &'static str {
        match self {
            Self::Gate => ".github/workflows/assize-gate.yml",
            Self::Review => ".github/workflows/assize-review.yml",
            Self::Gitlab => ".gitlab/assize.yml",
        }
    }

    fn template(self) -> &'static str {
        match self {
            Self::Gate => include_str!("templates/assize-gate.yml"),
            Self::Review => include_str!("templates/assize-review.yml"),
            Self::Gitlab => include_str!("templates/assize-gitlab.yml"),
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

/// GitLab reads only this file, which is the team's own.
pub const GITLAB_PIPELINE: &str = ".gitlab-ci.yml";

pub fn how_to_include() -> String {
    format!("Add `include: [{{ local: {} }}]` to {GITLAB_PIPELINE}", Workflow::Gitlab.path())
}

pub(super) fn install(plan: &mut Plan, workflow: Workflow, action: Option<&str>) -> Result<()> {
    let old = read(&plan.locate(workflow.path())?)?;
    let lines = old.iter().flat_map(|old| old.text().lines()).map(|line| line.trim_start_matches([' ', '-']));
    let mut named =
        lines.filter_map(|line| line.strip_prefix("uses: ").or(line.strip_prefix("ASSIZE_SOURCE: ")));
    let earlier = named.find(|action| !action.starts_with("actions/"));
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
             default branch may use; a private repository on the Free plan has none, and needs a second repository. \
             Name the model and the public key in assize.toml. The workflow starts when the gate's workflow fails.",
        );
    }
    if workflow == Workflow::Gitlab {
        plan.advise(format!(
            "{}, and keep `test` in any list of stages. For the comment, set the variable GITLAB_TOKEN.",
            how_to_include()
        ));
    }
    stamped::install(plan, workflow.path(), &workflow.template().replace(PLACEHOLDER, action))
}
