//! The arguments of `assize review-pack`, and the functions that it calls.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::{Subcommand, ValueEnum as _, value_parser};

use super::output::{Format, notice};
use super::progress;
use crate::base::Repo;
use crate::commands::capture::Capture;
use crate::commands::pack;
use crate::engine::{Assurance, Outcome};
use crate::page::pack::Bounds;
use crate::page::review::JudgeRequest;
use crate::page::review::declared::{Added, Attestation, Disposed, Disposition};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Capture a page as tiles and run the checks on it
    #[command(after_long_help = include_str!("help/create.md"))]
    Create {
        /// A URL or an HTML file
        target: String,
        #[command(flatten)]
        capture: Capture,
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
    },
    /// Capture one tile again from the live page, at a higher density
    Expand(pack::Expand),
    /// Have a model, called the judge, make a first pass over the tiles. That never counts as review
    #[command(after_long_help = include_str!("help/judge.md"))]
    Judge {
        /// The pack's folder
        dir: PathBuf,
        /// The judge. Repeat it to name fallbacks [default: judge in [page]]
        #[arg(long, value_name = "PROVIDER/NAME")]
        model: Vec<String>,
        /// Judge this context alone. Repeatable
        #[arg(long, value_name = "ID")]
        context: Vec<String>,
        /// How many tiles are judged at once [default: concurrency in [limits]]
        #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=16))]
        pool: Option<u16>,
        /// Changes nothing, as naming a model is consent to its cost. For scripts written for Harnery
        #[arg(long, hide = true)]
        allow_metered: bool,
        /// After how long `clean` may delete the pack
        #[arg(long, value_name = "MINUTES", default_value_t = Bounds::DEFAULT.retain_minutes,
          value_parser = value_parser!(u32).range(1..=43_200))]
        retain: u32,
    },
    /// Records of review that rest on someone's word
    #[command(subcommand)]
    Reviews(Reviews),
    /// Findings made outside an assignment
    #[command(subcommand)]
    Findings(Findings),
    /// Confirm or dismiss a finding of a check or a judge
    #[command(after_long_help = include_str!("help/disposition.md"))]
    Disposition {
        /// The pack's folder
        dir: PathBuf,
        /// The finding's name, such as desktop-light-default/T003#0, or several with commas between them. Then what it is:
        /// confirmed, artifact, not-a-defect or duplicate-of-gate
        #[arg(value_names = ["TARGET", "VALUE"], num_args = 1..=2, required = true)]
        words: Vec<String>,
        /// A finding's name, in place of TARGET. Repeatable
        #[arg(long, value_delimiter = ',')]
        target: Vec<String>,
        /// Every high finding of the judge in --context
        #[arg(long, requires = "context")]
        all_high: bool,
        /// The context that --all-high is about
        #[arg(long, value_name = "ID", requires = "all_high")]
        context: Option<String>,
        /// The reason, without which no check's hit is dismissed
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        note: Option<String>,
        /// Who decided
        #[arg(long, value_name = "NAME")]
        by: Option<String>,
    },
    /// Compute the verdict, and write it into the pack
    #[command(after_long_help = include_str!("help/verdict.md"))]
    Verdict {
        /// The pack's folder
        dir: PathBuf,
        /// The weakest evidence that may pass [default: delegated]
        #[arg(long, value_name = "LEVEL")]
        min_assurance: Option<Assurance>,
        /// Changes nothing, as reviews are remembered in .assize/ by their pixels. For scripts written for Harnery
        #[arg(long, value_name = "DIR", hide = true)]
        snapshot_store: Option<PathBuf>,
    },
    /// List the packs
    List {
        /// Where to look [default: .assize/packs]
        #[arg(long, value_name = "DIR")]
        root: Option<PathBuf>,
    },
    /// Describe one pack
    Show {
        /// The pack's folder
        dir: PathBuf,
    },
    /// Delete the expired packs
    Clean {
        /// Delete them; without this, only say which
        #[arg(long)]
        yes: bool,
        /// Include packs that were made with --out
        #[arg(long)]
        include_unmanaged: bool,
        /// Where to look [default: .assize/packs]
        #[arg(long, value_name = "DIR")]
        root: Option<PathBuf>,
    },
}

#[derive(Debug, Subcommand)]
pub enum Reviews {
    /// Store someone's word that a reviewer opened some tiles. By default this does not pass a page
    Add {
        /// The pack's folder
        dir: PathBuf,
        #[command(flatten)]
        attestation: Attestation,
    },
}

#[derive(Debug, Subcommand)]
pub enum Findings {
    /// Store a finding. A high or critical one fails the page
    Add {
        /// The pack's folder
        dir: PathBuf,
        #[command(flatten)]
        finding: Added,
        /// Who found it
        #[arg(long, value_name = "NAME")]
        reviewer: Option<String>,
    },
}

impl Command {
    pub fn run(self, repo: &Repo, format: Format) -> Result<Outcome> {
        match self {
            Self::Create { target, capture, max_tiles, concurrency, retain } => {
                let bounds = Bounds { max_tiles, concurrency, retain_minutes: retain };
                format.print(&pack::create(repo, &target, &capture, bounds, &notice)?)
            }
            Self::Expand(expand) => format.print(&pack::expand(repo, &expand)?),
            Self::Judge { dir, model, context, pool, retain, .. } => {
                let request = JudgeRequest { models: &model, contexts: &context, retain_minutes: retain };
                format.print(&pack::judge(repo, &dir, &request, pool, &progress::Terminal::new())?)
            }
            Self::Reviews(Reviews::Add { dir, attestation }) => {
                format.print(&pack::add_review(repo, &dir, attestation)?)
            }
            Self::Findings(Findings::Add { dir, finding, reviewer }) => {
                format.print(&pack::add_finding(repo, &dir, finding, reviewer.as_deref())?)
            }
            Self::Disposition { dir, mut words, target, all_high, context, note, by } => {
                let value = words.pop().unwrap_or_default();
                let disposition = Disposed::from_str(&value, true).map_err(|_| {
                    anyhow!(
                        "\"{value}\" is not one of confirmed, artifact, not-a-defect and duplicate-of-gate"
                    )
                })?;
                let named = words.iter().flat_map(|names| names.split(',')).map(str::to_owned);
                let targets: Vec<String> = named.chain(target).collect();
                ensure!(
                    all_high || !targets.is_empty(),
                    "name a finding, as in desktop-light-default/T003#0"
                );
                let entry = Disposition { target: String::new(), disposition, note, by, at: None };
                format.print(&pack::dispose(repo, &dir, &targets, context.as_deref(), &entry)?)
            }
            Self::Verdict { dir, min_assurance, .. } => {
                format.print(&pack::verdict(repo, &dir, min_assurance)?)
            }
            Self::List { root } => format.print(&pack::list(repo, root.as_deref())?),
            Self::Show { dir } => format.print(&pack::show(repo, &dir)?),
            Self::Clean { yes, include_unmanaged, root } => {
                format.print(&pack::clean(repo, root.as_deref(), include_unmanaged, yes)?)
            }
        }
    }
}
