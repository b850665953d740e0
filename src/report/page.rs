//! The verdicts on pages, and what to do next.

use std::fmt::Write as _;
use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::escape::{one_line, shell_word};
use super::{seats, word};
use crate::delegation::{self, INSTRUCTION, OpenSeat};
use crate::evidence::{Assurance, Outcome};
use crate::page::pack::critique::PROVIDER_ERROR;
use crate::page::review::{Judged, Listed, Source, State, Verdict, delegated};
use crate::repo::Repo;
use crate::reviewers::Planned;

/// Of each kind of line. `--json` has them all.
const MAX_LINES: usize = 40;

#[derive(Debug, Serialize)]
pub struct Page {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The pack's folder.
    pub pack: String,
    pub next: Vec<String>,
}

/// One run of `assize review`.
#[derive(Debug, Serialize)]
pub struct Report {
    schema: &'static str,
    pub outcome: Outcome,
    assurance: Assurance,
    /// Those that stand, each with its `pack`.
    findings: Vec<Value>,
    pages: Vec<Page>,
    /// Why each page that has no verdict has none.
    errors: Vec<String>,
    assignments: Vec<OpenSeat>,
    next: Vec<String>,
}

impl Page {
    pub fn of(repo: &Repo, folder: &Path, verdict: Verdict) -> Self {
        let name = delegated::name_of(repo, folder);
        let is_delegated = delegation::is_posted(repo.root(), &name);
        // Commands are to be run from here.
        let here = std::env::current_dir().and_then(dunce::canonicalize).unwrap_or_default();
        let pack = folder.strip_prefix(here).ok().filter(|it| *it != Path::new("")).unwrap_or(folder);
        let pack = pack.to_string_lossy().into_owned();
        Self { next: next(&verdict, &shell_word(&pack), is_delegated), pack, verdict }
    }
}

impl Report {
    /// Of no page, which is no pass.
    pub fn new() -> Self {
        Self {
            schema: "assize-page-review/v1",
            outcome: Outcome::Incomplete,
            assurance: Assurance::Checks,
            findings: Vec::new(),
            pages: Vec::new(),
            errors: Vec::new(),
            assignments: Vec::new(),
            next: Vec::new(),
        }
    }

    pub fn add(&mut self, page: Page, assignments: Vec<OpenSeat>) {
        for finding in page.verdict.findings.iter().filter(|finding| finding.stands()) {
            let mut finding = json!(finding);
            finding["pack"] = json!(page.pack);
            self.findings.push(finding);
        }
        self.assignments.extend(assignments);
        self.pages.push(page);
        self.sum_up();
    }

    pub fn add_failure(&mut self, error: &anyhow::Error) {
        self.errors.push(format!("{error:#}"));
        self.sum_up();
    }

    fn sum_up(&mut self) {
        let verdicts = || self.pages.iter().map(|page| &page.verdict);
        let failures = self.errors.iter().map(|_| Outcome::Incomplete);
        self.outcome = verdicts().map(|it| it.outcome).chain(failures).fold(Outcome::Pass, Outcome::and);
        self.assurance = verdicts().map(|it| it.assurance).min().unwrap_or(Assurance::Checks);
        self.next = match self.assignments.iter().any(|seat| seat.taken_by.is_none()) {
            true => {
                let result = |page: &Page| {
                    format!("At the end, `assize review {}` gives the verdict.", shell_word(&page.pack))
                };
                [INSTRUCTION.to_owned()].into_iter().chain(self.pages.iter().map(result)).collect()
            }
            false => self.pages.iter().flat_map(|page| page.next.clone()).collect(),
        };
    }
}

