//! Phase 2: which findings are in dispute, who rules on them, and what a ruling does.

use anyhow::Result;

use super::answer::{Decision, Kind, Ruling};
use super::finding::{Concern, Speaker, State};
use super::state::Debate;
use crate::adr::Seat;
use crate::engine::{Breach, Priority};

pub const TIE_BREAKERS: [Seat; 2] = [Seat::Architect, Seat::HighLevelAdvisor];

/// Why a finding needs a ruling.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dispute {
    Unverified,
    Late,
    PrioritiesDiffer,
    /// Serious, and raised by one seat alone.
    Lone,
    /// The author or the reviser rejects it, and it was not withdrawn.
    Contested,
}

impl Debate {
    pub fn dispute(&self, finding: &Concern) -> Option<Dispute> {
        let serious = finding.is_serious();
        if serious && finding.contested_in.is_some_and(|round| round < self.rounds.len()) {
            return Some(Dispute::Contested);
        }
        let first = finding.open_claims().next().filter(|_| !finding.heard)?;
        if finding.open_claims().any(|claim| claim.unverified.is_some()) {
            Some(Dispute::Unverified)
        } else if finding.open_claims().any(|claim| claim.late) {
            Some(Dispute::Late)
        } else if finding.open_claims().any(|claim| claim.priority != first.priority) {
            Some(Dispute::PrioritiesDiffer)
        } else {
            (serious && finding.claims.iter().all(|claim| claim.is_by(first.seat))).then_some(Dispute::Lone)
        }
    }

    /// The findings that `judge` must rule on now.
    pub fn docket(&self, judge: Seat) -> Vec<&Concern> {
        let disputed = self.findings.iter().filter(|finding| self.dispute(finding).is_some());
        disputed.filter(|finding| self.judge_of(finding) == judge).collect()
    }

    /// Structure is the architect's and the rest the advisor's, unless that one is a party and the other is not.
    fn judge_of(&self, finding: &Concern) -> Seat {
        let [architect, advisor] = TIE_BREAKERS;
        let structural = finding.open_claims().all(|claim| claim.kind == Kind::Structure);
        let (usual, other) = if structural { (architect, advisor) } else { (advisor, architect) };
        let is_party = |seat| {
            finding.claims.iter().any(|claim| claim.is_by(seat))
                || self.casts.get(&seat).is_some_and(|cast| cast.blocking.contains(&finding.id))
        };
        if is_party(usual) && !is_party(other) { other } else { usual }
    }

    /// Whether `judge` may merge a dispute into this finding. The other judge's docket is out of
    /// reach, or a claim could be thrown out by someone who never saw it.
    pub fn is_merge_target(&self, judge: Seat, finding: &Concern) -> bool {
        finding.is_open() && (self.dispute(finding).is_none() || self.judge_of(finding) == judge)
    }

    /// What makes a ruling one that the protocol does not allow.
    pub fn fault_in_ruling(&self, judge: Seat, ruling: &Ruling, all: &[Ruling]) -> Option<String> {
        let id = &ruling.finding;
        if !self.docket(judge).iter().any(|finding| finding.id == *id) {
            return Some(format!("{id} is not one of the disputes before you"));
        }
        if all.iter().filter(|other| other.finding == *id).count() > 1 {
            return Some(format!("{id} has more than one ruling"));
        }
        if ruling.rationale.trim().is_empty() {
            return Some(format!("the ruling on {id} has no rationale"));
        }
        let target = &ruling.duplicate_of;
        let is_moved =
            |id: &str| all.iter().any(|other| other.finding == id && other.decision == Decision::Duplicate);
        match ruling.decision {
            Decision::Deferred if ruling.priority == Priority::P0 => {
                Some(format!("{id}: a P0 cannot be deferred; uphold it, or give it a lower priority"))
            }
            Decision::Duplicate
                if is_moved(target)
                    || !self.finding(target).is_some_and(|it| self.is_merge_target(judge, it)) =>
            {
                Some(format!(
                    "{id}: duplicate_of must name a finding shown to you that is not itself a duplicate"
                ))
            }
            Decision::Duplicate => {
                let is_graver =
                    all.iter().any(|other| other.finding == *target && ruling.priority < other.priority);
                is_graver.then(|| {
                    format!("{id}: a duplicate shares the ruling on {target}, so it cannot be graver")
                })
            }
            _ => None,
        }
    }

    pub(super) fn take_rulings(&mut self, judge: Seat, rulings: &[Ruling]) -> Result<(), Breach> {
        if let Some(fault) = rulings.iter().find_map(|ruling| self.fault_in_ruling(judge, ruling, rulings)) {
            return Err(Breach(fault));
        }
        let docket: Vec<String> = self.docket(judge).iter().map(|finding| finding.id.clone()).collect();
        // Duplicates first, so that they share the fate of the finding that they repeat.
        let (duplicates, others): (Vec<_>, Vec<_>) =
            rulings.iter().partition(|ruling| ruling.decision == Decision::Duplicate);
        duplicates.into_iter().for_each(|ruling| self.merge(ruling));
        others.into_iter().for_each(|ruling| self.settle(ruling));
        for finding in self.findings.iter_mut().filter(|finding| docket.contains(&finding.id)) {
            finding.heard = true;
            finding.contested_in = None;
            finding.has_unheard_reply = false;
        }
        self.note_in_round(|round| {
            round.rulings.extend(rulings.iter().map(|ruling| (judge, ruling.clone())));
            round.unruled.extend(docket.into_iter().filter(|id| rulings.iter().all(|it| it.finding != *id)));
        });
        Ok(())
    }

    fn merge(&mut self, ruling: &Ruling) {
        let text = self.digest.clone();
        let Some(duplicate) = self.finding_mut(&ruling.finding) else { return };
        for claim in duplicate.claims.iter_mut().filter(|claim| claim.is_triable(&text)) {
            claim.priority = ruling.priority;
        }
        self.move_claims(&ruling.finding, &ruling.duplicate_of);
        self.finding_mut(&ruling.duplicate_of).into_iter().for_each(|target| target.heard = true);
        if !self.finding(&ruling.duplicate_of).is_some_and(is_open_p0) {
            self.recall_blockers(&ruling.duplicate_of);
        }
    }

    fn settle(&mut self, ruling: &Ruling) {
        let text = self.digest.clone();
        let Some(finding) = self.finding_mut(&ruling.finding) else { return };
        for claim in finding.claims.iter_mut().filter(|claim| claim.is_triable(&text)) {
            match ruling.decision {
                Decision::Rejected => claim.close(State::Rejected, &ruling.rationale),
                Decision::Deferred => {
                    claim.priority = ruling.priority;
                    claim.close(State::Deferred, &ruling.rationale);
                }
                Decision::Upheld | Decision::Duplicate => claim.priority = ruling.priority,
            }
        }
        finding.calls_for_split = ruling.split && finding.is_serious();
        finding.remark(Speaker::TieBreaker, &ruling.rationale);
        if !is_open_p0(finding) {
            self.recall_blockers(&ruling.finding);
        }
    }
}

fn is_open_p0(finding: &Concern) -> bool {
    finding.open_claims().any(|claim| claim.priority == Priority::P0)
}
