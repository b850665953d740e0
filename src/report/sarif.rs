//! Findings as SARIF 2.1.0, for code scanning.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::check::Report;
use crate::adr::Priority;
use crate::adr::rules::{self, Finding, Rule};
use crate::secrets;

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
    results: &'a Report<'a>,
}

pub fn log<'a>(report: &'a Report) -> impl Serialize + 'a {
    let rules: Vec<_> = rules::all().map(descriptor).collect();
    let run = Run {
        tool: json!({ "driver": { "name": "assize", "version": env!("CARGO_PKG_VERSION"), "rules": rules } }),
        // Without this, a run that found no record would read as a clean one.
        invocations: json!([{ "executionSuccessful": !report.checked.records.is_empty() }]),
        column_kind: "unicodeCodePoints",
        results: report,
    };
    Log { schema: SCHEMA, version: "2.1.0", runs: [run] }
}

fn descriptor(rule: &Rule) -> Value {
    let help = format!(
        "{}\n\n{}\n\n```\n{}```\n\nMended:\n\n```\n{}```",
        rule.details,
        rule.fix,
        secrets::mask(rule.bad),
        rule.good
    );
    json!({
        "id": rule.name,
        "shortDescription": { "text": rule.summary },
        "fullDescription": { "text": rule.details },
        "help": { "text": rule.fix, "markdown": help },
        "defaultConfiguration": { "level": level(rule.priority) },
        "properties": { "seat": rule.seat },
    })
}

/// One at a time, so that a long list is never held as a tree of values.
fn results<S: Serializer>(report: &&Report, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(report.findings.iter().map(|finding| result(report, finding)))
}

fn result(report: &Report, finding: &Finding) -> Value {
    let region = match report.region(finding) {
        Some(region) => json!({
            "startLine": finding.line,
            "startColumn": region.column,
            "endLine": region.end_line,
            "endColumn": region.end_column,
        }),
        None => json!({ "startLine": finding.line }),
    };
    let uri = utf8_percent_encode(&finding.path, ENCODED_IN_PATHS).to_string();
    let file = json!({ "uri": uri, "uriBaseId": "%SRCROOT%" });
    let message = format!("{}. Fix: {}", finding.message.trim_end_matches('.'), finding.fix);
    json!({
        "ruleId": finding.rule,
        "level": level(finding.priority),
        "message": { "text": literal(&message) },
        "locations": [{
            "physicalLocation": { "artifactLocation": file, "region": region },
        }],
        "properties": { "priority": finding.priority },
    })
}

fn level(priority: Priority) -> &'static str {
    if priority.is_serious() { "error" } else { "note" }
}

/// In a SARIF message, brackets make a link and braces a placeholder.
fn literal(text: &str) -> String {
    text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}")
}
