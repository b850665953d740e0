//! The report of an ADR's debate.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::json;

use super::history::History;
use super::{diff, margin};
use crate::debate::{State, Task};
use crate::report::debate_log;
use crate::report::review::Report;
use crate::review::Conclusion;

pub fn render(conclusion: &Conclusion) -> Result<String> {
    let (debate, report) = (&conclusion.debate, Report::of(conclusion));
    let history = History::of(&conclusion.journal)?;
    let worklist: BTreeSet<_> = debate.worklist().iter().map(|finding| &finding.id).collect();
    let (in_the_way, mut resolved): (Vec<_>, Vec<_>) =
        report.findings.iter().partition(|it| worklist.contains(&it.id));
    resolved.retain(|it| it.state == State::Resolved && it.priority.is_serious());
    let is_voting = debate.open_tasks().iter().any(|task| matches!(task, Task::Review(_) | Task::Vote(_)));
    let revisions = debate.rounds.iter().flat_map(|round| &round.revisions);
    let mut dissent = debate.dissent();
    dissent.extend(revisions.flat_map(|revision| revision.dissent.clone()));
    super::render(
        "debate.html",
        json!({
            "report": report,
            "digest": debate.digest.short(),
            "in_the_way": in_the_way,
            "resolved": resolved,
            "open_round": (is_voting && !debate.reviewers.is_empty()).then_some(debate.rounds.len()),
            "margin": margin::of(debate, &report.findings),
            "rounds": debate_log::rounds(debate),
            "ballots": debate.rounds.iter().map(|round| {
                round.casts.iter().map(|(seat, cast)| (seat.name(), json!(cast.ballot))).collect::<serde_json::Value>()
            }).collect::<Vec<_>>(),
            "excused": debate.terms.excused,
            "amendment": debate.amends.as_ref().map(|accepted| {
                diff::between(&debate.path, accepted, debate.earlier_texts.first().unwrap_or(&debate.text))
            }),
            "history": history,
            "dissent": dissent,
        }),
    )
}
