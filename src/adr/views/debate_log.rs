//! The debate log in Markdown: a summary for people. Nothing reads a verdict from it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use minijinja::escape_formatter;
use minijinja::value::Serde;
use serde::Serialize;
use serde_json::{Value, json};

use super::review::Report;
use crate::adr::debate::answer::{Decision, UpdatedState, Verdict};
use crate::adr::debate::{self, Concern, Debate, Round, Standing, State, Summary};
use crate::adr::review::Conclusion;
use crate::adr::{Document, Seat};
use crate::base::text::clip;
use crate::base::{Masker, counted, escape, file_name};
use crate::engine::Usage;

const MARK: &str = "<!-- Written by Assize from ";
const EVENTS: &str = "\n## Editorial Amendments and Waivers\n";
/// The bytes that the descriptions of all serious findings share.
const ROOM: usize = 4000;

/// What happened to an ADR outside any debate.
#[derive(Debug, Serialize)]
pub struct Event {
    pub at: Timestamp,
    pub text: String,
    pub usage: Usage,
}

impl Event {
    pub fn line(&self) -> String {
        format!("{}: {}", day(self.at), self.text)
    }
}

pub fn mark(record: &str) -> String {
    format!("{}. Edits here count for nothing. -->", file_name(record))
}

/// Tells a log from one written by hand.
pub fn is_ours(log: &str) -> bool {
    log.trim_end().lines().next_back().is_some_and(|line| line.starts_with(MARK))
}

pub fn without_debate(doc: &Document) -> String {
    let title = Masker::for_text(&doc.text).mask(doc.title.as_ref().map_or(&doc.path, |title| &title.value));
    format!("# ADR Debate Log: {}\n\nNo debate is on record.\n", escape::markdown(&title))
}

/// The log with these events in place of any that it had.
pub fn with_events(log: &str, events: &[Event], record: &str) -> String {
    let log = log.replace("\r\n", "\n");
    let body = log.find(EVENTS).or(log.rfind(MARK)).map_or(log.as_str(), |end| &log[..end]);
    let lines: String = events.iter().map(|it| format!("- {}\n", escape::markdown(&it.line()))).collect();
    let section = if events.is_empty() { String::new() } else { format!("{EVENTS}\n{lines}") };
    format!("{}\n{section}\n{MARK}{}\n", body.trim_end(), mark(record))
}

pub fn render(conclusion: &Conclusion) -> Result<String> {
    let (debate, report) = (&conclusion.debate, Report::of(conclusion));
    let (serious, lesser): (Vec<_>, Vec<_>) = (report.findings.iter())
        .filter(|it| !matches!(it.state, State::Rejected | State::NotAdmitted))
        .partition(|it| it.priority.is_serious());
    let mut templates = crate::base::templates::load(&[("log", include_str!("templates/log.md"))])?;
    templates.set_formatter(|out, state, value| match value.as_str() {
        Some(text) => {
            let gap = if text.starts_with(' ') { " " } else { "" };
            escape_formatter(out, state, &format!("{gap}{}", escape::markdown(text)).into())
        }
        None => escape_formatter(out, state, value),
    });
    templates.add_filter("clip", |text: &str, limit: usize| clip(text, limit));
    templates.add_filter("position", |position: &str| match position {
        "accept" => "Accept",
        "disagree-and-commit" => "Disagree-and-Commit",
        _ => "Block",
    });
    let dissent = dissent(debate);
    let log = templates.get_template("log")?.render(Serde(json!({
        "report": report,
        "date": conclusion.journal.last().map(|entry| day(entry.at)),
        "digest": debate.digest.short(),
        "referral": debate.referral.as_ref().map(|it| &it.reason),
        "cost": debate.usage.to_string(),
        "models": BTreeSet::from_iter(debate.reviewers.iter().filter_map(|(_, it)| it.model.as_ref())),
        "room": (ROOM / (serious.len() + dissent.len()).max(1)).clamp(60, 600),
        "serious": serious,
        "lesser": (!lesser.is_empty()).then(|| counted(lesser.len(), "finding")),
        "unresolved": report.worklist,
        "rounds": rounds(debate),
        "excused": debate.terms.excused,
        "dissent": dissent,
        "research": debate.research.clone().unwrap_or_default(),
        "implications": debate.implications,
        "earlier": earlier_debates(conclusion),
    })))?;
    Ok(with_events(&log, &conclusion.events, &conclusion.record))
}

fn day(at: Timestamp) -> String {
    at.strftime("%Y-%m-%d").to_string()
}

/// With what the reviser has written into the ADR.
pub(super) fn dissent(debate: &Debate) -> Vec<String> {
    let revisions = debate.rounds.iter().flat_map(|round| &round.revisions);
    debate.dissent().into_iter().chain(revisions.flat_map(|revision| revision.dissent.clone())).collect()
}

