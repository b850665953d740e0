//! `assize gate`: has each kind of subject judge its part of a change, and sums that up.

mod view;

use anyhow::{Context as _, Result};

use super::config::Config;
use crate::adr;
use crate::base::tree::Scope;
use crate::base::{CONFIG_FILE, Repo, Tree};
use crate::engine::gate::Verdict;
use crate::engine::{Assurance, Options, Outcome};

pub fn run(repo: &Repo, scope: &Scope) -> Result<Verdict> {
    let (before, after) = Tree::around(repo, scope)?;
    let (proposed, revision) = (Config::parse(after.read(CONFIG_FILE)?)?, scope.revision());
    let settled = if repo.is_git() {
        after.object(&format!("{revision}:{CONFIG_FILE}"))?
    } else {
        after.read(CONFIG_FILE)?
    };
    let settled = Config::parse(settled)
        .with_context(|| format!("cannot read the policy at {revision}; commit a fix alone first"));

    // Without a model, a bare `assize review` runs the rules alone and clears nothing.
    let lacks_model = |config: &Config| config.models.default.is_none() && config.models.seats.is_empty();
    let may_delegate = settled.as_ref().is_ok_and(|it| it.policy.min_assurance == Assurance::Delegated);
    let (lacks_here, lacks_at_base) = (lacks_model(&proposed), settled.as_ref().is_ok_and(lacks_model));

    let options = Options::default();
    let mut verdict = adr::gate::run(
        repo,
        scope,
        (before, after),
        &proposed.adrs(&options),
        settled.map(|it| it.adrs(&options)),
    )?;
    for next in verdict
        .records
        .iter_mut()
        .filter_map(|it| it.next.as_mut())
        .filter(|it| may_delegate && it.is("review"))
    {
        let is_needed = if next.has("--base") { lacks_at_base } else { lacks_here };
        if is_needed {
            *next = next.clone().with("--delegate");
        }
    }
    verdict.records.sort_by(|one, other| one.path.cmp(&other.path));
    verdict.outcome = verdict.records.iter().map(|it| it.state.outcome()).fold(verdict.outcome, Outcome::and);
    Ok(verdict)
}
