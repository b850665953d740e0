//! Rules on what an ADR must not contain.

mod pasted_credential;

use super::Rule;

pub const RULES: &[Rule] = &[pasted_credential::RULE];
