//! Rules silenced in place, and the rule that reports an exemption which does nothing.

use std::ops::Range;

use super::prose::{Cue, Prose};
use super::rule::{History, Hit, Rule};
use crate::adr::{Document, Seat};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "unused-exemption",
    seat: Seat::Architect,
    priority: Priority::P2,
    history: History::Blocks,
    summary: "Every exemption names a rule, gives a reason and matches a finding.",
    details: "A comment without a reason, or with an unknown rule, silences nothing. An override in \
        `assize.toml` is reported when the whole collection is checked and the override changed no finding.",
    fix: "Remove the exemption.",
    bad: "# 9. Retry quotes\n\n<!-- assize-ignore dead-link: the page arrives next week -->\n\
        See [the timing code](../../src/timing.py).\n",
    good: "# 9. Retry quotes\n\n<!-- assize-ignore dead-link: the page arrives next week -->\n\
        See [the runbook](../runbook.md).\n",
    // Only the run knows what an exemption has matched.
    check: |_, _| Vec::new(),
};

static MARKER: Cue = Cue::new(r"(?m)(<!--|\{/\*|^[ \t]*(//|\.\.|#))\s*assize-ignore\b");

#[derive(Debug)]
struct Exemption {
    span: Range<usize>,
    rule: String,
    reason: String,
    covers: Range<usize>,
    is_used: bool,
}

#[derive(Debug)]
pub struct Exemptions(Vec<Exemption>);

/// Limit: `assize-ignore` comments in one ADR. The rest are not read.
const MOST: usize = 200;

impl Exemptions {
    pub fn of(adr: &Prose) -> Self {
        if !adr.doc.text.contains("assize-ignore") {
            return Self(Vec::new());
        }
        let markers =
            MARKER.find_all(&adr.doc.text).take(MOST).filter(|marker| !is_shown_as_code(adr, marker));
        Self(markers.flat_map(|marker| read(adr, marker)).collect())
    }

    pub fn names(&self, rule: &str) -> bool {
        self.0.iter().any(|exemption| exemption.rule == rule)
    }

    /// The reason for which a hit is silenced, if it is.
    pub fn silence(&mut self, rule: &str, hit: &Hit) -> Option<&str> {
        let exemption = self.0.iter_mut().find(|exemption| {
            exemption.rule == rule
                && !exemption.reason.is_empty()
                && (hit.span.is_empty() || exemption.covers.contains(&hit.span.start))
        })?;
        exemption.is_used = true;
        Some(&exemption.reason)
    }

    pub fn unused(self) -> impl Iterator<Item = Hit> {
        self.0.into_iter().filter(|exemption| !exemption.is_used).map(|exemption| {
            let Exemption { span, rule, reason, .. } = exemption;
            if super::named(&rule).is_none() {
                Hit::at(&span, format!("the exemption names `{rule}`, which is not a rule"))
                    .fix("Write `assize-ignore RULE: REASON`, with the rule's name as its finding shows it.")
            } else if reason.is_empty() {
                Hit::at(&span, format!("the exemption from `{rule}` gives no reason, so it has no effect"))
                    .fix(format!("Write `assize-ignore {rule}: REASON`."))
            } else {
                Hit::at(&span, format!("the exemption from `{rule}` matches no finding"))
            }
        })
    }
}

/// Whether a comment in the ADR silences what the rule finds at `span`.
pub fn is_silenced(doc: &Document, rule: &Rule, span: &Range<usize>) -> bool {
    Exemptions::of(&Prose::new(doc)).silence(rule.name, &Hit::at(span, "")).is_some()
}

/// An ADR that explains exemptions does not make one.
fn is_shown_as_code(adr: &Prose, marker: &Range<usize>) -> bool {
    let doc = adr.doc;
    let holds = |range: &Range<usize>| range.start < marker.end && marker.end <= range.end;
    let opens = |range: &Range<usize>| adr.text(&(range.start..marker.start)).trim().is_empty();
    adr.is_code(marker.end.saturating_sub(1))
        || doc.verbatim.iter().any(|range| holds(range) && !opens(range))
}

/// One exemption for each rule that the comment names.
fn read(adr: &Prose, marker: Range<usize>) -> Vec<Exemption> {
    let line = adr.line_around(marker.end);
    let opener = adr.text(&marker);
    let closer = [("<!--", "-->"), ("{/*", "*/}")].into_iter().find(|(open, _)| opener.starts_with(open));
    let ahead = adr.text(&(marker.end..adr.paragraph_around(marker.end).end));
    let (content, end) = match closer.and_then(|(_, close)| Some((ahead.split_once(close)?.0, close))) {
        Some((content, close)) => (content, marker.end + content.len() + close.len()),
        None => (adr.text(&(marker.end..line.end)), line.end),
    };
    let span = marker.start..end;
    let beside = [line.start..span.start, end..adr.line_around(end).end];
    let covers = if beside.iter().all(|part| adr.text(part).trim().is_empty()) {
        end..end_of_next_block(adr, end)
    } else {
        line
    };
    let (rules, reason) = content.split_once(':').unwrap_or((content, ""));
    let exemption = |rule: &str| Exemption {
        span: span.clone(),
        rule: adr.show(rule),
        reason: adr.show(reason),
        covers: covers.clone(),
        is_used: false,
    };
    rules.split(',').take(super::all().count()).map(exemption).collect()
}

/// A paragraph, list, table or code block. Further exemptions before it are passed over.
fn end_of_next_block(adr: &Prose, from: usize) -> usize {
    let mut start = from;
    for line in adr.text(&(from..adr.doc.text.len())).split_inclusive('\n') {
        if !line.trim().is_empty() && !MARKER.is_in(line) {
            let code = adr.doc.verbatim.iter().find(|range| range.contains(&start));
            return code.map_or(0, |range| range.end).max(adr.paragraph_around(start).end);
        }
        start += line.len();
    }
    start
}
