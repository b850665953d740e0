//! Ollama's own API, the only one of its routes that can size the context and refuse to cut a prompt.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Call, Response, Stop, ToolCall, Wire, chat_tool, count, list, model_name, text};
use crate::engine::{Picture, Usage};
use crate::reviewers::fault::Fault;
use crate::reviewers::prompt::Access;

/// For a model whose card gives no context length.
pub const ASSUMED_CONTEXT: u64 = 32_768;
/// Windows come in steps of this size, and at most one step is set aside for the answer and one for tools.
const WINDOW_STEP: u64 = 8192;

pub struct Ollama;

impl Wire for Ollama {
    fn route(&self, _model: &str) -> Vec<String> {
        super::route(&["api", "chat"])
    }

    /// `format` becomes a grammar, which leaves no way to write a tool call.
    fn takes_schema_with_tools(&self, _at_vendor: bool) -> bool {
        false
    }

    fn body(&self, call: &Call<'_>) -> Value {
        let prompt = call.prompt;
        let mut user = self.user_message(&prompt.user_text());
        if !prompt.brief.pictures.is_empty() {
            user["images"] = prompt.brief.pictures.iter().map(Picture::base64).collect();
        }
        let opening = [json!({"role": "system", "content": call.system()}), user];
        let mut body = json!({
            "model": call.model,
            "stream": false,
            "truncate": false,
            "shift": false,
            "options": {"num_ctx": call.window, "num_predict": call.max_output_tokens},
            "messages": call.messages(opening),
        });
        if call.may_call_tools {
            body["tools"] = call.tools(chat_tool);
        } else {
            body["format"] = prompt.brief.schema.clone();
        }
        body
    }

    fn read(&self, body: &str, _call: &Call<'_>) -> Result<Response, Fault> {
        let json = super::parse(body)?;
        let message = &json["message"];
        Ok(Response {
            stop: match text(&json["done_reason"]) {
                "stop" => Stop::Finished,
                "length" => Stop::CutOff,
                other => Stop::other(other),
            },
            text: text(&message["content"]).to_owned(),
            tool_calls: ToolCall::in_chat_message(message),
            messages: vec![message.clone()],
            model: model_name(&json["model"]),
            usage: Usage {
                input_tokens: count(&json["prompt_eval_count"]),
                output_tokens: count(&json["eval_count"]),
                ..Usage::default()
            },
        })
    }

    fn tool_results(&self, calls: &[ToolCall], results: Vec<String>) -> Vec<Value> {
        let message = |(call, result): (&ToolCall, String)| json!({"role": "tool", "tool_name": call.name, "tool_call_id": call.id, "content": result});
        calls.iter().zip(results).map(message).collect()
    }
}

pub fn show_route() -> Vec<String> {
    super::route(&["api", "show"])
}

/// What `/api/show` says of a model.
pub struct Card {
    pub context: Option<u64>,
    pub tools: bool,
}

impl Card {
    pub fn read(body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let (info, capabilities) = (&json["model_info"], list(&json["capabilities"]));
        let context = &info[format!("{}.context_length", text(&info["general.architecture"]))];
        Self {
            context: context.as_u64().filter(|&tokens| tokens > 0),
            tools: capabilities.is_empty() || capabilities.iter().any(|capability| capability == "tools"),
        }
    }
}

/// The `num_ctx` for a conversation that has reached `input` tokens, in a run whose longest prompt has `job`.
pub fn window(job: u64, input: u64, access: Access, max_output: u64) -> u64 {
    let tool_results = if access == Access::Tools { WINDOW_STEP } else { 0 };
    (input.max(job + tool_results) + max_output.min(WINDOW_STEP)).next_multiple_of(WINDOW_STEP)
}
