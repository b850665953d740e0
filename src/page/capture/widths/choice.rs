//! Joins the samples' failures into spans, and chooses the few that are listed.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::{Samples, Span};
use crate::page::checks::Failure;

/// As many of one cause as a context lists.
const USUAL_OF_A_CAUSE: usize = 5;
/// Limit: Failures of one check that the sweep lists. Others are counted, unless they add widths.
const OF_A_CHECK: usize = 8;
/// Limit: A context's findings of one check that get their `widths`. The rest are listed without.
const USUAL_OF_A_CHECK: usize = 20;

/// The gravest first. Their `widths` end at samples.
pub fn spans(samples: &Samples, usual: &[i32]) -> Vec<Span> {
    let mut all = join(samples);
    all.sort_by_key(|it| (it.failure.grade, Reverse(it.widths[1] - it.widths[0])));
    let in_contexts: Vec<_> = usual.iter().flat_map(|width| listed_at(samples, *width)).collect();
    let mut listed: Vec<Span> = Vec::new();
    for span in all {
        let is_usual =
            in_contexts.iter().any(|(width, it)| span.has(*width) && it.key() == span.failure.key());
        let of_check = || listed.iter().enumerate().filter(|(_, it)| it.failure.check == span.failure.check);
        let count = of_check().count();
        let covering = || of_check().filter(|(_, it)| span.widths.iter().all(|&width| it.has(width)));
        let alike = covering().find(|(_, it)| it.failure.is_like(&span.failure));
        match alike.or_else(|| covering().find(|_| count >= OF_A_CHECK)).map(|(index, _)| index) {
            Some(index) if !is_usual || count >= USUAL_OF_A_CHECK => listed[index].more += 1,
            _ => listed.push(span),
        }
    }
    listed
}

/// What a context of this width would list.
fn listed_at(samples: &Samples, width: i32) -> impl Iterator<Item = (i32, &Failure)> {
    let mut counts = HashMap::new();
    samples.get(&width).into_iter().flatten().map(move |it| (width, it)).filter(move |(_, failure)| {
        let count = counts.entry(&failure.spot.traits.cause).or_insert(0);
        *count += 1;
        *count <= USUAL_OF_A_CAUSE
    })
}

fn join(samples: &Samples) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    let mut open = HashMap::new();
    for (&width, failures) in samples {
        let before = std::mem::take(&mut open);
        for failure in failures {
            let new = || Span { failure: failure.clone(), widths: [width; 2], gravest: Vec::new(), more: 0 };
            let index = before.get(&failure.key()).copied().unwrap_or_else(|| {
                spans.push(new());
                spans.len() - 1
            });
            let span = &mut spans[index];
            span.widths[1] = width;
            if failure.grade < span.failure.grade {
                *span = Span { widths: span.widths, ..new() };
            }
            if failure.grade == span.failure.grade {
                span.gravest.push(width);
            }
            open.insert(failure.key(), index);
        }
    }
    spans
}

impl Span {
    pub fn has(&self, width: i32) -> bool {
        (self.widths[0]..=self.widths[1]).contains(&width)
    }
}
