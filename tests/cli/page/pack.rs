//! The pack's files, and `expand`, `list`, `show` and `clean`.

use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};

use super::site::Site;
use super::support::{DESKTOP, create, image, json, tiles, whole};
use crate::support::Project;

#[test]
fn a_local_file_gives_a_pack_whose_files_agree() {
    let project = Project::without_git();
    let page = "<body style='margin: 0'><p style='margin: 0; height: 2000px'>Top<div id=wide style='width: 1400px'>Wide</div>";
    project.write("my page #1.html", format!("<!doctype html><title>Prices</title>{page}"));
    let manifest = whole(&project, "my page #1.html", &DESKTOP);
    let context = &manifest["contexts"][0];
    assert_eq!(
        (&manifest["schema"], &context["title"]),
        (&json!("harnery-page-review/v2"), &json!("Prices"))
    );
    assert_eq!(context["coverage"]["reviewed_height_px"], context["page"]["height"]);
    for file in tiles(context).iter().chain([&context["contact_sheet"]]) {
        let bytes = std::fs::read(project.path("pack").join(file["file"].as_str().unwrap())).unwrap();
        let digest: String = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        let image = image(&project, &file["file"]);
        assert_eq!(
            json!([digest, bytes.len(), image.width, image.height]),
            pick(file, "sha256 bytes width height")
        );
    }
    assert_eq!(image(&project, &context["files"]["full_page"]).width, 700);

    let plan = &json(&project, "pack/evidence/inspection-plan.json")["contexts"][0];
    assert_eq!(plan["primary_tiles"].as_array().unwrap().len(), tiles(context).len());
    let gate = manifest["gates"].as_array().unwrap().iter().find(|it| it["outcome"] == "failed").unwrap();
    assert_eq!(
        pick(&gate["hits"][0], "selector tiles"),
        json!(["#wide", [tiles(context).last().unwrap()["id"]]])
    );
    let inventory = json(&project, "pack/evidence/files.json");
    let listed = |path: &Value| inventory["files"].as_array().unwrap().iter().any(|it| it["path"] == *path);
    assert!(context["files"].as_object().unwrap().values().all(listed));
    assert_eq!(
        json(&project, "pack/findings.json")["schema"],
        json(&project, "pack/findings.schema.json")["properties"]["schema"]["const"]
    );
}

fn pick(object: &Value, keys: &str) -> Value {
    keys.split(' ').map(|key| object[key].clone()).collect()
}

#[test]
fn expanding_shows_the_same_content_larger() {
    let (project, site) = (Project::without_git(), Site::start());
    let manifest = whole(&project, &site.url("frames.html"), &["--context", "mobile"]);
    let all = tiles(&manifest["contexts"][0]);
    let nested = all.iter().find(|tile| tile["label"].as_str().unwrap().contains(">>>")).unwrap();
    for tile in [&all[0], nested, nested] {
        let run = project.assize(&[
            "review-pack",
            "expand",
            "pack",
            "--tile",
            tile["id"].as_str().unwrap(),
            "--json",
        ]);
        assert_eq!(run.code, 0, "{run:#?}");
        let (small, large) =
            (image(&project, &tile["file"]), image(&project, &run.json()["expanded"]["file"]));
        assert_eq!((large.width, large.height), (2 * small.width, 2 * small.height));
        assert!(!small.markers(1).is_empty() && large.markers(2) == small.markers(1));
    }
    let after = json(&project, "pack/manifest.json");
    assert_eq!(after["contexts"][0]["expanded"].as_array().unwrap().len(), 2);
    assert_eq!(tiles(&after["contexts"][0]), all);

    assert!(
        project.assize(&["review-pack", "expand", "pack", "--tile", "T900"]).stderr.contains("no tile T900")
    );
    site.page("frames.html", "The frames are gone");
    assert_eq!(
        project.assize(&["review-pack", "expand", "pack", "--tile", nested["id"].as_str().unwrap()]).code,
        4
    );
}

fn plant(project: &Project, folder: &str, expires_at: &str, managed: bool) {
    let manifest = json!({
        "schema": "harnery-page-review/v1", "created_at": "2020-01-01T00:00:00.000Z", "target": "page",
        "contexts": [], "critique": null, "retention": { "expires_at": expires_at, "managed": managed },
    });
    project.write(&format!("{folder}/manifest.json"), manifest.to_string());
    project.write(&format!("{folder}/contexts/a/tiles/T001.png"), "");
}

#[test]
fn clean_deletes_only_what_belongs_to_an_expired_pack() {
    let project = Project::without_git();
    let (past, future) = ("2020-01-02T00:00:00.000Z", "9000-01-01T00:00:00.000Z");
    plant(&project, "root/old", past, true);
    plant(&project, "root/qa/run-1/pack", past, true);
    plant(&project, "root/fresh", future, true);
    plant(&project, "root/unmanaged", past, false);
    plant(&project, "elsewhere", past, true);
    #[cfg(unix)]
    std::os::unix::fs::symlink(project.path("elsewhere"), project.path("root/link")).unwrap();
    project.write("root/old/notes.txt", "mine");
    project.write("root/app/manifest.json", r#"{"name": "app"}"#);
    project.write("root/app/contexts/user.js", "");
    let count = |args: &[&str]| {
        let run = project.assize(&[&["review-pack"], args, &["--root", "root", "--json"]].concat());
        run.json()["packs"].as_array().unwrap().len()
    };
    let remains = |folder: &str| project.path(folder).join("contexts").exists();

    assert_eq!((count(&["list"]), count(&["clean"])), (4, 2));
    assert!(remains("root/old"));
    assert_eq!((count(&["clean", "--yes"]), count(&["list"])), (2, 2));
    assert!(!remains("root/old") && !remains("root/qa/run-1/pack"));
    assert_eq!(project.read("root/old/notes.txt"), "mine");
    assert_eq!(project.assize(&["review-pack", "show", "root/old", "--json"]).json()["deleted"], true);
    assert_eq!(count(&["clean", "--yes", "--include-unmanaged"]), 1);
    assert!(["root/fresh", "root/app", "elsewhere"].into_iter().all(remains));
}

#[test]
fn a_folder_with_other_files_is_not_written_to() {
    let project = Project::without_git();
    project.write("page.html", "<p>Hello");
    project.write("pack/manifest.json", r#"{"name": "app"}"#);
    let run = create(&project, "page.html", &DESKTOP);
    assert!(run.code == 1 && run.stderr.contains("holds files and no pack"), "{run:#?}");
    assert_eq!(project.path("pack").read_dir().unwrap().count(), 1);
}

#[test]
fn a_managed_pack_is_listed_and_out_of_gits_sight() {
    let project = Project::new();
    project.write("page.html", "<p>Hello");
    project.commit_all("Start");
    let made =
        project.assize(&["review-pack", "create", "page.html", "--context", "mobile", "--json"]).json();
    let listed = &project.assize(&["review-pack", "list", "--json"]).json()["packs"][0];
    assert_eq!(pick(listed, "dir managed expired tiles"), json!([made["dir"], true, false, 1]));
    assert_eq!(project.git(&["status", "--short"]), "");
}
