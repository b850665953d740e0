//! Decides what each change needs, and whether it has it.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use anyhow::Result;

use super::changes::{Adr, Candidates, Change};
use super::evidence::{Evidence, Replayed};
use super::life_cycle::{citations, is_rejection, is_supersession};
use super::objections::Past;
use crate::adr::include::Revision;
use crate::adr::renumbering::is_renumbering;
use crate::adr::review::{Artifacts, EDITORIAL_SUFFIX, debated_digest};
use crate::adr::{AdrConfig, Status};
use crate::base::Repo;
use crate::base::tree::{Scope, merge_base};
use crate::engine::Command;
use crate::engine::gate::{Exemption, Judgement, State};

pub struct Judge<'a> {
    pub repo: &'a Repo,
    pub scope: &'a Scope,
    /// The configuration that the change cannot alter.
    pub trusted: &'a AdrConfig,
    pub changes: &'a [Change],
    pub past: &'a Past,
    /// As it stood before the change.
    pub earlier: Evidence<'a>,
    pub evidence: Evidence<'a>,
    pub candidates: &'a Candidates<'a>,
    /// Every ADR after the change. Read only when another ADR bears on a judgement.
    pub all: OnceCell<Vec<Adr>>,
}

fn exempt(adr: &Adr, reason: impl Into<String>) -> Result<Judgement, Exemption> {
    Err(Exemption { path: adr.doc.path.clone(), reason: reason.into() })
}

