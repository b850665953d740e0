//! What to do about a page's verdict.

use super::Report;
use crate::engine::{Assurance, Command, Outcome, Step, delegation, step};
use crate::page::address::Elsewhere;
use crate::page::harnery::critique::PROVIDER_ERROR;
use crate::page::review::{KIND, Listed, Source, State, Verdict};

pub fn next(verdict: &Verdict, pack: &str, is_delegated: bool) -> Vec<Step> {
    let run = |name| Command::on(KIND, name).arg(pack);
    if is_delegated && verdict.outcome != Outcome::Pass {
        return vec![step!("Assignments are out. ", run("seat list"), " shows them.")];
    }
    let mut steps = Vec::new();
    let standing = || verdict.findings.iter().filter(|it| it.stands() && it.category != PROVIDER_ERROR);
    if standing().next().is_some() {
        steps.push(step!(
            "Mend the page and review it again. Tiles whose pixels stay the same keep their review."
        ));
    }
    let is_uncovered = !verdict.counts.uncovered_primary_tiles.is_empty() && verdict.outcome != Outcome::Pass;
    if let Some(login) = verdict.missing.iter().find_map(|gap| Elsewhere::next_step(gap)) {
        steps.push(step!(login));
    } else if verdict.needs_capture {
        steps.push(step!(
            "No reviewer can make up for what is missing. Remove its cause, and capture the page again."
        ));
    } else if verdict.needs_judge {
        steps.push(step!("Run ", run("review-pack judge").with("--model PROVIDER/NAME"), "."));
    } else if is_uncovered || standing().any(Listed::awaits_ruling) {
        let purpose =
            if is_uncovered { "the tiles reviewed" } else { "another reviewer rule on the open findings" };
        steps.push(seating(verdict, purpose, &run("review")));
    }
    let is_disposable = |it: &&Listed| it.source != Source::Reviewer && it.state == State::Open;
    if let Some(id) = standing().filter(is_disposable).find_map(|it| it.id.as_deref()) {
        let dispose = run("review-pack disposition").arg(id).with("not-a-defect --note WHY");
        steps.push(step!("If you know one to be no defect: ", dispose, "."));
    }
    if let Some(id) = standing().filter(|it| !is_disposable(it)).find_map(|it| it.id.as_deref()) {
        let waive = run("waive").with("--finding").arg(id).with("--by NAME --why TEXT");
        steps.push(step!("A person can overrule a reviewer: ", waive, "."));
    }
    let unexplained = || verdict.passed_over.iter().filter(|it| it.reason.is_none());
    if unexplained().next().is_some() {
        let explain = unexplained()
            .fold(run("review"), |run, it| run.with("--pass-over").arg(&format!("{}=REASON", it.model)));
        steps.push(step!("Record why a preferred model was passed over: ", explain, "."));
    }
    steps
}

/// The one step that comes first, of all that the pages need.
pub fn of_run(report: &Report, again: &Command) -> Option<Step> {
    let pages = || report.pages.iter();
    if report.assignments.iter().any(|seat| seat.taken_by.is_none()) {
        let Step(mut pieces) = delegation::hand_out();
        pieces.extend(step!(" When none is left, ", again.clone(), " gives the verdict.").0);
        return Some(Step(pieces));
    }
    if pages().any(|page| page.is_delegated && page.verdict.outcome != Outcome::Pass) {
        return Some(step!("Assignments are out. ", Command::new("seat list"), " shows them."));
    }
    let worst = super::groups::of(&report.pages).first().map(|group| group.0[0]).filter(|it| it.1.stands());
    if let Some((page, finding)) = worst {
        let waive = Command::on(KIND, "waive")
            .arg(&page.pack)
            .with("--finding")
            .arg(finding.id.as_deref().unwrap_or("ID"));
        let lead = "Mend what was found, and review again. If it is meant to be so, a person can run ";
        return Some(step!(lead, waive.with("--by NAME --why TEXT"), "."));
    }
    if let Some(page) = pages().find(|page| page.verdict.needs_capture || page.verdict.needs_judge) {
        return page.next.first().cloned();
    }
    if report.has_errors() {
        return Some(step!("Remove the cause of each page that has no verdict, and review again."));
    }
    match pages().find(|page| page.verdict.outcome != Outcome::Pass) {
        Some(page) => Some(seating(&page.verdict, "the tiles reviewed", again)),
        None => report.record.as_ref().map(|record| step!(format!("Commit {record} with the change."))),
    }
}

fn seating(verdict: &Verdict, purpose: &str, review: &Command) -> Step {
    let is_open = verdict.models_replaced_by_policy || verdict.has_unanswered;
    let by_model = review.clone().with("--model").with(if is_open {
        "PROVIDER/NAME"
    } else {
        "anthropic/claude-haiku-4-5"
    });
    let lead = match verdict.has_unanswered {
        true => format!(
            "A model gave no answer. Remove the cause, or choose another. Then, to have {purpose}, run "
        ),
        false => format!("To have {purpose}, run "),
    };
    match verdict.min_assurance > Assurance::Delegated {
        true => step!(lead, by_model, "."),
        false => step!(lead, by_model, ", or ", review.clone().with("--delegate"), " for subagents."),
    }
}
