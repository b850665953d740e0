use crate::adr::rules::context::Context;
use crate::adr::rules::prose::Prose;
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{Field, Seat, Status};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "missing-status",
    seat: Seat::Architect,
    priority: Priority::P1,
    history: History::Silent,
    summary: "A record says whether it is in force.",
    details: "A status that is stated but is none of the usual ones is P2.",
    fix: "State the status: proposed, accepted, rejected, deprecated or superseded.",
    bad: "# 9. Retry quotes\n\nDate: 2025-06-16\n",
    good: "# 9. Retry quotes\n\nDate: 2025-06-16\n\nStatus: proposed\n",
    check,
};

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    match &adr.doc.status {
        None => vec![Hit::omission("the record has no status")],
        Some(Field { value: Status::Other, span }) => {
            let word = adr.show(adr.text(span));
            vec![
                Hit::at(span, format!("the status \"{word}\" does not say whether the decision is in force"))
                    .advice(),
            ]
        }
        Some(_) => Vec::new(),
    }
}
