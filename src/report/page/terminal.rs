//! A page's verdict, a judge's rows and a dry run as the terminal shows them.

use std::fmt::Write as _;
use std::path::Path;

use super::{Page, Report};
use crate::page::review::{Judged, Listed, Source, State};
use crate::report::escape::{one_line, shell_word};
use crate::report::{seats, word};
use crate::reviewers::Planned;

/// Of each kind of line. `--json` has them all.
const MAX_LINES: usize = 40;

pub fn verdict_text(page: &Page) -> String {
    details(page) + &steps(&page.next)
}

pub fn report_text(report: &Report) -> String {
    let mut text = report.pages.iter().map(details).collect::<Vec<_>>().join("\n");
    text += &lines("no verdict: ", report.errors.iter().cloned());
    let pages = report.pages.len() + report.errors.len();
    if pages > 1 {
        let _ = writeln!(text, "\n{}: {pages} pages, assurance {}", report.outcome, report.assurance);
    }
    if !report.assignments.is_empty() {
        text += &format!("\n{}", seats::assignments(&report.assignments));
    }
    text + &steps(&report.next)
}

fn steps(next: &[String]) -> String {
    next.iter().map(|step| format!("next: {}\n", one_line(step))).collect()
}

fn lines(prefix: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: Vec<_> = lines.collect();
    let mut text: String =
        lines.iter().take(MAX_LINES).map(|line| format!("{prefix}{}\n", one_line(line))).collect();
    if lines.len() > MAX_LINES {
        let _ = writeln!(text, "{prefix}and {} more, which --json shows", lines.len() - MAX_LINES);
    }
    text
}

fn details(Page { verdict, pack, .. }: &Page) -> String {
    let findings =
        |keep: fn(&Listed) -> bool| verdict.findings.iter().filter(move |it| keep(it)).map(finding);
    let mut text = one_line(&format!("{} ({pack})", verdict.target)) + "\n";
    text += &lines("  ", findings(Listed::stands));
    text += &lines("  ", findings(|it| !it.stands() && it.severity.is_serious()));
    text += &lines("  ", findings(|it| !it.severity.is_serious()));
    text += &lines("  missing: ", verdict.missing.iter().cloned());
    text += &lines("  warning: ", verdict.warnings.iter().cloned());
    text += &lines(
        "  passed over: ",
        verdict
            .passed_over
            .iter()
            .map(|it| format!("{}: {}", it.model, it.reason.as_deref().unwrap_or("no reason was given"))),
    );
    let replaced =
        verdict.models_replaced_by_policy.then(|| format!("tile models replaced by {}", verdict.models));
    text += &lines("  policy: ", replaced.into_iter());
    let reused = verdict.reviews.iter().filter(|review| review.reused_from.is_some());
    let (earlier, here): (Vec<_>, Vec<_>) = reused.partition(|review| review.is_from_earlier_run);
    if earlier.len() + here.len() > 0 {
        let (earlier, here) = (earlier.len(), here.len());
        let _ = writeln!(
            text,
            "  reused for the same pixels: {earlier} reviews from an earlier run, {here} from this pack"
        );
    }
    if verdict.codes_misread > 0 {
        let _ =
            writeln!(text, "  viewing codes: {} right, {} wrong", verdict.codes_read, verdict.codes_misread);
    }
    if verdict.usage.calls > 0 {
        let usage = verdict.usage;
        let _ = writeln!(
            text,
            "  calls: {}, tokens in: {}, out: {}",
            usage.calls, usage.input_tokens, usage.output_tokens
        );
    }
    let counts = &verdict.counts;
    let _ = writeln!(
        text,
        "{}: {} of {} primary tiles reviewed, {:.0}% of the page, assurance {}",
        verdict.outcome,
        counts.primary_tiles_reviewed,
        counts.primary_tiles_total,
        (verdict.share_reviewed * 100.0).floor(),
        verdict.assurance
    );
    text
}

fn finding(finding: &Listed) -> String {
    let Listed { severity, category, observation, .. } = finding;
    let place = finding.tiles.first().unwrap_or(&finding.context);
    let name = match &finding.id {
        Some(id) if finding.source == Source::Reviewer => format!("{id} in {place}"),
        id => id.as_ref().unwrap_or(place).clone(),
    };
    let source = finding.reviewer.clone().unwrap_or_else(|| word(&finding.source));
    let mut line = format!("{severity} {category} {name} ({source}): {observation}");
    if finding.state != State::Open {
        let by = finding.by.as_ref().map(|by| format!(" by {by}")).unwrap_or_default();
        let reason = finding.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        let _ = write!(line, " [{}{by}{reason}]", word(&finding.state));
    }
    line
}

pub fn judged_text(judged: &Judged, pack: &Path) -> String {
    if judged.contexts.is_empty() {
        return "skipped: no judge is named. Give --model PROVIDER/NAME, or set judge in [page].\n".into();
    }
    let mut text = String::new();
    for row in &judged.contexts {
        let (context, outcome) = (one_line(&row.context_id), &row.outcome);
        let _ = writeln!(
            text,
            "{context}: {outcome}, {} of {} tiles judged",
            row.tiles_reviewed, row.tiles_total
        );
        let findings = row
            .findings
            .iter()
            .map(|it| format!("{} {} {}: {}", it.severity, it.category, it.tile_id, it.description));
        text += &lines("  ", findings.chain(row.error.clone()));
    }
    let pack = shell_word(&pack.to_string_lossy());
    text + &steps(&[format!(
        "A judge covers no tile. `assize review-pack verdict {pack}` says what is still needed."
    )])
}

pub fn plan_text(planned: &[Planned], tokens: u64) -> String {
    if planned.is_empty() {
        return "No tile would be sent to a reviewer: none is named, or every tile has its review.\n".into();
    }
    let line = |it: &Planned| {
        let refusal = it.refused.as_ref().or(it.unavailable.as_ref()).map(|why| format!(", but {why}"));
        let Planned { activity, model, endpoint, input_tokens, .. } = it;
        format!(
            "{activity}: {model} at {endpoint}, about {input_tokens} tokens{}",
            refusal.unwrap_or_default()
        )
    };
    lines("", planned.iter().map(line))
        + &format!(
            "\nCalls: {}, with about {tokens} input tokens, besides a judge's and any second looks. Nothing was sent.\n",
            planned.len()
        )
}
