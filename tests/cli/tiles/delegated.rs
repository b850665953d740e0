//! Subagents that take tiles through their tickets.

use super::*;
use crate::support::eyes::{HAIKU, Viewing, view_all};
use crate::support::outside::tickets;

fn posted(tiles: usize, top: &str, config: &str) -> Project {
    let project = with_page(tiles, top);
    project.write("assize.toml", config);
    let run = review(
        &project,
        &["--delegate", "--coordinator", "Lead", "--pass-over", "gpt-5.6-luna=not offered here"],
    );
    assert!(!run.json()["assignments"].as_array().unwrap().is_empty() && run.code != 0, "{run:#?}");
    project
}

fn text_files(folder: &std::path::Path) -> String {
    let read = |entry: std::fs::DirEntry| match entry.path() {
        path if path.is_dir() => text_files(&path),
        path => format!("{}\n{}", path.display(), std::fs::read_to_string(&path).unwrap_or_default()),
    };
    std::fs::read_dir(folder).unwrap().flatten().map(read).collect()
}

#[test]
fn a_page_passes_once_every_tile_has_come_back_with_its_code() {
    let project = posted(3, "", "[page]\ntiles_per_reviewer = 2\n");
    let first = Viewing::next(&project, "ann");
    let code = first.answer["tiles"][0]["viewing_code"].as_str().unwrap();
    assert!(!first.brief.contains(code) && !text_files(&project.path("")).contains(code));
    assert_eq!(first.submit(&project).code, 0);
    assert!(!text_files(&project.path("")).contains(code));
    let half = verdict(&project, &[]);
    is_incomplete(&half, "1 of 3 tiles still need a review");
    assert!((0.6..0.75).contains(&half["share_reviewed"].as_f64().unwrap()), "{half:#}");

    assert_eq!(view_all(&project), 1);
    let whole = verdict(&project, &[]);
    assert_eq!(
        (&whole["outcome"], &whole["assurance"], &whole["share_reviewed"]),
        (&json!("pass"), &json!("delegated"), &json!(1.0))
    );
    assert_eq!(whole["passed_over"][0], json!({ "model": "GPT-5.6 Luna", "reason": "not offered here" }));
    let findings: Value = serde_json::from_str(&project.read("pack/findings.json")).unwrap();
    let record = json!({
        "reviewer": "ann", "model": "Haiku 4.5", "assigned_tiles": [T1, T2], "completed_tiles": [T1, T2], "status": "complete",
    });
    assert_eq!(findings["delegated_reviews"][0], record);
    assert_eq!(project.assize(&["review", "pack"]).code, 0);
    assert_eq!(project.path(".assize/views").read_dir().unwrap().count(), 0);
    is_incomplete(&verdict(&project, &["--min-assurance", "direct"]), "`direct` is required");

    // A tile that changes after its review, with or without its digest in the manifest.
    let tile = |id: &str| project.path(&format!("pack/contexts/desktop-light-default/tiles/{id}.png"));
    std::fs::copy(tile("T002"), tile("T001")).unwrap();
    is_incomplete(&verdict(&project, &[]), "T001 is missing, or has changed");
    assert_eq!(
        project.assize(&["review-pack", "show", "pack", "--json"]).json()["reviewed_outcome"],
        "incomplete"
    );
    edit(&project, "pack/manifest.json", |it| {
        it["contexts"][0]["tiles"][0]["sha256"] = it["contexts"][0]["tiles"][1]["sha256"].clone();
    });
    is_incomplete(&verdict(&project, &[]), "changed since its review began");
}

