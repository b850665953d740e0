//! What each coding agent needs in a repository, and where.

use anyhow::{Context as _, Result};
use serde_json::{Value, json};

use super::guides::guides;
use super::json::Json;
use super::plan::{Plan, read};
use super::{stamped, toml_text};
use crate::adr::Source;
use crate::hosts::Host;
use crate::hosts::hook::{Wiring, wiring};

const SERVER: &str = "assize";
const HOOK_TIMEOUT_SECONDS: u32 = 30;

pub struct Layout {
    /// As `--host` takes it.
    pub flag: &'static str,
    pub hooks: &'static str,
    pub mcp: &'static str,
    /// The folders of skills and of subagents' definitions.
    pub skills: &'static str,
    pub agents: &'static str,
    /// What the user still has to do in the host.
    approval: &'static str,
}

pub fn layout(host: Host) -> Layout {
    match host {
        Host::Claude => Layout {
            flag: "claude",
            hooks: ".claude/settings.json",
            mcp: ".mcp.json",
            skills: ".claude/skills",
            agents: ".claude/agents",
            approval: "Restart Claude Code here, trust the folder and approve the assize MCP server.",
        },
        Host::Codex => Layout {
            flag: "codex",
            hooks: ".codex/hooks.json",
            mcp: ".codex/config.toml",
            skills: ".agents/skills",
            agents: ".codex/agents",
            approval: "Restart Codex here, trust the folder, and trust the new hooks in /hooks. It skips them until then.",
        },
        Host::Cursor => Layout {
            flag: "cursor",
            hooks: ".cursor/hooks.json",
            mcp: ".cursor/mcp.json",
            skills: ".cursor/skills",
            agents: ".cursor/agents",
            approval: "Open this folder in Cursor, trust it, and turn on the assize MCP server.",
        },
    }
}

/// One entry in a host's settings that runs our hook.
#[derive(Debug)]
pub struct Registered {
    pub event: String,
    pub matcher: Option<String>,
    /// Its place in the event's list and then, except for Cursor, in its group.
    pub indexes: Vec<usize>,
    pub handler: Value,
}

impl Registered {
    pub fn is(&self, wiring: &Wiring) -> bool {
        self.event == wiring.event && self.matcher.as_deref() == wiring.matcher
    }
}

/// The entries that run our hook, by whatever path, in the order of the file.
pub fn registered(settings: &Value, host: Host) -> Vec<Registered> {
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default().into_iter().enumerate();
    let mut found = Vec::new();
    for (event, entries) in settings["hooks"].as_object().into_iter().flatten() {
        for (outer, entry) in items(entries) {
            let matcher = entry["matcher"].as_str().filter(|it| !matches!(*it, "" | "*")).map(str::to_owned);
            let handlers = match host {
                Host::Cursor => vec![(vec![outer], entry)],
                _ => items(&entry["hooks"]).map(|(inner, handler)| (vec![outer, inner], handler)).collect(),
            };
            let ours = handlers
                .into_iter()
                .filter(|(_, it)| runs(it, &format!("hook --host {}", layout(host).flag)));
            found.extend(ours.map(|(indexes, handler)| Registered {
                event: event.clone(),
                matcher: matcher.clone(),
                indexes,
                handler,
            }));
        }
    }
    found
}

/// Whether an entry's `command` and `args` are Assize with these arguments, and nothing besides.
fn runs(entry: &Value, arguments: &str) -> bool {
    let words = [&entry["command"]].into_iter().chain(entry["args"].as_array().into_iter().flatten());
    let line = words.filter_map(Value::as_str).collect::<Vec<_>>().join(" ").replace("--host=", "--host ");
    let Some(program) = line.trim().strip_suffix(arguments) else { return false };
    let name = program.trim_end().trim_matches(['"', '\'']).rsplit(['/', '\\']).next();
    matches!(name, Some("assize" | "assize.exe")) && !program.contains([';', '&', '|'])
}

/// The host's entry for our MCP server, or null.
pub fn server(host: Host, file: Option<Source>) -> Result<Value> {
    Ok(match (host, file) {
        (_, None) => Value::Null,
        (Host::Codex, Some(file)) => json!(toml_text::parse(&file)?)["mcp_servers"][SERVER].clone(),
        (_, file) => Json::new(file)?.value()["mcpServers"][SERVER].clone(),
    })
}

pub fn server_entry(host: Host) -> Value {
    match host {
        Host::Codex => json!({ "command": "assize", "args": ["mcp"] }),
        Host::Claude => json!({ "type": "stdio", "command": "assize", "args": ["mcp"] }),
        // Cursor does not say in which folder it starts a server.
        Host::Cursor => {
            json!({ "type": "stdio", "command": "assize", "args": ["mcp", "${workspaceFolder}"] })
        }
    }
}

