//! What the journal knows and the debate's state does not keep: who changed the text, and what each seat cost.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::diff::{self, Change};
use crate::adr::debate::answer::Revision;
use crate::adr::debate::{Answer, Debate, Event};
use crate::engine::{Breach, Entry, Replay as _, Reviewer, Usage};

/// Of the journal's last debate.
#[derive(Debug, Default, Serialize)]
pub struct History {
    steps: Vec<Step>,
    seats: BTreeMap<&'static str, Work>,
    last_answer: Option<String>,
}

/// The reviser's turn, or an edit by the author.
#[derive(Debug, Serialize)]
struct Step {
    after_round: usize,
    revision: Option<Revision>,
    changes: Vec<Change>,
}

#[derive(Debug, Default, Serialize)]
struct Work {
    reviewers: Vec<Reviewer>,
    answers: usize,
    usage: Usage,
}

impl History {
    pub fn of(journal: &[Entry<Event>]) -> Result<Self, Breach> {
        let (mut history, mut debate) = (Self::default(), Debate::default());
        for entry in journal {
            history.note_work(&debate, entry)?;
            let (before, after_round) = (debate.text.clone(), debate.rounds_held());
            debate.apply(&entry.event)?;
            let revision = match &entry.event {
                Event::Edited(_) => None,
                Event::Answered(answered) => match &answered.answer {
                    Answer::Revision { revision, .. } => Some(revision.clone()),
                    _ => continue,
                },
                _ => continue,
            };
            let changes = diff::between(&debate.path, &before, &debate.text);
            history.steps.push(Step { after_round, revision, changes });
        }
        Ok(history)
    }

    /// `debate` is as it stood before the entry.
    fn note_work(&mut self, debate: &Debate, entry: &Entry<Event>) -> Result<(), Breach> {
        match &entry.event {
            Event::Opened { .. } => *self = Self::default(),
            Event::Failed { assignment, usage, .. } => {
                self.seats.entry(debate.task_named(assignment)?.seat()).or_default().usage += *usage;
            }
            Event::Answered(answered) | Event::Returned { answered, .. } => {
                let work = self.seats.entry(debate.task_named(&answered.assignment)?.seat()).or_default();
                work.answers += 1;
                work.usage += answered.usage.of_an_answer();
                if !work.reviewers.contains(&answered.reviewer) {
                    work.reviewers.push(answered.reviewer.clone());
                }
                self.last_answer = Some(entry.at.strftime("%Y-%m-%d %H:%M UTC").to_string());
            }
            _ => {}
        }
        Ok(())
    }
}
