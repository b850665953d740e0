//! Claude Code. Other hosts follow its formats in part.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde_json::{Value, json};

use super::doctor::host::{hooks_switch, main_tree, read_json};
use super::doctor::{Check, State};
use super::hook::Reply;
use super::{HOOK_TIMEOUT_SECONDS, Host};
use crate::base::Repo;

// Cursor and Copilot CLI run these hooks too, and translate only some names of tools, so theirs are here as well.
// Cursor renames only what stands alone between two `|`.
const WATCHED: &str =
    "^(Shell|Bash|PowerShell|Monitor|Edit|MultiEdit|Write|NotebookEdit|Delete|MCP:.*|assize-.*|mcp__.*)$";
const GUARDED: &str = "^(Shell|Bash|PowerShell|Monitor|Edit|MultiEdit|Write|NotebookEdit|Delete|Read|Grep|\
    Agent|Task|Skill|skill|MCP:.*|assize-.*|mcp__.*)$";
const REVIEWER_TOOLS: &str =
    "Read, Grep, Glob, Bash, PowerShell, mcp__assize__seat_take, mcp__assize__seat_submit";

pub const HOST: Host = Host {
    name: "claude",
    title: "Claude Code",
    hooks: ".claude/settings.json",
    mcp: ".mcp.json",
    skills: ".claude/skills",
    agents: ".claude/agents",
    guarded: &[".claude/settings.json", ".claude/settings.local.json"],
    approval: "Restart Claude Code here, trust the folder and approve the assize MCP server.",
    events: &[
        ("PreToolUse", Some(GUARDED)),
        ("PostToolUse", Some(WATCHED)),
        // A command that writes an ADR and then fails has still written it.
        ("PostToolUseFailure", Some(WATCHED)),
        ("Stop", None),
    ],
    hooks_version: None,
    groups_hooks: true,
    handler: |command| json!({ "type": "command", "command": command, "timeout": HOOK_TIMEOUT_SECONDS }),
    server_entry: || json!({ "type": "stdio", "command": "assize", "args": ["mcp"] }),
    subagent: |it| ("md", it.inheriting().markdown(&format!("tools: {REVIEWER_TOOLS}\n"))),
    tile_model: Some("claude-haiku-4-5"),
    is_sender: |_| false,
    usual_tool: str::to_owned,
    names_subagents: true,
    listens_before_tools: true,
    sets_project_variable: true,
    reply,
    advice: "",
    shell_tool: "Bash",
    needs_plain_json: true,
    takes_byte_order_mark: true,
    checks,
};

fn reply(reply: &Reply, event: &str) -> Option<Value> {
    Some(match reply {
        Reply::Pass => return None,
        Reply::Deny(why) => json!({ "hookSpecificOutput": {
            "hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": why,
        } }),
        Reply::Tell(news) => {
            json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": news } })
        }
        Reply::Hold(why) => json!({ "decision": "block", "reason": why }),
        Reply::Warn(news) => json!({ "systemMessage": news }),
    })
}

const MODES_WITHOUT_HOOKS: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

/// The switches in its own settings that keep hooks or servers from running.
fn checks(repo: &Repo) -> Result<Vec<Check>> {
    let named = env::var_os("CLAUDE_CONFIG_DIR").filter(|it| !it.is_empty()).map(PathBuf::from);
    let home = env::home_dir().context("there is no home folder")?;
    let user = named.clone().unwrap_or(home.join(".claude")).join("settings.json");
    let project = repo.root().join(".claude");
    // The first that sets a switch decides it. The host skips a file that it cannot read.
    let layers: Vec<_> = [project.join("settings.local.json"), project.join("settings.json"), user]
        .into_iter()
        .filter_map(|file| Some((read_json(&file).ok()?.value(), file)))
        .collect();

    let switch =
        layers.iter().find_map(|(settings, file)| Some((settings["disableAllHooks"].as_bool()?, file)));
    let mode = MODES_WITHOUT_HOOKS.iter().find(|it| env::var(it).is_ok_and(|it| it == "1" || it == "true"));
    let mut checks = vec![match (switch, mode) {
        (Some((true, file)), _) => hooks_switch(Some(file), "remove disableAllHooks"),
        (_, Some(mode)) => {
            State::Broken.of("switches", format!("{mode} turns all hooks off")).then("unset it")
        }
        _ => hooks_switch(None, ""),
    }];

    // This file grows with use, past the size that settings may have.
    let state = std::fs::read(named.unwrap_or(home).join(".claude.json")).unwrap_or_default();
    let state: Value = serde_json::from_slice(&state).unwrap_or_default();
    let about = |folder: &Path| &state["projects"][folder.to_string_lossy().replace('\\', "/")];
    let main = main_tree(repo);
    let mut folders = repo.root().ancestors().chain([main.as_path()]);
    checks.push(if folders.any(|folder| about(folder)["hasTrustDialogAccepted"] == true) {
        State::Ok.of("trust", "you have trusted this folder")
    } else {
        State::Missing
            .of(
                "trust",
                "you have not trusted this folder, and an interactive session runs no hook until you do",
            )
            .then("start claude here, and accept its question")
    });

    let choices = || layers.iter().map(|(settings, _)| settings).chain([about(repo.root()), about(&main)]);
    let lists = |key: &str| {
        choices().any(|it| it[key].as_array().is_some_and(|names| names.contains(&"assize".into())))
    };
    let is_approved =
        lists("enabledMcpjsonServers") || choices().any(|it| it["enableAllProjectMcpServers"] == true);
    if !is_approved || lists("disabledMcpjsonServers") || lists("disabledMcpServers") {
        let detail = "you have not approved the server, or have turned it off. The commands work without it";
        checks.push(State::Note.of("MCP approval", detail).then("/mcp in Claude Code"));
    }
    Ok(checks)
}
