//! Finding a reviewer's quote in a text, whatever was done to its form but not to its words.

#[cfg(test)]
mod tests;
mod tokens;

use std::collections::HashMap;
use std::ops::Range;

use tokens::{GAP, Reading};

/// Limit: The text that "..." in a quote stands for, in bytes. With more, the quote is not confirmed.
const LONGEST_GAP: usize = 600;
const MOST_PIECES: usize = 12;

/// Every place where `haystack` says `quote`, in order, in time linear in the two.
///
/// White space, case, emphasis, code marks, blockquote markers and the style of quotation marks and
/// dashes may differ. If that finds nothing, the quote may also leave out link targets and comment
/// marks, and add quotation marks or a full stop around itself. A quote without a word is nowhere.
pub fn locate(haystack: &str, quote: &str) -> Vec<Range<usize>> {
    let unwrapped = quote
        .trim()
        .trim_end_matches('.')
        .trim_matches(|c| "\"'‘’“”".contains(c))
        .trim_end_matches(['.', ',', ';']);
    [(quote, Reading::Source), (unwrapped, Reading::Source), (unwrapped, Reading::Rendered)]
        .into_iter()
        .map(|(quote, reading)| search(haystack, quote, reading))
        .find(|matches| !matches.is_empty())
        .unwrap_or_default()
}

fn search(haystack: &str, quote: &str, reading: Reading) -> Vec<Range<usize>> {
    let mut numbering: HashMap<String, usize> = HashMap::new();
    let mut wanted = Vec::new();
    tokens::for_each(&quote.replace("[...]", GAP).replace("[…]", GAP), Reading::Source, |token, _| {
        let next = numbering.len();
        wanted.push((token != GAP).then(|| *numbering.entry(token.to_owned()).or_insert(next)));
    });
    let pieces: Vec<_> = wanted.split(Option::is_none).filter(|piece| !piece.is_empty()).collect();
    if pieces.len() > MOST_PIECES || !numbering.keys().any(|token| token.contains(char::is_alphanumeric)) {
        return Vec::new();
    }
    let (mut text, mut spans) = (Vec::new(), Vec::new());
    tokens::for_each(haystack, reading, |token, span| {
        text.push(numbering.get(token).copied());
        spans.push(span);
    });
    let places = |piece: &&[Option<usize>]| {
        let ends = occurrence_ends(&text, piece).into_iter();
        ends.map(|last| spans[last + 1 - piece.len()].start..spans[last].end).collect::<Vec<_>>()
    };
    pieces.iter().map(places).reduce(|heads, tails| bridge(&heads, &tails)).unwrap_or_default()
}

/// The index of the last item of each occurrence, by Knuth, Morris and Pratt's method.
fn occurrence_ends<T: PartialEq>(text: &[T], pattern: &[T]) -> Vec<usize> {
    let advance = |borders: &[usize], mut matched: usize, item: &T| {
        while matched > 0 && pattern.get(matched) != Some(item) {
            matched = borders[matched - 1];
        }
        matched + usize::from(pattern.get(matched) == Some(item))
    };
    let mut borders = vec![0; pattern.len()];
    for at in 1..pattern.len() {
        borders[at] = advance(&borders, borders[at - 1], &pattern[at]);
    }
    let mut matched = 0;
    (0..text.len())
        .filter(|&at| {
            matched = advance(&borders, matched, &text[at]);
            matched == pattern.len()
        })
        .collect()
}

/// Joins each tail to the nearest head before it, if the gap is short enough.
fn bridge(heads: &[Range<usize>], tails: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut heads = heads.iter().peekable();
    let mut nearest = None;
    let joined = tails.iter().filter_map(|tail| {
        while let Some(head) = heads.next_if(|head| head.end <= tail.start) {
            nearest = Some(head);
        }
        nearest.filter(|head| tail.start - head.end <= LONGEST_GAP).map(|head| head.start..tail.end)
    });
    joined.collect()
}
