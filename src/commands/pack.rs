//! `assize review-pack`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::capture::{Capture, Visit};
use super::config::Config;
use crate::base::{Repo, one_line};
use crate::engine::output::{Message, WithNext};
use crate::engine::{Assurance, Command, Options, Progress, step};
use crate::page::Target;
use crate::page::harnery::manifest::Expanded;
use crate::page::pack::{self, Bounds, Pack, Summary};
use crate::page::review::declared::{Added, Attestation, Disposed, Disposition};
use crate::page::review::{self, JudgeRequest, Judged, Session};
use crate::page::views::PageReport;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Expansion {
    expanded: Option<Expanded>,
    /// Why the tile could not be captured again.
    error: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Packs {
    /// These have no `schema` of their own.
    packs: Vec<Summary>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ReviewAdded {
    review: Attestation,
    /// Always `attested`.
    assurance: Assurance,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FindingAdded {
    finding: Added,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Dispositions {
    dispositions: Vec<Disposition>,
}

pub fn create(
    repo: &Repo,
    target: &str,
    capture: &Capture,
    bounds: Bounds,
    notice: &(dyn Fn(&str) + Sync),
) -> Result<Message<Summary>> {
    let config = Config::load_pages(repo)?;
    let pack =
        capture.create(repo, &config, &Target::parse(target)?, capture.out.as_deref(), bounds, notice)?;
    let summary = Summary::of(repo, &config, &pack);
    let is_incomplete = !summary.not_captured.is_empty();
    Ok(describe(summary).incomplete_if(is_incomplete))
}

pub fn show(repo: &Repo, folder: &Path) -> Result<Message<Summary>> {
    Ok(describe(Summary::read(repo, &Config::load_pages(repo)?, folder)?))
}

fn describe(pack: Summary) -> Message<Summary> {
    let mut text = row(&pack);
    let sections = [
        ("Failed checks", &pack.failed_checks),
        ("Not captured", &pack.not_captured),
        ("Warnings", &pack.warnings),
    ];
    for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        text += &format!("{heading}:\n");
        text.extend(lines.iter().map(|line| format!("  {}\n", one_line(line))));
    }
    Message::new("assize-pack/v1", pack, text)
}

// The comments on fields are their flags' help.
#[derive(Debug, clap::Args)]
pub struct Expand {
    /// The pack's folder
    pub dir: PathBuf,

    /// The tile's id, such as T003
    #[arg(long, value_name = "ID")]
    pub tile: String,

    /// The tile's context, if several have such a tile
    #[arg(long, value_name = "ID")]
    pub context: Option<String>,

    /// Image pixels to a CSS pixel
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=4))]
    pub dpr: u8,

    /// The page's whole address, if it has a credential, which no pack stores
    #[arg(long, value_name = "URL")]
    pub url: Option<String>,

    #[command(flatten)]
    pub visit: Visit,
}

pub fn expand(
    repo: &Repo,
    Expand { dir, tile, context, dpr, url, visit }: &Expand,
) -> Result<Message<Expansion>> {
    let config = Config::load(repo)?;
    let target = Target::again(&Pack::open(dir)?.manifest.target, url.as_deref())?;
    let request = pack::Expansion {
        tile,
        context: context.as_deref(),
        dpr: *dpr,
        timeout: visit.timeout(),
        target: &target,
        settings: &config.page,
        trust: &config.trust,
        login: &visit.login(&target)?,
    };
    let result = pack::expand(dir, &request)?;
    let fields = Expansion { expanded: result.clone().ok(), error: result.clone().err() };
    let line = match &result {
        Ok(expanded) => dir.join(&expanded.file).display().to_string(),
        Err(reason) => format!("The tile could not be captured again: {reason}"),
    };
    Ok(Message::new("assize-pack-expansion/v1", fields, one_line(&line) + "\n")
        .incomplete_if(result.is_err()))
}

pub fn list(repo: &Repo, root: Option<&Path>) -> Result<Message<Packs>> {
    Ok(listing(pack::list(repo, &Config::load_pages(repo)?, &root_of(repo, root)?), "No packs.\n", ""))
}

pub fn clean(
    repo: &Repo,
    root: Option<&Path>,
    include_unmanaged: bool,
    delete: bool,
) -> Result<Message<Packs>> {
    let packs =
        pack::clean(repo, &Config::load_pages(repo)?, &root_of(repo, root)?, include_unmanaged, delete)?;
    Ok(listing(
        packs,
        "No expired packs to delete.\n",
        if delete { "" } else { "Add --yes to delete these.\n" },
    ))
}

