//! `assize.toml`. Each table's type lives with the module that it configures.

use anyhow::{Context as _, Result, anyhow};
use serde::Deserialize;

use crate::evidence::Assurance;
use crate::repo::Repo;

pub const FILE: &str = "assize.toml";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub adr: crate::adr::Settings,
    pub rules: crate::adr::rules::Settings,
    pub review: crate::review::Settings,
    pub policy: Policy,
    pub github: crate::research::GithubSettings,
    pub models: crate::reviewers::Models,
    pub providers: crate::reviewers::Providers,
    pub limits: crate::reviewers::Limits,
}

/// What counts as reviewed.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub min_assurance: Assurance,
}

impl Config {
    /// The repository's configuration, or the defaults if it has none.
    pub fn load(repo: &Repo) -> Result<Self> {
        match std::fs::read_to_string(repo.root().join(FILE)) {
            Ok(text) => toml::from_str(&text).map_err(|error| anyhow!("{FILE} is not valid: {error}")),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(error).context(format!("cannot read {FILE}")),
        }
    }
}
