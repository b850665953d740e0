mod fields;
mod structure;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::adr::{Document, NoteKind, invariants};
use crate::base::Source;

fn markdown(text: &str) -> Document {
    Document::parse("0007-x.md", text)
}

fn notes(doc: &Document) -> Vec<NoteKind> {
    doc.notes.iter().map(|note| note.kind).collect()
}

const FRAGMENTS: &str = "\n¦\n¦\n\n¦ ¦    ¦# ¦## ¦== ¦---¦====¦+++¦```¦`¦**¦~~¦* ¦> ¦|¦:¦::¦：¦.. ¦_¦[¦]¦](¦)¦<<¦>>¦<!--¦-->¦<h2>¦</h2>¦</td>¦\
    {/*¦\"¦→¦é¦状态¦承認¦Status¦status: ¦Date¦title: ¦Context¦Decision¦Accepted¦Proposed¦Superseded by ¦Supersedes ¦ADR-7¦7. ¦\
    2024-01-02¦1/2/2024¦May¦Changelog¦xref:¦x.md";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 1000, ..ProptestConfig::default() })]

    #[test]
    fn any_mixture_of_markup_is_read_soundly(
        parts in prop::collection::vec(prop::sample::select(FRAGMENTS.split('¦').collect::<Vec<_>>()), 0..40),
    ) {
        let source = Source::decode(parts.concat().into_bytes()).unwrap();
        for path in invariants::PATHS {
            invariants::check(path, &source);
        }
    }
}
