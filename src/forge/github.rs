//! GitHub: which repository to search, on which server and with which token, and the requests to its REST API.

use std::collections::BTreeMap;
use std::io::Read as _;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::Result;
use futures_util::future::join_all;
use reqwest::{Client, Response, Url};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Destination, Item, Search};
use crate::base::http::{self, without_secrets};
use crate::base::text::summary;
use crate::base::trust::Setting;
use crate::base::{Masker, Repo, Trust};

/// Where a review looks for related issues and pull requests.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Whether to send a record's keywords to GitHub's search. By default, only if reviewers will read the results.
    pub search: Option<bool>,
    /// The REST API's address. By default `GITHUB_API_URL`, or that of the git remote's host.
    pub api_url: Option<String>,
    /// `owner/name`. By default that of the git remote.
    pub repository: Option<String>,
}

impl Settings {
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
        Server::choose(&remotes, self, environment)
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

const PUBLIC_TOKENS: [&str; 2] = ["GH_TOKEN", "GITHUB_TOKEN"];
const ENTERPRISE_TOKENS: [&str; 2] = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

struct Environment {
    variables: BTreeMap<&'static str, String>,
    gh: Option<PathBuf>,
    /// The longest wait for `gh`, and for each request.
    timeout: Duration,
}

impl Environment {
    fn of_process() -> Self {
        let names = ["GITHUB_API_URL", "GH_HOST"].into_iter().chain(PUBLIC_TOKENS).chain(ENTERPRISE_TOKENS);
        Self {
            variables: names.filter_map(|name| Some((name, std::env::var(name).ok()?))).collect(),
            gh: Some("gh".into()),
            timeout: Duration::from_secs(8),
        }
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// The token of the user's own `gh` login to `host`.
    fn login(&self, host: &str) -> Option<String> {
        let mut command = Command::new(self.gh.as_ref()?);
        // With one of these set, gh would print it for any host at all.
        for name in PUBLIC_TOKENS.iter().chain(&ENTERPRISE_TOKENS) {
            command.env_remove(name);
        }
        command.args(["auth", "token", &format!("--hostname={host}")]);
        let mut child =
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
        let mut output = child.stdout.take()?.take(4096);
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            let mut printed = String::new();
            sender.send(output.read_to_string(&mut printed).map(|_| printed))
        });
        // A locked keyring can keep gh waiting for ever.
        let printed = receiver.recv_timeout(self.timeout);
        let _ = child.kill();
        let _ = child.wait();
        let token = printed.ok()?.ok()?.trim().to_owned();
        (!token.is_empty() && !token.contains(char::is_whitespace)).then_some(token)
    }
}

const PUBLIC_HOST: &str = "github.com";

pub struct Target {
    /// Without a closing `/`.
    api: String,
    /// `owner/name`.
    repository: String,
    token: Option<String>,
    /// For each request.
    timeout: Duration,
}

struct Server {
    api: Url,
    remote: Option<Remote>,
    /// The variables that may supply its token.
    variables: Vec<&'static str>,
    /// Set if the repository chose it, and not the user.
    needing_trust: Option<Setting>,
}

struct Remote {
    host: String,
    repository: String,
}

impl Target {
    pub fn destination(&self) -> Destination {
        let api = Url::parse(&self.api).as_ref().map(without_secrets).unwrap_or_default();
        Destination { api, repository: self.repository.clone(), with_token: self.token.is_some() }
    }
}

impl Server {
    /// `remotes` is what `git remote --verbose` printed.
    fn choose(remotes: &str, settings: &Settings, environment: &Environment) -> Result<Self, String> {
        let parse = |url: Option<&str>, name| url.map(|url| api_url(url, name)).transpose();
        let configured = parse(settings.api_url.as_deref(), "github.api_url")?;
        let ambient = parse(environment.get("GITHUB_API_URL"), "GITHUB_API_URL")?;
        let is_named_by_user = |host: &str| {
            environment.get("GH_HOST").is_some_and(|named| named.eq_ignore_ascii_case(host))
                || ambient.iter().any(|url| web_host(url) == host)
        };
        let remote = by_preference(remotes).find(|Remote { host, .. }| {
            host.starts_with("github.")
                || host.ends_with(".ghe.com")
                || is_named_by_user(host)
                || configured.iter().any(|url| web_host(url) == host)
        });
        let home = remote.as_ref().map_or(PUBLIC_HOST, |remote| &remote.host);
        // A private server's record is not searched for on the public one.
        let fitting = ambient.clone().filter(|url| web_host(url) != PUBLIC_HOST || home == PUBLIC_HOST);
        let api = match configured.or(fitting) {
            Some(url) => url,
            None if home == PUBLIC_HOST || home.ends_with(".ghe.com") => {
                api_url(&format!("https://api.{home}"), "the remote")?
            }
            None => api_url(&format!("https://{home}/api/v3"), "the remote")?,
        };

        let host = web_host(&api);
        let is_local = http::is_loopback(api.as_str());
        let is_ambient = ambient.iter().any(|url| url.origin() == api.origin());
        let is_cloud = host == PUBLIC_HOST || host.ends_with(".ghe.com");
        // The repository's own file must not be able to direct a token to a host of its choice.
        let is_expected = host == PUBLIC_HOST || host == home || is_named_by_user(host);
        // Any program here may be listening on a port that only the repository names.
        let takes_token = if is_local { is_ambient } else { api.scheme() == "https" };
        let mut variables = Vec::new();
        if takes_token && is_expected && !is_cloud {
            variables.extend(ENTERPRISE_TOKENS);
        }
        if takes_token && (is_ambient || (is_expected && is_cloud)) {
            variables.extend(PUBLIC_TOKENS);
        }
        let is_users = is_ambient || (takes_token && (host == PUBLIC_HOST || is_named_by_user(host)));
        let needing_trust = (!is_local && !is_users).then(|| {
            let name = if settings.api_url.is_some() { "github.api_url" } else { "the git remote" };
            let tokens = variables.iter().map(|name| format!("${name}"));
            let tokens: Vec<_> =
                tokens.chain(takes_token.then(|| "your gh login there".to_owned())).collect();
            let with = if tokens.is_empty() { "no token".to_owned() } else { tokens.join(" or ") };
            let effect = format!("sends an ADR's keywords to {} with {with}", without_secrets(&api));
            Setting::new(name, &[&[api.as_str()], variables.as_slice()].concat(), effect)
        });
        Ok(Self { api, remote, variables, needing_trust })
    }

