//! Codex.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde_json::{Value, json};

use super::Host;
use super::doctor::host::{self, main_tree};
use super::doctor::{Check, State};
use super::init::guides::Subagent;
use super::init::host::{Registered, registered};
use super::init::read;
use super::settings::toml;
use crate::base::{Digest, Repo};

pub const HOST: Host = Host {
    name: "codex",
    title: "Codex",
    hooks: ".codex/hooks.json",
    mcp: ".codex/config.toml",
    skills: ".agents/skills",
    agents: ".codex/agents",
    guarded: &[".codex/hooks.json", ".codex/config.toml"],
    approval: "Restart Codex here, trust the folder, and trust the new hooks in /hooks. It skips them until then.",
    events: &[("PreToolUse", None), ("PostToolUse", None), ("Stop", None)],
    server_entry: || json!({ "command": "assize", "args": ["mcp"] }),
    subagent,
    tile_model: Some("gpt-5.6-luna"),
    sets_project_variable: false,
    // Its sandbox keeps commands from writing to `.agents`, where the record goes.
    advice: "\nIf the sandbox stops `assize` from writing, use the tools of the assize MCP server.",
    takes_byte_order_mark: false,
    checks,
    ..super::claude::HOST
};

fn subagent(Subagent { id, description, model, body }: &Subagent) -> (&'static str, String) {
    let model = model.map(|model| format!("model = \"{model}\"\n")).unwrap_or_default();
    let head = format!("name = \"{id}\"\ndescription = \"{description}\"\n{model}");
    ("toml", format!("{head}developer_instructions = '''\n{body}'''\n"))
}

const DEFAULT_TIMEOUT_SECONDS: u64 = 600;

/// It runs a project's hook only if hooks are on, the project is trusted, and so is that exact hook.
fn checks(repo: &Repo) -> Result<Vec<Check>> {
    let named = env::var_os("CODEX_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    let home = named.or_else(|| Some(env::home_dir()?.join(".codex"))).context("there is no home folder")?;
    let (user_file, project_file) = (home.join("config.toml"), repo.root().join(HOST.mcp));
    let (user, project) = (settings(&user_file)?, settings(&project_file)?);

    let switched_off = |paths: &[&str]| {
        let mut layers = [(&project, &project_file), (&user, &user_file)].into_iter();
        let switch = |settings: &Value| paths.iter().find_map(|path| settings.pointer(path)?.as_bool());
        let (is_on, file) = layers.find_map(|(settings, file)| Some((switch(settings)?, file)))?;
        (!is_on).then(|| file.display().to_string())
    };
    let mut checks = vec![match switched_off(&["/features/hooks", "/features/codex_hooks"]) {
        Some(file) => {
            State::Broken.of("switches", format!("{file} turns hooks off")).then("set features.hooks = true")
        }
        None => {
            State::Ok.of("switches", "none turns hooks off. An organisation's requirements were not read")
        }
    }];
    if let Some(file) = switched_off(&["/agents/enabled", "/features/multi_agent"]) {
        checks.push(
            State::Note
                .of("switches", format!("{file} turns subagents off, so a review cannot be delegated")),
        );
    }

    let main = main_tree(repo);
    let level = |folder: &Path| user["projects"][&*folder.to_string_lossy()]["trust_level"].as_str();
    if level(repo.root()).or(level(&main)) != Some("trusted") {
        let detail = "you have not trusted this folder, so Codex ignores .codex/";
        checks.push(State::Missing.of("trust", detail).then("start codex here, and accept its question"));
        return Ok(checks);
    }

    // In a linked worktree, Codex takes the main one's hooks.
    let file = main.join(HOST.hooks);
    let entries = host::read_json(&file).map(|it| registered(&it.value(), &HOST)).unwrap_or_default();
    let is_skipped = |entry: &&Registered| {
        let state = &user["hooks"]["state"][key(&file, entry)];
        state["enabled"] == false || state["trusted_hash"] != hash(entry)
    };
    let skipped: Vec<_> = entries.iter().filter(is_skipped).map(|entry| entry.event.as_str()).collect();
    checks.push(if entries.is_empty() {
        State::Missing.of("trust", format!("Codex reads {}, which has no hook of ours", file.display()))
    } else if skipped.is_empty() {
        State::Ok.of("trust", "you have trusted this folder and each hook")
    } else {
        let detail = format!("Codex skips these hooks as new, changed or turned off: {}", skipped.join(", "));
        State::Missing.of("trust", detail).then("/hooks in Codex")
    });
    Ok(checks)
}

fn settings(file: &Path) -> Result<Value> {
    let table = read(file)?.map(|source| toml::parse(&source)).transpose();
    Ok(table.with_context(|| format!("{} is not valid", file.display()))?.unwrap_or_default())
}

fn event_name(entry: &Registered) -> String {
    let words = entry
        .event
        .chars()
        .flat_map(|c| [c.is_ascii_uppercase().then_some('_'), Some(c.to_ascii_lowercase())]);
    words.flatten().skip_while(|c| *c == '_').collect()
}

fn key(file: &Path, entry: &Registered) -> String {
    let place: String = entry.indexes.iter().map(|index| format!(":{index}")).collect();
    format!("{}:{}{place}", file.display(), event_name(entry))
}

/// Codex's name for a hook's definition: a digest of it as compact JSON, with defaults filled in and keys sorted.
fn hash(entry: &Registered) -> String {
    let mut handler = json!({ "async": false, "timeout": DEFAULT_TIMEOUT_SECONDS });
    for key in ["async", "command", "statusMessage", "timeout", "type"] {
        if let Some(value) = entry.handler.get(key) {
            handler[key] = value.clone();
        }
    }
    let mut definition = json!({ "event_name": event_name(entry), "hooks": [handler] });
    if let Some(matcher) = &entry.matcher {
        definition["matcher"] = json!(matcher);
    }
    definition.sort_all_objects();
    format!("sha256:{}", Digest::of(definition.to_string()))
}
