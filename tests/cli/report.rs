//! `assize report` on a debate. `tiles/report.rs` has a page's.

use std::fs;

use serde_json::{Value, json};

use crate::support::Project;
use crate::support::outside::{answer_all, take, tickets};
use crate::support::panel::{
    ADR, Court, FLAWED, MENDED, PASSAGE, RECORD, SOUND, Task, Turn, critic_blocks, drafted, finding,
};

pub const MARKUP: &str = "</title></pre><script>document.title='x'</script><img src=x onerror=\"x()\">";

/// The outcome, and the report.
pub fn report(project: &Project, target: &str) -> (String, String) {
    let run = project.assize(&["report", target, "--out", "report.html", "--json"]);
    assert_eq!(run.code, 0, "{run:#?}");
    (run.json()["outcome"].as_str().unwrap().to_owned(), project.read("report.html"))
}

#[track_caller]
pub fn assert_in_order(html: &str, parts: &[&str]) {
    parts.iter().fold(html, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("{part} is not in what remains:\n{rest}")).1
    });
}

/// A real debate of two rounds, as a clone has it: the ADR and the record.
fn cloned() -> Project {
    let project = Project::new();
    project.write("docs/adr/0009-redeliver-payment-events.md", include_str!("../samples/v1/accepted.md"));
    project.write(
        ".agents/critique/ADR-0009-redeliver-payment-events-85d1dcee-record.json",
        include_str!("../samples/v1/record.json"),
    );
    project.commit_all("Decide");
    project
}

/// A Block that stands, dissent, an omission, rulings and a question, with `words` wherever a model writes.
fn contentious(words: &'static str) -> Court {
    Court::new(move |turn: &Turn| {
        let mut omission = finding("P1", &format!("No owner {words}"), "");
        omission["omission"] = json!(true);
        let mut answer = match (turn.task, turn.seat.as_str()) {
            (Task::Review, "critic") => {
                let slight = finding("P2", "The sum is rough", "a normal night takes 20 minutes");
                turn.ballot("block", "open", &[finding("P0", &format!("Unwatched {words}"), PASSAGE), slight])
            }
            (Task::Review, "security") => turn.ballot("disagree-and-commit", "open", &[omission]),
            (Task::Revision, _) => turn.revision("question", &[]),
            _ => turn.agreeable(),
        };
        for field in ["/reason", "/findings/0/detail", "/rulings/0/rationale", "/responses/0/note"] {
            if let Some(text) = answer.pointer_mut(field) {
                *text = json!(format!("{} {words}", text.as_str().unwrap()));
            }
        }
        Some(answer)
    })
}

#[test]
fn a_clone_reports_the_whole_debate_from_its_record() {
    let project = cloned();
    let run = project.assize(&["report", "9", "--json"]);
    assert_eq!((run.code, &run.json()["outcome"]), (0, &json!("pass")));
    let html = fs::read_to_string(run.json()["file"].as_str().unwrap()).unwrap();
    assert_in_order(
        &html,
        &[
            ">Pass</h2>",
            "consensus in 2 rounds",
            "Found and resolved",
            "href=\"#F2\"",
            "<h4>Decision Outcome</h4>",
            "id=\"F2\"",
            "Before it was revised:</b> keys each payment on its event id",
            "Consequences</h5>",
            "Round 2</th>",
            ">Block<",
            ">Accept<",
            "The reviser, after round 1",
            "<del>",
            "<ins>",
            "architect-heron-7k",
        ],
    );
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert!(!project.path("../home/.config").exists(), "a report needs no signing key");
    assert_eq!(report(&project, "9").1, html);
}

#[test]
fn a_failed_debate_leads_with_what_is_in_the_way() {
    let court = contentious("here");
    let result = court.review(&[], 2);
    let (outcome, html) = report(&court.project, ADR);
    assert_eq!(outcome, "fail");
    assert_in_order(
        &html,
        &[
            ">Fail</h2>",
            "<code>assize reply docs",
            "Unwatched here</a>",
            "The reviser asks: Who watches it?",
            "class=\"unplaced\"",
            "No owner here",
            &format!("<mark class=\"P0\">{PASSAGE}</mark>"),
            "Unwatched here</h3>",
            "id=\"rulings\"",
            "I checked it. here",
            "id=\"dissent\"",
            "The view of security. here",
            &format!("{} calls", result["usage"]["calls"]),
        ],
    );
}

#[test]
fn the_verdict_is_about_the_file_as_it_is_now() {
    let court = Court::new(critic_blocks);
    court.review(&[], 0);
    let verdict = || report(&court.project, ADR);
    assert_eq!(verdict().0, "pass");

    let config = court.project.read("assize.toml");
    court.configure("[policy]\nallowed_models = [\"another\"]\n");
    assert_in_order(&verdict().1, &[">Incomplete</h2>", "policy does not allow"]);
    court.project.write("assize.toml", config);

    court.edit(MENDED, "nobody has to watch anything");
    let (outcome, html) = verdict();
    assert_eq!(outcome, "incomplete");
    assert_in_order(
        &html,
        &["This text has not been debated", "consensus after 2 rounds", "The amendment", "<ins>nobody"],
    );
    assert!(!html.contains(">Accept<"));
}

