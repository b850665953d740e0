//! Claude on Vertex AI: the Messages API, with the model in the address and the version in the body.

use serde_json::{Value, json};

use super::anthropic::Messages;
use super::{Call, Response, ToolCall, Wire};
use crate::reviewers::fault::Fault;

pub struct Vertex;

impl Wire for Vertex {
    fn route(&self, model: &str) -> Vec<String> {
        super::route(&["publishers", "anthropic", "models", &format!("{model}:streamRawPredict")])
    }

    fn takes_schema_with_tools(&self, at_vendor: bool) -> bool {
        Messages.takes_schema_with_tools(at_vendor)
    }

    fn cache_minimum(&self, model: &str) -> Option<u64> {
        Messages.cache_minimum(model)
    }

    fn body(&self, call: &Call<'_>) -> Value {
        let mut body = Messages.body(call);
        body.as_object_mut().map(|fields| fields.shift_remove("model"));
        body["anthropic_version"] = json!("vertex-2023-10-16");
        body
    }

    fn read(&self, body: &str, call: &Call<'_>) -> Result<Response, Fault> {
        Messages.read(body, call)
    }

    fn tool_results(&self, calls: &[ToolCall], results: Vec<String>) -> Vec<Value> {
        Messages.tool_results(calls, results)
    }
}
