//! What one arm made of one draft. This is a stored format: the ledger holds it.

use std::collections::BTreeSet;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::engine::{Priority, Reviewer, Usage};

/// Who reviews. The rules run in every arm, as they do in every review.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Arm {
    /// The built-in rules alone
    Rules,
    /// One reviewer with all six checklists
    One,
    /// The whole review
    Panel,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Observation {
    /// Null while an answer is missing.
    pub verdict: Option<Verdict>,
    pub findings: Vec<Found>,
    /// Weak points and questions that reviewers did not make findings of. They are not marked.
    pub asides: Vec<String>,
    /// Why seats gave no answer.
    pub failures: Vec<String>,
    /// The models that answered, as reported.
    pub models: BTreeSet<String>,
    pub cost: Cost,
    /// A copy of the debate log.
    pub log: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Verdict {
    Accepted,
    /// Accepted, but not as first written.
    SentBack,
    Blocked,
    /// Ended as soon as its flaws could be marked.
    Stopped,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "EvalFinding"))]
pub struct Found {
    /// Shared by the findings that the review took to be the same.
    pub id: String,
    /// A seat, or `rule NAME`.
    pub by: String,
    pub round: usize,
    /// After any ruling.
    pub priority: Priority,
    pub raised_as: Priority,
    pub state: State,
    pub title: String,
    pub detail: String,
    pub quote: String,
    /// The files of its citations, or its tiles.
    pub cites: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum State {
    Standing,
    /// Standing, but a tie-breaker would have heard it next.
    Unheard,
    /// Standing, but code could not confirm its quote or a citation, and nobody has ruled on it.
    Unverified,
    Resolved,
    Deferred,
    Rejected,
}

impl Found {
    /// Whether it stands in the way of a pass.
    pub fn is_serious(&self) -> bool {
        self.priority.is_serious()
            && matches!(self.state, State::Standing | State::Unheard | State::Unverified)
    }

    pub fn blank() -> Self {
        Self {
            id: String::new(),
            by: String::new(),
            round: 1,
            priority: Priority::P1,
            raised_as: Priority::P1,
            state: State::Standing,
            title: String::new(),
            detail: String::new(),
            quote: String::new(),
            cites: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Cost {
    /// Requests for an answer, repairs included.
    pub calls: u64,
    /// Null if none were reported, as with outside reviewers.
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    /// The time for which at least one reviewer was at work.
    pub seconds: f64,
}

impl Observation {
    /// Counts the answers that `reviewers` gave, one each, and what they used.
    pub fn credit<'a>(&mut self, reviewers: impl Iterator<Item = &'a Reviewer>, usage: Usage) {
        let models: Vec<_> = reviewers.map(|it| it.model.as_ref().unwrap_or(&it.name).clone()).collect();
        let reported = |tokens: u64| (tokens > 0).then_some(tokens);
        self.cost.calls = usage.calls.max(models.len() as u64);
        self.cost.input_tokens = reported(usage.input_tokens);
        self.cost.output_tokens = reported(usage.output_tokens);
        self.models = models.into_iter().collect();
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.calls = self.calls.saturating_add(other.calls);
        let sum = |tokens: [Option<u64>; 2]| tokens.into_iter().flatten().reduce(u64::saturating_add);
        self.input_tokens = sum([self.input_tokens, other.input_tokens]);
        self.output_tokens = sum([self.output_tokens, other.output_tokens]);
        self.seconds += other.seconds;
    }
}
