//! Rules on names and numbers across the ADRs.

mod duplicate_number;
mod file_name;

use super::Rule;

pub const RULES: &[Rule] = &[duplicate_number::RULE, file_name::RULE];
