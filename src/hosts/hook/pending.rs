//! Asks the gate about what the agent has changed, and words its answer for the agent.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::fs;

use anyhow::Result;

use super::conversation::{Claim, Conversation};
use super::inventory;
use super::layout::Layout;
use crate::adr::include::Revision;
use crate::adr::{Place, may_be_adr};
use crate::base::tree::Scope;
use crate::base::{Digest, Repo, Source, content_digest, one_line};
use crate::commands::gate;
use crate::engine::delegation;
use crate::engine::gate::{Judgement, State};
use crate::engine::local::LOCAL_FOLDER;
use crate::hosts::Host;
use crate::page::site::{self, At};

/// Hosts cut a hook's message at a few thousand characters.
const MAX_LISTED: usize = 8;
const MAX_REASON_CHARS: usize = 300;

/// The claimed ADRs, and the site, that do not pass the gate.
pub struct Pending<'a> {
    repo: &'a Repo,
    pub stopped: Vec<Judgement>,
}

impl<'a> Pending<'a> {
    /// Also drops the claims that need nothing more.
    pub fn settle(repo: &'a Repo, layout: &Layout, conversation: &mut Conversation) -> Result<Self> {
        if conversation.claims.is_empty() {
            return Ok(Self { repo, stopped: Vec::new() });
        }
        let mut by_start: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let recent = recently_committed(repo, conversation);
        let (includes, site) = (inventory::includes(repo), layout.site());
        for (path, claim) in &conversation.claims {
            let start = match site.as_ref().filter(|(name, _)| name == path) {
                Some((_, sources)) => {
                    let files: Vec<_> = recent
                        .iter()
                        .map(String::as_str)
                        .filter(|it| !it.is_empty() && sources.has(it))
                        .collect();
                    start_of(repo, &files, claim, |commit| sources.digest(repo, At::Revision(commit)).ok())
                }
                None => {
                    let files = includes.get(path).into_iter().flatten().chain([path]);
                    let files: Vec<_> = files.filter(|it| recent.contains(*it)).map(String::as_str).collect();
                    start_of(repo, &files, claim, |commit| {
                        let source = Source::decode(repo.file_at(commit, path)?).ok()?;
                        Some(content_digest(source.with_includes(path, &Revision::new(repo, commit)).text()))
                    })
                }
            };
            by_start.entry(start).or_default().push(path.clone());
        }
        let mut stopped = Vec::new();
        let has_stash = repo.git(["rev-parse", "-q", "--verify", "refs/stash"]).is_ok();
        for (start, paths) in by_start {
            let verdict = gate::run(repo, &start.map_or(Scope::WorkingTree, Scope::Since))?;
            let mut judged: BTreeMap<_, _> =
                verdict.records.into_iter().map(|it| (it.path.clone(), it)).collect();
            for path in paths {
                match judged.remove(&path) {
                    Some(judgement) if !judgement.passes() => stopped.push(judgement),
                    judgement => {
                        let found = conversation.claims.remove(&path).and_then(|claim| claim.found);
                        conversation
                            .stashed
                            .extend(found.filter(|_| has_stash && judgement.is_none()).map(|it| (path, it)));
                    }
                }
            }
        }
        Ok(Self { repo, stopped })
    }

