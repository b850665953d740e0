use super::{markdown, notes};
use crate::adr::read::words;
use crate::adr::{Document, Meaning, NoteKind};

fn body(doc: &Document, meaning: Meaning) -> Option<&str> {
    doc.section(meaning).map(|section| doc.text[section.body.clone()].trim())
}

#[test]
fn sections_are_found_in_every_style() {
    let cases = [
        ("a.md", "# T\n## Context\nx\n## Decision\ny"),
        ("a.md", "# T\n# 1. Background\nx\n# 2. Decision: queues\ny"),
        ("a.md", "T\n=\n\nContext\n---\nx\n\nDecision\n---\ny"),
        ("a.md", "# T\n<h2>Context</h2>\n\nx\n\n<h2 id=\"d\">Decision</h2>\n\ny"),
        ("a.md", "# T\n\n**Context**\nx\n\n**Decision:**\ny"),
        ("a.md", "# T\n**Context**: x\n**Decision:** y"),
        ("a.adoc", "= T\n\n== Context\nx\n\n== Decision\ny"),
        ("a.rst", "###\nT\n###\n\nContext\n#######\nx\n\nDecision\n########\ny"),
        ("a.txt", "T\n\nCONTEXT\n\nx\n\nDecision:\ny"),
    ];
    for (path, text) in cases {
        let doc = Document::parse(path, text);
        assert_eq!(
            (body(&doc, Meaning::Context), body(&doc, Meaning::Decision)),
            (Some("x"), Some("y")),
            "{text}"
        );
    }
}

#[test]
fn a_section_holds_its_subsections() {
    let doc = markdown("# T\n## Consequences\n**Good**\na\n\n**Bad**\nb\n## Links\n");
    assert_eq!(body(&doc, Meaning::Consequences), Some("**Good**\na\n\n**Bad**\nb"));
    assert_eq!(body(&doc, Meaning::Downsides), Some("b"));
}

#[test]
fn bold_words_under_an_option_are_no_section() {
    let doc = markdown("# T\n## Options\n### A\n**Cons**\nx\n\n**Decision**: rejected\n");
    assert_eq!((body(&doc, Meaning::Downsides), body(&doc, Meaning::Decision)), (None, None));
}

#[test]
fn headings_go_by_meaning() {
    let cases = [
        ("Alternatives Considered", Some(Meaning::Options)),
        ("Pros & Cons of the Options", Some(Meaning::ProsAndCons)),
        ("✅ Positive Consequences", Some(Meaning::Upsides)),
        ("Risks and mitigations", Some(Meaning::Downsides)),
        ("IV. Decision Drivers (optional)", Some(Meaning::Drivers)),
        ("Rollback strategy", Some(Meaning::Reversibility)),
        ("Conséquences", Some(Meaning::Consequences)),
        ("背景 / Context", Some(Meaning::Context)),
        ("Option 1: queues", None),
        ("Alternative: polling", None),
        ("Data", None),
        ("Context switching", None),
        ("Background - Decision Drivers", Some(Meaning::Drivers)),
    ];
    for (heading, meaning) in cases {
        assert_eq!(words::meaning(heading), meaning, "{heading}");
    }
}

#[test]
fn links_code_and_anchors_are_found_outside_verbatim_text() {
    let cases = [
        ("a.md", "# T {#top}\n[l](b.md#c) `x`\n```\n[no](no) ADR-1\n```\n<!-- ADR-2 -->", "b.md#c"),
        ("a.mdx", "<a id=\"top\" />\n\n[l][r] `x`\n\n{/* ADR-1\n\n[no](no) `no` */}\n\n[r]: b.md", "b.md"),
        ("a.adoc", "[[top]]\n= T\n\nxref:b.adoc[l] `x`\n\n----\nlink:no[] ADR-1\n----\n// ADR-2", "b.adoc"),
        ("a.rst", ".. _top:\n\n`l <b.rst>`_ ``x``::\n\n   `no <no>`_ ADR-1\n\n.. ADR-2\n", "b.rst"),
    ];
    for (path, text, target) in cases {
        let doc = Document::parse(path, text);
        let links: Vec<_> =
            doc.links.iter().map(|link| (link.label.as_str(), link.target.as_str())).collect();
        let code: Vec<_> = doc.code_spans.iter().map(|code| code.value.as_str()).collect();
        assert_eq!((links, code), (vec![("l", target)], vec!["x"]), "{text}");
        assert_eq!((doc.anchors, doc.mentions), (vec!["top".to_owned()], vec![]), "{text}");
    }
}

#[test]
fn mentions_are_citations_in_prose() {
    let doc = markdown(
        "# ADR-7: T\nADR-001/ADR-2, adr 3 and [ADR#4](ADR-90-x.md); not `ADR-91`, MADR 4, x/ADR-92 or ADR 2024-01-02.",
    );
    assert_eq!(doc.mentions.iter().map(|mention| mention.value).collect::<Vec<_>>(), [1, 2, 3, 4]);
}

#[test]
fn reading_stops_where_the_text_nests_too_deeply() {
    let nested = |depth| markdown(&format!("# T\n{} x\n\n## Decision\n", ">".repeat(depth)));
    assert_eq!((notes(&nested(90)), nested(90).sections.len()), (vec![], 2));
    assert_eq!((notes(&nested(5000)), nested(5000).sections.len()), (vec![NoteKind::TooDeep], 1));
}
