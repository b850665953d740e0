//! Packs in Harnery's format, and the commands that take its flags.

use sha2::{Digest as _, Sha256};

use super::*;
use crate::support::{ModelServer, Reply, eyes};

pub const T3: &str = "desktop-light-default/T003";
const ATTESTED: [&str; 2] = ["--min-assurance", "attested"];

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Four bands of the given height, of which the judge found the second wanting. The third is not primary.
pub fn pack(version: &str, height: u32) -> Project {
    let project = Project::new();
    let folder = "contexts/desktop-light-default";
    let tile = |index: u32| {
        let (mut png, file) = (Vec::new(), format!("{folder}/tiles/T00{}.png", index + 1));
        let mut writer = png::Encoder::new(&mut png, 1280, height).write_header().unwrap();
        writer.write_image_data(&vec![index as u8; 1280 * height as usize]).unwrap();
        writer.finish().unwrap();
        project.write(&format!("pack/{file}"), &png);
        let sha256 = sha256(&png);
        json!({
            "id": format!("T00{}", index + 1), "index": index, "label": format!("band {}", index + 1), "x": 0,
            "scrollY": index * height, "width": 1280, "height": height, "file": file, "sha256": sha256, "bytes": png.len(),
        })
    };
    let coverage = json!({
        "page_height_px": 4 * height, "reviewed_height_px": 4 * height, "bands_total": 4, "bands_reviewed": 4, "capped": false,
    });
    let files = ["full_page", "dom", "signature", "tiles", "context"]
        .map(|it| (it.to_owned(), json!(format!("{folder}/{it}.json"))));
    let high = json!({ "tile": 1, "tile_id": "T002", "severity": "high", "category": "overlap", "description": "Lines collide." });
    let manifest = json!({
        "schema": format!("harnery-page-review/{version}"), "created_at": "2026-09-02T10:00:00.000Z",
        "target": "https://example.org/", "tool": { "name": "harn" }, "gates": [],
        "contexts": [{
            "id": "desktop-light-default", "viewport": "desktop", "theme": "light", "state": "default",
            "url": "https://example.org/", "page": { "width": 1280, "height": 4 * height }, "coverage": coverage,
            "files": serde_json::Map::from_iter(files), "tiles": (0..4).map(tile).collect::<Value>(),
        }],
        "critique": [{
            "context_id": "desktop-light-default", "provider": "eagle", "tiles_total": 4, "tiles_reviewed": 4,
            "tiles_reused": 0, "outcome": "fail", "findings": [high], "coverage": coverage,
        }],
    });
    let findings = json!({
        "schema": "harnery-page-review-findings/v3", "target": "https://example.org/", "reviewer": null, "reviewed_at": null,
        "delegated_reviews": [], "findings": [],
    });
    project.write("pack/manifest.json", manifest.to_string());
    project.write("pack/findings.json", findings.to_string());
    project
}

fn add_review(project: &Project, reviewer: &str, model: &str, assigned: &str, completed: &str) -> Run {
    let who = ["--reviewer", reviewer, "--model", model, "--assigned", assigned, "--completed", completed];
    project.assize(&[&["review-pack", "reviews", "add", "pack"], &who[..]].concat())
}

fn dispose(project: &Project, words: &[&str]) -> Run {
    project.assize(&[&["review-pack", "disposition", "pack"], words].concat())
}

/// With the judge's finding dismissed, and a bare record for each primary tile.
fn attested(version: &str, height: u32) -> Project {
    let project = pack(version, height);
    assert_eq!(dispose(&project, &[&format!("{T2}#0"), "artifact"]).code, 0);
    let all = format!("{T1},{T2},desktop-light-default/T004");
    let added = add_review(&project, "ann", "claude-haiku-4-5", &all, &all);
    assert!(added.code == 0 && added.stdout.contains("viewing codes"), "{added:#?}");
    project
}

#[test]
fn a_bare_record_counts_only_where_attested_is_enough() {
    for version in ["v1", "v2"] {
        let project = attested(version, 20);
        is_incomplete(&verdict(&project, &[]), "the review by ann has the assurance `attested`");
        let passed = verdict(&project, &ATTESTED);
        assert_eq!((&passed["outcome"], &passed["assurance"]), (&json!("pass"), &json!("attested")));
        assert_eq!((&passed["share_reviewed"], &passed["warnings"]), (&json!(0.75), &json!([])));
        let stored: Value = serde_json::from_str(&project.read("pack/evidence/verdict.json")).unwrap();
        assert_eq!(
            (&stored["schema"], stored.as_object().unwrap().len()),
            (&json!("harnery-page-review-verdict/v2"), 14)
        );
    }
    assert!(verdict(&attested("v2", 1400), &ATTESTED)["warnings"].to_string().contains("Haiku 4.5 unscaled"));
}

