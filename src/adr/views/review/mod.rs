//! A review's result: the JSON document, from which the terminal text and the log are also made.

mod next;
mod terminal;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use crate::adr::debate::answer::{Action, Citation, ItemAnswer, Position, Route, Verdict};
use crate::adr::debate::{Claim, Concern, Debate, Remark, Standing, State, Task};
use crate::adr::research::ForgeSearch;
use crate::adr::review::Conclusion;
use crate::adr::{Seat, Status, label};
use crate::base::quote::locate;
use crate::engine::delegation::OpenSeat;
use crate::engine::gate;
use crate::engine::{Assurance, Outcome, Priority, Step, Usage};
pub use terminal::summarise;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Report {
    pub schema: &'static str,
    pub outcome: Outcome,
    pub assurance: Assurance,
    pub status: ReviewStatus,
    pub debate: Standing,
    pub path: String,
    pub title: String,
    /// The status that the ADR's file gives.
    pub adr_status: Option<Status>,
    /// Whether it amends a settled text.
    pub amendment: bool,
    /// Whether one reviewer judges the amendment in place of a debate.
    pub editorial: bool,
    /// The gate's result, if the ADR passes on something other than this debate, such as a waiver.
    pub cleared: Option<Cleared>,
    /// Those held so far.
    pub rounds: usize,
    pub max_rounds: usize,
    /// Each seat's vote. Null for one that has not judged this text.
    pub positions: BTreeMap<Seat, Option<Position>>,
    /// For each seat, how many items of its checklist got each mark, over all rounds.
    pub checked: BTreeMap<Seat, BTreeMap<Verdict, usize>>,
    pub findings: Vec<FindingReport>,
    /// How the ADR should be divided, if reviewers say so.
    pub split: Option<Split>,
    /// Open pull requests that the analyst advises waiting for.
    pub wait_for: Vec<String>,
    /// Who should take the work next, as the advisor recommends.
    pub route: Route,
    pub github: ForgeSearch,
    /// The seats that gave no answer.
    pub failures: Vec<Failure>,
    /// For the whole debate, over all runs.
    pub usage: Usage,
    /// Whether this run edited the file.
    pub edited: bool,
    /// The ADRs that this run marked superseded.
    pub superseded: Vec<String>,
    /// The path of the debate's log.
    pub debate_log: String,
    /// The path of the signed record.
    pub record: String,
    /// The path of the edits that are proposed and not applied.
    pub patch: Option<String>,
    pub assignments: Vec<OpenSeat>,
    pub next: Vec<Step>,
    /// The text under debate.
    #[serde(skip)]
    pub text: String,
    /// The findings that stand in the way.
    #[serde(skip)]
    pub worklist: Vec<String>,
    #[serde(skip)]
    has_sat: bool,
    /// A quick review is all that reviewers have said of this text.
    #[serde(skip)]
    is_quick: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Cleared {
    pub state: gate::State,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum ReviewStatus {
    InProgress,
    Accepted,
    NeedsRevision,
    SplitRecommended,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "AdrFinding"))]
