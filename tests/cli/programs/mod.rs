//! Agent programs as reviewers, played by a script that enforces their flags.

use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::panel::*;
use crate::support::search_path::WITHOUT_AGENTS;
use crate::support::{Project, Run};

/// Starts a child in its own group, as agents do, and one in the same group. It notes all three ids and waits.
const HANGS: &str = "sleep 600 & a=$!; set -m; sleep 600 & echo $$ $a $! >~/new; mv ~/new ~/pids; wait";

fn staffed() -> Project {
    let project = drafted();
    let stand_in = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/programs/stand-in.sh");
    std::fs::create_dir(project.path("../bin")).unwrap();
    for name in ["claude", "codex", "cursor-agent", "copilot", "gemini"] {
        std::os::unix::fs::symlink(stand_in, project.path("../bin").join(name)).unwrap();
    }
    // More items than any seat is given, so that one answer fits them all.
    let items = json!(Vec::from_iter((1..40).map(|item| json!({ "item": item }))));
    let fields = json!({ "properties": { "assessment": {}, "items": {} } });
    keep_answer(
        &project,
        "review",
        &Turn::read(&format!("<items-\n{items}\n# Your seat: any"), &fields).agreeable(),
    );
    project
}

fn keep_answer(project: &Project, name: &str, answer: &Value) {
    project.write(&format!("../home/{name}"), answer.to_string());
    project.write(&format!("../home/{name}.quoted"), json!(answer.to_string()).to_string());
}

fn command(project: &Project, flags: &[&str]) -> Command {
    let folders = [project.path("../bin")].into_iter().chain(std::env::split_paths(&*WITHOUT_AGENTS));
    let mut command = project.assize_command(&[&["review", "103", "--json"], flags].concat());
    command.env("PATH", std::env::join_paths(folders).unwrap()).current_dir(project.path("src"));
    // Blank, so that the user's own key signs. The stand-in refuses even that.
    command.env("ASSIZE_SIGNING_KEY", " ").env("CODEX_API_KEY", "opensesame");
    command
}

#[track_caller]
fn review(project: &Project, flags: &[&str], code: i32) -> Value {
    let run = Run::from(command(project, flags).output().unwrap());
    assert_eq!(run.code, code, "{}\n{}", run.stderr, run.stdout);
    run.json()
}

fn own(project: &Project, words: &[&str], more: &str) {
    project.write("assize.toml", format!("[providers.own]\ncommand = {}\n{more}", json!(words)));
}

fn briefs(project: &Project) -> Vec<String> {
    let files = std::fs::read_dir(project.path("../home")).unwrap().flatten();
    let briefs = files.filter(|file| file.file_name().to_string_lossy().starts_with("brief-"));
    briefs.map(|file| std::fs::read_to_string(file.path()).unwrap()).collect()
}

fn reason(result: &Value) -> &str {
    result["failures"][0]["reason"].as_str().unwrap()
}

fn assert_all_ended(project: &Project) {
    let pids = project.read("../home/pids");
    let pids: Vec<_> = pids.split_whitespace().collect();
    let states = || Command::new("ps").args(["-o", "stat=", "-p", &pids.join(",")]).output().unwrap().stdout;
    wait_until(|| String::from_utf8_lossy(&states()).lines().all(|state| state.trim().starts_with('Z')));
}

#[test]
fn each_program_fills_every_seat_with_a_fresh_process() {
    for (provider, reported) in [
        ("claude-code", json!("big-1-20260101")),
        ("codex", json!(null)),
        ("cursor", json!("Big 1")),
        ("copilot-cli", json!("big-1")),
        ("gemini-cli", json!("big-1-001")),
    ] {
        let (project, name) = (staffed(), format!("{provider}/big-1"));
        let result = review(&project, &["--model", &name], 0);
        let usage = json!({ "calls": 6, "tool_turns": 0, "input_tokens": 600, "cached_tokens": 120, "output_tokens": 30 });
        assert_eq!((&result["usage"], &result["assurance"]), (&usage, &json!("direct")), "{provider}");
        let reviewer = json!({ "name": name, "model": reported, "assurance": "direct" }).to_string();
        let reviewer = reviewer.trim_end_matches('}');
        assert_eq!(crate::gate::payload(&project.read(RECORD)).to_string().matches(reviewer).count(), 6);
        let briefs = briefs(&project);
        assert_eq!(briefs.len(), 6);
        assert!(
            briefs
                .iter()
                .all(|it| it.contains(PASSAGE) && it.contains("do not open these: .assize/, docs/adr/0103"))
        );
        assert_eq!(project.assize(&["gate"]).code, 0);
    }
}

