//! The journal of one review of a change, and what follows from it. `Event` is a stored format.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::Digest;
use crate::engine::{Breach, Recorded, Replay, Reviewer, Subject, Usage};

pub const SEATS: [&str; 3] = ["screener", "auditor", "refuter"];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    Opened(Opening),
    /// Tasks are numbered from 0, in this order.
    Assigned(Vec<Task>),
    Answered {
        task: usize,
        reviewer: Reviewer,
        usage: Usage,
        answer: Answer,
    },
    Failed {
        task: usize,
        reason: String,
        usage: Usage,
    },
    /// No model had room for it.
    Withdrawn {
        task: usize,
        usage: Usage,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    pub change: Digest,
    /// The commit that the decisions came from.
    pub base: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Seat {
    Screener,
    Auditor,
    Refuter,
}

impl Seat {
    pub fn name(self) -> &'static str {
        SEATS[self as usize]
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub seat: Seat,
    pub pieces: Vec<Piece>,
    pub decisions: Vec<Digest>,
    /// Those that a refuter rules on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub violations: Vec<Violation>,
}

/// Some rows of one file's diff.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Piece {
    pub file: Digest,
    pub rows: Range<usize>,
    /// How many rows the file's diff had. Masking can alter that, and the rows then mean something else.
    pub of: usize,
}

/// Each has one entry for each of its task's decisions, or of its violations, in their order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    /// Whether it must be read in full.
    Screened(Vec<bool>),
    Audited(Vec<Assessment>),
    Ruled(Vec<Ruling>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    pub stance: Stance,
    pub note: String,
    /// The files without whose changes it would not comply.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub relies_on: Vec<Digest>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub violations: Vec<Violation>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Stance {
    Violates,
    Complies,
    DoesNotApply,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Violation {
    pub adr: String,
    pub decision: Digest,
    /// As the ADR has it.
    pub rule: String,
    pub path: String,
    pub file: Digest,
    pub row: usize,
    /// The changed row, with its sign. `None` for an omission.
    pub line: Option<String>,
    /// Whether further lines of the file break the same rule.
    #[serde(default)]
    pub has_more: bool,
    /// Of the whole change, since any file may mend it.
    pub change: Digest,
    /// Whether an earlier refuter upheld it in this very diff of the file.
    #[serde(default)]
    pub was_upheld: bool,
    pub reason: String,
    pub fix: String,
}

impl Violation {
    /// What a waiver names. It leaves out the rule, which each reviewer quotes in its own way. One that stands for
    /// lines that nobody quoted holds for this diff of the file alone.
    pub fn key(&self) -> Digest {
        let lines = self.has_more.then_some(&self.file);
        Digest::of(serde_json::json!([self.adr, self.path, self.line, lines]).to_string())
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (&self.rule, &self.path, &self.line) == (&other.rule, &other.path, &other.line)
            && (self.adr == other.adr || self.decision == other.decision)
    }

    /// Whether a ruling on the one is a ruling on the other.
    pub fn has_facts_of(&self, other: &Self) -> bool {
        self.is_same(other) && (&self.decision, &self.file) == (&other.decision, &other.file)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    pub stands: bool,
    pub reason: String,
    /// The files whose changes refute it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub relies_on: Vec<Digest>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Progress {
    Open { failure: Option<String> },
    Answered(Reviewer, Answer),
    Withdrawn,
}

#[derive(Debug, Clone, Default)]
pub struct Audit {
    pub opening: Option<Opening>,
    pub tasks: Vec<(Task, Progress)>,
    pub usage: Usage,
}

impl Audit {
    pub fn answers(&self) -> impl Iterator<Item = (&Task, &Reviewer, &Answer)> {
        self.tasks.iter().filter_map(|(task, progress)| match progress {
            Progress::Answered(reviewer, answer) => Some((task, reviewer, answer)),
            Progress::Open { .. } | Progress::Withdrawn => None,
        })
    }

    /// Each with its number, and why it last got no answer.
    pub fn open_tasks(&self) -> impl Iterator<Item = (usize, &Task, Option<&str>)> {
        self.tasks.iter().enumerate().filter_map(|(number, (task, progress))| match progress {
            Progress::Open { failure } => Some((number, task, failure.as_deref())),
            Progress::Answered(..) | Progress::Withdrawn => None,
        })
    }
}

impl Task {
    fn is_answered_by(&self, answer: &Answer) -> bool {
        let is_coherent = |it: &Assessment| (it.stance == Stance::Violates) != it.violations.is_empty();
        match (self.seat, answer) {
            (Seat::Screener, Answer::Screened(all)) => all.len() == self.decisions.len(),
            (Seat::Auditor, Answer::Audited(all)) => {
                all.len() == self.decisions.len() && all.iter().all(is_coherent)
            }
            (Seat::Refuter, Answer::Ruled(all)) => all.len() == self.violations.len(),
            _ => false,
        }
    }
}

impl Replay for Audit {
    type Event = Event;

    fn apply(&mut self, event: &Event) -> Result<(), Breach> {
        let breach = |why: &str| Err(Breach(why.into()));
        let (number, usage, next) = match (event.clone(), self.opening.is_some()) {
            (Event::Opened(opening), false) => {
                self.opening = Some(opening);
                return Ok(());
            }
            (Event::Opened(_), true) | (_, false) => return breach("a review is opened once, and first"),
            (Event::Assigned(tasks), _) => {
                self.tasks.extend(tasks.into_iter().map(|task| (task, Progress::Open { failure: None })));
                return Ok(());
            }
            (Event::Answered { task, reviewer, usage, answer }, _) => {
                (task, usage.of_an_answer(), Progress::Answered(reviewer, answer))
            }
            (Event::Failed { task, reason, usage }, _) => {
                (task, usage, Progress::Open { failure: Some(reason) })
            }
            (Event::Withdrawn { task, usage }, _) => (task, usage, Progress::Withdrawn),
        };
        let Some((task, progress @ Progress::Open { .. })) = self.tasks.get_mut(number) else {
            return breach("that task is not open");
        };
        if matches!(&next, Progress::Answered(_, answer) if !task.is_answered_by(answer)) {
            return breach("the answer does not account for its task");
        }
        *progress = next;
        self.usage += usage;
        Ok(())
    }
}

impl Recorded for Audit {
    const FORMAT: &'static str = "urn:assize:change-review:v1";
    const FILES: &'static str = "record-*.json";

    fn subjects(&self) -> Vec<Subject> {
        self.opening.iter().map(|opening| Subject::new("change", &opening.change)).collect()
    }
}
