//! Rules that hold what an ADR says against the repository.

mod circular_supersession;
mod dead_anchor;
mod dead_link;
mod missing_file;
mod missing_line;
mod missing_record;
mod missing_symbol;
mod one_sided_supersession;
mod relies_on_retired;
pub mod stale_citation;
mod stale_decision;
mod unread_include;

use super::Rule;

pub const RULES: &[Rule] = &[
    stale_decision::RULE,
    stale_citation::RULE,
    missing_file::RULE,
    missing_symbol::RULE,
    missing_line::RULE,
    dead_link::RULE,
    dead_anchor::RULE,
    unread_include::RULE,
    missing_record::RULE,
    relies_on_retired::RULE,
    one_sided_supersession::RULE,
    circular_supersession::RULE,
];