fn next(verdict: &Verdict, pack: &str, is_delegated: bool) -> Vec<String> {
    if is_delegated && verdict.outcome != Outcome::Pass {
        return vec![format!("Assignments are out. `assize seat list {pack}` shows them.")];
    }
    let mut steps = Vec::new();
    let standing = || verdict.findings.iter().filter(|it| it.stands() && it.category != PROVIDER_ERROR);
    if standing().next().is_some() {
        steps.push(
            "Mend the page and review it again. Tiles whose pixels stay the same keep their review."
                .to_owned(),
        );
    }
    let is_uncovered = !verdict.counts.uncovered_primary_tiles.is_empty() && verdict.outcome != Outcome::Pass;
    if verdict.needs_capture {
        steps.push(
            "No reviewer can make up for what is missing. Remove its cause, and capture the page again."
                .into(),
        );
    } else if verdict.needs_judge {
        steps.push(format!("Run `assize review-pack judge {pack} --model PROVIDER/NAME`."));
    } else if is_uncovered || standing().any(Listed::awaits_ruling) {
        let purpose =
            if is_uncovered { "the tiles reviewed" } else { "another reviewer rule on the open findings" };
        let model =
            if verdict.models_replaced_by_policy { "PROVIDER/NAME" } else { "anthropic/claude-haiku-4-5" };
        let delegating = format!(", or `assize review {pack} --delegate` for subagents");
        let delegating = if verdict.min_assurance > Assurance::Delegated { "" } else { &delegating };
        steps.push(format!("To have {purpose}, run `assize review {pack} --model {model}`{delegating}."));
    }
    let is_disposable = |it: &&Listed| it.source != Source::Reviewer && it.state == State::Open;
    if let Some(id) = standing().filter(is_disposable).find_map(|it| it.id.as_deref()).map(shell_word) {
        steps.push(format!("If you know one to be no defect: `assize review-pack disposition {pack} {id} not-a-defect --note WHY`."));
    }
    if let Some(id) =
        standing().filter(|it| !is_disposable(it)).find_map(|it| it.id.as_deref()).map(shell_word)
    {
        steps.push(format!(
            "A person can overrule a reviewer: `assize waive {pack} --finding {id} --by NAME --why TEXT`."
        ));
    }
    let unexplained = verdict.passed_over.iter().filter(|it| it.reason.is_none());
    let flags: String = unexplained
        .map(|it| format!(" --pass-over {}", shell_word(&format!("{}=REASON", it.model))))
        .collect();
    if !flags.is_empty() {
        steps.push(format!("Record why a preferred model was passed over: `assize review {pack}{flags}`."));
    }
    steps
}

pub fn verdict_text(page: &Page) -> String {
    details(page) + &steps(&page.next)
}

pub fn report_text(report: &Report) -> String {
    let mut text = report.pages.iter().map(details).collect::<Vec<_>>().join("\n");
    text += &lines("no verdict: ", report.errors.iter().cloned());
    let pages = report.pages.len() + report.errors.len();
    if pages > 1 {
        let _ = writeln!(text, "\n{}: {pages} pages, assurance {}", report.outcome, report.assurance);
    }
    if !report.assignments.is_empty() {
        text += &format!("\n{}", seats::assignments(&report.assignments));
    }
    text + &steps(&report.next)
}

fn steps(next: &[String]) -> String {
    next.iter().map(|step| format!("next: {}\n", one_line(step))).collect()
}

fn lines(prefix: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: Vec<_> = lines.collect();
    let mut text: String =
        lines.iter().take(MAX_LINES).map(|line| format!("{prefix}{}\n", one_line(line))).collect();
    if lines.len() > MAX_LINES {
        let _ = writeln!(text, "{prefix}and {} more, which --json shows", lines.len() - MAX_LINES);
    }
    text
}

