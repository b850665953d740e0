//! Tells a tidied address from the address of another page.

use std::fmt;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use reqwest::Url;

use crate::base::secrets::mask;

/// ISO 639-1, less the codes that are far more often a folder's name, such as `my` and `io`.
const LANGUAGES: &str = "af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr ga gl gu he hi hr hu hy \
    id is it ja ka kk km kn ko ku ky lb lo lt lv mk ml mn mr ms mt nb ne nl nn no pa pl ps pt ro ru si sk sl sq sr sv \
    sw ta te th tl tr uk ur uz vi zh zu";
const LED_TO: &str = "the address led to another page, ";

/// Keys of a query that choose no page: they track the visitor, log in, or set how the page looks.
static INCIDENTAL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?i)^(_.*|(utm|mc|pk|mtm|hsa|gad|x)[_-].*|.*(clid|clkid|braid|token|secret|password|signature|session.*)",
        r"|igshid|mkt_tok|srsltid|ref|referr?er|source|src|campaign|via|fbp|si|v|t|ts|cb|nocache",
        r"|auth|jwt|(api_?)?key|code|state|sig|sid|otp|ticket|lang|locale|hl|theme|preview)$",
    ))
    .ok()
});
static SIGN_IN: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?i)^(log[-_]?(in|on)|sign[-_]?in|auth|sso|unauthori[sz]ed)$").ok());
static IN_TEXT: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?:\b[a-z]+://|/)[^\s'"()<>]+"#).ok());

fn matches(pattern: &Option<Regex>, text: &str) -> bool {
    pattern.as_ref().is_some_and(|it| it.is_match(text))
}

/// The error of a context in which the browser ended on another page than the one asked for.
#[derive(Debug, thiserror::Error)]
pub struct Elsewhere {
    reached: String,
}

impl Elsewhere {
    /// None if `reached` is the page that `asked` names.
    pub fn of(asked: &Url, reached: &Url) -> Option<Self> {
        let mut address = bare(reached.as_str());
        if is_same_site(asked, reached)
            && is_same_path(asked.path(), reached.path())
            && is_same_route(asked, reached)
        {
            address += &format!(" with another \"{}\" in its query", changed_key(asked, reached)?);
        }
        Some(Self { reached: address })
    }

    pub fn url(&self) -> Option<Url> {
        self.reached.split(' ').next()?.parse().ok()
    }

    /// What to do about a gap, if this error is its reason.
    pub fn next_step(gap: &str) -> Option<String> {
        gap.split_once(LED_TO).map(|(_, rest)| format!("The address led to {rest}."))
    }
}

impl fmt::Display for Elsewhere {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{LED_TO}{}; log in with --cookie, --header or --storage-state, or name that address if it is the page you mean",
            self.reached
        )
    }
}

/// The address without what may hold a secret: its user, its query, and all of its fragment but a route.
pub fn bare(address: &str) -> String {
    let Ok(mut url) = Url::parse(address) else {
        return address.split(['?', '#']).next().unwrap_or_default().to_owned();
    };
    let route = route(&url).map(str::to_owned);
    let _ = (url.set_username(""), url.set_password(None));
    url.set_query(None);
    url.set_fragment(route.as_deref());
    // A servlet puts its session after a semicolon.
    url.as_str().split(';').next().unwrap_or_default().to_owned()
}

/// The same for each spelling of one page's path.
pub fn page_key(path: &str) -> String {
    let (page, rest) = path.split_at(path.find(['?', '#']).unwrap_or(path.len()));
    segments(page).join("/") + rest.trim_end_matches("#/")
}

/// A file's name for the page at this path.
pub fn slug(path: &str) -> String {
    let (page, query) = path.split_once('?').unwrap_or((path, ""));
    // A story's name is its `id`.
    let story =
        query.split('&').find_map(|it| it.strip_prefix("id=")).filter(|_| page.ends_with("iframe.html"));
    let name = story.map_or_else(|| format!("{}-{query}", segments(page).join("-")), str::to_owned);
    let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let name: String = words.join("-").to_lowercase().chars().take(60).collect();
    if name.is_empty() { "index".into() } else { name }
}

