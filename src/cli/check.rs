//! `assize check`: the rules alone, with no model.

use std::path::PathBuf;

use anyhow::Result;

use super::{list, output};
use crate::adr::Collection;
use crate::adr::rules::{self, Scope};
use crate::evidence::Outcome;
use crate::report::check::Report;
use crate::report::{annotations, sarif};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Records by path or by number, or folders of them [default: the whole repository]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The branch to merge into: records changed since count as open, and its numbers as taken
    #[arg(long, value_name = "REF")]
    base: Option<String>,

    /// Hold settled records to the same standard as proposed and changed ones
    #[arg(long)]
    strict: bool,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let (repo, config) = super::open_repo()?;
    let paths = crate::review::with_numbers_resolved(&repo, &config, &args.paths)?;
    let load = |paths| Collection::load(&repo, &config.adr, paths);
    let only = if paths.is_empty() { None } else { Some(load(&paths)?) };
    let collection = load(&[])?;
    let scope = Scope { only: only.as_ref(), base: args.base.as_deref(), strict: args.strict };
    let findings = rules::check(&repo, &config.rules, &collection, scope)?;

    let report = Report { checked: only.as_ref().unwrap_or(&collection), findings: &findings };
    match if args.json { Format::Json } else { args.format } {
        Format::Text => output::print(&report.text()),
        Format::Json => output::print_json(&report.json()),
        Format::Sarif => output::print_json(&sarif::log(&report)),
        Format::Github => output::print(&annotations::render(&report)),
    }?;
    if report.outcome() == Outcome::Incomplete {
        list::explain_none_found("check", &report.checked.searched);
    }
    let outcome = report.outcome();
    // The process is about to end, and freeing thousands of records one by one would delay that.
    std::mem::forget((findings, collection));
    Ok(outcome)
}
