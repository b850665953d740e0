//! Text that an ADR includes is part of the subject.

use serde_json::json;

use super::*;

const PART: &str = "docs/parts/store.txt";
/// Line 3 is marked as a region in each tool's way.
const REGIONS: &str = "Above.\ntag::a[] ANCHOR: a #region a --8<-- [start:a] FROM\nWe keep it in PostgreSQL.\n\
    end::a[] ANCHOR_END: a #endregion a --8<-- [end:a] UNTIL\nBelow.\n";

/// One accepted ADR that ends in `include`, committed with `files`.
fn history(extension: &str, include: &str, files: &[(&str, &str)]) -> (Project, String) {
    let (project, path) = (Project::new(), format!("docs/adr/0001-store.{extension}"));
    project.write(&path, format!("# 1. Store\n\nStatus: accepted\n\n{include}\n"));
    files.iter().for_each(|(path, text)| project.write(path, text));
    project.commit_all("Start");
    project.git(&["tag", "start"]);
    (project, path)
}

/// Whether the gate takes this edit for a change to an ADR.
fn counts(project: &Project, file: &str, old: &str, new: &str) -> bool {
    let text = project.read(file);
    assert!(text.contains(old), "{old} is not in {file}");
    project.write(file, text.replace(old, new));
    let run = project.assize(&["gate"]);
    project.write(file, text);
    assert!(matches!(run.code, 0 | 4), "{run:?}");
    run.code == 4
}

#[test]
fn a_decision_cannot_be_reversed_in_an_included_file() {
    let whole = "We keep it in PostgreSQL.\n";
    for (extension, include, file) in [
        ("adoc", "include::../parts/store.txt[]", PART),
        ("adoc", "[source]\n----\ninclude::../parts/store.txt[indent=0]\n----", PART),
        ("adoc", ":up: ..\n:parts: {up}/parts\n\ninclude::{parts}/store.txt[]", PART),
        ("adoc", "include::{set-by-the-build}/store.txt[]", PART),
        ("adoc", "ifndef::root[:root: .]\n\ninclude::{root}/docs/parts/store.txt[]", PART),
        ("rst", ".. Include::\n   ../parts/store.txt", PART),
        ("adoc", "ifdef::full[include::../parts/store.txt[]]", PART),
        ("adoc", "include::partial$store.adoc[]", "docs/partials/store.adoc"),
        ("adoc", "include::../parts/store.txt[tags=**;!a]", PART),
        ("rst", ".. include:: ../parts/store.txt", PART),
        ("rst", ".. note::\n\n   .. literalinclude:: /parts/store.txt\n      :pyobject: a", PART),
        ("rst", ".. csv-table:: Stores\n   :widths: 1\n   :file: ../parts/store.txt", PART),
        ("md", "--8<-- \"docs/parts/store.txt\"", PART),
        ("md", "--8<--\n; absent.md\nstore.txt\n--8<--", PART),
        ("md", "{{#include ../parts/store.txt}}", PART),
        ("md", "```{include} ../parts/store.txt\n```", PART),
        ("md", "````{note}\n```{literalinclude} ../parts/store.txt\n```\n````", PART),
        ("md", "```{eval-rst}\n.. include:: ../parts/store.txt\n```", PART),
        ("md", "{% include_relative ../parts/store.txt %}", PART),
        ("md", "{% include store.txt %}", "docs/_includes/store.txt"),
        ("md", "{%\n  include-markdown \"../parts/store.txt\"\n%}", PART),
        ("md", "{!parts/store.txt!}", PART),
        ("md", "{{< include ../parts/store.txt >}}", PART),
        ("md", "{{% include \"parts/store\" %}}", "docs/parts/store.md"),
        ("md", "{{< readfile file=\"/parts/store.txt\" code=\"true\" >}}", PART),
        ("md", "<!--@include: ../parts/store.txt-->", PART),
        ("md", "<<< @/parts/store.txt", PART),
        ("md", "[!INCLUDE [store](../parts/store.txt)]", PART),
        ("md", "::include{file=../parts/store.txt}", PART),
        ("mdx", "import Store from '../parts/_store.mdx';\n\n<Store />", "docs/parts/_store.mdx"),
        ("mdx", "import Store from '@site/parts/_store.md'", "docs/parts/_store.md"),
    ] {
        let (project, _) = history(extension, include, &[(file, whole)]);
        assert!(counts(&project, file, "PostgreSQL", "Redis"), "{include}");
        assert!(!counts(&project, file, "\n", " \r\n\r\n"), "{include}");
    }
}

