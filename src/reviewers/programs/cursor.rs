//! Cursor, as `cursor-agent --print`. It takes no schema, and has no switch for hooks or for single files.

use std::process::Command;

use super::events::{self, count, text};
use super::{Dialect, Job, Report};

pub const DIALECT: Dialect = Dialect { prepare, read, copy_without: None };

fn prepare(command: &mut Command, job: &Job<'_>) -> std::io::Result<()> {
    command.args([
        "--print",
        "--output-format",
        "stream-json",
        "--mode",
        "ask",
        "--trust",
        "--model",
        job.model,
    ]);
    Ok(())
}

fn read(output: &str, _: &Job<'_>) -> Report {
    // The result joins every message, including those before a tool call. Only the last is the answer.
    let (mut report, mut last_message) = (Report::default(), None);
    for event in events::read(output) {
        match event["type"].as_str() {
            Some("system") if event["subtype"] == "init" => report.model = text(&event["model"]),
            Some("assistant") => {
                let parts = event["message"]["content"].as_array().into_iter().flatten();
                let message: String = parts.filter_map(|part| part["text"].as_str()).collect();
                last_message = text(&message.into()).or(last_message);
            }
            Some("result") => {
                let usage = &event["usage"];
                report.usage.input_tokens =
                    count(usage, &["inputTokens", "cacheReadTokens", "cacheWriteTokens"]);
                report.usage.cached_tokens = count(usage, &["cacheReadTokens"]);
                report.usage.output_tokens = count(usage, &["outputTokens"]);
                if event["is_error"] == false {
                    report.answer = last_message.take().or_else(|| text(&event["result"]));
                } else {
                    (report.answer, report.error) = (None, text(&event["result"]));
                }
            }
            _ => {}
        }
    }
    report
}
