//! Delegated assignments as the coordinator and the reviewers read them.

use std::fmt::Write as _;

use super::escape::{one_line, terminal};
use crate::delegation::{Briefing, Handling, OpenSeat, SeatList, Submitted};

pub fn list(list: &SeatList) -> String {
    assignments(&list.assignments)
        + &list.next.iter().map(|step| format!("next: {step}\n")).collect::<String>()
}

pub fn assignments(seats: &[OpenSeat]) -> String {
    let mut text = String::new();
    for seat in seats {
        let _ = writeln!(text, "{}, {} of {}", seat.seat, seat.activity, one_line(&seat.path));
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

pub fn briefing(Briefing { ticket, page, .. }: &Briefing) -> String {
    let mut text = terminal(&page.text);
    if let Some(key) = &page.next_page {
        let _ = writeln!(
            text,
            "\n[Page {} of {}. Read on: assize seat take {ticket} --page {key}]",
            page.page, page.pages
        );
    }
    text
}

pub fn submitted(submitted: &Submitted) -> String {
    let problems: String =
        submitted.problems.iter().map(|problem| format!("- {}\n", one_line(problem))).collect();
    let [next] = &submitted.next;
    match submitted.result {
        Handling::Stored => format!("Your answer is stored. {next}\n"),
        Handling::Rejected => format!("Your answer was not stored:\n{problems}{next}\n"),
        Handling::NeedsRepair => format!("Your answer needs repair:\n{problems}{next}\n"),
    }
}
