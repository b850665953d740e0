//! Differences between versions of a text, line by line.

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, TextDiff, capture_diff_slices};

/// Replaces `remove` lines, from the zero-based line `at` of the old text, with `insert`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hunk {
    pub at: usize,
    pub remove: usize,
    pub insert: String,
}

pub fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// Each run of letters, each run of digits and each other character, with its offset.
pub fn tokens(text: &str) -> Vec<(usize, &str)> {
    let joins = |one: char, other: char| {
        (one.is_alphabetic() && other.is_alphabetic()) || (one.is_numeric() && other.is_numeric())
    };
    let chars: Vec<_> = text.char_indices().collect();
    let runs = chars.chunk_by(|one, other| joins(one.1, other.1));
    let starts: Vec<_> = runs.filter_map(|run| run.first()).map(|it| it.0).chain([text.len()]).collect();
    starts.windows(2).map(|pair| (pair[0], &text[pair[0]..pair[1]])).collect()
}

pub fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let (old, new) = (lines(old), lines(new));
    let mut hunks: Vec<Hunk> = Vec::new();
    // Counted here, since an insertion's own old index is not always where the last change ended.
    let mut at = 0;
    for change in capture_diff_slices(Algorithm::Patience, &old, &new) {
        let (tag, removed, inserted) = change.as_tag_tuple();
        if tag != DiffTag::Equal {
            hunks.push(Hunk { at, remove: removed.len(), insert: new[inserted].concat() });
        }
        at += removed.len();
    }
    hunks
}

/// `None` if the hunks do not fit the text.
pub fn patched(old: &str, hunks: &[Hunk]) -> Option<String> {
    let old = lines(old);
    let mut new = String::new();
    let mut next = 0;
    for hunk in hunks {
        new.extend(old.get(next..hunk.at)?.iter().copied());
        new.push_str(&hunk.insert);
        next = hunk.at.checked_add(hunk.remove)?;
    }
    new.extend(old.get(next..)?.iter().copied());
    Some(new)
}

/// The byte ranges of `text` that differ from `other`. What only `other` has gives an empty range.
pub fn changed_ranges(text: &str, other: &str) -> Vec<std::ops::Range<usize>> {
    let starts = line_starts(text);
    hunks(text, other).iter().map(|hunk| starts[hunk.at]..starts[hunk.at + hunk.remove]).collect()
}

/// Where each line starts, and then where the text ends.
pub fn line_starts(text: &str) -> Vec<usize> {
    let ends = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

pub fn unified_diff(old: &str, new: &str) -> String {
    TextDiff::from_lines(old, new).unified_diff().context_radius(2).missing_newline_hint(false).to_string()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn hunks_lead_from_the_old_text_to_the_new(old in "[abé\n]{0,40}", new in "[abé\n]{0,40}") {
            prop_assert_eq!(patched(&old, &hunks(&old, &new)), Some(new));
        }
    }

    #[test]
    fn hunks_beyond_the_text_do_not_fit() {
        assert_eq!(patched("one\n", &[Hunk { at: 1, remove: 1, insert: String::new() }]), None);
        assert_eq!(patched("one\n", &[Hunk { at: 1, remove: usize::MAX, insert: String::new() }]), None);
    }
}
