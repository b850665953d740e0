//! What a run leaves behind: the edited ADR or a patch, the record and the log.

use std::fs;

use anyhow::{Context as _, Result};

use super::session::Session;
use super::subject::Subject;
use super::{draft, log, undo};
use crate::adr::Status;
use crate::adr::debate::{Debate, Event, Standing, Task, Text};
use crate::adr::editorial::Amendment;
use crate::adr::views::debate_log;
use crate::base::{Digest, Source, content_digest, write_atomically};
use crate::engine::delegation::OpenSeat;
use crate::engine::gate::Judgement;
use crate::engine::{Assurance, Entry, Outcome, Record, Replay as _};

/// Where a review stands at the end of a run.
#[derive(Debug)]
pub struct Conclusion {
    pub debate: Debate,
    /// What may be shown of the journal. `debate` is its replay.
    pub journal: Vec<Entry<Event>>,
    /// What stands in for the debate, which then has only the ADR's text.
    pub editorial: Option<Amendment>,
    /// The gate's word, if the ADR passes on something other than this debate, such as a waiver.
    pub cleared: Option<Judgement>,
    /// Its editorial amendments and its waiver.
    pub events: Vec<debate_log::Event>,
    /// Git has the ADR and its evidence as they are.
    pub is_committed: bool,
    /// Only a quick review was asked for.
    pub is_quick: bool,
    /// The ADRs that this run marked superseded.
    pub superseded: Vec<String>,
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
    /// Whether it was given `--delegate`.
    pub was_delegated: bool,
}

impl Conclusion {
    pub(super) fn cleared_by(self, judgement: Judgement) -> Self {
        Self {
            cleared: Some(judgement),
            outcome: Outcome::Pass,
            changed_meanwhile: false,
            patch: None,
            ..self
        }
    }
}

impl Session {
    /// Writes the reviser's edits into the ADR, or into a patch if the options forbid that. Then the record and the log.
    pub(super) fn write_out(&mut self) -> Result<()> {
        if let Some(editorial) = &self.editorial {
            return self.write_editorial(editorial);
        }
        let counts =
            self.barred_model().is_none() && self.debate.assurance() >= self.config.policy.min_assurance;
        let written = self.write_adr(counts);
        self.write_patch(self.is_unapplied(&self.now().1).then_some(&self.draft))?;
        self.write_record()?;
        log::write(&self.subject, &self.conclusion()?)?;
        self.has_edited = written.context("the debate is saved, but the ADR was not updated")?;
        if self.has_edited && counts && self.debate.standing() == Standing::Consensus {
            self.superseded = crate::adr::gate::supersede_predecessors(&self.subject, &self.config)?;
        }
        Ok(())
    }

    /// Why policy does not count the reviewers.
    pub(super) fn barred_model(&self) -> Option<String> {
        self.config.policy.objection_to(self.debate.reviewers.iter().map(|(_, reviewer)| reviewer))
    }

    /// The file as it is now, and its digest.
    fn now(&self) -> (Option<Source>, Digest) {
        let now = self.subject.read().ok();
        let digest = now.as_ref().map(|now| self.digest_of(now)).unwrap_or_default();
        (now, digest)
    }

    /// Whether a file with this digest lacks some of the reviser's edits.
    fn is_unapplied(&self, digest: &Digest) -> bool {
        self.debate.written != self.debate.digest && !self.debate.covers(digest)
    }

