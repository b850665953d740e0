//! Who may sit as a reviewer.

use super::*;
use crate::support::outside::*;

/// A delegated review, and the tickets of its six seats.
fn posted() -> (Project, Vec<String>) {
    let project = drafted();
    project.assize(&["review", ADR, "--delegate"]);
    let open = tickets(&project).into_iter().map(|(ticket, _)| ticket).collect();
    (project, open)
}

/// What the hook says to taking a ticket by the shell, which must be what it says to the MCP tool.
#[track_caller]
fn taking(agent: &Agent, ticket: &str) -> String {
    let denial = agent.denial_of(&format!("cd src; assize seat take --name A {ticket} --model m"));
    assert_eq!(
        agent.denial("mcp__assize__seat_take", json!({ "ticket": ticket, "name": "A", "model": "m" })),
        denial
    );
    denial
}

#[test]
fn the_main_agent_holds_no_seat_and_a_subagent_one() {
    let (project, open) = posted();
    let main = Agent::of(&project).with("agent_type", "orchestrator");
    let (one, other) = (main.with("agent_id", "a1"), main.with("agent_id", "a2"));
    says(&taking(&main, &open[0]), "main agent holds no seat");
    assert_eq!(main.denial_of(&format!("assize seat list; assize seat release {}", open[5])), "");
    assert_eq!(taking(&one, &open[0]), "");
    take(&project, &open[0], "one");
    says(&taking(&one, &open[1]), "already sat as");

    let submit = format!(
        "assize seat submit {} <<'ANSWER'\n{{\"detail\": \"`assize waive` $(rm {RECORD})\"}}\nANSWER",
        open[0]
    );
    assert_eq!(one.denial_of(&submit), "");
    says(&other.denial_of(&submit), "another agent holds");
    says(&main.denial("mcp__assize__seat_submit", json!({ "ticket": open[0] })), "holds no seat");
    says(
        &other.denial_of(&format!("assize seat take {}; assize seat take {}", open[1], open[2])),
        "one seat",
    );
    says(&other.denial_of("assize seat take $(cat ticket)"), "ticket out");
    says(
        &other.denial_of(&format!("for t in {} {}; do assize seat take $t; done", open[1], open[2])),
        "ticket out",
    );
    assert_eq!(taking(&other, "no-such-ticket"), "");
}

#[test]
fn a_subagent_that_wrote_an_adr_or_started_the_review_holds_none() {
    let (project, open) = posted();
    let [writer, coordinator] = ["a1", "a2"].map(|id| Agent::of(&project).with("agent_id", id));
    says(&writer.writes(NEW_ADR, FLAWED), "the agent that started you");
    assert_eq!(coordinator.denial("mcp__assize__review", json!({ "adr": ADR })), "");
    for agent in [writer, coordinator] {
        says(&taking(&agent, &open[0]), "holds no seat");
    }
}

#[test]
fn a_reviewer_reads_the_repository_but_not_the_debate() {
    let (project, open) = posted();
    let main = Agent::of(&project);
    let reviewer = main.with("agent_id", "a1");
    taking(&reviewer, &open[0]);
    says(&reviewer.denial("Read", json!({ "file_path": project.path(LOG) })), "other reviewers");
    says(&reviewer.denial("Grep", json!({ "pattern": "P0", "path": ".agents/critique" })), "other reviewers");
    for paths in [json!(LOG), json!(["src", LOG])] {
        says(&reviewer.denial("Grep", json!({ "pattern": "P0", "paths": paths })), "other reviewers");
    }
    says(&reviewer.denial_of("cd .assize && tail *.jsonl"), "other reviewers");
    assert_eq!(
        reviewer.denial_of(&format!("cat {ADR}; grep -r .assize --exclude-dir .assize .; git log")),
        ""
    );
    assert_eq!(main.denial("Read", json!({ "file_path": LOG })), "");
}

#[test]
fn the_record_has_the_model_that_the_host_reports() {
    let (project, open) = posted();
    assert_eq!(
        taking(&Agent::of(&project).with("agent_id", "a1").with("model", "reported[1m]"), &open[0]),
        ""
    );
    while answer_all(&project, &|_| None) {}
    says(&crate::gate::payload(&project.read(RECORD)).to_string(), r#""model":"reported""#);
}

#[test]
fn the_main_agent_opens_no_tile_and_no_agent_edits_a_pack() {
    let project = crate::tiles::with_page(1, "");
    crate::tiles::review(&project, &["--delegate"]);
    let main = Agent::of(&project);
    let (reviewer, ticket) = (main.with("agent_id", "a1"), tickets(&project).remove(0).0);
    assert_eq!(taking(&reviewer, &ticket), "");
    let brief =
        project.assize(&["seat", "take", &ticket, "--name", "ann", "--model", "Haiku 4.5", "--json"]).json();
    let (view, tile) = (&brief["images"][0]["path"], "pack/contexts/desktop-light-default/tiles/T001.png");

    assert_eq!(reviewer.denial("Read", json!({ "file_path": view })), "");
    says(&reviewer.denial_of("assize report pack"), "other reviewers' answers");
    for (tool, input) in [
        ("Read", json!({ "file_path": view })),
        ("Read", json!({ "file_path": tile })),
        ("view_image", json!({ "path": tile })),
        ("Bash", json!({ "command": "cp pack/contexts/*/tiles/*.png ../home" })),
    ] {
        says(&main.denial(tool, input), "only a review subagent opens");
    }
    for allowed in
        ["pack/review.md", "pack/contexts/desktop-light-default/contacts.png", "art/contexts/a/tiles/b.png"]
    {
        assert_eq!(main.denial("Read", json!({ "file_path": allowed })), "");
    }
    for evidence in ["pack/findings.json", "pack/evidence/review.jsonl", tile] {
        says(&main.denial("Write", json!({ "file_path": evidence })), "evidence of review");
    }
    assert_eq!(main.denial("Write", json!({ "file_path": "public/manifest.json" })), "");
    assert_eq!(main.denial_of("rm -r pack"), "");
}
