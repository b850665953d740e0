//! The seats of a debate, under which the rules also file what they find.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
