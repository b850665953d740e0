//! Ollama's own API.

use serde_json::{Value, json};

use super::chat::read_conversation;
use super::rules::{only_fields, require};
use super::{CUT_TEXT, Format, Headers, OUTPUT_TOKENS, Output, Request};

pub struct Ollama;

/// The answer to `/api/show`.
pub fn card(model: &str) -> Value {
    let capabilities =
        if model.contains("no-tools") { vec!["completion"] } else { vec!["completion", "tools"] };
    json!({
        "capabilities": capabilities,
        "model_info": {"general.architecture": "llama", "llama.context_length": 131_072},
    })
}

impl Format for Ollama {
    fn read(&self, request: &mut Request, _headers: &Headers) -> Result<(), String> {
        let body = request.body.clone();
        only_fields(
            &body,
            &["model", "messages", "stream", "format", "tools", "options", "truncate", "shift"],
        )?;
        require(body["stream"] == false, "this server does not stream")?;
        // The real server would cut the prompt and say nothing, which no test could see.
        require(body["truncate"] == false && body["shift"] == false, "the prompt may be cut")?;
        request.schema = body["format"].clone();
        read_conversation(request)?;
        let window = body["options"]["num_ctx"].as_u64().unwrap_or(4096);
        require(request.input_tokens() as u64 <= window, "the input length exceeds the context length")
    }

    fn respond(&self, request: &Request, output: Output) -> String {
        let (done_reason, mut message) = match output {
            Output::Text(text) => ("stop", json!({"content": text})),
            Output::CutOff => ("length", json!({"content": CUT_TEXT})),
            // This API has no mark for a refusal.
            Output::Refusal => ("stop", json!({"content": "I cannot help with that."})),
            Output::ToolCall(name, arguments) => {
                let call =
                    json!({"id": request.next_call_id(), "function": {"name": name, "arguments": arguments}});
                ("stop", json!({"content": "", "tool_calls": [call]}))
            }
        };
        message["role"] = json!("assistant");
        json!({
            "model": request.model,
            "message": message,
            "done": true,
            "done_reason": done_reason,
            "prompt_eval_count": request.input_tokens(),
            "eval_count": OUTPUT_TOKENS,
        })
        .to_string()
    }

    fn error(&self, _status: u16, message: &str) -> Value {
        json!({"error": message})
    }

    fn spend_cap(&self) -> Value {
        self.error(429, "you have reached your weekly usage limit")
    }
}
