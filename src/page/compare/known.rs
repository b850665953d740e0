//! Which of the checks' findings the base has too.

use crate::base::Digest;
use crate::page::review::subject::{Point, Source, Subject};

/// A page that is not shown has not been compared, however often that happens.
const NEVER_KNOWN: &str = "render";

/// The keys of those points. Each of the base's accounts for one, wherever it has moved.
pub fn points(before: &Subject, after: &Subject) -> Vec<Digest> {
    let is_raised = |it: &&Point| matches!(it.source, Source::Check | Source::Question);
    let mut left: Vec<&Point> = before.points.iter().filter(is_raised).collect();
    let is_known = |point: &&Point| {
        let is_alike = |it: &&Point| {
            (&it.context, &it.category, it.source) == (&point.context, &point.category, point.source)
                && it.severity >= point.severity
        };
        let of_its_cause = |it: &&Point| is_alike(it) && it.traits.cause == point.traits.cause;
        let count = |all: &[Point]| -> usize {
            all.iter().filter(of_its_cause).map(|it| 1 + it.traits.more.unwrap_or(0)).sum()
        };
        // Where some are only counted, other ones may be listed now, so the count decides.
        if before.points.iter().chain([*point]).filter(of_its_cause).any(|it| it.traits.more.is_some()) {
            let has_grown = count(&after.points) > count(&before.points);
            if !has_grown || point.traits.more.is_some() {
                return !has_grown;
            }
        }
        let is_within = |it: &Point| match (point.traits.widths, it.traits.widths) {
            (Some([from, to]), Some([was_from, was_to])) => was_from <= from && to <= was_to,
            (now, was) => now == was,
        };
        let twin = left.iter().position(|it| is_alike(it) && it.text == point.text && is_within(it));
        twin.map(|index| left.swap_remove(index)).is_some()
    };
    let candidates = after.points.iter().filter(is_raised).filter(|it| it.category != NEVER_KNOWN);
    candidates.filter(is_known).map(|point| point.key.clone()).collect()
}