fn details(Page { verdict, pack, .. }: &Page) -> String {
    let findings =
        |keep: fn(&Listed) -> bool| verdict.findings.iter().filter(move |it| keep(it)).map(finding);
    let mut text = one_line(&format!("{} ({pack})", verdict.target)) + "\n";
    text += &lines("  ", findings(Listed::stands));
    text += &lines("  ", findings(|it| !it.stands() && it.severity.is_serious()));
    text += &lines("  ", findings(|it| !it.severity.is_serious()));
    text += &lines("  missing: ", verdict.missing.iter().cloned());
    text += &lines("  warning: ", verdict.warnings.iter().cloned());
    text += &lines(
        "  passed over: ",
        verdict
            .passed_over
            .iter()
            .map(|it| format!("{}: {}", it.model, it.reason.as_deref().unwrap_or("no reason was given"))),
    );
    let replaced =
        verdict.models_replaced_by_policy.then(|| format!("tile models replaced by {}", verdict.models));
    text += &lines("  policy: ", replaced.into_iter());
    let reused = verdict.reviews.iter().filter(|review| review.reused_from.is_some());
    let (earlier, here): (Vec<_>, Vec<_>) = reused.partition(|review| review.is_from_earlier_run);
    if earlier.len() + here.len() > 0 {
        let (earlier, here) = (earlier.len(), here.len());
        let _ = writeln!(
            text,
            "  reused for the same pixels: {earlier} reviews from an earlier run, {here} from this pack"
        );
    }
    if verdict.codes_misread > 0 {
        let _ =
            writeln!(text, "  viewing codes: {} right, {} wrong", verdict.codes_read, verdict.codes_misread);
    }
    if verdict.usage.calls > 0 {
        let usage = verdict.usage;
        let _ = writeln!(
            text,
            "  calls: {}, tokens in: {}, out: {}",
            usage.calls, usage.input_tokens, usage.output_tokens
        );
    }
    let counts = &verdict.counts;
    let _ = writeln!(
        text,
        "{}: {} of {} primary tiles reviewed, {:.0}% of the page, assurance {}",
        verdict.outcome,
        counts.primary_tiles_reviewed,
        counts.primary_tiles_total,
        (verdict.share_reviewed * 100.0).floor(),
        verdict.assurance
    );
    text
}

fn finding(finding: &Listed) -> String {
    let Listed { severity, category, observation, .. } = finding;
    let place = finding.tiles.first().unwrap_or(&finding.context);
    let name = match &finding.id {
        Some(id) if finding.source == Source::Reviewer => format!("{id} in {place}"),
        id => id.as_ref().unwrap_or(place).clone(),
    };
    let source = finding.reviewer.clone().unwrap_or_else(|| word(&finding.source));
    let mut line = format!("{severity} {category} {name} ({source}): {observation}");
    if finding.state != State::Open {
        let by = finding.by.as_ref().map(|by| format!(" by {by}")).unwrap_or_default();
        let reason = finding.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        let _ = write!(line, " [{}{by}{reason}]", word(&finding.state));
    }
    line
}

pub fn judged_text(judged: &Judged, pack: &Path) -> String {
    if judged.contexts.is_empty() {
        return "skipped: no judge is named. Give --model PROVIDER/NAME, or set judge in [page].\n".into();
    }
    let mut text = String::new();
    for row in &judged.contexts {
        let (context, outcome) = (one_line(&row.context_id), &row.outcome);
        let _ = writeln!(
            text,
            "{context}: {outcome}, {} of {} tiles judged",
            row.tiles_reviewed, row.tiles_total
        );
        let findings = row
            .findings
            .iter()
            .map(|it| format!("{} {} {}: {}", it.severity, it.category, it.tile_id, it.description));
        text += &lines("  ", findings.chain(row.error.clone()));
    }
    let pack = shell_word(&pack.to_string_lossy());
    text + &steps(&[format!(
        "A judge covers no tile. `assize review-pack verdict {pack}` says what is still needed."
    )])
}

pub fn plan_text(planned: &[Planned], tokens: u64) -> String {
    if planned.is_empty() {
        return "No tile would be sent to a reviewer: none is named, or every tile has its review.\n".into();
    }
    let line = |it: &Planned| {
        let refusal = it.refused.as_ref().or(it.unavailable.as_ref()).map(|why| format!(", but {why}"));
        let Planned { activity, model, endpoint, input_tokens, .. } = it;
        format!(
            "{activity}: {model} at {endpoint}, about {input_tokens} tokens{}",
            refusal.unwrap_or_default()
        )
    };
    lines("", planned.iter().map(line))
        + &format!(
            "\nCalls: {}, with about {tokens} input tokens, besides a judge's and any second looks. Nothing was sent.\n",
            planned.len()
        )
}
