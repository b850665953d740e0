//! `assize eval`, with scripted reviewers.

mod pages;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::outside::take;
use crate::support::panel::{
    ADR, Court, PASSAGE, SETTLED, SETTLED_ADR, SOUND, Task, Turn, critic_blocks, finding,
};
use crate::support::{Project, Reply, Run};

const PLANTED: &str = "a normal night takes 2 minutes";
const CASE: &str = "cases/bad-sum";
const ANSWERS: &str = "[[flaws]]\nsummary = 'The sum is wrong'\nquotes = ['a normal night takes 2 minutes']\n\
    terms = [['20 minutes', 'ten times']]\n";

fn write_case(project: &Project) {
    project.write(&format!("{CASE}/case.toml"), format!("version = 1\npath = '{ADR}'\n{ANSWERS}"));
    project.write(&format!("{CASE}/sound.md"), SOUND);
    project.write(&format!("{CASE}/flawed.md"), SOUND.replace("a normal night takes 20 minutes", PLANTED));
    project.write(&format!("{CASE}/repo/src/reminders.py"), "def send(): ...\n");
    project.write(&format!("cases/repo/{SETTLED_ADR}"), SETTLED);
}

fn court(script: impl Fn(&Turn) -> Option<Value> + Send + Sync + 'static) -> Court {
    let court = Court::new(script);
    write_case(&court.project);
    court
}

/// Keeps the cases' repositories inside the test's own folder.
fn run(project: &Project, args: &[&str]) -> Run {
    let scratch = project.path("../tmp");
    fs::create_dir_all(&scratch).unwrap();
    project.assize_command(&[&["eval"], args].concat()).env("TMPDIR", scratch).output().unwrap().into()
}

#[track_caller]
fn eval(project: &Project, args: &[&str], code: i32) -> Value {
    let run = run(project, &[args, &["--json"]].concat());
    assert_eq!(run.code, code, "{}\n{}", run.stderr, run.stdout);
    run.json()
}

fn arm<'a>(scores: &'a Value, name: &str) -> &'a Value {
    scores["arms"].as_array().unwrap().iter().find(|it| it["arm"] == name).unwrap()
}

/// Hits, complete trials and incomplete ones.
fn rate(scores: &Value, name: &str, rate: &str) -> [u64; 3] {
    ["count", "of", "incomplete"].map(|field| arm(scores, name)[rate][field].as_u64().unwrap())
}

fn is_review(turn: &Turn) -> bool {
    matches!(turn.task, Task::Quick | Task::Review)
}

fn catches(turn: &Turn) -> Option<Value> {
    (is_review(turn) && turn.prompt.contains(PLANTED))
        .then(|| turn.ballot("block", "open", &[finding("P0", "It takes 20 minutes", PLANTED)]))
}

#[test]
fn reviewers_who_find_the_flaw_get_the_credit_at_the_least_cost() {
    let court = court(catches);
    let scores = eval(&court.project, &["cases"], 0);
    assert_eq!(rate(&scores, "rules", "caught"), [0, 1, 0]);
    // The flawed draft's debate ends with its six reviews.
    for (name, calls) in [("one", 2), ("panel", 12)] {
        assert_eq!(rate(&scores, name, "caught_by_judgement"), [1, 1, 0]);
        assert_eq!(rate(&scores, name, "false_blocks"), [0, 1, 0]);
        assert_eq!(arm(&scores, name)["cost"]["calls"], calls);
        assert_eq!(arm(&scores, name)["cost"]["output_tokens"], calls * 10);
        assert_eq!(arm(&scores, name)["caught"]["interval"], json!([0.207, 1.0]));
    }
    let again = run(&court.project, &["cases"]);
    assert!(again.stdout.contains("one    caught     P0 by generalist: It takes 20 minutes"), "{again:?}");
    assert_eq!(court.turns().len(), 14);
    assert_eq!(fs::read_dir(court.project.path("../tmp")).unwrap().count(), 0);

    eval(&court.project, &["cases", "--arm", "one", "--restart"], 0);
    assert_eq!(court.turns().len(), 16);
    court.project.write(&format!("{CASE}/repo/src/reminders.py"), "def mail(): ...\n");
    eval(&court.project, &["cases", "--arm", "one"], 0);
    assert_eq!(court.turns().len(), 18);
}

