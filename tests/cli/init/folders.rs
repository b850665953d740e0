//! The search for ADR folders, and `assize.toml`.

use super::*;

fn folders(project: &Project) -> Value {
    serde_json::json!(project.read("assize.toml").parse::<toml::Table>().unwrap())["adr"]["folders"].clone()
}

#[test]
fn it_adopts_no_folder_since_the_gate_finds_them_all() {
    let project = drafted();
    project.write("packages/api/docs/adr/0001-keep-state.md", SETTLED);
    project.write("docs/guides/01-start.md", "# Start\n\nStatus: Complete\n\n## Background\n\n## Solution\n");
    init(&project, &[], 0);
    assert!(!project.read("assize.toml").contains("folders"));
    assert_eq!(project.assize(&["gate", "--json"]).json()["records"].as_array().unwrap().len(), 2);
    init(&project, &["--undo"], 0);
    assert!(!project.path("assize.toml").exists());
}

#[test]
fn the_users_configuration_gains_a_first_folder_and_outlives_an_undo() {
    let project = Project::new();
    project.write("assize.toml", "[adr] # ours\r\nfolders = []\r\n");
    init(&project, &[], 0);
    init(&project, &["--undo"], 0);
    assert_eq!(folders(&project), serde_json::json!(["docs/adr"]));
    assert!(project.read("assize.toml").starts_with("[adr] # ours\r\n"));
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
