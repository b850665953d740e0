//! `assize trust`.

use anyhow::Result;
use serde::Serialize;

use super::output::FormatArgs;
use crate::config::Config;
use crate::evidence::Outcome;
use crate::repo::Repo;
use crate::report::escape::one_line;
use crate::trust::{Setting, Trust};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Take the configuration from this revision instead of the working tree
    #[arg(long, value_name = "REF")]
    base: Option<String>,

    /// Show the settings, and approve nothing
    #[arg(long)]
    dry_run: bool,

    /// Withdraw every approval for this repository
    #[arg(long, conflicts_with_all = ["base", "dry_run"])]
    revoke: bool,

    #[command(flatten)]
    format: FormatArgs,
}

#[derive(Serialize)]
struct Listing {
    schema: &'static str,
    settings: Vec<Listed>,
    next: Vec<String>,
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    setting: Setting,
    approved: bool,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let repo = Repo::around(".".as_ref())?;
    let mut listing = Listing { schema: "assize-trust/v1", settings: Vec::new(), next: Vec::new() };
    if args.revoke {
        Trust::new(repo.root(), None).revoke()?;
        args.format.print(&listing, |_| "Nothing is approved for this repository any more.\n".into())?;
        return Ok(Outcome::Pass);
    }
    let config = Config::for_review(&repo, args.base.as_deref())?;
    let settings = config.needing_trust(&repo);
    if !args.dry_run {
        config.trust.approve(&settings)?;
    }
    for setting in settings {
        listing.settings.push(Listed { approved: config.trust.allows(&setting)?, setting });
    }
    listing.next.extend(listing.settings.iter().any(|it| !it.approved).then(|| config.trust.command()));
    args.format.print(&listing, text)?;
    Ok(Outcome::Pass)
}

fn text(listing: &Listing) -> String {
    if listing.settings.is_empty() {
        return "This repository names no program, address or variable that needs your approval.\n".into();
    }
    let line = |Listed { setting, approved }: &Listed| {
        let state = if *approved { "approved" } else { "not approved" };
        format!("{state}: {}\n", one_line(&format!("{} {}", setting.name, setting.effect)))
    };
    let closing = match listing.next.first() {
        Some(next) => format!("next: {next}\n"),
        None => {
            "A change to one of these needs approval again. `assize trust --revoke` withdraws it.\n".into()
        }
    };
    listing.settings.iter().map(line).chain([closing]).collect()
}