#[test]
fn only_the_lines_that_are_taken_count() {
    for (extension, include) in [
        ("adoc", "include::../parts/store.txt[tag=a]"),
        ("adoc", "include::../parts/store.txt[lines=\"2..3,4\",indent=0]"),
        ("rst", ".. literalinclude:: ../parts/store.txt\n   :lines: 2-4"),
        ("rst", ".. include:: ../parts/store.txt\n   :start-after: FROM\n   :end-before: UNTIL"),
        ("rst", ".. include:: ../parts/store.txt\n   :start-line: 2\n   :end-line: 3"),
        ("md", "```{include} ../parts/store.txt\n:start-after: FROM\n:end-before: UNTIL\n```"),
        ("md", "--8<-- \"parts/store.txt:a\""),
        ("md", "--8<-- \"parts/store.txt:3:4\""),
        ("md", "{{#include ../parts/store.txt:a}}"),
        ("md", "{{#include ../parts/store.txt:3}}"),
        ("md", "<!-- @include: ../parts/store.txt#a -->"),
        ("md", "<!--@include: ../parts/store.txt{2,3}-->"),
        ("md", "{% include-markdown \"../parts/store.txt\" start=\"FROM\" end=\"UNTIL\" %}"),
    ] {
        let (project, _) = history(extension, include, &[(PART, REGIONS)]);
        let counted = ["Above", "PostgreSQL", "Below"].map(|word| counts(&project, PART, word, "Other"));
        assert_eq!(counted, [false, true, false], "{include}");
    }
}

#[test]
fn a_sample_of_the_syntax_counts_only_where_the_tool_expands_it() {
    let fenced = "```\n{{#include ../parts/store.txt}}\n```";
    for (extension, sample, site, is_expanded) in [
        ("adoc", "----\n\\include::../parts/store.txt[]\n----", "README", false),
        ("adoc", "////\ninclude::../parts/store.txt[]\n////", "README", false),
        ("rst", ".. code-block:: rst\n\n   .. include:: ../parts/store.txt", "README", false),
        ("rst", "Like this::\n\n   .. include:: ../parts/store.txt", "README", false),
        ("md", "include::../parts/store.txt[]", "README", false),
        ("md", "````md\n```{include} ../parts/store.txt\n```\n````", "README", false),
        ("md", "\\{{#include ../parts/store.txt}}", "book.toml", false),
        ("md", "{% raw %}{% include_relative ../parts/store.txt %}{% endraw %}", "_config.yml", false),
        ("md", "```\n;--8<-- \"parts/store.txt\"\n```", "mkdocs.yml", false),
        ("md", "Write `{{#include ../parts/store.txt}}`.", "README", false),
        ("md", fenced, "README", false),
        ("md", fenced, "book.toml", true),
        ("md", "```\n--8<-- \"parts/store.txt\"\n```", "mkdocs.yml", true),
    ] {
        let (project, _) = history(extension, sample, &[(PART, REGIONS), (site, "")]);
        assert_eq!(counts(&project, PART, "PostgreSQL", "Redis"), is_expanded, "{sample} with {site}");
    }
}

#[test]
fn a_shared_header_counts_for_the_attributes_that_the_adr_uses() {
    let header =
        "// For all\n:toc: left\n:store: PostgreSQL\nifdef::env-github[]\n:tip-caption: Tip\nendif::[]\n";
    let text = "include::../header.adoc[]\n\nWe use {store}.";
    let (project, _) = history("adoc", text, &[("docs/header.adoc", header)]);
    let counts = |old, new| counts(&project, "docs/header.adoc", old, new);
    assert!(counts("PostgreSQL", "Redis") && counts(":toc: left", "We use Redis."));
    assert!(!counts("left", "right\n:icons: font") && !counts("For all", "Shared"));
}

