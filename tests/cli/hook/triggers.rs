//! Which changes are the agent's business.

use super::*;

#[test]
fn an_edit_a_patch_and_a_script_each_make_review_mandatory() {
    let patch =
        json!({ "command": format!("*** Begin Patch\n*** Add File: {ADR}\n+# Title\n*** End Patch") });
    for (tool, input) in [
        ("Edit", json!({ "file_path": format!("src/../{ADR}") })),
        ("apply_patch", patch),
        ("Bash", json!({ "command": format!("cat > {ADR} <<'END'\n# Title\nEND") })),
        ("Bash", json!({ "command": "make record" })),
        ("mcp__files__write_file", json!({ "path": ADR })),
    ] {
        let project = settled();
        let agent = Agent::of(&project);
        let news = agent.uses(tool, input, || project.write(ADR, SOUND));
        says(&news, "MANDATORY");
        says(&news, &format!("`assize review {ADR} --delegate`"));
        says(&agent.hold(), ADR);
        assert_eq!(agent.writes(ADR, FLAWED), "", "it is told once");
        assert_eq!(project.git(&["status", "--short"]), format!("?? {ADR}\n"));
    }
}

#[test]
fn a_persons_draft_is_not_the_agents_business() {
    let project = drafted();
    let agent = Agent::of(&project);
    assert_eq!(agent.runs(|| project.write("docs/adr/README.md", "# Decisions\n")), "");
    project.write(ADR, format!("{SOUND}\nBetween two calls.\n"));
    assert_eq!(agent.runs(|| project.write(ADR, project.read(ADR))), "");
    let notes = json!({ "file_path": "notes.md" });
    assert_eq!(agent.uses("Write", notes, || project.write(ADR, format!("{SOUND}\nDuring an edit.\n"))), "");
    assert_eq!(agent.runs(|| drop(project.git(&["stash", "-u"]))), "");
    assert_eq!(agent.runs(|| drop(project.git(&["stash", "pop"]))), "");
    assert_eq!([agent.hold(), agent.denial_of("git commit -m x"), agent.hand_over("planner")], ["", "", ""]);

    agent.writes(NEW_ADR, FLAWED);
    let hold = agent.hold();
    assert!(hold.contains(NEW_ADR) && !hold.contains(ADR), "{hold}");
    assert_eq!(agent.with("session_id", "two").hold(), "");
}

#[test]
fn a_change_that_is_taken_back_needs_nothing() {
    let project = drafted();
    let agent = Agent::of(&project);
    says(&agent.writes(ADR, FLAWED), "MANDATORY");
    agent.writes(ADR, SOUND);
    assert_eq!(agent.hold(), "");
}

#[test]
fn stashing_its_own_draft_and_bringing_it_back_does_not_free_the_agent() {
    let project = settled();
    let agent = Agent::of(&project);
    agent.writes(ADR, SOUND);
    agent.runs(|| drop(project.git(&["stash", "-u"])));
    says(&agent.runs(|| drop(project.git(&["stash", "pop"]))), "MANDATORY");
}

#[test]
fn a_change_that_is_committed_still_needs_its_review() {
    let empty = Project::new();
    for (project, path) in [(&settled(), ADR), (&settled(), SETTLED_ADR), (&empty, ADR)] {
        let agent = Agent::of(project);
        let news = agent.runs(|| {
            project.write(path, SOUND);
            project.commit_all("Decide");
        });
        says(&news, "MANDATORY");
        says(&agent.hand_over("planner"), path);
        assert_eq!(project.assize(&["waive", path, "--by", "Lending team", "--why", "Agreed"]).code, 0);
        assert_eq!(agent.hand_over("planner"), "");
    }
}

