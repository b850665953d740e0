//! Requests to a forge, and its refusals in our own words.

use std::time::Duration;

use reqwest::{Client, RequestBuilder, Response, Url};
use serde::de::DeserializeOwned;
use tokio::runtime::Runtime;

use super::server::api_url;
use super::{Destination, Environment, Forge, github};
use crate::base::http::{self, without_secrets};

/// A page of 100 comments, each as long as GitHub allows, is 26 MB.
const LARGEST_ANSWER: usize = 32 << 20;

pub struct Target {
    pub(super) forge: &'static dyn Forge,
    /// Without a closing `/`.
    pub(super) api: String,
    pub(super) repository: String,
    pub(super) token: Option<String>,
    /// For each request.
    pub(super) timeout: Duration,
}

impl Target {
    /// As a CI job's variables name it. The repository's files have no say.
    pub(super) fn of_job(
        forge: &'static dyn Forge,
        api: &str,
        repository: &str,
        tokens: &[&str],
        environment: &Environment,
    ) -> Result<Self, String> {
        if api_url(api, "the job's address of the API")?.scheme() != "https" && !http::is_loopback(api) {
            return Err(
                "the job's address of the API is not HTTPS, and a token is sent no other way".to_owned()
            );
        }
        let token = tokens.iter().find_map(|name| environment.get(name));
        let token = token.ok_or_else(|| format!("there is no token; set {}", tokens.join(" or ")))?;
        let (api, repository) = (api.trim_end_matches('/').to_owned(), repository.to_owned());
        Ok(Self { forge, api, repository, token: Some(token.to_owned()), timeout: environment.timeout })
    }

    pub fn destination(&self) -> Destination {
        Destination {
            api: Url::parse(&self.api).as_ref().map(without_secrets).unwrap_or_default(),
            repository: self.repository.clone(),
            with_token: self.token.is_some(),
            forge: Some(self.forge.name()).filter(|&it| it != github::GitHub.name()).map(str::to_owned),
        }
    }
}

pub(super) struct Api<'a> {
    pub client: Client,
    pub target: &'a Target,
    /// What a write needs of the token, if the work includes one.
    pub needs: Option<&'a str>,
    runtime: &'a Runtime,
}

impl Api<'_> {
    /// On a thread of its own, since the caller's may already be driving a runtime.
    pub fn with<T: Send>(
        target: &Target,
        work: impl FnOnce(&Api) -> Result<T, String> + Send,
    ) -> Result<T, String> {
        let run = || {
            let client = http::client(&target.api).map_err(|error| error.to_string())?;
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let runtime = runtime.map_err(|error| format!("networking could not start: {}", error.kind()))?;
            let outcome = work(&Api { client, target, needs: None, runtime: &runtime });
            // A name lookup that hangs would otherwise outlast the timeout.
            runtime.shutdown_background();
            outcome
        };
        let outcome = std::thread::scope(|scope| scope.spawn(run).join());
        outcome.unwrap_or_else(|_| Err("the request failed unexpectedly".to_owned()))
    }

    pub fn needing<'b>(&'b self, needs: &'b str) -> Api<'b> {
        Api { client: self.client.clone(), target: self.target, needs: Some(needs), runtime: self.runtime }
    }

    pub fn wait<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(work)
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.target.api)
    }

    pub async fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        parameters: &[(&str, &str)],
    ) -> Result<T, String> {
        Ok(self.send(self.client.get(self.url(path)).query(parameters)).await?.0)
    }

    /// The answer, and whether another page follows it.
    pub async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<(T, bool), String> {
        let mut request = request.header("accept", "application/json").timeout(self.target.timeout);
        if let Some(token) = &self.target.token {
            request = request.bearer_auth(token);
        }
        let mut response = request.send().await.map_err(|error| self.unreached(&error))?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.unreached(&error))? {
            body.extend_from_slice(&chunk);
            if body.len() > LARGEST_ANSWER {
                return Err("the server's answer is too large; check the API's URL".to_owned());
            }
        }
        if !response.status().is_success() {
            return Err(self.refusal(&response, &String::from_utf8_lossy(&body)));
        }
        let answer = serde_json::from_slice(&body)
            .map_err(|_| format!("the answer is not {}'s; check the API's URL", self.target.forge.name()))?;
        let mut links = response.headers().get_all("link").iter().filter_map(|it| it.to_str().ok());
        Ok((answer, links.any(|it| it.contains("rel=\"next\""))))
    }

    /// The forge's own words may name the user or their address, and the record is committed.
    fn refusal(&self, response: &Response, body: &str) -> String {
        let (status, headers) = (response.status().as_u16(), response.headers());
        let is_limited = status == 429
            || headers.contains_key("retry-after")
            || headers.get("x-ratelimit-remaining").is_some_and(|left| left == "0")
            || body.contains("rate limit");
        let give = self.target.forge.how_to_give_a_token();
        let advice = match (status, self.target.token.is_some(), self.needs) {
            (403 | 429, true, _) if is_limited => {
                "its rate limit is used up; try again in a minute".to_owned()
            }
            (403 | 429, false, _) if is_limited => {
                format!("its rate limit is used up; try again in a minute, or {give}")
            }
            (401, true, _) => format!("it rejected the token; to give another, {give}"),
            (401 | 403 | 404 | 422, false, _) => {
                format!("the repository is private or absent, and no token was sent; {give}")
            }
            (403 | 404, true, Some(needs)) => format!("the token may not comment there; it needs {needs}"),
            (403 | 404 | 422, true, None) => {
                "the repository is absent, or the token may not read its issues and pull requests".to_owned()
            }
            (300..=399, ..) => "the address has moved; update the remote or the API's URL".to_owned(),
            _ => "try again later".to_owned(),
        };
        format!("{} answered {status}: {advice}", self.target.forge.name())
    }

    fn unreached(&self, error: &reqwest::Error) -> String {
        let name = self.target.forge.name();
        if error.is_timeout() {
            format!("{name} did not answer in time; try again")
        } else if error.is_builder() {
            format!("the {name} token has characters that no token has; set it again")
        } else {
            format!("{name} could not be reached; check the network, the proxy and the system's certificates")
        }
    }
}
