//! Keeps a result small enough that no host cuts it, and says what was left out.

use serde_json::{Map, Value};

/// Limit: An MCP tool's result. Long strings and lists are cut, the gravest findings are kept, and `omitted` counts the
/// rest.
const MAX_RESULT_BYTES: usize = 24_000;
/// Limit: A string in such a result. It is cut.
const MAX_STRING_BYTES: usize = 2000;
/// Room for the `omitted` field.
const SPARE_BYTES: usize = 200;

pub fn message(text: &str) -> String {
    shortened(text, MAX_RESULT_BYTES)
}

fn shortened(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    format!("{}…", &text[..text.floor_char_boundary(limit - '…'.len_utf8())])
}

/// Shortens long strings, then drops the ends of the longest lists and counts them in `omitted`.
pub fn document(mut document: Value) -> Value {
    if size(&document) <= MAX_RESULT_BYTES {
        return document;
    }
    shorten_strings(&mut document);
    if let Some(findings) = document.get_mut("findings").and_then(Value::as_array_mut) {
        findings.sort_by_key(gravity);
    }
    let mut excess = (size(&document) + SPARE_BYTES).saturating_sub(MAX_RESULT_BYTES);
    let Some(fields) = document.as_object_mut() else { return document };
    let mut lists: Vec<_> = (fields.iter_mut())
        .filter_map(|(name, value)| Some((size(value), 0_usize, name, value.as_array_mut()?)))
        .collect();
    while excess > 0 {
        let longest =
            lists.iter_mut().filter(|(.., items)| !items.is_empty()).max_by_key(|(bytes, ..)| *bytes);
        let Some((bytes, dropped, _, items)) = longest else { break };
        let freed = items.pop().map_or(0, |item| size(&item) + 1);
        (*bytes, excess) = (bytes.saturating_sub(freed), excess.saturating_sub(freed));
        *dropped += 1;
    }
    let omitted: Map<_, _> = (lists.into_iter())
        .filter(|(_, dropped, ..)| *dropped > 0)
        .map(|(_, dropped, name, _)| (name.clone(), dropped.into()))
        .collect();
    if !omitted.is_empty() {
        fields.insert("omitted".into(), omitted.into());
    }
    document
}

/// Lowest for a finding that stands and is serious, whatever its subject.
fn gravity(finding: &Value) -> (bool, bool) {
    let has = |field: &str, words: &[&str]| words.iter().any(|word| finding[field] == *word);
    let stands = finding["state"].is_null() || has("state", &["open", "confirmed", "unconfirmed"]);
    (!stands, !has("priority", &["P0", "P1"]) && !has("severity", &["critical", "high"]))
}

fn shorten_strings(value: &mut Value) {
    match value {
        Value::String(text) if text.len() > MAX_STRING_BYTES => *text = shortened(text, MAX_STRING_BYTES),
        Value::Array(items) => items.iter_mut().for_each(shorten_strings),
        Value::Object(fields) => fields.values_mut().for_each(shorten_strings),
        _ => {}
    }
}

fn size(value: &Value) -> usize {
    value.to_string().len()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_grave_finding_outlasts_minor_and_closed_ones_before_it() {
        let finding = |severity, state| serde_json::json!({ "severity": severity, "state": state });
        let mut findings = vec![finding("medium", "open"); 1000];
        findings.extend([finding("high", "waived"), finding("critical", "confirmed")]);
        let kept = document(serde_json::json!({ "findings": findings }));
        assert_eq!(kept["findings"][0], finding("critical", "confirmed"));
        assert_eq!(kept["findings"][1], finding("medium", "open"));
        assert!(kept["omitted"]["findings"].as_u64() > Some(0));
    }

    #[test]
    fn a_long_document_fits_and_accounts_for_every_item() {
        for (count, length) in [(0, 0), (3, 50_000), (40, 700), (5000, 10)] {
            let findings = vec![json!({ "detail": "é".repeat(length) }); count];
            let bounded = document(json!({ "outcome": "fail", "findings": findings, "next": ["Fix them."] }));
            assert!(size(&bounded) <= MAX_RESULT_BYTES);
            let omitted = bounded["omitted"]["findings"].as_u64().unwrap_or(0) as usize;
            assert_eq!(bounded["findings"].as_array().unwrap().len() + omitted, count);
            assert_eq!((&bounded["outcome"], &bounded["next"]), (&json!("fail"), &json!(["Fix them."])));
        }
        assert!(message(&"é".repeat(50_000)).len() <= MAX_RESULT_BYTES);
    }
}
