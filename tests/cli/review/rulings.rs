//! Phase 2: merging, disputes and who rules on them.

use serde_json::{Value, json};

use crate::support::panel::*;

fn of_kind(kind: &str) -> Value {
    let mut finding = finding("P1", "Nobody watches the job", PASSAGE);
    finding["kind"] = json!(kind);
    finding
}

#[test]
fn structure_goes_to_the_architect_and_the_rest_to_the_advisor_unless_it_is_their_own_dispute() {
    for (raisers, kind, judge) in [
        (&["critic"][..], "structure", "architect"),
        (&["critic"], "substance", "high-level-advisor"),
        (&["architect"], "structure", "high-level-advisor"),
        (&["high-level-advisor"], "substance", "architect"),
    ] {
        let court = Court::new(move |turn| match turn.task {
            Task::Review if raisers.contains(&turn.seat.as_str()) => {
                Some(turn.ballot("accept", "open", &[of_kind(kind)]))
            }
            Task::Ruling => Some(turn.rulings("rejected", "P2")),
            _ => None,
        });
        let result = court.review(&[], 0);
        assert_eq!((&result["rounds"], &result["findings"][0]["state"]), (&json!(1), &json!("rejected")));
        let [ruling] = &court.asked(Task::Ruling)[..] else { panic!("expected one ruling") };
        assert_eq!(ruling.seat, judge);
        assert!(!ruling.prompt.contains("critic"), "the party is named");
    }
}

#[test]
fn seats_that_agree_need_no_ruling_and_each_must_close_its_own_claim() {
    let court = Court::new(|turn| match (turn.task, turn.seat.as_str()) {
        (Task::Review, "critic" | "analyst") => Some(turn.ballot("accept", "open", &[of_kind("substance")])),
        (Task::Vote, "analyst") => Some(turn.ballot("accept", "open", &[])),
        _ => None,
    });
    let result = court.review(&["--max-rounds", "2"], 2);
    assert!(court.asked(Task::Ruling).is_empty());
    assert_eq!(result["findings"].as_array().unwrap().len(), 1);
    assert_eq!(result["findings"][0]["seats"], json!(["critic", "analyst"]));
    assert_eq!(result["findings"][0]["state"], "open");
    assert!(
        court
            .project
            .read(LOG)
            .contains("| F1: Nobody watches the job | P1 | It will hurt. (critic, analyst")
    );
}

#[test]
fn a_tie_breaker_merges_findings_that_are_worded_differently() {
    let court = Court::new(|turn| match (turn.task, turn.seat.as_str()) {
        (Task::Review, "analyst") => {
            Some(turn.ballot("accept", "open", &[finding("P1", "No owner", "ten minutes")]))
        }
        (Task::Ruling, _) => {
            let mut answer = turn.agreeable();
            answer["rulings"][1]["decision"] = json!("Duplicate");
            answer["rulings"][1]["duplicate_of"] = json!("F1");
            Some(answer)
        }
        _ => critic_blocks(turn),
    });
    let result = court.review(&[], 0);
    assert_eq!(result["findings"].as_array().unwrap().len(), 1);
    assert_eq!(court.asked(Task::Revision)[0].findings, ["F1"]);
}

#[test]
fn an_overruled_blocker_is_asked_again_and_the_other_positions_are_reused() {
    let overruled = |stands_firm: bool| {
        Court::new(move |turn| match turn.task {
            Task::Ruling => Some(turn.rulings("rejected", "P2")),
            Task::Vote => {
                Some(turn.ballot(if stands_firm { "block" } else { "disagree-and-commit" }, "open", &[]))
            }
            Task::Revision => Some(turn.revision("rejected", &[])),
            _ => critic_blocks(turn),
        })
    };
    let court = overruled(false);
    assert_eq!(court.review(&[], 0)["rounds"], 2);
    assert_eq!(court.asked(Task::Vote).len(), 1);
    assert!(court.project.read(LOG).contains("| security | Accept | Reused, as the text is unchanged. |"));

    let result = overruled(true).review(&[], 2);
    assert_eq!(
        (&result["positions"]["critic"], &result["debate"]),
        (&json!("block"), &json!("awaiting-author"))
    );
}

#[test]
fn a_p1_can_be_deferred_and_a_p0_cannot() {
    let deferring = |priority: &'static str| {
        Court::new(move |turn| match turn.task {
            Task::Review if turn.seat == "critic" => {
                Some(turn.ballot("accept", "open", &[finding(priority, "Risk", PASSAGE)]))
            }
            Task::Ruling => Some(turn.rulings("deferred", priority)),
            Task::Vote => Some(turn.ballot("accept", "deferred", &[])),
            _ => None,
        })
    };
    assert_eq!(deferring("P1").review(&[], 0)["findings"][0]["state"], "deferred");
    assert_eq!(deferring("P0").review(&["--max-rounds", "2"], 2)["findings"][0]["state"], "open");
}

#[test]
fn six_accepts_do_not_close_a_rules_finding_but_a_ruling_does() {
    for (decision, code) in [("upheld", 2), ("rejected", 0)] {
        let court = Court::new(move |turn| match turn.task {
            Task::Revision => Some(turn.revision("rejected", &[])),
            Task::Ruling => Some(turn.rulings(decision, "P1")),
            _ => None,
        });
        court.project.write(ADR, SOUND.split("## Reversibility").next().unwrap());
        let result = court.review(&[], code);
        assert_eq!(result["findings"][0]["rule"], "reversibility");
        assert!(court.asked(Task::Vote).is_empty());
    }
}
