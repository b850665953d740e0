//! Sections, from headings and from the lines that people use as headings.

use super::outline::Heading;
use super::text::Piece;
use super::words;
use crate::adr::document::{Format, Meaning, Section};

const LONGEST_HEADING: usize = 64;

/// A heading and what it means.
pub struct Mark {
    pub heading: Heading,
    pub meaning: Option<Meaning>,
}

/// Adds the lines that act as headings, such as `**Context**`, for meanings that no real heading has.
pub fn with_informal(marks: Vec<Mark>, prose: Piece, format: Format) -> Vec<Mark> {
    let formal =
        marks.iter().filter_map(|mark| mark.meaning).fold(0_u32, |set, meaning| set | 1 << meaning as u32);
    let mut all = Vec::with_capacity(marks.len());
    let mut marks = marks.into_iter().peekable();
    // The real headings above the line, outermost first.
    let mut parents: Vec<(usize, Option<Meaning>)> = Vec::new();
    let (mut heading_end, mut follows_blank, mut last_informal) = (0, true, None);
    for line in prose.lines() {
        while let Some(mark) = marks.next_if(|mark| mark.heading.span.start <= line.end()) {
            parents.retain(|(level, _)| *level < mark.heading.level);
            parents.push((mark.heading.level, mark.meaning));
            (heading_end, last_informal) = (mark.heading.span.end, None);
            all.push(mark);
        }
        let is_heading = line.start < heading_end;
        if !std::mem::replace(&mut follows_blank, is_heading || line.is_blank())
            && !is_label_line(line)
            && format != Format::Plain
            || is_heading
        {
            continue;
        }
        let Some((words, end, meaning)) = informal(line, format) else { continue };
        let is_under = |meanings: &[Meaning]| {
            parents.iter().any(|(_, parent)| parent.is_some_and(|parent| meanings.contains(&parent)))
        };
        let is_side = matches!(meaning, Some(Meaning::Upsides | Meaning::Downsides));
        let is_nested = is_side && last_informal == Some(Meaning::Consequences);
        // Under an option, "Decision" and "Cons" speak of that option alone.
        if meaning.is_some_and(|meaning| formal & 1 << meaning as u32 != 0)
            || is_under(&[Meaning::Options, Meaning::ProsAndCons])
            || (is_side
                && !is_nested
                && !is_under(&[Meaning::Consequences])
                && (parents.len() > 1 || last_informal == Some(Meaning::Options)))
        {
            continue;
        }
        if !is_nested {
            last_informal = meaning;
        }
        let level = parents.last().map_or(2, |(level, _)| level + 1) + usize::from(is_nested);
        all.push(Mark { heading: Heading::new(words, level, line.start..end.min(prose.end())), meaning });
    }
    all.extend(marks);
    all
}

fn is_label_line(line: Piece) -> bool {
    line.text.starts_with("**")
        || (line.text.len() < LONGEST_HEADING
            && line.text.ends_with(':')
            && line.text.starts_with(char::is_uppercase))
}

/// The words of a line that could be a heading, where its section's body starts, and its meaning.
fn informal(line: Piece, format: Format) -> Option<(Piece, usize, Option<Meaning>)> {
    let is_trim = |c: char| c.is_whitespace() || matches!(c, '*' | '_' | ':' | '：');
    let is_bold = line.text.starts_with("**")
        || line.text.starts_with("__")
        || (format == Format::AsciiDoc && line.text.starts_with('*'));
    if line.text.starts_with("* ")
        || line.text.starts_with("** ")
        || !(is_bold || line.text.starts_with(char::is_alphanumeric))
    {
        return None;
    }
    let opened = line.skip_while(is_trim);
    // Most lines are prose, which their length shows at once.
    if !is_bold && format != Format::Plain && opened.trim_by(is_trim).text.len() > LONGEST_HEADING {
        return None;
    }
    let words = opened.take(LONGEST_HEADING).take_while(|c| !matches!(c, '*' | '_' | ':' | '：'));
    let closed = opened.skip(words.text.len());
    let rest = closed.skip_while(is_trim);
    if rest.is_empty() {
        let is_sentence = !is_bold && words.text.trim_end().ends_with(['.', '。', ',', ';', '?', '!']);
        let is_item =
            words.text.starts_with(|c: char| c.is_ascii_digit()) && !is_bold && format != Format::Plain;
        if is_sentence || is_item {
            return None;
        }
        let meaning = if is_bold { words::meaning(words.text) } else { words::exact_meaning(words.text) };
        return Some((words, line.end() + 1, Some(meaning?)));
    }
    // "**Decision:** we will …" opens a section, whereas "**Status:** Accepted" is a field.
    let has_colon =
        closed.take(rest.start - closed.start).text.contains([':', '：']) || words.text.ends_with('.');
    let meaning =
        (has_colon && (is_bold || format == Format::Plain)).then(|| words::exact_meaning(words.text))??;
    let is_field =
        matches!(meaning, Meaning::Status | Meaning::Date | Meaning::Deciders | Meaning::References);
    (!is_field).then_some((words, rest.start, Some(meaning)))
}

pub fn build(marks: &[Mark], text_len: usize) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::with_capacity(marks.len());
    let mut open: Vec<usize> = Vec::new();
    for Mark { heading, meaning } in marks {
        while let Some(index) = open.pop_if(|index| sections[*index].level >= heading.level) {
            let body = &mut sections[index].body;
            body.end = heading.span.start.max(body.start);
        }
        open.push(sections.len());
        let mut words = heading.words.clone();
        words.value.retain(|c| c != '`');
        sections.push(Section {
            heading: words,
            level: heading.level,
            meaning: *meaning,
            body: heading.span.end..text_len,
        });
    }
    sections
}
