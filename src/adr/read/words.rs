//! The reader's vocabulary. The lists are in `words/`.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::adr::document::{Meaning, Section, Status};

/// Folded phrases, and what each stands for.
type Index<T> = std::collections::HashMap<String, T, foldhash::fast::RandomState>;

/// No listed phrase is longer, in bytes, so longer text needs no look-up.
const LONGEST_PHRASE: usize = 64;
const WORDS_IN_A_SHORT_HEADING: usize = 6;

/// The name of a field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Status,
    Date,
    /// A date that stands in if the ADR gives no plain one.
    OtherDate,
    Deciders,
    Title,
    Number,
    Supersedes,
    SupersededBy,
    Metadata,
}

const KEY_NAMES: [(&str, Key); 9] = [
    ("status", Key::Status),
    ("date", Key::Date),
    ("other-date", Key::OtherDate),
    ("deciders", Key::Deciders),
    ("title", Key::Title),
    ("number", Key::Number),
    ("supersedes", Key::Supersedes),
    ("superseded-by", Key::SupersededBy),
    ("metadata", Key::Metadata),
];

const MEANING_NAMES: [(&str, Meaning); 13] = [
    ("context", Meaning::Context),
    ("drivers", Meaning::Drivers),
    ("options", Meaning::Options),
    ("decision", Meaning::Decision),
    ("rationale", Meaning::Rationale),
    ("consequences", Meaning::Consequences),
    ("upsides", Meaning::Upsides),
    ("downsides", Meaning::Downsides),
    ("confirmation", Meaning::Confirmation),
    ("pros-and-cons", Meaning::ProsAndCons),
    ("reversibility", Meaning::Reversibility),
    ("implementation", Meaning::Implementation),
    ("references", Meaning::References),
];

const STATUS_LIST: &str = include_str!("words/statuses.txt");
const HEADING_LIST: &str = include_str!("words/headings.txt");

static KEYS: LazyLock<Index<Key>> =
    LazyLock::new(|| index(include_str!("words/labels.txt"), |name| named(&KEY_NAMES, name)));
static MONTHS: LazyLock<Index<i8>> =
    LazyLock::new(|| index(include_str!("words/months.txt"), |name| name.parse().ok()));
static STATUSES: LazyLock<Index<Status>> =
    LazyLock::new(|| index(STATUS_LIST, |row| Some(language_and_status(row)?.1)));
static HEADINGS: LazyLock<Index<Meaning>> =
    LazyLock::new(|| index(HEADING_LIST, |name| named(&MEANING_NAMES, name)));
static PATTERNS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    let patterns = entries(HEADING_LIST).filter(|(_, phrase)| phrase.contains('*'));
    patterns
        .filter_map(|(name, phrase)| {
            Some(Pattern {
                words: format!(" {} ", fold(phrase)),
                open: (phrase.starts_with('*'), phrase.ends_with('*')),
                meaning: named(&MEANING_NAMES, name)?,
            })
        })
        .collect()
});

struct Pattern {
    words: String,
    /// Whether other words may come before, and after.
    open: (bool, bool),
    meaning: Meaning,
}

fn entries(list: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows = list.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(": "));
    rows.flat_map(|(name, phrases)| phrases.split(", ").map(move |phrase| (name, phrase)))
}

/// Of two rows that list a phrase, the first has it.
fn index<T>(list: &'static str, value: impl Fn(&'static str) -> Option<T>) -> Index<T> {
    let mut index = Index::default();
    for (name, phrase) in entries(list).filter(|(_, phrase)| !phrase.contains('*')) {
        if let Some(value) = value(name) {
            index.entry(fold(phrase)).or_insert(value);
        }
    }
    index
}

fn named<T: Copy>(names: &[(&str, T)], name: &str) -> Option<T> {
    names.iter().find(|(known, _)| *known == name).map(|(_, value)| *value)
}

