//! Findings point at something real, and what is said about the ADR stays text.

use serde_json::json;

use crate::support::Reply;
use crate::support::panel::*;

#[test]
fn a_bad_quote_gets_one_repair() {
    let court = Court::new(|turn| {
        let quote = if turn.is_repair { PASSAGE } else { "words that are not there" };
        turn.is(Task::Review, "critic")
            .then(|| turn.ballot("accept", "open", &[finding("P2", "Who watches?", quote)]))
    });
    let result = court.review(&[], 0);
    let repair = court.turns().into_iter().find(|turn| turn.is_repair).unwrap();
    assert!(repair.prompt.contains("findings[0]: its quote is not in the ADR"));
    assert_eq!(result["findings"].as_array().unwrap().len(), 1);
    assert!(result["findings"][0]["unverified"].is_null() && result["findings"][0]["line"].is_number());
}

#[test]
fn a_finding_that_stays_bad_or_is_left_out_of_the_repair_goes_to_a_tie_breaker_as_unverified() {
    for is_left_out in [false, true] {
        let court = Court::new(move |turn| {
            let mut cited = finding("P0", "The code says otherwise", PASSAGE);
            cited["citations"] = json!([{ "path": "src/reminders.py", "line": 3, "quote": "never written" }]);
            let raises = turn.is(Task::Review, "critic") && !(is_left_out && turn.is_repair);
            raises.then(|| turn.ballot("block", "open", &[cited]))
        });
        let result = court.review(&["--max-rounds", "1"], 2);
        assert!(result["findings"][0]["unverified"].as_str().unwrap().contains("src/reminders.py:3"));
        assert!(court.asked(Task::Ruling)[0].prompt.contains("Unverified"));
    }
}

#[test]
fn a_block_that_names_no_p0_is_still_no_pass() {
    let court = Court::new(|turn| turn.is(Task::Review, "critic").then(|| turn.ballot("block", "open", &[])));
    let result = court.review(&["--max-rounds", "1"], 2);
    assert_eq!(result["findings"][0]["detail"], "The view of critic.");
}

#[test]
fn seats_read_the_repository_but_not_ignored_files_or_the_log() {
    let court = Court::on("anthropic", |turn| {
        let path = ["src/reminders.py", ".env", LOG, RECORD].into_iter().nth(turn.tool_results.len());
        path.filter(|_| turn.is(Task::Review, "analyst"))
            .map(|path| Reply::ToolCall("read_file", json!({ "path": path })))
    });
    court.project.write(".gitignore", ".env\n");
    court.project.write(".env", "the ignored words");
    court.project.write(LOG, "the earlier tally");
    court.review(&[], 0);
    let results = court.turns().into_iter().map(|turn| turn.tool_results).max_by_key(Vec::len).unwrap();
    assert!(results[0].contains("def send_reminder"), "{results:?}");
    assert!(
        results.len() == 4 && results.iter().all(|it| !it.contains("ignored words") && !it.contains("tally"))
    );
}

#[test]
fn a_model_without_tools_gets_the_cited_files() {
    let court = Court::new(|_| None);
    court.configure("tools = false\n");
    court.review(&[], 0);
    assert!(court.asked(Task::Review).iter().all(|review| review.prompt.contains("def send_reminder")));
}

#[test]
fn the_reviser_cannot_invent_a_figure_or_an_approval() {
    for (old, new, why) in [
        (PASSAGE, "the job failed 37 times last year", "the figure 37"),
        ("status: proposed", "status: accepted", "only the author"),
        ("Lending team", "Lending team and the board", "only the author"),
        ("Good, because", "Fine, because", "times"),
    ] {
        let court = Court::new(move |turn| {
            critic_blocks(turn)
                .or((turn.task == Task::Revision).then(|| turn.revision("taken", &[(old, new)])))
        });
        assert_eq!(court.review(&[], 2)["status"], "needs-revision");
        assert_eq!(court.project.read(ADR), SOUND);
        court.project.assize(&["report", ADR, "--out", "report.html"]);
        assert!(court.project.read("report.html").contains(why), "{why}");
    }
}

#[test]
fn a_pasted_credential_reaches_no_prompt_and_no_file_that_is_committed() {
    const SECRET: &str = "not-Real-7305-example";
    let court = Court::new(|turn| {
        let edit = ("redis://reminders:[masked]@queue.library.example:6379", "the queue");
        (turn.task == Task::Revision).then(|| turn.revision("taken", &[edit]))
    });
    court.project.write(ADR, FLAWED.replace("No reminder may be lost.", &format!("Keep {SECRET} safe.")));
    let result = court.review(&["--no-edit", "--max-rounds", "2"], 2);
    assert!(result["patch"].as_str().unwrap().starts_with(".assize/"));
    assert!(court.turns().iter().all(|turn| !turn.prompt.contains(SECRET)), "a prompt has it");
    let journal = std::fs::read_dir(court.project.path(".assize")).unwrap().flatten();
    let journal =
        journal.map(|file| file.path()).find(|path| path.extension().is_some_and(|it| it == "jsonl"));
    for text in
        [result.to_string(), court.project.read(LOG), std::fs::read_to_string(journal.unwrap()).unwrap()]
    {
        assert!(!text.contains(SECRET), "{text}");
    }
}

#[test]
fn a_reviewers_words_stay_text_in_the_log_and_the_terminal() {
    let title = "x | y\n## Summary\n<script>\u{1b}[2J ![a](http://a.example)";
    let court = Court::new(move |turn| {
        turn.is(Task::Review, "critic")
            .then(|| turn.ballot("accept", "open", &[finding("P1", title, PASSAGE)]))
    });
    let run = court.project.assize_command(&["review", ADR]).env("CLICOLOR_FORCE", "1").output().unwrap();
    assert!(run.status.success() && !String::from_utf8_lossy(&run.stdout).contains("\u{1b}[2J"));
    let log = court.project.read(LOG);
    assert_eq!(log.lines().filter(|line| *line == "## Summary").count(), 1);
    assert!(log.contains(r"x \| y \## Summary \<script\>") && !log.contains("![a]"), "{log}");
}

#[test]
fn the_analysts_advice_reaches_every_seat() {
    let court = Court::new(|turn| {
        let item = |item| json!({ "item": item, "relevance": "It forbids a second store.", "action": "verify-alignment" });
        (turn.task == Task::Research)
            .then(|| json!({ "items": [item(SETTLED_ADR), item("#999")], "summary": "Mind it." }))
    });
    court.configure(&crate::support::github::with_an_issue());
    court.review(&[], 0);
    let reviews = court.asked(Task::Review);
    assert!(
        reviews
            .iter()
            .all(|it| it.prompt.contains("It forbids a second store.") && !it.prompt.contains("#999"))
    );
    assert!(court.project.read(LOG).contains("**verify alignment**: It forbids a second store."));
}
