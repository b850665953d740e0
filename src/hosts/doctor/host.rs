//! Whether a host has Assize's hooks, server, skill and reviewer, and would use them.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::trial::Program;
use super::{Check, State};
use crate::base::{Repo, Source};
use crate::hosts::Host;
use crate::hosts::init::guides::{Guide, guides};
use crate::hosts::init::host::{registered, server};
use crate::hosts::init::read;
use crate::hosts::init::stamped::{Author, author};
use crate::hosts::settings::Json;

pub fn is_set_up(repo: &Repo, host: &'static Host) -> bool {
    let names_us =
        |path: &str| Source::read(&repo.root().join(path)).is_ok_and(|it| it.text().contains("assize"));
    let mut agents = guides(host).into_iter().filter(|guide| guide.path.starts_with(host.agents));
    names_us(host.hooks) || agents.any(|guide| names_us(&guide.path))
}

pub fn checks(repo: &Repo, host: &'static Host, program: Option<&Program>) -> Vec<Check> {
    let mut checks = Vec::new();
    let mut add = |name, found: Result<Vec<Check>>| {
        checks.extend(found.unwrap_or_else(|it| vec![Check::failed(name, &it)]))
    };
    add("hooks", hooks(repo, host, program));
    add("MCP server", mcp(repo, host, program));
    add("settings", (host.checks)(repo));
    for Guide { name, path, .. } in &guides(host) {
        let name = *name;
        let check = |file: Option<Source>| match file {
            None => State::Missing.of(name, format!("there is no {path}")).then(init(host)),
            Some(file) if author(file.text()) == Author::Other && !file.text().contains("assize") => {
                State::Missing
                    .of(name, format!("{path} does not use Assize"))
                    .then(format!("move it away; {}", init(host)))
            }
            Some(_) => State::Ok.of(name, path),
        };
        add(name, read(&repo.root().join(path)).map(|file| vec![check(file)]));
    }
    checks.into_iter().map(|check| Check { name: format!("{} {}", host.name, check.name), ..check }).collect()
}

fn init(host: &'static Host) -> String {
    format!("assize init --host {}", host.name)
}

pub fn read_json(file: &Path) -> Result<Json> {
    Json::new(read(file)?).with_context(|| format!("{} is not valid", file.display()))
}

/// `off` is the file of settings that turns the hooks off, if one does.
pub fn hooks_switch(off: Option<&Path>, remedy: &str) -> Check {
    match off {
        Some(file) => {
            State::Broken.of("switches", format!("{} turns the hooks off", file.display())).then(remedy)
        }
        None => {
            State::Ok.of("switches", "none turns hooks off. An organisation's managed settings were not read")
        }
    }
}

/// The main working tree, which is `repo` itself unless that is a linked one.
pub fn main_tree(repo: &Repo) -> PathBuf {
    let common = repo.git(["rev-parse", "--git-common-dir"]).unwrap_or_default();
    let common = dunce::canonicalize(repo.root().join(common)).ok();
    let main = common.as_deref().filter(|it| it.ends_with(".git")).and_then(Path::parent);
    main.unwrap_or(repo.root()).to_owned()
}

fn strictness(name: &str, host: &'static Host, path: &str, file: &Json) -> Option<Check> {
    let source = file.source().ok()?;
    let bytes = source.bytes();
    let read =
        bytes.strip_prefix("\u{feff}".as_bytes()).filter(|_| host.takes_byte_order_mark).unwrap_or(bytes);
    let error = serde_json::from_slice::<serde_json::Value>(read).err()?;
    let check = match host.needs_plain_json {
        false => State::Note
            .of(name, format!("{path} is not plain JSON, which {} may refuse: {error}", host.title)),
        true => State::Broken.of(name, format!("{path} is not plain JSON, so the host ignores it: {error}")),
    };
    Some(check.then("save it in UTF-8, without comments, trailing commas or a byte-order mark"))
}

fn hooks(repo: &Repo, host: &'static Host, program: Option<&Program>) -> Result<Vec<Check>> {
    let path = host.hooks;
    let file = read_json(&repo.root().join(path))?;
    let (found, wanted) = (registered(&file.value(), host), host.events);
    let absent: Vec<_> =
        wanted.iter().filter(|it| !found.iter().any(|entry| entry.is(it))).map(|it| it.0).collect();
    let mut checks = vec![if !absent.is_empty() {
        State::Missing
            .of("hooks", format!("{path} has no current entry for {}", absent.join(", ")))
            .then(init(host))
    } else if host.hooks_version.is_some() && file.value()["version"].is_null() {
        State::Broken.of("hooks", format!("{path} has no version")).then(init(host))
    } else if let Some(entry) = found.iter().find(|entry| entry.handler["async"] == true) {
        State::Broken
            .of("hooks", format!("the {} hook is async, so it cannot block", entry.event))
            .then("remove \"async\"")
    } else {
        State::Ok.of("hooks", format!("{path} runs Assize on {} events", wanted.len()))
    }];
    checks.extend(strictness("hooks", host, path, &file));
    if found.iter().filter_map(|entry| entry.handler["command"].as_str()).any(|it| it.contains(['/', '\\'])) {
        checks.push(State::Note.of("hooks", "an entry gives its own path to Assize, which was not tried"));
    }
    checks.extend(program.map(|program| match program.try_hook(host) {
        Ok(()) => State::Ok.of("trial", "the hook allowed a harmless command and refused a waiver"),
        Err(error) => Check::failed("trial", &error.context("the hook does not work")),
    }));
    Ok(checks)
}

fn mcp(repo: &Repo, host: &'static Host, program: Option<&Program>) -> Result<Vec<Check>> {
    const NAME: &str = "MCP server";
    let path = host.mcp;
    let file = repo.root().join(path);
    let entry = server(host, read(&file)?).with_context(|| format!("{path} is not valid"))?;
    let usual = (host.server_entry)();
    let mut checks = vec![match program {
        _ if entry.is_null() => {
            State::Missing.of(NAME, format!("{path} has no entry for it")).then(init(host))
        }
        _ if entry["enabled"] == false => State::Note.of(NAME, format!("{path} turns it off")),
        Some(program) if ["command", "args"].iter().all(|key| entry[key] == usual[key]) => {
            match program.try_server() {
                Ok(()) => State::Ok.of(NAME, format!("{path} names it, and it answers")),
                Err(error) => Check::failed(NAME, &error),
            }
        }
        _ => State::Note.of(NAME, format!("the entry in {path} was not tried")),
    }];
    if path.ends_with(".json") && path != host.hooks {
        checks.extend(strictness(NAME, host, path, &read_json(&file)?));
    }
    Ok(checks)
}
