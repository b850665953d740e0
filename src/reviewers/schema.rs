//! An answer's schema, in the form that a server takes.

use serde_json::Value;

const BOUNDS: [&str; 8] = [
    "minItems",
    "maxItems",
    "minLength",
    "maxLength",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
];

/// The schema without the bounds that hosted providers refuse.
pub fn without_bounds(schema: &Value) -> Value {
    let mut schema = schema.clone();
    strip(&mut schema);
    schema
}

fn strip(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.retain(|keyword, _| !BOUNDS.contains(&keyword.as_str()));
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(strip),
            ("anyOf", Value::Array(choices)) => choices.iter_mut().for_each(strip),
            ("items", items) => strip(items),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn bounds_go_at_every_depth_and_properties_of_the_same_name_stay() {
        let schema = json!({"properties": {
            "maximum": {"type": "array", "maxItems": 3, "items": {"anyOf": [{"type": "string", "maxLength": 9}]}},
        }});
        let expected = json!({"properties": {
            "maximum": {"type": "array", "items": {"anyOf": [{"type": "string"}]}},
        }});
        assert_eq!(without_bounds(&schema), expected);
    }
}
