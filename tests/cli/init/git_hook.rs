//! `init --git-hook`, with real commits.

use std::os::unix::fs::symlink;

use super::*;
use crate::support::Run;

const HOOK: &str = ".git/hooks/pre-commit";
const COMMIT: [&str; 6] = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-mWork"];

fn commit(project: &Project, folder: &str) -> Run {
    project.git(&["-C", folder, "add", "-A"]);
    command(project, "git").args(["-C", folder]).args(COMMIT).output().unwrap().into()
}

#[track_caller]
fn assert_stopped(run: &Run) {
    assert!(run.code != 0 && run.stderr.contains("next: assize review"), "{run:?}");
}

#[test]
fn the_hook_stops_an_unreviewed_adr_and_passes_a_reviewed_one() {
    let court = Court::new(|_| None);
    init(&court.project, &["--git-hook"], 0);
    assert_stopped(&commit(&court.project, "src"));
    court.review(&[], 0);
    let run = commit(&court.project, ".");
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));

    // Git gives this commit an index of its own.
    court.edit(PASSAGE, MENDED);
    assert_stopped(&command(&court.project, "git").args(COMMIT).arg("-a").output().unwrap().into());
}

#[test]
fn without_assize_the_commit_fails_and_says_why() {
    let project = drafted();
    init(&project, &["--git-hook"], 0);
    project.git(&["add", "assize.toml"]);
    let run =
        Run::from(command(&project, "git").env("PATH", path_without_assize()).args(COMMIT).output().unwrap());
    assert!(run.code != 0 && run.stderr.contains("assize is not on PATH"), "{run:?}");
}

#[test]
fn an_existing_hook_still_runs_once_and_still_decides() {
    for (script, is_linked) in [
        ("#!/bin/sh\nbasename \"$0\" >> ../ran\n[ ! -e ../refuse ]\nexit\n", false),
        (
            "#!/usr/bin/env bash\nset -euo pipefail\necho \"${0##*/}\" >> ../ran\nexec test ! -e ../refuse",
            false,
        ),
        (
            "#!/usr/bin/env perl\nopen(F, '>>../ran'); print F \"pre-commit\\n\"; exit(-e '../refuse' ? 1 : 0);",
            false,
        ),
        (
            "#!/bin/sh\n[ -n \"$BASH\" ] || exec bash \"$0\"\necho pre-commit >> ../ran; [[ ! -e ../refuse ]]\n",
            false,
        ),
        (
            "#!/bin/sh\neval 'exec perl -x \"$0\" \"$@\"'\n#!perl\nopen(F, '>>../ran'); print F \"pre-commit\\n\"; \
             exit(-e '../refuse' ? 1 : 0);",
            false,
        ),
        ("echo pre-commit >> ../ran; [ ! -e ../refuse ]\n", false),
        ("#!/bin/sh\necho pre-commit >> ../ran; [ ! -e ../refuse ]\n", true),
    ] {
        let project = drafted();
        write_script(&project, if is_linked { "check" } else { HOOK }, script);
        if is_linked {
            symlink("../../check", project.path(HOOK)).unwrap();
        }
        init(&project, &["--git-hook"], 0);
        assert_eq!(init(&project, &["--git-hook"], 0)["files"][1]["action"], "keep");
        assert_stopped(&commit(&project, "."));
        assert_eq!(project.read("../ran"), "pre-commit\n", "{script}");

        fs::remove_file(project.path(ADR)).unwrap();
        project.write("../refuse", "");
        assert_ne!(commit(&project, ".").code, 0, "{script}");
        fs::remove_file(project.path("../refuse")).unwrap();
        assert_eq!(commit(&project, ".").code, 0, "{script}");

        init(&project, &["--git-hook", "--undo"], 0);
        assert_eq!((project.read(HOOK).as_str(), project.path(HOOK).is_symlink()), (script, is_linked));
    }
}

#[test]
fn the_gate_sees_what_an_existing_hook_stages() {
    let project = drafted();
    fs::remove_file(project.path(ADR)).unwrap();
    write_script(&project, HOOK, &format!("#!/bin/sh\necho Reworded >> {SETTLED_ADR}\nexec git add -u\n"));
    init(&project, &["--git-hook"], 0);
    assert_stopped(&commit(&project, "."));
}

#[test]
fn a_hook_that_was_turned_off_stays_off() {
    let project = drafted();
    project.write(HOOK, "#!/bin/sh\nexit 1\n");
    init(&project, &["--git-hook"], 0);
    assert_stopped(&commit(&project, "."));
}

#[test]
fn it_follows_the_hooks_path_and_serves_every_worktree() {
    let project = drafted();
    project.git(&["worktree", "add", "../linked"]);
    let mut from_worktree = project.assize_command(&["init", "--git-hook"]);
    assert!(from_worktree.current_dir(project.path("../linked/src")).output().unwrap().status.success());
    project.write(&format!("../linked/{ADR}"), SOUND);
    assert_stopped(&commit(&project, "../linked"));
    assert_stopped(&commit(&project, "."));

    project.git(&["config", "core.hooksPath", "tools/git hooks"]);
    assert_eq!(init(&project, &["--git-hook"], 0)["files"][1]["path"], "tools/git hooks/pre-commit");
    assert_stopped(&commit(&project, "."));

    project.git(&["config", "core.hooksPath", "/dev/null"]);
    assert!(project.assize(&["init", "--git-hook"]).stderr.contains("turns hooks off"));
}

#[test]
fn a_hooks_folder_for_every_repository_gates_only_those_that_use_assize() {
    let project = drafted();
    project.git(&["config", "--global", "core.hooksPath", "~/hooks"]);
    init(&project, &["--git-hook"], 0);
    assert_stopped(&commit(&project, "."));
    project.git(&["init", "../other"]);
    project.write("../other/notes.txt", "No ADRs here.");
    assert_eq!(commit(&project, "../other").code, 0);
    for (flags, remains) in [(&["--undo"][..], true), (&["--undo", "--git-hook"], false)] {
        init(&project, flags, 0);
        assert_eq!(project.path("../home/hooks/pre-commit").exists(), remains);
    }
}

#[test]
fn under_husky_the_lines_go_in_the_file_that_it_does_not_rewrite() {
    let project = drafted();
    write_script(&project, ".husky/_/pre-commit", "#!/bin/sh\nexec sh -e .husky/pre-commit\n");
    project.write(".husky/pre-commit", "echo linted >> ../ran\n");
    project.git(&["config", "core.hooksPath", ".husky/_"]);
    assert_eq!(init(&project, &["--git-hook"], 0)["files"][1]["path"], ".husky/pre-commit");
    assert_stopped(&commit(&project, "."));
    assert_eq!(project.read("../ran"), "linted\n");
}

#[test]
fn a_hook_that_would_lose_our_lines_or_break_is_left_with_advice() {
    for (script, advice) in [
        ("#!/bin/sh\n[ \"$LEFTHOOK\" = 0 ] || lefthook run pre-commit\n", "lefthook.yml"),
        ("#!/usr/bin/env ruby\nrun(File.basename($0))\n", "its own name"),
    ] {
        let project = drafted();
        write_script(&project, HOOK, script);
        let plan = init(&project, &["--git-hook"], 4);
        assert!(plan["files"][1]["note"].as_str().unwrap().contains(advice), "{plan}");
        assert_eq!(project.read(HOOK), script);
        project.write("lefthook.yml", "pre-commit:\n  jobs:\n    - run: assize gate --staged\n");
        init(&project, &["--git-hook"], if advice == "lefthook.yml" { 0 } else { 4 });
    }
}
