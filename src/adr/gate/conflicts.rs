//! Two ADRs that cannot both stand: they share a number, or one supersedes the other and both are accepted.
//! No review of one text shows this, as either may come later or from another branch.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use super::changes::{Adr, Candidates, Change};
use super::judge::Judge;
use super::life_cycle::{citations, predecessors};
use crate::adr::rules::{self, Serial};
use crate::adr::{self, Document, Place, Status, debate};
use crate::base::shell_word;
use crate::base::tree::{Scope, merge_base};
use crate::engine::Command;
use crate::engine::gate::{Judgement, State};

const DUPLICATE: &str = "duplicate-number";
const ONE_SIDED: &str = "one-sided-supersession";
/// Words by which an accepted ADR says how much of it a later one has taken over.
const ACKNOWLEDGEMENTS: [&str; 7] = ["supersed", "superced", "amend", "part", "replac", "updat", "extend"];
/// Words by which the later one says that it leaves the rest standing.
const LIMITS: [&str; 3] = ["amends", "partial", "partly"];

/// For a supersession, `one` is the successor.
struct Conflict<'a> {
    rule: &'static str,
    one: &'a Adr,
    other: &'a Adr,
    /// Where `one` gives rise to it.
    span: std::ops::Range<usize>,
}

impl Judge<'_> {
    /// The conflicts that the change brings in, each under the path of a changed ADR.
    pub fn conflicts(&self, before: &Candidates) -> Result<BTreeMap<String, Judgement>> {
        let sides = self.changes.iter().filter_map(Change::sides);
        let changed: HashMap<_, _> = (sides.filter(|(before, after)| may_bring_conflict(*before, after)))
            .map(|(before, after)| (after.doc.path.as_str(), before))
            .collect();
        if self.changes.iter().all(|change| {
            change.sides().is_none_or(|(before, after)| {
                !changed.contains_key(after.doc.path.as_str())
                    || (before.is_none() && self.is_next_in_series(after))
            })
        }) {
            return Ok(BTreeMap::new());
        }
        let merged = self.merged_with_base()?;
        let all = merged.as_deref().unwrap_or(self.all());
        let mut conflicts = conflicts_among(all);
        conflicts
            .retain(|it| [it.one, it.other].iter().any(|adr| changed.contains_key(adr.doc.path.as_str())));
        if conflicts.is_empty() {
            return Ok(BTreeMap::new());
        }

        let earlier: Vec<_> = before.adrs().collect();
        let old = conflicts_among(&earlier);
        let was = |adr: &'_ Adr| {
            changed.get(adr.doc.path.as_str()).copied().flatten().unwrap_or(adr).doc.path.clone()
        };
        conflicts.retain(|it| {
            let pair = BTreeSet::from([was(it.one), was(it.other)]);
            let is_this = |old: &Conflict| {
                old.rule == it.rule && [old.one, old.other].iter().all(|adr| pair.contains(&adr.doc.path))
            };
            let is_theirs = |adr: &Adr| {
                self.being_merged(&adr.doc.path).flatten().is_some_and(|it| it.digest == adr.digest)
            };
            !(old.iter().any(is_this) || self.is_excused(it) || (is_theirs(it.one) && is_theirs(it.other)))
        });

        let mut judgements = BTreeMap::new();
        let mut renumbered = 0;
        for conflict in conflicts {
            let is_changed = |adr: &Adr| changed.contains_key(adr.doc.path.as_str());
            let (one, other) = (conflict.one, conflict.other);
            let (path, judgement) = if conflict.rule == ONE_SIDED {
                let path = &if is_changed(one) { one } else { other }.doc.path;
                (path, self.still_accepted(path, &one.doc.path, &other.doc.path))
            } else {
                let is_merging = self.being_merged(&one.doc.path).is_some();
                let is_newer = if is_changed(one) == is_changed(other) || is_merging {
                    self.added_at(one) > self.added_at(other)
                } else {
                    is_changed(one)
                };
                let (newer, older) = if is_newer { (one, other) } else { (other, one) };
                let path = &if is_changed(newer) { newer } else { older }.doc.path;
                renumbered += u64::from(!judgements.contains_key(path));
                (path, self.number_taken(path, &newer.doc, &older.doc, all, renumbered))
            };
            judgements.entry(path.clone()).or_insert(judgement);
        }
        Ok(judgements)
    }

    /// The usual new ADR, which replaces none and has the highest number. The names of the others show that.
    fn is_next_in_series(&self, new: &Adr) -> bool {
        let Some(serial) = Serial::of(&new.doc) else { return false };
        let is_earlier = |path: &str| match adr::number(path) {
            Some(number) => number < serial.number,
            None => self.candidates.adr(path).is_none_or(|adr| adr.doc.number < Some(serial.number)),
        };
        let mut beside = self.candidates.tree.below(serial.folder).map(|path| &**path);
        new.doc.supersedes.is_empty()
            && self.branch_base().is_none()
            && beside
                .all(|path| path == new.doc.path || is_earlier(path) || self.candidates.place(path).is_none())
    }

    /// By the trusted configuration, by a comment in the ADR, or by the ruling of a debate.
    fn is_excused(&self, conflict: &Conflict) -> bool {
        let Some(rule) = rules::all().find(|rule| rule.name == conflict.rule) else { return false };
        let excuses = |adr: &Adr, span, named: &str| {
            let is_overruled = |claim: &debate::Claim| {
                claim.rule.as_deref() == Some(rule.name)
                    && claim.title.contains(named)
                    && claim.raised_as.is_serious()
                    && claim.state != debate::State::Resolved
                    && !(claim.is_open() && claim.priority.is_serious())
            };
            let record = self.evidence.record(adr, None).and_then(Result::ok);
            !self.trusted.rules.priority(rule, &adr.doc.path).is_some_and(|it| it.is_serious())
                || rules::is_silenced(&adr.doc, rule, span)
                || record
                    .is_some_and(|it| it.debate.findings.iter().flat_map(|it| &it.claims).any(is_overruled))
        };
        let Conflict { one, other, span, .. } = conflict;
        if conflict.rule == ONE_SIDED {
            return excuses(one, span, "");
        }
        excuses(one, span, &other.doc.path) || excuses(other, &number_span(&other.doc), &one.doc.path)
    }

    fn still_accepted(&self, path: &str, successor: &str, predecessor: &str) -> Judgement {
        let reason = format!(
            "{successor} supersedes {predecessor}, yet both are accepted. Mark the older one superseded, or take \
             that claim out of the newer one"
        );
        let old = shell_word(predecessor);
        let mark = format!("assize supersede {old} --by {}", shell_word(successor));
        let next = match self.scope {
            Scope::Staged => format!("{mark} && git add {old}"),
            Scope::Branch(_) => format!("{mark} && git commit -m 'Mark an ADR superseded' {old}"),
            _ => mark,
        };
        Judgement::new(path, State::Blocked, reason).cleared_by(Command::Shell(next))
    }

    /// `ahead` says which of the free numbers to propose, from 1.
    fn number_taken(
        &self,
        path: &str,
        newer: &Document,
        older: &Document,
        all: &[Adr],
        ahead: u64,
    ) -> Judgement {
        let serial = Serial::of(newer);
        let in_series = all.iter().filter_map(|adr| Serial::of(&adr.doc));
        let in_series = in_series.filter(|it| serial.as_ref().is_some_and(|own| own.counts_with(it)));
        let free = in_series.map(|it| it.number).max().unwrap_or_default().saturating_add(ahead);
        let is_here = self.evidence.tree.files.contains_key(older.path.as_str());
        let place =
            self.branch_base().filter(|_| !is_here).map(|base| format!(" on {base}")).unwrap_or_default();
        let reason = format!(
            "number {} is used by both {}{place} and {}. Give the newer one {free}, also in its title and \
             wherever it is cited",
            newer.number.unwrap_or_default(),
            older.path,
            newer.path
        );
        let (from, to) = Serial::renumbering(newer, free);
        let (from, to) = (shell_word(from), shell_word(&to));
        let next = match self.scope {
            Scope::Staged => format!("git mv {from} {to}"),
            Scope::Branch(_) => format!("git mv {from} {to} && git commit -m 'Renumber an ADR' {from} {to}"),
            _ => format!("mv {from} {to}"),
        };
        Judgement::new(path, State::Blocked, reason).cleared_by(Command::Shell(next))
    }

    /// When it was first committed. One that never was is the newest.
    fn added_at(&self, adr: &Adr) -> u64 {
        let log = ["rev-list", "--timestamp", "--ignore-missing", "HEAD", "MERGE_HEAD", "--", &adr.doc.path];
        let log = self.repo.git(log).unwrap_or_default();
        log.lines().filter_map(|line| line.split(' ').next()?.parse().ok()).min().unwrap_or(u64::MAX)
    }

    /// The ADRs as a merge would leave them, if the base has gained or lost any since the branch began.
    fn merged_with_base(&self) -> Result<Option<Vec<Adr>>> {
        let Some(base) = self.branch_base() else { return Ok(None) };
        let fork = merge_base(self.repo, base)?;
        let paths =
            self.repo.git(["diff-tree", "-r", "-z", "--name-only", "--end-of-options", &fork, base])?;
        let file = |tree: &crate::base::Tree, path: &str| tree.files.get(path).cloned();
        let is_untouched = |path: &&str| file(self.earlier.tree, path) == file(self.evidence.tree, path);
        let series: Vec<_> = self.all().iter().filter_map(|adr| Serial::of(&adr.doc)).collect();
        let is_adr = |path: &&str| {
            let is_in_series = |new: Serial| series.iter().any(|it| it.counts_with(&new));
            self.candidates.adr(path).is_some()
                || (adr::may_be_adr(path, Place::Dedicated)
                    && Serial::of(&Document::parse(path, "")).is_some_and(is_in_series))
        };
        let theirs: BTreeSet<_> = paths.split_terminator('\0').filter(is_untouched).filter(is_adr).collect();
        let ours = self.all().iter().filter(|adr| !theirs.contains(adr.doc.path.as_str())).cloned();
        Ok((!theirs.is_empty())
            .then(|| ours.chain(theirs.iter().filter_map(|path| self.at(base, path))).collect()))
    }
}

