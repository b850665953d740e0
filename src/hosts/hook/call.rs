//! Reads a host's event. Hosts add fields with each release, so whatever is unknown is ignored.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use regex::Regex;
use serde_json::Value;

use super::deed::Deed;
use super::{paths, shell};
use crate::hosts::Host;

const PATH_FIELDS: [&str; 6] = ["file_path", "path", "notebook_path", "target_file", "source", "destination"];
const WRITING_VERBS: [&str; 7] = ["write", "edit", "replace", "create", "delete", "move", "patch"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    BeforeTool,
    AfterTool,
    Stop,
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Caller {
    Main,
    Subagent(String),
    /// The host does not say.
    Unknown,
}

#[derive(Debug)]
pub struct Call {
    /// Whose format this is. Cursor sends its own to Claude Code's hooks.
    pub host: Host,
    pub event: Event,
    pub session: String,
    pub caller: Caller,
    /// Where the agent is working.
    pub folder: PathBuf,
    /// The folders that the host has open.
    pub projects: Vec<PathBuf>,
    pub deeds: Vec<Deed>,
    payload: Value,
}

impl Call {
    pub fn read(host: Host, input: &[u8]) -> Result<Self> {
        let payload = parse(input)?;
        let host = if payload["cursor_version"].is_string() { Host::Cursor } else { host };
        let name = text(&payload, &["hook_event_name"])
            .context("the input has no hook_event_name; `assize hook` is for an agent's host to run")?;
        let event = match name.to_ascii_lowercase().as_str() {
            "pretooluse" => Event::BeforeTool,
            "subagentstart" if host == Host::Cursor => Event::BeforeTool,
            "posttooluse" | "posttoolusefailure" => Event::AfterTool,
            // A turn that the user has cut short stays so.
            "stop" if !matches!(text(&payload, &["status"]), Some("aborted" | "error")) => Event::Stop,
            _ => Event::Other,
        };
        let caller = match text(&payload, &["agent_id"]) {
            Some(agent) => Caller::Subagent(agent.to_owned()),
            None if host == Host::Cursor => Caller::Unknown,
            None => Caller::Main,
        };
        let roots = payload["workspace_roots"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let project = env::var_os("CLAUDE_PROJECT_DIR").filter(|_| host != Host::Codex).map(PathBuf::from);
        let projects: Vec<_> = roots.map(PathBuf::from).chain(project).collect();
        let folder = (text(&payload, &["cwd"]).map(Path::new).into_iter())
            .chain(projects.iter().map(PathBuf::as_path))
            .chain([Path::new(".")])
            .find_map(|folder| dunce::canonicalize(folder).ok())
            .context("the agent's folder no longer exists")?;
        let session = text(&payload, &["conversation_id", "session_id"]).unwrap_or_default().to_owned();
        let mut call = Self { host, event, session, caller, folder, projects, deeds: Vec::new(), payload };
        if matches!(event, Event::BeforeTool | Event::AfterTool) {
            call.deeds = call.read_deeds();
        }
        Ok(call)
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        text(&self.payload, &[name])
    }

    pub fn has_failed(&self) -> bool {
        self.field("hook_event_name").is_some_and(|name| name.ends_with("Failure"))
    }

    /// The same before and after one use of a tool.
    pub fn identity(&self) -> String {
        let id =
            self.field("tool_use_id").map_or_else(|| self.payload["tool_input"].to_string(), str::to_owned);
        format!("{} {:?} {id}", self.session, self.caller)
    }

    /// Whether a task is running whose `field` has these words. The host wakes the agent when that is done.
    pub fn awaits(&self, field: &str, words: &str) -> bool {
        let mut tasks = self.payload["background_tasks"].as_array().into_iter().flatten();
        tasks.any(|task| text(task, &[field]).is_some_and(|text| text.contains(words)))
    }

    fn read_deeds(&self) -> Vec<Deed> {
        let given = &self.payload["tool_input"];
        let decoded =
            given.as_str().and_then(|json| serde_json::from_str(json).ok()).filter(Value::is_object);
        let input = decoded.as_ref().unwrap_or(given);
        let Some(tool) = self.field("tool_name") else {
            return self
                .field("subagent_type")
                .map(|name| Deed::Start(name.to_owned()))
                .into_iter()
                .collect();
        };
        let folder = match text(input, &["working_directory", "workdir", "cwd"]) {
            Some(named) => paths::from(&self.folder, named),
            None => self.folder.clone(),
        };
        let named = PATH_FIELDS.iter().filter_map(|field| text(input, &[field]));
        let named = named.map(|path| paths::from(&folder, path));
        let script =
            text(input, &["command", "cmd", "input", "patch"]).or(input.as_str()).unwrap_or_default();
        match tool {
            "Bash" | "Shell" | "Monitor" => shell::deeds(script, &folder),
            "PowerShell" => shell::deeds(&script.replace('\\', "/"), &folder),
            "apply_patch" | "ApplyPatch" => Deed::of_patch(script, &folder),
            "Edit" | "MultiEdit" | "Write" | "NotebookEdit" | "StrReplace" => {
                named.map(Deed::Write).collect()
            }
            "Delete" => named.map(Deed::Remove).collect(),
            "Read" | "Grep" | "view_image" => named.map(Deed::Read).collect(),
            _ if matches!(tool, "Agent" | "Task" | "Skill") || tool.ends_with("spawn_agent") => {
                let names = ["subagent_type", "agent_type", "task_name", "skill"].into_iter();
                let started = names.filter_map(|field| Some(Deed::Start(text(input, &[field])?.to_owned())));
                // Cursor does not tie a subagent's calls to the conversation that started it.
                started.chain((self.host == Host::Cursor).then_some(Deed::Run(folder))).collect()
            }
            _ => match tool.strip_prefix("mcp__").or_else(|| tool.strip_prefix("MCP:")) {
                Some(name) => mcp_deeds(name, input, named.collect(), folder),
                None => Vec::new(),
            },
        }
    }
}

/// `name` is `SERVER__TOOL`, or in Cursor the tool alone.
fn mcp_deeds(name: &str, input: &Value, named: Vec<PathBuf>, folder: PathBuf) -> Vec<Deed> {
    let (server, tool) = name.rsplit_once("__").unwrap_or(("", name));
    let is_ours = server.contains("assize");
    if let Some(action) = tool.strip_prefix("seat_").filter(|_| is_ours || input["ticket"].is_string()) {
        let args = ["seat", action].into_iter().chain(text(input, &["ticket"]));
        return vec![Deed::Assize { folder, args: args.map(str::to_owned).collect() }];
    }
    if is_ours {
        return vec![Deed::Assize { folder, args: vec![tool.to_owned()] }];
    }
    if tool == "git_commit" {
        let folder = text(input, &["repo_path"]).map(|path| paths::from(&folder, path)).unwrap_or(folder);
        return vec![Deed::Git { folder, subcommand: "commit".into() }];
    }
    // A path given to a forge's tools is not on this disk.
    let is_local = input.get("owner").is_none();
    let writes = is_local && WRITING_VERBS.iter().any(|verb| tool.contains(verb));
    named.into_iter().map(if writes { Deed::Write } else { Deed::Read }).chain([Deed::Run(folder)]).collect()
}

fn parse(input: &[u8]) -> Result<Value> {
    let json = String::from_utf8_lossy(input);
    let json = json.trim_start_matches('\u{feff}');
    serde_json::from_str(json)
        .or_else(|_| {
            // JavaScript writes half of a surrogate pair where it has cut a string.
            let escapes = Regex::new(r"(\\\\)|\\u[dD][89a-fA-F][0-9a-fA-F]{2}")?;
            anyhow::Ok(serde_json::from_str(&escapes.replace_all(json, "$1"))?)
        })
        .context("the input is not JSON; `assize hook` is for an agent's host to run")
}

/// The first of these fields that holds any text.
fn text<'a>(object: &'a Value, fields: &[&str]) -> Option<&'a str> {
    fields.iter().find_map(|field| object[field].as_str().filter(|text| !text.is_empty()))
}