#[test]
fn a_record_that_was_tampered_with_shows_no_review() {
    let court = Court::new(|_| None);
    court.review(&[], 0);
    fs::remove_dir_all(court.project.path(".assize")).unwrap();
    let mut record: Value = serde_json::from_str(&court.project.read(RECORD)).unwrap();
    record["payloadType"] = json!("text/plain");
    court.project.write(RECORD, record.to_string());
    let (outcome, html) = report(&court.project, ADR);
    assert_eq!(outcome, "incomplete");
    assert!(!html.contains("The view of"));
}

#[test]
fn no_ballot_of_an_open_round_is_shown() {
    let project = drafted();
    project.assize(&["review", ADR, "--delegate"]);
    for round in 1..=2 {
        let (ticket, _) = tickets(&project).into_iter().find(|(_, seat)| seat == "critic").unwrap();
        let taken = take(&project, &ticket, &ticket);
        let mut ballot = critic_blocks(&taken.turn).unwrap_or_else(|| taken.turn.agreeable());
        ballot["reason"] = json!(format!("Early word {round}"));
        assert_eq!(taken.submit(&project, ballot).code, 0);

        let (outcome, html) = report(&project, ADR);
        assert_eq!(outcome, "incomplete");
        assert!(html.contains(&format!("Round {round} is still open")));
        assert!(!html.contains(&format!("Early word {round}")) && !html.contains(&ticket));
        assert_eq!(html.contains("Nobody watches the job"), round == 2);
        assert_eq!(html.contains("Early word 1"), round == 2);
        // The other ballots, the ruling and the revision.
        (0..3).for_each(|_| _ = answer_all(&project, &|_| None));
    }
    assert!(report(&project, ADR).1.contains("Early word 2"));
}

#[test]
fn a_credential_stays_out_of_the_report() {
    let project = drafted();
    project.write(ADR, FLAWED);
    let (outcome, html) = report(&project, ADR);
    assert_eq!(outcome, "fail");
    assert!(html.contains("[masked]") && !html.contains("not-Real-7305"));
}

#[test]
fn only_a_report_is_overwritten() {
    let project = drafted();
    for out in [ADR, "docs"] {
        let run = project.assize(&["report", ADR, "--out", out]);
        assert!(run.code == 1 && run.stderr.contains("is not a report"), "{run:?}");
    }
    assert_eq!(project.read(ADR), SOUND);
}

/// Has Chromium open `report.html` in the four default contexts, and gives the document that it built.
pub fn assert_passes_the_page_checks(project: &Project) -> String {
    let run = project.assize(&["review-pack", "create", "report.html", "--out", "of-report", "--json"]);
    assert_eq!(run.code, 0, "{run:#?}");
    let manifest: Value = serde_json::from_str(&project.read("of-report/manifest.json")).unwrap();
    assert_eq!(manifest["contexts"].as_array().unwrap().len(), 4);
    let gates = manifest["gates"].as_array().unwrap();
    let faults: Vec<_> = gates.iter().filter(|gate| gate["outcome"] != "passed").collect();
    assert!(gates.len() > 30 && faults.is_empty(), "{faults:#?}");
    // A style sheet that the security policy refused would leave the two themes' pages plain.
    let tile = |context: &str| project.path(&format!("of-report/contexts/{context}-default/tiles/T001.png"));
    let mut reader =
        png::Decoder::new(std::io::BufReader::new(fs::File::open(tile("desktop-dark")).unwrap()))
            .read_info()
            .unwrap();
    assert_eq!(reader.next_row().unwrap().unwrap().data()[..3], [0x15, 0x17, 0x1b]);
    let dom = fs::File::open(project.path("of-report/contexts/desktop-light-default/dom.html.gz")).unwrap();
    std::io::read_to_string(flate2::read::GzDecoder::new(dom)).unwrap()
}

#[test]
fn a_real_debates_report_passes_the_page_checks() {
    let project = cloned();
    report(&project, "9");
    assert_passes_the_page_checks(&project);
}

#[test]
fn outside_text_stays_text_and_breaks_no_layout() {
    let court = contentious(MARKUP);
    let long = "w".repeat(300);
    court.edit("Record each reminder", "Record `</title><script>` each reminder");
    court.edit(
        "### Confirmation",
        &format!(
            "{MARKUP}\n\n[a](javascript:x()) [b](https://example.org/\"onclick=\"x) ![c](c.png) \u{202e}{long}\n\n\
             | One | Two |\n|---|---|\n| {long} | <iframe> |\n\n<style>* {{ display: none }}</style>\n\n### Confirmation"
        ),
    );
    court.review(&[], 2);
    let (_, html) = report(&court.project, ADR);
    assert!(html.contains("default-src 'none'") && !html.contains('\u{202e}'));
    let dom = assert_passes_the_page_checks(&court.project);
    assert!(dom.matches("&lt;script&gt;document.title").count() > 10);
    for markup in ["<script", "<img", "<iframe", "<style>*", "href=\"j", "href=\"h", " onclick=\"x"] {
        assert!(!dom.contains(markup), "{markup}");
    }
}
