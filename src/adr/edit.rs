//! The edits that Assize itself makes to an ADR.

use super::document::{Document, Format, Meaning, Status};
use super::read::status_word;
use crate::base::Edit;

/// Rewrites the status wherever the ADR states it, in the same language and case.
///
/// There are no edits if the ADR states no status, or for [`Status::Other`], which has no word.
pub fn status_edits(doc: &Document, to: Status) -> Vec<Edit> {
    let stale = doc.status_statements.iter().filter(|statement| statement.value != to);
    stale
        .filter_map(|statement| {
            let old = doc.text.get(statement.span.clone())?;
            let text = in_case_of(old, status_word(to, old, &doc.sections)?);
            let edit = Edit { span: statement.span.clone(), text };
            Some(if doc.format == Format::Rst { keeping_width(edit, &doc.text) } else { edit })
        })
        .collect()
}

/// Appends a paragraph to the first section with this meaning, below its subsections.
pub fn paragraph_edit(doc: &Document, meaning: Meaning, paragraph: &str) -> Option<Edit> {
    let body = &doc.section(meaning)?.body;
    let written = without_trailer(doc.text.get(..body.end)?, body.start);
    // White space that trails the last line stays on it.
    let end = doc.text[written..].find('\n').map_or(doc.text.len(), |at| written + at);
    let after = &doc.text[end..];
    let touches_next_line = after.split('\n').nth(1).is_some_and(|line| !line.trim().is_empty());
    let gap = if touches_next_line { "\n" } else { "" };
    Some(Edit { span: end..end, text: format!("\n\n{}{gap}", paragraph.trim()) })
}

/// The length of `text` without the blank lines, dividers and anchors that lead into the next heading.
fn without_trailer(text: &str, body_start: usize) -> usize {
    let mut text = text.trim_end();
    while let Some((above, line)) = text.rsplit_once('\n').filter(|(above, _)| above.len() >= body_start) {
        let is_divider = matches!(line, "---" | "***" | "___" | "'''") && above.ends_with('\n');
        let is_anchor = [("[[", "]]"), ("[#", "]"), (".. _", ":"), ("<a ", "></a>")]
            .iter()
            .any(|(open, close)| line.starts_with(open) && line.ends_with(close));
        if !is_divider && !is_anchor {
            break;
        }
        text = above.trim_end();
    }
    text.len()
}

/// A reST table is broken unless its bars line up, so the cell's padding gives or takes the difference.
fn keeping_width(edit: Edit, text: &str) -> Edit {
    let after = &text[edit.span.end..];
    let Some(cell) = after.split('\n').next().and_then(|line| Some(line.split_once('|')?.0)) else {
        return edit;
    };
    let span = edit.span.start..edit.span.end + cell.len();
    let width = text[span.clone()].chars().count();
    Edit { span, text: format!("{:width$}", edit.text + cell.trim_end()) }
}

fn in_case_of(model: &str, word: &str) -> String {
    if !model.starts_with(char::is_uppercase) {
        return word.to_owned();
    }
    if !model.contains(char::is_lowercase) {
        return word.to_uppercase();
    }
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
#[path = "edit_tests.rs"]
mod tests;
