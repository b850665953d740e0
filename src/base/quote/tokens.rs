//! Text as the words, numbers and signs that a quote must share with it.

use std::ops::Range;

use crate::base::text::is_unspaced;

/// The token for "..." and "…".
pub const GAP: &str = "…";
const LONGEST_LINK_TARGET: usize = 512;

/// How much markup is passed over.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    /// White space, emphasis, code marks, escapes and blockquote markers.
    Source,
    /// Also the syntax of links, and the comment marks that start a line.
    Rendered,
}

/// Visits each token's folded form and its place.
pub fn for_each(text: &str, reading: Reading, mut visit: impl FnMut(&str, Range<usize>)) {
    let mut folded = String::new();
    let mut at = line_prefix(text, reading);
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        folded.clear();
        let length = if c == '\n' {
            1 + line_prefix(&rest[1..], reading)
        } else if let Some(length) = markup(rest, reading) {
            length
        } else if is_word_character(c) {
            word(rest, &mut folded)
        } else if is_minus(&text[..at], rest) {
            folded.push('-');
            c.len_utf8() + word(&rest[c.len_utf8()..], &mut folded)
        } else {
            sign(rest, c, &mut folded)
        };
        if !folded.is_empty() {
            visit(&folded, at..at + length);
        }
        at += length;
    }
}

fn line_prefix(line: &str, reading: Reading) -> usize {
    let marks = if reading == Reading::Source { " \t>" } else { " \t>#/!" };
    line.len() - line.trim_start_matches(|c| marks.contains(c)).len()
}

/// The length of the markup that `rest` starts with.
fn markup(rest: &str, reading: Reading) -> Option<usize> {
    let mut characters = rest.chars();
    match characters.next()? {
        c if c.is_whitespace() || is_invisible(c) || "*_`".contains(c) => Some(c.len_utf8()),
        '\\' if characters.next()?.is_ascii_punctuation() => Some(1),
        '[' if reading == Reading::Rendered => Some(1),
        ']' if reading == Reading::Rendered => {
            let target = rest.bytes().take(LONGEST_LINK_TARGET).take_while(|_| rest.starts_with("]("));
            Some(target.take_while(|&byte| byte != b'\n').position(|byte| byte == b')').unwrap_or(0) + 1)
        }
        _ => None,
    }
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{fe0f}' | '\u{feff}')
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() && !is_unspaced(c)
}

fn is_dash(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2015}' | '−')
}

fn is_minus(before: &str, rest: &str) -> bool {
    let previous = before
        .strip_suffix(['`', '*'])
        .map_or(before, |it| it.strip_suffix('*').unwrap_or(it))
        .chars()
        .next_back();
    previous.is_none_or(|c| c.is_whitespace() || "([=:,".contains(c))
        && rest
            .strip_prefix(['-', '−', '–'])
            .is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
}

/// Reads a word whole, so that `5` is not found in `1.5`, nor `can` in `can't`.
fn word(text: &str, folded: &mut String) -> usize {
    let mut end = 0;
    loop {
        let rest = &text[end..];
        let length = rest.find(|c| !is_word_character(c)).unwrap_or(rest.len());
        folded.extend(rest[..length].chars().flat_map(char::to_lowercase));
        end += length;
        let Some((written, kept)) = joint(folded, &text[end..]) else { return end };
        folded.push_str(kept);
        end += written.len();
    }
}

/// The mark that carries the word on into `rest`, as written and as kept.
fn joint(word: &str, rest: &str) -> Option<(&'static str, &'static str)> {
    let is_digit = |c: char| c.is_ascii_digit();
    let joints = [
        ("_", "_"),
        ("__", "__"),
        ("\\_", "_"),
        (".", "."),
        (",", ","),
        ("'", "'"),
        ("’", "'"),
        ("`", ""),
        ("**", ""),
        ("\u{ad}", ""),
    ];
    joints.into_iter().find(|&(written, kept)| {
        let Some(next) = rest.strip_prefix(written).filter(|next| next.starts_with(is_word_character)) else {
            return false;
        };
        let is_between_digits = word.ends_with(is_digit) && next.starts_with(is_digit);
        match kept {
            "." | "," => is_between_digits,
            "'" => word.ends_with('n') && next.starts_with(['t', 'T']),
            "" => !is_between_digits,
            _ => true,
        }
    })
}

fn sign(rest: &str, c: char, folded: &mut String) -> usize {
    if c == '…' || rest.starts_with("...") {
        folded.push_str(GAP);
        rest.len() - rest.trim_start_matches(['.', '…']).len()
    } else if is_dash(c) {
        folded.push('-');
        rest.len() - rest.trim_start_matches(is_dash).len()
    } else {
        folded.push(if "\"'‘’‚“”„«»".contains(c) { '"' } else { c });
        c.len_utf8()
    }
}