#[test]
fn a_record_that_could_never_count_is_refused_and_counts_for_nothing_if_typed_in() {
    let project = attested("v2", 20);
    for (field, value, why) in [
        ("reviewer", "Coordinator", "coordinator"),
        ("reviewer", "Eagle", "is the judge"),
        ("model", "GPT-4o", "not a model"),
    ] {
        let (reviewer, model) = if field == "model" { ("bo", value) } else { (value, "Haiku 4.5") };
        is_refused(add_review(&project, reviewer, model, T1, T1), why);
        let before = project.read("pack/findings.json");
        edit(&project, "pack/findings.json", |it| it["delegated_reviews"][0][field] = json!(value));
        is_incomplete(&verdict(&project, &ATTESTED), why);
        project.write("pack/findings.json", before);
    }
    is_refused(add_review(&project, "bo", "Haiku 4.5", T3, T3), "not a primary tile");
    is_refused(add_review(&project, "bo", "Haiku 4.5", T1, T2), "completed but not assigned");
    edit(&project, "pack/findings.json", |it| it["machine_evidence_digest"] = json!("0".repeat(64)));
    is_incomplete(&verdict(&project, &ATTESTED), "another run of the judge");
    edit(&project, "pack/findings.json", |it| it["verdict"] = json!("pass"));
    is_refused(project.assize(&["review-pack", "verdict", "pack"]), "unknown field `verdict`");
}

#[test]
fn earlier_findings_open_cover_nothing_and_are_kept_when_upgraded() {
    let project = attested("v1", 20);
    edit(&project, "pack/findings.json", |it| it["schema"] = json!("harnery-page-review-findings/v2"));
    let earlier = project.read("pack/findings.json");
    is_incomplete(&verdict(&project, &ATTESTED), "names no model");
    assert_eq!(add_review(&project, "bo", "Composer 2.5", T1, T1).code, 0);
    let upgraded = verdict(&project, &ATTESTED);
    assert_eq!((&upgraded["primary_tiles_reviewed"], &upgraded["high_dismissed"]), (&json!(1), &json!(1)));
    let kept = project.path("pack/review-history").read_dir().unwrap().next().unwrap().unwrap().path();
    assert_eq!(std::fs::read_to_string(kept.join("findings.json")).unwrap(), earlier);
}

#[test]
fn findings_added_at_once_are_all_kept_and_leave_no_stale_verdict() {
    let project = attested("v2", 20);
    project.write("assize.toml", "[policy]\nmin_assurance = \"attested\"\n");
    assert_eq!(verdict(&project, &[])["outcome"], "pass");
    let add = |tile: &str, severity: &str| {
        let place =
            ["review-pack", "findings", "add", "pack", "--context", "desktop-light-default", "--tile", tile];
        project.assize(
            &[&place[..], &["--severity", severity, "--category", "layout", "--observation", "Askew"]]
                .concat(),
        )
    };
    is_refused(add("T009", "low"), "no tile");
    std::thread::scope(|threads| {
        for severity in ["info", "low", "medium", "medium", "critical", "low"] {
            threads.spawn(|| assert_eq!(add("T003", severity).code, 0));
        }
    });
    assert!(project.read("pack/evidence/verdict.json").contains("\"reviewed_outcome\": \"fail\""));
    assert_eq!(project.assize(&["review-pack", "show", "pack", "--json"]).json()["reviewed_outcome"], "fail");
    assert!(project.read("pack/findings.json").contains("F006"));
}

#[test]
fn a_disposition_takes_each_of_harnerys_forms_and_a_duplicate_needs_its_gate() {
    let (project, name) = (pack("v2", 20), format!("{T2}#0"));
    is_refused(dispose(&project, &[&name, "duplicate-of-gate"]), "duplicate of none");
    is_refused(dispose(&project, &[&format!("{name},{T3}#0"), "artifact"]), "no hit or judge's finding");
    assert_eq!(verdict(&project, &[])["high_open"], 1);
    assert_eq!(dispose(&project, &["--all-high", "--context", "desktop-light-default", "confirmed"]).code, 0);
    assert_eq!(verdict(&project, &[])["high_confirmed"], 1);
    assert_eq!(dispose(&project, &["--target", &name, "not-a-defect"]).code, 0);
    assert_eq!(verdict(&project, &[])["high_dismissed"], 1);
}

