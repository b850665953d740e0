//! A tile review as its drivers see it.

use anyhow::{Context as _, Result};

use super::brief::{self, TileBrief};
use super::declared::Category;
use super::event::{Asked, Defect, Event, Observation, Remembered, Ruling, Seat, Task, TileReport};
use super::plan::{self, MAX_ATTEMPTS};
use super::session::Session;
use super::subject::Source;
use super::verdict::{self, Evidence};
use super::viewing::Code;
use super::{answer, parts};
use crate::base::Digest;
use crate::base::secrets::mask;
use crate::engine::{
    Assignment, Assignments, Assurance, Picture, Receipt, Reviewer, Signer, Submission, Usage, is_same_name,
};
use crate::page::pixels::Pixels;

impl Session {
    fn task(&self, id: &str) -> Result<&Task> {
        self.history.open.iter().find(|task| task.id == id).context("that assignment is not open")
    }

    fn brief_of(&self, task: &Task) -> Result<TileBrief<'_>> {
        TileBrief::of(task, &self.evidence())
    }

    /// A judge's finding that the reviewer confirms. Unlike a check, the next judge may not raise it again.
    fn upheld(&self, look: &TileReport, ruling: &Ruling) -> Option<Defect> {
        let mut points =
            self.history.subject.points.iter().filter(|it| ruling.is_defect && it.source == Source::Judge);
        let point = points.find(|point| point.key == ruling.point)?;
        let finding = Observation {
            key: point.key.clone(),
            severity: point.severity,
            category: Category::of_check(&point.category),
            observation: point.text.clone(),
            recommendation: None,
            rect: point.rect,
        };
        Some(Defect { pixels: look.pixels.clone(), by: Some(look.reviewer.name.clone()), finding })
    }

    /// Stores the reports, and asks again for the tiles whose code was wrong.
    fn store(
        &mut self,
        task: Task,
        usage: Usage,
        looks: Vec<TileReport>,
        misread: Vec<TileReport>,
    ) -> Result<Receipt> {
        let wrong: Vec<String> = misread.iter().map(|look| look.tile.clone()).collect();
        let found =
            looks.iter().flat_map(|look| &look.findings).filter(|it| it.severity.is_serious()).count();
        let upheld = looks.iter().flat_map(|look| &look.rulings).filter(|it| it.is_defect).count();
        let summary =
            format!("codes right: {}, serious findings: {found}, points upheld: {upheld}", looks.len());
        self.history.append(Event::Answered {
            assignment: task.id.clone(),
            usage,
            looks: looks.clone(),
            misread,
        })?;
        for look in looks {
            let defects = look.rulings.iter().filter_map(|ruling| self.upheld(&look, ruling)).collect();
            self.memory
                .keep(&look.pixels.clone(), Remembered { looks: vec![look], defects, waivers: Vec::new() })?;
        }
        if wrong.is_empty() || task.attempt >= MAX_ATTEMPTS {
            self.assign_second_looks(false)?;
            let given_up = wrong
                .iter()
                .map(|tile| format!("; {tile} stays unreviewed, as its code was wrong each time"));
            return Ok(Receipt::Stored { summary: summary + &given_up.collect::<String>() });
        }
        let repair = self.history.task_id(0);
        let mut wants = plan::wants(&self.evidence(), task.seat);
        let again =
            |asked: Asked| Asked { points: wants.remove(&asked.pixels).unwrap_or(asked.points), ..asked };
        let tiles = task.tiles.into_iter().filter(|asked| wrong.contains(&asked.tile)).map(again).collect();
        self.history.append(Event::Assigned(Task {
            id: repair.clone(),
            seat: task.seat,
            attempt: task.attempt + 1,
            tiles,
        }))?;
        let problems =
            wrong.iter().map(|tile| format!("{tile}: that is not the viewing code in your image of it"));
        Ok(Receipt::Returned { repair, problems: problems.collect() })
    }
}

impl Assignments for Session {
    fn open_assignments(&self) -> Result<Vec<Assignment>> {
        self.further_assignments(&mut |_| true)
    }

    fn further_assignments(&self, is_new: &mut dyn FnMut(&str) -> bool) -> Result<Vec<Assignment>> {
        let prompts = brief::prompts()?;
        let tasks = self.wanted_tasks().into_iter().filter(|task| is_new(&task.id));
        tasks.map(|task| self.brief_of(task)?.assignment(&task.id, &prompts)).collect()
    }

