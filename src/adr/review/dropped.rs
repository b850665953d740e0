//! The blocks that a journal leaves out, as when a record was replaced or lost in a merge.
//! Each comes back as a finding of the first pass, which only a fix or a ruling closes.

use super::lineage::Earlier;
use crate::adr::debate::{Check, Claim, Event, State};
use crate::adr::{Boilerplate, Document, Seat, Wording};
use crate::base::Masker;
use crate::base::quote::locate;
use crate::engine::{Assurance, Entry, Outcome, Priority};

/// Stands where a rule's name would.
const EARLIER_BLOCK: &str = "earlier-block";

/// Those of `known` that neither `journal` nor another of them goes on from.
pub fn dead_ends<'a>(journal: &[Entry<Event>], known: &[&'a Earlier]) -> Vec<&'a Earlier> {
    let is_continued = |earlier: &Earlier| {
        let goes_on = |other: &&Earlier| {
            other.journal.len() > earlier.journal.len() && other.journal.starts_with(&earlier.journal)
        };
        journal.starts_with(&earlier.journal) || known.iter().any(goes_on)
    };
    known.iter().copied().filter(|earlier| !is_continued(earlier)).collect()
}

/// What those debates held against the ADR, as far as its text has not mended that.
pub fn dropped_blocks<'a>(dead_ends: impl IntoIterator<Item = &'a Earlier>, doc: &Document) -> Vec<Check> {
    let mut checks = Vec::new();
    for check in dead_ends.into_iter().flat_map(|earlier| unmended(earlier, doc)) {
        if !checks.iter().any(|known| is_same_block(known, &check)) {
            checks.push(check);
        }
    }
    checks
}

pub fn is_earlier_block(check: &Check) -> bool {
    check.rule == EARLIER_BLOCK
}

pub fn is_same_block(one: &Check, other: &Check) -> bool {
    (&one.rule, &one.message, &one.quote) == (&other.rule, &other.message, &other.quote)
}

fn unmended(earlier: &Earlier, doc: &Document) -> Vec<Check> {
    let debate = &earlier.debate;
    let text = Masker::for_text(&doc.text).mask(&doc.text);
    let wording = |text: &str| Wording::of(&Document::parse(&doc.path, text), &Boilerplate::default());
    let is_unchanged = || wording(&debate.text).is_same_as(&wording(&text));
    let stands = |claim: &&Claim| {
        let is_in = |text: &str| !claim.quote.trim().is_empty() && !locate(text, &claim.quote).is_empty();
        // A finding on an amendment goes with the amendment, even if it quotes the text from before.
        let is_still_there = is_in(&text) && !debate.amends.as_deref().is_some_and(is_in);
        match claim.state {
            State::Open => is_still_there || is_unchanged(),
            State::Resolved => is_still_there && !is_in(&debate.text),
            State::Deferred | State::Rejected | State::NotAdmitted => false,
        }
    };
    let check = |seat, priority, message: &str, fix: &str, quote: &str| Check {
        rule: EARLIER_BLOCK.into(),
        seat,
        priority,
        message: message.to_owned(),
        fix: fix.to_owned(),
        quote: quote.to_owned(),
        line: locate(&text, quote).first().map_or(1, |at| text[..at.start].matches('\n').count() + 1),
    };
    let claims = debate.findings.iter().filter_map(|finding| {
        let by_seats =
            finding.claims.iter().filter(|claim| claim.rule.is_none() && claim.priority.is_serious());
        by_seats.filter(stands).min_by_key(|claim| claim.priority)
    });
    let mut checks: Vec<_> =
        claims.map(|it| check(it.seat, it.priority, &it.title, &it.detail, &it.quote)).collect();
    let has_failed =
        !debate.casts.is_empty() && debate.outcome(&debate.digest, Assurance::Checks) == Outcome::Fail;
    if checks.is_empty() && has_failed && is_unchanged() {
        let message = if debate.is_split() {
            "The ADR must be split"
        } else {
            "An earlier debate did not pass this text"
        };
        checks.push(check(
            Seat::Architect,
            Priority::P1,
            message,
            "Revise the ADR, or say why it can stand.",
            "",
        ));
    }
    // Not serious, but enough to keep the same amendment from a second single reviewer.
    let referral = debate.referral.as_ref().filter(|_| !debate.is_at_rest() && is_unchanged());
    let message = "An earlier reviewer held that this amendment changes the meaning";
    checks.extend(referral.map(|it| check(Seat::Architect, Priority::P2, message, &it.reason, "")));
    checks
}
