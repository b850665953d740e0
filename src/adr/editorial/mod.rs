//! An editorial amendment: one reviewer confirms that the meaning is unchanged, or sends it to the debate.
//! Nothing here does I/O. `Event` is a stored format, and the comments on an answer are read by models.

mod changes;

use anyhow::Result;
use minijinja::value::Serde;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::changes::{Change, editorial_changes};
use super::Seat;
use super::debate::{self, Answer, Answered, is_filler};
use crate::base::diff::{Hunk, unified_diff};
use crate::base::quote::locate;
use crate::base::{Digest, content_digest};
use crate::engine::{
    Assignment, Breach, Brief, Entry, Policy, Recorded, Replay, Reviewer, Subject, Usage, read_answer,
    schema_of,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    Opened(Opening),
    Answered { reviewer: Reviewer, usage: Usage, answer: Comparison },
    Failed { reason: String, usage: Usage },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    pub path: String,
    pub digest: Digest,
    /// The text that it amends.
    pub base: Digest,
    /// The changes that lead back to that.
    pub hunks: Vec<Hunk>,
    /// How many the reviewer must answer for.
    pub changes: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Comparison {
    /// One for each change.
    #[schemars(length(min = 1, max = 30))]
    changes: Vec<Compared>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Compared {
    change: usize,
    /// What the change does, in one sentence of your own.
    #[schemars(length(min = 1, max = 200))]
    note: String,
    meaning: Meaning,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Meaning {
    Same,
    Changed,
}

impl Comparison {
    /// What the reviewer holds to change the meaning, if anything.
    fn objection(&self) -> Option<String> {
        let changed = self.changes.iter().filter(|it| it.meaning == Meaning::Changed);
        changed.map(|it| it.note.clone()).reduce(|all, note| format!("{all} {note}"))
    }

    fn unanswered(&self, changes: usize) -> Option<usize> {
        (1..=changes).find(|number| self.changes.iter().all(|it| it.change != *number))
    }
}

/// Whether a debate in `journal` had this very text before it, or objected to a passage that the amendment brings back.
pub fn was_debated(journal: &[Entry<debate::Event>], base: &str, text: &str) -> bool {
    let digest = content_digest(text);
    let is_back = |quote: &str| !locate(text, quote).is_empty() && locate(base, quote).is_empty();
    journal.iter().any(|entry| match &entry.event {
        debate::Event::Opened { text, amends: Some(amended), .. } => {
            text.digest == digest && amended.referral.is_some()
        }
        debate::Event::Answered(Answered { subject, answer: Answer::Ballot(ballot), .. }) => {
            *subject == digest
                || ballot.findings.iter().any(|it| it.priority.is_serious() && is_back(&it.quote))
        }
        _ => false,
    })
}

#[derive(Debug, Clone, Default)]
pub struct Amendment {
    pub opening: Opening,
    /// The last to find the meaning unchanged.
    pub confirmed_by: Option<Reviewer>,
    /// Why it must go to the debate. That is final.
    pub objection: Option<String>,
    pub failure: Option<String>,
    pub usage: Usage,
}

impl Replay for Amendment {
    type Event = Event;

    fn apply(&mut self, event: &Event) -> Result<(), Breach> {
        let breach = |why: &str| Err(Breach(why.into()));
        match (event, self.opening.changes > 0) {
            (Event::Opened(opening), false) => self.opening = opening.clone(),
            (Event::Opened(_), true) | (_, false) => return breach("an amendment is opened once, and first"),
            _ if self.objection.is_some() => return breach("it has been sent to the debate"),
            (Event::Failed { reason, usage }, _) => {
                self.failure = Some(reason.clone());
                self.usage += *usage;
            }
            (Event::Answered { reviewer, usage, answer }, _) => {
                self.objection = answer.objection();
                if self.objection.is_none() && answer.unanswered(self.opening.changes).is_some() {
                    return breach("a change was left unanswered");
                }
                self.confirmed_by = self.objection.is_none().then(|| reviewer.clone());
                self.failure = None;
                self.usage += usage.of_an_answer();
            }
        }
        Ok(())
    }
}

impl Recorded for Amendment {
    const FORMAT: &'static str = "urn:assize:adr-editorial:v1";
    const FILES: &'static str = debate::Debate::FILES;

    fn subjects(&self) -> Vec<Subject> {
        vec![Subject::new(&self.opening.path, &self.opening.digest)]
    }
}

impl Amendment {
    /// Its reviewer, if that counts under `policy`. Otherwise, why it does not pass.
    pub fn confirmation(&self, policy: &Policy) -> Result<&Reviewer, String> {
        let reviewer =
            self.confirmed_by.as_ref().ok_or("no reviewer has confirmed its editorial amendment")?;
        if !policy.editorial_amendments {
            return Err("one reviewer confirmed its amendment as editorial, which policy forbids".into());
        }
        policy.objection_to_answer(reviewer).map_or(Ok(reviewer), Err)
    }

    pub fn assignment_id(&self) -> String {
        format!("editorial-{}-{}", self.opening.base.short(), self.opening.digest.short())
    }

    /// Both texts are masked.
    pub fn assignment(&self, base: &str, text: &str, changes: &[Change]) -> Result<Assignment> {
        let prompts =
            crate::base::templates::prompts(&[("task", include_str!("prompt.md"))], &self.opening.digest)?;
        let facts = json!({ "text": text, "diff": unified_diff(base, text), "changes": changes });
        let brief = Brief {
            rules: include_str!("rules.md").to_owned(),
            shared: prompts.get_template("task")?.render(Serde(facts))?,
            own: format!("\n# Your seat: {}\n", Seat::Generalist),
            schema_name: "adr_editorial".into(),
            schema: schema_of::<Comparison>(),
            ..Brief::default()
        };
        let (seat, activity) = (Seat::Generalist.to_string(), "editorial review".into());
        Ok(Assignment { id: self.assignment_id(), seat, activity, brief })
    }

    /// An objection is taken however it is put.
    pub fn vet(&self, answer: Value) -> Result<Comparison, String> {
        let mut answer: Comparison = read_answer(answer, &schema_of::<Comparison>())?;
        answer.changes.retain(|it| it.meaning == Meaning::Changed || !is_filler(&it.note));
        answer.changes.iter_mut().for_each(|it| it.note = crate::base::text::clip(&it.note, 400));
        match answer.unanswered(self.opening.changes).filter(|_| answer.objection().is_none()) {
            Some(number) => {
                Err(format!("changes: answer change {number} too, with a note in your own words"))
            }
            None => Ok(answer),
        }
    }
}
