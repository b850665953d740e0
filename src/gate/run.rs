//! Gathers the change, the policy and the evidence, and sums up the judgements.

use std::cell::OnceCell;

use anyhow::{Context as _, Result};

use super::changes::{self, Candidates};
use super::evidence::Evidence;
use super::judge::Judge;
use super::objections::{Past, revived_on_branch};
use super::passed_over;
use super::tree::{Scope, Tree};
use super::verdict::Verdict;
use crate::adr::{self, Source, Watched};
use crate::config::{self, Config};
use crate::evidence::{Assurance, Outcome};
use crate::repo::Repo;

pub fn run(repo: &Repo, scope: &Scope) -> Result<Verdict> {
    let (before, mut after) = Tree::around(repo, scope)?;
    let proposed = Config::parse(after.read(config::FILE)?)?;
    // Policy never comes from the change itself, which could otherwise loosen its own gate.
    let revision = if let Scope::Branch(base) = scope { base } else { "HEAD" };
    let settled = if repo.is_git() {
        after.object(&format!("{revision}:{}", config::FILE))?
    } else {
        after.read(config::FILE)?
    };
    let settled = Config::parse(settled)
        .with_context(|| format!("cannot read the policy at {revision}; commit a fix alone first"));

    // A change may add places to look, but neither take any away nor exclude any.
    let text = |bytes: Result<Option<Vec<u8>>>| Some(Source::decode(bytes.ok()??).ok()?.text().to_owned());
    let unsettled = adr::Settings { exclude: Vec::new(), ..proposed.adr.clone() };
    let settled_folders = settled.as_ref().map_or(&unsettled, |settled| &settled.adr);
    let mut watched = vec![
        Watched::new(&proposed.adr, |file| text(after.read(file))),
        Watched::new(settled_folders, |file| text(before.read(file))),
    ];
    if matches!(scope, Scope::Branch(_) | Scope::All) {
        watched.push(Watched::new(settled_folders, |file| text(after.object(&format!("{revision}:{file}")))));
    }
    // What `list` finds on disk includes what git ignores, and what it keeps in submodules.
    let on_disk = watched.iter().filter(|_| *scope == Scope::All);
    let on_disk: Vec<_> = on_disk.flat_map(|watched| adr::candidates(repo, watched).files).collect();
    on_disk.iter().for_each(|(path, _)| after.add_from_disk(path));
    let (old, mut new) = (Candidates::of(&before, &watched)?, Candidates::of(&after, &watched)?);
    for (path, place) in on_disk {
        if new.place(&path) < Some(place) {
            new.linked.insert(path.into(), place);
        }
    }
    let mut changes = changes::between(&old, &new);
    if let Scope::Branch(base) = scope {
        changes.extend(revived_on_branch(repo, base, &new, &changes)?);
    }

    let mut verdict = Verdict {
        schema: "assize-gate/v1",
        outcome: Outcome::Pass,
        records: Vec::new(),
        exempt: Vec::new(),
        passed_over: passed_over::list(&old, &new, &changes, scope),
        keys_pinned: settled.as_ref().is_ok_and(|settled| settled.policy.trusted_keys.is_some()),
        searched: Vec::new(),
    };
    if changes.is_empty() {
        let is_named =
            |folder: &String| repo.root().join(folder).is_dir() || !proposed.adr.folders.is_empty();
        let has_folder = watched.iter().flat_map(Watched::named).any(is_named) || new.has_folder();
        if !has_folder || *scope == Scope::All {
            verdict.outcome = Outcome::Incomplete;
            verdict.searched = watched.iter().take(1).flat_map(Watched::describe).collect();
        }
        return Ok(verdict);
    }

    let settled = settled?;
    let mut log_folders = vec![proposed.review.log_folder.as_str(), settled.review.log_folder.as_str()];
    log_folders.dedup();
    let evidence = |tree| Evidence::new(tree, &settled.policy, &log_folders);
    let judge = Judge {
        repo,
        scope,
        trusted: &settled,
        changes: &changes,
        past: &Past::default(),
        earlier: evidence(&before),
        evidence: evidence(&after),
        candidates: &new,
        all: OnceCell::new(),
    };
    let conflicts = judge.conflicts(&old)?;
    for change in &changes {
        match judge.decide(change, &conflicts) {
            Ok(judgement) => verdict.records.push(judgement),
            Err(exemption) => verdict.exempt.push(exemption),
        }
    }
    // Without a model, a bare `assize review` runs the rules alone and clears nothing.
    let has_model = |config: &Config| config.models.default.is_some() || !config.models.seats.is_empty();
    if settled.policy.min_assurance == Assurance::Delegated {
        let commands = verdict.records.iter_mut().filter_map(|record| record.next.as_mut());
        commands
            .filter(|next| next.starts_with("assize review"))
            .filter(|next| !has_model(if next.contains(" --base ") { &settled } else { &proposed }))
            .for_each(|next| next.push_str(" --delegate"));
    }
    verdict.records.sort_by(|one, other| one.path.cmp(&other.path));
    verdict.outcome =
        verdict.records.iter().map(|record| record.state.outcome()).fold(Outcome::Pass, Outcome::and);
    Ok(verdict)
}
