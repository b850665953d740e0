//! Which files the gate takes for ADRs, and that `list` takes the same.

use super::*;

const WHOLE: &str = "# Queue bookings\n\nStatus: Accepted\n\n## Context\n\nToo many.\n\n## Decision\n\nA queue.\n\n\
                     ## Consequences\n\nA wait.\n";
const REPORT: &str = "# Findings\n\nStatus: Complete\n\n## Background\n\nWords.\n\n## Recommendation\n\nWords.\n\n\
                      ## Impact\n\nWords.\n";

fn paths(list: &Value) -> Vec<String> {
    list.as_array().unwrap().iter().map(|it| it["path"].as_str().unwrap().to_owned()).collect()
}

fn listed(project: &Project) -> Vec<String> {
    paths(&project.assize(&["list", "--json"]).json()["records"])
}

#[test]
fn an_adr_is_found_in_any_layout_and_under_any_name() {
    let mut places = [
        "services/billing/docs/adr/0001-x.md",
        "services/vendor/docs/adr/0001-x.md",
        "docs/adr/104-x/README.md",
        "docs/adr/queues/README.md",
        "docs/architecture/build/ADR-104-x.md",
        "docs/adr/0105-keep-a-debate-log.md",
        "docs/adr/license.md",
        "docs/adr/test/0001-x.md",
        "docs/adr/0106-x",
        "docs/adr/0107-x.qmd",
        ".decisions/0001-x.md",
        ".specs/decisions/queues.md",
        ".project-toolkit/architecture/ADR-001-x.md",
        "booking/0001-x.md",
        "0001-x.md",
        "team/queues.md",
    ];
    places.sort_unstable();
    let project = Project::new();
    places.iter().for_each(|path| project.write(path, WHOLE));
    assert_eq!(listed(&project), places);
    assert_eq!(paths(&gate(&project, &[], 4)), places);
    assert_eq!(paths(&staged(&project, 4)), places);
    assert_eq!(paths(&gate(&project, &["--all"], 4)), places);
}

#[test]
fn an_adr_with_no_number_and_no_folder_is_known_by_its_sections() {
    let project = Project::new();
    let sketch = WHOLE.replace("Accepted", "first sketch").replace("Consequences", "Options");
    project.write("doc/queues/index.md", &sketch);
    project.write("doc/rates/README.md", sketch.replace("Decision\n\nA", "Drivers\n\nThe decision is a"));
    project.write("doc/form.md", WHOLE.replace("Accepted", "{proposed | accepted | rejected}"));
    project.write("doc/2024-01-02-queue-design.md", WHOLE);
    project.write("EMPTY-ADR.md", WHOLE);
    assert_eq!(listed(&project), ["doc/queues/index.md", "doc/rates/README.md"]);
}

#[test]
fn samples_copies_and_other_documents_are_no_adrs() {
    let project = Project::new();
    project.write("lib/docs/decisions/0001-x.rst", "Queues\n######\n");
    project.commit_all("Decide");
    for folder in
        ["tests/fixtures", "examples/shop", "vendor/x", "node_modules/x", "site/i18n/fr", "docs/_build"]
    {
        project.write(&format!("{folder}/adr/0001-x.md"), WHOLE);
    }
    for path in [
        "docs/reviews/PR_384_REVIEW.md",
        "docs/tutorial/01-start.md",
        "text/0001-proposal.md",
        "db/migrations/0001-users.md",
        "docs/adr/AUDIT_SUMMARY.md",
        "docs/adr/ADR-0001-debate-log.md",
    ] {
        project.write(path, REPORT);
    }
    project.write("blog/2024-01-02-why-queues.md", WHOLE);
    project.write("text/RFC-0002-queues.md", WHOLE);
    project.write("team/0007-weekly.md", WHOLE.replace("## Decision", "## Decisions"));
    project.write("docs/decisions/0001-x.rst", ".. include:: ../../lib/docs/decisions/0001-x.rst\n");
    assert_eq!(listed(&project), ["lib/docs/decisions/0001-x.rst"]);
    assert_eq!(paths(&staged(&project, 0)), [""; 0]);
}

