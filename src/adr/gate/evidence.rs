//! Finds an ADR's record and waiver in a tree, verifies them, and says what they prove of a text.

use std::cell::OnceCell;

use anyhow::Result;

use super::changes::Adr;
use super::waiver::WAIVERS;
use crate::adr::debate::{Concern, Debate, Event, Standing};
use crate::adr::review::{Artifacts, EDITORIAL_SUFFIX, RECORD_SUFFIX, WAIVER_SUFFIX};
use crate::base::diff::unified_diff;
use crate::base::quote::locate;
use crate::base::text::in_words;
use crate::base::{Masker, Tree, content_digest};
use crate::engine::gate::{Blocker, Judgement, State};
use crate::engine::{
    Command, Entry, Outcome, Policy, PublicKey, Record, Recorded as _, Signed, Subject, Waiver,
    subjects_named,
};

pub struct Evidence<'a> {
    pub tree: &'a Tree<'a>,
    pub policy: &'a Policy,
    pub log_folders: &'a [&'a str],
    /// Every file of evidence whose ADR is no longer at the path that it names.
    orphans: OnceCell<Vec<(String, Vec<Subject>)>>,
}

/// A file of evidence that has been verified, or what is wrong with it.
type Found<T> = Option<Result<(String, T), String>>;

/// Verifies a file of evidence, and says what it is about.
type Verify<'a, T> = &'a dyn Fn(&[u8]) -> anyhow::Result<(Vec<Subject>, T)>;

/// A verified record and the debate that it replays to.
pub struct Replayed {
    pub file: String,
    pub journal: Vec<Entry<Event>>,
    pub key: PublicKey,
    pub debate: Debate,
}

