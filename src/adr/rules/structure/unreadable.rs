use crate::adr::rules::reading::Record;
use crate::adr::rules::rule::{Hit, Rule};
use crate::adr::rules::surroundings::Surroundings;
use crate::adr::{NoteKind, Priority, Seat};

pub const RULE: Rule = Rule {
    name: "unreadable",
    seat: Seat::Architect,
    priority: Priority::P1,
    blocks_history: true,
    summary: "Every record can be read to its end.",
    details: "Reports a file that cannot be opened or decoded, or that is past the limit of size or \
        nesting. The other records are still checked.",
    fix: "Save the record as plain text of ordinary size.",
    bad: "# 9. Retry quotes\n\n\
        >>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>> Retry twice.\n",
    good: "# 9. Retry quotes\n\n> Retry twice.\n",
    check,
};

fn check(record: &Record, _: &Surroundings) -> Vec<Hit> {
    let notes = record.doc.notes.iter().filter(|note| note.kind == NoteKind::TooDeep);
    notes.map(|note| Hit::at(&note.span, record.show(&note.message))).collect()
}