fn language_and_status(row: &str) -> Option<(&str, Status)> {
    let (language, name) = row.split_once(' ')?;
    Some((language, Status::ALL.into_iter().find(|status| status.name() == name)?))
}

/// Lower-case words without accents, one space apart.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    text.chars().for_each(|c| push_folded(&mut folded, c));
    folded.truncate(folded.trim_end().len());
    folded
}

#[inline]
fn push_folded(folded: &mut String, c: char) {
    if c.is_ascii_alphanumeric() { folded.push(c.to_ascii_lowercase()) } else { push_other(folded, c) }
}

fn push_other(folded: &mut String, c: char) {
    if c == '&' && folded.ends_with(' ') {
        folded.push_str("and");
    } else if !c.is_ascii() && c.is_alphanumeric() && !is_accent(c) {
        folded.extend(c.to_lowercase().map(unaccented));
    } else if !folded.is_empty() && !folded.ends_with(' ') && !is_accent(c) {
        folded.push(' ');
    }
}

fn is_accent(c: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&c)
}

fn unaccented(c: char) -> char {
    match c {
        'à'..='å' | 'ą' => 'a',
        'ç' | 'ć' | 'č' => 'c',
        'è'..='ë' | 'ę' | 'ě' => 'e',
        'ì'..='ï' => 'i',
        'ñ' | 'ń' => 'n',
        'ò'..='ö' => 'o',
        'ř' => 'r',
        'ś' | 'š' => 's',
        'ù'..='ü' | 'ů' => 'u',
        'ź' | 'ż' | 'ž' => 'z',
        'ё' => 'е',
        'й' => 'и',
        _ => c,
    }
}

/// The longest listed phrase that `text` begins with, and its length there.
fn leading<T: Copy>(index: &Index<T>, text: &str) -> Option<(T, usize)> {
    let (mut folded, mut found, mut words) = (String::with_capacity(LONGEST_PHRASE), None, 0);
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next().filter(|(at, _)| *at < LONGEST_PHRASE && words < 3) {
        let is_letter = c.is_alphanumeric() || is_accent(c);
        if !is_letter && (at == 0 || !matches!(c, ' ' | '\u{a0}' | '-' | '_' | '*')) {
            break;
        }
        push_folded(&mut folded, c);
        // East Asian text puts no space between a word and the Latin letters or digits after it.
        let goes_on = |&(_, next): &(usize, char)| {
            is_accent(next) || (next.is_alphanumeric() && !(c >= '\u{3000}' && next.is_ascii()))
        };
        if is_letter && !chars.peek().is_some_and(goes_on) {
            words += 1;
            found = index.get(&folded).map(|value| (*value, at + c.len_utf8())).or(found);
        }
    }
    found
}

pub fn key(label: &str) -> Option<Key> {
    if label.len() > LONGEST_PHRASE { None } else { KEYS.get(&fold(label)).copied() }
}

/// Whether a line is the heading or label of the ADR's own changelog.
pub fn names_a_history(line: &str) -> bool {
    static NAMES: LazyLock<Index<()>> =
        LazyLock::new(|| index(HEADING_LIST, |name| (name == "history").then_some(())));
    line.len() <= LONGEST_PHRASE && NAMES.contains_key(unnumbered(&fold(line)))
}

/// False only if no word for a supersession is in the text, which is quicker to learn than where one is.
pub fn may_supersede(text: &str) -> bool {
    static SEARCH: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        let phrases = KEYS.iter().filter(|(_, key)| matches!(key, Key::Supersedes | Key::SupersededBy));
        let first_words =
            phrases.filter_map(|(phrase, _)| phrase.split(' ').next()).filter(|it| it.is_ascii());
        AhoCorasick::builder().ascii_case_insensitive(true).build(first_words).ok()
    });
    !text.is_ascii() || SEARCH.as_ref().is_none_or(|search| search.is_match(text))
}

pub fn leading_key(text: &str) -> Option<(Key, usize)> {
    leading(&KEYS, text)
}

