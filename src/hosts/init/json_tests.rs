use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn json(text: &str) -> Json {
    Json::new(Some(Source::decode(text.into()).unwrap())).unwrap()
}

#[test]
fn an_addition_follows_the_layout_around_it() {
    for (before, after) in [
        ("{}", "{\n  \"k\": [\n    1\n  ]\n}"),
        ("{\"a\":0}", "{\"a\":0, \"k\": [1]}"),
        ("{\r\n\t\"a\": 0 // why\r\n}", "{\r\n\t\"a\": 0, // why\r\n\t\"k\": [\r\n\t\t1\r\n\t]\r\n}"),
        ("{\n    \"k\": [\n        0,\n    ],\n}", "{\n    \"k\": [\n        0,\n        1,\n    ],\n}"),
    ] {
        let mut file = json(before);
        file.push(&["k"], json!(1)).unwrap();
        assert_eq!(String::from_utf8_lossy(file.source().bytes()), after);
    }
}

#[test]
fn of_two_keys_with_one_name_the_later_is_edited() {
    let mut file = json(r#"{"k": [0], "k": [1]}"#);
    file.push(&["k"], json!(2)).unwrap();
    assert_eq!(file.source().text(), r#"{"k": [0], "k": [1, 2]}"#);
}

/// An object whose key `k` holds an array of digits, with white space and comments between any two tokens.
fn files() -> impl Strategy<Value = (String, usize)> {
    let gap =
        prop::sample::select(vec!["", "", " ", "\n", "\n\t", " // é, ]\n", "/* , } */", "\n  // x\n  "]);
    (prop::collection::vec(gap, 16), 1..4_usize, any::<[bool; 3]>()).prop_map(
        |(gaps, count, [comma, last, crlf])| {
            let mut tokens = vec!["{", "\"k\"", ":", "["];
            tokens.extend(["0", ",", "1", ",", "2", ","].into_iter().take(count * 2 - usize::from(!comma)));
            tokens.extend(if last { ["]", "", "}"] } else { ["]", ",", "}"] });
            let text: String = tokens.into_iter().zip(gaps).flat_map(|(token, gap)| [token, gap]).collect();
            (if crlf { text.replace('\n', "\r\n") } else { text }, count)
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn removing_an_addition_gives_back_every_byte((text, count) in files()) {
        let mut file = json(&text);
        file.push(&["k"], json!({ "x": [1] })).unwrap();
        file.add(&["a", "b"], json!("y")).unwrap();
        prop_assert_eq!(&file.value()["k"][count], &json!({ "x": [1] }));
        prop_assert_eq!(&file.value()["a"], &json!({ "b": "y" }));
        file.remove(&["k", &count.to_string(), "x", "0"]).unwrap();
        file.remove(&["a", "b"]).unwrap();
        prop_assert_eq!(String::from_utf8_lossy(file.source().bytes()), text);
    }

    #[test]
    fn a_removal_takes_one_member_and_no_comment((text, count) in files(), index in 0..3_usize) {
        prop_assume!(index < count && count > 1);
        let mut file = json(&text);
        file.remove(&["k", &index.to_string()]).unwrap();
        prop_assert_eq!(&file.value()["k"], &json!((0..count).filter(|it| *it != index).collect::<Vec<_>>()));
        prop_assert_eq!(file.source().text().matches('/').count(), text.matches('/').count());
    }
}
