//! Requests to GitHub's REST API.

use futures_util::future::join_all;
use reqwest::{Client, Response};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::target::Target;
use crate::research::Item;
use crate::research::text::summary;
use crate::secrets::Masker;

const MOST_ITEMS: usize = 10;
const MOST_LABELS: usize = 6;
/// GitHub refuses a query with more than five operators or 256 characters.
const MOST_KEYWORDS: usize = 6;
const LONGEST_QUERY: usize = 256;
const LARGEST_ANSWER: usize = 8 << 20;
const NAME_BYTES: usize = 160;
const EXCERPT_BYTES: usize = 280;

pub struct Api<'a> {
    pub client: Client,
    pub target: &'a Target,
    pub masker: &'a Masker,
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
    pub async fn search(&self, filter: &str, keywords: &[String]) -> Result<Vec<Item>, String> {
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
    pub async fn with_branches(&self, pulls: Vec<Item>) -> Vec<Item> {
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
