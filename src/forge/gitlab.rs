//! GitLab: its servers and token, its search, and the notes of a merge request.

use std::cmp::Reverse;

use futures_util::future::join_all;
use reqwest::{Method, Url};
use serde::Deserialize;
use serde_json::Value;

use super::comment::Thread;
use super::server::{api_url, is_name};
use super::{Api, Environment, Forge, Item, MOST_ITEMS, Remote, Server, Settings, Target};
use crate::base::{Masker, http};

const PUBLIC_HOST: &str = "gitlab.com";
/// A job's own token can neither read issues nor write a note.
const TOKENS: [&str; 1] = ["GITLAB_TOKEN"];
/// Each takes two searches, and GitLab allows ten a minute without a token.
const MOST_KEYWORDS: usize = 5;

pub struct GitLab;

impl Forge for GitLab {
    fn name(&self) -> &'static str {
        "GitLab"
    }

    fn how_to_give_a_token(&self) -> &'static str {
        "set GITLAB_TOKEN"
    }

    fn is_repository(&self, name: &str) -> bool {
        name.contains('/') && name.split('/').all(is_name)
    }

    fn own(&self, remote: &Remote, settings: &Settings, environment: &Environment) -> Option<Remote> {
        let host = remote.host.as_str();
        // An SSH alias, such as `gitlab.com-work`. A bare `gitlab` is more often a company's own server.
        let is_alias = host.strip_prefix("gitlab.com-").is_some_and(|rest| !rest.contains('.'));
        if is_alias || ["altssh.gitlab.com", "www.gitlab.com"].contains(&host) {
            return Some(Remote { host: PUBLIC_HOST.to_owned(), ..remote.clone() });
        }
        let written = [settings.api_url.as_deref(), environment.get("CI_API_V4_URL")];
        let mut named =
            written.into_iter().filter_map(|url| Url::parse(url?).ok()).chain(users_server(environment));
        (host.starts_with("gitlab.") || named.any(|url| url.host_str() == Some(host))).then(|| remote.clone())
    }

    fn server(
        &self,
        remote: Option<Remote>,
        settings: &Settings,
        environment: &Environment,
    ) -> Result<Server, String> {
        let parse = |url: Option<&str>, name| url.map(|url| api_url(url, name)).transpose();
        let configured = parse(settings.api_url.as_deref(), "gitlab.api_url")?;
        let job = parse(environment.get("CI_API_V4_URL"), "CI_API_V4_URL")?;
        let named: Vec<_> = job.into_iter().chain(users_server(environment)).collect();
        let home = remote.as_ref().map(|remote| remote.host.as_str());
        // One server's record is not searched for on another.
        let fitting = named.iter().find(|url| home.is_none() || url.host_str() == home);
        let api = match configured.or(fitting.cloned()) {
            Some(url) => url,
            None => api_url(&format!("https://{}/api/v4", home.unwrap_or(PUBLIC_HOST)), "the remote")?,
        };

        let (host, is_https) = (api.host_str(), api.scheme() == "https");
        let is_named = named.iter().any(|url| url.origin() == api.origin());
        let is_public = is_https && host == Some(PUBLIC_HOST);
        // There is one variable for all servers, so it belongs to the one that the user names, if they name one.
        let takes_token = match http::is_loopback(api.as_str()) {
            true => is_named,
            false => {
                is_https && (is_named || (named.is_empty() && host == Some(home.unwrap_or(PUBLIC_HOST))))
            }
        };
        // A server can live below a path, which its web remotes then start with.
        let root = api.path().trim_matches('/').strip_suffix("api/v4").unwrap_or_default();
        let repository = remote.map(|Remote { repository, is_web, .. }| {
            repository.strip_prefix(root).filter(|_| is_web).unwrap_or(&repository).to_owned()
        });
        let variables = if takes_token { TOKENS.into() } else { Vec::new() };
        Ok(Server { api, repository, variables, login: None, is_users: is_named || is_public })
    }

    /// GitLab wants every word of a search and has no OR, so each keyword is searched alone and the ranking is ours.
    fn search(&self, api: &Api, keywords: &[String], masker: &Masker) -> [Result<Vec<Item>, String>; 3] {
        let project = api.target.repository.replace('/', "%2F");
        let keywords = &keywords[..keywords.len().min(MOST_KEYWORDS)];
        let search = async |kind: &str, filter: (&str, &str)| -> Result<Vec<Issue>, String> {
            let path = format!("projects/{project}/{kind}");
            let pages = join_all(keywords.iter().map(async |keyword| {
                let parameters =
                    [("search", keyword.as_str()), filter, ("order_by", "updated_at"), ("per_page", "100")];
                api.get::<Vec<Issue>>(&path, &parameters).await
            }));
            let pages: Result<Vec<_>, _> = pages.await.into_iter().collect();
            // What is found is committed, where people can read it who may not read a confidential issue.
            let mut found: Vec<_> = pages?.into_iter().flatten().filter(|it| !it.confidential).collect();
            found.sort_by_cached_key(|it| Reverse((it.score(keywords), it.iid)));
            found.dedup_by_key(|it| it.iid);
            Ok(found)
        };
        let (issues, merges) = api.wait(async {
            tokio::join!(
                search("issues", ("confidential", "false")),
                search("merge_requests", ("state", "opened"))
            )
        });
        let best = |found: &Result<Vec<Issue>, String>, state: &str| {
            let fitting = found.as_ref().map_err(String::clone)?.iter().filter(|it| it.state == state);
            Ok(fitting.take(MOST_ITEMS).map(|it| it.item(masker)).collect())
        };
        [best(&issues, "opened"), best(&merges, "opened"), best(&issues, "closed")]
    }

    fn thread(&self, number: Option<u64>, environment: &Environment) -> Option<Result<Thread, String>> {
        let api = environment.get("CI_API_V4_URL")?;
        let id = |name| environment.get(name)?.parse::<u64>().ok();
        // A fork's pipeline runs in another project than its merge request.
        let project = id("CI_MERGE_REQUEST_PROJECT_ID").or(id("CI_PROJECT_ID"))?;
        let thread = || {
            let number = number.or(id("CI_MERGE_REQUEST_IID"));
            let number = number.ok_or("this job is for no merge request; name one, as in --comment=12")?;
            let comments = format!("projects/{project}/merge_requests/{number}/notes");
            Ok(Thread {
                target: Target::of_job(&Self, api, &project.to_string(), &TOKENS, environment)?,
                order: &[("order_by", "created_at"), ("sort", "asc")],
                edit: (Method::PUT, comments.clone()),
                comments,
                author: "/author/username",
                needs: "the scope api and the role Reporter",
            })
        };
        Some(thread())
    }

    fn identity(&self, api: &Api) -> Result<String, String> {
        let user: Value = api.wait(api.get("user", &[]))?;
        let name = user["username"].as_str().map(str::to_owned);
        name.ok_or_else(|| "GitLab did not say whose the token is; check the API's URL".to_owned())
    }
}

