//! What gets the browser past a login. It goes to the browser and never into a pack.

use std::path::Path;

use anyhow::{Context as _, Result, anyhow};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use reqwest::header::{HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::target::Target;

/// Shorter values, such as `dark` or `en-GB`, are no secret and occur in any text.
const SHORTEST_SECRET: usize = 8;
const IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(Default)]
pub struct Login {
    /// As the DevTools protocol takes them.
    pub(super) cookies: Vec<Value>,
    /// Sent to the target's origin alone.
    pub(super) headers: Vec<(String, String)>,
    origins: Vec<Origin>,
    /// Longest first.
    secrets: Vec<String>,
}

/// The file that Playwright's `storageState` writes.
#[derive(Deserialize)]
struct StorageState {
    cookies: Vec<Cookie>,
    #[serde(default)]
    origins: Vec<Origin>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cookie {
    name: String,
    value: String,
    domain: String,
    path: String,
    #[serde(default, skip_serializing_if = "is_for_the_session")]
    expires: f64,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    same_site: Option<String>,
}

fn is_for_the_session(expires: &f64) -> bool {
    *expires <= 0.0
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    origin: String,
    #[serde(default)]
    local_storage: Vec<Item>,
}

#[derive(Serialize, Deserialize)]
struct Item {
    name: String,
    value: String,
}

impl Login {
    /// From `NAME=VALUE` cookies, `Name: value` headers and a storage-state file. No error quotes a value.
    pub fn new(
        target: &Target,
        cookies: &[String],
        headers: &[String],
        state: Option<&Path>,
    ) -> Result<Self> {
        let mut login = Self::default();
        let password = target.url().password().unwrap_or_default();
        login.keep_secret(&percent_decode_str(password).decode_utf8_lossy());
        if let Some(path) = state {
            login.read_state(path).with_context(|| {
                format!("cannot read {}; name a file that Playwright's storageState wrote", path.display())
            })?;
        }
        for cookie in cookies.iter().flat_map(|it| it.split(';')).filter(|it| !it.trim().is_empty()) {
            let (name, value) = cookie.trim().split_once('=').context("write a cookie as NAME=VALUE")?;
            login.cookies.push(json!({ "name": name, "value": value, "url": target.public(), "path": "/" }));
            login.keep_secret(value);
        }
        for header in headers {
            let (name, value) = header
                .split_once(':')
                .map(|(name, value)| (name.trim(), value.trim()))
                .filter(|(name, value)| {
                    name.parse::<HeaderName>().is_ok() && value.parse::<HeaderValue>().is_ok()
                })
                .context("write a header as 'Name: value', on one line")?;
            login.headers.push((name.to_owned(), value.to_owned()));
            login.keep_secret(value);
        }
        login.secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Ok(login)
    }

    fn read_state(&mut self, path: &Path) -> Result<()> {
        let bytes = std::fs::read(path)?;
        let state: StorageState =
            serde_json::from_str(crate::adr::decode(&bytes)?.trim_start_matches('\u{feff}'))
                .map_err(|error| anyhow!("line {} is not as expected", error.line()))?;
        for cookie in &state.cookies {
            self.keep_secret(&cookie.value);
            self.cookies.push(serde_json::to_value(cookie)?);
        }
        for item in state.origins.iter().flat_map(|origin| &origin.local_storage) {
            self.keep_secret(&item.value);
        }
        self.origins = state.origins;
        Ok(())
    }

    /// Also keeps the token within `Bearer TOKEN` or a JSON value, and the forms in which a page would repeat it.
    fn keep_secret(&mut self, value: &str) {
        let words = value.split([' ', '"', ';']).filter(|word| word.contains(|c: char| c.is_ascii_digit()));
        for secret in words.chain([value]).filter(|it| it.len() >= SHORTEST_SECRET) {
            self.secrets.extend([
                secret.to_owned(),
                percent_decode_str(secret).decode_utf8_lossy().into_owned(),
                utf8_percent_encode(secret, IN_URLS).to_string(),
                secret.replace('&', "&amp;").replace('"', "&quot;"),
            ]);
        }
        self.secrets.dedup();
    }

    /// A script that fills local storage before the page's own scripts read it.
    pub(super) fn storage_script(&self) -> Option<String> {
        let script = include_str!("capture/scripts/storage.js");
        (!self.origins.is_empty()).then(|| format!("{{\n{script}\nfillStorage({});\n}}", json!(self.origins)))
    }

    /// Text from the page, without the secrets that the page may have repeated.
    pub fn redact(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[redacted]"))
    }

    pub(super) fn redact_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.redact(text),
            Value::Array(items) => items.iter_mut().for_each(|it| self.redact_json(it)),
            Value::Object(fields) => fields.values_mut().for_each(|it| self.redact_json(it)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn login(cookie: &str, header: &str) -> Result<Login> {
        let target = Target::parse("http://ann:pass%20word@127.0.0.1/")?;
        Login::new(&target, &[cookie.to_owned()], &[header.to_owned()], None)
    }

    #[test]
    fn secrets_are_removed_in_the_forms_that_pages_repeat_them() {
        let login = login("theme=dark; id=a/b+c&d=e", "Authorization: Bearer t0ken-value").unwrap();
        let text = "dark a/b+c&amp;d=e ?id=a%2Fb%2Bc%26d%3De t0ken-value pass word";
        assert_eq!(login.redact(text), "dark [redacted] ?id=[redacted] [redacted] [redacted]");
    }

    #[test]
    fn an_error_does_not_quote_the_value() {
        for (cookie, header) in [("hunter2", "A: b"), ("a=b", "hunter2"), ("a=b", "A: hunter2\nB: c")] {
            assert!(!format!("{:#}", login(cookie, header).err().unwrap()).contains("hunter2"));
        }
    }
}