#[test]
fn a_run_that_did_not_finish_is_no_answer_whatever_it_printed() {
    let message = r#"{"type":"item.completed","item":{"type":"agent_message","text":ANSWER}}"#;
    let copilot = r#"{"type":"assistant.message","data":{"content":ANSWER}}"#;
    let gemini = r#"{"type":"message","role":"assistant","content":ANSWER}"#;
    for (provider, events, cause) in [
        (
            "claude-code",
            r#"{"type":"result","subtype":"success","is_error":true,"result":"Not logged in"}"#.into(),
            "Not logged in",
        ),
        (
            "claude-code",
            r#"{"type":"result","subtype":"error_max_structured_output_retries","is_error":true}"#.into(),
            "error_max",
        ),
        ("codex", message.to_owned(), "no reason"),
        (
            "codex",
            format!("{message}\n{}", r#"{"type":"turn.failed","error":{"message":"Bad key opensesame"}}"#),
            "Bad key [key]",
        ),
        (
            "cursor",
            r#"{"type":"assistant","message":{"content":[{"type":"text","text":ANSWER}]}}"#.into(),
            "no reason",
        ),
        ("copilot-cli", copilot.to_owned(), "no reason"),
        (
            "copilot-cli",
            [
                copilot,
                r#"{"type":"session.error","data":{"message":"No quota"}}"#,
                r#"{"type":"result","exitCode":1}"#,
            ]
            .join("\n"),
            "No quota",
        ),
        ("gemini-cli", gemini.to_owned(), "no reason"),
        (
            "gemini-cli",
            [gemini, r#"{"type":"result","status":"error","error":{"message":"No quota"}}"#].join("\n"),
            "No quota",
        ),
    ] {
        let project = staffed();
        project.write("../home/events", &events);
        let result = review(&project, &["--model", &format!("{provider}/big-1")], 4);
        assert!(reason(&result).contains(cause), "{events}: {}", reason(&result));
    }
}

#[test]
fn a_program_that_cannot_be_denied_files_works_in_a_copy_without_them() {
    for (provider, own) in [("copilot-cli", ".github/hooks/a.json"), ("gemini-cli", "src/Gemini.md")] {
        let project = staffed();
        project.write(".gitignore", "built\n");
        project.write("src/open.txt", "shown");
        for path in [own, ".assize/probe", ".env", "built", "../outside"] {
            project.write(path, "PASSWORD=unseen");
        }
        std::os::unix::fs::symlink("../outside", project.path("link")).unwrap();
        review(&project, &["--model", &format!("{provider}/big-1")], 0);
        let seen = project.read("../home/files");
        assert!(seen.contains("./src/open.txt:shown"), "{seen}");
        assert!(!seen.contains("unseen") && !seen.contains(ADR), "{seen}");
    }
}

#[test]
fn a_rejected_answer_is_asked_for_once_more_with_its_problems() {
    let project = staffed();
    keep_answer(&project, "slip", &json!({ "verdict": "fine" }));
    assert_eq!(review(&project, &["--model", "cursor/big-1"], 0)["usage"]["calls"], 12);
    let again = |brief: &&String| brief.contains("{\"verdict\":\"fine\"}\n\nThat answer cannot be used:\n- ");
    assert_eq!(briefs(&project).iter().filter(again).count(), 6);
}

#[test]
fn a_missing_program_gives_way_to_the_next_and_is_never_taken_from_the_repository() {
    let project = staffed();
    std::fs::rename(project.path("../bin/claude"), project.path("claude")).unwrap();
    let folders = [".".into()].into_iter().chain(std::env::split_paths(&*WITHOUT_AGENTS));
    let mut alone = project.assize_command(&["review", ADR, "--json", "--model", "claude-code/big-1"]);
    let result =
        Run::from(alone.env("PATH", std::env::join_paths(folders).unwrap()).output().unwrap()).json();
    assert!(reason(&result).contains("`claude` is not installed"), "{result}");
    review(&project, &["--model", "claude-code/big-1", "--model", "codex/big-1"], 0);
}

#[test]
fn a_dry_run_names_the_program_and_starts_none() {
    let project = staffed();
    let plan = review(&project, &["--dry-run", "--model", "codex/big-1"], 0);
    assert!(plan["requests"][0]["endpoint"].as_str().unwrap().contains("/bin/codex"));
    assert!(plan["calls"] == 6 && plan["input_tokens"].as_u64().unwrap() > 7000);
    assert_eq!(briefs(&project).len(), 0);
}

#[test]
fn a_users_command_gets_its_arguments_as_written_and_is_held_to_the_budget() {
    let project = staffed();
    let script = r#"[ "$1" = 'm; $(false)' ] && cmp -s - "$2" && grep -q assessment "$3" && cat ~/review"#;
    project.write("tools/reviewer", script);
    std::os::unix::fs::symlink("/bin/sh", project.path("tools/sh")).unwrap();
    let words = ["tools/sh", "tools/reviewer", "{model}", "{brief}", "{schema}"];
    own(&project, &words, "[limits]\ntoken_budget = 10\nconcurrency = 1");
    let result = review(&project, &["--model", "own/m; $(false)"], 4);
    assert!(reason(&result).contains("token budget") && result["usage"]["calls"] == 1, "{result}");

    own(&project, &words, "");
    assert_eq!(review(&project, &["--model", "own/m; $(false)"], 0)["usage"]["input_tokens"], 0);
}

#[test]
fn a_timeout_ends_the_program_and_all_that_it_started() {
    let project = staffed();
    own(&project, &["bash", "-c", HANGS], "[limits]\ntimeout_seconds = 3");
    assert!(reason(&review(&project, &["--model", "own/m"], 4)).contains("timed out after 3 s"));
    assert_all_ended(&project);
}

#[test]
fn so_does_a_signal_and_the_review_can_go_on() {
    for signal in [Signal::INT, Signal::TERM] {
        let project = staffed();
        own(&project, &["bash", "-c", HANGS], "");
        let assize = command(&project, &["--model", "own/m"]).stderr(Stdio::piped()).spawn().unwrap();
        wait_until(|| project.path("../home/pids").exists());
        kill_process(Pid::from_child(&assize), signal).unwrap();
        let run = Run::from(assize.wait_with_output().unwrap());
        assert!(run.code == 1 && run.stderr.contains("interrupted"), "{run:?}");
        assert_all_ended(&project);
        review(&project, &["--model", "codex/big-1"], 0);
    }
}

#[test]
fn a_child_left_behind_with_the_pipe_does_not_hold_up_the_answer() {
    let project = staffed();
    let script = "sleep 600 & echo $! >>~/pids; grep -q '\"assessment\"' && cat ~/review";
    own(&project, &["sh", "-c", script], "");
    review(&project, &["--model", "own/m"], 0);
    assert_all_ended(&project);
}

#[test]
fn a_reviewer_cannot_take_another_part() {
    let project = drafted();
    let as_reviewer =
        |args: &[&str]| Run::from(project.assize_command(args).env("ASSIZE_REVIEWER", "1").output().unwrap());
    let waive = ["waive", ADR, "--by", "Me", "--why", "It is fine."];
    for args in [
        &["review", ADR][..],
        &["seat", "list"],
        &["reply", ADR, "F1", "No."],
        &["undo", ADR],
        &["mcp"],
        &waive,
    ] {
        let run = as_reviewer(args);
        assert!(run.code == 1 && run.stderr.contains("a reviewer cannot run"), "{args:?}: {run:?}");
    }
    assert_eq!(as_reviewer(&["list"]).code, 0);
}