    fn pictures(&self, id: &str, reviewer: &str) -> Result<Vec<Picture>> {
        let signer = Signer::load()?;
        let mut pictures = Vec::new();
        for sheet in self.brief_of(self.task(id)?)?.sheets {
            let (tile, code) = (sheet.tile, |key: Digest| Code::new(&signer, id, reviewer, &key));
            for (part, pixels) in parts::with_pixels(tile, &self.pack.read_tile(&tile.file, &tile.pixels)?)? {
                pictures.push(code(part.key).below(&part.name, &pixels)?);
            }
            for (before, number) in sheet.before.iter().zip(1..) {
                let pixels = Pixels::decode(&self.pack.read_tile(&before.file, &before.pixels)?)?;
                pictures.push(
                    code(before.pixels.clone()).below(&format!("{} before {number}", tile.name), &pixels)?,
                );
            }
        }
        Ok(pictures)
    }

    fn objection(&self, reviewer: &Reviewer, seat: &str, seats_held: &[&str]) -> Option<String> {
        let Evidence { subject, history, policy, .. } = self.evidence();
        let name = &reviewer.name;
        let is_theirs =
            |look: &TileReport| look.seat == Seat::Tiles && is_same_name(&look.reviewer.name, name);
        let has_reviewed = seats_held.contains(&Seat::Tiles.name()) || history.looks.iter().any(is_theirs);
        if seat == Seat::SecondLook.name() && reviewer.assurance != Assurance::Direct && has_reviewed {
            return Some(format!(
                "{name} has reviewed tiles of this page, and a second look needs another reviewer. If that is you, stop \
                 and tell the coordinator to start a fresh one; if it is not, choose another name"
            ));
        }
        let objection = verdict::objection(reviewer, subject, history, policy)?;
        Some(match reviewer.assurance {
            Assurance::Direct => objection,
            _ => format!("{objection}. Do not claim to be what you are not: stop, and tell the coordinator"),
        })
    }

    fn submit(
        &mut self,
        id: &str,
        Submission { answer, mut reviewer, usage }: Submission,
    ) -> Result<Receipt> {
        let task = self.task(id)?.clone();
        // Codex and a user's own command report no model, so the one that was asked for stands.
        if reviewer.assurance == Assurance::Direct && reviewer.model.is_none() {
            reviewer = Reviewer::new(
                &reviewer.name,
                reviewer.name.split_once('/').map(|it| it.1),
                Assurance::Direct,
            );
        }
        let vetted = match self.objection(&reviewer, task.seat.name(), &[]) {
            Some(objection) => Err(vec![objection]),
            None => answer::vet(&self.brief_of(&task)?, answer, &reviewer),
        };
        // No code is compared until the answer is sure to be stored, so each guess uses up an attempt.
        let reports = match vetted {
            Ok(reports) => reports,
            Err(problems) => return Ok(Receipt::Rejected { problems }),
        };
        let signer = Signer::load()?;
        let (mut looks, mut misread) = (Vec::new(), Vec::new());
        for (look, given) in reports {
            let before = self.history.subject.before(&look.tile).iter().map(|it| &it.pixels);
            let parts =
                parts::of(self.history.subject.tile(&look.tile).context("that tile is not in the pack")?);
            let images = parts.iter().map(|part| &part.key).chain(before);
            let is_right = Code::are(images.map(|it| Code::new(&signer, id, &reviewer.name, it)), &given);
            if is_right { &mut looks } else { &mut misread }.push(look);
        }
        self.store(task, usage, looks, misread)
    }

    fn record_fallback(&mut self, model: &str, reason: &str) -> Result<()> {
        let Some(model) = self.config.policy.tile_models.name_of(model).map(str::to_owned) else {
            return Ok(());
        };
        let reason = mask(reason);
        if self.history.passed_over.get(&model) == Some(&reason) {
            return Ok(());
        }
        self.history.append(Event::PassedOver { model, reason })
    }

    fn record_failure(&mut self, id: &str, reason: &str, usage: Usage) -> Result<()> {
        self.history.append(Event::Failed { assignment: id.to_owned(), reason: mask(reason), usage })
    }
}
