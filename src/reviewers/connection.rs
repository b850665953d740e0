//! One HTTP exchange with a provider, bounded in time and size.

use std::error::Error as _;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use super::fault::{self, Fault};
use super::provider::Provider;

/// Limit: A server's response. The next fallback is tried.
const MAX_RESPONSE_MIB: usize = 32;

pub struct Connection {
    provider: Provider,
    client: reqwest::Client,
    timeout: Duration,
}

impl Connection {
    pub fn new(provider: &Provider, timeout: Duration) -> Result<Self> {
        let client = crate::base::http::client(&provider.endpoint())?;
        Ok(Self { provider: provider.clone(), client, timeout })
    }

    /// The body of a successful response. `until_begun` is dropped when its first bytes arrive.
    pub async fn post(
        &self,
        route: &[String],
        body: &Value,
        until_begun: impl Sized,
    ) -> Result<String, Fault> {
        tokio::time::timeout(self.timeout, self.exchange(route, body, until_begun))
            .await
            .unwrap_or_else(|_| Err(Fault::timed_out(self.timeout)))
    }

    async fn exchange(
        &self,
        route: &[String],
        body: &Value,
        until_begun: impl Sized,
    ) -> Result<String, Fault> {
        let mut request = self.client.post(self.provider.url(route)).json(body);
        for (name, value) in self.provider.api.wire().headers(self.provider.key().map(|key| &*key.secret)) {
            request = request.header(name, value);
        }
        // These replace any of the same name.
        let request = request.headers(self.provider.headers.map.clone());
        let mut response = request.send().await.map_err(|error| self.broken(&error))?;
        let mut until_begun = Some(until_begun);
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.broken(&error))? {
            until_begun.take();
            if bytes.len() + chunk.len() > MAX_RESPONSE_MIB << 20 {
                return Err(Fault::fatal(format!("the response is larger than {MAX_RESPONSE_MIB} MiB")));
            }
            bytes.extend_from_slice(&chunk);
        }
        let text = String::from_utf8_lossy(&bytes);
        if response.status().is_success() {
            Ok(text.into_owned())
        } else {
            Err(Fault::from_status(response.status().as_u16(), response.headers(), &text, &self.provider))
        }
    }

    fn broken(&self, error: &reqwest::Error) -> Fault {
        // Only the innermost cause says anything, and the outermost repeats the whole address.
        let cause = std::iter::successors(error.source(), |&cause| cause.source()).last();
        let cause =
            fault::quote(&cause.map_or("no cause given".to_owned(), ToString::to_string), &self.provider);
        let endpoint = self.provider.endpoint();
        if !error.is_connect() {
            Fault::passing(format!("the connection to {endpoint} broke: {cause}"))
        } else if self.provider.is_loopback() {
            Fault::fatal(format!(
                "cannot connect to {endpoint}: {cause}; start the server, or correct its address"
            ))
        } else {
            Fault::passing(format!("cannot connect to {endpoint}: {cause}"))
        }
    }
}
