//! The wire formats: a call as a request body, and a response body as a [`Response`]. No I/O.

mod anthropic;
mod chat;
mod gemini;
pub mod ollama;
mod responses;
mod vertex;

use anyhow::Result;
use serde_json::{Value, json};

use super::fault::{self, Fault, Feature};
use super::prompt::{Prompt, rules_and_schema};
use super::settings::Api;
use crate::engine::{Picture, ToolSpec, Usage};

pub trait Wire {
    /// The path after the base URL.
    fn route(&self, model: &str) -> Vec<String>;

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        key.map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect()
    }

    /// If not, a turn that may call tools goes without the schema.
    fn takes_schema_with_tools(&self, at_vendor: bool) -> bool;

    /// The shortest prefix that is cached, where a cache entry is ready once a response begins.
    fn cache_minimum(&self, _model: &str) -> Option<u64> {
        None
    }

    fn body(&self, call: &Call<'_>) -> Value;

    fn read(&self, body: &str, call: &Call<'_>) -> Result<Response, Fault>;

    fn user_message(&self, text: &str) -> Value {
        json!({"role": "user", "content": text})
    }

    /// The messages that give each call its result.
    fn tool_results(&self, calls: &[ToolCall], results: Vec<String>) -> Vec<Value>;
}

impl Api {
    pub(super) fn wire(self) -> &'static dyn Wire {
        match self {
            Self::Anthropic => &anthropic::Messages,
            Self::AnthropicVertex => &vertex::Vertex,
            Self::OpenaiResponses => &responses::Responses,
            Self::OpenaiChat => &chat::Chat,
            Self::Gemini => &gemini::Gemini,
            Self::Ollama => &ollama::Ollama,
        }
    }
}

/// Everything that goes into one request.
pub struct Call<'a> {
    pub model: &'a str,
    pub prompt: &'a Prompt<'a>,
    /// The messages after the first, in the wire format.
    pub history: &'a [Value],
    pub may_call_tools: bool,
    pub max_output_tokens: u64,
    /// The context to allocate, for a server that must be told.
    pub window: u64,
    /// What the server has refused so far.
    pub unsupported: &'a [Feature],
}

impl Call<'_> {
    fn supports(&self, feature: Feature) -> bool {
        !self.unsupported.contains(&feature)
    }

    /// A schema that the server refused must reach the model in words.
    fn system(&self) -> String {
        if self.supports(Feature::Schema) {
            self.prompt.system.clone()
        } else {
            rules_and_schema(self.prompt.brief)
        }
    }

    fn tools(&self, describe: impl Fn(&ToolSpec) -> Value) -> Value {
        self.prompt.tools.iter().map(describe).collect()
    }

    /// Each picture as a part of a message, after a part that names it.
    fn pictures(&self, text: impl Fn(String) -> Value, image: impl Fn(&Picture) -> Value) -> Vec<Value> {
        let parts = |picture: &Picture| [text(format!("The image of {}:", picture.name)), image(picture)];
        self.prompt.brief.pictures.iter().flat_map(parts).collect()
    }

    /// `opening`, then the history.
    fn messages<const N: usize>(&self, opening: [Value; N]) -> Vec<Value> {
        opening.into_iter().chain(self.history.iter().cloned()).collect()
    }
}

#[derive(Debug)]
pub struct Response {
    pub stop: Stop,
    pub text: String,
    pub tool_calls: Vec<ToolCall>,
    /// The response as the next request must repeat it, with any reasoning and its signatures.
    pub messages: Vec<Value>,
    /// As the provider reported it.
    pub model: Option<String>,
    /// The token counts alone.
    pub usage: Usage,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stop {
    /// The model ended its turn, with an answer or with tool calls.
    Finished,
    CutOff,
    /// The provider could not hold the model to the schema. Another try may.
    MissedSchema,
    Refused(String),
    /// Any other reason, or none. Never an answer.
    Other(String),
}

impl Stop {
    fn other(reason: &str) -> Self {
        Self::Other(if reason.is_empty() { "no stop reason" } else { reason }.to_owned())
    }
}

#[derive(Debug, Clone)]
pub struct ToolCall {
    /// Empty if the server gave none.
    id: String,
    pub name: String,
    pub arguments: Result<Value, String>,
}

impl ToolCall {
    /// The arguments are an object in some formats, and JSON text in others.
    fn new(id: &Value, name: &Value, arguments: &Value) -> Self {
        let arguments = match arguments {
            Value::Null => Ok(json!({})),
            Value::String(text) if text.trim().is_empty() => Ok(json!({})),
            Value::String(text) => serde_json::from_str(text).map_err(|error| error.to_string()),
            other => Ok(other.clone()),
        };
        Self { id: text(id).to_owned(), name: text(name).to_owned(), arguments }
    }

    /// The calls in a message of Chat's shape, which Ollama's shares.
    fn in_chat_message(message: &Value) -> Vec<Self> {
        let read =
            |call: &Value| Self::new(&call["id"], &call["function"]["name"], &call["function"]["arguments"]);
        list(&message["tool_calls"]).iter().map(read).collect()
    }
}

fn declaration(tool: &ToolSpec, schema_field: &str) -> Value {
    json!({"name": tool.name, "description": tool.description, schema_field: tool.parameters})
}

fn chat_tool(tool: &ToolSpec) -> Value {
    json!({"type": "function", "function": declaration(tool, "parameters")})
}

fn data_url(picture: &Picture) -> String {
    format!("data:image/png;base64,{}", picture.base64())
}

fn route(parts: &[&str]) -> Vec<String> {
    parts.iter().map(|&part| part.to_owned()).collect()
}

/// A JSON response. Gateways report an upstream error in one whose status is 200.
fn parse(body: &str) -> Result<Value, Fault> {
    match serde_json::from_str(body) {
        Ok(json @ Value::Object(_)) if json["error"].is_null() => Ok(json),
        Ok(json @ Value::Object(_)) => Err(reported_error(&json)),
        _ => Err(Fault::fatal("the response is not a JSON object; check the provider's api and base_url")),
    }
}

fn reported_error(json: &Value) -> Fault {
    Fault::passing(format!(
        "the server reported an error: {}",
        fault::message(json).as_deref().unwrap_or("no message")
    ))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

fn model_name(value: &Value) -> Option<String> {
    value.as_str().filter(|name| !name.trim().is_empty()).map(str::to_owned)
}

/// The text of the blocks of one type.
fn text_of(blocks: &[Value], kind: &str, field: &str) -> String {
    blocks.iter().filter(|block| block["type"] == kind).map(|block| text(&block[field])).collect()
}
