//! The review of a change to the code.

use anyhow::Result;

use super::observation::{Arm, Found, Observation, State, Verdict};
use super::trial::{Reached, Reviewers, Trial};
use crate::base::Repo;
use crate::change::State as Ruled;
use crate::change::views::report::{Breach, Report};
use crate::engine::{COORDINATOR, Options, Outcome, PATIENCE, Seating, hold};
use crate::reviewers::Panel;

/// Takes the review as far as it can go now.
pub fn advance(trial: &Trial) -> Result<Reached> {
    let seating = match trial.seating {
        // No rule reads code.
        _ if trial.arm == Arm::Rules => {
            let observation = Observation { verdict: Some(Verdict::Accepted), ..Observation::default() };
            return Ok(Reached { observation, open: Vec::new() });
        }
        Reviewers::Models { auditors, progress, .. } => Panel::seating(auditors, progress),
        Reviewers::Delegated => Seating::Delegated { coordinator: COORDINATOR },
        Reviewers::Nobody => Seating::Nobody,
    };
    let mut session =
        crate::commands::change::open(Repo::around(trial.folder)?, &Options::default(), PATIENCE)?;
    let open = hold(&mut session, seating)?;
    let report = Report::of(&session, &[], Vec::new());
    let verdict = match report.outcome {
        Outcome::Pass => Some(Verdict::Accepted),
        Outcome::Fail if open.is_empty() => Some(Verdict::Blocked),
        Outcome::Fail | Outcome::Incomplete => None,
    };
    let findings = report.findings.iter().map(found).collect();
    let mut observation =
        Observation { verdict, findings, failures: report.problems, ..Observation::default() };
    observation.credit(session.reviewers(), report.usage);
    Ok(Reached { observation, open })
}

fn found(breach: &Breach) -> Found {
    Found {
        id: breach.id.clone(),
        by: "auditor".into(),
        state: if breach.state == Ruled::Refuted { State::Rejected } else { State::Standing },
        title: breach.message.clone(),
        detail: format!("{} in {}", breach.adr, breach.path),
        quote: breach.quote.clone(),
        cites: vec![breach.adr.clone()],
        ..Found::blank()
    }
}
