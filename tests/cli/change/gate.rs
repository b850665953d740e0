use super::*;

const MAIN: [&str; 2] = ["--base", "main"];

#[test]
fn the_gate_asks_only_where_the_committed_policy_does() {
    let team = Team::new();
    team.add("notes/todo.txt", BREACH);
    assert_eq!(team.gate(&[]), "");
    team.add(CODE, CLEAN);
    team.project.write("assize.toml", "");
    assert_eq!((&*team.gate(&[]), &*team.gate(&["--all"])), ("unreviewed", ""));
    team.project.git(&["commit", "-m", "Turn it off", "assize.toml"]);
    assert_eq!(team.gate(&[]), "");
}

#[test]
fn a_record_survives_a_rebase_and_a_later_push_is_judged_on_the_files_that_differ() {
    let team = Team::new();
    team.branch();
    team.add(CODE, CLEAN);
    team.add("src/other.js", CLEAN);
    team.review(&MAIN, 0);
    team.project.commit_all("Work");
    team.project.git(&["switch", "main"]);
    team.project.write(CODE, "// A new first line\n".to_owned() + &numbered_lines(30));
    team.project.commit_all("Move on");
    team.project.git(&["rebase", "main", "work"]);
    std::fs::remove_dir_all(team.project.path(".assize")).unwrap();
    assert_eq!(team.gate(&MAIN), "reviewed");
    team.review(&MAIN, 0);
    assert_eq!(team.seats().len(), 1);

    team.add("src/other.js", "more();\n");
    assert_eq!(team.gate(&[]), "unreviewed");
    team.review(&MAIN, 0);
    let asked = team.prompts().pop().unwrap();
    assert!(asked.contains("@@ src/other.js") && !asked.contains("@@ src/orders.js"));
    // The commit's own diff was never reviewed, and the branch's was.
    team.project.git(&["add", "-A"]);
    assert_eq!(team.gate(&["--staged"]), "reviewed");
    team.project.commit_all("More");
    assert_eq!(team.gate(&MAIN), "reviewed");
    team.add("src/other.js", BREACH);
    team.project.commit_all("Slip one in");
    assert_eq!(team.gate(&MAIN), "stale");
}

#[test]
fn what_is_staged_is_judged_and_not_the_working_tree() {
    let team = Team::new();
    team.add(CODE, BREACH);
    team.project.git(&["add", "-A"]);
    team.project.write(CODE, numbered_lines(30) + CLEAN);
    team.review(&[], 0);
    team.project.git(&["add", RECORDS]);
    team.branch();
    assert_eq!(
        team.project.assize(&["gate", "--staged", "--json"]).json()["records"][0]["next"],
        "assize review --changes --staged"
    );
    team.review(&["--staged"], 2);
    team.project.git(&["add", RECORDS]);
    assert_eq!(team.gate(&["--staged"]), "blocked");
}

#[test]
fn a_confirmed_violation_stands_until_its_line_is_gone() {
    let team = Team::new();
    team.branch();
    team.add(CODE, BREACH);
    team.review(&MAIN, 2);
    team.project.commit_all("Break it");
    team.go_blind();
    for folder in [RECORDS, ".assize"] {
        std::fs::remove_dir_all(team.project.path(folder)).unwrap();
    }
    team.project.commit_all("Lose the record");
    team.review(&MAIN, 2);
    team.add(CODE, "// Unrelated\n");
    team.review(&MAIN, 2);
    team.project.git(&["mv", CODE, "src/sales.js"]);
    team.review(&MAIN, 2);
    team.project.git(&["mv", "src/sales.js", CODE]);
    team.project.commit_all("Try again");
    assert_eq!(team.gate(&MAIN), "blocked");

    team.project.write(CODE, numbered_lines(30) + CLEAN);
    team.review(&MAIN, 0);
    team.project.commit_all("Mend it");
    assert_eq!(team.gate(&MAIN), "reviewed");
}

/// Its reviewers hold the code's change to lack a test, unless `test` is part of the change.
fn wanting(test: &'static str, line: &'static str) -> Team {
    Team::with(move |prompt| {
        let relies_on = Vec::from_iter(prompt.contains(test).then_some(test));
        let violation = json!({ "rule": "It asks the clock", "path": CODE, "hunk": 1, "line": line, "reason": "Nothing shows that it does.", "fix": "Test it." });
        Some(Reply::Answer(match (seat_of(prompt), relies_on.is_empty()) {
            ("refuter", true) => rulings(prompt, "stands"),
            ("refuter", false) => {
                json!({ "rulings": [{ "number": 1, "reason": "It is tested now.", "relies_on": relies_on, "ruling": "refuted" }] })
            }
            (_, true) => {
                json!({ "adrs": [{ "number": 1, "note": "It is untested.", "stance": "violates", "violations": [violation] }] })
            }
            (_, false) => {
                json!({ "adrs": [{ "number": 1, "note": "It is tested.", "stance": "complies", "relies_on": relies_on }] })
            }
        }))
    })
}

#[test]
fn another_file_can_mend_a_violation_and_must_then_stay() {
    for (test, line) in [("src/orders.test.js", ""), ("tests/orders.js", ""), ("src/orders.test.js", CLEAN)] {
        let team = wanting(test, line);
        let remove = || std::fs::remove_file(team.project.path(test)).unwrap();
        team.add(CODE, CLEAN);
        team.add(test, "test();\n");
        team.review(&[], 0);
        remove();
        assert_eq!(team.gate(&[]), "unreviewed");
        team.review(&[], 2);
        team.add(test, "test(clock);\n");
        team.review(&[], 0);
        remove();
        assert_eq!(team.gate(&[]), "blocked");
    }
}

