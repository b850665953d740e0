//! What a review asks of a reviewer, and what it gets back.

use std::ops::AddAssign;
use std::sync::Arc;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Assurance, NoTools, Toolbox};
use crate::base::{Digest, counted};

/// One single-use request to one seat.
#[derive(Debug, Clone)]
pub struct Assignment {
    /// Unique within a journal. A repair has an id of its own.
    pub id: String,
    /// The role to fill, as the configuration names it.
    pub seat: String,
    /// What the seat is doing, for the progress display.
    pub activity: String,
    pub brief: Brief,
}

/// Everything a reviewer is told. The parts run from most to least shared, so
/// that a provider can cache the start of the prompt.
#[derive(Debug, Clone, Default)]
pub struct Brief {
    /// Standing rules, sent as the system prompt.
    pub rules: String,
    /// The subject and its context: the same for every seat in a phase.
    pub shared: String,
    /// Files that the subject cites. Follows `shared`, for a reviewer without tools only.
    pub excerpts: String,
    /// The role and the task of this seat alone.
    pub own: String,
    /// Names the schema, in lower case with underscores.
    pub schema_name: String,
    /// A closed JSON Schema with every property required and no references.
    /// Its bounds are hints for grammar-driven servers and may be left out.
    pub schema: Value,
    /// Empty as a review gives it. A driver adds `Assignments::pictures` once it knows who will answer.
    pub pictures: Vec<Picture>,
}

/// An image that must reach its reviewer unscaled.
#[derive(Debug, Clone)]
pub struct Picture {
    /// What the brief calls it.
    pub name: String,
    pub width: usize,
    pub height: usize,
    pub png: Vec<u8>,
}

impl Picture {
    pub fn base64(&self) -> String {
        BASE64.encode(&self.png)
    }

    /// Other pixels get another name, so that no viewer shows an earlier image from its cache.
    pub fn file_name(&self) -> String {
        let name = self.name.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        format!("{name}-{:.4}.png", Digest::of(&self.png).short())
    }
}

/// Who answered an assignment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reviewer {
    /// `PROVIDER/NAME` as requested, or the name that an outside reviewer gave.
    pub name: String,
    /// The model as the provider reported it; `None` if it reported none.
    pub model: Option<String>,
    pub assurance: Assurance,
    /// The same without what its route wraps around the name. Only a reviewer that has this may be matched to policy by
    /// it, so that a wider reading of names never lets in a record that was stored under a narrower one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plain_model: Option<String>,
}

impl Reviewer {
    pub fn new(name: &str, model: Option<&str>, assurance: Assurance) -> Self {
        let plain_model = model.map(super::models::unwrapped);
        Self { name: name.to_owned(), model: model.map(str::to_owned), assurance, plain_model }
    }
}

/// What was spent on reviewers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Usage {
    /// Model responses, not counting those that only called tools.
    pub calls: u64,
    /// Responses that only called tools.
    pub tool_turns: u64,
    /// All prompt tokens, the cached ones included.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
}

impl Usage {
    /// An answer is a call, also where an outside reviewer gave it and no cost was stored.
    pub fn of_an_answer(self) -> Self {
        Self { calls: self.calls.max(1), ..self }
    }
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut sum = Self::default();
        all.for_each(|usage| sum += usage);
        sum
    }
}

impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&counted(self.calls as usize, "call"))?;
        let Self { input_tokens, cached_tokens, output_tokens, .. } = self;
        match input_tokens {
            0 => Ok(()),
            _ => write!(f, ", {input_tokens} tokens in ({cached_tokens} cached), {output_tokens} out"),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.calls = self.calls.saturating_add(other.calls);
        self.tool_turns = self.tool_turns.saturating_add(other.tool_turns);
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(other.cached_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
    }
}

/// A reviewer's answer to an assignment.
#[derive(Debug, Clone)]
pub struct Submission {
    pub answer: Value,
    pub reviewer: Reviewer,
    pub usage: Usage,
}

/// What a review did with a submission.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Receipt {
    /// The answer is in the journal. The summary is for the progress display.
    Stored { summary: String },
    /// The answer is in the journal, but has faults. The assignment `repair` asks for it once more.
    Returned { repair: String, problems: Vec<String> },
    /// The answer is unusable and was not stored. The assignment is still open.
    Rejected { problems: Vec<String> },
}

/// A review as its drivers see it. They move assignments and answers, and hold no protocol logic.
pub trait Assignments {
    /// The assignments that can be answered now, in any order or at once.
    fn open_assignments(&self) -> anyhow::Result<Vec<Assignment>>;

    /// Shows `is_new` the id of each open assignment, and gives those that it picks. A review with many makes only those.
    fn further_assignments(&self, is_new: &mut dyn FnMut(&str) -> bool) -> anyhow::Result<Vec<Assignment>> {
        Ok(self.open_assignments()?.into_iter().filter(|assignment| is_new(&assignment.id)).collect())
    }

    /// The images of an assignment, as this reviewer alone is to see them.
    fn pictures(&self, _id: &str, _reviewer: &str) -> anyhow::Result<Vec<Picture>> {
        Ok(Vec::new())
    }

    /// What a model may call while it works.
    fn tools(&self) -> Arc<dyn Toolbox> {
        Arc::new(NoTools)
    }

    /// Why this reviewer, who is already at work in `seats_held`, may not fill this seat.
    fn objection(&self, _reviewer: &Reviewer, _seat: &str, _seats_held: &[&str]) -> Option<String> {
        None
    }

    /// Takes an answer. A stored one is on disk by the time this returns.
    fn submit(&mut self, id: &str, submission: Submission) -> anyhow::Result<Receipt>;

    /// Notes that a model was tried or wanted, and another is asked in its place.
    fn record_fallback(&mut self, _model: &str, _reason: &str) -> anyhow::Result<()> {
        Ok(())
    }

    /// Puts smaller assignments in the place of one that no model has room for, and says whether it could.
    fn split(&mut self, _id: &str, _usage: Usage) -> anyhow::Result<bool> {
        Ok(false)
    }

    /// Notes that an assignment got no usable answer. It stays open.
    fn record_failure(&mut self, id: &str, reason: &str, usage: Usage) -> anyhow::Result<()>;
}
