//! An ADR that was retired does not come back on its old evidence.

use super::history::with_successor;
use super::*;

#[test]
fn a_retired_adr_typed_back_to_accepted_takes_a_whole_new_debate() {
    for (status, scope) in
        [("superseded", &[][..]), ("deprecated", &["--base", "main"]), ("rejected", &["--all"])]
    {
        let court = reviewed();
        let project = &court.project;
        waive(project, SETTLED_ADR);
        project.commit_all("Accept");
        court.edit("status: accepted", &format!("status: {status}"));
        project.commit_all("Retire it");
        project.git(&["checkout", "-b", "topic"]);
        court.edit(&format!("status: {status}"), "status: accepted");
        assert!(staged(project, 4)[0]["reason"].as_str().unwrap().contains(&format!("marked {status}")));
        if !scope.is_empty() {
            project.commit_all("Bring it back");
        }
        assert_eq!(follow_next(project, scope, 4).1, 0);
        assert_eq!(court.asked(Task::Review).len(), 12);
        project.commit_all("Review it");
        gate(project, scope, 0);
        court.review(&[], 0);
        assert_eq!(court.asked(Task::Review).len(), 12);
    }
}

#[test]
fn a_plain_review_reopens_it_even_if_it_was_retired_on_the_branch_or_under_another_name() {
    for is_renamed in [false, true] {
        let court = reviewed();
        let project = &court.project;
        project.commit_all("Accept");
        project.git(&["checkout", "-b", "topic"]);
        let (accepted, path) = (project.read(ADR), if is_renamed { "docs/adr/0103-old.md" } else { ADR });
        remove(project, ADR);
        project.write(path, accepted.replace("status: accepted", "status: deprecated"));
        project.commit_all("Retire it");
        remove(project, path);
        project.write(ADR, accepted);
        project.commit_all("Bring it back");
        assert_eq!(gate(project, &["--base", "main"], 4)[0]["state"], "unreviewed");
        assert_eq!(court.review(&[], 0)["amendment"], false);
        assert_eq!(court.asked(Task::Review).len(), 12);
        project.commit_all("Review it");
        gate(project, &["--base", "main"], 0);
    }
}

#[test]
fn an_old_waiver_does_not_bring_it_back_and_a_new_one_does() {
    let project = drafted();
    waive(&project, SETTLED_ADR);
    project.commit_all("Waive");
    project.write(SETTLED_ADR, SETTLED.replace("Accepted", "Deprecated"));
    project.commit_all("Retire it");
    project.write(SETTLED_ADR, SETTLED);
    assert_eq!(staged(&project, 4)[0]["state"], "unreviewed");
    waive(&project, SETTLED_ADR);
    assert_eq!(staged(&project, 0)[0]["state"], "waived");
}

#[test]
fn while_its_successor_stands_the_gate_says_that_first() {
    let project = with_successor().project;
    project.commit_all("Supersede");
    project.write(SETTLED_ADR, SETTLED);
    assert!(follow_next(&project, &[], 2).0["reason"].as_str().unwrap().contains("both are accepted"));
    gate(&project, &[], 0);
}
