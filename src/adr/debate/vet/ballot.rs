//! Checks a seat's ballot: that its findings point at something real, and that its position follows from them.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;

use super::Verifier;
use super::substance::is_filler;
use crate::adr::Seat;
use crate::adr::debate::answer::{Ballot, Checked, Kind, Position, Raised, UpdatedState};
use crate::adr::debate::event::Answer;
use crate::adr::debate::finding::Claim;
use crate::adr::debate::schedule::Task;
use crate::adr::debate::state::Debate;
use crate::base::diff::{changed_ranges, hunks};
use crate::base::quote::locate;
use crate::engine::Priority;

/// Limit: Findings in one answer. An answer with more is sent back.
pub const MAX_FINDINGS: usize = 40;

impl Debate {
    pub(super) fn vet_ballot(
        &self,
        task: Task,
        mut ballot: Ballot,
        around: &dyn Verifier,
        problems: &mut Vec<String>,
    ) -> Result<Ballot, String> {
        let seat = task.voter().ok_or("that assignment takes no ballot")?;
        if !matches!(task, Task::Vote(_)) && ballot.assessment.is_none() {
            return Err("missing field `assessment`".into());
        }
        if ballot.position != Position::Accept && ballot.reason.trim().is_empty() {
            return Err("reason: state your dissent, or what you block on".into());
        }
        if ballot.findings.len() > MAX_FINDINGS {
            return Err(format!("findings: give the {MAX_FINDINGS} that matter most"));
        }
        ballot.scope.split_into.retain(|title| !title.trim().is_empty());
        if ballot.scope.split_into.len() == 1 {
            problems.push("scope.split_into: name at least two decisions, or leave it empty".into());
        }
        for (index, raised) in ballot.findings.iter_mut().enumerate() {
            raised.checked = self.check_finding(seat, raised, around);
            problems.extend(fault_in(raised).map(|fault| format!("findings[{index}]: {fault}")));
        }
        // The first time it goes back like any fault, so that its findings are kept.
        let mut hollows = self.hollows_in(seat, &ballot);
        hollows.extend(self.vet_items(task, &mut ballot, around, problems));
        if !hollows.is_empty() && ballot.position != Position::Block && self.repairs.contains_key(&task) {
            return Err(hollows.join("; "));
        }
        problems.extend(hollows);
        self.vet_updates(seat, &mut ballot, problems);
        self.vet_position(seat, &mut ballot, problems);
        if let Some((Answer::Ballot(first), _)) = self.repairs.get(&task) {
            keep_dropped_findings(first, &mut ballot);
            self.ground_block(seat, &mut ballot);
        }
        // One reviewer cannot recommend a split, so its call for one is a finding like any other.
        if task == Task::Quick
            && ballot.scope.is_flagged()
            && (problems.is_empty() || self.repairs.contains_key(&task))
        {
            let title = format!("Split into: {}", ballot.scope.split_into.join("; "));
            let split = Raised::by_code(title, &ballot.scope.concern, Priority::P1, None);
            ballot.findings.push(Raised { kind: Kind::Structure, ..split });
        }
        Ok(ballot)
    }

