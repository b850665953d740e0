//! Phases 1 and 4: what a seat's ballot does to the debate.

use anyhow::Result;

use super::answer::{Ballot, Position, Update, UpdatedState};
use super::finding::State;
use super::state::{Cast, Debate};
use crate::adr::Seat;
use crate::engine::{Breach, Priority};

impl Debate {
    pub(super) fn take_ballot(&mut self, seat: Seat, ballot: &Ballot) -> Result<(), Breach> {
        ballot.earlier_findings.iter().for_each(|update| self.take_update(seat, update));
        let mut blocking = self.named_p0s(seat, ballot);
        let ids = self.take_findings(seat, ballot, &blocking);
        for (id, raised) in ids.into_iter().zip(&ballot.findings) {
            if ballot.position == Position::Block
                && raised.priority == Priority::P0
                && !blocking.contains(&id)
            {
                blocking.push(id);
            }
        }
        if ballot.position == Position::Block && blocking.is_empty() {
            return Err(Breach(format!("{seat} blocks without naming a P0")));
        }
        let version = self.earlier_texts.len();
        let cast = Cast { ballot: ballot.clone(), digest: self.digest.clone(), version, blocking };
        self.casts.insert(seat, cast.clone());
        self.due.remove(&seat);
        self.recalled.remove(&seat);
        self.note_in_round(|round| drop(round.casts.insert(seat, cast)));
        Ok(())
    }

    /// Affirms what the seat has left open and files what it raises. Gives the id of each new finding.
    pub(super) fn take_findings(&mut self, seat: Seat, ballot: &Ballot, blocking: &[String]) -> Vec<String> {
        self.affirm_open_claims(seat, blocking);
        let raised = ballot.findings.iter();
        raised.map(|raised| self.take_finding(seat, raised, raised.checked.same_as.as_deref())).collect()
    }

    /// The earlier findings on which a ballot's Block rests: those it names, and its own P0s left open.
    pub(super) fn named_p0s(&self, seat: Seat, ballot: &Ballot) -> Vec<String> {
        if ballot.position != Position::Block {
            return Vec::new();
        }
        let resolves = |id: &str| {
            ballot
                .earlier_findings
                .iter()
                .any(|update| update.finding == id && update.state == UpdatedState::Resolved)
        };
        self.findings
            .iter()
            .filter(|finding| {
                let left_open = !resolves(&finding.id)
                    && finding.open_claims().any(|claim| claim.is_by(seat) && claim.priority == Priority::P0);
                left_open || (ballot.blocking.contains(&finding.id) && finding.can_ground_block(seat))
            })
            .map(|finding| finding.id.clone())
            .collect()
    }

    /// A seat speaks for its own claims only, and cannot undo a ruling.
    pub(super) fn take_update(&mut self, seat: Seat, update: &Update) {
        let text = self.digest.clone();
        let Some(finding) = self.finding_mut(&update.finding) else { return };
        for claim in
            finding.claims.iter_mut().filter(|claim| claim.is_by(seat) && !claim.binds_its_seat(&text))
        {
            match (claim.state, update.state) {
                (State::Open, UpdatedState::Resolved) => {
                    claim.close(State::Resolved, &update.reason);
                    claim.affirmed_on.retain(|affirmed| *affirmed != text);
                }
                (State::Open, UpdatedState::Deferred) if claim.priority != Priority::P0 => {
                    claim.close(State::Deferred, &update.reason);
                }
                (State::Resolved, UpdatedState::Open) => claim.reopen(),
                _ => {}
            }
        }
    }

    fn affirm_open_claims(&mut self, seat: Seat, blocking: &[String]) {
        for finding in &mut self.findings {
            for claim in finding.claims.iter_mut().filter(|claim| claim.is_by(seat)) {
                finding.has_unheard_reply = false;
                if claim.state == State::Resolved && blocking.contains(&finding.id) {
                    claim.reopen();
                }
                if claim.is_open() && !claim.affirmed_on.contains(&self.digest) {
                    claim.affirmed_on.push(self.digest.clone());
                }
            }
        }
    }

    /// Has the seats whose Block names this finding vote again, since something has become of it.
    pub(super) fn recall_blockers(&mut self, id: &str) {
        let blockers = self.casts.iter().filter(|(_, cast)| cast.blocking.iter().any(|named| named == id));
        self.recalled.extend(blockers.map(|(seat, _)| *seat));
    }
}
