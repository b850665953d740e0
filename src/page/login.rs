//! What gets the browser past a login. It goes to the browser and never into a pack.

use std::path::Path;

use anyhow::{Context as _, Result, anyhow};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use reqwest::header::{HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::target::Target;
use crate::base::secrets::address;

/// Shorter values, such as `dark` or `en-GB`, are no secret and occur in any text.
const SHORTEST_SECRET: usize = 8;
const REDACTED: &str = "[redacted]";
const IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(Clone, Default)]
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

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    origin: String,
    #[serde(default)]
    local_storage: Vec<Item>,
}

#[derive(Clone, Serialize, Deserialize)]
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
        // A name with no password is a token.
        let password = target.url().password().unwrap_or(target.url().username());
        login.keep_secret(&percent_decode_str(password).decode_utf8_lossy());
        login.keep_secrets_of(target.url().as_str());
        if let Some(path) = state {
            login.read_state(path).with_context(|| {
                format!("cannot read {}; name a file that Playwright's storageState wrote", path.display())
            })?;
        }
        for cookie in cookies.iter().flat_map(|it| it.split(';')).filter(|it| !it.trim().is_empty()) {
            let (name, value) = cookie.trim().split_once('=').context("write a cookie as NAME=VALUE")?;
            let url = target.url().origin().ascii_serialization();
            let url = if target.is_file() { target.public() } else { url };
            login.cookies.push(json!({ "name": name, "value": value, "url": url, "path": "/" }));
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
        Ok(login.sorted())
    }

    /// The same, knowing also the secrets of a captured page: those in its markup, and its fields by name and value.
    pub fn with_secrets_of(&self, html: &str, fields: &[(String, String)]) -> Self {
        let mut login = self.clone();
        address::in_markup(html).for_each(|value| login.keep_secret(value));
        for (name, value) in fields {
            if address::is_credential(name, value) || (value.len() >= 16 && address::is_made_up(value)) {
                login.keep_secret(value);
            }
        }
        login.sorted()
    }

    fn keep_secrets_of(&mut self, url: &str) {
        for span in address::in_addresses(url) {
            self.keep_secret(&url[span.clone()]);
            self.keep_secret(&percent_decode_str(&url[span]).decode_utf8_lossy());
        }
    }

    fn sorted(mut self) -> Self {
        self.secrets.sort_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        self.secrets.dedup();
        self
    }

    fn read_state(&mut self, path: &Path) -> Result<()> {
        let bytes = std::fs::read(path)?;
        let state: StorageState =
            serde_json::from_str(crate::base::encoding::decode(&bytes)?.trim_start_matches('\u{feff}'))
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
    }

    /// A script that fills local storage before the page's own scripts read it.
    pub(super) fn storage_script(&self) -> Option<String> {
        let script = include_str!("capture/scripts/storage.js");
        (!self.origins.is_empty()).then(|| format!("{{\n{script}\nfillStorage({});\n}}", json!(self.origins)))
    }

    /// Text from the page, without its own credentials or the secrets that it may have repeated.
    pub fn redact(&self, text: &str) -> String {
        let text = address::mask_addresses(text);
        let mut text = self.secrets.iter().fold(text, |text, secret| text.replace(secret, REDACTED));
        for span in Vec::from_iter(address::in_page_text(&text)).into_iter().rev() {
            text.replace_range(span, REDACTED);
        }
        text.split_inclusive('…').map(|part| self.redact_cut(part)).collect()
    }

    /// A quotation may end in the middle of a secret.
    fn redact_cut(&self, text: &str) -> String {
        let kept = text.strip_suffix('…').and_then(|quoted| {
            let starts = self
                .secrets
                .iter()
                .flat_map(|it| (SHORTEST_SECRET..it.len()).filter_map(|end| it.get(..end)));
            starts.filter_map(|start| quoted.strip_suffix(start)).min_by_key(|kept| kept.len())
        });
        kept.map_or_else(|| text.to_owned(), |kept| format!("{kept}{REDACTED}…"))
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
