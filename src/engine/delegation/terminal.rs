//! Delegated assignments as the coordinator and the reviewers read them.

use std::fmt::Write as _;

use super::{Briefing, Handling, OpenSeat, SeatList, Submitted};
use crate::base::escape::terminal;
use crate::base::one_line;
use crate::engine::{Outcome, Output, Part, Step};

impl Output for SeatList {
    fn text(&self) -> String {
        assignments(&self.assignments) + &Step::lines(&self.next)
    }

    fn next(&self) -> &[Step] {
        &self.next
    }

    fn assignments(&self) -> &[OpenSeat] {
        &self.assignments
    }
}

pub fn assignments(seats: &[OpenSeat]) -> String {
    let mut text = String::new();
    for seat in seats {
        let _ = writeln!(text, "{}: {} ({})", seat.seat, seat.activity, one_line(&seat.path));
        if !seat.models.is_empty() && seat.taken_by.is_none() {
            let _ = writeln!(text, "  model: the first available of {}", one_line(&seat.models.join(", ")));
        }
        let _ = match &seat.taken_by {
            Some(name) => writeln!(text, "  taken by {}, on the ticket {}\n", one_line(name), seat.ticket),
            None => writeln!(text, "  prompt: {}\n", seat.prompt),
        };
    }
    text
}

impl Briefing {
    /// `read_on` says how to get the part with a key.
    pub fn text_with(&self, read_on: impl Fn(&str) -> String) -> String {
        let Part { page, pages, text, next_page } = &self.part;
        let hint =
            next_page.as_ref().map(|key| format!("\n[Page {page} of {pages}. Read on: {}]\n", read_on(key)));
        terminal(text) + &hint.unwrap_or_default()
    }
}

impl Output for Briefing {
    fn text(&self) -> String {
        self.text_with(|key| format!("assize seat take {} --page {key}", self.ticket))
    }
}

impl Submitted {
    /// The text up to the next step.
    pub fn account(&self) -> String {
        let problems: String =
            self.problems.iter().map(|problem| format!("- {}\n", one_line(problem))).collect();
        match self.result {
            Handling::Stored => "Your answer is stored. ".into(),
            Handling::Rejected => format!("Your answer was not stored:\n{problems}"),
            Handling::NeedsRepair => format!("Your answer needs repair:\n{problems}"),
        }
    }
}

impl Output for Submitted {
    fn text(&self) -> String {
        format!("{}{}\n", self.account(), self.next[0])
    }

    fn outcome(&self) -> Outcome {
        if self.result == Handling::Stored { Outcome::Pass } else { Outcome::Incomplete }
    }

    fn next(&self) -> &[Step] {
        &self.next
    }
}
