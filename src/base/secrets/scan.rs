//! Bounded steps through a text. The bounds keep the search linear however many anchors it meets.

use std::ops::Range;

use super::value::{self, Evidence};

/// How far a reader looks from its anchor, and how much of a value is judged.
pub const REACH: usize = 256;

pub fn after(text: &str, at: usize, limit: usize) -> &str {
    &text[at..text.floor_char_boundary(at + limit)]
}

pub fn before(text: &str, at: usize, limit: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(limit))..at]
}

/// The length of the start of `text` whose characters are all `wanted`.
pub fn run(text: &str, wanted: impl Fn(char) -> bool) -> usize {
    text.find(|c| !wanted(c)).unwrap_or(text.len())
}

/// The offset past the characters of `set` at `at`.
pub fn skip(text: &str, at: usize, set: &str) -> usize {
    at + run(after(text, at, REACH), |c| set.contains(c))
}

/// The offset past `word`, in either case, if it stands at `at`.
pub fn past(text: &str, at: usize, word: &str) -> Option<usize> {
    let end = at + word.len();
    text.get(at..end)?.eq_ignore_ascii_case(word).then_some(end)
}

pub fn starts_word(text: &str, at: usize) -> bool {
    let head = &text[..at];
    !head.ends_with(|c: char| c.is_ascii_alphanumeric()) || head.ends_with("\\n")
}

/// Something in the place of a value.
pub struct Candidate {
    pub span: Range<usize>,
    /// The mark that opened it, if it is quoted.
    pub quote: Option<char>,
}

impl Candidate {
    /// The quoted text or bare word at `at`, without emphasis or a sentence's punctuation.
    pub fn at(text: &str, at: usize) -> Option<Self> {
        let opening = skip(text, at, "*");
        let start = skip(text, opening, "\\`\"'“‘«„");
        let quote = text[opening..start].chars().last().filter(|&mark| mark != '\\');
        let rest = after(text, start, REACH);
        let length = match quote {
            Some(mark) => {
                rest[..run(rest, |c| c != '\n' && c != '\r' && !closes(mark, c))].trim_end_matches('\\').len()
            }
            None => bare(rest).len(),
        };
        (length > 0).then_some(Self { span: start..start + length, quote })
    }

    /// The whole value, if it is a credential.
    pub fn judge(&self, text: &str, evidence: Evidence) -> Option<Range<usize>> {
        let shown = &text[self.span.clone()];
        let is_elided = text[self.span.end..].starts_with("...");
        if is_elided || (self.quote.is_none() && value::is_code(shown)) || !value::is_secret(shown, evidence)
        {
            return None;
        }
        let is_cut = shown.len() > REACH - 8;
        let more = if is_cut { run(&text[self.span.end..], |c| !ends_bare_value(c)) } else { 0 };
        Some(self.span.start..self.span.end + more)
    }
}

fn closes(opening: char, c: char) -> bool {
    match opening {
        '“' | '„' => c == '”' || c == '“',
        '‘' => c == '’',
        '«' => c == '»',
        _ => c == opening,
    }
}

fn ends_bare_value(c: char) -> bool {
    c.is_whitespace() || "`\"'“”‘’;,|\\。、，".contains(c)
}

fn bare(rest: &str) -> &str {
    let word = &rest[..run(rest, |c| !ends_bare_value(c))];
    let word = word.split("</").next().unwrap_or(word);
    let next_parameter = word.match_indices('&').find(|&(at, _)| {
        let name = &word[at + 1..];
        name[run(name, |c| c.is_ascii_alphabetic() || c == '_')..].starts_with('=')
    });
    next_parameter.map_or(word, |(at, _)| &word[..at]).trim_end_matches(['.', ':', '?', ')', ']', '}', '*'])
}
