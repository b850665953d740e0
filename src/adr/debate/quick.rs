//! One reviewer before the debate. It can fail a draft and never pass one.

use super::answer::Ballot;
use super::finding::{Claim, Concern};
use super::state::Debate;
use crate::adr::Seat;
use crate::base::Digest;

#[derive(Debug, Clone)]
pub struct Quick {
    pub digest: Digest,
    pub ballot: Ballot,
    /// The id of each of its findings.
    pub ids: Vec<String>,
}

impl Debate {
    /// Once for each text, until a seat has answered.
    pub fn may_be_quick(&self) -> bool {
        self.quick_review().is_none() && !self.has_sat()
    }

    /// The quick review of the text as it now stands.
    pub fn quick_review(&self) -> Option<&Quick> {
        self.quick.as_ref().filter(|quick| quick.digest == self.digest)
    }

    pub(super) fn take_quick_review(&mut self, ballot: &Ballot) {
        ballot.earlier_findings.iter().for_each(|update| self.take_update(Seat::Generalist, update));
        let ids = self.take_findings(Seat::Generalist, ballot, &[]);
        self.quick = Some(Quick { digest: self.digest.clone(), ballot: ballot.clone(), ids });
    }

    /// Whether a quick review has shown a serious defect in this text, on which no seat has spoken yet.
    pub(super) fn fails_quick_review(&self) -> bool {
        let stands = |claim: &Claim| {
            claim.is_quick
                && claim.priority.is_serious()
                && claim.unverified.is_none()
                && claim.affirmed_on.contains(&self.digest)
        };
        self.casts.is_empty() && self.findings.iter().flat_map(Concern::open_claims).any(stands)
    }
}
