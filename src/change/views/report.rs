//! The result of `assize review --changes`.

use std::fmt::Write as _;
use std::ops::Range;

use serde::Serialize;
use serde_json::{Value, json};

use crate::base::diff::line_starts;
use crate::base::{Masker, counted, folder_of, one_line, word};
use crate::change::claims::{Claim, State};
use crate::change::decision::{self, Decision};
use crate::change::diff::Sign;
use crate::change::event::Stance;
use crate::change::verdict::Verdict;
use crate::change::{Session, command, plan};
use crate::engine::delegation::{self, OpenSeat};
use crate::engine::output::terminal;
use crate::engine::{
    Assurance, Command, Finding, Location, Outcome, Output, Priority, Step, Usage, Waiver, step,
};

/// Of the decisions that are still to be judged.
const MOST_LISTED: usize = 20;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Report {
    schema: &'static str,
    pub outcome: Outcome,
    pub assurance: Assurance,
    pub summary: String,
    files: Vec<File>,
    pub(super) decisions: Vec<Held>,
    pub findings: Vec<Breach>,
    /// Why a seat gave no answer, an ADR was not read or a record does not count.
    pub problems: Vec<String>,
    pub usage: Usage,
    /// The path of the signed record. Null until someone has answered.
    record: Option<String>,
    pub assignments: Vec<OpenSeat>,
    next: Vec<Step>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "ChangedFile"))]
struct File {
    path: String,
    /// `new`, `changed`, `deleted` or `moved from PATH`.
    event: String,
    /// Why reviewers got its name alone, if they did.
    unshown: Option<&'static str>,
    waiver: Option<Waiver>,
}

/// An ADR in force, and how the change stands against it.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Decision"))]
pub(super) struct Held {
    path: String,
    /// Such as `ADR-7`.
    name: String,
    title: String,
    /// Why code selected it. Empty if it did not.
    pub why: Vec<String>,
    standing: Standing,
    /// The reviewer's note on it.
    note: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
enum Standing {
    Violates,
    Unjudged,
    Waived,
    Complies,
    DoesNotApply,
    /// A screener found from the ADR's summary that it has no bearing.
    SetAside,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Violation"))]
pub struct Breach {
    pub id: String,
    pub state: State,
    priority: Priority,
    /// The ADR's path.
    pub adr: String,
    /// The ADR's name.
    rule: String,
    /// The ADR's words.
    pub quote: String,
    pub path: String,
    line: usize,
    /// The changed line, with its sign. Null for an omission.
    changed: Option<String>,
    pub message: String,
    fix: String,
    /// Whether further lines of the file break the same rule.
    has_more: bool,
    raised_by: Option<String>,
    /// The second reviewer.
    ruled_by: Option<String>,
    /// That reviewer's reason.
    ruling: Option<String>,
    waiver: Option<Waiver>,
    /// The file, and where the line is in it.
    #[serde(skip)]
    place: (String, Range<usize>),
}

impl Breach {
    fn of(Claim { id, violation, file, decision, state, raised_by, ruling, waiver, .. }: &Claim) -> Self {
        let (row, starts) = (&file.rows[violation.row], line_starts(&file.text));
        let line = row.line.min(starts.len() - 1).max(1);
        let span = starts.get(line).filter(|_| matches!(row.sign, Sign::Added | Sign::Same)).map(|end| {
            let text = &file.text[starts[line - 1]..*end];
            end - text.trim_start().len()..starts[line - 1] + text.trim_end().len()
        });
        Self {
            id: id.clone(),
            state: *state,
            priority: if *state == State::Confirmed { Priority::P1 } else { Priority::P2 },
            adr: violation.adr.clone(),
            rule: decision::name(&decision.doc),
            quote: violation.rule.clone(),
            path: violation.path.clone(),
            line,
            changed: violation.line.clone(),
            message: violation.reason.clone(),
            fix: violation.fix.clone(),
            has_more: violation.has_more,
            raised_by: raised_by.map(|it| it.name.clone()),
            ruled_by: ruling.map(|it| it.0.name.clone()),
            ruling: ruling.map(|it| it.1.to_owned()),
            waiver: waiver.cloned(),
            place: (file.text.clone(), span.filter(|it| !it.is_empty()).unwrap_or_default()),
        }
    }

