//! Results as people and programs read them.

pub mod annotations;
pub mod code_quality;
pub mod html;
pub mod sarif;
pub mod terminal;

use serde::Serialize;
use serde_json::Value;

use super::delegation::OpenSeat;
use super::{Finding, Outcome, Step};

/// What a command gives back. Its serialized form is the command's JSON document.
pub trait Output: Serialize {
    fn text(&self) -> String;

    fn outcome(&self) -> Outcome {
        Outcome::Pass
    }

    fn next(&self) -> &[Step] {
        &[]
    }

    fn assignments(&self) -> &[OpenSeat] {
        &[]
    }

    /// Those that still call for something.
    fn findings(&self) -> Vec<Finding<'_>> {
        Vec::new()
    }

    /// What SARIF is to say of each rule.
    fn rules(&self) -> Vec<Value> {
        Vec::new()
    }

    /// For GitHub Actions.
    fn annotations(&self) -> String {
        annotations::render(self.findings()) + &format!("{}\n", self.outcome())
    }

    /// For GitLab's Code Quality report.
    fn issues(&self) -> Vec<code_quality::Issue> {
        self.findings().iter().map(code_quality::Issue::of).collect()
    }

    /// In Markdown, for the page of a CI job.
    fn job_summary(&self) -> Option<String> {
        None
    }

    /// Lines for stderr, in any format.
    fn notices(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A result that is only ever printed, and so needs no type of its own.
#[derive(Serialize)]
pub struct Message {
    schema: &'static str,
    #[serde(flatten)]
    fields: Value,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    next: Vec<Step>,
    #[serde(skip)]
    text: String,
    #[serde(skip)]
    outcome: Outcome,
}

impl Message {
    pub fn new(schema: &'static str, fields: Value, text: String) -> Self {
        Self { schema, fields, next: Vec::new(), text, outcome: Outcome::Pass }
    }

    pub fn then(self, next: Step) -> Self {
        Self { next: vec![next], ..self }
    }

    pub fn incomplete_if(self, is_incomplete: bool) -> Self {
        if is_incomplete { Self { outcome: Outcome::Incomplete, ..self } } else { self }
    }
}

impl Output for Message {
    fn text(&self) -> String {
        self.text.clone() + &Step::lines(&self.next)
    }

    fn next(&self) -> &[Step] {
        &self.next
    }

    fn outcome(&self) -> Outcome {
        self.outcome
    }
}
