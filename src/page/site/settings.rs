//! The `[site]` table of `assize.toml`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::path_of;
use crate::base::Digest;
use crate::base::http::is_loopback;
use crate::base::patterns::{self, Patterns};
use crate::base::secrets::address::mask_addresses;
use crate::base::trust::Setting;
use crate::page::{Context, PageConfig};

pub const PORT: &str = "{port}";

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Starts the site, on the port that stands for `{port}` and is in the variable `PORT`.
    /// With `folder`, it builds the site and ends.
    pub command: Vec<String>,
    /// A folder of HTML that Assize serves on loopback, from the repository's root.
    pub folder: Option<String>,
    /// Where the site answers. `http://localhost:{port}/`, if not given. Alone, it names a site that you start yourself.
    pub url: Option<String>,
    /// Installs the packages, in copies of the base and of a change that alters them.
    pub install: Vec<String>,
    /// Where the base is deployed. `--base` then compares with that, and does not start it.
    pub deployed: Option<String>,
    /// Paths, such as "/pricing".
    pub pages: Vec<String>,
    /// How to find further pages. With no `pages`: the files of a folder that has several, or else a crawl.
    pub find: Option<Find>,
    /// Pages that are found and not reviewed, as patterns of `.gitignore`.
    #[serde(deserialize_with = "patterns::deserialize")]
    pub exclude: Vec<String>,
    /// For a page or a pattern of pages, the contexts in place of `page.contexts`.
    pub contexts: BTreeMap<String, Vec<Context>>,
    /// The files whose change needs a review, as patterns of `.gitignore`. Without it: `folder` if there is no
    /// `command`, or else every file.
    #[serde(deserialize_with = "patterns::deserialize")]
    pub sources: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Find {
    Crawl,
    Files,
    Sitemap,
    Storybook,
}

impl Settings {
    pub fn listed(&self) -> impl Iterator<Item = String> {
        self.pages.iter().map(|page| path_of(page))
    }

    /// Its own key comes first, and then the longest pattern that matches.
    pub fn contexts_of(&self, page: &str) -> Option<&Vec<Context>> {
        let is_own = |key: &String| path_of(key) == page;
        let matching = self
            .contexts
            .iter()
            .filter(|(key, _)| is_own(key) || Patterns::new(&[key.to_string()]).matches(page));
        matching.max_by_key(|(key, _)| (is_own(key), key.len())).map(|(_, contexts)| contexts)
    }

    pub fn needing_trust(&self) -> Vec<Setting> {
        let command = |name, words: &[String]| {
            let line = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
            (!words.is_empty()).then(|| Setting::new(name, words, format!("runs {line}")))
        };
        let address = |name, url: &Option<String>| {
            let url = url.as_ref().filter(|url| !is_loopback(&url.replace(PORT, "1")))?;
            Some(Setting::new(name, &[url], format!("opens {}, with any login", mask_addresses(url))))
        };
        let all = [
            command("site.command", &self.command),
            command("site.install", &self.install),
            address("site.url", &self.url),
            address("site.deployed", &self.deployed),
        ];
        all.into_iter().flatten().collect()
    }

    /// Of all that decides what is shown and what fails. Records hold it, so the list never changes for old settings.
    pub fn digest(&self, PageConfig { page, policy, .. }: &PageConfig) -> Digest {
        let ids = |contexts: &Vec<Context>| Vec::from_iter(contexts.iter().map(Context::id));
        let contexts: Vec<_> = self.contexts.iter().map(|(page, contexts)| (page, ids(contexts))).collect();
        let site = json!([
            self.command,
            self.folder,
            self.url,
            self.deployed,
            // The gate looks for each listed page, so that the list may grow.
            self.pages.is_empty() && self.find.is_none(),
            self.find,
            self.exclude,
            contexts
        ]);
        let ignored = Vec::from_iter(page.ignore.described());
        let page =
            json!([page.contexts.as_ref().map(ids), page.hide, page.mask, ignored, page.states, page.plan]);
        Digest::of(json!([site, page, policy.wcag.is_some()]).to_string())
    }
}
