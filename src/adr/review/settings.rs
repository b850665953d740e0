//! The `[review]` table of the configuration.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::adr::Seat;
use crate::adr::debate::{MAX_ROUNDS, Terms};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Where debate logs and records go.
    pub log_folder: LogFolder,
    /// Lowers the cap of ten rounds.
    #[schemars(range(min = 1, max = MAX_ROUNDS))]
    pub max_rounds: usize,
    /// Whether consensus turns a proposed ADR into an accepted one. If not, a person does.
    pub set_status: bool,
    /// Seats that skip the independent review, each with the reason. They still vote.
    pub excuse: BTreeMap<Seat, String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            log_folder: LogFolder(".agents/critique".into()),
            max_rounds: MAX_ROUNDS,
            set_status: true,
            excuse: BTreeMap::new(),
        }
    }
}

impl Settings {
    /// The terms of a debate, with the command line's additions.
    pub fn terms(&self, max_rounds: Option<usize>, excused: &[(Seat, String)]) -> Result<Terms> {
        if !(1..=MAX_ROUNDS).contains(&self.max_rounds) || max_rounds == Some(0) {
            bail!("the cap on rounds must be from 1 to {MAX_ROUNDS}");
        }
        if max_rounds.is_some_and(|cap| cap > self.max_rounds) {
            bail!("--max-rounds can only lower the cap, which is {}", self.max_rounds);
        }
        let mut terms =
            Terms { max_rounds: max_rounds.unwrap_or(self.max_rounds), excused: self.excuse.clone() };
        terms.excused.extend(excused.iter().cloned());
        if let Some((seat, _)) = terms.excused.iter().find(|(_, why)| why.trim().is_empty()) {
            bail!("{seat} is excused without a reason; give one");
        }
        if terms.excused.len() == Seat::ALL.len() {
            bail!("all six seats are excused; at least one must review");
        }
        Ok(terms)
    }
}

/// A folder inside the repository, with `/` and no trailing slash.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct LogFolder(String);

impl TryFrom<String> for LogFolder {
    type Error = &'static str;

    fn try_from(typed: String) -> Result<Self, Self::Error> {
        let parts: Vec<_> =
            typed.split(['/', '\\']).filter(|part| !part.is_empty() && *part != ".").collect();
        let leaves = typed.starts_with(['/', '\\', '~']) || typed.contains(':') || parts.contains(&"..");
        if leaves || parts.is_empty() || parts.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
            return Err("expected a folder inside the repository, such as \".agents/critique\"");
        }
        Ok(Self(parts.join("/")))
    }
}

impl LogFolder {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}
