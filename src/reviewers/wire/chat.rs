//! OpenAI's Chat Completions API, as the many compatible servers speak it.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Call, Response, Stop, ToolCall, Wire, chat_tool, count, model_name, text, text_of};
use crate::engine::Usage;
use crate::reviewers::fault::{Fault, Feature};
use crate::reviewers::schema::without_bounds;

/// Fields in which servers return reasoning that they want back on the next turn.
const REASONING_FIELDS: [&str; 2] = ["reasoning_content", "reasoning_details"];

pub struct Chat;

impl Wire for Chat {
    fn route(&self, _model: &str) -> Vec<String> {
        super::route(&["chat", "completions"])
    }

    /// Most servers compile the schema to a grammar, which leaves no way to write a tool call.
    fn takes_schema_with_tools(&self, _at_vendor: bool) -> bool {
        false
    }

    fn body(&self, call: &Call<'_>) -> Value {
        let prompt = call.prompt;
        // Some servers ignore the newer name, so the older is tried first.
        let limit = if call.supports(Feature::MaxTokens) { "max_tokens" } else { "max_completion_tokens" };
        let part = |text: String| json!({"type": "text", "text": text});
        // This format has no "original". On GPT-5.6 "auto" keeps the size, and "high" may not.
        let pictures = call.pictures(part, |picture| {
            json!({"type": "image_url", "image_url": {"url": super::data_url(picture), "detail": "auto"}})
        });
        let mut user = self.user_message(&prompt.user_text());
        if !pictures.is_empty() {
            user["content"] = [vec![part(prompt.user_text())], pictures].concat().into();
        }
        let opening = [json!({"role": "system", "content": call.system()}), user];
        let mut body =
            json!({"model": call.model, limit: call.max_output_tokens, "messages": call.messages(opening)});
        if call.may_call_tools {
            body["tools"] = call.tools(chat_tool);
            return body;
        }
        // Gateways to Bedrock refuse a history of calls without their tools.
        if call.history.iter().any(|message| message["tool_calls"].is_array()) {
            body["tools"] = call.tools(chat_tool);
            body["tool_choice"] = json!("none");
        }
        if call.supports(Feature::Schema) {
            let schema = &prompt.brief.schema;
            let schema =
                if call.supports(Feature::SchemaBounds) { schema.clone() } else { without_bounds(schema) };
            body["response_format"] = json!({
                "type": "json_schema",
                "json_schema": {"name": prompt.brief.schema_name, "strict": true, "schema": schema},
            });
        }
        body
    }

    fn read(&self, body: &str, _call: &Call<'_>) -> Result<Response, Fault> {
        let json = super::parse(body)?;
        let choice = &json["choices"][0];
        if choice["error"].is_object() {
            return Err(super::reported_error(choice));
        }
        let message = &choice["message"];
        let content = match &message["content"] {
            Value::Array(parts) => text_of(parts, "text", "text"),
            other => text(other).to_owned(),
        };
        let tool_calls = ToolCall::in_chat_message(message);
        let mut echo = json!({"role": "assistant", "content": content});
        if !tool_calls.is_empty() {
            for field in REASONING_FIELDS.into_iter().chain(["tool_calls"]).filter(|&f| !message[f].is_null())
            {
                echo[field] = message[field].clone();
            }
        }
        Ok(Response {
            stop: match (text(&choice["finish_reason"]), text(&message["refusal"])) {
                ("stop" | "tool_calls" | "eos", "") => Stop::Finished,
                ("length" | "model_length", "") => Stop::CutOff,
                ("content_filter", "") => Stop::Refused("content_filter".to_owned()),
                (other, "") => Stop::other(other),
                (_, refusal) => Stop::Refused(refusal.to_owned()),
            },
            messages: if content.is_empty() && tool_calls.is_empty() { vec![] } else { vec![echo] },
            text: content,
            tool_calls,
            model: model_name(&json["model"]),
            usage: Usage {
                input_tokens: count(&json["usage"]["prompt_tokens"]),
                cached_tokens: count(&json["usage"]["prompt_tokens_details"]["cached_tokens"]),
                output_tokens: count(&json["usage"]["completion_tokens"]),
                ..Usage::default()
            },
        })
    }

    fn tool_results(&self, calls: &[ToolCall], results: Vec<String>) -> Vec<Value> {
        let message = |(call, result): (&ToolCall, String)| json!({"role": "tool", "tool_call_id": call.id, "content": result});
        calls.iter().zip(results).map(message).collect()
    }
}
