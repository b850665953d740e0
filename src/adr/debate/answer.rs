//! What reviewers answer. These types give the schemas that models see, and are stored in records.
//! Their doc comments are read by the models.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Priority;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Implications {
    /// One entry for each related item that bears on this review.
    #[schemars(length(max = 12))]
    pub items: Vec<Implication>,
    /// What the other reviewers should know, in at most four sentences.
    #[schemars(length(max = 800))]
    pub summary: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Implication {
    /// An ADR's path, or an issue or pull request: its `reference`, or else "#" and its number.
    #[schemars(length(max = 200))]
    pub item: String,
    #[schemars(length(max = 300))]
    pub relevance: String,
    pub action: Action,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    LinkInAdr,
    VerifyAlignment,
    WaitForPullRequest,
    VerifyGapAddressed,
    CloseAsDuplicate,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ballot {
    /// One for each item on your list, and any that you add. Empty if you were given no list.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 80))]
    pub items: Vec<ItemAnswer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Assessment")]
    pub assessment: Option<Assessment>,
    /// Where each of your own earlier findings stands now. Empty if you were shown none.
    #[serde(default)]
    #[schemars(length(max = 24))]
    pub earlier_findings: Vec<Update>,
    /// New findings only.
    #[schemars(length(max = 12))]
    pub findings: Vec<Raised>,
    pub scope: Scope,
    /// Why you take your position, in your own words, also for accept. For disagree-and-commit, this is your dissent.
    #[schemars(length(min = 1, max = 600))]
    pub reason: String,
    pub position: Position,
    /// For a block: ids of P0 findings that you were shown and that still stand. Your new P0 findings count without an id.
    #[serde(default)]
    #[schemars(length(max = 12), inner(length(max = 8)))]
    pub blocking: Vec<String>,
    /// Who should take over if the ADR is accepted.
    pub route: Route,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ItemAnswer {
    /// Its number on your list, or 0 for one that you add.
    pub item: usize,
    /// What you checked and what it showed, in one sentence.
    #[schemars(length(min = 1, max = 300))]
    pub note: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 2))]
    pub evidence: Vec<Citation>,
    pub verdict: Verdict,
    /// If it fails: the place of your finding in `findings`, from "1", or the id of one on the record, such as "F3".
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(length(max = 8))]
    pub finding: String,
    /// How the item began. Set by code, as is the next.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(skip)]
    pub about: String,
    /// Why its evidence could not be confirmed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub unverified: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Holds,
    Fails,
    NotCheckable,
    NotApplicable,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Assessment {
    /// What the ADR does well. Give at least one if you have no gap, question or finding.
    #[schemars(length(max = 4), inner(length(max = 300)))]
    pub strengths: Vec<String>,
    /// Weak points too small to be findings.
    #[schemars(length(max = 4), inner(length(max = 300)))]
    pub gaps: Vec<String>,
    #[schemars(length(max = 4), inner(length(max = 300)))]
    pub questions: Vec<String>,
    /// Grade a point that the decision does not need as not-applicable. One that is missing needs a finding or a gap.
    pub reversibility: Reversibility,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reversibility {
    pub rollback: Grade,
    pub vendor_lock_in: Grade,
    pub exit_strategy: Grade,
    pub legacy_impact: Grade,
    pub data_migration: Grade,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    Adequate,
    Weak,
    Missing,
    NotApplicable,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Update {
    /// The finding's id, such as "F3".
    #[schemars(length(max = 8))]
    pub finding: String,
    /// What in the text or the remarks shows that, in your own words.
    #[schemars(length(min = 1, max = 400))]
    pub reason: String,
    pub state: UpdatedState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum UpdatedState {
    Open,
    Resolved,
    Deferred,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Raised {
    /// The defect in one line.
    #[schemars(length(min = 1, max = 160))]
    pub title: String,
    /// One passage of the ADR, copied word for word. May be empty only for an omission.
    #[schemars(length(max = 400))]
    pub quote: String,
    /// True if the defect is something that the ADR fails to say.
    pub omission: bool,
    /// Evidence from other files of the repository.
    #[serde(default)]
    #[schemars(length(max = 3))]
    pub citations: Vec<Citation>,
    /// What goes wrong because of it, and what would fix it.
    #[schemars(length(max = 1000))]
    pub detail: String,
    pub kind: Kind,
    pub priority: Priority,
    #[serde(default)]
    #[schemars(skip)]
    pub checked: Checked,
}

/// What code made of a finding. Stored, so that a replay does not depend on how text is matched.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checked {
    /// Why its quote or a citation could not be confirmed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unverified: Option<String>,
    /// It concerns text that the seat had already passed, and brings no new evidence.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
    /// The finding that it repeats.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_as: Option<String>,
    /// It must be compared with the other findings. The first records had no such step.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub awaits_merge: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Substance,
    Structure,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Citation {
    /// From the repository's root.
    #[schemars(length(max = 200))]
    pub path: String,
    pub line: usize,
    /// Words at that line, copied exactly.
    #[schemars(length(max = 300))]
    pub quote: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scope {
    /// Empty unless the scope worries you.
    #[serde(default)]
    #[schemars(length(max = 400))]
    pub concern: String,
    /// Empty unless the ADR must be split; then a title for each separate decision.
    #[schemars(length(max = 4), inner(length(max = 120)))]
    pub split_into: Vec<String>,
}

impl Scope {
    pub fn is_flagged(&self) -> bool {
        !self.split_into.is_empty()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Position {
    Accept,
    DisagreeAndCommit,
    Block,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    Planner,
    TaskGenerator,
    None,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Merge {
    /// One for each defect that two or more findings are about. Empty if there is none.
    #[schemars(length(max = 60))]
    pub groups: Vec<Group>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Group {
    /// The defect, in a few words.
    #[schemars(length(max = 120))]
    pub defect: String,
    /// Their ids, with the best stated first.
    #[schemars(length(min = 2, max = 20), inner(length(max = 8)))]
    pub findings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rulings {
    /// One for each dispute.
    #[schemars(length(min = 1, max = 80))]
    pub rulings: Vec<Ruling>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ruling {
    pub finding: String,
    /// What you checked, and what it showed.
    #[schemars(length(min = 1, max = 800))]
    pub rationale: String,
    /// The position that prevails, in one sentence.
    #[schemars(length(max = 300))]
    pub prevailing: String,
    pub decision: Decision,
    /// For a duplicate, the id of the finding that it repeats. Otherwise empty.
    #[serde(default)]
    #[schemars(length(max = 8))]
    pub duplicate_of: String,
    /// The final priority.
    pub priority: Priority,
    /// True only if you uphold this finding as P0 or P1 and it means that the ADR must be split.
    pub split: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    Upheld,
    Rejected,
    Deferred,
    Duplicate,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Revision {
    /// One for each finding.
    #[schemars(length(max = 80))]
    pub responses: Vec<Response>,
    #[schemars(length(max = 40))]
    pub edits: Vec<Replacement>,
    /// Dissenting views that the ADR does not yet record, a sentence or two each.
    #[serde(default)]
    #[schemars(length(max = 6), inner(length(max = 400)))]
    pub dissent: Vec<String>,
    /// Empty unless you are asked to propose a split.
    #[serde(default)]
    pub split: Scope,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Response {
    pub finding: String,
    pub action: Handling,
    /// Why you took or rejected the point; or the question for the author.
    #[schemars(length(min = 1, max = 600))]
    pub note: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Handling {
    Taken,
    Rejected,
    Question,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replacement {
    /// The change in one line, without naming any reviewer.
    #[schemars(length(max = 200))]
    pub summary: String,
    /// A passage that occurs once in the ADR, copied exactly. Empty to add at the end.
    #[schemars(length(max = 1500))]
    pub old: String,
    /// What replaces it.
    #[schemars(length(max = 1900))]
    pub new: String,
    /// Where in the repository any new figure or fact comes from.
    #[serde(default)]
    #[schemars(length(max = 3))]
    pub sources: Vec<Citation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub refused: Option<String>,
}
