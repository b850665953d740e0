//! The start of Phase 2: findings about one defect become one, with everyone who raised it.

use std::collections::BTreeSet;

use super::answer::Group;
use super::finding::Concern;
use super::state::Debate;
use crate::engine::Breach;

impl Debate {
    /// One reviewer does not repeat itself, so a merge needs findings by two.
    pub(super) fn needs_merge(&self) -> bool {
        let claims = self.findings.iter().flat_map(Concern::open_claims).filter(|claim| claim.rule.is_none());
        self.findings.iter().any(|finding| finding.awaits_merge && finding.is_open())
            && self.mergeable().len() > 1
            && claims.map(|claim| (claim.raiser(), claim.round)).collect::<BTreeSet<_>>().len() > 1
    }

    pub(super) fn mergeable(&self) -> Vec<&Concern> {
        self.findings.iter().filter(|finding| finding.is_open()).collect()
    }

    /// What makes a group one that the protocol does not allow, after those before it.
    pub(super) fn fault_in_group(&self, group: &Group, before: &[Group]) -> Option<String> {
        let mut seen: BTreeSet<_> = before.iter().flat_map(|it| &it.findings).collect();
        group.findings.iter().find_map(|id| match self.finding(id).filter(|it| it.is_open()) {
            None => Some(format!("{id} is not one of the findings before you")),
            Some(_) => (!seen.insert(id)).then(|| format!("{id} is named twice; put it in one group")),
        })
    }

    pub(super) fn take_merge(&mut self, groups: &[Group]) -> Result<(), Breach> {
        let mut faults =
            groups.iter().enumerate().filter_map(|(at, it)| self.fault_in_group(it, &groups[..at]));
        if let Some(fault) = faults.next() {
            return Err(Breach(fault));
        }
        for Group { findings, .. } in groups {
            // One that has a history keeps its id, and is never moved.
            let (new, old): (Vec<_>, Vec<_>) =
                findings.iter().partition(|id| self.finding(id).is_some_and(|it| it.awaits_merge));
            let Some(&target) = old.first().or(new.first()) else { continue };
            for id in new.into_iter().filter(|id| *id != target) {
                self.move_claims(id, target);
                self.finding_mut(target).into_iter().for_each(|finding| finding.heard = false);
            }
        }
        self.findings.iter_mut().for_each(|finding| finding.awaits_merge = false);
        Ok(())
    }

    /// With the remarks on them, and the Blocks that rest on them.
    pub(super) fn move_claims(&mut self, from: &str, to: &str) {
        let Some(source) = self.finding_mut(from) else { return };
        let (claims, remarks) = (std::mem::take(&mut source.claims), std::mem::take(&mut source.remarks));
        let Some(target) = self.finding_mut(to) else { return };
        target.claims.extend(claims);
        target.remarks.extend(remarks);
        let in_rounds = self.rounds.iter_mut().flat_map(|round| round.casts.values_mut());
        for cast in self.casts.values_mut().chain(in_rounds) {
            if let Some(at) = cast.blocking.iter().position(|named| named == from) {
                cast.blocking.remove(at);
                cast.blocking.extend(cast.blocking.iter().all(|it| it != to).then(|| to.to_owned()));
            }
        }
    }
}