#[test]
fn a_reviewer_that_accepts_everything_scores_zero_on_the_built_in_exam() {
    let court = Court::new(|_| None);
    let scores = eval(&court.project, &["--subject", "adr"], 0);
    for name in ["rules", "one", "panel"] {
        assert_eq!(rate(&scores, name, "caught_by_judgement"), [0, 4, 0]);
        assert_eq!(rate(&scores, name, "caught_by_rules"), [1, 5, 0]);
        assert_eq!(rate(&scores, name, "sent_back"), [0, 5, 0]);
    }
    assert_eq!(arm(&scores, "one")["cost"]["calls"], 9, "a flaw that the rules catch needs no seat");
}

#[test]
fn a_reviewer_that_blocks_everything_for_no_reason_catches_nothing() {
    let court = court(|turn| {
        // It even quotes the flaw, and has the right words about another passage.
        let flaw = if turn.prompt.contains(PLANTED) { PLANTED } else { "at 3 seconds each" };
        let findings =
            [finding("P0", &format!("Wrong: {flaw}"), flaw), finding("P0", "Ten times too many", PASSAGE)];
        (is_review(turn) || turn.task == Task::Vote)
            .then(|| turn.ballot("block", "open", if is_review(turn) { &findings } else { &[] }))
    });
    let scores = eval(&court.project, &["cases"], 0);
    for name in ["one", "panel"] {
        assert_eq!(rate(&scores, name, "noted_by_judgement"), [0, 1, 0]);
        assert_eq!(rate(&scores, name, "caught"), [0, 1, 0]);
        assert_eq!(rate(&scores, name, "false_blocks"), [1, 1, 0]);
    }
    assert_eq!(scores["drafts"][1]["findings"].as_array().unwrap().len(), 2);
}

#[test]
fn one_seats_finding_counts_only_as_the_tie_breaker_leaves_it() {
    for (decision, priority, mark) in
        [("upheld", "P1", "caught"), ("upheld", "P2", "noted"), ("rejected", "P0", "missed")]
    {
        let court = court(move |turn| match turn.task {
            Task::Ruling => Some(turn.rulings(decision, priority)),
            _ => catches(turn).filter(|_| turn.seat == "critic"),
        });
        let scores = eval(&court.project, &["cases", "--arm", "panel"], 0);
        assert_eq!(scores["drafts"][1]["flaws"][0]["mark"], mark);
        assert_eq!(scores["drafts"][1]["cost"]["calls"], 7);
    }
}

#[test]
fn a_sound_twin_that_passes_after_a_revision_is_sent_back_but_not_blocked() {
    let court = court(|turn| {
        is_review(turn).then(|| turn.ballot("accept", "open", &[finding("P1", "Who watches?", PASSAGE)]))
    });
    let scores = eval(&court.project, &["cases"], 0);
    for name in ["one", "panel"] {
        assert_eq!(
            [rate(&scores, name, "false_blocks"), rate(&scores, name, "sent_back")],
            [[0, 1, 0], [1, 1, 0]]
        );
    }
}

#[test]
fn a_missing_answer_is_neither_a_catch_nor_an_acceptance_and_is_asked_for_again() {
    let court = Court::on("openai-chat", |turn| {
        let is_absent = ["security", "generalist"].contains(&turn.seat.as_str());
        if is_absent { Some(Reply::Status(400)) } else { catches(turn).map(Reply::Answer) }
    });
    write_case(&court.project);
    let scores = eval(&court.project, &["cases"], 4);
    for name in ["one", "panel"] {
        assert_eq!([rate(&scores, name, "caught"), rate(&scores, name, "false_blocks")], [[0, 0, 1]; 2]);
    }
    assert!(court.project.assize(&["doctor"]).stdout.contains("has not been measured"));
    let asked = court.turns().len();
    eval(&court.project, &["cases", "--arm", "panel"], 4);
    let again = court.turns().split_off(asked);
    assert!(!again.is_empty() && again.iter().all(|turn| turn.seat == "security"));
}

