//! Seats filled from outside.

use serde_json::json;

use crate::support::Project;
use crate::support::outside::*;
use crate::support::panel::*;

/// A delegated review whose six reviews are open.
fn in_phase_one() -> (Project, Vec<(String, String)>) {
    let project = drafted();
    let posted = project.assize(&["review", ADR, "--delegate", "--coordinator", "Main Agent", "--json"]);
    assert_eq!((posted.code, &posted.json()["assignments"][0]["seat"]), (4, &json!("architect")));
    let open = tickets(&project);
    assert_eq!(open.len(), 6);
    (project, open)
}

#[test]
fn the_debate_advances_through_every_phase_as_answers_arrive() {
    let project = drafted();
    debate(&project, critic_blocks);
    assert_eq!(
        project.read(ADR),
        SOUND.replace(PASSAGE, MENDED).replace("status: proposed", "status: accepted")
    );
    assert_eq!(project.assize(&["gate"]).code, 0);
    let result = project.assize(&["review", ADR, "--json"]).json();
    assert_eq!(
        (&result["outcome"], &result["assurance"], &result["rounds"]),
        (&json!("pass"), &json!("delegated"), &json!(2))
    );
    assert_eq!(project.assize(&["review", ADR, "--min-assurance", "direct"]).code, 4);
}

#[test]
fn a_reviewer_holds_one_seat_and_the_coordinator_none() {
    let (project, open) = in_phase_one();
    let first = take(&project, &open[0].0, "Reviewer 1");
    for (ticket, name, cause) in [
        (&open[1].0, "reviewer-1", "cannot hold two"),
        (&open[1].0, "main agent", "coordinator holds no seat"),
        (&open[1].0, "The Orchestrator", "coordinator holds no seat"),
        (&open[0].0, "Reviewer 2", "Reviewer 1 holds the ticket"),
    ] {
        let run = try_to_take(&project, ticket, name);
        assert!(run.code == 1 && run.stderr.contains(cause), "{name}: {run:?}");
    }
    first.submit(&project, first.turn.agreeable());
    assert!(try_to_take(&project, &open[1].0, "Reviewer 1").stderr.contains("cannot hold two"));
}

#[test]
fn an_answer_needs_its_own_code_and_counts_once() {
    let (project, open) = in_phase_one();
    let (mut one, other) = (take(&project, &open[0].0, "one"), take(&project, &open[1].0, "other"));
    let code = std::mem::replace(&mut one.code, other.code);
    let run = one.submit(&project, one.turn.agreeable());
    assert!(run.code == 1 && run.stdout.contains("code: give the code"), "{run:?}");
    one.code = code;
    assert_eq!(one.submit(&project, one.turn.agreeable()).code, 0);
    assert!(one.submit(&project, one.turn.agreeable()).stderr.contains("has been answered"));
}

#[test]
fn a_faulty_answer_is_told_what_to_mend_and_keeps_its_ticket() {
    let (project, open) = in_phase_one();
    let taken = take(&project, &open[0].0, "one");
    let mut answer = taken.turn.ballot("accept", "open", &[finding("urgent", "Who?", "not there")]);
    let run = taken.submit(&project, answer.clone());
    assert!(
        run.code == 1 && run.stdout.contains("findings[0].priority: unknown variant `urgent`"),
        "{run:?}"
    );
    answer["findings"][0]["priority"] = json!("p2");
    let run = taken.submit(&project, answer.clone());
    assert!(run.code == 4 && run.stdout.contains("findings[0]: its quote is not in the ADR"), "{run:?}");
    answer["findings"][0]["quote"] = json!(PASSAGE);
    assert_eq!(taken.submit(&project, answer).code, 0);
    assert_eq!(tickets(&project).len(), 5);
}

#[test]
fn nothing_shows_an_answer_before_all_six_are_in() {
    let (project, open) = in_phase_one();
    let critic = take(&project, &open[1].0, "one");
    let stored = critic.submit(&project, critic_blocks(&critic.turn).unwrap());
    let record = project.read(RECORD);
    let runs = [&["review", ADR][..], &["review", ADR, "--delegate", "--json"], &["seat", "list"], &["gate"]]
        .map(|it| project.assize(it));
    let texts = runs.iter().map(|run| run.stdout.clone());
    for text in texts.chain([stored.stdout, project.read(LOG), take(&project, &open[0].0, "two").turn.prompt])
    {
        assert!(!text.contains("Nobody watches") && !text.contains("The view of critic"), "{text}");
    }
    assert_eq!([runs[0].code, runs[3].code], [4, 4]);
    assert!(!crate::gate::payload(&record).to_string().contains("Nobody watches"));
}

#[test]
fn six_answers_submitted_at_once_are_all_kept() {
    let (project, open) = in_phase_one();
    let taken: Vec<_> = open.iter().map(|(ticket, _)| take(&project, ticket, ticket)).collect();
    std::thread::scope(|threads| {
        for taken in &taken {
            threads.spawn(|| assert_eq!(taken.submit(&project, taken.turn.agreeable()).code, 0));
        }
    });
    assert_eq!(project.assize(&["gate"]).code, 0);
}

#[test]
fn a_released_or_expired_ticket_is_replaced_and_its_answer_refused() {
    let (project, open) = in_phase_one();
    let (released, expired) = (take(&project, &open[0].0, "one"), take(&project, &open[1].0, "two"));
    assert_eq!(project.assize(&["seat", "release", &released.ticket]).code, 0);
    let files = std::fs::read_dir(project.path(".assize")).unwrap().flatten().map(|file| file.path());
    let desk = files.into_iter().find(|file| file.to_string_lossy().ends_with(".desk.jsonl")).unwrap();
    std::fs::write(
        &desk,
        std::fs::read_to_string(&desk).unwrap().replace("\"expires\":\"2", "\"expires\":\"1"),
    )
    .unwrap();
    assert!(released.submit(&project, released.turn.agreeable()).stderr.contains("was released"));
    assert!(expired.submit(&project, expired.turn.agreeable()).stderr.contains("has expired"));
    while answer_all(&project, &|_| None) {}
    assert_eq!(project.assize(&["gate"]).code, 0);
}

#[test]
fn an_answer_on_an_earlier_text_is_refused() {
    let (project, open) = in_phase_one();
    let taken = take(&project, &open[0].0, "one");
    project.write(ADR, SOUND.replace(PASSAGE, MENDED));
    assert!(taken.submit(&project, taken.turn.agreeable()).stderr.contains("no longer wanted"));
}

#[test]
fn a_model_that_policy_does_not_allow_is_turned_away_before_it_works() {
    let (project, open) = in_phase_one();
    project.write("assize.toml", "[policy]\nallowed_models = [\"big-*\"]\n");
    assert!(try_to_take(&project, &open[0].0, "one").stderr.contains("policy does not allow"));
}

#[test]
fn allowed_models_know_a_model_by_a_clouds_id_for_it() {
    let (project, open) = in_phase_one();
    project.write("assize.toml", "[policy]\nallowed_models = [\"claude-haiku-4-5\"]\n");
    let take = |model| project.assize(&["seat", "take", &open[0].0, "--name", "one", "--model", model]);
    assert!(take("us.anthropic.claude-sonnet-4-5-20251001-v1:0").stderr.contains("policy does not allow"));
    assert_eq!(take("us.anthropic.claude-haiku-4-5-20251001-v1:0").code, 0);
}
