//! The review of a pack's tiles. Packs of Assize's own need a real browser.

mod delegated;
mod direct;
pub mod harnery;
mod judge;
mod report;
mod reuse;

use serde_json::{Value, json};

use crate::support::{Project, Run};

pub const T1: &str = "desktop-light-default/T001";
pub const T2: &str = "desktop-light-default/T002";
const LOW_CONTRAST: &str = "<p style='color:#bbb'>Terms apply to every order.</p>";

/// A page of `count` different desktop tiles, with `top` at its start.
pub fn page(count: usize, top: &str) -> String {
    let row = |n| format!("<p style='height:80px;margin:0'>Paragraph {n} of the notes.</p>");
    let rows: String = (0..count * 776 / 80).map(row).collect();
    format!(
        "<!doctype html><body style='margin:0;font:16px sans-serif'><div style='position:absolute;left:400px'>{top}</div>{rows}"
    )
}

pub fn with_page(count: usize, top: &str) -> Project {
    let project = Project::new();
    project.write("page.html", page(count, top));
    project
}

/// Reviews the page on the desktop, into the folder `pack`.
pub fn review(project: &Project, flags: &[&str]) -> Run {
    project.assize(
        &[&["review", "page.html", "--context", "desktop", "--out", "pack", "--json"], flags].concat(),
    )
}

pub fn verdict(project: &Project, flags: &[&str]) -> Value {
    let run = project.assize(&[&["review-pack", "verdict", "pack", "--json"], flags].concat());
    let verdict = run.json();
    let code =
        [("pass", 0), ("fail", 2), ("incomplete", 4)].iter().find(|it| verdict["outcome"] == it.0).unwrap().1;
    assert_eq!(run.code, code);
    verdict
}

#[track_caller]
fn is_incomplete(verdict: &Value, why: &str) {
    assert!(
        verdict["outcome"] == "incomplete" && verdict["missing"].to_string().contains(why),
        "{verdict:#}"
    );
}

#[track_caller]
fn is_refused(run: Run, why: &str) {
    assert!(run.code == 1 && (run.stderr.contains(why) || run.stdout.contains(why)), "{run:#?}");
}

fn edit(project: &Project, file: &str, change: impl FnOnce(&mut Value)) {
    let mut json = serde_json::from_str(&project.read(file)).unwrap();
    change(&mut json);
    project.write(file, json.to_string());
}

pub fn defect() -> Value {
    json!({
        "observation": "The total is not the sum.", "severity": "high", "category": "content", "recommendation": "",
        "area": { "x": 10, "y": 20, "width": 5000, "height": 40 },
    })
}
