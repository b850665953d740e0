//! A review's result: the JSON document, from which the terminal text and the log are also made.

mod next;
mod terminal;

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use crate::adr::debate::answer::{Action, Citation, Position, Route};
use crate::adr::debate::{Claim, Concern, Debate, Remark, Standing, State};
use crate::adr::research::GithubSearch;
use crate::adr::review::Conclusion;
use crate::adr::{Seat, Status};
use crate::base::quote::locate;
use crate::engine::delegation::OpenSeat;
use crate::engine::{Assurance, Outcome, Priority, Step, Usage};
pub use terminal::summarise;

#[derive(Debug, Serialize)]
pub struct Report {
    pub schema: &'static str,
    pub outcome: Outcome,
    pub assurance: Assurance,
    pub status: ReviewStatus,
    pub debate: Standing,
    pub path: String,
    pub title: String,
    /// The status that the file gives.
    pub adr_status: Option<Status>,
    pub amendment: bool,
    pub rounds: usize,
    pub max_rounds: usize,
    /// Null for a seat that has not judged the current text.
    pub positions: BTreeMap<Seat, Option<Position>>,
    pub findings: Vec<FindingReport>,
    pub split: Option<Split>,
    /// Open pull requests that the analyst advises waiting for.
    pub wait_for: Vec<String>,
    pub route: Route,
    pub github: GithubSearch,
    pub failures: Vec<Failure>,
    /// For the whole debate, over all runs.
    pub usage: Usage,
    pub edited: bool,
    pub debate_log: String,
    pub record: String,
    pub patch: Option<String>,
    /// What `--delegate` posted.
    pub assignments: Vec<OpenSeat>,
    pub next: Vec<Step>,
    /// The text under debate.
    #[serde(skip)]
    pub text: String,
    /// The findings that stand in the way.
    #[serde(skip)]
    pub worklist: Vec<String>,
    #[serde(skip)]
    has_answers: bool,
    #[serde(skip)]
    has_failures: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReviewStatus {
    InProgress,
    Accepted,
    NeedsRevision,
    SplitRecommended,
}

#[derive(Debug, Serialize)]
pub struct FindingReport {
    pub id: String,
    pub priority: Priority,
    pub state: State,
    /// Null unless a rule raised it.
    pub rule: Option<String>,
    pub seats: Vec<Seat>,
    pub path: String,
    /// In the text under debate. Null for an omission, or a passage that is gone.
    pub line: Option<usize>,
    pub message: String,
    pub quote: String,
    pub detail: String,
    pub citations: Vec<Citation>,
    pub unverified: Option<String>,
    pub question: Option<String>,
    pub resolution: Option<String>,
    pub remarks: Vec<Remark>,
    #[serde(skip)]
    pub span: Option<Range<usize>>,
}

#[derive(Debug, Serialize)]
pub struct Split {
    pub parts: Vec<SplitPart>,
    pub rationale: String,
}

#[derive(Debug, Serialize)]
pub struct SplitPart {
    pub name: String,
    pub title: String,
}

#[derive(Debug, Serialize)]
pub struct Failure {
    pub seat: &'static str,
    pub reason: String,
}

impl Report {
    pub fn of(conclusion: &Conclusion) -> Self {
        let debate = &conclusion.debate;
        let mut findings: Vec<_> =
            debate.findings.iter().filter_map(|it| FindingReport::of(debate, it)).collect();
        findings.sort_by_key(|finding| (finding.state != State::Open, finding.priority));
        let advice = debate.implications.iter().flat_map(|implications| &implications.items);
        let failures = debate.open_tasks().into_iter().filter_map(|task| {
            Some(Failure { seat: task.seat(), reason: debate.failures.get(&task)?.clone() })
        });
        let mut report = Self {
            schema: "assize-review/v1",
            outcome: conclusion.outcome,
            assurance: debate.assurance(),
            status: status(conclusion),
            debate: debate.standing(),
            path: debate.path.clone(),
            title: debate.title.clone(),
            adr_status: conclusion.adr_status,
            amendment: debate.amends.is_some(),
            rounds: debate.rounds_held(),
            max_rounds: debate.terms.max_rounds,
            positions: Seat::ALL
                .map(|seat| (seat, debate.position(seat).map(|cast| cast.ballot.position)))
                .into(),
            findings,
            split: split(conclusion),
            wait_for: advice
                .filter(|it| it.action == Action::WaitForPullRequest)
                .map(|it| it.item.clone())
                .collect(),
            route: if conclusion.outcome == Outcome::Pass { debate.route() } else { Route::None },
            github: debate.research.as_ref().map(|it| it.github_search()).unwrap_or_default(),
            failures: failures.collect(),
            usage: debate.usage,
            edited: conclusion.edited,
            debate_log: conclusion.log.clone(),
            record: conclusion.record.clone(),
            patch: conclusion.patch.clone(),
            assignments: conclusion.posted.clone(),
            next: Vec::new(),
            text: debate.text.clone(),
            worklist: debate.worklist().iter().map(|it| it.id.clone()).collect(),
            has_answers: !debate.reviewers.is_empty(),
            has_failures: !debate.failures.is_empty(),
        };
        report.next = next::steps(&report, conclusion);
        report
    }
}

fn status(conclusion: &Conclusion) -> ReviewStatus {
    match conclusion.outcome {
        Outcome::Fail if conclusion.debate.is_split() => ReviewStatus::SplitRecommended,
        Outcome::Fail => ReviewStatus::NeedsRevision,
        Outcome::Pass => ReviewStatus::Accepted,
        Outcome::Incomplete => ReviewStatus::InProgress,
    }
}

fn split(conclusion: &Conclusion) -> Option<Split> {
    let proposal = conclusion.debate.proposed_split()?;
    let name = conclusion.log.rsplit('/').next()?.trim_end_matches("-debate-log.md");
    let number = name.split('-').nth(1).filter(|part| part.parse::<u64>().is_ok()).unwrap_or("NNN");
    let parts = (proposal.split_into.into_iter().zip('A'..='Z'))
        .map(|(title, letter)| SplitPart { name: format!("ADR-{number}-{letter}"), title });
    Some(Split { parts: parts.collect(), rationale: proposal.concern })
}

impl FindingReport {
    fn of(debate: &Debate, finding: &Concern) -> Option<Self> {
        let lead = finding.lead()?;
        let span = span_of(&debate.text, lead);
        let mut seats: Vec<_> = finding.claims.iter().map(|claim| claim.seat).collect();
        seats.sort_unstable();
        seats.dedup();
        Some(Self {
            id: finding.id.clone(),
            priority: lead.priority,
            state: lead.state,
            rule: finding.claims.iter().find_map(|claim| claim.rule.clone()),
            seats,
            path: debate.path.clone(),
            line: span.as_ref().map(|span| line_of(&debate.text, span)),
            message: lead.title.clone(),
            quote: lead.quote.clone(),
            detail: lead.detail.clone(),
            citations: lead.citations.clone(),
            unverified: lead.unverified.clone(),
            question: finding.question.clone(),
            resolution: lead.resolution.clone(),
            remarks: finding.remarks.clone(),
            span,
        })
    }
}

/// Where the quote is; of several places, the one on the line that a rule gave.
fn span_of(text: &str, claim: &Claim) -> Option<Range<usize>> {
    let spans = locate(text, &claim.quote);
    spans.iter().find(|span| Some(line_of(text, span)) == claim.line).or(spans.first()).cloned()
}

fn line_of(text: &str, span: &Range<usize>) -> usize {
    text.get(..span.start).unwrap_or_default().matches('\n').count() + 1
}
