//! The same pixels are reviewed once.

use super::*;
use crate::support::eyes::{Viewing, view_all};

#[test]
fn a_reworded_paragraph_costs_only_its_own_tiles() {
    let project = with_page(30, "");
    let both_themes = ["--delegate", "--context", "desktop:dark"];
    review(&project, &both_themes);
    assert_eq!(view_all(&project), 30, "the page has no dark theme, so its dark tiles are its light ones");
    let first = verdict(&project, &[]);
    assert_eq!(
        (&first["primary_tiles_reviewed"], &first["reviews"][30]["reused_from"]),
        (&json!(60), &json!(T1))
    );

    project
        .write("page.html", page(30, "").replace("Paragraph 97 of the notes", "Other words stand here now"));
    review(&project, &both_themes);
    assert!((1..=2).contains(&view_all(&project)));
    let second = project.assize(&["review", "pack"]);
    assert!(second.code == 0 && second.stdout.contains("reviews from an earlier run"), "{second:#?}");
}

#[test]
fn a_finding_comes_back_with_its_pixels_and_under_another_policy_only_the_finding_does() {
    let project = with_page(1, "");
    review(&project, &["--delegate"]);
    let mut viewing = Viewing::next(&project, "ann");
    viewing.answer["tiles"][0]["findings"] = json!([defect()]);
    viewing.submit(&project);
    let again = review(&project, &[]);
    assert_eq!((again.code, &again.json()["findings"][0]["reviewer"]), (2, &json!("ann")));
    project.write("assize.toml", "[policy]\ntile_models = [\"Haiku 4.5\"]\n");
    project.assize(&["review-pack", "create", "page.html", "--context", "desktop", "--out", "pack"]);
    let other = verdict(&project, &[]);
    assert_eq!((&other["outcome"], &other["primary_tiles_reviewed"]), (&json!("fail"), &json!(0)));
    assert_eq!(other["findings"][0]["id"], "C001");
}

#[test]
fn a_new_hit_on_the_same_pixels_is_put_to_a_reviewer_and_a_new_capture_voids_old_tickets() {
    let project = with_page(1, LOW_CONTRAST);
    project.write("assize.toml", "[page.ignore]\ncontrast = [\"p\"]\n");
    let delegate = || project.assize(&["review", "page.html", "--context", "desktop", "--delegate"]);
    delegate();
    let overtaken = Viewing::next(&project, "ann");
    delegate();
    is_refused(overtaken.submit(&project), "no longer wanted");
    view_all(&project);
    project.write("assize.toml", "");
    assert_eq!(delegate().code, 2);
    assert!(Viewing::next(&project, "bo").brief.contains("Point Q1, from a check"));
}

#[test]
fn an_added_finding_outlasts_its_pack_and_so_does_its_waiver() {
    let project = with_page(1, "");
    review(&project, &["--delegate"]);
    view_all(&project);
    let place =
        ["review-pack", "findings", "add", "pack", "--context", "desktop-light-default", "--tile", "T001"];
    project.assize(
        &[&place[..], &["--severity", "high", "--category", "other", "--observation", "Askew"]].concat(),
    );
    assert_eq!(verdict(&project, &[])["findings"].as_array().unwrap().len(), 1);
    assert_eq!(review(&project, &[]).code, 2);
    assert_eq!(
        project.assize(&["waive", "pack", "--finding", "C001", "--by", "Design", "--why", "Meant so"]).code,
        0
    );
    assert_eq!(review(&project, &[]).code, 0);
}

#[test]
fn a_damaged_memory_of_a_tile_stops_the_review_and_is_left_as_it_is() {
    let project = with_page(1, "");
    review(&project, &["--delegate"]);
    let mut viewing = Viewing::next(&project, "ann");
    viewing.answer["tiles"][0]["findings"] = json!([defect()]);
    viewing.submit(&project);
    let mut files = project.path(".assize/tile-reviews").read_dir().unwrap().map(|it| it.unwrap().path());
    let file = files.find(|file| file.extension().is_some_and(|it| it == "json")).unwrap();
    let sound = std::fs::read_to_string(&file).unwrap();
    let later = project.read("pack/evidence/review.sig");
    for (damaged, why) in [
        (&sound[..sound.len() / 2], "is damaged"),
        ("", "is damaged"),
        ("{}", "is damaged"),
        (&later, "upgrade"),
    ] {
        std::fs::write(&file, damaged).unwrap();
        is_refused(review(&project, &["--min-assurance", "checks"]), why);
        assert_eq!(std::fs::read_to_string(&file).unwrap(), damaged);
    }
    std::fs::write(&file, sound).unwrap();
    assert_eq!(review(&project, &["--min-assurance", "checks"]).code, 2);
}
