//! The checks and the tile review on a page.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::reading::{Arm, Found, Reading, State, Verdict};
use super::sitting::{COORDINATOR, Seating, Sitting, Step};
use crate::adr::Priority;
use crate::config::Config;
use crate::evidence::Assurance;
use crate::local::{LOCAL_FOLDER, prepare_local_folder};
use crate::page::pack::findings::Severity;
use crate::page::pack::{self, Bounds, Pack};
use crate::page::review::{self, Listed, Request, Source};
use crate::page::{Login, Target};
use crate::repo::Repo;
use crate::trust::Untrusted;

const TIMEOUT: Duration = Duration::from_secs(120);

/// Takes the review as far as it can go now.
pub fn advance(sitting: &Sitting) -> Result<Step> {
    let repo = Repo::around(sitting.folder)?;
    let (config, folder) = (configure(sitting, &repo)?, repo.root().join(LOCAL_FOLDER).join("pack"));
    if Pack::open(&folder).is_err() {
        prepare_local_folder(&repo)?;
        match capture(&repo.root().join(&sitting.case.path), &config, &folder) {
            Err(error) if crate::interrupt::has_come() || error.is::<Untrusted>() => return Err(error),
            // Without a browser, the ADRs are still worth measuring.
            Err(error) => {
                let reading = Reading { failures: vec![format!("{error:#}")], ..Reading::default() };
                return Ok(Step { reading, open: Vec::new() });
            }
            Ok(()) => {}
        }
    }
    let review = |seating| Request::default().review(&repo, &config, &folder, seating);
    let (verdict, open) = match sitting.seating {
        Seating::Models { tile_models, progress, .. } if sitting.arm != Arm::Rules => {
            review(crate::review::Seating::Models(tile_models, progress))?
        }
        Seating::Delegated if sitting.arm != Arm::Rules => {
            review(crate::review::Seating::Delegated { coordinator: COORDINATOR })?
        }
        _ => (review::assess(&repo, &config, &folder, Some(Assurance::Checks))?, Vec::new()),
    };

    let is_unruled = sitting.arm != Arm::Rules && verdict.findings.iter().any(Listed::awaits_ruling);
    let stands = verdict.findings.iter().any(Listed::stands);
    let mut reading = Reading {
        verdict: (verdict.missing.is_empty() && !is_unruled).then_some(if stands {
            Verdict::Blocked
        } else {
            Verdict::Accepted
        }),
        findings: verdict.findings.iter().map(found).collect(),
        failures: verdict.missing.into_iter().rev().filter(|_| open.is_empty()).collect(),
        ..Reading::default()
    };
    reading.credit(std::iter::empty(), verdict.usage);
    reading.models = verdict.reviews.into_iter().map(|review| review.model).collect();
    Ok(Step { reading, open })
}

/// The user's browser and providers, on the case's terms.
fn configure(sitting: &Sitting, repo: &Repo) -> Result<Config> {
    let user = sitting.config;
    let mut config = Config { providers: user.providers.clone(), limits: user.limits, ..Config::load(repo)? };
    config.trust.clone_from(&user.trust);
    config.page.browser.clone_from(&user.page.browser);
    config.page.contexts.clone_from(&sitting.case.contexts);
    // Any model may sit the exam: that is how one learns whether policy should list it.
    if let Seating::Models { tile_models, .. } = sitting.seating {
        let names = [tile_models, user.policy.tile_models.names()].concat();
        config.policy.tile_models = names.try_into().map_err(anyhow::Error::msg)?;
    }
    Ok(config)
}

fn capture(page: &Path, config: &Config, folder: &Path) -> Result<()> {
    let request = pack::Request {
        target: &Target::parse(&page.to_string_lossy())?,
        settings: &config.page,
        trust: &config.trust,
        login: &Login::default(),
        scopes: &[],
        models: config.policy.tile_models.names(),
        bounds: Bounds::DEFAULT,
        timeout: TIMEOUT,
        folder,
        managed: false,
    };
    pack::create(&request, &|_| {}).map(drop)
}

fn found(finding: &Listed) -> Found {
    let priority = match finding.severity {
        Severity::Critical => Priority::P0,
        Severity::High => Priority::P1,
        Severity::Medium | Severity::Low | Severity::Info => Priority::P2,
    };
    let is_check = finding.source == Source::Check;
    Found {
        id: finding.id.clone().unwrap_or_default(),
        by: if is_check { format!("rule {}", finding.category) } else { "tile reviewer".into() },
        priority,
        raised_as: priority,
        state: match finding.state {
            review::State::Open | review::State::Confirmed => State::Standing,
            review::State::Dismissed | review::State::Overturned | review::State::Waived => State::Rejected,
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
