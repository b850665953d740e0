//! A page's verdict, a judge's rows and a dry run as the terminal shows them.

use std::fmt::Write as _;

use super::groups::{self, Group};
use super::{PageReport, Preview, Report};
use crate::base::{counted, one_line};
use crate::engine::delegation::{OpenSeat, terminal};
use crate::engine::{Assurance, Command, Finding, Outcome, Output, Step, step};
use crate::page::review::{Judged, Listed, State, Verdict};
use crate::reviewers::Planned;

/// Of each kind of line. `--json` has them all.
const MAX_LINES: usize = 40;
const MAX_MINOR: usize = 5;

impl Output for PageReport {
    fn text(&self) -> String {
        details(self) + &Step::lines(&self.next)
    }

    fn outcome(&self) -> Outcome {
        self.verdict.outcome
    }

    fn findings(&self) -> Vec<Finding<'_>> {
        let is_live = |it: &&Listed| matches!(it.state, State::Open | State::Confirmed);
        self.verdict.findings.iter().filter(is_live).map(|it| it.as_finding(&self.verdict.target)).collect()
    }
}

impl Output for Report {
    fn text(&self) -> String {
        let mut text = match (&self.again, &self.pages[..]) {
            (None, [page]) => details(page),
            _ => summary(self),
        };
        if !self.assignments.is_empty() {
            text += &format!("\n{}", terminal::assignments(&self.assignments));
        }
        text + &Step::lines(&self.next)
    }

    fn outcome(&self) -> Outcome {
        self.outcome
    }

    fn next(&self) -> &[Step] {
        &self.next
    }

    fn assignments(&self) -> &[OpenSeat] {
        &self.assignments
    }

    fn findings(&self) -> Vec<Finding<'_>> {
        self.pages.iter().flat_map(Output::findings).collect()
    }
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

/// A line for each cause.
fn findings(pages: &[PageReport], names_pages: bool) -> String {
    let line = |group: &Group| {
        let (page, first) = group.0[0];
        let mut finding = first.as_finding(&page.verdict.target);
        finding.notes.extend(group.elsewhere());
        let name = if names_pages { format!("{}: ", page.name()) } else { String::new() };
        name + &crate::engine::output::terminal::render(&[finding]).concat()
    };
    let (serious, minor): (Vec<_>, Vec<_>) =
        groups::of(pages).into_iter().partition(|it| it.0[0].1.severity.is_serious());
    let mut text =
        lines("  ", serious.iter().map(line)) + &lines("  ", minor.iter().take(MAX_MINOR).map(line));
    if let Some(rest) = minor.len().checked_sub(MAX_MINOR).filter(|&rest| rest > 0) {
        let _ = writeln!(text, "  and {rest} more that fail nothing, which --json and the report show");
    }
    let known =
        pages.iter().flat_map(|page| &page.verdict.findings).filter(|it| it.state == State::Known).count();
    if known > 0 {
        let _ = writeln!(
            text,
            "  known: {} that the base has too, which fail nothing",
            counted(known, "finding")
        );
    }
    text
}

/// How much of these pages needed a review, and has it.
fn coverage(verdicts: &[&Verdict]) -> String {
    let sum = |count: fn(&Verdict) -> usize| verdicts.iter().map(|it| count(it)).sum::<usize>();
    let (primary, reviewed) =
        (sum(|it| it.counts.primary_tiles_total), sum(|it| it.counts.primary_tiles_reviewed));
    match verdicts.iter().find_map(|it| it.base.as_ref()) {
        Some(base) if primary == 0 => format!("no tile differs from {base}"),
        Some(base) => {
            format!("{primary} of {} tiles differ from {base}, {reviewed} reviewed", sum(|it| it.tiles_total))
        }
        None if reviewed == 0 => format!("{} not reviewed", counted(primary, "tile")),
        None => format!("{reviewed} of {} reviewed", counted(primary, "tile")),
    }
}

/// Where no tile differs from the base, nobody had anything to judge.
fn evidence(verdicts: &[&Verdict], assurance: Assurance) -> String {
    let is_same = |it: &&Verdict| it.base.is_some() && it.counts.primary_tiles_total == 0;
    if verdicts.iter().all(is_same) { String::new() } else { format!(", {}", assurance.in_words()) }
}

/// A run over several pages. Those that passed with nothing to review take no line.
fn summary(report: &Report) -> String {
    let mut shown: Vec<_> = report
        .pages
        .iter()
        .filter(|it| it.verdict.outcome != Outcome::Pass || it.verdict.counts.primary_tiles_total > 0)
        .collect();
    shown.sort_by_key(|it| (it.verdict.outcome != Outcome::Fail, it.verdict.outcome == Outcome::Pass));
    let row = |page: &&PageReport| {
        format!(
            "{:<11}{}: {} ({})",
            page.verdict.outcome.to_string(),
            page.name(),
            coverage(&[&page.verdict]),
            page.pack
        )
    };
    let mut text = lines("", shown.iter().map(row)) + &findings(&report.pages, true);
    let lacking = report
        .pages
        .iter()
        .filter(|it| it.verdict.needs_capture || it.verdict.needs_judge || it.verdict.has_discounted);
    text += &lines(
        "  missing: ",
        lacking.flat_map(|page| page.verdict.missing.iter().map(|it| format!("{}: {it}", page.name()))),
    );
    text += &lines("no verdict: ", report.errors.iter().cloned());
    text += &lines("warning: ", report.warnings.iter().cloned());
    text += &lines("report: ", report.report.iter().cloned());
    let verdicts: Vec<_> = report.pages.iter().map(|page| &page.verdict).collect();
    let calls = verdicts.iter().map(|it| it.usage.calls as usize).sum();
    let cost = if calls > 0 { format!(", {}", counted(calls, "call")) } else { String::new() };
    let pages = counted(verdicts.len() + report.errors.len(), "page");
    text + &one_line(&format!(
        "{}: {pages}, {}{cost}{}",
        report.outcome,
        coverage(&verdicts),
        evidence(&verdicts, report.assurance)
    )) + "\n"
}

fn details(page: &PageReport) -> String {
    let PageReport { verdict, pack, .. } = page;
    let mut text = one_line(&format!("{} ({pack})", verdict.target)) + "\n";
    text += &findings(std::slice::from_ref(page), false);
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
        let _ = writeln!(text, "  used: {}", verdict.usage);
    }
    let share = format!(", {:.0}% of the page", (verdict.share_reviewed * 100.0).floor());
    let (coverage, share) = (
        one_line(&coverage(&[verdict])),
        if verdict.base.is_some() || verdict.reviews.is_empty() { "" } else { &share },
    );
    let _ =
        writeln!(text, "{}: {coverage}{share}{}", verdict.outcome, evidence(&[verdict], verdict.assurance));
    text
}

impl Output for Judged {
    fn outcome(&self) -> Outcome {
        self.outcome
    }

    fn text(&self) -> String {
        if self.contexts.is_empty() {
            return "skipped: no judge is named. Give --model PROVIDER/NAME, or set judge in [page].\n"
                .into();
        }
        let mut text = String::new();
        for row in &self.contexts {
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
        let verdict = Command::new("review-pack verdict").arg(&self.pack.to_string_lossy());
        text + &Step::lines(&[step!(
            "A judge's pass does not count as a review. ",
            verdict,
            " says what is still needed."
        )])
    }
}

impl Output for Preview {
    fn text(&self) -> String {
        let (planned, tokens) = (&self.requests, self.input_tokens);
        if planned.is_empty() {
            return "No tile would be sent to a reviewer: none is named, or every tile has its review.\n"
                .into();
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
}
