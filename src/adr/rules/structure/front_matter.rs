use crate::adr::rules::reading::Record;
use crate::adr::rules::rule::{Hit, Rule};
use crate::adr::rules::surroundings::Surroundings;
use crate::adr::{Note, NoteKind, Priority, Seat};

pub const RULE: Rule = Rule {
    name: "front-matter",
    seat: Seat::Architect,
    priority: Priority::P1,
    blocks_history: false,
    summary: "The front matter is valid and agrees with the body.",
    details: "Programs read the front matter and people read the body. A different status or number is \
        P1, and so is front matter that does not parse. A different date or title is P2.",
    fix: "Correct the front matter, or the body if that is the one out of date.",
    bad: "---\nstatus: proposed\n---\n\n# 9. Retry quotes\n\n## Status\n\nAccepted\n",
    good: "---\nstatus: accepted\n---\n\n# 9. Retry quotes\n\n## Status\n\nAccepted\n",
    check,
};

fn check(record: &Record, _: &Surroundings) -> Vec<Hit> {
    let hit = |note: &Note| {
        let is_advice = match note.kind {
            NoteKind::BrokenFrontMatter | NoteKind::StatusConflict | NoteKind::NumberConflict => false,
            NoteKind::DateConflict | NoteKind::TitleConflict => true,
            _ => return None,
        };
        Some(Hit::at(&note.span, record.show(&note.message)).advice_if(is_advice))
    };
    record.doc.notes.iter().filter_map(hit).collect()
}