#[test]
fn a_nested_include_counts_in_every_scope_and_a_waiver_is_bound_to_it() {
    let files =
        [("docs/parts/outer.adoc", "include::inner/store.txt[]\n"), ("docs/parts/inner/store.txt", "One.\n")];
    let (project, adr) = history("adoc", "include::../parts/outer.adoc[]", &files);
    project.write(files[1].0, "Two.\n");
    assert_eq!(gate(&project, &[], 4)[0]["path"], adr);
    gate(&project, &["--staged"], 0);
    assert_eq!(staged(&project, 4)[0]["state"], "unreviewed");
    waive(&project, &adr);
    assert_eq!(staged(&project, 0)[0]["state"], "waived");
    project.commit_all("Two");
    assert_eq!(gate(&project, &["--all"], 0)[0]["state"], "waived");

    project.git(&["mv", "docs", "doc"]);
    staged(&project, 0);
    project.git(&["mv", "doc", "docs"]);
    remove(&project, files[1].0);
    project.commit_all("None");
    assert_eq!(gate(&project, &["--base", "start"], 4)[0]["state"], "stale");
    assert_eq!(gate(&project, &["--all"], 4)[0]["state"], "stale");
}

#[test]
fn an_includer_is_found_among_many_adrs_each_time() {
    let (project, adr) = history("adoc", "include::../parts/store.txt[]", &[(PART, "One.\n")]);
    (2..80).for_each(|it| project.write(&format!("docs/adr/{it:04}-a.md"), format!("# {it}. A\n")));
    project.commit_all("Many");
    for text in ["Two.\n", "Three.\n"] {
        project.write(PART, text);
        assert_eq!(staged(&project, 4)[0]["path"], adr);
    }
}

#[test]
fn what_a_superseded_adr_includes_may_change() {
    let (project, adr) = history("adoc", "include::../parts/store.txt[]", &[(PART, REGIONS)]);
    project.write(&adr, project.read(&adr).replace("accepted", "superseded"));
    project.commit_all("Retire it");
    assert!(!counts(&project, PART, "PostgreSQL", "Redis"));
}

fn including(court: &Court, text: &str) {
    court.project.write(ADR, format!("{SOUND}\n--8<-- \"{PART}\""));
    court.project.write(PART, text);
}

#[test]
fn reviewers_see_and_quote_included_text_and_the_record_is_bound_to_it() {
    let court = Court::new(|turn| {
        let quoting = [finding("P2", "Say which version", "We keep it in PostgreSQL.")];
        turn.is(Task::Review, "critic").then(|| turn.ballot("accept", "open", &quoting))
    });
    including(&court, REGIONS);
    let result = court.review(&[], 0);
    assert!(court.asked(Task::Review).iter().all(|turn| turn.prompt.contains("We keep it in PostgreSQL.")));
    let quoted =
        result["findings"].as_array().unwrap().iter().find(|it| it["message"] == "Say which version");
    assert_eq!(quoted.unwrap()["unverified"], Value::Null);

    let project = &court.project;
    project.git(&["add", ADR, ".agents"]);
    assert!(gate(project, &["--staged"], 4)[0]["next"].as_str().unwrap().contains(PART));
    assert_eq!(staged(project, 0)[0]["state"], "reviewed");
    project.commit_all("Decide");
    project.write(PART, REGIONS.replace("Below", "Not any more"));
    let stale = gate(project, &[], 4);
    assert!(stale[0]["diff"].as_str().unwrap().contains("+Not any more."), "{stale}");
    assert_eq!(court.review(&[], 0)["amendment"], true);
    gate(project, &[], 0);
}

#[test]
fn the_reviser_edits_the_adr_and_nothing_that_it_includes() {
    let court = Court::new(critic_blocks);
    including(&court, &format!("Again: {PASSAGE}.\n"));
    let before = [ADR, PART].map(|file| court.project.read(file));
    court.review(&[], 0);
    let expected = before[0].replace(PASSAGE, MENDED).replace("status: proposed", "status: accepted");
    assert_eq!([ADR, PART].map(|file| court.project.read(file)), [expected, before[1].clone()]);
    gate(&court.project, &[], 0);

    for edit in [("in PostgreSQL.\nend::", "in Redis.\nend::"), (PART, "src/reminders.py")] {
        let court = Court::new(move |turn| match turn.task {
            Task::Revision => Some(turn.revision("taken", &[edit])),
            _ => critic_blocks(turn),
        });
        including(&court, REGIONS);
        let before = [ADR, PART].map(|file| court.project.read(file));
        court.review(&[], 2);
        assert_eq!([ADR, PART].map(|file| court.project.read(file)), before);
        assert!(court.asked(Task::Revision)[1].prompt.contains("; ask the author"));
    }
}

