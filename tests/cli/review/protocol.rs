//! The paths that a debate can take.

use serde_json::json;

use crate::support::Reply;
use crate::support::model_server::APIS;
use crate::support::panel::*;

#[test]
fn a_clean_adr_is_accepted_in_one_round_and_six_calls_on_every_wire_format() {
    for api in APIS {
        let court = Court::on(api, |_| None);
        let result = court.review(&[], 0);
        assert_eq!((&result["status"], &result["rounds"]), (&json!("accepted"), &json!(1)), "{api}");
        assert_eq!((&result["assurance"], &result["route"]), (&json!("direct"), &json!("planner")));
        assert_eq!(result["usage"]["calls"], 6, "{api}");
        assert_eq!(court.project.read(ADR), SOUND.replace("status: proposed", "status: accepted"));
    }
}

#[test]
fn setting_the_status_leaves_the_record_valid_and_a_second_run_asks_nobody() {
    let court = Court::new(|_| None);
    court.review(&[], 0);
    let record = court.project.read(RECORD);
    court.review(&[], 0);
    assert_eq!((court.turns().len(), court.project.read(RECORD)), (6, record));
}

#[test]
fn one_revision_takes_at_most_sixteen_calls_and_all_six_see_the_new_text() {
    let court = Court::new(|turn| {
        let mut structural = finding("P1", "The drivers are out of order", "A rare duplicate is acceptable");
        structural["kind"] = json!("structure");
        critic_blocks(turn)
            .or(turn.is(Task::Review, "analyst").then(|| turn.ballot("accept", "open", &[structural])))
    });
    let result = court.review(&[], 0);
    assert_eq!((&result["rounds"], court.turns().len()), (&json!(2), 16));
    assert!(court.project.read(ADR).contains(MENDED));
    assert!(
        court.asked(Task::Vote).iter().all(|vote| vote.prompt.contains(&format!("+* Bad, because {MENDED}")))
    );
    let log = court.project.read(LOG);
    for heading in [
        "# ADR Debate Log: Record each reminder in the database",
        "## Summary",
        "- **Outcome**: Consensus",
        "## Debate State",
        "### Unresolved Issues",
        "### Blocking Concerns",
        "## Round 2 Summary",
        "### Key Issues Addressed",
        "### Major Changes Made",
        "### Agent Positions",
        "### Next Steps",
    ] {
        assert!(log.lines().any(|line| line == heading), "{heading} is not in\n{log}");
    }
    assert!(log.contains("**Models**: scripted-20260101"), "{log}");
}

#[test]
fn a_seat_sees_its_own_concerns_and_never_those_of_another_or_the_tally() {
    let court = Court::new(critic_blocks);
    court.configure("[limits]\nconcurrency = 1\n");
    court.review(&[], 0);
    for turn in court.turns().iter().filter(|turn| matches!(turn.task, Task::Review | Task::Vote)) {
        assert_eq!(
            turn.prompt.contains("Nobody watches the job"),
            turn.is(Task::Vote, "critic"),
            "{}",
            turn.seat
        );
        assert!(!turn.prompt.contains("The view of"));
    }
}

#[test]
fn the_six_reviews_share_at_least_seventy_percent_of_their_prompt() {
    let court = Court::new(|_| None);
    court.review(&[], 0);
    let reviews = court.asked(Task::Review);
    let shared = reviews[0].prompt.split("# Your seat").next().unwrap();
    assert!(reviews.iter().all(|review| review.prompt.starts_with(shared)));
    assert!(reviews.iter().all(|review| shared.len() * 10 >= review.prompt.len() * 7));
}

#[test]
fn dissent_is_logged_and_goes_into_the_alternatives_with_the_next_revision() {
    let court = Court::new(|turn| match (turn.task, turn.seat.as_str()) {
        (Task::Review | Task::Vote, "independent-thinker") => {
            Some(turn.ballot("disagree-and-commit", "open", &[]))
        }
        (Task::Revision, _) => {
            assert!(turn.prompt.contains("The view of independent-thinker."));
            let mut revision = turn.agreeable();
            revision["dissent"] = json!(["A retry would do.\n## Status <b>"]);
            Some(revision)
        }
        _ => critic_blocks(turn),
    });
    let result = court.review(&[], 0);
    assert_eq!(result["positions"]["independent-thinker"], "disagree-and-commit");
    let dissent = "own queue\n\nDissent recorded in review: A retry would do. \\## Status \\<b\\>\n\n## Decision Outcome";
    assert!(court.project.read(ADR).contains(dissent), "{}", court.project.read(ADR));
    assert!(court.project.read(LOG).contains("| Disagree-and-Commit | The view of independent-thinker."));
}

fn flags_scope(seats: &'static [&str]) -> Court {
    Court::new(move |turn| {
        let split = json!({ "concern": "Two things.", "split_into": ["Keep a table", "Waive fines"] });
        let mut answer = turn.agreeable();
        match turn.task {
            Task::Review if seats.contains(&turn.seat.as_str()) => answer["scope"] = split,
            Task::Revision => answer["split"] = split,
            _ => {}
        }
        Some(answer)
    })
}

