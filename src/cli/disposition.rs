//! `assize review-pack disposition`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::output::FormatArgs;
use crate::page::pack::{self, Ruling};
use crate::report::escape;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The pack's folder
    dir: PathBuf,

    /// The hit's name, such as desktop-light-default/T003#0, or several with commas between them
    target: String,

    /// What the hit is
    value: Ruling,

    /// The reason, without which no hit is dismissed
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,

    /// Who decided
    #[arg(long, value_name = "NAME")]
    by: Option<String>,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let targets: Vec<String> = args.target.split(',').map(str::to_owned).collect();
    let recorded = pack::dispose(&args.dir, &targets, args.value, args.note.as_deref(), args.by.as_deref())?;
    let verb = if args.value == Ruling::Confirmed { "Confirmed" } else { "Dismissed" };
    args.format.print(&json!({ "schema": "assize-pack-dispositions/v1", "dispositions": recorded }), |_| {
        recorded.iter().map(|it| format!("{verb} {}\n", escape::one_line(&it.target))).collect()
    })
}
