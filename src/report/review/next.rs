//! What the user should do now.

use super::Report;
use crate::adr::Status;
use crate::debate::{MAX_ROUNDS, SPLIT, Standing, State};
use crate::delegation::INSTRUCTION;
use crate::evidence::{Assurance, Outcome};
use crate::report::escape::shell_word;
use crate::review::Conclusion;

pub fn steps(report: &Report, conclusion: &Conclusion) -> Vec<String> {
    let adr = shell_word(&report.path);
    let again = format!("`assize review {adr}{}`", seating(report, conclusion));
    let mut steps = Vec::new();
    if conclusion.changed_meanwhile {
        steps.push(format!(
            "The file changed during the review and was left alone. Run {again} on the new text."
        ));
    } else if let Some(patch) = &report.patch {
        steps.push(format!(
            "The reviser's edits are not in the file. Apply them with `git apply {}`.",
            shell_word(patch)
        ));
    }
    match report.debate {
        Standing::Consensus => steps.extend(after_consensus(report, conclusion, &again)),
        Standing::AwaitingAuthor => steps.push(for_author(report, conclusion, &adr, &again)),
        Standing::ConcludedWithoutConsensus if report.max_rounds < MAX_ROUNDS => steps.push(format!(
            "The cap of {} rounds is reached. Deal with the open findings, then run {again} with a higher cap, or with --restart.",
            report.max_rounds
        )),
        Standing::ConcludedWithoutConsensus => steps.push(format!(
            "Deal with the open findings, then open a new debate with `assize review {adr} --restart`."
        )),
        Standing::InProgress if !report.assignments.is_empty() => steps.push(INSTRUCTION.into()),
        Standing::InProgress if conclusion.is_delegated => {
            steps.push("Outside reviewers have assignments to answer. `assize seat list` shows them.".into());
        }
        Standing::InProgress if !report.failures.is_empty() => {
            steps.push(format!("Fix what kept the reviewers from answering, and run {again} again. The answers so far are kept."));
        }
        Standing::InProgress if report.outcome == Outcome::Pass => {}
        Standing::InProgress => {
            if report.outcome == Outcome::Fail {
                steps.push("Fix the P0 and P1 findings.".into());
            }
            steps.push(format!("For the six reviewers, name a model: `assize review {adr} --model PROVIDER/NAME` (or --delegate, to subagents)"));
        }
    }
    if !report.wait_for.is_empty() {
        let pulls = report.wait_for.join(", ");
        steps.push(format!(
            "An open pull request already implements this ({pulls}). Wait for it, or talk to its author."
        ));
    }
    if report.edited {
        steps.push(format!("The ADR was edited. Read the change; `assize undo {adr}` takes it back."));
    }
    steps
}

/// The flags that seat the same reviewers again.
fn seating(report: &Report, conclusion: &Conclusion) -> String {
    if conclusion.models.is_empty()
        && report.assurance == Assurance::Delegated
        && report.debate != Standing::Consensus
    {
        return " --delegate".into();
    }
    conclusion.models.iter().map(|model| format!(" --model {}", shell_word(model))).collect()
}

fn after_consensus(report: &Report, conclusion: &Conclusion, again: &str) -> Vec<String> {
    let mut steps = Vec::new();
    if let Some(objection) = &conclusion.objection {
        steps.push(format!("{objection}. Run {again} with --restart and an allowed model."));
    } else if report.assurance < conclusion.minimum {
        let (has, needs) = (report.assurance, conclusion.minimum);
        steps.push(format!(
            "The evidence is {has}, and {needs} is required. Run {again} with --restart and a model."
        ));
    } else if report.outcome == Outcome::Pass {
        if report.adr_status == Some(Status::Proposed) {
            steps.push("Change the word of the ADR's status to accepted when you are ready. The record covers that edit.".into());
        }
        steps.push("Commit the ADR together with its log and record.".into());
    } else if !conclusion.changed_meanwhile {
        steps.push(format!("Then run {again} to confirm it, which calls no model."));
    }
    steps
}

fn for_author(report: &Report, conclusion: &Conclusion, adr: &str, again: &str) -> String {
    if report.split.is_some() {
        return format!(
            "Split the ADR, or say why not with `assize reply {adr} {SPLIT} \"…\"`. Then run {again}."
        );
    }
    let asked = report.findings.iter().find(|finding| finding.question.is_some());
    let open = || report.findings.iter().find(|it| it.state == State::Open && it.priority.is_serious());
    let blocked_on = || conclusion.debate.worklist().first().map(|finding| finding.id.clone());
    let id =
        asked.or_else(open).map(|finding| finding.id.clone()).or_else(blocked_on).unwrap_or("FINDING".into());
    let what = if asked.is_some() { "the reviser's questions" } else { "the findings" };
    format!("Edit the ADR, or answer {what} with `assize reply {adr} {id} \"…\"`. Then run {again}.")
}
