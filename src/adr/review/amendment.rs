//! The review of an editorial amendment, bound to its files. It stands in for a debate, until its reviewer asks for one.

use std::fs;

use anyhow::Result;

use super::Artifacts;
use super::session::Session;
use crate::adr::debate::{Referral, Standing};
use crate::adr::editorial::{Amendment, Change, Event, Opening, editorial_changes, was_debated};
use crate::adr::gate::WAIVERS;
use crate::adr::renumbering::with_number;
use crate::adr::{Document, Status, number};
use crate::base::diff::{hunks, patched};
use crate::base::{Digest, content_digest};
use crate::engine::{Assignment, Journal, Lock, PATIENCE, Receipt, Record, Submission};

pub struct Editorial {
    pub journal: Journal<Amendment>,
    /// The text that it amends, masked.
    base: String,
    changes: Vec<Change>,
    /// Whether its reviewer is to be asked.
    pub is_due: bool,
}

impl Session {
    /// Takes the file's change for an editorial amendment, if nothing speaks against that.
    pub(super) fn open_editorial(&mut self) -> Result<()> {
        let doc = self.document(&self.on_disk);
        let digest = content_digest(&doc.text);
        let policy = &self.config.policy;
        if !policy.editorial_amendments
            || !self.debate.is_at_rest()
            || self.debate.covers(&self.digest_of(&self.on_disk))
        {
            return Ok(());
        }
        let masked = self.masker.mask(&doc.text);
        let editorial = |(base, base_digest): (String, Digest)| {
            let changes =
                editorial_changes(&Document::parse(&doc.path, &base), &Document::parse(&doc.path, &masked));
            let changes = changes
                .ok()
                .filter(|it| !it.is_empty() && !was_debated(self.debate.entries(), &base, &masked))?;
            // The gate must get the real base from the real text, so no changed line may hold a secret.
            let hunks = hunks(&masked, &base);
            patched(&doc.text, &hunks).filter(|real| content_digest(real) == base_digest)?;
            let stands = |check: &_| self.stands_in_the_way(check);
            let opening = Opening {
                path: doc.path.clone(),
                digest: digest.clone(),
                base: base_digest,
                hunks,
                changes: changes.len(),
            };
            (!self.checks(&self.on_disk, Some(&base)).iter().any(stands)).then_some((opening, base, changes))
        };
        let Some((opening, base, changes)) = self.settled_texts().into_iter().find_map(editorial) else {
            return Ok(());
        };

        let (root, artifacts) = (self.subject.repo.root(), &self.subject.artifacts);
        let lock = if self.debate.is_locked() { PATIENCE } else { Lock::None };
        let mut journal = Journal::<Amendment>::open(
            &root.join(artifacts.editorial_journal(&opening.base, &digest)),
            lock,
        )?;
        match self.editorial_record(&digest).filter(|it| it.state.opening.base == opening.base) {
            Some(record)
                if journal.objection.is_none() && !journal.entries().starts_with(&record.journal) =>
            {
                journal.replace(record.journal)?;
            }
            _ if journal.entries().is_empty() => journal.append(Event::Opened(opening))?,
            _ => {}
        }
        let is_due = journal.confirmed_by.is_none();
        self.editorial = Some(Editorial { journal, base, changes, is_due });
        Ok(())
    }

    /// For an onlooker: the amendment that led to the committed text, if that was editorial.
    pub(super) fn recall_editorial(&mut self) -> Result<()> {
        let digest = content_digest(self.on_disk.text());
        let record =
            self.editorial_record(&digest).filter(|_| self.debate.is_at_rest() && self.is_untouched());
        if let Some(record) = record.filter(|_| self.editorial.is_none()) {
            let file = self.subject.artifacts.editorial_journal(&record.state.opening.base, &digest);
            let mut journal = Journal::<Amendment>::open(&self.subject.repo.root().join(file), Lock::None)?;
            journal.replace(record.journal)?;
            self.editorial =
                Some(Editorial { journal, base: String::new(), changes: Vec::new(), is_due: false });
        }
        Ok(())
    }

    fn editorial_record(&self, text: &Digest) -> Option<Record<Amendment>> {
        self.editorial_record_in(&self.subject.artifacts.editorial_record(text), text)
    }

    fn editorial_record_in(&self, file: &str, text: &Digest) -> Option<Record<Amendment>> {
        let file = fs::read(self.subject.repo.root().join(file)).ok()?;
        Record::<Amendment>::verify(&file, &self.config.policy)
            .ok()
            .filter(|it| it.state.opening.digest == *text)
    }