    fn target(self, settings: &Settings, environment: &Environment) -> Result<Target, String> {
        let repository = match (&settings.repository, self.remote) {
            (Some(named), _) if is_repository(named) => named.clone(),
            (Some(_), _) => return Err("github.repository is not of the form owner/name".to_owned()),
            (None, Some(remote)) => remote.repository,
            (None, None) => {
                return Err("no git remote is on GitHub; set github.repository to name one".to_owned());
            }
        };
        let api = self.api.as_str().trim_end_matches('/').to_owned();
        let mut token = self.variables.into_iter().find_map(|name| environment.get(name)).map(str::to_owned);
        if token.is_none() && self.api.scheme() == "https" && !http::is_loopback(&api) {
            token = environment.login(web_host(&self.api));
        }
        Ok(Target { api, repository, token, timeout: environment.timeout })
    }
}

fn api_url(written: &str, name: &str) -> Result<Url, String> {
    let url = Url::parse(written).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| format!("{name} is not a URL such as https://HOST/api/v3"))
}

/// The host that people and remotes use for the server whose API is at `url`.
fn web_host(url: &Url) -> &str {
    let host = url.host_str().unwrap_or_default();
    host.strip_prefix("api.").filter(|web| *web == PUBLIC_HOST || web.ends_with(".ghe.com")).unwrap_or(host)
}

fn is_repository(name: &str) -> bool {
    let is_part = |part: &str| {
        !part.trim_matches('.').is_empty()
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    name.split_once('/').is_some_and(|(owner, name)| is_part(owner) && is_part(name))
}

/// A fork's issues live upstream, so that remote comes first.
fn by_preference(remotes: &str) -> impl Iterator<Item = Remote> {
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
    // People with two accounts give github.com an SSH alias, such as `github.com-work`.
    let is_alias = host
        .strip_prefix(PUBLIC_HOST)
        .or_else(|| host.strip_prefix("github"))
        .is_some_and(|rest| !rest.contains('.'));
    let is_public = is_alias || host == "ssh.github.com" || host == "www.github.com";
    let path = path.trim_matches('/');
    let repository = path.strip_suffix(".git").unwrap_or(path).to_owned();
    is_repository(&repository)
        .then(|| Remote { host: if is_public { PUBLIC_HOST.to_owned() } else { host }, repository })
}

const MOST_ITEMS: usize = 10;
const MOST_LABELS: usize = 6;
/// GitHub refuses a query with more than five operators or 256 characters.
const MOST_KEYWORDS: usize = 6;
const LONGEST_QUERY: usize = 256;
const LARGEST_ANSWER: usize = 8 << 20;
const NAME_BYTES: usize = 160;
const EXCERPT_BYTES: usize = 280;

struct Api<'a> {
    client: Client,
    target: &'a Target,
    masker: &'a Masker,
}

#[derive(Deserialize)]
struct Page {
    #[serde(default)]
    incomplete_results: bool,
    items: Vec<Issue>,
}

#[derive(Deserialize)]
struct Issue {
    number: u64,
    title: String,
    body: Option<String>,
    #[serde(default)]
    labels: Vec<Label>,
    repository_url: Option<String>,
}

#[derive(Deserialize)]
struct Label {
    #[serde(default)]
    name: String,
}

#[derive(Deserialize)]
struct Pull {
    head: Head,
}

#[derive(Deserialize)]
struct Head {
    r#ref: String,
}

