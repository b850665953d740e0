//! A review's result as the terminal shows it.

use std::fmt::Write as _;

use super::{FindingReport, Report};
use crate::debate::{Answer, Debate, Event, Standing, State};
use crate::report::escape::one_line;
use crate::report::snippet::{self, Diagnostic};
use crate::report::{seats, word};
use crate::research::GithubSearch;
use crate::review::Preview;

/// The findings that are still in play, then the closing recommendations.
pub fn text(report: &Report, debate: &Debate, closing: &str) -> String {
    let blocked_on = |finding: &FindingReport| debate.worklist().iter().any(|it| it.id == finding.id);
    let shown = report
        .findings
        .iter()
        .filter(|it| it.state == State::Open || it.question.is_some() || blocked_on(it));
    let mut text = String::new();
    // The gravest come last, nearest to the prompt.
    for finding in shown.rev() {
        let _ = writeln!(text, "{}\n", diagnostic(finding, debate).trim_end());
    }
    // The rules alone hold no debate, so there is none to close.
    if report.assignments.is_empty() && !debate.reviewers.is_empty() {
        let _ = writeln!(text, "{}\n", closing.trim_end());
    }
    text += &seats::assignments(&report.assignments);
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
            if debate.reviewers.is_empty() && debate.failures.is_empty() && report.assignments.is_empty() =>
        {
            "rules only".to_owned()
        }
        standing => word(&standing).replace('-', " "),
    };
    let _ = writeln!(text, "{}: {how}, assurance {}", report.outcome, report.assurance);
    for step in &report.next {
        let _ = writeln!(text, "next: {}", one_line(step));
    }
    text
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

fn diagnostic(finding: &FindingReport, debate: &Debate) -> String {
    let seats: Vec<_> = finding.seats.iter().map(|seat| seat.name()).collect();
    let mut notes = vec![finding.detail.clone()];
    notes.extend(finding.citations.iter().map(|it| format!("{}:{}: {}", it.path, it.line, it.quote)));
    notes.extend(finding.unverified.iter().map(|why| format!("unverified: {why}")));
    notes.extend(finding.resolution.iter().map(|why| format!("{}: {why}", word(&finding.state))));
    notes.extend(finding.question.iter().map(|question| format!("question for the author: {question}")));
    notes.push(match &finding.rule {
        Some(rule) => format!("{}, by the rule {rule}", seats.join(", ")),
        None => format!("raised by {}", seats.join(", ")),
    });
    snippet::render(&Diagnostic {
        id: &finding.id,
        priority: finding.priority,
        message: &one_line(&finding.message),
        path: &finding.path,
        text: &debate.text,
        span: finding.span.clone(),
        notes: notes.iter().map(|note| one_line(note)).filter(|note| !note.is_empty()).collect(),
    })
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

pub fn preview_text(preview: &Preview) -> String {
    let mut text = search(&preview.github, "would be");
    if preview.requests.is_empty() {
        return text + "Nothing would be sent to a model: none is named, or the debate awaits no answer.\n";
    }
    for planned in preview.requests.iter().map(|request| &request.planned) {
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
        counted(preview.calls, "call"),
        preview.input_tokens,
        preview.calls_per_revision,
        counted(preview.max_rounds, "round"),
    );
    text
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