    fn was_editorial_under_another_number(&self, doc: &Document) -> bool {
        self.subject.artifacts.all_editorial_records(&self.subject.repo).any(|file| {
            let texts = number(&file).into_iter().flat_map(|number| with_number(doc, number));
            texts.map(|text| content_digest(&text)).any(|text| {
                file.ends_with(&Artifacts::editorial_ending(&text))
                    && self.editorial_record_in(&file, &text).is_some()
            })
        })
    }

    /// The texts that an editorial amendment can rest on, masked, each with the digest of the real one.
    fn settled_texts(&self) -> Vec<(String, Digest)> {
        let is_agreed = self.debate.standing() == Standing::Consensus;
        let counts =
            self.barred_model().is_none() && self.debate.assurance() >= self.config.policy.min_assurance;
        let agreed =
            (is_agreed && counts && self.debate.written == self.debate.digest).then(|| self.agreed_text());
        let agreed = agreed.filter(|_| !self.is_outlived()).map(|text| (content_digest(&text), text));
        let agreed =
            agreed.filter(|(digest, _)| self.debate.covers(digest)).map(|(digest, text)| (text, digest));
        // Where there was a debate, a committed text that it never saw needs something else to stand on.
        let committed = self.settled_in_git().filter(|(text, digest)| {
            let doc = Document::parse(&self.subject.path, text);
            let waiver =
                fs::read(self.subject.repo.root().join(self.subject.artifacts.waiver())).unwrap_or_default();
            let is_waived =
                WAIVERS.open(&waiver).is_ok_and(|it| it.subjects.iter().any(|it| it.digest == *digest));
            !is_agreed
                || is_waived
                || self.editorial_record(digest).is_some()
                || self.was_editorial_under_another_number(&doc)
                || self.debate.covers(&super::debated_digest(&self.debate, &doc))
                || doc.status() == Some(Status::Superseded)
        });
        agreed.into_iter().chain(committed).collect()
    }

    pub(super) fn editorial_assignment(&self, editorial: &Editorial) -> Result<Option<Assignment>> {
        let text = self.masker.mask(self.on_disk.text());
        let is_asked = editorial.is_due && !self.config.options.quick;
        is_asked.then(|| editorial.journal.assignment(&editorial.base, &text, &editorial.changes)).transpose()
    }

    pub(super) fn submit_editorial(&mut self, id: &str, submission: Submission) -> Result<Receipt> {
        let Submission { mut answer, reviewer, usage } = submission;
        let editorial = self.editorial.as_mut().filter(|it| it.is_due && it.journal.assignment_id() == id);
        let Some(editorial) = editorial else { anyhow::bail!("{id} is not an open assignment") };
        self.masker.mask_strings(&mut answer);
        let barred = self.config.policy.objection_to([&reviewer]);
        let answer = match barred.map_or_else(|| editorial.journal.vet(answer), Err) {
            Ok(answer) => answer,
            Err(problem) => return Ok(Receipt::Rejected { problems: vec![problem] }),
        };
        editorial.journal.append(Event::Answered { reviewer, usage, answer })?;
        editorial.is_due = false;
        let summary = if editorial.journal.objection.is_some() {
            "it needs the debate"
        } else {
            "the meaning is unchanged"
        };
        self.follow_objection(true)?;
        Ok(Receipt::Stored { summary: summary.into() })
    }

    /// Opens the debate if the amendment's reviewer has asked for it.
    pub(super) fn follow_objection(&mut self, has_reviewers: bool) -> Result<()> {
        let Some(Editorial { journal, .. }) = self.editorial.take_if(|it| it.journal.objection.is_some())
        else {
            return Ok(());
        };
        let referral = journal.objection.clone().map(|reason| Referral { reason, usage: journal.usage });
        self.open_debate(self.debate.standing() == Standing::Consensus, false, referral)?;
        self.prepare_debate(has_reviewers)
    }

    pub(super) fn write_editorial(&self, editorial: &Editorial) -> Result<()> {
        if editorial.journal.confirmed_by.is_none() {
            return Ok(());
        }
        let (repo, artifacts) = (&self.subject.repo, &self.subject.artifacts);
        let file = repo.root().join(artifacts.editorial_record(&editorial.journal.opening.digest));
        let on_disk = [(content_digest(self.on_disk.text()), self.on_disk.bytes())];
        Record::<Amendment>::write_about(&file, editorial.journal.entries(), &on_disk, &self.config.policy)?;
        super::log::write_events(&self.subject, true)
    }
}
