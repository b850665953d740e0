//! Positions and the verdict, counted from the state alone.

use super::answer::{Position, Route, Scope};
use super::finding::Concern;
use super::schedule::{Standing, Task};
use super::state::{Cast, Debate};
use crate::adr::Seat;
use crate::base::Digest;
use crate::engine::{Assurance, Outcome};

/// How many seats must flag the scope for a split to be recommended.
const FLAGS_FOR_SPLIT: usize = 2;

impl Debate {
    /// The seat's ballot on the text as it now stands.
    pub fn position(&self, seat: Seat) -> Option<&Cast> {
        self.casts.get(&seat).filter(|cast| cast.digest == self.digest)
    }

    pub fn positions(&self) -> impl Iterator<Item = (Seat, &Cast)> {
        self.casts.iter().filter(|(_, cast)| cast.digest == self.digest).map(|(seat, cast)| (*seat, cast))
    }

    pub fn scope_flags(&self) -> impl Iterator<Item = (Seat, &Scope)> {
        self.positions()
            .map(|(seat, cast)| (seat, &cast.ballot.scope))
            .filter(|(_, scope)| scope.is_flagged())
    }

    pub fn is_split(&self) -> bool {
        self.scope_flags().count() >= FLAGS_FOR_SPLIT
            || self.findings.iter().any(|finding| finding.calls_for_split && finding.is_serious())
    }

    /// The split as the reviser drew it up, or else as the first seat to ask for it did.
    pub fn proposed_split(&self) -> Option<Scope> {
        let revisions =
            self.rounds.iter().filter(|round| round.digest == self.digest).flat_map(|it| &it.revisions);
        let drawn_up = revisions.map(|revision| &revision.split).rfind(|scope| scope.is_flagged());
        let proposal = drawn_up.or_else(|| self.scope_flags().map(|(_, scope)| scope).next());
        self.is_split().then(|| proposal.cloned().unwrap_or_default())
    }

    /// Who takes over, as the advisor sees it. Nobody does without consensus.
    pub fn route(&self) -> Route {
        let advice = self.position(Seat::HighLevelAdvisor).filter(|_| self.standing() == Standing::Consensus);
        advice.map_or(Route::None, |cast| cast.ballot.route)
    }

    /// The weakest evidence that the verdict rests on.
    pub fn assurance(&self) -> Assurance {
        let counts =
            |task: Task| if task == Task::Quick { self.fails_quick_review() } else { !self.casts.is_empty() };
        let counting = self.reviewers.iter().filter(|(task, _)| counts(*task));
        counting.map(|(_, reviewer)| reviewer.assurance).min().unwrap_or(Assurance::Checks)
    }

    /// Whether `file` is the text under debate, or that text with its status set on consensus.
    pub fn covers(&self, file: &Digest) -> bool {
        self.number > 0 && (*file == self.digest || self.accepted.as_ref() == Some(file))
    }

    /// Whether no reviewer has anything open or pending: the debate is agreed, or only the rules have run.
    pub fn is_at_rest(&self) -> bool {
        let has_claims = self.findings.iter().flat_map(|it| &it.claims).any(|claim| claim.rule.is_none());
        self.standing() == Standing::Consensus
            || !(self.has_sat() || has_claims || self.referral.is_some() || self.was_unsettled)
    }

    /// The verdict on the text that is in the file.
    pub fn outcome(&self, file: &Digest, minimum: Assurance) -> Outcome {
        let passes = match self.standing() {
            Standing::AwaitingAuthor | Standing::ConcludedWithoutConsensus => return Outcome::Fail,
            Standing::InProgress if self.has_confirmed_defect() => return Outcome::Fail,
            Standing::Consensus => self.assurance() >= minimum,
            Standing::InProgress => {
                let rules_alone = !self.has_sat() && self.failures.is_empty() && self.referral.is_none();
                minimum == Assurance::Checks && rules_alone && !self.findings.iter().any(Concern::is_serious)
            }
        };
        if passes && self.covers(file) { Outcome::Pass } else { Outcome::Incomplete }
    }

    /// A defect in the current text that holds whatever the missing answers say.
    fn has_confirmed_defect(&self) -> bool {
        let is_confirmed = |finding: &Concern| {
            finding.open_claims().filter(|claim| claim.priority.is_serious()).any(|claim| {
                claim.rule.is_some()
                    || (claim.affirmed_on.contains(&self.digest) && self.dispute(finding).is_none())
            })
        };
        self.is_split()
            || self.fails_quick_review()
            || self.findings.iter().any(is_confirmed)
            || self.positions().any(|(seat, cast)| {
                cast.ballot.position == Position::Block
                    && !self.due.contains(&seat)
                    && !self.recalled.contains(&seat)
            })
    }
}
