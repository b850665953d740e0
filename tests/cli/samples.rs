//! What earlier versions stored still opens. The samples are frozen: add to them, and never regenerate one.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::Project;
use crate::support::outside::tickets;

const ADR: &str = "docs/adr/0009-redeliver-payment-events.md";
const STEM: &str = ".agents/critique/ADR-0009-redeliver-payment-events-85d1dcee";
const LOCAL: &str = ".assize/ADR-0009-redeliver-payment-events-85d1dcee";
const DRAFT: &str = include_str!("../samples/v1/draft.md");
const ACCEPTED: &str = include_str!("../samples/v1/accepted.md");

fn with_adr(text: &str) -> Project {
    let project = Project::new();
    project.write(ADR, text);
    project
}

#[test]
fn a_v1_record_passes_the_gate_and_replays_whole() {
    let project = with_adr(ACCEPTED);
    project.write(&format!("{STEM}-record.json"), include_str!("../samples/v1/record.json"));
    assert_eq!(project.assize(&["gate", "--json"]).json()["records"][0]["state"], "reviewed");
    let result = project.assize(&["review", ADR, "--json"]).json();
    assert_eq!((&result["outcome"], &result["rounds"]), (&json!("pass"), &json!(2)));
    let p0 = result["findings"].as_array().unwrap().iter().find(|finding| finding["id"] == "F2").unwrap();
    assert_eq!((&p0["state"], p0["seats"].as_array().unwrap().len()), (&json!("resolved"), 6));
}

#[test]
fn a_v1_waiver_passes_the_gate() {
    let project = with_adr(&format!("{ACCEPTED}\nA note.\n"));
    project.write(&format!("{STEM}-waiver.json"), include_str!("../samples/v1/waiver.json"));
    assert_eq!(
        project.assize(&["gate", "--json"]).json()["records"][0]["reason"],
        "by Wallet team: Adds a note"
    );
}

#[test]
fn a_v1_delegated_review_goes_on_with_its_tickets() {
    let project = with_adr(DRAFT);
    project.write(&format!("{LOCAL}.jsonl"), include_str!("../samples/v1/journal.jsonl"));
    project.write(&format!("{LOCAL}.desk.jsonl"), include_str!("../samples/v1/desk.jsonl"));
    let open: Vec<_> = tickets(&project).into_iter().map(|(ticket, _)| ticket).collect();
    assert_eq!(open, ["analyst-ejfrfy", "high-level-advisor-r4jxrt"]);
}

#[test]
fn a_v1_edit_can_be_undone() {
    let project = with_adr(ACCEPTED);
    project.write(&format!("{LOCAL}.original"), DRAFT);
    project.write(&format!("{LOCAL}.undo.json"), include_str!("../samples/v1/undo.json"));
    assert_eq!(project.assize(&["undo", ADR]).code, 0);
    assert_eq!(project.read(ADR), DRAFT);
}

