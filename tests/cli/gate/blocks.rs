//! A block stays with its ADR, whatever becomes of the ADR's name or of the record.

use super::*;

const TITLE: &str = "Record each reminder in the database";
const RENAMED: &str = "docs/adr/0103-keep-a-table-of-notices.md";
const ONE_ROUND: [&str; 2] = ["--max-rounds", "1"];

fn blocked() -> Court {
    let court = on_branch(relents());
    court.review(&ONE_ROUND, 2);
    court
}

fn retitled(text: &str) -> String {
    text.replace(TITLE, "Keep a table of notices").replace("six hours", "6 hours")
}

fn move_to(project: &Project, path: &str) {
    project.write(path, retitled(&project.read(ADR)));
    remove(project, ADR);
}

#[track_caller]
fn review(project: &Project, path: &str, flags: &[&str], code: i32) -> Value {
    let run = project.assize(&[&["review", path, "--json"], flags].concat());
    assert_eq!(run.code, code, "{run:?}");
    run.json()
}

/// Puts `text` at `path` with a passing record from a repository that knows of no block.
fn bring_fresh_pass(project: &Project, path: &str, text: &str) {
    let elsewhere = Court::new(|_| None);
    remove(&elsewhere.project, ADR);
    elsewhere.project.write(path, text);
    let record = review(&elsewhere.project, path, &[], 0)["record"].as_str().unwrap().to_owned();
    [path, &record].into_iter().for_each(|file| project.write(file, elsewhere.project.read(file)));
}

#[test]
fn a_block_follows_its_adr_through_a_new_title_name_number_and_folder() {
    for (path, is_committed, deleted) in [
        (RENAMED, false, &[][..]),
        (RENAMED, true, &[".assize"]),
        ("docs/adr/0110-notices.md", false, &[".agents"]),
        ("docs/decisions/0001-notices.md", true, &[".agents", ".assize"]),
    ] {
        let court = blocked();
        let project = &court.project;
        if is_committed {
            project.commit_all("Propose");
        }
        deleted.iter().for_each(|folder| remove(project, folder));
        move_to(project, path);
        let result = review(project, path, &ONE_ROUND, 2);
        let p0 = &result["findings"][0];
        assert_eq!(
            (&p0["message"], &p0["state"]),
            (&"Nobody watches the job".into(), &"open".into()),
            "{path}"
        );
        assert_eq!(court.asked(Task::Review).len(), 6);
        assert_eq!(staged(project, 2)[0]["state"], "blocked");
    }
}

#[test]
fn a_new_adr_from_the_same_template_under_the_freed_number_starts_afresh() {
    let court = blocked();
    let project = &court.project;
    project.commit_all("Propose");
    remove(project, ADR);
    let (context, drivers) =
        (SOUND.find("Reminders go out").unwrap(), SOUND.find("## Decision Drivers").unwrap());
    let (decision, results) =
        (SOUND.find("because it survives").unwrap(), SOUND.find("### Consequences").unwrap());
    let other = [
        &SOUND[..context],
        "Members ask at the desk what they were told, and staff cannot look that up.\n\n",
        &SOUND[drivers..decision],
        "because the desk can then search past notices by member.\n\n",
        &SOUND[results..],
    ];
    project.write(RENAMED, retitled(&other.concat()));
    assert_eq!(review(project, RENAMED, &[], 0)["rounds"], 1);
    project.commit_all("Propose something else");
    gate(project, &["--base", "main"], 0);
}

#[test]
fn a_block_anywhere_on_the_branch_counts_until_it_is_answered() {
    for is_hidden_in_a_merge in [false, true] {
        let court = blocked();
        let project = &court.project;
        project.commit_all("Propose");
        remove(project, ".assize");
        if is_hidden_in_a_merge {
            project.git(&["checkout", "-b", "clean", "main"]);
            project.git(&["merge", "-s", "ours", "--no-ff", "-m", "Merge", "topic"]);
        } else {
            project.git(&["rm", "-r", ".agents", ADR]);
            project.commit_all("Tidy up");
        }
        bring_fresh_pass(project, RENAMED, &retitled(SOUND));
        assert_eq!(staged(project, 2)[0]["state"], "invalid");
        project.commit_all("Propose again");

        let (stopped, code) = follow_next(project, &["--base", "main"], 2);
        assert!(stopped["reason"].as_str().unwrap().contains("Nobody watches the job"), "{stopped}");
        assert!(code == 0 && project.read(RENAMED).contains(MENDED));
        project.commit_all("Mend it");
        gate(project, &["--base", "main"], 0);
    }
}

#[test]
fn a_branch_that_mended_its_block_passes_with_or_without_the_old_record() {
    let court = blocked();
    let project = &court.project;
    project.commit_all("Propose");
    project.git(&["checkout", "-b", "afresh"]);
    project.git(&["rm", "-r", ".agents", ADR]);
    bring_fresh_pass(project, RENAMED, &retitled(SOUND).replace(PASSAGE, MENDED));
    project.commit_all("Mend it and start again");
    gate(project, &["--base", "main"], 0);

    project.git(&["checkout", "topic"]);
    court.edit(PASSAGE, MENDED);
    move_to(project, RENAMED);
    assert_eq!(review(project, RENAMED, &[], 0)["rounds"], 2);
    project.commit_all("Mend it");
    gate(project, &["--base", "main"], 0);
}

#[test]
fn a_copy_that_passed_does_not_outlive_its_blocked_original() {
    let court = blocked();
    let copy = "docs/adr/0104-notices.md";
    court.project.write(copy, retitled(SOUND));
    review(&court.project, copy, &[], 0);
    remove(&court.project, ADR);
    assert_eq!(gate(&court.project, &[], 2)[0]["state"], "invalid");
}

#[test]
fn a_block_is_found_in_a_log_folder_that_is_no_longer_configured() {
    let court = on_branch(relents());
    let (project, config) = (&court.project, court.project.read("assize.toml"));
    court.configure("[review]\nlog_folder = \"minutes\"\n");
    court.review(&ONE_ROUND, 2);
    project.commit_all("Propose");
    project.git(&["rm", "-r", "minutes"]);
    project.write("assize.toml", config);
    bring_fresh_pass(project, ADR, SOUND);
    project.commit_all("Propose again");
    assert_eq!(gate(project, &["--base", "main"], 2)[0]["state"], "invalid");
}
