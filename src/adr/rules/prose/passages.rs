//! The named parts of an ADR. Authors name a part with a heading, a label (`**Rollback:** …`) or the first
//! cell of a table row, and the rules treat all three alike.

use std::ops::Range;

use super::Cue;
use crate::adr::{Document, Meaning};

const LONGEST_LABEL: usize = 60;
const PLURALS: [&str; 6] = ["alternatives", "options", "approaches", "risks", "drawbacks", "consequences"];

#[derive(Debug, Clone)]
pub struct Passage {
    pub name: Range<usize>,
    pub body: Range<usize>,
    pub meaning: Option<Meaning>,
    pub is_section: bool,
}

/// One line of prose.
pub struct Line<'a> {
    pub span: Range<usize>,
    pub indent: usize,
    pub is_item: bool,
    /// After the indent and any bullet.
    pub content: &'a str,
}

impl Line<'_> {
    pub fn content_span(&self) -> Range<usize> {
        self.span.end - self.content.len()..self.span.end
    }
}

pub fn lines<'a>(prose: &'a str, span: &Range<usize>) -> impl Iterator<Item = Line<'a>> + use<'a> {
    let mut start = span.start;
    let text = prose.get(span.clone()).unwrap_or_default();
    let offset = span.start;
    memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).map(move |end| {
        let line = text.get(start - offset..end).unwrap_or_default();
        let span = start..start + line.len();
        start = span.end + 1;
        let bare = line.trim_start_matches([' ', '\t', '>']);
        let item = without_bullet(bare);
        // AsciiDoc nests by repeating the bullet.
        let depth = if item.is_some() { bare.len() - bare.trim_start_matches('*').len() } else { 0 };
        let indent = line.len() - bare.len() + 2 * depth.saturating_sub(1);
        Line { span, indent, is_item: item.is_some(), content: item.unwrap_or(bare) }
    })
}

fn without_bullet(line: &str) -> Option<&str> {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit() || c == '#');
    let rest = match line.chars().next()? {
        '*' => line.trim_start_matches('*'),
        '-' | '+' | '•' | '.' => line.strip_prefix(['-', '+', '•', '.'])?,
        '0'..='9' | '#' => after_number.strip_prefix(['.', ')'])?,
        'a'..='h' => line.get(1..)?.strip_prefix(')')?,
        _ => return None,
    };
    rest.starts_with([' ', '\t']).then(|| rest.trim_start())
}

/// Sections and labelled passages, in the order of the text.
pub fn of(doc: &Document, prose: &str) -> Vec<Passage> {
    let mut passages = Vec::new();
    let mut from = 0;
    for section in &doc.sections {
        let before = prose.get(..section.heading.span.start).unwrap_or_default();
        label(prose, &(from..before.rfind('\n').unwrap_or(0)), &mut passages);
        from = section.body.start;
        let (name, body) = (section.heading.span.clone(), section.body.clone());
        // The title names the decision, and no part of the ADR.
        let is_title = doc
            .title
            .as_ref()
            .is_some_and(|title| title.span.start < name.end && name.start < title.span.end);
        if !is_title {
            passages.push(Passage { name, body, meaning: section.meaning, is_section: true });
        }
    }
    label(prose, &(from..prose.len()), &mut passages);
    passages
}

/// A label whose passage is still growing.
struct Open {
    index: usize,
    indent: usize,
    is_item: bool,
    /// Nothing follows the label on its line, so it heads what comes below.
    is_alone: bool,
}

/// Adds the labelled passages of a stretch that holds no heading.
fn label(prose: &str, stretch: &Range<usize>, passages: &mut Vec<Passage>) {
    let mut open: Vec<Open> = Vec::new();
    let mut after_blank = false;
    for line in lines(prose, stretch) {
        if line.content.trim().is_empty() {
            after_blank = true;
            continue;
        }
        let found = label_of(&line).or_else(|| long_label_of(&line));
        let is_plain = found.is_none();
        open.retain(|open| {
            let is_inside = line.indent > open.indent;
            let is_list_below = line.is_item && !open.is_item && (open.is_alone || !after_blank);
            let is_text_below =
                is_plain && !line.is_item && (!after_blank || (open.is_alone && !open.is_item));
            let is_table_below = line.content.starts_with('|') && open.is_alone && !open.is_item;
            is_inside || is_list_below || is_text_below || is_table_below
        });
        for open in &open {
            passages.get_mut(open.index).into_iter().for_each(|passage| passage.body.end = line.span.end);
        }
        if let Some((name, body)) = found.filter(|_| open.len() < 8) {
            let is_row = line.content.starts_with('|');
            let is_alone = !prose
                .get(body.clone())
                .unwrap_or_default()
                .contains(|c: char| c.is_alphanumeric() || c == '`');
            if !is_row {
                open.push(Open {
                    index: passages.len(),
                    indent: line.indent,
                    is_item: line.is_item,
                    is_alone,
                });
            }
            passages.push(Passage { name, body, meaning: None, is_section: false });
        }
        after_blank = false;
    }
}

