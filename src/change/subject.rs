//! A change as git has it, and the decisions that it is held against.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use super::decision::{Decision, binds};
use super::diff::{self, FileDiff, Version};
use super::event::Audit;
use crate::adr::{self, AdrConfig, Document};
use crate::base::patterns::Patterns;
use crate::base::tree::{Scope, merge_base};
use crate::base::{Digest, Masker, Repo, Tree};
use crate::engine::is_evidence;
use crate::engine::local::LOCAL_FOLDER;

#[derive(Default)]
pub struct Change {
    /// The commit that the decisions come from. Empty if there is none yet.
    pub base: String,
    pub files: Vec<FileDiff>,
    /// Of all those files' digests.
    pub digest: Digest,
    places: HashMap<Digest, usize>,
    /// The changed files that policy leaves out, each with its digest. One of them may make up for an omission.
    pub others: Vec<(String, Digest)>,
    pub decisions: Vec<Decision>,
    /// Why some files that may be decisions are not among those.
    pub unreadable: Vec<String>,
    /// The ADRs that the change edits without a review, whose new text does not count.
    pub unsettled: Vec<String>,
    /// Whether the base has any ADR, in force or not.
    pub has_adrs: bool,
    /// Whether anything differs at all, be it only an ADR.
    pub has_edits: bool,
    pub masker: Masker,
}

/// Whether a change to this file is held against the ADRs.
pub fn is_covered(config: &AdrConfig) -> impl Fn(&str) -> bool {
    let (named, patterns) = (&config.policy.change_paths, Patterns::new(&config.policy.change_paths));
    move |path| (named.is_empty() || patterns.matches(path)) && !is_own(config, path)
}

fn is_own(config: &AdrConfig, path: &str) -> bool {
    is_evidence(config.review.log_folder.as_str(), path)
        || std::path::Path::new(path).starts_with(LOCAL_FOLDER)
}

impl Change {
    pub fn new(files: Vec<FileDiff>, decisions: Vec<Decision>) -> Self {
        let digest = Digest::of(String::from_iter(files.iter().map(|it| it.digest.to_string())));
        let places = files.iter().map(|it| it.digest.clone()).zip(0..).collect();
        Self { files, digest, places, decisions, has_adrs: true, has_edits: true, ..Self::default() }
    }

    /// The later side of `scope`, since it parted from `base` if that is given. Also gives that side's files.
    pub fn load<'a>(
        repo: &'a Repo,
        scope: &Scope,
        base: Option<&str>,
        config: &AdrConfig,
    ) -> Result<(Self, Tree<'a>)> {
        ensure!(repo.is_git(), "this folder is not a git repository, so nothing has changed in it");
        let start = base.map_or_else(|| scope.start(repo), |base| merge_base(repo, base))?;
        let judged =
            adr::gate::run(repo, scope, Tree::since(repo, scope, &start)?, config, Ok(config.clone()))?;
        let (before, after) = Tree::since(repo, scope, &start)?;

        // The base's tip, so that a branch from an old commit escapes no later decision.
        let base = base.unwrap_or(if let Scope::Branch(base) = scope { base } else { &start });
        let tip = (base != start).then(|| before.at(base)).transpose()?;
        let (cleared, unsettled): (Vec<_>, Vec<_>) = judged.records.iter().partition(|it| it.passes());
        let (adrs, unreadable) =
            adr::gate::settled((tip.as_ref().unwrap_or(&before), &after), &config.discovery, &cleared)?;
        // A successor takes over when it passes, though its author has yet to mark it accepted.
        let succeeds = |doc: &Document| {
            !doc.supersedes.is_empty() && !doc.is_retired() && cleared.iter().any(|it| it.path == doc.path)
        };
        let has_adrs = !adrs.is_empty();
        let decisions =
            adrs.into_iter().filter(|doc| binds(doc) || succeeds(doc)).map(Decision::new).collect();

        let exempt = judged.exempt.iter().map(|it| it.path.as_str());
        let adr_paths = judged.records.iter().flat_map(|it| it.former_path.iter().chain([&it.path]));
        let adr_paths: Vec<_> = adr_paths.map(String::as_str).chain(exempt.clone()).collect();
        let (is_covered, mut masker, mut sides) = (is_covered(config), Masker::default(), Vec::new());
        let is_work = |path: &str| !is_own(config, path) && !adr_paths.contains(&path);
        let mut others = Vec::new();
        for path in after.changed.iter().filter(|path| is_work(path)) {
            let read = |tree: &Tree| -> Result<_> {
                let bytes = tree.files.contains_key(path).then(|| tree.read_stored(path)).transpose()?;
                Ok(bytes.flatten().map(|bytes| Version::new(path, &bytes)))
            };
            // Git keeps no content for one, and neither tree lists it.
            let submodule = || Some(Version::new(path, b"(a submodule)"));
            let (old, new) = match (read(&before)?, read(&after)?) {
                (old, None) if after.submodules.contains(path) => (old, submodule()),
                (None, None) if !repo.git(["ls-tree", &start, "--", path]).unwrap_or_default().is_empty() => {
                    (submodule(), None)
                }
                sides => sides,
            };
            if !is_covered(path) {
                let [old, new] = [&old, &new].map(|side| side.as_ref().map(Version::text));
                others.extend(
                    (old != new)
                        .then(|| (path.to_string(), Digest::of(format!("{path}\0{}", new.unwrap_or("\0"))))),
                );
                continue;
            }
            old.iter().chain(&new).for_each(|side| masker.learn(side.text()));
            sides.push((old, new));
        }
        let change = Self {
            base: repo.git(["rev-parse", "-q", "--verify", "--end-of-options", base]).unwrap_or_default(),
            others,
            unreadable,
            unsettled: unsettled.iter().map(|it| it.path.as_str()).chain(exempt).map(str::to_owned).collect(),
            has_adrs,
            has_edits: !after.changed.is_empty(),
            masker: masker.clone(),
            ..Self::new(diff::of(&sides, &masker), decisions)
        };
        Ok((change, after))
    }

    /// Names one review: these files against these decisions.
    pub fn id(&self) -> Digest {
        let decisions = self.decisions.iter().map(|it| &it.digest);
        Digest::of(String::from_iter(decisions.chain([&self.digest]).map(Digest::to_string)))
    }

    pub fn file(&self, digest: &Digest) -> Option<&FileDiff> {
        self.files.get(*self.places.get(digest)?)
    }

    /// Of all that it changes, the files that policy leaves out included.
    pub fn whole_digest(&self) -> Digest {
        Digest::of(String::from_iter(
            self.others.iter().map(|it| &it.1).chain([&self.digest]).map(Digest::to_string),
        ))
    }

    /// Whether it still changes each of these files in the same way.
    pub fn keeps(&self, files: &[Digest]) -> bool {
        files.iter().all(|file| self.file(file).is_some() || self.others.iter().any(|it| it.1 == *file))
    }

    /// Whether a review saw any of its files' diffs as they are now.
    pub fn was_before(&self, audit: &Audit) -> bool {
        audit.answers().flat_map(|(task, ..)| &task.pieces).any(|piece| self.file(&piece.file).is_some())
    }

    pub fn decision(&self, digest: &Digest) -> Option<&Decision> {
        self.decisions.iter().find(|decision| decision.digest == *digest)
    }
}
