//! Masking values wherever they recur.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use serde_json::Value;

use super::{MASK, absorb, find};

/// A shorter value is masked only as a whole word, lest it eat into other words.
const DISTINCTIVE_LENGTH: usize = 10;
/// Masking shortens a line, which can bring a further value within reach of its name.
const MOST_PASSES: usize = 8;

/// Remembers the credentials of some texts, so that they stay masked when another text repeats them.
#[derive(Clone, Default)]
pub struct Masker {
    values: BTreeSet<String>,
    searcher: Option<AhoCorasick>,
}

impl Masker {
    pub fn for_text(text: &str) -> Self {
        let mut masker = Self::default();
        masker.learn(text);
        masker
    }

    /// For values that are known to be secret, whatever they look like.
    pub fn for_values<'a>(values: impl Iterator<Item = &'a str>) -> Self {
        let mut masker = Self::default();
        masker.remember(values);
        masker
    }

    pub fn learn(&mut self, text: &str) {
        self.remember(find(text).into_iter().map(|secret| &text[secret.span]));
    }

    /// Where `text` holds a remembered value or a credential of its own; sorted, not overlapping.
    pub fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans: Vec<_> = find(text).into_iter().map(|secret| secret.span).collect();
        let mut own = Self::default();
        let values: BTreeSet<_> = spans.iter().map(|span| &text[span.clone()]).filter(is_telling).collect();
        // A masker is often asked about the very text that it was made for.
        if !values.iter().copied().eq(&self.values) {
            own.remember(values.into_iter());
        }
        spans.extend(self.recurrences(text).chain(own.recurrences(text)));
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, kept| absorb(kept, next));
        spans
    }

    /// `text` with its [`spans`](Self::spans) masked. Every line keeps its number.
    pub fn mask(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for _ in 0..MOST_PASSES {
            let spans = self.spans(&text);
            if spans.is_empty() {
                break;
            }
            let mut masked = String::with_capacity(text.len());
            let mut copied = 0;
            for span in spans {
                masked.push_str(&text[copied..span.start]);
                masked.push_str(MASK);
                copied = span.end;
            }
            text = masked + &text[copied..];
        }
        text
    }

    pub fn mask_strings(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.mask(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_strings(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.mask_strings(field)),
            _ => {}
        }
    }

    fn remember<'a>(&mut self, values: impl Iterator<Item = &'a str>) {
        let known = self.values.len();
        self.values.extend(values.filter(is_telling).map(str::to_owned));
        if self.values.len() > known {
            self.searcher =
                AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&self.values).ok();
        }
    }

    fn recurrences<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let hits = self.searcher.iter().flat_map(move |searcher| searcher.find_iter(text));
        hits.map(|hit| hit.range()).filter(|span| {
            span.len() >= DISTINCTIVE_LENGTH
                || !(text[..span.start].ends_with(|c: char| c.is_ascii_alphanumeric())
                    || text[span.end..].starts_with(|c: char| c.is_ascii_alphanumeric()))
        })
    }
}

/// The last line of a key may be two or three letters, which are no secret elsewhere.
fn is_telling(value: &&str) -> bool {
    value.len() > 3 && !MASK.contains(value)
}

/// Shows a count, so that no log gets the values.
impl fmt::Debug for Masker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Masker").field("values", &self.values.len()).finish()
    }
}
