//! The review of a change, bound to its files.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};

use super::event::{Answer, Audit, Event, Opening, Seat, Stance, Task};
use super::evidence::{Evidence, FILE_PREFIX};
use super::plan::{self, Room};
use super::subject::Change;
use super::verdict::Verdict;
use super::{KIND, answer, brief};
use crate::adr::AdrConfig;
use crate::base::tree::Scope;
use crate::base::{Repo, Tree, counted};
use crate::engine::local::{LOCAL_FOLDER, prepare_local_folder};
use crate::engine::{
    Assignment, Assignments, Assurance, Journal, Lock, Posting, Receipt, Record, Review, Reviewer, Seating,
    Step, Submission, Toolbox, Usage, is_same_name, step,
};
use crate::reviewers::RepoTools;

/// Limit: A diff. A larger one is refused. This is about a million tokens for each batch of ADRs.
const MAX_DIFF_BYTES: usize = 4_000_000;
/// Limit: Files in a diff. One with more is refused.
const MAX_FILES: usize = 5000;

pub struct Session {
    pub(super) repo: Arc<Repo>,
    pub(super) config: AdrConfig,
    pub(super) change: Change,
    /// Of other reviews than this one.
    pub(super) evidence: Evidence,
    pub(super) journal: Journal<Audit>,
    /// The path of its record.
    pub(super) record: String,
    room: Room,
}

impl Session {
    pub fn open(repo: Repo, config: AdrConfig, lock: Lock) -> Result<Self> {
        let scope = if config.options.staged { Scope::Staged } else { Scope::WorkingTree };
        let base = config.options.base.as_deref();
        let (change, after) = Change::load(&repo, &scope, base, &config)?;
        // A record need not be staged yet to spare a second review.
        let after = if config.options.staged { Tree::around(&repo, &Scope::WorkingTree)?.1 } else { after };
        let mut evidence = Evidence::gather(&change, &after, &scope, base, &config)?;
        drop(after);
        if lock != Lock::None {
            prepare_local_folder(&repo)?;
        }
        let id = change.id();
        let file = repo.root().join(LOCAL_FOLDER).join(format!("changes/{}.jsonl", id.short()));
        let mut journal = Journal::<Audit>::open(&file, lock)?;
        let mut record = format!(
            "{}/{FILE_PREFIX}{}.json",
            super::records_in(config.review.log_folder.as_str()),
            id.short()
        );
        if let Some(at) = evidence.records.iter().position(|(path, _)| *path == record) {
            let (_, own) = evidence.records.remove(at);
            if own.state.opening.as_ref().is_some_and(|it| it.change == change.digest)
                && own.journal.starts_with(journal.entries())
            {
                journal.replace(own.journal)?;
            } else if !journal.entries().starts_with(&own.journal) {
                // Someone else reviewed the same change. Their record stays, and this one takes another name.
                let started = journal.entries().first().map_or(0, |it| it.at.as_second());
                let other = record.replace(".json", &format!("-{started}.json"));
                evidence.records.retain(|(path, _)| *path != other);
                evidence.records.push((std::mem::replace(&mut record, other), own));
            }
        }
        Ok(Self { repo: Arc::new(repo), config, change, evidence, journal, record, room: Room::DEFAULT })
    }

    pub(super) fn verdict(&self) -> Verdict<'_> {
        Verdict::of(&self.change, &self.evidence, Some(&self.journal), &self.config.policy)
    }

    /// Of all the reviews that bear on the change as it is.
    pub fn usage(&self) -> Usage {
        let current = self.evidence.audits().filter(|audit| self.change.was_before(audit));
        current.chain([&*self.journal]).map(|audit| audit.usage).sum()
    }

    /// Once for each answer.
    pub fn reviewers(&self) -> impl Iterator<Item = &Reviewer> {
        self.journal.answers().map(|(_, reviewer, _)| reviewer)
    }

    /// Assigns the next step, if the last is done.
    pub(super) fn advance(&mut self) -> Result<()> {
        let bytes = plan::bytes_of(&self.verdict().pieces, &self.change);
        ensure!(
            bytes <= MAX_DIFF_BYTES && self.change.files.len() <= MAX_FILES,
            step!(
                "a diff of more than 4 MB or 5,000 files cannot be reviewed. Split the change, leave generated files out of \
                 policy.change_paths, or have a person run ",
                super::command("waive", &self.config.options).with("--by NAME --why TEXT")
            )
        );
        let tasks =
            plan::next_tasks(&self.change, &self.evidence, &self.journal, &self.config.policy, self.room);
        if tasks.is_empty() {
            return Ok(());
        }
        if self.journal.opening.is_none() {
            let opening = Opening { change: self.change.digest.clone(), base: self.change.base.clone() };
            self.journal.append(Event::Opened(opening))?;
        }
        self.journal.append(Event::Assigned(tasks))
    }

    fn id_of(&self, number: usize) -> String {
        format!("{}-{number}", self.change.id().short())
    }

    pub(super) fn task_named(&self, id: &str) -> Result<(usize, &Task)> {
        let found = self.journal.open_tasks().find(|(number, ..)| self.id_of(*number) == id);
        found
            .map(|(number, task, _)| (number, task))
            .with_context(|| format!("{id} is not an open assignment"))
    }
}

