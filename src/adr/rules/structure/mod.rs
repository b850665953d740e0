//! Rules on what an ADR must contain.

mod empty_section;
mod front_matter;
mod missing_date;
mod missing_deciders;
mod missing_section;
mod missing_status;
mod placeholder;
mod unreadable;

pub use unreadable::RULE as UNREADABLE;

use super::Rule;

pub const RULES: &[Rule] = &[
    unreadable::RULE,
    missing_section::RULE,
    empty_section::RULE,
    placeholder::RULE,
    missing_status::RULE,
    missing_date::RULE,
    missing_deciders::RULE,
    front_matter::RULE,
];
