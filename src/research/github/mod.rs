//! Searching the repository's issues and pull requests.

mod api;
mod environment;
mod target;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Item, Search};
use crate::http;
use crate::repo::Repo;
use crate::secrets::Masker;
use api::Api;
pub use environment::Environment;
use target::Target;

/// Where a review looks for related issues and pull requests.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GithubSettings {
    /// Whether to send a record's keywords to GitHub's search.
    pub search: bool,
    /// The REST API's address. By default `GITHUB_API_URL`, or that of the git remote's host.
    pub api_url: Option<String>,
    /// `owner/name`. By default that of the git remote.
    pub repository: Option<String>,
}

impl Default for GithubSettings {
    fn default() -> Self {
        Self { search: true, api_url: None, repository: None }
    }
}

/// Open issues, open pull requests and closed issues.
pub fn search(
    repo: &Repo,
    settings: &GithubSettings,
    environment: &Environment,
    keywords: &[String],
    masker: &Masker,
) -> [Search<Item>; 3] {
    let run = || {
        if !settings.search {
            return Err("github.search is turned off".to_owned());
        }
        if keywords.is_empty() {
            return Err("the record has no words to search for".to_owned());
        }
        let remotes = repo.git(["remote", "--verbose"]).unwrap_or_default();
        let target = Target::choose(&String::from_utf8_lossy(&remotes), settings, environment)?;
        let client = http::client(&target.api).map_err(|error| error.to_string())?;
        ask(&Api { client, target: &target, timeout: environment.timeout, masker }, keywords)
    };
    // On a thread of its own, since the caller's may already be driving a runtime.
    let outcome = std::thread::scope(|scope| scope.spawn(run).join());
    let outcome = outcome.unwrap_or_else(|_| Err("the search failed unexpectedly".to_owned()));
    outcome.unwrap_or_else(|reason| std::array::from_fn(|_| Search::Unavailable(reason.clone())))
}

fn ask(api: &Api, keywords: &[String]) -> Result<[Search<Item>; 3], String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| format!("networking could not start: {}", error.kind()))?;
    let pulls = async { Ok(api.with_branches(api.search("is:pull-request is:open", keywords).await?).await) };
    let (open, pulls, closed) = runtime.block_on(async {
        tokio::join!(
            api.search("is:issue is:open", keywords),
            pulls,
            api.search("is:issue is:closed", keywords)
        )
    });
    // A name lookup that hangs would otherwise outlast the timeout.
    runtime.shutdown_background();
    Ok([open, pulls, closed].map(Search::from))
}
