//! The kinds of subject. Whatever serves any of them asks here which one it has, and what to call for it.

use std::path::Path;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::config::Config;
use crate::adr;
use crate::base::Repo;
use crate::engine::delegation::{SeatList, Seats};
use crate::engine::output::html::Rendered;
use crate::engine::{Lock, PATIENCE, Posting, Review};
use crate::page::pack::Pack;
use crate::page::{self, Target};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Kind {
    Adr,
    Page,
    Change,
}

impl Kind {
    /// What an argument names, or is meant to.
    pub fn of(target: &str) -> Self {
        if Target::looks_like_one(target) || Path::new(target).is_dir() { Self::Page } else { Self::Adr }
    }
}

pub fn seats(repo: &Repo) -> Seats {
    Seats { root: repo.root().to_owned(), reopen }
}

fn reopen(root: &Path, posting: &Posting) -> Result<Option<Box<dyn Review>>> {
    let (repo, subject) = (Repo::around(root)?, root.join(&posting.subject));
    let (kind, options) =
        (posting.kind.as_deref().unwrap_or(adr::review::KIND), posting.options.clone().unwrap_or_default());
    if kind == crate::change::KIND {
        return Ok(Some(Box::new(super::change::open(repo, &options, PATIENCE)?)));
    }
    if !subject.exists() || (kind == page::review::KIND && !Pack::is_at(&subject)) {
        return Ok(None);
    }
    let config = Config::for_review(&repo, options.base.as_deref())?;
    let adr = |repo| adr::review::Subject::find(repo, &config.adrs(&options), &subject.to_string_lossy());
    Ok(Some(match kind {
        adr::review::KIND => Box::new(adr::review::Session::resume(adr(repo)?, config.adrs(&options))?),
        page::review::KIND => {
            Box::new(page::review::Session::open(&repo, &config.pages(&repo, &options), &subject, PATIENCE)?)
        }
        _ => bail!("another version of Assize posted that review; run the command that started it again"),
    }))
}

/// The open assignments of one subject, or of all.
pub fn list_seats(repo: Repo, target: Option<&str>) -> Result<SeatList> {
    let seats = seats(&repo);
    let path = match target.map(|target| (Kind::of(target), target)) {
        None => None,
        Some((_, target)) if super::site::is_run(target.as_ref()) => None,
        Some((Kind::Adr | Kind::Change, target)) => Some(super::adr::find(repo, target)?.0.path),
        Some((Kind::Page, target)) => {
            Some(page::review::name_of(&repo, &Pack::open(target.as_ref())?.folder))
        }
    };
    seats.list(path.as_deref())
}

/// The HTML report of a review as it stands.
pub fn render(repo: Repo, target: &str) -> Result<Rendered> {
    match Kind::of(target) {
        Kind::Adr | Kind::Change => adr::views::html::render(&super::adr::conclusion(repo, target)?),
        Kind::Page if super::site::is_run(target.as_ref()) => super::site::render(&repo, target.as_ref()),
        Kind::Page => {
            let session =
                page::review::Session::open(&repo, &Config::load_pages(&repo)?, target.as_ref(), Lock::None)?;
            page::views::html::render(
                &session,
                &page::views::PageReport::of(&repo, target.as_ref(), session.verdict()),
            )
        }
    }
}
