//! Codex, as `codex exec`. None of its events names the model.

use std::process::Command;

use super::events::{self, count, text};
use super::{Dialect, Job, Report};
use crate::engine::signing;
use crate::reviewers::schema::without_bounds;

pub const DIALECT: Dialect = Dialect { prepare, read, copy_without: None };

fn prepare(command: &mut Command, job: &Job<'_>) -> std::io::Result<()> {
    // Without the user's configuration no project is trusted, so no MCP server of either is started.
    command
        .args([
            "exec",
            "--json",
            "--ephemeral",
            "--skip-git-repo-check",
            "--ignore-user-config",
            "--ignore-rules",
        ])
        .args(["--model", job.model, "--output-schema"])
        .arg(job.file("schema.json", &without_bounds(job.schema).to_string())?);
    // The flag takes any number of values, so another flag must follow it.
    for picture in job.pictures {
        command.arg("--image").arg(picture.file_name());
    }
    for feature in ["hooks", "plugins", "apps", "multi_agent"] {
        command.args(["--disable", feature]);
    }
    // This profile is `--sandbox read-only`, less the files that a reviewer must not see.
    let withheld =
        job.workspace.withheld.iter().map(|path| job.workspace.root.join(path.trim_end_matches('/')));
    let denied = withheld.chain(signing::key_path().filter(|key| key.exists()));
    let access =
        denied.map(|path| (path.to_string_lossy().into_owned(), "deny")).chain([(":root".into(), "read")]);
    let access = toml::Value::Table(access.map(|(path, access)| (path, access.into())).collect());
    for setting in [
        &format!("permissions.assize.filesystem={access}"),
        "default_permissions=\"assize\"",
        "approval_policy=\"never\"",
        "web_search=\"disabled\"",
        "project_doc_max_bytes=0",
    ] {
        command.args(["--config", setting]);
    }
    command.arg("-");
    Ok(())
}

fn read(output: &str, _: &Job<'_>) -> Report {
    let (mut report, mut last_message) = (Report::default(), None);
    for event in events::read(output) {
        match event["type"].as_str() {
            Some("item.completed") if event["item"]["type"] == "agent_message" => {
                last_message = text(&event["item"]["text"]);
            }
            Some("turn.completed") => {
                report.usage.input_tokens = count(&event["usage"], &["input_tokens"]);
                report.usage.cached_tokens = count(&event["usage"], &["cached_input_tokens"]);
                report.usage.output_tokens = count(&event["usage"], &["output_tokens"]);
                // Any error before this was one that it got over.
                (report.answer, report.error) = (last_message.take(), None);
            }
            Some("turn.failed") => (report.answer, report.error) = (None, text(&event["error"]["message"])),
            Some("error") => report.error = text(&event["message"]),
            _ => {}
        }
    }
    report
}
