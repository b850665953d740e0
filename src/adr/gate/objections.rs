//! What is wrong with evidence that passes on its own, in the light of the history and the trusted rules.

use std::cell::OnceCell;
use std::collections::HashSet;

use anyhow::{Result, anyhow};

use super::changes::{Adr, Candidates, Change};
use super::evidence::Replayed;
use super::judge::Judge;
use crate::adr::review::dropped::{dead_ends, dropped_blocks, is_same_block};
use crate::adr::review::retirement::{Retirement, is_retired_among, paths_in};
use crate::adr::review::unheard::{Standard, configurations_since};
use crate::adr::review::{Artifacts, Earlier, Heir, History, RECORD_SUFFIX};
use crate::adr::{AdrConfig, rules};
use crate::base::Repo;
use crate::base::tree::Scope;
use crate::engine::Command;
use crate::engine::gate::{Judgement, State};

/// What the objections need beyond the change. Each part is read once, and only for an ADR that would pass.
#[derive(Default)]
pub struct Past {
    history: OnceCell<Result<History>>,
    /// The debates, present and past, whose ADR is no longer at its path.
    orphans: OnceCell<Vec<Earlier>>,
    configurations: OnceCell<Result<Vec<AdrConfig>>>,
}

/// The ADRs that a branch retired and brought back, which its last commit alone does not show.
pub fn revived_on_branch(
    repo: &Repo,
    base: &str,
    now: &Candidates,
    changes: &[Change],
) -> Result<Vec<Change>> {
    let history = History::new(repo, now.tree.objects())?;
    let versions = history.since(base)?;
    let mut touched: HashSet<_> = versions.iter().map(|it| it.path.as_str()).collect();
    for (_, after) in changes.iter().filter_map(Change::sides) {
        touched.remove(after.doc.path.as_str());
    }
    let unchanged = now.paths().filter(|path| touched.contains(path));
    let revived = unchanged.filter(|path| is_retired_among(&versions, path, &history));
    let revived = revived.filter_map(|path| now.adr(path)).filter(|adr| !adr.doc.is_retired());
    Ok(revived.map(|after| Change::Written { before: Some(after.clone()), after }).collect())
}

impl<'a> Judge<'a> {
    pub(super) fn objection(
        &self,
        before: Option<&Adr>,
        after: &Adr,
        record: &Replayed,
    ) -> Option<Judgement> {
        let path = &after.doc.path;
        (self.dropped_block(after, Some(record)).transpose())
            .or_else(|| self.empty_seat(after, record).map(Ok))
            .or_else(|| self.unreviewed_foundation(before, after, record).map(Ok))
            .or_else(|| self.unheard_finding(after, record).transpose())
            .map(|objection| objection.unwrap_or_else(|error| unverifiable(path, &error)))
    }

    /// The objection to a record from before the ADR was retired.
    pub(super) fn outlived_record(
        &self,
        before: Option<&Adr>,
        after: &Adr,
        record: &Replayed,
    ) -> Option<Judgement> {
        let (path, journal) = (&after.doc.path, &record.journal);
        let next = review(path, None).with("--restart");
        let objection =
            self.outlived(before, after, paths_in(journal), "review", |it| it.came_after(journal));
        objection.map(|it| if it.next.is_none() { it.cleared_by(next) } else { it })
    }

    /// The same for a waiver.
    pub(super) fn outlived_waiver(&self, before: Option<&Adr>, after: &Adr) -> Option<Judgement> {
        let waiver = self.evidence.waiver(after, before)?.ok()?.1;
        let paths = waiver.subjects.iter().map(|subject| subject.name.as_str());
        self.outlived(before, after, paths, "waiver", |retirement| {
            (retirement.evidence.iter().filter_map(|file| super::waiver::WAIVERS.open(file).ok()))
                .any(|it| it.predicate == waiver.predicate && it.subjects == waiver.subjects)
        })
    }

