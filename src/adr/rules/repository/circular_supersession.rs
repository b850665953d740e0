use crate::adr::Seat;
use crate::adr::rules::context::Context;
use crate::adr::rules::prose::Prose;
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "circular-supersession",
    seat: Seat::Architect,
    priority: Priority::P1,
    history: History::Advises,
    summary: "Following \"superseded by\" ends at a record in force.",
    details: "Reports each record on a circle, whichever side states the steps.",
    fix: "Decide which record is in force, and remove the supersession that points away from it.",
    bad: "# 9. Retry quotes\n\nStatus: superseded by ADR 10\n-- docs/adr/0010-one-attempt.md --\n\
        # 10. One attempt\n\nStatus: superseded by ADR 9\n",
    good: "# 9. Retry quotes\n\nStatus: superseded by ADR 10\n-- docs/adr/0010-one-attempt.md --\n\
        # 10. One attempt\n\nStatus: accepted\n",
    check,
};

fn check(adr: &Prose, around: &Context) -> Vec<Hit> {
    let doc = adr.doc;
    if !around.adrs.is_in_cycle(doc) {
        return Vec::new();
    }
    let span =
        doc.superseded_by.iter().chain(&doc.supersedes).next().map_or(0..0, |claim| claim.span.clone());
    vec![Hit::at(&span, "the chain of records that supersede this one leads back to it")]
}
