//! Finds the changed ADRs and their evidence, and judges each.

use std::cell::OnceCell;

use anyhow::Result;

use super::changes::{self, Candidates};
use super::evidence::Evidence;
use super::judge::Judge;
use super::objections::{Past, revived_on_branch};
use super::passed_over;
use crate::adr::{self, AdrConfig, Watched};
use crate::base::tree::Scope;
use crate::base::{Repo, Source, Tree};
use crate::engine::Outcome;
use crate::engine::gate::{Judgement, Verdict};

/// `proposed` is the change's own configuration, and `settled` the one that it is held to.
pub fn run(
    repo: &Repo,
    scope: &Scope,
    (before, mut after): (Tree, Tree),
    proposed: &AdrConfig,
    settled: Result<AdrConfig>,
) -> Result<Verdict> {
    let revision = scope.revision();
    // A change may add places to look, but neither take any away nor exclude any.
    let text = |bytes: Result<Option<Vec<u8>>>| Some(Source::decode(bytes.ok()??).ok()?.text().to_owned());
    let unsettled = adr::Settings { exclude: Vec::new(), ..proposed.discovery.clone() };
    let settled_folders = settled.as_ref().map_or(&unsettled, |settled| &settled.discovery);
    let mut watched = vec![
        Watched::new(&proposed.discovery, |file| text(after.read(file))),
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
        passed_over: passed_over::list(&old, &new, &changes, scope),
        keys_pinned: settled.as_ref().is_ok_and(|settled| settled.policy.trusted_keys.is_some()),
        ..Verdict::new()
    };
    if changes.is_empty() {
        let is_named =
            |folder: &String| repo.root().join(folder).is_dir() || !proposed.discovery.folders.is_empty();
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
            Ok(judgement) => {
                let former_path = change.sides().and_then(|(before, _)| Some(before?.doc.path.clone()));
                verdict.records.push(Judgement { former_path, ..judgement });
            }
            Err(exemption) => verdict.exempt.push(exemption),
        }
    }
    Ok(verdict)
}