    fn outlived<'b>(
        &self,
        before: Option<&'b Adr>,
        after: &Adr,
        paths: impl Iterator<Item = &'b str>,
        evidence: &str,
        is_older: impl Fn(&Retirement) -> bool,
    ) -> Option<Judgement> {
        let former: Vec<_> = paths.chain(before.map(|it| it.doc.path.as_str())).collect();
        let status = match self.history().and_then(|it| Retirement::undone_by(&after.doc, &former, it)) {
            Ok(retirement) => retirement.filter(is_older)?.status.name(),
            Err(error) => return Some(unverifiable(&after.doc.path, &error)),
        };
        let reason = format!("it was marked {status} after its {evidence}, which cannot bring it back");
        Some(Judgement::new(&after.doc.path, State::Unreviewed, reason))
    }

    fn history(&self) -> Result<&History> {
        let history = self.past.history.get_or_init(|| {
            let sides = self.changes.iter().filter_map(Change::sides);
            let adrs = sides.flat_map(|(before, after)| before.into_iter().chain([after]));
            let paths: Vec<_> = adrs.map(|adr| adr.doc.path.as_str()).collect();
            History::new(self.repo, self.evidence.tree.objects())?.load(
                self.branch_base(),
                self.evidence.log_folders,
                &paths,
            )
        });
        history.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    /// A seat that the team has added must have sat. History is not held to that.
    fn empty_seat(&self, after: &Adr, record: &Replayed) -> Option<Judgement> {
        let (path, debate) = (&after.doc.path, &record.debate);
        let mut seats =
            self.trusted.review.seats.keys().filter(|_| *self.scope != Scope::All && debate.has_sat());
        let reason =
            format!("its review lacks the seat {}", seats.find(|seat| debate.position(**seat).is_none())?);
        Some(Judgement::new(path, State::Unreviewed, reason).cleared_by(review(path, self.start())))
    }

    pub(super) fn dropped_block(&self, after: &Adr, record: Option<&Replayed>) -> Result<Option<Judgement>> {
        let (journal, checks) = record.map_or((&[][..], &[][..]), |it| (&it.journal, &it.debate.checks));
        let (path, history) = (&after.doc.path, self.history()?);
        let own_name = Artifacts::stem("", path);
        let own = self.debates_named(history, |name| name == own_name);
        let orphans = self.past.orphans.get_or_init(|| {
            let taken: HashSet<_> = self.candidates.paths().map(|path| Artifacts::stem("", path)).collect();
            self.debates_named(history, |name| !taken.contains(name))
        });
        let is_free = |it: &&Earlier| {
            it.debate.path == *path || !self.evidence.tree.files.contains_key(it.debate.path.as_str())
        };
        let known: Vec<_> = own.iter().chain(orphans).filter(is_free).collect();
        let heir = OnceCell::new();
        let heir = || {
            heir.get_or_init(|| Heir::new(self.repo.root(), &after.doc, self.all().iter().map(|it| &it.doc)))
        };
        let dropped = dead_ends(journal, &known).into_iter().find_map(|earlier| {
            let mut blocks = dropped_blocks([earlier], &after.doc).into_iter();
            let block = blocks.find(|block| !checks.iter().any(|it| is_same_block(it, block)))?;
            heir().claim_to(earlier).map(|_| block)
        });
        Ok(dropped.map(|block| {
            let reason = format!(
                "{} leaves out an earlier debate that blocked it, on a {} that still stands: {}",
                record.map_or("its review", |it| &it.file),
                block.priority,
                block.message
            );
            let has_moved_on =
                |base: &&str| self.repo.git(["merge-base", "--is-ancestor", base, "HEAD"]).is_err();
            Judgement::new(path, State::Invalid, reason)
                .cleared_by(review(path, self.branch_base().filter(has_moved_on)))
        }))
    }

    /// The trusted records, committed at any time or part of the change, whose name is wanted.
    fn debates_named(&self, history: &History, is_wanted: impl Fn(&str) -> bool) -> Vec<Earlier> {
        let (tree, policy) = (self.evidence.tree, self.evidence.policy);
        let is_wanted = |file: &str| Artifacts::name_in(file, RECORD_SUFFIX).is_some_and(&is_wanted);
        let committed = history.evidence().filter(|it| is_wanted(&it.path));
        let committed = committed.filter_map(|it| Some((it.path.as_str(), history.read(it)?)));
        let present =
            self.evidence.log_folders.iter().flat_map(|folder| tree.below(folder)).map(|file| &**file);
        let present =
            present.filter(|file| is_wanted(file)).filter_map(|file| Some((file, tree.read(file).ok()??)));
        let open =
            |(file, bytes): (&str, Vec<u8>)| Earlier::from_record(file, &bytes, |key| policy.trusts(key));
        committed.chain(present).filter_map(open).collect()
    }

    /// An amendment counts only on top of a text that was settled.
    fn unreviewed_foundation(
        &self,
        before: Option<&Adr>,
        after: &Adr,
        record: &Replayed,
    ) -> Option<Judgement> {
        let path = &after.doc.path;
        let unreviewed = record.debate.rests_on.as_ref().filter(|_| *self.scope != Scope::All)?;
        let earlier = self.earlier.record(before.unwrap_or(after), None).and_then(Result::ok);
        let was_settled = before.is_some_and(|before| before.digest == *unreviewed)
            || earlier.is_some_and(|earlier| earlier.debate.rests_on.as_ref() == Some(unreviewed))
            || self.is_waived(&Adr { digest: unreviewed.clone(), ..after.clone() })
            || (record.debate.amends.iter().map(|text| Adr::new(path, text)))
                .any(|text| text.digest == *unreviewed && self.is_editorial_of(before, &text));
        (!was_settled).then(|| {
            let reason = "only an amendment to it was reviewed, and the text that it amends was not";
            Judgement::new(path, State::Unreviewed, reason)
                .cleared_by(with_base(review(path, None).with("--restart"), self.start()))
        })
    }

    fn unheard_finding(&self, after: &Adr, record: &Replayed) -> Result<Option<Judgement>> {
        let path = &after.doc.path;
        let on_branch = self.past.configurations.get_or_init(|| {
            self.branch_base().map_or(Ok(Vec::new()), |base| configurations_since(base, self.history()?))
        });
        let proposed = on_branch.as_ref().map_err(|error| anyhow!("{error:#}"))?;
        let is_untouched =
            *self.scope == Scope::All && self.at("HEAD", path).is_some_and(|it| it.digest == after.digest);
        let standard = Standard { repo: self.repo, trusted: self.trusted, proposed };
        let Some(finding) = standard.unheard(&record.debate, &after.doc, is_untouched) else {
            return Ok(None);
        };

        let rule = rules::all().find(|rule| rule.name == finding.rule);
        let is_still_loose = (AdrConfig::on_disk(self.repo).ok().zip(rule))
            .is_some_and(|(on_disk, rule)| on_disk.rules.is_looser(&self.trusted.rules, rule, path));
        let reason = format!(
            "its reviewers were never shown a {} of the rule {}: {}{}",
            finding.priority,
            finding.rule,
            finding.message,
            if is_still_loose {
                ". A change to the rules counts only once it is in the trusted assize.toml"
            } else {
                ""
            }
        );
        let has_commit = self.evidence.tree.object("HEAD")?.is_some();
        let base = self.start().or((is_still_loose && has_commit).then_some("HEAD"));
        Ok(Some(Judgement::new(path, State::Blocked, reason).cleared_by(review(path, base))))
    }

    pub(super) fn branch_base(&self) -> Option<&'a str> {
        if let Scope::Branch(base) = self.scope { Some(base) } else { None }
    }

    pub(super) fn with_start(&self, review: Command) -> Command {
        with_base(review, self.start())
    }

    /// Where the change starts from, if not from `HEAD`.
    fn start(&self) -> Option<&'a str> {
        if let Scope::Branch(start) | Scope::Since(start) = self.scope { Some(start) } else { None }
    }
}

fn review(path: &str, base: Option<&str>) -> Command {
    with_base(Command::new("review").arg(path), base)
}

fn with_base(command: Command, base: Option<&str>) -> Command {
    base.into_iter().fold(command, |command, base| command.with("--base").arg(base))
}

fn unverifiable(path: &str, error: &anyhow::Error) -> Judgement {
    Judgement::new(path, State::Invalid, format!("{error:#}")).cleared_by(Command::Shell("git fetch".into()))
}