/// Each pack has one tile, with a hit that was confirmed and waived. The first also has a finding that awaits its second look.
fn with_page_sample(folders: &[(&str, &str)]) -> Project {
    fn copy(from: &Path, project: &Project, to: &str) {
        let Ok(entries) = from.read_dir() else { return project.write(to, std::fs::read(from).unwrap()) };
        for entry in entries.flatten() {
            copy(&entry.path(), project, &format!("{to}/{}", entry.file_name().display()));
        }
    }
    let (project, sample) = (Project::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples"));
    project.write("assize.toml", "[policy]\ntile_models = [\"claude\"]\n");
    folders.iter().for_each(|(from, to)| copy(&sample.join(from), &project, to));
    project
}

fn states(verdict: &Value) -> Vec<&str> {
    verdict["findings"].as_array().unwrap().iter().map(|finding| finding["state"].as_str().unwrap()).collect()
}

#[test]
fn a_v1_pack_keeps_its_review_its_waiver_and_its_tickets() {
    let project =
        with_page_sample(&[("v1/page/pack", "pack"), ("v1/page/desk.jsonl", ".assize/page.desk.jsonl")]);
    let verdict = crate::tiles::verdict(&project, &[]);
    assert_eq!((&verdict["missing"], &verdict["assurance"]), (&json!([]), &json!("delegated")));
    assert_eq!(states(&verdict), ["waived", "open", "open"]);
    assert_eq!(tickets(&project)[0].1, "second-look");
}

#[test]
fn a_v1_memory_of_a_tile_still_holds_its_finding_and_its_waiver() {
    let project =
        with_page_sample(&[("v1/page/pack", "pack"), ("v1/page/tile-reviews", ".assize/tile-reviews")]);
    std::fs::remove_file(project.path("pack/evidence/review.jsonl")).unwrap();
    let mut findings: Value = serde_json::from_str(&project.read("pack/findings.json")).unwrap();
    findings["findings"] = json!([]);
    project.write("pack/findings.json", findings.to_string());
    let verdict = crate::tiles::verdict(&project, &[]);
    assert_eq!((&verdict["outcome"], states(&verdict)[0]), (&json!("fail"), "waived"));
    assert_eq!(verdict["findings"][1]["observation"], "Two items at 3 each are totalled as 9.");
}

#[test]
fn a_v2_pack_and_its_memory_keep_their_review_and_its_ruling() {
    let project =
        with_page_sample(&[("v2/page/pack", "pack"), ("v2/page/tile-reviews", ".assize/tile-reviews")]);
    for is_from_memory in [false, true] {
        let verdict = crate::tiles::verdict(&project, &[]);
        assert_eq!(
            (&verdict["missing"], states(&verdict)),
            (&json!([]), vec!["confirmed"]),
            "{is_from_memory}"
        );
        for file in ["review.jsonl", "review.sig"] {
            let _ = std::fs::remove_file(project.path("pack/evidence").join(file));
        }
        // Only an older pack may be without its journal.
        let mut capture: Value = serde_json::from_str(&project.read("pack/evidence/capture.json")).unwrap();
        (capture["schema"], capture["site"]) = (json!("assize-page-capture/v1"), Value::Null);
        project.write("pack/evidence/capture.json", capture.to_string());
    }
}

#[test]
fn a_sites_first_record_and_its_waiver_pass_the_gate() {
    let project = with_page_sample(&[
        ("v2/site/assize.toml", "assize.toml"),
        ("v2/site/index.html", "public/index.html"),
        ("v2/site/record.json", ".agents/critique/site/record.json"),
        ("v2/site/waiver-index-740dd5663086.json", ".agents/critique/site/waiver-index-740dd5663086.json"),
    ]);
    project.commit_all("Review the site");
    assert_eq!(project.assize(&["gate", "--all", "--json"]).json()["records"][0]["state"], "waived");
}

fn gate_state(project: &Project, flags: &[&str]) -> Value {
    project.assize(&[&["gate", "--json"], flags].concat()).json()["records"][0]["state"].take()
}

#[test]
fn a_v2_record_an_editorial_record_and_a_v2_waiver_pass_the_gate() {
    let adr = crate::support::panel::ADR;
    let project = with_page_sample(&[("v2/adr", ".agents/critique"), ("v2/accepted.md", adr)]);
    assert_eq!(gate_state(&project, &[]), "reviewed");
    project.commit_all("Decide");
    let text = project.read(adr);
    project.write(adr, text.replace("second scheduled", "second sheduled"));
    assert_eq!(gate_state(&project, &[]), "reviewed");
    project.write(adr, text + "\nA note.\n");
    assert_eq!(gate_state(&project, &[]), "waived");
}

#[test]
fn a_changes_first_record_and_waiver_pass_the_gate() {
    let project = with_page_sample(&[("v2/change", ".agents/critique/changes"), ("v2/accepted.md", ADR)]);
    project.write("assize.toml", "[policy]\nchange_paths = [\"/src\"]\n");
    project.commit_all("Start");
    for (code, state) in [("one();\n", "reviewed"), ("two();\n", "waived"), ("three();\n", "unreviewed")] {
        project.write("src/job.js", code);
        assert_eq!(gate_state(&project, &[]), state);
    }
}

#[test]
fn the_examples_violation_stands_on_its_record() {
    let project = crate::support::panel::drafted();
    project.write("../violation.diff", include_str!("../../examples/violation.diff"));
    project.git(&["apply", "../violation.diff"]);
    let record = include_str!("../samples/v2/violation/record-54befb08e8ee.json");
    project.write(".agents/critique/changes/record-54befb08e8ee.json", record);
    let result = project.assize(&["review", "--changes", "--json"]).json();
    assert_eq!((&result["outcome"], &result["findings"][0]["line"]), (&json!("fail"), &json!(23)));
}
