//! The search for ADR folders, and `assize.toml`.

use super::*;

fn folders(project: &Project) -> Value {
    serde_json::json!(project.read("assize.toml").parse::<toml::Table>().unwrap())["adr"]["folders"].clone()
}

#[test]
fn a_monorepos_packages_come_under_the_gate_and_its_samples_do_not() {
    let project = drafted();
    project.write(".gitignore", "/scratch\n");
    for folder in [
        "packages/api/docs/adr",
        "packages/api/docs/adr/old",
        "services/münze \"pay\"/decisions",
        "tests/fixtures/adr",
        "scratch/adr",
        "node_modules/left/docs/adr",
        "packages/web/notes",
    ] {
        project.write(&format!("{folder}/0001-keep-state.md"), SETTLED);
    }
    for name in ["deploy", "style", "testing"] {
        project.write(&format!("packages/web/notes/{name}.md"), "# Notes\n\n## Context\n\nWords.\n");
    }
    project.write("plans/001-rollout.md", "# Rollout\n\nStatus: Accepted\n\n## Context\n\nWords.\n");
    let plan = init(&project, &[], 0);
    assert_eq!(
        folders(&project),
        serde_json::json!(["packages/api/docs/adr", "services/münze \"pay\"/decisions"])
    );
    assert!(
        plan["next"][0].as_str().unwrap().ends_with(": packages/web/notes, plans, tests/fixtures/adr"),
        "{plan}"
    );
    assert_eq!(project.assize(&["gate", "--json"]).json()["records"].as_array().unwrap().len(), 4);

    project.write("apps/cli/adr/0001-keep-state.md", SETTLED);
    init(&project, &[], 0);
    assert_eq!(folders(&project)[0], "apps/cli/adr");
    init(&project, &["--undo"], 0);
    assert!(!project.path("assize.toml").exists());
}

#[test]
fn the_users_configuration_gains_a_folder_and_outlives_an_undo() {
    let project = drafted();
    project.write("apps/cli/adr/0001-keep-state.md", SETTLED);
    project.write("assize.toml", "[adr] # ours\r\nfolders = ['docs/adr']\r\n");
    init(&project, &[], 0);
    init(&project, &["--undo"], 0);
    assert_eq!(project.read("assize.toml"), "[adr] # ours\r\nfolders = [\"apps/cli/adr\", 'docs/adr']\r\n");
}

#[test]
fn a_repository_without_adrs_can_still_commit() {
    let project = Project::new();
    let before = contents(&project);
    init(&project, &[], 0);
    project.git(&["add", "-A"]);
    assert_eq!(project.assize(&["gate", "--staged"]).code, 0);
    init(&project, &["--undo"], 0);
    assert_eq!(contents(&project), before);
}

#[test]
fn a_stray_file_in_a_folder_above_does_not_take_the_set_up_there() {
    let project = Project::without_git();
    project.write("../assize.toml", "");
    let run = project.assize(&["init", "--host", "claude"]);
    assert!(run.code == 1 && run.stderr.contains("`git init` here"), "{run:?}");

    // Some people keep their home folder in git.
    project.git(&["init", "../home"]);
    project.write("../home/notes/a.txt", "");
    let mut at_home = project.assize_command(&["init", "--host", "claude"]);
    assert_eq!(at_home.current_dir(project.path("../home/notes")).output().unwrap().status.code(), Some(1));
    assert!(!project.path("../.claude").exists() && !project.path("../home/.claude").exists());
}
