//! Anthropic's Messages API. It is streamed, to learn when the prompt cache can be read.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::{Call, Response, Stop, ToolCall, Wire, count, declaration, list, model_name, text, text_of};
use crate::engine::{Picture, Usage};
use crate::reviewers::fault::{Fault, Feature};
use crate::reviewers::schema::without_bounds;

pub struct Messages;

impl Wire for Messages {
    fn route(&self, _model: &str) -> Vec<String> {
        super::route(&["v1", "messages"])
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let mut headers = vec![("anthropic-version", "2023-06-01".to_owned())];
        headers.extend(key.map(|key| ("x-api-key", key.to_owned())));
        headers
    }

    fn takes_schema_with_tools(&self, _at_vendor: bool) -> bool {
        true
    }

    fn cache_minimum(&self, model: &str) -> Option<u64> {
        let is_any = |families: &[&str]| families.iter().any(|family| model.contains(family));
        Some(if is_any(&["haiku", "opus-4-5", "opus-4-6"]) { 4096 } else { 1024 })
    }

    fn body(&self, call: &Call<'_>) -> Value {
        let prompt = call.prompt;
        let breakpoint = json!({"type": "ephemeral"});
        let mut opening = vec![
            json!({"type": "text", "text": prompt.shared, "cache_control": breakpoint}),
            json!({"type": "text", "text": prompt.brief.own}),
        ];
        let image = |picture: &Picture| {
            let source = json!({"type": "base64", "media_type": "image/png", "data": picture.base64()});
            // Without this, an image that is too large is shrunk and nothing is said.
            json!({"type": "image", "source": source, "transformations": {"oversized_image": "error"}})
        };
        opening.extend(call.pictures(|text| json!({"type": "text", "text": text}), image));
        opening.retain(|block| !is_blank(block));
        let mut messages = call.messages([json!({"role": "user", "content": opening})]);
        // A second breakpoint moves along the conversation, so that each turn pays for its own results only.
        let newest = messages.last_mut().and_then(|message| message["content"].as_array_mut()?.last_mut());
        if let Some(block) = newest.filter(|block| block["type"] == "tool_result") {
            block["cache_control"] = breakpoint;
        }
        let mut body = json!({
            "model": call.model,
            "max_tokens": call.max_output_tokens,
            "stream": true,
            "system": call.system(),
            "messages": messages,
        });
        if call.supports(Feature::Schema) {
            let schema = without_bounds(&prompt.brief.schema);
            body["output_config"] = json!({"format": {"type": "json_schema", "schema": schema}});
        }
        // The tools stay when they may not be called: the history refers to them.
        if !prompt.tools.is_empty() {
            body["tools"] = call.tools(|tool| declaration(tool, "input_schema"));
            if !call.may_call_tools {
                body["tool_choice"] = json!({"type": "none"});
            }
        }
        body
    }

    fn read(&self, body: &str, _call: &Call<'_>) -> Result<Response, Fault> {
        let is_stream = body.lines().any(|line| line.starts_with("data:"));
        let message = if is_stream { assemble(body)? } else { super::parse(body)? };
        let blocks: Vec<Value> = list(&message["content"]).iter().filter(|b| !is_blank(b)).cloned().collect();
        let tool_uses = blocks.iter().filter(|block| block["type"] == "tool_use");
        let usage = &message["usage"];
        let cached_tokens = count(&usage["cache_read_input_tokens"]);
        let fresh =
            count(&usage["input_tokens"]).saturating_add(count(&usage["cache_creation_input_tokens"]));
        Ok(Response {
            stop: match text(&message["stop_reason"]) {
                "end_turn" | "tool_use" => Stop::Finished,
                "max_tokens" | "model_context_window_exceeded" => Stop::CutOff,
                "schema_enforcement_failed" => Stop::MissedSchema,
                "refusal" => Stop::Refused("refusal".to_owned()),
                other => Stop::other(other),
            },
            text: text_of(&blocks, "text", "text"),
            tool_calls: tool_uses
                .map(|block| ToolCall::new(&block["id"], &block["name"], &block["input"]))
                .collect(),
            messages: if blocks.is_empty() {
                vec![]
            } else {
                vec![json!({"role": "assistant", "content": blocks})]
            },
            model: model_name(&message["model"]),
            usage: Usage {
                input_tokens: fresh.saturating_add(cached_tokens),
                cached_tokens,
                output_tokens: count(&usage["output_tokens"]),
                ..Usage::default()
            },
        })
    }

    fn tool_results(&self, calls: &[ToolCall], results: Vec<String>) -> Vec<Value> {
        let block = |(call, result): (&ToolCall, String)| json!({"type": "tool_result", "tool_use_id": call.id, "content": result});
        vec![json!({"role": "user", "content": calls.iter().zip(results).map(block).collect::<Value>()})]
    }
}

/// The API refuses a text block with nothing in it, though it can send one.
fn is_blank(block: &Value) -> bool {
    block["type"] == "text" && text(&block["text"]).trim().is_empty()
}

/// The message that a stream of events describes.
fn assemble(stream: &str) -> Result<Value, Fault> {
    let (mut model, mut stop_reason, mut usage) = (Value::Null, Value::Null, Map::new());
    let mut blocks: BTreeMap<u64, Map<String, Value>> = BTreeMap::new();
    for data in stream.lines().filter_map(|line| line.strip_prefix("data:")) {
        let event: Value = serde_json::from_str(data).map_err(|_| Fault::passing("the stream is garbled"))?;
        match text(&event["type"]) {
            "message_start" => {
                model = event["message"]["model"].clone();
                update(&mut usage, &event["message"]["usage"]);
            }
            "content_block_start" => {
                update(blocks.entry(count(&event["index"])).or_default(), &event["content_block"])
            }
            "content_block_delta" => {
                extend(blocks.entry(count(&event["index"])).or_default(), &event["delta"])
            }
            "message_delta" => {
                stop_reason = event["delta"]["stop_reason"].clone();
                update(&mut usage, &event["usage"]);
            }
            "message_stop" => {
                let content: Value = blocks.into_values().map(finish).collect();
                return Ok(
                    json!({"model": model, "stop_reason": stop_reason, "usage": usage, "content": content}),
                );
            }
            "error" => return Err(super::reported_error(&event)),
            _ => {}
        }
    }
    Err(Fault::passing("the stream ended before the response did"))
}

fn update(target: &mut Map<String, Value>, fields: &Value) {
    let given = fields.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    target.extend(given.map(|(name, value)| (name.clone(), value.clone())));
}

fn extend(block: &mut Map<String, Value>, delta: &Value) {
    for field in ["text", "thinking", "signature", "partial_json"] {
        if let Some(more) = delta[field].as_str()
            && let Value::String(so_far) = block.entry(field).or_insert_with(|| json!(""))
        {
            so_far.push_str(more);
        }
    }
}

fn finish(mut block: Map<String, Value>) -> Value {
    if let Some(Ok(input)) = block.shift_remove("partial_json").map(|json| serde_json::from_str(text(&json)))
    {
        block.insert("input".to_owned(), input);
    }
    Value::Object(block)
}
