//! The review of a change as one HTML file.

use anyhow::Result;
use serde_json::json;

use super::report::Report;
use crate::base::word;
use crate::change::diff::Sign;
use crate::change::{KIND, Session};
use crate::engine::Output as _;
use crate::engine::output::html::{self, Rendered};

/// On each side of a violation's line.
const ROWS_AROUND: usize = 4;

pub fn render(session: &Session) -> Result<Rendered> {
    let report = Report::of(session, &[], Vec::new());
    let verdict = session.verdict();
    let excerpts = verdict.claims.iter().map(|claim| {
        let at = claim.violation.row;
        let rows =
            claim.file.rows.iter().enumerate().skip(at.saturating_sub(ROWS_AROUND)).take(2 * ROWS_AROUND + 1);
        let rows = rows.filter(|(other, row)| {
            row.sign != Sign::Hunk && claim.file.hunk_of(*other) == claim.file.hunk_of(at)
        });
        Vec::from_iter(rows.map(|(other, row)| json!({ "text": row.shown(), "is_marked": other == at })))
    });
    let context = json!({
        "report": report, "excerpts": Vec::from_iter(excerpts), "open": report.findings(), "headline": word(&report.outcome),
    });
    let html = html::render(&[("change.html", include_str!("change.html"))], context)?;
    Ok(Rendered { subject: KIND.into(), outcome: report.outcome, assurance: report.assurance, html })
}
