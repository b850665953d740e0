//! `assize doctor`: what is configured, reachable and missing. It changes nothing, and runs no command that a
//! repository's files name.

pub(super) mod host;
mod models;
mod project;
mod trial;

use serde::Serialize;

use self::trial::Program;
use super::Host;
use crate::base::{CONFIG_FILE, Repo};
use crate::commands::config::Config;
use crate::engine::{Outcome, PublicKey};

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Diagnosis {
    schema: &'static str,
    pub outcome: Outcome,
    /// Your public key.
    pub key: Option<PublicKey>,
    pub checks: Vec<Check>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "DoctorCheck"))]
pub struct Check {
    pub name: String,
    pub state: State,
    pub detail: String,
    /// What to do about it.
    pub next: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum State {
    Ok,
    /// Optional and not set up, or beyond what can be seen from here.
    Note,
    Missing,
    Broken,
}

impl State {
    pub(super) fn of(self, name: impl Into<String>, detail: impl Into<String>) -> Check {
        Check { name: name.into(), state: self, detail: detail.into(), next: None }
    }

    fn outcome(self) -> Outcome {
        match self {
            Self::Ok | Self::Note => Outcome::Pass,
            Self::Missing => Outcome::Incomplete,
            Self::Broken => Outcome::Fail,
        }
    }
}

impl Check {
    pub(super) fn then(self, next: impl Into<String>) -> Self {
        Self { next: Some(next.into()), ..self }
    }

    fn failed(name: impl Into<String>, error: &anyhow::Error) -> Self {
        State::Broken.of(name, format!("{error:#}"))
    }
}

/// Examines `hosts`, or if none is given, each whose settings name Assize.
pub fn run(repo: &Repo, hosts: &[&'static Host]) -> Diagnosis {
    let is_wanted =
        |it: &&'static Host| if hosts.is_empty() { host::is_set_up(repo, it) } else { hosts.contains(it) };
    let hosts: Vec<_> = super::ALL.into_iter().filter(is_wanted).collect();
    let config = Config::load(repo);
    let mut checks = vec![project::repository(repo)];
    match &config {
        Ok(config) => {
            checks.push(project::configuration(repo));
            checks.extend(project::trust(repo, config));
            checks.extend(project::folders(repo, config));
            checks.extend(project::pages(repo, config));
            checks.extend(models::checks(config));
        }
        Err(error) => checks.push(Check::failed(CONFIG_FILE, error)),
    }
    let config = config.unwrap_or_default();
    let (key, signing) = project::key(&config.policy);
    checks.push(signing);

    let git_hook = repo.is_git().then(|| project::git_hook(repo));
    let has_git_hook = git_hook.as_ref().is_some_and(|check| check.state == State::Ok);
    let workflows = project::workflows(repo, &config);
    if hosts.is_empty() && !has_git_hook && workflows.is_empty() {
        let next = "assize init --host HOST, --git-hook or --workflow";
        checks.push(State::Missing.of("gate", "no hook or workflow runs it").then(next));
    }
    checks.extend(git_hook.into_iter().chain(workflows));

    let program = Program::on_path();
    checks.push(Program::check(program.as_ref(), has_git_hook || !hosts.is_empty()));
    for host in hosts {
        checks.extend(host::checks(repo, host, program.as_ref()));
    }
    let outcome = checks.iter().map(|check| check.state.outcome()).fold(Outcome::Pass, Outcome::and);
    Diagnosis { schema: "assize-doctor/v1", outcome, key, checks }
}
