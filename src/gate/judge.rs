//! Decides what each change needs, and whether it has it.

use std::cell::OnceCell;

use super::changes::{Adr, Candidates, Change};
use super::evidence::{Evidence, Replayed};
use super::life_cycle::{citations, is_rejection, is_supersession};
use super::tree::{Scope, merge_base};
use super::verdict::{Exemption, Judgement, State};
use crate::adr::Status;
use crate::adr::include::Revision;
use crate::evidence::{Assurance, Outcome};
use crate::repo::Repo;
use crate::report::escape::shell_word;

pub struct Judge<'a> {
    pub repo: &'a Repo,
    pub scope: &'a Scope,
    /// As it stood before the change.
    pub earlier: Evidence<'a>,
    pub evidence: Evidence<'a>,
    pub candidates: &'a Candidates<'a>,
    /// Every record after the change. Read only for a deletion or a supersession.
    pub all: OnceCell<Vec<Adr>>,
}

fn exempt(adr: &Adr, reason: impl Into<String>) -> Result<Judgement, Exemption> {
    Err(Exemption { path: adr.doc.path.clone(), reason: reason.into() })
}

impl Judge<'_> {
    pub fn change(&self, change: &Change) -> Result<Judgement, Exemption> {
        match change {
            Change::SameWords { before, after } if before.doc.path == after.doc.path => {
                exempt(after, "its words are unchanged")
            }
            Change::SameWords { before, after } => {
                exempt(after, format!("it was only renamed, from {}", before.doc.path))
            }
            Change::Written { before, after } => self.written(before.as_ref(), after),
            Change::Deleted(adr) => self.deleted(adr),
            Change::Unreadable { path, why } => Ok(Judgement::new(path, State::Invalid, why)
                .cleared_by(format!("assize check {}", shell_word(path)))),
        }
    }

    fn all(&self) -> &[Adr] {
        self.all.get_or_init(|| self.candidates.records().collect())
    }

    fn is_local(&self) -> bool {
        matches!(self.scope, Scope::WorkingTree | Scope::Since(_) | Scope::Staged)
    }

    fn written(&self, before: Option<&Adr>, after: &Adr) -> Result<Judgement, Exemption> {
        let record = self.evidence.record(after, before);
        let judgement = self.text(before, after, record.as_ref());
        if judgement.passes() {
            return Ok(judgement);
        }

        if let Some(history) = self.by_unbound_evidence(after) {
            return Ok(history);
        }

        let path = &after.doc.path;
        let record = record.and_then(Result::ok);
        let is_draft = |adr: &Adr| adr.doc.status() == Some(Status::Proposed);
        let debated =
            record.as_ref().filter(|_| before.is_none_or(is_draft)).and_then(|record| record.text(path));
        if before.into_iter().chain(&debated).any(|proposal| is_rejection(&proposal.doc, &after.doc)) {
            return exempt(after, "a proposal was marked rejected");
        }
        if let Some(covered) = self.superseded(before, after, record.as_ref()) {
            return Ok(covered);
        }
        if self
            .being_merged(path)
            .is_some_and(|theirs| theirs.is_some_and(|theirs| theirs.digest == after.digest))
        {
            return exempt(after, "it comes unchanged from the branch being merged");
        }
        if self.evidence.policy.local_drafts
            && self.is_local()
            && is_draft(after)
            && before.is_none_or(is_draft)
        {
            return exempt(after, "it is a proposed draft, which policy leaves to the review in CI");
        }
        Ok(judgement)
    }

    /// A review outranks a waiver, and a waiver outranks a review that did not pass.
    pub(super) fn text(
        &self,
        before: Option<&Adr>,
        after: &Adr,
        record: Option<&Result<Replayed, String>>,
    ) -> Judgement {
        let mut judgement = self.evidence.by_record(after, record);
        if let Some(Ok(record)) = record.filter(|_| judgement.passes()) {
            judgement = self.objection(before, after, record).unwrap_or(judgement);
        }
        if judgement.passes() {
            return judgement;
        }
        match self.evidence.by_waiver(after, before, false) {
            Some(waiver) if waiver.passes() => waiver,
            Some(waiver)
                if waiver.state == State::Invalid
                    || record.is_none()
                    || (waiver.diff.is_some() && judgement.state == State::Stale) =>
            {
                Judgement { next: judgement.next, ..waiver }
            }
            _ => judgement,
        }
    }

    /// What is wrong with a passing record that only the state before the change can show.
    fn objection(&self, before: Option<&Adr>, after: &Adr, record: &Replayed) -> Option<Judgement> {
        let path = &after.doc.path;
        let earlier = self.earlier.record(before.unwrap_or(after), None).and_then(Result::ok);
        let rewound = earlier.as_ref().filter(|earlier| {
            record.debate.covers(&earlier.debate.digest)
                && earlier.debate.outcome(&earlier.debate.digest, Assurance::Checks) == Outcome::Fail
                && !record.signed.predicate.journal.starts_with(&earlier.signed.predicate.journal)
        });
        if let Some(earlier) = rewound {
            let reason = format!("{} leaves out an earlier debate that blocked this very text", record.file);
            let from = if let Scope::Branch(base) = self.scope { base } else { "HEAD" };
            let removal = if earlier.file == record.file {
                String::new()
            } else {
                format!("git rm -f {} && ", shell_word(&record.file))
            };
            let restore =
                format!("{removal}git checkout {} -- {}", shell_word(from), shell_word(&earlier.file));
            return Some(Judgement::new(path, State::Invalid, reason).cleared_by(restore));
        }
        let unreviewed = record.debate.rests_on.as_ref().filter(|_| *self.scope != Scope::All)?;
        let was_settled = before.is_some_and(|before| before.digest == *unreviewed)
            || earlier.is_some_and(|earlier| earlier.debate.rests_on.as_ref() == Some(unreviewed))
            || self.is_waived(&Adr { digest: unreviewed.clone(), ..after.clone() });
        (!was_settled).then(|| {
            let base = if let Scope::Branch(base) | Scope::Since(base) = self.scope {
                format!(" --base {}", shell_word(base))
            } else {
                String::new()
            };
            let reason = "only an amendment to it was reviewed, and the text that it amends was not";
            Judgement::new(path, State::Unreviewed, reason)
                .cleared_by(format!("assize review {} --restart{base}", shell_word(path)))
        })
    }

    /// A reviewed successor covers its predecessor's new status and backlink.
    fn superseded(&self, before: Option<&Adr>, after: &Adr, record: Option<&Replayed>) -> Option<Judgement> {
        if after.doc.status() != Some(Status::Superseded) {
            return None;
        }
        let path = &after.doc.path;
        let reviewed = record.into_iter().flat_map(|record| record.texts(path)).filter(|text| {
            self.text(before, text, self.evidence.record(text, before).as_ref()).state == State::Reviewed
        });
        let has_waiver = self.evidence.by_waiver(after, before, false).is_some();
        let committed = has_waiver.then(|| self.repo.versions(path)).into_iter().flatten();
        let waived = committed
            .filter_map(|bytes| Adr::decode(path, bytes, self.evidence.tree).ok())
            .find(|text| self.is_waived(text));
        let cleared: Vec<Adr> = before.cloned().into_iter().chain(reviewed).chain(waived).collect();
        self.all().iter().filter(|successor| successor.doc.path != *path).find_map(|successor| {
            let replaces = |successor: &Adr| {
                cleared.iter().any(|old| is_supersession(&old.doc, &after.doc, &successor.doc, self.all()))
            };
            let record = replaces(successor).then(|| self.evidence.record(successor, None))??;
            // The successor may have moved on since its review, which is then its own affair.
            let reviewed =
                record.as_ref().ok().and_then(|record| record.text(&successor.doc.path)).filter(replaces);
            let theirs = self.evidence.by_record(reviewed.as_ref().unwrap_or(successor), Some(&record));
            let reason =
                format!("it was marked superseded, which the review of {} covers", successor.doc.path);
            theirs.passes().then(|| Judgement { path: path.clone(), reason, ..theirs })
        })
    }

    fn is_waived(&self, text: &Adr) -> bool {
        self.evidence.by_waiver(text, None, false).is_some_and(|waiver| waiver.passes())
    }

    fn deleted(&self, adr: &Adr) -> Result<Judgement, Exemption> {
        let path = &adr.doc.path;
        let dependants =
            self.all().iter().filter(|other| !citations(&other.doc, &adr.doc, self.all()).is_empty());
        let dependants: Vec<_> = dependants.map(|other| other.doc.path.as_str()).collect();
        // Without a status that says otherwise, a record is taken to be in force.
        let is_in_force = matches!(adr.doc.status(), None | Some(Status::Accepted | Status::Other));
        if !is_in_force && dependants.is_empty() {
            return exempt(adr, "it was deleted, and was neither in force nor cited");
        }
        let waiver = self.evidence.by_waiver(adr, None, true);
        if let Some(waiver) = waiver.clone().filter(Judgement::passes) {
            return Ok(waiver);
        }
        let was_theirs =
            || merge_base(self.repo, "MERGE_HEAD").is_ok_and(|base| self.at(&base, path).is_some());
        if self.being_merged(path).is_some_and(|theirs| theirs.is_none()) && was_theirs() {
            return exempt(adr, "the branch being merged deleted it");
        }
        let force = if is_in_force { "while in force" } else { "while cited" };
        let cited = if dependants.is_empty() {
            String::new()
        } else {
            format!(" (cited by {})", dependants.join(", "))
        };
        let faulty = waiver
            .filter(|it| it.state == State::Invalid)
            .map(|it| format!("; {}", it.reason))
            .unwrap_or_default();
        let reason = format!(
            "it was deleted or moved out of the ADR folders {force}{cited}. Restore it and supersede it with a new ADR, or waive the deletion{faulty}"
        );
        let waive = format!("assize waive {} --by NAME --why TEXT", shell_word(path));
        Ok(Judgement::new(path, State::Blocked, reason).cleared_by(waive))
    }

    /// During a merge, the other side's version of a file.
    fn being_merged(&self, path: &str) -> Option<Option<Adr>> {
        let is_merging =
            self.is_local() && self.evidence.tree.object("MERGE_HEAD").is_ok_and(|it| it.is_some());
        is_merging.then(|| self.at("MERGE_HEAD", path))
    }

    fn at(&self, revision: &str, path: &str) -> Option<Adr> {
        let bytes = self.evidence.tree.object(&format!("{revision}:{path}")).ok()??;
        Adr::decode(path, bytes, &Revision::new(self.repo, revision)).ok()
    }
}
