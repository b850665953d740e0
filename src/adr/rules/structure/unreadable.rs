use crate::adr::rules::context::Context;
use crate::adr::rules::prose::Prose;
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{NoteKind, Seat};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "unreadable",
    seat: Seat::Architect,
    priority: Priority::P1,
    history: History::Blocks,
    summary: "Every record can be read to its end.",
    details: "Reports a file that cannot be opened or decoded, or that is past the limit of size or \
        nesting. The other records are still checked.",
    fix: "Save the record as plain text of ordinary size.",
    bad: "# 9. Retry quotes\n\n\
        >>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>> Retry twice.\n",
    good: "# 9. Retry quotes\n\n> Retry twice.\n",
    check,
};

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    let notes = adr.doc.notes.iter().filter(|note| note.kind == NoteKind::TooDeep);
    notes.map(|note| Hit::at(&note.span, adr.show(&note.message))).collect()
}