/// A message from a page, with its credentials masked and each address in it bare.
pub fn without_secrets(message: &str) -> String {
    let text = IN_TEXT.as_ref().map(|it| it.replace_all(message, |found: &Captures| bare(&found[0])));
    mask(&text.unwrap_or_default())
}

pub fn is_sign_in(url: &Url) -> bool {
    [url.path(), route(url).unwrap_or_default()].iter().any(|path| names_sign_in(path))
}

fn names_sign_in(path: &str) -> bool {
    segments(path).iter().any(|segment| matches(&SIGN_IN, segment))
}

/// The page that a fragment such as `#/orders` or `#!orders` names.
pub fn route(url: &Url) -> Option<&str> {
    url.fragment().filter(|it| it.starts_with(['/', '!']))?.split('?').next()
}

fn is_same_site(asked: &Url, reached: &Url) -> bool {
    let name = |url: &Url| {
        let host = url.host_str().unwrap_or_default().trim_end_matches('.');
        match host.split_once('.') {
            _ if ["127.0.0.1", "[::1]", "0.0.0.0"].contains(&host) => "localhost".to_owned(),
            Some((first, rest))
                if rest.contains('.') && (["www", "m"].contains(&first) || is_locale(first)) =>
            {
                rest.to_owned()
            }
            _ => host.trim_start_matches("www.").to_owned(),
        }
    };
    let is_secured = (asked.scheme(), reached.scheme()) == ("http", "https");
    name(asked) == name(reached) && (is_secured || asked.port() == reached.port())
}

/// A locale may be added, dropped or made more exact. Another language is another page.
fn is_same_path(asked: &str, reached: &str) -> bool {
    let (asked, reached) = (segments(asked), segments(reached));
    let shared = asked.iter().zip(&reached).take_while(|(a, b)| a == b).count();
    match (&asked[shared..], &reached[shared..]) {
        ([], []) => true,
        ([locale, rest @ ..], other) if is_locale(locale) && rest == other => true,
        (other, [locale, rest @ ..]) if is_locale(locale) && rest == other => true,
        ([a, rest @ ..], [b, other @ ..]) => {
            is_locale(a) && is_locale(b) && a.get(..2) == b.get(..2) && rest == other
        }
        _ => false,
    }
}

/// Without a route an app chooses its own first page, which must not be its sign-in.
fn is_same_route(asked: &Url, reached: &Url) -> bool {
    let [asked, reached] = [asked, reached].map(|url| route(url).unwrap_or_default().trim_start_matches('!'));
    if segments(asked).is_empty() { !names_sign_in(reached) } else { is_same_path(asked, reached) }
}

/// A key that chose the page and is gone or changed, or a new one that chooses the sign-in.
fn changed_key(asked: &Url, reached: &Url) -> Option<String> {
    let is_in = |url: &Url, key: &str, value: &str| {
        url.query_pairs().any(|it| it.0 == key && it.1.eq_ignore_ascii_case(value))
    };
    let lost = asked.query_pairs().find(|(key, value)| {
        let is_default = value.is_empty() || (key == "page" && value == "1");
        !is_default && !matches(&INCIDENTAL, key) && !is_in(reached, key, value)
    });
    let added = || {
        reached.query_pairs().find(|(key, value)| {
            matches(&SIGN_IN, value) && !matches(&INCIDENTAL, key) && !is_in(asked, key, value)
        })
    };
    lost.or_else(added).map(|(key, _)| key.into_owned())
}

