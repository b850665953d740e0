//! The debate log in Markdown. It is for people; nothing reads a verdict from it.

use std::collections::BTreeSet;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, escape_formatter};
use serde_json::{Value, json};

use super::review::Report;
use crate::adr::Seat;
use crate::adr::debate::{Concern, Debate, Round};
use crate::adr::review::Conclusion;
use crate::base::{escape, file_name};

const TEMPLATES: [(&str, &str); 5] = [
    ("log", include_str!("templates/log.md")),
    ("related-work", include_str!("templates/related-work.md")),
    ("reviews", include_str!("templates/reviews.md")),
    ("round", include_str!("templates/round.md")),
    ("closing", include_str!("templates/closing.md")),
];

/// Tells this debate's log from that of another, and from one written by hand.
pub fn mark(conclusion: &Conclusion) -> String {
    let (number, record) = (conclusion.debate.number, file_name(&conclusion.record));
    format!("<!-- Written by Assize from debate {number} of {record}. Edits here count for nothing. -->")
}

pub fn render(conclusion: &Conclusion) -> Result<String> {
    let debate = &conclusion.debate;
    let log = templates(escape::markdown)?.get_template("log")?.render(Serde(json!({
        "report": Report::of(conclusion),
        "digest": debate.digest.short(),
        "research": debate.research,
        "implications": debate.implications,
        "reviews": Seat::ALL.map(|seat| review(debate, seat)),
        "rounds": rounds(debate),
        "standing": positions(debate.positions()),
        "unresolved": debate.worklist().iter().map(|finding| &finding.id).collect::<Vec<_>>(),
    })))?;
    Ok(format!("{log}\n{}\n", mark(conclusion)))
}

/// The closing recommendations alone, for a terminal.
pub fn closing(report: &Report) -> Result<String> {
    Ok(templates(escape::one_line)?.get_template("closing")?.render(Serde(json!({ "report": report })))?)
}

/// Every string that a template prints passes through `escape`.
fn templates(escape: fn(&str) -> String) -> Result<Environment<'static>> {
    let mut templates = crate::base::templates::load(&TEMPLATES)?;
    templates.set_formatter(move |out, state, value| match value.as_str() {
        Some(text) => {
            let gap = if text.starts_with(' ') { " " } else { "" };
            escape_formatter(out, state, &format!("{gap}{}", escape(text)).into())
        }
        None => escape_formatter(out, state, value),
    });
    templates.add_filter("position", |position: &str| match position {
        "accept" => "Accept",
        "disagree-and-commit" => "Disagree-and-Commit",
        _ => "Block",
    });
    Ok(templates)
}

/// A seat's independent review, with what the rules filed under it.
fn review(debate: &Debate, seat: Seat) -> Value {
    let first =
        debate.rounds.iter().zip(1..).find_map(|(round, number)| Some((round.casts.get(&seat)?, number)));
    let claims =
        debate.findings.iter().flat_map(|finding| finding.claims.iter().map(move |claim| (finding, claim)));
    let concerns: Vec<_> = claims
        .filter(|(_, claim)| {
            claim.seat == seat && claim.round <= first.map_or(usize::MAX, |(_, number)| number)
        })
        .map(|(finding, claim)| {
            json!({
                "id": finding.id, "priority": claim.raised_as, "title": claim.title, "rule": claim.rule,
                "detail": claim.detail, "unverified": claim.unverified, "state": claim.state,
            })
        })
        .collect();
    let reviewers: BTreeSet<_> = (debate.reviewers.iter().filter(|(task, _)| task.seat() == seat.name()))
        .map(|(_, it)| {
            format!(
                "{} (reported as {}, {})",
                it.name,
                it.model.as_deref().unwrap_or("nothing"),
                it.assurance
            )
        })
        .collect();
    json!({
        "seat": seat,
        "ballot": first.map(|(cast, _)| &cast.ballot),
        "excused": debate.terms.excused.get(&seat),
        "reviewers": reviewers,
        "concerns": concerns,
    })
}

/// The rounds that have begun.
pub(super) fn rounds(debate: &Debate) -> Vec<Value> {
    let begun = debate.rounds.iter().zip(1..).filter(|(round, _)| round.has_begun());
    begun.map(|(round, number)| round_view(debate, round, number)).collect()
}

fn round_view(debate: &Debate, round: &Round, number: usize) -> Value {
    let is_new = |finding: &&Concern| finding.claims.iter().any(|claim| claim.round == number);
    let agreements: Vec<_> = (debate.findings.iter().filter(is_new))
        .filter_map(|finding| {
            let seats: BTreeSet<_> =
                finding.claims.iter().filter(|it| it.rule.is_none()).map(|it| it.seat).collect();
            (seats.len() > 1).then(|| json!({ "id": finding.id, "title": title(finding), "seats": seats }))
        })
        .collect();
    let raised: Vec<_> = (debate.findings.iter().filter(is_new))
        .filter_map(|finding| Some((finding, finding.claims.iter().map(|claim| claim.raised_as).min()?)))
        .filter(|(_, priority)| priority.is_serious())
        .map(|(finding, priority)| json!({ "id": finding.id, "title": title(finding), "priority": priority }))
        .collect();
    // A seat that was not asked again keeps the position that it took on the same text.
    let held = Seat::ALL.into_iter().filter_map(|seat| {
        let cast = debate.rounds.iter().take(number).rev().find_map(|earlier| earlier.casts.get(&seat))?;
        (cast.digest == round.digest).then_some((seat, cast))
    });
    let updates = round
        .casts
        .iter()
        .flat_map(|(seat, cast)| cast.ballot.earlier_findings.iter().map(move |it| (seat, it)));
    json!({
        "number": number,
        "raised": raised,
        "updates": updates.collect::<Vec<_>>(),
        "agreements": agreements,
        "rulings": round.rulings,
        "unruled": round.unruled,
        "revisions": round.revisions,
        "edited_by_author": round.edited_by_author,
        "positions": positions(held),
        "asked": round.casts.keys().collect::<Vec<_>>(),
    })
}

fn positions<'a>(casts: impl Iterator<Item = (Seat, &'a crate::adr::debate::Cast)>) -> Value {
    let casts: Vec<_> = casts.collect();
    let row = |seat: Seat| match casts.iter().find(|(voter, _)| *voter == seat) {
        Some((_, cast)) => {
            json!({ "seat": seat, "position": cast.ballot.position, "reason": cast.ballot.reason, "blocking": cast.blocking })
        }
        None => json!({ "seat": seat }),
    };
    json!(Seat::ALL.map(row))
}

fn title(finding: &Concern) -> &str {
    finding.lead().map_or("", |claim| &claim.title)
}
