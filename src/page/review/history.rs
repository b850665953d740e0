//! What a journal's events add up to.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::declared::Declared;
use super::event::{Defect, Event, FIRST_FORMAT, FORMAT, Observation, Task, TileReport};
use super::subject::{Point, Source, Subject};
use super::verdict::is_reserved;
use crate::base::Digest;
use crate::engine::{Breach, Replay, Usage};
use crate::page::harnery::critique::PROVIDER_ERROR;

#[derive(Debug, Clone, Default)]
pub struct History {
    pub subject: Subject,
    pub declared: Declared,
    /// The capture that the review began on. `None` until it begins.
    pub capture: Option<Digest>,
    pub salt: String,
    pub coordinators: Vec<String>,
    /// The last reason for each model.
    pub passed_over: BTreeMap<String, String>,
    /// How many tasks there have been.
    pub assigned: usize,
    pub open: Vec<Task>,
    /// Every point that has been in a task.
    pub asked: HashSet<Digest>,
    /// Why open tasks have no answer, by their ids.
    pub failures: BTreeMap<String, String>,
    pub looks: Vec<TileReport>,
    pub misread: Vec<TileReport>,
    pub defects: Vec<Defect>,
    pub codes_read: usize,
    pub waivers: Vec<String>,
    pub site_waivers: Vec<String>,
    pub usage: Usage,
}

impl Replay for History {
    type Event = Event;

    fn apply(&mut self, event: &Event) -> Result<(), Breach> {
        if let Some(breach) = self.breach(event) {
            return Err(Breach(breach));
        }
        match event.clone() {
            Event::Captured { subject, .. } => {
                // A judge's serious finding stays, though it is taken out of the manifest or made lesser there.
                let earlier = std::mem::replace(&mut self.subject, *subject).points.into_iter();
                for point in earlier.filter(|it| it.source == Source::Judge && it.severity.is_serious()) {
                    let is_kept = |it: &Point| it.key == point.key && it.severity.is_serious();
                    if point.category != PROVIDER_ERROR && !self.subject.points.iter().any(is_kept) {
                        self.subject.points.retain(|it| it.key != point.key);
                        self.subject.points.push(point);
                    }
                }
                self.subject.index();
            }
            Event::Declared(declared) => self.declare(declared),
            Event::Opened { capture, salt, .. } => (self.capture, self.salt) = (Some(capture), salt),
            Event::Coordinator(name) => self.coordinators.push(name),
            Event::PassedOver { model, reason } => _ = self.passed_over.insert(model, reason),
            Event::Reused(remembered) => {
                self.looks.extend(remembered.looks);
                self.defects.extend(remembered.defects);
                self.waivers.extend(remembered.waivers);
            }
            Event::Assigned(task) => {
                self.assigned += 1;
                self.asked.extend(task.tiles.iter().flat_map(|tile| tile.points.iter().cloned()));
                self.open.push(task);
            }
            Event::Answered { assignment, usage, looks, misread } => {
                self.open.retain(|task| task.id != assignment);
                self.failures.remove(&assignment);
                self.usage += usage;
                self.codes_read += looks.len();
                self.looks.extend(looks);
                self.misread.extend(misread);
            }
            Event::Failed { assignment, reason, usage } => {
                self.failures.insert(assignment, reason);
                self.usage += usage;
            }
            Event::Waived(statement) => self.waivers.push(statement),
            Event::SiteWaivers(statements) => self.site_waivers = statements,
        }
        Ok(())
    }
}

impl History {
    fn breach(&self, event: &Event) -> Option<String> {
        let task = |id: &str| self.open.iter().find(|task| task.id == id);
        match event {
            Event::Captured { format, .. } | Event::Opened { format, .. }
                if ![FORMAT, FIRST_FORMAT].contains(&&**format) =>
            {
                Some(format!("the review is of the format {format}; upgrade Assize to read it"))
            }
            Event::Opened { .. } if self.capture.is_some() => Some("the review was opened twice".into()),
            Event::Assigned(_) if self.capture.is_none() => Some("no review has been opened".into()),
            Event::Answered { assignment, .. } | Event::Failed { assignment, .. }
                if task(assignment).is_none() =>
            {
                Some(format!("{assignment} is not an open assignment"))
            }
            Event::Answered { assignment, looks, .. } => {
                let task = task(assignment)?;
                let was_asked = |it: &TileReport| {
                    it.seat == task.seat && task.tiles.iter().any(|tile| tile.pixels == it.pixels)
                };
                let other = looks.iter().find(|look| !was_asked(look))?;
                Some(format!("{assignment} did not ask for {}", other.tile))
            }
            _ => None,
        }
    }

    /// A serious finding stays, though it is taken out of the file or made lesser there.
    fn declare(&mut self, declared: Declared) {
        let earlier = std::mem::replace(&mut self.declared, declared).findings.into_iter();
        for finding in earlier.filter(|it| it.severity.is_serious() && !is_reserved(&it.id)) {
            let findings = &mut self.declared.findings;
            findings.retain(|it| it.id != finding.id || it.severity.is_serious());
            if findings.iter().all(|it| it.id != finding.id) {
                findings.push(finding);
            }
        }
    }

    /// The serious findings that came with a wrong code. The next reviewer of those pixels must rule on them.
    pub fn uncounted(&self) -> impl Iterator<Item = (&Digest, &Observation)> {
        let all = self.misread.iter().flat_map(|look| look.findings.iter().map(|it| (&look.pixels, it)));
        all.filter(|(_, finding)| finding.severity.is_serious())
    }

    /// The id of the task that comes `later` tasks after the next.
    pub fn task_id(&self, later: usize) -> String {
        format!("{}-{}", self.salt, self.assigned + later + 1)
    }
}
