//! The formats of Cursor, Copilot CLI and Gemini CLI, and input that no host should send.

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
fn gemini_is_answered_in_its_own_format() {
    let project = settled();
    let agent = Agent { host: "gemini", ..Agent::of(&project) };
    let call = |tool: &str, input: Value| json!({ "tool_name": tool, "tool_input": input });
    let write = call("write_file", json!({ "file_path": ADR }));
    assert_eq!(agent.event("BeforeTool", write.clone()), Value::Null);
    project.write(ADR, SOUND);
    says(&words(&agent.event("AfterTool", write)["hookSpecificOutput"]["additionalContext"]), "MANDATORY");
    for (tool, input, why) in [
        ("run_shell_command", json!({ "command": "git commit" }), "A commit"),
        ("run_shell_command", json!({ "command": "rm ../assize.toml", "dir_path": "src" }), "rules"),
        ("replace", json!({ "file_path": "assize.toml" }), "rules"),
        ("invoke_agent", json!({ "agent_name": "planner" }), "hand-over"),
        ("activate_skill", json!({ "name": "planner" }), "hand-over"),
        ("mcp_my_git_git_commit", json!({}), "A commit"),
    ] {
        let reply = agent.event("BeforeTool", call(tool, input));
        assert_eq!(reply["decision"], "deny", "{tool}");
        says(&words(&reply["reason"]), why);
    }
    let take = call("mcp_assize_seat_take", json!({ "ticket": "critic-1" }));
    assert_eq!(agent.event("BeforeTool", take), Value::Null);
    says(&words(&agent.event("AfterAgent", json!({}))["reason"]), ADR);
}

#[test]
fn what_copilots_subagents_write_holds_up_the_main_agent_alone() {
    let subagent = |id: &str, parent: &str, tool: &str, input: Value| json!({ "session_id": id, "agent_id": id, "parent_agent_id": parent, "tool_name": tool, "tool_input": input });
    let patch = json!(format!("*** Begin Patch\n*** Add File: {ADR}\n+x\n*** End Patch\n"));
    // The second stands for a subagent's own subagent, whose events do not name the main agent.
    for (tool, input) in [("Edit", patch), ("Agent", json!({ "agent_type": "writer" }))] {
        let project = settled();
        let agent = Agent { host: "copilot", ..Agent::of(&project) };
        let call = subagent("two", "one", tool, input);
        assert_eq!(agent.event("PreToolUse", call.clone()), Value::Null);
        project.write(ADR, SOUND);
        says(&words(&agent.event("PostToolUse", call.clone())["additionalContext"]), "MANDATORY");
        assert_eq!(agent.event("Stop", call), Value::Null);
        says(&agent.hold(), ADR);
        for (tool, input, why) in [
            ("skill", json!({ "skill": "planner" }), "hand-over"),
            ("assize-seat_take", json!({ "ticket": "critic-1" }), "holds no seat"),
            ("files-write-file", json!({ "path": "assize.toml" }), "rules"),
        ] {
            let reply = agent.event("PreToolUse", json!({ "tool_name": tool, "tool_input": input }));
            says(&words(&reply["permissionDecisionReason"]), why);
        }
    }
}

#[test]
fn claude_codes_hook_answers_copilot_only_if_copilot_has_none() {
    let project = settled();
    let answer = |time: Value| {
        let (mut hook, mut event) = (project.assize_command(&["hook", "--host", "claude"]), waiving());
        hook.env("COPILOT_PROJECT_DIR", project.path("")).env("CLAUDE_PROJECT_DIR", project.path(""));
        event["timestamp"] = time;
        send(hook, event.to_string().as_bytes()).stdout
    };
    says(&answer(json!("2026-01-01T00:00:00Z")), r#"{"permissionDecision":"deny""#);
    assert_eq!(project.assize(&["init", "--host", "copilot"]).code, 0);
    assert_eq!(answer(json!("2026-01-01T00:00:00Z")), "");
    says(&answer(Value::Null), "deny");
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
