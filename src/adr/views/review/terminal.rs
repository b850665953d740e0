//! A review's result as the terminal shows it.

use std::fmt::Write as _;

use super::{FindingReport, Report};
use crate::adr::debate::answer::{Position, Route};
use crate::adr::debate::{Answer, Event, Standing, State};
use crate::adr::research::ForgeSearch;
use crate::adr::review::Preview;
use crate::adr::views::debate_log;
use crate::base::{counted, one_line, word};
use crate::engine::delegation::{OpenSeat, terminal};
use crate::engine::{Command, Finding, Location, Outcome, Output, Step};

/// With these, a result fits one tall screen.
const LINES_IN_FULL: usize = 38;
const MOST_LISTED: usize = 20;
const MOST_LESSER: usize = 6;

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

/// The findings that matter most in full, the next on a line each, and then where the review stands.
fn text(report: &Report) -> String {
    let mut text = if report.cleared.is_none() { findings(report) } else { String::new() };
    if let Some(split) = &report.split {
        let _ = writeln!(text, "The reviewers recommend a split: {}", one_line(&split.rationale));
        split.parts.iter().for_each(|it| _ = writeln!(text, "  {}: {}", it.name, one_line(&it.title)));
        text.push('\n');
    }
    text += &terminal::assignments(&report.assignments);
    for position in [Position::Block, Position::DisagreeAndCommit, Position::Accept] {
        let seats = report.positions.iter().filter(|(_, it)| **it == Some(position));
        let seats: Vec<_> = seats.map(|(seat, _)| seat.name()).collect();
        text.extend((!seats.is_empty()).then(|| format!("{}: {}\n", word(&position), seats.join(", "))));
    }
    for failure in &report.failures {
        let _ = writeln!(text, "no answer from the {}: {}", failure.seat, one_line(&failure.reason));
    }
    if report.usage.calls > 0 {
        let checked = debate_log::checked(report.checked.values());
        let checked = checked.map(|it| format!("Points put to the reviewers: {it}. ")).unwrap_or_default();
        let _ = writeln!(text, "{checked}Used so far: {}.", report.usage);
    }
    if !report.has_sat || report.github.sent_to.is_some() {
        text += &search(&report.github, "was");
    }
    if report.has_sat {
        let _ = writeln!(text, "The log is {}.", one_line(&report.debate_log));
    }
    let _ = writeln!(text, "{}: {}", report.outcome, one_line(&standing(report)));
    text + &Step::lines(&report.next)
}

fn findings(report: &Report) -> String {
    let all = Output::findings(report);
    let is_posted = !report.assignments.is_empty();
    // With no reviewer's finding, a rule's advice is worth its room.
    let wanted =
        all.iter().take_while(|it| !is_posted && (it.priority.is_serious() || report.usage.calls == 0));
    let mut text = String::new();
    let mut shown = 0;
    for finding in crate::engine::output::terminal::render(&all[..wanted.count()]) {
        if shown > 0 && text.lines().count() + finding.lines().count() > LINES_IN_FULL {
            break;
        }
        (text, shown) = (text + &finding + "\n\n", shown + 1);
    }
    let rest = &all[shown..];
    let serious = rest.iter().filter(|it| it.priority.is_serious() || it.question.is_some()).count();
    let listed = rest.len().min(MOST_LISTED).min(serious + MOST_LESSER);
    for finding in &rest[..listed] {
        let question =
            finding.question.map(|it| format!(" Question for the author: {it}")).unwrap_or_default();
        let line = report.findings.iter().find(|it| it.id == finding.id).and_then(|it| it.line);
        let line = line.map(|line| format!(" (line {line})")).unwrap_or_default();
        let words = one_line(&format!("{}{line}{question}", finding.message));
        let _ = writeln!(text, "{}[{}]: {words}", finding.severity, finding.id);
    }
    if !rest.is_empty() {
        let more =
            if listed < rest.len() { format!("And {} more. ", rest.len() - listed) } else { String::new() };
        let command = Command::new("report").arg(&report.path);
        let _ =
            writeln!(text, "{more}`{}` has each in full, as has --json.\n", one_line(&command.to_string()));
    }
    text
}

/// What follows the outcome, in the last line.
fn standing(report: &Report) -> String {
    let rounds = counted(report.rounds, "round");
    let (status, evidence) = (word(&report.status), report.assurance.in_words());
    let route = match report.route {
        Route::None => String::new(),
        Route::Planner => ". It is ready for planning".into(),
        Route::TaskGenerator => ". It is ready to be broken into tasks".into(),
    };
    match (report.debate, &report.cleared) {
        (_, Some(cleared)) => format!("{}, {}", word(&cleared.state), cleared.reason),
        (Standing::Consensus, _) if report.editorial => {
            format!("one reviewer confirms that the amendment is editorial, {evidence}")
        }
        (_, _) if report.editorial => "the amendment looks editorial, which one reviewer can confirm".into(),
        (Standing::Consensus, _) if report.outcome == Outcome::Pass => {
            format!("accepted in {rounds}, {evidence}{route}")
        }
        (Standing::Consensus, _) => "the reviewers agree, but that does not count yet".into(),
        (Standing::AwaitingAuthor, _) => format!("{status} after {rounds}"),
        (Standing::ConcludedWithoutConsensus, _) => format!("concluded without consensus after {rounds}"),
        (Standing::InProgress, _) if !report.failures.is_empty() => "a reviewer gave no answer".into(),
        (Standing::InProgress, _) if report.has_sat || !report.assignments.is_empty() => match report.outcome
        {
            Outcome::Fail => "a serious finding stands, and the review is not over".into(),
            _ => "the review awaits answers".into(),
        },
        (Standing::InProgress, _) if report.is_quick => match report.outcome {
            Outcome::Fail => format!("{status}, by a quick review"),
            Outcome::Incomplete => "a quick review found nothing serious, and cannot pass an ADR".into(),
            Outcome::Pass => "the rules pass it, and policy asks for no more".into(),
        },
        (Standing::InProgress, _) if report.usage.calls > 0 => "it awaits the debate".into(),
        (Standing::InProgress, _) => "only the built-in rules ran, and no reviewer has read it".into(),
    }
}

/// What leaves the machine for the forge. `tense` is "was" or "would be".
fn search(search: &ForgeSearch, tense: &str) -> String {
    let line = match (&search.sent_to, &search.unavailable) {
        (Some(to), failure) => format!(
            "{} {tense} searched for \"{}\" in {} at {}, {} a token{}",
            to.forge(),
            search.keywords.join(", "),
            to.repository,
            to.api,
            if to.with_token { "with" } else { "without" },
            failure.as_ref().map(|why| format!(". That failed: {why}")).unwrap_or_default(),
        ),
        (None, Some(why)) => format!("Nothing {tense} sent to GitHub or GitLab: {why}"),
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
        Answer::Merge(merge) => counted(merge.groups.len(), "repeated defect"),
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
