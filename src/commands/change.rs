//! The commands on a change to the code.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::config::Config;
use super::review::Request;
use crate::adr::Collection;
use crate::base::Repo;
use crate::base::repo::with_slashes;
use crate::change::views::governing::Governing;
use crate::change::views::preview::Preview;
use crate::change::views::report::Report;
use crate::change::{self, SEATS, Session};
use crate::engine::output::Message;
use crate::engine::output::html::Rendered;
use crate::engine::{Lock, Options, Progress, hold};
use crate::reviewers::Panel;

/// Of a folder that is named, so many files stand for it.
const MOST_FILES_OF_A_FOLDER: usize = 500;

/// Names a change. The comments on fields are their flags' help.
#[derive(Debug, Default, clap::Args)]
#[group(skip)]
pub struct Which {
    /// The change to the code, as `assize review --changes` takes it
    #[arg(long, conflicts_with = "target")]
    changes: bool,
    /// With --changes: what is staged
    #[arg(long, requires = "changes", conflicts_with_all = ["base", "target"])]
    staged: bool,
    /// With --changes: all since the branch left REF
    #[arg(long, value_name = "REF", requires = "changes", conflicts_with = "target")]
    base: Option<String>,
}

impl Which {
    pub fn render(&self, repo: Repo) -> Result<Rendered> {
        change::views::html::render(&self.open(repo)?)
    }

    fn open(&self, repo: Repo) -> Result<Session> {
        open(
            repo,
            &Options { base: self.base.clone(), staged: self.staged, ..Options::default() },
            Lock::None,
        )
    }

    pub fn waive(
        &self,
        repo: Repo,
        findings: &[String],
        by: &str,
        why: &str,
    ) -> Result<Message<crate::change::Waived>> {
        change::waive(&self.open(repo)?, findings, by, why)
    }
}

/// Under the configuration of its base, so that a change can neither hide an ADR nor loosen policy.
pub(super) fn open(repo: Repo, options: &Options, lock: Lock) -> Result<Session> {
    let config = settled(&repo, options)?.adrs(options);
    Session::open(repo, config, lock)
}

fn settled(repo: &Repo, options: &Options) -> Result<Config> {
    options.base.as_deref().map_or_else(|| Config::at_head(repo), |base| Config::for_review(repo, Some(base)))
}

fn panel(repo: &Repo, request: &Request) -> Result<Option<Panel>> {
    let config = Config::for_review(repo, request.base.as_deref())?;
    if request.delegate { Ok(None) } else { Panel::new(&config.reviewers(), &request.models, &SEATS) }
}

pub fn review(repo: Repo, request: &Request, progress: &dyn Progress) -> Result<Report> {
    let (panel, options) = (panel(&repo, request)?, request.options());
    let seating = request.seating(panel.as_ref(), progress);
    let lock =
        seating.lock(repo.root(), &change::records_in(settled(&repo, &options)?.review.log_folder.as_str()));
    let mut session = open(repo, &options, lock)?;
    let posted = hold(&mut session, seating)?;
    Ok(Report::of(&session, &request.models, posted))
}

pub fn preview(repo: Repo, request: &Request) -> Result<Preview> {
    let panel = panel(&repo, request)?;
    Preview::of(open(repo, &request.options(), Lock::None)?, panel.as_ref())
}

/// The ADRs that govern these files or folders.
pub fn governing(repo: &Repo, adrs: &[PathBuf], files: &[PathBuf]) -> Result<Governing> {
    let collection = Collection::load(repo, &Config::load(repo)?.adr, adrs)?;
    let mut paths = Vec::new();
    for file in files {
        let path = planned_path(repo, file)?;
        if file.is_dir() {
            let below = repo.files().iter().filter(|it| Path::new(it).starts_with(&path));
            paths.extend(below.take(MOST_FILES_OF_A_FOLDER).cloned());
        } else {
            paths.push(path);
        }
    }
    Ok(Governing::of(repo, &collection, paths))
}

/// Relative to the root, though the file may be yet to be written.
fn planned_path(repo: &Repo, file: &Path) -> Result<String> {
    let file = std::path::absolute(file)?;
    let existing = file.ancestors().find(|it| it.exists()).context("that path leads nowhere")?;
    let rest = with_slashes(file.strip_prefix(existing)?);
    crate::base::paths::join(&repo.relative(existing)?, &rest).context("that path is outside the repository")
}