#[test]
fn two_scope_flags_recommend_a_split_and_one_does_not() {
    flags_scope(&["architect"]).review(&[], 0);

    let court = flags_scope(&["architect", "critic"]);
    let result = court.review(&[], 2);
    assert_eq!(result["status"], "split-recommended");
    assert_eq!(court.project.read(ADR), SOUND);
    assert!(court.project.read(LOG).contains("1. ADR-0103-A: Keep a table\n2. ADR-0103-B: Waive fines"));
}

#[test]
fn the_author_can_talk_the_seats_out_of_a_split() {
    let court = flags_scope(&["architect", "critic"]);
    court.review(&[], 2);
    assert_eq!(court.project.assize(&["reply", "103", "split", "Fines follow from it."]).code, 0);
    court.review(&[], 0);
    let votes = court.asked(Task::Vote);
    assert!(votes.len() == 2 && votes.iter().all(|vote| vote.prompt.contains("Fines follow from it.")));
}

fn never_satisfied() -> Court {
    Court::new(|turn| match turn.task {
        Task::Vote if turn.seat == "critic" => Some(turn.ballot("block", "open", &[])),
        Task::Revision => Some(turn.revision("taken", &[("", "One more sentence.")])),
        _ => critic_blocks(turn),
    })
}

#[test]
fn ten_rounds_end_without_consensus_and_an_edit_buys_no_eleventh() {
    let court = never_satisfied();
    let result = court.review(&[], 2);
    assert_eq!((&result["rounds"], &result["debate"]), (&json!(10), &json!("concluded-without-consensus")));
    let log = court.project.read(LOG);
    assert!(
        log.contains("Concluded Without Consensus") && log.contains("| F1: Nobody watches the job | P0 |")
    );
    assert!(court.project.read(ADR).contains("status: proposed"));

    let calls = court.turns().len();
    court.edit(PASSAGE, MENDED);
    assert!(court.review(&[], 2)["next"][0].as_str().unwrap().contains("--restart"));
    assert_eq!(court.turns().len(), calls);
}

#[test]
fn max_rounds_lowers_the_cap_and_cannot_raise_it() {
    let court = never_satisfied();
    assert_eq!(court.review(&["--max-rounds", "2"], 2)["rounds"], 2);
    assert_eq!(court.review(&["--max-rounds", "3"], 2)["rounds"], 3);
    let run = court.run(&["--max-rounds", "11"]);
    assert!(run.code == 1 && run.stderr.contains("can only lower"), "{run:?}");
}

#[test]
fn an_excused_seat_skips_the_review_and_still_votes() {
    let court = Court::new(|turn| {
        let block = turn.ballot("block", "open", &[finding("P0", "Addresses leak", PASSAGE)]);
        (turn.is(Task::Vote, "security") && !turn.prompt.contains(MENDED)).then_some(block)
    });
    let result = court.review(&["--excuse", "security=No trust boundary moves"], 0);
    assert!(court.asked(Task::Review).iter().all(|review| review.seat != "security"));
    assert_eq!((&result["rounds"], &result["findings"][0]["state"]), (&json!(2), &json!("resolved")));
    assert!(court.project.read(LOG).contains("excused from the independent review: No trust boundary moves"));
}

#[test]
fn after_round_one_a_new_p1_is_admitted_on_changed_text_or_new_evidence_only() {
    let outcome_with = |quote: &'static str, citations: serde_json::Value| {
        let court = Court::new(move |turn| {
            let mut late = finding("P1", "One more thing", quote);
            late["citations"] = citations.clone();
            critic_blocks(turn)
                .or(turn.is(Task::Vote, "analyst").then(|| turn.ballot("accept", "open", &[late])))
        });
        court.run(&["--max-rounds", "2", "--json"]).json()
    };
    let unchanged = outcome_with("A rare duplicate is acceptable", json!([]));
    assert_eq!(
        (&unchanged["outcome"], &unchanged["findings"][1]["state"]),
        (&json!("pass"), &json!("not-admitted"))
    );
    assert_eq!(outcome_with(MENDED, json!([]))["outcome"], "fail");
    let evidence = json!([{ "path": "src/reminders.py", "line": 21, "quote": "loan.days_overdue == 1" }]);
    assert_eq!(outcome_with("A rare duplicate is acceptable", evidence)["outcome"], "fail");
}

#[test]
fn a_dry_run_counts_the_calls_and_neither_sends_nor_writes() {
    let court = Court::on("anthropic", |_| Some(Reply::Status(500)));
    let plan = court.review(&["--dry-run"], 0);
    assert_eq!(plan["calls"], 6);
    assert!(plan["input_tokens"].as_u64().unwrap() > 7000);
    assert!(plan["requests"][1]["prompt"].as_str().unwrap().contains(PASSAGE));
    assert!(court.turns().is_empty());
    assert!(!court.project.path(".agents").exists() && !court.project.path(".assize").exists());
}
