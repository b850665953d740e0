//! The HTTP client for every request that Assize makes.

use std::net::IpAddr;

use anyhow::{Context as _, Result, bail};
use reqwest::{Client, Url, redirect};

const CONNECT_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(20);

/// A client for requests to `url`. It follows no redirect, so a key goes only where it was meant to.
pub fn client(url: &str) -> Result<Client> {
    let parsed = Url::parse(url).context("the address is not a URL; write it as https://host/path")?;
    install_tls();
    let builder = Client::builder()
        .user_agent(concat!("assize/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(redirect::Policy::none());
    let builder = match parsed.scheme() {
        "https" => builder,
        // Loading the system's certificates takes time, and fails on a machine that has none.
        "http" => builder.tls_certs_only([]),
        _ => bail!("the address must start with https:// or http://"),
    };
    let builder = if is_loopback(url) { builder.no_proxy() } else { builder };
    builder.build().context("cannot set up HTTPS; check that the system's CA certificates are installed")
}

pub fn install_tls() {
    // Fails only when a provider is installed already.
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is far smaller to build than aws-lc"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// An API's address without its login and query, which can hold a secret.
pub fn without_secrets(url: &Url) -> String {
    url.origin().ascii_serialization() + url.path().trim_end_matches('/')
}

/// Whether `url` names this machine.
pub fn is_loopback(url: &str) -> bool {
    let Ok(url) = Url::parse(url) else { return false };
    let host = url.host_str().unwrap_or_default();
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.to_canonical().is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loopback_is_judged_by_the_host_alone() {
        for url in ["http://localhost:1/v1", "http://LOCALHOST", "http://127.0.0.2", "https://[::1]:8"] {
            assert!(is_loopback(url), "{url}");
        }
        for url in [
            "http://localhost.example",
            "http://127.0.0.1@host.example",
            "http://127.0.0.1.example",
            "localhost",
        ] {
            assert!(!is_loopback(url), "{url}");
        }
    }

    #[test]
    fn an_address_without_a_web_scheme_is_refused() {
        assert!(client("localhost:11434").unwrap_err().to_string().contains("http://"));
    }
}
