//! Which decisions bear on some files, as far as code can tell, and why.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;

use crate::adr::{self, Document, declared_scope};
use crate::base::patterns::Patterns;
use crate::base::text::clip;
use crate::base::{file_name, folder_of};

/// Limit: ADRs selected because they cite a file's folder, name or symbol. The best are kept.
const MOST_BY_HINTS: usize = 8;
/// Limit: ADRs selected because their words are like the code's. The best are kept.
const MOST_BY_WORDS: usize = 3;
/// About three telling words in common.
const LEAST_LIKENESS: f64 = 1.5;
/// A file that cites more ADRs is an index, and its unchanged lines say nothing of the change.
const MOST_CITED_BY_A_FILE: usize = 8;
/// Of one file's changed lines, for the likeness of their words.
const WORDS_BYTES: usize = 32_000;
/// What code calls an ADR that has no prefix of its own.
const ADR_WORDS: [&str; 5] = ["adr", "adrs", "madr", "decision", "decisions"];

static NUMBERED: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"([A-Za-z]{2,12})[-_ /#]{0,2}([0-9]{1,9})").ok());

pub struct Touched<'a> {
    pub path: &'a str,
    /// The whole file.
    pub text: &'a str,
    /// The lines that change.
    pub lines: String,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reason {
    Scope(String),
    CitedIn(String),
    Path(String),
    /// A folder, a pattern or a bare name.
    Place(String),
    Symbol(String),
    Words,
}

/// How much a reason says, the most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Declared,
    Cited,
    Hint,
    Guess,
}

impl Reason {
    pub fn strength(&self) -> Strength {
        match self {
            Self::Scope(_) => Strength::Declared,
            Self::CitedIn(_) | Self::Path(_) => Strength::Cited,
            Self::Place(_) | Self::Symbol(_) => Strength::Hint,
            Self::Words => Strength::Guess,
        }
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Scope(pattern) => write!(f, "its scope has {pattern}"),
            Self::CitedIn(path) => write!(f, "{path} cites it"),
            Self::Path(cited) | Self::Place(cited) | Self::Symbol(cited) => write!(f, "it cites {cited}"),
            Self::Words => f.write_str("its words are like the code's"),
        }
    }
}

/// The places in `adrs` of those selected, the surest first, each with its best reasons.
pub fn select(adrs: &[&Document], files: &[Touched]) -> Vec<(usize, Vec<Reason>)> {
    let index = Index::of(files);
    let (mut found, patterns): (Vec<_>, Vec<_>) =
        adrs.par_iter().map(|doc| (index.reasons(doc), patterns_in(doc))).unzip();
    // Many ADRs have the same pattern, which is slow to compile.
    let distinct: HashSet<_> = patterns.iter().flatten().map(|(pattern, _)| pattern).collect();
    let fits = |pattern: &&String| {
        let compiled = Patterns::new(std::slice::from_ref(pattern));
        files.iter().any(|file| compiled.matches(file.path))
    };
    let fitting: HashSet<_> = distinct.into_par_iter().filter(fits).collect();
    let mut shared_by = HashMap::<Reason, usize>::new();
    for (reasons, patterns) in found.iter_mut().zip(&patterns) {
        reasons.extend(patterns.iter().filter(|it| fitting.contains(&it.0)).map(|it| it.1.clone()));
        reasons.sort();
        reasons.dedup();
        reasons.iter().for_each(|reason| *shared_by.entry(reason.clone()).or_default() += 1);
    }

    let likeness = adr::research::likeness(&words(files), adrs);
    let best = likeness.iter().copied().fold(LEAST_LIKENESS, f64::max);
    let too_common = (adrs.len() / 6).max(4);
    let mut ranked = Vec::new();
    for (at, mut reasons) in found.into_iter().enumerate() {
        reasons.retain(|it| it.strength() < Strength::Hint || shared_by[it] <= too_common);
        reasons.sort_by_key(|it| (it.strength(), shared_by[it]));
        reasons.truncate(3);
        let rarity: f64 = reasons.iter().map(|it| 1.0 / shared_by[it] as f64).sum();
        if reasons.is_empty() && likeness[at] >= LEAST_LIKENESS.max(best * 0.6) {
            reasons.push(Reason::Words);
        }
        let strength = reasons.first().map(Reason::strength);
        ranked.extend(strength.map(|strength| (strength, rarity / 3.0 + likeness[at] / best, at, reasons)));
    }
    ranked.sort_by(|one, other| one.0.cmp(&other.0).then(other.1.total_cmp(&one.1)));
    let most = |strength| match strength {
        Strength::Declared | Strength::Cited => usize::MAX,
        Strength::Hint => MOST_BY_HINTS,
        Strength::Guess => MOST_BY_WORDS,
    };
    let kept =
        ranked.chunk_by(|one, other| one.0 == other.0).flat_map(|same| same.iter().take(most(same[0].0)));
    kept.map(|(_, _, at, reasons)| (*at, reasons.clone())).collect()
}

