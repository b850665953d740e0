//! The three arms on an ADR.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::case::Twin;
use super::observation::{Arm, Found, Observation, State, Verdict};
use super::trial::{Reached, Reviewers, Trial};
use crate::adr::Seat;
use crate::adr::debate::answer::{Ballot, Position};
use crate::adr::debate::{self, Claim, Debate, Standing, Task};
use crate::adr::review::{Session, Subject};
use crate::base::Repo;
use crate::commands::config::Config;
use crate::engine::{
    Assignment, Assignments, COORDINATOR, Driver, Options, PATIENCE, Priority, Receipt, Review, Submission,
    Toolbox, Usage, delegation,
};

/// Takes the review as far as it can go now.
pub fn advance(trial: &Trial) -> Result<Reached> {
    let repo = Repo::around(trial.folder)?;
    let config = Config::load(&repo)?.adrs(&Options { quick: trial.arm == Arm::One, ..Options::default() });
    let subject = Subject::find(repo, &config, &trial.folder.join(&trial.case.path).to_string_lossy())?;
    match trial.arm {
        Arm::Rules => {
            let findings = findings_of(Session::first_pass(subject, config)?.debate());
            let verdict =
                if findings.iter().any(Found::is_serious) { Verdict::Blocked } else { Verdict::Accepted };
            Ok(Reached {
                observation: Observation { verdict: Some(verdict), findings, ..Observation::default() },
                open: Vec::new(),
            })
        }
        Arm::One | Arm::Panel => {
            let mut session = Session::open(subject, config, PATIENCE)?;
            session.begin(None, &[], false, true)?;
            let mut reached = hold_debate(trial, &mut session)?;
            Review::conclude(&mut session)?;
            reached.observation.log = Some(session.conclusion()?.log).filter(|_| trial.arm == Arm::Panel);
            Ok(reached)
        }
    }
}

/// What the one reviewer's answer comes to, once it is in.
fn verdict_of_one(debate: &Debate, findings: &[Found]) -> Option<Verdict> {
    let ballot = &debate.quick_review()?.ballot;
    let has_p0 = findings.iter().any(|it| it.priority == Priority::P0);
    Some(match has_p0 || ballot.position == Position::Block || ballot.scope.is_flagged() {
        true => Verdict::Blocked,
        false if findings.iter().any(Found::is_serious) => Verdict::SentBack,
        false => Verdict::Accepted,
    })
}

fn hold_debate(trial: &Trial, session: &mut Session) -> Result<Reached> {
    let mut reached = Reached::default();
    match trial.seating {
        Reviewers::Models { panel: Some(panel), progress, .. } => {
            Driver::run(panel, &mut UntilMarkable { trial, session }, progress)?;
        }
        Reviewers::Delegated if !is_markable(trial, session.debate()) => {
            reached.open = delegation::post(session, COORDINATOR)?;
        }
        _ => {}
    }
    let (debate, observation) = (session.debate(), &mut reached.observation);
    observation.findings = findings_of(debate);
    observation.credit(debate.reviewers.iter().map(|(_, reviewer)| reviewer), debate.usage);
    observation.failures =
        debate.failures.iter().map(|(task, why)| format!("{}: {why}", task.seat())).collect();
    let casts = debate.rounds.iter().flat_map(|round| &round.casts);
    let quick = debate.quick_review().map(|quick| (Seat::Generalist, &quick.ballot));
    let ballots = casts.map(|(seat, cast)| (*seat, &cast.ballot)).chain(quick);
    observation.asides = ballots.flat_map(|(seat, ballot)| asides(seat.name(), ballot)).collect();
    observation.verdict = match debate.standing() {
        _ if trial.arm == Arm::One => verdict_of_one(debate, &observation.findings),
        Standing::Consensus if debate.earlier_texts.is_empty() => Some(Verdict::Accepted),
        Standing::Consensus => Some(Verdict::SentBack),
        Standing::AwaitingAuthor | Standing::ConcludedWithoutConsensus => Some(Verdict::Blocked),
        Standing::InProgress => is_markable(trial, debate).then_some(Verdict::Stopped),
    };
    Ok(reached)
}

