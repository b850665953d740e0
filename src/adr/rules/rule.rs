//! What a rule is, and what it hands back.

use std::borrow::Cow;
use std::ops::Range;

use super::context::Context;
use super::prose::Prose;
use crate::adr::Seat;
use crate::engine::Priority;

#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    pub seat: Seat,
    pub priority: Priority,
    pub history: History,
    /// One sentence: what the rule asks of an ADR.
    pub summary: &'static str,
    /// Markdown for the reference page.
    pub details: &'static str,
    pub fix: &'static str,
    /// An ADR that breaks the rule. A line `-- path --` starts another file.
    pub bad: &'static str,
    /// The same ADR, mended.
    pub good: &'static str,
    pub(super) check: fn(&Prose, &Context) -> Vec<Hit>,
}

/// What becomes of a rule's findings on settled history.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum History {
    /// They keep their priority.
    Blocks,
    Advises,
    /// Nobody mends a retired ADR.
    AdvisesInForce,
    /// Nobody rewrites an old ADR to fit a template.
    Silent,
}

impl Rule {
    pub fn blocks_history(&self) -> bool {
        self.history == History::Blocks
    }

    pub(super) fn speaks_on_history(&self, is_retired: bool) -> bool {
        match self.history {
            History::Blocks | History::Advises => true,
            History::AdvisesInForce => !is_retired,
            History::Silent => false,
        }
    }
}

/// Most messages and fixes are constants, which a large collection would copy many thousands of times.
pub type Text = Cow<'static, str>;

/// A finding before it is ranked.
#[derive(Debug)]
pub struct Hit {
    pub span: Range<usize>,
    /// Whatever it repeats of the ADR has been through `Record::show`.
    pub message: Text,
    /// Replaces the rule's own.
    pub fix: Option<Text>,
    /// A lesser case, or one that the rule cannot be sure of. Always P2.
    pub is_advice: bool,
    /// Not worth showing once the ADR is history: it repeats another, or is about how things stood then.
    pub is_idle_later: bool,
    pub condition: Option<Box<Condition>>,
}

/// What must hold of the repository's code for a hit to stand. One search settles all of a run's conditions.
#[derive(Debug)]
pub struct Condition {
    pub symbol: String,
    pub is_present: bool,
}

impl Hit {
    pub fn at(span: &Range<usize>, message: impl Into<Text>) -> Self {
        Self {
            span: span.clone(),
            message: message.into(),
            fix: None,
            is_advice: false,
            is_idle_later: false,
            condition: None,
        }
    }

    pub fn omission(message: impl Into<Text>) -> Self {
        Self::at(&(0..0), message)
    }

    pub fn fix(self, fix: impl Into<Text>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub fn advice(self) -> Self {
        self.advice_if(true)
    }

    pub fn advice_if(self, is_advice: bool) -> Self {
        Self { is_advice: self.is_advice || is_advice, ..self }
    }

    pub fn idle_later_if(self, is_idle_later: bool) -> Self {
        Self { is_idle_later, ..self }
    }

    pub fn if_code_has(self, symbol: &str) -> Self {
        Self { condition: Some(Box::new(Condition { symbol: symbol.to_owned(), is_present: true })), ..self }
    }

    pub fn unless_code_has(self, symbol: &str) -> Self {
        Self { condition: Some(Box::new(Condition { symbol: symbol.to_owned(), is_present: false })), ..self }
    }
}
