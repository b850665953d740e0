//! The flags that say how a page is captured, for `review` and `review-pack`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::value_parser;

use super::output;
use crate::config::Config;
use crate::page::pack::{self, Pack, Plan};
use crate::page::{Context, Login, Target};
use crate::repo::Repo;

#[derive(Debug, clap::Args)]
pub struct CaptureArgs {
    /// The pack's folder [default: a new one in .assize/packs]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,

    /// VIEWPORT[:THEME[:STATE]], such as mobile:dark or 1024x768 [default: desktop and mobile, light and dark]
    #[arg(long, value_name = "SPEC")]
    context: Vec<Context>,

    /// Also give each match tiles of its own
    #[arg(long, value_name = "SELECTOR")]
    scope: Vec<String>,

    /// Remove the matches from the page
    #[arg(long, value_name = "SELECTOR")]
    hide: Vec<String>,

    /// Paint over the matches in grey
    #[arg(long, value_name = "SELECTOR")]
    mask: Vec<String>,

    /// Which tiles must be reviewed [default: whole]
    #[arg(long)]
    plan: Option<Plan>,

    #[command(flatten)]
    visit: VisitArgs,
}

#[derive(Debug, clap::Args)]
pub struct VisitArgs {
    /// How long the page may take to load, and the browser to answer [default: 120000]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u32).range(1..))]
    timeout: Option<u32>,

    /// A cookie for the target
    #[arg(long, value_name = "NAME=VALUE")]
    cookie: Vec<String>,

    /// A header, sent to the target's origin alone
    #[arg(long, value_name = "NAME: VALUE")]
    header: Vec<String>,

    /// Cookies and local storage, as Playwright saves them
    #[arg(long, value_name = "FILE")]
    storage_state: Option<PathBuf>,
}

impl CaptureArgs {
    pub fn any_is_given(&self) -> bool {
        let VisitArgs { timeout, cookie, header, storage_state } = &self.visit;
        let lists = [&self.scope, &self.hide, &self.mask, cookie, header];
        let given = [self.out.is_some(), !self.context.is_empty(), self.plan.is_some(), timeout.is_some()];
        given.contains(&true) || storage_state.is_some() || lists.iter().any(|list| !list.is_empty())
    }

    /// Into `out`, or else a new folder that Assize manages.
    pub fn create(
        &self,
        repo: &Repo,
        config: &Config,
        target: &Target,
        out: Option<&Path>,
        bounds: pack::Bounds,
    ) -> Result<Pack> {
        let mut settings = config.page.clone();
        if !self.context.is_empty() {
            settings.contexts.clone_from(&self.context);
        }
        settings.hide.extend_from_slice(&self.hide);
        settings.mask.extend_from_slice(&self.mask);
        settings.plan = self.plan.unwrap_or(settings.plan);
        let request = pack::Request {
            target,
            settings: &settings,
            trust: &config.trust,
            login: &self.visit.login(target)?,
            scopes: &self.scope,
            models: config.policy.tile_models.names(),
            bounds,
            timeout: self.visit.timeout(),
            folder: &out.map(Path::to_owned).map_or_else(|| pack::new_folder(repo), Ok)?,
            managed: out.is_none(),
        };
        pack::create(&request, &output::notice)
    }
}

impl VisitArgs {
    pub fn login(&self, target: &Target) -> Result<Login> {
        Login::new(target, &self.cookie, &self.header, self.storage_state.as_deref())
    }

    pub fn timeout(&self) -> Duration {
        self.timeout.map_or(pack::TIMEOUT, |ms| Duration::from_millis(ms.into()))
    }
}
