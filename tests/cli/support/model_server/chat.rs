//! OpenAI's Chat Completions API, on a server that compiles schemas to grammars.

use serde_json::{Value, json};

use super::rules::{Pending, list, named_schema, only_fields, require, text};
use super::{CUT_TEXT, Format, Headers, OUTPUT_TOKENS, Output, Request};

pub struct Chat;

impl Format for Chat {
    fn read(&self, request: &mut Request, _headers: &Headers) -> Result<(), String> {
        let body = request.body.clone();
        let picky = request.model.contains("picky");
        only_fields(
            &body,
            &[
                "model",
                "messages",
                "max_tokens",
                "max_completion_tokens",
                "tools",
                "tool_choice",
                "response_format",
            ],
        )?;
        require(
            !picky || body["max_tokens"].is_null(),
            "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
        )?;
        if let Some(format) = body.get("response_format") {
            require(format["type"] == "json_schema", "the format's type is invalid")?;
            request.schema =
                named_schema(&format["json_schema"], if picky { &["maxItems", "maxLength"] } else { &[] })?;
        }
        require(body["tool_choice"].is_null() || body["tools"].is_array(), "tool_choice needs tools")?;
        read_conversation(request)?;
        request.may_call_tools &= body["tool_choice"] != "none";
        // As gateways to Bedrock's Converse API have it.
        require(
            request.tool_results.is_empty() || body["tools"].is_array(),
            "The toolConfig field must be defined when using toolUse and toolResult content blocks.",
        )
    }

    fn respond(&self, request: &Request, output: Output) -> String {
        let (finish_reason, mut message) = match output {
            Output::Text(text) => ("stop", json!({"content": text, "refusal": null})),
            Output::CutOff => ("length", json!({"content": CUT_TEXT})),
            Output::Refusal => ("stop", json!({"content": null, "refusal": "I cannot help with that."})),
            Output::ToolCall(name, arguments) => {
                let function = json!({"name": name, "arguments": arguments.to_string()});
                let call = json!({"id": request.next_call_id(), "type": "function", "function": function});
                ("tool_calls", json!({"content": null, "tool_calls": [call]}))
            }
        };
        message["role"] = json!("assistant");
        json!({
            "model": request.reported_model(),
            "choices": [{"index": 0, "finish_reason": finish_reason, "message": message}],
            "usage": {
                "prompt_tokens": request.input_tokens(),
                "prompt_tokens_details": {"cached_tokens": request.input_tokens() / 2},
                "completion_tokens": OUTPUT_TOKENS,
            },
        })
        .to_string()
    }

    fn error(&self, status: u16, message: &str) -> Value {
        let (kind, code) = match status {
            401 => ("invalid_request_error", Some("invalid_api_key")),
            429 => ("requests", Some("rate_limit_exceeded")),
            500.. => ("server_error", None),
            _ => ("invalid_request_error", None),
        };
        json!({"error": {"message": message, "type": kind, "param": null, "code": code}})
    }

    fn spend_cap(&self) -> Value {
        let code = "insufficient_quota";
        json!({"error": {"message": "You exceeded your current quota.", "type": code, "param": null, "code": code}})
    }
}

/// Reads the messages and tools, which Ollama's API has in the same shape. A schema suppresses tool calls.
pub fn read_conversation(request: &mut Request) -> Result<(), String> {
    let body = request.body.clone();
    let tools = list(&body["tools"]);
    require(
        tools.iter().all(|tool| tool["type"] == "function" && tool["function"]["name"].is_string()),
        "no name",
    )?;
    request.may_call_tools = !tools.is_empty() && request.schema.is_null();
    let mut pending = Pending::default();
    for message in list(&body["messages"]) {
        for image in list(&message["images"]) {
            request.add_image(text(image))?;
        }
        if message["role"] == "user" && message["content"].is_array() && body["options"].is_null() {
            for part in list(&message["content"]) {
                if part["type"] == "image_url" {
                    require(part["image_url"]["detail"] == "auto", "the image may be shrunk")?;
                    request.add_image_at(&part["image_url"]["url"])?;
                }
                request.add_text(text(&part["text"]));
            }
            continue;
        }
        let content = message["content"].as_str().ok_or("a message's content is not a string")?;
        if message["role"] != "tool" {
            pending.none()?;
        }
        match text(&message["role"]) {
            "system" | "user" => request.add_text(content),
            "assistant" => list(&message["tool_calls"]).iter().for_each(|call| pending.call(&call["id"])),
            "tool" => {
                pending.result(&message["tool_call_id"])?;
                request.tool_results.push(content.to_owned());
            }
            other => return Err(format!("a message with the role {other:?}")),
        }
    }
    pending.none()
}
