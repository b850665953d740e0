//! The sweep of widths, the checks of boxes that it brought, and dark contexts that are not captured twice.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::site::Site;
use super::support::{DESKTOP, create, image, json, tiles, whole};
use crate::support::Project;

const HEAD: &str = "<!doctype html><meta name=viewport content='width=device-width'>
    <style>body { margin: 0; font: 16px/1.5 sans-serif } .box { width: 200px; height: 50px; border: 1px solid }</style>";

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn hits(manifest: &Value) -> impl Iterator<Item = &Value> {
    items(&manifest["gates"]).flat_map(|gate| items(&gate["hits"]))
}

fn with_page(body: &str) -> Project {
    let project = Project::new();
    project.write("page.html", format!("{HEAD}{body}"));
    project
}

fn review(project: &Project, flags: &[&str]) -> (i32, Value) {
    let run =
        project.assize(&[&["review", "page.html", "--min-assurance", "checks", "--json"], flags].concat());
    (run.code, run.json())
}

#[test]
fn each_failure_stands_once_with_its_exact_range_and_a_tile_that_shows_it() {
    let project = with_page(
        "<link rel=stylesheet href=linked.css>
         <style>
           @media (600px <= width <= 900px) { #tablet { width: 1000px } }
           @media (width > 1500px) and (width < calc(1600px + 40px)) { #wide { width: 260px } }
           @container (min-width: 500px) and (max-width: 505px) { #contained { width: 260px } }
           .squeezed #scripted { width: 260px }
         </style>
         <p id=tablet>Plans</p>
         <div class=box style='width: 50%; box-sizing: border-box'><input id=fluid style='width: 230px; box-sizing: border-box'></div>
         <div class=box><input id=wide class=a></div>
         <div class=box><input id=linked class=b></div>
         <div class=box><input id=scripted class=c></div>
         <div style='height: 3000px'></div>
         <div style='height: 200px; overflow: auto'><div style='height: 900px'></div>
           <div style='container-type: inline-size; margin-right: 50%; min-width: 210px'>
             <div class=box><input id=contained class=d><div style='width: 24px; height: 24px; background: rgb(7,77,201)'></div></div>
         </div></div>
         <script>
           const query = matchMedia('(min-width: 1111px) and (max-width: 1113px)');
           (query.onchange = () => document.body.classList.toggle('squeezed', query.matches))();
         </script>",
    );
    // A sheet beside a local file is of another origin, so no script can read it.
    project.write(
        "linked.css",
        "@media (min-width: 61.25em) and (max-width: 980px) { #linked { width: 260px } }",
    );
    let manifest = whole(&project, "page.html", &[]);
    let is_light = |hit: &&Value| hit["target"].as_str().unwrap().contains("-light-");
    let mut found: Vec<_> = hits(&manifest)
        .filter(is_light)
        .map(|it| json!([it["selector"], it["rule"], it["widths"]]))
        .collect();
    found.sort_by_key(Value::to_string);
    assert_eq!(
        json!(found),
        json!([
            ["#contained", "protrude", [1000, 1010]],
            ["#fluid", "protrude", [320, 454]],
            ["#linked", "protrude", [980, 980]],
            ["#scripted", "protrude", [1111, 1113]],
            ["#tablet", "overflow", [600, 900]],
            ["#wide", "protrude", [1501, 1639]],
        ])
    );

    let hit = |selector: &str| hits(&manifest).find(|it| it["selector"] == selector).unwrap();
    assert!(hit("#fluid")["target"].as_str().unwrap().starts_with("mobile-light"));
    let desktop = tiles(&manifest["contexts"][0]);
    let labels: Vec<_> =
        desktop.iter().filter_map(|it| it["label"].as_str()?.strip_prefix("window ")).collect();
    assert_eq!(labels, ["600 px wide", "980 px wide", "1000 px wide", "1111 px wide", "1501 px wide"]);
    let tile = desktop.iter().find(|it| it["id"] == hit("#contained")["tiles"][0]).unwrap();
    let shown = image(&project, &tile["file"]);
    assert_eq!((&tile["kind"], shown.width, shown.markers(1)), (&json!("scope"), 1000, [7].into()));

    let name = format!("desktop-light-default/{}", tile["id"].as_str().unwrap());
    assert_eq!(project.assize(&["review-pack", "expand", "pack", "--tile", &name]).code, 0);
    let larger = image(&project, &json!(tile["file"].as_str().unwrap().replace(".png", "@2x.png")));
    assert_eq!((larger.width, larger.markers(2)), (2000, [7].into()));
}

#[test]
fn a_break_between_the_contexts_fails_unless_a_context_is_named() {
    let project = with_page(&format!(
        "<style>@media (min-width: 600px) and (max-width: 900px) {{ p {{ width: 1000px }} }}</style>{}",
        "<p>Plans</p>".repeat(12)
    ));
    let (code, report) = review(&project, &[]);
    let widths: Vec<_> = items(&report["pages"][0]["findings"]).map(|it| &it["widths"]).collect();
    assert_eq!((code, json!(widths)), (2, json!([[600, 900]])));
    assert_eq!(review(&project, &DESKTOP).0, 0);
}

#[test]
fn what_only_a_resized_window_shows_is_a_warning() {
    let project = with_page(
        "<p id=chart>Berths</p>
         <script>onresize = () => { chart.style.width = matchMedia('(width > 1500px)').matches ? '3000px' : '' }</script>",
    );
    let manifest = whole(&project, "page.html", &[]);
    assert_eq!(hits(&manifest).count(), 0);
    assert!(manifest["warnings"].to_string().contains("once the window has been resized"), "{manifest}");
}

#[test]
fn a_script_that_reads_the_width_only_as_it_loads_is_swept_too() {
    let project = with_page(
        "<p id=plans>Plans</p><script>if (innerWidth >= 768 && innerWidth < 1024) plans.style.width = '900px'</script>",
    );
    let manifest = whole(&project, "page.html", &[]);
    assert_eq!(hits(&manifest).map(|it| &it["widths"]).collect::<Vec<_>>(), [&json!([768, 898])]);
}

#[test]
fn a_sweep_that_stops_leaves_the_review_incomplete() {
    let project = with_page(
        "<p>Plans</p><script>(onresize = () => { if (innerWidth > 1500) location = 'other.html' })()</script>",
    );
    project.write("other.html", "<p>Elsewhere</p>");
    assert_eq!(create(&project, "page.html", &[]).code, 4);
    let gaps = json(&project, "pack/evidence/capture.json")["not_captured"].to_string();
    assert!(gaps.contains("sweep stopped"), "{gaps}");
}

#[test]
fn boxes_that_collide_or_stick_out_are_graded_and_designs_like_them_are_left() {
    let (project, page) =
        (Project::new(), format!("{}/tests/cli/page/checks/boxes.html", env!("CARGO_MANIFEST_DIR")));
    let manifest = whole(&project, &page, &["--context", "mobile"]);
    let capture = json(&project, "pack/evidence/capture.json");
    let grade = |hit: &Value| if hit["minor"] == true { "minor" } else { "hit" };
    let raised = hits(&manifest).map(|it| (&it["rule"], grade(it), it));
    let asked = items(&capture["questions"]).map(|it| (&it["check_id"], "ask", it));
    let named = |(check, grade, found): (&Value, &str, &Value)| {
        let (prefix, selector) = (format!("#{}-{grade}-", check.as_str()?), found["selector"].as_str()?);
        let name = if selector.starts_with(&prefix) {
            selector[1..].to_owned()
        } else {
            prefix + &found.to_string()
        };
        (check == "collide" || check == "protrude").then_some(name)
    };
    let found: BTreeSet<String> = raised.chain(asked).filter_map(named).collect();
    let html = std::fs::read_to_string(page).unwrap();
    let planted =
        regex::Regex::new(r#"id="(.+?)""#).unwrap().captures_iter(&html).map(|it| it[1].to_owned()).collect();
    let wrong: Vec<_> = found.symmetric_difference(&planted).collect();
    assert!(wrong.is_empty(), "missed or not planted: {wrong:#?}");
}

const BOTH: [&str; 4] = ["--context", "400x300", "--context", "400x300:dark"];

fn looks(manifest: &Value, context: usize) -> Vec<&Value> {
    tiles(&manifest["contexts"][context]).iter().map(|tile| &tile["sha256"]).collect()
}

#[test]
fn a_dark_context_that_cannot_differ_has_the_light_ones_tiles_and_findings() {
    let (site, project) = (Site::start(), Project::new());
    let body =
        "<style>.night { color-scheme: dark }</style><img src='mark.svg?7' alt=''><p>Dues: {{ total }}</p>";
    let manifest = whole(&project, &site.page("plain.html", body), &BOTH);
    assert_eq!(site.requests("/plain.html").len(), 1);
    assert_eq!(looks(&manifest, 0), looks(&manifest, 1));
    let dark = &manifest["contexts"][1];
    for file in [&tiles(dark)[0]["file"], &dark["files"]["full_page"], &dark["contact_sheet"]["file"]] {
        assert!(file.as_str().unwrap().contains("-dark-") && image(&project, file).width > 0, "{file}");
    }
    assert!(hits(&manifest).any(|it| it["target"] == "400x300-dark-default/T001#0"));
}

#[test]
fn every_way_to_follow_the_scheme_gets_a_capture_of_its_own() {
    const RULE: &str = "@media (prefers-color-scheme: dark) { * { background: #123; fill: #123 } }";
    let svg = |inside: &str| {
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='40' height='40'>{inside}<rect width='40' height='40'/></svg>"
        )
    };
    let encoded =
        svg(&format!("<style>{RULE}</style>")).bytes().map(|it| format!("%{it:02x}")).collect::<String>();
    for body in [
        "<link rel=stylesheet href=imports.css>",
        "<meta name=color-scheme content='light dark'>",
        "<style>:root { --both: dark light; color-scheme: var(--both) }</style>",
        "<img src=follows.svg alt=''>",
        &format!("<div style='height: 40px; background: url(data:image/svg+xml,{encoded})'></div>"),
        "<picture><source srcset=red.svg media='(prefers-color-scheme: dark)'><img src=plain.svg alt=''></picture>",
        &format!("<div><template shadowrootmode=open><style>{RULE}</style><p>Berths</p></template></div>"),
        &format!("<iframe srcdoc='<style>{RULE}</style>Berths'></iframe>"),
        "<div style='height: 900px'></div><p id=late>Day</p><script>
         onscroll = () => { if (matchMedia('(prefers-color-scheme: dark)').matches) late.firstChild.data = 'Night' }</script>",
    ] {
        let project = with_page(&format!("<p>Dues</p>{body}"));
        project.write("imports.css", "@import 'dark.css';");
        project.write("dark.css", RULE);
        project.write("follows.svg", svg(&format!("<style>{RULE}</style>")));
        project.write("plain.svg", svg(""));
        project.write("red.svg", svg("<style>rect { fill: red }</style>"));
        let manifest = whole(&project, "page.html", &BOTH);
        assert_ne!(looks(&manifest, 0), looks(&manifest, 1), "{body}");
    }
}
