//! Binds a tile review to the pack's files, its journal and the memory of earlier runs.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::event::{Asked, Event, FORMAT, Remembered, Seat, Task};
use super::history::History;
use super::memory::Memory;
use super::subject::Subject;
use super::verdict::{Evidence, Terms, Verdict};
use super::waiver::{self, Granted};
use super::{mirror, plan};
use crate::config::Config;
use crate::evidence::{Assurance, Journal, Signer};
use crate::page::pack::Pack;
use crate::page::pack::findings::Findings;
use crate::repo::Repo;

const JOURNAL: &str = "evidence/review.jsonl";

/// A pack and all that is known of its review, as it was when read.
pub struct Case {
    pub pack: Pack,
    pub subject: Subject,
    pub findings: Findings,
    pub history: History,
    pub terms: Terms,
    waivers: Vec<Granted>,
}

impl Case {
    /// `minimum` takes the place of the policy's.
    pub fn read(config: &Config, folder: &Path, minimum: Option<Assurance>) -> Result<Self> {
        let (pack, policy) = (Pack::open(folder)?, &config.policy);
        // The journal is read last, so that it has whatever `findings.json` repeats of it.
        let findings = Findings::read(&pack)?;
        let history = History::of(Journal::copy_of(&pack.path(JOURNAL)?)?.entries())?;
        Ok(Self {
            subject: Subject::of(&pack)?,
            findings,
            waivers: waiver::granted(&history.waivers, policy),
            history,
            terms: Terms {
                models: policy.tile_models.clone(),
                minimum: minimum.unwrap_or(policy.min_assurance),
            },
            pack,
        })
    }

    pub fn evidence(&self) -> Evidence<'_> {
        let Self { subject, findings, history, terms, waivers, .. } = self;
        Evidence { subject, findings, history, waivers, terms }
    }

    /// Changes a pack while no other process can, then brings up to date all that is derived from it.
    pub fn edit<T>(
        config: &Config,
        folder: &Path,
        minimum: Option<Assurance>,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Verdict)> {
        // Opened first so that no lock file is left in a folder that is no pack.
        Pack::open(folder)?;
        let _lock = Pack::lock(folder)?;
        let mut case = Self::read(config, folder, minimum)?;
        let before = case.findings.clone();
        let result = change(&mut case)?;
        mirror::update(&mut case);
        case.pack.drop_verdict()?;
        if case.findings != before {
            case.findings.save(&case.pack, case.terms.models.names())?;
        }
        let verdict = case.evidence().verdict();
        case.pack.save_verdict(&verdict.counts, &verdict)?;
        Ok((result, verdict))
    }
}

/// The verdict as it is now. Nothing is written, and no stored verdict is read.
pub fn assess(config: &Config, folder: &Path, minimum: Option<Assurance>) -> Result<Verdict> {
    Ok(Case::read(config, folder, minimum)?.evidence().verdict())
}

/// The same, and written into the pack.
pub fn conclude(config: &Config, folder: &Path, minimum: Option<Assurance>) -> Result<Verdict> {
    Ok(Case::edit(config, folder, minimum, |_| Ok(()))?.1)
}

/// A review that this process alone may add to.
pub struct Session<'a> {
    pub config: &'a Config,
    pub case: Case,
    pub journal: Journal<Event>,
    pub signer: Signer,
    pub memory: Memory,
}

impl<'a> Session<'a> {
    pub fn open(
        repo: &Repo,
        config: &'a Config,
        folder: &Path,
        minimum: Option<Assurance>,
        patience: Duration,
    ) -> Result<Self> {
        let journal = Journal::open(&Pack::open(folder)?.path(JOURNAL)?, patience)?;
        crate::review::prepare_local_folder(repo)?;
        Self::on(journal, repo, config, folder, minimum)
    }

    /// One whose events stay in memory.
    pub fn rehearse(
        repo: &Repo,
        config: &'a Config,
        folder: &Path,
        minimum: Option<Assurance>,
    ) -> Result<Self> {
        Self::on(Journal::copy_of(&Pack::open(folder)?.path(JOURNAL)?)?, repo, config, folder, minimum)
    }

