//! What reviewers answer, and how code checks it. The comments on fields are read by models.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::decision::Decision;
use super::diff::{FileDiff, Sign};
use super::event::{Answer, Assessment, Ruling, Seat, Stance, Task, Violation};
use super::subject::Change;
use crate::adr::debate::is_filler;
use crate::base::Digest;
use crate::base::quote::locate;
use crate::base::text::clip;
use crate::engine::{read_answer, schema_of};

const NOTE_BYTES: usize = 1000;
/// A shorter quote must be its whole line.
const TELLING_CHARS: usize = 8;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Screening {
    /// The numbers of the ADRs that must be read in full.
    read: Vec<usize>,
    /// The numbers of all the others.
    unrelated: Vec<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Report {
    /// One for each ADR.
    adrs: Vec<Assessed>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Assessed {
    number: usize,
    /// What you checked, or why it does not apply, in one short sentence.
    #[schemars(length(min = 1, max = 300))]
    note: String,
    /// Empty unless the change violates it.
    #[serde(default)]
    #[schemars(length(max = 10))]
    violations: Vec<Reported>,
    /// The paths of changed files that make up for what another would violate alone. Usually none.
    #[serde(default)]
    #[schemars(length(max = 10))]
    relies_on: Vec<String>,
    stance: Stance,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reported {
    /// The ADR's rule, word for word.
    #[schemars(length(min = 1, max = 500))]
    rule: String,
    path: String,
    hunk: usize,
    /// One line that the change adds or removes, word for word. Empty if the fault is something left out.
    #[serde(default)]
    #[schemars(length(max = 300))]
    line: String,
    /// Whether other changed lines of this file break the same rule.
    #[serde(default)]
    has_more: bool,
    /// How that breaks the rule, in one sentence.
    #[schemars(length(min = 1, max = 400))]
    reason: String,
    /// What would comply, in one sentence.
    #[schemars(length(min = 1, max = 300))]
    fix: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Rulings {
    /// One for each violation.
    rulings: Vec<Ruled>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Ruled {
    number: usize,
    /// The best case against it, and why that holds or fails.
    #[schemars(length(min = 1, max = 600))]
    reason: String,
    /// The paths of other changed files, if it is they that refute it.
    #[serde(default)]
    #[schemars(length(max = 10))]
    relies_on: Vec<String>,
    ruling: Holding,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Holding {
    Stands,
    Refuted,
}

pub fn schema(seat: Seat) -> Value {
    match seat {
        Seat::Screener => schema_of::<Screening>(),
        Seat::Auditor => schema_of::<Report>(),
        Seat::Refuter => schema_of::<Rulings>(),
    }
}

/// The answer as it is stored, or all that is wrong with it.
pub fn vet(task: &Task, answer: Value, change: &Change) -> Result<Answer, Vec<String>> {
    match task.seat {
        Seat::Screener => {
            let Screening { read, unrelated } = parse(task, answer)?;
            let is_wanted = |number| match (read.contains(&number), unrelated.contains(&number)) {
                (false, false) => Err(format!("put ADR {number} in `read` or in `unrelated`")),
                (is_wanted, _) => Ok(is_wanted),
            };
            all((1..=task.decisions.len()).map(is_wanted)).map(Answer::Screened)
        }
        Seat::Auditor => {
            let Report { adrs } = parse(task, answer)?;
            let decisions = task.decisions.iter().filter_map(|it| change.decision(it));
            let assess = |(decision, number)| {
                let assessed = only(adrs.iter().filter(|it| it.number == number));
                let assessment = assessed.and_then(|it| it.vet(decision, task, change));
                assessment.map_err(|why| format!("adrs, number {number}: {why}"))
            };
            all(decisions.zip(1..).map(assess)).map(Answer::Audited)
        }
        Seat::Refuter => {
            let Rulings { rulings } = parse(task, answer)?;
            let rule = |(violation, number)| {
                let ruled = only(rulings.iter().filter(|it| it.number == number));
                ruled
                    .and_then(|it| it.vet(violation, change))
                    .map_err(|why| format!("rulings, number {number}: {why}"))
            };
            all(task.violations.iter().zip(1..).map(rule)).map(Answer::Ruled)
        }
    }
}

fn parse<T: DeserializeOwned>(task: &Task, answer: Value) -> Result<T, Vec<String>> {
    read_answer(answer, &schema(task.seat)).map_err(|problem| vec![problem])
}

fn all<T>(results: impl Iterator<Item = Result<T, String>>) -> Result<Vec<T>, Vec<String>> {
    let mut problems = Vec::new();
    let values = results.filter_map(|result| result.map_err(|problem| problems.push(problem)).ok()).collect();
    if problems.is_empty() { Ok(values) } else { Err(problems) }
}

fn only<T>(mut entries: impl Iterator<Item = T>) -> Result<T, String> {
    entries.next().filter(|_| entries.next().is_none()).ok_or("give exactly one entry for it".into())
}

fn said(text: &str) -> Result<String, String> {
    if is_filler(text) {
        Err("give your reason in words of your own".into())
    } else {
        Ok(clip(text.trim(), NOTE_BYTES))
    }
}

fn file_named<'a>(path: &str, change: &'a Change) -> Result<&'a FileDiff, String> {
    let path = path.trim().trim_start_matches("./");
    let file =
        change.files.iter().find(|file| file.path == path || crate::base::one_line(&file.path) == path);
    file.ok_or_else(|| format!("{:?} is not a file of the change", clip(path, 200)))
}

fn digests_of(paths: &[String], change: &Change) -> Result<Vec<Digest>, String> {
    let digest = |path: &String| match change.others.iter().find(|it| it.0 == path.trim()) {
        Some((_, digest)) => Ok(digest.clone()),
        None => Ok(file_named(path, change)?.digest.clone()),
    };
    paths.iter().map(digest).collect()
}

impl Ruled {
    fn vet(&self, violation: &Violation, change: &Change) -> Result<Ruling, String> {
        let (stands, mut relies_on) = (self.ruling == Holding::Stands, digests_of(&self.relies_on, change)?);
        relies_on.retain(|it| !stands && *it != violation.file);
        if violation.was_upheld && !stands && relies_on.is_empty() {
            return Err("it was upheld before, so it stands unless another changed file mends it; name that in `relies_on`".into());
        }
        Ok(Ruling { stands, reason: said(&self.reason)?, relies_on })
    }
}

impl Assessed {
    fn vet(&self, decision: &Decision, task: &Task, change: &Change) -> Result<Assessment, String> {
        if (self.stance == Stance::Violates) == self.violations.is_empty() {
            return Err("list `violations` if the stance is `violates`, and only then".into());
        }
        let violations = self.violations.iter().map(|it| it.vet(decision, task, change));
        Ok(Assessment {
            stance: self.stance,
            note: said(&self.note)?,
            relies_on: digests_of(&self.relies_on, change)?,
            violations: all(violations).map_err(|problems| problems.join("; "))?,
        })
    }
}

impl Reported {
    fn vet(&self, decision: &Decision, task: &Task, change: &Change) -> Result<Violation, String> {
        let text = decision.masked_text();
        let rule = locate(&text, &self.rule).first().and_then(|span| {
            // With the marks of code and emphasis around it, which the search leaves out.
            let (before, after) =
                (text.get(..span.start)?.trim_end_matches(['`', '*']), text.get(span.end..)?);
            text.get(before.len()..text.len() - after.trim_start_matches(['`', '*']).len())
        });
        let rule =
            rule.ok_or_else(|| format!("the ADR does not say {:?}; copy its words", clip(&self.rule, 80)))?;
        let file = file_named(&self.path, change)?;
        let row = self.row_in(file, task)?;
        Ok(Violation {
            adr: decision.doc.path.clone(),
            decision: decision.digest.clone(),
            rule: rule.to_owned(),
            path: file.path.clone(),
            file: file.digest.clone(),
            row,
            line: (!self.line.trim().is_empty()).then(|| file.rows[row].shown()),
            has_more: self.has_more,
            change: change.whole_digest(),
            was_upheld: false,
            reason: said(&self.reason)?,
            fix: clip(self.fix.trim(), NOTE_BYTES),
        })
    }

    /// The changed row that it quotes, or the first of the hunk that it names.
    fn row_in(&self, file: &FileDiff, task: &Task) -> Result<usize, String> {
        let hunks = file.rows.iter().scan(0, |hunk, row| {
            *hunk += usize::from(row.sign == Sign::Hunk);
            Some((*hunk, row))
        });
        let is_shown =
            |at: &usize| task.pieces.iter().any(|it| it.file == file.digest && it.rows.contains(at));
        let rows = hunks.enumerate().filter(|(at, _)| is_shown(at));
        if self.line.trim().is_empty() {
            let first = rows
                .filter(|(_, (hunk, _))| *hunk == self.hunk)
                .min_by_key(|(_, (_, row))| !row.is_changed());
            return first
                .map(|it| it.0)
                .ok_or(format!("your diff has no hunk {} of {}", self.hunk, file.path));
        }
        let plain = |text: &str| String::from_iter(text.split_whitespace());
        let quotes: Vec<_> = self.line.lines().map(plain).filter(|it| !it.is_empty()).collect();
        let quoted = rows.filter(|(_, (_, row))| file.brings_in(row)).filter_map(|(at, (hunk, row))| {
            let (signed, bare) = (plain(&row.shown()), plain(&row.text));
            let fits = |quote: &String| {
                [&signed, &bare].contains(&quote) || (quote.len() >= TELLING_CHARS && signed.contains(quote))
            };
            Some((quotes.iter().position(fits)?, row.sign != Sign::Added, hunk != self.hunk, at))
        });
        quoted.min().map(|it| it.3).ok_or_else(|| {
            format!(
                "no line that your diff adds to or removes from {} says {:?}; copy one",
                file.path,
                clip(&self.line, 80)
            )
        })
    }
}
