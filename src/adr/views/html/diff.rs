//! The changes between two versions of an ADR, down to the word.

use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use crate::adr::Document;
use crate::base::diff::{hunks, line_starts, lines};

/// Comparing words takes time in the square of the length, and beyond this the result is noise anyway.
const MAX_COMPARED_BYTES: usize = 16 * 1024;
/// Less than this in common between two changes is chance: a space, or "the".
const MIN_KEPT_BYTES: usize = 6;

#[derive(Debug, Serialize)]
pub struct Change {
    /// In the old text.
    line: usize,
    heading: Option<String>,
    removed: Vec<Words>,
    added: Vec<Words>,
}

#[derive(Debug, Serialize)]
struct Words {
    text: String,
    changed: bool,
}

pub fn between(path: &str, old: &str, new: &str) -> Vec<Change> {
    let (sections, old_lines, starts) = (Document::parse(path, old).sections, lines(old), line_starts(old));
    let changes = hunks(old, new).into_iter().map(|hunk| {
        let removed = old_lines[hunk.at..hunk.at + hunk.remove].concat();
        let section = sections.iter().rfind(|section| section.body.start <= starts[hunk.at]);
        let (removed, added) = compare(&removed, &hunk.insert);
        Change { line: hunk.at + 1, heading: section.map(|it| it.heading.value.clone()), removed, added }
    });
    changes.collect()
}

fn compare(old: &str, new: &str) -> (Vec<Words>, Vec<Words>) {
    if old.is_empty() || new.is_empty() || old.len() + new.len() > MAX_COMPARED_BYTES {
        return (joined([(old, false)].into_iter()), joined([(new, false)].into_iter()));
    }
    let diff = TextDiff::from_words(old, new);
    let without = |tag| {
        let side = diff.iter_all_changes().filter(|change| change.tag() != tag);
        let runs = joined(side.map(|change| (change.value(), change.tag() != ChangeTag::Equal)));
        let is_inside = |index| index > 0 && index + 1 < runs.len();
        let smoothed = (runs.iter().enumerate()).map(|(index, run)| {
            (run.text.as_str(), run.changed || (is_inside(index) && run.text.len() < MIN_KEPT_BYTES))
        });
        joined(smoothed)
    };
    (without(ChangeTag::Insert), without(ChangeTag::Delete))
}

fn joined<'a>(pieces: impl Iterator<Item = (&'a str, bool)>) -> Vec<Words> {
    let mut runs: Vec<Words> = Vec::new();
    for (text, changed) in pieces.filter(|(text, _)| !text.is_empty()) {
        match runs.last_mut().filter(|last| last.changed == changed) {
            Some(last) => last.text.push_str(text),
            None => runs.push(Words { text: text.to_owned(), changed }),
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn shown(words: &[Words]) -> String {
        words.iter().map(|it| if it.changed { format!("[{}]", it.text) } else { it.text.clone() }).collect()
    }

    #[test]
    fn a_change_names_its_place_and_marks_its_words() {
        let text = |words| format!("# Title\n\n## Decision\n\nWe will keep {words} for a year.\n");
        let changes = between("a.md", &text("all the logs"), &text("only the errors"));
        let [change] = changes.as_slice() else { panic!("{changes:?}") };
        assert_eq!((change.line, change.heading.as_deref()), (5, Some("Decision")));
        assert_eq!(shown(&change.removed), "We will keep [all the logs] for a year.\n");
        assert_eq!(shown(&change.added), "We will keep [only the errors] for a year.\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 500, ..Default::default() })]

        #[test]
        fn each_side_holds_its_whole_text(old in "[abé \n]{0,40}", new in "[abé \n]{0,40}") {
            let (removed, added) = compare(&old, &new);
            let whole = |words: &[Words]| shown(words).replace(['[', ']'], "");
            prop_assert_eq!((whole(&removed), whole(&added)), (old, new));
        }
    }
}
