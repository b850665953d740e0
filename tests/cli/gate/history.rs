//! Renumbering, switching branches, and several steps of an ADR's life in one change.

use serde_json::json;

use super::*;
use crate::support::Run;

const RENUMBERED: &str = "docs/adr/0104-record-each-reminder-in-the-database.md";

/// On a branch, the draft supersedes the settled ADR and has been accepted.
pub fn with_successor() -> Court {
    let court = on_branch(Court::new(|_| None));
    court.edit("* [ADR 101](0101-keep-all-state-in-postgresql.md) keeps all state in PostgreSQL.\n", "");
    court.edit(
        "## Context and",
        "Supersedes [ADR 101](0101-keep-all-state-in-postgresql.md).\n\n## Context and",
    );
    court.project.write(SETTLED_ADR, SETTLED.replace("Accepted", "Superseded by ADR-0103"));
    court.review(&[], 0);
    court
}

#[test]
fn an_accepted_adr_cannot_be_rejected_on_the_strength_of_its_draft() {
    let court = reviewed();
    court.project.commit_all("Accept");
    court.edit("status: accepted", "status: rejected");
    staged(&court.project, 4);
}

#[test]
fn a_supersession_may_update_the_date_but_must_name_the_right_records() {
    let project = with_successor().project;
    let superseded = project.read(SETTLED_ADR);
    project.write(SETTLED_ADR, superseded.replace("2026-02-09", "2026-12-01"));
    staged(&project, 0);
    project.write(SETTLED_ADR, superseded.replace("ADR-0103", "ADR-0009"));
    staged(&project, 4);

    project.write(SETTLED_ADR, &superseded);
    project.write("docs/shop/adr/0101-use-tea.md", SETTLED);
    project.commit_all("Add another series");
    project.write("docs/shop/adr/0101-use-tea.md", &superseded);
    staged(&project, 4);
}

#[test]
fn waivers_before_and_after_a_supersession_do_not_undo_it() {
    let court = with_successor();
    let project = &court.project;
    project.write(SETTLED_ADR, SETTLED.replace("Saturday", "Sunday"));
    waive(project, "101");
    project.commit_all("Fix a typo");
    project.write(SETTLED_ADR, project.read(SETTLED_ADR).replace("Accepted", "Superseded by ADR-0103"));
    court.edit("six hours", "6 hours");
    waive(project, "103");
    project.commit_all("Supersede");
    gate(project, &["--base", "main"], 0);
}

#[test]
fn an_amendment_may_rest_on_a_waived_text() {
    let court = Court::new(|_| None);
    court.edit("status: proposed", "status: accepted");
    court.project.commit_all("History");
    court.project.git(&["checkout", "-b", "topic"]);
    court.edit("six hours", "6 hours");
    waive(&court.project, ADR);
    court.project.commit_all("Fix a typo");
    court.edit(PASSAGE, MENDED);
    court.review(&[], 0);
    court.project.commit_all("Amend");
    assert_eq!(gate(&court.project, &["--base", "main"], 0)[0]["state"], "reviewed");
}

#[test]
fn a_review_follows_its_adr_to_a_new_number_whether_it_passed_or_not() {
    for (court, code) in [(Court::new(|_| None), 0), (Court::new(critic_blocks), 2)] {
        court.review(&["--max-rounds", "1"], code);
        let calls = court.turns().len();
        std::fs::rename(court.project.path(ADR), court.project.path(RENUMBERED)).unwrap();
        let run = court.project.assize(&["review", "104", "--max-rounds", "1", "--json"]);
        assert_eq!((run.code, &run.json()["path"], court.turns().len()), (code, &json!(RENUMBERED), calls));
        staged(&court.project, code);
    }
}

#[test]
fn two_adrs_with_one_number_never_share_a_record() {
    let record_of = |path: &str| {
        let project = Project::new();
        project.write(path, SOUND);
        project.assize(&["review", path, "--json"]).json()["record"].clone()
    };
    assert_ne!(record_of("docs/adr/0103-one.md"), record_of("docs/adr/0103-two.md"));
}

#[test]
fn work_on_another_branch_does_not_leak_into_this_ones_record() {
    let court = reviewed();
    let project = &court.project;
    project.commit_all("Accept");
    project.git(&["checkout", "-b", "topic"]);
    court.edit(PASSAGE, MENDED);
    project.assize(&["review", ADR, "--delegate"]);
    project.commit_all("Start an amendment");
    project.git(&["checkout", "main"]);
    project.assize(&["seat", "list"]);
    court.review(&[], 0);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn the_next_command_stages_whatever_clears_the_gate() {
    let court = Court::new(critic_blocks);
    let project = &court.project;
    project.git(&["add", "-A"]);
    court.review(&[], 0);
    assert_eq!(gate(project, &["--staged"], 4)[0]["next"], format!("git add --force .agents/critique {ADR}"));
    project.commit_all("Accept");

    project.git(&["rm", SETTLED_ADR]);
    waive(project, SETTLED_ADR);
    assert_eq!(gate(project, &["--staged"], 2)[0]["next"], "git add --force .agents/critique");
    std::fs::copy(project.path(".git/index"), project.path(".git/next-index-1.lock")).unwrap();
    let mut partial = project.assize_command(&["gate", "--staged"]);
    let run = Run::from(partial.env("GIT_INDEX_FILE", ".git/next-index-1.lock").output().unwrap());
    assert!(run.stdout.contains(&format!("git commit {SETTLED_ADR} .agents/critique")), "{run:?}");
}
