//! Gathers the fields from the places where an ADR speaks of itself.

use super::labels::{self, Label};
use super::sections::Mark;
use super::text::Piece;
use super::words::{self, Key};
use crate::adr::document::{Field, Meaning};

/// The fields as written, in the order of the text.
pub struct Written<'a> {
    pub front: Vec<Label<'a>>,
    pub body: Vec<Label<'a>>,
    /// The heading or first line that is the title.
    pub title: Option<Field<String>>,
    /// The text between the title and the first section.
    pub preamble: Piece<'a>,
    /// All of the body.
    pub prose: Piece<'a>,
    /// The stretches where an ADR says what it supersedes.
    pub relations: Vec<Piece<'a>>,
}

/// `title` is the index of the title's mark.
pub fn gather<'a>(
    marks: &[Mark],
    title: Option<usize>,
    prose: Piece<'a>,
    front: Vec<Label<'a>>,
) -> Written<'a> {
    let until_mark = |start: usize, next: usize| {
        prose.within(start..marks.get(next).map_or(prose.end(), |mark| mark.heading.span.start))
    };
    let opening = until_mark(0, 0);
    let mut written = Written {
        front,
        body: labels::read(opening),
        title: None,
        preamble: opening,
        prose,
        relations: vec![opening],
    };
    let (mut early, mut late) = (Vec::new(), Vec::new());
    let mut top_level = usize::MAX;
    // Whether the ADR has come to its context, decision and so on.
    let mut has_begun = false;
    for (index, mark) in marks.iter().enumerate() {
        let own_text = until_mark(mark.heading.span.end, index + 1);
        if Some(index) == title {
            (written.title, written.preamble) = (Some(mark.heading.words.clone()), own_text);
            written.body.extend(labels::read(own_text));
            written.relations.push(own_text);
            continue;
        }
        top_level = top_level.min(mark.heading.level);
        // Deep in the text, a Status heading belongs to an option or a phase.
        if has_begun && mark.heading.level > top_level {
            continue;
        }
        match (key(mark), mark.meaning) {
            (Some(key), _) => {
                written.body.extend(of_section(key, prose.within(mark.heading.span.clone()), own_text));
                written.relations.push(until_mark(mark.heading.span.start, index + 1));
            }
            (None, Some(Meaning::References)) => written.relations.push(own_text),
            (None, None) if !has_begun => early.push(own_text),
            (None, Some(Meaning::Options | Meaning::ProsAndCons | Meaning::Implementation)) => {
                has_begun = true
            }
            (None, _) => {
                late.push(own_text);
                has_begun = true;
            }
        }
    }
    if !written.front.iter().chain(&written.body).any(|label| label.key == Key::Status) {
        written.body.extend(
            in_passing(&early, &[':', '：', '|'])
                .or_else(|| in_passing(&late, &[':', '：']))
                .unwrap_or_default(),
        );
    }
    written
}

/// The field that a section is named for.
fn key(mark: &Mark) -> Option<Key> {
    match mark.meaning {
        Some(Meaning::Status) => Some(Key::Status),
        Some(Meaning::Date) => Some(Key::Date),
        Some(Meaning::Deciders) => Some(Key::Deciders),
        _ => words::key(&mark.heading.words.value)
            .filter(|key| !matches!(key, Key::Status | Key::Date | Key::Number)),
    }
}

/// The section's own field, which `## Status: Accepted` has in its heading, and the others listed in it.
fn of_section<'a>(key: Key, heading: Piece<'a>, text: Piece<'a>) -> Vec<Label<'a>> {
    let mut found = labels::read(heading.take_while(|c| c != '\n'));
    found.retain(|label| !label.value.skip_markup().is_empty());
    if found.is_empty() {
        found.push(Label { key, value: text });
    }
    found.extend(labels::read(text).into_iter().filter(|label| label.key != key || key == Key::Metadata));
    found
}

/// The fields of the one section, if there is only one, that gives a known status after one of these separators.
fn in_passing<'a>(sections: &[Piece<'a>], separators: &[char]) -> Option<Vec<Label<'a>>> {
    let mut found = sections.iter().filter_map(|text| {
        let labels = labels::read(*text);
        let statuses: Vec<_> = labels.iter().filter(|label| label.key == Key::Status).collect();
        let [only] = statuses[..] else { return None };
        let name = text.within(0..only.value.start).text.rsplit('\n').next()?;
        words::leading_status(only.value.skip_markup().text)?;
        name.contains(separators).then_some(labels)
    });
    found.next().filter(|_| found.next().is_none())
}
