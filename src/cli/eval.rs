//! `assize eval`.

use std::path::PathBuf;

use anyhow::Result;

use super::open_repo;
use super::output::{FormatArgs, notice, print};
use crate::eval::{Arm, Measurement, Subject};
use crate::evidence::Outcome;
use crate::report::escape::one_line;
use crate::report::{eval as view, progress};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A folder of cases with known answers [default: the built-in exam]
    folder: Option<PathBuf>,

    /// The model for every seat. Repeat it to name fallbacks
    #[arg(long, value_name = "PROVIDER/NAME")]
    model: Vec<String>,

    /// Post the assignments for outside reviewers, and return. Run it again for the next ones
    #[arg(long, conflicts_with = "model")]
    delegate: bool,

    /// The arms to measure beside the rules [default: all]
    #[arg(long, value_delimiter = ',')]
    arm: Vec<Arm>,

    /// Take the cases of one kind only
    #[arg(long)]
    subject: Option<Subject>,

    /// The cases to take [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    case: Vec<String>,

    /// Measure those arms and cases afresh, instead of going on from earlier runs
    #[arg(long)]
    restart: bool,

    /// Print only the prompts that await a reviewer, one a line
    #[arg(long, requires = "delegate", conflicts_with_all = ["format", "json"])]
    prompts: bool,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let measurement = Measurement {
        folder: args.folder.as_deref(),
        cases: &args.case,
        arms: &args.arm,
        subject: args.subject,
        models: &args.model,
        delegate: args.delegate,
        restart: args.restart,
        progress: &progress::Terminal::new(),
        notice: &|line| notice(&one_line(line)),
    };
    let scores = measurement.run(&open_repo()?.1)?;
    if args.prompts {
        print(&view::prompts(&scores))?;
        notice(&view::standing(&scores));
    } else {
        args.format.print(&scores, view::scores)?;
    }
    Ok(scores.outcome)
}
