//! `assize check`: what blocks, and what each format says.

use serde_json::json;

use crate::support::{Project, Run};

const RECORD: &str = "docs/adr/0001-retry-quotes.md";

const SOUND: &str = "\
---
status: proposed
date: 2025-06-16
decision-makers: Checkout team
---

# Retry quotes

## Context

One quote in sixty fails.

## Decision Drivers

* Answer within eight seconds.

## Considered Options

* Bounded retries, which are safe but slow
* Keep one attempt

## Decision Outcome

Chosen option: \"Bounded retries\", because they hide brief faults.

### Consequences

* Bad, because an outage takes longer to show.

### Confirmation

A test fails two calls and expects a price.

## Reversibility

* Rollback: Set the limit to one.
* Vendor lock-in: The loop is our own.
* Exit strategy: Delete the loop.
* Legacy impact: Callers wait longer.
* Data migration: Nothing is stored.
";

/// The sound record with a status, and a dead link on line 42.
fn flawed(status: &str) -> String {
    SOUND.replace("proposed", status) + "\nDie Größe: [runbook](runbook.md).\n"
}

fn committed(text: &str) -> Project {
    let project = Project::new();
    project.write(RECORD, text);
    project.commit_all("Add a record");
    project
}

/// The exit code, and each finding as its priority and rule.
fn check(project: &Project, args: &[&str]) -> (i32, String) {
    let run = project.assize(&[&["check", "--json"], args].concat());
    let json = run.json();
    let findings = json["findings"].as_array().unwrap().iter();
    let names: Vec<_> =
        findings.map(|f| format!("{} {}", f["priority"], f["rule"]).replace('"', "")).collect();
    (run.code, names.join(", "))
}

#[track_caller]
fn expect(project: &Project, args: &[&str], code: i32, findings: &str) {
    assert_eq!(check(project, args), (code, findings.to_owned()));
}

#[test]
fn a_sound_record_passes_without_a_finding() {
    expect(&committed(SOUND), &["--strict"], 0, "");
}

#[test]
fn settled_history_blocks_only_when_strict_or_changed() {
    expect(&committed(&flawed("proposed")), &[], 2, "P1 dead-link");
    let project = committed(&flawed("accepted"));
    expect(&project, &[], 0, "P2 dead-link");
    expect(&project, &["--strict"], 2, "P1 dead-link");
    project.write(RECORD, flawed("accepted").replace('\n', "\r\n"));
    expect(&project, &[], 0, "P2 dead-link");
    project.write(RECORD, flawed("accepted") + "\nMore.\n");
    expect(&project, &[RECORD], 0, "P2 dead-link");
    project.write(RECORD, flawed("accepted") + "\n[More](more.md).\n");
    expect(&project, &[RECORD], 2, "P2 dead-link, P1 dead-link");
    project.write(RECORD, flawed("rejected"));
    expect(&project, &[], 0, "");
}

#[test]
fn a_rename_is_no_change_but_a_new_file_is() {
    let project = committed(&flawed("accepted"));
    project.git(&["mv", RECORD, "docs/adr/0002-retry-quotes.md"]);
    expect(&project, &[], 0, "P2 dead-link");
    let unborn = Project::new();
    unborn.write(RECORD, flawed("accepted"));
    expect(&unborn, &[], 2, "P1 dead-link");
    let plain = Project::without_git();
    plain.write(RECORD, flawed("accepted"));
    expect(&plain, &[], 0, "P2 dead-link");
}

#[test]
fn a_base_shows_the_branchs_changes_and_the_numbers_taken_meanwhile() {
    let project = committed(SOUND);
    project.git(&["branch", "topic"]);
    project.write("docs/adr/0002-retry-all-quotes.md", SOUND);
    project.git(&["mv", RECORD, "docs/adr/0001-retry-some-quotes.md"]);
    project.commit_all("Take number 2, and rename number 1");
    project.git(&["checkout", "topic"]);
    project.write("docs/adr/0002-retry-quotes.md", flawed("accepted"));
    project.commit_all("Take number 2 too");

    expect(&project, &[], 0, "P2 dead-link");
    expect(&project, &["--base", "main"], 2, "P1 duplicate-number, P1 dead-link");
    let run = project.assize(&["check", "--base", "absent"]);
    assert!(run.code == 1 && run.stderr.contains("fetch that branch"), "{run:?}");
}

