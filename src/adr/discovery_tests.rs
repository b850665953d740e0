use super::*;
use crate::adr::{Document, is_adr};

const WHOLE: &str = "# T\n\nStatus: Accepted\n\n## Context\n\nx\n\n## Decision\n\ny\n";
const PROSE: &str = "# T\n\nx\n";

fn watched(pointers: &[(&str, &str)]) -> Watched {
    let read =
        |name: &str| pointers.iter().find(|(file, _)| *file == name).map(|(_, text)| (*text).to_owned());
    Watched::new(&Settings { folders: vec!["./team\\notes/".to_owned()], exclude: Vec::new() }, read)
}

#[test]
fn the_usual_folders_are_watched() {
    let dedicated = [
        "adr",
        "ADR",
        "doc/adr/billing",
        "docs/architecture/decisions",
        "docs/src/content/docs/decisions",
        "src/adr",
        "_adr",
        ".archgate/adrs",
        "team/notes",
    ];
    let unwatched = ["tests/fixtures/docs/adr", "docs/node_modules/x/adr", "docs/_build/adr", "vendor/x/adr"];
    let groups = [
        (&dedicated[..], Some(Place::Dedicated)),
        (&[".agents/architecture", "docs/architecture/x"], Some(Place::Shared)),
        (&["", "docs", "team/notes2", "quadr"], Some(Place::Elsewhere)),
        (&unwatched, None),
    ];
    for (folders, place) in groups {
        for folder in folders {
            assert_eq!(
                watched(&[]).place(format!("{folder}/1-x.md").trim_start_matches('/')),
                place,
                "{folder}"
            );
            assert!(place <= Some(Place::Elsewhere) || watched(&[]).may_hold(folder), "{folder}");
        }
    }
}

#[test]
fn pointer_files_add_folders_inside_the_repository() {
    let log4brains = "project:\n  adrFolder: ./c\n  packages:\n    - name: p\n      adrFolder: ./p/d\n";
    let all =
        watched(&[(".adr-dir", "a/\n"), ("adrs.toml", "adr_dir = 'b'"), (".log4brains.yml", log4brains)]);
    assert_eq!(all.named, ["a", "b", "c", "p/d", "team/notes"]);
    for outside in ["../x", "/etc", "C:\\x"] {
        assert_eq!(watched(&[(".adr-dir", outside)]).named, ["team/notes"]);
    }
    let root = watched(&[(".adr-dir", ".")]);
    assert_eq!(
        (root.place("1-x.md"), root.place("lib/1-x.md")),
        (Some(Place::Dedicated), Some(Place::Elsewhere))
    );
}

#[test]
fn indexes_templates_and_logs_are_never_adrs() {
    let names = [
        "README.md",
        "README.fr.md",
        "index.mdx",
        "template.md",
        "_template.adoc",
        "0000-template.md",
        "adr-template-minimal.md",
        "ADR-XXX-template.md",
        "ADR-005-debate-log.md",
        "templates/short.md",
    ];
    for path in names
        .map(|name| format!("docs/adr/{name}"))
        .into_iter()
        .chain([".agents/critique/ADR-1-x.md".to_owned()])
    {
        assert!(!is_adr(&Document::parse(&path, WHOLE), Place::Given), "{path}");
    }
}

#[test]
fn the_place_decides_how_much_a_file_must_look_like_an_adr() {
    let cases = [
        ("notes.md", PROSE, Place::Given, true),
        ("Makefile", PROSE, Place::Given, false),
        ("adr/adr-index.md", PROSE, Place::Dedicated, false),
        ("adr/0007-email-template.md", PROSE, Place::Dedicated, true),
        ("adr/0008-index.md", PROSE, Place::Dedicated, true),
        ("adr/0009-queues/README.md", PROSE, Place::Dedicated, true),
        ("adr/2024/README.md", PROSE, Place::Dedicated, false),
        ("adr/queues/index.md", WHOLE, Place::Dedicated, true),
        ("adr/billing/index.md", PROSE, Place::Dedicated, false),
        ("adr/use-a-template-engine.md", WHOLE, Place::Dedicated, true),
        ("adr/glossary.md", PROSE, Place::Dedicated, false),
        ("adr/0001-diagram.png", WHOLE, Place::Dedicated, false),
        ("adr/._0001-x.md", WHOLE, Place::Dedicated, false),
        ("architecture/ADR-001-x.md", PROSE, Place::Shared, true),
        ("architecture/queues.md", WHOLE, Place::Shared, true),
        ("architecture/04-strategy.md", "# T\n## Context\n## Solution\n", Place::Shared, false),
        (
            "architecture/REVIEW-ADR-001.md",
            "# T\nStatus: needs work\n## Context\n## Decision\n",
            Place::Shared,
            false,
        ),
        ("architecture/DESIGN-REVIEW-queues.md", WHOLE, Place::Shared, false),
        ("architecture/reviews/ADR-041-code-scans-review.md", WHOLE, Place::Shared, false),
        ("architecture/ADR-041-code-scans-REVIEW.md", WHOLE, Place::Shared, false),
        ("adr/0041-critique.md", WHOLE, Place::Dedicated, false),
        ("adr/0041-critique.md", WHOLE, Place::Given, true),
        ("adr/0042-code-review.md", PROSE, Place::Dedicated, true),
        ("adr/reviews/0042-code-review.md", "# T\n## Decision\n## Consequences\n", Place::Dedicated, true),
        ("analysis/ADR-001-x.md", PROSE, Place::Elsewhere, false),
    ];
    for (path, text, place, expected) in cases {
        assert_eq!(is_adr(&Document::parse(path, text), place), expected, "{path}");
    }
}
