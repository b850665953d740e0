//! What a file's name says about it.

use super::document::Format;
use crate::base::{file_name, folder_of};

const ADR_WORDS: [&str; 6] = ["adr", "adrs", "madr", "decision", "dr", "ad"];
const INDEXES: [&str; 3] = ["readme", "index", "_index"];
/// Numbers after these are those of other things.
const TRACKER_WORDS: [&str; 10] =
    ["pr", "mr", "gh", "issue", "task", "ticket", "bug", "session", "cve", "cwe"];
/// Documents that can be laid out much as an ADR is.
const OTHER_KINDS: [&str; 21] = [
    "design",
    "assessment",
    "rfc",
    "rfd",
    "kep",
    "pep",
    "proposal",
    "plan",
    "spec",
    "prd",
    "meeting",
    "minutes",
    "retrospective",
    "postmortem",
    "chapter",
    "lesson",
    "tutorial",
    "blog",
    "post",
    "review",
    "analysis",
];
/// The last word in the name of a document about ADRs.
const REPORT_WORDS: [&str; 16] = [
    "report",
    "summary",
    "audit",
    "verification",
    "findings",
    "examples",
    "guide",
    "guidelines",
    "checklist",
    "faq",
    "glossary",
    "overview",
    "roadmap",
    "backlog",
    "notes",
    "minutes",
];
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

/// The format that the extension stands for, if ADRs are written in it.
pub fn format(path: &str) -> Option<Format> {
    match path.rsplit_once('.')?.1 {
        it if is_any(it, &["md", "markdown", "mdx", "mdown", "mkd", "mdoc", "qmd", "rmd"]) => {
            Some(Format::Markdown)
        }
        it if is_any(it, &["adoc", "asciidoc"]) => Some(Format::AsciiDoc),
        it if is_any(it, &["rst", "rest"]) => Some(Format::Rst),
        it if is_any(it, &["txt", "text", "org"]) => Some(Format::Plain),
        _ => None,
    }
}

/// `0012-python-3.13` has none.
pub fn has_extension(path: &str) -> bool {
    own_stem(path).len() < file_name(path).len()
}

fn own_stem(path: &str) -> &str {
    let name = file_name(path);
    let is_extension =
        |ending: &str| ending.contains(char::is_alphabetic) && !ending.contains(['-', '_', ' ']);
    memchr::memrchr(b'.', name.as_bytes())
        .filter(|at| is_extension(&name[at + 1..]))
        .map_or(name, |at| &name[..at])
}

/// The name without its extension. The main page of a numbered folder goes by the folder's name.
pub fn stem(path: &str) -> &str {
    let stem = own_stem(path);
    let is_main = is_any(stem, &INDEXES) || is_any(stem, &["adr", "decision"]);
    is_main.then(|| file_name(folder_of(path))).filter(|folder| may_name_an_adr(folder)).unwrap_or(stem)
}

/// Folders such as `2024` and `2024-03` only group ADRs.
fn may_name_an_adr(folder: &str) -> bool {
    let (prefix, digits, rest) = around_digits(folder);
    match serial(folder) {
        Serial::Number(_) => !prefix.is_empty() || digits.len() != 4 || !digits.starts_with("20"),
        Serial::Date => rest.contains(char::is_alphabetic),
        Serial::None => false,
    }
}

/// `0007-queues` is one ADR, while `01-storage` and `100-storage` may be a group of them.
fn names_one_adr(folder: &str) -> bool {
    let (prefix, digits, rest) = around_digits(folder);
    may_name_an_adr(folder)
        && (serial(folder) == Serial::Date
            || !prefix.is_empty()
            || rest.is_empty()
            || (digits.len() >= 3 && digits.starts_with('0')))
}