#[test]
fn the_configuration_reranks_by_path_and_reports_an_idle_override() {
    let project = committed(&flawed("proposed"));
    let configure = |text: &str| project.write("assize.toml", text);
    configure("[rules]\ndead-link = 'P0'");
    expect(&project, &[], 2, "P0 dead-link");
    configure("[[rules.overrides]]\npaths = ['docs/adr/']\ndead-link = 'off'");
    expect(&project, &[], 0, "");
    configure("[[rules.overrides]]\npaths = ['docs/old/']\ndead-link = 'off'");
    expect(&project, &[], 2, "P2 unused-exemption, P1 dead-link");
    expect(&project, &[RECORD], 2, "P1 dead-link");
    configure("[rules]\ndead-links = 'off'");
    let run = project.assize(&["check"]);
    assert!(run.code == 1 && run.stderr.contains("no rule `dead-links`"), "{run:?}");
}

#[test]
fn a_comment_silences_a_rule_in_each_format() {
    let project = Project::new();
    for (name, text) in [
        ("0001-a.md", "# A\n\n<!-- assize-ignore reversibility: a naming rule -->\n"),
        ("0002-a.mdx", "# A\n\n{/* assize-ignore reversibility: a naming rule */}\n"),
        ("0003-a.adoc", "= A\n\n// assize-ignore reversibility: a naming rule\n"),
        ("0004-a.rst", "Aaaa\n====\n\n.. assize-ignore reversibility: a naming rule\n"),
        ("0005-a.md", "---\n# assize-ignore reversibility: a naming rule\nstatus: proposed\n---\n# A\n"),
    ] {
        project.write(&format!("docs/adr/{name}"), text);
    }
    let (_, findings) = check(&project, &[]);
    assert_eq!(findings.matches("no-confirmation").count(), 5);
    assert!(!findings.contains("reversibility") && !findings.contains("unused-exemption"), "{findings}");
}

#[test]
fn an_unreadable_file_is_a_finding_and_the_rest_are_checked() {
    let project = committed(&flawed("proposed"));
    project.write("docs/adr/0002-picture.md", b"\x89PNG\0\0\0\x01\x02\x03");
    expect(&project, &[], 2, "P1 dead-link, P1 unreadable");
}

