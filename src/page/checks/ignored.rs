//! The `[page.ignore]` table of `assize.toml`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::Result;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use super::CHECKS;

/// The key for selectors that every check ignores.
const ALL: &str = "all";

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(try_from = "BTreeMap<String, Vec<String>>")]
pub struct Ignored(BTreeMap<String, Vec<String>>);

impl TryFrom<BTreeMap<String, Vec<String>>> for Ignored {
    type Error = String;

    fn try_from(table: BTreeMap<String, Vec<String>>) -> Result<Self, String> {
        let ids = CHECKS.map(|(id, _)| id);
        match table.keys().find(|key| *key != ALL && !ids.contains(&key.as_str())) {
            Some(key) => Err(format!("no check is named \"{key}\"; use {ALL} or one of {}", ids.join(", "))),
            None => Ok(Self(table)),
        }
    }
}

impl JsonSchema for Ignored {
    fn schema_name() -> Cow<'static, str> {
        "Ignored".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let keys: Vec<_> = [ALL].into_iter().chain(CHECKS.map(|(id, _)| id)).collect();
        let selectors = generator.subschema_for::<Vec<String>>();
        json_schema!({ "type": "object", "propertyNames": { "enum": keys }, "additionalProperties": selectors })
    }
}

impl Ignored {
    pub fn selectors(&self) -> impl Iterator<Item = &String> {
        self.0.values().flatten()
    }

    /// Each key, and a sentence on what it leaves unchecked.
    pub fn described(&self) -> impl Iterator<Item = (&str, String)> {
        let used = self.0.iter().filter(|(_, selectors)| !selectors.is_empty());
        used.map(|(key, selectors)| (key.as_str(), format!("assize.toml ignores {}", selectors.join(", "))))
    }

    pub(super) fn by(&self, check: &str) -> Vec<String> {
        [ALL, check].iter().filter_map(|key| self.0.get(*key)).flatten().cloned().collect()
    }
}
