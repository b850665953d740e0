//! The `[page]` table of `assize.toml`.

use std::collections::BTreeMap;
use std::num::NonZeroU8;
use std::time::Duration;

use anyhow::{Result, anyhow};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::{Context, DEFAULT_STATE};
use super::pack::Plan;
use crate::base::Trust;
use crate::base::trust::Setting;
use crate::engine::{Options, Policy};
use crate::reviewers::Fallbacks;

/// All that pages take from the configuration, and from the flags that override it.
#[derive(Debug, Clone)]
pub struct PageConfig {
    pub page: Settings,
    pub site: Option<super::site::Settings>,
    /// The folder of the site's record and waivers, from the repository's root.
    pub records: String,
    pub policy: Policy,
    pub trust: Trust,
    pub options: Options,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The browser's program, or the `ws://`, `wss://`, `http://` or `https://` address of a running one.
    pub browser: Option<String>,
    /// The contexts captured when the command line names none. Without it: desktop and mobile, light and dark, and a
    /// sweep of all widths.
    pub contexts: Option<Vec<Context>>,
    /// Selectors of what is removed from the page, such as a cookie dialog.
    pub hide: Vec<String>,
    /// Selectors of what is painted over in grey, such as a clock.
    pub mask: Vec<String>,
    /// For each check, or for `all`, the selectors of what it does not report.
    pub ignore: super::checks::Ignored,
    /// How long to wait for a request to end, for the page to stop changing, or for a step's element.
    pub patience_ms: u32,
    /// The steps that lead to each named state.
    pub states: BTreeMap<String, Vec<Step>>,
    /// Which tiles must be reviewed.
    pub plan: Plan,
    /// The reviewers of tiles. Without it, those in `[models]` that policy lets review tiles.
    pub models: Option<Fallbacks>,
    /// A model for a first pass over every tile.
    pub judge: Option<Fallbacks>,
    /// The most tiles in one assignment.
    pub tiles_per_reviewer: NonZeroU8,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            browser: None,
            contexts: None,
            hide: Vec::new(),
            mask: Vec::new(),
            ignore: super::checks::Ignored::default(),
            patience_ms: 10_000,
            states: BTreeMap::new(),
            plan: Plan::default(),
            models: None,
            judge: None,
            tiles_per_reviewer: const { NonZeroU8::new(8).unwrap() },
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Step {
    Click(String),
    Hover(String),
    /// Replaces what a field holds.
    Type {
        into: String,
        text: String,
    },
    /// Until something visible matches the selector.
    Wait(String),
    WaitMs(u32),
}

impl Step {
    pub fn selector(&self) -> Option<&str> {
        match self {
            Self::Click(it) | Self::Hover(it) | Self::Type { into: it, .. } | Self::Wait(it) => Some(it),
            Self::WaitMs(_) => None,
        }
    }
}

impl Settings {
    /// A browser that already runs on this machine needs no approval.
    pub fn browser_needing_trust(&self) -> Option<Setting> {
        let browser = self.browser.as_deref()?;
        let effect = match reqwest::Url::parse(browser).ok().filter(|_| super::browser::is_address(browser)) {
            Some(_) if crate::base::http::is_loopback(browser) => return None,
            // The rest of the address may be a token.
            Some(url) => format!("sends pages and their logins to {}", url.origin().ascii_serialization()),
            None => format!("runs {browser}"),
        };
        Some(Setting::new("page.browser", &[browser], effect))
    }

    pub fn patience(&self) -> Duration {
        Duration::from_millis(self.patience_ms.into())
    }

    /// A state without steps would be a label on the default pixels, so it is refused.
    pub fn steps(&self, state: &str) -> Result<&[Step]> {
        match self.states.get(state) {
            Some(steps) if !steps.is_empty() => Ok(steps),
            _ if state == DEFAULT_STATE => Ok(&[]),
            _ => Err(anyhow!(
                "the state \"{state}\" has no steps; add them to assize.toml under [page.states], \
                 as in {state} = [{{ click = \"#menu\" }}]"
            )),
        }
    }
}
