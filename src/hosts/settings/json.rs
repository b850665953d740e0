//! Edits to a host's JSON settings, which keep their comments and layout.

use anyhow::{Context as _, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstRootNode};
use serde_json::{Value, json};

use crate::base::Source;

/// A file that holds one object. A path into it is a list of keys and, within arrays, indexes.
pub struct Json {
    original: Source,
    root: CstRootNode,
}

impl Json {
    /// A missing or blank file is an empty object.
    pub fn new(source: Option<Source>) -> Result<Self> {
        let source = source.filter(|source| !source.text().trim().is_empty());
        let original = source.map_or_else(|| Source::decode(b"{}\n".into()), Ok)?;
        let syntax = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let root = CstRootNode::parse(original.text(), &syntax)?;
        ensure!(root.object_value().is_some(), "it must hold one JSON object");
        Ok(Self { original, root })
    }

    pub fn value(&self) -> Value {
        self.root.to_serde_value().unwrap_or_default()
    }

    pub fn source(&self) -> Result<Source> {
        self.original.rewritten(self.root.to_string())
    }

    fn node(&self, path: &[&str]) -> Option<CstNode> {
        path.iter().try_fold(self.root.value()?, |node, key| match node.as_array() {
            Some(array) => array.elements().into_iter().nth(key.parse().ok()?),
            // Of two keys with one name, every host takes the later.
            None => {
                let mut properties = node.as_object()?.properties().into_iter();
                properties.rfind(|it| it.decoded_name().as_deref() == Some(key))?.value()
            }
        })
    }

    /// Sets the key at `path`, which the file lacks, and makes the objects above it.
    pub fn add(&self, path: &[&str], value: Value) -> Result<()> {
        let Some((key, parent)) = path.split_last() else { return Ok(()) };
        let Some(node) = self.node(parent) else { return self.add(parent, json!({ *key: value })) };
        let object = node.as_object().with_context(|| format!("{} must be an object", parent.join(".")))?;
        object.ensure_multiline();
        object.append(key, input(value));
        Ok(())
    }

    /// Adds to the end of the array at `path`, making it if need be.
    pub fn push(&self, path: &[&str], value: Value) -> Result<()> {
        let Some(node) = self.node(path) else { return self.add(path, json!([value])) };
        let array = node.as_array().with_context(|| format!("{} must be an array", path.join(".")))?;
        array.ensure_multiline();
        array.append(input(value));
        Ok(())
    }

    /// Removes what is at `path`, and each container above it that is left with nothing, not even a comment.
    pub fn remove(&self, path: &[&str]) {
        let (Some((_, parent)), Some(node)) = (path.split_last(), self.node(path)) else { return };
        match node.parent().and_then(|it| it.as_object_prop()) {
            Some(property) => property.remove(),
            None => node.remove(),
        }
        let is_blank = |it: &CstNode| it.is_token() || it.is_whitespace() || it.is_newline();
        if self.node(parent).is_some_and(|container| container.children().iter().all(is_blank)) {
            self.remove(parent);
        }
    }
}

fn input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(it) => it.into(),
        Value::Number(it) => CstInputValue::Number(it.to_string()),
        Value::String(it) => it.into(),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.into_iter().map(|(key, it)| (key, input(it))).collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json(text: &str) -> Json {
        Json::new(Some(Source::decode(text.into()).unwrap())).unwrap()
    }

    #[test]
    fn removing_an_addition_gives_back_every_byte() {
        for text in [
            "\u{feff}{\r\n\t// Ours\r\n\t\"a\": 0 // why\r\n}",
            "{\n    \"k\": [\n        0,\n    ],\n}",
            "{\n  \"k\": [\n    /* none yet */\n  ]\n}\n",
        ] {
            let file = json(text);
            file.push(&["k"], json!({ "x": [1] })).unwrap();
            let file = Json::new(file.source().ok()).unwrap();
            let last = file.value()["k"].as_array().unwrap().len() - 1;
            assert_eq!(file.value()["k"][last], json!({ "x": [1] }));
            file.remove(&["k", &last.to_string(), "x", "0"]);
            assert_eq!(String::from_utf8_lossy(file.source().unwrap().bytes()), text);
        }
    }

    #[test]
    fn of_two_keys_with_one_name_the_later_is_edited() {
        let file = json(r#"{"k": [0], "k": [1]}"#);
        file.push(&["k"], json!(2)).unwrap();
        assert_eq!(file.value()["k"], json!([1, 2]));
    }
}
