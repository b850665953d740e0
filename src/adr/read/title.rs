//! A title, apart from the number that it begins with.

use super::text::Piece;
use super::words;
use crate::adr::document::Field;
use crate::adr::name;

/// What an ADR calls itself before its number, folded.
const ADR_NAMES: [&str; 10] = [
    "adr",
    "madr",
    "dr",
    "decision",
    "decision record",
    "architecture decision",
    "architectural decision",
    "architecture decision record",
    "architectural decision record",
    "adr no",
];

#[derive(Debug, Default)]
pub struct Title {
    pub words: Option<Field<String>>,
    pub number: Option<Field<u64>>,
}

/// Splits `written`, whose span lies in `text`. The file's name settles whether a bare number is the ADR's.
pub fn split(written: &Field<String>, text: &str, path: &str) -> Title {
    let whole = Piece::whole(&written.value);
    let (digits, rest) = prefix(whole, path).unwrap_or((None, whole));
    let rest = if rest == whole { rest } else { past_separators(rest) };
    let rest = rest.after("Title:").unwrap_or(rest).trim();

    let source = Piece::of(text, written.span.clone());
    let number = digits.and_then(|digits| {
        let span = source.text.find(digits).map_or(source, |at| source.skip(at).take(digits.len()));
        Some(span.field(digits.parse().ok()?))
    });
    let span = source.text.rfind(rest.text).map_or(source, |at| source.skip(at).take(rest.text.len()));
    let is_generic =
        rest.text.len() < 64 && ADR_NAMES.contains(&words::fold(rest.text).trim_end_matches(" adr"));
    let has_words = rest.has_words() && !(is_generic && digits.is_none());
    Title { words: has_words.then(|| span.field(rest.text.to_owned())), number }
}

fn past_separators(rest: Piece) -> Piece {
    let gap = rest.take_while(is_separator).text;
    // The dot of ".NET" is the title's own.
    rest.skip(gap.len() - usize::from(gap.ends_with(" .")))
}

fn is_separator(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '.' | ':' | '-' | '–' | '—' | ')' | ']' | '|' | '·' | '_' | '：' | '、' | '．' | '】')
}

/// The number's digits, if the prefix has any, and what follows the prefix.
fn prefix<'a>(title: Piece<'a>, path: &str) -> Option<(Option<&'a str>, Piece<'a>)> {
    numbered(title, path).or_else(|| {
        // "ADR: …", and a draft's "ADR-XXX: …".
        let rest = title.after("adr")?.skip_while(|c| "- xXN?".contains(c));
        rest.text.starts_with([':', '：', '—', '–']).then_some((None, rest))
    })
}

fn numbered<'a>(title: Piece<'a>, path: &str) -> Option<(Option<&'a str>, Piece<'a>)> {
    let (before, digits, after) = name::around_digits(title.take(96).text);
    let number: u64 = digits.parse().ok()?;
    let rest = title.skip(before.len() + digits.len());
    let label = words::fold(before);
    let is_named = ADR_NAMES.contains(&label.as_str())
        || (!before.trim_end().contains(' ') && label.split(' ').any(|word| word == "adr"));
    if name::is_date(digits, after) {
        let rest = rest.skip_while(|c| c.is_ascii_digit() || c == '-');
        return is_named.then_some((None, rest));
    }
    // The parts of a split ADR are ADR-12-A and ADR-12b.
    let part = rest.after("-").unwrap_or(rest);
    let is_part = matches!(part.text.as_bytes(), [letter, b':' | b'.', ..] if letter.is_ascii_alphabetic());
    let rest = if is_part && (is_named || digits.starts_with('0')) { part.skip(1) } else { rest };
    let is_decimal = matches!(rest.text.as_bytes(), [b'.' | b':', b'0'..=b'9', ..]);
    if !rest.is_empty() && !rest.text.starts_with(is_separator) || (is_decimal && !is_named) {
        return None;
    }
    let rest = if is_decimal { rest.skip(1).skip_while(|c| c.is_ascii_digit()) } else { rest };

    let is_files = name::number(path) == Some(number);
    let is_prefix = if label.is_empty() {
        let is_punctuated =
            rest.text.trim_start().starts_with(is_separator) && !rest.text.starts_with(['-', '_']);
        let is_year = digits.len() == 4 && (1900..2100).contains(&number);
        digits.starts_with('0') || (is_punctuated && !is_year) || (is_files && !rest.text.starts_with('-'))
    } else {
        is_named || (is_files && words::fold(name::around_digits(name::stem(path)).0) == label)
    };
    is_prefix.then_some((Some(digits), rest))
}
