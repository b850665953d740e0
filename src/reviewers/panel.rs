//! The models that fill each seat.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context as _, Result, bail, ensure};
use serde::Serialize;

use super::programs::Program;
use super::prompt::{Access, Prompt, Room, estimate_pictures, estimate_tokens};
use super::provider::{Env, Provider};
use super::settings::{Fallbacks, Limits, Providers};
use super::{ReviewerConfig, approval};
use crate::base::CONFIG_FILE;
use crate::engine::progress::Progress;
use crate::engine::{Assignment, Seating};

#[derive(Debug)]
pub struct Panel {
    /// Each seat's models, in the order in which they are tried.
    seats: BTreeMap<String, Vec<Model>>,
    pub(super) limits: Limits,
    /// Whether flags named its models.
    pub is_explicit: bool,
}

#[derive(Debug)]
pub(super) struct Model {
    /// `PROVIDER/NAME`.
    pub name: String,
    /// The name as the provider knows it.
    pub id: String,
    pub backend: Backend,
}

#[derive(Debug)]
pub(super) enum Backend {
    Server(Provider),
    Program(Program),
}

/// The first request that a reviewer would be sent.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "PlannedCall"))]
pub struct Planned {
    pub seat: String,
    pub activity: String,
    /// The first of the seat's models that could be asked, or its first if none could.
    pub model: String,
    /// A server's address, or a program's command.
    pub endpoint: String,
    /// An estimate, without the tools and their results.
    pub input_tokens: u64,
    pub max_output_tokens: u64,
    /// Why the prompt would not be sent, if it does not fit.
    pub refused: Option<String>,
    /// Why the model cannot be asked, if its key or its program is missing.
    pub unavailable: Option<String>,
}

impl Panel {
    /// `None` if no model is named, whatever keys the environment holds.
    pub fn new(config: &ReviewerConfig, model_flags: &[String], seats: &[&str]) -> Result<Option<Self>> {
        let panel = Self::with_env(config, model_flags, seats, &|variable| std::env::var(variable).ok())?;
        panel.map(|panel| panel.approved(config)).transpose()
    }

    /// The same models for every seat, whatever `[models]` says.
    pub fn of(config: &ReviewerConfig, names: &[String], seats: &[&str]) -> Result<Self> {
        let resolve = |name: &String| Model::resolve(name, &config.providers, &|it| std::env::var(it).ok());
        let seat = |seat: &&str| Ok(((*seat).to_owned(), names.iter().map(resolve).collect::<Result<_>>()?));
        Self {
            seats: seats.iter().map(seat).collect::<Result<_>>()?,
            limits: config.limits,
            is_explicit: false,
        }
        .approved(config)
    }

    /// Every panel that leaves this module passes here. A fallback counts, though it may never be asked.
    fn approved(self, config: &ReviewerConfig) -> Result<Self> {
        let providers: BTreeSet<_> =
            self.all_models().filter_map(|model| model.name.split('/').next()).collect();
        for setting in providers.into_iter().flat_map(|name| approval::of_provider(config, name)) {
            config.trust.require(setting)?;
        }
        Ok(self)
    }

    pub(super) fn with_env(
        config: &ReviewerConfig,
        flags: &[String],
        seats: &[&str],
        env: Env<'_>,
    ) -> Result<Option<Self>> {
        let models = &config.models;
        let known = [seats, &config.all_seats].concat();
        if let Some(seat) = models.seats.keys().find(|seat| !known.contains(&seat.as_str())) {
            let known = Vec::from_iter(BTreeSet::from_iter(known)).join(", ");
            bail!(
                "[models.seats] in {CONFIG_FILE} names `{seat}`, which is not a seat; the seats are {known}"
            );
        }
        if flags.is_empty() && !models.fills_any(seats) {
            return Ok(None);
        }
        let mut panel =
            Self { seats: BTreeMap::new(), limits: config.limits, is_explicit: !flags.is_empty() };
        for &seat in seats {
            let from_file = models.seats.get(seat).or(models.default.as_ref()).map(Fallbacks::names);
            let names = if flags.is_empty() { from_file.unwrap_or_default() } else { flags };
            ensure!(!names.is_empty(), Self::no_model(seat));
            let fallbacks = names.iter().map(|name| Model::resolve(name, &config.providers, env));
            panel.seats.insert(seat.to_owned(), fallbacks.collect::<Result<_>>()?);
        }
        Ok(Some(panel))
    }

