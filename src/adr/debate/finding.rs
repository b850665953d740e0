//! Findings as the debate tracks them. A finding groups the claims that say the same thing,
//! and each claim is closed on its own, so merging two by mistake loses neither.

use std::collections::BTreeSet;

use serde::Serialize;

use super::answer::{Citation, Kind, Raised};
use super::event::Check;
use crate::adr::Seat;
use crate::base::Digest;
use crate::engine::Priority;

#[derive(Debug, Clone, Default)]
pub struct Concern {
    pub id: String,
    /// Empty once a ruling has moved them to the finding that this one repeats.
    pub claims: Vec<Claim>,
    /// What the author, the reviser and the tie-breakers said, oldest first.
    pub remarks: Vec<Remark>,
    /// What the reviser needs from the author.
    pub question: Option<String>,
    /// A tie-breaker has had all of its claims before it.
    pub heard: bool,
    /// The round in which the author or the reviser disputed it. It is heard after the next one.
    pub contested_in: Option<usize>,
    pub rejected_by_reviser: bool,
    /// The author has answered the reviser's question, and no seat or tie-breaker has seen that yet.
    pub has_unheard_reply: bool,
    /// It has not been compared with the other findings.
    pub awaits_merge: bool,
    /// A ruling on the current text says that it calls for a split.
    pub calls_for_split: bool,
}

#[derive(Debug, Clone)]
pub struct Claim {
    pub seat: Seat,
    /// Set if a rule raised it. The seat then only files it.
    pub rule: Option<String>,
    /// A quick review raised it. The seat then answers for it in the debate.
    pub is_quick: bool,
    pub round: usize,
    pub title: String,
    pub detail: String,
    pub quote: String,
    /// Known for a rule's claim, which may have no quote.
    pub line: Option<usize>,
    pub citations: Vec<Citation>,
    pub kind: Kind,
    pub raised_as: Priority,
    pub priority: Priority,
    pub unverified: Option<String>,
    pub late: bool,
    pub state: State,
    /// Why it was closed.
    pub resolution: Option<String>,
    /// The texts on which its seat held it to be open.
    pub affirmed_on: Vec<Digest>,
    /// It comes from an earlier debate or a quick review, and the author has not answered it since.
    pub carried: bool,
    /// That debate had no dispute left about it.
    pub is_confirmed: bool,
    /// How many times the text had changed when it was closed.
    pub closed_on_version: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum State {
    Open,
    Resolved,
    Deferred,
    Rejected,
    /// It is about unchanged text, and has no new evidence.
    NotAdmitted,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Remark {
    pub by: Speaker,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Speaker {
    Author,
    Reviser,
    TieBreaker,
}

impl Claim {
    pub fn from_check(check: &Check, round: usize) -> Self {
        Self {
            seat: check.seat,
            rule: Some(check.rule.clone()),
            is_quick: false,
            round,
            title: check.message.clone(),
            detail: check.fix.clone(),
            quote: check.quote.clone(),
            line: Some(check.line),
            citations: Vec::new(),
            kind: if check.seat == Seat::Architect { Kind::Structure } else { Kind::Substance },
            raised_as: check.priority,
            priority: check.priority,
            unverified: None,
            late: false,
            state: State::Open,
            resolution: None,
            affirmed_on: Vec::new(),
            carried: false,
            is_confirmed: false,
            closed_on_version: None,
        }
    }

    pub fn from_seat(seat: Seat, raised: &Raised, round: usize, text: &Digest) -> Self {
        // A late P0 is too grave to wave away, so a tie-breaker decides whether it is admitted.
        let admitted = !raised.checked.late || raised.priority == Priority::P0;
        let is_quick = seat == Seat::Generalist;
        Self {
            seat: match raised.kind {
                Kind::Structure if is_quick => Seat::Architect,
                Kind::Substance if is_quick => Seat::Critic,
                _ => seat,
            },
            rule: None,
            is_quick,
            round,
            title: raised.title.clone(),
            detail: raised.detail.clone(),
            quote: raised.quote.clone(),
            line: None,
            citations: raised.citations.clone(),
            kind: raised.kind,
            raised_as: raised.priority,
            priority: raised.priority,
            unverified: raised.checked.unverified.clone(),
            late: raised.checked.late,
            state: if admitted { State::Open } else { State::NotAdmitted },
            resolution: (!admitted).then(|| "It is about unchanged text and has no new evidence.".into()),
            affirmed_on: vec![text.clone()],
            carried: is_quick,
            is_confirmed: false,
            closed_on_version: None,
        }
    }

    pub fn is_open(&self) -> bool {
        self.state == State::Open
    }

    pub fn is_by(&self, seat: Seat) -> bool {
        self.rule.is_none() && (self.seat == seat || self.raiser() == seat)
    }

    pub fn raiser(&self) -> Seat {
        if self.is_quick { Seat::Generalist } else { self.seat }
    }

    pub fn stands_for(&self, check: &Check) -> bool {
        self.rule.as_ref() == Some(&check.rule)
            && (self.raised_as, &self.title, &self.quote) == (check.priority, &check.message, &check.quote)
    }

    /// A claim carried into a new debate binds its seat until the text changes or the author answers.
    /// Otherwise restarting until the seat relents would buy a pass.
    pub fn binds_its_seat(&self, text: &Digest) -> bool {
        self.carried && self.is_open() && self.affirmed_on.contains(text)
    }

    /// Whether a ruling may change it. One that an earlier debate confirmed is not tried twice.
    pub fn is_triable(&self, text: &Digest) -> bool {
        self.is_open() && !(self.is_confirmed && self.binds_its_seat(text))
    }

    pub fn close(&mut self, state: State, why: &str) {
        self.state = state;
        self.resolution = Some(why.to_owned());
    }

    pub fn reopen(&mut self) {
        self.state = State::Open;
        self.resolution = None;
        self.closed_on_version = None;
    }
}

impl Concern {
    pub fn open_claims(&self) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(|claim| claim.is_open())
    }

    pub fn is_open(&self) -> bool {
        self.open_claims().next().is_some()
    }

    /// Whether it stands in the way of consensus.
    pub fn is_serious(&self) -> bool {
        self.open_claims().any(|claim| claim.priority.is_serious())
    }

    /// The claim that speaks for the finding: open before closed, grave before slight, verified before not.
    pub fn lead(&self) -> Option<&Claim> {
        self.claims.iter().min_by_key(|claim| (!claim.is_open(), claim.priority, claim.unverified.is_some()))
    }

    /// Whether `seat` may name it in a Block: it was shown to the seat, and someone held it to be a P0.
    pub fn can_ground_block(&self, seat: Seat) -> bool {
        self.claims.iter().any(|claim| {
            (claim.is_by(seat) || (claim.rule.is_some() && claim.state != State::Resolved))
                && claim.raised_as.min(claim.priority) == Priority::P0
        })
    }

    /// Everyone who raised it, each once.
    pub fn raisers(&self) -> BTreeSet<Seat> {
        self.claims.iter().map(Claim::raiser).collect()
    }

    pub fn remark(&mut self, by: Speaker, text: &str) {
        self.remarks.push(Remark { by, text: text.to_owned() });
    }
}
