//! `assize hook`, given the events that each host sends.

mod blocking;
mod formats;
mod guard;
mod reminders;
mod seats;
mod triggers;

use std::io::Write as _;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::panel::*;
use crate::support::{Project, Run};

const NEW_ADR: &str = "docs/adr/0102-send-overdue-reminders-from-a-queue.md";

/// A history with one accepted ADR, and no draft.
fn settled() -> Project {
    let project = drafted();
    std::fs::remove_file(project.path(ADR)).unwrap();
    project
}

fn send(mut command: Command, input: &[u8]) -> Run {
    let mut hook =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // It stops reading an event that is past its limit.
    let _ = hook.stdin.take().unwrap().write_all(input);
    hook.wait_with_output().unwrap().into()
}

/// An agent in one of the hosts. Its answers are the hook's words, or nothing if it had none.
struct Agent<'a> {
    project: &'a Project,
    host: &'static str,
    /// The fields that each of its events has.
    common: Value,
}

impl<'a> Agent<'a> {
    fn of(project: &'a Project) -> Self {
        Self { project, host: "claude", common: json!({ "session_id": "one", "cwd": project.path("") }) }
    }

    fn with(&self, field: &str, value: impl Into<Value>) -> Self {
        let mut common = self.common.clone();
        common[field] = value.into();
        Self { common, ..*self }
    }

    #[track_caller]
    fn event(&self, name: &str, fields: Value) -> Value {
        let mut event = self.with("hook_event_name", name).common;
        event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let run =
            send(self.project.assize_command(&["hook", "--host", self.host]), event.to_string().as_bytes());
        assert_eq!((run.code, run.stderr.as_str()), (0, ""));
        if run.stdout.is_empty() { Value::Null } else { run.json() }
    }

    /// Why the call is denied.
    #[track_caller]
    fn denial(&self, tool: &str, input: Value) -> String {
        let reply = self.event("PreToolUse", json!({ "tool_name": tool, "tool_input": input }));
        let said = &reply["hookSpecificOutput"];
        assert!(
            reply.is_null() || said["permissionDecision"] == "deny" || said["additionalContext"].is_string(),
            "{reply}"
        );
        words(&reply["hookSpecificOutput"]["permissionDecisionReason"])
    }

    #[track_caller]
    fn denial_of(&self, command: &str) -> String {
        self.denial("Bash", json!({ "command": command }))
    }

    /// Uses a tool, which has the effect of `work`, and gives what the agent is told after it.
    #[track_caller]
    fn uses(&self, tool: &str, input: Value, work: impl FnOnce()) -> String {
        assert_eq!(self.denial(tool, input.clone()), "");
        work();
        let reply = self.event("PostToolUse", json!({ "tool_name": tool, "tool_input": input }));
        words(&reply["hookSpecificOutput"]["additionalContext"])
    }

    #[track_caller]
    fn writes(&self, path: &str, text: &str) -> String {
        self.uses("Write", json!({ "file_path": self.project.path(path) }), || self.project.write(path, text))
    }

    /// Runs a script whose command line shows nothing of what it does.
    #[track_caller]
    fn runs(&self, work: impl FnOnce()) -> String {
        self.uses("Bash", json!({ "command": "./tools/update" }), work)
    }

    /// Why the turn may not end.
    #[track_caller]
    fn hold(&self) -> String {
        let reply = self.event("Stop", json!({}));
        assert_eq!(reply["reason"].is_string(), reply["decision"] == "block");
        words(&reply["reason"])
    }

    #[track_caller]
    fn hand_over(&self, name: &str) -> String {
        self.denial("Agent", json!({ "subagent_type": name, "prompt": "Go on." }))
    }
}

fn words(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

#[track_caller]
fn says(text: &str, expected: &str) {
    assert!(text.contains(expected), "{expected:?} is not in {text:?}");
}
