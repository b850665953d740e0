//! The gate, for a repository that has a site and no ADRs.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use super::*;

const BY_CHECKS: &str = "[policy]\nmin_assurance = \"checks\"\n";

#[test]
fn a_change_to_the_sources_passes_only_after_its_review() {
    let project = site("");
    project.write("notes.txt", "No source");
    assert_eq!(gate(&project, &[], 0), Value::Null);
    project.write("public/about.html", page("<p>Who we are</p>"));
    assert_eq!(gate(&project, &[], 4)["next"], "assize review --pages --base main --delegate");

    change(&project, &["--min-assurance", "checks"], 0);
    assert!(gate(&project, &[], 4)["reason"].as_str().unwrap().contains("policy asks for `delegated`"));
    change(&project, &["--delegate"], 4);
    eyes::view_all(&project);
    change(&project, &[], 0);
    assert!(project.read(RECORD).len() < 3000);
    project.git(&["add", "public"]);
    assert_eq!(gate(&project, &["--staged"], 4)["next"], "git add -- .agents/critique/site");
    project.commit_all("Reword");
    for scope in [&["--base", "main"][..], &["--all"]] {
        assert_eq!(gate(&project, scope, 0)["state"], "reviewed");
    }

    project.write("public/style.css", "body { display: none }");
    project.git(&["add", "-A"]);
    gate(&project, &["--staged"], 4);
    project.commit_all("Hide it");
    assert_eq!(gate(&project, &["--base", "main"], 4)["state"], "stale");
}

#[test]
fn no_edited_record_other_settings_or_unreviewed_base_will_do() {
    let project = site(BY_CHECKS);
    project.write("public/about.html", page("<p class='sum'>Total: NaN</p><p>Thanks</p>"));
    change(&project, &[], 2);
    let mut record: Value = serde_json::from_str(&project.read(RECORD)).unwrap();
    let mut payload = crate::gate::payload(&project.read(RECORD));
    payload["predicate"]["journal"][2]["event"]["reviewed"]["findings"] = json!([]);
    record["payload"] = json!(STANDARD.encode(payload.to_string()));
    project.write(RECORD, record.to_string());
    assert_eq!(gate(&project, &[], 2)["state"], "invalid");

    assert_eq!(change(&project, &["--hide", ".sum"], 0)["record"], Value::Null);
    project.write("assize.toml", SITE.replace("[page]", "[page]\nhide = [\".sum\"]") + BY_CHECKS);
    assert_eq!(review(&project, &[]).code, 0);
    assert!(gate(&project, &[], 4)["reason"].as_str().unwrap().contains("other settings"));

    project.git(&["checkout", "assize.toml"]);
    project.commit_all("Slip it in");
    assert_eq!(review(&project, &["--base", "HEAD"]).code, 0);
    project.commit_all("Review nothing");
    assert!(
        gate(&project, &["--base", "main"], 4)["reason"].as_str().unwrap().contains("does not start from")
    );
}

#[test]
fn commits_that_were_reviewed_one_by_one_pass_together() {
    let project = site(BY_CHECKS);
    for words in ["Who we are", "What we do"] {
        project.write("public/about.html", page(words));
        assert_eq!(review(&project, &["--base", "HEAD"]).code, 0);
        project.commit_all(words);
    }
    gate(&project, &["--base", "main"], 0);
}

#[test]
fn a_waiver_is_committed_and_survives_other_edits() {
    let project = site(BY_CHECKS);
    project.write("public/about.html", page("<p>Total: NaN</p>"));
    let finding = change(&project, &[], 2)["findings"][0].take();
    let (pack, id) = (finding["pack"].as_str().unwrap(), finding["id"].as_str().unwrap());
    assert_eq!(
        project.assize(&["waive", pack, "--finding", id, "--by", "Design", "--why", "A joke"]).code,
        0
    );
    assert_eq!(gate(&project, &[], 0)["state"], "waived");

    std::fs::remove_dir_all(project.path(".assize")).unwrap();
    project.write("public/about.html", page("<h1>Your order</h1><p>Total: NaN</p>"));
    change(&project, &[], 0);
    project.git(&["add", "public", RECORD]);
    project.git(&["commit", "-m", "Without the waiver"]);
    gate(&project, &["--base", "main"], 2);
    project.commit_all("With it");
    gate(&project, &["--base", "main"], 0);
}

