//! What a run leaves behind: the edited ADR or a patch, the record and the log.

use std::fs;

use anyhow::{Context as _, Result};

use super::session::Session;
use super::{draft, record, undo};
use crate::adr::{Source, Status, content_digest};
use crate::debate::{Debate, Event, Standing};
use crate::evidence::{Assurance, Outcome, Signer};
use crate::files::write_atomically;
use crate::report::debate_log;

/// Where a review stands at the end of a run.
#[derive(Debug)]
pub struct Conclusion {
    pub debate: Debate,
    pub outcome: Outcome,
    pub minimum: Assurance,
    /// The file is neither the text under debate nor the one that a patch starts from.
    pub changed_meanwhile: bool,
    /// This run wrote to the ADR.
    pub edited: bool,
    pub adr_status: Option<Status>,
    pub log: String,
    pub record: String,
    pub patch: Option<String>,
}

impl Session<'_> {
    /// Writes the reviser's edits into the ADR if `may_edit`, and otherwise into a patch.
    pub fn conclude(mut self, signer: &Signer, may_edit: bool, minimum: Assurance) -> Result<Conclusion> {
        let is_agreed = self.debate.standing() == Standing::Consensus;
        let accepted = self.with_status_accepted(&self.draft).filter(|_| is_agreed);
        if let Some(accepted) = accepted.as_ref().filter(|_| self.debate.accepted.is_none()) {
            self.commit(Event::Acceptable { digest: content_digest(accepted.text()) })?;
        }
        let sets_status = self.config.review.set_status && self.debate.assurance() >= minimum;
        let wanted = accepted.filter(|_| sets_status).unwrap_or_else(|| self.draft.clone());
        let mut refusal = None;
        let edited = may_edit
            && wanted.bytes() != self.on_disk.bytes()
            && undo::replace(&self.subject, self.on_disk.bytes(), wanted.bytes()).unwrap_or_else(|error| {
                refusal = Some(error);
                false
            });
        if edited && self.debate.written != self.debate.digest {
            self.commit(Event::Written)?;
        }

        let now = self.subject.read().ok();
        let digest = now.as_ref().map(|now| content_digest(now.text())).unwrap_or_default();
        let is_unapplied = self.debate.written != self.debate.digest && !self.debate.covers(&digest);
        let conclusion = Conclusion {
            outcome: self.debate.outcome(&digest, minimum),
            minimum,
            changed_meanwhile: !self.debate.covers(&digest) && digest != self.debate.written,
            edited,
            adr_status: now.and_then(|now| self.document(&now).status()),
            log: self.subject.artifacts.log(),
            record: self.subject.artifacts.record(),
            patch: self.write_patch(is_unapplied.then_some(&self.draft))?,
            debate: self.debate.clone(),
        };
        self.write_record(signer)?;
        self.write_log(&conclusion)?;
        refusal.map_or(Ok(conclusion), |error| {
            Err(error.context("the debate is saved, but the ADR was not updated"))
        })
    }

    pub fn write_record(&self, signer: &Signer) -> Result<()> {
        let sealed = record::sealed(&self.debate, self.journal.entries(), signer)?;
        let file = self.subject.repo.root().join(self.subject.artifacts.record());
        // Left alone if it says the same, so that a colleague's run does not sign it anew.
        let existing = record::read(&file).ok().flatten();
        if existing.is_some_and(|existing| existing.predicate.journal == self.journal.entries()) {
            return Ok(());
        }
        write_atomically(&file, sealed.as_bytes())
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
        let mark = debate_log::mark(&self.debate);
        if fs::read(&file).is_ok_and(|log| !String::from_utf8_lossy(&log).contains(&mark)) {
            let free = (1..).map(|serial| root.join(artifacts.earlier_log(serial))).find(|it| !it.exists());
            let free = free.context("there is no free name for the earlier log")?;
            fs::rename(&file, free)
                .with_context(|| format!("cannot move the earlier {} aside", conclusion.log))?;
        }
        write_atomically(&file, debate_log::render(conclusion)?.as_bytes())
    }
}
