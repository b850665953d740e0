//! GitHub: its servers and tokens, its search, and the comments of a pull request.

use std::io::Read as _;
use std::process::{Command, Stdio};
use std::sync::mpsc;

use reqwest::{Method, Url};
use serde::Deserialize;
use serde_json::{Value, json};

use super::comment::Thread;
use super::server::{api_url, is_name};
use super::{Api, Environment, Forge, Item, MOST_ITEMS, Remote, Server, Settings, Target};
use crate::base::{Masker, http};

const PUBLIC_HOST: &str = "github.com";
const PUBLIC_TOKENS: [&str; 2] = ["GH_TOKEN", "GITHUB_TOKEN"];
const ENTERPRISE_TOKENS: [&str; 2] = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
/// GitHub refuses a query with more than five operators or 256 characters.
const MOST_KEYWORDS: usize = 6;
const LONGEST_QUERY: usize = 256;

pub struct GitHub;

impl Forge for GitHub {
    fn name(&self) -> &'static str {
        "GitHub"
    }

    fn how_to_give_a_token(&self) -> &'static str {
        "set GH_TOKEN or run `gh auth login`"
    }

    fn is_repository(&self, name: &str) -> bool {
        name.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name))
    }

    fn own(&self, remote: &Remote, settings: &Settings, environment: &Environment) -> Option<Remote> {
        let host = remote.host.as_str();
        // People with two accounts give github.com an SSH alias, such as `github.com-work`.
        let alias = host.strip_prefix(PUBLIC_HOST).or_else(|| host.strip_prefix("github"));
        if alias.is_some_and(|rest| !rest.contains('.'))
            || ["ssh.github.com", "www.github.com"].contains(&host)
        {
            return Some(Remote { host: PUBLIC_HOST.to_owned(), ..remote.clone() });
        }
        let is_own = host.starts_with("github.")
            || host.ends_with(".ghe.com")
            || is_named_by_user(host, environment)
            || is_api_of(settings.api_url.as_deref(), host);
        is_own.then(|| remote.clone())
    }

    fn server(
        &self,
        remote: Option<Remote>,
        settings: &Settings,
        environment: &Environment,
    ) -> Result<Server, String> {
        let parse = |url: Option<&str>, name| url.map(|url| api_url(url, name)).transpose();
        let configured = parse(settings.api_url.as_deref(), "github.api_url")?;
        let ambient = parse(environment.get("GITHUB_API_URL"), "GITHUB_API_URL")?;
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
        let is_expected = host == PUBLIC_HOST || host == home || is_named_by_user(host, environment);
        // Any program here may be listening on a port that only the repository names.
        let takes_token = if is_local { is_ambient } else { api.scheme() == "https" };
        let mut variables = Vec::new();
        if takes_token && is_expected && !is_cloud {
            variables.extend(ENTERPRISE_TOKENS);
        }
        if takes_token && (is_ambient || (is_expected && is_cloud)) {
            variables.extend(PUBLIC_TOKENS);
        }
        let is_users =
            is_ambient || (takes_token && (host == PUBLIC_HOST || is_named_by_user(host, environment)));
        let login = takes_token.then_some("your gh login there");
        Ok(Server { api, repository: remote.map(|it| it.repository), variables, login, is_users })
    }

    fn login(&self, server: &Server, environment: &Environment) -> Option<String> {
        let host = web_host(&server.api);
        let mut command = Command::new(environment.gh.as_ref()?);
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
        let printed = receiver.recv_timeout(environment.timeout);
        let _ = child.kill();
        let _ = child.wait();
        let token = printed.ok()?.ok()?.trim().to_owned();
        (!token.is_empty() && !token.contains(char::is_whitespace)).then_some(token)
    }

    fn search(&self, api: &Api, keywords: &[String], masker: &Masker) -> [Result<Vec<Item>, String>; 3] {
        let (repository, per_page) = (&api.target.repository, MOST_ITEMS.to_string());
        let search = async |filter| {
            let query = query(repository, filter, keywords);
            let parameters = [("q", query.as_str()), ("per_page", &per_page), ("advanced_search", "true")];
            api.get::<Page>("search/issues", &parameters).await?.own(repository)
        };
        // Search results lack a pull request's branch. One that cannot be fetched stays unknown.
        let with_branch = async |issue: Issue| {
            let pull = api.get::<Value>(&format!("repos/{repository}/pulls/{}", issue.number), &[]).await;
            issue.item(pull.unwrap_or_default()["head"]["ref"].as_str(), masker)
        };
        let pulls = async {
            let found = search("is:pull-request is:open").await?;
            Ok(futures_util::future::join_all(found.into_iter().map(with_branch)).await)
        };
        let issues =
            async |filter| Ok(search(filter).await?.iter().map(|it| it.item(None, masker)).collect());
        api.wait(async { tokio::join!(issues("is:issue is:open"), pulls, issues("is:issue is:closed")) })
            .into()
    }

    fn thread(&self, number: Option<u64>, environment: &Environment) -> Option<Result<Thread, String>> {
        let (api, repository) =
            environment.get("GITHUB_API_URL").zip(environment.get("GITHUB_REPOSITORY"))?;
        let own =
            || environment.get("GITHUB_REF")?.strip_prefix("refs/pull/")?.split('/').next()?.parse().ok();
        let thread = || {
            let number =
                number.or_else(own).ok_or("this job is for no pull request; name one, as in --comment=12")?;
            Ok(Thread {
                target: Target::of_job(&Self, api, repository, &PUBLIC_TOKENS, environment)?,
                comments: format!("repos/{repository}/issues/{number}/comments"),
                order: &[],
                edit: (Method::PATCH, format!("repos/{repository}/issues/comments")),
                author: "/user/login",
                needs: "`pull-requests: write`, which a fork's job never has",
            })
        };
        Some(thread())
    }

    /// By GraphQL, since the REST API tells a job's token nothing of itself.
    fn identity(&self, api: &Api) -> Result<String, String> {
        let url = format!("{}/graphql", api.target.api.trim_end_matches("/v3"));
        let query = json!({ "query": "query { viewer { login } }" });
        let (answer, _): (Value, _) = api.wait(api.send(api.client.post(url).json(&query)))?;
        let login = answer["data"]["viewer"]["login"].as_str();
        login.map(str::to_owned).ok_or_else(|| "GitHub did not say whose the token is; try again".to_owned())
    }
}

