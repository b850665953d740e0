//! A pack's review, bound to its journal. All that the verdict rests on enters the journal here.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use serde_json::json;

use super::declared::Declared;
use super::event::{Asked, Event, FORMAT, Remembered, Seat, Task};
use super::history::History;
use super::memory::Memory;
use super::subject::Subject;
use super::verdict::{Evidence, Verdict};
use super::{plan, waiver};
use crate::base::{Digest, Repo};
use crate::engine::local::prepare_local_folder;
use crate::engine::{
    Assignment, Assignments as _, Command, Journal, Lock, PATIENCE, Posting, Review, Seating, Step, step,
};
use crate::page::PageConfig;
use crate::page::harnery::{export, findings};
use crate::page::pack::Pack;
use crate::reviewers::{Panel, Planned};

/// What a posting calls this kind of review.
pub const KIND: &str = "page";
const JOURNAL: &str = "evidence/review.jsonl";

pub struct Session {
    pub pack: Pack,
    pub history: Journal<History>,
    pub(super) config: PageConfig,
    pub(super) memory: Memory,
    root: PathBuf,
    name: String,
}

/// What a posting calls the pack: its path from the repository's root, or its whole path if it is elsewhere.
pub fn name_of(repo: &Repo, folder: &Path) -> String {
    let whole =
        || dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned()).to_string_lossy().into_owned();
    repo.relative(folder)
        .map(|path| if path.is_empty() { ".".into() } else { path })
        .unwrap_or_else(|_| whole())
}

impl Session {
    /// Signs a pack that has just been made. Without that, no later command opens it.
    pub fn start(repo: &Repo, config: &PageConfig, folder: &Path) -> Result<()> {
        let mut session = Self::load(repo, config, Pack::open(folder)?, PATIENCE)?;
        session.import(findings::read(&session.pack)?)?;
        session.begin()
    }

    /// No stored verdict is read. Without the lock, nothing is written.
    pub fn open(repo: &Repo, config: &PageConfig, folder: &Path, lock: Lock) -> Result<Self> {
        let pack = Pack::open(folder)?;
        // Read before the journal, which then has whatever `findings.json` repeats of it.
        let found = (lock == Lock::None).then(|| findings::read(&pack)).transpose()?;
        let mut session = Self::load(repo, config, pack, lock)?;
        let (history, must_be_signed) = (&session.history, session.pack.must_be_signed());
        let is_whole = match history.was_signed() {
            true => history.capture.is_some() || !must_be_signed,
            false => !must_be_signed && history.subject == Subject::default(),
        };
        ensure!(is_whole, "{} has lost its signed journal; create the pack again", folder.display());
        session.import(found.map_or_else(|| findings::read(&session.pack), Ok)?)?;
        if matches!(lock, Lock::Wait(_)) {
            prepare_local_folder(repo)?;
            session.begin()?;
        }
        Ok(session)
    }

    fn load(repo: &Repo, config: &PageConfig, pack: Pack, lock: Lock) -> Result<Self> {
        Ok(Self {
            history: Journal::open_signed(&pack.path(JOURNAL)?, lock, &config.policy)?,
            name: name_of(repo, &pack.folder),
            pack,
            config: config.clone(),
            memory: Memory::of(repo, config),
            root: repo.root().to_owned(),
        })
    }

    /// From here on the tiles and the checks' hits may not change.
    fn begin(&mut self) -> Result<()> {
        if self.history.capture.is_none() {
            let (capture, salt) =
                (self.history.subject.capture.clone(), format!("{:016x}", fastrand::u64(..)));
            self.history.append(Event::Opened { format: FORMAT.into(), capture, salt })?;
        }
        Ok(())
    }

    /// Changes what is declared while no other process can, and concludes the review. If a review by models holds the
    /// journal, the change reaches it through `findings.json`.
    pub fn edit<T>(
        repo: &Repo,
        config: &PageConfig,
        folder: &Path,
        change: impl FnOnce(&mut Self, &mut Declared) -> Result<T>,
    ) -> Result<(T, Verdict)> {
        // Opened first so that no lock file is left in a folder that is no pack.
        let pack = Pack::open(folder)?;
        let _lock = Pack::lock(folder)?;
        pack.drop_verdict()?;
        let mut session = Self::open(repo, config, folder, Lock::IfFree)?;
        let mut declared = session.history.declared.clone();
        let result = change(&mut session, &mut declared)?;
        session.import(declared)?;
        session.export()?;
        Ok((result, session.verdict()))
    }

    /// Gives the journal what it lacks: the pack as it is now, what is declared, and what is known of the same pixels.
    fn import(&mut self, declared: Declared) -> Result<()> {
        let subject = Subject::of(&self.pack)?;
        // Or a forged journal, once signed as that of an unsigned 0.1.0 pack, could reach a site's record.
        ensure!(
            self.history.entries().is_empty() || subject.site == self.history.subject.site,
            "{} has the journal of another capture; create the pack again",
            self.pack.folder.display()
        );
        if subject != self.history.subject {
            self.history.append(Event::Captured { format: FORMAT.into(), subject: subject.into() })?;
        }
        self.declare(declared)?;
        if let Some(page) = &self.history.subject.site {
            let waivers = waiver::stored(&self.root.join(&self.config.records), &page.path);
            if waivers != self.history.site_waivers {
                self.history.append(Event::SiteWaivers(waivers))?;
            }
        }
        let recalled = self.memory.news(&self.history.subject, &self.history)?;
        if recalled == Remembered::default() { Ok(()) } else { self.history.append(Event::Reused(recalled)) }
    }

