use super::{markdown, notes};
use crate::adr::Status::{Accepted, Deprecated, Other, Proposed, Rejected, Superseded};
use crate::adr::{Document, Field, NoteKind, Reference, name};

fn date(doc: &Document) -> Option<String> {
    doc.date.as_ref().map(|date| date.value.to_string())
}

#[test]
fn status_and_date_are_found_in_every_layout() {
    let markdown = [
        "---\nstatus: \"accepted\" # for now\ndate: 2024-03-14T10:00:00Z\n---\n# T",
        "+++\nstatus = 'accepted'\ndate = 2024-03-14\n+++\n# T",
        "<!-- licence -->\n---\nStatus:\n  - Accepted\ndate: '2024-03-14'\n---\n# T",
        "# T\n* Status: accepted <!-- optional -->\n* Date: 2024-03-14",
        "# T\n> **Status**: ✅ Accepted  \n> **Date**: 2024-03-14",
        "# T\n**Author:** Sam · **Status:** Accepted · **Date:** 2024-03-14",
        "# T\nDate: 2024-03-14 | Status: Accepted",
        "# T\nDate: 2024-03-14<br>Status: :white_check_mark: Accepted",
        "\u{1b}[32m# 7. T\u{1b}[0m\n\u{1b}[1mStatus: Accepted\u{1b}[0m\nDate: 2024-03-14",
        "# T\n**Status** Accepted\n\nDate 2024-03-14",
        "# T\nStatus:\nAccepted\nDate:\n2024-03-14",
        "# T\n| **Status** | `accepted` |\n|-|-|\n| Date: | 2024-03-14 |",
        "# T\n| Author | Status | Date |\n|-|-|-|\n| Sam | Accepted | 2024-03-14 |",
        "# T\n| Status | Author | Date |\n|-|-|-|\n| Accepted | Sam | 2024-03-14 |",
        "# T\n<table><tr><td>Status</td><td>Accepted</td></tr>\n<tr><th>Date</th><td>2024-03-14</td></tr></table>",
        "# T\n## Status: Accepted\n## Date: 2024-03-14",
        "# T\n## Metadata\n- Status: Accepted\n- Created: 2024-03-14",
        "# T\n## Summary\n| Status | Accepted |\n| Date | 2024-03-14 |\n## Context",
        "# T\n2024-03-14\n## Context\nx\n## Status\nThis ADR is **accepted**.",
        "# T\n## Context\nx\n## Decision\nStatus: Accepted\nDate: 2024-03-14",
        "# T\n##Status\nAccepted on 14 March 2024",
        "# T\n## Status\n| Date | Status |\n|-|-|\n| 2024-01-02 | Proposed |\n| 2024-03-14 | Accepted |",
        "# T\n| Date | Status |\n|-|-|\n| 2024-01-02 | Proposed |\n| 2024-03-14 | Accepted |",
        "# T\n## Status\n\n    Accepted\n\n## Date\n\n2024-03-14",
        "# T\n- 状态：已接受\n- 日期：2024年3月14日",
        "# T\n## 상태\n승인됨 (2024. 3. 14.)",
        "# T\nStatut\u{a0}: Accepte\u{301}\n\nDate : 14 mars 2024",
        "# T\n## Статус\nПринято\n## Дата\n14 марта 2024",
    ];
    let others = [
        ("a.adoc", "= T\nSam\nv1.0, 2024-03-14\n:toc:\n:status: accepted\n\n* Status: {status}"),
        ("a.adoc", "= T\n\nStatus:: Accepted\nDate:: 2024-03-14"),
        ("a.adoc", "= T\n\n|===\n|Status\n|Accepted\n\n|Date |2024-03-14\n|==="),
        ("a.rst", "==\nT\n==\n\n:Status: Accepted\n:Date: 2024-03-14"),
        (
            "a.rst",
            "T\n==\n\n.. list-table::\n\n   * - Status\n     - Accepted\n   * - Date\n     - 2024-03-14",
        ),
        ("a.txt", "T\n\nDate: 2024-03-14 Status: Accepted\n\nContext\n\nx"),
    ];
    for (path, text) in markdown.map(|text| ("a.md", text)).into_iter().chain(others) {
        let doc = Document::parse(path, text);
        let title = doc.title.as_ref().map(|title| title.value.as_str());
        assert_eq!(
            (title, doc.status(), date(&doc).as_deref()),
            (Some("T"), Some(Accepted), Some("2024-03-14")),
            "{text}"
        );
        assert_eq!(notes(&doc), [], "{text}");
    }
}

