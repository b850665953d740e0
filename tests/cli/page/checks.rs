//! The built-in checks. `checks/defects.html` makes each defect in many ways, and `checks/designs.html` holds
//! the deliberate designs that resemble them.

use std::collections::BTreeSet;

use serde_json::Value;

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

#[test]
fn each_defect_is_a_hit_of_its_own_check_and_of_no_other() {
    let (project, page) = (Project::new(), fixture("defects.html"));
    let manifest = whole(&project, &page, &MOBILE);
    let capture = json(&project, "pack/evidence/capture.json");
    let named = |check: String, found: &Value| {
        assert!(items(&found["tiles"]).count() > 0, "{found}");
        let id = text(found, "selector").rsplit('#').next().unwrap();
        if id.starts_with(&check) { id.to_owned() } else { format!("{check}: {found}") }
    };
    let hits = hits(&manifest).into_iter().map(|hit| named(text(hit, "rule").to_owned(), hit));
    let asked = items(&capture["questions"]).map(|it| named(format!("ask-{}", text(it, "check_id")), it));
    let found: BTreeSet<String> = hits.chain(asked).collect();

    let html = std::fs::read_to_string(page).unwrap();
    let ids = regex::Regex::new(r#"id=["'](\w+-[\w-]+)"#).unwrap();
    let planted: BTreeSet<String> = ids.captures_iter(&html).map(|it| it[1].to_owned()).collect();
    let wrong: Vec<_> = found.symmetric_difference(&planted).collect();
    assert!(wrong.is_empty(), "missed or not planted: {wrong:#?}");
    let passed = items(&manifest["gates"]).filter(|gate| gate["outcome"] != "failed");
    assert_eq!(
        passed.map(|gate| text(gate, "check_id")).collect::<Vec<_>>(),
        ["render", "resource", "exception"]
    );
}

#[test]
fn deliberate_designs_pass_every_check() {
    let manifest = whole(&Project::new(), &fixture("designs.html"), &[MOBILE, DESKTOP].concat());
    let failed: Vec<_> = items(&manifest["gates"]).filter(|gate| gate["outcome"] != "passed").collect();
    assert!(failed.is_empty(), "{failed:#?}");
    // Tap targets are checked only where a finger is the pointer.
    assert_eq!(items(&manifest["gates"]).count(), 13 + 12);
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
    let labels: Vec<_> = hits(&manifest).iter().map(|hit| text(hit, "label")).collect();
    assert_eq!(labels.len(), 6, "{labels:#?}");
    assert!(labels[4].ends_with("(and 35 more like it)") && labels[5].contains("Berths"), "{labels:#?}");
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