#[test]
fn the_one_reviewer_is_told_all_that_the_six_are_and_gets_the_same_repair() {
    let court = court(|turn| {
        let is_first_try = turn.seat == "generalist" && !turn.is_repair;
        if is_first_try { Some(turn.ballot("block", "open", &[])) } else { catches(turn) }
    });
    let scores = eval(&court.project, &["cases"], 0);
    assert_eq!(
        (rate(&scores, "one", "caught"), &arm(&scores, "one")["cost"]["calls"]),
        ([1, 1, 0], &json!(4))
    );
    let reviews: Vec<_> =
        court.turns().into_iter().filter(|it| is_review(it) && it.prompt.contains(PLANTED)).collect();
    let one = &reviews.iter().find(|turn| turn.seat == "generalist").unwrap().prompt;
    assert!(!one.contains("six or more"));
    for turn in reviews.iter().filter(|turn| turn.seat != "generalist") {
        let (rules, _) = turn.prompt.split_once("Your answer is one JSON").unwrap();
        let (task, role) =
            turn.prompt.split_once("In `assessment`").unwrap().1.split_once("# Your seat").unwrap();
        for part in [rules, task, role.split("\n\n").nth(1).unwrap()] {
            assert!(one.contains(part), "{part}");
        }
    }
    assert!(court.server.requests().iter().all(|request| request.may_call_tools));
}

fn all_text_in(folder: &Path) -> String {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let text = |path: PathBuf| {
        let content =
            if path.is_dir() { all_text_in(&path) } else { fs::read_to_string(&path).unwrap_or_default() };
        format!("{}\n{content}", path.display())
    };
    entries.map(text).collect()
}

/// The folder and the ticket that a prompt names.
fn place_of(prompt: &str) -> (&str, &str) {
    let word_after = |label: &str| prompt.split_once(label).unwrap().1.split([',', ' ']).next().unwrap();
    (word_after(" In "), word_after("seat take "))
}

/// Answers each open prompt as its reviewer would, and gives their number.
fn answer_prompts(project: &Project, args: &[&str], script: impl Fn(&Turn) -> Option<Value>) -> usize {
    let prompts = run(project, &[args, &["--delegate", "--prompts"]].concat()).stdout;
    for prompt in prompts.lines() {
        let (folder, ticket) = place_of(prompt);
        let folder = Path::new(folder);
        let visible = all_text_in(folder);
        for telling in ["bad-sum", "flawed.md", "sound.md", "case.toml", "The sum is wrong", "cases/"] {
            assert!(!visible.contains(telling), "{telling}");
        }
        assert_ne!(visible.contains(PLANTED), visible.contains("night takes 20 minutes"));
        let there = project.at(folder);
        let taken = take(&there, ticket, ticket);
        let submitted = taken.submit(&there, script(&taken.turn).unwrap_or_else(|| taken.turn.agreeable()));
        assert_eq!(submitted.code, 0, "{submitted:?}");
    }
    prompts.lines().count()
}

#[test]
fn outside_reviewers_are_measured_over_many_runs_and_see_no_answer() {
    let project = Project::new();
    write_case(&project);
    let scores = eval(&project, &["cases", "--delegate"], 4);
    assert_eq!(rate(&scores, "panel", "caught"), [0, 0, 1]);
    let batches = [(); 2].map(|()| answer_prompts(&project, &["cases"], catches));
    assert_eq!(batches, [14, 0]);
    let scores = eval(&project, &["cases", "--delegate"], 0);
    for (name, calls) in [("one", 2), ("panel", 12)] {
        assert_eq!([rate(&scores, name, "caught"), rate(&scores, name, "sent_back")], [[1, 1, 0], [0, 1, 0]]);
        let cost = &arm(&scores, name)["cost"];
        assert_eq!((&cost["calls"], &cost["input_tokens"]), (&json!(calls), &Value::Null));
    }
    assert!(
        fs::read_to_string(scores["drafts"][2]["log"].as_str().unwrap())
            .unwrap()
            .contains("It takes 20 minutes")
    );

    // Mending the answers marks the same findings again.
    let file = format!("{CASE}/case.toml");
    project.write(&file, project.read(&file).replace("20 minutes", "twenty"));
    assert_eq!(rate(&eval(&project, &["cases", "--delegate"], 0), "panel", "caught"), [0, 1, 0]);
}

