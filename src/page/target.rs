//! The page to capture.

use std::path::Path;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use regex::Regex;
use reqwest::Url;

use crate::base::secrets::address::{is_redacted, mask_addresses};

#[derive(Debug, Clone)]
pub struct Target {
    url: Url,
}

impl Target {
    /// An `http`, `https` or `file` URL, or the path of a file.
    pub fn parse(given: &str) -> Result<Self> {
        let given = given.trim();
        if !given.contains("://") {
            let path = dunce::canonicalize(given).with_context(|| {
                format!(
                    "cannot open {given}; name an HTML file, or a URL that starts with http:// or https://"
                )
            })?;
            return Self::file(&path);
        }
        let url = Url::parse(given).context("the target is not a valid URL")?;
        match url.scheme() {
            "http" | "https" => {}
            "file" => _ = Self::file(&url.to_file_path().unwrap_or_default())?,
            other => bail!("{other}:// pages cannot be captured; use http://, https:// or a file"),
        }
        Ok(Self { url })
    }

    /// The page of a pack that `recorded` this address. `given` is the whole address, with a credential of any age.
    pub fn again(recorded: &str, given: Option<&str>) -> Result<Self> {
        let Some(given) = given else {
            ensure!(
                !is_redacted(recorded),
                "the pack does not store the credential in {recorded}; give the whole address with --url"
            );
            return Self::parse(recorded);
        };
        let target = Self::parse(given)?;
        let shape = regex::escape(&mask_addresses(recorded));
        let shape = Regex::new(r"\\\[redacted.*?\]")?.replace_all(&shape, "[^&#]+");
        ensure!(
            Regex::new(&format!("^{shape}$"))?.is_match(&target.public()),
            "--url names another page; give the address that the pack shows as {recorded}"
        );
        Ok(target)
    }

    /// Whether an argument is meant as a page, even if it is not a valid one.
    pub fn looks_like_one(given: &str) -> bool {
        let given = given.trim().to_lowercase();
        let port = given.split('/').next().and_then(|host| host.rsplit_once(':')?.1.parse::<u16>().ok());
        given.contains("://")
            || port.is_some()
            || [".html", ".htm", ".xhtml"].iter().any(|it| given.ends_with(it))
    }

    fn file(path: &Path) -> Result<Self> {
        ensure!(path.is_file(), "{} is not a file; name an HTML file", path.display());
        let url = Url::from_file_path(path).map_err(|()| anyhow!("{} has no URL", path.display()))?;
        Ok(Self { url })
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    pub fn is_file(&self) -> bool {
        self.url.scheme() == "file"
    }

    /// For its pack's folder.
    pub fn name(&self) -> String {
        let public = super::address::bare(&self.public());
        let path = public.split_once("://").and_then(|(_, rest)| rest.split_once('/')).unwrap_or_default().1;
        super::address::slug(if self.is_file() { crate::base::file_name(path) } else { path })
    }

    /// The address as a pack records it.
    pub fn public(&self) -> String {
        mask_addresses(&without_user(self.url.as_str()))
    }
}

/// The address without the name and password that it may carry.
pub fn without_user(address: &str) -> String {
    let Ok(mut url) = Url::parse(address) else { return address.to_owned() };
    let _ = (url.set_username(""), url.set_password(None));
    url.into()
}
