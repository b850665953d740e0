//! What a journal's events add up to.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, ensure};

use super::event::{Defect, Event, FORMAT, Look, Sighting, Task};
use crate::evidence::{Digest, Entry, Usage};

#[derive(Debug, Default)]
pub struct History {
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
    pub looks: Vec<Look>,
    pub misread: Vec<Look>,
    pub defects: Vec<Defect>,
    pub codes_read: usize,
    pub waivers: Vec<String>,
    pub usage: Usage,
}

impl History {
    pub fn of(entries: &[Entry<Event>]) -> Result<Self> {
        let mut history = Self::default();
        for Entry { event, .. } in entries {
            if let Event::Opened { format, .. } = event {
                ensure!(format == FORMAT, "the review is of the format {format}; upgrade Assize to read it");
            }
            history.apply(event.clone());
        }
        Ok(history)
    }

    pub fn apply(&mut self, event: Event) {
        match event {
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
        }
    }

    /// The serious findings that came with a wrong code. The next reviewer of those pixels must rule on them.
    pub fn uncounted(&self) -> impl Iterator<Item = (&Digest, &Sighting)> {
        let all = self.misread.iter().flat_map(|look| look.findings.iter().map(|it| (&look.pixels, it)));
        all.filter(|(_, finding)| finding.severity.is_serious())
    }

    /// The id of the task that comes `later` tasks after the next.
    pub fn task_id(&self, later: usize) -> String {
        format!("{}-{}", self.salt, self.assigned + later + 1)
    }
}
