//! Rules on how an ADR argues.

mod no_confirmation;
mod no_downside;
mod reversibility;
mod too_few_options;
mod unexplained_deprecation;
mod unlisted_choice;

use super::Rule;

pub const RULES: &[Rule] = &[
    too_few_options::RULE,
    unlisted_choice::RULE,
    no_downside::RULE,
    no_confirmation::RULE,
    reversibility::RULE,
    unexplained_deprecation::RULE,
];
