//! Cursor's format, and input that no host should send.

use super::*;

fn cursor<'a>(project: &'a Project, host: &'static str) -> Agent<'a> {
    let common = json!({ "conversation_id": "one", "cursor_version": "3.7", "cwd": "", "workspace_roots": [project.path("")] });
    Agent { project, host, common }
}

fn waiving() -> Value {
    json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": { "command": "assize waive 1" } })
}

#[test]
fn cursor_is_answered_in_its_own_format() {
    let project = settled();
    let agent = cursor(&project, "cursor");
    let script = json!({ "tool_name": "Shell", "tool_use_id": "1", "tool_input": { "command": "make" } });
    assert_eq!(agent.event("preToolUse", script.clone()), json!({}));
    project.write(ADR, SOUND);
    says(&words(&agent.event("postToolUse", script)["additional_context"]), "MANDATORY");

    let reply = agent.event("subagentStart", json!({ "subagent_type": "planner" }));
    assert_eq!(reply["permission"], "deny");
    says(&words(&reply["user_message"]), ADR);
    let remove = json!({ "command": "rm ../assize.toml", "working_directory": project.path("src") });
    says(
        &words(
            &agent.event("preToolUse", json!({ "tool_name": "Shell", "tool_input": remove }))["agent_message"],
        ),
        "rules",
    );
    // It does not say who calls, so this may be a subagent.
    let take = json!({ "tool_name": "MCP:seat_take", "tool_input": "{\"ticket\":\"critic-1\"}" });
    assert_eq!(agent.event("preToolUse", take), json!({}));
    assert_eq!(agent.event("stop", json!({ "status": "aborted" })), json!({}));
    says(&words(&agent.event("stop", json!({ "status": "completed" }))["followup_message"]), ADR);
}

#[test]
fn claude_codes_hook_answers_cursor_only_if_cursor_has_none() {
    let project = settled();
    let agent = cursor(&project, "claude");
    assert_eq!(agent.event("preToolUse", waiving())["permission"], "deny");
    project
        .write(".cursor/hooks.json", r#"{"hooks":{"preToolUse":[{"command":"assize hook --host cursor"}]}}"#);
    assert_eq!(agent.event("preToolUse", waiving()), json!({}));
}

#[test]
fn a_reviewer_that_assize_started_is_left_alone() {
    let project = settled();
    let mut command = project.assize_command(&["hook", "--host", "claude"]);
    command.env("ASSIZE_REVIEWER", "1");
    let run = send(command, waiving().to_string().as_bytes());
    assert_eq!((run.code, run.stdout.as_str()), (0, ""));
}

#[test]
fn bad_input_is_an_error_that_blocks_nothing() {
    let project = settled();
    let hook = |input: &[u8]| send(project.assize_command(&["hook", "--host", "claude"]), input);
    for (input, cause) in [
        (Vec::new(), "not JSON"),
        (b"\xff\0{".to_vec(), "not JSON"),
        (b"[".repeat(100_000), "not JSON"),
        (b"[1]".to_vec(), "hook_event_name"),
        (vec![b' '; 65 << 20], "over 64 MiB"),
    ] {
        let run = hook(&input);
        assert!(run.code == 1 && run.stdout.is_empty() && run.stderr.contains(cause), "{run:?}");
    }
    let agent = Agent::of(&project).with("cwd", "/no/such/folder").with("session_id", 7);
    for input in [json!(null), json!([1]), json!({ "command": {}, "file_path": "a\0".repeat(5000) })] {
        assert_eq!([agent.denial("Bash", input.clone()), agent.denial("Write", input)], ["", ""]);
    }
    assert_eq!(agent.event("SomethingNew", json!({})), Value::Null);

    let cut = format!("\u{feff}{}\r\n", waiving().to_string().replace("waive 1", r"waive \ud83d"));
    says(&hook(cut.as_bytes()).stdout, "deny");
}
