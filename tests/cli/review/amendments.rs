//! An amendment costs what it risks, and is judged on what it changes.

use serde_json::{Value, json};

use crate::support::outside::{answer_all, tickets};
use crate::support::panel::{ADR, Court, LOG, PASSAGE, Task, Turn, finding};

/// Accepted long ago, with none of the sections that a review asks for.
const OLD: &str = "# 103. Record each reminder\n\nStatus: accepted\n\n## Decision\n\nWe keep teh reminders in the \
    database, and we must send each at most twice. The job reads them in order of their date.\n";

fn history(script: impl Fn(&Turn) -> Option<Value> + Send + Sync + 'static) -> Court {
    let court = Court::new(script);
    court.project.write(ADR, OLD);
    court.project.commit_all("History");
    court.project.git(&["switch", "-c", "topic"]);
    court
}

fn debated(script: impl Fn(&Turn) -> Option<Value> + Send + Sync + 'static) -> Court {
    let court = Court::new(script);
    court.review(&[], 0);
    court.project.commit_all("Decide");
    court.project.git(&["switch", "-c", "topic"]);
    court
}

#[track_caller]
fn gate(court: &Court, flags: &[&str], code: i32) -> Value {
    let run = court.project.assize(&[&["gate", "--json"], flags].concat());
    let records = run.json()["records"].as_array().unwrap().clone();
    let own = records.into_iter().find(|it| it["path"] == ADR).unwrap_or_default();
    let passes = own.is_null() || own["state"] == "reviewed";
    assert_eq!(passes, code == 0, "{run:#?}");
    own
}

#[test]
fn a_typo_takes_one_call_and_leaves_a_small_record_of_its_kind() {
    let court = history(|_| None);
    court.edit("teh", "the");
    assert!(court.project.assize(&["review", ADR, "--dry-run"]).stdout.contains("1 call"));
    let result = court.review(&[], 0);
    assert_eq!((&result["editorial"], court.turns().len()), (&json!(true), 1));
    assert!(court.project.read(result["record"].as_str().unwrap()).len() < 3000);
    assert!(court.project.read(LOG).contains("Editorial amendment."));
    assert!(gate(&court, &[], 0)["reason"].as_str().unwrap().contains("editorial"));

    // A second one rests on the first, and a fresh clone pays for neither again.
    court.project.commit_all("Mend a typo");
    court.edit("their date", "their dates");
    court.review(&[], 0);
    std::fs::remove_dir_all(court.project.path(".assize")).unwrap();
    court.review(&[], 0);
    court.project.commit_all("And another");
    gate(&court, &["--base", "main"], 0);
    assert_eq!(court.turns().len(), 2);
    assert_eq!(court.project.assize(&["report", ADR, "--json"]).json()["outcome"], "pass");
    // Nobody has ever reviewed the decision itself.
    gate(&court, &["--all"], 4);
}

#[test]
fn after_a_debate_it_leaves_the_debates_record_alone_and_passes_every_gate() {
    let court = debated(|_| None);
    court.edit(PASSAGE, "there is a second, scheduled job to watch");
    court.review(&[], 0);
    court.project.commit_all("Add a comma");
    assert!(court.project.git(&["diff", "main"]).len() < 10_000);
    gate(&court, &["--base", "main"], 0);
    gate(&court, &["--all"], 0);
    assert_eq!(court.turns().len(), 7);
}

#[test]
fn what_code_guards_goes_to_the_six_and_untouched_text_fails_nothing() {
    for (old, new) in
        [("twice", "thrice a day"), ("must", "may"), ("We keep", "We don't keep"), ("job", "`job`")]
    {
        let court = history(|_| None);
        court.edit(old, new);
        assert_eq!(court.project.assize(&["check", "--base", "main"]).code, 0);
        let result = court.review(&[], 0);
        assert_eq!((&result["editorial"], court.asked(Task::Review).len()), (&json!(false), 6), "{new}");
        assert!(result["findings"].as_array().unwrap().iter().all(|it| it["priority"] == "P2"));
        gate(&court, &[], 0);
    }
}