/// A flawed draft can be marked once the six reviews are merged, unless a tie-breaker could yet change a mark.
fn is_markable(trial: &Trial, debate: &Debate) -> bool {
    let tasks = debate.open_tasks();
    if trial.draft.twin == Twin::Sound
        || tasks.iter().any(|it| matches!(it, Task::Quick | Task::Research | Task::Review(_) | Task::Merge))
    {
        return false;
    }
    if !tasks.iter().any(|task| matches!(task, Task::Rule(_))) {
        return true;
    }
    let is_hearing = debate.reviewers.iter().any(|(task, _)| matches!(task, Task::Rule(_)));
    let findings = findings_of(debate);
    !is_hearing
        && trial.case.flaws.iter().all(|flaw| {
            let matches: Vec<_> =
                findings.iter().filter(|it| flaw.is_matched_by(it, &trial.draft.text)).collect();
            // The debate too takes what two seats find apart as confirmed.
            let finders = matches.iter().filter(|it| it.is_serious() && it.state != State::Unverified);
            finders.map(|it| &it.by).collect::<BTreeSet<_>>().len() > 1
                || matches.iter().all(|it| it.state == State::Standing)
        })
}

/// A debate that asks for nothing more once its draft can be marked.
struct UntilMarkable<'a> {
    trial: &'a Trial<'a>,
    session: &'a mut Session,
}

impl Assignments for UntilMarkable<'_> {
    fn tools(&self) -> Arc<dyn Toolbox> {
        self.session.tools()
    }

    fn open_assignments(&self) -> Result<Vec<Assignment>> {
        if is_markable(self.trial, self.session.debate()) {
            Ok(Vec::new())
        } else {
            self.session.open_assignments()
        }
    }

    fn submit(&mut self, id: &str, submission: Submission) -> Result<Receipt> {
        self.session.submit(id, submission)
    }

    fn record_failure(&mut self, id: &str, reason: &str, usage: Usage) -> Result<()> {
        self.session.record_failure(id, reason, usage)
    }
}

fn findings_of(debate: &Debate) -> Vec<Found> {
    let mut findings = Vec::new();
    for finding in &debate.findings {
        let is_disputed = debate.dispute(finding).is_some();
        for claim in &finding.claims {
            let state = match claim.state {
                debate::State::Open if is_disputed && claim.unverified.is_some() => State::Unverified,
                debate::State::Open if is_disputed && !claim.is_quick => State::Unheard,
                debate::State::Open => State::Standing,
                debate::State::Resolved => State::Resolved,
                debate::State::Deferred => State::Deferred,
                debate::State::Rejected | debate::State::NotAdmitted => State::Rejected,
            };
            findings.push(Found { state, ..found(&finding.id, claim) });
        }
    }
    let splits =
        debate.positions().map(|(seat, cast)| call_for_split(seat.name(), &cast.ballot, debate.is_split()));
    findings.extend(splits.flatten());
    findings
}

fn found(id: &str, claim: &Claim) -> Found {
    Found {
        id: id.to_owned(),
        by: claim.rule.as_ref().map_or_else(|| claim.raiser().to_string(), |rule| format!("rule {rule}")),
        round: claim.round,
        priority: claim.priority,
        raised_as: claim.raised_as,
        state: State::Standing,
        title: claim.title.clone(),
        detail: claim.detail.clone(),
        quote: claim.quote.clone(),
        cites: claim.citations.iter().map(|it| it.path.trim_start_matches("./").to_owned()).collect(),
    }
}

/// A call for a split is serious only if it `prevails`.
fn call_for_split(by: &str, Ballot { scope, .. }: &Ballot, prevails: bool) -> Option<Found> {
    scope.is_flagged().then(|| Found {
        id: debate::SPLIT.into(),
        by: by.to_owned(),
        priority: if prevails { Priority::P1 } else { Priority::P2 },
        title: format!("Split into: {}", scope.split_into.join("; ")),
        detail: scope.concern.clone(),
        ..Found::blank()
    })
}

fn asides<'a>(by: &'a str, ballot: &'a Ballot) -> impl Iterator<Item = String> + 'a {
    let asides = ballot.assessment.iter().flat_map(|it| it.gaps.iter().chain(&it.questions));
    asides.map(move |aside| format!("{by}: {aside}"))
}
