//! Cursor. It also runs Claude Code's hooks, and sends them events in its own format.

use serde_json::{Value, json};

use super::doctor::State;
use super::hook::Reply;
use super::{HOOK_TIMEOUT_SECONDS, Host};

pub const HOST: Host = Host {
    name: "cursor",
    title: "Cursor",
    hooks: ".cursor/hooks.json",
    mcp: ".cursor/mcp.json",
    skills: ".cursor/skills",
    agents: ".cursor/agents",
    guarded: &[".cursor/hooks.json"],
    approval: "Open this folder in Cursor, trust it, and turn on the assize MCP server.",
    events: &[
        ("preToolUse", None),
        ("postToolUse", None),
        ("postToolUseFailure", None),
        ("subagentStart", None),
        ("stop", None),
    ],
    hooks_version: Some(1),
    groups_hooks: false,
    handler: |command| json!({ "command": command, "timeout": HOOK_TIMEOUT_SECONDS }),
    // It does not say in which folder it starts a server.
    server_entry: || json!({ "type": "stdio", "command": "assize", "args": ["mcp", "${workspaceFolder}"] }),
    subagent: |it| ("md", it.inheriting().markdown("")),
    tile_model: Some("composer-2.5"),
    is_sender: |event| event["cursor_version"].is_string(),
    usual_tool: str::to_owned,
    names_subagents: false,
    listens_before_tools: false,
    sets_project_variable: true,
    reply,
    advice: "",
    shell_tool: "Shell",
    needs_plain_json: false,
    takes_byte_order_mark: false,
    checks: |_| {
        let detail =
            "Cursor runs the hooks only in a workspace that you trust, which cannot be seen from here";
        Ok(vec![State::Note.of("trust", detail)])
    },
};

fn reply(reply: &Reply, _event: &str) -> Option<Value> {
    Some(match reply {
        Reply::Pass | Reply::Warn(_) => json!({}),
        Reply::Deny(why) => json!({ "permission": "deny", "agent_message": why, "user_message": why }),
        Reply::Tell(news) => json!({ "additional_context": news }),
        Reply::Hold(why) => json!({ "followup_message": why }),
    })
}
