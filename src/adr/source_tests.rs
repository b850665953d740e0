use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn source(bytes: &[u8]) -> Source {
    Source::decode(bytes.to_vec()).unwrap()
}

fn edit(span: Range<usize>, text: &str) -> Edit {
    Edit { span, text: text.to_owned() }
}

#[test]
fn every_encoding_and_line_end_gives_the_same_text() {
    let text = "# Café “€”\n\nb\n";
    for encoding in [Encoding::Utf8, Encoding::Utf16Le, Encoding::Utf16Be, Encoding::Windows1252] {
        for (bom, end) in [("", "\n"), ("", "\r\n"), ("", "\r"), ("\u{feff}", "\r\n")] {
            if let Ok(bytes) = encoding.encode(&format!("{bom}{}", text.replace('\n', end))) {
                assert_eq!(source(&bytes).text(), text, "{encoding:?} {bom:?} {end:?}");
            }
        }
    }
}

#[test]
fn what_cannot_be_read_for_certain_is_refused() {
    let legacy = |encoding: &'static encoding_rs::Encoding, text| encoding.encode(text).0.into_owned();
    let cases = [
        (b"\x89PNG\r\n\x1a\n\0\0".to_vec(), Unreadable::Binary),
        (b"\xff\xfe#\0 ".to_vec(), Unreadable::Damaged("UTF-16")),
        (b"\xff\xfe\0\0#\0\0\0".to_vec(), Unreadable::UnknownEncoding),
        (b"# Caf\xc3\xa9 \xc3".to_vec(), Unreadable::Damaged("UTF-8")),
        (legacy(encoding_rs::SHIFT_JIS, "## ステータス\n\n承認済み"), Unreadable::UnknownEncoding),
        (legacy(encoding_rs::WINDOWS_1251, "## Статус\n\nПринято"), Unreadable::UnknownEncoding),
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
    assert!(error(b"caf\xe9", &[edit(0..0, "→")]).contains("'→' (U+2192)"));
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
        encoding in prop::sample::select(&[Encoding::Utf8, Encoding::Utf16Le, Encoding::Utf16Be, Encoding::Windows1252]),
        has_bom: bool,
    ) {
        let bom = if has_bom && encoding != Encoding::Windows1252 { "\u{feff}" } else { "" };
        let (mut before, mut after) = (format!("{bom}# "), format!("{bom}# "));
        let (mut edits, mut offset) = (Vec::new(), 2);
        for (kept, old, new, end) in &lines {
            offset += kept.len();
            edits.extend(new.iter().map(|new| edit(offset..offset + old.len(), new)));
            offset += old.len() + 1;
            before += &format!("{kept}{old}{end}");
            after += &format!("{kept}{}{end}", new.as_ref().unwrap_or(old).replace('\n', end));
        }
        edits.reverse();
        let edited = source(&encoding.encode(&before).unwrap()).edited(&edits).unwrap();
        prop_assert_eq!(edited.bytes(), encoding.encode(&after).unwrap());
    }
}
