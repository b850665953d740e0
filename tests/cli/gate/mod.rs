//! `assize gate` and `waive`.

mod blocks;
mod changes;
mod conflicts;
mod digests;
mod discovery;
mod encodings;
mod history;
mod includes;
mod policy;
mod records;
mod revival;
mod rules;
mod situations;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::Value;

use crate::support::Project;
use crate::support::panel::*;

/// Runs the gate, checks its exit code, and gives its records.
#[track_caller]
fn gate(project: &Project, scope: &[&str], code: i32) -> Value {
    let run = project.assize(&[&["gate", "--json"], scope].concat());
    assert_eq!(run.code, code, "{}\n{}", run.stderr, run.stdout);
    run.json()["records"].clone()
}

/// Stages everything first.
#[track_caller]
fn staged(project: &Project, code: i32) -> Value {
    project.git(&["add", "-A"]);
    gate(project, &["--staged"], code)
}

/// The draft has been through a real debate and was accepted.
fn reviewed() -> Court {
    let court = Court::new(|_| None);
    court.review(&[], 0);
    court
}

#[track_caller]
fn waive(project: &Project, adr: &str) {
    let run = project.assize(&["waive", adr, "--by", "Lending team", "--why", "A typo"]);
    assert_eq!(run.code, 0, "{run:?}");
}

/// Checks the gate's exit code, runs the command that it gives for the first ADR that it stops, and gives that
/// ADR's entry with the command's exit code.
#[track_caller]
fn follow_next(project: &Project, scope: &[&str], code: i32) -> (Value, i32) {
    let records = gate(project, scope, code);
    let stopped = records.as_array().unwrap().iter().find(|it| it["next"].is_string()).unwrap();
    let mut code = 0;
    for command in stopped["next"].as_str().unwrap().split(" && ") {
        let words = shlex::split(command).unwrap();
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["assize", ref args @ ..] => code = project.assize(args).code,
            ["git", ref args @ ..] => drop(project.git(args)),
            ["mv", from, to] => std::fs::rename(project.path(from), project.path(to)).unwrap(),
            _ => panic!("{command} is no command"),
        }
    }
    (stopped.clone(), code)
}

/// Commits the court's configuration on `main`, and goes on in a branch.
fn on_branch(court: Court) -> Court {
    court.project.git(&["add", "assize.toml"]);
    court.project.git(&["commit", "-m", "Configure"]);
    court.project.git(&["checkout", "-b", "topic"]);
    court
}

pub fn payload(envelope: &str) -> Value {
    let envelope: Value = serde_json::from_str(envelope).unwrap();
    serde_json::from_slice(&BASE64.decode(envelope["payload"].as_str().unwrap()).unwrap()).unwrap()
}

fn key_of(project: &Project) -> String {
    let envelope: Value = serde_json::from_str(&project.read(RECORD)).unwrap();
    envelope["signatures"][0]["keyid"].as_str().unwrap().to_owned()
}

fn remove(project: &Project, path: &str) {
    let path = project.path(path);
    if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) }.unwrap();
}