impl Assignments for Session {
    fn open_assignments(&self) -> Result<Vec<Assignment>> {
        self.further_assignments(&mut |_| true)
    }

    fn further_assignments(&self, is_new: &mut dyn FnMut(&str) -> bool) -> Result<Vec<Assignment>> {
        let earlier = Verdict::of(&self.change, &self.evidence, None, &self.config.policy).claims;
        let tasks = self.journal.open_tasks().map(|(number, task, _)| (self.id_of(number), task));
        let assignment = |(id, task): (String, &Task)| {
            let activity = match task.seat {
                Seat::Screener => format!("screening of {}", counted(task.decisions.len(), "ADR")),
                Seat::Auditor => format!("audit against {}", counted(task.decisions.len(), "ADR")),
                Seat::Refuter => format!("ruling on {}", counted(task.violations.len(), "violation")),
            };
            Ok(Assignment {
                id,
                seat: task.seat.name().into(),
                activity,
                brief: brief::of(task, &self.change, &earlier)?,
            })
        };
        tasks.filter(|(id, _)| is_new(id)).map(assignment).collect()
    }

    fn tools(&self) -> Arc<dyn Toolbox> {
        let withheld = [LOCAL_FOLDER, &super::records_in(self.config.review.log_folder.as_str())];
        Arc::new(RepoTools::new(
            self.repo.clone(),
            withheld.map(|it| format!("{it}/")).into(),
            self.change.masker.clone(),
        ))
    }

    fn objection(&self, reviewer: &Reviewer, seat: &str, seats_held: &[&str]) -> Option<String> {
        let answers = self.evidence.audits().chain([&*self.journal]).flat_map(Audit::answers);
        // Assize gives each of its own calls a fresh context.
        let theirs = answers.filter(|(_, by, _)| {
            reviewer.assurance != Assurance::Direct && is_same_name(&by.name, &reviewer.name)
        });
        let other = theirs
            .map(|(task, ..)| task.seat.name())
            .chain(seats_held.iter().copied())
            .find(|it| *it != seat);
        let second_seat = other.map(|other| {
            format!("{} has sat as {other}, and one reviewer cannot hold two seats. Tell the coordinator to start a fresh one", reviewer.name)
        });
        second_seat.or_else(|| self.config.policy.objection_to_answer(reviewer))
    }

    fn submit(
        &mut self,
        id: &str,
        Submission { mut answer, reviewer, usage }: Submission,
    ) -> Result<Receipt> {
        let (number, task) = self.task_named(id)?;
        self.change.masker.mask_strings(&mut answer);
        let vetted = match self.objection(&reviewer, task.seat.name(), &[]) {
            Some(objection) => Err(vec![objection]),
            None => answer::vet(task, answer, &self.change),
        };
        let answer = match vetted {
            Ok(answer) => answer,
            Err(problems) => return Ok(Receipt::Rejected { problems }),
        };
        let summary = match &answer {
            Answer::Screened(all) => format!("{} to read", all.iter().filter(|it| **it).count()),
            Answer::Audited(all) => {
                format!("{} violated", all.iter().filter(|it| it.stance == Stance::Violates).count())
            }
            Answer::Ruled(all) => format!("{} confirmed", all.iter().filter(|it| it.stands).count()),
        };
        self.journal.append(Event::Answered { task: number, reviewer, usage, answer })?;
        self.advance()?;
        Ok(Receipt::Stored { summary })
    }

    fn split(&mut self, id: &str, usage: Usage) -> Result<bool> {
        let (number, task) = self.task_named(id).map(|(number, task)| (number, task.clone()))?;
        if !self.room.shrink(&task, &self.change) {
            return Ok(false);
        }
        self.journal.append(Event::Withdrawn { task: number, usage })?;
        self.advance().map(|()| true)
    }

    fn record_failure(&mut self, id: &str, reason: &str, usage: Usage) -> Result<()> {
        let (task, _) = self.task_named(id)?;
        self.journal.append(Event::Failed { task, reason: self.change.masker.mask(reason), usage })?;
        self.advance()
    }
}

impl Review for Session {
    fn root(&self) -> &Path {
        self.repo.root()
    }

    fn posting(&self, coordinator: &str) -> Posting {
        Posting::new(
            KIND,
            &super::records_in(self.config.review.log_folder.as_str()),
            coordinator,
            &self.config.options,
        )
    }

    fn tickets_name(&self) -> String {
        KIND.into()
    }

    fn has_changed(&self) -> bool {
        self.journal.has_grown()
    }

    fn assign(&mut self, _seating: Seating) -> Result<()> {
        self.advance()
    }

    fn conclude(&mut self) -> Result<()> {
        if self.journal.answers().next().is_none() {
            return Ok(());
        }
        Record::<Audit>::write(
            &self.repo.root().join(&self.record),
            self.journal.entries(),
            &self.config.policy,
        )
    }

    fn access(&self) -> String {
        format!(
            "You may read and search the repository at {}, which has the change applied. Write no file in it. The ADRs' texts\n\
             are those in this brief. To stay independent, do not open {LOCAL_FOLDER}/ or {}/, and do not confer with other reviewers.",
            self.root().display(),
            self.posting("").subject
        )
    }

    fn how_to_repair(&self, _ticket: &str) -> Step {
        step!("Submit the whole answer again, with these mended.")
    }
}
