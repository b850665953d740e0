//! Sections, placeholders and exemptions.

use super::{ADVISES, BLOCKS, PASSES, expect, review};

#[test]
fn sections_count_by_meaning() {
    let complete = [
        "## Background\n\na\n\n## Goals\n\nb\n\n## Proposal\n\nc\n\n## Trade-offs\n\nd",
        "**Context:** a\n\n**Constraints:** b\n\n**Decision:** c\n\n**Consequences:** d",
        "## Kontext\n\na\n\n## Entscheidungstreiber\n\nb\n\n## Entscheidung\n\nc\n\n## Konsequenzen\n\nd",
    ];
    expect("missing-section", PASSES, "@", &complete);
    let lacking = ["## Context\n\nIt is slow.\n\n## Consequences\n\nIt is fast.\n\n```\n## Decision\n```"];
    expect("missing-section", BLOCKS, "@", &lacking);
}

#[test]
fn code_and_pictures_fill_a_section() {
    expect("empty-section", PASSES, "## Decision\n\n@", &["```\nretry = 2\n```", "![](a.png)", "`2`"]);
    expect("empty-section", ADVISES, "## Notes\n\n@", &["", "---"]);
}

#[test]
fn placeholders() {
    let frame = "## Decision\n\n@";
    expect("placeholder", BLOCKS, frame, &["TBD", "* TODO: write this", "* Good, because {argument a}"]);
    expect(
        "placeholder",
        BLOCKS,
        frame,
        &["### [option 1]", "Chosen option: \"[option 1]\", because it is safe."],
    );
    expect("placeholder", ADVISES, frame, &["Owner: TBD", "| Limit | TBD |"]);
    let meant = [
        "The path is /quotes/{id}, and a TODO in the code fails the build.",
        "See [option 1](#decision), or `{title of option 1}`.",
        "### [Option 1] Bounded retries",
        "Todo lists are out of scope.",
        "Files are named report-{yyyy-mm-dd}.csv.",
        "<!-- TODO -->We retry.",
    ];
    expect("placeholder", PASSES, frame, &meant);
}

#[test]
fn a_review_sees_what_was_silenced_and_why() {
    let findings = review(
        "# 9. Retry\n\n<!-- assize-ignore pasted-credential: Harbour-7319-Lantern is revoked -->\n\
         Use https://shop:Harbour-7319-Lantern@quotes.example now.\n",
    );
    let finding = findings.iter().find(|finding| finding.rule == "pasted-credential").unwrap();
    assert_eq!(Some(finding.priority), ADVISES);
    assert!(finding.message.ends_with("(silenced in the record: [masked] is revoked)"), "{finding:?}");
}

#[test]
fn an_exemption_reaches_its_line_or_the_next_block() {
    let silenced = [
        "[a](a.md) <!-- assize-ignore dead-link: soon -->",
        "<!-- assize-ignore dead-link: soon -->\n\n* b\n* [a](a.md)",
        "<!-- assize-ignore dead-link, placeholder:\n soon -->\n<!-- assize-ignore missing-date: none -->\n\n[a](a.md)",
    ];
    expect("dead-link", ADVISES, "@", &silenced);
    let standing = [
        "<!-- assize-ignore dead-link: soon -->\nb\n\n[a](a.md)",
        "b <!-- assize-ignore dead-link: soon -->\n[a](a.md)",
        "<!-- assize-ignore dead-link -->\n[a](a.md)",
        "<!-- assize-ignore dead-links: soon -->\n[a](a.md)",
        "`<!-- assize-ignore dead-link: soon -->` [a](a.md)",
        "```\n<!-- assize-ignore dead-link: soon -->\n```\n[a](a.md)",
    ];
    expect("dead-link", BLOCKS, "@", &standing);
    expect("unused-exemption", ADVISES, "@", &standing[..4]);
}

#[test]
fn a_key_of_several_lines_is_one_credential() {
    let lines = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7fakeT9Us8cKj\n".repeat(3);
    let findings = review(&format!(
        "# 9. Retry\n\n```\n-----BEGIN {0}-----\n{lines}-----END {0}-----\n```",
        "PRIVATE KEY"
    ));
    assert_eq!(findings.iter().filter(|finding| finding.rule == "pasted-credential").count(), 1);
}

#[test]
fn a_changelog_dates_a_record_by_its_earliest_entry() {
    for log in [
        "## Changelog\n\n- 2021-04-23: Deprecated\n- 2020 May 23: Draft",
        "**Revision history:**\n\n| Day | Change |\n|---|---|\n| 23/05/2020 | Draft |",
        "## Context\n\nSince 2019-01-01.\n\n## Change log\n\n### May 23rd, 2020\n\nDraft",
    ] {
        let doc = crate::adr::Document::parse(super::ADR, &format!("# 9. Retry\n\n{log}\n"));
        assert_eq!(doc.date.map(|date| date.value.to_string()).as_deref(), Some("2020-05-23"), "{log}");
    }
    let undated =
        ["## Changelog\n\n- 03/04/2020: Draft", "## Changelog\n\n- Draft\n\n## Context\n\nSince 2019-01-01."];
    expect("missing-date", ADVISES, "@", &undated);
}
