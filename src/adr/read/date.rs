//! Dates as people write them. One that could be read two ways is not read.

use jiff::civil::Date;

use super::text::Piece;
use super::words;
use crate::adr::document::Field;

/// A date is looked for only this far into a value.
const REACH: usize = 160;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Day(Date),
    Ambiguous,
    Invalid,
}

/// The first thing in `value` that is written like a date.
pub fn find(value: Piece) -> Option<Field<Reading>> {
    let value = value.take(REACH);
    if !value.text.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let tokens = tokens(value);
    tokens.iter().enumerate().find_map(|(index, first)| {
        if let Some(reading) = compact(first.text).filter(|_| index == 0) {
            return Some(first.field(reading));
        }
        let &[a, b, c] = tokens.get(index..index + 3)? else { return None };
        let gap =
            |left: Piece, right: Piece| &value.text[left.end() - value.start..right.start - value.start];
        Some(Field { value: read([a.text, b.text, c.text], [gap(a, b), gap(b, c)])?, span: a.start..c.end() })
    })
}

pub fn day(value: Piece) -> Option<Field<Date>> {
    match find(value)? {
        Field { value: Reading::Day(value), span } => Some(Field { value, span }),
        _ => None,
    }
}

/// Runs of digits and of letters, without the small words that join the parts of a date.
fn tokens(value: Piece) -> Vec<Piece> {
    let is_letter = |c: char| (c.is_alphabetic() && c < '\u{3000}') || ('\u{300}'..='\u{36f}').contains(&c);
    let mut tokens = Vec::new();
    let mut rest = value;
    loop {
        rest = rest.skip_while(|c| !c.is_ascii_digit() && !is_letter(c));
        let digits = rest.take_while(|c| c.is_ascii_digit());
        let token = if digits.is_empty() { rest.take_while(is_letter) } else { digits };
        if token.is_empty() {
            return tokens;
        }
        if !matches!(token.text, "st" | "nd" | "rd" | "th" | "of" | "de" | "del" | "er" | "º") {
            tokens.push(token);
        }
        rest = rest.skip(token.text.len());
    }
}

fn compact(digits: &str) -> Option<Reading> {
    let is_compact =
        digits.len() == 8 && digits.starts_with("20") && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_compact
        .then(|| calendar(digits[..4].parse().ok(), digits[4..6].parse().ok(), digits[6..].parse().ok()))
}

fn read([a, b, c]: [&str; 3], gaps: [&str; 2]) -> Option<Reading> {
    let year = |text: &str| text.parse::<i16>().ok().filter(|year| text.len() == 4 && *year >= 1900);
    let small = |text: &str| text.parse::<i8>().ok().filter(|_| text.len() <= 2);
    if gaps.iter().any(|gap| gap.len() > 6) {
        return None;
    }
    let [gap, second_gap] = gaps.map(str::trim);
    let is_joined = gap == second_gap && matches!(gap, "-" | "/" | "." | "–" | "‑" | "‐" | "−" | "\\-");
    match (small(a), small(b), small(c)) {
        (None, Some(month), Some(day)) if is_joined || matches!(gap, "年" | "년") => {
            Some(calendar(Some(year(a)?), Some(month), Some(day)))
        }
        (Some(first), Some(second), None) if is_joined => {
            let year = Some(year(c)?);
            Some(if gap == "." && second <= 12 || first > 12 || first == second {
                calendar(year, Some(second), Some(first))
            } else if second > 12 {
                calendar(year, Some(first), Some(second))
            } else {
                Reading::Ambiguous
            })
        }
        // With two digits for the year, any part could be any other. With fewer, this is a version.
        (Some(_), Some(_), Some(_)) if is_joined && c.len() == 2 && (gap != "." || a.len() == 2) => {
            Some(Reading::Ambiguous)
        }
        (Some(day), None, None) => Some(calendar(Some(year(c)?), Some(words::month(b)?), Some(day))),
        (None, Some(day), None) => Some(calendar(Some(year(c)?), Some(words::month(a)?), Some(day))),
        (None, None, Some(day)) => Some(calendar(Some(year(a)?), Some(words::month(b)?), Some(day))),
        _ => None,
    }
}

fn calendar(year: Option<i16>, month: Option<i8>, day: Option<i8>) -> Reading {
    let date = || Date::new(year?, month?, day?).ok();
    date().map_or(Reading::Invalid, Reading::Day)
}
