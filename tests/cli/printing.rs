//! What holds for the output of every command, and the completions and man page that list them.

use std::collections::BTreeSet;
use std::fs::File;
use std::process::Command;

use serde_json::json;

use crate::support::outside::{take, tickets};
use crate::support::panel::{ADR, Court, FLAWED, FLAWED_ADR, critic_blocks};
use crate::support::{Project, Run};
use crate::tiles::T1;

const FINDING: &str = "--severity low --category layout --observation Cramped";

/// The commands under `parent` that take no further command, as `--help` lists them.
fn commands(project: &Project, parent: &[&str]) -> Vec<String> {
    let help = project.assize(&[parent, &["--help"]].concat()).stdout;
    let Some((_, listed)) = help.split_once("Commands:\n") else { return vec![parent.join(" ")] };
    let names =
        listed.lines().map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    names.flat_map(|name| commands(project, &[parent, &[name]].concat())).collect()
}

/// Has `run` run each command where it has something to say, and checks its exit code.
fn tour(run: impl Fn(&mut Command) -> Run) {
    let court = Court::new(critic_blocks);
    let project = &court.project;
    project.write(FLAWED_ADR, FLAWED);
    project.write(
        "docs/adr/0104-use-two-stores.md",
        "# Use two stores\n\nStatus: proposed\n\nSupersedes ADR-0101.\n",
    );
    project.write("../home/input", "");
    project.write("page.html", "<!doctype html><p style='color: #ddd'>Too faint to read</p>");
    let mut unvisited: BTreeSet<_> = commands(project, &[]).into_iter().collect();
    let mut visit = |line: &str, code: i32| {
        let mut command = project.assize_command(&line.split(' ').collect::<Vec<_>>());
        let result = run(command.stdin(File::open(project.path("../home/input")).unwrap()));
        assert_eq!(result.code, code, "assize {line}: {result:#?}");
        unvisited.retain(|name| !format!("{line} ").starts_with(&format!("{name} ")));
    };
    for (line, code) in [
        ("--help", 0),
        ("--version", 0),
        ("--no-such-flag", 1),
        ("review 999", 1),
        ("completions bash", 0),
        ("completions man", 0),
        ("list", 0),
        ("list --json", 0),
        ("check", 2),
        ("gate", 4),
        ("init --host claude --dry-run", 0),
        ("doctor --exit-zero", 0),
        ("review 103 --dry-run", 0),
        ("review 103", 0),
        ("report 103", 0),
        ("undo 103", 0),
        ("waive 103 --by me --why urgent", 0),
        ("review 102 --delegate", 2),
        ("reply 102 F1 No.", 0),
        ("seat list", 0),
        ("status", 0),
        ("new Another", 0),
        ("trust", 0),
        ("supersede 101 --by 104", 0),
        ("undo 101", 0),
        ("review-pack create page.html --context desktop --out pack", 0),
        ("review-pack expand pack --tile T001", 0),
        ("review-pack show pack", 0),
        ("review-pack disposition pack desktop-light-default/T001#0 confirmed", 0),
        ("review-pack judge pack --exit-zero", 0),
        (
            &format!(
                "review-pack reviews add pack --reviewer one --model haiku-4.5 --assigned {T1} --completed {T1}"
            ),
            0,
        ),
        (&format!("review-pack findings add pack --context desktop-light-default --tile T001 {FINDING}"), 0),
        ("review-pack verdict pack", 2),
        ("review pack", 2),
        ("report pack", 0),
        ("eval --delegate --arm one", 4),
        ("review-pack list", 0),
        ("review-pack clean", 0),
    ] {
        visit(line, code);
    }

    let ticket = || tickets(project).remove(0).0;
    visit(&format!("seat take {} --name one --model scripted", ticket()), 0);
    visit(&format!("seat release {}", ticket()), 0);
    let taken = take(project, &ticket(), "two");
    let mut answer = taken.turn.agreeable();
    answer["code"] = json!(taken.code);
    project.write("../home/input", answer.to_string());
    visit(&format!("seat submit {}", taken.ticket), 0);

    let event = json!({
        "hook_event_name": "PreToolUse", "session_id": "one", "cwd": project.path(""), "tool_name": "Bash",
        "tool_input": { "command": format!("assize waive {ADR}") },
    });
    project.write("../home/input", event.to_string());
    visit("hook --host claude", 0);
    let client = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "a", "version": "1" } });
    let greeting = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client });
    project.write("../home/input", format!("{greeting}\n"));
    visit("mcp", 0);
    assert!(unvisited.is_empty(), "add these commands to the tour: {unvisited:?}");
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    tour(|command| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        command.stdout(writer.try_clone().unwrap()).stderr(writer).output().unwrap().into()
    });
}

#[test]
fn no_color_leaves_no_escape_code() {
    // Forcing colour stands in for a terminal.
    let forced = |command: &mut Command| Run::from(command.env("CLICOLOR_FORCE", "1").output().unwrap());
    let project = Project::new();
    project.write(FLAWED_ADR, FLAWED);
    assert!(forced(&mut project.assize_command(&["check"])).stdout.contains('\x1b'));
    tour(|command| {
        let run = forced(command.env("NO_COLOR", "1"));
        let printed = format!("{}{}", run.stdout, run.stderr);
        assert!(!printed.is_empty() && !printed.contains('\x1b'), "{command:?}: {printed:?}");
        run
    });
}

#[test]
fn the_man_page_and_each_shells_completions_know_every_command() {
    let project = Project::without_git();
    let commands = commands(&project, &[]);
    let man = project.assize(&["completions", "man"]).stdout.replace(r"\-", "-");
    assert!(man.contains("--max-rounds") && man.contains("4 incomplete"));
    for command in &commands {
        assert!(man.contains(&format!(".SS \"assize {command}\"")), "{command}");
    }
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = project.assize(&["completions", shell]).stdout;
        assert!(commands.iter().flat_map(|it| it.split(' ')).all(|word| script.contains(word)), "{shell}");
    }
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_and_flags() {
    let project = Project::without_git();
    let script = project.assize(&["completions", "bash"]).stdout;
    for (typed, expected) in [("repo", "report"), ("report --o", "--out"), ("review-pack cr", "create")] {
        let ask = format!(
            "COMP_WORDS=(assize {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))\n\
             _assize assize \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD-1]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        project.write("ask.bash", format!("{script}\n{ask}"));
        let run = Run::from(Command::new("bash").arg(project.path("ask.bash")).output().unwrap());
        assert_eq!(run.stdout.trim(), expected, "{run:?}");
    }
}
