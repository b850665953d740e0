//! What a review would send, and to whom.

use anyhow::Result;
use serde::Serialize;

use super::session::Session;
use crate::adr::debate::answer::Implications;
use crate::adr::debate::{Answer, Answered, Event, Task};
use crate::adr::research::ForgeSearch;
use crate::engine::{Assignments as _, Assurance, Reviewer, Usage};
use crate::reviewers::{Panel, Planned};

/// The merge, two rulings and the reviser. The votes come on top.
const CALLS_BEFORE_VOTES: usize = 4;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Preview {
    pub schema: &'static str,
    pub path: String,
    /// The calls that are certain, not counting tool turns and repairs.
    pub calls: usize,
    pub input_tokens: u64,
    /// The further calls that each revision of the text may take.
    pub calls_per_revision: usize,
    pub max_rounds: usize,
    pub requests: Vec<Request>,
    pub github: ForgeSearch,
}

/// A planned call, with its prompt.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "AdrRequest"))]
pub struct Request {
    #[serde(flatten)]
    pub planned: Planned,
    pub prompt: String,
}

impl Session {
    /// For a session without the lock: it passes over the analyst's answer to see the reviews that follow.
    pub fn preview(mut self, panel: Option<&Panel>) -> Result<Preview> {
        let github = self.planned_search(panel.is_some());
        let mut assignments = self.open_assignments()?;
        if assignments.first().is_some_and(|it| it.id == self.debate.assignment_id(Task::Research)) {
            let passed_over = Event::Answered(Answered {
                assignment: self.debate.assignment_id(Task::Research),
                subject: self.debate.digest.clone(),
                reviewer: Reviewer::new("", None, Assurance::Checks),
                usage: Usage::default(),
                answer: Answer::Implications(Implications::default()),
            });
            self.debate.append(passed_over)?;
            assignments.extend(self.open_assignments()?);
        }
        let planned = panel.map(|panel| panel.preview(&assignments)).unwrap_or_default();
        let requests: Vec<_> = (planned.into_iter().zip(assignments))
            .map(|(planned, assignment)| {
                let brief = assignment.brief;
                Request { planned, prompt: [brief.rules, brief.shared, brief.own].join("\n") }
            })
            .collect();
        Ok(Preview {
            schema: "assize-review-plan/v1",
            path: self.subject.path,
            calls: requests.len(),
            input_tokens: requests.iter().map(|request| request.planned.input_tokens).sum(),
            calls_per_revision: CALLS_BEFORE_VOTES + self.debate.seats().len(),
            max_rounds: self.debate.terms.max_rounds,
            requests,
            github,
        })
    }

    fn planned_search(&self, has_reviewers: bool) -> ForgeSearch {
        let keywords = self.debate.research.as_ref().map(|it| it.keywords.clone()).unwrap_or_default();
        let target = match !self.debate.has_sat() {
            _ if self.editorial.is_some() => Err("an editorial amendment needs no research".to_owned()),
            false => Err("the research is done".to_owned()),
            true if keywords.is_empty() => Err("the record has no words to search for".to_owned()),
            true => self.forge(has_reviewers).map_err(|why| why.to_string()),
        };
        ForgeSearch {
            keywords,
            sent_to: target.as_ref().ok().map(|it| it.destination()),
            unavailable: target.err(),
        }
    }
}
