//! A finding as every kind of output takes it, whatever its subject.

use std::fmt;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much a finding matters, most serious first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Priority {
    P0,
    P1,
    P2,
}

impl Priority {
    pub fn name(self) -> &'static str {
        ["P0", "P1", "P2"][self as usize]
    }

    /// Whether a finding of this priority stands in the way of a pass.
    pub fn is_serious(self) -> bool {
        self != Self::P2
    }
}

impl fmt::Display for Priority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Debug, Serialize)]
pub struct Finding<'a> {
    /// What the commands call it.
    pub id: &'a str,
    /// The rule or check that raised it, or else its category.
    pub rule: &'a str,
    pub priority: Priority,
    /// The subject's own word for the priority.
    pub severity: &'a str,
    pub message: &'a str,
    pub fix: Option<&'a str>,
    /// What the author is asked about it.
    pub question: Option<&'a str>,
    /// For the terminal.
    pub notes: Vec<String>,
    pub location: Location<'a>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Location<'a> {
    File {
        path: &'a str,
        /// The whole file, unmasked.
        #[serde(skip)]
        text: &'a str,
        line: usize,
        /// In `text`. Empty for an omission.
        span: Range<usize>,
    },
    Image {
        /// Of what the image shows.
        address: &'a str,
        image: &'a str,
        /// Who or what saw it there.
        found_by: String,
    },
}

/// Where a span lies.
#[derive(Debug, Clone, Copy, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Region {
    /// In characters, from 1. This and the next two are absent if the finding is about something missing.
    pub column: usize,
    pub end_line: usize,
    /// Exclusive.
    pub end_column: usize,
}

impl Location<'_> {
    /// `None` unless it is a passage of a file.
    pub fn region(&self) -> Option<Region> {
        let Self::File { text, line, span, .. } = self else { return None };
        let column = |offset| Some(text.get(..offset)?.chars().rev().take_while(|&c| c != '\n').count() + 1);
        let end_line = line + text.get(span.clone()).filter(|it| !it.is_empty())?.matches('\n').count();
        Some(Region { column: column(span.start)?, end_line, end_column: column(span.end)? })
    }
}