/// What sets an ADR's name apart from its neighbours'.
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
    let is_labelled = labels.last().is_some_and(|word| is_any(word, &ADR_WORDS));
    let is_series = digits.len() >= 3
        && (labels.iter().any(|word| is_any(word, &ADR_WORDS)) || !prefix.contains(char::is_lowercase));
    let is_about_an_adr =
        labels.iter().any(|word| is_any(word, &["review", "critique", "debate", "analysis"]));
    let is_tracked = labels.last().is_some_and(|word| is_any(word, &TRACKER_WORDS));
    // `0005a` is a number, and `2fa` and `3d` are words.
    let letters = rest.chars().take_while(char::is_ascii_alphabetic).count();
    if labels.len() > 4 || is_about_an_adr || is_tracked || (letters > 0 && !is_padded && !is_labelled) {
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

/// What the names of a numbered series share: the text before the number, and how many digits that has.
pub fn series(path: &str) -> Option<(&str, usize)> {
    let (prefix, digits, _) = around_digits(stem(path));
    number(path).map(|_| (prefix, digits.len()))
}

/// What an ADR is called in a series with a prefix of its own, such as `ARCH-001`.
pub fn label(path: &str) -> Option<&str> {
    let (prefix, digits, _) = around_digits(stem(path));
    let is_own = words(prefix).any(|word| !is_any(word, &ADR_WORDS));
    stem(path).get(..prefix.len() + digits.len()).filter(|_| is_own && number(path).is_some())
}

/// Whether the number is written like `007` or `0104`.
pub fn is_padded(path: &str) -> bool {
    let digits = around_digits(stem(path)).1;
    digits.len() >= 3 && digits.starts_with('0') && number(path).is_some()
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

/// Whether the name is that of a review, which has a status and a verdict much as an ADR does.
pub fn is_review(path: &str) -> bool {
    let name = stem(path).to_lowercase();
    matches!(words(&name).collect::<Vec<_>>()[..], ["review", ..] | ["design" | "architecture", "review", ..])
}

/// Whether the name is an ADR's with "review" added. `ADR-12-code-review` is an ADR about reviews.
pub fn is_review_of_an_adr(path: &str) -> bool {
    let topic: Vec<_> = words(around_digits(stem(path)).2).collect();
    let Some((last, others)) = topic.split_last() else { return false };
    let is_in_reviews =
        path.rsplit('/').nth(1).is_some_and(|folder| is_any(folder, &["reviews", "critiques"]));
    let is_set_off =
        !last.contains(char::is_lowercase) && others.iter().any(|word| word.contains(char::is_lowercase));
    is_any(last, &["review", "critique"]) && (is_in_reviews || is_set_off || others.is_empty())
}

/// Whether a title begins like `ADR-12:`, `ADR:` or `Decision ADR:`.
pub fn is_adr_label(title: &str) -> bool {
    let lead = title.trim_start_matches(|c: char| !c.is_alphanumeric()).split([':', '—', '–']).next();
    let lead = around_digits(lead.unwrap_or_default()).0.to_lowercase();
    matches!(
        words(&lead).collect::<Vec<_>>()[..],
        ["adr" | "madr"] | ["decision", "record"] | ["architecture" | "architectural", "decision", "record"]
    )
}

/// Whether the name or the title begins by calling it something else, or its folder is one of posts or minutes.
pub fn is_another_kind(path: &str, title: &str) -> bool {
    let is_kind = |word: &str| is_any(word, &OTHER_KINDS) || is_any(word, &TRACKER_WORDS);
    let is_called = |text: &str| {
        let label = text.split(|c: char| c.is_ascii_digit() || c == ':').next().unwrap_or_default();
        label.len() < text.len()
            && matches!(words(label).collect::<Vec<_>>()[..], [word] | [_, word] if is_kind(word))
    };
    let folders =
        ["blog", "posts", "_posts", "meetings", "minutes", "sessions", "tutorial", "tutorials", ".changeset"];
    let is_last_word_a_kind = number(path).is_none()
        && words(stem(path)).last().is_some_and(|word| is_any(word, &["design", "plan", "spec", "proposal"]));
    is_last_word_a_kind
        || is_called(stem(path))
        || is_called(title)
        || path.rsplit('/').skip(1).any(|folder| is_any(folder, &folders))
}

/// The words of a name that say more than that it is an ADR's.
fn telling(stem: &str) -> Vec<&str> {
    let is_filler = |word: &&str| {
        is_any(word, &ADR_WORDS) || word.chars().all(|c| c.is_ascii_digit() || "xnymd".contains(c))
    };
    words(stem).filter(|word| !is_filler(word)).collect()
}

/// `README.fr.md` is one too.
pub fn is_index(path: &str) -> bool {
    own_stem(path).split('.').next().is_some_and(|first| is_any(first, &INDEXES))
}

/// Whether the name is like `ADR-12-debate-log`, with no topic of its own.
pub fn is_debate_log(path: &str) -> bool {
    let stem = stem(path).to_lowercase();
    stem.contains("debate") && matches!(telling(&stem)[..], ["debate"] | ["debate", "log"])
}

pub fn is_template(path: &str) -> bool {
    let stem = stem(path).to_lowercase();
    let is_template = |word: &&str| is_any(word, &TEMPLATE_WORDS);
    match serial(&stem) {
        Serial::Number(0) => telling(&stem).last().is_some_and(is_template),
        Serial::Number(_) | Serial::Date => false,
        Serial::None => {
            let telling = telling(&stem);
            path.rsplit('/').nth(1).is_some_and(|folder| is_any(folder, &["template", "templates"]))
                || matches!(telling[..], ["empty" | "blank"])
                || (telling.iter().any(is_template)
                    && telling.iter().all(|word| is_template(word) || is_any(word, &TEMPLATE_KINDS)))
                || (telling.last().is_some_and(is_template) && stem.starts_with("adr"))
        }
    }
}

/// Whether the name is usually that of an index, a licence or a log. Only its text can make such a file an ADR.
pub fn is_common_page(path: &str) -> bool {
    let stem = stem(path).to_lowercase();
    let telling = || telling(&stem);
    if stem.contains("debate") && telling().ends_with(&["debate", "log"]) {
        return true;
    }
    match serial(&stem) {
        _ if is_index(path) => !path.rsplit('/').nth(1).is_some_and(names_one_adr),
        Serial::Number(0) => matches!(telling()[..], ["index" | "readme"]),
        Serial::Number(_) | Serial::Date => false,
        Serial::None => {
            is_any(stem.split('.').next().unwrap_or_default(), &OTHER_PAGES)
                || matches!(telling()[..], ["index" | "log" | "readme" | "toc" | "nav" | "list"])
                || (stem.contains("adr") && matches!(telling()[..], [] | ["process"]) && !stem.contains('x'))
        }
    }
}

/// Whether the name has no number and is like `AUDIT_SUMMARY` or `adr-writing-guide`.
pub fn is_report(path: &str) -> bool {
    serial(stem(path)) == Serial::None
        && words(stem(path)).last().is_some_and(|word| is_any(word, &REPORT_WORDS))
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
