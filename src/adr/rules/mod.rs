//! The rules: what can be said about an ADR without a model.
//!
//! Each rule is one file in the folder of its group. `prose` interprets an ADR's prose for the rules,
//! `context` answers their questions about the repository, and `run` ranks what they find.

mod collection;
mod context;
mod exemptions;
mod included;
mod prose;
mod ranking;
mod reasoning;
mod repository;
mod rule;
mod run;
mod security;
mod settings;
mod structure;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rule::Text;

use super::Seat;
use crate::engine::Priority;
pub use context::Serial;
pub use exemptions::is_silenced;
pub use prose::{Cue, Prose};
pub use rule::Rule;
pub use run::{Checked, Scope, check, first_pass};
pub use settings::Settings;

/// One thing that a rule found in one file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    pub rule: &'static str,
    pub seat: Seat,
    pub priority: Priority,
    pub path: String,
    /// In `Document::text`. Empty for an omission.
    pub span: Range<usize>,
    pub line: usize,
    /// Holds no line number of the ADR itself, so that it stays the same across revisions.
    pub message: Text,
    pub fix: Text,
}

const GROUPS: [(&str, &[Rule]); 6] = [
    ("Structure", structure::RULES),
    ("Reasoning", reasoning::RULES),
    ("Against the repository", repository::RULES),
    ("Collection", collection::RULES),
    ("Security", security::RULES),
    ("Exemptions", &[exemptions::RULE]),
];

/// Every rule, in the order of the reference page.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    GROUPS.into_iter().flat_map(|(_, rules)| rules)
}

impl Rule {
    /// Whether what it finds depends on the ADR's text, and on no other file and no name.
    pub fn reads_text_alone(&self) -> bool {
        [structure::RULES, reasoning::RULES, security::RULES]
            .into_iter()
            .flatten()
            .any(|it| it.name == self.name)
    }
}

/// The rule that a user names.
pub fn find(name: &str) -> Result<&'static Rule, String> {
    named(name).ok_or_else(|| {
        let names: Vec<_> = all().map(|rule| rule.name).collect();
        format!("there is no rule `{name}`; the rules are {}", names.join(", "))
    })
}

fn named(name: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.name == name)
}
