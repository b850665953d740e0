//! The review of one pack from start to end, as the command line asks for it.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::delegated;
use super::event::{Event, Seat};
use super::session::Session;
use super::verdict::Verdict;
use crate::config::{Config, FILE};
use crate::delegation::{self, OpenSeat};
use crate::evidence::{Assignment, Assurance, Engine as _};
use crate::repo::Repo;
use crate::review::Seating;
use crate::reviewers::{NoTools, Panel, Planned};

/// Long enough for another short command to finish, and far shorter than a review.
const PATIENCE: Duration = Duration::from_secs(2);

/// How a review is to be held. The stored fields also govern a delegated review's later steps.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub min_assurance: Option<Assurance>,
    /// The revision that all configuration comes from.
    pub base: Option<String>,
    /// Models that the coordinator cannot seat, each with the reason.
    #[serde(skip)]
    pub pass_over: Vec<(String, String)>,
}

impl Request {
    pub fn config(&self, repo: &Repo) -> Result<Config> {
        Config::for_review(repo, self.base.as_deref())
    }

    /// Refuses what could never end in a review, before anything is captured or paid for.
    pub fn check(&self, config: &Config, seating: Seating) -> Result<()> {
        if let Some(objection) =
            self.pass_over.iter().find_map(|(it, _)| config.policy.tile_models.objection(it))
        {
            bail!("{objection}; correct --pass-over");
        }
        match seating {
            Seating::Models(flags, _) => panel(config, flags).map(drop),
            Seating::Delegated { .. } => {
                let minimum = self.min_assurance.unwrap_or(config.policy.min_assurance);
                ensure!(
                    minimum <= Assurance::Delegated,
                    "the minimum assurance is {minimum}; use --model, not --delegate"
                );
                Ok(())
            }
        }
    }

    /// The verdict as it then stands, and the assignments that were posted.
    pub fn review(
        &self,
        repo: &Repo,
        config: &Config,
        folder: &Path,
        seating: Seating,
    ) -> Result<(Verdict, Vec<OpenSeat>)> {
        self.check(config, seating)?;
        let is_delegated = delegation::is_posted(repo.root(), &delegated::name_of(repo, folder));
        let patience = if is_delegated { delegation::PATIENCE } else { PATIENCE };
        let mut session = Session::open(repo, config, folder, self.min_assurance, patience)?;
        self.pass_over.iter().try_for_each(|(model, reason)| session.record_fallback(model, reason))?;
        let mut assignments = Vec::new();
        match seating {
            Seating::Delegated { coordinator } => {
                if !session.case.history.coordinators.iter().any(|name| name == coordinator) {
                    session.commit(Event::Coordinator(coordinator.to_owned()))?;
                }
                session.assign()?;
                assignments = delegated::post(repo, &session, self, coordinator)?;
            }
            Seating::Models([], _) if is_delegated => {}
            Seating::Models(flags, progress) => {
                if let Some((panel, names)) = panel(config, flags)? {
                    let models = &config.policy.tile_models;
                    let is_absent =
                        |model: &&String| names.iter().all(|it| models.name_of(it) != Some(model));
                    for model in models.names().iter().filter(is_absent) {
                        if !session.case.history.passed_over.contains_key(model) {
                            session.record_fallback(model, "it is not configured")?;
                        }
                    }
                    session.assign()?;
                    panel.run(&mut session, Arc::new(NoTools), progress)?;
                }
            }
        }
        Ok((session.conclude()?, assignments))
    }

    /// What `review` would send to whom.
    pub fn preview(
        &self,
        repo: &Repo,
        config: &Config,
        folder: &Path,
        flags: &[String],
    ) -> Result<Vec<Planned>> {
        let Some((panel, _)) = panel(config, flags)? else { return Ok(Vec::new()) };
        let mut session = Session::rehearse(repo, config, folder, self.min_assurance)?;
        session.assign()?;
        let plan = |mut assignment: Assignment| {
            assignment.brief.pictures = session.pictures(&assignment.id, "")?;
            panel.preview(&[assignment]).pop().context("the assignment has no model")
        };
        session.open_assignments()?.into_iter().map(plan).collect()
    }
}

/// The models that may review tiles, in policy's order. `None` if there are none.
fn panel(config: &Config, flags: &[String]) -> Result<Option<(Panel, Vec<String>)>> {
    let models = &config.policy.tile_models;
    let named =
        if flags.is_empty() { config.page.models.as_ref().map_or(&[][..], |it| it.names()) } else { flags };
    if let Some(objection) = named.iter().find_map(|name| models.objection(name)) {
        bail!(
            "{objection}. Name one by its API id, or replace the list with tile_models under [policy] in {FILE}"
        );
    }
    // The models for debates need not be among those for tiles.
    let general =
        config.models.default.iter().flat_map(|it| it.names()).filter(|it| models.rank(it).is_some());
    let mut names: Vec<String> = if named.is_empty() { general.cloned().collect() } else { named.to_vec() };
    names.sort_by_key(|name| models.rank(name));
    if names.is_empty() {
        return Ok(None);
    }
    Ok(Some((Panel::of(config, &names, &Seat::ALL.map(Seat::name))?, names)))
}
