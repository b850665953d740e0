//! Anthropic's Messages API, streamed.

use serde_json::{Value, json};

use super::rules::{Pending, list, only_fields, require, strict_schema, text};
use super::{CUT_TEXT, Format, Headers, OUTPUT_TOKENS, Output, Request, SIGNATURE};

const FIELDS: [&str; 8] =
    ["model", "max_tokens", "stream", "system", "messages", "tools", "tool_choice", "output_config"];

pub struct Messages;

impl Format for Messages {
    fn key(&self, headers: &Headers) -> Option<String> {
        headers.get("x-api-key").cloned()
    }

    fn read(&self, request: &mut Request, headers: &Headers) -> Result<(), String> {
        let body = request.body.clone();
        require(headers.contains_key("anthropic-version"), "anthropic-version: header is required")?;
        require(
            headers.contains_key("anthropic-workspace-id")
                || !request.key.iter().any(|key| key.contains("no-workspace")),
            "anthropic-workspace-id is required when authenticating with an identity-linked API key",
        )?;
        only_fields(&body, &FIELDS)?;
        require(body["max_tokens"].as_u64() > Some(0), "max_tokens: field required")?;
        require(body["stream"] == true, "this server only streams")?;
        let tools = list(&body["tools"]);
        require(
            tools.iter().all(|tool| tool["input_schema"]["type"] == "object"),
            "input_schema: no object",
        )?;
        request.may_call_tools = !tools.is_empty() && body["tool_choice"]["type"] != "none";
        if let Some(format) = body.pointer("/output_config/format") {
            require(format["type"] == "json_schema", "format.type: invalid")?;
            strict_schema(&format["schema"], &["maxItems", "minLength", "maxLength", "minimum", "maximum"])?;
            request.schema = format["schema"].clone();
        }

        request.add_text(text(&body["system"]));
        let messages = list(&body["messages"]);
        require(messages.last().is_some_and(|last| last["role"] == "user"), "messages: a user's goes last")?;
        let (mut pending, mut breakpoints) = (Pending::default(), 0);
        for message in messages {
            let as_block = [json!({"type": "text", "text": message["content"]})];
            let blocks = if message["content"].is_string() { &as_block } else { list(&message["content"]) };
            require(!blocks.is_empty(), "messages: content is empty")?;
            for block in blocks {
                breakpoints += usize::from(block["cache_control"].is_object());
                read_block(block, message, request, &mut pending)?;
            }
            if message["role"] == "user" {
                pending.none()?;
            }
        }
        require(request.tool_results.is_empty() || !tools.is_empty(), "a tool_use block without its tool")?;
        require(breakpoints <= 4, "more than 4 blocks with cache_control")
    }

    fn opening(&self, request: &Request) -> Option<String> {
        let (all, cached) = (request.input_tokens(), request.input_tokens() / 2);
        let usage =
            json!({"input_tokens": all - cached, "cache_read_input_tokens": cached, "output_tokens": 1});
        let message =
            json!({"role": "assistant", "model": request.reported_model(), "content": [], "usage": usage});
        Some(event(&json!({"type": "message_start", "message": message})))
    }

    fn respond(&self, request: &Request, output: Output) -> String {
        let empty_text = json!({"type": "text", "text": ""});
        let (stop_reason, block, delta, field, content) = match output {
            Output::Text(text) => ("end_turn", empty_text, "text_delta", "text", text),
            Output::CutOff => ("max_tokens", empty_text, "text_delta", "text", CUT_TEXT.to_owned()),
            Output::Refusal => ("refusal", empty_text, "text_delta", "text", CUT_TEXT.to_owned()),
            Output::ToolCall(name, arguments) => {
                let block =
                    json!({"type": "tool_use", "id": request.next_call_id(), "name": name, "input": {}});
                ("tool_use", block, "input_json_delta", "partial_json", arguments.to_string())
            }
        };
        let start =
            |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
        let more = |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
        let (first, second) = content.split_at(content.floor_char_boundary(content.len() / 2));
        let usage = json!({"input_tokens": null, "output_tokens": OUTPUT_TOKENS});
        let events = [
            json!({"type": "ping"}),
            start(0, json!({"type": "thinking", "thinking": "", "signature": ""})),
            more(0, json!({"type": "thinking_delta", "thinking": "Let me see."})),
            more(0, json!({"type": "signature_delta", "signature": SIGNATURE})),
            json!({"type": "content_block_stop", "index": 0}),
            start(1, block),
            more(1, json!({"type": delta, field: first})),
            more(1, json!({"type": delta, field: second})),
            json!({"type": "content_block_stop", "index": 1}),
            json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
            json!({"type": "message_stop"}),
        ];
        events.iter().map(event).collect()
    }

    fn error(&self, status: u16, message: &str) -> Value {
        let kind = match status {
            401 => "authentication_error",
            429 => "rate_limit_error",
            529 => "overloaded_error",
            500.. => "api_error",
            _ => "invalid_request_error",
        };
        json!({"type": "error", "error": {"type": kind, "message": message}})
    }

    fn spend_cap(&self) -> Value {
        let mut body = self.error(429, "The monthly limit is reached.");
        body["error"]["details"] = json!({"error_code": "enforced_spend_limit_reached"});
        body
    }
}

fn read_block(
    block: &Value,
    message: &Value,
    request: &mut Request,
    pending: &mut Pending,
) -> Result<(), String> {
    match text(&block["type"]) {
        "text" => {
            require(!text(&block["text"]).trim().is_empty(), "a text block is blank")?;
            if message["role"] == "user" {
                pending.none()?;
                request.add_text(text(&block["text"]));
            }
        }
        "image" => {
            only_fields(block, &["type", "source", "transformations"])?;
            only_fields(&block["source"], &["type", "media_type", "data"])?;
            require(block["source"]["media_type"] == "image/png", "the media type is not the image's")?;
            // The real service would shrink it and say nothing, which no test could see.
            require(block["transformations"]["oversized_image"] == "error", "the image may be shrunk")?;
            let (width, height) = request.add_image(text(&block["source"]["data"]))?;
            let fits = width.max(height) <= 1568 && width.div_ceil(28) * height.div_ceil(28) <= 1568;
            require(fits, "the image would have to be shrunk")?;
        }
        "thinking" => require(block["signature"] == SIGNATURE, "a thinking block's signature is invalid")?,
        "tool_use" => {
            only_fields(block, &["type", "id", "name", "input"])?;
            require(message["content"][0]["type"] == "thinking", "a thinking block goes before tool_use")?;
            pending.call(&block["id"]);
        }
        "tool_result" => {
            pending.result(&block["tool_use_id"])?;
            request.tool_results.push(text(&block["content"]).to_owned());
        }
        other => return Err(format!("a block of type {other:?}")),
    }
    Ok(())
}

fn event(data: &Value) -> String {
    format!("event: {}\ndata: {data}\n\n", text(&data["type"]))
}
