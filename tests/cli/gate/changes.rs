//! Which changes need a review, and which do not.

use serde_json::json;

use super::*;

/// Only the accepted ADR, committed.
fn settled() -> Project {
    let project = drafted();
    remove(&project, ADR);
    project
}

#[test]
fn a_log_is_no_evidence_and_neither_are_the_rules_alone() {
    let project = drafted();
    project.write(LOG, "# ADR Debate Log\n\n- **Outcome**: Consensus\n");
    assert_eq!(staged(&project, 4)[0]["next"], format!("assize review {ADR} --delegate"));
    project.assize(&["review", ADR]);
    assert_eq!(staged(&project, 4)[0]["state"], "unreviewed");
}

#[test]
fn line_ends_a_mark_trailing_space_and_a_rename_need_nothing() {
    let project = settled();
    project.write(SETTLED_ADR, format!("\u{feff}{}\r\n", SETTLED.replace('\n', " \t\r\n")));
    assert_eq!(staged(&project, 0), json!([]));
    project.git(&["mv", SETTLED_ADR, "docs/adr/0101-one-store.md"]);
    assert_eq!(staged(&project, 0), json!([]));
    project.write("docs/adr/0101-one-store.md", SETTLED.replace("Saturday", "Sunday"));
    let records = staged(&project, 4);
    assert_eq!(
        (records.as_array().unwrap().len(), &records[0]["path"]),
        (1, &json!("docs/adr/0101-one-store.md"))
    );
}

#[test]
fn a_review_survives_a_rename_a_squash_and_a_windows_checkout() {
    let project = reviewed().project;
    project.git(&["checkout", "-b", "topic"]);
    project.commit_all("Add the ADR");
    project.git(&["mv", ADR, "docs/adr/reminders.md"]);
    for file in ["docs/adr/reminders.md", RECORD] {
        project.write(file, project.read(file).replace('\n', "\r\n"));
    }
    project.commit_all("Rename it");
    project.git(&["checkout", "main"]);
    project.git(&["merge", "--squash", "topic"]);
    assert_eq!(gate(&project, &["--staged"], 0)[0]["state"], "reviewed");
}

#[test]
fn a_proposal_may_be_marked_rejected_but_not_accepted_or_reworded() {
    let project = drafted();
    project.commit_all("Propose");
    for (status, tail, code) in [
        ("Rejected", "", 0),
        ("accepted", "", 4),
        ("rejected", "But do it anyway.\n", 4),
        ("rejected, mostly", "", 4),
    ] {
        project.write(ADR, SOUND.replace("status: proposed", &format!("status: {status}")) + tail);
        staged(&project, code);
    }
    project.write(ADR, SOUND);
    project.write(SETTLED_ADR, SETTLED.replace("Accepted", "Rejected"));
    staged(&project, 4);
}

#[test]
fn a_draft_that_its_review_blocked_may_be_committed_as_rejected() {
    let court = Court::new(critic_blocks);
    court.review(&["--max-rounds", "1"], 2);
    court.edit("status: proposed", "status: rejected");
    staged(&court.project, 0);
}

#[test]
fn a_reviewed_successor_covers_its_predecessors_status_and_backlink_and_no_more() {
    let court = Court::new(|_| None);
    court.edit("* [ADR 101](0101-keep-all-state-in-postgresql.md) keeps all state in PostgreSQL.\n", "");
    court.edit(
        "## Context and",
        "Supersedes [ADR 101](0101-keep-all-state-in-postgresql.md).\n\n## Context and",
    );
    let link = "[103. Record each reminder in the database](0103-record-each-reminder-in-the-database.md)";
    let superseded = SETTLED.replace("Accepted", &format!("Superseded by {link}"));
    court.project.write(SETTLED_ADR, &superseded);
    assert_eq!(staged(&court.project, 4)[0]["state"], "unreviewed");
    court.review(&[], 0);
    for (text, code) in [
        (superseded.clone(), 0),
        (SETTLED.replace("Accepted", "Superseded by ADR-0103"), 0),
        (SETTLED.replace("Accepted", &format!("Superseded\n\nSee {link}.")), 0),
        (superseded.replace("Saturday", "Sunday"), 4),
        (superseded.replace("database.md)", "database.md), so drop the backups"), 4),
        (superseded.replace("One backup restores everything. ", ""), 4),
        (superseded.clone() + "\nRecord each reminder.\n", 4),
    ] {
        court.project.write(SETTLED_ADR, &text);
        staged(&court.project, code);
    }
}

