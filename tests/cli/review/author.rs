//! The author's part: edits, replies, restarts and amendments.

use serde_json::json;

use crate::support::panel::*;

/// The critic blocks, and the reviser needs the author unless the author has named the janitor.
fn asks_the_author() -> Court {
    Court::new(|turn| match turn.task {
        Task::Revision if !turn.prompt.contains("janitor") => Some(turn.revision("question", &[])),
        _ => critic_blocks(turn),
    })
}

#[test]
fn a_question_pauses_the_debate_and_running_it_again_costs_nothing() {
    let court = asks_the_author();
    let result = court.review(&[], 2);
    assert_eq!(
        (&result["status"], &result["findings"][0]["question"]),
        (&json!("needs-revision"), &json!("Who watches it?"))
    );
    assert!(result["next"][0].as_str().unwrap().contains(&format!("assize reply {ADR} F1")));
    let calls = court.turns().len();
    let next = &court.review(&["--model", "test/scripted"], 2)["next"][0];
    assert!(next.as_str().unwrap().ends_with("--model test/scripted`."), "{next}");
    assert_eq!(court.turns().len(), calls);
}

#[test]
fn a_reply_to_a_question_is_written_in_and_voted_on() {
    let court = asks_the_author();
    court.review(&[], 2);
    assert_eq!(court.project.assize(&["reply", "ADR-103", "f1", "The janitor does."]).code, 0);
    assert_eq!(court.review(&[], 0)["rounds"], 2);
    assert!(court.project.read(ADR).contains(MENDED));
}

#[test]
fn an_edit_by_the_author_continues_the_same_debate() {
    let court = asks_the_author();
    court.review(&[], 2);
    court.edit(PASSAGE, MENDED);
    assert_eq!(court.review(&[], 0)["rounds"], 2);
    assert_eq!((court.asked(Task::Review).len(), court.asked(Task::Vote).len()), (6, 6));
}

#[test]
fn a_reply_goes_to_the_seat_and_then_to_a_tie_breaker() {
    let court = Court::new(|turn| match turn.task {
        Task::Revision => Some(turn.revision("taken", &[("absent", "")])),
        Task::Vote => Some(turn.ballot("block", "open", &[])),
        _ => critic_blocks(turn),
    });
    court.review(&[], 2);
    court.project.assize(&["reply", ADR, "F1", "It is watched already."]);
    court.review(&[], 2);
    let heard: Vec<_> =
        court.turns().into_iter().filter(|turn| turn.prompt.contains("It is watched already.")).collect();
    assert!(heard[0].is(Task::Vote, "critic") && heard[1].is(Task::Ruling, "high-level-advisor"));
}

#[test]
fn a_reply_to_no_open_finding_names_those_that_are() {
    let court = asks_the_author();
    assert!(court.project.assize(&["reply", ADR, "F1", "Hm."]).stderr.contains("has not been reviewed"));
    court.review(&[], 2);
    let run = court.project.assize(&["reply", ADR, "F7", "Hm."]);
    assert!(run.code == 1 && run.stderr.contains("await a reply: F1"), "{run:?}");
}

#[test]
fn a_restart_keeps_a_line_of_the_old_debate_and_cannot_buy_a_pass() {
    let court = relents();
    court.review(&["--max-rounds", "1"], 2);
    let result = court.review(&["--restart", "--max-rounds", "1"], 2);
    assert_eq!(
        (&result["findings"][0]["message"], &result["findings"][0]["state"]),
        (&json!("Nobody watches the job"), &json!("open"))
    );
    assert!(court.project.read(LOG).contains("debate 1, on the whole ADR: concluded without consensus"));

    court.edit(PASSAGE, MENDED);
    assert_eq!(court.review(&["--restart"], 0)["rounds"], 1);
}

#[test]
fn deleting_the_record_cannot_buy_a_pass() {
    let court = relents();
    court.review(&["--max-rounds", "1"], 2);
    std::fs::remove_dir_all(court.project.path(".agents")).unwrap();
    court.review(&["--max-rounds", "1"], 2);
}

#[test]
fn a_fix_that_was_never_applied_does_not_survive_a_restart() {
    let court = relents();
    court.review(&["--no-edit"], 4);
    court.review(&["--restart", "--max-rounds", "1"], 2);
}

#[test]
fn a_debate_goes_on_from_its_record_on_another_machine() {
    let court = asks_the_author();
    court.review(&[], 2);
    std::fs::remove_dir_all(court.project.path(".assize")).unwrap();
    court.edit(PASSAGE, MENDED);
    assert_eq!(court.review(&[], 0)["rounds"], 2);
}

#[test]
fn a_change_after_consensus_is_an_amendment_centred_on_the_diff() {
    let court = Court::new(|_| None);
    court.review(&[], 0);
    court.edit(PASSAGE, MENDED);
    let result = court.review(&[], 0);
    assert_eq!((&result["amendment"], &result["rounds"]), (&json!(true), &json!(1)));
    let prompt = court.asked(Task::Review).pop().unwrap().prompt;
    assert!(
        prompt.contains(&format!("-* Bad, because {PASSAGE}")) && !prompt.contains("-status"),
        "{prompt}"
    );
}

#[test]
fn a_change_to_an_adr_accepted_before_assize_is_an_amendment_too() {
    let court = Court::new(|_| None);
    court.edit("status: proposed", "status: accepted");
    court.project.commit_all("Accept it");
    court.edit(PASSAGE, MENDED);
    assert_eq!(court.review(&[], 0)["amendment"], true);
}