#[test]
fn a_wrong_or_borrowed_code_gets_a_fresh_one_twice_and_then_leaves_the_tile_uncovered() {
    let project = posted(2, "", "");
    let theirs = Viewing::next(&project, "ann");
    project.assize(&["seat", "release", &theirs.ticket]);
    let mut viewing = Viewing::next(&project, "bo");
    let mut codes = vec![viewing.answer["tiles"][0]["viewing_code"].clone()];
    viewing.answer["tiles"][0]["viewing_code"] = theirs.answer["tiles"][0]["viewing_code"].clone();
    viewing.answer["tiles"][0]["findings"] = json!([defect()]);
    for exit in [4, 4] {
        let run = viewing.submit(&project);
        assert!(run.code == exit && run.stdout.contains("T001: that is not the viewing code"), "{run:#?}");
        viewing = Viewing::take(&project, &viewing.ticket, "bo");
        assert!(
            viewing.images.len() == 1
                && viewing.brief.contains("Q1, a question")
                && viewing.brief.contains("The total is not the sum")
        );
        let fresh =
            std::mem::replace(&mut viewing.answer["tiles"][0]["viewing_code"], codes.last().unwrap().clone());
        assert!(!codes.contains(&fresh));
        codes.push(fresh);
    }
    assert!(viewing.submit(&project).stdout.contains("stays unreviewed"));
    assert!(tickets(&project).is_empty());
    let given_up = verdict(&project, &[]);
    is_incomplete(&given_up, "bo gave a wrong viewing code");
    assert_eq!((&given_up["uncovered_primary_tiles"], &given_up["codes_misread"]), (&json!([T1]), &json!(3)));

    project.assize(&["review", "pack", "--delegate"]);
    let mut last = Viewing::next(&project, "cy");
    last.answer["points"][0]["ruling"] = json!("defect");
    last.submit(&project);
    let upheld = verdict(&project, &[]);
    assert_eq!((&upheld["outcome"], &upheld["primary_tiles_reviewed"]), (&json!("fail"), &json!(2)));
}

#[test]
fn the_coordinator_the_judge_and_other_models_get_no_tile_and_half_an_answer_is_not_stored() {
    let project = posted(2, "", "");
    let ticket = &tickets(&project)[0].0;
    for (name, model, why) in [
        ("coordinator", HAIKU, "coordinator"),
        ("LEAD", HAIKU, "coordinator"),
        ("Judge 2", HAIKU, "first pass"),
        ("ann", "claude-sonnet-5", "only GPT-5.6 Luna, Composer 2.5 or Haiku 4.5 counts"),
    ] {
        is_refused(project.assize(&["seat", "take", ticket, "--name", name, "--model", model]), why);
    }
    let mut viewing = Viewing::take(&project, ticket, "ann");
    viewing.answer["tiles"][1].as_object_mut().unwrap().remove("findings");
    is_refused(viewing.submit(&project), "give `findings`");
    viewing.answer["tiles"][1] = viewing.answer["tiles"][0].clone();
    is_refused(viewing.submit(&project), "exactly one entry for each");
    is_incomplete(&verdict(&project, &[]), "2 of 2");
}

#[test]
fn a_serious_finding_stands_until_another_reviewer_overturns_it() {
    for (ruling, outcome, state) in [("not-a-defect", "pass", "overturned"), ("defect", "fail", "confirmed")]
    {
        let project = posted(1, "", "");
        let mut first = Viewing::next(&project, "ann");
        first.answer["tiles"][0]["findings"] = json!([defect()]);
        first.submit(&project);
        edit(&project, "pack/findings.json", |it| it["findings"] = json!([]));
        let found = verdict(&project, &[]);
        assert_eq!(
            (&found["outcome"], &found["findings"][0]["rect"]["width"]),
            (&json!("fail"), &json!(1270))
        );

        let (ticket, seat) = &tickets(&project)[0];
        assert_eq!(seat, "second-look");
        is_refused(
            project.assize(&["seat", "take", ticket, "--name", "Ann", "--model", HAIKU]),
            "another reviewer",
        );
        let mut second = Viewing::take(&project, ticket, "bo");
        second.answer["points"][0]["ruling"] = json!(ruling);
        assert_eq!(second.submit(&project).code, 0);
        // There is one second look, however often it is asked for.
        assert_eq!(
            project.assize(&["review", "pack", "--delegate", "--json"]).json()["assignments"],
            json!([])
        );
        let ruled = verdict(&project, &[]);
        let listed = ruled["findings"].as_array().unwrap();
        assert_eq!((&ruled["outcome"], listed.len()), (&json!(outcome), 1));
        assert_eq!((&listed[0]["state"], &listed[0]["by"]), (&json!(state), &json!("bo")));
    }
}

