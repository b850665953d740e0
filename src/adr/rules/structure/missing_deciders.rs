use crate::adr::rules::reading::Record;
use crate::adr::rules::rule::{Hit, Rule};
use crate::adr::rules::surroundings::Surroundings;
use crate::adr::{Priority, Seat};

pub const RULE: Rule = Rule {
    name: "missing-deciders",
    seat: Seat::HighLevelAdvisor,
    priority: Priority::P2,
    blocks_history: false,
    summary: "A record names who decides.",
    details: "An empty field, such as `decision-makers: []`, names nobody.",
    fix: "Name the people or the team that decide, for example as `decision-makers:` in the front \
        matter.",
    bad: "---\ndecision-makers: []\n---\n\n# 9. Retry quotes\n",
    good: "---\ndecision-makers: Checkout team\n---\n\n# 9. Retry quotes\n",
    check,
};

fn check(record: &Record, _: &Surroundings) -> Vec<Hit> {
    record
        .doc
        .deciders
        .is_none()
        .then(|| Hit::omission("the record does not say who decides"))
        .into_iter()
        .collect()
}
