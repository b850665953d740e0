//! An ADR's record: the whole journal of its debates, signed.

use std::fs;

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::artifacts::RECORD_SUFFIX;
use crate::adr::{Document, content_digest};
use crate::debate::{Breach, Debate, Event};
use crate::evidence::{Entry, Predicate, PublicKey, Signed, Subject, subjects_named, unseal};
use crate::gate::Policy;
use crate::repo::Repo;

#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    pub journal: Vec<Entry<Event>>,
}

impl Predicate for Record {
    const TYPE: &'static str = "urn:assize:adr-review:v1";
}

impl Record {
    pub fn replay(&self) -> Result<Debate, Breach> {
        Debate::replay(self.journal.iter().map(|entry| &entry.event))
    }

    /// The texts that a record of this debate is about.
    pub fn subjects(debate: &Debate) -> Vec<Subject> {
        let texts = std::iter::once(&debate.digest).chain(&debate.accepted);
        texts.map(|digest| Subject::new(&debate.path, digest)).collect()
    }
}

/// What a review may go on from.
#[derive(Debug, Default)]
pub struct Inheritance {
    pub journal: Vec<Entry<Event>>,
    /// Replies that an untrusted key added to it. Anyone may speak for the author.
    pub replies: Vec<Event>,
    /// The file in the working tree is damaged or untrusted, and will be replaced.
    pub is_discarded: bool,
}

/// The record in the working tree, if it counts. Otherwise the last committed one that does,
/// so that neither a forged record nor a deleted one gives a debate a fresh start.
pub fn inherit(
    repo: &Repo,
    file: &str,
    adr: &str,
    policy: &Policy,
    own: Option<&PublicKey>,
) -> Result<Inheritance> {
    let counts = |record: &Signed<Record>| {
        (policy.trusts(&record.key) || own == Some(&record.key)) && record.predicate.replay().is_ok()
    };
    let path = repo.root().join(file);
    let bytes =
        path.exists().then(|| fs::read(&path)).transpose().with_context(|| format!("cannot read {file}"))?;
    let present = match bytes.as_deref().map(unseal::<Record>) {
        Some(Ok(record)) if counts(&record) => {
            return Ok(Inheritance { journal: record.predicate.journal, ..Inheritance::default() });
        }
        Some(Err(error)) if error.is::<crate::evidence::OtherFormat>() => {
            return Err(error.context(format!("cannot read {file}")));
        }
        opened => opened.and_then(Result::ok),
    };
    let committed = repo.versions(file).filter_map(|bytes| unseal::<Record>(&bytes).ok());
    let mut ours = committed.filter(|record| record.subjects.iter().any(|subject| subject.name == adr));
    let journal = ours.find(counts).map(|record| record.predicate.journal).unwrap_or_default();
    let added =
        present.iter().filter_map(|it| it.predicate.journal.strip_prefix(journal.as_slice())).flatten();
    let replies = added
        .map(|entry| entry.event.clone())
        .filter(|event| matches!(event, Event::Replied { .. }))
        .collect();
    Ok(Inheritance { journal, replies, is_discarded: bytes.is_some() })
}

/// The record that an ADR had under an earlier path: one whose own ADR is gone, and that has its text or title.
pub fn left_behind(subject: &super::Subject, doc: &Document) -> Option<String> {
    let (root, own) = (subject.repo.root(), subject.artifacts.record());
    let folder = own.rsplit_once('/').filter(|_| !root.join(&own).exists())?.0;
    let names = fs::read_dir(root.join(folder))
        .ok()?
        .flatten()
        .filter_map(|file| file.file_name().into_string().ok());
    let orphans = names.filter(|name| name.ends_with(RECORD_SUFFIX)).filter_map(|name| {
        let bytes = fs::read(root.join(folder).join(&name)).ok()?;
        subjects_named(&bytes).first().filter(|owner| !root.join(&owner.name).exists())?;
        Some((format!("{folder}/{name}"), unseal::<Record>(&bytes).ok()?.predicate.replay().ok()?))
    });
    let has_text = |debate: &Debate, doc: &Document| {
        let digest = content_digest(&doc.text);
        debate.covers(&digest) || debate.written == digest
    };
    let has_title = |debate: &Debate| {
        doc.title.as_ref().is_some_and(|title| title.value == debate.title)
            && !subject.collection.records.iter().any(|other| has_text(debate, other))
    };
    let ours = orphans.filter(|(_, debate)| has_text(debate, doc) || has_title(debate));
    ours.max_by_key(|(file, debate)| (has_text(debate, doc), file.clone())).map(|(file, _)| file)
}
