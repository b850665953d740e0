//! Each seat accounts for its own list, and each defect stands once.

use serde_json::{Value, json};

use crate::support::outside::{answer_all, take, tickets};
use crate::support::panel::{ADR, Court, LOG, PASSAGE, SETTLED_ADR, Task, Turn, drafted, finding};

/// The analyst's ballot, with its first item answered so.
fn analyst_says(turn: &Turn, answer: Value) -> Option<Value> {
    turn.is(Task::Review, "analyst").then(|| {
        let mut ballot = turn.agreeable();
        ballot["items"][0] = answer;
        ballot
    })
}

#[test]
fn each_seat_gets_a_list_of_its_own_and_the_report_shows_the_answers() {
    let court = Court::new(|turn| {
        let evidence =
            [json!({ "path": "src/reminders.py", "line": 15, "quote": "def send_reminder(relay: SMTP" })];
        analyst_says(
            turn,
            json!({ "item": 1, "note": "The module has it.", "evidence": evidence, "verdict": "holds" }),
        )
    });
    let result = court.review(&[], 0);
    let lists: Vec<_> = court.turns().iter().map(|turn| json!(turn.list("items")).to_string()).collect();
    assert_eq!(lists.iter().filter(|it| it.len() > 2).collect::<std::collections::HashSet<_>>().len(), 6);
    assert!(
        court
            .turns()
            .iter()
            .any(|it| it.seat == "architect" && json!(it.list("items")).to_string().contains(SETTLED_ADR))
    );
    assert_eq!(result["checked"]["analyst"]["holds"], 1);
    court.project.assize(&["report", ADR, "--out", "report.html"]);
    assert!(court.project.read("report.html").contains("The module has it."));
}

#[test]
fn an_item_left_unanswered_sends_the_answer_back_and_never_passes() {
    let without_first =
        |turn: &Turn| analyst_says(turn, json!({ "item": 0, "note": "Another thing.", "verdict": "holds" }));
    let stubborn = Court::new(without_first);
    let result = stubborn.review(&[], 4);
    assert!(result["failures"][0]["reason"].as_str().unwrap().contains("items: answer 1,"), "{result:#}");

    // The repair gives the missing item alone.
    let willing = Court::new(move |turn| match turn.is_repair {
        false => without_first(turn),
        true => {
            let mut ballot = turn.agreeable();
            ballot["items"].as_array_mut().unwrap().truncate(1);
            Some(ballot)
        }
    });
    assert_eq!(willing.review(&[], 0)["usage"]["calls"], 7);
}

#[test]
fn a_claim_holds_only_on_evidence_that_code_confirms() {
    let invented = json!([{ "path": "src/reminders.py", "line": 1, "quote": "no such words anywhere" }]);
    for (note, evidence, problem) in [
        ("It is so.", json!([]), Some("needs evidence")),
        ("It is so.", invented, Some("its evidence src/reminders.py:1 fails")),
        ("It is 40 * 30 = 120.", json!([]), Some("the sum in its note is wrong")),
        ("It is 40 * 30 = 1,200.", json!([]), None),
    ] {
        let court = Court::new(move |turn| {
            analyst_says(turn, json!({ "item": 1, "note": note, "evidence": evidence, "verdict": "holds" }))
        });
        let holds = court.review(&[], 0)["checked"]["analyst"]["holds"].clone();
        let repair = court.turns().into_iter().find(|turn| turn.is_repair);
        assert_eq!(repair.map(|it| it.prompt.contains(problem.unwrap())), problem.map(|_| true), "{note}");
        assert_eq!(holds.is_null(), problem.is_some(), "{note}");
    }
}

#[test]
fn an_item_that_fails_becomes_a_finding_even_if_its_reviewer_raises_none() {
    let court = Court::new(|turn| {
        analyst_says(turn, json!({ "item": 1, "note": "The job runs hourly.", "verdict": "fails" }))
    });
    let result = court.review(&["--max-rounds", "1"], 2);
    assert_eq!(result["findings"][0]["message"], "The job runs hourly.");
}

