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

/// A result that is only ever printed: its fields as JSON, or its text.
#[derive(Serialize)]
pub struct Message<T> {
    schema: &'static str,
    #[serde(flatten)]
    fields: T,
    #[serde(skip)]
    next: Vec<Step>,
    #[serde(skip)]
    text: String,
    #[serde(skip)]
    outcome: Outcome,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct WithNext<T> {
    #[serde(flatten)]
    fields: T,
    next: [Step; 1],
}

impl<T> Message<T> {
    pub fn new(schema: &'static str, fields: T, text: String) -> Self {
        Self { schema, fields, next: Vec::new(), text, outcome: Outcome::Pass }
    }

    pub fn then(self, next: Step) -> Message<WithNext<T>> {
        let Self { schema, fields, text, outcome, .. } = self;
        Message { schema, fields: WithNext { fields, next: [next.clone()] }, next: vec![next], text, outcome }
    }

    pub fn incomplete_if(self, is_incomplete: bool) -> Self {
        if is_incomplete { Self { outcome: Outcome::Incomplete, ..self } } else { self }
    }
}

impl<T: Serialize> Output for Message<T> {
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