#[test]
fn a_credential_in_included_text_is_found_and_masked() {
    let court = Court::new(|_| None);
    including(&court, "We call https://shop:Harbour-7319-Lantern@quotes.example/v2.\n");
    let checked = court.project.assize(&["check", ADR, "--json"]).json();
    let found = checked["findings"].as_array().unwrap().iter().find(|it| it["rule"] == "pasted-credential");
    assert_eq!(found.unwrap()["line"], court.project.read(ADR).lines().count());
    let shown =
        [court.run(&[]).stdout, court.project.read(LOG), payload(&court.project.read(RECORD)).to_string()];
    let sent = court.turns().into_iter().map(|turn| turn.prompt);
    assert!(sent.chain(shown).all(|text| !text.contains("Harbour-7319")));
    gate(&court.project, &[], 2);
}

#[test]
fn an_include_that_cannot_be_read_says_why() {
    let outside = tempfile::tempdir().unwrap();
    let private = outside.path().join("notes.txt");
    std::fs::write(&private, "Private words").unwrap();
    let large = "Many words.\n".repeat(200_000);
    let files = [
        (".gitignore", "local.txt\n"),
        ("docs/adr/local.txt", "Private words"),
        ("docs/circle.adoc", "include::circle.adoc[]\n"),
        ("docs/large.txt", &large),
        ("docs/.pgpass", "db:5432:loans:app:Private words\n"),
    ];
    let (project, adr) = history("adoc", "", &files);
    project.write("docs/old.txt", b"Caf\xe9");
    #[cfg(unix)]
    std::os::unix::fs::symlink(&private, project.path("docs/link.txt")).unwrap();
    for (target, why) in [
        ("https://wiki.example/a.adoc", "is a URL"),
        ("../../../notes.txt", "outside the repository"),
        (private.to_str().unwrap(), "outside the repository"),
        ("absent.adoc", "is missing"),
        ("local.txt", "ignored by git"),
        ("../link.txt", "a link"),
        ("../circle.adoc", "includes itself"),
        ("../large.txt", "too large"),
        ("../old.txt", "not UTF-8"),
        ("../.pgpass", "store of credentials"),
    ] {
        project.write(&adr, format!("= 1. Store\n\nStatus: proposed\n\ninclude::{target}[]\n"));
        let checked = project.assize(&["check", &adr, "--json"]).json();
        let found = checked["findings"].as_array().unwrap().iter().find(|it| it["rule"] == "unread-include");
        let found = found.unwrap_or(&Value::Null);
        assert!(found["message"].as_str().is_some_and(|it| it.contains(why)), "{target}: {found}");
        assert_eq!((&found["priority"], &found["line"]), (&json!("P1"), &json!(5)));
        let dry_run = ["review", &adr, "--dry-run", "--json", "--model", "ollama/any"];
        let previewed = project.assize(&dry_run).stdout;
        assert!(previewed.contains(why) && !previewed.contains("Private words"), "{previewed}");
    }
}

#[test]
fn sections_in_an_included_file_satisfy_the_rules() {
    let project = drafted();
    let (own, rest) = SOUND.split_at(SOUND.find("## Considered Options").unwrap());
    project.write(PART, rest);
    project.write(ADR, own);
    assert_eq!(project.assize(&["check", ADR]).code, 2);
    project.write(ADR, format!("{own}--8<-- \"{PART}\"\n"));
    let run = project.assize(&["check", ADR]);
    assert_eq!(run.code, 0, "{run:?}");
}

#[test]
fn a_record_of_the_own_text_alone_holds_until_the_included_text_changes() {
    let project = Project::new();
    let adr = "docs/adr/0001-store.adoc";
    project.write(adr, include_str!("../../samples/v1/including/adr.adoc"));
    let record = ".agents/critique/ADR-0001-store-3a4d6000-record.json";
    project.write(record, include_str!("../../samples/v1/including/record.json"));
    project.write("assize.toml", "[policy]\nmin_assurance = \"checks\"\n");
    project.write(PART, REGIONS);
    project.commit_all("Start");
    gate(&project, &[], 0);
    assert_eq!(gate(&project, &["--all"], 0)[0]["state"], "reviewed");

    project.write(PART, REGIONS.replace("PostgreSQL", "Redis"));
    assert_eq!(gate(&project, &[], 4)[0]["state"], "stale");
    project.write(record, project.read(record) + "\n");
    project.commit_all("Reverse it");
    assert_eq!(gate(&project, &["--all"], 4)[0]["state"], "stale");
}
