//! Small turns of phrase, and shortening text. Mask it first: a credential cut in half is no longer recognised.

/// A value as JSON spells it.
pub fn word(value: &impl serde::Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|it| it.as_str().map(str::to_owned)).unwrap_or_default()
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn in_words(count: usize) -> String {
    let words = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
    words.get(count).map_or_else(|| count.to_string(), |word| (*word).to_owned())
}

/// At most `limit` bytes of `text`, and a mark if there was more.
pub fn clip(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        text.to_owned()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(limit)])
    }
}

/// The start of `text` on one line, without HTML comments, which no human reader saw.
pub fn summary(text: &str, limit: usize) -> String {
    let mut parts = text.split("<!--");
    let shown = parts.next().into_iter().chain(parts.filter_map(|part| Some(part.split_once("-->")?.1)));
    let words = shown.flat_map(|part| part.split(|c: char| c.is_whitespace() || c.is_control()));
    clip(&words.filter(|word| !word.is_empty()).take(limit).collect::<Vec<_>>().join(" "), limit)
}

/// Whether `c` belongs to a script that puts no space between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{2ffff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_is_one_bounded_line_without_comments() {
        assert_eq!(summary("One<!-- hidden\n-->\r\n\ttwo\u{1b} <!-- open", 40), "One two");
        assert_eq!(summary("ééé", 3), "é…");
    }
}
