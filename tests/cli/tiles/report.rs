//! `assize report` on a pack.

use super::*;
use crate::report::{MARKUP, assert_in_order, assert_passes_the_page_checks, report};
use crate::support::eyes;
use crate::support::model_server::{ModelServer, Reply};

const MODEL: [&str; 2] = ["--model", "test/claude-haiku-4-5"];

#[test]
fn a_failed_pages_report_outlines_its_findings_and_passes_the_page_checks() {
    let server = ModelServer::start(|request| {
        let is_second_look = request.prompt.contains("second opinion");
        let ruling = if is_second_look { "defect" } else { "not-a-defect" };
        let mut answer = eyes::answer(&request.prompt, &request.images, ruling);
        if !is_second_look {
            let mut found = defect();
            found["observation"] = json!(format!("The sum {MARKUP}"));
            found["recommendation"] = json!(MARKUP);
            answer["tiles"][1]["findings"] = json!([found]);
        }
        Reply::Answer(answer)
    });
    let project = with_page(3, LOW_CONTRAST);
    project.write("assize.toml", server.config("anthropic"));
    assert_eq!(review(&project, &MODEL).code, 2);
    assert_eq!(report(&project, "pack").0, "fail");

    let dom = assert_passes_the_page_checks(&project);
    assert!(!dom.contains("<script") && !dom.contains("<img src=\"x"));
    assert_in_order(
        &dom,
        &[
            ">Fail</h2>",
            "1 serious finding stands",
            "Mend the page",
            "3 of 3 tiles reviewed",
            "id=\"findings\"",
            T2,
            // From 2 px to the tile's right edge, at 1280 px.
            "<g class=\"stands\">",
            "x=\"0.16%\"",
            "width=\"99.84%\"",
            "The sum &lt;/title&gt;",
            "Confirmed by",
            T1,
            "Contrast, dismissed",
            "id=\"reviewers\"",
            "claude-haiku-4-5-20260101, direct, 3 tiles",
            "desktop-light-default: T001–T003",
        ],
    );
}

#[test]
fn the_verdict_is_counted_afresh_and_the_pack_is_left_alone() {
    let server = ModelServer::start(|it| Reply::Answer(eyes::answer(&it.prompt, &it.images, "defect")));
    let project = with_page(2, "");
    project.write("assize.toml", server.config("anthropic"));
    review(&project, &[]);
    let (outcome, html) = report(&project, "pack");
    assert_eq!((outcome.as_str(), html.matches(">Not reviewed<").count()), ("incomplete", 2));

    assert_eq!(review(&project, &MODEL).code, 0);
    let (outcome, html) = report(&project, "pack");
    assert_eq!((outcome.as_str(), html.matches(">Reviewed<").count()), ("pass", 2));

    let stored = project.read("pack/evidence/verdict.json");
    project.write("pack/contexts/desktop-light-default/tiles/T002.png", "something else");
    let (outcome, html) = report(&project, "pack");
    assert_eq!((outcome.as_str(), html.matches("<img ").count()), ("incomplete", 1));
    assert_in_order(&html, &["has changed since it was captured", ">Reviewed<", ">Damaged<"]);
    assert_eq!(project.read("pack/evidence/verdict.json"), stored);
}

#[test]
fn harnerys_pack_has_a_report_and_another_folder_has_none() {
    let project = harnery::pack("v2", 400);
    assert_in_order(
        &report(&project, "pack").1,
        &[">Fail</h2>", ">Not required<", "Lines collide.", "the judge"],
    );
    is_refused(project.assize(&["report", "pack/contexts"]), "is not a pack");
}

#[test]
fn a_pages_findings_reach_sarif_and_annotations() {
    let project = with_page(1, "<p>Total: NaN</p>");
    let run = |format| project.assize(&["review", "page.html", "--context", "desktop", "--format", format]);
    let (sarif, github) = (run("sarif"), run("github"));
    assert_eq!((sarif.code, github.code), (2, 2));
    assert_eq!(sarif.json()["runs"][0]["results"][0]["ruleId"], "placeholder");
    assert!(github.stdout.starts_with("::error ") && github.stdout.contains("NaN"), "{github:?}");
}
