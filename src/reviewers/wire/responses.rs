//! OpenAI's Responses API, with nothing stored on the server.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Call, Response, Stop, ToolCall, Wire, count, declaration, list, model_name, text, text_of};
use crate::engine::Usage;
use crate::reviewers::fault::{Fault, Feature};
use crate::reviewers::schema::without_bounds;

pub struct Responses;

impl Wire for Responses {
    fn route(&self, _model: &str) -> Vec<String> {
        super::route(&["responses"])
    }

    /// Other servers, Ollama among them, make a grammar of the schema, and no tool is ever called.
    fn takes_schema_with_tools(&self, at_vendor: bool) -> bool {
        at_vendor
    }

    fn body(&self, call: &Call<'_>) -> Value {
        let prompt = call.prompt;
        let mut body = json!({
            "model": call.model,
            "store": false,
            "max_output_tokens": call.max_output_tokens,
            "instructions": call.system(),
        });
        let mut shared = json!({"type": "input_text", "text": prompt.shared});
        if call.supports(Feature::CacheHints) {
            shared["prompt_cache_breakpoint"] = json!({"mode": "explicit"});
            body["prompt_cache_key"] = json!(format!("assize-{}", prompt.prefix_digest().short()));
        }
        let own = json!({"type": "input_text", "text": prompt.brief.own});
        let pictures = call.pictures(
            |text| json!({"type": "input_text", "text": text}),
            |picture| json!({"type": "input_image", "image_url": super::data_url(picture), "detail": "original"}),
        );
        let content = [vec![shared, own], pictures].concat();
        body["input"] = json!(call.messages([json!({"role": "user", "content": content})]));
        if call.supports(Feature::EncryptedReasoning) {
            body["include"] = json!(["reasoning.encrypted_content"]);
        }
        if call.supports(Feature::Schema) && (prompt.schema_with_tools || !call.may_call_tools) {
            body["text"] = json!({"format": {
                "type": "json_schema",
                "name": prompt.brief.schema_name,
                "strict": true,
                "schema": without_bounds(&prompt.brief.schema),
            }});
        }
        if !prompt.tools.is_empty() {
            body["tools"] = call.tools(|tool| {
                let mut tool = declaration(tool, "parameters");
                tool["type"] = json!("function");
                // Strict, the default here, would make every optional argument required.
                tool["strict"] = json!(false);
                tool
            });
            if !call.may_call_tools {
                body["tool_choice"] = json!("none");
            }
        }
        body
    }

    fn read(&self, body: &str, call: &Call<'_>) -> Result<Response, Fault> {
        let json = super::parse(body)?;
        let output = list(&json["output"]);
        // Earlier messages are commentary on the way to the answer.
        let parts =
            output.iter().rfind(|item| item["type"] == "message").map_or(&[][..], |m| list(&m["content"]));
        let function_calls = output.iter().filter(|item| item["type"] == "function_call");
        let usage = Usage {
            input_tokens: count(&json["usage"]["input_tokens"]),
            cached_tokens: count(&json["usage"]["input_tokens_details"]["cached_tokens"]),
            output_tokens: count(&json["usage"]["output_tokens"]),
            ..Usage::default()
        };
        let refusal = parts.iter().find(|part| part["type"] == "refusal");
        let stop = match (text(&json["status"]), text(&json["incomplete_details"]["reason"]), refusal) {
            (_, _, Some(part)) => Stop::Refused(text(&part["refusal"]).to_owned()),
            (_, "content_filter", _) => Stop::Refused("content_filter".to_owned()),
            (_, "max_output_tokens", _) => Stop::CutOff,
            // Ollama calls an answer completed though the limit cut it.
            ("completed", ..) if usage.output_tokens >= call.max_output_tokens => Stop::CutOff,
            ("completed", ..) => Stop::Finished,
            (status, ..) => Stop::other(status),
        };
        Ok(Response {
            stop,
            text: text_of(parts, "output_text", "text"),
            tool_calls: function_calls
                .map(|f| ToolCall::new(&f["call_id"], &f["name"], &f["arguments"]))
                .collect(),
            messages: replayable(output),
            model: model_name(&json["model"]),
            usage,
        })
    }

    fn tool_results(&self, calls: &[ToolCall], results: Vec<String>) -> Vec<Value> {
        let item = |(call, result): (&ToolCall, String)| json!({"type": "function_call_output", "call_id": call.id, "output": result});
        calls.iter().zip(results).map(item).collect()
    }
}

/// Reasoning can be sent back only if it came encrypted, since the server kept no copy.
/// Without it the other items lose their ids, by which the server would look for it.
fn replayable(output: &[Value]) -> Vec<Value> {
    let mut items = output.to_vec();
    items.retain(|item| item["type"] != "reasoning" || item["encrypted_content"].is_string());
    if items.len() < output.len() {
        for item in items.iter_mut().filter_map(Value::as_object_mut) {
            item.shift_remove("id");
        }
    }
    items
}
