//! A review from start to end, as the command line and the MCP server ask for it.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::conclusion::Conclusion;
use super::delegated;
use super::preview::Preview;
use super::session::{Session, seats};
use super::subject::Subject;
use crate::adr::Seat;
use crate::config::Config;
use crate::delegation;
use crate::evidence::{Assurance, Outcome, Signer};
use crate::repo::Repo;
use crate::reviewers::{Panel, Progress};

/// Long enough for another short command to finish, and far shorter than a debate.
const PATIENCE: Duration = Duration::from_secs(2);

/// How a review is to be held. The stored fields also govern a delegated review's later steps.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub no_edit: bool,
    pub min_assurance: Option<Assurance>,
    /// The revision that all configuration comes from.
    pub base: Option<String>,
    #[serde(skip)]
    pub restart: bool,
    #[serde(skip)]
    pub max_rounds: Option<usize>,
    #[serde(skip)]
    pub excuse: Vec<(Seat, String)>,
}

/// Who fills the seats.
#[derive(Clone, Copy)]
pub enum Seating<'a> {
    /// These models, or else the configured ones, or else nobody.
    Models(&'a [String], &'a dyn Progress),
    Delegated {
        coordinator: &'a str,
    },
}

impl Request {
    pub(super) fn config(&self, repo: &Repo) -> Result<Config> {
        Config::for_review(repo, self.base.as_deref())
    }

    pub fn review(&self, repo: Repo, target: &str, seating: Seating) -> Result<Conclusion> {
        let config = self.config(&repo)?;
        let terms = config.review.terms(self.max_rounds, &self.excuse)?;
        let (panel, patience) = match seating {
            Seating::Models(models, _) => (panel(&repo, &config, models)?, PATIENCE),
            Seating::Delegated { .. } => (None, delegation::PATIENCE),
        };
        let subject = Subject::find(repo, &config, target)?;
        let signer = Signer::load()?;
        let mut session = Session::open(subject, &config, self, &signer, patience)?;
        session.begin(terms, panel.is_some() || matches!(seating, Seating::Delegated { .. }))?;
        let models = if let Seating::Models(models, _) = seating { models.to_vec() } else { Vec::new() };
        let posted = match (seating, panel) {
            (Seating::Delegated { coordinator }, _) => delegated::post(&session, self, coordinator)?,
            (Seating::Models(models, progress), Some(panel))
                if !session.is_delegated() || !models.is_empty() =>
            {
                let tools = session.tools();
                panel.run(&mut session, tools, progress)?;
                Vec::new()
            }
            (Seating::Models(..), _) => Vec::new(),
        };
        let is_delegated = session.is_delegated();
        let mut conclusion = session.conclude(&signer)?;
        // With reviewers at work, the rules alone are not the verdict, whatever the minimum.
        if is_delegated && conclusion.outcome == Outcome::Pass {
            conclusion.outcome = Outcome::Incomplete;
        }
        Ok(Conclusion { posted, models, ..conclusion })
    }

    /// What `review` would send to whom.
    pub fn preview(&self, repo: Repo, target: &str, models: &[String]) -> Result<Preview> {
        let config = self.config(&repo)?;
        let panel = panel(&repo, &config, models)?;
        let mut session = Session::rehearse(Subject::find(repo, &config, target)?, &config, self)?;
        session.begin(config.review.terms(self.max_rounds, &self.excuse)?, panel.is_some())?;
        session.preview(panel.as_ref())
    }
}

/// Models are not paid to debate without research that one approval would give them.
fn panel(repo: &Repo, config: &Config, models: &[String]) -> Result<Option<Panel>> {
    let panel = Panel::new(config, models, &seats())?;
    config.trust.require(panel.as_ref().and_then(|_| config.github.needing_trust(repo)))?;
    Ok(panel)
}

#[derive(Debug, Serialize)]
pub struct Replied {
    pub schema: &'static str,
    pub path: String,
    pub next: [String; 1],
}

/// Stores the author's answer to a finding.
pub fn reply(repo: Repo, target: &str, finding: &str, text: &str) -> Result<Replied> {
    let (config, request, signer) = (Config::load(&repo)?, Request::default(), Signer::load()?);
    let mut session =
        Session::open(Subject::find(repo, &config, target)?, &config, &request, &signer, PATIENCE)?;
    session.reply(finding, text)?;
    session.write_record(&signer)?;
    let debate = &session.debate;
    let is_over = debate.standing() == crate::debate::Standing::ConcludedWithoutConsensus;
    let flag = if is_over { " --restart" } else { "" };
    let adr = crate::report::escape::shell_word(&session.subject.path);
    let next = [format!("Answer any other findings, then run `assize review {adr}{flag}`.")];
    Ok(Replied { schema: "assize-reply/v1", path: session.subject.path, next })
}
