//! Claude Code, as `claude --print`.

use std::process::Command;

use serde_json::json;

use super::events::{self, count, text};
use super::{Dialect, Job, Report};
use crate::reviewers::schema::without_bounds;

pub const DIALECT: Dialect = Dialect { prepare, read, copy_without: None };

fn prepare(command: &mut Command, job: &Job<'_>) -> std::io::Result<()> {
    // A rule is a pattern, in which `?` stands for whatever would otherwise have a meaning.
    let literal = |path: &String| path.replace(['*', '[', ']', '(', ')', '\\', '{', '}'], "?");
    let denied = job
        .workspace
        .withheld
        .iter()
        .map(|path| format!("Read(./{}{})", literal(path), if path.ends_with('/') { "**" } else { "" }));
    let denied: Vec<_> = denied.chain(["Read(.env)".into(), "Read(.env.*)".into()]).collect();
    let settings = job.file("settings.json", &json!({ "permissions": { "deny": denied } }).to_string())?;
    command
        .args(["--print", "--output-format", "stream-json", "--verbose", "--no-session-persistence"])
        .args(["--model", job.model])
        // Unlike --bare, this keeps the user's login while it turns off hooks, plugins and CLAUDE.md.
        .args(["--safe-mode", "--strict-mcp-config", "--setting-sources", "user"])
        .args(["--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk", "--settings"])
        .arg(settings)
        .args(["--json-schema", &without_bounds(job.schema).to_string()])
        // Otherwise "@path" in an ADR sends that file to the model, from anywhere on the machine.
        .env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1")
        // It would take itself for a part of the session that started the review.
        .env_remove("CLAUDECODE");
    Ok(())
}

fn read(output: &str, _: &Job<'_>) -> Report {
    let mut report = Report::default();
    for event in events::read(output) {
        match event["type"].as_str() {
            Some("assistant") => {
                // The opening event names the model requested. This names the one that answered.
                let model = text(&event["message"]["model"]).filter(|model| model != "<synthetic>");
                report.model = model.or(report.model);
            }
            Some("result") => {
                let (usage, read) = (&event["usage"], "cache_read_input_tokens");
                report.usage.input_tokens =
                    count(usage, &["input_tokens", "cache_creation_input_tokens", read]);
                report.usage.cached_tokens = count(usage, &[read]);
                report.usage.output_tokens = count(usage, &["output_tokens"]);
                if event["is_error"] == false && event["subtype"] == "success" {
                    let structured = event.get("structured_output").filter(|answer| !answer.is_null());
                    report.answer = structured.map(ToString::to_string).or_else(|| text(&event["result"]));
                } else {
                    let causes = [&event["result"], &event["errors"][0], &event["subtype"]];
                    (report.answer, report.error) = (None, causes.into_iter().find_map(text));
                }
            }
            _ => {}
        }
    }
    report
}
