//! `assize review-pack`: making and keeping the packs that page reviews work on.

use std::fmt::Write as _;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{Subcommand, value_parser};
use serde::Serialize;
use serde_json::json;

use super::output::{self, FormatArgs};
use crate::evidence::Outcome;
use crate::page::pack::{self, Pack, Summary};
use crate::page::{Context, Login, Target};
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
    /// Confirm a check's hit, or dismiss it with a reason
    Disposition(super::disposition::Args),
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

    /// The pack's folder [default: a new one in .assize/packs]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// VIEWPORT[:THEME[:STATE]], such as mobile:dark or 1024x768 [default: desktop and mobile, light and dark]
    #[arg(long, value_name = "SPEC")]
    context: Vec<Context>,

    /// Also give each match tiles of its own
    #[arg(long, value_name = "SELECTOR")]
    scope: Vec<String>,

    /// Remove the matches from the page
    #[arg(long, value_name = "SELECTOR")]
    hide: Vec<String>,

    /// Paint over the matches in grey
    #[arg(long, value_name = "SELECTOR")]
    mask: Vec<String>,

    /// The most tiles in one context; a page that needs more is incomplete
    #[arg(long, value_name = "N", default_value_t = pack::MAX_TILES,
          value_parser = value_parser!(u16).range(1..=i64::from(pack::MAX_TILES)))]
    max_tiles: u16,

    /// How many contexts are captured at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u8).range(1..=8))]
    concurrency: u8,

    /// After how long `clean` may delete the pack
    #[arg(long, value_name = "MINUTES", default_value_t = 90, value_parser = value_parser!(u32).range(1..=43_200))]
    retain: u32,

    #[command(flatten)]
    visit: VisitArgs,

    #[command(flatten)]
    format: FormatArgs,
}

#[derive(Debug, clap::Args)]
struct VisitArgs {
    /// How long the page may take to load, and the browser to answer
    #[arg(long, value_name = "MS", default_value_t = 120_000, value_parser = value_parser!(u32).range(1..))]
    timeout: u32,

    /// A cookie for the target
    #[arg(long, value_name = "NAME=VALUE")]
    cookie: Vec<String>,

    /// A header, sent to the target's origin alone
    #[arg(long, value_name = "NAME: VALUE")]
    header: Vec<String>,

    /// Cookies and local storage, as Playwright saves them
    #[arg(long, value_name = "FILE")]
    storage_state: Option<PathBuf>,
}

impl VisitArgs {
    fn login(&self, target: &Target) -> Result<Login> {
        Login::new(target, &self.cookie, &self.header, self.storage_state.as_deref())
    }

    fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout.into())
    }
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
    fn root(&self) -> Result<PathBuf> {
        let Some(root) = &self.root else {
            return Ok(Repo::around(".".as_ref())?.root().join(pack::DEFAULT_ROOT));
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
    match &args.command {
        Command::Create(args) => return create(args),
        Command::Expand(args) => return expand(args),
        Command::Disposition(args) => super::disposition::run(args)?,
        Command::Show(args) => show(&Summary::read(&args.dir)?, &args.format)?,
        Command::List(args) => list(&pack::list(&args.root()?), "No packs.\n", "", &args.format)?,
        Command::Clean(args) => {
            let packs = pack::clean(&args.place.root()?, args.include_unmanaged, args.yes)?;
            let hint = if args.yes { "" } else { "Add --yes to delete these.\n" };
            list(&packs, "No expired packs to delete.\n", hint, &args.place.format)?;
        }
    }
    Ok(Outcome::Pass)
}

fn create(args: &CreateArgs) -> Result<Outcome> {
    let (repo, config) = super::open_repo()?;
    let mut settings = config.page;
    if !args.context.is_empty() {
        settings.contexts.clone_from(&args.context);
    }
    settings.hide.extend_from_slice(&args.hide);
    settings.mask.extend_from_slice(&args.mask);
    let target = Target::parse(&args.target)?;
    let login = args.visit.login(&target)?;
    let folder = args.out.clone().map_or_else(|| pack::new_folder(&repo), Ok)?;
    let request = pack::Request {
        target: &target,
        settings: &settings,
        login: &login,
        scopes: &args.scope,
        max_tiles: args.max_tiles,
        concurrency: args.concurrency,
        timeout: args.visit.timeout(),
        retain_minutes: args.retain,
        folder: &folder,
        managed: args.out.is_none(),
    };
    let summary = Summary::of(&pack::create(&request, &output::notice)?);
    show(&summary, &args.format)?;
    Ok(if summary.not_captured.is_empty() { Outcome::Pass } else { Outcome::Incomplete })
}

fn expand(args: &ExpandArgs) -> Result<Outcome> {
    let (_, config) = super::open_repo()?;
    let target = Target::parse(&Pack::open(&args.dir)?.manifest.target)?;
    let request = pack::Expansion {
        tile: &args.tile,
        context: args.context.as_deref(),
        dpr: args.dpr,
        timeout: args.visit.timeout(),
        target: &target,
        settings: &config.page,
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
        Summary { contexts, tiles, expired, .. } => {
            format!("contexts: {contexts}, tiles: {tiles}{}", if *expired { ", expired" } else { "" })
        }
    };
    format!("{}  {}  ({state})\n", escape::one_line(&pack.dir), escape::one_line(&pack.target))
}
