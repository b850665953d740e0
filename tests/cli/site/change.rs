//! A site against its base.

use super::*;
use crate::support::eyes::Viewing;

#[test]
fn a_change_that_alters_no_pixel_costs_no_call_and_a_shift_costs_two_tiles_at_most() {
    let server = reviewers();
    let project = site(&server.config("anthropic"));
    project.write("public/index.html", long("<!-- a note -->", 0));
    let result = change(&project, &MODEL, 0);
    assert_eq!((column(&result, "primary_tiles_total"), server.requests().len()), (vec![&json!(0); 2], 0));

    project.write("public/index.html", long("<div style='height:13px'></div>", 0));
    let home = &change(&project, &MODEL, 0)["pages"][0];
    assert!(home["tiles_total"].as_u64() > Some(2) && home["base"] == "main", "{home:#}");
    assert!((1..=2).contains(&home["primary_tiles_total"].as_u64().unwrap()), "{home:#}");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_reviewer_sees_what_vanished_and_the_report_opens_on_it() {
    let server = reviewers();
    let project = site(&server.config("anthropic"));
    project.write("public/index.html", long("", 7));
    let result = change(&project, &MODEL, 2);
    let request = &server.requests()[0];
    assert!(
        request.prompt.contains("Topic 7 | All about topic 7.") && request.images.len() == 2,
        "{}",
        request.prompt
    );
    assert_eq!(
        (&result["findings"][0]["state"], result["next"].as_array().unwrap().len()),
        (&json!("confirmed"), 1)
    );
    assert_eq!(gate(&project, &[], 2)["state"], "blocked");
    let issue = project.assize(&["gate", "--format", "gitlab"]).json()[0].take();
    assert!(
        issue["check_name"] == "site-blocked" && issue["description"].as_str().unwrap().starts_with('/'),
        "{issue}"
    );

    let html = project.read(result["report"].as_str().unwrap());
    crate::report::assert_in_order(
        &html,
        &["Side by side", "Before", "<img", "After", "<img", "Topic 7", "All pages"],
    );
    crate::report::report(&project, ".assize/site");
    std::fs::remove_dir_all(project.path(".assize")).unwrap();
    let elsewhere = change(&project, &[&MODEL[..], &["--purpose", "Drop topic 7"]].concat(), 2);
    assert_eq!(elsewhere["findings"][0]["id"], "C001", "the record carries the defect to another machine");
    project.write("assize.toml", "");
    crate::report::assert_passes_the_page_checks(&project);
}

#[test]
fn the_purpose_comes_from_the_commits_as_data_and_each_past_must_be_opened() {
    let project = site("");
    project.write("public/about.html", page("<p>Who we are</p>"));
    project.commit_all("Reword \"about\"");
    let posted = change(&project, &["--delegate"], 4);
    assert!(
        posted["next"][0].as_str().unwrap().contains("`assize review --pages --base main`"),
        "{posted:#}"
    );
    let mut viewing = Viewing::next(&project, "ann");
    assert!(viewing.brief.contains(r#""Reword \"about\"""#), "{}", viewing.brief);
    viewing.answer["tiles"][0]["viewing_code"] = json!(eyes::read_code(&viewing.images[0]));
    assert_eq!(viewing.submit(&project).code, 4);
    assert_eq!(Viewing::take(&project, &viewing.ticket, "ann").submit(&project).code, 0);
    let run = project.assize(&["review", "--pages", "--base", "main"]);
    assert!(run.code == 0 && !run.stderr.contains("capturing"), "{run:#?}");
    assert!(
        run.stdout.contains("tiles differ from main, 1 reviewed") && run.stdout.contains(RECORD),
        "{run:#?}"
    );
}

#[test]
fn what_the_base_has_too_is_known_but_one_more_or_a_dead_page_is_not() {
    let project = site("[policy]\nmin_assurance = \"checks\"\n");
    project.write("public/about.html", page("<p>Total: NaN</p>"));
    project.commit_all("Break the total");
    let against_head = || review(&project, &["--base", "HEAD"]);
    project.write("public/about.html", page("<h1>Your order</h1><p>Total: NaN</p>"));
    let run = against_head();
    assert_eq!((run.code, &run.json()["pages"][1]["findings"][0]["state"]), (0, &json!("known")), "{run:#?}");
    project.write("public/about.html", page("<p>Total: NaN</p><p>Total: NaN</p>"));
    assert_eq!(against_head().json()["findings"].as_array().unwrap().len(), 1);

    project.write("assize.toml", SITE.replace("[page]", "[page]\npatience_ms = 300"));
    project.write("public/about.html", page("<script>start()</script>"));
    project.commit_all("Lose the app");
    assert_eq!(against_head().json()["findings"][0]["category"], "render");
}

#[test]
fn a_new_page_is_reviewed_whole_and_a_lost_one_may_have_no_links() {
    let project = site("");
    project.write("public/new.html", page("<a href='about.html'>About us</a>"));
    std::fs::remove_file(project.path("public/about.html")).unwrap();
    let result = change(&project, &[], 4);
    assert_eq!(column(&result, "primary_tiles_total"), [0, 1]);
    assert_eq!(result["errors"], json!(["/about.html is gone, and /new.html still links to it"]));
    std::fs::remove_file(project.path("public/new.html")).unwrap();
    assert!(change(&project, &[], 0)["warnings"][0].as_str().unwrap().contains("/about.html"));
}

#[test]
fn an_earlier_run_or_pack_stands_in_for_the_base_and_the_change_itself_cannot() {
    let project = site("");
    review(&project, &["--out", "../home/earlier"]);
    project.write("public/index.html", long("<!-- a note -->", 0));
    assert_eq!(review(&project, &["--before", "../home/earlier"]).code, 0);
    gate(&project, &[], 0);

    project.write("public/about.html", page("<p>Who we are</p>"));
    let one = ["review", "public/about.html", "--before", "../home/earlier/about", "--json"];
    assert_eq!(column(&project.assize(&one).json(), "primary_tiles_total"), [1]);
    review(&project, &["--out", "../home/itself"]);
    assert_eq!(review(&project, &["--before", "../home/itself"]).code, 0);
    assert!(gate(&project, &[], 4)["reason"].as_str().unwrap().contains("does not start from"));
}

#[cfg(unix)]
#[test]
fn the_base_gets_its_own_packages_and_never_the_changes() {
    let project = Project::new();
    let build = "mkdir -p dist; cat node_modules/theme/top node_modules/own/body > dist/index.html";
    let config = SITE.replace("\"public\"", &format!("\"dist\"\ncommand = [\"sh\", \"-c\", \"{build}\"]"));
    project.write("assize.toml", &config);
    project.write(".gitignore", "dist\nnode_modules\n");
    project.write("package.json", "{}");
    project.write("node_modules/theme/top", page(""));
    project.write("own/body", "<p>First words</p>");
    std::os::unix::fs::symlink(project.path("own"), project.path("node_modules/own")).unwrap();
    project.commit_all("Start");
    change(&project, &[], 0);
    project.write("own/body", "<p>Other words</p>");
    assert_eq!(column(&change(&project, &[], 4), "primary_tiles_total"), [1]);

    project.git(&["checkout", "own"]);
    project.write("package.json", "{ \"version\": \"2\" }");
    assert!(change(&project, &[], 4)["warnings"][0].as_str().unwrap().contains("site.install"));
}

#[cfg(unix)]
#[test]
fn an_upgrade_that_was_not_installed_is_still_shown() {
    let project = Project::new();
    let commands = "'dist'\ncommand = ['sh', '-c', 'mkdir -p dist; cp node_modules/theme dist/index.html']\n\
        install = ['sh', '-c', 'mkdir -p node_modules; cp yarn.lock node_modules/theme']";
    project.write("assize.toml", SITE.replace("\"public\"", commands));
    project.write(".gitignore", "dist\nnode_modules\n");
    project.write("requirements.txt", "theme==1");
    ["yarn.lock", "node_modules/theme"].iter().for_each(|file| project.write(file, page("First theme")));
    project.commit_all("Start");
    project.write("yarn.lock", page("Second theme"));
    assert_eq!(column(&change(&project, &[], 4), "primary_tiles_total"), [1]);
    assert_eq!(project.read("node_modules/theme"), page("First theme"));

    project.git(&["checkout", "yarn.lock"]);
    project.write("requirements.txt", "theme==2");
    assert!(change(&project, &[], 4)["warnings"][0].as_str().unwrap().contains("requirements.txt differs"));
}

#[test]
fn a_page_that_is_newly_linked_is_new_and_one_that_now_leads_home_is_gone() {
    let project = site("find = 'crawl'\n");
    project.write("public/index.html", page("<a href='about.html'>About us</a>"));
    assert_eq!(column(&change(&project, &[], 4), "primary_tiles_total")[1], 1);
    project.commit_all("Link it");
    project.write("public/about.html", "<script>location.replace('/')</script>");
    let result = review(&project, &["--base", "HEAD"]).json();
    assert_eq!(result["errors"], json!(["/about.html is gone, and / still links to it"]));
}
