//! Works out what has happened to the ADR's file since the journal last saw it.

use anyhow::Result;

use super::draft::{self, as_accepted};
use super::dropped::{dropped_blocks, is_same_block};
use super::session::Session;
use super::unheard::Standard;
use crate::adr::debate::{Amended, Debate, Event, Referral, Standing};
use crate::adr::include::Revision;
use crate::adr::renumbering::is_renumbering;
use crate::adr::{Document, Status};
use crate::base::diff::hunks;
use crate::base::tree::merge_base;
use crate::base::{Digest, Source, content_digest};
use crate::engine::{Assurance, Outcome};

/// The digest by which a debate knows this text. It is another if the ADR has only been renumbered since its consensus.
pub fn debated_digest(debate: &Debate, doc: &Document) -> Digest {
    let digest = content_digest(&doc.text);
    if debate.covers(&digest) || debate.standing() != Standing::Consensus {
        return digest;
    }
    let agreed = [Some(debate.text.clone()), as_accepted(&debate.path, &debate.text)].into_iter().flatten();
    let renumbered = agreed.filter(|text| is_renumbering(&Document::parse(&debate.path, text), doc));
    renumbered.map(|text| content_digest(&text)).find(|it| debate.covers(it)).unwrap_or(digest)
}

impl Session {
    pub(super) fn catch_up(&mut self, restart: bool) -> Result<()> {
        let digest = self.digest_of(&self.on_disk);
        let is_covered = self.debate.covers(&digest);
        if is_covered && self.debate.written != self.debate.digest {
            self.debate.append(Event::Written)?;
        }
        let is_settled =
            self.debate.standing() == Standing::Consensus && self.debate.written == self.debate.digest;
        // Going back to a text that the debate has seen is no amendment: what stood against it stands again.
        let is_amended = is_settled && !is_covered && !self.debate.has_seen(&digest);
        // Under a new name and a new title, it is put forward as another decision.
        let is_recast = is_amended
            && self.debate.path != self.subject.path
            && self.document(&self.on_disk).title.is_some_and(|title| title.value != self.debate.title);
        if is_recast || self.is_outlived() {
            let text = self.version(&self.on_disk, None);
            return self.debate.append(Event::Opened { path: self.subject.path.clone(), text, amends: None });
        }
        let is_newly_amended = self.is_idle() && !is_covered && self.settled_in_git().is_some();
        if self.debate.number == 0 || restart || is_amended || is_newly_amended {
            return self.open_debate(is_amended, restart, None);
        }
        if !is_covered {
            let unapplied = (digest == self.debate.written).then(|| self.redraft().ok()).flatten();
            match unapplied.filter(|draft| content_digest(draft.text()) == self.debate.digest) {
                Some(draft) => self.draft = draft,
                None => self
                    .debate
                    .append(Event::Edited(self.version(&self.on_disk, self.debate.amends.as_deref())))?,
            }
        }
        if self.debate.standing() == Standing::Consensus && self.has_missed_something() {
            let checks = self.checks(&self.draft, self.debate.amends.as_deref());
            self.debate.append(Event::Rechecked(checks))?;
        }
        // A rename alone leaves a finished record as it is, since whoever runs this may not hold a trusted key.
        let is_finished = self.debate.standing() == Standing::Consensus;
        if self.debate.path != self.subject.path
            && (!is_finished || self.subject.repo.root().join(&self.debate.path).exists())
        {
            self.debate.append(Event::Moved { path: self.subject.path.clone() })?;
        }
        Ok(())
    }

    /// Whether at most the rules have run, on a whole ADR. An amendment need not go on with such a debate.
    fn is_idle(&self) -> bool {
        self.debate.is_at_rest()
            && self.debate.standing() != Standing::Consensus
            && self.debate.amends.is_none()
    }

    /// Whether the debate passed an ADR that was retired afterwards. Bringing that back takes a whole new one.
    pub(super) fn is_outlived(&self) -> bool {
        self.debate.outcome(&self.debate.digest, Assurance::Checks) == Outcome::Pass
            && self.retirement.as_ref().is_some_and(|it| it.came_after(self.debate.entries()))
    }

    /// Whether the gate would refuse the consensus, for a finding that never came before it.
    fn has_missed_something(&self) -> bool {
        let doc = self.document(&self.draft);
        let is_heard = |block: &_| self.debate.checks.iter().any(|check| is_same_block(check, block));
        let standard = Standard { repo: &self.subject.repo, trusted: &self.config, proposed: &self.proposed };
        !dropped_blocks(&self.dead_ends, &doc).iter().all(is_heard)
            || standard.unheard(&self.debate, &doc, self.is_untouched()).is_some()
    }

    pub(super) fn is_untouched(&self) -> bool {
        self.committed().is_some_and(|it| content_digest(it.text()) == content_digest(self.draft.text()))
    }

    pub(super) fn digest_of(&self, source: &Source) -> Digest {
        debated_digest(&self.debate, &self.document(source))
    }

    /// The ADR as it was where the change starts.
    fn committed(&self) -> Option<Source> {
        let repo = &self.subject.repo;
        let revision = self
            .config
            .options
            .base
            .as_ref()
            .map_or(Some("HEAD".into()), |base| merge_base(repo, base).ok())?;
        let committed = Source::decode(repo.file_at(&revision, &self.subject.path)?).ok()?;
        Some(committed.with_includes(&self.subject.path, &Revision::new(repo, &revision)))
    }

    pub(super) fn open_debate(
        &mut self,
        is_amended: bool,
        restart: bool,
        referral: Option<Referral>,
    ) -> Result<()> {
        let accepted = if self.is_idle() || (restart && self.debate.rests_on.is_some()) {
            self.settled_in_git().map(|(text, digest)| (text, Some(digest)))
        } else if is_amended && !restart {
            Some((self.agreed_text(), self.debate.rests_on.clone()))
        } else if self.debate.standing() == Standing::Consensus {
            None
        } else {
            self.debate.amends.clone().map(|text| (text, self.debate.rests_on.clone()))
        };
        let masked = self.masker.mask(self.on_disk.text());
        let text = self.version(&self.on_disk, accepted.as_ref().map(|it| it.0.as_str()));
        let amends = accepted.map(|(accepted, rests_on)| Amended {
            hunks: hunks(&masked, &accepted),
            rests_on,
            referral,
        });
        self.debate.append(Event::Opened { path: self.subject.path.clone(), text, amends })
    }

    /// The committed text, masked, if the file amends it.
    pub(super) fn settled_in_git(&self) -> Option<(String, Digest)> {
        let committed = self.committed()?;
        let digest = content_digest(committed.text());
        let is_amended = self.document(&self.on_disk).is_amendment_of(&self.document(&committed))
            && digest != content_digest(self.on_disk.text());
        let mut masker = self.masker.clone();
        masker.learn(committed.text());
        is_amended.then(|| (masker.mask(committed.text()), digest))
    }

    /// The text of the last consensus, with the status that the file has now if that is past proposed.
    pub(super) fn agreed_text(&self) -> String {
        let is_accepted = self.document(&self.on_disk).status() != Some(Status::Proposed);
        let accepted = is_accepted.then(|| as_accepted(&self.subject.path, &self.debate.text)).flatten();
        accepted.unwrap_or_else(|| self.debate.text.clone())
    }

    /// The draft, with the changes that the debate's text has beyond it.
    pub(super) fn redraft(&self) -> Result<Source> {
        draft::carry_over(&self.draft, &self.masker, &self.debate.text)
    }
}
