//! Marks and totals, computed from the readings alone.

use std::collections::BTreeSet;

use serde::Serialize;

use super::case::{Case, Draft, Twin};
use super::flaw::Flaw;
use super::observation::{Arm, Cost, Found, Observation, State, Verdict};
use super::rate::Rate;
use crate::commands::subject::Kind;
use crate::engine::Outcome;
use crate::engine::delegation::OpenSeat;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Scores {
    pub schema: &'static str,
    /// Whether the measurement is complete. No score fails it.
    pub outcome: Outcome,
    /// Who was measured. Null if only the rules ran.
    pub reviewers: Option<String>,
    pub arms: Vec<ArmScore>,
    pub drafts: Vec<Marked>,
    pub assignments: Vec<OpenSeat>,
    /// What to do now.
    pub next: Vec<&'static str>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ArmScore {
    pub subject: Kind,
    pub arm: Arm,
    /// Of the flaws that the rules alone do not catch.
    pub caught_by_judgement: Rate,
    /// The same flaws, whatever priority the finding had.
    pub noted_by_judgement: Rate,
    /// Of all flaws.
    pub caught_by_rules: Rate,
    pub caught: Rate,
    /// Of the sound drafts.
    pub false_blocks: Rate,
    /// The same drafts, not accepted as first written.
    pub sent_back: Rate,
    pub cost: Cost,
}

/// What one arm made of one draft, and how that compares with its known flaws.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Draft"))]
pub struct Marked {
    pub case: String,
    pub subject: Kind,
    pub twin: Twin,
    pub arm: Arm,
    pub flaws: Vec<MarkedFlaw>,
    #[serde(flatten)]
    pub observation: Observation,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Flaw"))]
pub struct MarkedFlaw {
    pub summary: String,
    /// Whether the rules alone miss it.
    pub needs_judgement: bool,
    pub mark: Mark,
    /// The places in `findings` of all that match, the one that earned the mark first.
    pub matches: Vec<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Mark {
    Caught,
    /// Found, but not held to stand in the way of a pass.
    Noted,
    Missed,
    Incomplete,
}

pub fn is_caught(flaw: &Flaw, draft: &Draft, observation: &Observation) -> bool {
    observation
        .findings
        .iter()
        .any(|finding| finding.is_serious() && flaw.is_matched_by(finding, &draft.text))
}

impl Marked {
    pub fn new(
        case: &Case,
        draft: &Draft,
        arm: Arm,
        observation: Observation,
        by_rules: &Observation,
    ) -> Self {
        let mark = |flaw: &Flaw| {
            let mut matches: Vec<(usize, &Found)> = observation.findings.iter().enumerate().collect();
            matches.retain(|(_, finding)| flaw.is_matched_by(finding, &draft.text));
            matches.sort_by_key(|(_, it)| (!it.is_serious(), it.state == State::Rejected, it.priority));
            let mark = match matches.first() {
                _ if observation.verdict.is_none() => Mark::Incomplete,
                Some((_, best)) if best.is_serious() => Mark::Caught,
                Some((_, best)) if best.state != State::Rejected => Mark::Noted,
                _ => Mark::Missed,
            };
            MarkedFlaw {
                summary: flaw.summary.clone(),
                needs_judgement: !is_caught(flaw, draft, by_rules),
                mark,
                matches: matches.into_iter().map(|(place, _)| place).collect(),
            }
        };
        let flaws = case.flaws.iter().filter(|_| draft.twin == Twin::Flawed).map(mark).collect();
        Self { case: case.name.clone(), subject: case.subject, twin: draft.twin, arm, flaws, observation }
    }
}

pub fn totals(drafts: &[Marked]) -> Vec<ArmScore> {
    let arms: BTreeSet<_> = drafts.iter().map(|it| (it.subject, it.arm)).collect();
    let total = |(subject, arm)| {
        let drafts = || drafts.iter().filter(move |it| (it.subject, it.arm) == (subject, arm));
        let flaws = |is_counted: fn(&MarkedFlaw) -> bool, is_hit: fn(&MarkedFlaw) -> bool| {
            let counted = drafts().flat_map(|it| &it.flaws).filter(|flaw| is_counted(flaw));
            counted.map(|flaw| (flaw.mark != Mark::Incomplete).then(|| is_hit(flaw))).collect()
        };
        let sound = |is_hit: fn(Verdict) -> bool| {
            drafts()
                .filter(|it| it.twin == Twin::Sound)
                .map(|it| it.observation.verdict.map(is_hit))
                .collect()
        };
        let mut cost = Cost::default();
        drafts().for_each(|it| cost += it.observation.cost);
        ArmScore {
            subject,
            arm,
            caught_by_judgement: flaws(|it| it.needs_judgement, |it| it.mark == Mark::Caught),
            noted_by_judgement: flaws(|it| it.needs_judgement, |it| it.mark != Mark::Missed),
            caught_by_rules: flaws(|_| true, |it| it.mark == Mark::Caught && !it.needs_judgement),
            caught: flaws(|_| true, |it| it.mark == Mark::Caught),
            false_blocks: sound(|verdict| verdict == Verdict::Blocked),
            sent_back: sound(|verdict| verdict != Verdict::Accepted),
            cost,
        }
    };
    arms.into_iter().map(total).collect()
}
