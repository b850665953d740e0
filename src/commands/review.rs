//! What `assize review` is asked for, whatever the subject. The comments on fields are their flags' help.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::capture::Capture;
use super::subject::Kind;
use crate::adr::Seat;
use crate::engine::{Assurance, COORDINATOR, Options, Progress, Seating};
use crate::page::pack::Pack;
use crate::reviewers::Panel;

#[derive(Debug, Default, clap::Args)]
#[group(skip)]
pub struct Request {
    /// One ADR, by path or by number. Or one folder of HTML. Or any number of pages: URLs, HTML files or packs' folders
    #[arg(value_name = "TARGET", required_unless_present_any = ["pages", "changes"])]
    pub targets: Vec<String>,

    /// Review the site that [site] in assize.toml describes
    #[arg(long, conflicts_with = "targets")]
    pub pages: bool,

    /// Review a change to the code against the accepted ADRs: what is uncommitted, or see --staged and --base
    #[arg(long, conflicts_with_all = ["targets", "pages"])]
    pub changes: bool,

    /// With --changes: only what is staged
    #[arg(long, requires = "changes", conflicts_with_all = ["base", "targets", "pages"])]
    pub staged: bool,

    /// The model for every reviewer, such as anthropic/claude-sonnet-5. Repeat it to name fallbacks
    #[arg(long = "model", value_name = "PROVIDER/NAME")]
    pub models: Vec<String>,

    /// Call no model: print a prompt for each reviewer, to give to a subagent or a person
    #[arg(long, conflicts_with_all = ["models", "dry_run"])]
    pub delegate: bool,

    /// Your own name, which no reviewer may then use
    #[arg(long, value_name = "NAME", requires = "delegate")]
    pub coordinator: Option<String>,

    /// Take all configuration from this revision. Of a site or the code, review what has changed since
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,

    /// Show what would be sent to whom, and send nothing. Not with --delegate
    #[arg(long)]
    pub dry_run: bool,

    /// The weakest evidence that may pass [default: delegated]
    #[arg(long, value_name = "LEVEL")]
    pub min_assurance: Option<Assurance>,

    /// Ask one reviewer, who can fail the ADR and never pass it. The six later get its findings
    #[arg(long, help_heading = "For an ADR")]
    pub quick: bool,

    /// Leave the ADR alone, and write the proposed edits to a patch
    #[arg(long, help_heading = "For an ADR")]
    pub no_edit: bool,

    /// Open a new debate, in which the old one's open P0 and P1 findings carry over. Or capture a site again
    #[arg(long, help_heading = "For an ADR")]
    pub restart: bool,

    /// Lower the cap of ten rounds
    #[arg(long, value_name = "N", help_heading = "For an ADR")]
    pub max_rounds: Option<usize>,

    /// Excuse a reviewer, such as security, from the first reading. It still votes
    #[arg(long, value_name = "SEAT=REASON", value_parser = excusal, help_heading = "For an ADR")]
    pub excuse: Vec<(Seat, String)>,

    /// Review only what differs from this: the folder of an earlier pack or run, or a deployed URL
    #[arg(long, value_name = "DIR|URL", help_heading = "For a page")]
    pub before: Option<String>,

    /// What the change is meant to do, for its reviewers [default: the subjects of its commits]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = "For a page")]
    pub purpose: Option<String>,

    /// Review every Nth page, starting with the Ith, as one job of a CI matrix
    #[arg(long, value_name = "I/N", value_parser = shard, help_heading = "For a page")]
    pub shard: Option<(usize, usize)>,

    /// Record why you cannot use a model that policy prefers for tiles
    #[arg(long, value_name = "MODEL=REASON", value_parser = passing_over, help_heading = "For a page")]
    pub pass_over: Vec<(String, String)>,

    #[command(flatten, next_help_heading = "For a page")]
    pub capture: Capture,
}

impl Request {
    /// What the targets are. A flag for another kind is an error.
    pub fn kind(&self) -> Result<Kind> {
        let is_for_adr = self.no_edit
            || self.quick
            || (self.restart && !self.is_site())
            || self.max_rounds.is_some()
            || !self.excuse.is_empty();
        let is_for_page = self.shard.is_some()
            || self.before.is_some()
            || self.purpose.is_some()
            || !self.pass_over.is_empty()
            || self.capture.any_is_given();
        if self.changes {
            ensure!(
                !is_for_adr && !is_for_page,
                "--changes takes none of the flags for an ADR or a page; leave them out"
            );
            return Ok(Kind::Change);
        }
        if self.targets.iter().all(|target| Kind::of(target) == Kind::Page) {
            ensure!(
                !is_for_adr,
                "--quick, --no-edit, --restart, --max-rounds and --excuse are for an ADR; leave them out"
            );
            return Ok(Kind::Page);
        }
        let [target] = self.targets.as_slice() else {
            bail!("name one ADR, or only pages: URLs, HTML files and packs' folders");
        };
        ensure!(!is_for_page, "{target} is no URL, HTML file or pack; leave out the flags for a page");
        Ok(Kind::Adr)
    }

    /// Whether it names the configured site, or a folder of HTML.
    pub fn is_site(&self) -> bool {
        let is_folder = |it: &String| Path::new(it).is_dir() && !Pack::was_at(it.as_ref());
        self.pages || matches!(&self.targets[..], [only] if is_folder(only))
    }

    pub fn options(&self) -> Options {
        Options {
            no_edit: self.no_edit,
            quick: self.quick,
            min_assurance: self.min_assurance,
            base: self.base.clone(),
            staged: self.staged,
        }
    }

    pub fn seating<'a>(&'a self, panel: Option<&'a Panel>, progress: &'a dyn Progress) -> Seating<'a> {
        match self.delegate {
            true => Seating::Delegated { coordinator: self.coordinator.as_deref().unwrap_or(COORDINATOR) },
            false => Panel::seating(panel, progress),
        }
    }
}

fn shard(argument: &str) -> Result<(usize, usize), &'static str> {
    let numbers =
        argument.split_once('/').and_then(|(i, n)| i.trim().parse().ok().zip(n.trim().parse().ok()));
    numbers.filter(|&(i, n)| (1..=n).contains(&i)).ok_or("write it as in 2/4; the first shard is 1")
}

fn excusal(argument: &str) -> Result<(Seat, String), String> {
    let (seat, reason) =
        argument.split_once('=').ok_or("give a reason, as in security=\"no trust boundary moves\"")?;
    Ok((seat.trim().parse()?, reason.trim().to_owned()))
}

/// Reads `MODEL=REASON`.
pub fn passing_over(argument: &str) -> Result<(String, String), &'static str> {
    let parts = argument.split_once('=').filter(|(_, reason)| !reason.trim().is_empty());
    let (model, reason) = parts.ok_or("give a reason, as in gpt-5.6-luna=\"this host does not offer it\"")?;
    Ok((model.to_owned(), reason.trim().to_owned()))
}
