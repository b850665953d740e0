//! An ADR that was once superseded, deprecated or rejected. Evidence from before then does not bring it back.

use std::collections::BTreeSet;

use anyhow::Result;

use super::artifacts::Artifacts;
use super::history::{History, Version, add_other_names};
use crate::adr::debate::{Debate, Event};
use crate::adr::{Document, Status};
use crate::base::Source;
use crate::engine::{Entry, Record};

pub struct Retirement {
    pub status: Status,
    /// The ADR's records and waivers, as committed by then.
    pub evidence: Vec<Vec<u8>>,
}

impl Retirement {
    /// `None` unless the ADR was retired and no longer is. `former` are other paths that it has had.
    pub fn undone_by(doc: &Document, former: &[&str], history: &History) -> Result<Option<Self>> {
        if doc.is_retired() {
            return Ok(None);
        }
        let mut paths: BTreeSet<_> =
            former.iter().map(ToString::to_string).chain([doc.path.clone()]).collect();
        let versions = history.follow(&mut paths)?;
        let retired = versions.iter().filter_map(|it| Some((retired_in(it, history)?, it.commit.clone())));
        let (statuses, commits): (Vec<_>, Vec<_>) = retired.unzip();
        let Some(&status) = statuses.first() else { return Ok(None) };
        let names: Vec<_> = paths.iter().map(|path| Artifacts::stem("", path)).collect();
        let mut evidence = history.evidence_by(&commits)?;
        evidence.retain(|it| names.iter().any(|name| it.path.contains(name)));
        Ok(Some(Self { status, evidence: evidence.iter().filter_map(|it| history.read(it)).collect() }))
    }

    /// Whether everything that the journal's verdict rests on came before it.
    pub fn came_after(&self, journal: &[Entry<Event>]) -> bool {
        let bears_on_verdict = |entry: &Entry<Event>| {
            matches!(entry.event, Event::Opened { .. } | Event::Edited(_) | Event::Answered(_))
        };
        let grounds = &journal[..journal.iter().rposition(bears_on_verdict).map_or(0, |last| last + 1)];
        self.evidence
            .iter()
            .any(|file| Record::<Debate>::open(file).is_ok_and(|it| it.journal.starts_with(grounds)))
    }
}

/// Whether one of `versions` has the ADR retired, under any of its names.
pub fn is_retired_among(versions: &[Version], path: &str, history: &History) -> bool {
    let mut paths = BTreeSet::from([path.to_owned()]);
    add_other_names(&mut paths, versions);
    versions.iter().any(|it| paths.contains(&it.path) && retired_in(it, history).is_some())
}

/// The status of that version of an ADR, if it is one that retires it.
fn retired_in(version: &Version, history: &History) -> Option<Status> {
    let doc = Document::parse(&version.path, Source::decode(history.read(version)?).ok()?.text());
    doc.status().filter(|_| doc.is_retired())
}

/// Every path that a journal has known its ADR by.
pub fn paths_in(journal: &[Entry<Event>]) -> impl Iterator<Item = &str> {
    journal.iter().filter_map(|entry| match &entry.event {
        Event::Opened { path, .. } | Event::Moved { path } => Some(path.as_str()),
        _ => None,
    })
}