    pub fn seating<'a>(panel: Option<&'a Self>, progress: &'a dyn Progress) -> Seating<'a> {
        panel.map_or(Seating::Nobody, |panel| Seating::Models(panel, progress))
    }

    /// What would be sent to whom. Uses no network, so a context is known only from the configuration.
    pub fn preview(&self, assignments: &[Assignment]) -> Vec<Planned> {
        let first_usable = |assignment: &Assignment| {
            let plans = self.models_of(&assignment.seat).iter().map(|model| self.plan(assignment, model));
            plans.min_by_key(|plan| plan.refused.is_some() || plan.unavailable.is_some())
        };
        assignments.iter().filter_map(first_usable).collect()
    }

    fn plan(&self, assignment: &Assignment, model: &Model) -> Planned {
        let (endpoint, input_tokens, room) = match &model.backend {
            Backend::Server(provider) => {
                let room = Room::new(provider.context_tokens, &self.limits);
                let access = if provider.tools && self.limits.tool_turns > 0 {
                    Access::Tools
                } else {
                    Access::Excerpts
                };
                (
                    provider.endpoint(),
                    Prompt::fit(&assignment.brief, provider, &[], access, room).tokens(),
                    room,
                )
            }
            Backend::Program(program) => {
                let prompt = program.prompt(&assignment.brief, &[]);
                (
                    program.command_line(),
                    estimate_tokens(&prompt) + estimate_pictures(&assignment.brief),
                    Room::new(None, &self.limits),
                )
            }
        };
        Planned {
            seat: assignment.seat.clone(),
            activity: assignment.activity.clone(),
            model: model.name.clone(),
            endpoint,
            input_tokens,
            max_output_tokens: room.for_answer(input_tokens),
            refused: model.server().and_then(|provider| room.refusal(input_tokens, provider)),
            unavailable: model.unavailable().map(str::to_owned),
        }
    }

    pub(super) fn models_of(&self, seat: &str) -> &[Model] {
        self.seats.get(seat).map_or(&[], Vec::as_slice)
    }

    pub(super) fn all_models(&self) -> impl Iterator<Item = &Model> {
        self.seats.values().flatten()
    }

    pub(super) fn no_model(seat: &str) -> String {
        format!(
            "the seat {seat} has no model; in {CONFIG_FILE}, set default in [models] or {seat} in [models.seats]"
        )
    }
}

impl Model {
    fn resolve(name: &str, providers: &Providers, env: Env<'_>) -> Result<Self> {
        let (provider, id) = (name.split_once('/'))
            .map(|(provider, id)| (provider.trim(), id.trim()))
            .filter(|(provider, id)| !provider.is_empty() && !id.is_empty())
            .with_context(|| {
                format!("the model `{name}` is not written PROVIDER/NAME, as in ollama/qwen3:8b")
            })?;
        Ok(Self {
            name: format!("{provider}/{id}"),
            id: id.to_owned(),
            backend: match Program::resolve(provider, id, providers, env)? {
                Some(program) => Backend::Program(program),
                None => Backend::Server(Provider::resolve(provider, id, providers, env)?),
            },
        })
    }

    pub fn server(&self) -> Option<&Provider> {
        match &self.backend {
            Backend::Server(provider) => Some(provider),
            Backend::Program(_) => None,
        }
    }

    pub fn unavailable(&self) -> Option<&str> {
        match &self.backend {
            Backend::Server(provider) => provider.unavailable(),
            Backend::Program(program) => program.executable.as_ref().err().map(String::as_str),
        }
    }

    /// The provider's name and how many seats may use it at once, if that is limited.
    pub fn quota(&self) -> Option<(&str, usize)> {
        match &self.backend {
            Backend::Server(provider) => Some((&provider.name, provider.concurrency?)),
            Backend::Program(program) => Some((&program.provider, program.concurrency?)),
        }
    }
}