    fn finding(&self) -> Finding<'_> {
        let removed = self
            .changed
            .as_deref()
            .and_then(|it| it.strip_prefix('-'))
            .map(|it| format!("it removes: {}", it.trim()));
        let mut notes = vec![format!("{} says: {}", self.adr, one_line(&self.quote))];
        notes.extend(
            removed.into_iter().chain(
                (self.state == State::Unconfirmed).then(|| "no second reviewer has ruled on it".into()),
            ),
        );
        notes.extend(self.has_more.then(|| "further lines of this file break the same rule".into()));
        let (text, span) = (&self.place.0, self.place.1.clone());
        Finding {
            id: &self.id,
            rule: &self.rule,
            priority: self.priority,
            severity: self.priority.name(),
            message: &self.message,
            fix: Some(&*self.fix).filter(|it| !it.is_empty()),
            question: None,
            notes,
            location: Location::File { path: &self.path, text, line: self.line, span },
        }
    }
}

impl Held {
    fn of(decision: &Decision, why: Vec<String>, verdict: &Verdict) -> Self {
        let claim = |state| {
            verdict.claims.iter().find(|it| it.state == state && it.decision.digest == decision.digest)
        };
        let assessed = verdict.coverage.words_on(&decision.digest).iter().filter_map(|word| word.assessment);
        let gravest = assessed.min_by_key(|it| it.stance);
        let is_unjudged = verdict.unjudged.iter().any(|it| it.digest == decision.digest);
        let standing = match gravest.map(|it| it.stance) {
            _ if claim(State::Confirmed).is_some() => Standing::Violates,
            _ if is_unjudged || claim(State::Unconfirmed).is_some() => Standing::Unjudged,
            _ if claim(State::Waived).is_some() || verdict.pieces.is_empty() => Standing::Waived,
            Some(Stance::Violates | Stance::Complies) => Standing::Complies,
            Some(Stance::DoesNotApply) => Standing::DoesNotApply,
            None => Standing::SetAside,
        };
        let note = gravest
            .filter(|it| it.stance != Stance::Violates || standing != Standing::Complies)
            .map(|it| it.note.clone());
        let doc = &decision.doc;
        Self {
            path: doc.path.clone(),
            name: decision::name(doc),
            title: decision::gist(doc, 0).0,
            why,
            standing,
            note,
        }
    }
}

impl Report {
    /// `models` are those that flags named, and `assignments` those that are out.
    pub fn of(session: &Session, models: &[String], assignments: Vec<OpenSeat>) -> Self {
        let Session { change, evidence, journal, .. } = session;
        let verdict = session.verdict();
        let mut why = vec![Vec::new(); change.decisions.len()];
        for (at, reasons) in plan::selected(change, &verdict.pieces) {
            let masker = Masker::for_text(&change.decisions[at].doc.text);
            why[at] = reasons.iter().map(|it| masker.mask(&it.to_string())).collect();
        }
        let held = change.decisions.iter().zip(why).filter(|_| !change.files.is_empty());
        let mut decisions: Vec<_> = held.map(|(it, why)| Held::of(it, why, &verdict)).collect();
        decisions.sort_by_key(|it| (it.standing, it.why.is_empty()));
        let files = change.files.iter().map(|file| File {
            path: file.path.clone(),
            event: file.event.clone(),
            unshown: file.unshown,
            waiver: evidence.waivers.get(&file.digest).map(|it| it.0.clone()),
        });
        let failures =
            journal.open_tasks().filter_map(|(_, task, why)| Some(format!("{}: {}", task.seat.name(), why?)));
        let mut problems: Vec<_> =
            failures.chain(change.unreadable.clone()).chain(evidence.faults.clone()).collect();
        problems.dedup();
        let mut report = Self {
            schema: "assize-change-review/v1",
            outcome: verdict.outcome,
            assurance: verdict.assurance.unwrap_or(Assurance::Checks),
            summary: summary(session, &verdict),
            files: files.collect(),
            decisions,
            findings: verdict.claims.iter().map(Breach::of).collect(),
            problems,
            usage: journal.usage,
            record: journal.answers().next().map(|_| session.record.clone()),
            assignments,
            next: Vec::new(),
        };
        report.next = report.steps(session, &verdict, models);
        report
    }

