//! An answer that is empty or contradicts itself is sent back.

use serde_json::{Value, json};

use crate::support::panel::*;

type Change = fn(&mut Value);

fn all_missing(ballot: &mut Value) {
    let grades = ballot["assessment"]["reversibility"].as_object_mut().unwrap();
    grades.values_mut().for_each(|grade| *grade = json!("missing"));
}

/// Every review is changed so, and its repair too if the reviewer `insists`.
fn reviews(change: Change, insists: bool) -> Court {
    Court::new(move |turn| {
        let mut ballot =
            (turn.task == Task::Review && (insists || !turn.is_repair)).then(|| turn.agreeable())?;
        change(&mut ballot);
        Some(ballot)
    })
}

#[test]
fn a_hollow_accept_goes_back_and_never_counts() {
    let cases: [(Change, &str); 5] = [
        (|it| it["reason"] = json!(""), "reason: say"),
        (|it| it["reason"] = json!("N/A."), "reason: say"),
        (|it| it["assessment"]["strengths"] = json!(["none", " "]), "at least one strength"),
        (all_missing, "as missing, yet raise no finding"),
        (|it| it["assessment"]["reversibility"]["rollback"] = json!("missing"), "rollback as missing"),
    ];
    for (change, problem) in cases {
        let court = reviews(change, true);
        let result = court.review(&[], 4);
        assert!(result["failures"][0]["reason"].as_str().unwrap().contains(problem), "{result}");
        assert_eq!(court.project.read(ADR), SOUND);
    }
    let court = reviews(all_missing, false);
    court.review(&[], 0);
    assert_eq!(court.asked(Task::Review).len(), 12);
}

#[test]
fn a_terse_honest_accept_counts_at_once() {
    let cases: [Change; 3] = [
        |it| it["reason"] = json!("Sound."),
        |it| {
            it["assessment"]["reversibility"]["rollback"] = json!("missing");
            it["assessment"]["gaps"] = json!(["No rollback, but it is one table."]);
            it["assessment"]["strengths"] = json!([]);
        },
        |it| {
            all_missing(it);
            it["findings"] = json!([finding("P2", "Says nothing on undoing it", PASSAGE)]);
        },
    ];
    for change in cases {
        let court = reviews(change, true);
        court.review(&[], 0);
        assert_eq!(court.asked(Task::Review).len(), 6);
    }
}

#[test]
fn a_hollow_vote_closes_no_finding() {
    let cases: [Change; 3] = [
        |it| it["reason"] = json!("..."),
        |it| it["earlier_findings"][0]["reason"] = json!("resolved"),
        |it| {
            let open = json!({ "finding": "F1", "state": "open", "reason": "It still stands." });
            it["earlier_findings"].as_array_mut().unwrap().push(open);
        },
    ];
    for change in cases {
        let court = Court::new(move |turn| {
            let mut vote = turn.agreeable();
            if !turn.is(Task::Vote, "critic") {
                return critic_blocks(turn);
            }
            change(&mut vote);
            Some(vote)
        });
        let run = court.run(&["--max-rounds", "2", "--json"]);
        assert!(run.code != 0 && run.json()["findings"][0]["state"] == "open", "{run:?}");
    }
}

#[test]
fn a_hollow_ruling_leaves_the_finding_as_it_was_raised() {
    let cases: [(Change, &str); 2] = [
        (|it| it["rationale"] = json!("n/a"), "say what you checked"),
        (|it| it["split"] = json!(true), "split is only for"),
    ];
    for (change, problem) in cases {
        let court = Court::new(move |turn| {
            let mut rulings = turn.rulings("rejected", "P2");
            rulings["rulings"].as_array_mut().unwrap().iter_mut().for_each(change);
            (turn.task == Task::Ruling).then_some(rulings).or_else(|| critic_blocks(turn))
        });
        assert_eq!(court.review(&["--max-rounds", "1"], 2)["findings"][0]["state"], "open");
        assert!(court.asked(Task::Ruling)[1].prompt.contains(problem));
    }
}
