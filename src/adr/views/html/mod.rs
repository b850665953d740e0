//! The report of an ADR's debate.

mod diff;
mod history;
mod margin;
mod prose;

use anyhow::Result;
use serde_json::json;

use self::history::History;
use super::debate_log;
use super::review::Report;
use crate::adr::debate::{State, Task};
use crate::adr::review::Conclusion;
use crate::engine::gate;
use crate::engine::output::html::Rendered;

const TEMPLATES: [(&str, &str); 7] = [
    ("debate.html", include_str!("templates/debate.html")),
    ("passage.html", include_str!("templates/passage.html")),
    ("finding.html", include_str!("templates/finding.html")),
    ("positions.html", include_str!("templates/positions.html")),
    ("checked.html", include_str!("templates/checked.html")),
    ("related.html", include_str!("templates/related.html")),
    ("revisions.html", include_str!("templates/revisions.html")),
];

pub fn render(conclusion: &Conclusion) -> Result<Rendered> {
    let (debate, report) = (&conclusion.debate, Report::of(conclusion));
    let history = History::of(&conclusion.journal)?;
    let (in_the_way, mut resolved): (Vec<_>, Vec<_>) =
        report.findings.iter().partition(|it| report.worklist.contains(&it.id));
    resolved.retain(|it| it.state == State::Resolved && it.priority.is_serious());
    let is_voting = debate.open_tasks().iter().any(|task| matches!(task, Task::Review(_) | Task::Vote(_)));
    let checked = report.checked.iter().map(|(seat, counts)| {
        let items: Vec<_> = super::review::items(debate, *seat).collect();
        json!({ "seat": seat, "summary": debate_log::checked([counts].into_iter()), "items": items })
    });
    let events = conclusion.events.iter().map(debate_log::Event::line);
    let mut past: Vec<_> = debate_log::earlier_debates(conclusion).into_iter().chain(events).collect();
    past.sort_by(|one, other| one.get(..10).cmp(&other.get(..10)));
    let [in_the_way, resolved] =
        [in_the_way, resolved].map(|all| Vec::from_iter(all.iter().map(|it| it.as_finding(&report.text))));
    let html = crate::engine::output::html::render(
        &TEMPLATES,
        json!({
            "headline": match &report.cleared {
                Some(cleared) if cleared.state == gate::State::Waived => json!(cleared.state),
                _ => json!(report.outcome),
            },
            "report": report,
            "digest": debate.digest.short(),
            "in_the_way": in_the_way,
            "resolved": resolved,
            "open_round": (is_voting && !report.editorial && (debate.has_sat() || conclusion.is_delegated)).then_some(debate.rounds.len()),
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
            "dissent": debate_log::dissent(debate),
            "checked": checked.collect::<Vec<_>>(),
            "past": past,
            "is_quick": debate.quick_review().is_some(),
            "seats": crate::base::text::in_words(debate.seats().len()),
            "research": debate.research,
            "implications": debate.implications,
        }),
    )?;
    Ok(Rendered {
        subject: debate.path.clone().into(),
        outcome: report.outcome,
        assurance: report.assurance,
        html,
    })
}
