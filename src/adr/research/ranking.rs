//! An ADR's keywords, and the BM25 likeness of the other ADRs to it.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use rayon::prelude::*;

use crate::adr::Document;
use crate::base::Masker;
use crate::base::text::is_unspaced;

const FEWEST_KEYWORDS: usize = 3;
/// Limit: Keywords sent to a forge's search. The title's come first.
const MOST_KEYWORDS: usize = 5;
/// A word of the body becomes a fourth or fifth keyword only if it occurs this often.
const RECURRING: usize = 4;
const QUERY_TERMS: usize = 30;
/// A word in a title counts as this many in the body.
const TITLE_WEIGHT: usize = 4;
/// BM25's usual `k1` and `b`.
const SATURATION: f64 = 1.2;
const LENGTH_BIAS: f64 = 0.75;

static COMMON: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("common-words.txt").split_whitespace().collect());

pub struct Ranking {
    pub keywords: Vec<String>,
    /// One for each of the other ADRs; zero if it shares no term.
    pub scores: Vec<f64>,
}

struct Term {
    word: String,
    count: usize,
    in_title: bool,
    /// How many other ADRs have it.
    adrs: usize,
}

/// The terms of the ADR under review, in the order of their first use.
#[derive(Default)]
struct Vocabulary {
    terms: Vec<Term>,
    index: HashMap<String, usize, foldhash::fast::RandomState>,
}

pub fn rank(doc: &Document, others: &[&Document], masker: &Masker) -> Ranking {
    let mut vocabulary = Vocabulary::default();
    vocabulary.add(&masker.mask(title(doc)), true);
    vocabulary.add(&prose(doc, masker), false);
    rank_by(vocabulary, others, QUERY_TERMS)
}

/// How much each ADR has in common with a text that is no ADR, such as code.
pub fn likeness(text: &str, adrs: &[&Document]) -> Vec<f64> {
    let mut vocabulary = Vocabulary::default();
    vocabulary.add(text, false);
    rank_by(vocabulary, adrs, 2 * QUERY_TERMS).scores
}

fn rank_by(vocabulary: Vocabulary, others: &[&Document], query_terms: usize) -> Ranking {
    let counts: Vec<_> = others.par_iter().map(|other| vocabulary.count_in(other)).collect();
    let mut terms = vocabulary.terms;
    for &(term, _) in counts.iter().flatten() {
        terms[term].adrs += 1;
    }

    let total = others.len() as f64 + 1.0;
    let rarity = |term: &Term| (1.0 + (total - term.adrs as f64) / (term.adrs as f64 + 1.0)).ln();
    let weight = |term: &Term| (1.0 + (term.count as f64).ln()) * rarity(term);
    let mut best: Vec<usize> = (0..terms.len()).collect();
    best.sort_by(|&a, &b| {
        terms[b].in_title.cmp(&terms[a].in_title).then(weight(&terms[b]).total_cmp(&weight(&terms[a])))
    });

    let query: HashSet<_> = best.iter().filter(|&&term| terms[term].adrs > 0).take(query_terms).collect();
    let mean_length =
        others.iter().map(|other| other.text.len() as f64).sum::<f64>() / others.len().max(1) as f64;
    let score = |(other, counts): (&&Document, &Vec<(usize, usize)>)| {
        let damping =
            SATURATION * (1.0 - LENGTH_BIAS + LENGTH_BIAS * other.text.len() as f64 / mean_length.max(1.0));
        let shared = counts.iter().filter(|(term, _)| query.contains(term));
        shared.map(|&(term, count)| weight(&terms[term]) * count as f64 / (count as f64 + damping)).sum()
    };
    Ranking {
        keywords: keywords(best.iter().map(|&term| &terms[term])),
        scores: others.iter().zip(&counts).map(score).collect(),
    }
}

fn keywords<'a>(best: impl Iterator<Item = &'a Term>) -> Vec<String> {
    let mut keywords = Vec::new();
    for term in best {
        if keywords.len() < FEWEST_KEYWORDS || (keywords.len() < MOST_KEYWORDS && term.count >= RECURRING) {
            keywords.push(term.word.clone());
        }
    }
    keywords
}

fn title(doc: &Document) -> &str {
    doc.title.as_ref().map_or("", |title| &title.value)
}

