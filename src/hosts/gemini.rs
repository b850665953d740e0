//! Gemini CLI. One file holds its hooks and its MCP servers.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context as _, Result};
use serde_json::{Value, json};

use super::doctor::host::{hooks_switch, read_json};
use super::doctor::{Check, State};
use super::hook::Reply;
use super::init::guides::guides;
use super::{HOOK_TIMEOUT_SECONDS, Host, claude};
use crate::base::{Digest, Repo};

const SETTINGS: &str = ".gemini/settings.json";
const HOOK_NAME: &str = "assize";
const WATCHED: &str = "^(run_shell_command|write_file|replace|invoke_agent|activate_skill|mcp_.*)$";
/// By default a subagent is cut off after 30 turns or 10 minutes.
const REVIEWER: &str = "tools: [read_file, grep_search, glob, list_directory, run_shell_command, \
    mcp_assize_seat_take, mcp_assize_seat_submit]\nmax_turns: 100\ntimeout_mins: 30\n";

pub const HOST: Host = Host {
    name: "gemini",
    title: "Gemini CLI",
    hooks: SETTINGS,
    mcp: SETTINGS,
    skills: ".gemini/skills",
    agents: ".gemini/agents",
    guarded: &[SETTINGS, ".gemini/trustedFolders.json"],
    approval: "Restart Gemini CLI here, trust the folder, and enable the two new agents when it asks.",
    events: &[("BeforeTool", Some(WATCHED)), ("AfterTool", Some(WATCHED)), ("AfterAgent", None)],
    handler: |command| json!({ "name": HOOK_NAME, "type": "command", "command": command, "timeout": HOOK_TIMEOUT_SECONDS * 1000 }),
    server_entry: || json!({ "command": "assize", "args": ["mcp"] }),
    subagent: |it| ("md", it.markdown(REVIEWER)),
    tile_model: None,
    usual_tool,
    names_subagents: false,
    listens_before_tools: false,
    reply,
    shell_tool: "run_shell_command",
    needs_plain_json: false,
    takes_byte_order_mark: false,
    checks,
    ..claude::HOST
};

fn usual_tool(tool: &str) -> String {
    if let Some((server, tool)) = tool.strip_prefix("mcp_").and_then(|name| name.split_once('_')) {
        return format!("mcp__{server}__{tool}");
    }
    String::from(match tool {
        "run_shell_command" if cfg!(windows) => "PowerShell",
        "run_shell_command" => "Bash",
        "write_file" | "replace" => "Write",
        "invoke_agent" => "Agent",
        "activate_skill" => "Skill",
        other => other,
    })
}

fn reply(reply: &Reply, event: &str) -> Option<Value> {
    match reply {
        Reply::Deny(why) | Reply::Hold(why) => Some(json!({ "decision": "deny", "reason": why })),
        _ => (claude::HOST.reply)(reply, event),
    }
}

fn checks(repo: &Repo) -> Result<Vec<Check>> {
    let variable = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
    let home = variable("GEMINI_CLI_HOME").or_else(env::home_dir).context("there is no home folder")?;
    let value = |file: &Path| read_json(file).map(|it| it.value()).unwrap_or_default();
    let layers = [repo.root(), home.as_path()].map(|it| it.join(SETTINGS)).map(|file| (value(&file), file));
    let switched_off = |path: &str| {
        let (is_on, file) =
            layers.iter().find_map(|(it, file)| Some((it.pointer(path)?.as_bool()?, file)))?;
        (!is_on).then_some(file.as_path())
    };
    let lists_ours = layers.iter().find(|(it, _)| {
        it["hooksConfig"]["disabled"].as_array().is_some_and(|names| names.contains(&HOOK_NAME.into()))
    });
    let off = switched_off("/hooksConfig/enabled").or(lists_ours.map(|(_, file)| file.as_path()));
    let mut checks = vec![hooks_switch(off, "remove that from hooksConfig")];

    let rules =
        variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH").unwrap_or(home.join(".gemini/trustedFolders.json"));
    // A project cannot excuse itself from the question.
    let asks = value(&home.join(SETTINGS))["security"]["folderTrust"]["enabled"] != false;
    let decided = env::var("GEMINI_CLI_TRUST_WORKSPACE").ok().and_then(|it| it.parse().ok());
    checks.push(if decided.unwrap_or_else(|| !asks || is_trusted(repo.root(), &value(&rules))) {
        State::Ok.of("trust", "you have trusted this folder")
    } else {
        State::Missing
            .of("trust", "you have not trusted this folder, so Gemini CLI ignores .gemini/")
            .then("start gemini here, and accept its question")
    });

    let known = value(&home.join(".gemini/acknowledgments/agents.json"));
    let known = known[&*repo.root().to_string_lossy()].as_object().cloned().unwrap_or_default();
    let is_new = |path: &String| {
        let digest = fs::read(repo.root().join(path)).map(|text| Digest::of(text).to_string());
        digest.is_ok_and(|digest| known.values().all(|it| *it != digest))
    };
    let agents = guides(&HOST).into_iter().map(|it| it.path).filter(|path| path.starts_with(HOST.agents));
    let new: Vec<_> = agents.filter(is_new).collect();
    if let Some(file) = switched_off("/experimental/enableAgents") {
        let detail = format!("{} turns subagents off, so a review cannot be delegated", file.display());
        checks.push(State::Note.of("switches", detail));
    } else if !new.is_empty() {
        let detail = format!("Gemini CLI skips these as new or changed: {}", new.join(", "));
        checks.push(
            State::Missing.of("agents", detail).then("start gemini here, and enable them when it asks"),
        );
    }
    Ok(checks)
}

/// Of the rules that cover a folder, the one with the longest path decides.
fn is_trusted(root: &Path, rules: &Value) -> bool {
    let covers = |(path, level): &(&String, &Value)| {
        let folder = if *level == "TRUST_PARENT" { Path::new(path).parent() } else { Some(Path::new(path)) };
        folder.and_then(|it| dunce::canonicalize(it).ok()).is_some_and(|it| root.starts_with(it))
    };
    let rule = rules.as_object().into_iter().flatten().filter(covers).max_by_key(|(path, _)| path.len());
    rule.is_some_and(|(_, level)| level == "TRUST_FOLDER" || level == "TRUST_PARENT")
}
