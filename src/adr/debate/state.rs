//! The state of a debate, derived from its journal one event at a time.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::answer::{Ballot, Implications, Raised, Revision, Ruling};
use super::event::{Amended, Answer, Answered, Check, Event, MAX_ROUNDS, Referral, Terms, Text};
use super::finding::{Claim, Concern, State};
use super::quick::Quick;
use super::schedule::{Standing, Task};
use super::summary::Summary;
use crate::adr::Seat;
use crate::adr::research::Research;
use crate::base::Digest;
use crate::base::diff::patched;
use crate::engine::{Assurance, Breach, Recorded, Replay, Reviewer, Subject, Usage, is_same_name};

#[derive(Debug, Clone, Default)]
pub struct Debate {
    /// Its place among the journal's debates, from 1. Zero until one is opened.
    pub number: usize,
    /// The debates before it, oldest first.
    pub earlier: Vec<Summary>,
    pub path: String,
    pub title: String,
    pub terms: Terms,
    /// The text under debate, with credentials masked.
    pub text: String,
    pub digest: Digest,
    pub checks: Vec<Check>,
    /// The rules on a text that those came from, if that is known.
    pub rules: Option<Digest>,
    /// The text before each change, oldest first.
    pub earlier_texts: Vec<String>,
    earlier_digests: Vec<Digest>,
    /// For an amendment, the accepted text.
    pub amends: Option<String>,
    /// The committed text that a line of amendments took as accepted without reviewing it.
    pub rests_on: Option<Digest>,
    pub referral: Option<Referral>,
    /// The latest quick review.
    pub quick: Option<Quick>,
    /// The last version that the file was seen to hold.
    pub written: Digest,
    /// How many times the text had changed by then.
    written_version: usize,
    /// The agreed text with its status set to accepted.
    pub accepted: Option<Digest>,
    pub research: Option<Research>,
    pub implications: Option<Implications>,
    pub findings: Vec<Concern>,
    pub rounds: Vec<Round>,
    /// Each seat's latest ballot, on whatever text.
    pub casts: BTreeMap<Seat, Cast>,
    /// Answers that await their repair, with what was wrong.
    pub repairs: BTreeMap<Task, (Answer, Vec<String>)>,
    /// Everyone whose answer the debate took.
    pub reviewers: Vec<(Task, Reviewer)>,
    /// Why the last try at a task gave no answer.
    pub failures: BTreeMap<Task, String>,
    pub usage: Usage,
    /// What the author said against a split.
    pub split_replies: Vec<String>,
    /// Seats that must vote again in this round, though the text is unchanged.
    pub(super) due: BTreeSet<Seat>,
    /// Seats that will be due in the next round.
    pub(super) recalled: BTreeSet<Seat>,
    pub(super) waiting: Waiting,
    pub(super) author_replied: bool,
    /// The debate before it was left with something open, which a restart does not end.
    pub(super) was_unsettled: bool,
}

/// What must happen before anyone votes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Waiting {
    #[default]
    Nothing,
    ForAuthor,
    /// The author has answered a question, and the reviser must write the answer in.
    ForReviser,
}

#[derive(Debug, Clone, Default)]
pub struct Round {
    /// The text that it was held on. Empty until someone votes or rules.
    pub digest: Digest,
    pub casts: BTreeMap<Seat, Cast>,
    pub rulings: Vec<(Seat, Ruling)>,
    /// Disputes on which a tie-breaker gave no ruling. They stand as raised.
    pub unruled: Vec<String>,
    pub revisions: Vec<Revision>,
    pub edited_by_author: bool,
}

#[derive(Debug, Clone)]
pub struct Cast {
    pub ballot: Ballot,
    pub digest: Digest,
    /// How many times the text had changed by then.
    pub version: usize,
    /// The findings that a Block names.
    pub blocking: Vec<String>,
}

impl Round {
    pub fn has_begun(&self) -> bool {
        self.digest != Digest::default()
    }
}

impl Recorded for Debate {
    const FORMAT: &'static str = "urn:assize:adr-review:v2";
    const EARLIER_FORMATS: &'static [&'static str] = &["urn:assize:adr-review:v1"];
    const FILES: &'static str = "ADR-*-record.json";

    fn subjects(&self) -> Vec<Subject> {
        std::iter::once(&self.digest)
            .chain(&self.accepted)
            .map(|digest| Subject::new(&self.path, digest))
            .collect()
    }
}

/// A journal replays to its last debate.
impl Replay for Debate {
    type Event = Event;