#[test]
fn a_successor_covers_only_what_it_says_it_supersedes() {
    let project = reviewed().project;
    project.write(SETTLED_ADR, SETTLED.replace("Accepted", "Superseded by ADR-0103"));
    staged(&project, 4);
}

#[test]
fn deleting_an_accepted_adr_is_stopped_with_its_dependants_until_it_is_waived() {
    let project = drafted();
    project.commit_all("Propose");
    project.git(&["checkout", "-b", "topic"]);
    project.git(&["mv", SETTLED_ADR, "src/old.bak"]);
    let record = &staged(&project, 2)[0];
    let reason = record["reason"].as_str().unwrap();
    assert!(reason.contains(ADR) && reason.contains("supersede"), "{reason}");
    project.commit_all("Move it away");
    waive(&project, SETTLED_ADR);
    project.commit_all("Waive that");
    assert_eq!(gate(&project, &["--base", "main"], 0)[0]["state"], "waived");
}

#[test]
fn an_uncited_draft_may_be_deleted_but_a_new_adr_does_not_hide_a_deletion() {
    let project = drafted();
    project.commit_all("Propose");
    remove(&project, ADR);
    staged(&project, 0);
    remove(&project, SETTLED_ADR);
    project.write("docs/adr/0101-reminders.md", SOUND.replace("six hours", "a day"));
    waive(&project, "docs/adr/0101-reminders.md");
    assert_eq!(staged(&project, 2)[0]["state"], "blocked");
}

#[test]
fn a_waiver_is_for_one_text_and_not_for_its_deletion() {
    let project = settled();
    project.write(SETTLED_ADR, SETTLED.replace("Saturday", "Sunday"));
    waive(&project, "101");
    let record = &staged(&project, 0)[0];
    assert_eq!((&record["state"], &record["reason"]), (&json!("waived"), &json!("by Lending team: A typo")));
    project.commit_all("Fix a typo");
    project.write(SETTLED_ADR, SETTLED.replace("Saturday", "Monday"));
    let record = &staged(&project, 4)[0];
    assert!(record["state"] == "stale" && record["diff"].as_str().unwrap().contains("Monday"));
    remove(&project, SETTLED_ADR);
    staged(&project, 2);
}

#[test]
fn an_adr_does_not_escape_by_becoming_unreadable_or_unlike_one() {
    let project = settled();
    project.write("docs/architecture/storage.md", SETTLED);
    project.commit_all("Add one among other documents");
    project.write("docs/architecture/storage.md", "Use whatever you like.\n");
    staged(&project, 4);
    project.write(SETTLED_ADR, b"\x00\x01\x02\xff\x00\x00\x07");
    assert_eq!(staged(&project, 2)[0]["state"], "invalid");
}

#[cfg(unix)]
#[test]
fn an_adr_behind_a_link_is_watched() {
    let project = settled();
    project.write("notes/0105-tea.md", "# Tea\n\nWe drink it.\n");
    project.commit_all("Add a note");
    std::os::unix::fs::symlink("../../notes", project.path("docs/adr/more")).unwrap();
    assert_eq!(staged(&project, 4)[0]["path"], "notes/0105-tea.md");
    project.commit_all("Link it");
    project.write("notes/0105-tea.md", SOUND);
    assert_eq!(gate(&project, &[], 4)[0]["path"], "notes/0105-tea.md");
}