    fn steps(&self, session: &Session, verdict: &Verdict, models: &[String]) -> Vec<Step> {
        let Session { repo, change, journal, config, record, .. } = session;
        let (review, folder) = (command("review", &config.options), folder_of(record));
        let again = match (models, self.assurance) {
            ([], Assurance::Delegated) => review.clone().with("--delegate"),
            _ => models.iter().fold(review.clone(), |review, model| review.with("--model").arg(model)),
        };
        let confirmed: Vec<_> = self.findings.iter().filter(|it| it.state == State::Confirmed).collect();
        let is_uncommitted =
            || repo.git(["status", "--porcelain", "--", folder]).is_ok_and(|it| !it.is_empty());
        match (self.outcome, confirmed.first()) {
            _ if !self.assignments.is_empty() => vec![delegation::hand_out()],
            (Outcome::Pass, _) => {
                Vec::from_iter(is_uncommitted().then(|| step!("Commit ", folder, "/ with the change.")))
            }
            (_, Some(first)) => {
                let ids = Vec::from_iter(confirmed.iter().map(|it| it.id.as_str())).join(",");
                let waive =
                    command("waive", &config.options).with(&format!("--finding {ids} --by NAME --why TEXT"));
                let supersede = Command::new("new").with("TITLE --supersedes").arg(&first.adr);
                vec![
                    step!("Mend the code, and run ", again, " again."),
                    step!(
                        "Or change the decision: edit the ADR or start its successor with ",
                        supersede,
                        ", and have that reviewed."
                    ),
                    step!("Or have a person run ", waive, "."),
                ]
            }
            _ if !change.has_edits && config.options.base.is_none() => {
                vec![step!(
                    "For work that is committed, run ",
                    Command::on(crate::change::KIND, "review").with("--changes --base REF"),
                    "."
                )]
            }
            _ if !change.has_edits => Vec::new(),
            _ if !change.has_adrs => vec![step!(
                "Commit the ADRs first. ",
                Command::new("list"),
                " shows those that Assize finds."
            )],
            _ if journal.open_tasks().any(|it| it.2.is_some()) => {
                vec![step!(
                    "Fix what kept the reviewers from answering, and run ",
                    again,
                    " again. The answers so far are kept."
                )]
            }
            _ if delegation::is_posted(repo.root(), folder) && journal.open_tasks().next().is_some() => {
                vec![step!(
                    "Outside reviewers have assignments to answer. ",
                    Command::new("seat list"),
                    " shows them."
                )]
            }
            _ if verdict.unjudged.is_empty() && !change.unreadable.is_empty() => {
                vec![step!(
                    "Mend the ADR that cannot be read, or list it in adr.exclude, and merge that first."
                )]
            }
            _ => vec![step!(
                "Name a model: ",
                review.with("--model PROVIDER/NAME"),
                " (or --delegate, to subagents)"
            )],
        }
    }

