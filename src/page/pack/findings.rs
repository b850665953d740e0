//! `findings.json`: the records of review, the reviewers' findings, and what became of the first pass's.

use std::fmt;

use anyhow::{Context as _, Result, ensure};
use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Pack, read_json, stamp};
use crate::evidence::{Assurance, Digest, Reviewer};
use crate::files::write_atomically;

const FILE: &str = "findings.json";
const SCHEMA_FILE: &str = "findings.schema.json";
const SCHEMA: &str = "harnery-page-review-findings/v3";
const EARLIER_SCHEMAS: [&str; 2] = ["harnery-page-review-findings/v1", "harnery-page-review-findings/v2"];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Findings {
    schema: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    schema_path: Option<String>,
    pub target: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine_evidence_digest: Option<Digest>,
    pub reviewer: Option<String>,
    pub reviewed_at: Option<String>,
    #[serde(default)]
    pub delegated_reviews: Vec<DelegatedReview>,
    pub findings: Vec<Finding>,
    #[serde(default)]
    pub dispositions: Vec<Disposition>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DelegatedReview {
    pub reviewer: String,
    /// `None` in the earlier versions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    pub assigned_tiles: Vec<String>,
    pub completed_tiles: Vec<String>,
    pub status: Status,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Complete,
    Incomplete,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Finding {
    pub id: String,
    pub severity: Severity,
    pub category: Category,
    pub context_id: String,
    /// Tile ids or paths.
    pub evidence: Vec<String>,
    pub observation: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recommendation: Option<String>,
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
pub struct Disposition {
    /// `CONTEXT/TILE#N`.
    pub target: String,
    pub disposition: Ruling,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Ruling {
    Confirmed,
    Artifact,
    NotADefect,
    DuplicateOfGate,
}

impl Findings {
    pub fn new(target: &str) -> Self {
        let (schema, schema_path) = (SCHEMA.to_owned(), Some(SCHEMA_FILE.to_owned()));
        Self { schema, schema_path, target: target.to_owned(), ..Self::default() }
    }

    pub fn read(pack: &Pack) -> Result<Self> {
        let path = pack.path(FILE)?;
        let json: Value = read_json(&path)?
            .with_context(|| format!("{} has lost its {FILE}; create it again", pack.folder.display()))?;
        let schema = json["schema"].as_str().unwrap_or_default();
        let is_earlier = EARLIER_SCHEMAS.contains(&schema);
        ensure!(
            is_earlier || schema == SCHEMA,
            "{} has the schema \"{schema}\", which this version cannot read",
            path.display()
        );
        let mut findings: Self = serde_path_to_error::deserialize(json)
            .with_context(|| format!("{} does not fit {SCHEMA_FILE}; correct it", path.display()))?;
        findings.delegated_reviews.iter_mut().filter(|_| is_earlier).for_each(|record| record.model = None);
        Ok(findings)
    }

    /// Writes the latest version, with its schema. A file of an earlier one is first copied to `review-history/`.
    pub fn save(&mut self, pack: &Pack, models: &[String]) -> Result<()> {
        if self.schema != SCHEMA {
            let earlier = std::fs::read(pack.path(FILE)?)?;
            let kept = format!("review-history/review-{}/{FILE}", Digest::of(&earlier).short());
            write_atomically(&pack.path(&kept)?, &earlier)?;
            self.delegated_reviews.retain(|record| record.model.is_some());
            SCHEMA.clone_into(&mut self.schema);
        }
        let mut schema: Value = serde_json::from_str(include_str!("findings.schema.json"))?;
        schema["$defs"]["review"]["properties"]["model"]["enum"] = json!(models);
        pack.write_json(SCHEMA_FILE, &schema)?;
        pack.write_json(FILE, self)
    }

    /// In place of any other by the same reviewer.
    pub fn set_review(&mut self, record: DelegatedReview) {
        match self.delegated_reviews.iter_mut().find(|other| other.reviewer == record.reviewer) {
            Some(other) if *other == record => return,
            Some(other) => *other = record,
            None => self.delegated_reviews.push(record),
        }
        let names: Vec<_> = self.delegated_reviews.iter().map(|record| record.reviewer.as_str()).collect();
        (self.reviewer, self.reviewed_at) = (Some(names.join(", ")), Some(stamp(jiff::Timestamp::now())));
    }

    pub fn set_disposition(&mut self, disposition: Disposition) {
        self.dispositions.retain(|other| other.target != disposition.target);
        self.dispositions.push(disposition);
    }
}

impl DelegatedReview {
    /// By itself, a record is only someone's word.
    pub fn as_reviewer(&self) -> Reviewer {
        Reviewer { name: self.reviewer.clone(), model: self.model.clone(), assurance: Assurance::Attested }
    }
}

impl Severity {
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
        f.write_str(json!(self).as_str().unwrap_or_default())
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(json!(self).as_str().unwrap_or_default())
    }
}
