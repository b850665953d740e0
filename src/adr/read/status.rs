//! The status that a field or a status section states.

use jiff::civil::Date;

use super::text::{Piece, is_nothing};
use super::words::{self, Key};
use super::{date, references};
use crate::adr::document::{Field, Link, Status};
use crate::adr::name::is_any;

/// A status is looked for only this far into a line, and this many lines into a section.
const LONGEST_LINE: usize = 400;
const MOST_LINES: usize = 200;
const SUBJECTS: [&str; 5] =
    ["this adr ", "this decision ", "this record ", "this proposal ", "this document "];
const VERBS: [&str; 6] = ["is ", "was ", "has been ", "now ", "currently ", "fully "];

/// Statuses that just as often begin a sentence about something else, and the words that may follow them as statuses.
pub const EVERYDAY_WORDS: [&str; 9] =
    ["open", "final", "active", "done", "complete", "concept", "proposal", "decided", "rfc"];
const JOINING_WORDS: [&str; 9] = ["on", "in", "at", "as", "by", "for", "and", "with", "since"];

/// What leaves an ADR in force: one of these before "by", or a status after a word for "partly".
const AMENDMENTS: [&str; 7] =
    ["amended", "extended", "updated", "revised", "modified", "refined", "clarified"];
const PARTLY: [&str; 6] = ["partially", "partly", "in part", "teilweise", "partiellement", "parcialmente"];

#[derive(Debug, Clone)]
pub struct Statement<'a> {
    pub status: Field<Status>,
    /// The line that states it, which may give a date too.
    pub line: Piece<'a>,
}

enum Line {
    States(Field<Status>),
    /// A template's list of the statuses to choose from.
    Choices,
    Prose,
}

pub fn read<'a>(value: Piece<'a>, links: &[Link]) -> Option<Statement<'a>> {
    let mut entries: Vec<Statement> = Vec::new();
    let (mut unknown, mut choices) = (None, None);
    let mut starts_paragraph = true;
    for line in value.lines().take(MOST_LINES).map(|line| line.take(LONGEST_LINE)) {
        let is_fresh = std::mem::replace(&mut starts_paragraph, line.is_blank());
        let Some(words) = stated_words(line) else { continue };
        // A wrapped sentence can begin a line with any word.
        if !is_fresh && words.start == line.trim().start && words.text.starts_with(char::is_lowercase) {
            continue;
        }
        match classify(line, words) {
            Line::States(status) => entries.push(Statement { status, line }),
            Line::Choices => choices = choices.or(Some(line.trim())),
            Line::Prose if entries.is_empty() && words::leading_key(words.text).is_none() => {
                unknown = unknown.or(Some(words))
            }
            Line::Prose => {}
        }
    }
    // What follows an unknown status is commentary, unless it is a dated history.
    let current = match (latest(&entries), unknown) {
        (Some(latest), _) => Some(latest),
        (None, None) => entries.first(),
        (None, Some(words)) => {
            entries.first().filter(|entry| is_bare(entry) && words.text.split(' ').count() > 3)
        }
    };
    let current = current.cloned().or_else(|| {
        let other = unknown.map(first_clause).or(choices)?.field(Status::Other);
        let status = unknown.and_then(still_in_force).unwrap_or(other);
        Some(Statement { status, line: unknown.or(choices)? })
    })?;
    Some(later_supersession(value, &current, links).unwrap_or(current))
}

/// "Amended by ADR-9", "Partially superseded" and "Superseded in part" are said of an accepted ADR.
pub fn still_in_force(words: Piece) -> Option<Field<Status>> {
    let is_gap = |c| matches!(c, ' ' | '-' | '_' | '*');
    let first = words.take_while(char::is_alphabetic);
    let rest = words.skip(first.text.len()).skip_while(is_gap);
    let is_amended = first.text.eq_ignore_ascii_case("amended") || rest.after("by ").is_some();
    if is_amended && is_any(first.text, &AMENDMENTS) {
        return Some(first.field(Status::Accepted));
    }
    let partly = PARTLY.iter().find_map(|word| words.after(word)).map(|rest| rest.skip_while(is_gap));
    let status = leading(partly.unwrap_or(words))?;
    let phrase = words.take(status.span.end - words.start);
    let holds = match status.value {
        Status::Superseded => partly.is_some() || references::is_qualified(words.skip(phrase.text.len())),
        Status::Accepted | Status::Deprecated => partly.is_some(),
        _ => false,
    };
    holds.then(|| phrase.field(Status::Accepted))
}