#[test]
fn a_hit_that_a_reviewer_confirms_yields_to_a_waiver_and_not_to_the_coordinator() {
    let project = posted(1, LOW_CONTRAST, "");
    let mut viewing = Viewing::next(&project, "ann");
    let ruling = viewing.answer["points"][0].take();
    viewing.answer["points"] = json!([]);
    is_refused(viewing.submit(&project), "one entry for each of Q1");
    viewing.answer["points"] = json!([ruling]);
    viewing.answer["points"][0]["ruling"] = json!("defect");
    assert_eq!(viewing.submit(&project).code, 0);

    let hit = format!("{T1}#0");
    is_refused(
        project.assize(&["review-pack", "disposition", "pack", &hit, "not-a-defect", "--note", "Fine"]),
        "waive",
    );
    edit(&project, "pack/findings.json", |it| it["dispositions"][0]["disposition"] = json!("not-a-defect"));
    assert_eq!(verdict(&project, &[])["high_confirmed"], 1);

    let waive = |id: &str| {
        project.assize(&["waive", "pack", "--finding", id, "--by", "Design", "--why", "Brand colour"])
    };
    is_refused(waive("R009"), "no finding R009");
    assert!(waive(&hit).stdout.contains("[waived by Design: Brand colour]"));
    assert_eq!(verdict(&project, &[])["outcome"], "pass");
    assert_eq!(review(&project, &[]).code, 0, "the waiver holds for the same pixels");
    project.write("assize.toml", "[policy]\nwaiver_keys = []\n");
    assert_eq!(verdict(&project, &[])["outcome"], "pass", "as for an ADR, the committed policy decides");
    project.commit_all("Forbid waivers");
    project.write("assize.toml", "");
    assert_eq!(verdict(&project, &[])["outcome"], "fail");
    is_refused(waive(&hit), "forbids waivers");
}

#[test]
fn a_context_that_failed_and_an_emptied_plan_are_incomplete() {
    let project = with_page(2, "");
    project
        .write("assize.toml", "[page]\npatience_ms = 200\n[page.states]\nmenu = [{ click = \"#absent\" }]\n");
    review(&project, &["--context", "desktop:light:menu", "--delegate"]);
    edit(&project, "pack/evidence/inspection-plan.json", |it| it["contexts"] = json!([]));
    is_incomplete(&verdict(&project, &[]), "2 of 2");
    assert_eq!(view_all(&project), 2);
    is_incomplete(&verdict(&project, &[]), "desktop-light-menu: the whole context");
    edit(&project, "pack/manifest.json", |it| it["contexts"][0]["tiles"] = json!([]));
    is_incomplete(&verdict(&project, &["--min-assurance", "checks"]), "no longer in the manifest");
}

#[test]
fn reviewers_that_answer_at_once_lose_nothing() {
    let project = posted(6, "", "[page]\ntiles_per_reviewer = 1\n");
    std::thread::scope(|threads| {
        for (ticket, _) in tickets(&project) {
            let project = &project;
            threads
                .spawn(move || assert_eq!(Viewing::take(project, &ticket, &ticket).submit(project).code, 0));
        }
    });
    let stored: Value = serde_json::from_str(&project.read("pack/evidence/verdict.json")).unwrap();
    assert_eq!((&stored["reviewed_outcome"], &stored["primary_tiles_reviewed"]), (&json!("pass"), &json!(6)));
}

#[test]
fn policy_can_replace_the_models_and_the_verdict_says_so() {
    let project = posted(1, "", "");
    view_all(&project);
    project.write("assize.toml", "[policy]\ntile_models = [\"big-eye-7\"]\n");
    let replaced = verdict(&project, &[]);
    is_incomplete(&replaced, "only big-eye-7 counts");
    assert_eq!(replaced["models_replaced_by_policy"], true);
}

