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
    assert_eq!(team.gate(&["--staged"]), "unreviewed");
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
    team.project.commit_all("Try again");
    assert_eq!(team.gate(&MAIN), "blocked");

    team.project.write(CODE, numbered_lines(30) + CLEAN);
    team.review(&MAIN, 0);
    team.project.commit_all("Mend it");
    assert_eq!(team.gate(&MAIN), "reviewed");
}

#[test]
fn an_omission_is_heard_again_when_another_file_changes_and_what_mended_it_must_stay() {
    let team = Team::with(|prompt| {
        let has_test = prompt.contains("src/orders.test.js");
        Some(Reply::Answer(match seat_of(prompt) {
            "refuter" => rulings(prompt, if has_test { "refuted" } else { "stands" }),
            _ if has_test => {
                json!({ "adrs": [{ "number": 1, "note": "It is tested.", "stance": "complies", "relies_on": ["src/orders.test.js"] }] })
            }
            _ => {
                json!({ "adrs": [{ "number": 1, "note": "It is untested.", "stance": "violates", "violations": [
                { "rule": "It asks the clock", "path": CODE, "hunk": 1, "line": "", "reason": "Nothing shows that it does.", "fix": "Test it." },
            ] }] })
            }
        }))
    });
    team.add(CODE, CLEAN);
    team.add("src/orders.test.js", "test();\n");
    team.review(&[], 0);
    std::fs::remove_file(team.project.path("src/orders.test.js")).unwrap();
    assert_eq!(team.gate(&[]), "unreviewed");
    assert_eq!(team.review(&[], 2)["findings"][0]["changed"], Value::Null);
    team.add("src/orders.test.js", "test();\n");
    team.review(&[], 0);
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
