//! What the hooks remember of one conversation, its subagents included. No I/O.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::inventory::Change;
use crate::base::Digest;

/// How often the end of a turn is refused while the review stands still.
const MAX_IDLE_HOLDS: u32 = 2;
/// How often in a row it is refused, whatever the progress.
const MAX_HOLDS: u32 = 8;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    /// The ADRs that the agent has changed, and that have not passed the gate since.
    pub claims: BTreeMap<String, Claim>,
    /// The texts that the agent's own changes came to.
    pub written: BTreeSet<Digest>,
    /// Someone else's drafts, which are in a stash that the agent may bring back.
    pub stashed: BTreeMap<String, Digest>,
    /// Other repositories in which it has changed an ADR.
    pub elsewhere: BTreeSet<PathBuf>,
    /// Subagents that have taken a seat.
    pub reviewers: BTreeSet<String>,
    /// Subagents that have written an ADR or started a review.
    pub insiders: BTreeSet<String>,
    /// For each agent, the files that it has edited and the ADRs that it was told of.
    pub reminded: BTreeMap<String, BTreeSet<String>>,
    progress: Digest,
    idle_holds: u32,
    holds: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// The text as the agent found it, if there was one.
    pub found: Option<Digest>,
    /// When it began to change it, in seconds.
    pub since: i64,
}

impl Conversation {
    /// Says whether the change has made the ADR the agent's business.
    pub fn note(&mut self, Change { path, before, after, since }: &Change) -> bool {
        if let Some(claim) = self.claims.get(path) {
            self.written.extend(after.clone());
            if claim.found == *after {
                self.claims.remove(path);
            }
            self.idle_holds = 0;
            return false;
        }
        if after.is_some() && self.stashed.get(path) == after.as_ref() {
            self.stashed.remove(path);
            return false;
        }
        if self.claims.is_empty() {
            self.let_go();
        }
        self.written.extend(after.clone());
        self.claims.insert(path.clone(), Claim { found: before.clone(), since: *since });
        self.idle_holds = 0;
        true
    }

    /// Ends a run of holds.
    pub fn let_go(&mut self) {
        self.holds = 0;
    }

    /// Whether to refuse the end of the turn once more. `progress` names how far the reviews have come.
    pub fn holds(&mut self, progress: Digest) -> bool {
        if self.progress != progress {
            (self.progress, self.idle_holds) = (progress, 0);
        }
        let holds = self.idle_holds < MAX_IDLE_HOLDS && self.holds < MAX_HOLDS;
        (self.idle_holds, self.holds) =
            if holds { (self.idle_holds + 1, self.holds + 1) } else { (MAX_IDLE_HOLDS, 0) };
        holds
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_turn_can_always_end(steps in prop::collection::vec(0..4_u8, 40)) {
            let mut conversation = Conversation::default();
            let held: Vec<_> = steps.iter().map(|step| conversation.holds(Digest::of([*step]))).collect();
            prop_assert!(held[0]);
            prop_assert!(held.windows(MAX_HOLDS as usize + 1).all(|run| run.contains(&false)));
            let is_idle = |run: &[u8]| run.iter().all(|step| *step == run[0]);
            prop_assert!(steps.windows(3).zip(held.windows(3)).all(|(run, held)| !is_idle(run) || !held[2]));
        }

        #[test]
        fn an_adr_is_claimed_while_it_differs_from_what_the_agent_found(texts in prop::collection::vec(0..3_u8, 12)) {
            let text = |number: u8| (number > 0).then(|| Digest::of([number]));
            let mut conversation = Conversation::default();
            for pair in texts.windows(2).filter(|pair| pair[0] != pair[1]) {
                conversation.note(&Change { path: "a.md".into(), before: text(pair[0]), after: text(pair[1]), since: 0 });
                prop_assert_eq!(conversation.claims.is_empty(), pair[1] == texts[0]);
            }
        }
    }
}
