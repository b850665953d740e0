//! `assize review` and `waive` for pages, sites and packs.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::config::Config;
use super::review::Request;
use super::site::{self, Run};
use crate::base::secrets::address::mask_addresses;
use crate::base::trust::Untrusted;
use crate::base::{Digest, Repo, interrupt};
use crate::engine::local::LOCAL_FOLDER;
use crate::engine::{Assignments as _, Assurance, Command, Lock, Progress, hold};
use crate::page::compare::compare;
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
    let review_one = |folder: &Path| {
        let lock = seating.lock(repo.root(), &review::name_of(repo, folder));
        let mut session = Session::open(repo, &config, folder, lock)?;
        request.pass_over.iter().try_for_each(|(model, reason)| session.record_fallback(model, reason))?;
        let posted = hold(&mut session, seating)?;
        anyhow::Ok((PageReport::of(repo, folder, session.verdict()), posted))
    };
    // A judge sees every tile, which a comparison is there to spare.
    let judge = |folder: PathBuf| {
        if config.page.judge.is_some() && Pack::open(&folder)?.capture.is_some_and(|it| it.change.is_none()) {
            let judging =
                JudgeRequest { models: &[], contexts: &[], retain_minutes: Bounds::DEFAULT.retain_minutes };
            review::judge(repo, &config, &reviewers, &folder, &judging, progress)?;
        }
        anyhow::Ok(folder)
    };
    let mut report = Report::new();
    let mut add = |reviewed: Result<_>, is_alone: bool| match reviewed {
        Ok((page, posted)) => {
            report.add(page, posted);
            Ok(())
        }
        Err(error) if is_alone || interrupt::has_come() || error.is::<Untrusted>() => Err(error),
        // The other pages are still worth their review.
        Err(error) => {
            report.add_failure(&error);
            Ok(())
        }
    };
    if request.is_site() {
        let mut run = Run::open(repo, request, &config, &reviewers, notice)?;
        for pack in std::mem::take(&mut run.packs) {
            let pack = if run.is_resumed { pack } else { pack.and_then(judge) };
            add(pack.and_then(|folder| review_one(&folder)), false)?;
        }
        return run.conclude(report);
    }
    let sources = sources(request)?;
    for source in &sources {
        let pack = pack_of(request, repo, &config, source, request.capture.out.as_deref(), notice);
        let pack = if matches!(source, Source::Page(_)) { pack.and_then(judge) } else { pack };
        add(pack.and_then(|folder| review_one(&folder)), sources.len() == 1)?;
    }
    if sources.len() > 1 && !report.pages.is_empty() {
        let packs = report.pages.iter().map(|page| &page.pack);
        report.go_on_with(packs.fold(Command::on(review::KIND, "review"), |run, pack| run.arg(pack)));
        report.write_html(repo, &config, &repo.root().join(LOCAL_FOLDER).join("reports/pages.html"))?;
    }
    Ok(report)
}

/// What `review` would send to whom.
pub fn preview(repo: &Repo, request: &Request, notice: &(dyn Fn(&str) + Sync)) -> Result<Preview> {
    let (config, reviewers, panel) = prepare(repo, request)?;
    // Not into `out`: a dry run must not replace a pack, with its review.
    let mut run =
        request.is_site().then(|| Run::open(repo, request, &config, &reviewers, notice)).transpose()?;
    let packs = match &mut run {
        Some(run) => std::mem::take(&mut run.packs),
        None => {
            sources(request)?.iter().map(|it| pack_of(request, repo, &config, it, None, notice)).collect()
        }
    };
    let mut planned = Vec::new();
    for folder in packs {
        if let (folder, Some(panel)) = (folder?, &panel) {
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
    ensure!(
        request.before.is_none() || (targets.len() == 1 && !Pack::was_at(targets[0].as_ref())),
        "--before is for one page or one site that is captured now; leave it out, or name one"
    );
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
    let name = format!("{}-{:.6}", target.name(), Digest::of(target.public()).short());
    let own_folder = out.filter(|_| request.targets.len() > 1).map(|out| out.join(name));
    let (out, capture) = (own_folder.as_deref().or(out), &request.capture);
    let Some(before) = &request.before else {
        return Ok(capture.create(repo, config, target, out, Bounds::DEFAULT, notice)?.folder);
    };
    let scratch = tempfile::tempdir()?;
    let base = match Pack::was_at(before.as_ref()) {
        true => {
            let is_replaced =
                out.is_some_and(|out| dunce::canonicalize(out).ok() == dunce::canonicalize(before).ok());
            ensure!(!is_replaced, "--out would replace the pack that --before names; choose another folder");
            Pack::open(before.as_ref())?
        }
        false => capture.unsigned(
            repo,
            config,
            &Target::parse(before)?,
            Some(scratch.path()),
            Bounds::DEFAULT,
            &|_| {},
        )?,
    };
    let mut pack = capture.unsigned(repo, config, target, out, Bounds::DEFAULT, notice)?;
    compare(&mut pack, &base, &mask_addresses(before), &site::purpose(repo, request, None))?;
    pack.save()?;
    Session::start(repo, config, &pack.folder).map(|()| pack.folder)
}

pub fn waive(repo: &Repo, folder: &Path, findings: &[String], by: &str, why: &str) -> Result<PageReport> {
    let verdict = review::waive(repo, &Config::load_pages(repo)?, folder, findings, by, why)?;
    Ok(PageReport::of(repo, folder, verdict))
}