    fn apply(&mut self, event: &Event) -> Result<(), Breach> {
        match event {
            Event::Opened { path, text, amends } => self.open(path, text, amends.as_ref())?,
            _ if self.number == 0 => return Err(Breach("no debate has been opened".into())),
            Event::Configured(terms) => self.configure(terms)?,
            Event::Moved { path } => path.clone_into(&mut self.path),
            Event::Researched(research) => self.research = Some(research.clone()),
            Event::Edited(text) => self.take_authors_edit(text)?,
            Event::Rechecked(checks) => self.take_checks(checks, None),
            Event::Returned { answered, problems } => {
                let task = self.task_answered(answered)?;
                if self.repairs.insert(task, (answered.answer.clone(), problems.clone())).is_some() {
                    return Err(Breach(format!("{} was repaired twice", answered.assignment)));
                }
                self.credit(task, answered);
            }
            Event::Answered(answered) => self.take_answer(answered)?,
            Event::Failed { assignment, reason, usage } => {
                self.failures.insert(self.task_named(assignment)?, reason.clone());
                self.usage += *usage;
            }
            Event::Replied { finding, text } => self.take_reply(finding, text)?,
            Event::Written => self.mark_written(),
            Event::Acceptable { digest } if self.standing() == Standing::Consensus => {
                self.accepted = Some(digest.clone());
            }
            Event::Acceptable { .. } => return Err(Breach("the status was set without consensus".into())),
        }
        self.date_closures();
        self.advance();
        Ok(())
    }
}

impl Debate {
    fn open(&mut self, path: &str, text: &Text, amends: Option<&Amended>) -> Result<(), Breach> {
        let body = patched(&self.text, &text.hunks).ok_or_else(misfit)?;
        let rests_on = amends.and_then(|amended| amended.rests_on.clone());
        let referral = amends.and_then(|amended| amended.referral.clone());
        let (summary, was_unsettled) = ((self.number > 0).then(|| self.summary()), !self.is_at_rest());
        let amends = amends.map(|amended| patched(&body, &amended.hunks).ok_or_else(misfit)).transpose()?;
        self.keep_unrepaired_findings();
        self.reopen_claims_closed_on_unwritten_text();
        self.reopen_claims_on(&text.digest);
        let confirmed: Vec<_> = self.findings.iter().map(|finding| self.dispute(finding).is_none()).collect();
        let earlier = std::mem::take(self);
        *self = Self {
            number: earlier.number + 1,
            earlier: earlier.earlier.into_iter().chain(summary).collect(),
            path: path.to_owned(),
            title: text.title.clone(),
            text: body,
            digest: text.digest.clone(),
            written: text.digest.clone(),
            amends,
            rests_on,
            usage: referral.as_ref().map(|it| it.usage).unwrap_or_default(),
            referral,
            was_unsettled,
            rounds: vec![Round::default()],
            ..Self::default()
        };
        earlier.findings.into_iter().zip(confirmed).for_each(|(finding, it)| self.carry_over(finding, it));
        self.take_checks(&text.checks, text.rules.clone());
        Ok(())
    }

    /// Keeps a finding's open serious claims by seats. The rules raise theirs again.
    fn carry_over(&mut self, mut finding: Concern, is_confirmed: bool) {
        finding.claims.retain(|claim| claim.is_open() && claim.priority.is_serious() && claim.rule.is_none());
        for claim in &mut finding.claims {
            claim.carried = finding.contested_in.is_none();
            claim.is_confirmed = is_confirmed;
            claim.round = 1;
        }
        if !finding.claims.is_empty() {
            let id = self.next_finding_id();
            let contested_in = finding.contested_in.map(|_| 0);
            self.findings.push(Concern {
                id,
                contested_in,
                question: None,
                calls_for_split: false,
                has_unheard_reply: false,
                ..finding
            });
        }
    }

    fn configure(&mut self, terms: &Terms) -> Result<(), Breach> {
        if !(1..=MAX_ROUNDS).contains(&terms.max_rounds) {
            return Err(Breach(format!("a debate has from 1 to {MAX_ROUNDS} rounds")));
        }
        if Seat::SIX.iter().all(|seat| terms.excused.contains_key(seat)) {
            return Err(Breach("all six seats are excused; at least one must review".into()));
        }
        self.terms = terms.clone();
        Ok(())
    }

