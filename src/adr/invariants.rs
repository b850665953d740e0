//! What holds for any text at all. The property tests and the fuzzer both check it.

use std::ops::Range;

use super::document::{Document, Meaning, Status};
use super::edit::{paragraph_edit, status_edits};
use crate::base::Source;

/// A name for each format's reader.
pub const PATHS: [&str; 5] = ["0007-x.md", "ADR-7.mdx", "x.adoc", "0007-x.rst", "x.txt"];

/// Panics if a span is not one of the text, things are out of order, or an edit does not fit.
pub fn check(path: &str, source: &Source) {
    let doc = Document::parse(path, source.text());
    for span in spans(&doc) {
        assert!(doc.text.get(span.clone()).is_some(), "{span:?} is no span of the text: {doc:#?}");
    }
    assert!(doc.sections.is_sorted_by_key(|section| section.body.start), "{doc:#?}");
    assert!(doc.links.is_sorted_by_key(|link| link.span.start), "{doc:#?}");
    assert!(doc.code_spans.is_sorted_by_key(|code| code.span.start), "{doc:#?}");
    assert!(doc.verbatim.is_sorted_by_key(|span| span.start), "{doc:#?}");
    assert_eq!(doc.status.is_some(), !doc.status_statements.is_empty(), "{doc:#?}");

    let paragraph = paragraph_edit(&doc, Meaning::Context, "More.");
    for edits in [status_edits(&doc, Status::Rejected), Vec::from_iter(paragraph)] {
        let mut expected = doc.text.clone();
        for edit in edits.iter().rev() {
            expected.replace_range(edit.span.clone(), &edit.text);
        }
        match source.edited(&edits) {
            Ok(edited) => assert_eq!(edited.text(), expected),
            Err(error) => assert!(
                error.to_string().contains("UTF-8") || error.is::<crate::base::Unreadable>(),
                "{error}"
            ),
        }
    }
}

fn spans(doc: &Document) -> Vec<&Range<usize>> {
    let mut spans: Vec<_> = doc.verbatim.iter().chain(&doc.front_matter).collect();
    spans.extend(doc.title.iter().chain(&doc.deciders).chain(&doc.code_spans).map(|field| &field.span));
    spans.extend(doc.title_number.iter().chain(&doc.mentions).map(|field| &field.span));
    spans.extend(doc.status.iter().chain(&doc.status_statements).map(|field| &field.span));
    spans.extend(doc.supersedes.iter().chain(&doc.superseded_by).map(|field| &field.span));
    spans.extend(doc.date.iter().map(|field| &field.span));
    spans.extend(doc.sections.iter().flat_map(|section| [&section.heading.span, &section.body]));
    spans.extend(doc.links.iter().map(|link| &link.span));
    spans.extend(doc.notes.iter().map(|note| &note.span));
    spans
}
