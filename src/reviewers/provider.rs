//! Where a provider is, and which key may go there.

use std::fmt;
use std::net::IpAddr;

use anyhow::{Context as _, Result, bail, ensure};
use reqwest::Url;

use super::headers::Headers;
use super::settings::{Api, ProviderSettings, Providers};
use crate::base::CONFIG_FILE;
use crate::base::http::{is_loopback, without_secrets};

/// Reads an environment variable.
pub type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

struct BuiltIn {
    name: &'static str,
    api: Api,
    url: &'static str,
    url_env: &'static str,
    key_envs: &'static [&'static str],
    /// Where the vendor's own client finds further headers. They go wherever the usual key may.
    headers_env: Option<&'static str>,
}

/// The environment variables that may hold a model's key or headers.
pub fn key_variables(providers: &Providers) -> Vec<String> {
    let usual = BUILT_IN.iter().flat_map(|it| it.key_envs.iter().chain(&it.headers_env));
    let named = providers.values().flat_map(|it| it.key_env.iter().chain(it.header_env.values()));
    usual.map(|&name| name.to_owned()).chain(named.cloned()).collect()
}

const BUILT_IN: [BuiltIn; 4] = [
    BuiltIn {
        name: "anthropic",
        api: Api::Anthropic,
        url: "https://api.anthropic.com",
        url_env: "ANTHROPIC_BASE_URL",
        key_envs: &["ANTHROPIC_API_KEY"],
        headers_env: Some("ANTHROPIC_CUSTOM_HEADERS"),
    },
    BuiltIn {
        name: "openai",
        api: Api::OpenaiResponses,
        url: "https://api.openai.com/v1",
        url_env: "OPENAI_BASE_URL",
        key_envs: &["OPENAI_API_KEY"],
        headers_env: Some("OPENAI_CUSTOM_HEADERS"),
    },
    BuiltIn {
        name: "gemini",
        api: Api::Gemini,
        url: "https://generativelanguage.googleapis.com",
        url_env: "GOOGLE_GEMINI_BASE_URL",
        key_envs: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        headers_env: None,
    },
    BuiltIn {
        name: "ollama",
        api: Api::Ollama,
        url: "http://127.0.0.1:11434",
        url_env: "OLLAMA_HOST",
        key_envs: &["OLLAMA_API_KEY"],
        headers_env: None,
    },
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Credential {
    Key(Key),
    /// None is sent, and the server may not need one.
    Absent,
    /// One is needed, so the provider cannot be used, for this reason.
    Missing(String),
}

#[derive(Clone, PartialEq, Eq)]
pub struct Key {
    pub variable: String,
    pub secret: String,
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the key in {}", self.variable)
    }
}

#[derive(Debug, Clone)]
pub struct Provider {
    pub name: String,
    pub api: Api,
    base_url: Url,
    pub credential: Credential,
    pub headers: Box<Headers>,
    pub context_tokens: Option<u64>,
    pub tools: bool,
    /// `None` if only the overall limit applies.
    pub concurrency: Option<usize>,
}

impl Provider {
    pub fn resolve(name: &str, model: &str, providers: &Providers, env: Env<'_>) -> Result<Self> {
        let env = |variable: &str| env(variable).map(|v| v.trim().to_owned()).filter(|v| !v.is_empty());
        let built_in = BUILT_IN.iter().find(|built_in| built_in.name == name);
        if built_in.is_none() && !providers.contains_key(name) {
            let mut known: Vec<&str> = BUILT_IN.iter().map(|built_in| built_in.name).collect();
            known.extend(super::programs::BUILT_IN.map(|(name, ..)| name));
            let own: Vec<_> =
                providers.keys().map(String::as_str).filter(|own| !known.contains(own)).collect();
            known.extend(own);
            bail!(
                "there is no provider `{name}`; use one of {}, or add [providers.{name}] to {CONFIG_FILE} with \
                 its api and base_url, or its command",
                known.join(", ")
            );
        }
        let table = providers.get(name).cloned().unwrap_or_default();
        let api = table.api.or(built_in.map(|built_in| built_in.api)).with_context(|| {
            format!(
                "[providers.{name}] has no api; for an OpenAI-compatible server add api = \"openai-chat\""
            )
        })?;
        // Where the provider would be if the file said nothing: an address that the user chose.
        let usual_url = built_in.map(|built_in| built_in.address(&env));
        let (base_url, is_usual) = match (&table.base_url, usual_url) {
            (Some(text), usual) => {
                let url = parse_url(text).with_context(|| format!("base_url in [providers.{name}]"))?;
                let is_usual = usual.and_then(Result::ok).is_some_and(|usual| usual.origin() == url.origin());
                (url, is_usual)
            }
            (None, Some(usual)) => (usual?, true),
            (None, None) => bail!("[providers.{name}] has no base_url; add the address of its API"),
        };
        let usual = built_in.filter(|_| is_usual);
        Ok(Self {
            name: name.to_owned(),
            api,
            credential: credential(name, &table, usual, &base_url, &env)?,
            headers: Headers::resolve(
                name,
                model,
                usual.and_then(|it| it.headers_env),
                &table.header_env,
                &env,
            )?
            .into(),
            base_url,
            context_tokens: table.context_tokens.map(|tokens| tokens.get().into()),
            tools: table.tools.unwrap_or(true),
            concurrency: table.concurrency.map(|n| n.get().into()).or((api == Api::Ollama).then_some(1)),
        })
    }

