//! `assize doctor`.

use anyhow::Result;

use super::output::FormatArgs;
use crate::evidence::Outcome;
use crate::hosts::{Host, doctor};
use crate::repo::Repo;
use crate::report::setup as view;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The coding agents to check [default: those that are set up here]
    #[arg(long, value_delimiter = ',')]
    host: Vec<Host>,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let diagnosis = doctor::run(&Repo::around(".".as_ref())?, &args.host);
    args.format.print(&diagnosis, view::diagnosis)?;
    Ok(diagnosis.outcome)
}
