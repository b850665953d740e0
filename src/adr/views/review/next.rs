//! What the user should do now.

use super::Report;
use crate::adr::Status;
use crate::adr::debate::{MAX_ROUNDS, SPLIT, Standing, State};
use crate::adr::review::Conclusion;
use crate::base::{folder_of, shell_word};
use crate::engine::{Assurance, Command, Outcome, Step, delegation, step};

pub fn steps(report: &Report, conclusion: &Conclusion) -> Vec<Step> {
    let run = |name| Command::new(name).arg(&report.path);
    let again = || seated_again(run("review"), report, conclusion);
    let mut steps = Vec::new();
    if conclusion.changed_meanwhile {
        steps.push(step!(
            "The file changed during the review and was left alone. Run ",
            again(),
            " on the new text."
        ));
    } else if let Some(patch) = &report.patch {
        let apply = Command::Shell(format!("git apply {}", shell_word(patch)));
        steps.push(step!("The reviser's edits are not in the file. Apply them with ", apply, "."));
    }
    match report.debate {
        _ if report.cleared.is_some() => steps.extend(commit(report, conclusion)),
        Standing::Consensus => steps.extend(after_consensus(report, conclusion, again())),
        Standing::AwaitingAuthor => steps.push(for_author(report, run("reply"), again())),
        Standing::ConcludedWithoutConsensus if report.max_rounds < MAX_ROUNDS => steps.push(step!(
            format!(
                "The cap of {} rounds is reached. Deal with the open findings, then run ",
                report.max_rounds
            ),
            again(),
            " with a higher cap, or with --restart."
        )),
        Standing::ConcludedWithoutConsensus => {
            steps.push(step!(
                "Deal with the open findings, then open a new debate with ",
                run("review").with("--restart"),
                "."
            ));
        }
        Standing::InProgress if !report.assignments.is_empty() => steps.push(delegation::hand_out()),
        Standing::InProgress if !report.failures.is_empty() => {
            let again = again().with(if conclusion.is_quick { "--quick" } else { "" });
            steps.push(step!(
                "Fix what kept the reviewers from answering, and run ",
                again,
                " again. The answers so far are kept."
            ));
        }
        Standing::InProgress if conclusion.is_delegated => {
            steps.push(step!(
                "Outside reviewers have assignments to answer. ",
                Command::new("seat list"),
                " shows them."
            ));
        }
        Standing::InProgress if report.outcome == Outcome::Pass => {}
        Standing::InProgress if conclusion.is_quick || report.is_quick => {
            steps.push(match report.outcome {
                Outcome::Fail => step!(
                    "Fix the P0 and P1 findings, or answer one with ",
                    run("reply").with("FINDING \"…\""),
                    ". Then run ",
                    again(),
                    " for the debate."
                ),
                _ => step!("Run ", again(), " for the review that can pass it."),
            });
        }
        Standing::InProgress => {
            if report.outcome == Outcome::Fail {
                steps.push(step!("Fix the P0 and P1 findings."));
            }
            let who = if report.editorial { "For its one reviewer" } else { "For the six reviewers" };
            let by_model = run("review").with("--model PROVIDER/NAME");
            steps.push(step!(who, ", name a model: ", by_model, " (or --delegate, to subagents)"));
        }
    }
    if !report.wait_for.is_empty() {
        let pulls = report.wait_for.join(", ");
        steps.push(step!(
            "An open pull request already implements this (",
            pulls,
            "). Wait for it, or talk to its author."
        ));
    }
    for path in &report.superseded {
        steps.push(step!(path, " is now marked superseded. Commit that too."));
    }
    if report.edited {
        steps.push(step!("The ADR was edited. Read the change; ", run("undo"), " takes it back."));
    }
    steps
}

/// With the flags that seat the same reviewers.
fn seated_again(review: Command, report: &Report, conclusion: &Conclusion) -> Command {
    let by_others = conclusion.debate.reviewers.iter().any(|(_, it)| it.assurance == Assurance::Delegated);
    if conclusion.models.is_empty()
        && (by_others || conclusion.was_delegated)
        && report.debate != Standing::Consensus
    {
        return review.with("--delegate");
    }
    conclusion.models.iter().fold(review, |review, model| review.with("--model").arg(model))
}

fn after_consensus(report: &Report, conclusion: &Conclusion, again: Command) -> Vec<Step> {
    let mut steps = Vec::new();
    if let Some(objection) = conclusion.objection.as_ref().filter(|_| report.editorial) {
        steps.push(step!(objection, ". Run ", again, " with a model that policy accepts."));
    } else if let Some(objection) = &conclusion.objection {
        steps.push(step!(objection, ". Run ", again, " with --restart and an allowed model."));
    } else if report.assurance < conclusion.minimum {
        let (has, needs) = (report.assurance, conclusion.minimum);
        steps.push(step!(
            format!("The review has the assurance `{has}`, and `{needs}` is required. Run "),
            again,
            " with --restart and a model."
        ));
    } else if report.outcome == Outcome::Pass {
        if report.adr_status == Some(Status::Proposed) {
            steps.push(step!("Change the word of the ADR's status to accepted when you are ready. The record covers that edit."));
        }
        steps.extend(commit(report, conclusion));
    } else if !conclusion.changed_meanwhile {
        steps.push(step!("Then run ", again, " to confirm it, which calls no model."));
    }
    steps
}

fn commit(report: &Report, conclusion: &Conclusion) -> Option<Step> {
    let folder = folder_of(&report.record);
    let is_accepted = report.adr_status == Some(Status::Accepted) && !report.amendment;
    let news = if is_accepted { "Its status is now accepted. " } else { "" };
    (!conclusion.is_committed)
        .then(|| step!(news, "Commit the ADR together with its log and record, in ", folder, "/."))
}

fn for_author(report: &Report, reply: Command, again: Command) -> Step {
    let reply = |finding: &str| reply.with(finding).with("\"…\"");
    if report.split.is_some() {
        return step!("Split the ADR, or say why not with ", reply(SPLIT), ". Then run ", again, ".");
    }
    let asked = report.findings.iter().find(|finding| finding.question.is_some());
    let open = || report.findings.iter().find(|it| it.state == State::Open && it.priority.is_serious());
    let id = asked
        .or_else(open)
        .map(|finding| &finding.id)
        .or(report.worklist.first())
        .map_or("FINDING", String::as_str);
    let what = if asked.is_some() { "the reviser's questions" } else { "the findings" };
    step!("Edit the ADR, or answer ", what, " with ", reply(id), ". Then run ", again, ".")
}
