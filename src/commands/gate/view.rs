//! The gate's verdict as text, as GitHub annotations, as a job summary and as Code Quality issues.

use std::fmt::Write as _;

use crate::base::escape::{markdown, terminal};
use crate::base::{counted, one_line, word};
use crate::engine::gate::{Blocker, Exemption, Judgement, Verdict};
use crate::engine::output::annotations::{data, property};
use crate::engine::output::code_quality::Issue;
use crate::engine::{Outcome, Output, Priority};

/// A longer diff is cut here. The JSON has all of it.
const DIFF_LINES: usize = 40;

impl Output for Verdict {
    fn text(&self) -> String {
        text(self)
    }

    fn outcome(&self) -> Outcome {
        self.outcome
    }

    fn annotations(&self) -> String {
        annotations(self)
    }

    fn job_summary(&self) -> Option<String> {
        Some(summary(self))
    }

    fn issues(&self) -> Vec<Issue> {
        self.records.iter().filter(|record| !record.passes()).flat_map(issues).collect()
    }
}

fn text(verdict: &Verdict) -> String {
    let mut text = String::new();
    for (state, exemption) in unjudged(verdict) {
        let _ = writeln!(text, "{state:<12}{}: {}", one_line(&exemption.path), one_line(&exemption.reason));
    }
    for record in &verdict.records {
        let _ = writeln!(
            text,
            "{:<12}{}: {}",
            word(&record.state),
            one_line(&record.path),
            one_line(&record.reason)
        );
        let diff: Vec<_> = record.diff.iter().flat_map(|diff| diff.lines()).collect();
        for line in diff.iter().take(DIFF_LINES) {
            let _ = writeln!(text, "{:<12}| {}", "", terminal(line));
        }
        if diff.len() > DIFF_LINES {
            let _ = writeln!(text, "{:<12}| … and {} more lines", "", diff.len() - DIFF_LINES);
        }
        if let Some(next) = &record.next {
            let _ = writeln!(text, "{:<12}next: {next}", "");
        }
    }
    text + &closing(verdict).join("\n") + "\n"
}

/// The files that needed no evidence, each with the word for why.
fn unjudged(verdict: &Verdict) -> impl Iterator<Item = (&'static str, &Exemption)> {
    let passed_over = verdict.passed_over.iter().map(|it| ("passed over", it));
    passed_over.chain(verdict.exempt.iter().map(|it| ("exempt", it)))
}

fn closing(verdict: &Verdict) -> Vec<String> {
    let mut lines = Vec::new();
    if !verdict.keys_pinned && verdict.records.iter().any(|record| record.passes() && record.key.is_some()) {
        lines.push(
            "Anyone's signature counts here. `assize doctor` shows how to accept only your team's.".into(),
        );
    }
    let stopped = verdict.records.iter().filter(|record| !record.passes()).count();
    let noun = if verdict.records.iter().all(|it| it.subject == "adr") { "ADR" } else { "change" };
    let all = counted(verdict.records.len(), noun);
    let why = match verdict.outcome {
        _ if !verdict.searched.is_empty() => format!(
            "found no ADRs. Name their folder as adr.folders in assize.toml. Looked in: {}",
            one_line(&verdict.searched.join(", "))
        ),
        Outcome::Pass if verdict.records.is_empty() => "nothing needs a review".into(),
        Outcome::Pass => format!("{} of {all} cleared", verdict.records.len()),
        _ => format!("{stopped} of {all} stopped"),
    };
    lines.push(format!("{}: {why}", verdict.outcome));
    lines
}

pub(super) fn subject(record: &Judgement) -> &'static str {
    match record.subject {
        "adr" => "ADR",
        "site" => "Site",
        _ => "Change",
    }
}

/// One for each finding that blocks it, or else one for the whole.
fn issues(record: &Judgement) -> Vec<Issue> {
    let check = format!("{}-{}", record.subject, word(&record.state));
    if record.blockers.is_empty() {
        // The command names the base, and a new base must not make this a new issue.
        let next = record.next.as_ref().map(|it| format!("Next: {it}"));
        return vec![Issue::new(&check, Priority::P1, (&record.path, 1), &record.reason).then(next)];
    }
    let issue = |it: &Blocker| {
        let place = it.place.as_ref().map_or((&*record.path, 1), |(path, line)| (path, *line));
        Issue::new(&check, it.priority, place, &format!("{}: {}", it.name, it.message))
    };
    record.blockers.iter().map(issue).collect()
}

fn annotations(verdict: &Verdict) -> String {
    let mut text = String::new();
    for record in &verdict.records {
        let level = if record.passes() { "notice" } else { "error" };
        let message = format!(
            "{}{}",
            record.reason,
            record.next.as_ref().map(|it| format!("\nNext: {it}")).unwrap_or_default()
        );
        let _ = writeln!(
            text,
            "::{level} file={},title={} {}::{}",
            property(&record.path),
            subject(record),
            word(&record.state),
            data(&message)
        );
    }
    for Exemption { path, reason } in &verdict.passed_over {
        let _ = writeln!(text, "::notice file={},title=Passed over::{}", property(path), data(reason));
    }
    text + &closing(verdict).iter().map(|line| data(line) + "\n").collect::<String>()
}

fn summary(verdict: &Verdict) -> String {
    let mut page = format!("## ADR gate: {}\n\n", verdict.outcome);
    if !verdict.records.is_empty() || unjudged(verdict).next().is_some() {
        page += "| ADR | State | Why | Next |\n|---|---|---|---|\n";
    }
    for Judgement { path, state, reason, next, .. } in &verdict.records {
        let next = next.as_ref().map(|it| markdown(&it.to_string())).unwrap_or_default();
        let _ = writeln!(page, "| {} | {} | {} | {next} |", markdown(path), word(state), markdown(reason));
    }
    for (state, Exemption { path, reason }) in unjudged(verdict) {
        let _ = writeln!(page, "| {} | {state} | {} | |", markdown(path), markdown(reason));
    }
    for record in &verdict.records {
        let Some(diff) = &record.diff else { continue };
        let _ = writeln!(page, "\nChanged in {}:\n", markdown(&record.path));
        diff.lines().take(DIFF_LINES).for_each(|line| page += &format!("    {}\n", terminal(line)));
    }
    page + &closing(verdict).iter().map(|line| format!("\n{}\n", markdown(line))).collect::<String>()
}
