//! Starting an ADR, asking where things stand, and reading its history later.

use serde_json::{Value, json};

use crate::support::outside::answer_all;
use crate::support::panel::{ADR, Court, LOG, PASSAGE, SETTLED_ADR, SOUND, Task, critic_blocks, drafted};
use crate::support::{Project, Reply};

#[track_caller]
fn new(project: &Project, args: &[&str]) -> String {
    let run = project.assize(&[&["new", "--json"], args].concat());
    assert_eq!(run.code, 0, "{run:?}");
    run.json()["path"].as_str().unwrap().to_owned()
}

fn row(project: &Project, path: &str) -> Value {
    let status = project.assize(&["status", "--json"]).json();
    status["records"].as_array().unwrap().iter().find(|it| it["path"] == path).unwrap().clone()
}

fn report(project: &Project, path: &str) -> String {
    let run = project.assize(&["report", path, "--json"]);
    std::fs::read_to_string(run.json()["file"].as_str().unwrap()).unwrap()
}

#[test]
fn a_new_adr_has_its_neighbours_shape_and_lacks_only_its_words() {
    let shapes = [
        (
            "adr/0007-a.md",
            "# 7. Old\n\nDate: 2020-01-02\n\n## Status\n\nAccepted (by the board)\n\n## Background\n\nOld words.\n",
            "# 8. Use a queue\n",
        ),
        (
            "adr/ARCH-007-a.md",
            "---\nid: ARCH-007\ntitle: Old\nstatus: accepted\n---\n\n## Context\n\nOld words.\n",
            "id: ARCH-008\ntitle: \"Use a queue\"\nstatus: proposed\n",
        ),
        (
            "adr/0007-a.rst",
            "7. Old\n######\n\nStatus\n******\n\n**Accepted**\n\nContext\n*******\n\nOld words.\n",
            "8. Use a queue\n##############\n",
        ),
        (
            "adr/ADR007-a.adoc",
            "= ADR007: Old\n:status: accepted\n\n* Deciders: Old hands\n\n== Context\n\nOld words.\n",
            "= ADR008: Use a queue\n",
        ),
    ];
    for (path, text, expected) in shapes {
        let project = Project::new();
        project.write(path, text);
        let written = new(&project, &["Use a queue"]);
        assert_eq!(written, path.replace("7-a", "8-use-a-queue"));
        let text = project.read(&written);
        assert!(text.contains(expected) && !text.contains("Old") && !text.contains("board"), "{text}");
        let listed = project.assize(&["list", &written, "--json"]).json()["records"][0].clone();
        assert_eq!(
            (&listed["title"], &listed["status"]),
            (&json!("Use a queue"), &json!("proposed")),
            "{text}"
        );
        let findings = project.assize(&["check", &written, "--json"]).json()["findings"].clone();
        let rules: Vec<_> = findings
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["priority"] != "P2")
            .map(|it| it["rule"].as_str().unwrap())
            .collect();
        assert!(rules.contains(&"placeholder") && !rules.contains(&"missing-section"), "{findings:#}");
    }
    assert_eq!(new(&Project::new(), &["First"]), "docs/adr/0001-first.md");
}

#[test]
fn a_prefix_is_kept_and_names_its_adr() {
    let project = Project::new();
    for name in ["ARCH-001-layers", "ARCH-002-queues", "GEN-001-docs"] {
        project.write(&format!("adrs/{name}.md"), "# Title\n\nStatus: accepted\n\n## Decision\n\nSo.\n");
    }
    assert!(project.assize(&["list"]).stdout.contains(" GEN-001  accepted"));
    assert_eq!(
        project.assize(&["review", "gen-1", "--json"]).json()["debate_log"],
        ".agents/critique/GEN-001-debate-log.md"
    );
    assert!(project.assize(&["review", "1"]).stderr.contains("2 ADRs have the number 1"));
    assert_eq!(new(&project, &["Caches"]), "adrs/ARCH-003-caches.md");
    assert_eq!(new(&project, &["Tests", "--like", "GEN-001"]), "adrs/GEN-002-tests.md");
}

