//! A text that passes because one reviewer found that it means the same as one that was cleared.

use std::collections::BTreeSet;

use super::changes::Adr;
use super::judge::Judge;
use crate::adr::editorial::{Amendment, was_debated};
use crate::adr::renumbering::with_number;
use crate::adr::review::{Artifacts, EDITORIAL_SUFFIX};
use crate::adr::{self, Collection, Status, rules};
use crate::base::content_digest;
use crate::base::diff::patched;
use crate::engine::gate::{Judgement, State};
use crate::engine::{Command, Record};

/// How many amendments in a row are followed back. It also ends a circle.
const MOST_IN_A_ROW: usize = 50;

impl Judge<'_> {
    /// `None` if there is no editorial amendment to speak of.
    pub(super) fn by_editorial_amendment(&self, before: Option<&Adr>, after: &Adr) -> Option<Judgement> {
        let path = &after.doc.path;
        let (file, latest, _) = self.editorial_record(after)?;
        if let Err(why) = latest.state.confirmation(self.evidence.policy) {
            let review = self.with_start(Command::new("review").arg(path));
            return Some(Judgement::new(path, State::Unreviewed, why).cleared_by(review));
        }
        let is_settled = |base: &Adr| {
            before.is_some_and(|it| it.digest == base.digest && it.doc.status() != Some(Status::Proposed))
        };
        let Some(base) =
            self.amended_texts(after).find(|base| is_settled(base) || self.is_cleared(before, base))
        else {
            let reason = "its amendment is editorial, but the text that it amends has not passed";
            let review = self.with_start(Command::new("review").arg(path).with("--restart"));
            let is_debated = self
                .evidence
                .record(after, before)
                .is_some_and(|it| it.is_ok_and(|it| it.debate.covers(&after.digest)));
            return (!is_debated).then(|| Judgement::new(path, State::Unreviewed, reason).cleared_by(review));
        };
        let reason = format!("one reviewer confirms that its amendment is editorial ({file})");
        self.nothing_stands_against(before, after, &base).then(|| Judgement {
            assurance: latest.state.confirmed_by.map(|it| it.assurance),
            key: Some(latest.key),
            ..Judgement::new(path, State::Reviewed, reason)
        })
    }

    /// Whether confirmed amendments lead from `before` to `text`, whatever has been debated since.
    pub(super) fn is_editorial_of(&self, before: Option<&Adr>, text: &Adr) -> bool {
        before.is_some_and(|before| self.amended_texts(text).any(|base| base.digest == before.digest))
    }

    /// Each text from which confirmed amendments lead to `text`, newest first.
    fn amended_texts(&self, text: &Adr) -> impl Iterator<Item = Adr> {
        let step = |text: &Adr| {
            let (_, record, confirmed) = self.editorial_record(text)?;
            let base = Adr::new(&text.doc.path, &patched(&confirmed, &record.state.opening.hunks)?);
            let counts = base.digest == record.state.opening.base
                && record.state.confirmation(self.evidence.policy).is_ok();
            counts.then_some(base)
        };
        std::iter::successors(step(text), step).take(MOST_IN_A_ROW)
    }

    /// With its file, and the text that it is about: this one, or the same under the number that the ADR had then.
    fn editorial_record(&self, adr: &Adr) -> Option<(String, Record<Amendment>, String)> {
        let tree = self.evidence.tree;
        let files = self.evidence.log_folders.iter().flat_map(|folder| tree.below(folder));
        let files: Vec<_> = files.filter(|file| file.ends_with(EDITORIAL_SUFFIX)).collect();
        let numbers: BTreeSet<_> = files.iter().filter_map(|file| adr::number(file)).collect();
        let former = numbers.into_iter().flat_map(|number| with_number(&adr.doc, number));
        [adr.doc.text.clone()].into_iter().chain(former).find_map(|text| {
            let digest = content_digest(&text);
            let file = files.iter().find(|file| file.ends_with(&Artifacts::editorial_ending(&digest)))?;
            let record = Record::<Amendment>::verify(&tree.read(file).ok()??, self.evidence.policy).ok()?;
            (record.state.opening.digest == digest).then(|| (file.to_string(), record, text))
        })
    }

    /// One reviewer outranks neither a debate that is under way, nor a block, nor the trusted rules.
    fn nothing_stands_against(&self, before: Option<&Adr>, after: &Adr, base: &Adr) -> bool {
        let Ok(record) = self.evidence.record(after, before).transpose() else { return false };
        let settings = self.trusted.rules.serious_only(&after.doc.path, |rule| rule.reads_text_alone());
        let collection = Collection { adrs: vec![after.doc.clone()], ..Collection::default() };
        let found = rules::first_pass(self.repo, &settings, &collection, &after.doc, Some(&base.doc.text));
        record.as_ref().is_none_or(|it| {
            it.debate.is_at_rest() && !was_debated(&it.journal, &base.doc.text, &after.doc.text)
        }) && self.dropped_block(after, record.as_ref()).is_ok_and(|it| it.is_none())
            && !found.iter().any(|it| it.priority.is_serious())
    }
}
