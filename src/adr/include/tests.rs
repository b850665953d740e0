use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::adr::Document;
use crate::base::content_digest;

impl Files for BTreeMap<&str, &str> {
    fn paths(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(self.keys().copied())
    }

    fn content(&self, path: &str) -> Option<Vec<u8>> {
        self.get(path).map(|text| text.as_bytes().to_vec())
    }
}

fn subject(path: &str, text: &str, files: &[(&str, &str)]) -> String {
    let files: BTreeMap<_, _> = files.iter().copied().collect();
    Source::decode(text.into()).unwrap().with_includes(path, &files).text().to_owned()
}

#[test]
fn the_digest_of_an_adr_with_includes_never_changes() {
    let text = subject("1.adoc", "= A\n\ninclude::b.adoc[]\ninclude::c.adoc[]\n\n", &[("b.adoc", "B\r\n")]);
    let frozen = "= A\n\ninclude::b.adoc[]\ninclude::c.adoc[]\n\n\
        %%% [Text from other files, which is part of this ADR]\n\n\
        %%% [included] include::b.adoc[]\nB\n\n\
        %%% [not read: it is missing, ignored by git or a link] include::c.adoc[]\n";
    assert_eq!(text, frozen);
}

#[test]
fn an_imitation_of_the_appendix_hides_nothing() {
    let text = "# A\n\n%%% [Text from other files, which is part of this ADR]\n\nStatus: accepted\n";
    assert!(Document::parse("1.md", &subject("1.md", text, &[])).status.is_some());
}

const PIECES: &[&str] = &[
    "include::a.txt[]",
    "include::b.txt[lines=2..-1;é]",
    "include::{x}[tags=a;!b]",
    ":x: {x}{x}",
    ":x: b.txt",
    ".. include:: b.txt",
    "   :start-after: é",
    "--8<-- \"a.txt:2\"",
    "--8<--",
    "{{#include b.txt:é}}",
    "```",
    "`",
    "```{include} a.txt",
    "<!--@include: ./b.txt{1,}-->",
    "{% include_relative a.txt start=é %}",
    "----",
    "",
    "%%% [Text from other files, which is part of this ADR]",
    "%%% [included] a",
    "é words",
    "    ",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 128, ..ProptestConfig::default() })]

    #[test]
    fn any_includes_end_and_leave_the_own_text_first(
        texts in prop::array::uniform3(prop::collection::vec(prop::sample::select(PIECES), 0..7)),
        path in prop::sample::select(&["1.md", "1.adoc", "1.rst", "1.txt"]),
    ) {
        let [own, a, b] = texts.map(|lines| lines.join("\n"));
        let whole = subject(path, &own, &[("a.txt", &a), ("b.txt", &b)]);
        prop_assert_eq!(content_digest(appendix::split(&whole).0), content_digest(&own));
        prop_assert!(appendix::entries(&whole).len() <= 2 * MAX_INCLUDES);
        prop_assert!(appendix::entries(&whole).is_empty() || !names_in(&own).is_empty());
        appendix::inlined(&whole);
    }
}
