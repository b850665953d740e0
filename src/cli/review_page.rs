//! `assize review` for pages and packs.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;

use super::capture::CaptureArgs;
use super::review::ReviewArgs;
use crate::config::Config;
use crate::evidence::{Digest, Outcome};
use crate::page::Target;
use crate::page::pack::{Bounds, Pack};
use crate::page::review::{self, Request};
use crate::repo::Repo;
use crate::report::page::{self as view, Report};
use crate::report::progress;
use crate::trust::Untrusted;

#[derive(Debug, clap::Args)]
pub struct PageArgs {
    /// Review every Nth target, starting with the Ith, as one job of a CI matrix
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,

    /// Record why a model that policy prefers is not available to you
    #[arg(long, value_name = "MODEL=REASON", value_parser = passing_over)]
    pass_over: Vec<(String, String)>,

    #[command(flatten)]
    capture: CaptureArgs,
}

impl PageArgs {
    pub fn any_is_given(&self) -> bool {
        self.shard.is_some() || !self.pass_over.is_empty() || self.capture.any_is_given()
    }
}

fn shard(argument: &str) -> Result<(usize, usize), &'static str> {
    let numbers =
        argument.split_once('/').and_then(|(i, n)| i.trim().parse().ok().zip(n.trim().parse().ok()));
    numbers.filter(|&(i, n)| (1..=n).contains(&i)).ok_or("write it as in 2/4; the first shard is 1")
}

fn passing_over(argument: &str) -> Result<(String, String), &'static str> {
    let parts = argument.split_once('=').filter(|(_, reason)| !reason.trim().is_empty());
    let (model, reason) = parts.ok_or("give a reason, as in gpt-5.6-luna=\"this host does not offer it\"")?;
    Ok((model.to_owned(), reason.trim().to_owned()))
}

/// A URL, an HTML file or a pack, and so no ADR.
pub fn is_page(target: &str) -> bool {
    Target::looks_like_one(target) || Pack::was_at(target.as_ref())
}

enum Source<'a> {
    Page(Target),
    Pack(&'a Path),
}

pub fn review(repo: &Repo, args: &ReviewArgs) -> Result<Outcome> {
    let request = Request {
        min_assurance: args.min_assurance,
        base: args.base.clone(),
        pass_over: args.page.pass_over.clone(),
    };
    let (config, progress) = (request.config(repo)?, progress::Terminal::new());
    let seating = args.seating(&progress);
    request.check(&config, seating)?;
    let sources = sources(args)?;

    let folder_of = |source: &Source| match source {
        Source::Pack(folder) => Ok(folder.to_path_buf()),
        Source::Page(target) => capture(repo, &config, args, target),
    };
    if args.dry_run {
        let mut planned = Vec::new();
        for source in &sources {
            planned.extend(request.preview(repo, &config, &folder_of(source)?, &args.model)?);
        }
        let tokens: u64 = planned.iter().map(|it| it.input_tokens).sum();
        let plan = json!({
            "schema": "assize-page-plan/v1", "calls": planned.len(), "input_tokens": tokens, "requests": planned,
        });
        args.format.print(&plan, |_| view::plan_text(&planned, tokens))?;
        return Ok(Outcome::Pass);
    }
    let review_one = |source: &Source| {
        let folder = folder_of(source)?;
        if let (Source::Page(_), Some(_)) = (source, &config.page.judge) {
            review::judge(repo, &config, &folder, &[], &[], Bounds::DEFAULT.retain_minutes, &progress)?;
        }
        let (verdict, assignments) = request.review(repo, &config, &folder, seating)?;
        anyhow::Ok((view::Page::of(repo, &folder, verdict), assignments))
    };
    let mut report = Report::new();
    for source in &sources {
        match review_one(source) {
            Ok((page, assignments)) => report.add(page, assignments),
            Err(error) if sources.len() == 1 || crate::interrupt::has_come() => return Err(error),
            Err(error) if error.is::<Untrusted>() => return Err(error),
            // The other pages are still worth their review.
            Err(error) => report.add_failure(&error),
        }
    }
    args.format.print(&report, view::report_text)?;
    Ok(report.outcome)
}

/// This shard's targets. All are read first, so that a mistake in the last costs no time.
fn sources(args: &ReviewArgs) -> Result<Vec<Source<'_>>> {
    let (shard, shards) = args.page.shard.unwrap_or((1, 1));
    let targets = &args.targets;
    let distinct = targets.iter().enumerate().filter(|(at, it)| !targets[..*at].contains(it)).map(|it| it.1);
    let mut sources = Vec::new();
    for target in distinct.skip(shard - 1).step_by(shards) {
        let is_pack = Pack::was_at(target.as_ref());
        ensure!(
            !is_pack || !args.page.capture.any_is_given(),
            "{target} is already captured; leave out the flags of capture, or name its page"
        );
        sources.push(if is_pack {
            Source::Pack(target.as_ref())
        } else {
            let page = Target::parse(target)?;
            let is_twin = |it: &Source| {
                matches!(it, Source::Page(other) if other.public() == page.public() && other.url() != page.url())
            };
            ensure!(
                args.page.capture.out.is_none() || !sources.iter().any(is_twin),
                "two pages differ only in a credential and would share a folder in --out; review {} on its own",
                page.public()
            );
            Source::Page(page)
        });
    }
    ensure!(
        !sources.is_empty(),
        "shard {shard} of {shards} has no page; use no more shards than there are pages"
    );
    Ok(sources)
}

fn capture(repo: &Repo, config: &Config, args: &ReviewArgs, target: &Target) -> Result<PathBuf> {
    // Named by the address, so that shards can share one --out.
    let own_folder = |out: &PathBuf| out.join(Digest::of(target.public()).short());
    let out = args
        .page
        .capture
        .out
        .as_ref()
        .map(|out| if args.targets.len() > 1 { own_folder(out) } else { out.clone() });
    // A dry run must not replace a pack, with its review.
    let out = out.filter(|_| !args.dry_run);
    Ok(args.page.capture.create(repo, config, target, out.as_deref(), Bounds::DEFAULT)?.folder)
}
