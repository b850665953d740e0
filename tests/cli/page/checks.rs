//! The built-in checks. `checks/defects.html` makes each defect in many ways, and `checks/designs.html` holds
//! the deliberate designs that resemble them.

use std::collections::BTreeSet;

use serde_json::Value;

use super::site::Site;
use super::support::{DESKTOP, create, json, whole};
use crate::support::{Project, Run};

const MOBILE: [&str; 2] = ["--context", "mobile"];
const FAINT: &str = "<!doctype html><p id=a style='color: #ccc'>Dues</p><div class=logo><p id=b style='color: #ccc'>Berths</p></div>";

fn fixture(name: &str) -> String {
    format!("{}/tests/cli/page/checks/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn hits(manifest: &Value) -> Vec<&Value> {
    items(&manifest["gates"]).flat_map(|gate| items(&gate["hits"])).collect()
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap()
}

fn with_page(html: &str) -> Project {
    let project = Project::new();
    project.write("page.html", html);
    project
}

/// Holds what is found on a page against the ids in it, and gives the manifest.
fn find_what_is_planted(name: &str) -> Value {
    let (project, page) = (Project::new(), fixture(name));
    let manifest = whole(&project, &page, &MOBILE);
    let capture = json(&project, "pack/evidence/capture.json");
    let named = |check: String, found: &Value| {
        assert!(items(&found["tiles"]).count() > 0, "{found}");
        let message = found["label"].as_str().unwrap_or_else(|| text(found, "question"));
        assert!(!message.contains("nth-of-type"), "{found}");
        let id = text(found, "selector").rsplit('#').next().unwrap();
        if id.starts_with(&check) { id.to_owned() } else { format!("{check}: {found}") }
    };
    let level = |hit: &Value| if hit["minor"] == true { "minor-" } else { "" };
    let hits =
        hits(&manifest).into_iter().map(|hit| named(format!("{}{}", level(hit), text(hit, "rule")), hit));
    let asked = items(&capture["questions"]).map(|it| named(format!("ask-{}", text(it, "check_id")), it));
    let found: BTreeSet<String> = hits.chain(asked).collect();

    let html = std::fs::read_to_string(page).unwrap();
    let ids = regex::Regex::new(r#"id=["'](\w+-[\w-]+)"#).unwrap();
    let planted: BTreeSet<String> = ids.captures_iter(&html).map(|it| it[1].to_owned()).collect();
    let wrong: Vec<_> = found.symmetric_difference(&planted).collect();
    assert!(wrong.is_empty(), "missed or not planted: {wrong:#?}");
    manifest
}

fn labels(html: &str) -> Vec<String> {
    let manifest = whole(&with_page(html), "page.html", &DESKTOP);
    hits(&manifest).iter().map(|hit| text(hit, "label").to_owned()).collect()
}

#[test]
fn a_bar_that_an_icon_closes_fails_nothing() {
    let page = |class: &str| {
        format!(
            "<!doctype html><p style='position: absolute; bottom: 10px'>Terms of use</p>\
             <div style='position: fixed; inset: auto 0 0; height: 80px; background: #eee'>\
             <a href='#' class='{class}' style='float: right; width: 30px; height: 30px; background: #333'></a></div>"
        )
    };
    assert_eq!([labels(&page("offer-close")).len(), labels(&page("closet")).len()], [0, 1]);
}

#[test]
fn a_sliver_of_overflow_is_minor_and_a_hidden_culprit_is_called_so() {
    let found = |style: &str| {
        let page = format!(
            "<!doctype html><button style='position: absolute; width: 200px; {style}'>Join</button><p><br><br>Tides"
        );
        let manifest = whole(&with_page(&page), "page.html", &DESKTOP);
        let hit = hits(&manifest).into_iter().find(|hit| hit["rule"] == "overflow").unwrap();
        (hit["minor"] == true, text(hit, "label").contains("though hidden"))
    };
    assert_eq!(
        ["right: -3px", "right: -8px", "right: -80px; opacity: 0"].map(found),
        [(true, false), (false, false), (false, true)]
    );
}

#[test]
fn a_bar_that_waits_above_the_window_casts_no_shadow_on_the_tiles() {
    let tiles = |shadow: &str| {
        let page = format!(
            "<!doctype html><p style='height: 3000px'>Tides</p><script>onscroll = () => {{}}</script>\
             <nav style='position: fixed; inset: -60px 0 auto; height: 60px; box-shadow: {shadow}'></nav>"
        );
        let manifest = whole(&with_page(&page), "page.html", &DESKTOP);
        items(&manifest["contexts"][0]["tiles"])
            .map(|tile| text(tile, "sha256").to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(tiles("0 5px 6px #888"), tiles("none"));
}

#[test]
fn a_development_server_s_toolbar_is_in_no_tile() {
    let tiles = |extra: &str| {
        let manifest =
            whole(&with_page(&format!("<!doctype html><p>Tides</p>{extra}")), "page.html", &DESKTOP);
        items(&manifest["contexts"][0]["tiles"])
            .map(|tile| text(tile, "sha256").to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        tiles("<astro-dev-toolbar style='position: fixed; bottom: 0'>Audit</astro-dev-toolbar>"),
        tiles("")
    );
}

#[test]
fn each_defect_is_a_hit_of_its_own_check_and_of_no_other() {
    let manifest = find_what_is_planted("defects.html");
    let passed = items(&manifest["gates"]).filter(|gate| gate["outcome"] != "failed");
    assert_eq!(
        passed.map(|gate| text(gate, "check_id")).collect::<Vec<_>>(),
        ["render", "resource", "exception"]
    );
}

#[test]
fn what_no_scrolling_brings_out_from_under_a_bar_is_found() {
    find_what_is_planted("pinned.html");
}

#[test]
fn a_fixed_sidebar_hides_text_and_a_shell_hides_the_end_of_its_scroller() {
    let page = "<!doctype html><nav class=side style='position: fixed; inset: 0 auto 0 0; width: 200px; background: #eee'></nav>
        <main style='height: 100vh; margin: -8px; overflow: auto'><h1>Tides</h1>
        <p style='margin: 0 0 2000px 300px'>Clear</p><p style='margin-left: 300px'>Last</p></main>
        <footer style='position: fixed; inset: auto 0 0 200px; height: 60px; background: #eee'></footer>";
    let found: Vec<_> =
        labels(page).iter().map(|it| it.split(" however").next().unwrap().to_owned()).collect();
    assert_eq!(
        found,
        ["\"Tides\" in h1 stays under the fixed nav.side", "\"Last\" in p stays under the fixed footer"]
    );
}

#[test]
fn vertical_writing_overflows_down_and_not_sideways() {
    let prose = "<p>Harbour dues are paid monthly</p>".repeat(60);
    let page = |body: &str| labels(&format!("<!doctype html>{body}"));
    assert_eq!(
        page(&format!("<div><main style='writing-mode: vertical-lr; height: 500px'>{prose}</main></div>")),
        [""; 0]
    );
    assert_eq!(
        page(&format!(
            "<body style='writing-mode: vertical-rl'>{prose}<p class=long style='height: 1000px'>Berths</p>"
        )),
        ["\"Berths\" in p.long makes the page scroll up and down as well as sideways"]
    );
}

#[test]
fn a_finding_keeps_its_words_and_its_cause_on_another_site_and_lower_down() {
    let body = "<a class='btn btn-link active' style='color: #999'>Read more</a>
        <div class=card><p style='color: #0004'>Terms apply</p><img src=gone.png?v=1 alt=Lock></div>";
    let found = |above: &str, context: &[&str]| {
        let (site, project) = (Site::start(), Project::new());
        let manifest = whole(&project, &site.page("page", &format!("{above}{body}")), context);
        let described =
            |hit: &&Value| (text(hit, "label").to_owned(), hit["minor"] == true, hit["cause"].clone());
        hits(&manifest).iter().map(described).collect::<Vec<_>>()
    };
    let first = found("", &DESKTOP);
    assert_eq!(
        first.iter().map(|it| (it.0.as_str(), it.1)).collect::<Vec<_>>(),
        [
            ("\"Read more\" in a.btn-link is #999999 on #ffffff, 2.8:1, under WCAG's 4.5:1", true),
            ("\"Terms apply\" in .card p is #bbbbbb on #ffffff, 1.9:1, too faint to read", false),
            ("the image \"gone.png\" in .card img did not load", false),
        ]
    );
    assert_eq!(found("<div style='height: 13.5px'></div><div>", &MOBILE), first);
}

#[test]
fn deliberate_designs_pass_every_check() {
    let manifest = whole(&Project::new(), &fixture("designs.html"), &[MOBILE, DESKTOP].concat());
    let failed: Vec<_> = items(&manifest["gates"]).filter(|gate| gate["outcome"] != "passed").collect();
    assert!(failed.is_empty() && hits(&manifest).is_empty(), "{failed:#?} {:#?}", hits(&manifest));
    // Tap targets are checked only where a finger is the pointer.
    assert_eq!(items(&manifest["gates"]).count(), 15 + 14);
}

#[test]
fn a_row_that_exists_only_while_in_view_is_checked() {
    let project = with_page(
        "<!doctype html><div id=list style='height: 300px; overflow: auto'>
         <div style='height: 1500px; position: relative'><p id=row style='position: absolute'>Berth</p></div></div>
         <script>list.onscroll = () => {
           row.style.top = list.scrollTop + 100 + 'px';
           row.firstChild.data = list.scrollTop > 800 ? 'Berth {{ number }}' : 'Berth';
         }</script>",
    );
    let manifest = whole(&project, "page.html", &DESKTOP);
    let found: Vec<_> =
        hits(&manifest).iter().map(|hit| (text(hit, "rule"), text(hit, "selector"))).collect();
    assert_eq!(found, [("placeholder", "#row")]);
}

#[test]
fn a_dialog_covers_nothing_and_the_backdrop_that_it_leaves_behind_does() {
    let found = |overlay: &str| {
        let project = with_page(&format!("<!doctype html><p>Dues</p><button>Renew</button>{overlay}"));
        let manifest = whole(&project, "page.html", &DESKTOP);
        hits(&manifest).iter().map(|hit| text(hit, "rule").to_owned()).collect::<Vec<_>>()
    };
    let backdrop = "position: fixed; inset: 0; background: #000c";
    let dialog = "<p style='margin: 0 0 0 20px; background: #fff'>Are you sure?</p>";
    assert_eq!(found(&format!("<div style='{backdrop}'>{dialog}</div>")), [""; 0]);
    assert_eq!(found(&format!("<div style='{backdrop}; opacity: 0'></div>")), ["cover"]);
}

#[test]
fn hits_of_one_kind_are_counted_and_do_not_crowd_out_another() {
    let rows = "<p style='color: #ccc'>Dues</p>".repeat(40);
    let project = with_page(&format!("<!doctype html>{rows}<p style='color: #fc0'>Berths</p>"));
    let manifest = whole(&project, "page.html", &DESKTOP);
    let found = hits(&manifest);
    assert_eq!(found.len(), 6, "{found:#?}");
    assert!(found[4]["more"] == 35 && text(found[5], "label").contains("Berths"), "{found:#?}");
}

#[test]
fn an_ignored_selector_spares_only_its_check_and_is_recorded() {
    let project = with_page(FAINT);
    project.write("assize.toml", "[page.ignore]\ncontrast = ['.logo']\nclip = ['#a']\n");
    let manifest = whole(&project, "page.html", &DESKTOP);
    assert_eq!(hits(&manifest).iter().map(|hit| text(hit, "selector")).collect::<Vec<_>>(), ["#a"]);
    assert!(
        items(&manifest["not_checked"])
            .any(|it| it["check"] == "contrast" && text(it, "reason").contains(".logo"))
    );
}

#[test]
fn a_mistake_in_the_ignore_table_is_named() {
    for (entry, complaint) in [("contrats = ['p']", "no check is named"), ("all = ['p!']", "not a valid CSS")]
    {
        let project = with_page(FAINT);
        project.write("assize.toml", format!("[page.ignore]\n{entry}\n"));
        let run = create(&project, "page.html", &DESKTOP);
        assert!(run.code == 1 && run.stderr.contains(complaint), "{run:#?}");
    }
}

#[test]
fn a_hit_is_dismissed_only_with_a_reason_and_a_check_only_with_all_its_hits() {
    let project = with_page(FAINT);
    let manifest = whole(&project, "page.html", &DESKTOP);
    let [first, second] = [0, 1].map(|n| format!("desktop-light-default/T001#{n}"));
    assert_eq!(hits(&manifest).iter().map(|hit| text(hit, "target")).collect::<Vec<_>>(), [&first, &second]);
    let dispose =
        |args: &[&str]| -> Run { project.assize(&[&["review-pack", "disposition", "pack"], args].concat()) };
    let failed =
        || items(&project.assize(&["review-pack", "show", "pack", "--json"]).json()["failed_checks"]).count();
    let recorded = || json(&project, "pack/findings.json")["dispositions"].clone();

    let with_unknown = format!("{first},desktop-light-default/T001#2");
    assert_eq!(dispose(&[&first, "not-a-defect", "--note", " "]).code, 1);
    assert_eq!(dispose(&[&first, "duplicate-of-gate", "--note", "again"]).code, 1);
    assert_eq!(dispose(&[&with_unknown, "artifact", "--note", "a logo"]).code, 1);
    assert_eq!(items(&recorded()).count(), 0);

    assert_eq!(dispose(&[&first, "not-a-defect", "--note", "a logo", "--by", "design"]).code, 0);
    assert_eq!((text(&recorded()[0], "note"), text(&recorded()[0], "by"), failed()), ("a logo", "design", 1));
    dispose(&[&second, "artifact", "--note", "fades in"]);
    assert_eq!(failed(), 0);
    dispose(&[&first, "confirmed"]);
    assert_eq!((items(&recorded()).count(), failed()), (2, 1));
}
