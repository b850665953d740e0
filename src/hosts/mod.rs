//! The coding agents that Assize works inside. One file a host says all that sets it apart.

mod claude;
mod codex;
mod copilot;
mod cursor;
pub mod doctor;
mod gemini;
pub mod hook;
pub mod init;
mod settings;
mod terminal;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde_json::Value;

use self::doctor::Check;
use self::hook::Reply;
use self::init::guides::Subagent;
use crate::base::Repo;

pub const ALL: [&Host; 5] = [&claude::HOST, &codex::HOST, &copilot::HOST, &cursor::HOST, &gemini::HOST];

const HOOK_TIMEOUT_SECONDS: u32 = 30;

#[derive(Debug)]
pub struct Host {
    /// As `--host` takes it.
    pub name: &'static str,
    pub title: &'static str,

    /// Its files of hooks and of MCP servers, and its folders of skills and of subagents' definitions.
    hooks: &'static str,
    mcp: &'static str,
    skills: &'static str,
    agents: &'static str,
    /// The files, in a repository or the home folder, that can turn its hooks off.
    guarded: &'static [&'static str],
    /// What the user still has to do in it after `init`.
    approval: &'static str,
    /// Each event for which it must run the hook, with a pattern for the tools if not for all. The first comes before a tool.
    events: &'static [(&'static str, Option<&'static str>)],
    /// The `version` that its file of hooks must state.
    hooks_version: Option<u8>,
    /// Whether an entry there lists its commands under `hooks`, or is one.
    groups_hooks: bool,
    /// What runs a command as a hook.
    handler: fn(String) -> Value,
    server_entry: fn() -> Value,
    /// The ending and the text of a subagent's definition.
    subagent: fn(&Subagent) -> (&'static str, String),
    /// The first of the models for tiles that it offers, if any.
    tile_model: Option<&'static str>,

    /// Whether an event is its own, though it came through another host's settings.
    is_sender: fn(&Value) -> bool,
    /// Claude Code's name for one of its tools.
    usual_tool: fn(&str) -> String,
    /// Whether its events say which subagent is calling.
    names_subagents: bool,
    /// Whether a hook can tell the agent something before a tool runs, without refusing it.
    listens_before_tools: bool,
    /// Whether it puts its project's folder in `CLAUDE_PROJECT_DIR`.
    sets_project_variable: bool,
    /// The answer to an event of this name. A pass never says "allow", which would skip the host's question to the user.
    reply: fn(&Reply, &str) -> Option<Value>,
    /// Added to the instructions for an ADR that awaits review.
    advice: &'static str,

    /// Its name for the tool that runs a command.
    shell_tool: &'static str,
    /// Whether it is known to ignore a file that is not plain JSON, and whether a byte-order mark is fine all the same.
    needs_plain_json: bool,
    takes_byte_order_mark: bool,
    /// Whether its own settings let the hooks run.
    checks: fn(&Repo) -> Result<Vec<Check>>,
}

impl PartialEq for Host {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Host {
    fn hook_command(&self) -> String {
        format!("assize hook --host {}", self.name)
    }
}

/// Reads `--host`.
pub fn parser() -> impl TypedValueParser<Value = &'static Host> {
    let names = ALL.map(|host| PossibleValue::new(host.name).help(host.title));
    PossibleValuesParser::new(names)
        .try_map(|name| ALL.into_iter().find(|it| it.name == name).ok_or("no such host"))
}
