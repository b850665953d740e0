//! Credentials in web addresses and in markup.
//!
//! A find here blocks nothing, so a doubtful value is masked.

use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use sha2::{Digest as _, Sha256};

use super::value::{self, Evidence};
use super::{MASK, absorb, find};

/// How the stand-in for a credential begins.
const REDACTED: &str = "[redacted";

/// Endings of names whose value is a credential, however it looks.
const SECRET_NAMES: &str = "token secret password passwd passphrase passcode pwd jwt signature credential credentials \
    apikey accesskey authkey privatekey secretkey authorization bearer csrf xsrf hmac otp sessid sessionid \
    samlresponse sig";
/// Words in a name, or in the path before a value, that also have harmless uses.
const DOUBTFUL_NAMES: &str = "access activate activation auth bypass code confirm confirmation csrf guest hash \
    invitation invitations invite invites k key login magic nonce pass password pin preview private pw recover \
    recovery reset s sas secret sess session share shared sid signin sso state t ticket tk tok token \
    unsubscribe verification verify xsrf";
/// Endings of names whose value names a thing, however it looks.
const PUBLIC_NAMES: &str = "id ids uuid commit sha rev ref v version cursor";

#[expect(clippy::unwrap_used, reason = "the patterns are constant")]
fn pattern(source: &str) -> Regex {
    Regex::new(source).unwrap()
}

