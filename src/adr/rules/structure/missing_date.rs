use crate::adr::rules::context::Context;
use crate::adr::rules::prose::Prose;
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{NoteKind, Seat};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "missing-date",
    seat: Seat::Architect,
    priority: Priority::P2,
    history: History::Silent,
    summary: "A record has a date that can be read only one way.",
    details: "Also reports a date such as 03/04/2025, whose day and month could be either way round, and \
        one that is no day of the calendar.",
    fix: "State the date as YYYY-MM-DD.",
    bad: "# 9. Retry quotes\n\nDate: 03/04/2025\n",
    good: "# 9. Retry quotes\n\nDate: 2025-04-03\n",
    check,
};

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    let notes = adr.doc.notes.iter();
    let unclear = notes.filter(|note| matches!(note.kind, NoteKind::AmbiguousDate | NoteKind::InvalidDate));
    let hits: Vec<_> = unclear.map(|note| Hit::at(&note.span, adr.show(&note.message))).collect();
    if hits.is_empty() && adr.doc.date.is_none() {
        vec![Hit::omission("the record has no date")]
    } else {
        hits
    }
}
