//! The events for which a host has to run `assize hook`.

use crate::hosts::Host;

/// One entry of a host's hook settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Wiring {
    pub event: &'static str,
    /// A pattern for the names of the tools that the entry is for. `None` is for every call.
    pub matcher: Option<&'static str>,
}

const CLAUDE_WATCHED: &str = "^(Bash|PowerShell|Monitor|Edit|MultiEdit|Write|NotebookEdit|mcp__.*)$";
const CLAUDE_GUARDED: &str =
    "^(Bash|PowerShell|Monitor|Edit|MultiEdit|Write|NotebookEdit|Read|Grep|Agent|Task|Skill|mcp__.*)$";

/// The entries that each run `assize hook --host HOST`.
pub fn wiring(host: Host) -> Vec<Wiring> {
    let on = |event, matcher| Wiring { event, matcher };
    match host {
        Host::Claude => vec![
            on("PreToolUse", Some(CLAUDE_GUARDED)),
            on("PostToolUse", Some(CLAUDE_WATCHED)),
            // A command that writes an ADR and then fails has still written it.
            on("PostToolUseFailure", Some(CLAUDE_WATCHED)),
            on("Stop", None),
        ],
        Host::Codex => vec![on("PreToolUse", None), on("PostToolUse", None), on("Stop", None)],
        Host::Cursor => ["preToolUse", "postToolUse", "postToolUseFailure", "subagentStart", "stop"]
            .map(|event| on(event, None))
            .into(),
    }
}
