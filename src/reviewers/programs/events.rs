//! The JSON lines that agent programs print.

use serde_json::Value;

/// Lines that are not JSON, such as a notice of an update, are passed over.
pub fn read(output: &str) -> impl Iterator<Item = Value> {
    output.lines().filter_map(|line| serde_json::from_str(line).ok())
}

pub fn text(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned)
}

/// The sum of those of `fields` that are there.
pub fn count(usage: &Value, fields: &[&str]) -> u64 {
    fields.iter().filter_map(|field| usage[field].as_u64()).fold(0, u64::saturating_add)
}
