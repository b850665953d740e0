//! How a page is to be captured, for `review` and `review-pack`. The comments on fields are their flags' help.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::value_parser;

use crate::base::Repo;
use crate::page::pack::{self, Pack, Plan};
use crate::page::review::Session;
use crate::page::{Context, Login, PageConfig, Target};

#[derive(Debug, Default, clap::Args)]
pub struct Capture {
    /// The folder for the page's images and review [default: a new one in .assize/packs]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,

    /// VIEWPORT[:THEME[:STATE]], such as mobile:dark or 1024x768 [default: desktop and mobile, light and dark]
    #[arg(long, value_name = "SPEC")]
    pub context: Vec<Context>,

    /// Also give each match tiles of its own
    #[arg(long, value_name = "SELECTOR")]
    pub scope: Vec<String>,

    /// Remove the matches from the page
    #[arg(long, value_name = "SELECTOR")]
    pub hide: Vec<String>,

    /// Paint over the matches in grey
    #[arg(long, value_name = "SELECTOR")]
    pub mask: Vec<String>,

    /// Which tiles must be reviewed [default: whole]
    #[arg(long)]
    pub plan: Option<Plan>,

    #[command(flatten)]
    pub visit: Visit,
}

#[derive(Debug, Default, clap::Args)]
pub struct Visit {
    /// How long the page may take to load, and the browser to answer [default: 120000]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u32).range(1..))]
    pub timeout: Option<u32>,

    /// A cookie for the target
    #[arg(long, value_name = "NAME=VALUE")]
    pub cookie: Vec<String>,

    /// A header, sent to the target's origin alone
    #[arg(long, value_name = "NAME: VALUE")]
    pub header: Vec<String>,

    /// Cookies and local storage, as Playwright saves them
    #[arg(long, value_name = "FILE")]
    pub storage_state: Option<PathBuf>,
}

impl Capture {
    pub fn any_is_given(&self) -> bool {
        let Visit { timeout, cookie, header, storage_state } = &self.visit;
        let lists = [&self.scope, &self.hide, &self.mask, cookie, header];
        let given = [self.out.is_some(), !self.context.is_empty(), self.plan.is_some(), timeout.is_some()];
        given.contains(&true) || storage_state.is_some() || lists.iter().any(|list| !list.is_empty())
    }

    /// Whether they change what is shown or reviewed.
    pub fn alters_pages(&self) -> bool {
        !(self.context.is_empty() && self.hide.is_empty() && self.mask.is_empty() && self.plan.is_none())
    }

    /// Into `out`, or else a new folder that Assize manages.
    pub fn create(
        &self,
        repo: &Repo,
        config: &PageConfig,
        target: &Target,
        out: Option<&Path>,
        bounds: pack::Bounds,
        notice: &(dyn Fn(&str) + Sync),
    ) -> Result<Pack> {
        let pack = self.unsigned(repo, config, target, out, bounds, notice)?;
        Session::start(repo, config, &pack.folder).map(|()| pack)
    }

    /// The same, for a pack that gains more before its review starts, or that is only a base.
    pub fn unsigned(
        &self,
        repo: &Repo,
        config: &PageConfig,
        target: &Target,
        out: Option<&Path>,
        bounds: pack::Bounds,
        notice: &(dyn Fn(&str) + Sync),
    ) -> Result<Pack> {
        let mut settings = config.page.clone();
        if !self.context.is_empty() {
            settings.contexts = Some(self.context.clone());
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
            folder: &out.map(Path::to_owned).map_or_else(|| pack::new_folder(repo, &target.name()), Ok)?,
            managed: out.is_none(),
        };
        pack::create(&request, notice)
    }
}

impl Visit {
    pub fn login(&self, target: &Target) -> Result<Login> {
        Login::new(target, &self.cookie, &self.header, self.storage_state.as_deref())
    }

    pub fn timeout(&self) -> Duration {
        self.timeout.map_or(pack::TIMEOUT, |ms| Duration::from_millis(ms.into()))
    }
}
