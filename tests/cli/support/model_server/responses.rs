//! OpenAI's Responses API, with a reasoning model.

use serde_json::{Value, json};

use super::chat::Chat;
use super::rules::{Pending, list, named_schema, only_fields, require, text};
use super::{CUT_TEXT, Format, Headers, OUTPUT_TOKENS, Output, Request, SIGNATURE};

const FIELDS: [&str; 10] = [
    "model",
    "instructions",
    "input",
    "store",
    "include",
    "max_output_tokens",
    "prompt_cache_key",
    "text",
    "tools",
    "tool_choice",
];

pub struct Responses;

impl Format for Responses {
    fn read(&self, request: &mut Request, _headers: &Headers) -> Result<(), String> {
        let body = request.body.clone();
        let picky = request.model.contains("picky");
        only_fields(&body, &FIELDS)?;
        require(body["max_output_tokens"].as_u64() >= Some(16), "max_output_tokens is below 16")?;
        require(!picky || body["include"].is_null(), "Encrypted content is not supported with this model.")?;
        let tools = list(&body["tools"]);
        require(tools.iter().all(|tool| tool["type"] == "function" && tool["name"].is_string()), "no name")?;
        request.may_call_tools = !tools.is_empty() && body["tool_choice"] != "none";
        if let Some(format) = body.pointer("/text/format") {
            request.schema = named_schema(format, &["maxItems", "minLength", "maxLength"])?;
        }

        request.add_text(text(&body["instructions"]));
        let mut pending = Pending::default();
        let mut previous = "";
        for item in list(&body["input"]) {
            match text(&item["type"]) {
                "reasoning" => require(item["encrypted_content"] == SIGNATURE, "Item rs_1 not found")?,
                "function_call" => {
                    require(
                        item["id"].is_null() || previous == "reasoning",
                        "fc_1 lacks its reasoning item",
                    )?;
                    pending.call(&item["call_id"]);
                }
                "function_call_output" => {
                    pending.result(&item["call_id"])?;
                    request.tool_results.push(text(&item["output"]).to_owned());
                }
                _ if item["role"] == "assistant" => {}
                _ if item["content"].is_string() => request.add_text(text(&item["content"])),
                _ => {
                    for part in list(&item["content"]) {
                        if part["type"] == "input_image" {
                            require(part["detail"] == "original", "the image may be shrunk")?;
                            request.add_image_at(&part["image_url"])?;
                            continue;
                        }
                        require(part["type"] == "input_text", "a part's type is not input_text")?;
                        let refused = picky && part["prompt_cache_breakpoint"].is_object();
                        require(!refused, "prompt_cache_breakpoint is not supported on this model")?;
                        request.add_text(text(&part["text"]));
                    }
                }
            }
            previous = text(&item["type"]);
        }
        pending.none()
    }

    fn respond(&self, request: &Request, output: Output) -> String {
        let message = |part| json!({"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]});
        let words = |text: &str| message(json!({"type": "output_text", "text": text, "annotations": []}));
        let (status, details) = match output {
            Output::CutOff => ("incomplete", json!({"reason": "max_output_tokens"})),
            _ => ("completed", Value::Null),
        };
        let item = match output {
            Output::Text(text) => words(&text),
            Output::CutOff => words(CUT_TEXT),
            Output::Refusal => message(json!({"type": "refusal", "refusal": "I cannot help with that."})),
            Output::ToolCall(name, arguments) => json!({
                "type": "function_call",
                "id": "fc_1",
                "call_id": request.next_call_id(),
                "name": name,
                "arguments": arguments.to_string(),
            }),
        };
        let encrypted = (request.body["include"][0] == "reasoning.encrypted_content").then_some(SIGNATURE);
        json!({
            "model": request.reported_model(),
            "status": status,
            "error": null,
            "incomplete_details": details,
            "output": [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": encrypted}, item],
            "usage": {
                "input_tokens": request.input_tokens(),
                "input_tokens_details": {"cached_tokens": request.input_tokens() / 2},
                "output_tokens": OUTPUT_TOKENS,
            },
        })
        .to_string()
    }

    fn error(&self, status: u16, message: &str) -> Value {
        Chat.error(status, message)
    }

    fn spend_cap(&self) -> Value {
        Chat.spend_cap()
    }
}