#[test]
fn a_fault_that_the_amendment_brings_is_serious_however_small_the_edit() {
    let court = history(|_| None);
    court.edit("in order", "in [order](gone.md)");
    assert_eq!(court.project.assize(&["check", "--base", "main"]).code, 2);
    assert_eq!(court.review(&["--max-rounds", "1"], 2)["findings"][0]["rule"], "dead-link");
}

#[test]
fn its_reviewer_can_send_it_to_the_six_and_no_second_reviewer_undoes_that() {
    let court = history(|_| None);
    court.edit("their date", "their size");
    court.project.assize(&["review", ADR, "--delegate"]);
    answer_all(&court.project, &objects);
    assert_eq!(tickets(&court.project).len(), 6);
    court.project.commit_all("Try");
    std::fs::remove_dir_all(court.project.path(".assize")).unwrap();
    std::fs::remove_dir_all(court.project.path(".agents")).unwrap();
    let result = court.review(&["--base", "main"], 0);
    assert_eq!((court.asked(Task::Editorial).len(), &result["usage"]["calls"]), (0, &json!(7)));
    assert!(court.asked(Task::Review)[0].prompt.contains("I read both."));

    let direct = history(objects);
    direct.edit("their date", "their size");
    assert_eq!((&direct.review(&[], 0)["editorial"], direct.turns().len()), (&json!(false), 7));
}

#[test]
fn it_clears_nothing_that_was_not_settled() {
    let court = history(|_| None);
    court.edit("at most twice", "without end");
    court.project.commit_all("Change the decision");
    court.edit("teh", "the");
    court.review(&[], 0);
    court.project.commit_all("Mend a typo");
    let next = gate(&court, &["--base", "main"], 4)["next"].clone();
    assert_eq!(next, format!("assize review {ADR} --restart --base main"));
    assert_eq!(court.review(&["--base", "main"], 0)["editorial"], false);

    let draft = Court::new(|_| None);
    draft.project.commit_all("Propose");
    draft.edit(PASSAGE, "there is a second, scheduled job to watch");
    assert_eq!(draft.review(&[], 0)["amendment"], false);
}

#[test]
fn policy_can_forbid_it_and_holds_its_reviewer_to_the_minimum() {
    for policy in ["editorial_amendments = false", "min_assurance = 'direct'"] {
        let court = history(|_| None);
        court.edit("teh", "the");
        court.project.assize(&["review", ADR, "--delegate"]);
        answer_all(&court.project, &|_| None);
        gate(&court, &[], 0);
        court.configure(&format!("[policy]\n{policy}\n"));
        court.project.git(&["commit", "-m", "Tighten", "assize.toml"]);
        assert!(gate(&court, &[], 4)["reason"].as_str().unwrap().contains("policy"));
        court.review(&[], 0);
        assert_eq!(court.turns().len(), if policy.contains("false") { 6 } else { 1 });
        gate(&court, &[], 0);
    }
}

#[test]
fn deprecating_needs_a_reason_and_nothing_else() {
    let court = history(|_| None);
    court.edit("accepted", "deprecated");
    let check = court.project.assize(&["check", "--base", "main", "--json"]).json();
    let serious: Vec<_> =
        check["findings"].as_array().unwrap().iter().filter(|it| it["priority"] != "P2").collect();
    assert_eq!(Vec::from_iter(serious.iter().map(|it| &it["rule"])), ["unexplained-deprecation"]);
    court.edit("deprecated", "deprecated, since the library now sends its own reminders");
    court.review(&[], 0);
    assert!(court.turns()[0].prompt.contains("Ask for no\nalternatives"));
}

fn objects(turn: &Turn) -> Option<Value> {
    (turn.task == Task::Editorial).then(|| turn.comparison("changed"))
}

