//! A page's verdict, a judge's rows and a dry run as the terminal shows them.

use std::fmt::Write as _;

use super::{PageReport, Preview, Report};
use crate::base::one_line;
use crate::engine::delegation::{OpenSeat, terminal};
use crate::engine::{Command, Finding, Outcome, Output, Step, step};
use crate::page::review::{Judged, Listed, State};
use crate::reviewers::Planned;

/// Of each kind of line. `--json` has them all.
const MAX_LINES: usize = 40;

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
        let mut text = self.pages.iter().map(details).collect::<Vec<_>>().join("\n");
        text += &lines("no verdict: ", self.errors.iter().cloned());
        let pages = self.pages.len() + self.errors.len();
        if pages > 1 {
            let _ = writeln!(text, "\n{}: {pages} pages, assurance {}", self.outcome, self.assurance);
        }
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

fn details(PageReport { verdict, pack, .. }: &PageReport) -> String {
    let findings = |keep: fn(&Listed) -> bool| {
        let kept: Vec<_> =
            verdict.findings.iter().filter(|it| keep(it)).map(|it| it.as_finding(&verdict.target)).collect();
        crate::engine::output::terminal::render(&kept).into_iter()
    };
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
        text + &Step::lines(&[step!("A judge covers no tile. ", verdict, " says what is still needed.")])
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