fn hook_entry(host: Host, wiring: &Wiring) -> Value {
    let command = format!("assize hook --host {}", layout(host).flag);
    let mut entry = wiring.matcher.map_or(json!({}), |matcher| json!({ "matcher": matcher }));
    if host == Host::Cursor {
        entry["command"] = command.into();
        entry["timeout"] = HOOK_TIMEOUT_SECONDS.into();
    } else {
        entry["hooks"] = json!([{ "type": "command", "command": command, "timeout": HOOK_TIMEOUT_SECONDS }]);
    }
    entry
}

pub(super) fn install(plan: &mut Plan, host: Host) -> Result<()> {
    let layout = layout(host);
    edit(plan, layout.hooks, |old| {
        let settings = Json::new(old)?;
        if host == Host::Cursor && settings.value()["version"].is_null() {
            settings.add(&["version"], json!(1))?;
        }
        rewire(&settings, host, &wiring(host))?;
        settings.source().map(Some)
    })?;
    edit(plan, layout.mcp, |old| {
        if !server(host, old.clone())?.is_null() {
            return Ok(old);
        }
        if host == Host::Codex {
            let file = old.map_or_else(|| Source::decode(Vec::new()), Ok)?;
            let entry = toml::Value::try_from(server_entry(host))?;
            return toml_text::add(&file, "mcp_servers", SERVER, &entry).map(Some);
        }
        let settings = Json::new(old)?;
        settings.add(&["mcpServers", SERVER], server_entry(host))?;
        settings.source().map(Some)
    })?;
    guides(host).iter().try_for_each(|guide| stamped::install(plan, &guide.path, &guide.text))?;
    plan.advise(layout.approval);
    Ok(())
}

pub(super) fn undo(plan: &mut Plan, host: Host) -> Result<()> {
    let layout = layout(host);
    // A file that does not name us is not ours to parse, or to complain about.
    let ours =
        |plan: &Plan, path| read(&plan.locate(path).ok()?).ok()?.filter(|it| it.text().contains(SERVER));
    let unless_empty = |settings: Json| {
        let source = settings.source()?;
        let rest: String = source.text().split_whitespace().collect();
        anyhow::Ok((rest != "{}" && rest != r#"{"version":1}"#).then_some(source))
    };
    if ours(plan, layout.hooks).is_some() {
        edit(plan, layout.hooks, |old| {
            let settings = Json::new(old)?;
            rewire(&settings, host, &[])?;
            unless_empty(settings)
        })?;
    }
    if let Some(file) = ours(plan, layout.mcp) {
        let entry = server(host, Some(file.clone())).with_context(|| unusable(layout.mcp))?;
        let without = match host {
            _ if entry != server_entry(host) => None,
            Host::Codex => toml_text::remove(&file, "mcp_servers", SERVER, &toml::Value::try_from(&entry)?)
                .map(|rest| Some(rest).filter(|rest| !rest.text().is_empty())),
            _ => {
                let settings = Json::new(Some(file))?;
                settings.remove(&["mcpServers", SERVER]);
                Some(unless_empty(settings)?)
            }
        };
        match without {
            Some(without) => edit(plan, layout.mcp, |_| Ok(without))?,
            None if entry.is_null() => {}
            None => plan.keep(layout.mcp, "its assize entry has been edited. Remove that yourself"),
        }
    }
    guides(host).iter().try_for_each(|guide| stamped::undo(plan, &guide.path))
}

/// Leaves exactly one entry of ours for each wiring. New ones go last, since Codex trusts a hook by its place.
fn rewire(settings: &Json, host: Host, wanted: &[Wiring]) -> Result<()> {
    let mut missing = wanted.to_vec();
    let mut surplus = registered(&settings.value(), host);
    surplus.retain(|entry| missing.iter().position(|it| entry.is(it)).map(|at| missing.remove(at)).is_none());
    for wiring in &missing {
        settings.push(&["hooks", wiring.event], hook_entry(host, wiring))?;
    }
    for entry in surplus.iter().rev() {
        let indexes: Vec<_> = entry.indexes.iter().map(usize::to_string).collect();
        let mut path = vec!["hooks", entry.event.as_str()];
        path.extend(indexes.first().map(String::as_str));
        if let ([group, _], [_, inner]) = (entry.indexes.as_slice(), indexes.as_slice())
            && settings.value()["hooks"][&entry.event][group]["hooks"].get(1).is_some()
        {
            path.extend(["hooks", inner]);
        }
        settings.remove(&path);
    }
    Ok(())
}

/// Plans what `change` makes of a file. `None` is no file.
fn edit(
    plan: &mut Plan,
    path: &str,
    change: impl FnOnce(Option<Source>) -> Result<Option<Source>>,
) -> Result<()> {
    let file = plan.locate(path)?;
    let old = read(&file)?;
    match change(old.clone()).with_context(|| unusable(path))? {
        Some(new) => plan.write(&file, old.as_ref(), &new),
        None => plan.remove(&file),
    }
    Ok(())
}

fn unusable(path: &str) -> String {
    format!("nothing was changed; mend {path} and run this again")
}