/// What an ADR might say of the files, and what they say of ADRs.
#[derive(Default)]
struct Index<'a> {
    paths: HashSet<&'a str>,
    names: HashSet<&'a str>,
    folders: HashSet<&'a str>,
    symbols: HashSet<&'a str>,
    /// The file that cites each, by its prefix in lower case and its number.
    cited: HashMap<(String, u64), &'a str>,
}

impl<'a> Index<'a> {
    fn of(files: &'a [Touched]) -> Self {
        let mut index = Self::default();
        for Touched { path, text, lines } in files {
            index.paths.insert(path);
            index.names.insert(file_name(path));
            let folders = std::iter::successors(Some(folder_of(path)), |it| Some(folder_of(it)));
            index.folders.extend(folders.take_while(|it| !it.is_empty()));
            index.symbols.extend(symbols(lines));
            let mut cited = numbers(text);
            if cited.iter().filter(|(prefix, _)| prefix == ADR_WORDS[0]).count() > MOST_CITED_BY_A_FILE {
                cited = numbers(lines);
            }
            index.cited.extend(cited.into_iter().map(|key| (key, *path)));
        }
        index
    }

    fn reasons(&self, doc: &Document) -> Vec<Reason> {
        let label = adr::label(&doc.path).and_then(|label| numbers(label).pop_last());
        let key = label.or_else(|| Some((ADR_WORDS[0].to_owned(), doc.number?)));
        let cited_in = key.and_then(|key| self.cited.get(&key)).map(|path| Reason::CitedIn((*path).into()));
        let code = doc.code_spans.iter().flat_map(|code| symbols(&code.value));
        let code = code.filter(|it| self.symbols.contains(it)).map(|it| Reason::Symbol(it.into()));
        let words = doc.text.split(|c: char| !(c.is_alphanumeric() || "/._-@".contains(c)));
        let places = words.filter(|word| word.contains(['/', '.'])).filter_map(|word| self.place(word));
        cited_in.into_iter().chain(code).chain(places).collect()
    }

    fn place(&self, word: &str) -> Option<Reason> {
        let word = word.trim_end_matches('.').trim_start_matches("../").trim_start_matches("./");
        let path = word.trim_matches('/');
        match () {
            () if self.paths.contains(path) && path.contains('/') => Some(Reason::Path(path.into())),
            () if self.folders.contains(path) => Some(Reason::Place(format!("{path}/"))),
            // Written from a folder other than the root.
            () if self.names.contains(file_name(path)) => {
                let is_end = self.paths.iter().any(|it| std::path::Path::new(it).ends_with(path));
                is_end.then(|| Reason::Place(path.into()))
            }
            () => None,
        }
    }
}

/// Those that it declares, and those that it cites, each with the reason that a match would be.
fn patterns_in(doc: &Document) -> Vec<(String, Reason)> {
    let is_pattern = |code: &&str| code.contains("*.") || code.contains("/*");
    let code = doc.code_spans.iter().map(|code| code.value.trim()).filter(is_pattern);
    let cited = code.filter(|it| !it.contains(' ') && it.contains(char::is_alphanumeric));
    let declared = declared_scope(doc).into_iter().map(|it| (it.clone(), Reason::Scope(it)));
    declared.chain(cited.map(|it| (it.to_owned(), Reason::Place(it.into())))).collect()
}

/// The names in `code` that are no plain words.
fn symbols(code: &str) -> impl Iterator<Item = &str> {
    let is_telling = |name: &&str| {
        let has_hump =
            name.as_bytes().windows(2).any(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
        (5..=80).contains(&name.len()) && (has_hump || name.trim_matches('_').contains('_'))
    };
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(is_telling)
}

/// What may name an ADR, such as `ADR-0007`, `adr/0007` or `ARCH-005`.
fn numbers(text: &str) -> BTreeSet<(String, u64)> {
    let named = NUMBERED.iter().flat_map(|it| it.captures_iter(text)).filter_map(|found| {
        let prefix = found[1].to_lowercase();
        let prefix = if ADR_WORDS.contains(&&*prefix) { ADR_WORDS[0].to_owned() } else { prefix };
        Some((prefix, found[2].parse().ok()?))
    });
    named.collect()
}

/// The paths and the changed lines, with each name taken apart into its words.
fn words(files: &[Touched]) -> String {
    let mut words = String::new();
    for Touched { path, lines, .. } in files {
        for c in format!("{path} {path} {}\n", clip(lines, WORDS_BYTES)).chars() {
            words.extend((c.is_uppercase() && words.ends_with(char::is_lowercase)).then_some(' '));
            words.push(c);
        }
    }
    words
}