/// The line from its first word that could be a status, unless it states nothing.
fn stated_words(line: Piece) -> Option<Piece> {
    let mut rest = line;
    while let Some((before, (_, after))) =
        rest.split_once("~~").and_then(|(before, from)| Some((before, from.split_once("~~")?)))
    {
        if before.has_words() {
            break;
        }
        rest = after;
    }
    if rest.take(8).text.contains("[ ]") || rest.text.starts_with(".. _") {
        return None;
    }
    let mut words = rest.skip_markup();
    if let Some(after) = words.after("x]") {
        words = after.skip_markup();
    }
    if let Some((Key::Status, len)) = words::leading_key(words.text) {
        words = words.skip(len).skip_markup();
    }
    if let Some(date) = date::find(words).filter(|date| date.span.start == words.start) {
        words = words.skip(date.span.len()).skip_while(|c| matches!(c, '日' | '일')).skip_markup();
    }
    if let Some(after) = SUBJECTS.iter().find_map(|subject| words.after(subject)) {
        words = VERBS.iter().fold(after, |rest, verb| rest.after(verb).unwrap_or(rest)).skip_markup();
    }
    Some(words).filter(|words| !is_nothing(words.text))
}

fn classify(line: Piece, words: Piece) -> Line {
    if let Some(choices) = choices(line) {
        // Some teams keep the list and put their choice in bold.
        let mut marked = choices
            .into_iter()
            .filter(|choice| line.take(choice.span.start - line.start).text.ends_with("**"));
        return match (marked.next(), marked.next()) {
            (Some(choice), None) => Line::States(choice),
            _ => Line::Choices,
        };
    }
    let Some(mut status) = leading(words) else { return Line::Prose };
    if let Some((Key::SupersededBy, len)) = words::leading_key(words.text) {
        let by = words.skip(len);
        if is_nothing(by.text) && by.text.contains([':', '|']) {
            return Line::Prose;
        }
    }
    let rest = words.skip(status.span.len());
    if is_mere_word(words.take(status.span.len()), rest)
        || (status.value == Status::Superseded && references::is_qualified(rest))
    {
        return Line::Prose;
    }
    // "Proposed → Accepted" is a history on one line.
    let last_step = ["→", "->", "=>"].iter().filter_map(|arrow| rest.text.rfind(arrow)).max();
    if let Some(step) = last_step.and_then(|at| leading(rest.skip(at).skip_markup())) {
        status = step;
    }
    Line::States(status)
}

/// "Open questions remain" and "Accepted?" state no status.
fn is_mere_word(word: Piece, rest: Piece) -> bool {
    let next = rest.after(" ").unwrap_or_default().take_while(char::is_lowercase);
    rest.text.starts_with('?')
        || (is_any(word.text, &EVERYDAY_WORDS) && !next.is_empty() && !is_any(next.text, &JOINING_WORDS))
}

pub fn leading(words: Piece) -> Option<Field<Status>> {
    words::leading_status(words.text).map(|(status, len)| words.take(len).field(status))
}

fn choices(line: Piece) -> Option<Vec<Field<Status>>> {
    ['|', '/', ','].into_iter().filter(|separator| line.text.contains(*separator)).find_map(|separator| {
        let listed: Vec<_> = line.split(separator).filter_map(|part| leading(part.skip_markup())).collect();
        let kinds =
            Status::ALL.iter().filter(|kind| listed.iter().any(|status| status.value == **kind)).count();
        let is_pair = kinds == 2
            && separator != ','
            && listed.windows(2).any(|pair| pair[1].span.start - pair[0].span.end <= 3);
        (kinds >= 3 || is_pair).then_some(listed)
    })
}

/// The newest entry of a history in which the first entry and another are dated.
fn latest<'e, 'a>(entries: &'e [Statement<'a>]) -> Option<&'e Statement<'a>> {
    let [first, _, ..] = entries else { return None };
    // The date stands right beside the status, as it does not in a sentence that happens to have both.
    let day = |entry: &Statement| -> Option<Date> {
        let date = date::day(entry.line)?;
        let gap = date.span.start.saturating_sub(entry.status.span.end);
        (gap <= 10 || entry.status.value == Status::Superseded).then_some(date.value)
    };
    day(first)?;
    let dated: Vec<_> = entries.iter().filter_map(|entry| Some((day(entry)?, entry))).collect();
    // Within a day, a proposal comes before its outcome whichever way the list runs.
    let newest = dated.iter().max_by_key(|(day, entry)| (*day, entry.status.value != Status::Proposed));
    newest.filter(|_| dated.len() > 1).map(|(_, entry)| *entry)
}

fn is_bare(entry: &Statement) -> bool {
    !entry.line.skip(entry.status.span.end - entry.line.start).text.contains(char::is_alphabetic)
}

/// Tools and people often leave "Accepted" standing and add "Superseded by …" after it.
fn later_supersession<'a>(
    value: Piece<'a>,
    current: &Statement<'a>,
    links: &[Link],
) -> Option<Statement<'a>> {
    if current.status.value != Status::Accepted {
        return None;
    }
    let rest = value.skip(current.status.span.end - value.start);
    let claim = references::claims(rest, links).into_iter().find(|claim| claim.key == Key::SupersededBy)?;
    let status = leading(claim.phrase).filter(|status| status.value == Status::Superseded)?;
    Some(Statement { status, line: current.line })
}

fn first_clause(words: Piece) -> Piece {
    let clause = words.take_while(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '\'')).trim();
    clause.split_once(" - ").map_or(clause, |(before, _)| before)
}
