//! Why a request got no response, and whether another try can help.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::{Value, json};

use super::provider::Provider;

/// How much of a server's message is repeated.
const MESSAGE_CHARS: usize = 300;
/// Anthropic asks for it with a key that belongs to no one workspace.
const WORKSPACE_HEADER: &str = "anthropic-workspace-id";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub kind: Kind,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The same request may work later, after the wait that the server named.
    Passing(Option<Duration>),
    /// The request may work without this feature.
    Unsupported(Feature),
    TooLong,
    Final,
}

/// A part of a request that some servers or models of a wire format refuse.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    Tools,
    Schema,
    SchemaBounds,
    CacheHints,
    EncryptedReasoning,
    /// `max_tokens`, which OpenAI's reasoning models know as `max_completion_tokens`.
    MaxTokens,
}

/// Words, in lower case, by which an error names a feature. The more specific come first.
const FEATURE_WORDS: [(Feature, &[&str]); 6] = [
    (Feature::MaxTokens, &["use 'max_completion_tokens'"]),
    (Feature::CacheHints, &["prompt_cache_"]),
    (Feature::EncryptedReasoning, &["encrypted content", "encrypted_content"]),
    (Feature::SchemaBounds, &["maxitems", "minitems", "maxlength", "minlength", "'minimum'", "'maximum'"]),
    (
        Feature::Schema,
        &[
            "schema",
            "grammar",
            "response_format",
            "output_config",
            "output format",
            "json mode",
            "structured_output",
            "structured output",
            "response mime type",
        ],
    ),
    (Feature::Tools, &["tools", "tool use", "tool call", "tool choice", "tool_choice", "function calling"]),
];
const REFUSAL_WORDS: [&str; 16] = [
    "disallowed",
    "not available",
    "incompatible",
    "cannot be combined",
    "support",
    "requires",
    "unavailable",
    "unknown",
    "unrecognized",
    "not enabled",
    "not allowed",
    "not permitted",
    "must be",
    "too large",
    "too complex",
    "too many states",
];
const TOO_LONG_WORDS: [&str; 7] = [
    "prompt is too long",
    "context length",
    "context_length",
    "context window",
    "context size",
    "context limit",
    "maximum number of tokens allowed",
];
/// Waiting a minute does not lift these.
const SPENT_WORDS: [&str; 7] = [
    "enforced_spend_limit_reached",
    "insufficient_quota",
    "billing_hard_limit",
    "spending cap",
    "usage limit",
    "perday",
    "per-day",
];

impl Fault {
    pub fn fatal(reason: impl Into<String>) -> Self {
        Self { kind: Kind::Final, reason: reason.into() }
    }

    pub fn passing(reason: impl Into<String>) -> Self {
        Self { kind: Kind::Passing(None), reason: reason.into() }
    }

    pub fn timed_out(after: Duration) -> Self {
        let seconds = after.as_secs();
        Self::fatal(format!("timed out after {seconds} s; raise timeout_seconds in [limits] to wait longer"))
    }