impl Judge<'_> {
    /// A conflict with another ADR stops what would pass. It comes first for a retired ADR that is brought
    /// back, since no review could clear that.
    pub fn decide(
        &self,
        change: &Change,
        conflicts: &BTreeMap<String, Judgement>,
    ) -> Result<Judgement, Exemption> {
        let judged = self.change(change).map(|judgement| self.with_unstaged_work(change, judgement));
        let Some((before, after)) = change.sides() else { return judged };
        let is_stopped = judged.as_ref().is_ok_and(|it| !it.passes());
        match conflicts.get(&after.doc.path) {
            Some(conflict) if !is_stopped || before.is_some_and(|it| it.doc.is_retired()) => {
                Ok(conflict.clone())
            }
            _ => judged,
        }
    }

    fn change(&self, change: &Change) -> Result<Judgement, Exemption> {
        match change {
            Change::SameWords { before, after } if before.doc.path == after.doc.path => {
                exempt(after, "its words are unchanged")
            }
            Change::SameWords { before, after } => {
                exempt(after, format!("it was only renamed, from {}", before.doc.path))
            }
            Change::Written { before: Some(before), after } if is_renumbering(&before.doc, &after.doc) => {
                exempt(after, "it was only renumbered")
            }
            Change::Written { before, after } => self.written(before.as_ref(), after),
            Change::Deleted(adr) => self.deleted(adr),
            Change::Unreadable { path, why } => {
                Ok(Judgement::new(path, State::Invalid, why).cleared_by(Command::new("check").arg(path)))
            }
        }
    }

    pub(super) fn all(&self) -> &[Adr] {
        self.all.get_or_init(|| self.candidates.adrs().collect())
    }

    fn written(&self, before: Option<&Adr>, after: &Adr) -> Result<Judgement, Exemption> {
        let record = self.evidence.record(after, before);
        let judgement = self.text_or_amendment(before, after, record.as_ref());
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
            && self.scope.is_local()
            && is_draft(after)
            && before.is_none_or(is_draft)
        {
            return exempt(after, "it is a proposed draft, which policy leaves to the review in CI");
        }
        // On a branch, only the base shows that the change is an amendment.
        let is_amendment =
            before.is_some_and(|it| it.doc.path == *path && after.doc.is_amendment_of(&it.doc));
        let is_plain = |next: &Command| next.is("review") && !next.has("--base") && !next.has("--restart");
        let next = judgement.next.clone().filter(|next| is_amendment && record.is_none() && is_plain(next));
        Ok(next.into_iter().fold(judgement, |judgement, next| judgement.cleared_by(self.with_start(next))))
    }

    pub(super) fn text_or_amendment(
        &self,
        before: Option<&Adr>,
        after: &Adr,
        record: Option<&Result<Replayed, String>>,
    ) -> Judgement {
        let judgement = self.text(before, after, record);
        let is_open = matches!(judgement.state, State::Unreviewed | State::Stale);
        is_open.then(|| self.by_editorial_amendment(before, after)).flatten().unwrap_or(judgement)
    }

    /// Whether a text would pass on its own evidence or its successor's.
    pub(super) fn is_cleared(&self, before: Option<&Adr>, text: &Adr) -> bool {
        let record = self.evidence.record(text, before);
        self.text(before, text, record.as_ref()).passes()
            || before.is_some_and(|before| is_renumbering(&before.doc, &text.doc))
            || self.superseded(before, text, record.and_then(Result::ok).as_ref()).is_some()
    }

    /// What the record alone says, unless history or the trusted rules object.
    fn by_review(
        &self,
        before: Option<&Adr>,
        text: &Adr,
        record: Option<&Result<Replayed, String>>,
    ) -> Judgement {
        let digest = record.and_then(|it| it.as_ref().ok()).map(|it| debated_digest(&it.debate, &text.doc));
        let renumbered = digest.filter(|it| *it != text.digest).map(|digest| Adr { digest, ..text.clone() });
        let judgement = self.evidence.by_record(renumbered.as_ref().unwrap_or(text), record);
        let Some(Ok(record)) = record.filter(|_| judgement.passes()) else { return judgement };
        self.objection(before, text, record).unwrap_or(judgement)
    }

    /// A review outranks a waiver, and a waiver outranks a review that did not pass.
    pub(super) fn text(
        &self,
        before: Option<&Adr>,
        after: &Adr,
        record: Option<&Result<Replayed, String>>,
    ) -> Judgement {
        let mut judgement = self.by_review(before, after, record);
        if let Some(Ok(record)) = record.filter(|_| judgement.passes()) {
            judgement = self.outlived_record(before, after, record).unwrap_or(judgement);
        }
        if judgement.passes() {
            return judgement;
        }
        let waiver = self.evidence.by_waiver(after, before, false);
        let is_waived = waiver.as_ref().is_some_and(Judgement::passes);
        match is_waived.then(|| self.outlived_waiver(before, after)).flatten().or(waiver) {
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

    /// A reviewed or waived successor covers its predecessor's new status and backlink.
    fn superseded(&self, before: Option<&Adr>, after: &Adr, record: Option<&Replayed>) -> Option<Judgement> {
        if after.doc.status() != Some(Status::Superseded) {
            return None;
        }
        let path = &after.doc.path;
        let reviewed = record.into_iter().flat_map(|record| record.texts(path)).filter(|text| {
            self.by_review(before, text, self.evidence.record(text, before).as_ref()).passes()
        });
        // A waiver or an editorial amendment has no whole text, so that comes from git.
        let stem = Artifacts::stem("", path);
        let mut files = self.evidence.log_folders.iter().flat_map(|folder| self.evidence.tree.below(folder));
        let has_other = self.evidence.by_waiver(after, before, false).is_some()
            || files.any(|file| file.contains(&stem) && file.ends_with(EDITORIAL_SUFFIX));
        let is_amended = |text: &Adr| {
            text.doc.status() != Some(Status::Superseded)
                && self.by_editorial_amendment(before, text).is_some_and(|it| it.passes())
        };
        let committed = has_other.then(|| self.repo.versions(path)).into_iter().flatten();
        let waived = committed
            .filter_map(|bytes| Adr::decode(path, bytes, self.evidence.tree).ok())
            .find(|text| self.is_waived(text) || is_amended(text));
        let cleared: Vec<Adr> = before.cloned().into_iter().chain(reviewed).chain(waived).collect();
        self.all().iter().filter(|successor| successor.doc.path != *path).find_map(|successor| {
            let replaces = |successor: &Adr| {
                cleared.iter().any(|old| is_supersession(&old.doc, &after.doc, &successor.doc, self.all()))
            };
            let covered = |by: &str, theirs: Judgement| {
                let reason =
                    format!("it was marked superseded, which the {by} of {} covers", successor.doc.path);
                theirs.passes().then(|| Judgement { path: path.clone(), reason, ..theirs })
            };
            let record = replaces(successor).then(|| self.evidence.record(successor, None))?;
            // The successor may have moved on since its review, which is then its own affair.
            let reviewed =
                record.iter().flatten().find_map(|it| it.text(&successor.doc.path)).filter(replaces);
            covered(
                "review",
                self.evidence.by_record(reviewed.as_ref().unwrap_or(successor), record.as_ref()),
            )
            .or_else(|| covered("waiver", self.evidence.by_waiver(successor, None, false)?))
        })
    }

    pub(super) fn is_waived(&self, text: &Adr) -> bool {
        self.evidence.by_waiver(text, None, false).is_some_and(|waiver| waiver.passes())
    }

    fn deleted(&self, adr: &Adr) -> Result<Judgement, Exemption> {
        let path = &adr.doc.path;
        let dependants =
            self.all().iter().filter(|other| !citations(&other.doc, &adr.doc, self.all()).is_empty());
        let dependants: Vec<_> = dependants.map(|other| other.doc.path.as_str()).collect();
        // Without a status that says otherwise, an ADR is taken to be in force.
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
        let waive = Command::new("waive").arg(path).with("--by NAME --why TEXT");
        Ok(Judgement::new(path, State::Blocked, reason).cleared_by(waive))
    }

    /// During a merge, the other side's version of a file.
    pub(super) fn being_merged(&self, path: &str) -> Option<Option<Adr>> {
        let is_merging =
            self.scope.is_local() && self.evidence.tree.object("MERGE_HEAD").is_ok_and(|it| it.is_some());
        is_merging.then(|| self.at("MERGE_HEAD", path))
    }

    pub(super) fn at(&self, revision: &str, path: &str) -> Option<Adr> {
        let bytes = self.evidence.tree.object(&format!("{revision}:{path}")).ok()??;
        Adr::decode(path, bytes, &Revision::new(self.repo, revision)).ok()
    }
}
