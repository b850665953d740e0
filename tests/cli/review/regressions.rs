//! Sequences in which a finding could slip away, or a debate could stick.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::json;

use crate::support::Reply;
use crate::support::panel::*;

/// The critic blocks. Later every seat accepts, and speaks to its findings only if the fix is in the text.
fn inattentive(turn: &Turn) -> Option<serde_json::Value> {
    let is_unmended = turn.task == Task::Vote && turn.prompt.contains(&format!("\n* Bad, because {PASSAGE}"));
    critic_blocks(turn).or(is_unmended.then(|| {
        let mut ballot = turn.agreeable();
        ballot["earlier_findings"] = json!([]);
        ballot
    }))
}

#[test]
fn an_edit_that_leaves_out_the_unapplied_fix_reopens_the_finding() {
    let court = Court::new(inattentive);
    court.review(&["--no-edit"], 4);
    court.edit("six hours", "half a day");
    assert_eq!(court.review(&["--max-rounds", "3"], 2)["findings"][0]["state"], "open");
}

#[test]
fn undoing_a_fix_reopens_the_finding_in_the_same_debate() {
    let court = Court::new(inattentive);
    court.review(&[], 0);
    court.project.assize(&["undo", ADR]);
    let result = court.review(&["--max-rounds", "3"], 2);
    assert_eq!((&result["amendment"], &result["findings"][0]["state"]), (&json!(false), &json!("open")));
}

#[test]
fn a_confirmed_p0_is_not_tried_again_after_a_restart() {
    let has_ruled = AtomicBool::new(false);
    let court = Court::new(move |turn| match turn.task {
        Task::Ruling if has_ruled.swap(true, SeqCst) => Some(turn.rulings("rejected", "P2")),
        _ => critic_blocks(turn),
    });
    court.review(&["--max-rounds", "1"], 2);
    assert_eq!(court.review(&["--restart", "--max-rounds", "1"], 2)["findings"][0]["state"], "open");
}

#[test]
fn the_findings_of_a_ballot_that_was_never_repaired_outlive_an_edit() {
    let court = Court::on("openai-chat", |turn| {
        let findings =
            [finding("P0", "Nobody watches the job", PASSAGE), finding("P2", "Slight", "not there")];
        let ballot = if turn.prompt.contains("half a day") {
            turn.ballot("accept", "open", &[])
        } else {
            turn.ballot("block", "open", &findings)
        };
        turn.is(Task::Review, "critic").then_some(if turn.is_repair && !turn.prompt.contains("half a day") {
            Reply::CutOff
        } else {
            Reply::Answer(ballot)
        })
    });
    court.review(&[], 4);
    court.edit("six hours", "half a day");
    assert_eq!(court.review(&["--max-rounds", "2"], 2)["findings"][0]["message"], "Nobody watches the job");
}

#[test]
fn a_p0_cannot_be_deferred_as_the_duplicate_of_a_p1() {
    let court = Court::new(|turn| match (turn.task, turn.seat.as_str()) {
        (Task::Review, "analyst") => {
            Some(turn.ballot("accept", "open", &[finding("P1", "No owner", "ten minutes")]))
        }
        (Task::Ruling, _) => {
            let mut answer = turn.rulings("deferred", "P1");
            for (field, value) in [("decision", "duplicate"), ("duplicate_of", "F2"), ("priority", "P0")] {
                answer["rulings"][0][field] = json!(value);
            }
            Some(answer)
        }
        _ => critic_blocks(turn),
    });
    court.configure("[limits]\nconcurrency = 1\n");
    let result = court.review(&["--max-rounds", "1"], 2);
    assert_eq!(
        (&result["findings"][0]["priority"], &result["findings"][0]["state"]),
        (&json!("P0"), &json!("open"))
    );
}

#[test]
fn another_adr_that_takes_over_a_number_is_no_amendment() {
    let court = Court::new(|_| None);
    court.review(&[], 0);
    std::fs::remove_file(court.project.path(ADR)).unwrap();
    court
        .project
        .write("docs/adr/0103-other.md", SOUND.replace("# Record each reminder in the database", "# Other"));
    assert_eq!(court.project.assize(&["review", "103", "--json"]).json()["amendment"], false);
}

#[test]
fn a_question_ends_with_its_finding() {
    let court = Court::new(|turn| (turn.task == Task::Revision).then(|| turn.revision("question", &[])));
    std::fs::remove_file(court.project.path("src/reminders.py")).unwrap();
    court.review(&[], 2);
    court.project.git(&["checkout", "src"]);
    court.review(&[], 0);
}

#[test]
fn dissent_is_no_way_to_invent_a_figure() {
    let court = Court::new(|turn| match (turn.task, turn.seat.as_str()) {
        (Task::Review, "analyst") => Some(turn.ballot("disagree-and-commit", "open", &[])),
        (Task::Revision, _) => {
            let mut revision = turn.agreeable();
            revision["dissent"] = json!(["A queue managed 98765 a second."]);
            Some(revision)
        }
        _ => critic_blocks(turn),
    });
    court.review(&[], 0);
    assert!(!court.project.read(ADR).contains("98765"));
}
