//! Findings in a terminal: under the text that they point at, or on one line each.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use crate::base::secrets::MASK;
use crate::base::{Masker, escape};
use crate::engine::{Finding, Location};

/// A longer span is shown by its first lines.
const MOST_LINES: usize = 4;
/// Bytes kept of a long span, and of its line on each side.
const MOST_BYTES: usize = 400;
const WIDTH: usize = 110;

/// Each finding's lines, with colour codes and without a last line break.
pub fn render(findings: &[Finding]) -> Vec<String> {
    // A file's credentials are found once, and in the whole of it, since an excerpt may lack the words that mark one.
    let mut known: Option<(&str, Masker, Vec<Range<usize>>)> = None;
    let mut shown = Vec::new();
    for finding in findings {
        let Finding { id, rule, severity, message, notes, .. } = finding;
        shown.push(match &finding.location {
            Location::File { path, text, span, .. } => {
                known.take_if(|(other, ..)| other != path);
                let (_, masker, secrets) = known.get_or_insert_with(|| {
                    let masker = Masker::for_text(text);
                    let secrets = masker.spans(text);
                    (path, masker, secrets)
                });
                snippet(finding, path, Excerpt::of(text, span, secrets), masker)
            }
            Location::Image { image, found_by, .. } => {
                let name = match *id {
                    "" => (*image).to_owned(),
                    id if id.contains('#') => id.to_owned(),
                    id => format!("{id} in {image}"),
                };
                let notes: String = notes.iter().map(|note| format!(" [{note}]")).collect();
                escape::one_line(&format!("{severity} {rule} {name} ({found_by}): {message}{notes}"))
            }
        });
    }
    shown
}

fn snippet(finding: &Finding, path: &str, excerpt: Option<Excerpt>, masker: &Masker) -> String {
    let level = if finding.priority.is_serious() { Level::ERROR } else { Level::WARNING };
    let title =
        level.with_name(finding.severity).primary_title(escape::one_line(&masker.mask(finding.message)));
    let (title, path) = (title.id(escape::one_line(finding.id)), escape::one_line(path));
    let group = match excerpt {
        Some(Excerpt { text, marked, first_line }) => title.element(
            Snippet::source(text)
                .path(path)
                .line_start(first_line)
                .annotation(AnnotationKind::Primary.span(marked)),
        ),
        None => title.element(Origin::path(path)),
    };
    let notes = finding.fix.map(|fix| format!("fix: {fix}")).into_iter().chain(finding.notes.iter().cloned());
    let notes = notes.map(|note| Level::NOTE.no_name().message(escape::terminal(&masker.mask(&note))));
    Renderer::styled().term_width(WIDTH).render(&[group.elements(notes)])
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
    use crate::engine::Priority;

    const PASSWORD: &str = "Harbour-7319-Lantern";

    fn coloured(text: &str, span: Range<usize>, message: &str, [id, path]: [&str; 2]) -> String {
        let location = Location::File { path, text, line: 1, span };
        let (priority, fix, notes) = (Priority::P1, Some(message), Vec::new());
        render(&[Finding {
            id,
            rule: id,
            priority,
            severity: "P1",
            message,
            fix,
            question: None,
            notes,
            location,
        }])
        .concat()
    }

    fn plain(text: &str, span: Range<usize>, message: &str) -> String {
        anstream::adapter::strip_str(&coloured(text, span, message, ["rule", "a.md"])).to_string()
    }

    #[test]
    fn shows_the_line_and_marks_the_span() {
        insta::assert_snapshot!(plain("# Title\n\nSee größe.md now.\n", 13..23, "no such file"), @r"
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
        let shown = plain(&text, 0..text.len(), "long");
        assert!(shown.lines().count() < 12 && shown.contains("line …"), "{shown}");
    }

    #[test]
    fn text_cannot_drive_the_terminal() {
        let text = "a \u{1b}[2J \u{202e} b";
        let shown = coloured(text, 0..1, text, [text, text]);
        assert!(!shown.contains("\u{1b}[2J") && !shown.contains('\u{202e}'), "{shown:?}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_span_panics_or_shows_part_of_a_credential(start in 0..110usize, length in 0..110usize) {
            let text = format!("é\t语\n\nUse https://shop:{PASSWORD}@quotes.example now.\nAgain: {PASSWORD}\n");
            let shown = plain(&text, start..start + length, PASSWORD);
            prop_assert!(PASSWORD.split('-').all(|part| !shown.contains(part)), "{}", shown);
        }
    }
}
