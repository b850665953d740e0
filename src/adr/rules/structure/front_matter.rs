use crate::adr::name::is_any;
use crate::adr::rules::context::Context;
use crate::adr::rules::prose::Prose;
use crate::adr::rules::ranking::is_put_away;
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{Note, NoteKind, Seat};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "front-matter",
    seat: Seat::Architect,
    priority: Priority::P1,
    history: History::Advises,
    summary: "The front matter is valid and agrees with the body.",
    details: "Programs read the front matter and people read the body. A different status or number is \
        P1, and so is front matter that does not parse. A different date or title is P2.",
    fix: "Correct the front matter, or the body if that is the one out of date.",
    bad: "---\nstatus: proposed\n---\n\n# 9. Retry quotes\n\n## Status\n\nAccepted\n",
    good: "---\nstatus: accepted\n---\n\n# 9. Retry quotes\n\n## Status\n\nAccepted\n",
    check,
};

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    let hit = |note: &Note| {
        let is_advice = match note.kind {
            NoteKind::BrokenFrontMatter | NoteKind::StatusConflict | NoteKind::NumberConflict => false,
            NoteKind::DateConflict | NoteKind::TitleConflict => true,
            _ => return None,
        };
        // That a decision was once implemented stays true after it is replaced.
        let is_of_the_work = is_any(adr.text(&note.span), &["implemented", "done", "complete", "completed"]);
        let is_idle = (note.kind == NoteKind::BrokenFrontMatter || is_of_the_work) && is_put_away(adr.doc);
        Some(Hit::at(&note.span, adr.show(&note.message)).advice_if(is_advice).idle_later_if(is_idle))
    };
    adr.doc.notes.iter().filter_map(hit).collect()
}
