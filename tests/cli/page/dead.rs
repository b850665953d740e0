//! Pages that crash, lose a file or never get past a loading screen, and the sound ones that resemble them.

use serde_json::Value;

use super::site::Site;
use super::support::{DESKTOP, json, markers, tiles, whole};
use crate::support::Project;

const SHOP: &str = "<h1>Shop</h1><p>Boots, 40 a pair.</p>";
const LAYER: &str = "position: fixed; inset: 0; background: #fff";
/// The browser refuses this port without calling it.
const UNREACHABLE: &str = "http://127.0.0.1:1";

/// The hits and the questions of the three checks, each as `check: words`.
fn raised(site: &Site, body: &str) -> (Vec<String>, Vec<String>) {
    let project = Project::without_git();
    project.write("assize.toml", "page.patience_ms = 1500");
    let manifest = whole(&project, &site.page("page", body), &DESKTOP);
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    assert!(items(&manifest["gates"]).iter().all(|gate| gate["outcome"] != "unknown"), "{manifest:#}");
    let lines = |found: Vec<Value>, check: &str, words: &str| {
        let own =
            found.iter().filter(|it| ["render", "resource", "exception"].iter().any(|id| it[check] == *id));
        let line = |it: &Value| {
            assert_eq!(it["tiles"][0], "T001");
            format!("{}: {}", it[check].as_str().unwrap(), it[words].as_str().unwrap())
        };
        let mut lines: Vec<_> = own.map(line).collect();
        lines.sort();
        lines
    };
    let hits = items(&manifest["gates"]).iter().flat_map(|gate| items(&gate["hits"])).collect();
    let questions = items(&json(&project, "pack/evidence/capture.json")["questions"]);
    (lines(hits, "rule", "label"), lines(questions, "check_id", "question"))
}

#[test]
fn an_app_that_draws_nothing_is_a_hit_that_names_the_cause() {
    let site = Site::start();
    let crash = "<script>throw new TypeError('no user at /me?token=abc')</script>";
    let threw = "/page:1 threw \"TypeError: no user at /me\"";
    for (body, hit) in [
        (format!("<div id=root></div>{crash}"), format!("the page is blank: {threw}")),
        (format!("<h1>Shop</h1><div id=app></div>{crash}"), format!("the app drew no text, picture or control: {threw}")),
        ("<iframe srcdoc=\"<script src=gone.js></script>\"></iframe>".into(), "the frame is blank: the script /gone.js did not load (HTTP 404)".into()),
        ("<script>fetch('/cart')</script>".into(), "the page is blank: the request for /cart failed (HTTP 404)".into()),
        (format!("<canvas></canvas>{crash}"), format!("the page is blank: {threw}")),
        (format!("<div style='opacity: 0'>{SHOP}</div>"), "the page is blank".into()),
        (
            "Something went wrong<script>console.error(new Error('no cart'))</script>".into(),
            "the page shows an error screen, which says \"Something went wrong\": /page:1 logged \"Error: no cart\"".into(),
        ),
    ] {
        assert_eq!(raised(&site, &body).0[0], format!("render: {hit}"));
    }
}

#[test]
fn each_lost_script_and_style_sheet_is_a_hit() {
    let site = Site::start();
    // As from a server that answers every address with its home page.
    site.page("home", "Home");
    site.page("index", "Home");
    site.page("start", "Home");
    let styles = format!(
        "<link rel=stylesheet href='gone.css?key=abc'><link rel=stylesheet href=home>
         <style>@import 'imported.css';</style><link rel=stylesheet href={UNREACHABLE}/theme.css>
         <script src=/marks.js?2 integrity=sha256-{}=></script>{SHOP}",
        "A".repeat(43)
    );
    assert_eq!(
        raised(&site, &styles).0,
        [
            "resource: the script /marks.js did not load (it does not match its integrity attribute)",
            "resource: the stylesheet /gone.css did not load (HTTP 404)",
            "resource: the stylesheet /home did not load (it is served as text/html)",
            "resource: the stylesheet /imported.css did not load (HTTP 404)",
            "resource: the stylesheet http://127.0.0.1:1/theme.css did not load (net::ERR_UNSAFE_PORT)",
        ]
    );
    let scripts = format!(
        "{SHOP}<script src=index></script><script type=module src=start></script><script async src=hang></script>
         <script>import('./chunk.js')</script><script src={UNREACHABLE}/query.js></script><script>$()</script>"
    );
    assert_eq!(
        raised(&site, &scripts).0,
        [
            "resource: the script /chunk.js did not load (HTTP 404)",
            "resource: the script /hang did not load (no answer within page.patience_ms)",
            "resource: the script /index did not load (it is served as text/html)",
            "resource: the script /start did not load (it is served as text/html)",
            "resource: the script http://127.0.0.1:1/query.js did not load (net::ERR_UNSAFE_PORT)",
        ]
    );
}

