use super::*;
use crate::adr::{invariants, name};
use crate::base::Source;

fn applied(path: &str, text: &str, edits: impl Fn(&Document) -> Vec<Edit>) -> String {
    let source = Source::decode(text.into()).unwrap();
    source.edited(&edits(&Document::parse(path, source.text()))).unwrap().text().to_owned()
}

#[test]
fn a_status_keeps_its_case_language_and_surroundings() {
    let cases = [
        (
            "a.md",
            "---\nstatus: 'proposed' # x\n---\n# T\n## Status\n**PROPOSED** today\n",
            "---\nstatus: 'accepted' # x\n---\n# T\n## Status\n**ACCEPTED** today\n",
        ),
        ("a.md", "# T\n| Status | Under review |\n", "# T\n| Status | Accepted |\n"),
        ("a.md", "# T\nStatus: on hold (budget)\n", "# T\nStatus: accepted (budget)\n"),
        ("a.md", "# T\n## Statut\nProposée\n", "# T\n## Statut\nAcceptée\n"),
        ("a.md", "# T\n## Status\nEntwurf\n", "# T\n## Status\nAkzeptiert\n"),
        ("a.md", "# T\n## Stato\nProposto\n", "# T\n## Stato\nAccettato\n"),
        ("a.md", "# T\n## Status\nProposto\n## Decisão\n", "# T\n## Status\nAceito\n## Decisão\n"),
        ("a.md", "# T\n## ステータス\n提案中\n", "# T\n## ステータス\n承認済み\n"),
        (
            "a.md",
            "---\nstatus: draft\n---\n## Status\nWe met twice.\n",
            "---\nstatus: accepted\n---\n## Status\nWe met twice.\n",
        ),
        (
            "a.adoc",
            "= T\n:status: draft\n\n* Status: {status}\n",
            "= T\n:status: accepted\n\n* Status: {status}\n",
        ),
        ("a.rst", "T\n==\n\n:Status: Proposed\n", "T\n==\n\n:Status: Accepted\n"),
        (
            "a.rst",
            "T\n==\n\n+--------+-----------+\n| Status | Draft     |\n+--------+-----------+\n",
            "T\n==\n\n+--------+-----------+\n| Status | Accepted  |\n+--------+-----------+\n",
        ),
        ("a.md", "# T\nStatus: Approved\n", "# T\nStatus: Approved\n"),
    ];
    for (path, before, after) in cases {
        assert_eq!(applied(path, before, |doc| status_edits(doc, Status::Accepted)), after);
    }
}

#[test]
fn a_paragraph_goes_below_the_last_words_of_its_section() {
    let cases = [
        ("a.md", "## Options\n\n* a  \n\n## Decision\n", "## Options\n\n* a  \n\nNew.\n\n## Decision\n"),
        ("a.md", "## Options\n## Decision\n", "## Options\n\nNew.\n\n## Decision\n"),
        (
            "a.md",
            "## Options\n### A\nx\n\n---\n\n## Decision\n",
            "## Options\n### A\nx\n\nNew.\n\n---\n\n## Decision\n",
        ),
        ("a.md", "## Options\nx", "## Options\nx\n\nNew."),
        (
            "a.rst",
            "Options\n-------\nx\n\n.. _d:\n\nDecision\n--------\n",
            "Options\n-------\nx\n\nNew.\n\n.. _d:\n\nDecision\n--------\n",
        ),
        ("a.md", "## Decision\nx\n", "## Decision\nx\n"),
    ];
    for (path, before, after) in cases {
        assert_eq!(
            applied(path, before, |doc| Vec::from_iter(paragraph_edit(doc, Meaning::Options, "New."))),
            after
        );
    }
}

#[test]
#[ignore = "needs a folder of real records in ASSIZE_ADR_CORPUS"]
fn real_adrs_are_edited_byte_for_byte() {
    let folder = std::env::var_os("ASSIZE_ADR_CORPUS").expect("set ASSIZE_ADR_CORPUS");
    let (mut files, mut statuses) = (0, 0);
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten() {
        let path = entry.path().to_string_lossy();
        let (Some(_), Ok(source)) = (name::format(&path), Source::read(entry.path())) else { continue };
        invariants::check(&path, &source);
        let doc = Document::parse(&path, source.text());
        let to = if doc.status() == Some(Status::Deprecated) { Status::Rejected } else { Status::Deprecated };
        for edits in [status_edits(&doc, to), Vec::from_iter(paragraph_edit(&doc, Meaning::Decision, "New."))]
        {
            let edited = source.edited(&edits).unwrap();
            assert_eq!(edited.edited(&inverse(&doc.text, &edits)).unwrap().bytes(), source.bytes(), "{path}");
            let after = Document::parse(&path, edited.text());
            assert_eq!(
                after.title.map(|title| title.value),
                doc.title.clone().map(|title| title.value),
                "{path}"
            );
            assert_eq!(after.sections.len(), doc.sections.len(), "{path}");
        }
        if doc.status.is_some() {
            let edited = source.edited(&status_edits(&doc, to)).unwrap();
            assert_eq!(Document::parse(&path, edited.text()).status(), Some(to), "{path}");
            statuses += 1;
        }
        files += 1;
    }
    assert!(statuses > 0, "the folder holds no records");
    println!("{files} files, {statuses} with a status");
}

fn inverse(text: &str, edits: &[Edit]) -> Vec<Edit> {
    let (mut added, mut removed) = (0, 0);
    let undo = |edit: &Edit| {
        let start = edit.span.start + added - removed;
        (added, removed) = (added + edit.text.len(), removed + edit.span.len());
        Edit { span: start..start + edit.text.len(), text: text[edit.span.clone()].to_owned() }
    };
    edits.iter().map(undo).collect()
}
