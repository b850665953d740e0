//! Reads a host's event. Hosts add fields with each release, so whatever is unknown is ignored.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use regex::Regex;
use serde_json::Value;

use super::action::Action;
use super::{paths, shell};
use crate::hosts::Host;

const PATH_FIELDS: [&str; 6] = ["file_path", "path", "notebook_path", "target_file", "source", "destination"];
/// Copilot CLI gives each subagent a session of its own, and names here the one that started it.
const PARENT: &str = "parent_agent_id";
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
    /// Whose format this is, whichever host's settings ran the hook.
    pub host: &'static Host,
    pub event: Event,
    pub conversation: String,
    pub caller: Caller,
    /// Where the agent is working.
    pub folder: PathBuf,
    /// The folders that the host has open.
    pub projects: Vec<PathBuf>,
    pub actions: Vec<Action>,
    payload: Value,
}

impl Call {
    pub fn read(host: &'static Host, input: &[u8]) -> Result<Self> {
        let payload = parse(input)?;
        let host = crate::hosts::ALL.into_iter().find(|it| (it.is_sender)(&payload)).unwrap_or(host);
        let name = text(&payload, &["hook_event_name"])
            .context("the input has no hook_event_name; `assize hook` is for an agent's host to run")?;
        let event = match name.to_ascii_lowercase().as_str() {
            "pretooluse" | "beforetool" => Event::BeforeTool,
            "subagentstart" if !host.names_subagents => Event::BeforeTool,
            "posttooluse" | "posttoolusefailure" | "aftertool" => Event::AfterTool,
            "afteragent" => Event::Stop,
            // The end of a subagent's work is not the end of the turn.
            "stop" if text(&payload, &[PARENT]).is_some() => Event::Other,
            // A turn that the user has cut short stays so.
            "stop" if !matches!(text(&payload, &["status"]), Some("aborted" | "error")) => Event::Stop,
            _ => Event::Other,
        };
        let caller = match text(&payload, &["agent_id"]) {
            Some(agent) => Caller::Subagent(agent.to_owned()),
            None if !host.names_subagents => Caller::Unknown,
            None => Caller::Main,
        };
        let roots = payload["workspace_roots"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let project =
            env::var_os("CLAUDE_PROJECT_DIR").filter(|_| host.sets_project_variable).map(PathBuf::from);
        let projects: Vec<_> = roots.map(PathBuf::from).chain(project).collect();
        let folder = (text(&payload, &["cwd"]).map(Path::new).into_iter())
            .chain(projects.iter().map(PathBuf::as_path))
            .chain([Path::new(".")])
            .find_map(|folder| dunce::canonicalize(folder).ok())
            .context("the agent's folder no longer exists")?;
        let conversation =
            text(&payload, &["conversation_id", PARENT, "session_id"]).unwrap_or_default().to_owned();
        let mut call =
            Self { host, event, conversation, caller, folder, projects, actions: Vec::new(), payload };
        if matches!(event, Event::BeforeTool | Event::AfterTool) {
            call.actions = call.read_actions();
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
        format!("{} {:?} {id}", self.conversation, self.caller)
    }

    /// Whether a task is running whose `field` has these words. The host wakes the agent when that is done.
    pub fn awaits(&self, field: &str, words: &str) -> bool {
        let mut tasks = self.payload["background_tasks"].as_array().into_iter().flatten();
        tasks.any(|task| text(task, &[field]).is_some_and(|text| text.contains(words)))
    }

    fn read_actions(&self) -> Vec<Action> {
        let given = &self.payload["tool_input"];
        let decoded =
            given.as_str().and_then(|json| serde_json::from_str(json).ok()).filter(Value::is_object);
        let input = decoded.as_ref().unwrap_or(given);
        let Some(tool) = self.field("tool_name") else {
            return self
                .field("subagent_type")
                .map(|name| Action::Start(name.to_owned()))
                .into_iter()
                .collect();
        };
        let tool = &*(self.host.usual_tool)(tool);
        let folder = match text(input, &["working_directory", "workdir", "cwd", "dir_path"]) {
            Some(named) => paths::from(&self.folder, named),
            None => self.folder.clone(),
        };
        let named = PATH_FIELDS.iter().filter_map(|field| text(input, &[field]));
        let listed = input["paths"].as_array().into_iter().flatten().chain([&input["paths"]]);
        let named = named.chain(listed.filter_map(Value::as_str).filter(|_| tool == "Grep"));
        let named = named.map(|path| paths::from(&folder, path));
        let script =
            text(input, &["command", "cmd", "input", "patch"]).or(input.as_str()).unwrap_or_default();
        match tool {
            "Bash" | "Shell" | "Monitor" => shell::actions(script, &folder),
            "PowerShell" => shell::actions(&script.replace('\\', "/"), &folder),
            "apply_patch" | "ApplyPatch" => Action::of_patch(script, &folder),
            "Edit" if input.is_string() => Action::of_patch(script, &folder),
            "Edit" | "MultiEdit" | "Write" | "NotebookEdit" | "StrReplace" => {
                named.map(Action::Write).collect()
            }
            "Delete" => named.map(Action::Remove).collect(),
            "Read" | "Grep" | "view_image" => named.map(Action::Read).collect(),
            _ if matches!(tool, "Agent" | "Task" | "Skill") || tool.ends_with("spawn_agent") => {
                let names = ["subagent_type", "agent_type", "agent_name", "task_name", "skill"].into_iter();
                let names = names.chain((tool == "Skill").then_some("name"));
                let started =
                    names.filter_map(|field| Some(Action::Start(text(input, &[field])?.to_owned())));
                // Some subagents' calls cannot be tied to this conversation.
                let is_lost = !self.host.names_subagents || self.field(PARENT).is_some();
                started.chain(is_lost.then_some(Action::Run(folder))).collect()
            }
            _ => match tool.strip_prefix("mcp__").or_else(|| tool.strip_prefix("MCP:")) {
                Some(name) => mcp_actions(name, input, named.collect(), folder),
                None => Vec::new(),
            },
        }
    }
}

/// `name` is `SERVER__TOOL`, or in Cursor the tool alone.
fn mcp_actions(name: &str, input: &Value, named: Vec<PathBuf>, folder: PathBuf) -> Vec<Action> {
    let (server, tool) = name.rsplit_once("__").unwrap_or(("", name));
    let is_ours = server.contains("assize");
    if let Some(action) = tool.strip_prefix("seat_").filter(|_| is_ours || input["ticket"].is_string()) {
        let args = ["seat", action].into_iter().chain(text(input, &["ticket"]));
        return vec![Action::Assize { folder, args: args.map(str::to_owned).collect() }];
    }
    if is_ours {
        return vec![Action::Assize { folder, args: vec![tool.to_owned()] }];
    }
    if tool.ends_with("git_commit") {
        let folder = text(input, &["repo_path"]).map(|path| paths::from(&folder, path)).unwrap_or(folder);
        return vec![Action::Git { folder, subcommand: "commit".into() }];
    }
    // A path given to a forge's tools is not on this disk.
    let is_local = input.get("owner").is_none();
    let writes = is_local && WRITING_VERBS.iter().any(|verb| tool.contains(verb));
    named
        .into_iter()
        .map(if writes { Action::Write } else { Action::Read })
        .chain([Action::Run(folder)])
        .collect()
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