#[test]
fn what_a_checkout_brings_is_not_the_agents_change() {
    let project = settled();
    project.git(&["checkout", "-b", "theirs"]);
    project.write(ADR, SOUND);
    project.commit_all("Decide");
    project.git(&["checkout", "main"]);
    // Git dates a commit to the second.
    let committed: i64 = project.git(&["log", "-1", "--format=%ct", "theirs"]).trim().parse().unwrap();
    wait_until(|| jiff::Timestamp::now().as_second() > committed);
    let agent = Agent::of(&project);
    for branch in ["theirs", "main", "theirs"] {
        assert_eq!(agent.runs(|| drop(project.git(&["checkout", branch]))), "");
    }
    assert_eq!(agent.hold(), "");
}

#[test]
fn deleting_an_accepted_adr_is_a_change_that_only_the_user_can_waive() {
    let project = settled();
    let remove = || std::fs::remove_file(project.path(SETTLED_ADR)).unwrap();
    says(
        &Agent::of(&project).uses("Bash", json!({ "command": "rm docs/adr/*" }), remove),
        "Only the user can waive",
    );
}

#[test]
fn a_folder_that_the_configuration_gains_is_watched_from_then_on() {
    let project = settled();
    project.write("assize.toml", "");
    let agent = Agent::of(&project);
    assert_eq!(agent.writes("rfcs/0001-first.md", "# First\n"), "");
    project.write("assize.toml", "[adr]\nfolders = ['rfcs']\n[models]\ndefault = 'ollama/small'\n");
    says(&agent.writes("rfcs/0002-second.md", "# Second\n"), "`assize review rfcs/0002-second.md`");
}

#[test]
fn a_change_in_another_worktree_holds_the_turn_and_only_that_trees_commits() {
    let project = settled();
    project.write("assize.toml", "");
    project.commit_all("Configure");
    project.git(&["worktree", "add", "../other"]);
    let agent = Agent::of(&project);
    says(&agent.writes(&format!("../other/{ADR}"), SOUND), "MANDATORY");
    says(&agent.hold(), ADR);
    says(&agent.denial_of("git -C ../other commit -m x"), ADR);
    assert_eq!(agent.denial_of("git commit -m x"), "");
}

#[test]
fn subagents_that_write_at_once_lose_no_change() {
    let project = settled();
    let paths: Vec<_> = (1..=4).map(|number| format!("docs/adr/020{number}-part.md")).collect();
    std::thread::scope(|threads| {
        for path in &paths {
            threads.spawn(|| Agent::of(&project).with("agent_id", path.as_str()).writes(path, SOUND));
        }
    });
    let hold = Agent::of(&project).hold();
    paths.iter().for_each(|path| says(&hold, path));
}

