//! Policy, and that a change cannot loosen its own.

use super::*;

const STRANGER: &str = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOpKbGPinFIKvvVQexMuxfmVR3auvr57kkIe6mkURtIs ci";

/// Commits a policy, and nothing else.
fn decree(project: &Project, policy: &str) {
    let config = std::fs::read_to_string(project.path("assize.toml")).unwrap_or_default();
    project.write("assize.toml", format!("{}[policy]\n{policy}\n", config.split("[policy]").next().unwrap()));
    project.git(&["add", "assize.toml"]);
    project.git(&["commit", "-m", "Set the policy", "assize.toml"]);
}

#[test]
fn with_keys_listed_only_those_count() {
    let project = reviewed().project;
    decree(&project, &format!("trusted_keys = [\"{STRANGER}\"]"));
    assert!(gate(&project, &[], 2)[0]["reason"].as_str().unwrap().contains("does not trust"));
    decree(&project, &format!("trusted_keys = [\"{STRANGER}\", \"{}\"]", key_of(&project)));
    let run = project.assize(&["gate"]);
    assert!(run.code == 0 && !run.stdout.contains("Anyone's signature"), "{run:?}");
}

#[test]
fn only_allowed_models_count() {
    let project = reviewed().project;
    decree(&project, "allowed_models = [\"anthropic/*\"]");
    assert!(gate(&project, &[], 2)[0]["reason"].as_str().unwrap().contains("scripted-20260101"));
    assert_eq!(project.assize(&["review", ADR]).code, 4);
    decree(&project, "allowed_models = [\"test/scripted\"]");
    gate(&project, &[], 0);
}

#[test]
fn the_minimum_assurance_can_be_raised_or_lowered() {
    let project = drafted();
    project.assize(&["review", ADR]);
    decree(&project, "min_assurance = \"checks\"");
    gate(&project, &[], 0);
    crate::support::outside::debate(&project, |_| None);
    decree(&project, "min_assurance = \"direct\"");
    assert_eq!(gate(&project, &[], 4)[0]["state"], "unreviewed");
}

#[test]
fn a_change_cannot_loosen_its_own_gate() {
    let project = drafted();
    project.write("assize.toml", "[adr]\nfolders = [\"notes\"]\n");
    project.write("notes/0001-tea.md", SETTLED);
    waive(&project, ADR);
    project.commit_all("Watch the notes");
    project.git(&["checkout", "-b", "topic"]);
    project.write("assize.toml", "[policy]\nmin_assurance = \"checks\"\nlocal_drafts = true\n");
    project.write(ADR, SOUND.replace("six hours", "a day"));
    project.write("notes/0001-tea.md", SETTLED.replace("Saturday", "Sunday"));
    assert_eq!(project.assize(&["review", ADR]).code, 0);
    let is_stopped =
        |records: Value| records.as_array().unwrap().iter().filter(|it| it["next"].is_string()).count() == 2;
    assert!(is_stopped(staged(&project, 4)));
    project.commit_all("Loosen it");
    assert!(is_stopped(gate(&project, &["--base", "main"], 4)));
}

#[test]
fn policy_comes_from_the_tip_of_the_base_however_old_the_branch() {
    let project = drafted();
    project.git(&["checkout", "-b", "topic"]);
    waive(&project, ADR);
    project.commit_all("Add a waived ADR");
    project.git(&["checkout", "main"]);
    decree(&project, "waiver_keys = []");
    project.git(&["checkout", "topic"]);
    assert!(
        gate(&project, &["--base", "main"], 2)[0]["reason"].as_str().unwrap().contains("forbids waivers")
    );
}

#[test]
fn waive_refuses_what_the_gate_would() {
    let project = drafted();
    decree(&project, &format!("waiver_keys = [\"{STRANGER}\"]"));
    let run = project.assize(&["waive", ADR, "--by", "Someone", "--why", "Hurry"]);
    assert!(run.code == 1 && run.stderr.contains("does not let the key"), "{run:?}");
}

#[test]
fn drafts_can_pass_locally_and_never_in_ci() {
    let project = drafted();
    decree(&project, "local_drafts = true");
    project.git(&["checkout", "-b", "topic"]);
    staged(&project, 0);
    project.commit_all("Propose");
    gate(&project, &["--base", "main"], 4);
    project.write(SETTLED_ADR, SETTLED.replace("Accepted", "Proposed"));
    staged(&project, 4);
}

#[test]
fn a_review_against_a_base_takes_its_models_from_there() {
    let court = Court::new(critic_blocks);
    decree(&court.project, "");
    let lenient = Court::new(|_| None);
    court.project.write("assize.toml", lenient.project.read("assize.toml"));
    court.review(&["--base", "main", "--max-rounds", "1"], 2);
    assert!(lenient.turns().is_empty());
}

#[test]
fn a_review_in_ci_goes_on_from_its_own_record_and_takes_only_replies_from_an_untrusted_one() {
    let court = Court::new(|turn| match turn.task {
        Task::Revision if !turn.prompt.contains("janitor") => Some(turn.revision("question", &[])),
        _ => critic_blocks(turn),
    });
    let project = &court.project;
    court.review(&[], 2);
    decree(project, &format!("trusted_keys = [\"{}\"]", key_of(project)));
    project.commit_all("Record the review");
    let key_file = "../home/.config/assize/signing-key";
    let ci_key = project.read(key_file);
    remove(project, key_file);
    let in_ci = || {
        remove(project, ".assize");
        let mut command = project.assize_command(&["review", ADR, "--json"]);
        crate::support::Run::from(command.env("ASSIZE_SIGNING_KEY", &ci_key).output().unwrap()).json()
    };

    project.write(RECORD, reviewed().project.read(RECORD));
    assert_eq!(in_ci()["findings"][0]["state"], "open");

    assert_eq!(project.assize(&["reply", ADR, "F1", "The janitor does."]).code, 0);
    assert_eq!((&in_ci()["outcome"], court.asked(Task::Review).len()), (&"pass".into(), 6));
    gate(project, &[], 0);
}