    /// A plural for them all.
    pub fn what(&self) -> &'static str {
        match self.stopped.iter().filter(|it| it.subject == site::gate::SUBJECT).count() {
            0 => "ADRs",
            _ if self.stopped.len() == 1 => "pages",
            _ => "ADRs and pages",
        }
    }

    /// Whether the agent can do nothing for any of them until a person has acted.
    pub fn need_a_person(&self) -> bool {
        self.stopped.iter().all(|it| self.needs_a_person(it))
    }

    /// Whether each has assignments out, or else needs a person.
    pub fn are_under_way(&self) -> bool {
        self.stopped.iter().all(|it| self.is_delegated(it) || self.needs_a_person(it))
    }

    fn needs_a_person(&self, it: &Judgement) -> bool {
        it.needs_author || (it.has_failed_seat && !self.is_delegated(it))
    }

    fn is_delegated(&self, it: &Judgement) -> bool {
        match it.subject {
            site::gate::SUBJECT => delegation::is_posted_in(self.repo.root(), site::RUN_FOLDER),
            _ => it.state != State::Stale && delegation::is_posted(self.repo.root(), &it.path),
        }
    }

    /// Changes with each ADR's state, and with each answer that a journal receives.
    pub fn progress(&self) -> Digest {
        let files = fs::read_dir(self.repo.root().join(LOCAL_FOLDER)).into_iter().flatten().flatten();
        let journals = files.filter(|file| file.path().extension().is_some_and(|it| it == "jsonl"));
        let bytes = journals.filter_map(|file| Some(file.metadata().ok()?.len())).fold(0, u64::wrapping_add);
        let states: Vec<_> = self.stopped.iter().map(|it| (&it.path, it.state)).collect();
        Digest::of(format!("{bytes} {states:?}"))
    }

    /// A line for each ADR, with why it does not pass.
    pub fn list(&self) -> String {
        self.lines(|_| String::new())
    }

    /// The same, with what the agent should do about each.
    pub fn instructions(&self, host: &'static Host) -> String {
        let lines = self.lines(|it| match &it.next {
            _ if self.needs_a_person(it) => " This needs the user: stop, and tell them what stands.".into(),
            _ if self.is_delegated(it) => " Run `assize seat list` and do what it says.".into(),
            Some(next) if next.is("waive") => " Only the user can waive it.".into(),
            Some(next) => format!(" Run `{next}` and do what it says."),
            None => String::new(),
        });
        lines + host.advice
    }

    fn lines(&self, next: impl Fn(&Judgement) -> String) -> String {
        let mut text = String::new();
        for it in self.stopped.iter().take(MAX_LISTED) {
            let reason: String = one_line(&it.reason).chars().take(MAX_REASON_CHARS).collect();
            let path = one_line(&self.repo.root().join(&it.path).to_string_lossy());
            let _ = write!(text, "\n- {path}: {reason}.{}", next(it));
        }
        if self.stopped.len() > MAX_LISTED {
            let _ = write!(text, "\n- {} more, which `assize gate` lists.", self.stopped.len() - MAX_LISTED);
        }
        text
    }
}

/// Marks the documents in the latest stash as someone else's, unless the agent wrote them.
pub fn note_stashed_drafts(repo: &Repo, conversation: &mut Conversation) {
    let names = repo
        .git(["stash", "show", "--include-untracked", "--name-only", "--no-renames", "-z"])
        .unwrap_or_default();
    for path in names.split_terminator('\0').filter(|path| may_be_adr(path, Place::Dedicated)) {
        // Untracked files are in a stash's third parent.
        let bytes = repo.file_at("refs/stash", path).or_else(|| repo.file_at("refs/stash^3", path));
        let source = bytes.and_then(|bytes| Source::decode(bytes).ok());
        let text = source
            .map(|it| content_digest(it.with_includes(path, &Revision::new(repo, "refs/stash")).text()));
        conversation
            .stashed
            .extend(text.filter(|text| !conversation.written.contains(text)).map(|it| (path.to_owned(), it)));
    }
}

/// One question to git, so that a checkout that changes many ADRs does not cost one for each.
fn recently_committed(repo: &Repo, conversation: &Conversation) -> BTreeSet<String> {
    let since = conversation.claims.values().map(|claim| claim.since).min().unwrap_or_default();
    let args = [
        "log",
        "-z",
        "--format=",
        "--name-only",
        "--no-renames",
        "--no-show-signature",
        &format!("--max-age={since}"),
    ];
    let names = repo.git(args).unwrap_or_default();
    names.split('\0').map(|name| name.trim_matches('\n').to_owned()).collect()
}

/// Where to judge an ADR from if the agent's change has been committed, and so is no change against `HEAD`.
/// Commits that a checkout, a pull, a rebase or a cherry-pick brings were authored before the claim.
fn start_of(
    repo: &Repo,
    files: &[&str],
    claim: &Claim,
    text_at: impl Fn(&str) -> Option<Digest>,
) -> Option<String> {
    let git = |args: &[&str]| repo.git(args).ok();
    files.first()?;
    let since = format!("--max-age={}", claim.since);
    let commits = git(&[&["log", "--no-show-signature", "--format=%H %at", &since, "--"], files].concat())?;
    let dated = commits.lines().filter_map(|line| line.split_once(' '));
    let own = dated
        .filter(|(_, authored)| authored.parse().is_ok_and(|at: i64| at >= claim.since))
        .map(|(commit, _)| commit);
    let first = own.take_while(|commit| text_at(commit) != claim.found).last()?;
    git(&["rev-parse", "-q", "--verify", &format!("{first}^")])
        .or_else(|| git(&["hash-object", "-t", "tree", "--stdin"]))
}
