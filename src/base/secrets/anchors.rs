//! Finds many short words in a text, in either ASCII case.
//!
//! There are too many of them for Aho-Corasick's vector search, and its automaton takes twice as long as this,
//! since each of its steps waits for the one before.

use std::cmp::Reverse;
use std::ops::Range;

/// How many of a word's first bytes are looked up before the rest is compared.
const OPENING: usize = 3;
const GROUPS: usize = u64::BITS as usize;

pub struct Anchors<T> {
    /// Sorted, so that the words of a group begin alike.
    words: Vec<(&'static str, T)>,
    group_size: usize,
    /// For each place in the opening and each byte, a bit for each group with a word that allows it there.
    allowed: [[u64; 256]; OPENING],
}

impl<T> Anchors<T> {
    /// No word may be empty.
    pub fn new(mut words: Vec<(&'static str, T)>) -> Self {
        words.sort_by_cached_key(|(word, _)| word.to_ascii_lowercase());
        let group_size = words.len().div_ceil(GROUPS).max(1);
        let mut allowed = [[0; 256]; OPENING];
        for (index, (word, _)) in words.iter().enumerate() {
            for (place, groups) in allowed.iter_mut().enumerate() {
                let fits =
                    |byte: &u8| word.as_bytes().get(place).is_none_or(|own| own.eq_ignore_ascii_case(byte));
                for byte in (0..=u8::MAX).filter(fits) {
                    groups[usize::from(byte)] |= 1 << (index / group_size);
                }
            }
        }
        Self { words, group_size, allowed }
    }

    /// The leftmost words that do not overlap, and of those at one place the longest.
    pub fn find_all<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Range<usize>, &'a T)> {
        let text = text.as_bytes();
        let mut from = 0;
        std::iter::from_fn(move || {
            while from < text.len() {
                let passed = text[from..].windows(OPENING).position(|opening| self.groups(opening) != 0);
                // The last bytes are too few for a window, but may hold a short word.
                let start = passed.map_or(from.max(text.len().saturating_sub(OPENING - 1)), |n| from + n);
                from = start + 1;
                if let Some((word, value)) = self.longest_at(&text[start..]) {
                    from = start + word.len();
                    return Some((start..from, value));
                }
            }
            None
        })
    }

    fn groups(&self, text: &[u8]) -> u64 {
        self.allowed
            .iter()
            .zip(text)
            .fold(u64::MAX, |groups, (allowed, &byte)| groups & allowed[usize::from(byte)])
    }

    fn longest_at(&self, text: &[u8]) -> Option<&(&'static str, T)> {
        let groups = self.groups(text);
        let (first, end) = (groups.trailing_zeros() as usize, GROUPS - groups.leading_zeros() as usize);
        let candidates = self.words.iter().take(end * self.group_size).skip(first * self.group_size);
        let is_here =
            |word: &str| text.get(..word.len()).is_some_and(|own| own.eq_ignore_ascii_case(word.as_bytes()));
        candidates.filter(|(word, _)| is_here(word)).min_by_key(|(word, _)| Reverse(word.len()))
    }
}

#[cfg(test)]
mod tests {
    use aho_corasick::{AhoCorasick, MatchKind};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn finds_what_aho_corasick_finds(
            words in proptest::collection::vec("@|[abcAé]{2,6}", 1..150),
            text in "[abcABé@ ]{0,60}",
        ) {
            let mut builder = AhoCorasick::builder();
            let reference = builder.ascii_case_insensitive(true).match_kind(MatchKind::LeftmostLongest).build(&words)?;
            let expected: Vec<_> = reference.find_iter(&text).map(|at| (at.range(), at.pattern().as_usize())).collect();
            let anchors = super::Anchors::new(words.into_iter().map(|word| &*word.leak()).zip(0..).collect());
            let found: Vec<_> = anchors.find_all(&text).map(|(span, index)| (span, *index)).collect();
            prop_assert_eq!(found, expected);
        }
    }
}
