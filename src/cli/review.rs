//! `assize review`, `reply` and `undo`.

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::open_repo;
use super::output::FormatArgs;
use super::review_page::{self, PageArgs};
use crate::adr::Seat;
use crate::evidence::{Assurance, Outcome};
use crate::repo::Repo;
use crate::report::escape::one_line;
use crate::report::review::{self as view, Report};
use crate::report::{debate_log, progress};
use crate::review::{self, Request, Seating, Subject};
use crate::reviewers::Progress;

#[derive(Debug, clap::Args)]
pub struct ReviewArgs {
    /// One ADR, by path or by number. Or any number of pages, each a URL, an HTML file or a pack's folder
    #[arg(value_name = "TARGET", required = true)]
    pub targets: Vec<String>,

    /// The model for every seat, such as anthropic/claude-sonnet-5. Repeat it to name fallbacks
    #[arg(long, value_name = "PROVIDER/NAME")]
    pub model: Vec<String>,

    /// Post the assignments for outside reviewers, and return. See `assize seat`
    #[arg(long, conflicts_with_all = ["model", "dry_run"])]
    delegate: bool,

    /// Your own name, which then cannot take a seat
    #[arg(long, value_name = "NAME", requires = "delegate")]
    coordinator: Option<String>,

    /// Take all configuration from this revision instead of the working tree
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,

    /// Show what would be sent to whom, and send nothing
    #[arg(long)]
    pub dry_run: bool,

    /// The weakest evidence that may pass [default: delegated]
    #[arg(long, value_name = "LEVEL")]
    pub min_assurance: Option<Assurance>,

    #[command(flatten)]
    pub format: FormatArgs,

    /// Leave the ADR alone, and write the reviser's edits to a patch
    #[arg(long, help_heading = "For an ADR")]
    no_edit: bool,

    /// Open a new debate. The old log is kept, and its open P0 and P1 findings carry over
    #[arg(long, help_heading = "For an ADR")]
    restart: bool,

    /// Lower the cap of ten rounds
    #[arg(long, value_name = "N", help_heading = "For an ADR")]
    max_rounds: Option<usize>,

    /// Excuse a seat from the independent review. It still votes
    #[arg(long, value_name = "SEAT=REASON", value_parser = excusal, help_heading = "For an ADR")]
    excuse: Vec<(Seat, String)>,

    #[command(flatten, next_help_heading = "For a page")]
    pub page: PageArgs,
}

impl ReviewArgs {
    pub fn seating<'a>(&'a self, progress: &'a dyn Progress) -> Seating<'a> {
        match self.delegate {
            true => Seating::Delegated { coordinator: self.coordinator.as_deref().unwrap_or("coordinator") },
            false => Seating::Models(&self.model, progress),
        }
    }
}

fn excusal(argument: &str) -> Result<(Seat, String), String> {
    let (seat, reason) =
        argument.split_once('=').ok_or("give a reason, as in security=\"no trust boundary moves\"")?;
    let seat = Seat::named(seat.trim())
        .ok_or_else(|| format!("the seats are {}", Seat::ALL.map(Seat::name).join(", ")))?;
    Ok((seat, reason.trim().to_owned()))
}

pub fn review(args: &ReviewArgs) -> Result<Outcome> {
    let repo = Repo::around(".".as_ref())?;
    if args.targets.iter().all(|target| review_page::is_page(target)) {
        let is_for_adr = args.no_edit || args.restart || args.max_rounds.is_some() || !args.excuse.is_empty();
        ensure!(
            !is_for_adr,
            "--no-edit, --restart, --max-rounds and --excuse are for an ADR; leave them out"
        );
        return review_page::review(&repo, args);
    }
    let [target] = args.targets.as_slice() else {
        bail!("name one ADR, or only pages: URLs, HTML files and packs' folders");
    };
    ensure!(
        !args.page.any_is_given(),
        "{target} is no URL, HTML file or pack; leave out the flags for a page"
    );
    let request = Request {
        no_edit: args.no_edit,
        min_assurance: args.min_assurance,
        base: args.base.clone(),
        restart: args.restart,
        max_rounds: args.max_rounds,
        excuse: args.excuse.clone(),
    };
    if args.dry_run {
        args.format.print(&request.preview(repo, target, &args.model)?, view::preview_text)?;
        return Ok(Outcome::Pass);
    }
    let conclusion = request.review(repo, target, args.seating(&progress::Terminal::new()))?;
    let report = Report::of(&conclusion);
    let closing = debate_log::closing(&report)?;
    args.format.print(&report, |report| view::text(report, &conclusion.debate, &closing))?;
    Ok(report.outcome)
}

#[derive(Debug, clap::Args)]
pub struct ReplyArgs {
    /// The ADR, by path or by number
    adr: String,

    /// The finding, such as F3, or "split" to contest a split
    finding: String,

    /// Your answer
    #[arg(allow_hyphen_values = true)]
    text: String,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn reply(args: &ReplyArgs) -> Result<Outcome> {
    let replied = review::reply(Repo::around(".".as_ref())?, &args.adr, &args.finding, &args.text)?;
    args.format.print(&replied, |replied| format!("The reply is stored.\nnext: {}\n", replied.next[0]))?;
    Ok(Outcome::Pass)
}

#[derive(Debug, clap::Args)]
pub struct UndoArgs {
    /// The ADR, by path or by number
    adr: String,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn undo(args: &UndoArgs) -> Result<Outcome> {
    let (repo, config) = open_repo()?;
    let subject = Subject::find(repo, &config, &args.adr)?;
    review::undo(&subject)?;
    let restored = json!({ "schema": "assize-undo/v1", "path": subject.path });
    args.format.print(&restored, |_| format!("Restored {}.\n", one_line(&subject.path)))?;
    Ok(Outcome::Pass)
}
