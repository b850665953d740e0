//! All that ADRs take from the configuration, and from the flags that override it.

use anyhow::Result;
use serde::Deserialize;

use super::{review, rules};
use crate::base::{CONFIG_FILE, Repo, Trust};
use crate::engine::{Options, Policy};
use crate::forge;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct AdrConfig {
    #[serde(rename = "adr")]
    pub discovery: super::Settings,
    pub rules: rules::Settings,
    pub review: review::Settings,
    pub github: forge::Settings,
    pub gitlab: forge::Settings,
    pub policy: Policy,
    #[serde(skip)]
    pub trust: Trust,
    #[serde(skip)]
    pub options: Options,
}

impl AdrConfig {
    /// Of another version of the file, whose other tables do not matter. `None` is no file.
    pub fn parse(file: Option<Vec<u8>>) -> Result<Self> {
        crate::base::settings::parse(file)
    }

    /// The version that the gate will go by.
    pub fn committed(repo: &Repo) -> Result<Self> {
        if repo.is_git() { Self::parse(repo.file_at("HEAD", CONFIG_FILE)) } else { Self::on_disk(repo) }
    }

    pub fn on_disk(repo: &Repo) -> Result<Self> {
        Self::parse(std::fs::read(repo.root().join(CONFIG_FILE)).ok())
    }
}
