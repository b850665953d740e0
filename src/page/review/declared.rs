//! What the coordinator declares outside any assignment: attested reviews, added findings and dispositions.
//! These are stored formats, in the journal and in Harnery's `findings.json`. Comments on fields are their flags' help.

use std::fmt;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::{Digest, word};
use crate::engine::{Assurance, Priority, Reviewer};
use crate::page::pack::stamp;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Declared {
    pub target: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine_evidence_digest: Option<Digest>,
    pub reviewer: Option<String>,
    pub reviewed_at: Option<String>,
    #[serde(default)]
    pub delegated_reviews: Vec<Attestation>,
    pub findings: Vec<Added>,
    #[serde(default)]
    pub dispositions: Vec<Disposition>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Attestation {
    /// Who opened the tiles
    #[arg(long, value_name = "NAME")]
    pub reviewer: String,
    /// The reviewer's model, by its name or its API id
    #[arg(long, required = true)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// A primary tile, as CONTEXT/T001. Repeatable
    #[arg(long = "assigned", value_name = "TILE", value_delimiter = ',')]
    #[cfg_attr(test, schemars(description = "Each as `CONTEXT/T001`"))]
    pub assigned_tiles: Vec<String>,
    /// An assigned tile that the reviewer opened. Repeatable
    #[arg(long = "completed", value_name = "TILE", value_delimiter = ',')]
    #[cfg_attr(test, schemars(description = "Those that the reviewer opened"))]
    pub completed_tiles: Vec<String>,
    /// Whether the reviewer finished
    #[arg(long, default_value = "complete")]
    pub status: Status,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Status {
    Complete,
    Incomplete,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "AddedFinding"))]
pub struct Added {
    /// A name for the finding [default: the next free one, from F001]
    #[arg(long, default_value = "", hide_default_value = true)]
    #[cfg_attr(test, schemars(description = "Such as `F001`"))]
    pub id: String,
    /// How much it harms a visitor
    #[arg(long)]
    pub severity: Severity,
    /// What kind of defect it is
    #[arg(long)]
    pub category: Category,
    /// The context in which it shows, such as desktop-light-default
    #[arg(long = "context", value_name = "ID")]
    pub context_id: String,
    /// A tile that shows it, such as T003. Repeatable
    #[arg(long = "tile", value_name = "ID", required = true, value_delimiter = ',')]
    #[cfg_attr(test, schemars(description = "The tiles that show it"))]
    pub evidence: Vec<String>,
    /// What is wrong
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub observation: String,
    /// How to mend it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recommendation: Option<String>,
    #[arg(skip)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<serde_json::Number>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    Layout,
    Typography,
    Contrast,
    Content,
    Image,
    Interaction,
    Accessibility,
    Responsiveness,
    RenderArtifact,
    Coverage,
    Other,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Disposition {
    /// The finding, as `CONTEXT/TILE#N`.
    pub target: String,
    pub disposition: Disposed,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Disposed {
    Confirmed,
    Artifact,
    NotADefect,
    DuplicateOfGate,
}

impl Declared {
    /// In place of any other by the same reviewer.
    pub fn set_review(&mut self, attestation: Attestation) {
        match self.delegated_reviews.iter_mut().find(|other| other.reviewer == attestation.reviewer) {
            Some(other) if *other == attestation => return,
            Some(other) => *other = attestation,
            None => self.delegated_reviews.push(attestation),
        }
        let names: Vec<_> =
            self.delegated_reviews.iter().map(|attestation| attestation.reviewer.as_str()).collect();
        (self.reviewer, self.reviewed_at) = (Some(names.join(", ")), Some(stamp(jiff::Timestamp::now())));
    }

    pub fn set_disposition(&mut self, disposition: Disposition) {
        self.dispositions.retain(|other| other.target != disposition.target);
        self.dispositions.push(disposition);
    }
}

impl Attestation {
    /// By itself, a record is only someone's word.
    pub fn as_reviewer(&self) -> Reviewer {
        Reviewer::new(&self.reviewer, self.model.as_deref(), Assurance::Attested)
    }
}

impl Severity {
    pub fn name(self) -> &'static str {
        ["info", "low", "medium", "high", "critical"][self as usize]
    }

    pub fn priority(self) -> Priority {
        match self {
            Self::Critical => Priority::P0,
            Self::High => Priority::P1,
            Self::Medium | Self::Low | Self::Info => Priority::P2,
        }
    }

    pub fn is_serious(self) -> bool {
        self >= Self::High
    }
}

impl Category {
    pub fn of_check(check: &str) -> Self {
        Self::from_str(check, true).unwrap_or(Self::Layout)
    }
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&word(self))
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&word(self))
    }
}