#[test]
fn a_hit_that_the_coordinator_dismisses_goes_to_the_reviewer_with_the_note() {
    for (ruling, outcome) in [("defect", "fail"), ("not-a-defect", "pass")] {
        let project = with_page(1, LOW_CONTRAST);
        // The tile has a clean review from before the check saw the text.
        project.write("assize.toml", "[page.ignore]\ncontrast = [\"p\"]\n");
        review(&project, &["--delegate"]);
        view_all(&project);
        project.write("assize.toml", "");
        assert_eq!(review(&project, &[]).code, 2);
        let dismiss = ["review-pack", "disposition", "pack", &format!("{T1}#0"), "not-a-defect"];
        assert_eq!(
            project.assize(&[&dismiss[..], &["--note", "Brand colour", "--by", "Design"]].concat()).code,
            0
        );
        is_incomplete(&verdict(&project, &[]), "1 of 1 tiles still need a review");

        project.assize(&["review", "pack", "--delegate"]);
        let mut viewing = Viewing::next(&project, "ann");
        assert!(viewing.brief.contains("no defect: \"Brand colour\""), "{}", viewing.brief);
        viewing.answer["points"][0]["ruling"] = json!(ruling);
        assert_eq!(viewing.submit(&project).code, 0);
        let ruled = verdict(&project, &[]);
        assert_eq!((&ruled["outcome"], &ruled["findings"][0]["by"]), (&json!(outcome), &json!("ann")));
    }
}

#[test]
fn no_edit_to_a_journal_or_to_the_memory_of_a_tile_makes_a_pass() {
    const JOURNAL: &str = "pack/evidence/review.jsonl";
    let project = posted(1, "", "");
    let mut viewing = Viewing::next(&project, "ann");
    viewing.answer["tiles"][0]["findings"] = json!([defect()]);
    viewing.submit(&project);
    let (journal, verdict) = (project.read(JOURNAL), || project.assize(&["review-pack", "verdict", "pack"]));
    let lines: Vec<_> = journal.split_inclusive('\n').collect();
    for edited in [journal.replace("\"high\"", "\"low\""), lines[..lines.len() - 2].concat()] {
        project.write(JOURNAL, edited);
        is_refused(verdict(), "changed after it was signed");
    }
    std::fs::remove_file(project.path("pack/evidence/review.sig")).unwrap();
    is_refused(verdict(), "lost its signed journal");
    std::fs::remove_file(project.path(JOURNAL)).unwrap();
    is_refused(verdict(), "lost its signed journal");

    let files = project.path(".assize/tile-reviews").read_dir().unwrap().map(|it| it.unwrap().path());
    let file = files.into_iter().find(|it| it.extension().is_some()).unwrap();
    let mut stored = crate::gate::payload(&std::fs::read_to_string(&file).unwrap())["predicate"].take();
    stored["schema"] = json!("assize-tile-reviews/v1");
    std::fs::write(file, stored.to_string().replace("\"high\"", "\"low\"")).unwrap();
    assert_eq!(review(&project, &[]).code, 4, "an unsigned review covers nothing");
}

#[test]
fn a_person_can_take_a_seat_and_a_refused_model_is_told_of_the_setting() {
    let project = posted(1, "", "");
    let ticket = &tickets(&project)[0].0;
    let take = |model| project.assize(&["seat", "take", ticket, "--name", "ann", "--model", model]);
    is_refused(take("gpt-4o"), "policy.tile_models");
    assert_eq!(take("human").code, 0);
    assert_eq!(Viewing::take(&project, ticket, "ann").submit(&project).code, 0);
    let verdict = verdict(&project, &[]);
    assert_eq!((&verdict["outcome"], &verdict["reviews"][0]["model"]), (&json!("pass"), &json!("human")));
}
