//! The judge is a first pass.

use super::harnery::{T3, pack, sha256};
use super::*;
use crate::support::model_server::{ModelServer, Reply, Request};

fn judge(project: &Project, server: &ModelServer) -> Run {
    project.write("assize.toml", server.config("openai-responses") + "[page]\njudge = \"test/eye\"\n");
    project.assize(&[
        "review-pack",
        "judge",
        "pack",
        "--pool",
        "2",
        "--allow-metered",
        "--retain",
        "5",
        "--json",
    ])
}

fn finding_in(tile: &'static str) -> impl Fn(&Request) -> Reply {
    move |request| {
        let found = json!({ "description": "Askew.", "severity": "critical", "category": "layout" });
        Reply::Answer(json!({ "findings": Vec::from_iter(request.prompt.contains(tile).then_some(found)) }))
    }
}

#[test]
fn a_judge_adds_primary_tiles_covers_none_and_cannot_take_a_finding_back() {
    let project = pack("v2", 20);
    assert_eq!(project.assize(&["review-pack", "judge", "pack"]).code, 4, "no model is named");
    assert_eq!(judge(&project, &ModelServer::start(finding_in(T3))).code, 2);
    assert_eq!(judge(&project, &ModelServer::start(finding_in("no tile"))).code, 2);
    let judged = verdict(&project, &[]);
    let counts = ["high_open", "primary_tiles_total", "primary_tiles_reviewed"].map(|it| &judged[it]);
    assert_eq!(counts, [2, 4, 0]);
    assert!(
        project.read("pack/review.md").contains("Askew.")
            && project.read("pack/evidence/critique.json").contains("T003")
    );
}

#[test]
fn a_judge_that_fails_on_a_tile_leaves_the_pack_incomplete_until_it_runs_again() {
    let project = pack("v2", 20);
    edit(&project, "pack/manifest.json", |it| it["critique"] = Value::Null);
    let clean = finding_in("no tile");
    let failing =
        ModelServer::start(
            move |request| if request.prompt.contains(T3) { Reply::Refusal } else { clean(request) },
        );
    assert_eq!(judge(&project, &failing).code, 4);
    is_incomplete(&verdict(&project, &[]), "the judge has not seen every tile");
    assert_eq!(judge(&project, &ModelServer::start(finding_in("no tile"))).code, 0);
    is_incomplete(&verdict(&project, &[]), "2 of 2");
}

#[test]
fn in_one_command_the_judges_findings_follow_the_checks_and_go_to_a_reviewer() {
    let (project, server) = (with_page(1, LOW_CONTRAST), ModelServer::start(finding_in(T1)));
    project.write("assize.toml", server.config("anthropic") + "[page]\njudge = \"test/eye\"\n");
    let findings = review(&project, &["--delegate"]).json()["findings"].take();
    assert_eq!((&findings[1]["id"], &findings[1]["source"]), (&json!(format!("{T1}#1")), &json!("judge")));
    crate::support::eyes::view_all(&project);
    assert_eq!(verdict(&project, &[])["high_dismissed"], 2);
}

#[test]
fn a_judges_finding_that_a_reviewer_confirmed_stands_when_no_judge_repeats_it() {
    let (project, server) = (with_page(1, ""), ModelServer::start(finding_in(T1)));
    project.write("assize.toml", server.config("anthropic") + "[page]\njudge = \"test/eye\"\n");
    review(&project, &["--delegate"]);
    let mut viewing = crate::support::eyes::Viewing::next(&project, "ann");
    viewing.answer["points"][0]["ruling"] = json!("defect");
    viewing.submit(&project);
    project.write("assize.toml", "");
    let again = review(&project, &[]);
    assert_eq!((again.code, &again.json()["findings"][0]["observation"]), (2, &json!("Askew.")));
}

#[test]
fn a_pack_with_a_gap_is_sent_back_to_capture_and_not_to_the_judge() {
    let project = pack("v2", 20);
    edit(&project, "pack/manifest.json", |it| {
        (it["critique"], it["contexts"][0]["coverage"]["capped"]) = (Value::Null, json!(true));
    });
    assert_eq!(judge(&project, &ModelServer::start(finding_in("no tile"))).code, 4);
    let next = verdict(&project, &[])["next"].to_string();
    assert!(next.contains("capture the page again") && !next.contains("assize review"), "{next}");
}

#[test]
fn a_judged_pack_has_what_harnerys_verdict_checks() {
    let project = pack("v2", 20);
    edit(&project, "pack/manifest.json", |it| {
        it["critique"] = Value::Null;
        let context = &mut it["contexts"][0];
        (context["viewport_size"], context["dpr"]) = (json!({ "width": 1280, "height": 800 }), json!(1));
        (context["recipe_version"], context["capture_fidelity"]) =
            (json!("probe/v2"), json!({ "source": "scrolled-bands" }));
        context["tiles"][2]["index"] = json!(7);
    });
    let read = |file: &str| serde_json::from_str::<Value>(&project.read(&format!("pack/{file}"))).unwrap();
    for tile in [T3, T1] {
        assert_eq!(judge(&project, &ModelServer::start(finding_in(tile))).code, 2);
        let row = &read("manifest.json")["critique"][0];
        assert_eq!(read("evidence/critique.json")["contexts"].to_string(), json!([row]).to_string());
        let fields = ["context_id", "outcome", "findings", "evidence", "coverage"]
            .map(|it| format!("\"{it}\":{}", row[it]));
        let digested =
            format!(r#"{{"target":"https://example.org/","contexts":[{{{}}}]}}"#, fields.join(","));
        assert_eq!(read("findings.json")["machine_evidence_digest"], sha256(digested));
    }
    let mut row = read("manifest.json")["critique"][0].take();
    assert_eq!((&row["findings"][1]["tile_id"], &row["findings"][1]["tile"]), (&json!("T003"), &json!(7)));
    assert_eq!(row["evidence"]["context"]["rubric_digest"].take().as_str().map(str::len), Some(64));
    let context = json!({
        "viewport": "desktop", "viewport_width": 1280, "viewport_height": 800, "theme": "light", "state": "default", "dpr": 1,
        "recipe_version": "probe/v2;source=scrolled-bands", "rubric_digest": null, "critique_contract_version": 2,
    });
    let pixels = sha256([vec![0, 0, 5, 0, 0, 0, 0, 20], [2, 2, 2, 255].repeat(1280 * 20)].concat());
    let rect = json!({ "x": 0, "y": 40, "width": 1280, "height": 20 });
    let tile =
        json!({ "tile_id": "T003", "index": 7, "label": "band 3", "rect": rect, "pixel_digest": pixels });
    let evidence = &row["evidence"];
    assert_eq!((&evidence["context"], &evidence["tiles"][2]), (&context, &tile));
    assert_eq!(
        (&evidence["schema"], evidence["tiles"].as_array().unwrap().len()),
        (&json!("harnery-page-review-critique/v2"), 4)
    );

    let older = pack("v1", 20);
    judge(&older, &ModelServer::start(finding_in(T3)));
    assert!(
        !older.read("pack/findings.json").contains("machine_evidence_digest"),
        "Harnery refuses it there"
    );
}
