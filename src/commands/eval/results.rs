//! What has been measured of one panel, kept between runs. It holds no answer and no case's name.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::observation::{Arm, Observation};
use crate::base::Digest;
use crate::commands::config::Config;
use crate::engine::{Breach, Journal, Lock, Replay, key_path};

const FILE: &str = "ledger.jsonl";
const WAIT: Lock = Lock::Wait(Duration::from_secs(2));

/// One arm on one draft.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub draft: Digest,
    pub arm: Arm,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Event {
    Reached(Key, Stage),
    /// The gist of a complete measurement.
    Scored(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    NotBegun,
    /// The review itself is in the journal there. Models have worked on it for `seconds`.
    Begun {
        folder: PathBuf,
        seconds: f64,
    },
    Finished(Observation),
}

/// The stage that each trial has reached.
#[derive(Clone, Default)]
struct Stages(Vec<(Key, Stage)>);

impl Replay for Stages {
    type Event = Event;

    fn apply(&mut self, event: &Event) -> Result<(), Breach> {
        if let Event::Reached(key, stage) = event {
            self.0.retain(|(other, _)| other != key);
            self.0.push((key.clone(), stage.clone()));
        }
        Ok(())
    }
}

pub struct Results {
    journal: Journal<Stages>,
    folder: PathBuf,
}

impl Results {
    pub fn open(panel: &str) -> Result<Self> {
        let folder = folder_of(panel)?;
        Ok(Self { journal: Journal::open(&folder.join(FILE), WAIT)?, folder })
    }

    pub fn stage(&self, key: &Key) -> Stage {
        self.journal
            .0
            .iter()
            .find(|(other, _)| other == key)
            .map_or(Stage::NotBegun, |(_, stage)| stage.clone())
    }

    pub fn note(&mut self, key: &Key, stage: Stage) -> Result<()> {
        if self.stage(key) == stage {
            Ok(())
        } else {
            self.journal.append(Event::Reached(key.clone(), stage))
        }
    }

    pub fn note_score(&mut self, gist: String) -> Result<()> {
        let event = Event::Scored(gist);
        let is_noted = self.journal.entries().last().is_some_and(|last| last.event == event);
        if is_noted { Ok(()) } else { self.journal.append(event) }
    }

    /// A place for a debate log that no other has.
    pub fn log_file(&self) -> PathBuf {
        self.folder.join(format!("{}-debate-log.md", self.journal.entries().len()))
    }
}

fn folder_of(panel: &str) -> Result<PathBuf> {
    let key = key_path().context("there is no home folder to keep the results in; set XDG_CONFIG_HOME")?;
    // Another version has other rules and prompts, so its results are not this one's.
    Ok(key.with_file_name("eval").join(env!("CARGO_PKG_VERSION")).join(Digest::of(panel).short()))
}

/// Names the models that `flags` or the configuration seat, if there are any.
pub fn panel_name(Config { models, page, .. }: &Config, flags: &[String]) -> Option<String> {
    if !flags.is_empty() {
        return Some(flags.join(" or "));
    }
    let default = models.default.iter().map(|it| it.names().join(" or "));
    let seats = models.seats.iter().map(|(seat, it)| format!("{} as {seat}", it.names().join(" or ")));
    let tiles = page.models.iter().map(|it| format!("{} for tiles", it.names().join(" or ")));
    Some(default.chain(seats).chain(tiles).collect::<Vec<_>>().join(", ")).filter(|name| !name.is_empty())
}

/// The gist of this user's last complete measurement of a panel.
pub fn last_score(panel: &str) -> Option<String> {
    let journal = Journal::<Stages>::open(&folder_of(panel).ok()?.join(FILE), Lock::None).ok()?;
    journal.entries().iter().rev().find_map(|entry| match &entry.event {
        Event::Scored(gist) => Some(format!("on {}, {gist}", entry.at.strftime("%F"))),
        Event::Reached(..) => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_v1_ledger_still_opens() {
        let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/v1/ledger.jsonl");
        let results =
            Results { journal: Journal::open(sample.as_ref(), Lock::None).unwrap(), folder: PathBuf::new() };
        let Event::Reached(key, _) = &results.journal.entries()[0].event else { unreachable!() };
        let Stage::Finished(observation) = results.stage(key) else { unreachable!() };
        assert_eq!((observation.findings[1].by.as_str(), observation.cost.calls), ("generalist", 1));
    }
}
