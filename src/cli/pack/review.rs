//! The commands of `assize review-pack` that add to a pack's review, and the one that judges it.

use std::fmt::Write as _;
use std::num::NonZeroU16;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Subcommand, value_parser};
use serde_json::json;

use crate::cli::output::FormatArgs;
use crate::config::Config;
use crate::evidence::{Assurance, Outcome};
use crate::page::pack::Bounds;
use crate::page::pack::findings::{
    Category, DelegatedReview, Disposition, Finding, Ruling, Severity, Status,
};
use crate::page::review;
use crate::repo::Repo;
use crate::report::escape::{one_line, shell_word};
use crate::report::{page as view, progress};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Have a model make a first pass over the tiles. It never counts as review
    Judge(JudgeArgs),
    /// Records of review that rest on someone's word
    #[command(subcommand)]
    Reviews(Reviews),
    /// Findings made outside an assignment
    #[command(subcommand)]
    Findings(Findings),
    /// Confirm or dismiss a check's hit or a judge's finding
    Disposition(DispositionArgs),
    /// Compute the verdict, and write it into the pack
    Verdict(VerdictArgs),
}

#[derive(Debug, clap::Args)]
pub struct PackArgs {
    /// The pack's folder
    dir: PathBuf,

    #[command(flatten)]
    format: FormatArgs,
}

#[derive(Debug, clap::Args)]
pub struct JudgeArgs {
    #[command(flatten)]
    pack: PackArgs,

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
}

#[derive(Debug, Subcommand)]
pub enum Reviews {
    /// Store that a reviewer completed some tiles. Without viewing codes this is only attested
    Add {
        #[command(flatten)]
        pack: PackArgs,
        #[arg(long, value_name = "NAME")]
        reviewer: String,
        /// The reviewer's model, by its name or its API id
        #[arg(long)]
        model: String,
        /// A primary tile, as CONTEXT/T001. Repeatable
        #[arg(long, value_name = "TILE", value_delimiter = ',')]
        assigned: Vec<String>,
        /// An assigned tile that the reviewer opened. Repeatable
        #[arg(long, value_name = "TILE", value_delimiter = ',')]
        completed: Vec<String>,
        #[arg(long, default_value = "complete")]
        status: Status,
    },
}

#[derive(Debug, Subcommand)]
pub enum Findings {
    /// Store a finding. A high or critical one fails the page
    Add {
        #[command(flatten)]
        pack: PackArgs,
        #[arg(long, value_name = "ID")]
        context: String,
        /// A tile that shows it, such as T003. Repeatable
        #[arg(long, value_name = "ID", required = true, value_delimiter = ',')]
        tile: Vec<String>,
        #[arg(long)]
        severity: Severity,
        #[arg(long)]
        category: Category,
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        observation: String,
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        recommendation: Option<String>,
        /// [default: the next of F001, F002, …]
        #[arg(long)]
        id: Option<String>,
        #[arg(long, value_name = "NAME")]
        reviewer: Option<String>,
    },
}

#[derive(Debug, clap::Args)]
pub struct DispositionArgs {
    #[command(flatten)]
    pack: PackArgs,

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
}

#[derive(Debug, clap::Args)]
pub struct VerdictArgs {
    #[command(flatten)]
    pack: PackArgs,

    /// The weakest evidence that may pass [default: delegated]
    #[arg(long, value_name = "LEVEL")]
    min_assurance: Option<Assurance>,

    /// Changes nothing, as reviews are remembered in .assize/ by their pixels. For scripts written for Harnery
    #[arg(long, value_name = "DIR", hide = true)]
    snapshot_store: Option<PathBuf>,
}

