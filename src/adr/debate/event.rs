//! What a debate's journal holds. This is a stored format: records depend on it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::answer::{Ballot, Implications, Merge, Revision, Rulings};
use crate::adr::Seat;
use crate::adr::research::Research;
use crate::base::Digest;
use crate::base::diff::Hunk;
use crate::engine::{Priority, Reviewer, Usage};

/// The protocol's cap on rounds. Settings can only lower it.
pub const MAX_ROUNDS: usize = 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    /// Starts a debate. Any earlier one in the journal ends here and hands over its open P0 and P1 findings.
    Opened {
        path: String,
        text: Text,
        amends: Option<Amended>,
    },
    Configured(Terms),
    Moved {
        path: String,
    },
    Researched(Research),
    /// The author changed the text.
    Edited(Text),
    /// The rules find something else in the same text, because the repository or their settings changed.
    Rechecked(Vec<Check>),
    /// An answer went back for its one repair.
    Returned {
        answered: Answered,
        problems: Vec<String>,
    },
    Answered(Answered),
    Failed {
        assignment: String,
        reason: String,
        usage: Usage,
    },
    Replied {
        finding: String,
        text: String,
    },
    /// The file now holds the text under debate.
    Written,
    /// What the agreed text becomes when its status is set to accepted.
    Acceptable {
        digest: Digest,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub max_rounds: usize,
    /// Seats that skip Phase 1, and why.
    pub excused: BTreeMap<Seat, String>,
    /// The team's own questions. A seat that is not one of the six sits beside them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub checklists: BTreeMap<Seat, Vec<String>>,
}

impl Default for Terms {
    fn default() -> Self {
        Self { max_rounds: MAX_ROUNDS, excused: BTreeMap::new(), checklists: BTreeMap::new() }
    }
}

/// The accepted text that an amendment changes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Amended {
    /// The changes that lead back to it.
    pub hunks: Vec<Hunk>,
    /// The committed text behind it that no debate has seen whole, if there is one.
    pub rests_on: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub referral: Option<Referral>,
}

/// Why the reviewer of an editorial amendment sent it to the debate.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Referral {
    pub reason: String,
    pub usage: Usage,
}

/// A version of the ADR.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Text {
    /// Of the real text.
    pub digest: Digest,
    pub title: String,
    /// Against the journal's previous version, with credentials masked.
    pub hunks: Vec<Hunk>,
    pub checks: Vec<Check>,
    /// Names the rules on a text, with the levels at which they ran. The gate runs them again only if its own differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<Digest>,
}

/// What a rule found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub rule: String,
    pub seat: Seat,
    pub priority: Priority,
    pub message: String,
    pub fix: String,
    pub quote: String,
    pub line: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answered {
    pub assignment: String,
    /// The text that the reviewer was shown.
    pub subject: Digest,
    pub reviewer: Reviewer,
    pub usage: Usage,
    pub answer: Answer,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    Implications(Implications),
    Ballot(Ballot),
    Merge(Merge),
    Rulings(Rulings),
    Revision {
        revision: Revision,
        /// The result of its edits, if they changed anything.
        text: Option<Text>,
        /// The findings on which the author's reply would otherwise stay with the reviser.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        relayed: Vec<String>,
    },
}
