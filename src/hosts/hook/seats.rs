//! Who may sit as a reviewer, where the host says who is calling.

use std::collections::BTreeSet;
use std::path::Path;

use super::action::Action;
use super::call::{Call, Caller};
use super::conversation::Conversation;
use crate::base::one_line;
use crate::engine::delegation;

const HAND_IT_OUT: &str =
    "Start a separate subagent for each seat, and give it only its prompt from `assize seat list`.";
/// The options of `seat take` and `seat submit` that have a value.
const VALUED_OPTIONS: [&str; 4] = ["--name", "--model", "--page", "--format"];

/// The tickets that a call takes or answers.
pub fn tickets(call: &Call) -> BTreeSet<&str> {
    call.actions.iter().filter_map(ticket).collect()
}

fn ticket(action: &Action) -> Option<&str> {
    let Action::Assize { args, .. } = action else { return None };
    let [seat, action, rest @ ..] = args.as_slice() else { return None };
    if seat != "seat" || !matches!(action.as_str(), "take" | "submit") {
        return None;
    }
    let (mut rest, mut operands) = (rest.iter(), Vec::new());
    while let Some(word) = rest.next() {
        if VALUED_OPTIONS.contains(&word.as_str()) {
            rest.next();
        } else if !word.starts_with('-') {
            operands.push(word.as_str());
        }
    }
    match (action.as_str(), operands.as_slice()) {
        (_, [ticket]) | ("submit", [ticket, _]) => Some(ticket),
        // A loop or `xargs` supplies it.
        _ => Some("$"),
    }
}

/// Why the caller may not have these tickets. If it may, the desk learns who it is.
pub fn admit(
    root: &Path,
    call: &Call,
    tickets: &BTreeSet<&str>,
    conversation: &mut Conversation,
) -> Option<String> {
    let agent = match &call.caller {
        Caller::Main => return Some(format!("The main agent holds no seat. {HAND_IT_OUT}")),
        _ if tickets.len() > 1 => return Some(format!("One reviewer holds one seat. {HAND_IT_OUT}")),
        Caller::Unknown => return None,
        Caller::Subagent(agent) => agent,
    };
    if conversation.insiders.contains(agent) {
        return Some(format!("Whoever wrote an ADR or started its review holds no seat. {HAND_IT_OUT}"));
    }
    let ticket = tickets.first()?;
    if ticket.contains(['$', '{']) {
        return Some("Write your own ticket out in the command, so that it can be checked.".into());
    }
    // The command itself says what is wrong with a ticket that cannot be used.
    if !delegation::is_open(root, ticket) {
        return None;
    }
    // Claude Code marks a long context as in `NAME[1m]`.
    let model = call.field("model").and_then(|model| model.split('[').next());
    match delegation::witness(root, ticket, agent, model) {
        Ok(()) => {
            conversation.reviewers.insert(agent.clone());
            None
        }
        Err(refusal) => Some(one_line(&format!("You cannot have this seat: {refusal:#}."))),
    }
}
