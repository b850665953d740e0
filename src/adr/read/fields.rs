//! Settles each field from what the front matter and the body say, and notes where they disagree.

use std::ops::Range;

use jiff::civil::Date;

use super::date::{self, Reading};
use super::labels::Label;
use super::text::{Piece, is_nothing, single_spaced};
use super::title::{self, Title};
use super::words::{self, Key};
use super::written::Written;
use super::{badge, references, status};
use crate::adr::document::{Document, Field, Format, Note, NoteKind, Status};
use crate::adr::name::{self, Serial};

/// The lines of a changelog that are searched for a date.
const MOST_ENTRIES: usize = 40;

fn values<'a>(labels: &[Label<'a>], key: Key) -> impl Iterator<Item = Piece<'a>> {
    labels.iter().filter(move |label| label.key == key).map(|label| label.value)
}

pub fn settle(doc: &mut Document, written: &Written) {
    title_and_number(doc, written);
    let status_line = status(doc, written);
    date(doc, written, status_line);
    let mut deciders = values(&written.front, Key::Deciders).chain(values(&written.body, Key::Deciders));
    doc.deciders = deciders
        .find(|value| !is_nothing(value.text.trim()))
        .map(|value| value.trim().field(single_spaced(value.text)));
    supersession(doc, written);
}

pub fn note(doc: &mut Document, kind: NoteKind, span: Range<usize>, message: String) {
    doc.notes.push(Note { kind, span, message });
}

fn title_and_number(doc: &mut Document, written: &Written) {
    let split = |title: &Field<String>| title::split(title, &doc.text, &doc.path);
    let labelled = |labels| {
        let value = values(labels, Key::Title).next()?.trim();
        Some(split(&value.field(single_spaced(&value.text.replace("\\\"", "\"").replace("''", "'")))))
    };
    let heading = written.title.as_ref().map(split).unwrap_or_default();
    let front = labelled(&written.front).unwrap_or_default();
    let Title { words: labelled_words, number: labelled_number } =
        labelled(&written.body).unwrap_or_default();

    if let (Some(heading), Some(front)) = (&heading.words, &front.words) {
        let [a, b] = [heading, front].map(|title| words::fold(&title.value));
        if !a.contains(&b) && !b.contains(&a) {
            let message = "the front matter's title is not the heading's; make them the same";
            note(doc, NoteKind::TitleConflict, front.span.clone(), message.to_owned());
        }
    }
    doc.title = heading.words.or(front.words).or(labelled_words);
    doc.title_number = heading.number.or(front.number.clone()).or(labelled_number);

    let stated = values(&written.front, Key::Number).find_map(|value| {
        let number = references::list(value, &[]).into_iter().next()?;
        Some(value.field(number.value.number?))
    });
    let own = doc.file_number.or(doc.title_number.as_ref().map(|number| number.value));
    if let Some(stated) = &stated
        && let Some(own) = own.filter(|own| *own != stated.value)
    {
        let message = format!(
            "the front matter gives the number {}, but this is record {own}; correct one",
            stated.value
        );
        note(doc, NoteKind::NumberConflict, stated.span.clone(), message);
    }
    doc.number = own.or(stated.map(|number| number.value));
}

/// Returns the body's line that states the status.
fn status<'a>(doc: &mut Document, written: &Written<'a>) -> Option<Piece<'a>> {
    // In AsciiDoc, `{status}` repeats the attribute of that name.
    let is_repeat = |value: &Piece| doc.format == Format::AsciiDoc && value.text.trim().starts_with('{');
    let read = |labels: &[Label<'a>]| -> Vec<_> {
        let stated = values(labels, Key::Status).filter(|value| !is_repeat(value)).take(8);
        stated.filter_map(|value| status::read(value, &doc.links)).collect()
    };
    let is_known = |status: Status| status != Status::Other;
    let (front, mut body) = (read(&written.front), read(&written.body));
    let tops = written.relations.first().into_iter().copied().chain([written.preamble]);
    let badges: Vec<_> = tops.chain(values(&written.body, Key::Status)).flat_map(badge::statuses).collect();
    body.retain(|it| {
        badges.is_empty() || is_known(it.status.value) || !badge::is_before(&doc.text, it.status.span.start)
    });
    let first = front.first().or(body.first()).map(|it| &it.status).or(badges.first())?.clone();
    let mut statements: Vec<_> =
        front.iter().chain(&body).map(|statement| statement.status.clone()).collect();
    statements.extend(badges.into_iter().filter(|badge| badge.value == first.value));
    if let Some(other) = statements
        .iter()
        .find(|other| other.value != first.value && is_known(other.value) && is_known(first.value))
    {
        let source = if front.is_empty() { "the text above" } else { "the front matter" };
        let message = format!(
            "the status here is {}, but {source} says {}; make them the same",
            other.value.name(),
            first.value.name()
        );
        note(doc, NoteKind::StatusConflict, other.span.clone(), message);
    }
    // Prose under a Status heading is not a second statement, and an edit must leave it alone.
    statements.retain(|statement| is_known(statement.value) || *statement == first);
    statements.sort_by_key(|statement| statement.span.start);
    statements.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    doc.status_statements = statements;
    doc.status = Some(first);
    body.first().or(front.first()).map(|statement| statement.line)
}