#[test]
fn what_was_upheld_is_not_refuted_by_touching_another_file() {
    let team = Team::with(|it| {
        (seat_of(it) == "refuter" && it.contains("notes.txt")).then(|| Reply::Answer(rulings(it, "refuted")))
    });
    team.add(CODE, BREACH);
    team.review(&[], 2);
    team.add("notes.txt", "Once more.\n");
    team.review(&[], 2);
    assert_eq!(team.seats()[..3], ["auditor", "refuter", "refuter"]);
}

#[test]
fn the_evidence_of_an_earlier_change_neither_clears_nor_stops_the_next() {
    let team = Team::new();
    team.add(CODE, BREACH);
    team.review(&[], 2);
    assert_eq!(
        team.project
            .assize(&["waive", "--changes", "--finding", "V1", "--by", "Lead", "--why", "Boot code"])
            .code,
        0
    );
    team.project.commit_all("Waive");
    team.project.write(CODE, BREACH.to_owned() + &team.project.read(CODE));
    team.review(&[], 2);

    let team = wanting("src/orders.test.js", "");
    team.add(CODE, CLEAN);
    team.review(&[], 2);
    team.project.commit_all("Merge it anyway");
    team.add(CODE, "more();\n");
    team.add("src/orders.test.js", "test();\n");
    assert_eq!(team.review(&[], 0)["findings"], json!([]));
}

#[test]
fn a_waiver_of_lines_that_nobody_quoted_ends_when_the_file_changes() {
    let team = Team::with(|prompt| {
        let mut answer = honest(prompt);
        *answer
            .pointer_mut("/adrs/0/violations/0")?
            .as_object_mut()?
            .entry("has_more")
            .or_insert(Value::Null) = json!(true);
        Some(Reply::Answer(answer))
    });
    team.add(CODE, &BREACH.repeat(2));
    assert!(team.project.assize(&["review", "--changes"]).stdout.contains("further lines of this file"));
    team.project.assize(&["waive", "--changes", "--finding", "V1", "--by", "Lead", "--why", "Boot code"]);
    team.review(&[], 0);
    team.add(CODE, BREACH);
    team.review(&[], 2);
}

#[test]
fn a_byte_that_is_no_text_and_a_removed_submodule_are_changes() {
    let team = Team::new();
    team.project.write("src/latin.js", b"caf\xe9\n");
    team.project.git(&["add", "-A"]);
    team.project.git(&[
        "update-index",
        "--add",
        "--cacheinfo",
        &format!("160000,{},src/vendor", "1".repeat(40)),
    ]);
    team.project.git(&["commit", "-m", "More"]);
    team.project.git(&["rm", "--cached", "src/vendor"]);
    assert_eq!(team.gate(&["--staged"]), "unreviewed");
    team.project.git(&["commit", "-m", "Less"]);
    team.project.write("src/latin.js", b"caf\xe8\n");
    assert_eq!(team.gate(&[]), "unreviewed");
}

#[test]
fn a_waiver_covers_its_violation_on_its_branch_and_nothing_else() {
    let team = Team::new();
    let waive = |flags: &[&str]| {
        team.project.assize(
            &[&["waive", "--changes", "--base", "main", "--by", "Lead", "--why", "Boot code"], flags]
                .concat(),
        )
    };
    team.branch();
    team.add(CODE, BREACH);
    team.review(&MAIN, 2);
    assert_eq!((waive(&["--finding", "V2"]).code, waive(&["--finding", "V1"]).code), (1, 0));
    team.add(CODE, "// Unrelated\n");
    team.review(&MAIN, 0);
    team.project.commit_all("Waive");
    assert_eq!(team.gate(&MAIN), "waived");

    team.project.git(&["branch", "-f", "main"]);
    team.add(CODE, BREACH);
    team.review(&MAIN, 2);
    team.add("src/other.js", CLEAN);
    assert_eq!(waive(&[]).code, 0);
    team.project.commit_all("Waive all");
    assert_eq!(team.gate(&MAIN), "waived");
    team.add("src/other.js", CLEAN);
    team.project.commit_all("Go on");
    assert_ne!(team.project.assize(&["gate", "--base", "main"]).code, 0);
}

#[test]
fn evidence_that_is_edited_or_that_policy_does_not_take_clears_nothing() {
    let stranger = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f";
    for (setting, state) in [
        (format!("trusted_keys = [\"{stranger}\"]"), "invalid"),
        ("allowed_models = [\"other\"]".into(), "unreviewed"),
    ] {
        let team = Team::new();
        team.add(CODE, CLEAN);
        team.review(&[], 0);
        team.project.write(
            "assize.toml",
            team.project.read("assize.toml").replace("[policy]", &format!("[policy]\n{setting}")),
        );
        team.project.git(&["commit", "-m", "Tighten", "assize.toml"]);
        assert_eq!(team.gate(&[]), state);
    }
    let team = Team::new();
    team.add(CODE, CLEAN);
    let record = team.review(&[], 0)["record"].as_str().unwrap().to_owned();
    team.project
        .write(&record, team.project.read(&record).replacen("\"payload\": \"e", "\"payload\": \"f", 1));
    assert_eq!(team.gate(&[]), "invalid");
}

#[test]
fn line_ends_change_no_digest_and_code_cannot_hide_among_the_records() {
    let team = Team::new();
    team.add(CODE, CLEAN);
    team.review(&[], 0);
    team.project.write(CODE, team.project.read(CODE).replace('\n', "\r\n"));
    assert_eq!(team.gate(&[]), "reviewed");
    team.project.commit_all("Work");
    team.configure("\"/src\"", "\"*\"");
    team.add(&format!("{RECORDS}/record.js"), BREACH);
    team.review(&[], 2);
}