#[test]
fn subagents_can_finish_a_pack_of_harnerys_under_the_default_policy() {
    let project = pack("v2", 20);
    assert_eq!(project.assize(&["review", "pack", "--delegate"]).code, 2);
    assert_eq!(eyes::view_all(&project), 3);
    assert_eq!(verdict(&project, &[])["outcome"], "pass");
    edit(&project, "pack/manifest.json", |it| it["critique"] = Value::Null);
    is_incomplete(&verdict(&project, &[]), "nor a judge has run");
}

#[test]
fn a_context_that_harnery_left_out_makes_the_pack_incomplete() {
    let project = attested("v2", 20);
    edit(&project, "pack/manifest.json", |it| it["warnings"] = json!(["the page has a slow font"]));
    assert_eq!(verdict(&project, &ATTESTED)["outcome"], "pass");
    let lost = "mobile-dark-default: capture failed (Timeout 120000ms exceeded); not in this pack";
    edit(&project, "pack/manifest.json", |it| it["warnings"] = json!([lost]));
    is_incomplete(&verdict(&project, &ATTESTED), lost);
    edit(&project, "pack/manifest.json", |it| {
        it["warnings"] = json!([]);
        it["gates"] =
            json!([{ "context_id": "mobile-dark-default", "check_id": "clip", "outcome": "passed" }]);
    });
    is_incomplete(&verdict(&project, &ATTESTED), "mobile-dark-default: it was checked, and is in no tile");
}

fn review_by(project: &Project, server: &ModelServer, model: &str) -> Run {
    project.write("assize.toml", server.config("anthropic"));
    project.assize(&["review", "pack", "--model", model, "--json"])
}

#[test]
fn a_tile_too_large_for_haiku_is_reviewed_in_parts_by_its_api_or_by_subagents() {
    let server = ModelServer::start(|it| Reply::Answer(eyes::answer(&it.prompt, &it.images, "not-a-defect")));
    let project = pack("v2", 1400);
    assert_eq!(review_by(&project, &server, "test/claude-haiku-4-5").code, 0);
    assert_eq!(verdict(&project, &[])["warnings"], json!([]));
    let request = server.requests().pop().unwrap();
    assert_eq!(request.images.iter().map(|png| eyes::size(png)).collect::<Vec<_>>(), [(1280, 816); 6]);
    assert!(
        request.prompt.contains(&format!("\n- {T2} is in 2 parts, which start at x 0, y 0; x 0, y 640.\n"))
    );
    let project = pack("v2", 1400);
    project.assize(&["review", "pack", "--delegate"]);
    assert_eq!((eyes::view_all(&project), &verdict(&project, &[])["outcome"]), (6, &json!("pass")));
}

#[test]
fn a_tile_is_not_covered_by_one_of_its_parts() {
    for times in [1, 2] {
        let server = ModelServer::start(move |request| {
            let mut answer = eyes::answer(&request.prompt, &request.images, "not-a-defect");
            answer["tiles"][0]["viewing_code"] = json!(eyes::read_code(&request.images[0]).repeat(times));
            Reply::Answer(answer)
        });
        let project = pack("v2", 1400);
        assert_eq!(review_by(&project, &server, "test/claude-haiku-4-5").code, 4);
        assert_eq!(verdict(&project, &[])["uncovered_primary_tiles"], json!([T1]));
    }
}

#[test]
fn a_manifest_cannot_leave_the_end_of_a_tile_out_of_its_parts() {
    let (project, server) = (pack("v2", 1400), ModelServer::start(|_| Reply::Status(400)));
    edit(&project, "pack/manifest.json", |it| it["contexts"][0]["tiles"][0]["height"] = json!(1200));
    let run = review_by(&project, &server, "test/claude-haiku-4-5");
    assert!(
        run.code != 0
            && (run.stdout + &run.stderr).contains("not of the size")
            && server.requests().is_empty()
    );
}

#[test]
fn the_next_step_does_not_recommend_the_model_that_failed() {
    let project = pack("v2", 20);
    project.assize(&["review", "pack", "--model", "anthropic/claude-haiku-4-5"]);
    let verdict = verdict(&project, &[]);
    assert!(verdict["missing"].to_string().contains("there is no key"), "{verdict:#}");
    let next = verdict["next"].to_string();
    assert!(next.contains("gave no answer") && !next.contains("haiku"), "{next}");
}