/// The label that opens a line, and the rest of the line.
fn label_of(line: &Line) -> Option<(Range<usize>, Range<usize>)> {
    let content =
        ["[ ] ", "[x] "].iter().find_map(|tick| line.content.strip_prefix(tick)).unwrap_or(line.content);
    let is_row = content.starts_with('|');
    let name = content.trim_start_matches(['|', '*', '_', ' ', ':']);
    let is_bold = content.starts_with(['*', '_']);
    let head = name.get(..name.floor_char_boundary(LONGEST_LABEL))?;
    let end = if is_row {
        head.find('|')?
    } else {
        let is_mark = |c| matches!(c, ':' | '：' | '—' | '–' | '\t') || (is_bold && matches!(c, '*' | '_'));
        // Most lines hold no mark, which their bytes show much sooner than their characters.
        let may_have_mark =
            is_bold || !head.is_ascii() || memchr::memchr2(b':', b'\t', head.as_bytes()).is_some();
        let mark = may_have_mark.then(|| head.find(is_mark)).flatten();
        mark.or_else(|| (line.is_item && head.contains(" - ")).then(|| head.find(" - "))?)?
    };
    let (label, rest) = name.split_at_checked(end)?;
    if rest.starts_with("://") || label.trim().is_empty() || label.split_whitespace().count() > 7 {
        return None;
    }
    let start = line.span.end - name.len();
    Some((start..start + label.trim_end_matches([' ', '*', '_']).len(), start + end..line.span.end))
}

/// A label that goes on to say what it is about, as in "Alternatives considered for …:", is named by its first words.
fn long_label_of(line: &Line) -> Option<(Range<usize>, Range<usize>)> {
    static HEAD: Cue = Cue::new(r"^[a-z-]+( [a-z-]+){0,3}? (for|of|to|in|when|before|and why) ");
    let (label, end) = match line.content.strip_prefix("**") {
        Some(bold) => (bold, bold.find("**")?),
        None => (line.content, line.content.trim_end().strip_suffix(':')?.len()),
    };
    let (words, rest) = label.split_at(end);
    let is_label =
        words.ends_with(':') || rest.trim_matches(['*', ' ']).chars().next().is_none_or(|c| c == ':');
    let head = words.get(HEAD.find(words).filter(|_| is_label)?)?.trim_end();
    let name = head.strip_suffix(" and why").or_else(|| Some(head.rsplit_once(' ')?.0))?;
    let start = line.span.end - label.len();
    // Without bold, only a plural such as "Alternatives" or "Risks" tells a label from a sentence.
    let is_plural = name.split(' ').take(2).any(|word| PLURALS.contains(&word));
    (label.len() < line.content.len() || is_plural)
        .then_some((start..start + name.len(), start + end..line.span.end))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labelled(text: &str) -> Vec<(&str, &str)> {
        let mut passages = Vec::new();
        label(text, &(0..text.len()), &mut passages);
        let body = |passage: &Passage| text[passage.body.clone()].trim_matches([':', '*', '|', ' ', '\n']);
        passages.iter().map(|passage| (&text[passage.name.clone()], body(passage))).collect()
    }

    #[test]
    fn a_label_owns_what_continues_it_and_no_more() {
        assert_eq!(labelled("* **a:** one\n  two\n* b:\n* three"), [("a", "one\n  two"), ("b", "")]);
        assert_eq!(
            labelled("**a**\n\n- one\n- two\n\n**b**: three\n\nfour"),
            [("a", "- one\n- two"), ("b", "three")]
        );
        assert_eq!(labelled("| **a** | one |\n| b | |\nsee https://x.example"), [("a", "one"), ("b", "")]);
    }
}