/// An edit to the body alone brings none, so the other ADRs need not be read.
fn may_bring_conflict(before: Option<&Adr>, after: &Adr) -> bool {
    let standing = |doc: &Document| {
        let claims: Vec<_> = doc.supersedes.iter().map(|it| it.value.clone()).collect();
        (doc.path.clone(), doc.number, doc.status(), claims, doc.superseded_by.len(), doc.mentions.len())
    };
    before.is_none_or(|before| standing(&before.doc) != standing(&after.doc))
}

pub fn still_accepted_predecessors<'a>(successor: &Adr, all: &'a [Adr]) -> Vec<&'a str> {
    let own = conflicts_among(all)
        .into_iter()
        .filter(|it| it.rule == ONE_SIDED && it.one.doc.path == successor.doc.path);
    own.map(|it| it.other.doc.path.as_str()).collect()
}

fn conflicts_among<'a>(all: &'a [Adr]) -> Vec<Conflict<'a>> {
    let mut conflicts = Vec::new();
    let mut holders: HashMap<Serial, Vec<&Adr>> = HashMap::new();
    // Some teams number every draft 0 until it is accepted.
    for other in all.iter().filter(|it| (it.doc.number, it.doc.status()) != (Some(0), Some(Status::Proposed)))
    {
        let Some(serial) = Serial::of(&other.doc) else { continue };
        let holders = holders.entry(serial).or_default();
        let clash = |one: &&'a Adr| Conflict { rule: DUPLICATE, one, other, span: number_span(&one.doc) };
        conflicts.extend(holders.iter().map(clash));
        holders.push(other);
    }
    let is_accepted = |adr: &Adr| adr.doc.status() == Some(Status::Accepted);
    for one in all.iter().filter(|adr| is_accepted(adr)) {
        for (other, span) in predecessors(&one.doc, all) {
            if is_accepted(other)
                && !cites_with(&other.doc, &one.doc, &ACKNOWLEDGEMENTS, all)
                && !cites_with(&one.doc, &other.doc, &LIMITS, all)
            {
                conflicts.push(Conflict { rule: ONE_SIDED, one, other, span });
            }
        }
    }
    conflicts
}

fn number_span(doc: &Document) -> std::ops::Range<usize> {
    doc.title_number.as_ref().map_or(0..0, |number| number.span.clone())
}

/// Whether a line of `from` that cites `to` has a word which begins with one of `stems`.
fn cites_with(from: &Document, to: &Document, stems: &[&str], all: &[Adr]) -> bool {
    citations(from, to, all).into_iter().any(|span| {
        let start = from.text.get(..span.start).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1);
        let line = from.text[start..].lines().next().unwrap_or_default().to_lowercase();
        let mut words = line.split(|c: char| !c.is_alphabetic());
        words.any(|word| stems.iter().any(|stem| word.starts_with(stem)))
    })
}
