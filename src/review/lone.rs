//! One reviewer in place of the debate: the baseline that the debate is measured against. It leaves no record.

use std::path::Path;

use anyhow::{Result, ensure};

use super::engine::mask_strings;
use super::request::Request;
use super::session::Session;
use super::subject::Subject;
use crate::config::Config;
use crate::debate::answer::Ballot;
use crate::debate::{Answer, Answered, Event, GENERALIST_TASK};
use crate::delegation::{self, Delegated, Kind, OpenSeat, PATIENCE};
use crate::evidence::{Assignment, Engine, Journal, Posting, Receipt, Reviewer, Submission, Usage};
use crate::local::{LOCAL_FOLDER, prepare_local_folder};
use crate::repo::Repo;

pub struct Lone<'a> {
    /// Briefs the reviewer and vets its answer as it would a seat's.
    session: Session<'a>,
    journal: Journal<Event>,
}

impl<'a> Lone<'a> {
    pub fn open(subject: Subject, config: &'a Config, request: &'a Request) -> Result<Self> {
        prepare_local_folder(&subject.repo)?;
        let journal = Journal::open(&subject.repo.root().join(LOCAL_FOLDER).join("lone.jsonl"), PATIENCE)?;
        let mut lone = Self { session: Session::first_pass(subject, config, request)?, journal };
        let is_on_this_text = lone.answers().all(|it| it.subject == lone.session.debate.digest);
        ensure!(is_on_this_text, "the ADR has changed since it was reviewed; start again with --restart");
        lone.note_repair();
        Ok(lone)
    }

    pub fn session(&self) -> &Session<'a> {
        &self.session
    }

    pub fn post(&self, coordinator: &str) -> Result<Vec<OpenSeat>> {
        let Subject { repo, path, artifacts, .. } = &self.session.subject;
        delegation::post(
            repo.root(),
            &artifacts.desk(),
            Kind::LoneReviewer.posting(path, coordinator, &())?,
            self,
        )
    }

    fn events(&self) -> impl DoubleEndedIterator<Item = &Event> {
        self.journal.entries().iter().map(|entry| &entry.event)
    }

    fn answers(&self) -> impl Iterator<Item = &Answered> {
        self.events().filter_map(|event| match event {
            Event::Answered(answered) | Event::Returned { answered, .. } => Some(answered),
            _ => None,
        })
    }

    fn note_repair(&mut self) {
        for entry in self.journal.entries() {
            if let Event::Returned { answered, problems } = &entry.event {
                self.session
                    .debate
                    .repairs
                    .insert(GENERALIST_TASK, (answered.answer.clone(), problems.clone()));
            }
        }
    }

    /// `None` until it has answered, and made any repair.
    pub fn ballot(&self) -> Option<&Ballot> {
        self.events().find_map(|event| match event {
            Event::Answered(Answered { answer: Answer::Ballot(ballot), .. }) => Some(ballot),
            _ => None,
        })
    }

    pub fn failure(&self) -> Option<&str> {
        match self.events().next_back()? {
            Event::Failed { reason, .. } => Some(reason),
            _ => None,
        }
    }

    pub fn reviewers(&self) -> impl Iterator<Item = &Reviewer> {
        self.answers().map(|answered| &answered.reviewer)
    }

    pub fn usage(&self) -> Usage {
        let mut total = Usage::default();
        for event in self.events() {
            match event {
                Event::Answered(answered) | Event::Returned { answered, .. } => total += answered.usage,
                Event::Failed { usage, .. } => total += *usage,
                _ => {}
            }
        }
        total
    }

    fn assignment_id(&self) -> String {
        format!("lone-{}-{}", self.session.debate.digest.short(), self.answers().count() + 1)
    }
}

impl Engine for Lone<'_> {
    fn open_assignments(&self) -> Result<Vec<Assignment>> {
        if self.ballot().is_some() {
            return Ok(Vec::new());
        }
        let Session { debate, tools, draft, .. } = &self.session;
        let assignment = debate.generalists_assignment(&tools.excerpts(&self.session.document(draft)))?;
        Ok(vec![Assignment { id: self.assignment_id(), ..assignment }])
    }

    fn submit(&mut self, id: &str, mut submission: Submission) -> Result<Receipt> {
        ensure!(self.ballot().is_none() && id == self.assignment_id(), "{id} is not an open assignment");
        mask_strings(&mut submission.answer, &self.session.masker);
        let event = match self.session.debate.vet(GENERALIST_TASK, submission, &self.session) {
            Ok(event) => event,
            Err(problem) => return Ok(Receipt::Rejected { problems: vec![problem] }),
        };
        self.journal.append(event.clone())?;
        self.note_repair();
        Ok(match event {
            Event::Returned { problems, .. } => Receipt::Returned { repair: self.assignment_id(), problems },
            stored => Receipt::Stored { summary: crate::report::review::summarise(&stored) },
        })
    }

    fn record_failure(&mut self, id: &str, reason: &str, usage: Usage) -> Result<()> {
        let reason = self.session.masker.mask(reason);
        self.journal.append(Event::Failed { assignment: id.to_owned(), reason, usage })
    }
}

impl Delegated for Lone<'_> {
    fn access(&self) -> String {
        self.session.access()
    }

    fn how_to_repair(&self, ticket: &str) -> String {
        self.session.how_to_repair(ticket)
    }
}

/// Opens a posted review again, for its outside reviewer.
pub fn open<T>(
    root: &Path,
    posting: &Posting,
    work: impl FnOnce(&mut dyn Delegated) -> Result<T>,
) -> Result<T> {
    let repo = Repo::around(root)?;
    let config = Config::load(&repo)?;
    let subject = Subject::find(repo, &config, &root.join(&posting.subject).to_string_lossy())?;
    work(&mut Lone::open(subject, &config, &Request::default())?)
}