    fn on(
        journal: Journal<Event>,
        repo: &Repo,
        config: &'a Config,
        folder: &Path,
        minimum: Option<Assurance>,
    ) -> Result<Self> {
        let case = Case::read(config, folder, minimum)?;
        Ok(Self { config, case, journal, signer: Signer::load()?, memory: Memory::of(repo, config) })
    }

    pub fn evidence(&self) -> Evidence<'_> {
        self.case.evidence()
    }

    pub fn commit(&mut self, event: Event) -> Result<()> {
        self.journal.append(event.clone())?;
        let waivers = self.case.history.waivers.len();
        self.case.history.apply(event);
        self.case.waivers.extend(waiver::granted(&self.case.history.waivers[waivers..], &self.config.policy));
        Ok(())
    }

    /// Opens the journal if it is new, and takes over what is known of the same pixels.
    pub fn begin(&mut self) -> Result<()> {
        let Case { subject, history, .. } = &self.case;
        let (mut news, mut seen) = (Remembered::default(), HashSet::new());
        for tile in subject.tiles.iter().filter(|tile| tile.is_intact && seen.insert(&tile.pixels)) {
            let Remembered { looks, waivers } = self.memory.recall(&tile.pixels);
            news.looks.extend(looks.into_iter().filter(|look| !history.looks.contains(look)));
            news.waivers.extend(waivers.into_iter().filter(|waiver| !history.waivers.contains(waiver)));
        }
        if history.capture.is_none() {
            let (capture, salt) = (subject.capture.clone(), format!("{:016x}", fastrand::u64(..)));
            self.commit(Event::Opened { format: FORMAT.into(), capture, salt })?;
        }
        if news == Remembered::default() { Ok(()) } else { self.commit(Event::Reused(news)) }
    }

    /// Assigns whatever needs a reviewer and has none.
    pub fn assign(&mut self) -> Result<()> {
        self.assign_to(Seat::Tiles, plan::wants(&self.evidence(), Seat::Tiles))?;
        self.assign_second_looks(true)
    }

    /// They wait for the last tile, so that one reviewer can take several. Only `again` repeats one that came to nothing.
    pub fn assign_second_looks(&mut self, again: bool) -> Result<()> {
        if self.wanted_tasks().iter().any(|task| task.seat == Seat::Tiles) {
            return Ok(());
        }
        let mut wants = plan::wants(&self.evidence(), Seat::SecondLook);
        wants
            .retain(|_, points| again || points.iter().any(|point| !self.case.history.asked.contains(point)));
        self.assign_to(Seat::SecondLook, wants)
    }

    fn assign_to(&mut self, seat: Seat, wants: plan::Wants) -> Result<()> {
        let tasks =
            plan::tasks(&self.evidence(), seat, wants, self.config.page.tiles_per_reviewer.get().into());
        tasks.into_iter().try_for_each(|task| self.commit(Event::Assigned(task)))
    }

    /// The open tasks whose answer could still change the verdict.
    pub fn wanted_tasks(&self) -> Vec<&Task> {
        let wants = Seat::ALL.map(|seat| (seat, plan::wants(&self.evidence(), seat)));
        let is_wanted = |seat: Seat, tile: &Asked| {
            wants.iter().any(|(it, wants)| *it == seat && wants.contains_key(&tile.pixels))
        };
        let is_sound = |asked: &Asked| {
            self.case
                .subject
                .tile(&asked.tile)
                .is_some_and(|tile| tile.is_intact && tile.pixels == asked.pixels)
        };
        let open = self.case.history.open.iter();
        open.filter(|task| {
            task.tiles.iter().any(|it| is_wanted(task.seat, it)) && task.tiles.iter().all(is_sound)
        })
        .collect()
    }

    pub fn conclude(&self) -> Result<Verdict> {
        conclude(self.config, &self.case.pack.folder, Some(self.case.terms.minimum))
    }
}
