//! What each seat is doing, on stderr.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::Write as _;
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::base::one_line;
use crate::engine::progress::Event;
use crate::engine::{Assignment, Progress};

const LIVE_LINE: &str = "{spinner} {prefix} {elapsed:>3.dim} {wide_msg}";
const TICK: Duration = Duration::from_millis(120);

/// A live line for each working seat on a terminal, and plain lines anywhere else.
pub struct Terminal {
    display: MultiProgress,
    /// By the assignment's id.
    working: RefCell<HashMap<String, Seat>>,
}

struct Seat {
    bar: ProgressBar,
    /// When its first request was sent.
    started: Option<Instant>,
}

impl Terminal {
    pub fn new() -> Self {
        Self { display: MultiProgress::new(), working: RefCell::default() }
    }

    fn add_seat(&self, assignment: &Assignment) -> Seat {
        let style =
            ProgressStyle::with_template(LIVE_LINE).unwrap_or_else(|_| ProgressStyle::default_spinner());
        let bar = self
            .display
            .add(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear));
        bar.set_prefix(format!("{:<20}", one_line(&assignment.seat)));
        if !self.display.is_hidden() {
            bar.enable_steady_tick(TICK);
        }
        Seat { bar, started: None }
    }

    /// Shows what is passing, and returns what is worth a lasting line.
    fn update(&self, assignment: &Assignment, event: Event<'_>) -> Option<String> {
        let mut working = self.working.borrow_mut();
        let seat = working.entry(assignment.id.clone()).or_insert_with(|| self.add_seat(assignment));
        let show = |bar: &ProgressBar, state: &str| {
            bar.set_message(one_line(&format!("{}: {state}", assignment.activity)));
        };
        let news = match event {
            Event::Queued => {
                show(&seat.bar, "waiting");
                return None;
            }
            Event::Tool(name) => {
                show(&seat.bar, name);
                return None;
            }
            Event::Asking(model) => {
                show(&seat.bar, model);
                if seat.started.is_some() {
                    return None;
                }
                seat.started = Some(Instant::now());
                seat.bar.reset_elapsed();
                self.display.is_hidden().then(|| format!("asking {model}"))?
            }
            Event::Notice(text) => text.to_owned(),
            Event::Answered(summary) => {
                let seconds = seat.started.map_or(0, |started| started.elapsed().as_secs());
                working.remove(&assignment.id);
                format!("{summary} ({seconds} s)")
            }
            Event::Failed(reason) => {
                working.remove(&assignment.id);
                format!("no answer: {reason}")
            }
        };
        Some(one_line(&format!("{}, {}: {news}", assignment.seat, assignment.activity)))
    }
}

impl Progress for Terminal {
    fn report(&self, assignment: &Assignment, event: Event<'_>) {
        if let Some(line) = self.update(assignment, event) {
            let _ = self.display.suspend(|| writeln!(std::io::stderr(), "{line}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use indicatif::ProgressDrawTarget;

    use super::*;
    use crate::engine::Brief;

    #[test]
    fn a_log_gets_one_safe_line_for_each_thing_worth_keeping() {
        let display = MultiProgress::with_draw_target(ProgressDrawTarget::hidden());
        let terminal = Terminal { display, working: RefCell::default() };
        let brief = Brief::default();
        let assignment =
            Assignment { id: "1".into(), seat: "critic".into(), activity: "voting".into(), brief };
        let events = [
            Event::Queued,
            Event::Asking("ollama/m"),
            Event::Tool("search"),
            Event::Asking("ollama/m"),
            Event::Failed("\u{1b}[2Jgone\n::error::forged"),
        ];
        let lines: Vec<String> =
            events.into_iter().filter_map(|event| terminal.update(&assignment, event)).collect();
        assert_eq!(
            lines,
            ["critic, voting: asking ollama/m", "critic, voting: no answer: \u{fffd}[2Jgone ::error::forged"]
        );
        assert!(terminal.working.borrow().is_empty());
    }
}
