//! The words that an amendment changes, and whether one reviewer may judge them.

use std::ops::Range;
use std::time::{Duration, Instant};

use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::adr::Document;
use crate::adr::rules::Prose;
use crate::base::diff::tokens;
use crate::base::text::summary;

/// Limit: Words and marks that an editorial amendment changes. With more, all six reviewers judge it.
const MOST_TOKENS: usize = 120;
/// Limit: Places that such an amendment changes. The same.
const MOST_CHANGES: usize = 30;
const CONTEXT_TOKENS: usize = 8;
const PASSAGE_BYTES: usize = 1200;

const FIGURES: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred \
    hundreds thousand thousands million millions billion billions dozen half quarter once twice single double triple \
    first second third last percent millisecond milliseconds seconds minute minutes hour hours day days week weeks \
    month months year years hourly daily weekly monthly yearly least most more less fewer minimum maximum";
const SIGNS: &str = "<>≤≥=≠%$€£¥+±×~!";
const NEGATIONS: &str = "no not never none nor neither nothing nobody nowhere cannot without unless except \
    hardly rarely seldom non";
const NEGATING_PREFIXES: [&str; 9] = ["un", "in", "im", "ir", "il", "non", "dis", "de", "a"];
const OBLIGATIONS: &str = "must shall should may might can could will would ought need needs require requires \
    required mandatory optional optionally recommended recommend allow allows allowed permit permits permitted \
    forbid forbids forbidden prohibit prohibits prohibited always only all every each any";

/// One place where the texts differ, with the words around it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Change {
    pub change: usize,
    pub before: String,
    pub after: String,
}

/// The changes, or what code finds in them that only the debate may judge.
pub fn editorial_changes(before: &Document, after: &Document) -> Result<Vec<Change>, &'static str> {
    let standing = |doc: &Document| {
        let statuses: Vec<_> = doc.status_statements.iter().map(|it| it.value).collect();
        (statuses, Vec::from_iter(doc.supersedes.iter().chain(&doc.superseded_by).map(|it| it.value.number)))
    };
    let code = |doc: &Document| -> Vec<String> {
        let blocks = doc.verbatim.iter().filter_map(|span| doc.text.get(span.clone()));
        doc.code_spans.iter().map(|it| it.value.as_str()).chain(blocks).map(str::to_owned).collect()
    };
    let metadata = |doc: &Document| -> Vec<String> {
        let lines = doc.front_matter.clone().and_then(|span| doc.text.get(span)).unwrap_or_default().lines();
        lines.filter(|line| !line.starts_with("title")).map(|line| line.trim_end().to_owned()).collect()
    };
    if standing(before) != standing(after) {
        return Err("the status");
    } else if code(before) != code(after) {
        return Err("code");
    } else if metadata(before) != metadata(after) {
        return Err("the front matter");
    }

    let (old, new) = (Words::of(&before.text), Words::of(&after.text));
    // Past the deadline the difference comes out too large, and never too small.
    let deadline = Some(Instant::now() + Duration::from_secs(5));
    let edits = capture_diff_slices_deadline(Algorithm::Myers, &old.words, &new.words, deadline);
    let edits: Vec<_> =
        edits.iter().map(|it| it.as_tag_tuple()).filter(|it| it.0 != DiffTag::Equal).collect();
    if edits.len() > MOST_CHANGES
        || edits.iter().map(|it| it.1.len() + it.2.len()).sum::<usize>() > MOST_TOKENS
    {
        return Err("too many words");
    }
    let is_english = Prose::new(before).is_english();
    for (_, out, put) in &edits {
        let (was, is) = (&old.words[out.clone()], &new.words[put.clone()]);
        if let Some(guarded) = old.guarded(out).or_else(|| new.guarded(put)) {
            return Err(guarded);
        } else if was.iter().any(|was| is.iter().any(|is| negates(was, is) || negates(is, was))) {
            return Err("a negation");
        } else if !is_english && !is_respelling(was, is) {
            return Err("words in a language whose negations code does not know");
        }
    }
    let change = |((_, out, put), change): (&(DiffTag, Range<usize>, Range<usize>), usize)| Change {
        change,
        before: old.around(out),
        after: new.around(put),
    };
    Ok(edits.iter().zip(1..).map(change).collect())
}

/// A text's words and marks, without its white space.
struct Words<'a> {
    text: &'a str,
    starts: Vec<usize>,
    words: Vec<&'a str>,
}

impl<'a> Words<'a> {
    fn of(text: &'a str) -> Self {
        let (starts, words) = tokens(text).into_iter().filter(|(_, it)| !it.trim().is_empty()).unzip();
        Self { text, starts, words }
    }