/// The API of the server in `GITLAB_HOST`, which may be a host or a URL.
fn users_server(environment: &Environment) -> Option<Url> {
    let host = environment.get("GITLAB_HOST")?.trim_end_matches('/');
    let scheme = if host.contains("://") { "" } else { "https://" };
    api_url(&format!("{scheme}{host}/api/v4"), "GITLAB_HOST").ok()
}

/// Or a merge request.
#[derive(Deserialize)]
struct Issue {
    iid: u64,
    title: String,
    description: Option<String>,
    state: String,
    #[serde(default)]
    labels: Vec<String>,
    #[serde(default)]
    confidential: bool,
    source_branch: Option<String>,
}

impl Issue {
    /// A keyword in the title counts twice.
    fn score(&self, keywords: &[String]) -> usize {
        let count = |text: &str| {
            let text = text.to_lowercase();
            keywords.iter().filter(|it| text.contains(&it.to_lowercase())).count()
        };
        2 * count(&self.title) + count(self.description.as_deref().unwrap_or_default())
    }

    fn item(&self, masker: &Masker) -> Item {
        let text = (self.title.as_str(), self.description.as_deref().unwrap_or_default());
        let item = Item::new(self.iid, text, self.labels.iter(), self.source_branch.as_deref(), masker);
        Item { reference: item.branch.as_ref().map(|_| format!("!{}", self.iid)), ..item }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::forge::Tables;

    /// The API, the repository, the token, and whether that needs approval. Nothing is sent.
    fn chosen(remotes: &[&str], tables: [&str; 2], variables: &[(&str, &str)]) -> String {
        let variables = variables.iter().chain(&[("GITLAB_TOKEN", "mine")]);
        let variables = variables.map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        let environment = Environment { variables, gh: None, timeout: Duration::ZERO };
        let [github, gitlab] = tables.map(|it| toml::from_str::<Settings>(it).unwrap());
        let remotes: String = ["origin", "mirror"]
            .iter()
            .zip(remotes)
            .map(|(name, url)| format!("{name}\t{url} (fetch)\n"))
            .collect();
        let describe = || {
            let choice = Tables([&github, &gitlab]).choose(&remotes, &environment)?;
            let trust = if choice.needing_trust().is_some() { " once approved" } else { "" };
            let Target { api, repository, token, .. } = choice.target(&environment)?;
            Ok(format!("{api} {repository} {}{trust}", token.as_deref().unwrap_or("-")))
        };
        describe().unwrap_or_else(|reason: String| reason)
    }

    #[test]
    fn a_remote_is_read_in_every_form() {
        for url in [
            "https://gitlab-ci-token:x@gitlab.com/a/b/c.git",
            "git@gitlab.com:a/b/c.git",
            "ssh://git@altssh.gitlab.com:443/a/b/c",
            "gitlab.com-work:a/b/c",
        ] {
            assert_eq!(chosen(&[url], ["", ""], &[]), "https://gitlab.com/api/v4 a/b/c mine");
        }
        for url in
            ["git@gitlab:a/b", "https://gitlab.com/a", "https://gitlab.com/a/../b", "git@gitlab.com:a/b?c"]
        {
            assert!(chosen(&[url], ["", ""], &[]).starts_with("no git remote"), "{url}");
        }
        let below = [("GITLAB_HOST", "https://git.example/lab/")];
        assert_eq!(
            chosen(&["https://git.example/lab/a/b"], ["", ""], &below),
            "https://git.example/lab/api/v4 a/b mine"
        );
        assert_eq!(
            chosen(&["git@git.example:lab/b"], ["", ""], &below),
            "https://git.example/lab/api/v4 lab/b mine"
        );
    }

    #[test]
    fn the_token_goes_only_to_a_server_that_the_user_named_or_approved() {
        let (user, job) =
            ([("GITLAB_HOST", "git.example")], [("CI_API_V4_URL", "https://git.example/api/v4")]);
        let public_job = [("CI_API_V4_URL", "https://gitlab.com/api/v4")];
        for (host, api_url, variables, expected) in [
            ("gitlab.corp.example", "", &[][..], "https://gitlab.corp.example/api/v4 a/b mine once approved"),
            (
                "gitlab.corp.example",
                "",
                &public_job,
                "https://gitlab.corp.example/api/v4 a/b - once approved",
            ),
            ("git.example", "", &user, "https://git.example/api/v4 a/b mine"),
            ("git.example", "", &job, "https://git.example/api/v4 a/b mine"),
            ("gitlab.com", "", &user, "https://gitlab.com/api/v4 a/b -"),
            ("gitlab.corp.example", "https://gitlab.com/api/v4", &[], "https://gitlab.com/api/v4 a/b -"),
            ("gitlab.com", "https://other.example", &[], "https://other.example a/b - once approved"),
            ("gitlab.com", "http://gitlab.com/api/v4", &[], "http://gitlab.com/api/v4 a/b - once approved"),
            ("gitlab.com", "http://127.0.0.1:9", &[], "http://127.0.0.1:9 a/b -"),
        ] {
            let table = if api_url.is_empty() { String::new() } else { format!("api_url = '{api_url}'") };
            assert_eq!(chosen(&[&format!("git@{host}:a/b")], ["", &table], variables), expected);
        }
    }

    #[test]
    fn the_forge_is_the_one_with_settings_or_else_that_of_the_best_remote() {
        let remotes = ["git@gitlab.com:a/b", "git@github.com:c/d"];
        let (lab, hub) = ("https://gitlab.com/api/v4 a/b mine", "https://api.github.com c/d -");
        assert_eq!(chosen(&remotes, ["", ""], &[]), lab);
        assert_eq!(chosen(&[remotes[1], remotes[0]], ["", ""], &[]), hub);
        assert_eq!(chosen(&remotes, ["search = true", ""], &[]), hub);
        assert_eq!(chosen(&remotes, ["search = false", ""], &[]), "github.search is turned off");
        assert_eq!(chosen(&remotes, ["search = false", "search = true"], &[]), lab);
    }
}
