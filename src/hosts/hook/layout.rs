//! The little that a hook needs of the configuration.

use std::fs;

use serde::{Deserialize, Serialize};

use super::store::{Store, stamp};
use crate::adr::{self, Watched};
use crate::base::{CONFIG_FILE, Repo, Source};
use crate::commands::config::Config;
use crate::page::site::{Sources, records_in};

const CACHE: &str = "layout.json";
/// Every file that says where ADRs are.
const SOURCES: [&str; 5] = [CONFIG_FILE, ".adr-dir", "adrs.toml", ".log4brains.yml", ".log4brains.yaml"];

/// Kept in the local folder until one of its sources changes.
#[derive(Debug, Serialize, Deserialize)]
pub struct Layout {
    pub stamp: u64,
    pub log_folder: String,
    folders: Vec<String>,
    #[serde(default)]
    exclude: Vec<String>,
    hand_over: Vec<String>,
    /// The patterns of the site's sources. Empty if there is no site.
    site: Vec<String>,
}

impl Layout {
    pub fn load(repo: &Repo) -> Self {
        let stamps =
            SOURCES.iter().filter_map(|name| Some(stamp(name, &fs::metadata(repo.root().join(name)).ok()?)));
        let stamp = stamps.fold(0, u64::wrapping_add);
        if stamp == 0 {
            return Self::of(repo, Config::default(), stamp);
        }
        let store = Store(repo);
        let cached = match store.read::<Self>(CACHE) {
            Some(cached) if cached.stamp == stamp => return cached,
            outdated => outdated,
        };
        // The gate reports a faulty configuration. Until it is mended, the last sound one holds.
        let layout = match (Config::load(repo), cached) {
            (Err(_), Some(cached)) => Self { stamp, ..cached },
            (config, _) => Self::of(repo, config.unwrap_or_default(), stamp),
        };
        let _ = store.write(CACHE, &layout);
        layout
    }

    fn of(repo: &Repo, config: Config, stamp: u64) -> Self {
        let read = |name: &str| Some(Source::read(&repo.root().join(name)).ok()?.text().to_owned());
        // An agent cannot exclude its own work: as at the gate, only what is committed counts.
        let settled = (stamp != 0).then(|| Config::at_head(repo).ok()).flatten();
        let is_settled = settled.as_ref().is_some_and(|settled| settled.adr.exclude == config.adr.exclude);
        let sources = |config: &Config| config.site.as_ref().map(|site| site.source_patterns());
        let site = match settled.as_ref().and_then(sources) {
            Some(settled) if sources(&config).as_ref() != Some(&settled) => vec!["*".into()],
            _ => sources(&config).unwrap_or_default(),
        };
        Self {
            stamp,
            exclude: if is_settled { config.adr.exclude.clone() } else { Vec::new() },
            log_folder: config.review.log_folder.as_str().to_owned(),
            folders: Watched::new(&config.adr, read).named().to_vec(),
            site,
            hand_over: config.hooks.hand_over,
        }
    }

    pub fn adr_settings(&self) -> adr::Settings {
        adr::Settings { folders: self.folders.clone(), exclude: self.exclude.clone() }
    }

    /// What the gate calls the site, and its sources.
    pub fn site(&self) -> Option<(String, Sources)> {
        let records = records_in(&self.log_folder);
        (!self.site.is_empty()).then(|| (records.clone(), Sources::new(&self.site, &records)))
    }

    pub fn watched(&self) -> Watched {
        Watched::new(&self.adr_settings(), |_| None)
    }

    /// A plugin's agent is called `PLUGIN:NAME`, and Codex writes `_` for `-`.
    pub fn is_hand_over(&self, name: &str) -> bool {
        let plain = |name: &str| name.trim().trim_start_matches('/').to_lowercase().replace(['_', ' '], "-");
        let name = plain(name);
        self.hand_over.iter().map(|it| plain(it)).any(|it| name == it || name.ends_with(&format!(":{it}")))
    }
}
