//! The checks and the tile review on a page.

use anyhow::Result;

use super::observation::{Arm, Found, Observation, State, Verdict};
use super::trial::{Reached, Reviewers, Trial};
use crate::base::Repo;
use crate::base::trust::Untrusted;
use crate::commands::capture::Capture;
use crate::commands::config::Config;
use crate::engine::local::{LOCAL_FOLDER, prepare_local_folder};
use crate::engine::{Assurance, COORDINATOR, Lock, Options, PATIENCE, Seating};
use crate::page::Target;
use crate::page::pack::{Bounds, Pack};
use crate::page::review::{self, Listed, Session, Source};
use crate::reviewers::Panel;

/// Takes the review as far as it can go now.
pub fn advance(trial: &Trial) -> Result<Reached> {
    let repo = Repo::around(trial.folder)?;
    let (config, folder) = (configure(trial, &repo)?, repo.root().join(LOCAL_FOLDER).join("pack"));
    let pages = config.pages(&repo, &Options::default());
    if Pack::open(&folder).is_err() {
        prepare_local_folder(&repo)?;
        let target = Target::parse(&repo.root().join(&trial.case.path).to_string_lossy())?;
        match Capture::default().create(&repo, &pages, &target, Some(&folder), Bounds::DEFAULT, &|_| {}) {
            Err(error) if crate::base::interrupt::has_come() || error.is::<Untrusted>() => return Err(error),
            // Without a browser, the ADRs are still worth measuring.
            Err(error) => {
                let observation =
                    Observation { failures: vec![format!("{error:#}")], ..Observation::default() };
                return Ok(Reached { observation, open: Vec::new() });
            }
            Ok(_) => {}
        }
    }
    let review_with = |seating| {
        let mut session = Session::open(&repo, &pages, &folder, PATIENCE)?;
        let open = crate::engine::hold(&mut session, seating)?;
        anyhow::Ok((session.verdict(), open))
    };
    let (verdict, open) = match trial.seating {
        Reviewers::Models { tile_models, progress, .. } if trial.arm != Arm::Rules => {
            let panel = review::panel(&pages, &config.reviewers(), tile_models)?;
            review_with(Panel::seating(panel.as_ref(), progress))?
        }
        Reviewers::Delegated if trial.arm != Arm::Rules => {
            review_with(Seating::Delegated { coordinator: COORDINATOR })?
        }
        _ => {
            let by_checks = Options { min_assurance: Some(Assurance::Checks), ..Options::default() };
            (
                Session::open(&repo, &config.pages(&repo, &by_checks), &folder, Lock::None)?.verdict(),
                Vec::new(),
            )
        }
    };

    let is_unruled = trial.arm != Arm::Rules && verdict.findings.iter().any(Listed::awaits_ruling);
    let stands = verdict.findings.iter().any(Listed::stands);
    let mut observation = Observation {
        verdict: (verdict.missing.is_empty() && !is_unruled).then_some(if stands {
            Verdict::Blocked
        } else {
            Verdict::Accepted
        }),
        findings: verdict.findings.iter().map(found).collect(),
        failures: verdict.missing.into_iter().rev().filter(|_| open.is_empty()).collect(),
        ..Observation::default()
    };
    observation.credit(std::iter::empty(), verdict.usage);
    observation.models = verdict.reviews.into_iter().map(|review| review.model).collect();
    Ok(Reached { observation, open })
}

/// The user's browser and providers, on the case's terms.
fn configure(trial: &Trial, repo: &Repo) -> Result<Config> {
    let user = trial.config;
    let mut config = Config { providers: user.providers.clone(), limits: user.limits, ..Config::load(repo)? };
    config.trust.clone_from(&user.trust);
    config.page.browser.clone_from(&user.page.browser);
    config.page.contexts = Some(trial.case.contexts.clone());
    // Any model may sit the exam: that is how one learns whether policy should list it.
    if let Reviewers::Models { tile_models, .. } = trial.seating {
        let names = [tile_models, user.policy.tile_models.names()].concat();
        config.policy.tile_models = names.try_into().map_err(anyhow::Error::msg)?;
    }
    Ok(config)
}

fn found(finding: &Listed) -> Found {
    let priority = finding.severity.priority();
    let is_check = finding.source == Source::Check;
    Found {
        id: finding.id.clone().unwrap_or_default(),
        by: if is_check { format!("rule {}", finding.category) } else { "tile reviewer".into() },
        priority,
        raised_as: priority,
        state: match finding.state {
            review::State::Open | review::State::Confirmed => State::Standing,
            review::State::Dismissed
            | review::State::Known
            | review::State::Overturned
            | review::State::Waived => State::Rejected,
        },
        title: finding.observation.clone(),
        detail: if is_check {
            finding.category.clone()
        } else {
            finding.recommendation.clone().unwrap_or_default()
        },
        cites: finding.tiles.clone(),
        ..Found::blank()
    }
}
