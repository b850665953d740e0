//! Checks that more than one provider makes.

use serde_json::Value;

use super::{Headers, Request};

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn require(condition: bool, message: &str) -> Result<(), String> {
    if condition { Ok(()) } else { Err(message.to_owned()) }
}

pub fn common(request: &Request, headers: &Headers) -> Result<(), String> {
    require(headers.get("content-type").is_some_and(|kind| kind == "application/json"), "expected JSON")?;
    require(!request.model.is_empty(), "model: field required")?;
    let refuses_tools = request.model.contains("no-tools") && !request.body["tools"].is_null();
    require(!refuses_tools, &format!("{} does not support tools", request.model))
}

pub fn only_fields(object: &Value, known: &[&str]) -> Result<(), String> {
    let mut fields = object.as_object().ok_or("expected an object")?.keys();
    fields
        .find(|field| !known.contains(&field.as_str()))
        .map_or(Ok(()), |field| Err(format!("extra field {field}")))
}

/// The subset of JSON Schema that constrained decoding takes, without the keywords in `refused`.
pub fn strict_schema(schema: &Value, refused: &[&str]) -> Result<(), String> {
    require(schema["type"] == "object", "the schema's root is not an object")?;
    strict_node(schema, refused)
}

fn strict_node(node: &Value, refused: &[&str]) -> Result<(), String> {
    for keyword in refused.iter().chain(&["$schema", "$ref", "oneOf", "allOf", "not", "if"]) {
        require(node[keyword].is_null(), &format!("Invalid schema: '{keyword}' is not permitted"))?;
    }
    let properties = || node["properties"].as_object().into_iter().flatten();
    if node["type"] == "object" {
        require(node["additionalProperties"] == false, "Invalid schema: an object is open")?;
        let is_required = |name: &String| list(&node["required"]).iter().any(|required| required == name);
        require(properties().all(|(name, _)| is_required(name)), "Invalid schema: a property is optional")?;
    }
    let mut children =
        properties().map(|(_, child)| child).chain(node.get("items")).chain(list(&node["anyOf"]));
    children.try_for_each(|child| strict_node(child, refused))
}

/// OpenAI's wrapper around a schema.
pub fn named_schema(format: &Value, refused: &[&str]) -> Result<Value, String> {
    let name = text(&format["name"]);
    let is_valid = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    require(is_valid && (1..=64).contains(&name.len()), "Invalid schema name")?;
    strict_schema(&format["schema"], refused)?;
    Ok(format["schema"].clone())
}

/// The first schema that stands on a line of its own.
pub fn schema_in(prompt: &str) -> Value {
    let mut lines = prompt.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    lines.find(|json| json["properties"].is_object()).unwrap_or_default()
}

/// The tool calls that still wait for a result.
#[derive(Default)]
pub struct Pending(Vec<String>);

impl Pending {
    pub fn call(&mut self, id: &Value) {
        self.0.push(text(id).to_owned());
    }

    pub fn result(&mut self, id: &Value) -> Result<(), String> {
        let index = self.0.iter().position(|call| call == text(id)).ok_or(format!("{id} answers no call"))?;
        self.0.remove(index);
        Ok(())
    }

    pub fn none(&self) -> Result<(), String> {
        require(self.0.is_empty(), &format!("no result follows {:?}", self.0))
    }
}
