//! One reviewer before the debate.

use serde_json::json;

use crate::support::outside::{answer_all, tickets};
use crate::support::panel::{ADR, Court, MENDED, PASSAGE, Task, Turn, drafted, finding};

fn objects(turn: &Turn) -> Option<serde_json::Value> {
    let is_flawed =
        turn.task == Task::Quick && turn.prompt.split("<concerns-").next().unwrap().contains(PASSAGE);
    is_flawed.then(|| turn.ballot("block", "open", &[finding("P0", "Nobody watches the job", PASSAGE)]))
}

#[test]
fn a_quick_review_never_passes_a_draft_and_is_paid_for_once() {
    let court = Court::new(|_| None);
    for _ in 0..2 {
        assert_eq!(court.review(&["--quick"], 4)["usage"]["calls"], 1);
    }
    assert!(court.project.assize(&["gate"]).stdout.contains("only a quick review has seen it"));
    assert_eq!(court.review(&[], 0)["usage"]["calls"], 7);
}

#[test]
fn its_findings_fail_the_draft_and_carry_into_the_debate() {
    let court = Court::new(|turn| {
        objects(turn).or_else(|| (turn.task == Task::Revision).then(|| turn.revision("question", &[])))
    });
    assert_eq!(court.review(&["--quick"], 2)["findings"][0]["seats"], json!(["generalist"]));
    assert_eq!(court.project.assize(&["gate", "--json"]).json()["records"][0]["state"], "blocked");
    // All six would let it go, and that is not enough.
    assert_eq!(court.review(&[], 2)["findings"][0]["state"], "open");
    assert!(court.asked(Task::Review).iter().all(|turn| turn.prompt.contains("Nobody watches the job")));
}

#[test]
fn a_mended_finding_is_closed_by_the_next_quick_review_or_by_its_seat() {
    for flags in [&["--quick"][..], &[]] {
        let court = Court::new(objects);
        court.review(&["--quick"], 2);
        court.edit(PASSAGE, MENDED);
        let result = court.review(flags, if flags.is_empty() { 0 } else { 4 });
        assert_eq!(result["findings"][0]["state"], "resolved");
    }
}

#[test]
fn delegated_it_posts_one_ticket_and_counts_the_answer_as_a_call() {
    let project = drafted();
    project.assize(&["review", ADR, "--quick", "--delegate"]);
    project.assize(&["review", ADR]);
    assert_eq!(Vec::from_iter(tickets(&project).into_iter().map(|it| it.1)), ["generalist"]);
    assert!(answer_all(&project, &objects) && tickets(&project).is_empty());
    let run = project.assize(&["review", ADR]);
    assert!(
        run.stdout.contains("1 call.\n") && run.stdout.contains("fail: needs-revision, by a quick review"),
        "{run:?}"
    );
    assert!(run.stdout.contains("--delegate` for the debate"));
}
