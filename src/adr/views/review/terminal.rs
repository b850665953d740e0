//! A review's result as the terminal shows it.

use std::fmt::Write as _;

use super::{FindingReport, Report};
use crate::adr::debate::{Answer, Event, Standing, State};
use crate::adr::research::GithubSearch;
use crate::adr::review::Preview;
use crate::adr::views::debate_log;
use crate::base::{counted, one_line, word};
use crate::engine::delegation::{OpenSeat, terminal};
use crate::engine::{Finding, Location, Outcome, Output, Step};

impl Output for Report {
    fn outcome(&self) -> Outcome {
        self.outcome
    }

    fn next(&self) -> &[Step] {
        &self.next
    }

    fn assignments(&self) -> &[OpenSeat] {
        &self.assignments
    }

    fn findings(&self) -> Vec<Finding<'_>> {
        let is_in_play = |it: &&FindingReport| {
            it.state == State::Open || it.question.is_some() || self.worklist.contains(&it.id)
        };
        self.findings.iter().filter(is_in_play).map(|it| it.as_finding(&self.text)).collect()
    }

    fn text(&self) -> String {
        text(self)
    }
}

/// The findings that are still in play, then the closing recommendations.
fn text(report: &Report) -> String {
    // The gravest come last, nearest to the prompt.
    let shown = crate::engine::output::terminal::render(&Output::findings(report));
    let mut text: String = shown.into_iter().rev().map(|finding| finding + "\n\n").collect();
    // The rules alone hold no debate, so there is none to close.
    if report.assignments.is_empty() && report.has_answers {
        let closing = debate_log::closing(report).unwrap_or_else(|error| format!("{error:#}"));
        let _ = writeln!(text, "{}\n", closing.trim_end());
    }
    text += &terminal::assignments(&report.assignments);
    for (seat, position) in report.positions.iter().filter_map(|(seat, position)| Some((seat, (*position)?)))
    {
        let _ = writeln!(text, "{:<20} {}", seat.name(), word(&position));
    }
    for failure in &report.failures {
        let _ = writeln!(text, "{:<20} no answer: {}", failure.seat, one_line(&failure.reason));
    }
    let usage = report.usage;
    if usage.calls > 0 {
        let _ = writeln!(
            text,
            "\nUsed so far: {} calls and {} tool turns; {} tokens in ({} cached), {} out",
            usage.calls, usage.tool_turns, usage.input_tokens, usage.cached_tokens, usage.output_tokens
        );
    }
    text += &search(&report.github, "was");
    let how = match report.debate {
        Standing::InProgress
            if !report.has_answers && !report.has_failures && report.assignments.is_empty() =>
        {
            "rules only".to_owned()
        }
        standing => word(&standing).replace('-', " "),
    };
    let _ = writeln!(text, "{}: {how}, assurance {}", report.outcome, report.assurance);
    text + &Step::lines(&report.next)
}

/// What leaves the machine for GitHub. `tense` is "was" or "would be".
fn search(search: &GithubSearch, tense: &str) -> String {
    let line = match (&search.sent_to, &search.unavailable) {
        (Some(to), failure) => format!(
            "GitHub {tense} searched for \"{}\" in {} at {}, {} a token{}",
            search.keywords.join(", "),
            to.repository,
            to.api,
            if to.with_token { "with" } else { "without" },
            failure.as_ref().map(|why| format!(". That failed: {why}")).unwrap_or_default(),
        ),
        (None, Some(why)) => format!("Nothing {tense} sent to GitHub: {why}"),
        (None, None) => return String::new(),
    };
    one_line(&line) + ".\n"
}

impl FindingReport {
    pub fn as_finding<'a>(&'a self, text: &'a str) -> Finding<'a> {
        let seats: Vec<_> = self.seats.iter().map(|seat| seat.name()).collect();
        let mut notes = vec![self.detail.clone()];
        notes.extend(self.citations.iter().map(|it| format!("{}:{}: {}", it.path, it.line, it.quote)));
        notes.extend(self.unverified.iter().map(|why| format!("unverified: {why}")));
        notes.extend(self.resolution.iter().map(|why| format!("{}: {why}", word(&self.state))));
        notes.extend(self.question.iter().map(|question| format!("question for the author: {question}")));
        notes.push(match &self.rule {
            Some(rule) => format!("{}, by the rule {rule}", seats.join(", ")),
            None => format!("raised by {}", seats.join(", ")),
        });
        Finding {
            id: &self.id,
            rule: self.rule.as_deref().unwrap_or("review"),
            priority: self.priority,
            severity: self.priority.name(),
            message: &self.message,
            fix: None,
            question: self.question.as_deref(),
            notes: notes.iter().map(|note| one_line(note)).filter(|note| !note.is_empty()).collect(),
            location: Location::File {
                path: &self.path,
                text,
                line: self.line.unwrap_or(1),
                span: self.span.clone().unwrap_or_default(),
            },
        }
    }
}

/// A few words on a stored answer, for the progress display.
pub fn summarise(event: &Event) -> String {
    let Event::Answered(answered) = event else { return String::new() };
    match &answered.answer {
        Answer::Implications(implications) => counted(implications.items.len(), "related item"),
        Answer::Ballot(ballot) => {
            format!("{}, {}", word(&ballot.position), counted(ballot.findings.len(), "finding"))
        }
        Answer::Rulings(rulings) => counted(rulings.rulings.len(), "ruling"),
        Answer::Revision { revision, .. } => {
            counted(revision.edits.iter().filter(|it| it.refused.is_none()).count(), "edit")
        }
    }
}

impl Output for Preview {
    fn text(&self) -> String {
        let mut text = search(&self.github, "would be");
        if self.requests.is_empty() {
            return text
                + "Nothing would be sent to a model: none is named, or the debate awaits no answer.\n";
        }
        for planned in self.requests.iter().map(|request| &request.planned) {
            let line =
                format!("{} at {}, about {} tokens", planned.model, planned.endpoint, planned.input_tokens);
            let _ = writeln!(text, "{:<20} {:<17} {}", planned.seat, planned.activity, one_line(&line));
            if let Some(why) = &planned.refused {
                let _ = writeln!(text, "{:<20} would be refused: {}", "", one_line(why));
            }
        }
        let _ = writeln!(
            text,
            "\n{} and about {} input tokens if nothing needs revising, plus what the reviewers read in the repository.\n\
         Each revision adds up to {} calls, within {}. Nothing was sent; --json shows the prompts.",
            counted(self.calls, "call"),
            self.input_tokens,
            self.calls_per_revision,
            counted(self.max_rounds, "round"),
        );
        text
    }
}
