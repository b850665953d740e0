//! Comparing names that are worded a little differently.

const FILLERS: [&str; 24] = [
    "a", "an", "and", "as", "at", "be", "by", "for", "from", "in", "is", "it", "of", "on", "option", "or",
    "our", "the", "to", "use", "using", "we", "will", "with",
];

/// Letters by which two forms of one word are taken to agree.
const STEM: usize = 5;

/// Padded with `\0`.
type Stem = [char; STEM];

/// The stems of the words that carry a text's meaning, sorted and each once.
#[derive(Debug, PartialEq, Eq)]
pub struct Words(Vec<Stem>);

impl Words {
    pub fn of(text: &str) -> Self {
        let text = text.to_lowercase();
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !FILLERS.contains(word));
        let mut stems = Vec::new();
        for word in words.filter(|word| !word.is_empty()) {
            if word.chars().any(is_unspaced) {
                stems.extend(word.chars().map(|c| stem([c].into_iter())));
            } else {
                stems.push(stem(root(word).chars()));
            }
        }
        stems.sort_unstable();
        stems.dedup();
        Self(stems)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn shared_with(&self, other: &Self) -> usize {
        self.0.iter().filter(|stem| other.0.binary_search(stem).is_ok()).count()
    }

    pub fn are_all_in(&self, other: &Self) -> bool {
        !self.0.is_empty() && self.len() <= other.len() && self.shared_with(other) == self.len()
    }
}

fn root(word: &str) -> &str {
    let root = ["ing", "ies", "es", "ed", "s", "e", "y"].iter().find_map(|ending| word.strip_suffix(ending));
    root.filter(|root| root.len() >= 3).unwrap_or(word)
}

fn stem(mut letters: impl Iterator<Item = char>) -> Stem {
    std::array::from_fn(|_| letters.next().unwrap_or_default())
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

/// As [`word_count`] without a limit, but faster on a long text.
pub fn total_words(text: &str) -> usize {
    if text.is_ascii() {
        return ascii_words(text.as_bytes());
    }
    let count = |line: &str| {
        if line.is_ascii() { ascii_words(line.as_bytes()) } else { word_count(line, usize::MAX) }
    };
    text.lines().map(count).sum()
}

/// Free of branches, and summed in bytes, so that the compiler can use vector instructions.
fn ascii_words(text: &[u8]) -> usize {
    let in_word = |byte: u8| (byte | 0x20).is_ascii_lowercase() | (b'/'..=b'9').contains(&byte);
    let Some((&first, rest)) = text.split_first() else { return 0 };
    let starts = text.chunks(128).zip(rest.chunks(128)).map(|(before, here)| {
        before.iter().zip(here).map(|(&before, &here)| u8::from(!in_word(before) & in_word(here))).sum::<u8>()
    });
    usize::from(in_word(first)) + starts.map(usize::from).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn both_counts_agree(text in "[\\x00-\\x7f]{0,400}([a-cé語— /\n]{0,40})?") {
            prop_assert_eq!(super::total_words(&text), super::word_count(&text, usize::MAX));
        }
    }
}
