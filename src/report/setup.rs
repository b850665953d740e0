//! What `init` and `doctor` say.

use std::fmt::Write as _;

use super::escape::{one_line, terminal};
use super::word;
use crate::hosts::doctor::{Diagnosis, State};
use crate::hosts::init::{Action, Plan};

pub fn plan(plan: &Plan) -> String {
    let mut text = String::new();
    for step in &plan.files {
        let note = step.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
        let _ = writeln!(text, "{:<8}{}", word(&step.action), one_line(&format!("{}{note}", step.path)));
        for line in step.diff.iter().flat_map(|diff| diff.lines()) {
            let _ = writeln!(text, "{:<8}| {}", "", terminal(line));
        }
    }
    if let Some(key) = &plan.key {
        let _ = writeln!(text, "{:<8}{key}", "key");
    }
    if plan.dry_run {
        return text + "This was a dry run: nothing was changed.\n";
    }
    if plan.files.iter().all(|step| step.action == Action::Keep) {
        text += "Nothing needed changing.\n";
    }
    text + &plan.next.iter().map(|step| format!("next: {}\n", one_line(step))).collect::<String>()
}

pub fn diagnosis(diagnosis: &Diagnosis) -> String {
    let mut text = String::new();
    for check in &diagnosis.checks {
        let _ = writeln!(text, "{:<9}{}: {}", word(&check.state), check.name, one_line(&check.detail));
        if let Some(next) = &check.next {
            let _ = writeln!(text, "{:<9}next: {}", "", one_line(next));
        }
    }
    let faults = diagnosis.checks.iter().filter(|it| matches!(it.state, State::Missing | State::Broken));
    text + &format!("{}: {} to mend\n", diagnosis.outcome, faults.count())
}
