//! Commands as reviewers, where the small engine can do what a debate cannot.

use super::*;

const VOTE: &str = r#"echo '{"vote": "yes"}'"#;

fn shell(script: &str, more: &str) -> String {
    format!("[providers.own]\ncommand = [\"/bin/sh\", \"-c\", '''{script} ''']\n{more}")
}

#[test]
fn a_withdrawn_assignment_ends_its_process() {
    let folder = tempfile::tempdir().unwrap();
    let pid = folder.path().join("pid").display().to_string();
    let script = format!(
        "if grep -q 'seat a'; then until [ -s {pid} ]; do sleep 0.1; done; {VOTE}; else echo $$ >{pid}; exec sleep 600; fi"
    );
    run(&panel(&shell(&script, ""), &["own/m"]), Poll { one_is_enough: true, ..Poll::of(2) }).answer();
    let pid =
        std::fs::read_to_string(pid).unwrap().trim().parse().ok().and_then(rustix::process::Pid::from_raw);
    assert!(rustix::process::test_kill_process(pid.unwrap()).is_err());
}

#[test]
fn a_providers_seats_take_turns() {
    let folder = tempfile::tempdir().unwrap();
    let script = format!("mkdir {0}/busy && sleep 0.1 && rmdir {0}/busy && {VOTE}", folder.path().display());
    let run = run(&panel(&shell(&script, "concurrency = 1"), &["own/m"]), Poll::of(4));
    assert_eq!(run.poll.stored.len(), 4);
}

#[test]
fn a_command_without_tools_gets_excerpts_and_need_not_read_them() {
    let script = format!("grep -q EXCERPTS && {VOTE}");
    run(&panel(&shell(&script, "tools = false"), &["own/m"]), Poll::of(1)).answer();
    assert_says(run(&panel(&shell(&script, ""), &["own/m"]), Poll::of(1)).reason(), "it gave no reason");
    let long = Poll::of(1).with(|brief| brief.shared = "words ".repeat(500_000));
    run(&panel(&shell(VOTE, ""), &["own/m"]), long).answer();
}

#[test]
fn an_answer_from_a_failed_or_endless_process_does_not_count() {
    for (script, cause) in [
        (format!("{VOTE}; echo out of credit >&2; exit 3"), "(exit status: 3): out of credit"),
        (format!("{VOTE}; yes ' '"), "more than 32 MiB"),
        (format!("{VOTE}; yes >&2"), "more than 32 MiB"),
        ("echo I accept.".to_owned(), "unusable twice: the answer is not valid JSON"),
    ] {
        assert_says(run(&panel(&shell(&script, ""), &["own/m"]), Poll::of(1)).reason(), cause);
    }
}

#[test]
fn a_faulty_table_names_its_fault() {
    for (config, model, cause) in [
        ("providers.own.command = 'agent --print'", "own/m", "no shell is used"),
        ("providers.own.command = []", "own/m", "is empty"),
        ("providers.own = { command = ['a'], api = 'ollama' }", "own/m", "api does not apply"),
        ("providers.codex.base_url = 'http://localhost'", "codex/m", "base_url does not apply"),
        ("providers.anthropic.command = ['a']", "anthropic/m", "a name of its own"),
        ("", "cursor/--force", "read as a flag"),
        ("", "claude/haiku", "claude-code, codex, cursor"),
    ] {
        assert_says(&format!("{:#}", try_panel(config, &[model], &[]).unwrap_err()), cause);
    }
}