#[test]
#[cfg(unix)]
fn a_hook_with_nothing_to_do_starts_no_git() {
    use std::os::unix::fs::PermissionsExt as _;
    let project = drafted();
    project.write("assize.toml", "");
    let agent = Agent::of(&project);
    agent.runs(|| {});
    project.write("../home/git", "#!/bin/sh\n: > \"$HOME/asked\"\nexit 1\n");
    std::fs::set_permissions(project.path("../home/git"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let asks_git = |event: &str| {
        let agent = agent.with("hook_event_name", event).with("tool_name", "Bash");
        let mut command = project.assize_command(&["hook", "--host", "claude"]);
        command.env("PATH", project.path("../home"));
        send(
            command,
            agent
                .with("tool_input", json!({ "command": "make && git commit" }))
                .common
                .to_string()
                .as_bytes(),
        );
        project.path("../home/asked").exists()
    };
    assert_eq!(["PreToolUse", "PostToolUse", "Stop", "PreToolUse"].map(asks_git), [false; 4]);
    project.write(ADR, FLAWED);
    assert!(asks_git("PostToolUse"));
}

#[test]
fn a_persons_stash_or_old_commit_is_not_the_agents_business() {
    let project = drafted();
    let agent = Agent::of(&project);
    project.git(&["stash", "-u"]);
    let pop = json!({ "command": "git stash pop" });
    assert_eq!(agent.uses("Bash", pop, || drop(project.git(&["stash", "pop"]))), "");

    project.git(&["checkout", "-b", "draft"]);
    project.git(&["add", ADR]);
    project.git(&["commit", "-m", "Propose", "--date", "2020-01-01T00:00:00Z"]);
    project.git(&["checkout", "main"]);
    assert_eq!(agent.runs(|| drop(project.git(&["cherry-pick", "draft"]))), "");
    assert_eq!(agent.hold(), "");
}

#[test]
fn a_stash_command_does_not_disown_the_agents_own_draft() {
    let project = settled();
    let agent = Agent::of(&project);
    agent.writes(ADR, SOUND);
    agent.runs(|| drop(project.git(&["stash", "-u"])));
    let pop = json!({ "command": "git stash pop" });
    says(&agent.uses("Bash", pop, || drop(project.git(&["stash", "pop"]))), "MANDATORY");
}

#[test]
fn an_edit_to_an_adr_that_is_not_utf8_is_noticed() {
    let project = settled();
    project.write(SETTLED_ADR, [SETTLED.as_bytes(), b"It costs \xa35.\n"].concat());
    project.commit_all("As it was saved");
    let edit = || project.write(SETTLED_ADR, [SETTLED.as_bytes(), b"It costs \xa350.\n"].concat());
    says(&Agent::of(&project).runs(edit), "not UTF-8");
}

#[test]
fn a_change_to_an_included_file_is_a_change_to_the_adr() {
    let including = || {
        let project = settled();
        project.write(SETTLED_ADR, format!("{SETTLED}\n--8<-- \"config/stores.yaml\"\n"));
        project.write("config/stores.yaml", "store: postgresql\n");
        project.git(&["add", "-A"]);
        project.git(&["commit", "-m", "Include the stores", "--date", "2020-01-01T00:00:00"]);
        project
    };
    let project = including();
    let agent = Agent::of(&project);
    assert_eq!(agent.writes("src/other.py", "pass\n"), "");
    says(&agent.writes("config/stores.yaml", "store: redis\n"), SETTLED_ADR);
    says(&agent.denial_of("git commit -am x"), SETTLED_ADR);
    agent.writes("config/stores.yaml", "store: postgresql\n");
    assert_eq!(agent.hold(), "");

    let project = including();
    let commit = || {
        project.write("config/stores.yaml", "store: redis\n");
        project.commit_all("Reverse it");
    };
    says(&Agent::of(&project).runs(commit), SETTLED_ADR);
}

#[test]
fn a_file_that_an_adr_has_come_to_include_is_noticed() {
    for (edited_before, is_committed) in [("config/stores.yaml", true), ("src/other.py", false)] {
        let project = settled();
        let agent = Agent::of(&project);
        assert_eq!(agent.writes(edited_before, "store: postgresql\n"), "");
        project.write(SETTLED_ADR, format!("{SETTLED}\n--8<-- \"config/stores.yaml\"\n"));
        project.write("config/stores.yaml", "store: postgresql\n");
        if is_committed {
            project.git(&["add", "-A"]);
            project.git(&["commit", "-m", "Include the stores", "--date", "2020-01-01T00:00:00"]);
        }
        says(&agent.writes("config/stores.yaml", "store: redis\n"), "MANDATORY");
    }
}

#[test]
fn an_adr_is_noticed_wherever_a_script_puts_it() {
    let project = settled();
    let agent = Agent::of(&project);
    assert_eq!(
        agent.runs(|| std::fs::create_dir_all(project.path("services/billing/docs/adr")).unwrap()),
        ""
    );
    assert_eq!(agent.runs(|| project.write("tests/fixtures/adr/0001-x.md", SOUND)), "");
    assert_eq!(agent.runs(|| project.write("team/idea.md", "# An idea\n")), "");
    for path in ["services/billing/docs/adr/0001-x.md", "team/idea.md", "new/deep/0001-x.md"] {
        says(&agent.runs(|| project.write(path, SOUND)), path);
    }
}

#[test]
fn an_agent_cannot_exclude_its_own_adr() {
    let project = settled();
    project.write("assize.toml", "[adr]\nexclude = ['docs']\n");
    says(&Agent::of(&project).writes(ADR, SOUND), "MANDATORY");
}
