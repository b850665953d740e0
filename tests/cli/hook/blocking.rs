//! What waits for the review, and when the agent may stop all the same.

use super::*;
use crate::support::{Reply, outside};

#[test]
fn hand_over_commit_and_stop_wait_for_the_review_and_other_work_does_not() {
    let project = settled();
    project.git(&["config", "alias.ci", "commit -v"]);
    let agent = Agent::of(&project);
    agent.writes(ADR, SOUND);
    let steps = || {
        [
            agent.hand_over("planner"),
            agent.hand_over("team:Task_Generator"),
            agent.denial("Skill", json!({ "skill": "planner" })),
            agent.with("agent_id", "helper").denial_of("cd src && A=1 git -C .. commit -m x"),
            agent.denial_of("git ci"),
            agent.hold(),
        ]
    };
    steps().iter().for_each(|refusal| says(refusal, ADR));
    for command in ["git add -A", "git stash list", "cargo test", "assize review 103 --delegate"] {
        assert_eq!(agent.denial_of(command), "");
    }
    assert_eq!(agent.hand_over("adr-reviewer"), "");
    assert_eq!(agent.denial("Edit", json!({ "file_path": ADR })), "");

    outside::debate(&project, |_| None);
    steps().iter().for_each(|refusal| assert_eq!(refusal, ""));
    project.write(ADR, FLAWED);
    assert_eq!(agent.hold(), "", "a person has changed it since");
    says(&agent.writes(ADR, &format!("{SOUND}\nOne more thing.\n")), "changed since its review");
}

#[test]
fn the_hand_over_names_are_configurable() {
    let project = settled();
    project.write("assize.toml", "[hooks]\nhand_over = ['builder']\n");
    let agent = Agent::of(&project);
    agent.writes(ADR, SOUND);
    says(&agent.hand_over("builder"), "hand-over to builder");
    assert_eq!(agent.hand_over("planner"), "");
}

#[test]
fn one_command_cannot_both_write_an_adr_and_commit() {
    let project = settled();
    let agent = Agent::of(&project);
    says(&agent.denial_of(&format!("echo more >> {SETTLED_ADR} && git commit -am x")), SETTLED_ADR);
    assert_eq!(agent.denial_of("echo more >> docs/adr/README.md && git commit -am x"), "");
}

#[test]
fn stops_without_progress_end_the_turn_and_tell_the_user() {
    let project = settled();
    let agent = Agent::of(&project);
    agent.writes(ADR, SOUND);
    assert_eq!([(); 3].map(|()| agent.hold().is_empty()), [false, false, true]);
    says(&words(&agent.event("Stop", json!({}))["systemMessage"]), ADR);
    says(&agent.denial_of("git commit"), ADR);

    project.assize(&["review", ADR, "--delegate"]);
    let waiting = json!({ "background_tasks": [{ "type": "subagent", "status": "running" }] });
    assert_eq!(agent.event("Stop", waiting), Value::Null);
    says(&agent.hold(), "`assize seat list`");

    agent.writes(ADR, FLAWED);
    let reviewing = json!({ "background_tasks": [{ "type": "shell", "command": "assize review 103" }] });
    assert_eq!(agent.event("Stop", reviewing), Value::Null);
    says(&agent.hold(), "changed since its review");
}

#[test]
fn a_review_that_needs_a_person_lets_the_agent_stop_but_not_go_on() {
    let asks = Court::new(|turn| {
        critic_blocks(turn).or((turn.task == Task::Revision).then(|| turn.revision("question", &[])))
    });
    let refuses = Court::on("openai-chat", |turn| turn.is(Task::Review, "critic").then_some(Reply::Refusal));
    for court in [asks, refuses] {
        std::fs::remove_file(court.project.path(ADR)).unwrap();
        let agent = Agent::of(&court.project);
        agent.writes(ADR, SOUND);
        court.run(&[]);
        let calls = court.turns().len();
        let reply = agent.event("Stop", json!({}));
        assert_eq!(reply["decision"], Value::Null);
        says(&words(&reply["systemMessage"]), "needs you");
        says(&agent.hand_over("planner"), "This needs the user");
        says(&agent.denial_of("git commit"), ADR);
        assert_eq!(court.turns().len(), calls, "a hook asks no model");
    }
}

#[test]
fn a_gate_that_cannot_run_blocks_the_next_step_but_not_the_turn() {
    let project = settled();
    let agent = Agent::of(&project);
    agent.writes(ADR, SOUND);
    project.write("assize.toml", "[hooks]\nhand_ovre = []\n");
    says(&agent.hand_over("planner"), "hand_ovre");
    assert_eq!(agent.hold(), "");
}

#[test]
fn a_package_manager_hides_no_commit_and_a_narrowed_find_is_no_edit_of_evidence() {
    let project = settled();
    let agent = Agent::of(&project);
    project.write(".agents/critique/ADR-0103-debate-log.md", "A log.");
    agent.writes(ADR, SOUND);
    for command in ["uv run git commit -m x", "pnpm exec -- git commit -m x", "git merge --continue"] {
        says(&agent.denial_of(command), "must wait");
    }
    for tests in ["-maxdepth 1", "-not -path './.agents/*'"] {
        assert_eq!(agent.denial_of(&format!("find . {tests} -name '*.md' -exec sed -i s/a/b/ {{}} +")), "");
    }
}

#[test]
fn a_change_to_the_site_holds_the_commit_and_the_turn_until_it_is_reviewed() {
    use crate::site::{RECORD, page, review, site};
    let project = site("[policy]\nmin_assurance = \"checks\"\n");
    let agent = Agent::of(&project);
    assert_eq!(agent.writes("notes.txt", "No source"), "");
    says(&agent.writes("public/style.css", "p { margin: 0 }"), "you changed the site");
    says(&agent.denial_of("git commit -am x"), "assize review --pages --base main");
    says(&agent.denial("Write", json!({ "file_path": project.path(RECORD) })), "evidence");
    assert_eq!(review(&project, &["--base", "main"]).code, 0);
    assert_eq!((agent.denial_of("git commit -am x"), agent.hold()), Default::default());

    agent.runs(|| {
        project.write("public/about.html", page("Slipped in"));
        project.commit_all("By a script");
    });
    says(&agent.hold(), "the pages that you changed");
}
