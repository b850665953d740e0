//! The user's files are safe.

use std::fs;
use std::sync::{Arc, OnceLock};

use serde_json::json;

use crate::support::panel::*;

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn edits_change_only_the_bytes_meant_and_undo_restores_the_rest() {
    let encodings: [fn(&str) -> Vec<u8>; 3] =
        [|text| text.into(), |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(), utf16];
    for encode in encodings {
        let court = Court::new(critic_blocks);
        court.project.write(ADR, encode(SOUND));
        court.review(&[], 0);
        let expected = SOUND.replace(PASSAGE, MENDED).replace("status: proposed", "status: accepted");
        assert_eq!(fs::read(court.project.path(ADR)).unwrap(), encode(&expected));
        assert_eq!(court.project.assize(&["undo", "103"]).code, 0);
        assert_eq!(fs::read(court.project.path(ADR)).unwrap(), encode(SOUND));
    }
}

#[test]
fn undo_refuses_to_lose_the_authors_later_edits() {
    let court = Court::new(critic_blocks);
    assert!(court.project.assize(&["undo", ADR]).stderr.contains("nothing to undo"));
    court.review(&[], 0);
    court.edit("six hours", "a day");
    let run = court.project.assize(&["undo", ADR]);
    assert!(run.code == 1 && run.stderr.contains("the earlier text is in .assize/"), "{run:?}");
    assert!(court.project.read(ADR).contains("a day"));
}

#[test]
fn consensus_on_a_patch_is_incomplete_until_the_patch_is_applied() {
    for line_end in ["\n", "\r\n"] {
        let court = Court::new(critic_blocks);
        let original = SOUND.replace('\n', line_end);
        court.project.write(ADR, &original);
        let result = court.review(&["--no-edit"], 4);
        assert_eq!((&result["debate"], court.project.read(ADR)), (&json!("consensus"), original.clone()));

        let (calls, patch) = (court.turns().len(), result["patch"].as_str().unwrap());
        court.project.git(&["apply", patch]);
        court.review(&["--no-edit"], 0);
        assert_eq!(
            (court.turns().len(), court.project.read(ADR)),
            (calls, original.replace(PASSAGE, MENDED))
        );
        assert!(!court.project.path(patch).exists());
    }
}

#[test]
fn a_file_that_changes_during_the_review_is_left_alone_and_does_not_pass() {
    let file = Arc::new(OnceLock::new());
    let known = file.clone();
    let court = Court::new(move |turn| {
        if turn.is(Task::Vote, "critic") {
            fs::write(known.get().unwrap(), format!("{SOUND}\nTyped meanwhile.\n")).unwrap();
        }
        critic_blocks(turn)
    });
    file.set(court.project.path(ADR)).unwrap();
    assert!(court.review(&[], 4)["next"][0].as_str().unwrap().contains("changed during the review"));
    assert_eq!(court.project.read(ADR), format!("{SOUND}\nTyped meanwhile.\n"));
}

#[test]
fn policy_can_leave_the_status_to_a_person_whose_edit_the_record_covers() {
    let court = Court::new(|_| None);
    court.configure("[review]\nset_status = false\n");
    court.review(&[], 0);
    assert_eq!(court.project.read(ADR), SOUND);
    court.edit("status: proposed", "status: accepted");
    court.review(&[], 0);
    assert_eq!(court.turns().len(), 6);
}

#[test]
fn a_status_other_than_proposed_is_left_alone() {
    let court = Court::new(|_| None);
    court.edit("status: proposed", "status: rejected");
    assert_eq!(court.review(&[], 0)["edited"], false);
}

#[test]
fn a_log_written_by_hand_is_kept() {
    let court = Court::new(|_| None);
    court.project.write(LOG, "Notes from the meeting.");
    court.review(&[], 0);
    assert_eq!(court.project.read(".agents/critique/ADR-0103-debate-log-1.md"), "Notes from the meeting.");
}

#[test]
fn an_edited_record_is_not_built_upon() {
    let court = Court::new(|_| None);
    court.review(&[], 0);
    court
        .project
        .write(RECORD, court.project.read(RECORD).replacen("\"payload\": \"e", "\"payload\": \"f", 1));
    fs::remove_dir_all(court.project.path(".assize")).unwrap();
    court.review(&[], 0);
    assert_eq!(court.turns().len(), 12);
}

#[test]
fn a_journal_that_came_with_the_repository_is_refused() {
    let court = Court::new(|_| None);
    court.review(&[], 0);
    assert!(!court.project.git(&["status", "--porcelain"]).contains(".assize"));
    court.project.git(&["add", "--force", ".assize"]);
    let run = court.run(&[]);
    assert!(run.code == 1 && run.stderr.contains("must stay local"), "{run:?}");
}