/// The text without credentials, code blocks, front matter and the deciders' names.
fn prose(doc: &Document, masker: &Masker) -> String {
    let mut bytes = doc.text.clone().into_bytes();
    let deciders = doc.deciders.iter().map(|deciders| deciders.span.clone());
    let hidden =
        masker.spans(&doc.text).into_iter().chain(doc.verbatim.clone()).chain(doc.front_matter.clone());
    for span in hidden.chain(deciders) {
        bytes.get_mut(span).unwrap_or_default().fill(b' ');
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

impl Vocabulary {
    fn add(&mut self, text: &str, in_title: bool) {
        for_each_word(text, |word| {
            if COMMON.contains(word) {
                return;
            }
            let term = *self.index.entry(stem(word).to_owned()).or_insert(self.terms.len());
            if term == self.terms.len() {
                self.terms.push(Term { word: word.to_owned(), count: 0, in_title, adrs: 0 });
            }
            self.terms[term].count += if in_title { TITLE_WEIGHT } else { 1 };
        });
    }

    /// How often `other` has each term, in the terms' order so that sums are repeatable.
    fn count_in(&self, other: &Document) -> Vec<(usize, usize)> {
        let mut uses: Vec<usize> = Vec::new();
        for text in std::iter::repeat_n(title(other), TITLE_WEIGHT).chain([other.text.as_str()]) {
            for_each_word(text, |word| uses.extend(self.index.get(stem(word))));
        }
        uses.sort_unstable();
        uses.chunk_by(usize::eq).map(|same| (same[0], same.len())).collect()
    }
}

fn stem(word: &str) -> &str {
    word.strip_suffix('s').filter(|stem| stem.len() > 2 && !stem.ends_with('s')).unwrap_or(word)
}

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Spaced,
    Katakana,
    Unspaced,
    /// Punctuation, and hiragana, which mostly spells grammar.
    Between,
}

fn script(c: char) -> Script {
    match c {
        '\u{3040}'..='\u{309f}' => Script::Between,
        _ if !c.is_alphanumeric() => Script::Between,
        '\u{30a0}'..='\u{30ff}' => Script::Katakana,
        _ if is_unspaced(c) => Script::Unspaced,
        _ => Script::Spaced,
    }
}

/// Visits each word in lower case, and each pair of characters where words have no spaces.
/// Numbers and strings that may be ids or keys are left out.
fn for_each_word(text: &str, mut visit: impl FnMut(&str)) {
    let text = text.to_lowercase();
    let mut rest = text.as_str();
    while let Some(kind) = rest.chars().next().map(script) {
        let (word, tail) = rest.split_at(rest.find(|c| script(c) != kind).unwrap_or(rest.len()));
        rest = tail;
        if kind == Script::Unspaced {
            let ends = word.char_indices().skip(1).map(|(at, c)| at + c.len_utf8());
            word.char_indices().zip(ends).for_each(|((start, _), end)| visit(&word[start..end]));
        } else if kind != Script::Between
            && (2..=24).contains(&word.chars().count())
            && word.starts_with(char::is_alphabetic)
            && word.bytes().filter(u8::is_ascii_digit).count() <= 2
        {
            visit(word);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::fixture::password;

    fn keywords_of(text: &str) -> Vec<String> {
        rank(&Document::parse("0001-a.md", text), &[], &Masker::for_text(text)).keywords
    }

    #[test]
    fn keywords_are_the_title_then_the_commonest_subjects() {
        assert_eq!(
            keywords_of("# Use Kafka\n\nThe broker keeps orders. Brokers replay orders to a broker.\n"),
            ["kafka", "broker", "orders"]
        );
        assert_eq!(
            keywords_of("# Alpha beta gamma delta epsilon zeta\n\nZeta.\n"),
            ["zeta", "alpha", "beta", "gamma", "delta"]
        );
        assert_eq!(keywords_of("# メールの送信と認証\n"), ["メール", "送信", "認証"]);
    }

    #[test]
    fn no_part_of_a_credential_becomes_a_keyword() {
        let text = format!("# Rotate {0}\n\nThe password is `{0}`; {0}, {0}, {0}.\n", password());
        assert_eq!(keywords_of(&text), ["rotate", "password"]);
    }

    #[test]
    fn a_rare_shared_word_outweighs_a_common_one() {
        let texts = [
            "# Service for invoices\n",
            "# Service logs\n",
            "# Invoice totals\n",
            "# Service names\n",
            "# Fonts\n",
        ];
        let docs = texts.map(|text| Document::parse("0001-a.md", text));
        let scores = rank(&docs[0], &docs[1..].iter().collect::<Vec<_>>(), &Masker::default()).scores;
        assert!(scores[1] > scores[0] && scores[0] > 0.0 && scores[3] == 0.0, "{scores:?}");
    }
}