    /// Also corrects each citation's line to where its quote is.
    fn check_finding(&self, seat: Seat, raised: &mut Raised, around: &dyn Verifier) -> Checked {
        let baseline = self.baseline(seat);
        let spans = locate(&self.text, &raised.quote);
        let quotes_removed_text =
            spans.is_empty() && baseline.is_some_and(|old| !locate(old, &raised.quote).is_empty());
        let mut faults = Vec::new();
        if raised.quote.trim().is_empty() {
            faults.extend(
                (!raised.omission).then(|| "it has no quote and is not marked as an omission".to_owned()),
            );
        } else if spans.is_empty() && !quotes_removed_text {
            faults.push("its quote is not in the ADR".to_owned());
        }

        let mut has_new_evidence = false;
        for citation in &mut raised.citations {
            match around.verify(citation) {
                Ok(line) => {
                    citation.line = line;
                    let earlier = self.findings.iter().flat_map(|it| &it.claims).filter(|it| it.is_by(seat));
                    let mut known = earlier.flat_map(|claim| &claim.citations);
                    has_new_evidence |= !citation.path.ends_with(&self.path)
                        && !known.any(|known| (&known.path, known.line) == (&citation.path, line));
                }
                Err(fault) => {
                    faults.push(format!("its citation of {}:{} fails: {fault}", citation.path, citation.line))
                }
            }
        }

        let is_on_changed_text = |old: &str| {
            let changed = changed_ranges(&self.text, old);
            quotes_removed_text
                || (raised.omission && may_have_dropped_something(old, &self.text))
                || spans.iter().any(|span| changed.iter().any(|change| touches(span, change)))
        };
        Checked {
            // A quote that was not found may well be of changed text, so only a tie-breaker can say.
            late: faults.is_empty()
                && !has_new_evidence
                && baseline.is_some_and(|old| !is_on_changed_text(old)),
            same_as: self.repeated_finding(raised, &spans),
            awaits_merge: true,
            unverified: (!faults.is_empty()).then(|| faults.join("; ")),
        }
    }

    /// An open finding about the same passage in much the same words. Tie-breakers merge the subtler ones.
    fn repeated_finding(&self, raised: &Raised, spans: &[Range<usize>]) -> Option<String> {
        let says_the_same = |claim: &Claim| {
            let likeness = likeness(&raised.title, &claim.title);
            let same_passage = || {
                let others = locate(&self.text, &claim.quote);
                spans
                    .iter()
                    .any(|span| others.iter().any(|other| span.start < other.end && other.start < span.end))
            };
            let both_omissions = raised.quote.trim().is_empty() && claim.quote.trim().is_empty();
            (likeness >= 0.7 && both_omissions) || (likeness >= 0.4 && same_passage())
        };
        let repeated = self.findings.iter().find(|finding| finding.open_claims().any(says_the_same));
        repeated.map(|finding| finding.id.clone())
    }

    fn vet_updates(&self, seat: Seat, ballot: &mut Ballot, problems: &mut Vec<String>) {
        let claims_in = |id: &str| {
            self.finding(id).into_iter().flat_map(|it| &it.claims).filter(move |it| it.is_by(seat))
        };
        // What a seat says of findings that are not its own changes nothing, so it needs no repair.
        ballot.earlier_findings.retain(|update| claims_in(&update.finding).next().is_some());
        for finding in &self.findings {
            let awaits_word =
                finding.open_claims().any(|claim| claim.is_by(seat) && claim.priority.is_serious());
            let id = &finding.id;
            if awaits_word && ballot.earlier_findings.iter().all(|update| update.finding != *id) {
                problems.push(format!("earlier_findings: say where {id} stands"));
            }
        }
        let left_open = ballot.earlier_findings.iter().filter(|update| update.state == UpdatedState::Open);
        let left_open: Vec<_> = left_open.map(|update| update.finding.clone()).collect();
        ballot.earlier_findings.retain(|update| {
            let mut open = claims_in(&update.finding).filter(|claim| claim.is_open());
            let fault = match update.state {
                UpdatedState::Open => None,
                _ if is_filler(&update.reason) => Some("closing it needs a reason in your own words"),
                _ if left_open.contains(&update.finding) => Some("you also list it as open; list it once"),
                UpdatedState::Deferred => {
                    open.any(|it| it.priority == Priority::P0).then_some("a P0 cannot be deferred")
                }
                UpdatedState::Resolved => (open.any(|claim| claim.binds_its_seat(&self.digest)))
                    .then_some("it stays open until the text changes or the author replies"),
            };
            problems.extend(fault.map(|fault| format!("earlier_findings: {}: {fault}", update.finding)));
            fault.is_none()
        });
    }

