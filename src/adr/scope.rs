//! The files that an ADR says it governs.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::Document;

/// The keys of front matter under which an ADR lists the files that it governs. The first is archgate's.
const SCOPE_KEYS: [&str; 4] = ["files", "paths", "applies_to", "applies-to"];
/// adr-kit's, in a block of JSON or YAML.
static PATH_GLOB: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"path_glob["']?\s*[:=]\s*(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'\[]+))"#).ok());

/// The patterns of the files that it says it governs.
pub fn declared_scope(doc: &Document) -> Vec<String> {
    let matter = doc.front_matter.clone().and_then(|span| doc.text.get(span)).unwrap_or_default();
    let mut patterns = Vec::new();
    if SCOPE_KEYS.iter().any(|key| matter.contains(key)) {
        let fields = matter.trim().split_once('\n').and_then(|(_, rest)| Some(rest.rsplit_once('\n')?.0));
        let fields: Value = match matter.trim_start().starts_with("+++") {
            true => fields.and_then(|it| toml::from_str(it).ok()).unwrap_or_default(),
            false => fields.and_then(|it| serde_saphyr::from_str(it).ok()).unwrap_or_default(),
        };
        for value in SCOPE_KEYS.map(|key| &fields[key]) {
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            patterns.extend(values.iter().filter_map(Value::as_str).map(str::to_owned));
        }
    }
    if doc.text.contains("path_glob") {
        let found = PATH_GLOB.iter().flat_map(|it| it.captures_iter(&doc.text));
        patterns.extend(found.filter_map(|it| Some(it.iter().skip(1).flatten().next()?.as_str().to_owned())));
    }
    patterns
}
