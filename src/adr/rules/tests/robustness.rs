//! Whatever the text, the rules finish, point inside it and keep its credentials to themselves.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::adr::rules::{self, Settings, first_pass};
use crate::adr::{Collection, Document};
use crate::base::Repo;

const PASSWORD: &str = "Harbour-7319-Lantern";
const MARKUP: [&str; 22] = [
    "\n", "\n\n", " ", "`", "```", "* ", "**", "|", ":", "## ", "== ", "-----\n", "[", "](", ")", "<!--",
    "-->", "é", "语", "İ", "\"", ". ",
];

#[test]
fn any_mixture_of_examples_and_markup_is_safe() {
    let examples = rules::all().flat_map(|rule| [rule.bad, rule.good]);
    let lines: Vec<_> = examples.flat_map(|example| example.split_inclusive('\n')).collect();
    let words: Vec<_> = lines.iter().flat_map(|line| line.split_inclusive(' ')).collect();
    let piece = prop_oneof![select(lines), select(words), select(MARKUP.to_vec()), Just(PASSWORD)];
    let inputs = (prop::collection::vec(piece, 0..60), select(vec!["md", "adoc", "rst", "txt"]));

    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join(".git")).unwrap();
    let repo = Repo::around(folder.path()).unwrap();
    let config =
        ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let outcome = TestRunner::new(config).run(&inputs, |(pieces, ending)| {
        let text = format!("{}\n\nhttps://shop:{PASSWORD}@quotes.example\n", pieces.concat());
        let doc = Document::parse(&format!("docs/adr/0009-a.{ending}"), &text);
        let findings = first_pass(&repo, &Settings::default(), &Collection::default(), &doc, None);
        prop_assert!(findings.iter().any(|finding| finding.rule == "pasted-credential"));
        for finding in findings {
            prop_assert!(doc.text.get(finding.span.clone()).is_some(), "{:?}", finding);
            prop_assert_eq!(finding.line, doc.text[..finding.span.start].matches('\n').count() + 1);
            prop_assert!(!format!("{finding:?}").contains(PASSWORD), "{:?}", finding);
        }
        Ok(())
    });
    outcome.unwrap();
}