#[test]
fn a_referral_lets_no_unreviewed_text_in_under_an_amendment() {
    let court = Court::new(objects);
    court.project.git(&["add", "assize.toml"]);
    court.project.git(&["commit", "-m", "Configure"]);
    court.project.git(&["switch", "-c", "topic"]);
    court.project.write(ADR, OLD);
    court.project.commit_all("Slip it in");
    court.edit("twice", "once");
    court.project.assize(&["review", ADR, "--delegate"]);
    court.project.write(ADR, OLD.replace("their date", "their size"));
    court.review(&["--model", "test/scripted"], 0);
    court.project.commit_all("Amend");
    assert!(gate(&court, &["--base", "main"], 4)["reason"].as_str().unwrap().contains("only an amendment"));
}

#[test]
fn a_restart_does_not_end_a_referral() {
    let court = debated(objects);
    court.edit("to watch", "to ignore");
    court.project.assize(&["review", ADR, "--delegate"]);
    answer_all(&court.project, &objects);
    court.project.assize(&["review", ADR, "--restart", "--delegate"]);
    court.edit("to ignore", "to ignore,");
    assert_eq!(court.project.assize(&["review", ADR, "--delegate", "--json"]).json()["editorial"], false);
}

#[test]
fn one_reviewers_word_does_not_bring_back_what_the_six_blocked() {
    let court = history(|turn| match turn.task {
        Task::Review if turn.seat == "critic" && turn.prompt.contains("order of their size") => {
            Some(turn.ballot("block", "open", &[finding("P0", "The order is wrong", "order of their size")]))
        }
        Task::Revision => Some(turn.revision("question", &[])),
        _ => None,
    });
    court.edit("their date", "their size");
    court.review(&[], 0);
    court.review(&["--restart"], 2);
    court.edit("their size", "their age");
    court.review(&[], 0);
    court.edit("their age", "their size");
    gate(&court, &[], 4);
    court.edit("teh", "the");
    assert_eq!(court.project.assize(&["review", ADR, "--delegate", "--json"]).json()["editorial"], false);
}

const MOVED: &str = "docs/adr/0104-record-each-reminder-in-the-database.md";

#[test]
fn renumbering_and_typos_in_any_order_never_need_the_six_again() {
    let court = Court::new(|_| None);
    court.project.git(&["add", "assize.toml"]);
    court.project.git(&["commit", "-m", "Configure"]);
    court.project.git(&["switch", "-c", "topic"]);
    court.edit("# Record each", "# 103. Record each");
    let step = |path: &str, old: &str, new: &str, calls: usize| {
        court.project.write(path, court.project.read(path).replacen(old, new, 1));
        let run = court.project.assize(&["review", path]);
        assert_eq!((run.code, court.turns().len()), (0, calls), "{new}: {run:?}");
        court.project.commit_all("Go on");
        let run = court.project.assize(&["gate", "--base", "main"]);
        assert_eq!(run.code, 0, "{new}: {run:?}");
    };
    step(ADR, "", "", 6);
    step(ADR, "to watch", "to watch over", 7);
    court.project.git(&["mv", ADR, MOVED]);
    step(MOVED, "103", "104", 7);
    step(MOVED, "watch over", "look after", 8);
    step(MOVED, "look after", "look out for", 9);
}

#[test]
fn renumbering_needs_no_call() {
    let court = Court::new(|_| None);
    court.project.git(&["add", "assize.toml"]);
    court.project.git(&["commit", "-m", "Configure"]);
    court.project.git(&["switch", "-c", "topic"]);
    court.edit("# Record each", "# 103. Record each");
    court.review(&[], 0);
    court.project.commit_all("Decide");
    court.project.git(&["mv", ADR, MOVED]);
    court.project.write(MOVED, court.project.read(MOVED).replacen("103", "104", 1));
    assert_eq!(court.project.assize(&["gate"]).code, 0);
    assert_eq!((court.project.assize(&["review", "104"]).code, court.turns().len()), (0, 6));
    assert!(!court.project.path(LOG).exists() && court.project.path(&LOG.replace("103", "104")).exists());
    court.project.commit_all("Renumber");
    assert_eq!(court.project.assize(&["gate", "--base", "main"]).code, 0);
}
