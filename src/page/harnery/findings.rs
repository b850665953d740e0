//! `findings.json`, which holds what was declared and a copy of what the reviewers found.

use anyhow::{Context as _, Result, ensure};
use serde_json::{Value, json};

use crate::base::{Digest, write_atomically};
use crate::page::pack::context::object;
use crate::page::pack::{Pack, read_json};
use crate::page::review::declared::Declared;

const FILE: &str = "findings.json";
const SCHEMA_FILE: &str = "findings.schema.json";
const SCHEMA: &str = "harnery-page-review-findings/v3";
const EARLIER_SCHEMAS: [&str; 2] = ["harnery-page-review-findings/v1", "harnery-page-review-findings/v2"];

pub fn read(pack: &Pack) -> Result<Declared> {
    let path = pack.path(FILE)?;
    let mut json: serde_json::Map<String, Value> = read_json(&path)?
        .with_context(|| format!("{} has lost its {FILE}; create it again", pack.folder.display()))?;
    let [schema, _] = ["schema", "schema_path"].map(|key| json.remove(key).unwrap_or_default());
    let schema = schema.as_str().unwrap_or_default();
    let is_earlier = EARLIER_SCHEMAS.contains(&schema);
    ensure!(
        is_earlier || schema == SCHEMA,
        "{} has the schema \"{schema}\", which this version cannot read",
        path.display()
    );
    let mut declared: Declared = serde_path_to_error::deserialize(Value::Object(json))
        .with_context(|| format!("{} does not fit {SCHEMA_FILE}; correct it", path.display()))?;
    declared.delegated_reviews.iter_mut().filter(|_| is_earlier).for_each(|review| review.model = None);
    Ok(declared)
}

/// Writes the latest version, with its schema. A file of an earlier one is first copied to `review-history/`.
pub fn write(pack: &Pack, declared: &mut Declared, models: &[String]) -> Result<()> {
    if read_json::<Value>(&pack.path(FILE)?)?.is_some_and(|it| it["schema"] != SCHEMA) {
        let earlier = std::fs::read(pack.path(FILE)?)?;
        let kept = format!("review-history/review-{}/{FILE}", Digest::of(&earlier).short());
        write_atomically(&pack.path(&kept)?, &earlier)?;
        declared.delegated_reviews.retain(|review| review.model.is_some());
    }
    let mut schema: Value = serde_json::from_str(include_str!("findings.schema.json"))?;
    schema["$defs"]["review"]["properties"]["model"]["enum"] = json!(models);
    pack.write_json(SCHEMA_FILE, &schema)?;
    let mut file = object(json!({ "schema": SCHEMA, "schema_path": SCHEMA_FILE }));
    file.extend(object(json!(declared)));
    pack.write_json(FILE, &file)
}
