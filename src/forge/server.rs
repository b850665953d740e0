//! Which forge is searched, for which repository, on which server and with which token.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use reqwest::Url;
use schemars::JsonSchema;
use serde::Deserialize;

use super::gitlab::GitLab;
use super::{ALL, Forge, Target};
use crate::base::http::{is_loopback, without_secrets};
use crate::base::trust::Setting;
use crate::base::{Repo, Trust};

/// Where a review looks for related issues, and pull or merge requests.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Whether to send an ADR's keywords to the forge's search. By default, only if reviewers will read the results.
    pub search: Option<bool>,
    /// The REST API's address. By default that of the CI job, or of the git remote's host.
    pub api_url: Option<String>,
    /// `owner/name`, on GitLab with any subgroups. By default that of the git remote.
    pub repository: Option<String>,
}

/// The settings for GitHub and for GitLab.
#[derive(Clone, Copy)]
pub struct Tables<'a>(pub [&'a Settings; ALL.len()]);

pub(super) struct Choice<'a> {
    forge: &'static dyn Forge,
    settings: &'a Settings,
    server: Server,
}

pub(super) struct Server {
    pub api: Url,
    /// As the remote names it.
    pub repository: Option<String>,
    /// The variables that may supply its token.
    pub variables: Vec<&'static str>,
    /// What else may, in words.
    pub login: Option<&'static str>,
    /// The user chose it, and not the repository.
    pub is_users: bool,
}

#[derive(Clone)]
pub(super) struct Remote {
    pub host: String,
    pub repository: String,
    /// It is reached by HTTP, so its path may start with the server's own.
    pub is_web: bool,
}

pub(super) struct Environment {
    pub variables: BTreeMap<String, String>,
    pub gh: Option<PathBuf>,
    /// The longest wait for `gh`, and for each request.
    pub timeout: Duration,
}

impl Environment {
    pub fn of_process() -> Self {
        let variables =
            std::env::vars_os().filter_map(|(name, it)| name.into_string().ok().zip(it.into_string().ok()));
        Self { variables: variables.collect(), gh: Some("gh".into()), timeout: Duration::from_secs(8) }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }
}

impl<'a> Tables<'a> {
    pub fn needing_trust(self, repo: &Repo) -> Option<Setting> {
        self.choose(&remotes(repo), &Environment::of_process()).ok()?.needing_trust()
    }

    /// The approval without which models do not start. A GitLab server that no setting asks for is merely not searched.
    pub fn needed_to_review(self, repo: &Repo) -> Option<Setting> {
        let choice = self.choose(&remotes(repo), &Environment::of_process()).ok()?;
        let is_optional = choice.forge.name() == GitLab.name() && *choice.settings == Settings::default();
        choice.needing_trust().filter(|_| !is_optional)
    }

    /// Where a review would search. It sends nothing.
    pub fn target(self, repo: &Repo, trust: &Trust, has_reviewers: bool) -> anyhow::Result<Target> {
        let is_wanted = has_reviewers || self.0.iter().any(|it| it.search.is_some());
        anyhow::ensure!(is_wanted, UNREAD);
        let environment = Environment::of_process();
        let choice = self.choose(&remotes(repo), &environment).map_err(anyhow::Error::msg)?;
        anyhow::ensure!(has_reviewers || choice.settings.search.is_some(), UNREAD);
        trust.require(choice.needing_trust())?;
        choice.target(&environment).map_err(anyhow::Error::msg)
    }

    /// The forge that has settings, or else that of the best remote. `remotes` is what `git remote --verbose` printed.
    pub(super) fn choose(self, remotes: &str, environment: &Environment) -> Result<Choice<'a>, String> {
        let candidates = ALL.into_iter().zip(self.0).map(|(forge, settings)| {
            let own = by_preference(remotes).enumerate().find_map(|(rank, remote)| {
                let own = forge.own(&remote, settings, environment)?;
                forge.is_repository(&own.repository).then_some((rank, own))
            });
            let rank = own.as_ref().map_or(usize::MAX, |it| it.0);
            ((*settings == Settings::default(), settings.search == Some(false), rank), forge, settings, own)
        });
        let (_, forge, settings, own) = candidates.min_by_key(|it| it.0).ok_or(NO_REMOTE)?;
        if settings.search == Some(false) {
            return Err(format!("{}.search is turned off", forge.name().to_lowercase()));
        }
        Ok(Choice { forge, settings, server: forge.server(own.map(|it| it.1), settings, environment)? })
    }
}

const UNREAD: &str = "no reviewer is named, so no search is needed";
const NO_REMOTE: &str = "no git remote is on GitHub or GitLab; set github.repository or gitlab.repository";

impl Choice<'_> {
    pub fn needing_trust(&self) -> Option<Setting> {
        let Server { api, variables, login, is_users, .. } = &self.server;
        if *is_users || is_loopback(api.as_str()) {
            return None;
        }
        let name = match self.settings.api_url {
            Some(_) => format!("{}.api_url", self.forge.name().to_lowercase()),
            None => "the git remote".to_owned(),
        };
        let tokens = variables.iter().map(|name| format!("${name}"));
        let tokens: Vec<_> = tokens.chain(login.map(str::to_owned)).collect();
        let with = if tokens.is_empty() { "no token".to_owned() } else { tokens.join(" or ") };
        let effect = format!("sends an ADR's keywords to {} with {with}", without_secrets(api));
        Some(Setting::new(name, &[&[api.as_str()], variables.as_slice()].concat(), effect))
    }

    pub fn target(self, environment: &Environment) -> Result<Target, String> {
        let Self { forge, settings, server } = self;
        let repository =
            settings.repository.as_ref().or(server.repository.as_ref()).ok_or(NO_REMOTE)?.clone();
        if !forge.is_repository(&repository) {
            return Err(format!("{}.repository is not of the form owner/name", forge.name().to_lowercase()));
        }
        let api = server.api.as_str().trim_end_matches('/').to_owned();
        let mut token = server.variables.iter().find_map(|name| environment.get(name)).map(str::to_owned);
        if token.is_none() && server.login.is_some() && !is_loopback(&api) {
            token = forge.login(&server, environment);
        }
        Ok(Target { forge, api, repository, token, timeout: environment.timeout })
    }
}

pub(super) fn api_url(written: &str, name: &str) -> Result<Url, String> {
    let url = Url::parse(written).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| format!("{name} is not a URL; write it as https://HOST/PATH"))
}

/// Whether it can be one part of a repository's path.
pub(super) fn is_name(part: &str) -> bool {
    !part.trim_matches('.').is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

fn remotes(repo: &Repo) -> String {
    repo.git(["remote", "--verbose"]).unwrap_or_default()
}

/// A fork's issues live upstream, so that remote comes first.
pub(super) fn by_preference(remotes: &str) -> impl Iterator<Item = Remote> {
    let mut named: Vec<_> = remotes.lines().filter_map(|line| line.split_once('\t')).collect();
    named.sort_by_key(|&(name, _)| (name != "upstream", name != "origin"));
    named.into_iter().filter_map(|(_, rest)| remote(rest.split(' ').next()?))
}

/// Reads `scheme://user@host:port/owner/name.git` and `user@host:owner/name.git`.
fn remote(url: &str) -> Option<Remote> {
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?,
        None => url.split_once(':')?,
    };
    let host = authority.rsplit('@').next()?.split(':').next()?.to_ascii_lowercase();
    let path = path.trim_matches('/');
    let repository = path.strip_suffix(".git").unwrap_or(path).to_owned();
    Some(Remote { host, repository, is_web: url.starts_with("https://") || url.starts_with("http://") })
}
