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
use crate::trust::{Setting, Trust};
use api::Api;
use environment::Environment;
use target::Server;
pub use target::Target;

/// Where a review looks for related issues and pull requests.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GithubSettings {
    /// Whether to send a record's keywords to GitHub's search. By default, only if reviewers will read the results.
    pub search: Option<bool>,
    /// The REST API's address. By default `GITHUB_API_URL`, or that of the git remote's host.
    pub api_url: Option<String>,
    /// `owner/name`. By default that of the git remote.
    pub repository: Option<String>,
}

impl GithubSettings {
    pub fn needing_trust(&self, repo: &Repo) -> Option<Setting> {
        self.server(repo, &Environment::of_process()).ok()?.needing_trust
    }

    /// Where a review would search. It sends nothing.
    pub fn target(&self, repo: &Repo, trust: &Trust, has_reviewers: bool) -> anyhow::Result<Target> {
        anyhow::ensure!(has_reviewers || self.search.is_some(), "no reviewer would read the results");
        let environment = Environment::of_process();
        let server = self.server(repo, &environment).map_err(anyhow::Error::msg)?;
        trust.require(server.needing_trust.clone())?;
        server.target(self, &environment).map_err(anyhow::Error::msg)
    }

    fn server(&self, repo: &Repo, environment: &Environment) -> Result<Server, String> {
        if self.search == Some(false) {
            return Err("github.search is turned off".to_owned());
        }
        let remotes = repo.git(["remote", "--verbose"]).unwrap_or_default();
        Server::choose(&String::from_utf8_lossy(&remotes), self, environment)
    }
}

/// Open issues, open pull requests and closed issues.
pub fn search(target: &Target, keywords: &[String], masker: &Masker) -> [Search<Item>; 3] {
    let run = || {
        let client = http::client(&target.api).map_err(|error| error.to_string())?;
        ask(&Api { client, target, masker }, keywords)
    };
    // On a thread of its own, since the caller's may already be driving a runtime.
    let outcome = std::thread::scope(|scope| scope.spawn(run).join());
    outcome.unwrap_or_else(|_| Err("the search failed unexpectedly".to_owned())).unwrap_or_else(not_searched)
}

pub fn not_searched(reason: String) -> [Search<Item>; 3] {
    std::array::from_fn(|_| Search::Unavailable(reason.clone()))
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