fn date(doc: &mut Document, written: &Written, status_line: Option<Piece>) {
    let mut is_stated = false;
    let mut stated = |labels: &[Label], key| {
        let value =
            values(labels, key).find(|value| value.text.contains(|c: char| c.is_ascii_digit()))?.trim();
        let first_line = value.take_while(|c| c != '\n');
        is_stated = true;
        Some(date::find(value).unwrap_or(first_line.field(Reading::Invalid)))
    };
    let (front, body) = (stated(&written.front, Key::Date), stated(&written.body, Key::Date));
    let (front, body) = (front.and_then(|date| checked(doc, date)), body.and_then(|date| checked(doc, date)));
    if let (Some(front), Some(body)) = (&front, &body)
        && front.value != body.value
    {
        let message = format!(
            "the date here is {}, but the front matter says {}; make them the same",
            body.value, front.value
        );
        note(doc, NoteKind::DateConflict, body.span.clone(), message);
    }
    doc.date = front.or(body);
    if !is_stated {
        // AsciiDoc's revision line, or a date on a line of its own below the title.
        let alone = written.preamble.lines().filter(|line| line.has_words()).take(3).filter(|line| {
            let is_revision =
                doc.format == Format::AsciiDoc && matches!(line.text.as_bytes(), [b'v', b'0'..=b'9', ..]);
            let words = line.trim_by(|c| !c.is_alphanumeric());
            is_revision
                || (words.text.len() < 32 && date::find(words).is_some_and(|date| date.span == words.span()))
        });
        let alone: Vec<_> = alone
            .map(|line| {
                line.split_once(",").filter(|_| line.text.starts_with('v')).map_or(line, |(_, date)| date)
            })
            .collect();
        let others = values(&written.front, Key::OtherDate).chain(values(&written.body, Key::OtherDate));
        let found = status_line.into_iter().chain(others).chain(alone).find_map(date::find);
        doc.date = match found {
            Some(date) => checked(doc, date),
            None => date_in_name(&doc.path)
                .or_else(|| date_in_history(doc, written.prose).and_then(|date| checked(doc, date))),
        };
    }
}

/// The earliest entry of a changelog.
fn date_in_history(doc: &Document, prose: Piece) -> Option<Field<Reading>> {
    let name = prose.lines().find(|line| words::names_a_history(line.text))?;
    let next = doc.sections.iter().find(|it| it.meaning.is_some() && it.heading.span.start > name.end());
    let entries = prose.within(name.end()..next.map_or(prose.end(), |it| it.heading.span.start));
    entries.lines().take(MOST_ENTRIES).filter_map(date::find).min_by_key(|date| match date.value {
        Reading::Day(day) => day,
        Reading::Ambiguous | Reading::Invalid => Date::MAX,
    })
}

/// It stands nowhere in the text, so its span is empty.
fn date_in_name(path: &str) -> Option<Field<Date>> {
    let stem = name::stem(path);
    let (prefix, digits, _) = name::around_digits(stem);
    let written = stem[prefix.len()..].replace('_', "-");
    let day = Piece::whole(&written).take(if digits.len() >= 8 { 8 } else { 10 });
    let date = date::day(day).filter(|_| name::serial(stem) == Serial::Date)?;
    Some(Field { value: date.value, span: 0..0 })
}

fn checked(doc: &mut Document, date: Field<Reading>) -> Option<Field<Date>> {
    let (kind, message) = match date.value {
        Reading::Day(value) => return Some(Field { value, span: date.span }),
        Reading::Ambiguous => {
            (NoteKind::AmbiguousDate, "this date can be read in two ways; write it as YYYY-MM-DD")
        }
        Reading::Invalid => {
            (NoteKind::InvalidDate, "this is not a day of the calendar; write one as YYYY-MM-DD")
        }
    };
    note(doc, kind, date.span, message.to_owned());
    None
}

fn supersession(doc: &mut Document, written: &Written) {
    let labelled = written
        .front
        .iter()
        .chain(&written.body)
        .filter(|label| matches!(label.key, Key::Supersedes | Key::SupersededBy));
    let mut claims: Vec<_> =
        labelled.map(|label| (label.key, references::list(label.value, &doc.links))).collect();
    for region in values(&written.front, Key::Status).chain(written.relations.iter().copied()) {
        claims.extend(
            references::claims(region, &doc.links).into_iter().map(|claim| (claim.key, claim.references)),
        );
    }
    for (key, references) in claims {
        if key == Key::Supersedes { &mut doc.supersedes } else { &mut doc.superseded_by }.extend(references);
    }
    // "Set ADR-4's status to `Superseded by ADR-9`", in ADR 9, is about the other record.
    let own = doc.number.filter(|_| doc.status() != Some(Status::Superseded));
    doc.superseded_by.retain(|Field { value, .. }| own.is_none() || value.number != own);
    for references in [&mut doc.supersedes, &mut doc.superseded_by] {
        references.sort_by_key(|reference| reference.span.start);
        let mut seen = std::collections::HashSet::new();
        references
            .retain(|Field { value, .. }| seen.insert(value.number.ok_or_else(|| value.target.clone())));
    }
}
