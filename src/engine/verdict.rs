//! The words in which every verdict is given.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How a review or a check ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Outcome {
    /// Nothing stands in the way.
    Pass,
    /// A defect or an objection stands.
    Fail,
    /// Evidence is missing. Never a pass.
    Incomplete,
}

impl Outcome {
    /// Of two things together. A defect outranks missing evidence.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Fail, _) | (_, Self::Fail) => Self::Fail,
            (Self::Pass, Self::Pass) => Self::Pass,
            _ => Self::Incomplete,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Incomplete => "incomplete",
        })
    }
}

/// The strength of evidence, weakest first.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Assurance {
    /// Only the built-in rules ran
    Checks,
    /// Someone says that a review took place
    Attested,
    /// An outside reviewer answered a single-use assignment
    #[default]
    Delegated,
    /// Assize called the reviewer itself
    Direct,
}

impl Assurance {
    /// For the end of a verdict's line, where the level's name would mean nothing to a newcomer.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Checks => "judged by the built-in checks alone",
            Self::Attested => "on someone's word alone",
            Self::Delegated => "judged by delegated reviewers",
            Self::Direct => "judged by reviewers that Assize called",
        }
    }
}

impl fmt::Display for Assurance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Checks => "checks",
            Self::Attested => "attested",
            Self::Delegated => "delegated",
            Self::Direct => "direct",
        })
    }
}
