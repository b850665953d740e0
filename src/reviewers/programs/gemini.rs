//! Gemini CLI, with its prompt on standard input. It takes no schema, and runs only in a folder that it trusts.

use std::process::Command;

use serde_json::json;

use super::events::{self, count, text};
use super::{Dialect, Job, Report};

pub const DIALECT: Dialect =
    Dialect { prepare, read, copy_without: Some(&[".gemini/", ".geminiignore", ".env", "GEMINI.md"]) };

fn prepare(command: &mut Command, job: &Job<'_>) -> std::io::Result<()> {
    // As the folder's settings, these outrank the user's and leave the login alone.
    let settings = json!({
        "tools": { "core": ["read_file", "grep_search", "glob", "list_directory"] },
        "hooksConfig": { "enabled": false },
        "skills": { "enabled": false },
        "experimental": { "enableAgents": false },
        "advanced": { "ignoreLocalEnv": true },
        // Otherwise any "@word" in an ADR attaches a file whose name holds that word.
        "context": { "fileName": "GEMINI.md", "fileFiltering": { "enableRecursiveFileSearch": false } },
    });
    std::fs::create_dir_all(job.scratch.join(".gemini"))?;
    job.file(".gemini/settings.json", &settings.to_string())?;
    command
        .args(["--output-format", "stream-json", "--model", job.model, "--approval-mode", "default"])
        .args(["--extensions", "none", "--allowed-mcp-server-names", "none"])
        .env("GEMINI_CLI_TRUST_WORKSPACE", "true")
        // An editor's terminal would add the real repository to its folders.
        .env_remove("GEMINI_CLI_IDE_WORKSPACE_PATH")
        .env_remove("GEMINI_CLI_IDE_SERVER_PORT");
    Ok(())
}

fn read(output: &str, _: &Job<'_>) -> Report {
    let (mut report, mut message) = (Report::default(), String::new());
    for event in events::read(output) {
        match event["type"].as_str() {
            Some("message") if event["role"] == "assistant" => {
                message += event["content"].as_str().unwrap_or_default();
            }
            Some("tool_use") => message.clear(),
            Some("error") => report.error = text(&event["message"]),
            Some("result") => {
                let stats = &event["stats"];
                report.usage.input_tokens = count(stats, &["input_tokens"]);
                report.usage.cached_tokens = count(stats, &["cached"]);
                report.usage.output_tokens = count(stats, &["output_tokens"]);
                // It may route to another model than was asked for, and uses small ones for chores.
                let models = stats["models"].as_object().into_iter().flatten();
                let busiest = models.max_by_key(|(_, it)| count(it, &["output_tokens"]));
                report.model = busiest.map(|(model, _)| model.clone());
                report.answer = text(&message.as_str().into()).filter(|_| event["status"] == "success");
                report.error = text(&event["error"]["message"]).or(report.error);
            }
            _ => {}
        }
    }
    report
}
