//! What to do about a page's verdict.

use crate::engine::{Assurance, Command, Outcome, Step, step};
use crate::page::address::Elsewhere;
use crate::page::harnery::critique::PROVIDER_ERROR;
use crate::page::review::{Listed, Source, State, Verdict};

pub fn next(verdict: &Verdict, pack: &str, is_delegated: bool) -> Vec<Step> {
    let run = |name| Command::on(crate::page::review::KIND, name).arg(pack);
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
        let model =
            if verdict.models_replaced_by_policy { "PROVIDER/NAME" } else { "anthropic/claude-haiku-4-5" };
        let (lead, by_model) =
            (format!("To have {purpose}, run "), run("review").with("--model").with(model));
        steps.push(match verdict.min_assurance > Assurance::Delegated {
            true => step!(lead, by_model, "."),
            false => step!(lead, by_model, ", or ", run("review").with("--delegate"), " for subagents."),
        });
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
