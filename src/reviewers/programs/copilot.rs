//! GitHub Copilot CLI, with its prompt on standard input. It takes no schema, and cannot be denied single files.

use std::process::Command;

use serde_json::Value;

use super::events::{self, count, text};
use super::{Dialect, Job, Report};

pub const DIALECT: Dialect = Dialect { prepare, read, copy_without: Some(&CONFIGURATION) };

/// It loads these only in a trusted folder, but a user may have trusted one that holds the temporary folder.
const CONFIGURATION: [&str; 10] = [
    ".agents/skills/",
    ".claude/",
    ".github/agents/",
    ".github/copilot/",
    ".github/extensions/",
    ".github/hooks/",
    ".github/lsp.json",
    ".github/mcp.json",
    ".github/skills/",
    ".mcp.json",
];
/// Its events count no tokens.
const USAGE: &str = ".assize-usage.json";

fn prepare(command: &mut Command, job: &Job<'_>) -> std::io::Result<()> {
    command
        .args(["--output-format", "json", "--model", job.model])
        // The search tool's name depends on the model.
        .args(["--available-tools=view,glob,grep,rg", "--disable-builtin-mcps", "--no-ask-user"])
        // The other seats' folders are there.
        .arg("--disallow-temp-dir")
        .args(["--no-custom-instructions", "--no-auto-update", "--no-remote-export", "--usage-output-file"])
        .arg(job.scratch.join(USAGE))
        .env_remove("COPILOT_ALLOW_ALL");
    Ok(())
}

fn read(output: &str, job: &Job<'_>) -> Report {
    let (mut report, mut last_message) = (Report::default(), None);
    for event in events::read(output) {
        let data = &event["data"];
        match event["type"].as_str() {
            Some("assistant.message") => {
                last_message = text(&data["content"]).filter(|_| data["toolRequests"].get(0).is_none());
                report.model = text(&data["model"]).or(report.model);
            }
            Some("session.error") => report.error = text(&data["message"]),
            Some("result") => report.answer = last_message.take().filter(|_| event["exitCode"] == 0),
            _ => {}
        }
    }
    let usage = std::fs::read(job.scratch.join(USAGE)).unwrap_or_default();
    let usage: Value = serde_json::from_slice(&usage).unwrap_or_default();
    let total = |field| {
        let models = usage["modelMetrics"].as_object().into_iter().flatten();
        models.map(|(_, it)| count(&it["usage"], &[field])).fold(0, u64::saturating_add)
    };
    report.usage.input_tokens = total("inputTokens");
    report.usage.cached_tokens = total("cacheReadTokens");
    report.usage.output_tokens = total("outputTokens");
    report
}