pub fn leading_status(text: &str) -> Option<(Status, usize)> {
    leading(&STATUSES, text)
}

pub fn month(word: &str) -> Option<i8> {
    MONTHS.get(&fold(word)).copied()
}

/// The word for `status` in the language of the word `like`, and in its gender where that shows.
///
/// Where two languages share that word, the ADR's headings decide.
pub fn status_word(status: Status, like: &str, headings: &[Section]) -> Option<&'static str> {
    let folded = fold(like);
    let listing = entries(STATUS_LIST).filter(|(_, word)| fold(word) == folded);
    let languages: Vec<_> = listing.filter_map(|(row, _)| Some(language_and_status(row)?.0)).collect();
    let is_shown = |language: &&&str| {
        let mut clues =
            entries(STATUS_LIST).filter(|(row, _)| row.strip_suffix(" headings") == Some(**language));
        clues.any(|(_, clue)| headings.iter().any(|section| fold(&section.heading.value) == fold(clue)))
    };
    let language = *languages.iter().find(is_shown).or(languages.first()).unwrap_or(&"en");

    let mut words =
        entries(STATUS_LIST).filter(|(row, _)| language_and_status(row) == Some((language, status)));
    let (_, usual) = words.next()?;
    let like = like.to_lowercase();
    let agrees =
        |word: &&str| ["a", "ée"].iter().any(|ending| like.ends_with(ending) && word.ends_with(ending));
    Some(words.next().map(|(_, word)| word).filter(agrees).unwrap_or(usual))
}

/// The meaning of a heading that is listed word for word.
pub fn exact_meaning(heading: &str) -> Option<Meaning> {
    if heading.len() > 2 * LONGEST_PHRASE { None } else { listed_meaning(unnumbered(&fold(heading))) }
}

fn listed_meaning(folded: &str) -> Option<Meaning> {
    HEADINGS.get(folded).copied().or_else(|| match KEYS.get(folded)? {
        // As headings, these two more often introduce a design's data or state.
        _ if matches!(folded, "data" | "state") => None,
        Key::Status => Some(Meaning::Status),
        Key::Date => Some(Meaning::Date),
        Key::Deciders => Some(Meaning::Deciders),
        _ => None,
    })
}

pub fn meaning(heading: &str) -> Option<Meaning> {
    if let Some(meaning) = exact_meaning(heading) {
        return Some(meaning);
    }
    // "Assessment - Considered Options", but not "Option 2 - Pros and Cons".
    if let Some((before, after)) = heading.split_once(" - ")
        && after.contains(' ')
        && !before.contains(' ')
        && let Some(meaning) = exact_meaning(after)
    {
        return Some(meaning);
    }
    // "Decision: use queues", "Consequences (expected)", "背景 / Context".
    let lead = heading.split([':', '：', '(', '（', '/', '—', '–']).next()?.split(" - ").next()?;
    if lead.len() > 2 * LONGEST_PHRASE {
        return None;
    }
    let folded = fold(lead);
    let words = unnumbered(&folded);
    match listed_meaning(words) {
        // "Alternative: poll" is one option, not the list of them.
        Some(Meaning::Options) if matches!(words, "alternative" | "alternativ") => None,
        Some(meaning) => Some(meaning),
        None if words.split(' ').count() > WORDS_IN_A_SHORT_HEADING => None,
        None => {
            let padded = format!(" {words} ");
            let fits = |pattern: &&Pattern| match pattern.open {
                (true, true) => padded.contains(&pattern.words),
                (true, false) => padded.ends_with(&pattern.words),
                (false, _) => padded.starts_with(&pattern.words),
            };
            PATTERNS.iter().find(fits).map(|pattern| pattern.meaning)
        }
    }
}

fn unnumbered(folded: &str) -> &str {
    let words = folded.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
    match words.split_once(' ') {
        Some((first, rest)) if first.chars().all(|c| "ivx一二三四五六七八九十".contains(c)) => rest,
        _ => words,
    }
}
