//! Checks an answer before it enters the journal. A faulty one goes back once with its problems;
//! what is still faulty then is kept in the form that can least cause a pass.

mod ballot;
mod items;
mod revision;
mod substance;

use anyhow::Result;
use serde_json::Value;

pub use self::ballot::MAX_FINDINGS;
pub use self::substance::is_filler;
use super::answer::{Citation, Decision, Implications, Merge, Ruling, Rulings};
use super::event::{Answer, Answered, Event, Text};
use super::schedule::Task;
use super::state::Debate;
use crate::adr::Seat;
use crate::engine::{Submission, read_answer};

/// Limit: A reviewer's answer. A longer one is sent back.
const MAX_ANSWER_BYTES: usize = 256 * 1024;

/// The facts that checking an answer needs from outside the debate.
pub trait Verifier {
    /// The line where a citation's quote really is, or why it cannot be confirmed.
    fn verify(&self, citation: &Citation) -> Result<usize, String>;

    /// The version that the ADR becomes with this masked text, or why it cannot.
    fn revised(&self, text: &str) -> Result<Text, String>;
}

impl Debate {
    /// The event that a submission makes, or why it is of no use at all.
    pub fn vet(&self, task: Task, submission: Submission, around: &dyn Verifier) -> Result<Event, String> {
        let Submission { answer, reviewer, usage } = submission;
        let mut problems = Vec::new();
        let answer = self.vet_answer(task, answer, around, &mut problems)?;
        let answered = Answered {
            assignment: self.assignment_id(task),
            subject: self.digest.clone(),
            reviewer,
            usage,
            answer,
        };
        Ok(if problems.is_empty() || self.repairs.contains_key(&task) {
            Event::Answered(answered)
        } else {
            Event::Returned { answered, problems }
        })
    }

    fn vet_answer(
        &self,
        task: Task,
        answer: Value,
        around: &dyn Verifier,
        problems: &mut Vec<String>,
    ) -> Result<Answer, String> {
        if answer.to_string().len() > MAX_ANSWER_BYTES {
            return Err(format!("the answer is over {} KB; shorten it", MAX_ANSWER_BYTES / 1024));
        }
        let schema = self.schema(task);
        Ok(match task {
            Task::Research => Answer::Implications(self.vet_implications(read_answer(answer, &schema)?)),
            Task::Quick | Task::Review(_) | Task::Vote(_) => {
                Answer::Ballot(self.vet_ballot(task, read_answer(answer, &schema)?, around, problems)?)
            }
            Task::Merge => Answer::Merge(self.vet_merge(read_answer(answer, &schema)?, problems)),
            Task::Rule(judge) => {
                Answer::Rulings(self.vet_rulings(judge, read_answer(answer, &schema)?, problems))
            }
            Task::Revise => self.vet_revision(read_answer(answer, &schema)?, around, problems),
        })
    }

    /// Advice about an item that the search never found is advice about nothing.
    fn vet_implications(&self, mut implications: Implications) -> Implications {
        let found = self.related_items();
        implications.items.retain(|implication| found.contains(&implication.item));
        implications
    }

    /// The findings of a group that is not valid stay apart.
    fn vet_merge(&self, given: Merge, problems: &mut Vec<String>) -> Merge {
        let mut groups = Vec::new();
        for group in given.groups.into_iter().filter(|group| group.findings.len() > 1) {
            match self.fault_in_group(&group, &groups) {
                Some(fault) => problems.push(fault),
                None => groups.push(group),
            }
        }
        Merge { groups }
    }

    /// A dispute without a valid ruling stands as it was raised.
    fn vet_rulings(&self, judge: Seat, given: Rulings, problems: &mut Vec<String>) -> Rulings {
        let mut rulings = Vec::new();
        for ruling in &given.rulings {
            match self.fault_in_ruling(judge, ruling, &given.rulings).or_else(|| hollow_in(ruling)) {
                Some(fault) => problems.push(fault),
                None => rulings.push(ruling.clone()),
            }
        }
        for ruling in rulings.iter_mut().filter(|ruling| ruling.decision != Decision::Duplicate) {
            ruling.duplicate_of.clear();
        }
        for finding in self.docket(judge) {
            if given.rulings.iter().all(|ruling| ruling.finding != finding.id) {
                problems.push(format!("{} has no ruling", finding.id));
            }
        }
        problems.dedup();
        Rulings { rulings }
    }
}

/// Checked on arrival only, unlike the protocol's own faults, so that stored rulings replay as they did.
fn hollow_in(ruling: &Ruling) -> Option<String> {
    let id = &ruling.finding;
    let lets_it_go =
        matches!(ruling.decision, Decision::Rejected | Decision::Deferred) || !ruling.priority.is_serious();
    if is_filler(&ruling.rationale) {
        Some(format!("{id}: rationale: say what you checked, and what it showed"))
    } else {
        (ruling.split && lets_it_go)
            .then(|| format!("{id}: split is only for a finding that you uphold as P0 or P1"))
    }
}