    /// Where the review stands. It writes nothing.
    pub fn conclusion(&self) -> Result<Conclusion> {
        let (minimum, objection, (now, digest)) =
            (self.config.policy.min_assurance, self.barred_model(), self.now());
        let Subject { repo, path, artifacts, .. } = &self.subject;
        let (journal, mut debate) = self.disclosed()?;
        debate.path.clone_from(path);
        let (outcome, is_delegated) = (debate.outcome(&digest, minimum), self.is_delegated());
        let mut patches = [artifacts.patch(), artifacts.local_patch()].into_iter();
        let status =
            ["status", "--porcelain", "--ignored", "--", path, &artifacts.record(), &artifacts.waiver()]
                .map(String::from);
        let changes = repo.git(status.into_iter().chain(artifacts.editorial_records(repo)));
        let conclusion = Conclusion {
            editorial: None,
            cleared: None,
            events: log::events(repo, artifacts),
            is_committed: changes.is_ok_and(|it| it.is_empty()),
            is_quick: self.config.options.quick,
            superseded: self.superseded.clone(),
            // With reviewers at work, the rules alone are not the verdict, whatever the minimum.
            outcome: if objection.is_some() || is_delegated {
                outcome.and(Outcome::Incomplete)
            } else {
                outcome
            },
            minimum,
            objection,
            changed_meanwhile: !self.debate.covers(&digest) && digest != self.debate.written,
            edited: self.has_edited,
            adr_status: now.and_then(|now| self.document(&now).status()),
            log: artifacts.log(),
            record: artifacts.record(),
            patch: patches.find(|patch| self.is_unapplied(&digest) && repo.root().join(patch).exists()),
            is_delegated,
            posted: Vec::new(),
            models: Vec::new(),
            was_delegated: false,
            journal: journal.to_vec(),
            debate,
        };
        let Some(editorial) = &self.editorial else { return Ok(conclusion) };
        let amendment = Amendment::clone(&editorial.journal);
        let (is_current, confirmation) =
            (digest == amendment.opening.digest, amendment.confirmation(&self.config.policy));
        let Text { title, digest, .. } = self.version(&self.on_disk, None);
        let mut debate = Debate::default();
        (debate.path, debate.title, debate.text) =
            (path.clone(), title, self.masker.mask(self.on_disk.text()));
        (debate.digest, debate.usage) = (digest, amendment.usage);
        Ok(Conclusion {
            outcome: if confirmation.is_ok() && is_current { Outcome::Pass } else { Outcome::Incomplete },
            objection: confirmation.err().filter(|_| amendment.confirmed_by.is_some()),
            changed_meanwhile: !is_current,
            record: artifacts.editorial_record(&debate.digest),
            journal: Vec::new(),
            patch: None,
            editorial: Some(amendment),
            debate,
            ..conclusion
        })
    }

    /// Says whether it changed the file. The status is set only if the evidence `counts`.
    fn write_adr(&mut self, counts: bool) -> Result<bool> {
        let is_agreed = self.debate.standing() == Standing::Consensus;
        let accepted = draft::accepted(&self.subject.path, &self.draft).filter(|_| is_agreed);
        if let Some(accepted) = accepted.as_ref().filter(|_| self.debate.accepted.is_none()) {
            self.debate.append(Event::Acceptable { digest: content_digest(accepted.text()) })?;
        }
        let wanted =
            accepted.as_ref().filter(|_| counts && self.config.review.set_status).unwrap_or(&self.draft);
        let edited = !self.config.options.no_edit
            && wanted.bytes() != self.on_disk.bytes()
            && undo::replace(&self.subject, self.on_disk.bytes(), wanted.bytes())?;
        if edited && self.debate.written != self.debate.digest {
            self.debate.append(Event::Written)?;
        }
        Ok(edited)
    }

    /// The part of the journal that may be shown, and its debate. While outside reviewers
    /// are still voting, that ends before their first ballot, so that none can learn another's.
    fn disclosed(&self) -> Result<(&[Entry<Event>], Debate)> {
        let entries = self.debate.entries();
        let tasks = self.debate.open_tasks();
        let is_reviewing = tasks.iter().any(|task| matches!(task, Task::Review(_)));
        let is_voting = tasks.iter().any(|task| matches!(task, Task::Vote(_)));
        // An onlooker cannot tell whether another process has seats at work.
        if (self.debate.is_locked() && !self.is_delegated()) || !(is_reviewing || is_voting) {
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
        Ok((&entries[..length], Debate::replay(&entries[..length])?))
    }

    pub(super) fn write_record(&self) -> Result<()> {
        let file = self.subject.repo.root().join(self.subject.artifacts.record());
        // The last two are what the file becomes once a patch is applied, and once its status is set.
        let (now, accepted) = (self.now().0, draft::accepted(&self.subject.path, &self.draft));
        let sources = now.iter().chain([&self.draft]).chain(&accepted);
        let versions: Vec<_> = sources.map(|source| (self.digest_of(source), source.bytes())).collect();
        Record::<Debate>::write_about(&file, self.disclosed()?.0, &versions, &self.config.policy)
    }

    /// Also removes a patch that no longer applies.
    fn write_patch(&self, revised: Option<&Source>) -> Result<()> {
        let (root, artifacts) = (self.subject.repo.root(), &self.subject.artifacts);
        for stale in [artifacts.patch(), artifacts.local_patch()] {
            let _ = fs::remove_file(root.join(stale));
        }
        let Some(revised) = revised else { return Ok(()) };
        let has_secret = !self.masker.spans(self.on_disk.text()).is_empty();
        let path = if has_secret { artifacts.local_patch() } else { artifacts.patch() };
        write_atomically(
            &root.join(&path),
            &draft::patch(&self.subject.path, self.on_disk.bytes(), revised.bytes()),
        )
    }
}
