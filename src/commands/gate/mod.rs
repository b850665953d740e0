//! `assize gate`: has each kind of subject judge its part of a change, and sums that up.

pub mod comment;
mod view;

use anyhow::{Context as _, Result, anyhow};

use super::config::Config;
use crate::adr;
use crate::base::tree::Scope;
use crate::base::{CONFIG_FILE, Repo, Tree};
use crate::change;
use crate::engine::gate::Verdict;
use crate::engine::{Assurance, Options, Outcome};
use crate::page::site;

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
    let lacks_model = |config: &Config, subject| match subject {
        site::gate::SUBJECT => !config.has_tile_reviewer(),
        change::KIND => !config.reviewers().models.fills_any(&change::SEATS),
        _ => !config.models.fills_any(&config.review.seat_names()),
    };
    let may_delegate = settled.as_ref().is_ok_and(|it| it.policy.min_assurance == Assurance::Delegated);

    let (options, mut of_code) = (Options::default(), Verdict::new());
    // A change that mends an unreadable configuration is held to its own.
    let trusted = settled.as_ref().unwrap_or(&proposed).pages_as_written(&options);
    site::gate::run(repo, (scope, &after), &trusted, proposed.site.as_ref(), &mut of_code)?;
    change::gate::run(scope, &after, &settled.as_ref().unwrap_or(&proposed).adrs(&options), &mut of_code)?;
    let settled_adrs = settled.as_ref().map(|it| it.adrs(&options)).map_err(|error| anyhow!("{error:#}"));
    let mut verdict = adr::gate::run(repo, scope, (before, after), &proposed.adrs(&options), settled_adrs)?;
    // A repository may have a site and no ADRs.
    if (proposed.site.is_some() || trusted.site.is_some())
        && !verdict.searched.is_empty()
        && proposed.adr.folders.is_empty()
    {
        (verdict.outcome, verdict.searched) = (Outcome::Pass, Vec::new());
    }
    verdict.records.append(&mut of_code.records);
    verdict.exempt.append(&mut of_code.exempt);
    for record in verdict.records.iter_mut().filter(|_| may_delegate) {
        let Some(next) = record.next.as_mut().filter(|it| it.is("review")) else { continue };
        let config = settled.as_ref().ok().filter(|_| next.has("--base")).unwrap_or(&proposed);
        if lacks_model(config, record.subject) {
            *next = next.clone().with("--delegate");
        }
    }
    verdict.records.sort_by(|one, other| one.path.cmp(&other.path));
    verdict.outcome = verdict.records.iter().map(|it| it.state.outcome()).fold(verdict.outcome, Outcome::and);
    Ok(verdict)
}