    /// The address of a route. A base URL may already end in the route's first part, such as `v1`.
    pub fn url(&self, route: &[impl AsRef<str>]) -> Url {
        let mut url = self.base_url.clone();
        let last = self.base_url.path().trim_end_matches('/').rsplit('/').next();
        let repeated = route.first().is_some_and(|first| Some(first.as_ref()) == last);
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(route.iter().skip(repeated.into()));
        }
        url
    }

    /// The base URL without the parts that can hold a secret.
    pub fn endpoint(&self) -> String {
        without_secrets(&self.base_url)
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(self.base_url.as_str())
    }

    /// Whether this is the vendor's own service, and not another server that speaks its format.
    pub fn is_vendor(&self) -> bool {
        is_vendor(&self.base_url)
    }

    pub fn key(&self) -> Option<&Key> {
        match &self.credential {
            Credential::Key(key) => Some(key),
            Credential::Absent | Credential::Missing(_) => None,
        }
    }

    pub fn unavailable(&self) -> Option<&str> {
        match &self.credential {
            Credential::Missing(reason) => Some(reason),
            Credential::Key(_) | Credential::Absent => self.headers.fault.as_deref(),
        }
    }

    /// Takes the key and the headers' values out of text that came from the server.
    pub fn redact(&self, text: &str) -> String {
        let text = self.key().map_or_else(|| text.to_owned(), |key| text.replace(&key.secret, "[key]"));
        crate::base::Masker::for_values(self.headers.secrets()).mask(&text)
    }

    pub fn secrets(&self) -> Vec<&str> {
        self.headers.secrets().chain(self.key().map(|key| key.secret.as_str())).collect()
    }
}

impl BuiltIn {
    fn is_at(&self, url: &Url) -> bool {
        Url::parse(self.url).is_ok_and(|own| own.origin() == url.origin())
    }

    fn address(&self, env: Env<'_>) -> Result<Url> {
        match env(self.url_env) {
            Some(host) if self.api == Api::Ollama => parse_ollama_host(&host),
            Some(text) => parse_url(&text),
            None => parse_url(self.url),
        }
        .context(self.url_env)
    }
}

pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.iter().any(|built_in| built_in.name == name)
}

/// Whether a table with this `base_url` and `key_env` sends anything that the user has not chosen to send.
pub fn needs_approval(name: &str, url: Option<&Url>, variable: Option<&str>) -> bool {
    let is_as_built_in = BUILT_IN.iter().any(|built_in| {
        built_in.name == name
            && url.is_none_or(|url| built_in.is_at(url))
            && variable.is_none_or(|variable| built_in.key_envs.contains(&variable))
    });
    !is_as_built_in && (variable.is_some() || url.is_some_and(|url| !is_loopback(url.as_str())))
}

pub fn is_variable(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|b| matches!(b, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

/// `usual` is the built-in provider, if its usual key may go to `url`.
fn credential(
    name: &str,
    table: &ProviderSettings,
    usual: Option<&BuiltIn>,
    url: &Url,
    env: Env<'_>,
) -> Result<Credential> {
    let variables = match (&table.key_env, usual) {
        (Some(variable), _) => {
            // The value stays out of the message, since it may be the key itself.
            ensure!(
                is_variable(variable),
                "key_env in [providers.{name}] must be the upper-case name of an environment variable; \
                 put the key itself in that variable, never in {CONFIG_FILE}"
            );
            vec![variable.as_str()]
        }
        (None, Some(built_in)) => built_in.key_envs.to_vec(),
        (None, None) => return Ok(Credential::Absent),
    };
    Ok(match variables.iter().find_map(|&variable| Some((variable, env(variable)?))) {
        Some((variable, secret)) if secret.bytes().all(|byte| byte.is_ascii_graphic()) => {
            Credential::Key(Key { variable: variable.to_owned(), secret })
        }
        Some((variable, _)) => {
            Credential::Missing(format!("{variable} holds characters that no key has; copy the key again"))
        }
        None if table.key_env.is_some() || is_vendor(url) => {
            Credential::Missing(format!("there is no key; set {}", variables.join(" or ")))
        }
        None => Credential::Absent,
    })
}

pub fn parse_url(text: &str) -> Result<Url> {
    Url::parse(text.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .context("not a web address; write it in full, starting with https:// or http://")
}

/// Ollama's variable also tells its server where to listen, so the scheme, host and port are optional.
fn parse_ollama_host(text: &str) -> Result<Url> {
    let text = text.trim_matches(['"', '\'']);
    let mut url = if text.contains("://") {
        parse_url(text)?
    } else {
        let (authority, path) = text.split_once('/').unwrap_or((text, ""));
        let has_port = authority.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        let authority = match authority.parse::<IpAddr>() {
            Ok(IpAddr::V6(address)) => format!("[{address}]:11434"),
            _ if authority.starts_with(':') => format!("127.0.0.1{authority}"),
            _ if has_port => authority.to_owned(),
            _ => format!("{authority}:11434"),
        };
        parse_url(&format!("http://{authority}/{path}"))?
    };
    if ip_address(&url).is_some_and(|address| address.is_unspecified()) {
        url.set_host(Some("127.0.0.1"))?;
    }
    Ok(url)
}

fn ip_address(url: &Url) -> Option<IpAddr> {
    url.host_str()?.trim_matches(['[', ']']).parse().ok()
}

fn is_vendor(url: &Url) -> bool {
    !is_loopback(url.as_str()) && BUILT_IN.iter().any(|built_in| built_in.is_at(url))
}
