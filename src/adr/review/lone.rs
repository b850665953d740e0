//! One reviewer in place of the debate: the baseline that the debate is measured against. It leaves no record.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::assignments::mask_strings;
use super::session::Session;
use super::subject::Subject;
use crate::adr::AdrConfig;
use crate::adr::debate::answer::Ballot;
use crate::adr::debate::{Answer, Answered, Debate, Event, GENERALIST_TASK};
use crate::engine::local::{LOCAL_FOLDER, prepare_local_folder};
use crate::engine::{
    Assignment, Assignments, Breach, Journal, PATIENCE, Posting, Receipt, Replay, Review, Reviewer, Step,
    Submission, Toolbox, Usage,
};

/// What a posting calls this kind of review.
pub const KIND: &str = "lone-reviewer";

/// What the one reviewer has said, and what that cost.
#[derive(Clone, Default)]
pub struct Answers {
    all: Vec<Answered>,
    repair: Option<(Answer, Vec<String>)>,
    /// `None` until it has answered, and made any repair.
    pub ballot: Option<Ballot>,
    pub failure: Option<String>,
    pub usage: Usage,
}

impl Replay for Answers {
    type Event = Event;

    fn apply(&mut self, event: &Event) -> Result<(), Breach> {
        let answered = match event {
            Event::Failed { reason, usage, .. } => {
                self.failure = Some(reason.clone());
                self.usage += *usage;
                return Ok(());
            }
            Event::Returned { answered, problems } => {
                self.repair = Some((answered.answer.clone(), problems.clone()));
                answered
            }
            Event::Answered(answered @ Answered { answer: Answer::Ballot(ballot), .. }) => {
                self.ballot = Some(ballot.clone());
                answered
            }
            _ => return Err(Breach("it is no answer of one reviewer".into())),
        };
        self.failure = None;
        self.usage += answered.usage;
        self.all.push(answered.clone());
        Ok(())
    }
}

pub struct Lone {
    /// Briefs the reviewer and vets its answer as it would a seat's.
    pub session: Session,
    pub answers: Journal<Answers>,
}

impl Lone {
    pub fn open(subject: Subject, config: AdrConfig) -> Result<Self> {
        prepare_local_folder(&subject.repo)?;
        let answers: Journal<Answers> =
            Journal::open(&subject.repo.root().join(LOCAL_FOLDER).join("lone.jsonl"), PATIENCE)?;
        let session = Session::first_pass(subject, config)?;
        let is_on_this_text = answers.all.iter().all(|it| it.subject == session.debate.digest);
        ensure!(is_on_this_text, "the ADR has changed since it was reviewed; start again with --restart");
        Ok(Self { session, answers })
    }

    /// The debate that has not begun, with any repair that the reviewer owes.
    fn debate(&self) -> Debate {
        let mut debate = self.session.debate.clone();
        debate.repairs.extend(self.answers.repair.clone().map(|repair| (GENERALIST_TASK, repair)));
        debate
    }

    pub fn reviewers(&self) -> impl Iterator<Item = &Reviewer> {
        self.answers.all.iter().map(|answered| &answered.reviewer)
    }

    fn assignment_id(&self) -> String {
        format!("lone-{}-{}", self.session.debate.digest.short(), self.answers.all.len() + 1)
    }
}

impl Assignments for Lone {
    fn open_assignments(&self) -> Result<Vec<Assignment>> {
        if self.answers.ballot.is_some() {
            return Ok(Vec::new());
        }
        let assignment = self.debate().generalists_assignment(&self.session.excerpts())?;
        Ok(vec![Assignment { id: self.assignment_id(), ..assignment }])
    }

    fn tools(&self) -> Arc<dyn Toolbox> {
        self.session.tools()
    }

    fn submit(&mut self, id: &str, mut submission: Submission) -> Result<Receipt> {
        ensure!(
            self.answers.ballot.is_none() && id == self.assignment_id(),
            "{id} is not an open assignment"
        );
        mask_strings(&mut submission.answer, &self.session.masker);
        let event = match self.debate().vet(GENERALIST_TASK, submission, &self.session) {
            Ok(event) => event,
            Err(problem) => return Ok(Receipt::Rejected { problems: vec![problem] }),
        };
        self.answers.append(event.clone())?;
        Ok(match event {
            Event::Returned { problems, .. } => Receipt::Returned { repair: self.assignment_id(), problems },
            stored => Receipt::Stored { summary: crate::adr::views::review::summarise(&stored) },
        })
    }

    fn record_failure(&mut self, id: &str, reason: &str, usage: Usage) -> Result<()> {
        let reason = self.session.masker.mask(reason);
        self.answers.append(Event::Failed { assignment: id.to_owned(), reason, usage })
    }
}

impl Review for Lone {
    fn root(&self) -> &Path {
        self.session.root()
    }

    fn posting(&self, coordinator: &str) -> Posting {
        Posting { kind: Some(KIND.into()), ..self.session.posting(coordinator) }
    }

    fn tickets_name(&self) -> String {
        self.session.tickets_name()
    }

    fn has_changed(&self) -> bool {
        self.answers.has_grown()
    }

    /// Its journal is all that it leaves.
    fn conclude(&mut self) -> Result<()> {
        Ok(())
    }

    fn access(&self) -> String {
        self.session.access()
    }

    fn how_to_repair(&self, ticket: &str) -> Step {
        self.session.how_to_repair(ticket)
    }
}
