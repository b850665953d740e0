//! Findings as GitLab's Code Quality report, which a merge request shows.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::json;

use crate::base::{CONFIG_FILE, Digest, one_line};
use crate::engine::{Finding, Location, Outcome, Output, Priority};

#[derive(Serialize)]
pub struct Issue {
    check_name: String,
    description: String,
    severity: &'static str,
    /// GitLab tells by it what is new, so it does not depend on the line.
    fingerprint: Digest,
    location: Place,
}

#[derive(Serialize)]
struct Place {
    path: String,
    lines: Lines,
}

#[derive(Serialize)]
struct Lines {
    begin: usize,
}

impl Issue {
    pub fn new(check: &str, priority: Priority, (path, line): (&str, usize), message: &str) -> Self {
        Self {
            check_name: check.to_owned(),
            description: one_line(message),
            severity: match priority {
                Priority::P0 => "blocker",
                Priority::P1 => "critical",
                Priority::P2 => "minor",
            },
            fingerprint: Digest::of(json!([check, path, message]).to_string()),
            location: Place { path: path.to_owned(), lines: Lines { begin: line.max(1) } },
        }
    }

    /// Adds what to do about it, which is no part of its fingerprint.
    pub fn then(mut self, advice: Option<String>) -> Self {
        if let Some(advice) = advice {
            self.description = format!("{}. {}", self.description.trim_end_matches('.'), one_line(&advice));
        }
        self
    }

    pub fn of(Finding { rule, priority, message, fix, location, .. }: &Finding) -> Self {
        let issue = match location {
            Location::File { path, line, .. } => Self::new(rule, *priority, (path, *line), message),
            // The format knows only files.
            Location::Image { address, image, .. } => {
                Self::new(rule, *priority, (CONFIG_FILE, 1), &format!("{address}, {image}: {message}"))
            }
        };
        issue.then(fix.map(|fix| format!("Fix: {fix}")))
    }
}

pub fn report(output: &impl Output) -> Vec<Issue> {
    let mut issues = output.issues();
    // Without this, a run that lacks its evidence would read as a clean one.
    if output.outcome() != Outcome::Pass && issues.iter().all(|it| it.severity == "minor") {
        let (outcome, next) = (output.outcome().to_string(), output.next().first().map(ToString::to_string));
        let message = format!("Assize's result is {outcome}; its text output says why");
        issues.push(Issue::new(&outcome, Priority::P1, (CONFIG_FILE, 1), &message).then(next));
    }
    // GitLab shows issues with one fingerprint as one.
    let mut seen = HashMap::<_, usize>::new();
    for issue in &mut issues {
        let count = seen.entry(issue.fingerprint.clone()).and_modify(|it| *it += 1).or_default();
        issue.fingerprint = Digest::of(format!("{}:{count}", issue.fingerprint));
    }
    issues
}
