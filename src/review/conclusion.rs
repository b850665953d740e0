//! What a run leaves behind: the edited ADR or a patch, the record and the log.

use std::fs;

use anyhow::{Context as _, Result};

use super::record::Record;
use super::session::Session;
use super::{draft, undo};
use crate::adr::{Source, Status, content_digest};
use crate::debate::{Debate, Event, Standing, Task};
use crate::delegation::OpenSeat;
use crate::evidence::{Assurance, Entry, Outcome, Signer, seal, unseal};
use crate::files::write_atomically;
use crate::report::debate_log;

/// Where a review stands at the end of a run.
#[derive(Debug)]
pub struct Conclusion {
    pub debate: Debate,
    /// What may be shown of the journal. `debate` is its replay.
    pub journal: Vec<Entry<Event>>,
    pub outcome: Outcome,
    pub minimum: Assurance,
    /// Why policy does not count the reviewers.
    pub objection: Option<String>,
    /// The file is neither the text under debate nor the one that a patch starts from.
    pub changed_meanwhile: bool,
    /// This run wrote to the ADR.
    pub edited: bool,
    pub adr_status: Option<Status>,
    pub log: String,
    pub record: String,
    pub patch: Option<String>,
    /// Outside reviewers have assignments to answer.
    pub is_delegated: bool,
    /// Those assignments, if this run posted them.
    pub posted: Vec<OpenSeat>,
    /// What this run was given with `--model`.
    pub models: Vec<String>,
}

