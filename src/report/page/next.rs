//! What to do about a page's verdict.

use crate::evidence::{Assurance, Outcome};
use crate::page::address::Elsewhere;
use crate::page::pack::critique::PROVIDER_ERROR;
use crate::page::review::{Listed, Source, State, Verdict};
use crate::report::escape::shell_word;

pub fn next(verdict: &Verdict, pack: &str, is_delegated: bool) -> Vec<String> {
    if is_delegated && verdict.outcome != Outcome::Pass {
        return vec![format!("Assignments are out. `assize seat list {pack}` shows them.")];
    }
    let mut steps = Vec::new();
    let standing = || verdict.findings.iter().filter(|it| it.stands() && it.category != PROVIDER_ERROR);
    if standing().next().is_some() {
        steps.push(
            "Mend the page and review it again. Tiles whose pixels stay the same keep their review."
                .to_owned(),
        );
    }
    let is_uncovered = !verdict.counts.uncovered_primary_tiles.is_empty() && verdict.outcome != Outcome::Pass;
    if let Some(step) = verdict.missing.iter().find_map(|gap| Elsewhere::next_step(gap)) {
        steps.push(step);
    } else if verdict.needs_capture {
        steps.push(
            "No reviewer can make up for what is missing. Remove its cause, and capture the page again."
                .into(),
        );
    } else if verdict.needs_judge {
        steps.push(format!("Run `assize review-pack judge {pack} --model PROVIDER/NAME`."));
    } else if is_uncovered || standing().any(Listed::awaits_ruling) {
        let purpose =
            if is_uncovered { "the tiles reviewed" } else { "another reviewer rule on the open findings" };
        let model =
            if verdict.models_replaced_by_policy { "PROVIDER/NAME" } else { "anthropic/claude-haiku-4-5" };
        let delegating = format!(", or `assize review {pack} --delegate` for subagents");
        let delegating = if verdict.min_assurance > Assurance::Delegated { "" } else { &delegating };
        steps.push(format!("To have {purpose}, run `assize review {pack} --model {model}`{delegating}."));
    }
    let is_disposable = |it: &&Listed| it.source != Source::Reviewer && it.state == State::Open;
    if let Some(id) = standing().filter(is_disposable).find_map(|it| it.id.as_deref()).map(shell_word) {
        steps.push(format!("If you know one to be no defect: `assize review-pack disposition {pack} {id} not-a-defect --note WHY`."));
    }
    if let Some(id) =
        standing().filter(|it| !is_disposable(it)).find_map(|it| it.id.as_deref()).map(shell_word)
    {
        steps.push(format!(
            "A person can overrule a reviewer: `assize waive {pack} --finding {id} --by NAME --why TEXT`."
        ));
    }
    let unexplained = verdict.passed_over.iter().filter(|it| it.reason.is_none());
    let flags: String = unexplained
        .map(|it| format!(" --pass-over {}", shell_word(&format!("{}=REASON", it.model))))
        .collect();
    if !flags.is_empty() {
        steps.push(format!("Record why a preferred model was passed over: `assize review {pack}{flags}`."));
    }
    steps
}
