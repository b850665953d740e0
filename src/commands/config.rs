//! `assize.toml`. Each table's type lives with the module that it configures.

use std::io::ErrorKind;

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::adr::{AdrConfig, Seat};
use crate::base::trust::Setting;
use crate::base::{CONFIG_FILE, Repo, Trust, shell_word};
use crate::engine::{Options, Policy};
use crate::page::PageConfig;
use crate::reviewers::ReviewerConfig;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Where the ADRs are. Without it they are found by name and content.
    pub adr: crate::adr::Settings,
    /// The priority of each rule, as `RULE = "off"`, `"P0"`, `"P1"` or `"P2"`.
    pub rules: crate::adr::rules::Settings,
    /// How an ADR is debated.
    pub review: crate::adr::review::Settings,
    /// How a page is captured, checked and reviewed.
    pub page: crate::page::Settings,
    /// How to start the repository's site and find its pages. With this table, the gate watches the site's sources.
    pub site: Option<crate::page::site::Settings>,
    /// What the gate accepts as evidence. A change to it counts once it is committed, or in CI once it is merged.
    pub policy: crate::engine::Policy,
    /// What the hooks in a coding agent hold back.
    pub hooks: Hooks,
    /// Where on GitHub a review looks for related issues and pull requests.
    pub github: crate::forge::Settings,
    /// Where on GitLab a review looks for related issues and merge requests.
    pub gitlab: crate::forge::Settings,
    pub models: crate::reviewers::Models,
    /// Servers and programs, by the name that comes before the slash in `PROVIDER/NAME`.
    pub providers: crate::reviewers::Providers,
    pub limits: crate::reviewers::Limits,
    #[serde(skip)]
    pub trust: Trust,
}

/// The `[hooks]` table.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Hooks {
    /// The subagents and skills that an agent may not start while an ADR that it changed awaits review.
    pub hand_over: Vec<String>,
}

impl Default for Hooks {
    fn default() -> Self {
        Self { hand_over: vec!["planner".into(), "task-generator".into()] }
    }
}

impl Config {
    /// The working tree's configuration, or the defaults if it has none.
    pub fn load(repo: &Repo) -> Result<Self> {
        let config = match std::fs::read(repo.root().join(CONFIG_FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Self::default(),
            read => Self::parse(Some(read.with_context(|| format!("cannot read {CONFIG_FILE}"))?))?,
        };
        Ok(Self { trust: Trust::new(repo.root(), None), ..config })
    }

    /// The working tree's share for ADRs.
    pub fn load_adrs(repo: &Repo) -> Result<AdrConfig> {
        Ok(Self::load(repo)?.adrs(&Options::default()))
    }

    /// The working tree's share for pages.
    pub fn load_pages(repo: &Repo) -> Result<PageConfig> {
        Ok(Self::load(repo)?.pages(repo, &Options::default()))
    }

    /// The configuration as a revision has it. The caller has made sure that the revision exists.
    pub fn at(repo: &Repo, revision: &str) -> Result<Self> {
        Self::parse(repo.file_at(revision, CONFIG_FILE))
            .with_context(|| format!("cannot use the configuration at {revision}"))
    }

    /// The working tree's, or else all of it from `base`, which the branch must have parted from.
    pub fn for_review(repo: &Repo, base: Option<&str>) -> Result<Self> {
        let Some(base) = base else { return Self::load(repo) };
        crate::base::tree::merge_base(repo, base)?;
        Ok(Self { trust: Trust::new(repo.root(), Some(shell_word(base))), ..Self::at(repo, base)? })
    }

    pub fn adrs(&self, options: &Options) -> AdrConfig {
        AdrConfig {
            discovery: self.adr.clone(),
            rules: self.rules.clone(),
            review: self.review.clone(),
            github: self.github.clone(),
            gitlab: self.gitlab.clone(),
            policy: self.policy_with(options),
            trust: self.trust.clone(),
            options: options.clone(),
        }
    }

    /// As for an ADR, the right to waive is the committed one. Where that cannot be read, nobody has it.
    pub fn pages(&self, repo: &Repo, options: &Options) -> PageConfig {
        let mut config = self.pages_as_written(options);
        if options.base.is_none() {
            let nobody = || Policy { waiver_keys: Some(Vec::new()), ..Policy::default() };
            config.policy =
                config.policy.with_waivers_of(Self::at_head(repo).map_or_else(|_| nobody(), |it| it.policy));
        }
        config
    }

    pub fn pages_as_written(&self, options: &Options) -> PageConfig {
        PageConfig {
            page: self.page.clone(),
            site: self.site.clone(),
            records: crate::page::site::records_in(self.review.log_folder.as_str()),
            policy: self.policy_with(options),
            trust: self.trust.clone(),
            options: options.clone(),
        }
    }

    pub fn has_tile_reviewer(&self) -> bool {
        let mut general = self.models.default.iter().flat_map(|it| it.names());
        self.page.models.is_some() || general.any(|model| self.policy.tile_models.rank(model).is_some())
    }

    pub fn reviewers(&self) -> ReviewerConfig {
        let mut models = self.models.clone();
        // A team that names a model for each of the six need not know of the other seats.
        if let (None, Some(critics)) = (&models.default, models.seats.get(Seat::Critic.name()).cloned()) {
            for seat in [Seat::Generalist.name()].into_iter().chain(crate::change::SEATS) {
                models.seats.entry(seat.to_owned()).or_insert(critics.clone());
            }
        }
        ReviewerConfig {
            models,
            providers: self.providers.clone(),
            limits: self.limits,
            further_models: self.page.models.iter().chain(&self.page.judge).cloned().collect(),
            all_seats: self.review.seat_names().into_iter().chain(crate::change::SEATS).collect(),
            trust: self.trust.clone(),
        }
    }

    fn policy_with(&self, options: &Options) -> Policy {
        Policy {
            min_assurance: options.min_assurance.unwrap_or(self.policy.min_assurance),
            ..self.policy.clone()
        }
    }

    /// Every setting that names a program to run, an address to send to or a variable to send.
    pub fn needing_trust(&self, repo: &Repo) -> Vec<Setting> {
        let mut settings = crate::reviewers::needing_trust(&self.reviewers());
        settings.extend(self.page.browser_needing_trust());
        settings.extend(self.site.iter().flat_map(|site| site.needing_trust()));
        settings.extend(crate::forge::Tables([&self.github, &self.gitlab]).needing_trust(repo));
        settings
    }

    /// The configuration whose policy the gate will apply.
    pub fn at_head(repo: &Repo) -> Result<Self> {
        if repo.is_git() { Self::at(repo, "HEAD") } else { Self::load(repo) }
    }

    pub fn parse(file: Option<Vec<u8>>) -> Result<Self> {
        crate::base::settings::parse(file)
    }
}
