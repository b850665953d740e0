use crate::adr::Seat;
use crate::adr::rules::context::Context;
use crate::adr::rules::prose::Prose;
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "missing-deciders",
    seat: Seat::HighLevelAdvisor,
    priority: Priority::P2,
    history: History::Silent,
    summary: "A record names who decides.",
    details: "An empty field, such as `decision-makers: []`, names nobody.",
    fix: "Name the people or the team that decide, for example as `decision-makers:` in the front \
        matter.",
    bad: "---\ndecision-makers: []\n---\n\n# 9. Retry quotes\n",
    good: "---\ndecision-makers: Checkout team\n---\n\n# 9. Retry quotes\n",
    check,
};

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    adr.doc
        .deciders
        .is_none()
        .then(|| Hit::omission("the record does not say who decides"))
        .into_iter()
        .collect()
}
