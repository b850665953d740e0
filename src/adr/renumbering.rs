//! An ADR that has only taken another number, as after two branches clash. That needs no review.

use super::rules::Serial;
use super::{Document, name};
use crate::base::diff::tokens;

/// Whether the texts differ in nothing but the ADR's own number, where that names the ADR.
pub fn is_renumbering(before: &Document, after: &Document) -> bool {
    let (old, new) = (tokens(&before.text), tokens(&after.text));
    let in_title = |doc: &Document| doc.title_number.as_ref().map(|it| it.value);
    // The file may have been renamed in an earlier commit.
    let former = in_title(before).filter(|_| in_title(before) != in_title(after)).or(before.number);
    let mut changes = old.iter().zip(&new).filter(|(old, new)| old.1 != new.1).peekable();
    old.len() == new.len()
        && former != after.number
        && changes.peek().is_some()
        && changes.all(|(&(_, was), &token)| {
            was.parse().is_ok_and(|it| former == Some(it)) && place(after, token).is_some()
        })
}

/// What the text may have been under another number: with that in its head alone, and wherever it names the ADR.
pub fn with_number(doc: &Document, number: u64) -> [String; 2] {
    [Place::Head, Place::Body].map(|reach| {
        let replace = |token: (usize, &str)| match place(doc, token).filter(|it| *it <= reach) {
            Some(_) => {
                format!("{number:0width$}", width = if token.1.starts_with('0') { token.1.len() } else { 0 })
            }
            None => token.1.to_owned(),
        };
        tokens(&doc.text).into_iter().map(replace).collect()
    })
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Place {
    Head,
    Body,
}

/// Where a token stands, if it is the ADR's number and names the ADR.
fn place(doc: &Document, (at, token): (usize, &str)) -> Option<Place> {
    token.parse().ok().filter(|it| doc.number == Some(*it))?;
    let end = at + token.len();
    let lead = doc.text[..at].rsplit('\n').next().unwrap_or_default().to_lowercase();
    let mut words =
        lead.trim_end_matches(['-', '_', ' ', ':', '"', '\'']).rsplit(|c: char| !c.is_alphabetic());
    let word = words.next().unwrap_or_default();
    let slug = name::around_digits(name::stem(&doc.path)).2;
    let is_in_title = doc.title_number.as_ref().is_some_and(|it| it.span.start < end && at < it.span.end);
    let is_field = ["id", "number"].contains(&word) && words.all(str::is_empty);
    let is_name = word == "adr"
        || Serial::of(doc).is_some_and(|it| !word.is_empty() && word == it.prefix)
        || (!slug.is_empty() && doc.text[end..].starts_with(slug));
    let is_in_head = is_in_title || is_field || doc.front_matter.as_ref().is_some_and(|it| it.contains(&at));
    (is_in_title || is_field || is_name).then_some(if is_in_head { Place::Head } else { Place::Body })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_number_that_names_the_adr_may_change() {
        let text = |[id, title, own, link, tries]: [u8; 5]| {
            format!(
                "---\nid: {id}\n---\n# {title}. Retry\n\nADR-000{own} (000{link}-retry.md) tries {tries} times.\n"
            )
        };
        let before = Document::parse("adr/0005-retry.md", &text([5; 5]));
        let is_one = |text: String| is_renumbering(&before, &Document::parse("adr/0006-retry.md", &text));
        assert!(is_one(text([6, 6, 6, 6, 5])) && is_one(text([5, 6, 5, 5, 5])));
        assert!(!is_one(text([6; 5])) && !is_one(text([6, 6, 7, 6, 5])) && !is_one(text([5; 5])));
        assert!(
            !is_one(text([6, 6, 6, 6, 5]) + "More.")
                && !is_one(text([6, 6, 6, 6, 5]).replace(" times", "\n    times"))
        );
    }

    #[test]
    fn a_title_with_the_wrong_number_lets_no_reference_change() {
        let doc = |cited| {
            Document::parse(
                "adr/0006-retry.md",
                &format!(
                    "# 5. Retry

It follows ADR {cited}.
"
                ),
            )
        };
        assert!(!is_renumbering(&doc(5), &doc(6)));
    }
}
