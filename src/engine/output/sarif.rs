//! Findings as SARIF 2.1.0, for code scanning.

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::engine::{Finding, Location, Outcome, Output, Priority, Region};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ENCODED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.');

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Value,
    invocations: Value,
    column_kind: &'static str,
    #[serde(serialize_with = "results")]
    results: Vec<Finding<'a>>,
}

pub fn log(output: &impl Output) -> impl Serialize {
    let rules = output.rules();
    let run = Run {
        tool: json!({ "driver": { "name": "assize", "version": env!("CARGO_PKG_VERSION"), "rules": rules } }),
        // Without this, a run that lacks its evidence would read as a clean one.
        invocations: json!([{ "executionSuccessful": output.outcome() != Outcome::Incomplete }]),
        column_kind: "unicodeCodePoints",
        results: output.findings(),
    };
    Log { schema: SCHEMA, version: "2.1.0", runs: [run] }
}

/// One at a time, so that a long list is never held as a tree of values.
fn results<S: Serializer>(findings: &[Finding], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(findings.iter().map(result))
}

fn result(finding: &Finding) -> Value {
    let location = match &finding.location {
        Location::File { path, line, .. } => {
            let region = match finding.location.region() {
                Some(Region { column, end_line, end_column }) => {
                    json!({ "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column })
                }
                None => json!({ "startLine": line }),
            };
            let file = json!({ "uri": utf8_percent_encode(path, ENCODED_IN_PATHS).to_string(), "uriBaseId": "%SRCROOT%" });
            json!({ "physicalLocation": { "artifactLocation": file, "region": region } })
        }
        Location::Image { address, image, .. } => json!({
            "physicalLocation": { "artifactLocation": { "uri": address } }, "logicalLocations": [{ "name": image }],
        }),
    };
    let message = match finding.fix {
        Some(fix) => format!("{}. Fix: {fix}", finding.message.trim_end_matches('.')),
        None => finding.message.to_owned(),
    };
    json!({
        "ruleId": finding.rule,
        "level": level(finding.priority),
        "message": { "text": literal(&message) },
        "locations": [location],
        "properties": { "priority": finding.priority },
    })
}

pub fn level(priority: Priority) -> &'static str {
    if priority.is_serious() { "error" } else { "note" }
}

/// In a SARIF message, brackets make a link and braces a placeholder.
fn literal(text: &str) -> String {
    text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}")
}