#[test]
fn a_status_section_gives_the_present_status() {
    let cases = [
        ("Draft", Some(Proposed)),
        ("Not accepted", Some(Rejected)),
        ("On hold", Some(Other)),
        ("Acceptedish", Some(Other)),
        ("Partly superseded", Some(Accepted)),
        ("Superseded in part by ADR-9", Some(Accepted)),
        ("superseded-in-part by ADR-9", Some(Accepted)),
        ("superseded_partially", Some(Accepted)),
        ("superseded-by ADR-9", Some(Superseded)),
        ("{proposed | rejected | accepted}", Some(Other)),
        ("Proposed / Accepted", Some(Other)),
        ("Proposed | **Accepted** | Rejected", Some(Accepted)),
        ("- [ ] Proposed\n- [x] Accepted", Some(Accepted)),
        ("~~Accepted~~ Deprecated", Some(Deprecated)),
        ("Proposed → Accepted", Some(Accepted)),
        ("2024-01-02 proposed\n\n2024-02-03 rejected", Some(Rejected)),
        ("- Accepted: 2024-02-03\n- Proposed: 2024-01-02", Some(Accepted)),
        ("Accepted\n\nSuperseded by [9](0009-y.md)", Some(Superseded)),
        ("Accepted (later superseded by ADR-9)", Some(Superseded)),
        ("Accepted; section 2 is superseded by ADR-9", Some(Accepted)),
        ("Accepted. Superseded by ADR-9 for mobile clients", Some(Accepted)),
        ("Accepted, and not\nsuperseded by ADR-9", Some(Accepted)),
        ("Superseded by: N/A\n\nAccepted", Some(Accepted)),
        ("Proposed\n\nAccepted once the trial ends.", Some(Proposed)),
        ("Open questions remain", Some(Other)),
        ("Final review is pending", Some(Other)),
        ("Accepted?", Some(Other)),
        ("<!-- Accepted -->", None),
        ("", None),
    ];
    for (text, status) in cases {
        assert_eq!(
            markdown(&format!("# T\n\n## Status\n\n{text}\n\n## Context\n")).status(),
            status,
            "{text}"
        );
    }
}

#[test]
fn another_thing_s_status_is_not_the_adr_s() {
    for text in [
        "# T\n```\nstatus: accepted\n```",
        "# T\nImplementation status: done",
        "# T\n## Options\n### A\n**Status**: Rejected",
        "# T\n## Decision\n### Status\nDone",
        "# T\n## Context\n| Task | Status |\n|-|-|\n| a | Done |",
        "# T\n## State\nActive sessions live in memory.",
    ] {
        assert_eq!(markdown(text).status(), None, "{text}");
    }
}

#[test]
fn a_date_is_read_only_if_it_has_one_reading() {
    let read = |text: &str| markdown(&format!("# T\nDate: {text}\n## Status\nAccepted 2020-01-01"));
    for text in [
        "2024/3/14",
        "14.03.2024",
        "14/03/2024",
        "3/14/2024",
        "March 14th, 2024",
        "14-Mar-2024",
        "14. März 2024",
        "14 de marzo de 2024",
        "20240314",
        "Thu, 14 Mar 2024",
    ] {
        assert_eq!(date(&read(text)).as_deref(), Some("2024-03-14"), "{text}");
    }
    let (ambiguous, invalid) = (NoteKind::AmbiguousDate, NoteKind::InvalidDate);
    for (text, kind) in [
        ("03/04/2024", ambiguous),
        ("03-04-2024", ambiguous),
        ("14/03/24", ambiguous),
        ("2024-02-30", invalid),
        ("2024-13-07", invalid),
        ("May 2024", invalid),
    ] {
        assert_eq!((date(&read(text)), notes(&read(text))), (None, vec![kind]), "{text}");
    }
}

#[test]
fn a_title_loses_its_number_and_nothing_else() {
    let read = |heading: &str| {
        let doc = markdown(&format!("# {heading}"));
        (doc.title_number.map(|number| number.value), doc.title.unwrap().value)
    };
    for prefix in [
        "9. ",
        "0009 ",
        "0009-",
        "9: ",
        "9 - ",
        "ADR 9: ",
        "ADR-009 — ",
        "[ADR-9] ",
        "ADR #9 ",
        "ADR009: ",
        "ADR-9-A: ",
        "🏅 ADR-9: ",
        "Decision 9: ",
        "9、",
        "**ADR 9:** ",
    ] {
        assert_eq!(read(&format!("{prefix}Use `x`")), (Some(9), "Use `x`".to_owned()), "{prefix}");
    }
    for title in [
        "2FA for all",
        "12-factor apps",
        "3 regions",
        "1.5 GB limit",
        "UTF-7 everywhere",
        "[JIRA-12] Queues",
        "Caching options",
        ".NET 8",
    ] {
        assert_eq!(read(title), (None, title.to_owned()));
    }
    assert_eq!(read("ADR-9: .NET 8").1, ".NET 8");
    assert_eq!(read("ADR-XXX: Queues"), (None, "Queues".to_owned()));
    assert_eq!(markdown("# ADR 7\n## Title\nQueues\n## Context").title.unwrap().value, "Queues");
    assert_eq!(markdown("## Context\nx\n## Decision\n").title, None);
}