/// In lower case, without a file's extension or the name of a folder's own page.
fn segments(path: &str) -> Vec<String> {
    let path =
        percent_decode_str(path.split(';').next().unwrap_or_default()).decode_utf8_lossy().to_lowercase();
    let stem =
        [".html", ".htm", ".xhtml", ".php", ".aspx", ".jsp"].iter().find_map(|it| path.strip_suffix(it));
    let mut segments: Vec<String> =
        stem.unwrap_or(&path).split('/').filter(|it| !it.is_empty()).map(str::to_owned).collect();
    segments.pop_if(|last| last == "index" || (last == "default" && stem.is_some()));
    segments
}

/// Such as `de`, `en-gb`, `zh_hans` or `es-419`.
fn is_locale(segment: &str) -> bool {
    let mut parts = segment.split(['-', '_']);
    parts.next().is_some_and(|language| LANGUAGES.split(' ').any(|it| it == language))
        && parts.all(|part| part.len() == 2 || ["hans", "hant", "latn", "cyrl", "419"].contains(&part))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn reached(asked: &str, reached: &str) -> Option<String> {
        let url = |it| Url::parse("http://shop.test/").unwrap().join(it).unwrap();
        Elsewhere::of(&url(asked), &url(reached)).map(|it| it.reached)
    }

    #[test]
    fn a_tidied_address_is_the_same_page() {
        for (asked, tidied) in [
            ("/docs", "/docs/"),
            ("/docs/index.html", "/docs"),
            ("/Caf%C3%A9.html", "/caf%c3%a9"),
            ("/cart", "https://www.shop.test/cart;jsessionid=1"),
            ("/cart", "//m.shop.test/cart"),
            ("http://localhost:8080/", "https://127.0.0.1:8443/"),
            ("/", "/en-GB/"),
            ("/docs/start", "/docs/zh-Hans/start"),
            ("/en/cart", "/cart"),
            ("/en/cart", "/en-us/cart"),
            ("/cart#total", "/cart#top"),
            ("/", "/#/home"),
            ("/#/orders", "/#/orders/?sort=date"),
            ("/?utm_source=mail&gclid=1&token=abc&id=7&page=1", "/?id=7&tab=week"),
            ("/login", "/login?next=/"),
        ] {
            assert_eq!(reached(asked, tidied), None, "{asked}");
        }
    }

    #[test]
    fn another_page_is_named_without_its_secrets() {
        for (asked, other, named) in [
            ("/cart", "//ann:pw@shop.test/login?next=/cart#token=1", "http://shop.test/login"),
            ("/cart", "/", "http://shop.test/"),
            ("/", "/my", "http://shop.test/my"),
            ("/", "/no-access", "http://shop.test/no-access"),
            ("/", "//id.other.test/", "http://id.other.test/"),
            ("/", "//sso.shop.test/", "http://sso.shop.test/"),
            ("/", "//shop.test:81/", "http://shop.test:81/"),
            ("/de/cart", "/en/cart", "http://shop.test/en/cart"),
            ("/#/orders", "/#/home?a=1", "http://shop.test/#/home"),
            ("/", "/#!/sign-in", "http://shop.test/#!/sign-in"),
            ("/?id=7", "/", "http://shop.test/ with another \"id\" in its query"),
            ("/", "/?do=login", "http://shop.test/ with another \"do\" in its query"),
        ] {
            assert_eq!(reached(asked, other).as_deref(), Some(named), "{asked}");
        }
    }

    #[test]
    fn the_addresses_in_a_message_lose_their_secrets() {
        assert_eq!(
            without_secrets("GET https://ann:pw@api.test/a?key=1 and api/b?key=2 failed. Why?"),
            "GET https://api.test/a and api/b failed. Why?"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_page_is_itself_and_not_the_one_below_it(path in "(/[a-zé%.;_-]{1,6}){0,3}", rest in "[?#][a-z=&/!#]{0,12}") {
            let address = format!("/shop{path}{rest}");
            prop_assert_eq!(reached(&address, &address), None);
            let below = format!("/basket/shop{path}{rest}");
            prop_assert!(path.contains("..") || reached(&address, &below).is_some());
        }
    }
}
