//! What the answers come to for the change as it is now. Nothing here does I/O.

use std::collections::HashMap;
use std::ops::Range;

use super::claims::{self, Claim, State};
use super::decision::Decision;
use super::diff::FileDiff;
use super::event::{Answer, Assessment, Audit, Piece};
use super::evidence::Evidence;
use super::subject::Change;
use crate::base::Digest;
use crate::engine::{Assurance, Outcome, Policy, Reviewer};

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
            for (at, decision) in task.decisions.iter().enumerate() {
                let assessment = match answer {
                    Answer::Screened(wanted) if !wanted[at] => None,
                    Answer::Audited(assessments) if change.keeps(&assessments[at].relies_on) => {
                        Some(&assessments[at])
                    }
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
            done.entry((&piece.file, piece.of)).or_default().push(piece.rows.clone());
        }
        done.values_mut().for_each(|ranges| ranges.sort_by_key(|range| range.start));
        pieces.iter().filter(move |piece| {
            let ranges = done.get(&(&piece.file, piece.of)).into_iter().flatten();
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
        let claims = claims::of(change, evidence, audits().chain(&evidence.former), policy);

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
