//! GitHub Copilot CLI. Given Claude Code's names for events, it follows that format. It also runs Claude Code's hooks.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde_json::{Value, json};

use super::doctor::host::{hooks_switch, main_tree, read_json};
use super::doctor::{Check, State};
use super::hook::Reply;
use super::{HOOK_TIMEOUT_SECONDS, Host, claude};
use crate::base::Repo;

const REVIEWER_TOOLS: &str = "[read, search, execute, assize/seat_take, assize/seat_submit]";
/// The first of these that sets a switch decides it, ahead of the user's own.
const PROJECT_SETTINGS: [&str; 4] = [
    ".github/copilot/settings.local.json",
    ".github/copilot/settings.json",
    ".claude/settings.local.json",
    ".claude/settings.json",
];

pub const HOST: Host = Host {
    name: "copilot",
    title: "GitHub Copilot CLI",
    hooks: ".github/hooks/assize.json",
    // It ignores `.github/mcp.json` wherever this one exists.
    mcp: ".mcp.json",
    skills: ".github/skills",
    agents: ".github/agents",
    guarded: &[
        ".github/hooks/assize.json",
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
        ".copilot/settings.json",
        ".copilot/config.json",
    ],
    approval: "Restart Copilot CLI here, and trust the folder.",
    events: &[("PreToolUse", None), ("PostToolUse", None), ("PostToolUseFailure", None), ("Stop", None)],
    hooks_version: Some(1),
    groups_hooks: false,
    // It denies a tool whose hook fails, which would be every tool where Assize is not installed.
    handler: |command| json!({ "type": "command", "command": format!("{command}{IGNORE_FAILURE}"), "timeoutSec": HOOK_TIMEOUT_SECONDS }),
    subagent: |it| ("agent.md", it.markdown(&format!("tools: {REVIEWER_TOOLS}\n"))),
    tile_model: Some("gpt-5.6-luna"),
    // Only its hooks get that variable, and Claude Code's events have no time.
    is_sender: |event| event["timestamp"].is_string() && env::var_os("COPILOT_PROJECT_DIR").is_some(),
    usual_tool,
    reply,
    takes_byte_order_mark: false,
    checks,
    ..claude::HOST
};

/// The same in Bash and PowerShell.
pub const IGNORE_FAILURE: &str = "; exit 0";

fn usual_tool(tool: &str) -> String {
    match (tool, tool.split_once('-')) {
        (_, Some((server, tool))) => format!("mcp__{server}__{tool}"),
        ("Bash", _) if cfg!(windows) => "PowerShell".into(),
        ("powershell", _) => "PowerShell".into(),
        ("skill", _) => "Skill".into(),
        _ => tool.into(),
    }
}

fn reply(reply: &Reply, event: &str) -> Option<Value> {
    match reply {
        Reply::Deny(why) => Some(json!({ "permissionDecision": "deny", "permissionDecisionReason": why })),
        Reply::Tell(news) => Some(json!({ "additionalContext": news })),
        _ => (claude::HOST.reply)(reply, event),
    }
}

fn checks(repo: &Repo) -> Result<Vec<Check>> {
    let named = env::var_os("COPILOT_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    let home =
        named.or_else(|| Some(env::home_dir()?.join(".copilot"))).context("there is no home folder")?;
    let value = |file: &Path| read_json(file).map(|it| it.value()).unwrap_or_default();
    let user = [home.join("settings.json"), home.join("config.json")];

    let own = repo.root().join(HOST.hooks);
    let own = (value(&own)["disableAllHooks"] == true).then_some(own);
    let mut layers = PROJECT_SETTINGS.iter().map(|name| repo.root().join(name)).chain(user.clone());
    let switch = layers.find_map(|file| Some((value(&file)["disableAllHooks"].as_bool()?, file)));
    let off = own.or(switch.and_then(|(is_off, file)| is_off.then_some(file)));

    let main = main_tree(repo);
    let lists = user.iter().filter_map(|file| value(file)["trustedFolders"].as_array().cloned());
    let mut trusted = lists.flatten().filter_map(|folder| dunce::canonicalize(folder.as_str()?).ok());
    let trust = if trusted.any(|folder| repo.root().starts_with(&folder) || main.starts_with(&folder)) {
        State::Ok.of("trust", "you have trusted this folder")
    } else {
        State::Missing
            .of("trust", "you have not trusted this folder, so Copilot CLI runs none of its hooks")
            .then("start copilot here, and have it remember the folder")
    };
    Ok(vec![hooks_switch(off.as_deref(), "remove disableAllHooks"), trust])
}
