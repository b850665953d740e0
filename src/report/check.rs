//! The result of `assize check`, as text and as JSON.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use serde::Serialize;

use super::escape;
use super::snippet::{self, Credentials, Diagnostic};
use crate::adr::rules::Finding;
use crate::adr::{Collection, Priority, Seat};
use crate::evidence::Outcome;

/// Past this many, P2 findings on several records are counted by rule instead of listed.
const MOST_ADVICE: usize = 30;

pub struct Report<'a> {
    pub checked: &'a Collection,
    pub findings: &'a [Finding],
}

/// Where a span lies: lines and columns count from 1, columns in characters, and the end is exclusive.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Region {
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

#[derive(Serialize)]
struct Json<'a> {
    schema: &'static str,
    outcome: Outcome,
    checked: usize,
    findings: Vec<JsonFinding<'a>>,
    searched: &'a [String],
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'a str,
    seat: Seat,
    priority: Priority,
    path: &'a str,
    line: usize,
    #[serde(flatten)]
    region: Option<Region>,
    message: &'a str,
    fix: &'a str,
}

impl Report<'_> {
    pub fn outcome(&self) -> Outcome {
        if self.findings.iter().any(|finding| finding.priority.is_serious()) {
            Outcome::Fail
        } else if self.checked.records.is_empty() {
            Outcome::Incomplete
        } else {
            Outcome::Pass
        }
    }

    fn text_of(&self, finding: &Finding) -> &str {
        let records = &self.checked.records;
        let index = records.binary_search_by(|doc| doc.path.cmp(&finding.path));
        index.ok().and_then(|index| records.get(index)).map_or("", |doc| &doc.text)
    }

    /// `None` for an omission.
    pub fn region(&self, finding: &Finding) -> Option<Region> {
        let span = Some(&finding.span).filter(|span| !span.is_empty())?;
        let text = self.text_of(finding);
        let column = |offset| Some(text.get(..offset)?.chars().rev().take_while(|&c| c != '\n').count() + 1);
        let end_line = finding.line + text.get(span.clone())?.matches('\n').count();
        Some(Region { column: column(span.start)?, end_line, end_column: column(span.end)? })
    }

    pub fn json(&self) -> impl Serialize {
        let findings = self.findings.iter().map(|finding| JsonFinding {
            rule: finding.rule,
            seat: finding.seat,
            priority: finding.priority,
            path: &finding.path,
            line: finding.line,
            region: self.region(finding),
            message: &finding.message,
            fix: &finding.fix,
        });
        Json {
            schema: "assize-check/v1",
            outcome: self.outcome(),
            checked: self.checked.records.len(),
            findings: findings.collect(),
            searched: &self.checked.searched,
        }
    }

    /// Advice first and what blocks last, where the eye lands.
    pub fn text(&self) -> String {
        let (serious, advice): (Vec<_>, Vec<_>) = self.findings.iter().partition(|f| f.priority.is_serious());
        let mut text = String::new();
        if advice.len() > MOST_ADVICE && self.checked.records.len() > 1 {
            text += &counted(&advice);
        } else {
            text += &self.annotated(&advice);
        }
        text + &self.annotated(&serious) + &self.summary()
    }

    fn annotated(&self, findings: &[&Finding]) -> String {
        let mut shown = String::new();
        for of_one_file in findings.chunk_by(|a, b| a.path == b.path) {
            let text = of_one_file.first().map_or("", |finding| self.text_of(finding));
            let credentials = Credentials::of(text);
            for Finding { rule, priority, path, span, message, fix, .. } in of_one_file {
                let (span, notes) = (Some(span.clone()), vec![format!("fix: {fix}")]);
                let diagnostic =
                    Diagnostic { id: rule, priority: *priority, message, path, text, span, notes };
                shown += &(snippet::render_masking(&diagnostic, &credentials) + "\n");
            }
        }
        shown
    }

    pub fn summary(&self) -> String {
        let records = self.checked.records.len();
        let count = |priority| self.findings.iter().filter(|finding| finding.priority == priority).count();
        let counts =
            [Priority::P0, Priority::P1, Priority::P2].map(|p| format!("{} {p}", count(p))).join(", ");
        format!(
            "{}: {records} ADR{} checked; {counts}\n",
            self.outcome(),
            if records == 1 { "" } else { "s" }
        )
    }
}

fn counted(advice: &[&Finding]) -> String {
    let mut by_rule = BTreeMap::new();
    for finding in advice {
        by_rule.entry(finding.rule).or_insert((0, &finding.path)).0 += 1;
    }
    let mut text = "P2 findings by rule; `assize check PATH` shows those of one ADR:\n".to_owned();
    for (rule, (count, first)) in by_rule {
        let _ = writeln!(text, "{count:>7}  {rule:24}first in {}", escape::one_line(first));
    }
    text + "\n"
}
