//! The gate holds a text to the rules of the trusted configuration.

use super::*;

const PASTED: &str = "\nThe relay is at smtp://library:not-Real-7305-example@relay.library.example.\n";

/// Reviews the draft with these settings for the rules, and then takes them out again.
fn review_under(court: &Court, rules: &str) {
    let trusted = court.project.read("assize.toml");
    court.configure(&format!("[rules]\n{rules}\n"));
    court.review(&[], 0);
    court.project.write("assize.toml", trusted);
}

#[test]
fn a_rule_turned_off_or_lowered_for_the_review_lets_nothing_through() {
    for (rules, addition) in [
        ("pasted-credential = \"off\"", PASTED),
        ("pasted-credential = \"P2\"", PASTED),
        ("dead-link = \"off\"", "\nSee [the runbook](../../src/runbook.md).\n"),
    ] {
        let court = on_branch(Court::new(move |turn| {
            let line = addition.replace("not-Real-7305-example", "[masked]");
            (turn.task == Task::Revision)
                .then(|| turn.revision("taken", &[(line.trim(), "Ask the developer.")]))
        }));
        let project = &court.project;
        project.write(ADR, format!("{SOUND}{addition}"));
        review_under(&court, rules);
        let run = project.assize(&["gate"]);
        let rule = rules.split(' ').next().unwrap();
        assert!(run.code == 2 && run.stdout.contains(rule) && !run.stdout.contains("not-Real"), "{run:?}");
        project.commit_all("Slip it in");
        assert_eq!(follow_next(project, &["--base", "main"], 2).1, 0);
        assert!(!project.read(ADR).contains(addition));
        project.commit_all("Mend it");
        gate(project, &["--base", "main"], 0);
    }
}

#[test]
fn a_team_without_a_model_is_held_to_its_committed_rules_too() {
    let project = drafted();
    let policy = "[policy]\nmin_assurance = \"checks\"\n";
    project.write("assize.toml", policy);
    project.git(&["add", "assize.toml"]);
    project.git(&["commit", "-m", "Configure"]);
    project.write(ADR, format!("{SOUND}{PASTED}"));
    project.write("assize.toml", format!("{policy}[rules]\npasted-credential = \"off\"\n"));
    assert_eq!(project.assize(&["review", ADR]).code, 0);
    assert_eq!(staged(&project, 2)[0]["next"], format!("assize review {ADR} --base HEAD"));
    project.git(&["commit", "-m", "Turn the rule off", "assize.toml"]);
    staged(&project, 0);
    project.write("assize.toml", policy);
    project.commit_all("Turn it on again");
    assert_eq!(gate(&project, &["--all"], 2)[1]["state"], "blocked");
}

#[test]
fn a_rule_turned_off_for_a_while_on_the_branch_is_held_to_the_base() {
    let court = on_branch(Court::new(|_| None));
    let trusted = court.project.read("assize.toml");
    court.configure("[rules]\ndead-link = \"off\"\n");
    court.project.commit_all("Loosen");
    court.project.write(ADR, format!("{SOUND}\nSee [the runbook](../../src/runbook.md).\n"));
    court.review(&[], 0);
    court.project.write("assize.toml", trusted);
    court.project.commit_all("Tighten");
    assert!(gate(&court.project, &["--base", "main"], 2)[0]["reason"].to_string().contains("dead-link"));
}

#[test]
fn an_overruled_finding_a_file_gone_since_and_a_stricter_rule_for_history_block_nothing() {
    let court = on_branch(Court::new(|turn| match turn.task {
        Task::Revision => Some(turn.revision("rejected", &[])),
        Task::Ruling => Some(turn.rulings("rejected", "P2")),
        _ => None,
    }));
    let project = &court.project;
    project.write(ADR, format!("{}{PASTED}", SOUND.replace("date: 2026-09-21\n", "")));
    court.review(&[], 0);
    remove(project, "src/reminders.py");
    waive(project, SETTLED_ADR);
    staged(project, 0);
    court.configure("[rules]\nmissing-date = \"P1\"\n");
    project.commit_all("Accept, and ask for dates from now on");
    gate(project, &["--base", "main"], 0);
    gate(project, &["--all"], 0);
    let calls = court.turns().len();
    court.review(&[], 0);
    assert_eq!(court.turns().len(), calls);
}