/// An address with its path, or else a query or fragment alone. Inline data and a file's path hold no credential.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let start = r#"(?:https?|wss?)://|[a-z0-9]:[0-9]{2,5}/|(?:href|src|action)="?|="/"#;
    let rest = r#"[^\s"<>\x1f]*"#;
    pattern(&format!(
        r#"(?i)(?:(?:href|src)="?)?data:{rest}|((?:{start}){rest})|([?#][a-z0-9_./?-]+={rest})"#
    ))
});
/// Also within another parameter's value, where it is percent-encoded.
static PARAMETER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)(?:[?&#;]|%3F|%26|%23)((?:[a-z0-9_.\[\]-]|%5B|%5D)+)(=|%3D)"));
static USER: LazyLock<Regex> = LazyLock::new(|| pattern("://([^/?#]+)@"));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern("(?:%[0-9A-Fa-f]{2})|([A-Za-z0-9_-]+)"));
/// An attribute, or a field of the JSON in one.
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"([A-Za-z0-9_-]+)(?:="?|(?:&quot;|["']): ?(?:&quot;|["']))([A-Za-z0-9_.~+/=%:|-]{8,})"#)
});

/// `text` without the credentials of the addresses in it. Addresses that differ in them alone still differ.
pub fn mask_addresses(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for span in in_addresses(text) {
        masked += &text[copied..span.start];
        masked += &stand_in(&text[span.clone()]);
        copied = span.end;
    }
    masked + &text[copied..]
}

/// Has one bit of the digest for each character, which is too little to find the value by.
fn stand_in(value: &str) -> String {
    let digits: String = Sha256::digest(value).iter().take(4).map(|byte| format!("{byte:02x}")).collect();
    format!("{REDACTED}-{}]", &digits[..(value.len() / 4).clamp(1, 8)])
}

/// Whether something was taken out of the text.
pub fn is_redacted(text: &str) -> bool {
    text.contains(REDACTED)
}

/// Where the addresses in `text` hold credentials; sorted, not overlapping.
pub fn in_addresses(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for captures in ADDRESS.captures_iter(text) {
        let Some(address) = captures.get(1).or(captures.get(2)) else { continue };
        let spans = in_address(address.as_str().trim_end_matches([':', '.', ',', ';', ')', '`', '\'']));
        found.extend(spans.into_iter().map(|it| address.start() + it.start..address.start() + it.end));
    }
    found.retain(|span| !span.is_empty() && !is_masked(&text[span.start..]));
    found.sort_by_key(|span| span.start);
    found.dedup_by(|next, kept| absorb(kept, next));
    found
}

fn is_masked(text: &str) -> bool {
    text.starts_with(MASK) || text.trim_start_matches('[').starts_with(&REDACTED[1..])
}

fn in_address(address: &str) -> Vec<Range<usize>> {
    let mut found: Vec<_> = USER.captures_iter(address).filter_map(|it| Some(it.get(1)?.range())).collect();
    let mut public = Vec::new();
    for captures in PARAMETER.captures_iter(address) {
        let start = captures.get_match().end();
        let rest = &address[start..];
        let mut value = rest.split(['&', '#']).next().unwrap_or(rest);
        if &captures[2] != "=" {
            value = value.split("%26").next().unwrap_or(value);
        } else if address[captures.get_match().start()..].starts_with(';') {
            value = value.split(['?', ';']).next().unwrap_or(value);
        }
        let [name, plain] = [&captures[1], value].map(|it| percent_decode_str(it).decode_utf8_lossy());
        if is_credential(&name, &plain) {
            found.push(start..start + value.len());
        } else if last_word(&name).is_some_and(|word| is_in(PUBLIC_NAMES, &word)) {
            public.push(start..start + value.len());
        } else if is_encoded(&plain) {
            found.push(start..start + value.len());
        }
    }
    let host = address.find("://").map_or(0, |at| at + 3);
    let path = if host == 0 {
        0
    } else {
        address[host..].find(['/', '?', '#']).map_or(address.len(), |at| host + at)
    };
    let mut announced = 0_u8;
    for word in WORD.captures_iter(&address[path..]).filter_map(|it| it.get(1)) {
        let (span, text) = (path + word.start()..path + word.end(), word.as_str());
        let is_segment = address[..span.start].ends_with('/');
        let is_secret = (is_random(text) && !is_hexadecimal(text))
            || (announced > 0 && is_segment && text.len() >= 12 && is_made_up(text));
        if is_secret && !public.iter().any(|it| it.contains(&span.start)) {
            found.push(span);
        }
        // A user's number may stand between the word and the value, as in /reset/42/VALUE.
        announced = if is_doubtful(text) { 2 } else { announced.saturating_sub(1) };
    }
    for span in in_page_text(address) {
        // In prose a value runs on to the next space.
        let length = address[span.clone()].find(['#', '&']).unwrap_or(span.len());
        found.push(span.start..span.start + length);
    }
    found
}

/// Where `text` has a credential by its format or its name. In a path, `auth/` and the like announce none.
pub fn in_page_text(text: &str) -> impl Iterator<Item = Range<usize>> {
    let found =
        find(text).into_iter().filter(|it| it.kind != "password" || !text[..it.span.start].ends_with('/'));
    found
        .map(|it| it.span)
        .filter(|span| !is_redacted(&text[span.clone()]) && !is_masked(&text[span.start..]))
}

/// The values of the attributes and JSON fields in `markup` that are named as credentials.
pub fn in_markup(markup: &str) -> impl Iterator<Item = &str> {
    PAIR.captures_iter(markup).filter_map(|captures| {
        let (name, value) = (captures.get(1)?.as_str(), captures.get(2)?.as_str());
        (is_credential(name, value) && is_made_up(value)).then_some(value)
    })
}

/// Whether a value that was given this name is a credential.
pub fn is_credential(name: &str, value: &str) -> bool {
    let joined = value::words(name).collect::<String>().to_lowercase();
    if SECRET_NAMES.split(' ').any(|ending| joined.ends_with(ending)) {
        return value.len() >= 4 && !["true", "false", "null", "none"].contains(&value);
    }
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let is_code = digits >= 6 && digits == value.len() || digits > 0 && value.len() >= 10;
    // A name of one letter often holds a time or a search.
    last_word(name)
        .is_some_and(|word| is_in(DOUBTFUL_NAMES, &word) && (is_made_up(value) || is_code && word.len() > 1))
}

/// Whether nobody would have chosen the value as a name.
pub fn is_made_up(value: &str) -> bool {
    let has_letter = value.contains(|c: char| c.is_ascii_alphabetic());
    let is_plain = value.bytes().all(|it| it.is_ascii_alphanumeric() || b"_.~+/=%:|-".contains(&it));
    let is_mixed =
        value.len() >= 8 && has_letter && (changes(value) >= 3 || value.len() >= 16 && is_hexadecimal(value));
    is_plain && (is_mixed || value::is_secret(value, Evidence::Opaque))
}

/// A long value in hexadecimal or Base64.
fn is_encoded(value: &str) -> bool {
    let is_base64 = value.bytes().all(|it| it.is_ascii_alphanumeric() || b"+/=".contains(&it));
    value.len() >= 32 && is_base64 && !value.starts_with('/') && is_random(value)
}

fn is_random(word: &str) -> bool {
    let share = if word.contains(|c: char| c.is_ascii_digit()) { 4 } else { 3 };
    word.len() >= 20 && changes(word) * share >= word.len()
}

/// How often letters and digits take turns, or a capital follows a small letter.
fn changes(word: &str) -> usize {
    let is_change = |pair: &&[u8]| {
        (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
            || (pair.iter().all(u8::is_ascii_alphanumeric)
                && pair[0].is_ascii_digit() != pair[1].is_ascii_digit())
    };
    word.as_bytes().windows(2).filter(is_change).count()
}

/// As commits and the ids of records are.
fn is_hexadecimal(word: &str) -> bool {
    word.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-')
}

fn is_doubtful(segment: &str) -> bool {
    segment.len() <= 24 && value::words(segment).any(|word| is_in(DOUBTFUL_NAMES, &word.to_lowercase()))
}

fn last_word(name: &str) -> Option<String> {
    value::words(name).last().map(str::to_lowercase)
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn credentials_go_and_the_rest_of_the_address_stays() {
        for (before, secret, after) in [
            ("https://a.test/?tab=2&token=", "hunter2", "&x=1"),
            ("https://a.test/?token=", "k3Jd9sLq0Zx8", "#view=list"),
            ("https://a.test/#access_token=", "a/b+c%3D", "&type=bearer"),
            ("https://a.test/#/orders?apiKey=", "letmein", ""),
            ("https://a.test/?X-Amz-Signature=", "0f3a9c", ""),
            ("https://a.test/cb?code=", "4/0AX4XfWh7", ""),
            ("https://a.test/?x-vercel-protection-bypass=", "k3Jd9sLq0Zx8", ""),
            ("https://a.test/?next=%2Fa%3Ftoken%3D", "hunter2", "%26b%3D1"),
            ("https://a.test/?u=", "9f86d081884c7d659a2feaa0c55ad015", ""),
            ("https://a.test/cart;jsessionid=", "1A530637289A", "?tab=2"),
            ("https://a.test/reset-password/42/", "9f86d081-884c-4d65-9a2f-eaa0c55ad015", "/"),
            ("https://a.test/d/", "1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74", "/edit"),
            ("https://a.test/#", "Zk8sP2qLm9Xw4Rt7Yv1Bn6Hc", ""),
            ("cannot open localhost:3000/?token=", "hunter2", "; name a file"),
            ("<a href=\"out?a=1&amp;csrf=", "hunter2", "\">"),
            ("file:///tmp/a.html?token=", "hunter2", ""),
            ("ws://", "ann:hunter2", "@a.test/"),
        ] {
            let masked = mask_addresses(&format!("{before}{secret}{after}"));
            assert_eq!(masked, format!("{before}{}{after}", stand_in(secret)));
            assert_eq!(mask_addresses(&masked), masked);
        }
    }

    #[test]
    fn ordinary_addresses_stay_whole() {
        for address in [
            "http://localhost:6006/iframe.html?id=forms-password--with-2fa&viewMode=story&args=size:lg",
            "http://localhost:6006/?path=/story/auth-loginform--with-error",
            "https://a.test/?tab=2&key=name&code=US&state=open&session=keynote&t=1700000000&auth=1",
            "https://a.test/docs/auth/oauth2-overview#refresh-token",
            "https://a.test/blog/2024-01-05-release-v2-is-out?utm_source=newsletter",
            "https://a.test/commit/9c845690f3a9c1b2d4e5f60718293a4b5c6d7e8f",
            "https://a.test/orders/9f86d081-884c-4d65-9a2f-eaa0c55ad015?id=Zk8sP2qLm9Xw4Rt7Yv1Bn6Hc",
            "https://a.test/assets/index-BxK3j2Hs.js",
            "file:///var/folders/zz/k3j9x0q2m8w7r5t1y6v4b0000gn/T/index.html",
            "<img src=\"data:image/png;base64,iVBORw0KGgoAAAANSUhEUg/Zk8sP2qLm9Xw4Rt7Yv1Bn6Hc\">",
        ] {
            assert_eq!(mask_addresses(address), address);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 256, rng_seed: RngSeed::Fixed(11), ..Default::default() })]

        #[test]
        fn a_token_goes_whatever_surrounds_it(
            path in "([a-z0-9é/%._-]|%2F){0,20}", rest in "([a-zé=&#?;@/]|%3D|%26){0,20}", token in "Q[A-Z0-9]{7,40}",
        ) {
            let masked = mask_addresses(&format!("http://a.test/{path}?token={token}&{rest}"));
            prop_assert!(!masked.contains(&token), "{masked}");
        }
    }
}
