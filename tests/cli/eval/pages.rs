//! The checks against tile review. These need a real browser.

use std::path::Path;

use serde_json::{Value, json};

use super::{arm, eval, place_of, rate, run};
use crate::support::eyes::{self, Viewing};
use crate::support::{ModelServer, Project, Reply};

fn sighting(observation: &str) -> Value {
    json!([{
        "observation": observation, "severity": "high", "category": "content", "recommendation": "",
        "area": { "x": 0, "y": 0, "width": 10, "height": 10 },
    }])
}

/// A model that policy does not list reports `observation` in every tile, and gives one ruling on every point.
fn measure(cases: &str, observation: Option<&'static str>, ruling: &'static str) -> Value {
    let server = ModelServer::start(move |request| {
        let mut answer = eyes::answer(&request.prompt, &request.images, ruling);
        if let Some(observation) = observation.filter(|_| !request.prompt.contains("- Point ")) {
            answer["tiles"][0]["findings"] = sighting(observation);
        }
        Reply::Answer(answer)
    });
    let project = Project::new();
    project.write("assize.toml", server.config("openai-chat"));
    eval(&project, &["--subject", "page", "--case", cases], 0)
}

#[test]
fn a_reviewer_that_accepts_every_tile_scores_zero_and_loses_what_the_checks_found() {
    let scores = measure("faint-text,wrong-bar", None, "not-a-defect");
    assert_eq!([rate(&scores, "rules", "caught"), rate(&scores, "panel", "caught")], [[1, 2, 0], [0, 2, 0]]);
    assert_eq!(
        [rate(&scores, "rules", "false_blocks"), rate(&scores, "panel", "false_blocks")],
        [[0, 2, 0]; 2]
    );
    assert_eq!(arm(&scores, "panel")["cost"]["calls"], 4);
}

#[test]
fn a_reviewer_that_fails_every_tile_for_no_reason_catches_nothing() {
    let scores = measure("wrong-bar", Some("I dislike it."), "defect");
    assert_eq!(
        [rate(&scores, "panel", "caught"), rate(&scores, "panel", "false_blocks")],
        [[0, 1, 0], [1, 1, 0]]
    );
}

#[test]
fn an_outside_reviewers_catch_counts_once_it_has_had_its_second_look() {
    let project = Project::new();
    project.write("cases/total/flawed.html", "<!doctype html><p>2 and 2 make 5</p>");
    let answers = "version = 1\npath = 'index.html'\ncontexts = ['desktop']\n[[flaws]]\nsummary = 'A sum'\n\
        tiles = ['desktop-light-default/T001']\nterms = [['four']]";
    project.write("cases/total/case.toml", answers);
    for is_first in [true, false] {
        assert_eq!(rate(&eval(&project, &["cases", "--delegate"], 4), "panel", "caught"), [0, 0, 1]);
        let prompt = run(&project, &["cases", "--delegate", "--prompts"]).stdout;
        let (folder, ticket) = place_of(&prompt);
        let there = project.at(Path::new(folder));
        let mut viewing = Viewing::take(&there, ticket, ticket);
        if is_first {
            viewing.answer["tiles"][0]["findings"] = sighting("They make four.");
        } else {
            viewing.answer["points"][0]["ruling"] = json!("defect");
        }
        assert_eq!(viewing.submit(&there).code, 0);
    }
    let scores = eval(&project, &["cases", "--delegate"], 0);
    assert_eq!(rate(&scores, "panel", "caught_by_judgement"), [1, 1, 0]);
    assert_eq!(arm(&scores, "panel")["cost"]["calls"], 2);

    project.write("cases/total/case.toml", answers.replace("T001", "T002"));
    assert_eq!(rate(&eval(&project, &["cases", "--delegate"], 0), "panel", "caught"), [0, 1, 0]);
}

#[test]
fn without_a_browser_pages_are_incomplete_and_adrs_are_still_scored() {
    let project = Project::new();
    project.write("assize.toml", "[page]\nbrowser = './no-such-browser'\n");
    let scores = eval(&project, &["--case", "dead-reference,faint-text"], 4);
    let caught = |place: usize| ["count", "incomplete"].map(|it| scores["arms"][place]["caught"][it].clone());
    assert_eq!(json!([caught(0), caught(1)]), json!([[1, 0], [0, 1]]));
    assert!(scores["drafts"][2]["failures"][0].as_str().unwrap().contains("no-such-browser"));
}