#[test]
fn a_teams_seat_votes_and_the_gate_asks_for_it() {
    let court = Court::new(|_| None);
    court.review(&[], 0);
    let plain = court.project.read("assize.toml");
    court.configure(
        "[review.seats]\nprivacy = ['Whose data is kept?']\nsecurity = ['Is card data touched?']\n",
    );
    court.project.git(&["add", "assize.toml"]);
    court.project.git(&["commit", "-m", "Add a seat"]);
    assert_eq!(
        court.project.assize(&["gate", "--json"]).json()["records"][0]["reason"],
        "its review lacks the seat privacy"
    );

    // Taking it out without a commit changes nothing.
    court.project.write("assize.toml", plain);
    assert_eq!(court.review(&[], 0)["positions"]["privacy"], "accept");
    let asked = court.turns();
    assert!(asked.len() == 7 && asked[6].list("items")[0]["text"] == "Whose data is kept?");
    assert!(court.project.assize(&["gate"]).stdout.contains("seven reviewers agree"));
    court.review(&["--restart"], 0);
    let security = court.turns().into_iter().rfind(|turn| turn.seat == "security").unwrap();
    assert_eq!(security.list("items").last().unwrap()["text"], "Is card data touched?");
}

#[test]
fn findings_of_any_priority_about_one_defect_are_merged_with_everyone_who_raised_them() {
    let court = Court::new(|turn| match (turn.task, turn.seat.as_str()) {
        (Task::Review, "critic") => {
            Some(turn.ballot("accept", "open", &[finding("P2", "Nobody is named", PASSAGE)]))
        }
        (Task::Review, "security") => {
            Some(turn.ballot("accept", "open", &[finding("P2", "An unwatched task", PASSAGE)]))
        }
        (Task::Merge, _) => {
            let ids: Vec<_> = turn.list("findings").iter().map(|it| it["id"].clone()).collect();
            Some(json!({ "groups": [{ "defect": "No owner", "findings": ids }] }))
        }
        _ => None,
    });
    let findings = court.review(&[], 0)["findings"].clone();
    assert_eq!(
        (findings.as_array().unwrap().len(), &findings[0]["seats"]),
        (1, &json!(["critic", "security"]))
    );
    assert!(!court.asked(Task::Merge)[0].prompt.contains("critic"));
    assert!(court.project.read(LOG).contains("## Blocking Concerns\n\nNone."));
}

#[test]
fn a_rulings_brief_stays_as_it_is_when_the_other_tie_breaker_answers() {
    let project = drafted();
    project.assize(&["review", ADR, "--delegate"]);
    let raises = |turn: &Turn| {
        let mut form = finding("P1", "The record is out of shape", "A rare duplicate");
        form["kind"] = json!("structure");
        turn.is(Task::Review, "critic")
            .then(|| turn.ballot("accept", "open", &[finding("P1", "Nobody watches", PASSAGE), form]))
    };
    answer_all(&project, &raises);
    let [(one, _), (other, _)] = &tickets(&project)[..] else { panic!("two rulings are due") };
    let before = take(&project, other, "second").turn.prompt;
    let first = take(&project, one, "first");
    first.submit(&project, first.turn.agreeable());
    assert_eq!(take(&project, other, "second").turn.prompt, before);
}

#[test]
fn a_round_of_many_long_findings_leaves_a_short_log_and_a_short_screen() {
    let court = Court::new(|turn| match turn.task {
        Task::Review => {
            let raise = |n: usize| {
                let mut it =
                    finding(["P1", "P2"][n % 2], &format!("{}x{n}", turn.seat.replace('-', "")), PASSAGE);
                it["detail"] = json!("It goes wrong in many ways. ".repeat(35));
                it
            };
            Some(turn.ballot("accept", "open", &Vec::from_iter((0..12).map(raise))))
        }
        Task::Ruling => Some(turn.rulings("upheld", "P1")),
        Task::Revision => Some(turn.revision("question", &[])),
        _ => None,
    });
    let run = court.run(&[]);
    assert!(run.code == 2 && run.stdout.lines().count() < 80, "{}", run.stdout);
    assert!(run.stdout.contains("fail: needs-revision after 1 round\n") && !run.stdout.contains("##"));
    assert!(court.project.read(LOG).len() < 15_000, "{}", court.project.read(LOG).len());
}