#[test]
fn shards_pass_when_all_are_in() {
    let project = site(BY_CHECKS);
    project.write("public/about.html", page("Who we are"));
    assert_eq!(column(&change(&project, &["--shard", "1/2"], 0), "page"), ["/"]);
    assert_eq!(gate(&project, &[], 4)["state"], "in-progress");
    assert_eq!(column(&change(&project, &["--shard", "2/2"], 0), "page"), ["/about.html"]);
    gate(&project, &[], 0);
}

#[test]
fn a_site_that_was_compared_with_itself_is_not_reviewed() {
    let project = site(BY_CHECKS);
    assert_eq!(review(&project, &["--base", "HEAD"]).code, 0);
    assert_eq!(gate(&project, &["--all"], 4)["next"], "assize review --pages");
}

#[test]
fn a_change_may_list_a_page_or_take_one_away_with_its_entry() {
    let project = Project::new();
    let list = |pages: &str| project.write("assize.toml", format!("{SITE}pages = [{pages}]\n{BY_CHECKS}"));
    list("'/', '/old'");
    ["index", "old"].iter().for_each(|name| project.write(&format!("public/{name}.html"), page(name)));
    project.commit_all("Start");
    project.git(&["switch", "-c", "topic"]);
    list("'/', '/new'");
    project.git(&["mv", "public/old.html", "public/new.html"]);
    assert_eq!(column(&change(&project, &[], 0), "page"), ["/", "/new"]);
    assert!(!crate::gate::payload(&project.read(RECORD)).to_string().contains("warnings"));
    project.commit_all("Move a page");
    gate(&project, &["--base", "main"], 0);
    gate(&project, &["--all"], 0);
}

#[test]
fn sources_are_named_as_git_will_store_them() {
    let project = site(BY_CHECKS);
    project.write("public/a.css", "p {}\r\n");
    project.write("public/notes", "A file");
    project.commit_all("Store Windows line ends");
    project.write(".gitattributes", "* text=auto\n");
    project.write("public/a.css", "p {}\r\nq {}\r\n");
    std::fs::remove_file(project.path("public/notes")).unwrap();
    project.write("public/notes/one", "Now a folder\r\n");
    change(&project, &[], 0);
    project.commit_all("Go on");
    gate(&project, &["--base", "main"], 0);
}

#[test]
fn a_site_key_signs_the_sites_record_and_no_waiver() {
    let project = site(BY_CHECKS);
    review(&project, &[]);
    let key = gate(&project, &["--all"], 0)["key"].as_str().unwrap().to_owned();
    let policy = |more: &str| {
        project.write("assize.toml", format!("{SITE}{BY_CHECKS}trusted_keys = []\n{more}"));
        project.commit_all("Pin the keys");
    };
    policy("");
    assert_eq!(gate(&project, &["--all"], 2)["state"], "invalid");
    policy(&format!("site_keys = ['{key}']"));
    gate(&project, &["--all"], 0);
    project.write("public/about.html", page("<p>Total: NaN</p>"));
    review(&project, &[]);
    let hit = "900x500-light-default/T001#0";
    let waive = ["waive", ".assize/site/about", "--finding", hit, "--by", "CI", "--why", "Mine"];
    assert!(project.assize(&waive).stderr.contains("policy"));
}

#[test]
fn a_journal_that_was_signed_as_an_old_packs_never_counts_for_a_site() {
    const PACK: &str = ".assize/site/about";
    let project = site("");
    project.write("public/about.html", page("<p>Who we are</p>"));
    change(&project, &["--delegate"], 4);
    let file = format!("{PACK}/evidence/capture.json");
    let capture = project.read(&file);
    let mut old: Value = serde_json::from_str(&capture).unwrap();
    (old["schema"], old["site"], old["change"]) = ("assize-page-capture/v1".into(), Value::Null, Value::Null);
    project.write(&file, old.to_string());
    for name in ["review.jsonl", "review.sig"] {
        std::fs::remove_file(project.path(&format!("{PACK}/evidence/{name}"))).unwrap();
    }
    project.assize(&["review", PACK, "--delegate"]);
    assert!(project.path(&format!("{PACK}/evidence/review.sig")).exists());
    project.write(&file, capture);
    let run = project.assize(&["review-pack", "verdict", PACK]);
    assert!(run.code == 1 && run.stderr.contains("the journal of another capture"), "{run:?}");
}
