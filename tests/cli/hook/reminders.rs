use super::*;

fn governed() -> Project {
    let project = settled();
    project.write(SETTLED_ADR, format!("---\nfiles: [\"src/*.py\"]\n---\n\n{SETTLED}"));
    project.commit_all("Scope");
    project
}

fn edit(agent: &Agent, event: &str, path: &str) -> Value {
    agent.event(
        event,
        json!({ "tool_name": "Write", "tool_input": { "file_path": agent.project.path(path) } }),
    )
}

#[test]
fn an_agent_hears_once_of_the_adrs_that_govern_what_it_edits_and_is_not_stopped() {
    let project = governed();
    let agent = Agent::of(&project);
    assert_eq!(edit(&agent, "PreToolUse", "notes.txt"), Value::Null);
    let reply = &edit(&agent, "PreToolUse", "src/new.py")["hookSpecificOutput"];
    says(&words(&reply["additionalContext"]), "Keep all state in PostgreSQL. All state, including queues");
    assert!(reply["permissionDecision"].is_null());
    for (event, path) in
        [("PostToolUse", "src/new.py"), ("PreToolUse", "src/new.py"), ("PreToolUse", "src/other.py")]
    {
        assert_eq!(edit(&agent, event, path), Value::Null);
    }
    for other in [agent.with("session_id", "two"), agent.with("agent_id", "helper")] {
        says(&edit(&other, "PreToolUse", "src/new.py").to_string(), SETTLED_ADR);
    }
    assert_eq!(agent.hold(), "");
}

#[test]
fn cursor_hears_just_after_the_edit() {
    let project = governed();
    let agent = Agent { host: "cursor", ..Agent::of(&project).with("cursor_version", "3") };
    assert_eq!(edit(&agent, "preToolUse", "src/new.py"), json!({}));
    says(&words(&edit(&agent, "postToolUse", "src/new.py")["additional_context"]), SETTLED_ADR);
}

#[test]
fn the_records_of_changes_are_guarded() {
    let project = governed();
    let reply = edit(&Agent::of(&project), "PreToolUse", ".agents/critique/changes/waiver-1.json");
    assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "deny");
}
