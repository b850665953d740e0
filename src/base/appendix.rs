//! How included text follows an ADR's own, so that the ADR's lines keep their numbers.
//!
//! Stored records hold digests of this layout, so it never changes.

use std::ops::Range;

use memchr::memmem;

const OPENING: &str = "\n%%% [Text from other files, which is part of this ADR]\n";
const HEADER: &str = "%%% [";
const INCLUDED: &str = "included";
const UNREAD: &str = "not read: ";

/// What one include stands for.
#[derive(Debug)]
pub struct Entry<'a> {
    /// The first line of the include, as written.
    pub directive: &'a str,
    /// Why there is no text.
    pub unread: Option<&'a str>,
    pub span: Range<usize>,
}

/// The ADR's own text, with one line end after it, and the appendix if it has one.
pub fn split(text: &str) -> (&str, &str) {
    // A search from the end is far slower, and few ADRs need it.
    let first = memchr::memchr_iter(b'%', text.as_bytes()).find(|&at| text[at..].starts_with(HEADER));
    text.split_at(
        first.and_then(|_| memmem::rfind(text.as_bytes(), OPENING.as_bytes())).unwrap_or(text.len()),
    )
}

/// An ADR that imitates the appendix gets a real one, which leaves the imitation in its own text.
pub fn join(own: &str, entries: &str) -> Option<String> {
    (!entries.is_empty() || !split(own).1.is_empty())
        .then(|| [own.trim_end(), "\n", OPENING, entries].concat())
}

pub fn entry(directive: &str, unread: Option<&str>, text: &str) -> String {
    let state = unread.map_or(INCLUDED.into(), |why| [UNREAD, why].concat());
    let lines = text
        .trim_end()
        .lines()
        .flat_map(|line| [if line.starts_with(HEADER) { " " } else { "" }, line, "\n"]);
    format!("\n{HEADER}{state}] {directive}\n{}", String::from_iter(lines))
}

pub fn entries(text: &str) -> Vec<Entry<'_>> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut end = split(text).0.len();
    for line in text[end..].split_inclusive('\n') {
        end += line.len();
        match (line.strip_prefix(HEADER).and_then(|rest| rest.split_once("] ")), entries.last_mut()) {
            (Some((state, directive)), _) => entries.push(Entry {
                directive: directive.trim_end(),
                unread: state.strip_prefix(UNREAD),
                span: end..end,
            }),
            (None, Some(last)) => last.span.end = end,
            (None, None) => {}
        }
    }
    entries
}

/// The text as a reader meets it, with what is included in the place of each include.
pub fn inlined(text: &str) -> String {
    let mut whole = split(text).0.to_owned();
    for entry in entries(text).iter().filter(|entry| entry.unread.is_none()) {
        if let Some(at) = whole.find(entry.directive) {
            // The fence of a MyST include must stay, to pair with the one that closes it.
            let is_fence = entry.directive.starts_with(['`', '~']);
            let end = if is_fence { at } else { at + entry.directive.len() };
            whole.replace_range(at..end, &text[entry.span.clone()]);
        }
    }
    whole
}
