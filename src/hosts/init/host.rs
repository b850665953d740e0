//! Puts the hooks, the MCP server and the guides into a host's settings, and takes them out.

use anyhow::{Context as _, Result};
use serde_json::{Value, json};

use super::guides::guides;
use super::plan::{Plan, read};
use super::stamped;
use crate::base::Source;
use crate::hosts::Host;
use crate::hosts::copilot::IGNORE_FAILURE;
use crate::hosts::settings::{Json, toml};

const SERVER: &str = "assize";

/// One entry in a host's settings that runs our hook.
#[derive(Debug)]
pub struct Registered {
    pub event: String,
    pub matcher: Option<String>,
    /// Its place in the event's list and then, if the host has groups, in its group.
    pub indexes: Vec<usize>,
    pub handler: Value,
}

impl Registered {
    pub fn is(&self, &(event, matcher): &(&str, Option<&str>)) -> bool {
        self.event == event && self.matcher.as_deref() == matcher
    }
}

/// The entries that run our hook, by whatever path, in the order of the file.
pub fn registered(settings: &Value, host: &'static Host) -> Vec<Registered> {
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default().into_iter().enumerate();
    let mut found = Vec::new();
    for (event, entries) in settings["hooks"].as_object().into_iter().flatten() {
        for (outer, entry) in items(entries) {
            let matcher = entry["matcher"].as_str().filter(|it| !matches!(*it, "" | "*")).map(str::to_owned);
            let handlers = match host.groups_hooks {
                false => vec![(vec![outer], entry)],
                true => {
                    items(&entry["hooks"]).map(|(inner, handler)| (vec![outer, inner], handler)).collect()
                }
            };
            let ours = handlers.into_iter().filter(|(_, it)| runs(it, &format!("hook --host {}", host.name)));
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
    let Some(program) = line.trim().trim_end_matches(IGNORE_FAILURE).strip_suffix(arguments) else {
        return false;
    };
    let name = program.trim_end().trim_matches(['"', '\'']).rsplit(['/', '\\']).next();
    matches!(name, Some("assize" | "assize.exe")) && !program.contains([';', '&', '|'])
}

fn has_toml_servers(host: &Host) -> bool {
    host.mcp.ends_with(".toml")
}

/// The host's entry for our MCP server, or null.
pub fn server(host: &Host, file: Option<Source>) -> Result<Value> {
    Ok(match file {
        Some(file) if has_toml_servers(host) => toml::parse(&file)?["mcp_servers"][SERVER].clone(),
        file => Json::new(file)?.value()["mcpServers"][SERVER].clone(),
    })
}

fn hook_entry(host: &Host, matcher: Option<&str>) -> Value {
    let handler = (host.handler)(host.hook_command());
    match (host.groups_hooks, matcher) {
        (true, Some(matcher)) => json!({ "matcher": matcher, "hooks": [handler] }),
        (true, None) => json!({ "hooks": [handler] }),
        (false, _) => handler,
    }
}

pub(super) fn install(plan: &mut Plan, host: &'static Host) -> Result<()> {
    edit(plan, host.hooks, |old| {
        let settings = Json::new(old)?;
        if let Some(version) = host.hooks_version.filter(|_| settings.value()["version"].is_null()) {
            settings.add(&["version"], json!(version))?;
        }
        rewire(&settings, host, host.events)?;
        settings.source().map(Some)
    })?;
    edit(plan, host.mcp, |old| {
        if !server(host, old.clone())?.is_null() {
            return Ok(old);
        }
        if has_toml_servers(host) {
            let file = old.map_or_else(|| Source::decode(Vec::new()), Ok)?;
            return toml::add(&file, "mcp_servers", SERVER, &(host.server_entry)()).map(Some);
        }
        let settings = Json::new(old)?;
        settings.add(&["mcpServers", SERVER], (host.server_entry)())?;
        settings.source().map(Some)
    })?;
    guides(host).iter().try_for_each(|guide| stamped::install(plan, &guide.path, &guide.text))?;
    plan.advise(host.approval);
    Ok(())
}

/// The server stays in a file that one of the hosts in `staying` reads too.
pub(super) fn undo(plan: &mut Plan, host: &'static Host, staying: &[&Host]) -> Result<()> {
    // A file that does not name us is not ours to parse, or to complain about.
    let ours =
        |plan: &Plan, path| read(&plan.locate(path).ok()?).ok()?.filter(|it| it.text().contains(SERVER));
    let unless_empty = |source: Source| {
        let rest: String = source.text().split_whitespace().collect();
        (!["", "{}", r#"{"version":1}"#].contains(&&*rest)).then_some(source)
    };
    if ours(plan, host.hooks).is_some() {
        edit(plan, host.hooks, |old| {
            let settings = Json::new(old)?;
            rewire(&settings, host, &[])?;
            settings.source().map(unless_empty)
        })?;
    }
    if let Some(file) = ours(plan, host.mcp).filter(|_| staying.iter().all(|other| other.mcp != host.mcp)) {
        match server(host, Some(file.clone())).with_context(|| unusable(host.mcp))? {
            Value::Null => {}
            entry if entry != (host.server_entry)() => {
                plan.keep(host.mcp, "its assize entry has been edited. Remove that yourself")
            }
            _ if has_toml_servers(host) => {
                edit(plan, host.mcp, |_| toml::remove(&file, "mcp_servers", SERVER).map(unless_empty))?
            }
            _ => edit(plan, host.mcp, |old| {
                let settings = Json::new(old)?;
                settings.remove(&["mcpServers", SERVER]);
                settings.source().map(unless_empty)
            })?,
        }
    }
    guides(host).iter().try_for_each(|guide| stamped::undo(plan, &guide.path))
}

/// Leaves exactly one entry of ours for each event. New ones go last, since Codex trusts a hook by its place.
fn rewire(settings: &Json, host: &'static Host, wanted: &[(&str, Option<&str>)]) -> Result<()> {
    let mut missing = wanted.to_vec();
    let mut surplus = registered(&settings.value(), host);
    surplus.retain(|entry| missing.iter().position(|it| entry.is(it)).map(|at| missing.remove(at)).is_none());
    for (event, matcher) in missing {
        settings.push(&["hooks", event], hook_entry(host, matcher))?;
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
    // One file may hold both hooks and servers, or serve two hosts.
    let planned = plan.take_back(&file)?.unwrap_or_else(|| old.clone());
    match change(planned).with_context(|| unusable(path))? {
        Some(new) => plan.write(&file, old.as_ref(), &new),
        None => plan.remove(&file),
    }
    Ok(())
}

fn unusable(path: &str) -> String {
    format!("nothing was changed; mend {path} and run this again")
}
