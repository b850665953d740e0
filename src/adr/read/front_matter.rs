//! YAML or TOML front matter. Fields are read line by line, so that each keeps its place in the text.

use std::ops::Range;

use super::labels::Label;
use super::text::Piece;
use super::words;

/// Limit: Front matter. More is a finding, and is not validated.
const MAX_BYTES: usize = 64 * 1024;

#[derive(Debug, Default)]
pub struct FrontMatter<'a> {
    /// With its fences. `None` if there is none, or it is never closed.
    pub span: Option<Range<usize>>,
    pub labels: Vec<Label<'a>>,
    pub fault: Option<(Range<usize>, String)>,
}

pub fn read(text: &str) -> FrontMatter<'_> {
    let mut rest = Piece::whole(text).skip_while(char::is_whitespace);
    if let Some((_, after)) = rest.after("<!--").and_then(|comment| comment.split_once("-->")) {
        rest = after.skip_while(char::is_whitespace);
    }
    let mut lines = rest.lines();
    let Some(open) = lines.next().map(Piece::trim).filter(|line| matches!(line.text, "---" | "+++")) else {
        return FrontMatter::default();
    };
    let separator = if open.text == "+++" { "=" } else { ":" };
    let is_close = |line: &Piece| [open.text, "..."].contains(&line.text.trim_end());
    // Otherwise the line is a divider above the text.
    let first = lines.clone().find(|line| !line.is_blank() && !line.text.starts_with('#'));
    if !first.is_some_and(|line| is_close(&line) || entry(line.trim(), separator).is_some()) {
        return FrontMatter::default();
    }
    // A heading below a blank line shows that the next `---` is a divider in the body.
    let is_heading =
        |line: &Piece| line.after("## ").is_some_and(|words| words::exact_meaning(words.text).is_some());
    let Some(close) = lines.take_while(|line| !is_heading(line)).find(is_close) else {
        let message = format!("the front matter is never closed; end it with a line of `{}`", open.text);
        return FrontMatter { fault: Some((open.span(), message)), ..FrontMatter::default() };
    };
    let content = Piece::of(text, open.end()..close.start);
    let fault = fault(content, separator).map(|why| {
        (
            open.start..close.end(),
            format!("the front matter is not valid: {why}; correct it, or quote the value"),
        )
    });
    FrontMatter {
        span: Some(open.start..text.len().min(close.end() + 1)),
        labels: labels(content, separator),
        fault,
    }
}

fn entry<'a>(line: Piece<'a>, separator: &str) -> Option<(&'a str, Piece<'a>)> {
    let (key, value) = line.split_once(separator)?;
    let key = key.text.trim_end().trim_matches(['"', '\'']);
    let is_name = key.starts_with(char::is_alphanumeric)
        && key.chars().all(|c| c.is_alphanumeric() || "-_ .()".contains(c));
    is_name.then(|| (key, value.trim()))
}

fn labels<'a>(content: Piece<'a>, separator: &str) -> Vec<Label<'a>> {
    let mut labels = Vec::new();
    let margin = content.lines().find(|line| !line.is_blank()).map_or(0, Piece::indent);
    let mut lines = content.lines().map(|line| line.skip(margin.min(line.indent()))).peekable();
    while let Some(line) = lines.next() {
        let Some((key, first)) = entry(line, separator) else { continue };
        let mut end = first.end();
        while let Some(more) =
            lines.next_if(|line| line.text.starts_with([' ', '\t', '-']) && separator == ":")
        {
            end = more.end();
        }
        if let Some(key) = words::key(key) {
            let value = content.within(first.start..end);
            labels.push(Label { key, value: scalar(value) });
        }
    }
    labels
}

/// A value without its quotes, block marker or trailing comment.
fn scalar(value: Piece) -> Piece {
    let value = value.trim();
    match value.text.chars().next() {
        Some(quote @ ('"' | '\'')) => {
            let inside = value.skip(1);
            let is_last = |(at, _): &(usize, &str)| {
                let after = inside.text[at + 1..].trim_start();
                after.is_empty() || after.starts_with('#')
            };
            inside
                .take(inside.text.match_indices(quote).find(is_last).map_or(inside.text.len(), |(at, _)| at))
        }
        Some('|' | '>') => value.skip_while(|c| "|>+-".contains(c)).trim(),
        Some('#') => value.skip_while(|c| c != '\n').trim(),
        _ if value.text.contains('\n') => value,
        _ => value.split_once(" #").map_or(value, |(before, _)| before.trim()),
    }
}

fn fault(content: Piece, separator: &str) -> Option<String> {
    if content.text.len() > MAX_BYTES {
        return Some(format!("it is longer than {} KiB", MAX_BYTES >> 10));
    }
    if separator == "=" {
        return content.text.parse::<toml::Table>().err().map(|error| error.message().to_owned());
    }
    if is_plainly_valid(content) {
        return None;
    }
    let error = serde_saphyr::from_str::<serde_json::Value>(content.text).err()?.to_string();
    Some(error.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned())
}

/// Spares the YAML parser, which takes longer than all the rest of reading, for the usual short list of fields.
fn is_plainly_valid(content: Piece) -> bool {
    let is_plain = |value: &str| {
        value.is_empty()
            || (value.starts_with(char::is_alphanumeric) && !value.contains(": ") && !value.ends_with(':'))
    };
    let within = |value: &str, open: char, close: char, banned: &[char]| {
        value
            .strip_prefix(open)
            .and_then(|rest| rest.strip_suffix(close))
            .is_some_and(|inner| !inner.contains(banned))
    };
    let mut keys = Vec::new();
    let mut lines = content.lines().filter(|line| !line.is_blank() && !line.text.starts_with('#')).peekable();
    while let Some(line) = lines.next() {
        let is_name_alone = line.text.find(':').is_some_and(|at| at + 1 == line.text.len());
        if is_name_alone {
            // A list may follow, with all its dashes in one column.
            let indent = lines.peek().map_or(0, |first| first.indent());
            let is_item = |item: &Piece| {
                item.indent() == indent
                    && item.text.trim_start_matches(' ').strip_prefix("- ").is_some_and(is_word_like)
            };
            while lines.next_if(is_item).is_some() {}
        }
        let is_valid = entry(line, if is_name_alone { ":" } else { ": " }).is_some_and(
            |(key, Piece { text: value, .. })| {
                let is_new = keys.len() < 64 && !keys.contains(&key);
                keys.push(key);
                is_new
                    && (is_plain(value)
                        || within(value, '"', '"', &['"', '\\'])
                        || within(value, '[', ']', &['[', ']', '{', '}', '"', '\'', ':', '#', '@', '*', '&']))
            },
        );
        if !is_valid {
            return false;
        }
    }
    true
}

fn is_word_like(value: &str) -> bool {
    value.starts_with(char::is_alphabetic)
        && value.chars().all(|c| c.is_alphanumeric() || " -_./@".contains(c))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_plain_list_needs_no_parser() {
        assert!(is_plainly_valid(Piece::whole("tags:\n  - a b\n  - c\nconsulted:\nstatus: accepted\n")));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn the_parser_accepts_what_is_plainly_valid(text in "(([a-d]:( x)?|(| |  |\t)- (x|x y|x:|'x)|  x|# x)\n){1,5}") {
            if is_plainly_valid(Piece::whole(&text)) {
                prop_assert!(serde_saphyr::from_str::<serde_json::Value>(&text).is_ok());
            }
        }
    }
}
