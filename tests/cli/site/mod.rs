//! The review of a site, and of a change to it.

mod change;
mod gate;
mod pages;

use serde_json::{Value, json};

use crate::support::eyes;
use crate::support::model_server::{ModelServer, Reply};
use crate::support::{Project, Run};

pub const RECORD: &str = ".agents/critique/site/record.json";
/// One small window keeps the tests quick.
pub const SITE: &str = "[page]\ncontexts = [\"900x500\"]\n[site]\nfolder = \"public\"\n";
const MODEL: [&str; 2] = ["--model", "test/claude-haiku-4-5"];

pub fn page(body: &str) -> String {
    format!("<!doctype html><body style='margin:0;font:16px/20px sans-serif'>{body}")
}

/// Three tiles of sections beside a sidebar. `top` comes first, and the section `without` is left out.
fn long(top: &str, without: usize) -> String {
    let section = |n| {
        format!(
            "<section style='height:240px'><h2 style='margin:0'>Topic {n}</h2>All about topic {n}.</section>"
        )
    };
    let links: String = (0..70).map(|n| format!("<div style='height:33px'>Entry {n}</div>")).collect();
    let sections: String = (1..=14).filter(|&n| n != without).map(section).collect();
    page(&format!(
        "<nav style='position:absolute'>{links}</nav><main style='margin-left:200px'>{top}{sections}</main>"
    ))
}

/// A site of two pages, committed, with a branch for the change.
pub fn site(more_config: &str) -> Project {
    let project = Project::new();
    project.write("assize.toml", format!("{SITE}{more_config}"));
    project.write("public/index.html", long("", 0));
    project.write("public/about.html", page("<p>About us</p>"));
    project.commit_all("Start");
    project.git(&["switch", "-c", "topic"]);
    project
}

/// Its reviewers find nothing, but that words which are gone with no stated purpose are a defect.
fn reviewers() -> ModelServer {
    ModelServer::start(|request| {
        let is_lost =
            request.prompt.contains("no longer on the page") && request.prompt.contains("stated no purpose");
        Reply::Answer(eyes::answer(
            &request.prompt,
            &request.images,
            if is_lost { "defect" } else { "not-a-defect" },
        ))
    })
}

pub fn review(project: &Project, flags: &[&str]) -> Run {
    project.assize(&[&["review", "--pages", "--json"], flags].concat())
}

#[track_caller]
fn change(project: &Project, flags: &[&str], code: i32) -> Value {
    let run = review(project, &[&["--base", "main"], flags].concat());
    assert_eq!(run.code, code, "{run:#?}");
    run.json()
}

fn column<'a>(result: &'a Value, field: &str) -> Vec<&'a Value> {
    result["pages"].as_array().unwrap().iter().map(|page| &page[field]).collect()
}

/// The site's entry in the gate's verdict.
#[track_caller]
fn gate(project: &Project, flags: &[&str], code: i32) -> Value {
    let run = project.assize(&[&["gate", "--json"], flags].concat());
    assert_eq!(run.code, code, "{run:#?}");
    run.json()["records"][0].clone()
}
