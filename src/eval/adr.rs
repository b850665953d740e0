//! The three arms on an ADR.

use std::collections::BTreeSet;

use anyhow::Result;

use super::case::Twin;
use super::reading::{Arm, Found, Reading, State, Verdict};
use super::sitting::{COORDINATOR, Seating, Sitting, Step};
use crate::adr::{Priority, Seat};
use crate::config::Config;
use crate::debate::answer::{Ballot, Position};
use crate::debate::{self, Claim, Debate, GENERALIST, Standing, Task};
use crate::delegation::PATIENCE;
use crate::evidence::{Assignment, Engine, Receipt, Signer, Submission, Usage};
use crate::repo::Repo;
use crate::review::lone::Lone;
use crate::review::{Request, Session, Subject, delegated};

/// Takes the review as far as it can go now.
pub fn advance(sitting: &Sitting) -> Result<Step> {
    let repo = Repo::around(sitting.folder)?;
    let (config, request) = (Config::load(&repo)?, Request::default());
    let subject = Subject::find(repo, &config, &sitting.folder.join(&sitting.case.path).to_string_lossy())?;
    match sitting.arm {
        Arm::Rules => {
            let findings = findings_of(Session::first_pass(subject, &config, &request)?.debate());
            let verdict =
                if findings.iter().any(Found::is_serious) { Verdict::Blocked } else { Verdict::Accepted };
            Ok(Step {
                reading: Reading { verdict: Some(verdict), findings, ..Reading::default() },
                open: Vec::new(),
            })
        }
        Arm::One => ask_one(sitting, Lone::open(subject, &config, &request)?),
        Arm::Panel => {
            let signer = Signer::load()?;
            let mut session = Session::open(subject, &config, &request, &signer, PATIENCE)?;
            session.begin(config.review.terms(None, &[])?, true)?;
            let mut step = hold_debate(sitting, &mut session, &request)?;
            step.reading.log = Some(session.conclude(&signer)?.log);
            Ok(step)
        }
    }
}

fn ask_one(sitting: &Sitting, mut lone: Lone) -> Result<Step> {
    let mut step = Step::default();
    match sitting.seating {
        Seating::Models { panel: Some(panel), progress, .. } => {
            let tools = lone.session().tools();
            panel.run(&mut lone, tools, progress)?;
        }
        Seating::Delegated => step.open = lone.post(COORDINATOR)?,
        _ => {}
    }
    let (debate, reading) = (lone.session().debate(), &mut step.reading);
    reading.findings = findings_of(debate);
    reading.credit(lone.reviewers(), lone.usage());
    reading.failures.extend(lone.failure().map(|why| format!("{GENERALIST}: {why}")));
    let Some(ballot) = lone.ballot() else { return Ok(step) };

    let is_stopped_by_rules = reading.findings.iter().any(|it| it.priority == Priority::P0);
    for raised in &ballot.findings {
        let claim = Claim::from_seat(Seat::Analyst, raised, 1, &debate.digest);
        let id = format!("F{}", reading.findings.len() + 1);
        let state = if claim.unverified.is_some() { State::Unverified } else { State::Standing };
        reading.findings.push(Found { by: GENERALIST.into(), state, ..found(&id, &claim) });
    }
    reading.findings.extend(call_for_split(GENERALIST, ballot, true));
    reading.asides = asides(GENERALIST, ballot).collect();
    let holds_p0 = ballot.findings.iter().any(|raised| raised.priority == Priority::P0);
    let blocks =
        is_stopped_by_rules || holds_p0 || ballot.position == Position::Block || ballot.scope.is_flagged();
    reading.verdict = Some(match (blocks, reading.findings.iter().any(Found::is_serious)) {
        (true, _) => Verdict::Blocked,
        (false, true) => Verdict::SentBack,
        (false, false) => Verdict::Accepted,
    });
    Ok(step)
}

fn hold_debate(sitting: &Sitting, session: &mut Session, request: &Request) -> Result<Step> {
    let mut step = Step::default();
    match sitting.seating {
        Seating::Models { panel: Some(panel), progress, .. } => {
            let tools = session.tools();
            panel.run(&mut UntilMarkable { sitting, session }, tools, progress)?;
        }
        Seating::Delegated if !is_markable(sitting, session.debate()) => {
            step.open = delegated::post(session, request, COORDINATOR)?;
        }
        _ => {}
    }
    let (debate, reading) = (session.debate(), &mut step.reading);
    reading.findings = findings_of(debate);
    reading.credit(debate.reviewers.iter().map(|(_, reviewer)| reviewer), debate.usage);
    reading.failures = debate.failures.iter().map(|(task, why)| format!("{}: {why}", task.seat())).collect();
    let casts = debate.rounds.iter().flat_map(|round| &round.casts);
    reading.asides = casts.flat_map(|(seat, cast)| asides(seat.name(), &cast.ballot)).collect();
    reading.verdict = match debate.standing() {
        Standing::Consensus if debate.earlier_texts.is_empty() => Some(Verdict::Accepted),
        Standing::Consensus => Some(Verdict::SentBack),
        Standing::AwaitingAuthor | Standing::ConcludedWithoutConsensus => Some(Verdict::Blocked),
        Standing::InProgress => is_markable(sitting, debate).then_some(Verdict::Stopped),
    };
    Ok(step)
}

/// A flawed draft can be marked once the six have reviewed it, unless a tie-breaker could yet change a mark.
fn is_markable(sitting: &Sitting, debate: &Debate) -> bool {
    let tasks = debate.open_tasks();
    if sitting.draft.twin == Twin::Sound
        || tasks.iter().any(|it| matches!(it, Task::Research | Task::Review(_)))
    {
        return false;
    }
    if !tasks.iter().any(|task| matches!(task, Task::Rule(_))) {
        return true;
    }
    let is_hearing = debate.reviewers.iter().any(|(task, _)| matches!(task, Task::Rule(_)));
    let findings = findings_of(debate);
    !is_hearing
        && sitting.case.flaws.iter().all(|flaw| {
            let matches: Vec<_> =
                findings.iter().filter(|it| flaw.is_matched_by(it, &sitting.draft.text)).collect();
            // The debate too takes what two seats find apart as confirmed.
            let finders = matches.iter().filter(|it| it.is_serious() && it.state != State::Unverified);
            finders.map(|it| &it.by).collect::<BTreeSet<_>>().len() > 1
                || matches.iter().all(|it| it.state == State::Standing)
        })
}

/// A debate that asks for nothing more once its draft can be marked.
struct UntilMarkable<'a, 'b> {
    sitting: &'a Sitting<'a>,
    session: &'a mut Session<'b>,
}

impl Engine for UntilMarkable<'_, '_> {
    fn open_assignments(&self) -> Result<Vec<Assignment>> {
        if is_markable(self.sitting, self.session.debate()) {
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
                debate::State::Open if is_disputed => State::Unheard,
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
        by: claim.rule.as_ref().map_or_else(|| claim.seat.name().to_owned(), |rule| format!("rule {rule}")),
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