    /// The decisions that are still to be judged, as far as code selects them.
    pub(super) fn unjudged(&self) -> String {
        let due: Vec<_> = self.decisions.iter().filter(|it| it.standing == Standing::Unjudged).collect();
        let listed: Vec<_> = due
            .iter()
            .filter(|it| !it.why.is_empty() || due.len() <= MOST_LISTED)
            .take(MOST_LISTED)
            .collect();
        let mut text = String::new();
        for Held { name, title, why, .. } in &listed {
            let why = why.first().map(|why| format!(" ({why})")).unwrap_or_default();
            let _ = writeln!(text, "{:<10}{}", "to judge", one_line(&format!("{name}: {title}{why}")));
        }
        if due.len() > listed.len() {
            let _ = writeln!(text, "{:<10}{} more, which --json lists", "to judge", due.len() - listed.len());
        }
        text
    }
}

fn summary(Session { change, .. }: &Session, verdict: &Verdict) -> String {
    let count = |state| verdict.claims.iter().filter(|it| it.state == state).count();
    let (files, adrs) = (counted(change.files.len(), "changed file"), counted(change.decisions.len(), "ADR"));
    match verdict.outcome {
        _ if !change.has_edits => "nothing has changed".into(),
        _ if change.files.is_empty() => "no file has changed that is held against the ADRs".into(),
        _ if verdict.pieces.is_empty() => format!("a person has waived the review of {files}"),
        _ if !change.has_adrs => "the base has no ADRs".into(),
        Outcome::Fail => {
            format!("{}, in {files} held against {adrs}", counted(count(State::Confirmed), "violation"))
        }
        Outcome::Pass if change.decisions.is_empty() => "no ADR is in force".into(),
        Outcome::Pass if count(State::Waived) > 0 => format!(
            "{} waived, and no other in {files} held against {adrs}",
            counted(count(State::Waived), "violation")
        ),
        Outcome::Pass => format!("no violation in {files} held against {adrs}"),
        Outcome::Incomplete if !verdict.unjudged.is_empty() => {
            format!("{} of {adrs} not yet judged, for {files}", verdict.unjudged.len())
        }
        Outcome::Incomplete if count(State::Unconfirmed) > 0 => {
            format!("{} reported, and not yet confirmed", counted(count(State::Unconfirmed), "violation"))
        }
        Outcome::Incomplete => "an ADR cannot be read".into(),
    }
}

impl Output for Report {
    fn text(&self) -> String {
        let mut text = String::new();
        let mut line = |label: &str, words: String| _ = writeln!(text, "{label:<10}{}", one_line(&words));
        let kept =
            self.decisions.iter().filter(|it| it.standing == Standing::Complies).map(|it| it.name.as_str());
        Some(Vec::from_iter(kept).join(", "))
            .filter(|it| !it.is_empty())
            .into_iter()
            .for_each(|names| line("complies", names));
        let unshown = self.files.iter().filter_map(|it| Some(format!("{} ({})", it.path, it.unshown?)));
        let unshown = crate::base::text::clip(&Vec::from_iter(unshown).join(", "), 300);
        Some(unshown).filter(|it| !it.is_empty()).into_iter().for_each(|names| line("name only", names));
        for it in self.findings.iter().filter(|it| matches!(it.state, State::Refuted | State::Waived)) {
            let why = it.waiver.as_ref().map(|it| format!("by {}: {}", it.by, it.why)).or(it.ruling.clone());
            let why = crate::base::text::clip(&why.unwrap_or_default(), 200);
            line(&word(&it.state), format!("{}, {} at {}:{}, {why}", it.id, it.rule, it.path, it.line));
        }
        self.problems.iter().for_each(|problem| line("problem", problem.clone()));
        if self.assignments.is_empty() {
            text += &self.unjudged();
        }
        text.extend(terminal::render(&self.findings()).iter().map(|finding| format!("\n{finding}\n")));
        text += if text.is_empty() { "" } else { "\n" };
        text += &delegation::terminal::assignments(&self.assignments);
        let cost = if self.usage.calls > 0 { format!(" ({})", self.usage) } else { String::new() };
        text + &format!("{}: {}{cost}\n", self.outcome, self.summary) + &Step::lines(&self.next)
    }

    fn outcome(&self) -> Outcome {
        self.outcome
    }

    fn next(&self) -> &[Step] {
        &self.next
    }

    fn assignments(&self) -> &[OpenSeat] {
        &self.assignments
    }

    fn findings(&self) -> Vec<Finding<'_>> {
        let open =
            self.findings.iter().filter(|it| matches!(it.state, State::Confirmed | State::Unconfirmed));
        open.map(Breach::finding).collect()
    }

    fn rules(&self) -> Vec<Value> {
        let mut cited: Vec<_> = self
            .decisions
            .iter()
            .filter(|it| self.findings.iter().any(|found| found.adr == it.path))
            .collect();
        cited.sort_by_key(|it| &it.name);
        cited.dedup_by_key(|it| &it.name);
        cited.iter().map(|it| json!({ "id": it.name, "shortDescription": { "text": it.title }, "help": { "text": it.path } })).collect()
    }
}