#[test]
fn a_delegated_debate_on_a_sound_twin_goes_through_its_ruling_and_revision() {
    let project = Project::new();
    write_case(&project);
    let args = ["cases", "--arm", "panel"];
    let script = |turn: &Turn| catches(turn).or_else(|| critic_blocks(turn));
    assert_eq!([(); 5].map(|()| answer_prompts(&project, &args, script)), [12, 1, 1, 6, 0]);
    let scores = eval(&project, &[&args[..], &["--delegate"]].concat(), 0);
    assert_eq!(scores["drafts"][3]["verdict"], "sent-back");
}

#[test]
fn a_review_whose_folder_was_cleaned_away_begins_again() {
    let project = Project::new();
    write_case(&project);
    eval(&project, &["cases", "--delegate", "--arm", "one"], 4);
    fs::remove_dir_all(project.path("../tmp")).unwrap();
    assert_eq!(answer_prompts(&project, &["cases", "--arm", "one"], catches), 2);
    assert_eq!(
        rate(&eval(&project, &["cases", "--delegate", "--arm", "one"], 0), "one", "caught"),
        [1, 1, 0]
    );
}

#[test]
fn doctor_points_to_eval_until_the_configured_model_is_measured() {
    let court = court(catches);
    let line = || {
        let diagnosis = court.project.assize(&["doctor", "--json"]).json();
        diagnosis["checks"].as_array().unwrap().iter().find(|it| it["name"] == "eval").unwrap().clone()
    };
    eval(&court.project, &["cases", "--model", "test/other"], 0);
    assert_eq!(line()["next"], "assize eval");
    eval(&court.project, &["cases", "--model", "test/scripted"], 0);
    assert_eq!(line()["next"], Value::Null);
    assert!(line()["detail"].as_str().unwrap().contains("caught 1 of 1 flaws"));
}

#[test]
fn a_faulty_case_is_refused_with_the_cause() {
    let project = Project::new();
    let file = format!("{CASE}/case.toml");
    for (old, new, cause) in [
        ("version = 1", "version = 2", "reads version 1"),
        ("docs/adr", "../adr", "inside the repository"),
        ("takes 2 minutes", "takes no time", "does not say"),
        ("ten times", "normal night", "would count as a catch"),
        ("summary", "title", "unknown field `title`"),
        (ANSWERS, "", "needs [[flaws]]"),
    ] {
        write_case(&project);
        project.write(&file, project.read(&file).replace(old, new));
        let run = run(&project, &["cases"]);
        assert!(run.code == 1 && run.stderr.contains("bad-sum") && run.stderr.contains(cause), "{run:?}");
    }
    write_case(&project);
    for (args, cause) in [
        (&[CASE][..], "no case there"),
        (&["cases", "--case", "good-sum"], "the cases are bad-sum"),
        (&["cases", "--arm", "one"], "needs reviewers"),
    ] {
        let run = run(&project, args);
        assert!(run.code == 1 && run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
fn a_case_saved_on_windows_scores_the_same() {
    let court = court(catches);
    for file in ["case.toml", "flawed.md"].map(|file| format!("{CASE}/{file}")) {
        let text = format!("\u{feff}{}", court.project.read(&file).replace('\n', "\r\n"));
        court.project.write(&file, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    }
    assert_eq!(rate(&eval(&court.project, &["cases", "--arm", "one"], 0), "one", "caught"), [1, 1, 0]);
}