impl<'a> Evidence<'a> {
    pub fn new(tree: &'a Tree<'a>, policy: &'a Policy, log_folders: &'a [&'a str]) -> Self {
        Self { tree, policy, log_folders, orphans: OnceCell::new() }
    }

    /// The ADR's evidence under its own name, or else under the name that it had before a rename.
    fn find<T>(&self, adr: &Adr, before: Option<&Adr>, suffix: &str, verify: Verify<T>) -> Found<T> {
        let names = self.log_folders.iter().flat_map(|folder| {
            [adr].into_iter().chain(before).map(|adr| Artifacts::stem(folder, &adr.doc.path))
        });
        let mut names: Vec<_> = names.collect();
        names.dedup();
        let mut found: Vec<_> =
            names.iter().filter_map(|stem| self.open(adr, &format!("{stem}{suffix}"), verify)).collect();
        let is_about_the_text = |subjects: &[Subject]| subjects.iter().any(|it| it.digest == adr.digest);
        let chosen =
            match found.iter().position(|it| it.as_ref().is_ok_and(|(_, it)| is_about_the_text(&it.0))) {
                Some(index) => found.swap_remove(index),
                None => {
                    let orphan = self
                        .orphans()
                        .iter()
                        .find(|(file, subjects)| file.ends_with(suffix) && is_about_the_text(subjects));
                    orphan
                        .and_then(|(file, _)| self.open(adr, file, verify))
                        .or_else(|| found.into_iter().next())?
                }
            };
        Some(chosen.map(|(file, (_, evidence))| (file, evidence)))
    }

    fn open<T>(&self, adr: &Adr, file: &str, verify: Verify<T>) -> Found<(Vec<Subject>, T)> {
        let (subjects, evidence) = match self.tree.read(file).transpose()?.and_then(|bytes| verify(&bytes)) {
            Ok(verified) => verified,
            Err(error) => return Some(Err(format!("{file} does not count: {error}"))),
        };
        let owner = subjects.first().map_or("", |subject| &subject.name);
        if owner == adr.doc.path || !self.tree.files.contains_key(owner) {
            return Some(Ok((file.to_owned(), (subjects, evidence))));
        }
        Some(Err(format!("{file} is about another ADR, {owner}")))
    }

    fn orphans(&self) -> &[(String, Vec<Subject>)] {
        self.orphans.get_or_init(|| {
            let is_evidence = |file: &str| {
                self.log_folders.iter().any(|folder| file.starts_with(folder))
                    && (file.ends_with(RECORD_SUFFIX) || file.ends_with(WAIVER_SUFFIX))
                    && !file.ends_with(EDITORIAL_SUFFIX)
            };
            let files = self.tree.files.keys().filter(|file| is_evidence(file));
            let named = files
                .filter_map(|file| Some((file.to_string(), subjects_named(&self.tree.read(file).ok()??))));
            named
                .filter(|(_, subjects)| {
                    subjects.iter().all(|it| !self.tree.files.contains_key(it.name.as_str()))
                })
                .collect()
        })
    }

    /// The ADR's record, if it is sound and from a trusted key.
    pub fn record(&self, adr: &Adr, before: Option<&Adr>) -> Option<Result<Replayed, String>> {
        let verify =
            |file: &[u8]| Record::<Debate>::verify(file, self.policy).map(|it| (it.state.subjects(), it));
        let found = self.find(adr, before, RECORD_SUFFIX, &verify)?;
        Some(found.map(|(file, Record { journal, state, key })| Replayed {
            file,
            journal,
            key,
            debate: state,
        }))
    }

    /// What the record alone says of the ADR's text.
    pub fn by_record(&self, adr: &Adr, record: Option<&Result<Replayed, String>>) -> Judgement {
        let path = &adr.doc.path;
        let review = Command::new("review").arg(path);
        let Replayed { file, key, debate, .. } = match record {
            Some(Ok(replayed)) => replayed,
            Some(Err(why)) => return Judgement::new(path, State::Invalid, why).cleared_by(review),
            None => {
                return Judgement::new(path, State::Unreviewed, "it has no record of a review")
                    .cleared_by(review);
            }
        };
        let judged = |state, reason: &str, flag: &str| Judgement {
            assurance: Some(debate.assurance()),
            key: Some(key.clone()),
            next: (state != State::Reviewed).then(|| review.clone().with(flag)),
            ..Judgement::new(path, state, reason)
        };
        let is_unapplied = !debate.covers(&adr.digest) && adr.digest == debate.written;
        if !debate.covers(&adr.digest) && !is_unapplied {
            let diff = unified_diff(
                &reviewed_text(debate, adr),
                &Masker::for_text(&adr.doc.text).mask(&adr.doc.text),
            );
            return Judgement {
                diff: Some(diff),
                ..judged(State::Stale, "it has changed since its review", "")
            };
        }
        if let Some(objection) = self.policy.objection_to(debate.reviewers.iter().map(|(_, it)| it)) {
            return judged(State::Invalid, &objection, "--restart");
        }
        let minimum = self.policy.min_assurance;
        match (debate.outcome(&adr.digest, minimum), debate.standing()) {
            (Outcome::Pass, Standing::Consensus) => judged(
                State::Reviewed,
                &format!("{} reviewers agree ({file})", in_words(debate.seats().len())),
                "",
            ),
            (Outcome::Pass, _) => {
                judged(State::Reviewed, &format!("the rules pass it, which policy accepts ({file})"), "")
            }
            (Outcome::Fail, Standing::ConcludedWithoutConsensus) => Judgement {
                needs_author: true,
                blockers: blockers(debate, adr),
                ..judged(State::Blocked, "its debate concluded without consensus", "--restart")
            },
            (Outcome::Fail, standing) => Judgement {
                needs_author: standing == Standing::AwaitingAuthor,
                blockers: blockers(debate, adr),
                ..judged(State::Blocked, &what_stands(debate), "")
            },
            (_, Standing::Consensus) if is_unapplied => {
                judged(State::InProgress, "the agreed edits are not in the file", "")
            }
            (_, Standing::Consensus) => {
                let reason = format!(
                    "its review has the assurance `{}`, and policy asks for `{minimum}`",
                    debate.assurance()
                );
                judged(State::Unreviewed, &reason, "--restart")
            }
            _ if !debate.has_sat() && debate.failures.is_empty() && debate.referral.is_none() => {
                let who = if debate.quick.is_some() { "a quick review has" } else { "the rules have" };
                judged(State::Unreviewed, &format!("only {who} seen it"), "")
            }
            _ => Judgement {
                has_failed_seat: !debate.failures.is_empty(),
                ..judged(State::InProgress, "its debate awaits answers", "")
            },
        }
    }

    pub fn waiver(&self, adr: &Adr, before: Option<&Adr>) -> Found<Signed<Waiver>> {
        self.find(adr, before, WAIVER_SUFFIX, &|file| WAIVERS.open(file).map(|it| (it.subjects.clone(), it)))
    }

    /// What a waiver says of the ADR's text, or of its deletion. `None` if there is none.
    pub fn by_waiver(&self, adr: &Adr, before: Option<&Adr>, deletion: bool) -> Option<Judgement> {
        let path = &adr.doc.path;
        let signed = match self.waiver(adr, before)? {
            Ok((_, signed)) => signed,
            Err(why) => return Some(Judgement::new(path, State::Invalid, why)),
        };
        let is_about = |adr: &Adr| signed.subjects.iter().any(|subject| subject.digest == adr.digest);
        let Waiver { by, why, .. } = &signed.predicate;
        let judgement = if signed.predicate.deletion != Some(deletion) {
            return None;
        } else if !is_about(adr) {
            let masker =
                Masker::for_text(&format!("{}\n{}", adr.doc.text, before.map_or("", |it| &it.doc.text)));
            let diff = before
                .filter(|it| is_about(it))
                .map(|it| unified_diff(&masker.mask(&it.doc.text), &masker.mask(&adr.doc.text)));
            Judgement { diff, ..Judgement::new(path, State::Stale, "it has changed since it was waived") }
        } else if let Some(objection) = self.policy.objection_to_waiver(&signed.key) {
            Judgement::new(path, State::Invalid, format!("it has a waiver, but {objection}"))
        } else {
            Judgement::new(path, State::Waived, format!("by {by}: {why}"))
        };
        Some(Judgement { key: Some(signed.key.clone()), ..judgement })
    }
}

impl Replayed {
    /// The text under debate, if it has nothing masked and so is the very text that was signed for.
    pub fn text(&self, path: &str) -> Option<Adr> {
        (content_digest(&self.debate.text) == self.debate.digest).then(|| Adr::new(path, &self.debate.text))
    }

