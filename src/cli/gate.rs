//! `assize gate`, `waive` and `supersede`.

use std::fs::File;
use std::io::Write as _;

use anyhow::{Context as _, Result};

use super::output::{self, FormatArgs};
use crate::evidence::Outcome;
use crate::gate::{self, Scope};
use crate::page::{self, pack::Pack};
use crate::repo::Repo;
use crate::report;
use crate::report::escape::one_line;
use crate::report::gate as view;
use crate::review::Subject;

#[derive(Debug, clap::Args)]
pub struct GateArgs {
    /// Judge what is staged, instead of the working tree
    #[arg(long, group = "scope")]
    staged: bool,

    /// Judge what HEAD has changed since it parted from REF, under the policy at REF
    #[arg(long, value_name = "REF", group = "scope")]
    base: Option<String>,

    /// Judge every ADR, changed or not
    #[arg(long, group = "scope")]
    all: bool,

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
    /// Annotations and a job summary for GitHub Actions
    Github,
}

pub fn gate(args: &GateArgs) -> Result<Outcome> {
    let scope = match &args.base {
        Some(base) => Scope::Branch(base.clone()),
        None if args.staged => Scope::Staged,
        None if args.all => Scope::All,
        None => Scope::WorkingTree,
    };
    let verdict = gate::run(&Repo::around(".".as_ref())?, &scope)?;
    match if args.json { Format::Json } else { args.format } {
        Format::Text => output::print(&view::text(&verdict))?,
        Format::Json => output::print_json(&verdict)?,
        Format::Github => {
            output::print(&view::annotations(&verdict))?;
            if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") {
                let file = File::options().append(true).create(true).open(path);
                file.and_then(|mut file| file.write_all(view::summary(&verdict).as_bytes()))
                    .context("cannot write the job summary that GITHUB_STEP_SUMMARY names")?;
            }
        }
    }
    Ok(verdict.outcome)
}

#[derive(Debug, clap::Args)]
pub struct WaiveArgs {
    /// The ADR, by path or by number. For a deletion, the path that it had. For a page, its pack's folder
    target: String,

    /// A finding in the pack, such as R001. Repeatable
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    finding: Vec<String>,

    /// Who takes responsibility
    #[arg(long, value_name = "NAME")]
    by: String,

    /// Why it may pass
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    why: String,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn waive(args: &WaiveArgs) -> Result<Outcome> {
    let (repo, config) = super::open_repo()?;
    let is_pack = Pack::was_at(args.target.as_ref());
    anyhow::ensure!(is_pack != args.finding.is_empty(), "name an ADR, or a pack's folder with --finding");
    if is_pack {
        let verdict =
            page::review::waive(&repo, &config, args.target.as_ref(), &args.finding, &args.by, &args.why)?;
        let page = report::page::Page::of(&repo, args.target.as_ref(), verdict);
        args.format.print(&page, report::page::verdict_text)?;
        return Ok(Outcome::Pass);
    }
    let waived = gate::waive(repo, &config, &args.target, &args.by, &args.why)?;
    args.format.print(&waived, |waived| {
        let what = if waived.deletion { "the deletion of" } else { "this text of" };
        one_line(&format!("Waived {what} {}. Commit {} with it.", waived.path, waived.waiver)) + "\n"
    })?;
    Ok(Outcome::Pass)
}

#[derive(Debug, clap::Args)]
pub struct SupersedeArgs {
    /// The older ADR, by path or by number
    adr: String,

    /// The ADR that says it supersedes it
    #[arg(long, value_name = "ADR")]
    by: String,

    #[command(flatten)]
    format: FormatArgs,
}

pub fn supersede(args: &SupersedeArgs) -> Result<Outcome> {
    let (repo, config) = super::open_repo()?;
    let successor = Subject::find(Repo::around(repo.root())?, &config, &args.by)?;
    let old = Subject::find(repo, &config, &args.adr)?;
    gate::supersede(&old, &successor)?;
    let marked =
        serde_json::json!({ "schema": "assize-supersede/v1", "path": old.path, "by": successor.path });
    args.format.print(&marked, |_| {
        one_line(&format!("Marked {} superseded by {}.", old.path, successor.path)) + "\n"
    })?;
    Ok(Outcome::Pass)
}