    fn take_authors_edit(&mut self, text: &Text) -> Result<(), Breach> {
        self.keep_unrepaired_findings();
        self.reopen_claims_closed_on_unwritten_text();
        self.take_text(text)?;
        self.mark_written();
        self.waiting = Waiting::Nothing;
        self.findings.iter_mut().for_each(|finding| finding.question = None);
        if let Some(round) = self.rounds.iter_mut().rfind(|round| round.has_begun()) {
            round.edited_by_author = true;
        }
        Ok(())
    }

    pub(super) fn take_text(&mut self, text: &Text) -> Result<(), Breach> {
        let body = patched(&self.text, &text.hunks).ok_or_else(misfit)?;
        self.earlier_texts.push(std::mem::replace(&mut self.text, body));
        self.earlier_digests.push(std::mem::replace(&mut self.digest, text.digest.clone()));
        self.title = text.title.clone();
        self.accepted = None;
        self.repairs.clear();
        self.findings.iter_mut().for_each(|finding| finding.calls_for_split = false);
        self.reopen_claims_on(&text.digest);
        self.take_checks(&text.checks, text.rules.clone());
        Ok(())
    }

    fn mark_written(&mut self) {
        self.written = self.digest.clone();
        self.written_version = self.earlier_texts.len();
    }

    pub fn has_seen(&self, text: &Digest) -> bool {
        self.earlier_digests.contains(text)
    }

    fn date_closures(&mut self) {
        let version = self.earlier_texts.len();
        for claim in self.findings.iter_mut().flat_map(|finding| &mut finding.claims) {
            claim.closed_on_version = (!claim.is_open()).then(|| claim.closed_on_version.unwrap_or(version));
        }
    }

    /// The author has gone on from the file, which never held the text that these were closed on.
    fn reopen_claims_closed_on_unwritten_text(&mut self) {
        for claim in self.findings.iter_mut().flat_map(|finding| &mut finding.claims) {
            let is_unwritten = claim.closed_on_version.is_some_and(|version| version > self.written_version);
            if is_unwritten && claim.rule.is_none() && claim.state != State::NotAdmitted {
                claim.reopen();
            }
        }
    }

    /// A ballot that awaits its repair will never be cast now, but what it found is not lost.
    fn keep_unrepaired_findings(&mut self) {
        for (task, (answer, _)) in std::mem::take(&mut self.repairs) {
            let (Some(seat), Answer::Ballot(ballot)) = (task.voter(), answer) else { continue };
            ballot.findings.iter().for_each(|raised| _ = self.take_finding(seat, raised, None));
        }
    }

    /// A fix that is undone fixes nothing.
    fn reopen_claims_on(&mut self, text: &Digest) {
        for claim in self.findings.iter_mut().flat_map(|finding| &mut finding.claims) {
            if claim.state == State::Resolved && claim.affirmed_on.contains(text) {
                claim.reopen();
            }
        }
    }

    /// Closes the rules' claims that no longer fire, and raises the new ones.
    fn take_checks(&mut self, checks: &[Check], rules: Option<Digest>) {
        self.rules = rules;
        let mut unmatched: Vec<&Check> = checks.iter().collect();
        let mut fixed = Vec::new();
        for finding in &mut self.findings {
            for claim in &mut finding.claims {
                if claim.rule.is_none() || claim.state == State::Resolved {
                    continue;
                }
                if let Some(index) = unmatched.iter().position(|check| claim.stands_for(check)) {
                    claim.line = Some(unmatched.remove(index).line);
                } else if claim.is_open() {
                    claim.close(State::Resolved, "The rule no longer finds it.");
                    fixed.push(finding.id.clone());
                }
            }
        }
        fixed.iter().for_each(|id| self.recall_blockers(id));
        for finding in
            self.findings.iter_mut().filter(|finding| fixed.contains(&finding.id) && !finding.is_open())
        {
            finding.question = None;
        }
        if self.waiting == Waiting::ForAuthor
            && self.findings.iter().all(|finding| finding.question.is_none())
        {
            self.waiting = Waiting::Nothing;
        }
        for check in unmatched {
            self.raise(Claim::from_check(check, self.rounds.len()), None);
        }
        self.checks = checks.to_vec();
    }