#[test]
fn a_file_s_name_gives_a_number_only_if_it_is_one() {
    for path in [
        "0012-x.md",
        "12_x.md",
        "ADR012.md",
        "adr-12-x.md",
        "ORG-ADR-Team-0012-x.md",
        "ARCH-012-x.md",
        "0012-x/README.md",
    ] {
        assert_eq!(name::number(path), Some(12), "{path}");
    }
    for path in [
        "20240314-x.md",
        "2024-03-14-x.md",
        "use-oauth-2.md",
        "s3.md",
        "2fa.md",
        "ADRx-y.md",
        "99999999999999999999999-x.md",
    ] {
        assert_eq!(name::number(path), None, "{path}");
    }
}

#[test]
fn front_matter_wins_and_disagreements_are_noted() {
    let doc = markdown(
        "---\nid: 8\ntitle: Polls\nstatus: proposed\ndate: 2024-01-02\n---\n# Queues\nStatus: Accepted\nDate: 2024-01-03",
    );
    assert_eq!(
        (doc.number, doc.status(), date(&doc).as_deref()),
        (Some(7), Some(Proposed), Some("2024-01-02"))
    );
    assert_eq!(
        notes(&doc),
        [NoteKind::TitleConflict, NoteKind::NumberConflict, NoteKind::StatusConflict, NoteKind::DateConflict]
    );
}

#[test]
fn broken_front_matter_is_noted_and_still_read() {
    for text in [
        "---\nstatus: accepted\n\n# T\n## Context\n---\n",
        "---\nstatus: accepted\ntitle: T: x\n---\n",
        "---\nstatus: accepted\na: 1\na: 2\n---\n",
    ] {
        let doc = markdown(text);
        assert_eq!(
            (doc.status(), notes(&doc)),
            (Some(Accepted), vec![NoteKind::BrokenFrontMatter]),
            "{text}"
        );
    }
}

#[test]
fn front_matter_that_nests_without_end_is_noted() {
    for (fence, key) in [("---", "a: "), ("+++", "a = ")] {
        let doc = markdown(&format!("{fence}\n{key}{}{}\n{fence}\n", "[".repeat(20_000), "]".repeat(20_000)));
        assert_eq!(notes(&doc), [NoteKind::BrokenFrontMatter]);
    }
}

#[test]
fn deciders_need_a_value() {
    let deciders = |text: &str| markdown(text).deciders.map(|deciders| deciders.value);
    assert_eq!(deciders("---\ndecision-makers: [Ops, Data]\n---").as_deref(), Some("[Ops, Data]"));
    assert_eq!(deciders("# T\n* Deciders:\n  * Ops\n  * Data\n* Date:").as_deref(), Some("* Ops * Data"));
    for text in
        ["---\ndeciders: []\n---", "# T\n* Deciders:\n* Date: 2024-01-02", "# T\n## Deciders\n\n## Context"]
    {
        assert_eq!(deciders(text), None, "{text}");
    }
}

#[test]
fn supersession_counts_only_for_whole_adrs_and_by_this_one() {
    let numbers =
        |found: &[Field<Reference>]| found.iter().filter_map(|one| one.value.number).collect::<Vec<_>>();
    let cases: [(&str, &[u64], &[u64]); 10] = [
        ("---\nsupersedes: [ADR-1, \"ADR-002\"]\nsuperseded-by: null\n---", &[1, 2], &[]),
        ("---\nsupersedes:\n  - 1\n  - 0002-b.md\nstatus: superseded by [x](0009-y.md)\n---", &[1, 2], &[9]),
        ("# T\nStatus: Accepted (supersedes ADR-1, ADR 2 and ADR-3)", &[1, 2, 3], &[]),
        ("# T\n## Status\nSuperseded by [9. Y](0009-y.md)\n\nSupersedes [1](0001-a.md)", &[1], &[9]),
        ("# T\n| Supersedes | N/A |\n| Superseded by: | ADR-9 |", &[], &[9]),
        ("# T\n## Context\nx\n## Links\n* Supersedes ADR-1", &[1], &[]),
        ("# T\n## Links\n* ADR-1 (superseded by ADR-9)\n* [2](0002-b.md): Supersedes ADR-1", &[], &[]),
        (
            "# T\n## Status\nAccepted. Partly supersedes ADR-1. Supersedes ADR-2's cache.\n\nSupersedes ADR-3 clause 4.",
            &[],
            &[],
        ),
        ("# T\n## Status\nAccepted. ADR-3 supersedes ADR-1.", &[], &[]),
        ("# T\n## Context\nSupersedes ADR-1", &[], &[]),
    ];
    for (text, supersedes, superseded_by) in cases {
        let doc = markdown(text);
        assert_eq!(
            (&numbers(&doc.supersedes)[..], &numbers(&doc.superseded_by)[..]),
            (supersedes, superseded_by),
            "{text}"
        );
    }
}