impl Session<'_> {
    /// Writes the reviser's edits into the ADR, or into a patch if the request forbids that.
    pub fn conclude(mut self, signer: &Signer) -> Result<Conclusion> {
        let (minimum, objection) = self.demands();
        let written = self.write_adr(objection.is_none() && self.debate.assurance() >= minimum);
        let (mut conclusion, is_unapplied) = self.standing()?;
        conclusion.patch = self.write_patch(is_unapplied.then_some(&self.draft))?;
        self.write_record(signer)?;
        self.write_log(&conclusion)?;
        let edited = written.context("the debate is saved, but the ADR was not updated")?;
        Ok(Conclusion { edited, ..conclusion })
    }

    /// The least assurance that passes, and why policy does not count the reviewers.
    fn demands(&self) -> (Assurance, Option<String>) {
        let policy = &self.config.policy;
        let objection = policy.objection_to(self.debate.reviewers.iter().map(|(_, reviewer)| reviewer));
        (self.request.min_assurance.unwrap_or(policy.min_assurance), objection)
    }

    /// Where the review stands, and whether the file lacks some of the reviser's edits. It writes nothing.
    pub(super) fn standing(&self) -> Result<(Conclusion, bool)> {
        let (minimum, objection) = self.demands();
        let now = self.subject.read().ok();
        let digest = now.as_ref().map(|now| content_digest(now.text())).unwrap_or_default();
        let is_unapplied = self.debate.written != self.debate.digest && !self.debate.covers(&digest);
        let (journal, mut debate) = self.disclosed()?;
        debate.path.clone_from(&self.subject.path);
        let outcome = debate.outcome(&digest, minimum);
        let conclusion = Conclusion {
            outcome: if objection.is_some() { outcome.and(Outcome::Incomplete) } else { outcome },
            minimum,
            objection,
            changed_meanwhile: !self.debate.covers(&digest) && digest != self.debate.written,
            edited: false,
            adr_status: now.and_then(|now| self.document(&now).status()),
            log: self.subject.artifacts.log(),
            record: self.subject.artifacts.record(),
            patch: None,
            is_delegated: self.is_delegated(),
            posted: Vec::new(),
            models: Vec::new(),
            journal: journal.to_vec(),
            debate,
        };
        Ok((conclusion, is_unapplied))
    }

    /// Says whether it changed the file. The status is set only if the evidence `counts`.
    fn write_adr(&mut self, counts: bool) -> Result<bool> {
        let is_agreed = self.debate.standing() == Standing::Consensus;
        let accepted = draft::accepted(&self.subject.path, &self.draft).filter(|_| is_agreed);
        if let Some(accepted) = accepted.as_ref().filter(|_| self.debate.accepted.is_none()) {
            self.commit(Event::Acceptable { digest: content_digest(accepted.text()) })?;
        }
        let wanted =
            accepted.as_ref().filter(|_| counts && self.config.review.set_status).unwrap_or(&self.draft);
        let edited = !self.request.no_edit
            && wanted.bytes() != self.on_disk.bytes()
            && undo::replace(&self.subject, self.on_disk.bytes(), wanted.bytes())?;
        if edited && self.debate.written != self.debate.digest {
            self.commit(Event::Written)?;
        }
        Ok(edited)
    }

    /// The part of the journal that may be shown, and its debate. While outside reviewers
    /// are still voting, that ends before their first ballot, so that none can learn another's.
    fn disclosed(&self) -> Result<(&[Entry<Event>], Debate)> {
        let entries = self.journal.entries();
        let tasks = self.debate.open_tasks();
        let is_reviewing = tasks.iter().any(|task| matches!(task, Task::Review(_)));
        let is_voting = tasks.iter().any(|task| matches!(task, Task::Vote(_)));
        // An onlooker cannot tell whether another process has seats at work.
        if !(self.is_delegated() || self.is_rehearsal) || !(is_reviewing || is_voting) {
            return Ok((entries, self.debate.clone()));
        }
        let (mut debate, mut length) = (Debate::default(), 0);
        for (entry, count) in entries.iter().zip(1..) {
            debate.apply(&entry.event)?;
            let casts =
                if is_reviewing { Some(&debate.casts) } else { debate.rounds.last().map(|it| &it.casts) };
            if debate.repairs.is_empty() && casts.is_none_or(|casts| casts.is_empty()) {
                length = count;
            }
        }
        Ok((&entries[..length], Debate::replay(entries[..length].iter().map(|entry| &entry.event))?))
    }

    pub fn write_record(&self, signer: &Signer) -> Result<()> {
        let (journal, debate) = self.disclosed()?;
        let file = self.subject.repo.root().join(self.subject.artifacts.record());
        // Left alone if it says the same, so that a colleague's run does not sign it anew.
        let existing = fs::read(&file).ok().and_then(|bytes| unseal::<Record>(&bytes).ok());
        if existing.is_some_and(|it| it.predicate.journal == journal && self.config.policy.trusts(&it.key)) {
            return Ok(());
        }
        write_atomically(
            &file,
            seal(Record::subjects(&debate), &Record { journal: journal.to_vec() }, signer)?.as_bytes(),
        )
    }

    /// Also removes a patch that no longer applies.
    fn write_patch(&self, revised: Option<&Source>) -> Result<Option<String>> {
        let (root, artifacts) = (self.subject.repo.root(), &self.subject.artifacts);
        for stale in [artifacts.patch(), artifacts.local_patch()] {
            let _ = fs::remove_file(root.join(stale));
        }
        let Some(revised) = revised else { return Ok(None) };
        let has_secret = !self.masker.spans(self.on_disk.text()).is_empty();
        let path = if has_secret { artifacts.local_patch() } else { artifacts.patch() };
        write_atomically(
            &root.join(&path),
            &draft::patch(&self.subject.path, self.on_disk.bytes(), revised.bytes()),
        )?;
        Ok(Some(path))
    }

    /// A log of another debate, or one that Assize did not write, is kept under a numbered name.
    fn write_log(&self, conclusion: &Conclusion) -> Result<()> {
        let (root, artifacts) = (self.subject.repo.root(), &self.subject.artifacts);
        let file = root.join(&conclusion.log);
        let mark = debate_log::mark(conclusion);
        if fs::read(&file).is_ok_and(|log| !String::from_utf8_lossy(&log).contains(&mark)) {
            let free = (1..).map(|serial| root.join(artifacts.earlier_log(serial))).find(|it| !it.exists());
            let free = free.context("there is no free name for the earlier log")?;
            fs::rename(&file, free)
                .with_context(|| format!("cannot move the earlier {} aside", conclusion.log))?;
        }
        write_atomically(&file, debate_log::render(conclusion)?.as_bytes())
    }
}
