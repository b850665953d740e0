//! `assize report`.

use std::fs::File;
use std::io::Read as _;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;

use super::open_repo;
use super::output::FormatArgs;
use crate::evidence::{Assurance, Outcome};
use crate::files::write_atomically;
use crate::local::LOCAL_FOLDER;
use crate::page::review::Case;
use crate::repo::Repo;
use crate::report::escape::one_line;
use crate::report::html;
use crate::report::page::Page;
use crate::review;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// An ADR, by path or by number, or a pack's folder
    target: String,

    /// The file to write [default: in .assize/reports/]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    #[command(flatten)]
    format: FormatArgs,
}

struct Rendered {
    subject: PathBuf,
    outcome: Outcome,
    assurance: Assurance,
    html: String,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let target = Path::new(&args.target);
    let Rendered { subject, outcome, assurance, html } =
        if target.is_dir() { of_pack(target)? } else { of_debate(&args.target)? };
    let file = args.out.clone().map_or_else(|| default_file(&subject), Ok)?;
    ensure!(
        is_replaceable(&file),
        "{} is there already and is not a report; name another file with --out",
        file.display()
    );
    write_atomically(&std::path::absolute(&file)?, html.as_bytes())?;
    let file = file.to_string_lossy();
    let written =
        json!({ "schema": "assize-report/v1", "outcome": outcome, "assurance": assurance, "file": file });
    args.format
        .print(&written, |_| format!("{outcome}, assurance {assurance}\nWrote {}\n", one_line(&file)))?;
    Ok(Outcome::Pass)
}

fn of_debate(target: &str) -> Result<Rendered> {
    let conclusion = review::status(Repo::around(".".as_ref())?, target)?;
    Ok(Rendered {
        html: html::debate::render(&conclusion)?,
        outcome: conclusion.outcome,
        assurance: conclusion.debate.assurance(),
        subject: conclusion.debate.path.into(),
    })
}

fn of_pack(folder: &Path) -> Result<Rendered> {
    let (repo, config) = open_repo()?;
    let case = Case::read(&repo, &config, folder, None)?;
    let page = Page::of(&repo, folder, case.evidence().verdict());
    Ok(Rendered {
        html: html::page::render(&case, &page)?,
        outcome: page.verdict.outcome,
        assurance: page.verdict.assurance,
        subject: dunce::canonicalize(folder)?,
    })
}

/// In the local folder, which git ignores and reviewers are not shown.
fn default_file(subject: &Path) -> Result<PathBuf> {
    let repo = Repo::around(".".as_ref())?;
    crate::local::prepare_local_folder(&repo)?;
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
