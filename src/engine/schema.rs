//! Answer schemas in the subset that every provider takes, and reading answers against them.

use anyhow::Result;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The schema of `T`: closed objects, every property required, no references.
pub fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    close(&mut schema);
    schema
}

fn close(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords
        .retain(|name, _| !matches!(name.as_str(), "$schema" | "title" | "format" | "minimum" | "default"));
    if let Some(items) = keywords.get_mut("items") {
        close(items);
    }
    if let Some(Value::Object(properties)) = keywords.get_mut("properties") {
        properties.values_mut().for_each(close);
        let names: Vec<_> = properties.keys().cloned().collect();
        keywords.insert("required".into(), names.into());
        keywords.insert("additionalProperties".into(), false.into());
    }
}

/// Reads an answer, forgiving the case and separators of its enumerated words.
/// The error says where in the answer the fault is.
pub fn read_answer<T: DeserializeOwned>(mut answer: Value, schema: &Value) -> Result<T, String> {
    if !answer.is_object() {
        return Err("the answer must be one JSON object".into());
    }
    respell(&mut answer, schema);
    serde_path_to_error::deserialize(answer).map_err(|error| match error.path().to_string().as_str() {
        "." => error.inner().to_string(),
        path => format!("{path}: {}", error.inner()),
    })
}

fn respell(value: &mut Value, schema: &Value) {
    match value {
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(name, field)| respell(field, &schema["properties"][name]));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| respell(item, &schema["items"])),
        Value::String(word) => {
            let mut allowed = schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let plain = |word: &str| word.trim().to_lowercase().replace(['_', ' '], "-");
            if let Some(spelling) = allowed.find(|spelling| plain(spelling) == plain(word)) {
                spelling.clone_into(word);
            }
        }
        _ => {}
    }
}
