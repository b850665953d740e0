//! Credentials in a table, beside their name or in the column under it.

use std::ops::Range;

use super::Secret;
use super::named::{self, Noun};
use super::scan::{Candidate, REACH, after, before, run, skip};
use super::value::Evidence;

/// Only so many columns are followed down, which keeps a wide table linear.
const MOST_COLUMNS: usize = 16;

pub fn read(text: &str, name: &Range<usize>, noun: Noun, found: &mut Vec<Secret>) {
    let bar = skip(text, name.end, "`* \t");
    if !text[bar..].starts_with('|') {
        return;
    }
    let head = before(text, name.start, 2 * REACH);
    let head = head.rsplit('\n').next().unwrap_or(head);
    let row_end = bar + run(after(text, bar, 2 * REACH), |c| c != '\n');
    let mut rows = text[row_end..].split_inclusive('\n').scan(row_end, |at, row| {
        *at += row.len();
        Some((*at - row.len(), row))
    });
    let column = head.matches('|').count();
    let is_header = text[row_end..].starts_with('\n') && is_rule(after(text, row_end + 1, REACH));
    if !is_header {
        found.extend(cell(text, bar + 1, noun));
    } else if column < MOST_COLUMNS {
        rows.nth(1);
        for (start, row) in rows.take_while(|(_, row)| row.contains('|') && !is_rule(row)) {
            let offset: usize = row.split_inclusive('|').take(column).map(str::len).sum();
            found.extend(cell(text, start + offset, noun));
        }
    }
}

/// Whether the first line is the row of dashes under a table's header.
fn is_rule(text: &str) -> bool {
    let line = text.lines().next().unwrap_or_default();
    line.contains('-') && line.chars().all(|c| "|-: \t".contains(c))
}

/// The credential that fills the cell at `at`.
fn cell(text: &str, at: usize, noun: Noun) -> Option<Secret> {
    let at = skip(text, at, " \t");
    if noun == Noun::Login {
        return named::login_at(text, at).map(|span| noun.secret(span));
    }
    let candidate = Candidate::at(text, at)?;
    let fills_cell = text[skip(text, candidate.span.end, "`\"'* \t\r")..].starts_with(['|', '\n']);
    let evidence = if fills_cell || candidate.quote.is_some() { noun.evidence() } else { Evidence::Opaque };
    candidate.judge(text, evidence).map(|span| noun.secret(span))
}
