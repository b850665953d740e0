//! `assize review`, `reply` and `undo`.

use anyhow::Result;
use serde_json::json;

use super::open_repo;
use super::output::FormatArgs;
use crate::adr::Seat;
use crate::evidence::{Assurance, Outcome, Signer};
use crate::report::escape::{one_line, shell_word};
use crate::report::review::{self as view, Report};
use crate::report::{debate_log, progress};
use crate::review::{self, Options, Session, Subject};
use crate::reviewers::Panel;

#[derive(Debug, clap::Args)]
pub struct ReviewArgs {
    /// The ADR, by path or by number
    target: String,

    /// The model for every seat, such as anthropic/claude-sonnet-5. Repeat it to name fallbacks
    #[arg(long, value_name = "PROVIDER/NAME")]
    model: Vec<String>,

    /// Leave the ADR alone, and write the reviser's edits to a patch
    #[arg(long)]
    no_edit: bool,

    /// Show what would be sent to whom, and send nothing
    #[arg(long)]
    dry_run: bool,

    /// Open a new debate. The old log is kept, and its open P0 findings carry over
    #[arg(long)]
    restart: bool,

    /// Lower the cap of ten rounds
    #[arg(long, value_name = "N")]
    max_rounds: Option<usize>,

    /// Excuse a seat from the independent review. It still votes
    #[arg(long, value_name = "SEAT=REASON", value_parser = excusal)]
    excuse: Vec<(Seat, String)>,

    /// The weakest evidence that may pass [default: delegated]
    #[arg(long, value_name = "LEVEL")]
    min_assurance: Option<Assurance>,

    #[command(flatten)]
    format: FormatArgs,
}

fn excusal(argument: &str) -> Result<(Seat, String), String> {
    let (seat, reason) =
        argument.split_once('=').ok_or("give a reason, as in security=\"no trust boundary moves\"")?;
    let seat = Seat::named(seat.trim())
        .ok_or_else(|| format!("the seats are {}", Seat::ALL.map(Seat::name).join(", ")))?;
    Ok((seat, reason.trim().to_owned()))
}

pub fn review(args: &ReviewArgs) -> Result<Outcome> {
    let (repo, config) = open_repo()?;
    let options =
        Options { terms: config.review.terms(args.max_rounds, &args.excuse)?, restart: args.restart };
    let panel = Panel::new(&config, &args.model, &review::seats())?;
    let subject = Subject::find(repo, &config, &args.target)?;
    if args.dry_run {
        let mut session = Session::rehearse(subject, &config)?;
        session.begin(options)?;
        args.format.print(&session.preview(panel.as_ref())?, view::preview_text)?;
        return Ok(Outcome::Pass);
    }

    let signer = Signer::load()?;
    let mut session = Session::open(subject, &config)?;
    session.begin(options)?;
    if let Some(panel) = panel {
        let tools = session.tools();
        panel.run(&mut session, tools, &progress::Terminal::new())?;
    }
    let minimum = args.min_assurance.unwrap_or(config.policy.min_assurance);
    let conclusion = session.conclude(&signer, !args.no_edit, minimum)?;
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
    let (repo, config) = open_repo()?;
    let subject = Subject::find(repo, &config, &args.adr)?;
    let (path, signer) = (subject.path.clone(), Signer::load()?);
    let mut session = Session::open(subject, &config)?;
    session.reply(&args.finding, &args.text)?;
    session.write_record(&signer)?;
    let next = format!("assize review {}", shell_word(&path));
    let stored = json!({ "schema": "assize-reply/v1", "path": path, "next": next });
    args.format.print(&stored, |_| {
        format!("The reply is stored.\nnext: answer any other findings, then run `{next}`.\n")
    })?;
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
