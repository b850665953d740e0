//! What the answers come to for the change as it is now. Nothing here does I/O.

use std::collections::HashMap;
use std::ops::Range;

use serde::Serialize;

use super::decision::Decision;
use super::diff::FileDiff;
use super::event::{Answer, Assessment, Audit, Piece, Task, Violation};
use super::evidence::Evidence;
use super::subject::Change;
use crate::base::Digest;
use crate::base::quote::locate;
use crate::engine::{Assurance, Outcome, Policy, Reviewer, Waiver};

/// One reviewer's word on one decision, for some rows.
pub struct Word<'a> {
    pub pieces: &'a [Piece],
    pub reviewer: &'a Reviewer,
    /// `None` if a screener set it aside.
    pub assessment: Option<&'a Assessment>,
}

/// What is settled about each decision.
pub struct Coverage<'a> {
    words: HashMap<&'a Digest, Vec<Word<'a>>>,
}

impl<'a> Coverage<'a> {
    pub fn of(change: &Change, audits: impl Iterator<Item = &'a Audit>, policy: &Policy) -> Self {
        let mut words = HashMap::<_, Vec<_>>::new();
        for (task, reviewer, answer) in audits.flat_map(Audit::answers) {
            let is_current = task.pieces.iter().any(|piece| change.file(&piece.file).is_some());
            if !is_current || policy.objection_to_answer(reviewer).is_some() {
                continue;
            }
            let holds = |it: &Assessment| it.relies_on.iter().all(|file| change.file(file).is_some());
            for (at, decision) in task.decisions.iter().enumerate() {
                let assessment = match answer {
                    Answer::Screened(wanted) if !wanted[at] => None,
                    Answer::Audited(assessments) if holds(&assessments[at]) => Some(&assessments[at]),
                    _ => continue,
                };
                words.entry(decision).or_default().push(Word { pieces: &task.pieces, reviewer, assessment });
            }
        }
        Self { words }
    }

    pub fn words_on(&self, decision: &Digest) -> &[Word<'a>] {
        self.words.get(decision).map_or(&[], Vec::as_slice)
    }

    /// Those of `pieces` on which nobody has answered for this decision.
    pub fn gaps<'p>(&self, decision: &Digest, pieces: &'p [Piece]) -> impl Iterator<Item = &'p Piece> {
        let mut done = HashMap::<_, Vec<Range<usize>>>::new();
        for piece in self.words_on(decision).iter().flat_map(|word| word.pieces) {
            done.entry((piece.file.clone(), piece.of)).or_default().push(piece.rows.clone());
        }
        done.values_mut().for_each(|ranges| ranges.sort_by_key(|range| range.start));
        pieces.iter().filter(move |piece| {
            let ranges = done.get(&(piece.file.clone(), piece.of)).into_iter().flatten();
            let reach =
                |end: usize, range: &Range<usize>| if range.start <= end { end.max(range.end) } else { end };
            ranges.fold(piece.rows.start, reach) < piece.rows.end
        })
    }
}

impl Piece {
    pub fn whole(file: &FileDiff) -> Self {
        Self { file: file.digest.clone(), rows: 0..file.rows.len(), of: file.rows.len() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Confirmed,
    /// No second reviewer has ruled on it as the change now is.
    Unconfirmed,
    Refuted,
    Waived,
}

pub struct Claim<'a> {
    pub id: String,
    pub violation: Violation,
    pub file: &'a FileDiff,
    pub decision: &'a Decision,
    pub state: State,
    pub raised_by: &'a Reviewer,
    /// The second reviewer, and its reason.
    pub ruling: Option<(&'a Reviewer, &'a str)>,
    pub waiver: Option<&'a Waiver>,
}

pub struct Verdict<'a> {
    pub coverage: Coverage<'a>,
    pub claims: Vec<Claim<'a>>,
    /// The decisions that still need an answer for some file.
    pub unjudged: Vec<&'a Decision>,
    /// The files that no waiver lets pass.
    pub pieces: Vec<Piece>,
    pub outcome: Outcome,
    /// `None` if nobody has answered.
    pub assurance: Option<Assurance>,
}

