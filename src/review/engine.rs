//! The session as drivers and the vetting of answers see it.

use anyhow::Result;
use serde_json::Value;

use super::draft;
use super::session::{MAX_ADR_BYTES, Session};
use crate::debate::answer::Citation;
use crate::debate::{Event, Surroundings, Text};
use crate::evidence::{Assignment, Engine, Receipt, Reviewer, Submission, Usage};
use crate::research::quote::locate;
use crate::secrets::Masker;

impl Engine for Session<'_> {
    fn open_assignments(&self) -> Result<Vec<Assignment>> {
        let excerpts = self.tools.excerpts(&self.document(&self.draft));
        self.debate.open_tasks().into_iter().map(|task| self.debate.assignment(task, &excerpts)).collect()
    }

    fn objection(&self, reviewer: &Reviewer, seat: &str, seats_held: &[&str]) -> Option<String> {
        let mut seats = seats_held.to_vec();
        self.debate.seats_of(reviewer).for_each(|seat| seats.push(seat));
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
        let task = self.debate.task_named(id)?;
        if let Some(objection) = self.objection(&submission.reviewer, task.seat(), &[]) {
            return Ok(Receipt::Rejected { problems: vec![objection] });
        }
        mask_strings(&mut submission.answer, &self.masker);
        let event = match self.debate.vet(task, submission, self) {
            Ok(event) => event,
            Err(problem) => return Ok(Receipt::Rejected { problems: vec![problem] }),
        };
        let text = self.debate.digest.clone();
        self.commit(event.clone())?;
        if self.debate.digest != text {
            self.draft = self.redraft()?;
        }
        Ok(match event {
            Event::Returned { problems, .. } => {
                Receipt::Returned { repair: self.debate.assignment_id(task), problems }
            }
            stored => Receipt::Stored { summary: crate::report::review::summarise(&stored) },
        })
    }

    fn record_failure(&mut self, id: &str, reason: &str, usage: Usage) -> Result<()> {
        self.commit(Event::Failed { assignment: id.to_owned(), reason: self.masker.mask(reason), usage })
    }
}

impl Surroundings for Session<'_> {
    fn verify(&self, citation: &Citation) -> Result<usize, String> {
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
        Ok(self.version(&revised))
    }
}

pub(super) fn mask_strings(value: &mut Value, masker: &Masker) {
    match value {
        Value::String(text) => *text = masker.mask(text),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_strings(item, masker)),
        Value::Object(fields) => fields.values_mut().for_each(|field| mask_strings(field, masker)),
        _ => {}
    }
}