pub fn run(command: &Command, repo: &Repo, mut config: Config) -> Result<Outcome> {
    match command {
        Command::Verdict(VerdictArgs { pack, min_assurance, .. }) => {
            let verdict = review::conclude(repo, &config, &pack.dir, *min_assurance)?;
            let page = view::Page::of(repo, &pack.dir, verdict);
            pack.format.print(&page, view::verdict_text)?;
            return Ok(page.verdict.outcome);
        }
        Command::Judge(JudgeArgs { pack, model, context, pool, retain, .. }) => {
            config.limits.concurrency = pool.and_then(NonZeroU16::new).unwrap_or(config.limits.concurrency);
            let judged =
                review::judge(repo, &config, &pack.dir, model, context, *retain, &progress::Terminal::new())?;
            pack.format.print(&judged, |judged| view::judged_text(judged, &pack.dir))?;
            return Ok(judged.outcome);
        }
        Command::Reviews(Reviews::Add { pack, reviewer, model, assigned, completed, status }) => {
            let record = DelegatedReview {
                reviewer: reviewer.trim().to_owned(),
                model: Some(model.clone()),
                assigned_tiles: assigned.clone(),
                completed_tiles: completed.clone(),
                status: *status,
            };
            let (record, verdict) = review::add_review(repo, &config, &pack.dir, record)?;
            let dir = shell_word(&pack.dir.to_string_lossy());
            let next = match verdict.min_assurance {
                minimum if minimum <= Assurance::Attested => {
                    format!("Run `assize review-pack verdict {dir}`.")
                }
                minimum => format!(
                    "It covers nothing, as the minimum is {minimum}: a reviewer must take the tiles through an assignment \
                     and return their viewing codes. Run `assize review {dir} --delegate`."
                ),
            };
            let stored = json!({ "schema": "assize-pack-review/v1", "review": record, "assurance": "attested", "next": [next] });
            pack.format.print(&stored, |_| format!("The record is stored as attested.\nnext: {next}\n"))?;
        }
        Command::Findings(Findings::Add {
            pack,
            context,
            tile,
            severity,
            category,
            observation,
            recommendation,
            id,
            reviewer,
        }) => {
            let finding = Finding {
                id: id.clone().unwrap_or_default(),
                severity: *severity,
                category: *category,
                context_id: context.clone(),
                evidence: tile.clone(),
                observation: observation.clone(),
                recommendation: recommendation.clone(),
                confidence: None,
            };
            let (finding, _) = review::add_finding(repo, &config, &pack.dir, finding, reviewer.as_deref())?;
            let stored = json!({ "schema": "assize-pack-finding/v1", "finding": finding });
            pack.format.print(&stored, |_| format!("Stored {}.\n", finding.id))?;
        }
        Command::Disposition(args) => dispose(args, repo, &config)?,
    }
    Ok(Outcome::Pass)
}

fn dispose(args: &DispositionArgs, repo: &Repo, config: &Config) -> Result<()> {
    let (value, named) = args.words.split_last().map_or(("", &[][..]), |(value, named)| (value, named));
    let disposition: Ruling = clap::ValueEnum::from_str(value, true).map_err(|_| {
        anyhow::anyhow!("\"{value}\" is not one of confirmed, artifact, not-a-defect and duplicate-of-gate")
    })?;
    let named = named.iter().flat_map(|names| names.split(',')).map(str::to_owned);
    let targets: Vec<String> = named.chain(args.target.iter().cloned()).collect();
    anyhow::ensure!(
        args.all_high || !targets.is_empty(),
        "name a finding, as in desktop-light-default/T003#0"
    );
    let (note, by) = (args.note.clone(), args.by.clone());
    let entry = Disposition { target: String::new(), disposition, note, by, at: None };
    let (recorded, verdict) =
        review::dispose(repo, config, &args.pack.dir, &targets, args.context.as_deref(), &entry)?;
    let verb = if disposition == Ruling::Confirmed { "Confirmed" } else { "Dismissed" };
    args.pack.format.print(
        &json!({ "schema": "assize-pack-dispositions/v1", "dispositions": recorded }),
        |_| {
            let mut text = String::new();
            recorded.iter().for_each(|it| _ = writeln!(text, "{verb} {}", one_line(&it.target)));
            if disposition != Ruling::Confirmed && verdict.min_assurance >= Assurance::Delegated {
                text += "The tile's reviewer will see the note, and has the last word.\n";
            }
            text
        },
    )
}