fn is_named_by_user(host: &str, environment: &Environment) -> bool {
    environment.get("GH_HOST").is_some_and(|named| named.eq_ignore_ascii_case(host))
        || is_api_of(environment.get("GITHUB_API_URL"), host)
}

fn is_api_of(url: Option<&str>, host: &str) -> bool {
    url.and_then(|url| Url::parse(url).ok()).is_some_and(|url| web_host(&url) == host)
}

/// The host that people and remotes use for the server whose API is at `url`.
fn web_host(url: &Url) -> &str {
    let host = url.host_str().unwrap_or_default();
    host.strip_prefix("api.").filter(|web| *web == PUBLIC_HOST || web.ends_with(".ghe.com")).unwrap_or(host)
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

impl Page {
    /// A server that reads the query differently must not pass off another repository's issues.
    fn own(mut self, repository: &str) -> Result<Vec<Issue>, String> {
        let (home, had_any) = (format!("/{}", repository.to_lowercase()), !self.items.is_empty());
        self.items.retain(|issue| issue.repository_url.iter().all(|url| url.to_lowercase().ends_with(&home)));
        self.items.truncate(MOST_ITEMS);
        match self.items.is_empty() {
            true if self.incomplete_results => Err("GitHub's search ran out of time; try again".to_owned()),
            true if had_any => {
                Err("GitHub answered for other repositories; check github.repository".to_owned())
            }
            _ => Ok(self.items),
        }
    }
}

impl Issue {
    fn item(&self, branch: Option<&str>, masker: &Masker) -> Item {
        let text = (self.title.as_str(), self.body.as_deref().unwrap_or_default());
        Item::new(self.number, text, self.labels.iter().map(|label| &label.name), branch, masker)
    }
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
