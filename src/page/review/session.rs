//! Adds to a pack's journal: what earlier runs found, and the assignments.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::case::{Case, JOURNAL, conclude};
use super::event::{Asked, Event, FORMAT, Remembered, Seat, Task};
use super::plan;
use super::verdict::{Evidence, Verdict};
use crate::config::Config;
use crate::evidence::{Assurance, Journal, Signer};
use crate::page::pack::Pack;
use crate::repo::Repo;

/// A review that this process alone may add to.
pub struct Session<'a> {
    repo: &'a Repo,
    config: &'a Config,
    pub case: Case,
    pub journal: Journal<Event>,
    pub signer: Signer,
}

impl<'a> Session<'a> {
    pub fn open(
        repo: &'a Repo,
        config: &'a Config,
        folder: &Path,
        minimum: Option<Assurance>,
        patience: Duration,
    ) -> Result<Self> {
        let journal = Journal::open(&Pack::open(folder)?.path(JOURNAL)?, patience)?;
        crate::local::prepare_local_folder(repo)?;
        Self::on(journal, repo, config, folder, minimum)
    }

    /// One whose events stay in memory.
    pub fn rehearse(
        repo: &'a Repo,
        config: &'a Config,
        folder: &Path,
        minimum: Option<Assurance>,
    ) -> Result<Self> {
        Self::on(Journal::copy_of(&Pack::open(folder)?.path(JOURNAL)?)?, repo, config, folder, minimum)
    }

    /// Opens the journal if it is new, and gives it what is known of the same pixels.
    fn on(
        journal: Journal<Event>,
        repo: &'a Repo,
        config: &'a Config,
        folder: &Path,
        minimum: Option<Assurance>,
    ) -> Result<Self> {
        let case = Case::read(repo, config, folder, minimum)?;
        let mut session = Self { repo, config, case, journal, signer: Signer::load()? };
        if session.case.history.capture.is_none() {
            let (capture, salt) =
                (session.case.subject.capture.clone(), format!("{:016x}", fastrand::u64(..)));
            session.commit(Event::Opened { format: FORMAT.into(), capture, salt })?;
        }
        let recalled = std::mem::take(&mut session.case.recalled);
        if recalled != Remembered::default() {
            session.journal.append(Event::Reused(recalled))?;
        }
        Ok(session)
    }

    pub fn evidence(&self) -> Evidence<'_> {
        self.case.evidence()
    }

    pub fn commit(&mut self, event: Event) -> Result<()> {
        self.journal.append(event.clone())?;
        self.case.history.apply(event);
        Ok(())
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
        conclude(self.repo, self.config, &self.case.pack.folder, Some(self.case.terms.minimum))
    }
}
