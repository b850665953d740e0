//! What Assize answers when a coding agent's host calls its hooks.
//!
//! A hook runs around nearly every tool call. Until an ADR changes, it reads file metadata and little else.

mod call;
mod debts;
mod deed;
mod guard;
mod inventory;
mod layout;
mod packs;
mod paths;
mod reply;
mod seats;
mod session;
mod shell;
mod store;
mod watchlist;
mod wiring;
mod workplace;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

pub use layout::Settings;
pub use wiring::{Wiring, wiring};

use self::call::{Call, Event};
use self::reply::Reply;
use self::workplace::Workplace;
use super::Host;

/// Past this many, the other repositories that one call reaches are not looked at.
const MAX_REPOSITORIES: usize = 8;

/// What to print for the event in `input`.
pub fn answer(host: Host, input: &[u8]) -> Result<String> {
    let call = Call::read(host, input)?;
    let reply = match call.event {
        Event::Other => Reply::Pass,
        _ if call.host != host && has_cursor_hooks(&call) => Reply::Pass,
        _ => decide(&call)?,
    };
    Ok(reply.render(&call))
}

/// Cursor runs Claude Code's hooks as well as its own, and one answer is enough.
fn has_cursor_hooks(call: &Call) -> bool {
    call.projects.iter().any(|project| {
        fs::read_to_string(project.join(".cursor/hooks.json"))
            .is_ok_and(|hooks| hooks.contains("hook --host cursor"))
    })
}

fn decide(call: &Call) -> Result<Reply> {
    let home = Workplace::around(&call.folder, call)?;
    let mut others: Vec<Workplace> = Vec::new();
    let elsewhere = home.session().elsewhere;
    let mut folders: Vec<PathBuf> = call.deeds.iter().filter_map(deed::Deed::folder).collect();
    folders.extend(call.projects.iter().chain(&elsewhere).cloned());
    folders.extend(std::env::current_dir());
    folders.sort();
    folders.dedup();
    for folder in folders.iter().filter(|folder| **folder != call.folder) {
        let existing = folder.ancestors().find(|it| it.is_dir());
        let Some(other) = existing.and_then(|folder| Workplace::around(folder, call).ok()) else { continue };
        let is_new = others.iter().chain([&home]).all(|known| known.root() != other.root());
        if is_new && others.len() < MAX_REPOSITORIES && other.uses_assize() {
            others.push(other);
        }
    }

    // Trouble in one repository, such as a full disk, must not hide a refusal in another.
    let mut replies: Vec<_> = [&home].into_iter().chain(&others).map(Workplace::reply).collect();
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
fn cross_refer(places: &[&Workplace]) {
    for claimed in places.iter().filter(|place| !place.session().claims.is_empty()) {
        for other in places.iter().filter(|other| other.root() != claimed.root() && other.is_git()) {
            let _ = other.update(|session| session.elsewhere.insert(claimed.root().to_owned()));
        }
    }
}
