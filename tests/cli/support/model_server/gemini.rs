//! Gemini's `generateContent`, with the strictest rules of each generation of models.

use serde_json::{Value, json};

use super::rules::{Pending, list, only_fields, require, strict_schema, text};
use super::{CUT_TEXT, Format, Headers, OUTPUT_TOKENS, Output, Request, SIGNATURE};

pub struct Gemini;

pub fn model_in(path: &str) -> Option<&str> {
    path.strip_prefix("/v1beta/models/")?.strip_suffix(":generateContent")
}

impl Format for Gemini {
    fn key(&self, headers: &Headers) -> Option<String> {
        headers.get("x-goog-api-key").cloned()
    }

    fn read(&self, request: &mut Request, _headers: &Headers) -> Result<(), String> {
        let body = request.body.clone();
        let config = &body["generationConfig"];
        only_fields(&body, &["systemInstruction", "contents", "generationConfig", "tools"])?;
        only_fields(
            config,
            &["maxOutputTokens", "responseMimeType", "responseJsonSchema", "mediaResolution"],
        )?;
        for declaration in list(&body["tools"][0]["functionDeclarations"]) {
            only_fields(declaration, &["name", "description", "parametersJsonSchema"])?;
            request.may_call_tools = true;
        }
        if let Some(schema) = config.get("responseJsonSchema") {
            require(config["responseMimeType"] == "application/json", "a schema without its MIME type")?;
            require(!request.may_call_tools, "functions cannot go with the MIME type application/json")?;
            strict_schema(schema, &["minLength", "maxLength", "const", "pattern"])?;
            request.schema = schema.clone();
        }

        request.add_text(text(&body["systemInstruction"]["parts"][0]["text"]));
        let mut pending = Pending::default();
        for content in list(&body["contents"]) {
            require(content["role"] == "user" || content["role"] == "model", "a role is invalid")?;
            require(!list(&content["parts"]).is_empty(), "contents.parts is empty")?;
            for part in list(&content["parts"]) {
                if let Some(call) = part.get("functionCall") {
                    require(
                        part["thoughtSignature"] == SIGNATURE,
                        "a call is missing its thought_signature",
                    )?;
                    pending.call(&call["id"]);
                } else if let Some(result) = part.get("functionResponse") {
                    require(result["name"].is_string() && result["response"].is_object(), "a bad response")?;
                    pending.result(&result["id"])?;
                    request.tool_results.push(text(&result["response"]["output"]).to_owned());
                } else if let Some(image) = part.get("inlineData") {
                    require(image["mimeType"] == "image/png", "the MIME type is not the image's")?;
                    request.add_image(text(&image["data"]))?;
                } else if content["role"] == "user" {
                    request.add_text(text(&part["text"]));
                }
            }
            if content["role"] == "user" {
                pending.none()?;
            }
        }
        pending.none()
    }

    fn respond(&self, request: &Request, output: Output) -> String {
        let (finish_reason, part) = match output {
            Output::Text(text) => ("STOP", json!({"text": text})),
            Output::CutOff => ("MAX_TOKENS", json!({"text": CUT_TEXT})),
            Output::Refusal => ("SAFETY", json!({"text": CUT_TEXT})),
            Output::ToolCall(name, arguments) => {
                let call = json!({"id": request.next_call_id(), "name": name, "args": arguments});
                ("STOP", json!({"functionCall": call, "thoughtSignature": SIGNATURE}))
            }
        };
        let content = json!({"role": "model", "parts": [{"text": "Let me see.", "thought": true}, part]});
        json!({
            "modelVersion": request.reported_model(),
            "candidates": [{"content": content, "finishReason": finish_reason}],
            "usageMetadata": {
                "promptTokenCount": request.input_tokens(),
                "cachedContentTokenCount": request.input_tokens() / 2,
                "thoughtsTokenCount": 3,
                "candidatesTokenCount": OUTPUT_TOKENS - 3,
            },
        })
        .to_string()
    }

    fn error(&self, status: u16, message: &str) -> Value {
        let kind = match status {
            401 => "UNAUTHENTICATED",
            429 => "RESOURCE_EXHAUSTED",
            500.. => "UNAVAILABLE",
            _ => "INVALID_ARGUMENT",
        };
        json!({"error": {"code": status, "message": message, "status": kind}})
    }

    fn spend_cap(&self) -> Value {
        let mut body = self.error(429, "You exceeded your current quota.");
        body["error"]["details"] = json!([{
            "@type": "type.googleapis.com/google.rpc.QuotaFailure",
            "violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}],
        }]);
        body
    }
}