    fn vet_position(&self, seat: Seat, ballot: &mut Ballot, problems: &mut Vec<String>) {
        let raises_p0 = ballot.findings.iter().any(|raised| raised.priority == Priority::P0);
        ballot.blocking.retain(|id| self.finding(id).is_some_and(|finding| finding.can_ground_block(seat)));
        if ballot.position == Position::Block {
            if !raises_p0 && self.named_p0s(seat, ballot).is_empty() {
                problems.push(
                    "position: a block must name a P0 finding; raise one, or take another position".into(),
                );
            }
            return;
        }
        ballot.blocking.clear();
        let as_block = Ballot { position: Position::Block, ..ballot.clone() };
        if raises_p0 || !self.named_p0s(seat, &as_block).is_empty() {
            problems
                .push("position: you hold a P0 open, which calls for block; change one or the other".into());
        }
    }

    /// A Block that names nothing even after its repair is still a Block. Its reason goes to a tie-breaker.
    fn ground_block(&self, seat: Seat, ballot: &mut Ballot) {
        if ballot.position == Position::Block
            && ballot.findings.iter().all(|raised| raised.priority != Priority::P0)
            && self.named_p0s(seat, ballot).is_empty()
        {
            let (title, why) = ("A Block that names no P0".into(), Some("it points at no passage"));
            ballot.findings.push(Raised::by_code(title, &ballot.reason, Priority::P0, why));
        }
    }
}

impl Raised {
    /// What a reviewer holds against the ADR without having made a finding of it.
    pub(super) fn by_code(title: String, detail: &str, priority: Priority, unverified: Option<&str>) -> Self {
        Self {
            title,
            quote: String::new(),
            omission: true,
            citations: Vec::new(),
            detail: detail.to_owned(),
            kind: Kind::Substance,
            priority,
            checked: Checked {
                unverified: unverified.map(str::to_owned),
                awaits_merge: true,
                ..Checked::default()
            },
        }
    }
}

fn fault_in(raised: &Raised) -> Option<String> {
    let late = "it must quote text that changed, or cite new evidence, to be admitted";
    (raised.checked.unverified.clone())
        .or_else(|| is_filler(&raised.title).then(|| "its title must name the defect".into()))
        .or_else(|| (raised.checked.late && raised.priority.is_serious()).then(|| late.into()))
}

/// A repair mends findings; it cannot make one vanish.
fn keep_dropped_findings(first: &Ballot, repaired: &mut Ballot) {
    let mut unclaimed: Vec<&Raised> = repaired.findings.iter().collect();
    let mut dropped: Vec<&Raised> = first.findings.iter().collect();
    let matchers: [fn(&Raised, &Raised) -> bool; 2] =
        [|old, new| old.title == new.title, |old, new| likeness(&old.title, &new.title) >= 0.5];
    for matches in matchers {
        dropped.retain(|old| {
            let successor = unclaimed.iter().position(|new| matches(old, new));
            successor.map(|index| unclaimed.remove(index)).is_none()
        });
    }
    repaired.findings.extend(dropped.into_iter().cloned());
}

/// An omission has no passage to quote. It can be new if text was cut, or much of it was rewritten.
fn may_have_dropped_something(old: &str, new: &str) -> bool {
    let changes: Vec<_> = changed_ranges(old, new).into_iter().zip(hunks(old, new)).collect();
    changes.iter().any(|(removed, hunk)| old[removed.clone()].trim().len() > 2 * hunk.insert.trim().len())
        || changes.iter().map(|(removed, _)| removed.len()).sum::<usize>() * 3 > old.len()
}

/// A removal has no length, so it touches the lines on either side of it.
fn touches(span: &Range<usize>, change: &Range<usize>) -> bool {
    if change.is_empty() {
        span.start <= change.start + 2 && change.start <= span.end + 2
    } else {
        span.start < change.end && change.start < span.end
    }
}

/// The share of their longer words that two titles have in common.
fn likeness(one: &str, other: &str) -> f64 {
    let words = |title: &str| -> BTreeSet<String> {
        title
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| word.len() > 3)
            .map(str::to_lowercase)
            .collect()
    };
    let (one, other) = (words(one), words(other));
    one.intersection(&other).count() as f64 / one.union(&other).count().max(1) as f64
}
