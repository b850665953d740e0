//! Whether the configured models could be asked. No key and no prompt is sent.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};

use super::{Check, State};
use crate::base::trust::Untrusted;
use crate::commands::config::Config;
use crate::commands::eval::{last_score, panel_name};
use crate::engine::{Assignment, Brief};
use crate::reviewers::{Panel, Planned};

const PATIENCE: Duration = Duration::from_secs(5);

pub fn checks(config: &Config) -> Vec<Check> {
    match Panel::new(&config.reviewers(), &[], &config.review.seat_names()) {
        Err(error) if error.is::<Untrusted>() => {}
        Err(error) => return vec![Check::failed("models", &error)],
        Ok(None) => {
            return vec![
                State::Note.of("models", "none is configured, so a review needs --delegate or --model"),
            ];
        }
        Ok(Some(_)) => {}
    }
    let models = &config.models;
    let lists: Vec<_> = models.default.iter().chain(models.seats.values()).map(|it| it.names()).collect();
    let mut reached = BTreeMap::new();
    let names: BTreeSet<_> = lists.iter().copied().flatten().collect();
    let results: BTreeMap<_, _> =
        names.into_iter().map(|name| (name, probe(config, name, &mut reached))).collect();
    let works = |name: &String| results.get(name).is_some_and(Result::is_ok);
    let check = |(name, result): (&&String, &Result<String>)| match result {
        Ok(detail) => State::Ok.of("model", format!("{name}: {detail}")),
        // The check of trust has the details, and the next step.
        Err(error) if error.is::<Untrusted>() => {
            State::Note.of("model", format!("{name}: not tried until approved"))
        }
        Err(error) => {
            let has_stand_in = lists.iter().all(|list| !list.contains(name) || list.iter().any(works));
            // A team that reviews in CI keeps its keys there.
            let state = if has_stand_in || config.policy.local_drafts { State::Note } else { State::Missing };
            state.of("model", format!("{name}: {error:#}"))
        }
    };
    results.iter().map(check).chain(panel_name(config, &[]).map(|panel| measured(&panel))).collect()
}

/// A model that answers may still accept anything.
fn measured(panel: &str) -> Check {
    match last_score(panel) {
        Some(score) => State::Note.of("eval", format!("{panel}: {score}")),
        None => State::Note.of("eval", format!("{panel} has not been measured here")).then("assize eval"),
    }
}

fn probe(config: &Config, name: &str, reached: &mut BTreeMap<String, Result<(), String>>) -> Result<String> {
    let Planned { endpoint, unavailable, .. } = plan(config, name)?;
    if let Some(why) = unavailable {
        return Err(anyhow!(why));
    }
    if !endpoint.starts_with("http") {
        return Ok(format!("{endpoint}, which was not started"));
    }
    let answer = reached.entry(endpoint.clone()).or_insert_with(|| {
        reach(&endpoint).map_err(|error| format!("cannot reach {endpoint}: {}", error.root_cause()))
    });
    answer.clone().map_err(|why| anyhow!(why))?;
    Ok(format!("{endpoint} answers. The model and any key were not tried"))
}

/// Where a request for this model would go.
fn plan(config: &Config, name: &str) -> Result<Planned> {
    let seats = config.review.seat_names();
    let panel = Panel::new(&config.reviewers(), &[name.to_owned()], &seats)?;
    let seat = seats.first().copied().unwrap_or_default().to_owned();
    let blank = Assignment { id: String::new(), seat, activity: String::new(), brief: Brief::default() };
    panel.and_then(|panel| panel.preview(&[blank]).pop()).context("it fills no seat")
}

/// Any status will do: it shows that the name, the proxy and the certificate work.
fn reach(endpoint: &str) -> Result<()> {
    let client = crate::base::http::client(endpoint)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let answer = runtime.block_on(async { client.get(endpoint).timeout(PATIENCE).send().await.map(drop) });
    runtime.shutdown_background();
    Ok(answer?)
}