#[test]
fn a_predecessor_is_marked_when_its_successor_passes_and_its_report_tells_its_history() {
    let court = Court::new(|_| None);
    let project = &court.project;
    court.review(&[], 0);
    project.commit_all("Decide");
    assert!(!report(project, ADR).contains("Commit the ADR"));

    let path = new(project, &["Record reminders anew", "--supersedes", "103"]);
    let link = project
        .read(&path)
        .lines()
        .find(|line| line.starts_with("Supersedes [ADR-0103]("))
        .unwrap()
        .to_owned();
    project.write(&path, SOUND.replacen("103", "104", 1).replacen("\n## ", &format!("\n{link}\n\n## "), 1));
    project.assize(&["review", &path, "--quick"]);
    assert!(!project.read(ADR).to_lowercase().contains("superseded"));
    assert_eq!(project.assize(&["review", &path, "--json"]).json()["superseded"], json!([ADR]));
    assert!(project.read(ADR).to_lowercase().contains("superseded by adr-0104"));
    assert_eq!(project.assize(&["gate"]).code, 0);

    project.commit_all("Decide anew");
    std::fs::remove_dir_all(project.path(".assize")).unwrap();
    let html = report(project, ADR);
    assert!(
        html.contains("it was marked superseded")
            && html.contains("which reached consensus")
            && !html.contains("No reviewer has")
    );
    assert_eq!(
        (court.review(&[], 0)["cleared"]["state"].as_str(), project.git(&["status", "--short"]).trim()),
        (Some("reviewed"), "")
    );
    assert!(
        project.git(&["check-attr", "linguist-generated", crate::support::panel::RECORD]).contains(": set")
    );
}

#[test]
fn a_waiver_shows_in_the_log_and_the_report_with_who_and_why() {
    let court = Court::new(critic_blocks);
    court.review(&["--max-rounds", "1"], 2);
    court.project.assize(&["waive", ADR, "--by", "The owner", "--why", "It is a trial"]);
    assert!(court.project.read(LOG).contains("Waived by The owner: It is a trial"));
    let html = report(&court.project, ADR);
    assert!(
        html.contains(">Waived</h2>")
            && html.contains("by The owner: It is a trial")
            && html.contains("Nobody watches the job")
    );
}

#[test]
fn status_says_who_must_act_and_sums_all_debates() {
    let project = drafted();
    let of = |path| {
        let row = row(&project, path);
        (
            format!("{} {}", row["state"].as_str().unwrap(), row["who"].as_str().unwrap()),
            row["usage"]["calls"].as_u64().unwrap(),
        )
    };
    assert_eq!(
        [of(SETTLED_ADR), of(ADR)],
        [("history nobody".into(), 0), ("unreviewed coordinator".into(), 0)]
    );
    project.assize(&["review", ADR, "--delegate", "--max-rounds", "1"]);
    assert_eq!(of(ADR).0, "in-progress reviewers");
    while answer_all(&project, &critic_blocks) {}
    assert_eq!(of(ADR), ("blocked author".into(), 7));
    project.write(ADR, SOUND.replace(PASSAGE, "the developer watches a second job"));
    project.assize(&["review", ADR, "--delegate", "--restart"]);
    while answer_all(&project, &|_| None) {}
    assert_eq!(of(ADR), ("reviewed nobody".into(), 13));
    assert!(
        project.read(LOG).contains("debate 1, on the whole ADR: concluded without consensus after 1 round")
    );
    assert!(
        project
            .assize(&["status"])
            .stdout
            .ends_with("and 1 untouched that need no review. In all: 13 calls.\n")
    );
}

#[test]
fn a_reply_reaches_the_seat_though_the_reviser_keeps_asking() {
    let court = Court::new(|turn| {
        critic_blocks(turn).or_else(|| (turn.task == Task::Revision).then(|| turn.revision("question", &[])))
    });
    court.review(&[], 2);
    court.project.assize(&["reply", ADR, "F1", "The duty developer does."]);
    court.review(&[], 0);
    let [vote] = &court.asked(Task::Vote)[..] else { panic!("only the critic is asked again") };
    assert!(vote.seat == "critic" && vote.prompt.contains("The duty developer does."));
}

#[test]
fn after_a_model_fails_the_next_step_is_about_that_even_if_seats_were_posted() {
    let court = Court::on("openai-chat", |_| Some(Reply::Answer(json!({}))));
    court.project.assize(&["review", ADR, "--delegate"]);
    let next = court.review(&["--model", "test/any"], 4)["next"][0].to_string();
    assert!(next.contains("Fix what kept the reviewers from answering"), "{next}");
}
