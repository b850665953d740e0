//! The states that a repository can be in when the gate runs.

use super::*;
use crate::support::Run;

fn gate_in(project: &Project, folder: &str, args: &[&str]) -> Run {
    project
        .assize_command(&[&["gate"], args].concat())
        .current_dir(project.path(folder))
        .output()
        .unwrap()
        .into()
}

#[test]
fn the_adr_and_its_evidence_are_read_from_the_same_place() {
    let court = reviewed();
    court.project.git(&["add", ADR]);
    assert_eq!(gate(&court.project, &["--staged"], 4)[0]["next"], "git add --force .agents/critique");
    staged(&court.project, 0);
    court.edit("six hours", "a day");
    gate(&court.project, &["--staged"], 0);
    gate(&court.project, &[], 4);
}

#[test]
fn untouched_history_needs_nothing_but_no_adr_folder_is_no_pass() {
    let project = Project::new();
    project.write("notes.txt", "No decisions here.\n");
    let run = project.assize(&["gate"]);
    assert!(run.code == 4 && run.stdout.contains("docs/adr"), "{run:?}");
    project.write(SETTLED_ADR, SETTLED);
    project.commit_all("Start");
    gate(&project, &[], 0);
}

#[test]
fn it_works_before_the_first_commit_and_from_a_subfolder() {
    let project = Project::new();
    project.write(SETTLED_ADR, SETTLED);
    staged(&project, 4);
    waive(&project, SETTLED_ADR);
    project.git(&["add", "-A"]);
    assert!(gate_in(&project, "docs/adr", &["--staged"]).stdout.starts_with("waived"));
}

#[test]
fn it_works_in_a_linked_worktree() {
    let project = drafted();
    project.git(&["worktree", "add", "../other"]);
    assert_eq!(gate_in(&project, "../other", &[]).code, 0);
    project.write(&format!("../other/{ADR}"), SOUND);
    assert_eq!(gate_in(&project, "../other", &[]).code, 4);
}

#[test]
fn a_merge_needs_evidence_only_for_what_it_changes_itself() {
    let project = drafted();
    project.git(&["branch", "topic"]);
    project.write(SETTLED_ADR, SETTLED.replace("Saturday", "Sunday"));
    project.commit_all("History that nobody reviewed");
    project.git(&["checkout", "topic"]);
    project.write(SETTLED_ADR, SETTLED.replace("Saturday", "Monday"));
    project.commit_all("Another day");
    let mut merge = std::process::Command::new("git");
    merge
        .args(["-c", "user.name=T", "-c", "user.email=t@example.org", "merge", "main"])
        .current_dir(project.path(""));
    assert!(!merge.env("GIT_CONFIG_GLOBAL", "").output().unwrap().status.success());
    assert!(gate(&project, &["--staged"], 2)[0]["reason"].as_str().unwrap().contains("merge conflict"));
    project.write(SETTLED_ADR, SETTLED.replace("Saturday", "Friday"));
    assert_eq!(staged(&project, 4).as_array().unwrap().len(), 1);
    project.write(SETTLED_ADR, SETTLED.replace("Saturday", "Sunday"));
    staged(&project, 0);
}

#[test]
fn two_branches_that_review_different_adrs_merge_cleanly() {
    let court = reviewed();
    let project = &court.project;
    project.git(&["add", "assize.toml"]);
    project.git(&["commit", "-m", "Configure"]);
    project.git(&["checkout", "-b", "one"]);
    project.commit_all("One ADR");
    project.git(&["checkout", "-b", "two", "main"]);
    project.write("docs/adr/0104-other.md", SOUND.replace("six hours", "a day"));
    assert_eq!(project.assize(&["review", "104"]).code, 0);
    project.commit_all("Another ADR");
    project.git(&["rebase", "one"]);
    assert_eq!(gate(project, &["--base", "main"], 0).as_array().unwrap().len(), 2);
}

#[test]
fn a_shallow_clone_without_the_base_is_an_error_that_names_the_fix() {
    let project = drafted();
    project.git(&["checkout", "-b", "topic"]);
    project.commit_all("Propose");
    project.git(&["clone", "--depth", "1", "--no-single-branch", "--no-local", ".", "../shallow"]);
    let run = gate_in(&project, "../shallow", &["--base", "origin/main"]);
    assert!(run.code == 1 && run.stderr.contains("fetch-depth: 0"), "{run:?}");
    assert_eq!(project.assize(&["gate", "--base", "absent"]).code, 1);
}

#[test]
fn a_broken_committed_policy_stops_adrs_but_not_its_own_fix() {
    let project = drafted();
    project.write("assize.toml", "[policy]\nminimum = 1\n");
    project.commit_all("Break the policy");
    project.write("assize.toml", "");
    staged(&project, 0);
    project.write(ADR, SOUND.replace("six hours", "a day"));
    assert!(project.assize(&["gate"]).stderr.contains("cannot read the policy at HEAD"));
}

#[test]
fn github_gets_annotations_and_a_summary_in_which_names_stay_text() {
    let project = drafted();
    project.write("docs/adr/0104-a,b|c.md", SETTLED);
    let mut command = project.assize_command(&["gate", "--format", "github"]);
    let run = Run::from(command.env("GITHUB_STEP_SUMMARY", project.path("../summary.md")).output().unwrap());
    assert!(
        run.code == 4 && run.stdout.contains("::error file=docs/adr/0104-a%2Cb|c.md,title=ADR unreviewed::"),
        "{run:?}"
    );
    assert!(project.read("../summary.md").contains(r"| docs/adr/0104-a,b\|c.md | unreviewed |"));
}

#[test]
fn the_next_command_works_from_a_subfolder() {
    let project = drafted();
    let mut review = project.assize_command(&["review", ADR]);
    assert_eq!(review.current_dir(project.path("src")).output().unwrap().status.code(), Some(4));
}
