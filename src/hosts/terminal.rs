//! What `init` and `doctor` say.

use std::fmt::Write as _;

use super::doctor::{Diagnosis, State};
use super::init::{Action, Plan};
use crate::base::escape::terminal;
use crate::base::{one_line, word};
use crate::engine::{Outcome, Output};

impl Output for Plan {
    fn outcome(&self) -> Outcome {
        self.outcome
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for step in &self.files {
            let note = step.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
            let _ = writeln!(text, "{:<8}{}", word(&step.action), one_line(&format!("{}{note}", step.path)));
            for line in step.diff.iter().flat_map(|diff| diff.lines()) {
                let _ = writeln!(text, "{:<8}| {}", "", terminal(line));
            }
        }
        if let Some(key) = &self.key {
            let _ = writeln!(text, "{:<8}{key}", "key");
        }
        if self.dry_run {
            return text + "This was a dry run: nothing was changed.\n";
        }
        if self.files.iter().all(|step| step.action == Action::Keep) {
            text += "Nothing needed changing.\n";
        }
        text + &self.next.iter().map(|step| format!("next: {}\n", one_line(step))).collect::<String>()
    }
}

impl Output for Diagnosis {
    fn outcome(&self) -> Outcome {
        self.outcome
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for check in &self.checks {
            let _ = writeln!(text, "{:<9}{}: {}", word(&check.state), check.name, one_line(&check.detail));
            if let Some(next) = &check.next {
                let _ = writeln!(text, "{:<9}next: {}", "", one_line(next));
            }
        }
        let faults = self.checks.iter().filter(|it| matches!(it.state, State::Missing | State::Broken));
        text + &format!("{}: {} to mend\n", self.outcome, faults.count())
    }
}
