//! Keeps text from ADRs, issues and models as text wherever it is written.

/// Replaces what could move the cursor, recolour or reorder a terminal. Keeps line breaks and tabs.
pub fn terminal(text: &str) -> String {
    text.chars().map(|c| if is_unsafe(c) { '\u{fffd}' } else { c }).collect()
}

/// The text on one line, safe for a terminal.
pub fn one_line(text: &str) -> String {
    let is_plain = text.bytes().fold(true, |is_plain, byte| is_plain & (b' '..=b'~').contains(&byte));
    if is_plain && !text.contains("  ") {
        return text.trim().to_owned();
    }
    terminal(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// The text on one line, as literal text in a Markdown paragraph, list item or table cell.
/// Plain `code` is left as it is, since nothing inside it is markup.
pub fn markdown(text: &str) -> String {
    let line = one_line(text);
    let parts: Vec<&str> = line.split('`').collect();
    let keeps_code = parts.len() % 2 == 1
        && parts.iter().skip(1).step_by(2).all(|code| !code.is_empty() && !code.contains('|'))
        && !line.contains("``");
    if !keeps_code {
        return literal(&line);
    }
    let escaped = parts
        .iter()
        .enumerate()
        .map(|(i, part)| if i % 2 == 0 { literal(part) } else { format!("`{part}`") });
    escaped.collect()
}

/// The text on one line, as a Markdown code span. Only there does a forge make no mention, reference or link of it.
pub fn code_span(text: &str) -> String {
    let line = one_line(text);
    let longest = line.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest + 1), if longest > 0 || line.is_empty() { " " } else { "" });
    format!("{fence}{gap}{line}{gap}{fence}")
}

fn literal(text: &str) -> String {
    let chars: Vec<char> = text.chars().collect();
    let digits = chars.iter().take_while(|c| c.is_ascii_digit()).count();
    let mut escaped = String::with_capacity(text.len());
    for (i, &c) in chars.iter().enumerate() {
        let before = i.checked_sub(1).map(|i| chars[i]);
        let after = chars.get(i + 1).copied();
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '~' | '{' | '}' | '$' => true,
            '_' => !(before.is_some_and(char::is_alphanumeric) && after.is_some_and(char::is_alphanumeric)),
            '&' => after.is_some_and(|next| next != ' '),
            '#' => before.is_none_or(|it| it == ' ') && !after.is_some_and(char::is_alphanumeric),
            '-' | '+' | '=' => i == 0,
            '.' | ')' => i > 0 && i == digits && after.is_none_or(|it| it == ' '),
            _ => false,
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// One word of a POSIX shell command.
pub fn shell_word(text: &str) -> String {
    let text = terminal(text).replace('\n', "\u{fffd}");
    let text = if text.starts_with('-') { format!("./{text}") } else { text };
    if !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "._-/+@:".contains(c)) {
        text
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

fn is_unsafe(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{Event, Options, Parser};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 3000, ..Default::default() })]

        #[test]
        fn escaped_text_renders_as_itself(text in r"[a1 \n`*_\[\]()<>|~#&;!.+=\\-]{1,12}") {
            let plain = |text: &str| text.replace(['`', ' '], "");
            let list = format!("- {}", markdown(&text));
            let table = format!("| h |\n|---|\n| {} |", markdown(&text));
            for (page, heading, containers) in [(list, "", 2), (table, "h", 5)] {
                let (mut shown, mut opened) = (String::new(), 0);
                for event in Parser::new_ext(&page, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
                    match event {
                        Event::Text(part) | Event::Code(part) => shown += &part,
                        Event::Start(_) => opened += 1,
                        Event::End(_) => {}
                        other => prop_assert!(false, "{other:?} in {page}"),
                    }
                }
                prop_assert_eq!(opened, containers, "{}", page);
                prop_assert_eq!(plain(&shown), format!("{heading}{}", plain(&one_line(&text))));
            }
        }
    }

    #[test]
    fn a_file_name_stays_one_shell_word() {
        assert_eq!(shell_word("docs/adr/0001-a.md"), "docs/adr/0001-a.md");
        assert_eq!(shell_word("it's $(x).md"), r"'it'\''s $(x).md'");
        assert_eq!(shell_word("--restart"), "./--restart");
    }
}
