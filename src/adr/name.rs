//! What a file's name says about it.

use super::document::Format;

const RECORD_WORDS: [&str; 6] = ["adr", "adrs", "madr", "decision", "dr", "ad"];
const INDEXES: [&str; 3] = ["readme", "index", "_index"];
const OTHER_PAGES: [&str; 12] = [
    "toc",
    "summary",
    "contents",
    "nav",
    "_sidebar",
    "changelog",
    "contributing",
    "license",
    "licence",
    "agents",
    "claude",
    "skill",
];
const TEMPLATE_WORDS: [&str; 10] = [
    "template",
    "vorlage",
    "plantilla",
    "modèle",
    "modele",
    "modelo",
    "sjabloon",
    "шаблон",
    "模板",
    "テンプレート",
];
const TEMPLATE_KINDS: [&str; 15] = [
    "record",
    "records",
    "architecture",
    "architectural",
    "minimal",
    "bare",
    "short",
    "long",
    "full",
    "simple",
    "new",
    "blank",
    "nygard",
    "based",
    "title",
];

/// The format that the extension stands for, if records are written in it.
pub fn format(path: &str) -> Option<Format> {
    match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "md" | "markdown" | "mdx" | "mdown" | "mkd" => Some(Format::Markdown),
        "adoc" | "asciidoc" => Some(Format::AsciiDoc),
        "rst" | "rest" => Some(Format::Rst),
        "txt" | "text" => Some(Format::Plain),
        _ => None,
    }
}

/// The name without its extension. The index page of a numbered folder goes by the folder's name.
pub fn stem(path: &str) -> &str {
    let mut parts = path.rsplit('/');
    let name = parts.next().unwrap_or_default();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    match parts.next() {
        Some(folder) if is_any(stem, &INDEXES) && names_one_record(folder) => folder,
        _ => stem,
    }
}

/// Folders such as `01-storage` and `2024` group records; `0007-queues` is one.
fn names_one_record(folder: &str) -> bool {
    let (prefix, digits, rest) = around_digits(folder);
    match serial(folder) {
        Serial::Number(_) if rest.is_empty() && digits.len() < 4 => true,
        Serial::Number(_) => !prefix.is_empty() || (digits.len() >= 3 && digits.starts_with('0')),
        Serial::Date => rest.contains(char::is_alphabetic),
        Serial::None => false,
    }
}

/// What sets a record's name apart from its neighbours'.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Serial {
    Number(u64),
    Date,
    None,
}

pub fn serial(stem: &str) -> Serial {
    let (prefix, digits, rest) = around_digits(stem);
    let Ok(number) = digits.parse() else { return Serial::None };
    let labels: Vec<_> = words(prefix).collect();
    let is_padded = digits.len() >= 3 && digits.starts_with('0');
    let is_labelled = labels.last().is_some_and(|word| is_any(word, &RECORD_WORDS));
    let is_series = digits.len() >= 3
        && (labels.iter().any(|word| is_any(word, &RECORD_WORDS)) || !prefix.contains(char::is_lowercase));
    let is_about_a_record =
        labels.iter().any(|word| is_any(word, &["review", "critique", "debate", "analysis"]));
    // `0005a` is a number, and `2fa` and `3d` are words.
    let letters = rest.chars().take_while(char::is_ascii_alphabetic).count();
    if labels.len() > 4 || is_about_a_record || (letters > 0 && !is_padded && !is_labelled) {
        Serial::None
    } else if is_date(digits, rest) {
        if labels.is_empty() || is_labelled { Serial::Date } else { Serial::None }
    } else if labels.is_empty() || is_labelled || is_series || is_padded {
        Serial::Number(number)
    } else {
        Serial::None
    }
}

pub fn number(path: &str) -> Option<u64> {
    match serial(stem(path)) {
        Serial::Number(number) => Some(number),
        Serial::Date | Serial::None => None,
    }
}

/// Whether `digits`, with what follows them, begin `20240131`, `202401311200` or `2024-01`.
pub fn is_date(digits: &str, rest: &str) -> bool {
    let is_recent = digits.starts_with("19") || digits.starts_with("20");
    let has_month = matches!(rest.as_bytes(), [b'-' | b'_' | b'.' | b'/', b'0'..=b'9', b'0'..=b'9', ..]);
    is_recent && (digits.len() >= 8 || (digits.len() == 4 && has_month))
}

/// Whether the name begins like `ADR-…` or `TEAM-ADR-12`.
pub fn is_labelled(path: &str) -> bool {
    let reach = if number(path).is_some() { 2 } else { 1 };
    words(around_digits(stem(path)).0).take(reach).any(|word| word.eq_ignore_ascii_case("adr"))
}

/// Whether the name is that of a review, which has a status and a verdict much as a record does.
pub fn is_review(path: &str) -> bool {
    let name = stem(path).to_lowercase();
    matches!(words(&name).collect::<Vec<_>>()[..], ["review", ..] | ["design" | "architecture", "review", ..])
}

/// Whether the name is a record's with "review" added. `ADR-12-code-review` is a record about reviews.
pub fn is_review_of_a_record(path: &str) -> bool {
    let topic: Vec<_> = words(around_digits(stem(path)).2).collect();
    let Some((last, others)) = topic.split_last() else { return false };
    let is_in_reviews =
        path.rsplit('/').nth(1).is_some_and(|folder| is_any(folder, &["reviews", "critiques"]));
    let is_set_off =
        !last.contains(char::is_lowercase) && others.iter().any(|word| word.contains(char::is_lowercase));
    is_any(last, &["review", "critique"]) && (is_in_reviews || is_set_off || others.is_empty())
}

/// Whether the name is plainly that of an index, a template or a debate log.
pub fn is_supporting(path: &str) -> bool {
    let stem = stem(path).to_lowercase();
    let is_filler = |word: &&str| {
        is_any(word, &RECORD_WORDS) || word.chars().all(|c| c.is_ascii_digit() || "xnymd".contains(c))
    };
    let telling: Vec<_> = words(&stem).filter(|word| !is_filler(word)).collect();
    let is_template = |word: &&str| is_any(word, &TEMPLATE_WORDS);
    if telling.ends_with(&["debate", "log"]) || telling == ["debate"] {
        return true;
    }
    match serial(&stem) {
        Serial::Number(0) => {
            telling.last().is_some_and(is_template) || matches!(telling[..], ["index" | "readme"])
        }
        Serial::Number(_) | Serial::Date => false,
        Serial::None => {
            // `README.fr.md` is an index too.
            let first = stem.split('.').next().unwrap_or_default();
            is_any(first, &INDEXES)
                || is_any(first, &OTHER_PAGES)
                || matches!(telling[..], ["index" | "log" | "readme" | "toc" | "nav" | "list" | "empty"])
                || (stem.contains("adr")
                    && matches!(telling[..], [] | ["process" | "guide" | "guidelines"])
                    && !stem.contains('x'))
                || path.rsplit('/').nth(1).is_some_and(|folder| is_any(folder, &["template", "templates"]))
                || (telling.iter().any(is_template)
                    && telling.iter().all(|word| is_template(word) || is_any(word, &TEMPLATE_KINDS)))
                || (telling.last().is_some_and(is_template) && stem.starts_with("adr"))
        }
    }
}

/// The text before the first digits, those digits, and the rest.
pub fn around_digits(text: &str) -> (&str, &str, &str) {
    let (before, from) = text.split_at(text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len()));
    let (digits, rest) = from.split_at(from.bytes().take_while(u8::is_ascii_digit).count());
    (before, digits, rest)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

pub fn is_any(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}
