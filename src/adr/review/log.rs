//! The debate log's file.

use std::fs;

use anyhow::{Context as _, Result};

use super::artifacts::Artifacts;
use super::conclusion::Conclusion;
use super::retirement::paths_in;
use super::subject::Subject;
use crate::adr::debate::Debate;
use crate::adr::editorial::Amendment;
use crate::adr::gate::WAIVERS;
use crate::adr::views::debate_log::{self, Event};
use crate::adr::{Collection, Document};
use crate::base::{Repo, write_atomically};
use crate::engine::{Record, Usage};

/// A log that Assize did not write is kept under a numbered name.
pub fn write(subject: &Subject, conclusion: &Conclusion) -> Result<()> {
    let (root, artifacts) = (subject.repo.root(), &subject.artifacts);
    let file = root.join(&conclusion.log);
    if fs::read(&file).is_ok_and(|log| !debate_log::is_ours(&String::from_utf8_lossy(&log))) {
        let free = (1..).map(|serial| root.join(artifacts.earlier_log(serial))).find(|it| !it.exists());
        let free = free.context("there is no free name for the earlier log")?;
        fs::rename(&file, free)
            .with_context(|| format!("cannot move the earlier {} aside", conclusion.log))?;
    }
    write_atomically(&file, debate_log::render(conclusion)?.as_bytes())?;
    // Under a former number it would pass for the log of the ADR that kept that number.
    for path in paths_in(&conclusion.journal).filter(|path| !root.join(path).exists()) {
        let former = Artifacts::of(
            &subject.repo,
            artifacts.folder(),
            &Collection::default(),
            &Document::parse(path, ""),
        )?;
        let is_its = |log: String| log.contains(&debate_log::mark(&former.record()));
        if former.log() != conclusion.log && fs::read_to_string(root.join(former.log())).is_ok_and(is_its) {
            fs::remove_file(root.join(former.log()))
                .with_context(|| format!("cannot remove {}", former.log()))?;
        }
    }
    Ok(())
}

/// Rewrites only what the log says of editorial amendments and the waiver. It `starts` a log if there is none.
pub fn write_events(subject: &Subject, starts: bool) -> Result<()> {
    let file = subject.repo.root().join(subject.artifacts.log());
    let log = match fs::read_to_string(&file) {
        Ok(log) if debate_log::is_ours(&log) => log,
        _ if file.exists() || !starts => return Ok(()),
        _ => debate_log::without_debate(&Document::parse(&subject.path, subject.read()?.text())),
    };
    write_atomically(
        &file,
        debate_log::with_events(
            &log,
            &events(&subject.repo, &subject.artifacts),
            &subject.artifacts.record(),
        )
        .as_bytes(),
    )
}

/// The ADR's editorial amendments and its waiver, oldest first. Whether they count is for the gate to say.
pub fn events(repo: &Repo, artifacts: &Artifacts) -> Vec<Event> {
    let read = |file: &String| fs::read(repo.root().join(file)).ok();
    let amendment = |file: Vec<u8>| {
        let Record { journal, state, .. } = Record::<Amendment>::open(&file).ok()?;
        let by = state.confirmed_by?;
        let text =
            format!("Editorial amendment. {} ({}) found the meaning unchanged.", by.name, by.assurance);
        Some(Event { at: journal.last()?.at, text, usage: state.usage })
    };
    let mut events: Vec<_> =
        artifacts.editorial_records(repo).iter().filter_map(read).filter_map(amendment).collect();
    let waiver = read(&artifacts.waiver()).and_then(|file| WAIVERS.open(&file).ok()).map(|it| it.predicate);
    events.extend(waiver.map(|it| Event {
        at: it.at,
        text: format!("Waived by {}: {}", it.by, it.why),
        usage: Usage::default(),
    }));
    events.sort_by_key(|event| event.at);
    events
}

/// What all of an ADR's debates and editorial amendments have cost.
pub fn usage_of(repo: &Repo, log_folder: &str, path: &str) -> Usage {
    let Ok(artifacts) = Artifacts::of(repo, log_folder, &Collection::default(), &Document::parse(path, ""))
    else {
        return Usage::default();
    };
    let record =
        fs::read(repo.root().join(artifacts.record())).ok().and_then(|it| Record::<Debate>::open(&it).ok());
    events(repo, &artifacts).iter().map(|it| it.usage).chain(record.map(|it| it.state.total_usage())).sum()
}
