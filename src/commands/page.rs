//! `assize review` and `waive` for pages and packs.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::config::Config;
use super::review::Request;
use crate::base::trust::Untrusted;
use crate::base::{Digest, Repo, interrupt};
use crate::engine::{Assignments as _, Assurance, Lock, Progress, hold};
use crate::page::pack::{Bounds, Pack};
use crate::page::review::{self, JudgeRequest, Session};
use crate::page::views::{PageReport, Preview, Report};
use crate::page::{PageConfig, Target};
use crate::reviewers::{Panel, ReviewerConfig};

enum Source<'a> {
    Page(Target),
    Pack(&'a Path),
}

/// `notice` gets a line as each context is captured.
pub fn review(
    repo: &Repo,
    request: &Request,
    progress: &dyn Progress,
    notice: &(dyn Fn(&str) + Sync),
) -> Result<Report> {
    let (config, reviewers, panel) = prepare(repo, request)?;
    let seating = request.seating(panel.as_ref(), progress);
    let review_one = |source: &Source| {
        let folder = pack_of(request, repo, &config, source, request.capture.out.as_deref(), notice)?;
        if let (Source::Page(_), Some(_)) = (source, &config.page.judge) {
            let judging =
                JudgeRequest { models: &[], contexts: &[], retain_minutes: Bounds::DEFAULT.retain_minutes };
            review::judge(repo, &config, &reviewers, &folder, &judging, progress)?;
        }
        let lock = seating.lock(repo.root(), &review::name_of(repo, &folder));
        let mut session = Session::open(repo, &config, &folder, lock)?;
        request.pass_over.iter().try_for_each(|(model, reason)| session.record_fallback(model, reason))?;
        let posted = hold(&mut session, seating)?;
        anyhow::Ok((PageReport::of(repo, &folder, session.verdict()), posted))
    };
    let (sources, mut report) = (sources(request)?, Report::new());
    for source in &sources {
        match review_one(source) {
            Ok((page, posted)) => report.add(page, posted),
            Err(error) if sources.len() == 1 || interrupt::has_come() || error.is::<Untrusted>() => {
                return Err(error);
            }
            // The other pages are still worth their review.
            Err(error) => report.add_failure(&error),
        }
    }
    Ok(report)
}

/// What `review` would send to whom.
pub fn preview(repo: &Repo, request: &Request, notice: &(dyn Fn(&str) + Sync)) -> Result<Preview> {
    let (config, _, panel) = prepare(repo, request)?;
    let mut planned = Vec::new();
    for source in sources(request)? {
        // Not into `out`: a dry run must not replace a pack, with its review.
        let folder = pack_of(request, repo, &config, &source, None, notice)?;
        if let Some(panel) = &panel {
            planned.extend(Session::open(repo, &config, &folder, Lock::None)?.preview(panel)?);
        }
    }
    Ok(Preview::of(planned))
}

/// Refuses what could never end in a review, before anything is captured or paid for.
fn prepare(repo: &Repo, request: &Request) -> Result<(PageConfig, ReviewerConfig, Option<Panel>)> {
    let config = Config::for_review(repo, request.base.as_deref())?;
    let (config, reviewers) = (config.pages(repo, &request.options()), config.reviewers());
    if let Some(objection) =
        request.pass_over.iter().find_map(|(it, _)| config.policy.tile_models.objection(it))
    {
        bail!("{objection}; correct --pass-over");
    }
    let minimum = config.policy.min_assurance;
    let panel = match request.delegate {
        true if minimum > Assurance::Delegated => {
            bail!("the minimum assurance is {minimum}; use --model, not --delegate")
        }
        true => None,
        false => review::panel(&config, &reviewers, &request.models)?,
    };
    Ok((config, reviewers, panel))
}

/// This shard's targets. All are read first, so that a mistake in the last costs no time.
fn sources(request: &Request) -> Result<Vec<Source<'_>>> {
    let (targets, (shard, shards)) = (&request.targets, request.shard.unwrap_or((1, 1)));
    let distinct = targets.iter().enumerate().filter(|(at, it)| !targets[..*at].contains(it)).map(|it| it.1);
    let mut sources = Vec::new();
    for target in distinct.skip(shard - 1).step_by(shards) {
        if Pack::was_at(target.as_ref()) {
            ensure!(
                !request.capture.any_is_given(),
                "{target} is already captured; leave out the flags of capture, or name its page"
            );
            sources.push(Source::Pack(target.as_ref()));
            continue;
        }
        let page = Target::parse(target)?;
        let is_twin = |it: &Source| matches!(it, Source::Page(other) if other.public() == page.public() && other.url() != page.url());
        ensure!(
            request.capture.out.is_none() || !sources.iter().any(is_twin),
            "two pages differ only in a credential and would share a folder in --out; review {} on its own",
            page.public()
        );
        sources.push(Source::Page(page));
    }
    ensure!(
        !sources.is_empty(),
        "shard {shard} of {shards} has no page; use no more shards than there are pages"
    );
    Ok(sources)
}

fn pack_of(
    request: &Request,
    repo: &Repo,
    config: &PageConfig,
    source: &Source,
    out: Option<&Path>,
    notice: &(dyn Fn(&str) + Sync),
) -> Result<PathBuf> {
    let target = match source {
        Source::Pack(folder) => return Ok(folder.to_path_buf()),
        Source::Page(target) => target,
    };
    // Named by the address, so that shards can share one --out.
    let own_folder =
        out.filter(|_| request.targets.len() > 1).map(|out| out.join(Digest::of(target.public()).short()));
    Ok(request
        .capture
        .create(repo, config, target, own_folder.as_deref().or(out), Bounds::DEFAULT, notice)?
        .folder)
}

pub fn waive(repo: &Repo, folder: &Path, findings: &[String], by: &str, why: &str) -> Result<PageReport> {
    let verdict = review::waive(repo, &Config::load_pages(repo)?, folder, findings, by, why)?;
    Ok(PageReport::of(repo, folder, verdict))
}
