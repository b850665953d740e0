//! The `[models]`, `[providers]` and `[limits]` tables of the configuration.

use std::collections::BTreeMap;
use std::num::{NonZeroU16, NonZeroU32, NonZeroU64};
use std::time::Duration;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::Trust;

/// All that reviewers take from the configuration.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct ReviewerConfig {
    pub models: Models,
    pub providers: Providers,
    pub limits: Limits,
    /// The models that other tables name.
    #[serde(skip)]
    pub further_models: Vec<Fallbacks>,
    /// Those of every subject.
    #[serde(skip)]
    pub all_seats: Vec<&'static str>,
    #[serde(skip)]
    pub trust: Trust,
}

/// Which models are the reviewers.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Models {
    /// For every reviewer that `seats` does not name. A list is tried in order.
    pub default: Option<Fallbacks>,
    /// By the reviewer's role, such as `critic` or `auditor`.
    pub seats: BTreeMap<String, Fallbacks>,
}

impl Models {
    pub fn fills_any(&self, seats: &[&str]) -> bool {
        self.default.is_some() || seats.iter().any(|seat| self.seats.contains_key(*seat))
    }
}

/// `PROVIDER/NAME`, or a list of them to try in order.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected \"PROVIDER/NAME\", or a list of them to try in order")]
pub enum Fallbacks {
    One(String),
    Several(Vec<String>),
}

impl Fallbacks {
    pub fn names(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Several(names) => names,
        }
    }
}

/// Servers and programs, by the name that comes before the slash in `PROVIDER/NAME`.
pub type Providers = BTreeMap<String, ProviderSettings>;

/// A new provider, or changes to a built-in one.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProviderSettings {
    /// A program and its arguments, to run in place of calling a server.
    #[serde(deserialize_with = "words")]
    pub command: Option<Vec<String>>,
    /// The wire format. A new server must have one.
    pub api: Option<Api>,
    /// Where the API starts, as the vendor's own clients take it: with `/v1` for OpenAI's two formats.
    /// A new server must have one.
    pub base_url: Option<String>,
    /// The environment variable that holds the key.
    pub key_env: Option<String>,
    /// Further request headers: each one's name, and the environment variable that holds its value.
    pub header_env: BTreeMap<String, String>,
    /// The most tokens that a prompt and its answer may take together. Without it, the server decides.
    /// For Ollama it caps the model's own figure, and so the memory used.
    pub context_tokens: Option<NonZeroU32>,
    /// `false` if the models cannot call tools. They then get excerpts.
    pub tools: Option<bool>,
    /// How many seats may use this provider at once. Without it: 1 for Ollama's API, and otherwise any number.
    pub concurrency: Option<NonZeroU16>,
}

fn words<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Option<Vec<String>>, D::Error> {
    let expected = "expected a list such as [\"program\", \"--flag\"]; no shell is used";
    Vec::deserialize(value).map(Some).map_err(|_| serde::de::Error::custom(expected))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Api {
    Anthropic,
    AnthropicVertex,
    OpenaiResponses,
    OpenaiChat,
    Gemini,
    Ollama,
}

/// Bounds on time and spending.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// For one request, from when it is sent, or for one run of a program.
    pub timeout_seconds: NonZeroU32,
    /// Further tries of a request that met a rate limit, an overload or a broken connection.
    pub retries: u8,
    /// How many seats may work at once.
    pub concurrency: NonZeroU16,
    /// No request is sent once a run has used this many tokens, in and out. Those under way finish.
    pub token_budget: NonZeroU64,
    /// For one response, the model's reasoning included. It is lowered to fit a known context.
    pub max_output_tokens: NonZeroU32,
    /// How many times a seat may call tools before it must answer. With 0, every seat gets excerpts.
    pub tool_turns: u8,
}

impl Default for Limits {
    fn default() -> Self {
        const {
            Self {
                timeout_seconds: NonZeroU32::new(600).unwrap(),
                retries: 4,
                concurrency: NonZeroU16::new(8).unwrap(),
                token_budget: NonZeroU64::new(5_000_000).unwrap(),
                max_output_tokens: NonZeroU32::new(16_000).unwrap(),
                tool_turns: 8,
            }
        }
    }
}

impl Limits {
    pub(super) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.get().into())
    }

    pub(super) fn output_tokens(&self) -> u64 {
        self.max_output_tokens.get().into()
    }
}