    fn declare(&mut self, declared: Declared) -> Result<()> {
        if declared == self.history.declared {
            Ok(())
        } else {
            self.history.append(Event::Declared(declared))
        }
    }

    /// Brings Harnery's files up to date. The caller holds the pack's lock.
    fn export(&mut self) -> Result<()> {
        let mut declared = self.history.declared.clone();
        export::repeat_reviews(self.evidence(), &mut declared);
        if declared != findings::read(&self.pack)? {
            findings::write(&self.pack, &mut declared, self.config.policy.tile_models.names())?;
        }
        self.declare(declared)?;
        let verdict = self.verdict();
        self.pack.save_verdict(&verdict.counts, &verdict)
    }

    pub fn evidence(&self) -> Evidence<'_> {
        Evidence::of(&self.history, &self.config.policy)
    }

    pub fn verdict(&self) -> Verdict {
        self.evidence().verdict()
    }

    /// What would be sent to whom.
    pub fn preview(&mut self, panel: &Panel) -> Result<Vec<Planned>> {
        self.assign(Seating::Nobody)?;
        let plan = |mut assignment: Assignment| {
            assignment.brief.pictures = self.pictures(&assignment.id, "")?;
            panel.preview(&[assignment]).pop().context("the assignment has no model")
        };
        self.open_assignments()?.into_iter().map(plan).collect()
    }

    /// They wait for the last tile, so that one reviewer can take several. Only `again` repeats one that came to nothing.
    pub fn assign_second_looks(&mut self, again: bool) -> Result<()> {
        if self.wanted_tasks().iter().any(|task| task.seat == Seat::Tiles) {
            return Ok(());
        }
        let mut wants = plan::wants(&self.evidence(), Seat::SecondLook);
        wants.retain(|_, points| again || points.iter().any(|point| !self.history.asked.contains(point)));
        self.assign_to(Seat::SecondLook, wants)
    }

    fn assign_to(&mut self, seat: Seat, wants: plan::Wants) -> Result<()> {
        let tasks =
            plan::tasks(&self.evidence(), seat, wants, self.config.page.tiles_per_reviewer.get().into());
        tasks.into_iter().try_for_each(|task| self.history.append(Event::Assigned(task)))
    }

    /// The open tasks whose answer could still change the verdict.
    pub fn wanted_tasks(&self) -> Vec<&Task> {
        let wants = Seat::ALL.map(|seat| (seat, plan::wants(&self.evidence(), seat)));
        let is_wanted = |seat: Seat, tile: &Asked| {
            wants.iter().any(|(it, wants)| *it == seat && wants.contains_key(&tile.pixels))
        };
        let is_sound = |asked: &Asked| {
            self.history
                .subject
                .tile(&asked.tile)
                .is_some_and(|tile| tile.is_intact && tile.pixels == asked.pixels)
        };
        let open = self.history.open.iter();
        open.filter(|task| {
            task.tiles.iter().any(|it| is_wanted(task.seat, it)) && task.tiles.iter().all(is_sound)
        })
        .collect()
    }
}

impl Review for Session {
    fn root(&self) -> &Path {
        &self.root
    }

    fn posting(&self, coordinator: &str) -> Posting {
        Posting::new(KIND, &self.name, coordinator, &self.config.options)
    }

    /// A new capture of the same page takes over the file, which voids the tickets of the one before.
    fn tickets_name(&self) -> String {
        let subject = &self.history.subject;
        if subject.site.is_some() {
            return format!("page-{}", Digest::of(&self.name).short());
        }
        let contexts: Vec<_> = subject.pages.iter().map(|(context, _)| context).collect();
        format!("page-{}", Digest::of(json!([subject.target, contexts]).to_string()).short())
    }

    fn has_changed(&self) -> bool {
        self.history.has_grown()
    }

    fn assign(&mut self, seating: Seating) -> Result<()> {
        self.begin()?;
        match seating {
            Seating::Delegated { coordinator }
                if !self.history.coordinators.iter().any(|it| it == coordinator) =>
            {
                self.history.append(Event::Coordinator(coordinator.to_owned()))?;
            }
            Seating::Models(driver, _) => {
                let models = self.config.policy.tile_models.clone();
                for model in models.names() {
                    let is_seated = driver.models().iter().any(|it| models.name_of(it) == Some(model));
                    if !is_seated && !self.history.passed_over.contains_key(model) {
                        self.record_fallback(model, "it is not configured")?;
                    }
                }
            }
            _ => {}
        }
        self.assign_to(Seat::Tiles, plan::wants(&self.evidence(), Seat::Tiles))?;
        self.assign_second_looks(true)
    }

    fn conclude(&mut self) -> Result<()> {
        let _lock = Pack::lock(&self.pack.folder)?;
        self.pack = Pack::open(&self.pack.folder)?;
        self.pack.drop_verdict()?;
        self.import(findings::read(&self.pack)?)?;
        self.export()
    }

    fn access(&self) -> String {
        "Open only the images of this brief, each one in full and as it is. Do not open the pack, the live page or its \
         source,\nand do not confer with other reviewers."
            .into()
    }

    fn how_to_repair(&self, ticket: &str) -> Step {
        step!(
            "Any other tiles are stored. These have new images with fresh codes: run ",
            Command::new("seat take").arg(ticket),
            " again with the same name and model, open the new images, and answer for these tiles alone."
        )
    }

    fn farewell(&self, summary: &str) -> String {
        format!("You are done ({summary}).")
    }

    fn models(&self) -> &[String] {
        self.config.policy.tile_models.names()
    }
}
