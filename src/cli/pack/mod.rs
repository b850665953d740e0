//! `assize review-pack`: making and keeping the packs that page reviews work on.

mod review;

use std::fmt::Write as _;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Subcommand, value_parser};
use serde::Serialize;
use serde_json::json;

use super::capture::{CaptureArgs, VisitArgs};
use super::output::FormatArgs;
use crate::config::Config;
use crate::evidence::Outcome;
use crate::page::Target;
use crate::page::pack::{self, Bounds, Pack, Summary};
use crate::repo::Repo;
use crate::report::escape;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Capture a page as tiles and run the checks on it
    Create(CreateArgs),
    /// Capture one tile again from the live page, at a higher density
    Expand(ExpandArgs),
    #[command(flatten)]
    Review(review::Command),
    /// List the packs
    List(RootArgs),
    /// Describe one pack
    Show(ShowArgs),
    /// Delete the expired packs
    Clean(CleanArgs),
}

#[derive(Debug, clap::Args)]
struct CreateArgs {
    /// A URL or an HTML file
    target: String,

    #[command(flatten)]
    capture: CaptureArgs,

    /// The most tiles in one context; a page that needs more is incomplete
    #[arg(long, value_name = "N", default_value_t = Bounds::DEFAULT.max_tiles,
          value_parser = value_parser!(u16).range(1..=i64::from(Bounds::DEFAULT.max_tiles)))]
    max_tiles: u16,

    /// How many contexts are captured at once
    #[arg(long, value_name = "N", default_value_t = Bounds::DEFAULT.concurrency, value_parser = value_parser!(u8).range(1..=8))]
    concurrency: u8,

    /// After how long `clean` may delete the pack
    #[arg(long, value_name = "MINUTES", default_value_t = Bounds::DEFAULT.retain_minutes,
          value_parser = value_parser!(u32).range(1..=43_200))]
    retain: u32,

    #[command(flatten)]
    format: FormatArgs,
}

#[derive(Debug, clap::Args)]
struct ExpandArgs {
    /// The pack's folder
    dir: PathBuf,

    /// The tile's id, such as T003
    #[arg(long, value_name = "ID")]
    tile: String,

    /// The tile's context, if several have such a tile
    #[arg(long, value_name = "ID")]
    context: Option<String>,

    /// Image pixels to a CSS pixel
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u8).range(1..=4))]
    dpr: u8,

    /// The page's whole address, if it has a credential, which no pack stores
    #[arg(long, value_name = "URL")]
    url: Option<String>,

    #[command(flatten)]
    visit: VisitArgs,

    #[command(flatten)]
    format: FormatArgs,
}

#[derive(Debug, clap::Args)]
struct RootArgs {
    /// Where to look [default: .assize/packs]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,

    #[command(flatten)]
    format: FormatArgs,
}

impl RootArgs {
    fn root(&self, repo: &Repo) -> Result<PathBuf> {
        let Some(root) = &self.root else {
            return Ok(repo.root().join(pack::DEFAULT_ROOT));
        };
        anyhow::ensure!(root.is_dir(), "{} is not a folder; correct --root", root.display());
        Ok(root.clone())
    }
}

#[derive(Debug, clap::Args)]
struct ShowArgs {
    /// The pack's folder
    dir: PathBuf,

    #[command(flatten)]
    format: FormatArgs,
}

#[derive(Debug, clap::Args)]
struct CleanArgs {
    /// Delete them; without this, only say which
    #[arg(long)]
    yes: bool,

    /// Include packs that were made with --out
    #[arg(long)]
    include_unmanaged: bool,

    #[command(flatten)]
    place: RootArgs,
}

#[derive(Serialize)]
struct One<'a> {
    schema: &'static str,
    #[serde(flatten)]
    pack: &'a Summary,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let (repo, config) = super::open_repo()?;
    match &args.command {
        Command::Create(args) => return create(&repo, &config, args),
        Command::Expand(args) => return expand(&config, args),
        Command::Review(command) => return review::run(command, &repo, config),
        Command::Show(args) => show(&Summary::read(&repo, &config, &args.dir)?, &args.format)?,
        Command::List(args) => {
            list(&pack::list(&repo, &config, &args.root(&repo)?), "No packs.\n", "", &args.format)?
        }
        Command::Clean(args) => {
            let packs =
                pack::clean(&repo, &config, &args.place.root(&repo)?, args.include_unmanaged, args.yes)?;
            let hint = if args.yes { "" } else { "Add --yes to delete these.\n" };
            list(&packs, "No expired packs to delete.\n", hint, &args.place.format)?;
        }
    }
    Ok(Outcome::Pass)
}

fn create(repo: &Repo, config: &Config, args: &CreateArgs) -> Result<Outcome> {
    let bounds =
        Bounds { max_tiles: args.max_tiles, concurrency: args.concurrency, retain_minutes: args.retain };
    let (target, out) = (Target::parse(&args.target)?, args.capture.out.as_deref());
    let summary = Summary::of(repo, config, &args.capture.create(repo, config, &target, out, bounds)?);
    show(&summary, &args.format)?;
    Ok(if summary.not_captured.is_empty() { Outcome::Pass } else { Outcome::Incomplete })
}

fn expand(config: &Config, args: &ExpandArgs) -> Result<Outcome> {
    let target = Target::again(&Pack::open(&args.dir)?.manifest.target, args.url.as_deref())?;
    let request = pack::Expansion {
        tile: &args.tile,
        context: args.context.as_deref(),
        dpr: args.dpr,
        timeout: args.visit.timeout(),
        target: &target,
        settings: &config.page,
        trust: &config.trust,
        login: &args.visit.login(&target)?,
    };
    let result = pack::expand(&args.dir, &request)?;
    let document = json!({ "schema": "assize-pack-expansion/v1", "expanded": result.as_ref().ok(), "error": result.as_ref().err() });
    let line = match &result {
        Ok(expanded) => args.dir.join(&expanded.file).display().to_string(),
        Err(reason) => format!("The tile could not be captured again: {reason}"),
    };
    args.format.print(&document, |_| escape::one_line(&line) + "\n")?;
    Ok(if result.is_ok() { Outcome::Pass } else { Outcome::Incomplete })
}

fn show(pack: &Summary, format: &FormatArgs) -> Result<()> {
    format.print(&One { schema: "assize-pack/v1", pack }, |_| {
        let mut text = row(pack);
        let sections = [
            ("Failed checks", &pack.failed_checks),
            ("Not captured", &pack.not_captured),
            ("Warnings", &pack.warnings),
        ];
        for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
            let _ = writeln!(text, "{heading}:");
            lines.iter().for_each(|line| _ = writeln!(text, "  {}", escape::one_line(line)));
        }
        text
    })
}

fn list(packs: &[Summary], if_none: &str, hint: &str, format: &FormatArgs) -> Result<()> {
    format.print(&json!({ "schema": "assize-packs/v1", "packs": packs }), |_| {
        if packs.is_empty() { if_none.to_owned() } else { packs.iter().map(row).collect::<String>() + hint }
    })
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
    format!("{}  {}  ({state})\n", escape::one_line(&pack.dir), escape::one_line(&pack.target))
}
