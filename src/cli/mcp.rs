//! `assize mcp`.

use std::path::PathBuf;

use anyhow::Result;

use crate::evidence::Outcome;
use crate::hosts::mcp;
use crate::repo::Repo;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A folder in the repository, for a client that starts its servers elsewhere
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub fn run(args: &Args) -> Result<Outcome> {
    mcp::serve(&Repo::around(&args.folder)?)?;
    Ok(Outcome::Pass)
}