fn root_of(repo: &Repo, root: Option<&Path>) -> Result<PathBuf> {
    let Some(root) = root else { return Ok(repo.root().join(pack::DEFAULT_ROOT)) };
    ensure!(root.is_dir(), "{} is not a folder; correct --root", root.display());
    Ok(root.to_owned())
}

fn listing(packs: Vec<Summary>, if_none: &str, hint: &str) -> Message<Packs> {
    let text =
        if packs.is_empty() { if_none.to_owned() } else { packs.iter().map(row).collect::<String>() + hint };
    Message::new("assize-packs/v1", Packs { packs }, text)
}

fn row(pack: &Summary) -> String {
    let state = match pack {
        Summary { deleted: true, .. } => "deleted".to_owned(),
        Summary { contexts, tiles, expired, reviewed_outcome, min_assurance, .. } => {
            let verdict = reviewed_outcome.as_deref().unwrap_or("none");
            format!(
                "contexts: {contexts}, tiles: {tiles}, verdict: {verdict} with the minimum {min_assurance}{}",
                if *expired { ", expired" } else { "" }
            )
        }
    };
    format!("{}  {}  ({state})\n", one_line(&pack.dir), one_line(&pack.target))
}

pub fn verdict(repo: &Repo, folder: &Path, min_assurance: Option<Assurance>) -> Result<PageReport> {
    let config = Config::load(repo)?.pages(repo, &Options { min_assurance, ..Options::default() });
    Ok(PageReport::of(repo, folder, Session::edit(repo, &config, folder, |_, _| Ok(()))?.1))
}

/// `pool` takes the place of the configured concurrency.
pub fn judge(
    repo: &Repo,
    folder: &Path,
    request: &JudgeRequest,
    pool: Option<u16>,
    progress: &dyn Progress,
) -> Result<Judged> {
    let mut config = Config::load(repo)?;
    config.limits.concurrency = pool.and_then(std::num::NonZero::new).unwrap_or(config.limits.concurrency);
    review::judge(
        repo,
        &config.pages(repo, &Options::default()),
        &config.reviewers(),
        folder,
        request,
        progress,
    )
}

pub fn add_review(
    repo: &Repo,
    folder: &Path,
    attestation: Attestation,
) -> Result<Message<WithNext<ReviewAdded>>> {
    let (attestation, verdict) = review::add_review(repo, &Config::load_pages(repo)?, folder, attestation)?;
    let run = |name| Command::on(review::KIND, name).arg(&folder.to_string_lossy());
    let next = match verdict.min_assurance {
        minimum if minimum <= Assurance::Attested => step!("Run ", run("review-pack verdict"), "."),
        minimum => step!(
            format!(
                "It covers nothing, as the minimum is {minimum}: a reviewer must take the tiles through an assignment and \
                 return their viewing codes. Run "
            ),
            run("review").with("--delegate"),
            "."
        ),
    };
    let fields = ReviewAdded { review: attestation, assurance: Assurance::Attested };
    Ok(Message::new("assize-pack-review/v1", fields, "The record is stored as attested.\n".into()).then(next))
}

pub fn add_finding(
    repo: &Repo,
    folder: &Path,
    finding: Added,
    reviewer: Option<&str>,
) -> Result<Message<FindingAdded>> {
    let (finding, _) = review::add_finding(repo, &Config::load_pages(repo)?, folder, finding, reviewer)?;
    let text = format!("Stored {}.\n", finding.id);
    Ok(Message::new("assize-pack-finding/v1", FindingAdded { finding }, text))
}

pub fn dispose(
    repo: &Repo,
    folder: &Path,
    targets: &[String],
    all_high_in: Option<&str>,
    disposition: &Disposition,
) -> Result<Message<Dispositions>> {
    let (recorded, verdict) =
        review::dispose(repo, &Config::load_pages(repo)?, folder, targets, all_high_in, disposition)?;
    let is_confirmed = disposition.disposition == Disposed::Confirmed;
    let verb = if is_confirmed { "Confirmed" } else { "Dismissed" };
    let mut text: String = recorded.iter().map(|it| format!("{verb} {}\n", one_line(&it.target))).collect();
    if !is_confirmed && verdict.min_assurance >= Assurance::Delegated {
        text += "The tile's reviewer will see the note, and has the last word.\n";
    }
    Ok(Message::new("assize-pack-dispositions/v1", Dispositions { dispositions: recorded }, text))
}
