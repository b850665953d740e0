//! One finding, shown under the text that it points at.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use super::escape;
use crate::adr::Priority;
use crate::secrets::{MASK, Masker};

/// A longer span is shown by its first lines.
const MOST_LINES: usize = 4;
/// Bytes kept of a long span, and of its line on each side.
const MOST_BYTES: usize = 400;
const WIDTH: usize = 110;

#[derive(Debug)]
pub struct Diagnostic<'a> {
    pub id: &'a str,
    pub priority: Priority,
    pub message: &'a str,
    pub path: &'a str,
    /// The whole file, unmasked.
    pub text: &'a str,
    /// In `text`. Without one, or with an empty one, only the path is shown.
    pub span: Option<Range<usize>>,
    pub notes: Vec<String>,
}

/// The credentials of one text, found once for all the diagnostics on it.
pub struct Credentials {
    masker: Masker,
    spans: Vec<Range<usize>>,
}

impl Credentials {
    /// Takes the whole text, since an excerpt may lack the words that mark a credential as one.
    pub fn of(text: &str) -> Self {
        let masker = Masker::for_text(text);
        Self { spans: masker.spans(text), masker }
    }
}

/// The diagnostic with colour codes, ending in a line break.
pub fn render(d: &Diagnostic) -> String {
    render_masking(d, &Credentials::of(d.text))
}

/// As [`render`], given the credentials of `d.text`.
pub fn render_masking(d: &Diagnostic, Credentials { masker, spans }: &Credentials) -> String {
    let safe = |text: &str| escape::terminal(&masker.mask(text));
    let level = if d.priority.is_serious() { Level::ERROR } else { Level::WARNING };
    let title =
        level.with_name(d.priority.to_string()).primary_title(escape::one_line(&masker.mask(d.message)));
    let title = title.id(escape::one_line(d.id));
    let path = escape::one_line(d.path);
    let group = match d.span.as_ref().and_then(|span| Excerpt::of(d.text, span, spans)) {
        Some(Excerpt { text, marked, first_line }) => title.element(
            Snippet::source(text)
                .path(path)
                .line_start(first_line)
                .annotation(AnnotationKind::Primary.span(marked)),
        ),
        None => title.element(Origin::path(path)),
    };
    let notes = d.notes.iter().map(|note| Level::NOTE.no_name().message(safe(note)));
    Renderer::styled().term_width(WIDTH).render(&[group.elements(notes)]) + "\n"
}

/// The lines of a span, masked and safe for a terminal.
struct Excerpt {
    text: String,
    marked: Range<usize>,
    first_line: usize,
}

impl Excerpt {
    fn of(text: &str, span: &Range<usize>, secrets: &[Range<usize>]) -> Option<Self> {
        let spanned = text.get(span.clone()).filter(|spanned| !spanned.is_empty())?.trim_end_matches('\n');
        let by_lines = spanned.match_indices('\n').nth(MOST_LINES - 1).map_or(spanned.len(), |(at, _)| at);
        let end = span.start + spanned.floor_char_boundary(by_lines.min(MOST_BYTES));
        let (before, after) = (text.get(..span.start)?, text.get(end..)?);
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let from = line_start.max(text.floor_char_boundary(span.start.saturating_sub(10 * MOST_BYTES)));
        let to = end + after.floor_char_boundary(after.find('\n').unwrap_or(after.len()).min(MOST_BYTES));

        let part = |range: Range<usize>| escape::terminal(&masked(text, range, secrets));
        let (lead, marked) = (part(from..span.start), part(span.start..end));
        let rest = if end < span.start + spanned.len() { " …".to_owned() } else { part(end..to) };
        Some(Self {
            marked: lead.len()..lead.len() + marked.len(),
            text: lead + &marked + &rest,
            first_line: before.matches('\n').count() + 1,
        })
    }
}

fn masked(text: &str, range: Range<usize>, secrets: &[Range<usize>]) -> String {
    let mut shown = String::new();
    let mut copied = range.start;
    for secret in secrets.iter().filter(|secret| secret.start < range.end && range.start < secret.end) {
        shown.extend([text.get(copied..secret.start).unwrap_or_default(), MASK]);
        copied = secret.end;
    }
    shown + text.get(copied..range.end).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PASSWORD: &str = "Harbour-7319-Lantern";

    fn plain(text: &str, span: Option<Range<usize>>, message: &str) -> String {
        let notes = vec![format!("fix: {message}")];
        let diagnostic =
            Diagnostic { id: "rule", priority: Priority::P1, message, path: "a.md", text, span, notes };
        anstream::adapter::strip_str(&render(&diagnostic)).to_string()
    }

    #[test]
    fn shows_the_line_and_marks_the_span() {
        insta::assert_snapshot!(plain("# Title\n\nSee größe.md now.\n", Some(13..23), "no such file"), @r"
        P1[rule]: no such file
         --> a.md:3:5
          |
        3 | See größe.md now.
          |     ^^^^^^^^
          |
          = fix: no such file
        ");
    }

    #[test]
    fn folds_a_long_span() {
        let text = "line\n".repeat(100);
        let shown = plain(&text, Some(0..text.len()), "long");
        assert!(shown.lines().count() < 12 && shown.contains("line …"), "{shown}");
    }

    #[test]
    fn text_cannot_drive_the_terminal() {
        let text = "a \u{1b}[2J \u{202e} b";
        let diagnostic = Diagnostic {
            id: text,
            priority: Priority::P2,
            message: text,
            path: text,
            text,
            span: Some(0..1),
            notes: vec![text.to_owned()],
        };
        let shown = render(&diagnostic);
        assert!(!shown.contains("\u{1b}[2J") && !shown.contains('\u{202e}'), "{shown:?}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_span_panics_or_shows_part_of_a_credential(start in 0..110usize, length in 0..110usize) {
            let text = format!("é\t语\n\nUse https://shop:{PASSWORD}@quotes.example now.\nAgain: {PASSWORD}\n");
            let shown = plain(&text, Some(start..start + length), PASSWORD);
            prop_assert!(PASSWORD.split('-').all(|part| !shown.contains(part)), "{}", shown);
        }
    }
}