    /// That text, and the same with its status set if consensus allowed that.
    pub fn texts(&self, path: &str) -> impl Iterator<Item = Adr> {
        let accepted =
            crate::adr::review::as_accepted(path, &self.debate.text).map(|text| Adr::new(path, &text));
        self.text(path)
            .into_iter()
            .chain(accepted.filter(|it| self.debate.accepted.as_ref() == Some(&it.digest)))
    }
}

/// So that a status which consensus allowed does not show as a change.
fn reviewed_text(debate: &Debate, adr: &Adr) -> String {
    let is_accepted = debate.accepted.is_some() && adr.doc.status() != Some(crate::adr::Status::Proposed);
    let accepted =
        is_accepted.then(|| crate::adr::review::as_accepted(&adr.doc.path, &debate.text)).flatten();
    accepted.unwrap_or_else(|| debate.text.clone())
}

fn blockers(debate: &Debate, adr: &Adr) -> Vec<Blocker> {
    let text = &adr.doc.text;
    let blocker = |finding: &Concern| {
        let claim = finding.lead()?;
        let before = locate(text, &claim.quote).first().and_then(|span| text.get(..span.start));
        let line = claim.line.or(before.map(|it| it.matches('\n').count() + 1)).unwrap_or(1);
        let (name, message) = (finding.id.clone(), claim.title.clone());
        Some(Blocker { priority: claim.priority, name, message, place: Some((adr.doc.path.clone(), line)) })
    };
    let mut blockers: Vec<_> = debate.worklist().into_iter().filter_map(blocker).collect();
    blockers.sort_by_key(|it| it.priority);
    blockers
}

fn what_stands(debate: &Debate) -> String {
    let worklist = debate.worklist();
    let Some((finding, claim)) =
        worklist.iter().filter_map(|it| Some((it, it.lead()?))).min_by_key(|(_, it)| it.priority)
    else {
        return if debate.is_split() { "its review recommends a split" } else { "a reviewer blocks it" }
            .into();
    };
    let others =
        if worklist.len() > 1 { format!(" (and {} more)", worklist.len() - 1) } else { String::new() };
    format!("{} {} stands: {}{others}", claim.priority, finding.id, claim.title)
}
