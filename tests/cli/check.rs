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
    expect(&project, &[], 0, "P2 dead-link");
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
