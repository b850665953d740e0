//! Keeps text from ADRs, issues and models as text wherever it is written.

/// Replaces what could move the cursor, recolour or reorder a terminal. Keeps line breaks and tabs.
pub fn terminal(text: &str) -> String {
    text.chars().map(|c| if is_unsafe(c) { '\u{fffd}' } else { c }).collect()
}

/// The text on one line, safe for a terminal.
pub fn one_line(text: &str) -> String {
    terminal(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn is_unsafe(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
