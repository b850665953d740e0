//! What the gate says, which is its JSON document, and the steps that its subjects share.

use anyhow::Result;
use serde::Serialize;

use super::{Assurance, Command, Outcome, Policy, Priority, PublicKey};
use crate::base::tree::{Scope, merge_base};
use crate::base::{CONFIG_FILE, Repo, Tree};

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
    /// Where it looked for ADRs. Empty if it found a folder of them.
    pub searched: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "GateRecord"))]
pub struct Judgement {
    /// `adr`, `site` or `change`.
    pub subject: &'static str,
    pub path: String,
    pub state: State,
    pub reason: String,
    /// The command that would clear it.
    pub next: Option<Command>,
    /// For a stale text, what has changed since the review or the waiver.
    pub diff: Option<String>,
    pub assurance: Option<Assurance>,
    /// The public key of whoever signed the evidence.
    pub key: Option<PublicKey>,
    /// The review cannot go on until a person has acted.
    pub needs_author: bool,
    /// A seat was asked and could not answer.
    #[serde(skip)]
    pub has_failed_seat: bool,
    /// The path that a renamed file had.
    #[serde(skip)]
    pub former_path: Option<String>,
    /// What blocks it, the gravest first.
    #[serde(skip)]
    pub blockers: Vec<Blocker>,
}

/// A serious finding that stands, as the record has it.
#[derive(Debug, Clone)]
pub struct Blocker {
    pub priority: Priority,
    /// What its subject calls it: a finding's id, the ADR that is violated, or a page.
    pub name: String,
    pub message: String,
    /// The file and the line. A page has none.
    pub place: Option<(String, usize)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "GateState"))]
pub enum State {
    /// A review passed this text, and meets policy.
    Reviewed,
    /// A waiver covers it.
    Waived,
    /// No review of it counts.
    Unreviewed,
    /// It has changed since its review or waiver.
    Stale,
    /// Answers are missing, or agreed edits are not in the file.
    InProgress,
    /// Its review failed, or something else stands in the way.
    Blocked,
    /// The evidence is damaged or barred by policy, or the ADR cannot be read.
    Invalid,
}

/// A changed file that needs no review.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
            former_path: None,
            blockers: Vec::new(),
        }
    }

    pub fn cleared_by(self, command: Command) -> Self {
        Self { next: Some(command), ..self }
    }

    pub fn passes(&self) -> bool {
        self.state.outcome() == Outcome::Pass
    }
}

/// Why a change to code is not judged on this machine, if it is not.
pub fn left_to_ci(scope: &Scope, after: &Tree, policy: &Policy) -> Result<Option<&'static str>> {
    Ok(match () {
        () if !scope.is_local() => None,
        () if policy.local_drafts => Some("policy leaves its review to CI"),
        () => after.object("MERGE_HEAD")?.map(|_| "a merge is under way, which --base will judge"),
    })
}

/// The branch that CI is likely to hold this one against, if a review against it also counts here.
pub fn default_base(repo: &Repo) -> Option<&'static str> {
    let config = repo.file_at("HEAD", CONFIG_FILE);
    ["origin/HEAD", "main", "master"].into_iter().find(|branch| {
        repo.file_at(branch, CONFIG_FILE) == config
            && merge_base(repo, branch).is_ok()
            && repo.git(["symbolic-ref", "-q", "--short", "HEAD"]).ok().as_deref() != Some(branch)
    })
}
