//! The vocabulary that rules and reviewers share.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much a finding matters, most serious first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Priority {
    P0,
    P1,
    P2,
}

impl Priority {
    /// Whether a finding of this priority stands in the way of a pass.
    pub fn is_serious(self) -> bool {
        self != Self::P2
    }
}

impl fmt::Display for Priority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// One of the six reviewers of a debate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Seat {
    Architect,
    Critic,
    IndependentThinker,
    Security,
    Analyst,
    HighLevelAdvisor,
}

impl Seat {
    pub const ALL: [Self; 6] = [
        Self::Architect,
        Self::Critic,
        Self::IndependentThinker,
        Self::Security,
        Self::Analyst,
        Self::HighLevelAdvisor,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Architect => "architect",
            Self::Critic => "critic",
            Self::IndependentThinker => "independent-thinker",
            Self::Security => "security",
            Self::Analyst => "analyst",
            Self::HighLevelAdvisor => "high-level-advisor",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|seat| seat.name() == name)
    }
}

impl fmt::Display for Seat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