/// A line for each in which a reviewer answered.
pub(super) fn earlier_debates(conclusion: &Conclusion) -> Vec<String> {
    let openings = conclusion.journal.iter().filter(|it| matches!(it.event, debate::Event::Opened { .. }));
    let line = |(summary, at): (&Summary, Timestamp)| {
        let Summary { number, is_amendment, standing, rounds, serious, usage } = summary;
        let what = if *is_amendment { "an amendment" } else { "the whole ADR" };
        let outcome = match standing {
            Standing::Consensus => "consensus",
            Standing::ConcludedWithoutConsensus => "concluded without consensus",
            Standing::AwaitingAuthor | Standing::InProgress => "left unfinished",
        };
        let (rounds, serious) = (counted(*rounds, "round"), counted(*serious, "serious finding"));
        format!("{}: debate {number}, on {what}: {outcome} after {rounds}, with {serious}; {usage}", day(at))
    };
    let debates = conclusion.debate.earlier.iter().zip(openings.map(|entry| entry.at));
    debates.filter(|(summary, _)| summary.usage.calls > 0).map(line).collect()
}

/// Such as "12 held, 1 failed". `None` if there were none.
pub(super) fn checked<'a>(
    counts: impl Iterator<Item = &'a BTreeMap<Verdict, usize>> + Clone,
) -> Option<String> {
    let count = |verdict| counts.clone().filter_map(|it| it.get(&verdict)).sum::<usize>();
    let (holds, fails, unknown) =
        (count(Verdict::Holds), count(Verdict::Fails), count(Verdict::NotCheckable));
    let parts =
        [(holds, "held"), (fails, "failed"), (unknown, "not checkable")].into_iter().filter(|it| it.0 > 0);
    let parts: Vec<_> = parts.map(|(count, word)| format!("{count} {word}")).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

/// The rounds that have begun.
pub(super) fn rounds(debate: &Debate) -> Vec<Value> {
    let begun = debate.rounds.iter().zip(1..).filter(|(round, _)| round.has_begun());
    begun.map(|(round, number)| round_view(debate, round, number)).collect()
}

fn round_view(debate: &Debate, round: &Round, number: usize) -> Value {
    // A seat that was not asked again keeps the position that it took on the same text.
    let row = |seat: Seat| {
        let cast = debate.rounds.iter().take(number).rev().find_map(|earlier| earlier.casts.get(&seat));
        let Some(cast) = cast.filter(|cast| cast.digest == round.digest) else {
            return json!({ "seat": seat });
        };
        let counts = super::review::count(cast.ballot.items.iter());
        json!({
            "seat": seat, "position": cast.ballot.position, "reason": cast.ballot.reason, "blocking": cast.blocking,
            "checked": checked([&counts].into_iter()),
        })
    };
    let mut edits = round.revisions.iter().flat_map(|revision| &revision.edits);
    json!({
        "number": number,
        "issues": key_issues(debate, round, number),
        "rulings": round.rulings,
        "unruled": round.unruled,
        "revisions": round.revisions,
        "is_revised": edits.any(|edit| edit.refused.is_none()),
        "edited_by_author": round.edited_by_author,
        "positions": debate.seats().into_iter().map(row).collect::<Vec<_>>(),
        "asked": round.casts.keys().collect::<Vec<_>>(),
    })
}

/// What became of the serious findings in a round, each thing with their ids.
fn key_issues<'a>(debate: &'a Debate, round: &Round, number: usize) -> Vec<(&'static str, Vec<&'a str>)> {
    let ruled = |it: &Concern, decision, is_serious: Option<bool>| {
        round.rulings.iter().any(|(_, ruling)| {
            (&ruling.finding, ruling.decision) == (&it.id, decision)
                && is_serious.is_none_or(|wanted| ruling.priority.is_serious() == wanted)
        })
    };
    let updates = || round.casts.values().flat_map(|cast| &cast.ballot.earlier_findings);
    let updated =
        |it: &Concern, state| updates().any(|update| update.finding == it.id && update.state == state);
    type Test<'a> = &'a dyn Fn(&Concern) -> bool;
    let kinds: [(_, Test); 7] = [
        ("Raised as P0 or P1", &|it| {
            it.claims.iter().any(|it| it.round == number && it.raised_as.is_serious())
        }),
        ("Upheld by a ruling", &|it| ruled(it, Decision::Upheld, Some(true))),
        ("Lowered to P2 by a ruling", &|it| ruled(it, Decision::Upheld, Some(false))),
        ("Rejected by a ruling", &|it| ruled(it, Decision::Rejected, None)),
        ("Deferred", &|it| ruled(it, Decision::Deferred, None) || updated(it, UpdatedState::Deferred)),
        ("Resolved", &|it| updated(it, UpdatedState::Resolved) && !updated(it, UpdatedState::Open)),
        ("Left open", &|it| updated(it, UpdatedState::Open)),
    ];
    let serious =
        debate.findings.iter().filter(|it| it.claims.iter().any(|claim| claim.raised_as.is_serious()));
    let ids = |is_one: &dyn Fn(&Concern) -> bool| {
        Vec::from_iter(serious.clone().filter(|it| is_one(it)).map(|it| it.id.as_str()))
    };
    kinds.into_iter().map(|(label, is_one)| (label, ids(is_one))).filter(|(_, ids)| !ids.is_empty()).collect()
}
