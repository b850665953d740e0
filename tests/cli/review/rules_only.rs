//! A review with no model, and how a review finds its ADR and names its files.

use serde_json::json;

use crate::support::Project;
use crate::support::panel::*;

#[test]
fn a_serious_finding_fails_and_is_filed_under_its_seat() {
    let project = drafted();
    project.write(ADR, FLAWED);
    let run = project.assize(&["review", "103"]);
    assert_eq!(run.code, 2);
    assert!(run.stdout.contains("P0[F1]") && run.stdout.contains("--model PROVIDER/NAME"), "{}", run.stdout);
    let log = project.read(LOG);
    assert!(log.lines().any(|it| it.contains("| P0 |") && it.contains("rule pasted-credential")), "{log}");
    assert_eq!(project.assize(&["review", "103", "--json"]).json()["findings"][0]["seats"][0], "security");
    assert_eq!(project.assize(&["review", "103", "--exit-zero"]).code, 0);
}

#[test]
fn a_clean_adr_is_incomplete_whatever_keys_happen_to_be_set() {
    let project = drafted();
    let mut command = project.assize_command(&["review", ADR, "--json"]);
    let run = crate::support::Run::from(command.env("ANTHROPIC_API_KEY", "unused").output().unwrap());
    let result = run.json();
    assert_eq!((run.code, &result["assurance"], &result["failures"]), (4, &json!("checks"), &json!([])));
}

#[test]
fn a_team_without_a_model_may_settle_for_the_rules() {
    let project = drafted();
    project.write("assize.toml", "[policy]\nmin_assurance = \"checks\"\n");
    assert_eq!(project.assize(&["review", ADR]).code, 0);
    assert_eq!(project.read(ADR), SOUND);
    project.write(ADR, FLAWED);
    assert_eq!(project.assize(&["review", ADR]).code, 2);
}

#[test]
fn repeated_numbers_and_unnumbered_records_get_logs_of_their_own() {
    let project = drafted();
    let log_of = |path: &str| {
        project.assize(&["review", path, "--json"]).json()["debate_log"].as_str().unwrap().to_owned()
    };
    assert_eq!(log_of(ADR), LOG);
    let others = ["docs/adr/0103-another.md", "docs/adr/reminders.md", "docs/adr/old/reminders.md"];
    others.iter().for_each(|path| project.write(path, SOUND));
    let logs: std::collections::BTreeSet<_> = others.into_iter().chain([ADR]).map(log_of).collect();
    assert!(logs.len() == 4 && logs.contains(LOG), "{logs:?}");

    let run = project.assize(&["review", "103"]);
    assert!(run.code == 1 && run.stderr.contains("0103-another.md"), "{run:?}");
}

#[test]
fn it_works_from_a_subfolder_without_git_and_into_another_log_folder() {
    let project = Project::without_git();
    project.write("assize.toml", "[review]\nlog_folder = \"docs/reviews/\"\n");
    project.write("docs/adr/ADR-7 it's new.md", "# Use tea\n\nStatus: proposed\n");
    let mut command = project.assize_command(&["review", "ADR-7 it's new.md", "--json"]);
    let result =
        crate::support::Run::from(command.current_dir(project.path("docs/adr")).output().unwrap()).json();
    assert_eq!(result["debate_log"], "docs/reviews/ADR-007-debate-log.md");
    assert!(result["next"][1].as_str().unwrap().contains(r"'docs/adr/ADR-7 it'\''s new.md'"));
}

#[test]
fn a_key_pasted_into_the_configuration_is_not_echoed() {
    let project = drafted();
    let key = format!("sk-ant-api03-{}", "Zq8xT2mW".repeat(6));
    project.write("assize.toml", format!("[providers.anthropic]\napi_key = \"{key}\"\n"));
    let run = project.assize(&["review", ADR]);
    assert!(run.stderr.contains("unknown field `api_key`") && !run.stderr.contains(&key), "{run:?}");
}

#[test]
fn mistakes_exit_1_and_name_the_cause() {
    let project = drafted();
    project.write("docs/adr/0104-empty.md", "\n");
    for (args, cause) in [
        (&["review"][..], "TARGET"),
        (&["review", "999"], "no ADR has the number 999"),
        (&["review", "absent.md"], "cannot open absent.md"),
        (&["review", "docs/adr"], "or one ADR"),
        (&["review", "docs/adr/0104-empty.md"], "is empty"),
        (&["review", ADR, "--excuse", "security"], "give a reason"),
        (&["review", ADR, "--excuse", "janitor=busy"], "the seats are"),
    ] {
        let run = project.assize(args);
        assert!(run.code == 1 && run.stderr.contains(cause), "{args:?}: {run:?}");
    }
    for (config, cause) in [
        ("[review]\nrounds = 3", "unknown field"),
        ("[review]\nlog_folder = \"../x\"", "inside the repository"),
    ] {
        project.write("assize.toml", config);
        assert!(project.assize(&["review", ADR]).stderr.contains(cause));
    }
}
