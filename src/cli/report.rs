//! `assize report`.

use std::fs::File;
use std::io::Read as _;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;

use super::output::FormatArgs;
use crate::evidence::Outcome;
use crate::files::write_atomically;
use crate::repo::Repo;
use crate::report::escape::one_line;
use crate::report::html;
use crate::review::{self, LOCAL_FOLDER};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// An ADR, by path or by number
    target: String,

    /// The file to write [default: in .assize/reports/]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let conclusion = review::status(Repo::around(".".as_ref())?, &args.target)?;
    let (outcome, assurance) = (conclusion.outcome, conclusion.debate.assurance());
    let page = html::debate::render(&conclusion)?;
    let file = match &args.out {
        Some(file) => file.clone(),
        None => default_file(conclusion.debate.path.as_ref())?,
    };
    ensure!(
        is_replaceable(&file),
        "{} is there already and is not a report; name another file with --out",
        file.display()
    );
    write_atomically(&std::path::absolute(&file)?, page.as_bytes())?;
    let file = file.to_string_lossy();
    let written =
        json!({ "schema": "assize-report/v1", "outcome": outcome, "assurance": assurance, "file": file });
    args.format
        .print(&written, |_| format!("{outcome}, assurance {assurance}\nWrote {}\n", one_line(&file)))?;
    Ok(Outcome::Pass)
}

/// In the local folder, which git ignores and reviewers are not shown.
fn default_file(subject: &Path) -> Result<PathBuf> {
    let repo = Repo::around(".".as_ref())?;
    review::prepare_local_folder(&repo)?;
    let name = subject.file_stem().unwrap_or_default().to_string_lossy();
    Ok(repo.root().join(LOCAL_FOLDER).join("reports").join(format!("{name}.html")))
}

/// A slip in `--out` must not cost the user a file.
fn is_replaceable(file: &Path) -> bool {
    let Ok(existing) = file.metadata() else { return true };
    let mut start = Vec::new();
    existing.is_file()
        && File::open(file).and_then(|file| file.take(512).read_to_end(&mut start)).is_ok()
        && (start.is_empty() || html::is_report(&start))
}