    /// Reads a response whose status is not a success.
    pub fn from_status(status: u16, headers: &HeaderMap, body: &str, provider: &Provider) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let lower = body.to_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| lower.contains(word));
        let said = format!("HTTP {status}: {}", quote(message(&json).as_deref().unwrap_or(body), provider));
        let said = said.trim_end_matches([':', ' ', '.']);
        let table = format!("[providers.{}]", provider.name);
        let about_the_request = matches!(status, 400 | 404 | 422 | 500 | 501);
        let feature = FEATURE_WORDS.iter().find(|(_, words)| says(words) && says(&REFUSAL_WORDS));
        let may_retry = match header(headers, "x-should-retry") {
            Some(advice) => advice == "true",
            None => matches!(status, 408 | 409 | 429 | 500 | 502..),
        };

        let (kind, reason) = match (status, feature) {
            (300..=399, _) => (
                Kind::Final,
                format!("HTTP {status}: redirects are not followed; correct base_url in {table}"),
            ),
            (400..=403, _)
                if says(&[WORKSPACE_HEADER]) && !provider.headers.map.contains_key(WORKSPACE_HEADER) =>
            {
                let next = format!(
                    "name a variable with its id in {table}: header_env.{WORKSPACE_HEADER} = \"NAME\""
                );
                (Kind::Final, format!("HTTP {status}: the key needs a workspace; {next}"))
            }
            // The server's own message is left out, since it often quotes a part of the key.
            (401, _) => (Kind::Final, format!("HTTP 401: {}", refused_credentials(provider, &table))),
            (402 | 429, _) if status == 402 || says(&SPENT_WORDS) => {
                (Kind::Final, format!("{said}. The account's quota or spending limit is reached; raise it"))
            }
            _ if status == 413 || (about_the_request && says(&TOO_LONG_WORDS)) => {
                (Kind::TooLong, format!("{said}. Nothing is cut to fit; use a model with a larger context"))
            }
            (_, Some((feature, _))) if about_the_request => (Kind::Unsupported(*feature), said.to_owned()),
            (404, _) => {
                let endpoint = provider.endpoint();
                (Kind::Final, format!("{said}. Check the model's name, and that {endpoint} serves it"))
            }
            _ if may_retry => (Kind::Passing(wait(headers, &json)), said.to_owned()),
            _ => (Kind::Final, said.to_owned()),
        };
        Self { kind, reason }
    }

    /// OpenRouter answers 200 before it has asked the model, and so can give the real status only in the body.
    pub fn from_status_in(body: &str, provider: &Provider) -> Option<Self> {
        let json: Value = serde_json::from_str(body).ok()?;
        let holder = [&json, &json["choices"][0]].into_iter().find(|it| it["error"].is_object())?;
        let status =
            u16::try_from(holder["error"]["code"].as_u64()?).ok().filter(|it| (400..600).contains(it))?;
        let error = json!({"error": holder["error"]}).to_string();
        Some(Self::from_status(status, &HeaderMap::new(), &error, provider))
    }
}

fn refused_credentials(provider: &Provider, table: &str) -> String {
    match (provider.key(), provider.headers.variables.join(" or ").as_str()) {
        (Some(key), "") => format!("the key in {} was refused", key.variable),
        (Some(key), headers) => {
            format!("the key in {}, or a header from {headers}, was refused", key.variable)
        }
        (None, "") => format!("no key was sent; name its variable as key_env in {table}"),
        (None, headers) => format!("a header from {headers} was refused, or {table} needs a key_env"),
    }
}

/// The message in an error body, wherever its format keeps it.
pub fn message(body: &Value) -> Option<String> {
    let places = ["/error/message", "/error", "/message", "/detail", "/0/error/message"];
    let own = places.iter().find_map(|place| body.pointer(place)?.as_str())?;
    // OpenRouter says only "Provider returned error", and passes that provider's own body on.
    let metadata = &body["error"]["metadata"];
    let cause = match &metadata["raw"] {
        Value::Null => return Some(own.to_owned()),
        Value::String(raw) => {
            serde_json::from_str(raw).ok().and_then(|raw| message(&raw)).unwrap_or_else(|| raw.clone())
        }
        raw => message(raw).unwrap_or_else(|| raw.to_string()),
    };
    let provider = metadata["provider_name"].as_str().map(|name| format!(" ({name})")).unwrap_or_default();
    Some(format!("{own}{provider}: {cause}"))
}

/// A server's text as one short line, without the key.
pub fn quote(text: &str, provider: &Provider) -> String {
    abridge(&provider.redact(text))
}

pub fn abridge(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut short: String = line.chars().take(MESSAGE_CHARS).collect();
    if short.len() < line.len() {
        short.push('…');
    }
    short
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}

fn wait(headers: &HeaderMap, body: &Value) -> Option<Duration> {
    let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
    let until = |date: &str| {
        let then = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok()?;
        Duration::try_from(then.duration_since(jiff::Timestamp::now())).ok()
    };
    let in_gemini_body = || {
        let details = body.pointer("/error/details")?.as_array()?;
        details.iter().find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
    };
    (header(headers, "retry-after-ms").and_then(seconds).map(|wait| wait / 1000))
        .or_else(|| header(headers, "retry-after").and_then(|text| seconds(text).or_else(|| until(text))))
        .or_else(in_gemini_body)
}
