//! `assize.schema.json` and `docs/configuration.md`, from the types that read `assize.toml`.

use std::fmt::Write as _;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;

use super::{GENERATED, code_list, table};
use crate::base::CONFIG_FILE;
use crate::base::fixture::assert_current;
use crate::commands::config::Config;

const INTRODUCTION: &str = "\
`assize.toml`, at the repository's root, is optional. An unknown key is an error. A program or an address that it names is
refused until you run [`assize trust`](commands.md#assize-trust).

To have your editor complete and check the keys, copy [`assize.schema.json`](../assize.schema.json) beside the file, and make
`#:schema ./assize.schema.json` its first line.";

#[test]
fn the_schema_is_current() {
    assert_current("assize.schema.json", &(serde_json::to_string_pretty(&schema()).unwrap() + "\n"));
}

#[test]
fn the_page_of_settings_is_current() {
    let mut page = format!("{GENERATED}\n\n# Configuration\n\n{INTRODUCTION}\n");
    for (name, outer) in schema()["properties"].as_object().unwrap() {
        let (title, inner) = match &outer["additionalProperties"] {
            named @ Value::Object(_) => (format!("{name}.NAME"), named),
            _ => (name.clone(), outer),
        };
        write!(page, "\n## `[{title}]`\n\n{}\n", description(name, outer)).unwrap();
        // The rules have a page of their own.
        let keys = inner["properties"].as_object().unwrap().iter();
        let keys = keys.filter(|(key, _)| name != "rules" || *key == "overrides");
        let rows = keys.map(|(key, it)| {
            [format!("`{key}`"), kind(it), default(it), description(key, it) + &choices(it)]
        });
        page += &table(["Key", "Value", "Default", "Meaning"], rows);
    }
    assert_current("docs/configuration.md", &page);
}

fn schema() -> Value {
    // Draft 7 is the latest that TOML editors all read.
    let mut settings = SchemaSettings::draft07().with_transform(RecursiveTransform(without_null));
    settings.inline_subschemas = true;
    let mut schema = settings.into_generator().into_root_schema_for::<Config>();
    schema.insert("title".into(), CONFIG_FILE.into());
    serde_json::to_value(schema).unwrap()
}

/// TOML has no null: what is optional is left out.
fn without_null(schema: &mut schemars::Schema) {
    if schema.get("default") == Some(&Value::Null) {
        schema.remove("default");
    }
    for keyword in ["type", "enum", "anyOf"] {
        if let Some(Value::Array(choices)) = schema.get_mut(keyword) {
            choices.retain(|it| !it.is_null() && it != "null" && it["type"] != "null");
        }
    }
}

fn description(key: &str, schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_else(|| panic!("`{key}` has no doc comment")).to_owned()
}

fn kind(schema: &Value) -> String {
    if let Some(words) = schema["enum"].as_array() {
        return code_list(words);
    }
    if let Some(choices) = schema["oneOf"].as_array() {
        return code_list(choices.iter().map(|it| &it["const"]));
    }
    if let Some(choices) = schema["anyOf"].as_array() {
        return choices.iter().map(kind).collect::<Vec<_>>().join(" or ");
    }
    let name = match schema["type"].as_str().or(schema["type"][0].as_str()).unwrap() {
        "array" => "list",
        "object" => "table",
        other => other,
    };
    name.to_owned()
}

fn default(schema: &Value) -> String {
    let written = schema["default"].to_string();
    if ["null", "[]", "{}"].contains(&written.as_str()) {
        return String::new();
    }
    format!("`{}`", written.replace("\",\"", "\", \""))
}

fn choices(schema: &Value) -> String {
    let choices = schema["oneOf"].as_array().into_iter().flatten();
    choices
        .fold(String::new(), |text, it| format!("{text} `{}`: {}.", it["const"], description("a choice", it)))
}
