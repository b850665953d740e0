//! The `[review]` table of the configuration.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::adr::debate::{MAX_ROUNDS, Terms};
use crate::adr::{REVISER, Seat};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Where debate logs and records go.
    #[schemars(extend("default" = Self::default().log_folder.as_str()))]
    pub log_folder: LogFolder,
    /// Lowers the cap of ten rounds.
    #[schemars(range(min = 1, max = MAX_ROUNDS))]
    pub max_rounds: usize,
    /// Whether consensus turns a proposed ADR into an accepted one. If not, a person does, and the record covers that edit.
    pub set_status: bool,
    /// Seats that skip the independent review, as `SEAT = "REASON"`. They vote once the text looks set to stand.
    #[schemars(with = "BTreeMap<String, String>")]
    pub excuse: BTreeMap<Seat, String>,
    /// The team's own questions, as `ROLE = ["QUESTION"]`, each of which must be answered. A new role adds a reviewer with a vote, whom the gate then asks for.
    #[schemars(with = "BTreeMap<String, Vec<String>>")]
    pub seats: BTreeMap<Seat, Questions>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            log_folder: LogFolder(".agents/critique".into()),
            max_rounds: MAX_ROUNDS,
            set_status: true,
            excuse: BTreeMap::new(),
            seats: BTreeMap::new(),
        }
    }
}

impl Settings {
    /// Everyone who can be given a model.
    pub fn seat_names(&self) -> Vec<&'static str> {
        let seats = Seat::six_and(self.seats.keys().copied().chain([Seat::Generalist]));
        seats.into_iter().map(Seat::name).chain([REVISER]).collect()
    }

    /// With the seats and questions of `committed` too, since the gate will ask for them.
    pub fn keep_seats_of(&mut self, committed: &Self) {
        for (seat, Questions(theirs)) in &committed.seats {
            let Questions(own) = self.seats.entry(*seat).or_insert(Questions(Vec::new()));
            own.extend(Vec::from_iter(theirs.iter().filter(|it| !own.contains(it)).cloned()));
        }
    }

    /// The terms of a debate, with the command line's additions.
    pub fn terms(&self, max_rounds: Option<usize>, excused: &[(Seat, String)]) -> Result<Terms> {
        if !(1..=MAX_ROUNDS).contains(&self.max_rounds) || max_rounds == Some(0) {
            bail!("the cap on rounds must be from 1 to {MAX_ROUNDS}");
        }
        if max_rounds.is_some_and(|cap| cap > self.max_rounds) {
            bail!("--max-rounds can only lower the cap, which is {}", self.max_rounds);
        }
        let terms = Terms {
            max_rounds: max_rounds.unwrap_or(self.max_rounds),
            excused: self.excuse.clone().into_iter().chain(excused.iter().cloned()).collect(),
            checklists: self.seats.iter().map(|(seat, questions)| (*seat, questions.0.clone())).collect(),
        };
        let seats = Seat::six_and(self.seats.keys().copied());
        if let Some(unknown) = terms.excused.keys().find(|seat| !seats.contains(seat)) {
            bail!(
                "{unknown} is no seat; the seats are {}",
                Vec::from_iter(seats.iter().map(|it| it.name())).join(", ")
            );
        }
        if let Some((seat, _)) = terms.excused.iter().find(|(_, why)| why.trim().is_empty()) {
            bail!("{seat} is excused without a reason; give one");
        }
        if Seat::SIX.iter().all(|seat| terms.excused.contains_key(seat)) {
            bail!("all six seats are excused; at least one must review");
        }
        Ok(terms)
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Questions(Vec<String>);

impl TryFrom<Vec<String>> for Questions {
    type Error = &'static str;

    fn try_from(questions: Vec<String>) -> Result<Self, Self::Error> {
        let is_fit = |question: &String| !question.trim().is_empty() && question.chars().count() <= 500;
        match (1..=20).contains(&questions.len()) && questions.iter().all(is_fit) {
            true => Ok(Self(questions)),
            false => Err("expected from 1 to 20 questions, each of at most 500 characters"),
        }
    }
}

/// A folder inside the repository, with `/` and no trailing slash.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct LogFolder(String);

impl TryFrom<String> for LogFolder {
    type Error = &'static str;

    fn try_from(typed: String) -> Result<Self, Self::Error> {
        let parts: Vec<_> =
            typed.split(['/', '\\']).filter(|part| !part.is_empty() && *part != ".").collect();
        let leaves = typed.starts_with(['/', '\\', '~']) || typed.contains(':') || parts.contains(&"..");
        if leaves || parts.is_empty() || parts.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
            return Err("expected a folder inside the repository, such as \".agents/critique\"");
        }
        Ok(Self(parts.join("/")))
    }
}

impl LogFolder {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}