#[test]
fn no_record_is_incomplete() {
    let run = Project::new().assize(&["check"]);
    assert!(run.code == 4 && run.stderr.contains("Searched:"), "{run:?}");
    let sarif = Project::new().assize(&["check", "--format", "sarif"]).json();
    assert_eq!(sarif["runs"][0]["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn a_record_outside_the_usual_folders_may_cite_its_neighbours() {
    let project = Project::new();
    project.write("notes/0001-retry-quotes.md", SOUND);
    project.write("notes/0002-retry-quotes.md", format!("{SOUND}\nADR 1 holds.\n"));
    expect(&project, &["notes/0002-retry-quotes.md"], 0, "");
}

fn in_each_format(project: &Project) -> [Run; 4] {
    ["text", "json", "sarif", "github"].map(|format| project.assize(&["check", "--format", format]))
}

#[test]
fn every_format_places_a_finding() {
    let project = Project::new();
    project.write("docs/adr/0001-retry, quotes.md", flawed("proposed"));
    let [text, json, sarif, github] = in_each_format(&project);
    let message = "the link leads to `docs/adr/runbook.md`, which does not exist";
    insta::assert_snapshot!(text.stdout, @r"
    P1[dead-link]: the link leads to `docs/adr/runbook.md`, which does not exist
      --> docs/adr/0001-retry, quotes.md:42:12
       |
    42 | Die Größe: [runbook](runbook.md).
       |            ^^^^^^^^^^^^^^^^^^^^^
       |
       = fix: Correct the link, or remove it.

    fail: 1 ADR checked; 0 P0, 1 P1, 0 P2
    ");
    let place = "file=docs/adr/0001-retry%2C quotes.md,line=42,col=12,endColumn=33";
    assert!(
        github.stdout.starts_with(&format!("::error {place},title=P1 dead-link::{message}%0A")),
        "{github:?}"
    );
    let result = &sarif.json()["runs"][0]["results"][0];
    assert_eq!((&result["ruleId"], &result["level"]), (&json!("dead-link"), &json!("error")));
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({
            "artifactLocation": { "uri": "docs/adr/0001-retry%2C%20quotes.md", "uriBaseId": "%SRCROOT%" },
            "region": { "startLine": 42, "startColumn": 12, "endLine": 42, "endColumn": 33 },
        })
    );
    assert_eq!(
        json.json()["findings"],
        json!([{
            "rule": "dead-link", "seat": "analyst", "priority": "P1", "path": "docs/adr/0001-retry, quotes.md",
            "line": 42, "column": 12, "end_line": 42, "end_column": 33,
            "message": message, "fix": "Correct the link, or remove it.",
        }])
    );
    assert_eq!(json.json()["schema"], "assize-check/v1");
}

#[test]
fn a_credential_blocks_settled_history_and_no_format_shows_it() {
    let leak =
        "\nUse https://shop:Harbour-7319-Lantern@quotes.example, as in [a](Harbour-7319-Lantern.md).\n";
    let project = committed(&(SOUND.replace("proposed", "accepted") + leak));
    for run in in_each_format(&project) {
        assert_eq!(run.code, 2);
        assert!(run.stdout.contains("[masked") && !run.stdout.contains("7319"), "{run:?}");
    }
}

#[test]
fn an_adr_can_be_named_by_its_number() {
    let project = Project::new();
    project.write("docs/adr/0007-bare.md", "# 7. Bare\n\nStatus: proposed\n");
    let by_path = project.assize(&["check", "docs/adr/0007-bare.md", "--json"]);
    assert_eq!((by_path.code, project.assize(&["check", "7", "--json"]).stdout), (2, by_path.stdout));
    assert!(project.assize(&["check", "8"]).stderr.contains("no ADR has the number 8"));
}

const BARE: &str = "# 1. Retry quotes\n\nStatus: accepted\n\n## Decision\n\nWe retry twice.\n";

#[test]
fn history_gets_no_advice_on_its_template_unless_asked() {
    let project = committed(BARE);
    expect(&project, &[], 0, "");
    assert!(
        project.assize(&["check"]).stdout.contains("1 settled ADR was checked only for what needs action")
    );
    expect(
        &project,
        &["--rule", "reversibility", "--rule", "missing-date"],
        0,
        "P2 missing-date, P2 reversibility",
    );
    expect(&project, &["--rule", "reversibility", "--strict"], 2, "P1 reversibility");
    let run = project.assize(&["check", "--rule", "reversible"]);
    assert!(run.code == 1 && run.stderr.contains("no rule `reversible`; the rules are"), "{run:?}");
    project.write("docs/adr/0002-picture.md", b"\x89PNG\0\0\0\x01\x02\x03");
    expect(&project, &["--rule", "dead-link"], 2, "P1 unreadable");
}

#[test]
fn an_exemption_from_a_rule_that_history_is_spared_is_still_in_use() {
    let project = committed(&format!("{BARE}\n<!-- assize-ignore reversibility: a naming rule -->\n"));
    project.write("assize.toml", "[[rules.overrides]]\npaths = ['docs/adr/']\nno-confirmation = 'off'");
    expect(&project, &[], 0, "");
}

#[test]
fn a_proposal_that_has_lain_for_months_is_history_unless_it_is_named() {
    let project = Project::new();
    project.write(RECORD, flawed("proposed").replace("decision-makers: Checkout team\n", ""));
    let commit = |date: &str| {
        project.git(&["add", "-A"]);
        let mut git = project.command("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.org"]);
        git.args(["commit", "--allow-empty", "-m", "Work"]).env("GIT_COMMITTER_DATE", date);
        assert!(git.output().unwrap().status.success());
    };
    commit("2024-01-01T12:00:00Z");
    commit("2024-03-01T12:00:00Z");
    expect(&project, &[], 2, "P1 dead-link");
    commit("2024-05-01T12:00:00Z");
    expect(&project, &[], 0, "P2 dead-link");
    project.write(RECORD, project.read(RECORD).replace("sixty", "fifty"));
    commit("2024-05-02T12:00:00Z");
    expect(&project, &[], 2, "P1 dead-link");
    commit("2024-05-03T12:00:00Z");
    expect(&project, &[], 0, "P2 dead-link");
    expect(&project, &[RECORD], 2, "P2 missing-deciders, P1 dead-link");
    project.write(RECORD, flawed("proposed"));
    expect(&project, &[], 2, "P1 dead-link");
}

#[test]
fn an_adr_goes_stale_when_the_code_that_it_governs_is_deleted() {
    let project = Project::new();
    for name in ["quotes", "backoff", "early", "cron", "main"] {
        project.write(&format!("src/{name}.py"), name);
    }
    project.commit_all("Add code");
    project.git(&["rm", "src/early.py"]);
    project.commit_all("Delete code before the record");
    let governs = "\nWaits come from `src/backoff.py`, for `src/quotes.py` and `src/early.py`. We retire `src/cron.py`.\n";
    project.write(RECORD, format!("{BARE}{governs}"));
    project.commit_all("Add a record");
    project.git(&["rm", "src/cron.py"]);
    project.git(&["mv", "src/quotes.py", "quotes.py"]);
    project.commit_all("Carry it out, and move a file");
    expect(&project, &[], 0, "");

    let message = || project.assize(&["check", "--json"]).json()["findings"][0]["message"].to_string();
    project.git(&["rm", "src/backoff.py"]);
    assert!(message().contains("`src/backoff.py`") && message().contains("working tree"), "{}", message());
    project.commit_all("Delete the waits");
    expect(&project, &[], 0, "P2 stale-decision");
    assert!(message().contains("commit") && !message().contains("early"), "{}", message());
    project.write(
        RECORD,
        format!("{BARE}{governs}").replace("accepted", "deprecated, as nothing waits any more"),
    );
    expect(&project, &[], 0, "");
}

#[test]
fn a_citation_in_code_is_shown_at_its_line_and_can_be_excused() {
    let project = committed(BARE);
    project.write("src/jobs.py", "import os\r\n# Größe: ADR-12 sets the limit.\r\n");
    insta::assert_snapshot!(project.assize(&["check", "--rule", "stale-citation"]).stdout, @r"
    P2[stale-citation]: the code cites ADR 12, which is not in the repository
     --> src/jobs.py:2:10
      |
    2 | # Größe: ADR-12 sets the limit.
      |          ^^^^^^
      |
      = fix: Correct the number, or add the record. Link to another project's.

    pass: 1 ADR checked; 0 P0, 0 P1, 1 P2
    ");
    expect(&project, &[], 0, "P2 stale-citation");
    expect(&project, &[RECORD], 0, "");
    project.write("assize.toml", "[[rules.overrides]]\npaths = ['src/']\nstale-citation = 'off'");
    expect(&project, &[], 0, "");
}

#[test]
fn a_long_list_is_counted_by_rule_or_has_a_line_for_each_finding() {
    let project = Project::new();
    (1..=101).for_each(|n| project.write(&format!("docs/adr/{n:04}-retry-quotes.md"), flawed("accepted")));
    project.commit_all("Add records");
    assert!(project.assize(&["check"]).stdout.contains("    101  dead-link"));
    let listed = project.assize(&["check", "--rule", "dead-link"]).stdout;
    assert_eq!(listed.matches("-retry-quotes.md:42: P2[dead-link]: the link leads to").count(), 101);
}

#[test]
fn a_waiting_proposal_is_not_asked_for_what_the_teams_template_lacks() {
    let project = Project::new();
    let usual = SOUND.split("## Reversibility").next().unwrap();
    project.write(RECORD, usual.replace("* Keep one attempt\n", ""));
    project.commit_all("Propose");
    let accept = |numbers: std::ops::Range<u32>| {
        for n in numbers {
            project.write(&format!("docs/adr/{n:04}-retry-quotes.md"), usual.replace("proposed", "accepted"));
        }
        project.commit_all("Accept others");
    };
    let both = "P1 reversibility, P1 too-few-options";
    accept(2..4);
    expect(&project, &[], 2, both);
    accept(4..9);
    expect(&project, &[], 2, "P1 too-few-options");
    expect(&project, &[RECORD], 2, both);
    project.write(RECORD, project.read(RECORD) + "More.\n");
    project.commit_all("Edit the proposal");
    expect(&project, &[], 2, both);
    accept(9..10);
    project.write("assize.toml", "[rules]\nreversibility = 'P1'");
    expect(&project, &[], 2, both);
}

#[test]
fn a_waiting_proposal_is_held_only_to_what_its_decision_says_outright() {
    let project = Project::new();
    project.write("src/quotes.py", "");
    project.write("docs/adr/0002-queue.md", "# 2. Queue\n\nStatus: deprecated, as nothing is queued now\n");
    let context = "One quote in sixty fails in the queue of ADR 2.";
    let decision =
        "faults.\n\nSee `src/waits.py`.\n\nTBD: which carriers?\n\nWe keep the existing `src/limits.py`.";
    project.write(RECORD, SOUND.replace("One quote in sixty fails.", context).replace("faults.", decision));
    project.commit_all("Propose");
    expect(&project, &[], 2, "P1 relies-on-retired, P1 missing-file, P1 placeholder, P1 missing-file");
    project.write("src/quotes.py", "pass\n");
    project.commit_all("Work");
    expect(&project, &[], 2, "P1 missing-file");
}

#[test]
fn code_is_not_gone_if_it_was_renamed_or_is_a_small_part_or_a_caller() {
    let project = Project::new();
    for name in ["quotes", "backoff", "limits"] {
        project.write(&format!("src/{name}.py"), name);
    }
    project.write(RECORD, format!("{BARE}\nWaits come from `src/backoff.py`.\n"));
    let wide = format!("{BARE}\nThat holds for `src/quotes.py`, `src/limits.py` and `src/backoff.py`.\n");
    project.write("docs/adr/0002-retry-quotes.md", wide.replace("# 1.", "# 2."));
    let used = format!("{BARE}\nWe add `src/limits.py`. It is called from `src/backoff.py`.\n");
    project.write("docs/adr/0003-retry-quotes.md", used.replace("# 1.", "# 3."));
    project.commit_all("Add code and records");
    project.git(&["mv", "src/backoff.py", "src/waits.py"]);
    project.commit_all("Rename");
    expect(&project, &[], 0, "");
    project.git(&["rm", "src/waits.py"]);
    project.commit_all("Delete");
    expect(&project, &[], 0, "P2 stale-decision");
}

#[test]
fn code_is_not_gone_if_it_was_rewritten_or_the_record_removes_it() {
    let governs = format!("{BARE}\nWaits come from `src/backoff.py`.\n");
    let after_deletion = |record: &str, (path, text): (&str, &str), findings: &str| {
        let project = Project::new();
        project.write("src/backoff.py", "wait()\n");
        project.write("src/quotes.py", "fetch()\n");
        project.write(RECORD, record);
        project.commit_all("Add code and a record");
        project.git(&["rm", "src/backoff.py"]);
        project.write(path, text);
        project.commit_all("Delete");
        expect(&project, &[], 0, findings);
    };
    let unrelated = ("lib/prices.py", "price()\n");
    after_deletion(&governs, unrelated, "P2 stale-decision");
    after_deletion(&governs, ("src/waits.py", "sleep_with_jitter()\n"), "");
    after_deletion(&governs, (RECORD, &format!("{governs}\nSee the log.\n")), "P2 stale-decision");
    after_deletion(&governs.replacen("# 1.", "# 1. Retire the waits:", 1), unrelated, "");
}

#[test]
fn a_replaced_adr_may_still_say_that_it_was_implemented() {
    let replaced = |later: &str| {
        committed(&format!("# 1. Retry quotes\n\n- Status: deprecated\n\n## Status\n\n{later}.\n"))
    };
    expect(&replaced("Implemented"), &[], 0, "");
    expect(&replaced("Accepted"), &[], 0, "P2 front-matter");
}

#[test]
fn links_that_lack_their_scheme_are_one_finding_in_history() {
    let project = committed(&format!("{BARE}\nAsk [Ops](ops@example.org) or [Sales](sales@example.org).\n"));
    expect(&project, &[], 0, "P2 dead-link");
}

#[test]
fn history_is_spared_what_was_put_away_and_what_a_bare_name_only_suggests() {
    let project = Project::new();
    project.write("fuzz/quotes.py", "run()\n");
    project
        .write("docs/adr/retired/0002-retry-quotes.md", flawed("accepted").replace("Checkout team", "a: b"));
    project.write(RECORD, format!("{BARE}\nSee `quotes.py::fetch_quote`.\n"));
    project.commit_all("Add records");
    expect(&project, &[], 0, "");
    expect(
        &project,
        &["--rule", "dead-link", "--rule", "missing-symbol"],
        0,
        "P2 missing-symbol, P2 dead-link",
    );
}