#[test]
fn a_file_that_continues_a_series_of_adrs_is_one_whatever_it_holds() {
    let project = Project::new();
    project.write("booking/0001-a.md", WHOLE);
    project.commit_all("Decide");
    project.write("booking/0002-b.md", "# Drop the queue\n");
    project.write("booking/01-welcome.md", "# Welcome\n");
    assert_eq!(listed(&project), ["booking/0001-a.md", "booking/0002-b.md"]);
    assert_eq!(paths(&staged(&project, 4)), ["booking/0002-b.md"]);
}

#[test]
fn an_exclusion_counts_only_once_it_is_settled() {
    const EXCLUDE: &str = "[adr]\nexclude = ['old/']\n";
    for before in ["", "[policy]\nbroken = 1\n"] {
        let project = Project::new();
        project.write("assize.toml", before);
        project.write("docs/adr/0001-x.md", WHOLE);
        project.commit_all("Start");
        project.git(&["checkout", "-b", "topic"]);
        project.write("assize.toml", EXCLUDE);
        project.write("old/adr/0001-x.md", WHOLE);
        let stopped = if before.is_empty() { 4 } else { 1 };
        assert_eq!(project.assize(&["gate"]).code, stopped);
        project.commit_all("Exclude it");
        assert_eq!(project.assize(&["gate", "--base", "main"]).code, stopped);

        project.write("old/adr/0002-y.md", WHOLE);
        assert_eq!(listed(&project), ["docs/adr/0001-x.md"]);
        let run = project.assize(&["gate"]);
        assert!(run.code == 0 && run.stdout.contains("old/adr/0002-y.md: adr.exclude"), "{run:?}");
    }
}

#[test]
fn it_names_what_it_passes_over_in_a_folder_of_adrs() {
    let project = Project::new();
    project.write("docs/adr/0001-x.md", WHOLE);
    project.write("docs/adr/template.md", WHOLE);
    project.write("booking/0001-x.md", WHOLE);
    project.commit_all("Start");
    let named = ["booking/ideas.md", "docs/adr/0002-y.docx", "docs/adr/README.md", "docs/adr/img/a.png"];
    for path in named.into_iter().chain(["docs/guide.md", "src/adr/mod.rs"]) {
        project.write(path, "Words.\n");
    }
    project.git(&["add", "-A"]);
    assert_eq!(paths(&project.assize(&["gate", "--staged", "--json"]).json()["passed_over"]), named);
    let run = project.assize(&["gate"]);
    assert!(run.code == 0 && run.stdout.contains("passed over docs/adr/0002-y.docx: "), "{run:?}");
}

#[test]
fn all_accounts_for_ignored_files_and_submodules() {
    let project = Project::new();
    project.write("../shared/0001-x.md", WHOLE);
    project.git(&["init", "../shared"]);
    project.git(&["-C", "../shared", "add", "-A"]);
    project.git(&["-C", "../shared", "commit", "-m", "Decide"]);
    project.git(&["-c", "protocol.file.allow=always", "submodule", "add", "../shared", "team/decisions"]);
    assert_eq!(
        paths(&project.assize(&["gate", "--staged", "--json"]).json()["passed_over"]),
        ["team/decisions"]
    );
    project.write(".gitignore", "/docs\n");
    project.write("docs/adr/0001-x.md", WHOLE);
    project.commit_all("Start");
    let expected = ["docs/adr/0001-x.md", "team/decisions/0001-x.md"];
    assert_eq!(listed(&project), expected);
    assert_eq!(paths(&gate(&project, &["--all"], 4)), expected);
    expected.iter().for_each(|path| waive(&project, path));
    gate(&project, &["--all"], 0);
}
