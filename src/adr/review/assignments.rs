//! The session as the engine, its drivers and the vetting of answers see it.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::draft;
use super::session::{MAX_ADR_BYTES, Session};
use crate::adr::debate::answer::Citation;
use crate::adr::debate::{Event, Task, Text, Verifier};
use crate::adr::editorial;
use crate::base::quote::locate;
use crate::engine::local::LOCAL_FOLDER;
use crate::engine::{
    Assignment, Assignments, Posting, Receipt, Review, Reviewer, Seating, Step, Submission, Toolbox, Usage,
    step,
};

impl Assignments for Session {
    fn open_assignments(&self) -> Result<Vec<Assignment>> {
        if let Some(editorial) = &self.editorial {
            return Ok(Vec::from_iter(self.editorial_assignment(editorial)?));
        }
        let tasks = match self.config.options.quick {
            true => Vec::from_iter(self.debate.may_be_quick().then_some(Task::Quick)),
            false => self.debate.open_tasks(),
        };
        let excerpts = self.excerpts();
        tasks.into_iter().map(|task| self.debate.assignment(task, &excerpts)).collect()
    }

    fn tools(&self) -> Arc<dyn Toolbox> {
        self.tools.clone()
    }

    fn objection(&self, reviewer: &Reviewer, seat: &str, seats_held: &[&str]) -> Option<String> {
        let mut seats = seats_held.to_vec();
        self.debate.seats_of(reviewer).filter(|_| self.editorial.is_none()).for_each(|seat| seats.push(seat));
        let other = seats.into_iter().find(|other| *other != seat);
        let second_seat = other.map(|other| {
            format!(
                "{} has the seat {other}, and one reviewer cannot hold two. If that is you, stop and tell the \
                 coordinator to start a fresh reviewer; if it is not, choose another name",
                reviewer.name
            )
        });
        second_seat.or_else(|| self.config.policy.objection_to([reviewer]))
    }

    fn submit(&mut self, id: &str, mut submission: Submission) -> Result<Receipt> {
        if self.editorial.is_some() {
            return self.submit_editorial(id, submission);
        }
        let task = self.debate.task_named(id)?;
        if let Some(objection) = self.objection(&submission.reviewer, task.seat(), &[]) {
            return Ok(Receipt::Rejected { problems: vec![objection] });
        }
        self.masker.mask_strings(&mut submission.answer);
        let event = match self.debate.vet(task, submission, self) {
            Ok(event) => event,
            Err(problem) => return Ok(Receipt::Rejected { problems: vec![problem] }),
        };
        let text = self.debate.digest.clone();
        self.debate.append(event.clone())?;
        if self.debate.digest != text {
            self.draft = self.redraft()?;
        }
        Ok(match event {
            Event::Returned { problems, .. } => {
                Receipt::Returned { repair: self.debate.assignment_id(task), problems }
            }
            stored => Receipt::Stored { summary: crate::adr::views::review::summarise(&stored) },
        })
    }

    fn record_failure(&mut self, id: &str, reason: &str, usage: Usage) -> Result<()> {
        let reason = self.masker.mask(reason);
        match &mut self.editorial {
            Some(editorial) => editorial.journal.append(editorial::Event::Failed { reason, usage }),
            None => self.debate.append(Event::Failed { assignment: id.to_owned(), reason, usage }),
        }
    }
}

impl Review for Session {
    fn root(&self) -> &Path {
        self.subject.repo.root()
    }

    fn posting(&self, coordinator: &str) -> Posting {
        Posting::new(super::KIND, &self.subject.path, coordinator, &self.config.options)
    }

    fn tickets_name(&self) -> String {
        self.subject.artifacts.name()
    }

    fn has_changed(&self) -> bool {
        self.debate.has_grown() || self.editorial.as_ref().is_some_and(|it| it.journal.has_grown())
    }

    /// A model may confirm again what an outside reviewer did, where policy asks for that.
    fn assign(&mut self, seating: Seating) -> Result<()> {
        if let (Some(editorial), Seating::Models(..)) = (&mut self.editorial, seating) {
            editorial.is_due = editorial.journal.confirmation(&self.config.policy).is_err();
        }
        Ok(())
    }

    fn conclude(&mut self) -> Result<()> {
        self.write_out()
    }

    fn access(&self) -> String {
        let artifacts = &self.subject.artifacts;
        format!(
            "You may read and search the repository at {}, and its git history. Change nothing in it. The ADR's text is \
             the one\nin this brief. To stay independent, do not open {LOCAL_FOLDER}/, {}, {}, and do not confer with other \
             reviewers.",
            self.root().display(),
            artifacts.log(),
            artifacts.record()
        )
    }

    fn how_to_repair(&self, _ticket: &str) -> Step {
        step!(
            "Submit the whole answer again with these mended; of any `items`, only those that need it. This is the only repair. Keep every finding and its title; if \
             you no longer hold one serious, make it P2."
        )
    }
}

impl Verifier for Session {
    fn verify(&self, citation: &Citation) -> Result<usize, String> {
        if (7..=64).contains(&citation.path.len()) && citation.path.bytes().all(|it| it.is_ascii_hexdigit()) {
            let show = ["log", "-1", "--no-show-signature", "--format=%B", &citation.path, "--"];
            let message = self.subject.repo.git(show).map_err(|_| "there is no such commit")?;
            return locate(&message, &citation.quote)
                .first()
                .map(|_| 1)
                .ok_or("its message lacks those words".into());
        }
        if citation.path.trim_start_matches("./") != self.subject.path {
            return self.tools.verify(&citation.path, citation.line, &citation.quote);
        }
        let start =
            locate(&self.debate.text, &citation.quote).first().ok_or("those words are not in the ADR")?.start;
        Ok(self.debate.text[..start].matches('\n').count() + 1)
    }

    fn revised(&self, text: &str) -> Result<Text, String> {
        if text.len() > MAX_ADR_BYTES {
            return Err("the edits make the ADR too long".into());
        }
        let revised =
            draft::carry_over(&self.draft, &self.masker, text).map_err(|error| format!("{error:#}"))?;
        if revised.clone().with_includes(&self.subject.path, self.subject.repo.as_ref()).text()
            != revised.text()
        {
            return Err("the edits change what the ADR includes from other files; ask the author".into());
        }
        if self.masker.mask(revised.text()) != text {
            return Err("the edits would put something like a credential into the ADR".into());
        }
        Ok(self.version(&revised, self.debate.amends.as_deref()))
    }
}
