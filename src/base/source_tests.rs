use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn source(bytes: &[u8]) -> Source {
    Source::decode(bytes.to_vec()).unwrap()
}

const ENCODINGS: [fn(&str) -> Vec<u8>; 4] = [
    |text| text.into(),
    |text| format!("{BOM}{text}").into(),
    |text| format!("{BOM}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    |text| format!("{BOM}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
];

fn edit(span: Range<usize>, text: &str) -> Edit {
    Edit { span, text: text.to_owned() }
}

#[test]
fn every_encoding_and_line_end_gives_the_same_text() {
    let text = "# Café “€”\n\nb\n";
    for encode in ENCODINGS {
        for end in ["\n", "\r\n", "\r"] {
            assert_eq!(source(&encode(&text.replace('\n', end))).text(), text, "{end:?}");
        }
    }
}

#[test]
fn what_cannot_be_read_for_certain_is_refused() {
    let legacy = |encoding: &'static encoding_rs::Encoding, text| encoding.encode(text).0.into_owned();
    let cases = [
        (b"\x89PNG\r\n\x1a\n\0\0".to_vec(), Unreadable::NotUtf8),
        (b"\xff\xfe#\0 ".to_vec(), Unreadable::NotUtf8),
        (b"\xff\xfe\0\0#\0\0\0".to_vec(), Unreadable::NotUtf8),
        (b"# Caf\xc3\xa9 \xc3".to_vec(), Unreadable::NotUtf8),
        (legacy(encoding_rs::SHIFT_JIS, "## ステータス\n\n承認済み"), Unreadable::NotUtf8),
        (legacy(encoding_rs::WINDOWS_1251, "## Статус\n\nПринято"), Unreadable::NotUtf8),
        (b"# Caf\xe9".to_vec(), Unreadable::NotUtf8),
        (b"#\0 \0A\0".to_vec(), Unreadable::NotUtf8),
        (b"<<<<<<< HEAD\nAccepted\n=======\nRejected\n>>>>>>> other\n".to_vec(), Unreadable::Conflict),
        (vec![b'a'; MAX_BYTES as usize + 1], Unreadable::TooLarge),
    ];
    for (bytes, why) in cases {
        assert_eq!(Source::decode(bytes).unwrap_err(), why);
    }
    assert!(Source::decode(b"```\n<<<<<<< HEAD\n=======\n>>>>>>> other\n```\n".to_vec()).is_ok());
}

#[test]
fn a_new_line_ends_as_the_line_that_it_joins() {
    let edited = source(b"a\r\nb\nc\r\n").edited(&[edit(3..3, "\ny"), edit(1..1, "\nx")]).unwrap();
    assert_eq!(edited.bytes(), b"a\r\nx\r\nb\ny\nc\r\n");
}

#[test]
fn repeated_text_keeps_its_line_ends() {
    let edited = source(b"a\r\nb\nc\r\nd").edited(&[edit(0..7, "a\nb\nC\nd")]).unwrap();
    assert_eq!(edited.bytes(), b"a\r\nb\nC\r\nd");
}

#[test]
fn edits_that_do_not_fit_are_errors() {
    let error = |bytes: &[u8], edits: &[Edit]| source(bytes).edited(edits).unwrap_err().to_string();
    assert!(error(b"abcd", &[edit(0..2, ""), edit(1..3, "")]).contains("overlap"));
    assert!(error("é".as_bytes(), &[edit(1..2, "")]).contains("outside"));
    assert!(error(b"a", &[edit(0..9, "")]).contains("outside"));
}

#[test]
fn the_content_digest_never_changes() {
    // printf '# A\n\n  b' | sha256sum
    let frozen = "f6b1b0e7fbbed251db81e638c02ac385c1974f89fb2a701a071f239ca8ce3465";
    for text in ["# A\n\n  b", "# A \t\n \n  b  \n\n \n"] {
        assert_eq!(content_digest(text).to_string(), frozen);
    }
    for text in ["# A\n  b", "# A\n\nb", "\n# A\n\n  b"] {
        assert_ne!(content_digest(text).to_string(), frozen);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// The file is built twice from parts, so the expected bytes owe nothing to the code that maps offsets.
    #[test]
    fn an_edit_changes_its_own_bytes_alone(
        lines in prop::collection::vec(
            ("[a-z]é?[a-z]€? ", "[A-Z]{0,3}", prop::option::of("[0-9]{0,2}(\n[0-9])?"), prop::sample::select(&["\n", "\r\n", "\r"])),
            1..8,
        ),
        encode in prop::sample::select(&ENCODINGS),
    ) {
        let (mut before, mut after) = ("# ".to_owned(), "# ".to_owned());
        let (mut edits, mut offset) = (Vec::new(), 2);
        for (kept, old, new, end) in &lines {
            offset += kept.len();
            edits.extend(new.iter().map(|new| edit(offset..offset + old.len(), new)));
            offset += old.len() + 1;
            before += &format!("{kept}{old}{end}");
            after += &format!("{kept}{}{end}", new.as_ref().unwrap_or(old).replace('\n', end));
        }
        edits.reverse();
        let edited = source(&encode(&before)).edited(&edits).unwrap();
        prop_assert_eq!(edited.bytes(), encode(&after));
    }
}
