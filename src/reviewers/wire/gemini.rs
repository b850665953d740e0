//! Gemini's `generateContent`.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Call, Response, Stop, ToolCall, Wire, count, declaration, list, model_name, text};
use crate::engine::Usage;
use crate::reviewers::fault::{Fault, Feature};
use crate::reviewers::schema::without_bounds;

pub struct Gemini;

impl Wire for Gemini {
    fn route(&self, model: &str) -> Vec<String> {
        let model = model.strip_prefix("models/").unwrap_or(model);
        super::route(&["v1beta", "models", &format!("{model}:generateContent")])
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        key.map(|key| ("x-goog-api-key", key.to_owned())).into_iter().collect()
    }

    /// Models before Gemini 3 refuse the two together.
    fn takes_schema_with_tools(&self, _at_vendor: bool) -> bool {
        false
    }

    fn body(&self, call: &Call<'_>) -> Value {
        let prompt = call.prompt;
        let part = |text: String| json!({"text": text});
        let pictures = call.pictures(
            part,
            |picture| json!({"inlineData": {"mimeType": "image/png", "data": picture.base64()}}),
        );
        let parts = [vec![part(prompt.user_text())], pictures].concat();
        let mut body = json!({
            "systemInstruction": {"parts": [{"text": call.system()}]},
            "contents": call.messages([json!({"role": "user", "parts": parts})]),
            "generationConfig": {"maxOutputTokens": call.max_output_tokens},
        });
        if !prompt.brief.pictures.is_empty() {
            body["generationConfig"]["mediaResolution"] = json!("MEDIA_RESOLUTION_HIGH");
        }
        if call.may_call_tools {
            let declarations = call.tools(|tool| declaration(tool, "parametersJsonSchema"));
            body["tools"] = json!([{"functionDeclarations": declarations}]);
        } else if call.supports(Feature::Schema) {
            body["generationConfig"]["responseMimeType"] = json!("application/json");
            body["generationConfig"]["responseJsonSchema"] = without_bounds(&prompt.brief.schema);
        }
        body
    }

    fn read(&self, body: &str, call: &Call<'_>) -> Result<Response, Fault> {
        let json = super::parse(body)?;
        let candidate = &json["candidates"][0];
        // A tool call that Gemini could not parse counts as an empty turn, after which the answer is asked for.
        let fumbled = call.may_call_tools && candidate["finishReason"] == "MALFORMED_FUNCTION_CALL";
        let parts = if fumbled { &[] } else { list(&candidate["content"]["parts"]) };
        let function_calls = parts.iter().filter_map(|part| part.get("functionCall"));
        let usage = &json["usageMetadata"];
        Ok(Response {
            stop: match (text(&candidate["finishReason"]), text(&json["promptFeedback"]["blockReason"])) {
                (_, "") if fumbled => Stop::Finished,
                ("STOP", "") => Stop::Finished,
                ("MAX_TOKENS", "") => Stop::CutOff,
                (why @ ("SAFETY" | "RECITATION" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII"), "") => {
                    Stop::Refused(why.to_owned())
                }
                (other, "") => Stop::other(other),
                (_, blocked) => Stop::Refused(blocked.to_owned()),
            },
            text: parts
                .iter()
                .filter(|part| part["thought"] != true)
                .map(|part| text(&part["text"]))
                .collect(),
            tool_calls: function_calls.map(|f| ToolCall::new(&f["id"], &f["name"], &f["args"])).collect(),
            // The parts go back untouched, since each may carry a thought signature.
            messages: if parts.is_empty() { vec![] } else { vec![json!({"role": "model", "parts": parts})] },
            model: model_name(&json["modelVersion"]),
            usage: Usage {
                input_tokens: count(&usage["promptTokenCount"]),
                cached_tokens: count(&usage["cachedContentTokenCount"]),
                output_tokens: count(&usage["candidatesTokenCount"])
                    .saturating_add(count(&usage["thoughtsTokenCount"])),
                ..Usage::default()
            },
        })
    }

    fn user_message(&self, text: &str) -> Value {
        json!({"role": "user", "parts": [{"text": text}]})
    }

    fn tool_results(&self, calls: &[ToolCall], results: Vec<String>) -> Vec<Value> {
        let part = |(call, result): (&ToolCall, String)| {
            let mut response = json!({"name": call.name, "response": {"output": result}});
            if !call.id.is_empty() {
                response["id"] = json!(call.id);
            }
            json!({"functionResponse": response})
        };
        vec![json!({"role": "user", "parts": calls.iter().zip(results).map(part).collect::<Value>()})]
    }
}
