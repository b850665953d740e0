//! Comparing names that are worded a little differently.

use std::collections::BTreeSet;

const FILLERS: [&str; 24] = [
    "a", "an", "and", "as", "at", "be", "by", "for", "from", "in", "is", "it", "of", "on", "option", "or",
    "our", "the", "to", "use", "using", "we", "will", "with",
];

/// Letters by which two forms of one word are taken to agree.
const STEM: usize = 5;

/// The stems of the words that carry a text's meaning.
#[derive(Debug, PartialEq, Eq)]
pub struct Words(BTreeSet<String>);

impl Words {
    pub fn of(text: &str) -> Self {
        let text = text.to_lowercase();
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !FILLERS.contains(word));
        Self(words.flat_map(stems).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn shared_with(&self, other: &Self) -> usize {
        self.0.intersection(&other.0).count()
    }

    pub fn are_all_in(&self, other: &Self) -> bool {
        !self.0.is_empty() && self.0.is_subset(&other.0)
    }
}

fn stems(word: &str) -> Vec<String> {
    if word.chars().any(is_unspaced) {
        return word.chars().map(String::from).collect();
    }
    let root = ["ing", "ies", "es", "ed", "s", "e", "y"].iter().find_map(|ending| word.strip_suffix(ending));
    let root = root.filter(|root| root.len() >= 3).unwrap_or(word);
    if root.is_empty() { Vec::new() } else { vec![root.chars().take(STEM).collect()] }
}

/// Chinese and Japanese put no spaces between words.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// The number of words in a text, counted no further than `limit`.
pub fn word_count(text: &str, limit: usize) -> usize {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '/').filter(|word| !word.is_empty());
    let counts = words.take(limit).map(|word| (word.chars().filter(|&c| is_unspaced(c)).count() / 2).max(1));
    counts.sum::<usize>().min(limit)
}
