//! What is kept in view of a debate once the next has begun.

use serde::Serialize;

use super::schedule::Standing;
use super::state::Debate;
use crate::engine::Usage;

#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    pub number: usize,
    pub is_amendment: bool,
    pub standing: Standing,
    pub rounds: usize,
    /// How many findings were raised as P0 or P1.
    pub serious: usize,
    pub usage: Usage,
}

impl Debate {
    pub(super) fn summary(&self) -> Summary {
        let serious = self.findings.iter().filter(|it| it.claims.iter().any(|it| it.raised_as.is_serious()));
        Summary {
            number: self.number,
            is_amendment: self.amends.is_some(),
            standing: self.standing(),
            rounds: self.rounds_held(),
            serious: serious.count(),
            usage: self.usage,
        }
    }

    /// Over this debate and all before it.
    pub fn total_usage(&self) -> Usage {
        self.earlier.iter().map(|it| it.usage).chain([self.usage]).sum()
    }
}
