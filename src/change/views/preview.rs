//! What a review of a change would send, and to whom.

use std::fmt::Write as _;

use anyhow::Result;
use serde::Serialize;

use super::report::{Held, Report};
use crate::base::{counted, one_line};
use crate::change::Session;
use crate::change::event::{Answer, Event, Seat};
use crate::engine::{Assignment, Assignments as _, Assurance, Output, Reviewer, Usage};
use crate::reviewers::{Panel, Planned, estimate_tokens};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Preview {
    schema: &'static str,
    decisions: Vec<Held>,
    /// How many, if the screener adds no ADR and no violation is reported.
    calls: usize,
    input_tokens: u64,
    requests: Vec<Request>,
    #[serde(skip)]
    unjudged: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "ChangeRequest"))]
struct Request {
    seat: String,
    activity: String,
    input_tokens: u64,
    /// Where it would be sent. Null if no model is named.
    sent: Option<Planned>,
    prompt: String,
}

impl Preview {
    /// The session must not hold its lock, since this answers for the screeners to see the audits that follow.
    pub fn of(mut session: Session, panel: Option<&Panel>) -> Result<Self> {
        let report = Report::of(&session, &[], Vec::new());
        // These answers stand for any that policy would take.
        (session.config.policy.allowed_models, session.config.policy.min_assurance) =
            (None, Assurance::Checks);
        session.advance()?;
        let (mut requests, mut seen) = (Vec::new(), Vec::new());
        let mut is_new = |id: &str| {
            !seen.iter().any(|it| it == id) && {
                seen.push(id.to_owned());
                true
            }
        };
        let mut open = session.further_assignments(&mut is_new)?;
        while !open.is_empty() {
            for assignment in open {
                let sent = panel.and_then(|panel| panel.preview(std::slice::from_ref(&assignment)).pop());
                if sent.as_ref().is_some_and(|it| it.refused.is_some())
                    && session.split(&assignment.id, Usage::default())?
                {
                    continue;
                }
                let (task, asked) = session.task_named(&assignment.id)?;
                let (reviewer, usage) = (Reviewer::new("", None, Assurance::Checks), Usage::default());
                session.journal.append(match asked.seat {
                    Seat::Screener => Event::Answered {
                        task,
                        reviewer,
                        usage,
                        answer: Answer::Screened(vec![false; asked.decisions.len()]),
                    },
                    Seat::Auditor | Seat::Refuter => Event::Failed { task, reason: String::new(), usage },
                })?;
                session.advance()?;
                requests.push(Request::of(assignment, sent));
            }
            open = session.further_assignments(&mut is_new)?;
        }
        Ok(Self {
            schema: "assize-change-plan/v1",
            unjudged: report.unjudged(),
            decisions: report.decisions,
            calls: requests.len(),
            input_tokens: requests.iter().map(|it| it.input_tokens).sum(),
            requests,
        })
    }
}

impl Request {
    fn of(Assignment { seat, activity, brief, .. }: Assignment, sent: Option<Planned>) -> Self {
        let prompt = [brief.rules, brief.shared, brief.own].join("\n");
        let input_tokens = sent.as_ref().map_or_else(|| estimate_tokens(&prompt), |it| it.input_tokens);
        Self { seat, activity, input_tokens, sent, prompt }
    }
}

impl Output for Preview {
    fn text(&self) -> String {
        if self.requests.is_empty() {
            return "Nothing would be sent: the change awaits no answer.\n".into();
        }
        let mut text = self.unjudged.clone() + "\n";
        for Request { seat, activity, input_tokens, sent, .. } in &self.requests {
            let to =
                sent.as_ref().map(|it| format!(", to {} at {}", it.model, it.endpoint)).unwrap_or_default();
            let refused =
                sent.as_ref().and_then(|it| Some(format!("; would be refused: {}", it.refused.as_ref()?)));
            let line = format!("{activity}, about {input_tokens} tokens{to}{}", refused.unwrap_or_default());
            let _ = writeln!(text, "{seat:<10}{}", one_line(&line));
        }
        text + &format!(
            "\n{} and about {} input tokens, plus the ADRs that a screener adds and what reviewers read in the repository.\n\
             Ruling on violations takes a further call. Nothing was sent; --json shows the prompts.\n",
            counted(self.calls, "call"),
            self.input_tokens
        )
    }
}
