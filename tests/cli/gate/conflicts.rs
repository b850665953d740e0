//! A number used twice, and a successor whose predecessor is still accepted.

use super::*;

/// Writes an accepted ADR and waives it.
fn decide(project: &Project, path: &str, words: &str) {
    project.write(
        path,
        format!("# A decision\n\nStatus: Accepted\n\n{words}\n\n## Decision\n\nAs {path} says.\n"),
    );
    waive(project, path);
}

fn with_history(paths: &[&str]) -> Project {
    let project = Project::new();
    paths.iter().for_each(|path| decide(&project, path, ""));
    project.commit_all("Start");
    project
}

#[test]
fn a_number_used_twice_is_stopped_until_the_newer_adr_has_the_next_free_one() {
    for (old, new, renumbered, scope) in [
        ("0007-tea.md", "0007-coffee.md", "0008-coffee.md", &[][..]),
        ("ARCH-007-tea.md", "ARCH-007-water.md", "ARCH-008-water.md", &["--staged"]),
        ("0007-tea/README.md", "0007-coffee/README.md", "0008-coffee/README.md", &["--all"]),
    ] {
        let project = with_history(&[&format!("docs/adr/{old}")]);
        decide(&project, &format!("docs/adr/{new}"), "");
        project.git(&["add", "-A"]);
        assert_eq!(follow_next(&project, scope, 2).0["path"], format!("docs/adr/{new}"));
        assert!(project.path(&format!("docs/adr/{renumbered}")).exists());
        gate(&project, scope, 0);
    }
}

#[test]
fn other_series_companions_and_an_old_clash_block_nothing_but_a_rename_into_one_does() {
    let project = with_history(&["docs/adr/0001-tea.md", "docs/adr/0001-milk.md", "docs/adr/0002-jam.md"]);
    for path in [
        "docs/adr/ARCH-002-a.md",
        "docs/adr/GEN-002-b.md",
        "docs/shop/adr/0002-c.md",
        "docs/adr/0002-jam.de.md",
    ] {
        decide(&project, path, "");
    }
    decide(&project, "docs/adr/0001-milk.md", "Fresh.");
    project.git(&["mv", "docs/adr/0001-tea.md", "docs/adr/0001-green-tea.md"]);
    staged(&project, 0);
    project.commit_all("Add more");
    project.git(&["mv", "docs/adr/0002-jam.md", "docs/adr/0001-jam.md"]);
    assert_eq!(staged(&project, 2)[0]["path"], "docs/adr/0001-jam.md");
}

#[test]
fn a_number_that_the_base_took_meanwhile_is_stopped() {
    let project = with_history(&["docs/adr/0006-jam.md"]);
    project.git(&["branch", "topic"]);
    decide(&project, "docs/adr/0007-tea.md", "");
    decide(&project, "docs/adr/0008-milk.md", "");
    project.git(&["mv", "docs/adr/0006-jam.md", "docs/adr/0006-plum-jam.md"]);
    project.commit_all("Tea");
    project.git(&["checkout", "topic"]);
    decide(&project, "docs/adr/0007-coffee.md", "");
    project.commit_all("Coffee");
    let (stopped, _) = follow_next(&project, &["--base", "main"], 2);
    assert!(stopped["reason"].as_str().unwrap().contains("docs/adr/0007-tea.md on main"), "{stopped}");
    assert_eq!(gate(&project, &["--base", "main"], 0)[0]["path"], "docs/adr/0009-coffee.md");
}

#[test]
fn a_successor_is_stopped_until_its_predecessor_is_marked() {
    let court = on_branch(Court::new(|_| None));
    let project = &court.project;
    court.edit("## Context and", "Supersedes ADR-0101.\n\n## Context and");
    court.review(&[], 0);
    assert_eq!(project.assize(&["undo", "101"]).code, 0);
    assert_eq!(follow_next(project, &[], 2).1, 0);
    assert_eq!(project.read(SETTLED_ADR), SETTLED.replace("Accepted", "Superseded by ADR-0103"));
    gate(project, &[], 0);
    assert_eq!(project.assize(&["undo", "101"]).code, 0);
    project.commit_all("Accept");
    follow_next(project, &["--base", "main"], 2);
    gate(project, &["--base", "main"], 0);
}

#[test]
fn only_a_whole_supersession_that_the_change_brings_in_is_stopped() {
    let project = with_history(&["docs/adr/0001-tea.md"]);
    let successor = "docs/adr/0002-coffee.md";
    for (words, code) in [
        ("Amends ADR-0001.", 0),
        ("Supersedes ADR-0001 in part.", 0),
        ("Partially supersedes ADR-0001.", 0),
        ("This ADR replaces ADR-0001 Decision §3.", 0),
        ("It amends ADR-0001.\n\nIt replaces ADR-0001 on weekdays.", 0),
        ("Supersedes RFC-001.", 0),
        ("Supersedes ADR-0001. <!-- assize-ignore one-sided-supersession: from June on -->", 0),
        ("Supersedes [the first](0001-tea.md).", 2),
    ] {
        decide(&project, successor, words);
        staged(&project, code);
    }
    follow_next(&project, &["--staged"], 2);
    assert_eq!(gate(&project, &["--staged"], 0)[0]["state"], "waived");

    project.git(&["checkout", "HEAD", "docs/adr/0001-tea.md"]);
    project.commit_all("Leave it one-sided");
    decide(&project, successor, "Supersedes ADR-0001, as ADR-0001 is old.");
    staged(&project, 0);
    let run = project.assize(&["supersede", "2", "--by", "1"]);
    assert!(run.code == 1 && run.stderr.contains("does not say that it supersedes"), "{run:?}");
}

#[test]
fn the_trusted_configuration_may_allow_either() {
    let project = Project::new();
    project.write("assize.toml", "[rules]\nduplicate-number = \"off\"\none-sided-supersession = \"P2\"\n");
    decide(&project, "docs/adr/0001-tea.md", "");
    decide(&project, "docs/adr/0002-milk.md", "Supersedes ADR-0001.");
    decide(&project, "docs/adr/0002-jam.md", "");
    staged(&project, 2);
    project.git(&["commit", "-m", "Configure", "assize.toml"]);
    staged(&project, 0);
}
