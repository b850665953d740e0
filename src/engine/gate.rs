//! What the gate says. This is its JSON document.

use serde::Serialize;

use super::{Assurance, Command, Outcome, PublicKey};

#[derive(Debug, Serialize)]
pub struct Verdict {
    pub schema: &'static str,
    pub outcome: Outcome,
    /// The subjects that need evidence.
    pub records: Vec<Judgement>,
    /// Those that changed in a way that needs none.
    pub exempt: Vec<Exemption>,
    /// The changed files in a folder of ADRs that were not taken for ADRs.
    pub passed_over: Vec<Exemption>,
    /// Whether policy lists the keys that count. If not, a signature catches only a careless edit.
    pub keys_pinned: bool,
    /// Where it looked, if it found no folder of ADRs.
    pub searched: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Judgement {
    /// `adr` or `site`.
    pub subject: &'static str,
    pub path: String,
    pub state: State,
    pub reason: String,
    /// The command that would clear it.
    pub next: Option<Command>,
    /// For a stale record, what has changed since the review or the waiver.
    pub diff: Option<String>,
    pub assurance: Option<Assurance>,
    /// Who signed the evidence.
    pub key: Option<PublicKey>,
    /// The review cannot go on until a person has acted.
    pub needs_author: bool,
    /// A seat was asked and could not answer.
    #[serde(skip)]
    pub has_failed_seat: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Reviewed,
    Waived,
    Unreviewed,
    Stale,
    InProgress,
    Blocked,
    Invalid,
}

#[derive(Debug, Serialize)]
pub struct Exemption {
    pub path: String,
    pub reason: String,
}

impl Verdict {
    /// On a change that touches nothing.
    pub fn new() -> Self {
        Self {
            schema: "assize-gate/v1",
            outcome: Outcome::Pass,
            records: Vec::new(),
            exempt: Vec::new(),
            passed_over: Vec::new(),
            keys_pinned: false,
            searched: Vec::new(),
        }
    }
}

impl State {
    pub fn outcome(self) -> Outcome {
        match self {
            Self::Reviewed | Self::Waived => Outcome::Pass,
            Self::Blocked | Self::Invalid => Outcome::Fail,
            Self::Unreviewed | Self::Stale | Self::InProgress => Outcome::Incomplete,
        }
    }
}

impl Judgement {
    pub fn new(path: &str, state: State, reason: impl Into<String>) -> Self {
        Self {
            subject: "adr",
            path: path.to_owned(),
            state,
            reason: reason.into(),
            next: None,
            diff: None,
            assurance: None,
            key: None,
            needs_author: false,
            has_failed_seat: false,
        }
    }

    pub fn cleared_by(self, command: Command) -> Self {
        Self { next: Some(command), ..self }
    }

    pub fn passes(&self) -> bool {
        self.state.outcome() == Outcome::Pass
    }
}