    fn guarded(&self, range: &Range<usize>) -> Option<&'static str> {
        let has = |list: &str, word: &str| list.split(' ').any(|it| it.eq_ignore_ascii_case(word));
        let is_number = |at: usize| self.words.get(at).is_some_and(|it| it.starts_with(char::is_numeric));
        let touches_next =
            |at: usize| self.starts.get(at + 1) == Some(&(self.starts[at] + self.words[at].len()));
        range.clone().find_map(|at| {
            let word = self.words[at];
            let is_word = word.starts_with(char::is_alphabetic);
            // A unit follows its figure, and a sign or a point stands right before digits.
            let is_of_figure =
                (is_word && at > 0 && is_number(at - 1)) || (is_number(at + 1) && touches_next(at));
            let is_contraction =
                |at: usize| matches!(self.words.get(at..at + 2), Some(["'" | "’", "t" | "T"]));
            if is_number(at) || is_of_figure || has(FIGURES, word) || (!is_word && SIGNS.contains(word)) {
                Some("a figure")
            } else if has(NEGATIONS, word) || (at.saturating_sub(1)..=at + 1).any(is_contraction) {
                Some("a negation")
            } else {
                has(OBLIGATIONS, word).then_some("a word of obligation")
            }
        })
    }

    fn around(&self, range: &Range<usize>) -> String {
        let start = self.starts.get(range.start.saturating_sub(CONTEXT_TOKENS)).map_or(0, |at| *at);
        let end = self.starts.get(range.end + CONTEXT_TOKENS).map_or(self.text.len(), |at| *at);
        summary(&self.text[start..end], PASSAGE_BYTES)
    }
}

fn negates(word: &str, other: &str) -> bool {
    let (word, other) = (word.to_lowercase(), other.to_lowercase());
    let stems = [other.as_str(), other.strip_prefix("en").unwrap_or(&other)];
    let is_prefixed =
        |prefix: &&str| word.strip_prefix(prefix).is_some_and(|it| it.len() > 2 && stems.contains(&it));
    NEGATING_PREFIXES.iter().any(is_prefixed)
        || word.strip_suffix("less").is_some_and(|it| other.starts_with(it))
}

/// Whether one longer word became another that begins alike and is about as long, or only punctuation changed.
fn is_respelling(was: &[&str], is: &[&str]) -> bool {
    let letters = |words: &[&str]| -> Vec<Vec<char>> {
        let words = words.iter().filter(|word| word.starts_with(char::is_alphabetic));
        words.map(|word| word.to_lowercase().chars().collect()).collect()
    };
    match (&letters(was)[..], &letters(is)[..]) {
        ([], []) => true,
        ([was], [is]) => {
            let is_spaced = !was.iter().any(|c| crate::base::text::is_unspaced(*c));
            is_spaced
                && was.len().min(is.len()) > 5
                && was[..2] == is[..2]
                && was.len().abs_diff(is.len()) < 2
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const ADR: &str = "---\ntitle: Retry\nfiles: src\n---\n# Retry\n\nStatus: accepted\n\nThe client must retry teh call \
        twice, and it is safe to wait 1.5 s in `send()`. We don't log the body, and the cache is enabled.\n";

    fn changes(text: &str, old: &str, new: &str) -> Result<Vec<Change>, &'static str> {
        assert!(text.contains(old), "{old}");
        editorial_changes(&Document::parse("a.md", text), &Document::parse("a.md", &text.replace(old, new)))
    }

    #[test]
    fn spelling_punctuation_and_wrapping_are_for_one_reviewer() {
        let typo = changes(ADR, "teh", "the").unwrap();
        assert!(
            typo.len() == 1
                && typo[0].before.contains("retry teh call")
                && typo[0].after.contains("retry the call")
        );
        for (old, new) in [("body, and", "body; and"), ("it is safe", "it\nis safe"), ("Retry", "Retrying")] {
            assert!(changes(ADR, old, new).is_ok(), "{new}");
        }
    }

    #[test]
    fn code_sends_what_may_carry_the_meaning_to_the_debate() {
        for (old, new, why) in [
            ("1.5", "15", "a figure"),
            ("1.5", "1,5", "a figure"),
            ("1.5 s", "1.5 ms", "a figure"),
            ("1.5", "-1.5", "a figure"),
            ("twice", "again", "a figure"),
            ("is safe", "is not safe", "a negation"),
            ("safe", "unsafe", "a negation"),
            ("enabled", "disabled", "a negation"),
            ("don't", "do", "a negation"),
            ("must", "should", "a word of obligation"),
            ("client must retry", "client retry", "a word of obligation"),
            ("send()", "sent()", "code"),
            ("`send()`", "send()", "code"),
            ("The client", "<!-- The --> client", "code"),
            ("accepted", "deprecated", "the status"),
            ("files: src", "files: lib", "the front matter"),
            ("body", &"word ".repeat(130), "too many words"),
        ] {
            assert_eq!(changes(ADR, old, new), Err(why), "{new}");
        }
    }

    #[test]
    fn in_another_language_only_spelling_is_editorial() {
        let text =
            "# Wiederholung\n\nDer Dienst soll jede Anfarge wiederholen, weil Ausfälle möglich sind.\n";
        assert!(changes(text, "Anfarge", "Anfrage").is_ok());
        for (old, new) in [
            ("jede", "keine"),
            ("soll", "muss"),
            ("möglich", "unmöglich"),
            ("wiederholen", "nicht wiederholen"),
        ] {
            assert!(changes(text, old, new).is_err(), "{new}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 128, ..Default::default() })]

        #[test]
        fn no_editorial_change_alters_the_digits_or_the_negations(old in "(the |not |é|1|2| |\\.|'t){0,12}", new in "(the |not |é|1|2| |\\.|'t){0,12}") {
            let parse = |text: &str| Document::parse("a.md", &format!("We and the team say that it is so: {text}"));
            let kept = |text: &str| Vec::from_iter(tokens(text).into_iter().map(|it| it.1.to_owned()).filter(|it| it == "not" || it.contains(char::is_numeric)));
            if editorial_changes(&parse(&old), &parse(&new)).is_ok() {
                prop_assert_eq!(kept(&old), kept(&new));
            }
        }
    }
}
