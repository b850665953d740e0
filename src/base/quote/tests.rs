use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn found<'a>(haystack: &'a str, quote: &str) -> Vec<&'a str> {
    locate(haystack, quote).into_iter().map(|span| &haystack[span]).collect()
}

#[test]
fn form_may_differ() {
    for (haystack, quote) in [
        ("We keep\r\n   **all** `mail_log` rows", "we KEEP all mail_log rows"),
        ("We keep all rows", "We _keep_ `all`\nrows"),
        ("We keep\n> > all rows", "> We keep all rows"),
        ("It’s “safe” — we can’t lose 10–20", "It's \"safe\"--we can't lose 10-20"),
        ("Set max\\_age to `-5` in `Row`s", "set max_age to -5 in Rows"),
        ("f( a,b )", "f(a, b)"),
        ("Set in [the file](a/b.toml) today", "Set in the file today"),
        ("Set in [the file](a/b.toml)", "Set in [the file](a/b.toml)"),
        ("Retries stop\n    // after three", "Retries stop after three"),
        ("We keep all rows", "“We keep all rows.”"),
        ("メールを\n送信する", "メールを送信する"),
        ("Wait... then ÉCRIRE", "wait… then écrire"),
    ] {
        assert_eq!(found(haystack, quote), [haystack], "{quote}");
    }
}

#[test]
fn words_numbers_and_signs_may_not() {
    for (haystack, quote) in [
        ("we are unable to pay", "able to pay"),
        ("we can't pay", "we can"),
        ("it is nowhere", "it is now here"),
        ("148 hours", "48 hours"),
        ("1.5 GB", "5 GB"),
        ("1.5 GB", "15 GB"),
        ("costs 1,000", "costs 1"),
        ("at -5 degrees", "5 degrees"),
        ("2*3 or 2**3", "23"),
        ("a < b", "a > b"),
        ("a != b", "a = b"),
        ("max_age", "age"),
        ("we do not pay", "we do pay"),
        ("see [it](a.md)", "see [it](b.md)"),
        ("second, first", "first ... second"),
        ("anything ... ** --", ""),
        ("anything ... ** --", " ... ** --"),
    ] {
        assert_eq!(found(haystack, quote), [""; 0], "{quote}");
    }
}

#[test]
fn an_ellipsis_skips_a_bounded_stretch() {
    let apart = |words| format!("first {}last", "and ".repeat(words));
    for quote in ["first ... last", "…first […] last…", "first [...] and ... last"] {
        assert_eq!(found(&apart(20), quote), [apart(20)]);
    }
    assert_eq!(found(&apart(LONGEST_GAP), "first ... last"), [""; 0]);
    assert_eq!(found("a x a y b", "a ... b"), ["a y b"]);
}

fn words(count: Range<usize>) -> impl Strategy<Value = Vec<&'static str>> {
    prop::collection::vec(prop::sample::select(vec!["a", "ab", "b", "été", "1", "1.5", "not"]), count)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn matches_are_exactly_the_equal_runs_of_words(
        text in words(0..60),
        quote in words(1..4),
        dress in prop::collection::vec(0..5_usize, 60),
    ) {
        let dressed = text.iter().zip(dress).map(|(word, style)| match style {
            0 => format!("**{word}** "),
            1 => format!("`{word}`\n> "),
            2 => format!("_{word}_\t"),
            3 => format!("{}  ", word.to_uppercase()),
            _ => format!("{word}\r\n"),
        });
        let expected = text.windows(quote.len()).filter(|run| *run == quote).count();
        prop_assert_eq!(locate(&dressed.collect::<String>(), &quote.join(" ")).len(), expected);
    }

    #[test]
    fn any_text_holds_itself_and_spans_are_sliceable(text in "x ([ -~\n’—é語]|\\PC){0,60}", quote in "[ -~…]{0,4}") {
        prop_assert!(!locate(&text, &text).is_empty());
        prop_assert!(locate(&text, &quote).into_iter().all(|span| text.get(span).is_some_and(|it| !it.is_empty())));
    }
}
