//! Reads all that a pack's verdict rests on, and writes the verdict.

use std::path::Path;

use anyhow::Result;

use super::event::{Event, Remembered};
use super::history::History;
use super::memory::Memory;
use super::mirror;
use super::subject::Subject;
use super::verdict::{Evidence, Terms, Verdict};
use super::waiver::{self, Granted};
use crate::config::Config;
use crate::evidence::{Assurance, Journal};
use crate::page::pack::Pack;
use crate::page::pack::findings::Findings;
use crate::repo::Repo;

pub const JOURNAL: &str = "evidence/review.jsonl";

/// A pack and all that is known of its review, as it was when read.
pub struct Case {
    pub pack: Pack,
    pub subject: Subject,
    pub findings: Findings,
    pub history: History,
    pub terms: Terms,
    pub waivers: Vec<Granted>,
    pub memory: Memory,
    /// The part of the history that comes from the memory, and that the journal does not have yet.
    pub recalled: Remembered,
}

impl Case {
    /// `minimum` takes the place of the policy's.
    pub fn read(repo: &Repo, config: &Config, folder: &Path, minimum: Option<Assurance>) -> Result<Self> {
        let (pack, policy, memory) = (Pack::open(folder)?, &config.policy, Memory::of(repo, config));
        // The journal is read last, so that it has whatever `findings.json` repeats of it.
        let (subject, findings) = (Subject::of(&pack)?, Findings::read(&pack)?);
        let mut history = History::of(Journal::copy_of(&pack.path(JOURNAL)?)?.entries())?;
        let recalled = memory.news(&subject, &history)?;
        history.apply(Event::Reused(recalled.clone()));
        let waivers = waiver::granted(&history.waivers, policy);
        let terms =
            Terms { models: policy.tile_models.clone(), minimum: minimum.unwrap_or(policy.min_assurance) };
        Ok(Self { pack, subject, findings, history, terms, waivers, memory, recalled })
    }

    pub fn evidence(&self) -> Evidence<'_> {
        let Self { subject, findings, history, terms, waivers, .. } = self;
        Evidence { subject, findings, history, waivers, terms }
    }

    /// Changes a pack while no other process can, then brings up to date all that is derived from it.
    pub fn edit<T>(
        repo: &Repo,
        config: &Config,
        folder: &Path,
        minimum: Option<Assurance>,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Verdict)> {
        // Opened first so that no lock file is left in a folder that is no pack.
        let pack = Pack::open(folder)?;
        let _lock = Pack::lock(folder)?;
        pack.drop_verdict()?;
        let mut case = Self::read(repo, config, folder, minimum)?;
        let before = case.findings.clone();
        let result = change(&mut case)?;
        mirror::update(&mut case);
        if case.findings != before {
            case.findings.save(&case.pack, case.terms.models.names())?;
        }
        let verdict = case.evidence().verdict();
        case.pack.save_verdict(&verdict.counts, &verdict)?;
        Ok((result, verdict))
    }
}

/// The verdict as it is now. Nothing is written, and no stored verdict is read.
pub fn assess(repo: &Repo, config: &Config, folder: &Path, minimum: Option<Assurance>) -> Result<Verdict> {
    Ok(Case::read(repo, config, folder, minimum)?.evidence().verdict())
}

/// The same, and written into the pack.
pub fn conclude(repo: &Repo, config: &Config, folder: &Path, minimum: Option<Assurance>) -> Result<Verdict> {
    Ok(Case::edit(repo, config, folder, minimum, |_| Ok(()))?.1)
}
