//! What Assize answers when a coding agent's host calls its hooks.
//!
//! A hook runs around nearly every tool call. Until an ADR changes, it reads file metadata and little else.

mod action;
mod call;
mod conversation;
mod guard;
mod handler;
mod inventory;
mod layout;
mod packs;
mod paths;
mod pending;
mod reminder;
mod seats;
mod shell;
mod store;
mod watchlist;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use self::call::{Call, Event};
use self::handler::Handler;
use super::Host;

/// Limit: Other repositories that one tool call reaches. The rest are not watched.
const MAX_REPOSITORIES: usize = 8;

/// The hook's decision.
#[derive(Debug, PartialEq, Eq)]
pub enum Reply {
    Pass,
    /// The tool must not run.
    Deny(String),
    /// Something that the agent must know. The tool runs all the same.
    Tell(String),
    /// The turn must go on.
    Hold(String),
    /// The turn may end, and the user should know this.
    Warn(String),
}

/// What to print for the event in `input`.
pub fn answer(host: &'static Host, input: &[u8]) -> Result<String> {
    let call = Call::read(host, input)?;
    let reply = match call.event {
        Event::Other => Reply::Pass,
        _ if call.host != host && has_own_hooks(&call) => Reply::Pass,
        _ => decide(&call)?,
    };
    let document = (call.host.reply)(&reply, call.field("hook_event_name").unwrap_or_default());
    Ok(document.map(|it| format!("{it}\n")).unwrap_or_default())
}

/// A host may run another's hooks as well as its own, and one answer is enough.
fn has_own_hooks(call: &Call) -> bool {
    let mut files =
        call.projects.iter().filter_map(|project| fs::read_to_string(project.join(call.host.hooks)).ok());
    files.any(|hooks| hooks.contains(&format!("hook --host {}", call.host.name)))
}

fn decide(call: &Call) -> Result<Reply> {
    let home = Handler::around(&call.folder, call)?;
    let mut others: Vec<Handler> = Vec::new();
    let elsewhere = home.conversation().elsewhere;
    let mut folders: Vec<PathBuf> = call.actions.iter().filter_map(action::Action::folder).collect();
    folders.extend(call.projects.iter().chain(&elsewhere).cloned());
    folders.extend(std::env::current_dir());
    folders.sort();
    folders.dedup();
    for folder in folders.iter().filter(|folder| **folder != call.folder) {
        let existing = folder.ancestors().find(|it| it.is_dir());
        let Some(other) = existing.and_then(|folder| Handler::around(folder, call).ok()) else { continue };
        let is_new = others.iter().chain([&home]).all(|known| known.root() != other.root());
        if is_new && others.len() < MAX_REPOSITORIES && other.uses_assize() {
            others.push(other);
        }
    }

    // Trouble in one repository, such as a full disk, must not hide a refusal in another.
    let mut replies: Vec<_> = [&home].into_iter().chain(&others).map(Handler::reply).collect();
    if call.event == Event::AfterTool && !others.is_empty() {
        cross_refer(&[&home].into_iter().chain(&others).collect::<Vec<_>>());
    }
    replies.sort_by_key(|reply| match reply {
        Ok(Reply::Deny(_) | Reply::Hold(_)) => 0,
        Ok(Reply::Tell(_) | Reply::Warn(_)) => 1,
        Err(_) => 2,
        Ok(Reply::Pass) => 3,
    });
    replies.into_iter().next().unwrap_or(Ok(Reply::Pass))
}

/// So that each ADR is found at the end of the turn, in whichever of these repositories the agent then is.
fn cross_refer(places: &[&Handler]) {
    for claimed in places.iter().filter(|place| !place.conversation().claims.is_empty()) {
        for other in places.iter().filter(|other| other.root() != claimed.root() && other.is_git()) {
            let _ = other.update(|conversation| conversation.elsewhere.insert(claimed.root().to_owned()));
        }
    }
}