impl<'a> Verdict<'a> {
    /// `own` is the review under way, if there is one.
    pub fn of(change: &'a Change, evidence: &'a Evidence, own: Option<&'a Audit>, policy: &Policy) -> Self {
        let audits = || evidence.audits().chain(own);
        let coverage = Coverage::of(change, audits(), policy);
        let unwaived = change.files.iter().filter(|file| !evidence.waivers.contains_key(&file.digest));
        let pieces: Vec<_> = unwaived.map(Piece::whole).collect();
        let has_gap = |decision: &&Decision| coverage.gaps(&decision.digest, &pieces).next().is_some();
        let unjudged: Vec<_> = change.decisions.iter().filter(has_gap).collect();
        let claims =
            claims(change, evidence, audits().chain(&evidence.former).flat_map(Audit::answers), policy);

        let has = |state| claims.iter().any(|claim| claim.state == state);
        let lacks_law = !pieces.is_empty() && (!change.has_adrs || !change.unreadable.is_empty());
        let outcome = match () {
            () if has(State::Confirmed) => Outcome::Fail,
            () if has(State::Unconfirmed) || !unjudged.is_empty() || lacks_law || !change.has_edits => {
                Outcome::Incomplete
            }
            () => Outcome::Pass,
        };
        let words =
            change.decisions.iter().flat_map(|it| coverage.words_on(&it.digest)).map(|word| word.reviewer);
        let reviewers = words.chain(claims.iter().filter_map(|claim| Some(claim.ruling?.0)));
        let assurance = reviewers.map(|reviewer| reviewer.assurance).min();
        Self { coverage, claims, unjudged, pieces, outcome, assurance }
    }
}

/// Every violation ever reported that is still in the change. A later reviewer's silence does not clear one.
fn claims<'a>(
    change: &'a Change,
    evidence: &'a Evidence,
    answers: impl Iterator<Item = (&'a Task, &'a Reviewer, &'a Answer)>,
    policy: &Policy,
) -> Vec<Claim<'a>> {
    let (mut raised, mut rulings) = (Vec::new(), Vec::new());
    for (task, reviewer, answer) in answers {
        match answer {
            Answer::Audited(all) => {
                raised.extend(all.iter().flat_map(|it| &it.violations).map(|it| (it, reviewer)))
            }
            Answer::Ruled(all) => {
                let counts = policy.objection_to_answer(reviewer).is_none();
                let ruled = task.violations.iter().zip(all).filter(|(_, ruling)| ruling.stands || counts);
                rulings.extend(ruled.map(|(violation, ruling)| (violation, reviewer, ruling)));
            }
            Answer::Screened(_) => {}
        }
    }
    // Of two rulings on the same facts, the one that upholds counts.
    rulings.sort_by_key(|(.., ruling)| !ruling.stands);
    raised.extend(rulings.iter().filter(|it| it.2.stands).map(|it| (it.0, it.1)));
    let ruling_on = |violation: &Violation| rulings.iter().find(|it| it.0.has_facts_of(violation));

    let mut claims: Vec<Claim> = Vec::new();
    for (earlier, raised_by) in raised {
        let Some((violation, file, decision)) = carried_over(earlier, change) else { continue };
        let ruling = ruling_on(&violation);
        let was_refuted = ruling.is_none() && ruling_on(earlier).is_some_and(|it| !it.2.stands);
        if was_refuted || claims.iter().any(|claim| claim.violation.is_same(&violation)) {
            continue;
        }
        let waiver =
            [&violation.key(), &file.digest].into_iter().find_map(|it| Some(&evidence.waivers.get(it)?.0));
        let state = match (ruling.map(|it| it.2.stands), waiver) {
            (Some(false), _) => State::Refuted,
            (_, Some(_)) => State::Waived,
            (Some(true), None) => State::Confirmed,
            (None, None) => State::Unconfirmed,
        };
        let ruling = ruling.map(|(_, by, ruling)| (*by, ruling.reason.as_str()));
        claims.push(Claim { id: String::new(), violation, file, decision, state, raised_by, ruling, waiver });
    }
    claims.sort_by_cached_key(|Claim { violation: it, .. }| {
        (it.path.clone(), it.row, it.adr.clone(), it.rule.clone())
    });
    claims.iter_mut().zip(1..).for_each(|(claim, number)| claim.id = format!("V{number}"));
    claims
}

/// The violation as the change now has it, unless its line, its file or its rule is gone.
fn carried_over<'a>(
    earlier: &Violation,
    change: &'a Change,
) -> Option<(Violation, &'a FileDiff, &'a Decision)> {
    let amended =
        |it: &&Decision| it.doc.path == earlier.adr && !locate(&it.masked_text(), &earlier.rule).is_empty();
    let decision = change.decision(&earlier.decision).or_else(|| change.decisions.iter().find(amended))?;
    let file = change.files.iter().find(|file| file.path == earlier.path)?;
    let row = match &earlier.line {
        _ if file.digest == earlier.file => earlier.row.min(file.rows.len() - 1),
        Some(line) => {
            file.rows.iter().position(|row| row.shown().split_whitespace().eq(line.split_whitespace()))?
        }
        None => 0,
    };
    let violation = Violation {
        adr: decision.doc.path.clone(),
        decision: decision.digest.clone(),
        file: file.digest.clone(),
        row,
        change: change.digest.clone(),
        ..earlier.clone()
    };
    Some((violation, file, decision))
}