    fn take_answer(&mut self, answered: &Answered) -> Result<(), Breach> {
        let task = self.task_answered(answered)?;
        match (task, &answered.answer) {
            (Task::Research, Answer::Implications(found)) => self.implications = Some(found.clone()),
            (Task::Review(seat), Answer::Ballot(ballot)) if ballot.assessment.is_some() => {
                self.take_ballot(seat, ballot)?;
            }
            (Task::Vote(seat), Answer::Ballot(ballot)) => self.take_ballot(seat, ballot)?,
            (Task::Quick, Answer::Ballot(ballot)) => self.take_quick_review(ballot),
            (Task::Merge, Answer::Merge(merge)) => self.take_merge(&merge.groups)?,
            (Task::Rule(judge), Answer::Rulings(rulings)) => self.take_rulings(judge, &rulings.rulings)?,
            (Task::Revise, Answer::Revision { revision, text, relayed }) => {
                self.take_revision(revision, text.as_ref(), relayed)?
            }
            _ => return Err(Breach(format!("{} has the wrong kind of answer", answered.assignment))),
        }
        self.repairs.remove(&task);
        self.credit(task, answered);
        Ok(())
    }

    fn task_answered(&self, answered: &Answered) -> Result<Task, Breach> {
        if answered.subject != self.digest {
            return Err(Breach(format!("{} was answered on another text", answered.assignment)));
        }
        let task = self.task_named(&answered.assignment)?;
        match self.seats_of(&answered.reviewer).find(|seat| *seat != task.seat()) {
            Some(seat) => {
                Err(Breach(format!("{} sat as both {seat} and {}", answered.reviewer.name, task.seat())))
            }
            None => Ok(task),
        }
    }

    /// The seats that an outside reviewer has filled. A model that Assize calls starts afresh for each.
    pub fn seats_of(&self, reviewer: &Reviewer) -> impl Iterator<Item = &'static str> {
        let is_outside = |reviewer: &Reviewer| reviewer.assurance < Assurance::Direct;
        let is_them = move |other: &Reviewer| {
            is_outside(reviewer) && is_outside(other) && is_same_name(&reviewer.name, &other.name)
        };
        self.reviewers.iter().filter(move |(_, other)| is_them(other)).map(|(task, _)| task.seat())
    }

    fn credit(&mut self, task: Task, answered: &Answered) {
        self.failures.remove(&task);
        self.reviewers.push((task, answered.reviewer.clone()));
        self.usage += answered.usage.of_an_answer();
    }

    pub(super) fn take_finding(&mut self, seat: Seat, raised: &Raised, same_as: Option<&str>) -> String {
        let id = self.raise(Claim::from_seat(seat, raised, self.rounds.len(), &self.digest), same_as);
        if let Some(new) = self.finding_mut(&id).filter(|it| it.claims.len() == 1) {
            new.awaits_merge = raised.checked.awaits_merge;
        }
        id
    }

    /// Files a claim under the finding that it repeats, or as a new one, and returns the id.
    fn raise(&mut self, claim: Claim, same_as: Option<&str>) -> String {
        if let Some(finding) = same_as.and_then(|id| self.finding_mut(id)) {
            finding.heard &= !claim.is_open();
            finding.claims.push(claim);
            return finding.id.clone();
        }
        let id = self.next_finding_id();
        self.findings.push(Concern { id: id.clone(), claims: vec![claim], ..Concern::default() });
        id
    }

    fn next_finding_id(&self) -> String {
        format!("F{}", self.findings.len() + 1)
    }

    pub fn finding(&self, id: &str) -> Option<&Concern> {
        self.findings.iter().find(|finding| finding.id == id)
    }

    pub(super) fn finding_mut(&mut self, id: &str) -> Option<&mut Concern> {
        self.findings.iter_mut().find(|finding| finding.id == id)
    }

    /// Applies `change` to the round in progress, which has thereby begun.
    pub(super) fn note_in_round(&mut self, change: impl FnOnce(&mut Round)) {
        if let Some(round) = self.rounds.last_mut() {
            round.digest = self.digest.clone();
            change(round);
        }
    }

    /// Those who vote. A team's seat that has a claim open stays, whatever the terms say now.
    pub fn seats(&self) -> Vec<Seat> {
        let claimants = self.findings.iter().flat_map(Concern::open_claims).map(|claim| claim.seat);
        Seat::six_and(self.terms.checklists.keys().chain(self.casts.keys()).copied().chain(claimants))
    }

    /// The text that a seat last judged: what its new findings are measured against.
    pub fn baseline(&self, seat: Seat) -> Option<&str> {
        match self.casts.get(&seat) {
            Some(cast) => Some(self.earlier_texts.get(cast.version).unwrap_or(&self.text)),
            None => self.amends.as_deref(),
        }
    }
}

fn misfit() -> Breach {
    Breach("a change does not fit the text before it".into())
}
