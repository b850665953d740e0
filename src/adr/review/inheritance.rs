//! Finds the journal that a review goes on from, so that no rename, deletion or forgery gives it a fresh start.

use std::collections::HashSet;
use std::fs;

use anyhow::{Context as _, Result};

use super::artifacts::{Artifacts, RECORD_SUFFIX};
use super::history::History;
use super::lineage::{Earlier, Heir};
use super::subject::Subject;
use crate::adr::Document;
use crate::adr::debate::{Debate, Event, Standing};
use crate::base::content_digest;
use crate::engine::local::LOCAL_FOLDER;
use crate::engine::{Entry, Journal, Lock, OtherFormat, Policy, PublicKey, Record, Replay as _};

pub struct Inheritance {
    /// Replies that an untrusted key added to the record. Anyone may speak for the author.
    pub replies: Vec<Event>,
    /// The ADR's debates that the journal does not go on from.
    pub dead_ends: Vec<Earlier>,
}

/// Brings `journal` up to what is on record. Without a key it writes no file.
pub fn inherit(
    subject: &Subject,
    doc: &Document,
    journal: &mut Journal<Debate>,
    history: &History,
    policy: &Policy,
    key: Option<&PublicKey>,
) -> Result<Inheritance> {
    let (root, own) = (subject.repo.root(), subject.artifacts.record());
    let heir = Heir::new(root, doc, &subject.collection.adrs);
    let others = subject.collection.adrs.iter().filter(|other| other.path != doc.path);
    let taken: HashSet<_> = others.map(|other| Artifacts::stem("", &other.path)).collect();
    let files_in = |folder: &str, suffix: &str| -> Vec<String> {
        let names = fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
        let files = names.map(|file| format!("{folder}/{}", file.file_name().display()));
        files.filter(|file| Artifacts::name_in(file, suffix).is_some_and(|it| !taken.contains(it))).collect()
    };
    let is_free = |it: &Earlier| it.debate.path == doc.path || !root.join(&it.debate.path).exists();

    let on_disk = files_in(own.rsplit_once('/').map_or("", |(folder, _)| folder), RECORD_SUFFIX);
    let on_disk: Vec<_> =
        on_disk.into_iter().filter_map(|file| Some((fs::read(root.join(&file)).ok()?, file))).collect();
    let committed = history.evidence().filter(|version| {
        Artifacts::name_in(&version.path, RECORD_SUFFIX).is_some_and(|name| !taken.contains(name))
    });
    let committed: Vec<_> = committed.filter_map(|it| Some((history.read(it)?, it.path.clone()))).collect();
    let open = |files: &[(Vec<u8>, String)], trusts: &dyn Fn(&PublicKey) -> bool| -> Vec<Earlier> {
        files
            .iter()
            .filter_map(|(bytes, file)| Earlier::from_record(file, bytes, trusts))
            .filter(is_free)
            .collect()
    };

    let mut file = own.clone();
    if !root.join(&own).exists()
        && let Some(left_behind) = heir.choose(&open(&on_disk, &|_| true))
    {
        match key {
            Some(_) => fs::rename(root.join(&left_behind.file), root.join(&own))
                .with_context(|| format!("cannot rename {} after its ADR", left_behind.file))?,
            None => file.clone_from(&left_behind.file),
        }
    }
    let exists = root.join(&file).exists();
    let bytes = exists.then(|| fs::read(root.join(&file))).transpose();
    let present =
        match bytes.with_context(|| format!("cannot read {file}"))?.as_deref().map(Record::<Debate>::open) {
            Some(Err(error)) if error.is::<OtherFormat>() => {
                return Err(error.context(format!("cannot read {file}")));
            }
            opened => opened.and_then(Result::ok),
        };
    let counts = |signer: &PublicKey| policy.trusts(signer) || key == Some(signer);
    let (recorded, replies) = match present {
        Some(record) if counts(&record.key) => (record.journal, Vec::new()),
        discarded => {
            if exists && key.is_some() {
                fs::copy(root.join(&file), root.join(subject.artifacts.discarded_record()))
                    .with_context(|| format!("cannot keep a copy of {file}, which does not count"))?;
            }
            let known = open(&committed, &counts);
            let recorded = heir.choose(&known).map(|it| it.journal.clone()).unwrap_or_default();
            let added = discarded.iter().filter_map(|it| it.journal.strip_prefix(recorded.as_slice()));
            let replies = added.flatten().map(|entry| entry.event.clone());
            let replies = replies.filter(|event| matches!(event, Event::Replied { .. })).collect();
            (recorded, replies)
        }
    };

    let trusted = open(&[on_disk, committed].concat(), &|signer| policy.trusts(signer));
    let mut local = files_in(LOCAL_FOLDER, ".jsonl");
    local.retain(|file| *file != subject.artifacts.journal());
    let read = |file: &String| {
        Earlier::new(file, Journal::<Debate>::open(&root.join(file), Lock::None).ok()?.entries().to_vec())
    };
    let local: Vec<_> = local.iter().filter_map(read).filter(is_free).collect();
    go_on_from(recorded, trusted.iter().chain(&local), &heir, doc, journal)?;

    let mut dead_ends = super::dropped::dead_ends(journal.entries(), &Vec::from_iter(&trusted));
    dead_ends.retain(|earlier| heir.claim_to(earlier).is_some());
    Ok(Inheritance { replies, dead_ends: dead_ends.into_iter().cloned().collect() })
}

fn go_on_from<'a>(
    recorded: Vec<Entry<Event>>,
    known: impl Iterator<Item = &'a Earlier>,
    heir: &Heir,
    doc: &Document,
    journal: &mut Journal<Debate>,
) -> Result<()> {
    // A journal that goes beyond a consensus on this very text, to another text, is another branch's.
    let digest = content_digest(&doc.text);
    let is_agreed = Debate::replay(&recorded)
        .is_ok_and(|it| it.standing() == Standing::Consensus && it.covers(&super::debated_digest(&it, doc)));
    let is_elsewhere =
        is_agreed && !journal.covers(&super::debated_digest(journal, doc)) && journal.written != digest;
    // Otherwise a journal that goes further is kept, so deleting or reverting a record erases nothing.
    if is_elsewhere || !journal.entries().starts_with(&recorded) {
        journal.replace(recorded)?;
    }
    let own = journal.entries();
    let further =
        known.filter(|it| !is_agreed && it.journal.len() > own.len() && it.journal.starts_with(own));
    match heir.choose(further) {
        Some(further) => journal.replace(further.journal.clone()),
        None => Ok(()),
    }
}