pub struct FindingReport {
    pub id: String,
    pub priority: Priority,
    pub state: State,
    /// Null unless a rule raised it.
    pub rule: Option<String>,
    /// Those that raised it.
    pub seats: Vec<Seat>,
    pub path: String,
    /// In the text under debate. Null for an omission, or a passage that is gone.
    pub line: Option<usize>,
    pub message: String,
    /// The ADR's words.
    pub quote: String,
    pub detail: String,
    /// The evidence in the repository.
    pub citations: Vec<Citation>,
    /// What code could not confirm in its quote or citations.
    pub unverified: Option<String>,
    /// What the author is asked about it.
    pub question: Option<String>,
    /// Why it was closed.
    pub resolution: Option<String>,
    pub remarks: Vec<Remark>,
    #[serde(skip)]
    pub span: Option<Range<usize>>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Split {
    pub parts: Vec<SplitPart>,
    pub rationale: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SplitPart {
    pub name: String,
    pub title: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Failure {
    pub seat: &'static str,
    pub reason: String,
}

impl Report {
    pub fn of(conclusion: &Conclusion) -> Self {
        let debate = &conclusion.debate;
        let mut findings: Vec<_> =
            debate.findings.iter().filter_map(|it| FindingReport::of(debate, it)).collect();
        findings.sort_by_key(|it| (it.state != State::Open, it.priority, Reverse(it.seats.len())));
        let advice = debate.implications.iter().flat_map(|implications| &implications.items);
        let editorial = conclusion.editorial.as_ref();
        let tasks = debate.open_tasks().into_iter().chain(conclusion.is_quick.then_some(Task::Quick));
        let failures = tasks.filter_map(|task| Some((task, debate.failures.get(&task)?.clone())));
        let failures = failures.chain(editorial.and_then(|it| Some((Task::Quick, it.failure.clone()?))));
        let counts = debate.seats().into_iter().map(|seat| (seat, count(items(debate, seat))));
        let checked = counts.filter(|(_, counts)| !counts.is_empty()).collect();
        let assurance = match (&conclusion.cleared, editorial) {
            (Some(judgement), _) => judgement.assurance,
            (_, Some(amendment)) => amendment.confirmed_by.as_ref().map(|it| it.assurance),
            _ => None,
        };
        let mut report = Self {
            schema: "assize-review/v1",
            outcome: conclusion.outcome,
            assurance: assurance.unwrap_or_else(|| debate.assurance()),
            status: status(conclusion),
            debate: if editorial.is_some_and(|it| it.confirmed_by.is_some()) {
                Standing::Consensus
            } else {
                debate.standing()
            },
            path: debate.path.clone(),
            title: debate.title.clone(),
            adr_status: conclusion.adr_status,
            amendment: debate.amends.is_some() || editorial.is_some(),
            editorial: editorial.is_some(),
            cleared: conclusion
                .cleared
                .as_ref()
                .map(|it| Cleared { state: it.state, reason: it.reason.clone() }),
            rounds: debate.rounds_held(),
            max_rounds: debate.terms.max_rounds,
            positions: (debate.seats().into_iter())
                .map(|seat| (seat, debate.position(seat).map(|cast| cast.ballot.position)))
                .collect(),
            checked,
            findings,
            split: split(conclusion),
            wait_for: advice
                .filter(|it| it.action == Action::WaitForPullRequest)
                .map(|it| it.item.clone())
                .collect(),
            route: if conclusion.outcome == Outcome::Pass { debate.route() } else { Route::None },
            github: debate.research.as_ref().map(|it| it.forge_search()).unwrap_or_default(),
            failures: failures.map(|(task, reason)| Failure { seat: task.seat(), reason }).collect(),
            usage: debate.usage,
            edited: conclusion.edited,
            superseded: conclusion.superseded.clone(),
            debate_log: conclusion.log.clone(),
            record: conclusion.record.clone(),
            patch: conclusion.patch.clone(),
            assignments: conclusion.posted.clone(),
            next: Vec::new(),
            text: debate.text.clone(),
            worklist: debate.worklist().iter().map(|it| it.id.clone()).collect(),
            has_sat: debate.has_sat(),
            is_quick: debate.quick_review().is_some() && !debate.has_sat(),
        };
        report.next = next::steps(&report, conclusion);
        report
    }
}

/// Each item that a seat has answered, in any round.
pub fn items(debate: &Debate, seat: Seat) -> impl Iterator<Item = &ItemAnswer> {
    debate.rounds.iter().filter_map(move |round| round.casts.get(&seat)).flat_map(|cast| &cast.ballot.items)
}

/// What code could not confirm has not been checked.
pub fn count<'a>(items: impl Iterator<Item = &'a ItemAnswer>) -> BTreeMap<Verdict, usize> {
    let mut counts = BTreeMap::new();
    for item in items {
        let is_unproved = item.verdict == Verdict::Holds && item.unverified.is_some();
        *counts.entry(if is_unproved { Verdict::NotCheckable } else { item.verdict }).or_default() += 1;
    }
    counts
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
    let name = label(&conclusion.debate.path).map_or_else(|| format!("ADR-{number}"), str::to_owned);
    let parts = (proposal.split_into.into_iter().zip('A'..='Z'))
        .map(|(title, letter)| SplitPart { name: format!("{name}-{letter}"), title });
    Some(Split { parts: parts.collect(), rationale: proposal.concern })
}

impl FindingReport {
    fn of(debate: &Debate, finding: &Concern) -> Option<Self> {
        let lead = finding.lead()?;
        let span = span_of(&debate.text, lead);
        Some(Self {
            id: finding.id.clone(),
            priority: lead.priority,
            state: lead.state,
            rule: finding.claims.iter().find_map(|claim| claim.rule.clone()),
            seats: Vec::from_iter(finding.raisers()),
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