#[test]
fn what_a_page_can_do_without_fails_nothing_and_an_exception_is_a_question() {
    let body = format!(
        "<link rel=icon href=gone.ico><link rel=stylesheet media=print href=print.css>
         <link rel=stylesheet href={UNREACHABLE}/fonts.css><script src={UNREACHABLE}/gtag/js></script>
         <script async src={UNREACHABLE}/chat.js></script><script defer src=/_vercel/insights/script.js></script>
         <style>body::before {{ content: ''; {LAYER}; z-index: -1 }}</style><div style='{LAYER}; z-index: -1'></div><div class=preloader style='{LAYER}; height: 0'></div>
         {SHOP}<h2>Failed to compile</h2><p class=spinner>Loading...</p><main></main><iframe></iframe><script>
         fetch('/stats'); const late = Promise.reject(new Error('handled')); setTimeout(() => late.catch(() => {{}}), 50);
         document.querySelector('main').append('Sizes'); chart.draw()
         //# sourceMappingURL=gone.map</script>"
    );
    let (hits, questions) = raised(&Site::start(), &body);
    assert_eq!(hits, [""; 0]);
    let causes: Vec<_> = questions.iter().map(|it| it.split_once("? ").unwrap().1).collect();
    assert_eq!(
        causes,
        [
            "/page:7 threw \"ReferenceError: chart is not defined\".",
            "the script /_vercel/insights/script.js did not load (HTTP 404).",
            "the script http://127.0.0.1:1/chat.js did not load (net::ERR_UNSAFE_PORT).",
        ]
    );
}

#[test]
fn an_error_screen_is_a_hit_that_quotes_it() {
    let site = Site::start();
    let vite = format!(
        "<vite-error-overlay></vite-error-overlay><script>document.querySelector('vite-error-overlay')
         .attachShadow({{ mode: 'open' }}).innerHTML = '<p style=\"{LAYER}\">No cart in main.js</p>'</script>"
    );
    let framed = "srcdoc='Failed to compile main.js' style='position: fixed; inset: 0; width: 100%; height: 100%; border: 0'";
    for (screen, hit) in [
        (vite, "Vite's error screen, which says \"No cart in main.js\""),
        (
            format!("<iframe id=webpack-dev-server-client-overlay {framed}></iframe>"),
            "webpack's error screen, which says \"Failed to compile main.js\"",
        ),
        (format!("<iframe {framed}></iframe>"), "an error screen, which says \"Failed to compile main.js\""),
    ] {
        assert_eq!(raised(&site, &format!("{SHOP}{screen}")).0, [format!("render: the page shows {hit}")]);
    }
}

#[test]
fn a_loading_screen_that_stays_is_a_hit() {
    let site = Site::start();
    let spinner = "<style>@keyframes turn { to { rotate: 1turn } }</style>
        <div style='width: 40px; height: 40px; border: solid; animation: turn 1s infinite'></div>";
    let loading = "a loading screen shows in place of the content";
    for (body, hit) in [
        (format!("<div style='{LAYER}'>Loading</div>{SHOP}"), loading),
        (format!("{SHOP}<div style='{LAYER}; opacity: .8'>{spinner}</div>"), loading),
        (format!("<nav><a href=/>Shop</a></nav><main>{spinner}</main>"), loading),
        ("<p>Loading your orders...</p>".into(), loading),
        ("<h1>Shop</h1><div class=spinner style='height: 30px'></div>".into(), loading),
        (format!("{SHOP}<div style='{LAYER}'>Getting things ready...</div>"), loading),
        (
            format!("<style>body::after {{ content: ''; {LAYER} }}</style>{SHOP}"),
            "an empty layer hides the page",
        ),
        (format!("{SHOP}<div style='{LAYER}'></div>"), "an empty layer hides the page"),
    ] {
        assert_eq!(raised(&site, &body).0, [format!("render: {hit} after page.patience_ms")], "{body}");
    }
}

#[test]
fn a_loading_screen_is_waited_for_and_one_that_stays_is_in_the_first_tile() {
    let (project, site) = (Project::without_git(), Site::start());
    let first_tile = |script: &str| {
        let body = format!(
            "<p>{}</p><div id=loader style='{LAYER}'></div><script>put(mark(1)); loader.innerHTML = mark(2); {script}</script>",
            "Boots. ".repeat(30)
        );
        let manifest = whole(&project, &site.page("page", &body), &DESKTOP);
        (markers(&project, &tiles(&manifest["contexts"][0])[..1]), manifest["gates"][0]["outcome"].clone())
    };
    assert_eq!(first_tile("setTimeout(() => loader.remove(), 6000)"), (vec![1], "passed".into()));
    project.write("assize.toml", "page.patience_ms = 1000");
    assert_eq!(first_tile(""), (vec![2], "failed".into()));
}