impl Api<'_> {
    /// The best matches for any of the keywords. `filter` must say `is:issue` or `is:pull-request`.
    async fn search(&self, filter: &str, keywords: &[String]) -> Result<Vec<Item>, String> {
        let query = query(&self.target.repository, filter, keywords);
        let parameters =
            [("q", query.as_str()), ("per_page", &MOST_ITEMS.to_string()), ("advanced_search", "true")];
        let page: Page = self.get("search/issues", &parameters).await?;
        let home = format!("/{}", self.target.repository.to_lowercase());
        // A server that reads the query differently must not pass off another repository's issues.
        let own = page
            .items
            .iter()
            .filter(|issue| issue.repository_url.iter().all(|url| url.to_lowercase().ends_with(&home)));
        let items: Vec<_> = own.take(MOST_ITEMS).map(|issue| self.item(issue)).collect();
        match items.is_empty() {
            true if page.incomplete_results => Err("GitHub's search ran out of time; try again".to_owned()),
            true if !page.items.is_empty() => {
                Err("GitHub answered for other repositories; check github.repository".to_owned())
            }
            _ => Ok(items),
        }
    }

    /// Search results lack a pull request's branch. One that cannot be fetched stays unknown.
    async fn with_branches(&self, pulls: Vec<Item>) -> Vec<Item> {
        join_all(pulls.into_iter().map(async |item| {
            let pull = self
                .get::<Pull>(&format!("repos/{}/pulls/{}", self.target.repository, item.number), &[])
                .await;
            Item {
                branch: pull.ok().map(|pull| summary(&self.masker.mask(&pull.head.r#ref), NAME_BYTES)),
                ..item
            }
        }))
        .await
    }

    fn item(&self, issue: &Issue) -> Item {
        let body = issue.body.as_deref().unwrap_or_default();
        let mut masker = self.masker.clone();
        masker.learn(body);
        masker.learn(&issue.title);
        let short = |text: &str, limit| summary(&masker.mask(text), limit);
        Item {
            number: issue.number,
            title: short(&issue.title, NAME_BYTES),
            labels: issue
                .labels
                .iter()
                .take(MOST_LABELS)
                .map(|label| short(&label.name, NAME_BYTES))
                .collect(),
            branch: None,
            excerpt: short(body, EXCERPT_BYTES),
        }
    }

    async fn get<T: DeserializeOwned>(&self, path: &str, parameters: &[(&str, &str)]) -> Result<T, String> {
        let mut request = self.client.get(format!("{}/{path}", self.target.api)).query(parameters);
        request = request.header("accept", "application/vnd.github+json").timeout(self.target.timeout);
        if let Some(token) = &self.target.token {
            request = request.bearer_auth(token);
        }
        let mut response = request.send().await.map_err(unreached)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(unreached)? {
            body.extend_from_slice(&chunk);
            if body.len() > LARGEST_ANSWER {
                return Err("the server's answer is too large; check the API's URL".to_owned());
            }
        }
        if !response.status().is_success() {
            return Err(self.refusal(&response, &String::from_utf8_lossy(&body)));
        }
        serde_json::from_slice(&body)
            .map_err(|_| "the answer is not GitHub's; check the API's URL".to_owned())
    }

    /// In our own words, since GitHub's may name the user or their address and the record is committed.
    fn refusal(&self, response: &Response, body: &str) -> String {
        let status = response.status().as_u16();
        let headers = response.headers();
        let is_limited = status == 429
            || headers.contains_key("retry-after")
            || headers.get("x-ratelimit-remaining").is_some_and(|left| left == "0")
            || body.contains("rate limit");
        let advice = match (status, self.target.token.is_some()) {
            (403 | 429, true) if is_limited => "its rate limit is used up; try again in a minute",
            (403 | 429, false) if is_limited => {
                "its rate limit is used up; try again in a minute, or set GH_TOKEN"
            }
            (401, true) => "it rejected the token; renew GH_TOKEN or run `gh auth login`",
            (401 | 403 | 404 | 422, false) => {
                "the repository is private or absent, and no token was sent; run `gh auth login` or set GH_TOKEN"
            }
            (403 | 404 | 422, true) => {
                "the repository is absent, or the token may not read its issues and pull requests"
            }
            (300..=399, _) => "the address has moved; update the remote or the API's URL",
            _ => "try again later",
        };
        format!("GitHub answered {status}: {advice}")
    }
}

fn unreached(error: reqwest::Error) -> String {
    let reason = if error.is_timeout() {
        "GitHub did not answer in time; try again"
    } else if error.is_builder() {
        "the GitHub token has characters that no token has; set it again"
    } else {
        "GitHub could not be reached; check the network, the proxy and the system's certificates"
    };
    reason.to_owned()
}

/// Without the brackets, OR would bind last and all but one keyword would search all of GitHub.
fn query(repository: &str, filter: &str, keywords: &[String]) -> String {
    let with = |count: usize| format!("repo:{repository} {filter} ( {} )", keywords[..count].join(" OR "));
    let fitting =
        (2..=keywords.len().min(MOST_KEYWORDS)).rev().map(with).find(|query| query.len() <= LONGEST_QUERY);
    fitting.unwrap_or_else(|| with(keywords.len().min(1)))
}

#[cfg(test)]
#[path = "github_tests.rs"]
mod tests;
