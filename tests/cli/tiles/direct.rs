//! `assize review PAGE`, with a model's API, a program or nobody.

use super::*;
use crate::support::eyes::{self, HAIKU};
use crate::support::model_server::{APIS, ModelServer, Reply, Request};

const MODEL: [&str; 2] = ["--model", "test/claude-haiku-4-5"];

fn clean(request: &Request) -> Reply {
    Reply::Answer(eyes::answer(&request.prompt, &request.images, "not-a-defect"))
}

fn served(tiles: usize, top: &str, server: &ModelServer) -> Project {
    let project = with_page(tiles, top);
    project.write("assize.toml", server.config("anthropic"));
    project
}

#[test]
fn each_format_carries_the_tiles_unscaled_and_a_reviewer_can_dismiss_a_hit() {
    let server = ModelServer::start(clean);
    let project = served(2, LOW_CONTRAST, &server);
    assert_eq!(review(&project, &[]).code, 2, "the model for debates reviews no tile");
    assert!(server.requests().is_empty());
    for api in APIS {
        project.write("assize.toml", server.config(api));
        let _ = std::fs::remove_dir_all(project.path(".assize"));
        let run = review(&project, &MODEL);
        assert_eq!((run.code, &run.json()["assurance"]), (0, &json!("direct")), "{api}: {run:#?}");
        assert_eq!(run.json()["pages"][0]["findings"][0]["state"], "dismissed");
        let request = server.requests().pop().unwrap();
        assert_eq!((request.images.len(), eyes::size(&request.images[0]).0), (2, 1280));
    }
    assert_eq!((server.requests().len(), server.refusals()), (APIS.len(), vec![]));
}

#[test]
fn the_first_model_that_answers_is_used_and_the_earlier_ones_are_accounted_for() {
    let server =
        ModelServer::start(|request| if request.model == HAIKU { clean(request) } else { Reply::SpendCap });
    let project = served(1, "", &server);
    let page =
        &review(&project, &[&MODEL[..], &["--model", "test/gpt-5.6-luna"]].concat()).json()["pages"][0];
    assert_eq!(server.requests().iter().map(|it| &*it.model).collect::<Vec<_>>(), ["gpt-5.6-luna", HAIKU]);
    assert!(
        page["outcome"] == "pass" && page["passed_over"][0]["reason"].to_string().contains("429"),
        "{page:#}"
    );
    assert_eq!(page["passed_over"][1], json!({ "model": "Composer 2.5", "reason": "it is not configured" }));
    is_refused(review(&project, &["--model", "test/gpt-4o"]), "not a model that reviews tiles");
}

#[test]
fn another_model_a_blind_one_and_one_that_is_cut_off_cover_nothing() {
    let blind = |request: &Request| {
        let mut answer = eyes::answer(&request.prompt, &request.images, "not-a-defect");
        answer["tiles"][0]["viewing_code"] = json!("AAAAAA");
        Reply::Answer(answer)
    };
    let project = with_page(1, "");
    review(&project, &[]);
    for (server, why, calls) in [
        (ModelServer::start(clean), "other-20260101 is not a model that reviews", 2),
        (ModelServer::start(|_| Reply::CutOff), "cut off", 1),
        (ModelServer::start(blind), "wrong viewing code", 3),
    ] {
        let model = if calls == 2 { "eye-as-other" } else { HAIKU };
        project.write(
            "assize.toml",
            server.config("anthropic") + &format!("[policy]\ntile_models = [\"{model}\"]\n"),
        );
        let run = project.assize(&["review", "pack", "--json", "--model", &format!("test/{model}")]);
        is_incomplete(&run.json()["pages"][0], why);
        assert_eq!((run.code, server.requests().len()), (4, calls));
    }
}

#[test]
fn a_serious_finding_gets_its_second_look_in_the_same_run() {
    let server = ModelServer::start(|request| {
        let mut answer = eyes::answer(&request.prompt, &request.images, "defect");
        if !request.prompt.contains("second opinion") {
            answer["tiles"][0]["findings"] = json!([defect()]);
        }
        Reply::Answer(answer)
    });
    let run = review(&served(2, "", &server), &MODEL);
    assert_eq!((run.code, &run.json()["findings"][0]["state"]), (2, &json!("confirmed")));
    assert_eq!(server.requests().iter().map(|it| it.images.len()).collect::<Vec<_>>(), [2, 1]);
}

#[test]
fn with_no_model_the_checks_decide_and_a_dry_run_sends_nothing() {
    let server = ModelServer::start(clean);
    let project = served(2, "", &server);
    let run = review(&project, &[]);
    assert_eq!((run.code, &run.json()["assurance"]), (4, &json!("checks")));
    assert!(run.json()["next"].to_string().contains("--delegate"));
    assert_eq!(verdict(&project, &["--min-assurance", "checks"])["outcome"], "pass");
    let plan = project.assize(&[&["review", "pack", "--dry-run", "--json"], &MODEL[..]].concat()).json();
    assert!(
        plan["calls"] == 1 && plan["input_tokens"].as_u64() > Some(3000) && server.requests().is_empty(),
        "{plan}"
    );
    let delegated = project.assize(&["review", "pack", "--delegate", "--min-assurance", "checks"]);
    assert_eq!(delegated.code, 4, "with reviewers at work, the checks alone are not the verdict");
    is_refused(project.assize(&["review", "pack", "--restart"]), "for an ADR");
    is_refused(project.assize(&["review", "pack", "--context", "mobile"]), "already captured");
    is_refused(project.assize(&["review", "localhost:5173"]), "http://");
}

#[test]
fn several_pages_share_a_run_or_are_split_among_shards() {
    let server = ModelServer::start(clean);
    let project = served(1, "", &server);
    project.write("other.html", page(1, "<p>Other</p>"));
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let gone = format!("http://{closed}/");
    let run = |shard: &str| {
        let targets =
            ["review", "page.html", &gone, "other.html", "--context", "desktop", "--json", "--shard", shard];
        project.assize(&[&targets[..], &MODEL].concat())
    };
    let counted = |run: Run| (run.code, run.json()["pages"].as_array().unwrap().len());
    assert_eq!(counted(run("1/2")), (0, 2));
    assert_eq!(counted(run("1/1")), (4, 2));
    is_refused(run("4/4"), "has no page");
    is_refused(run("0/2"), "the first shard is 1");
}

#[test]
fn a_sampled_plan_passes_and_states_how_little_it_covers() {
    let server = ModelServer::start(clean);
    let page =
        &review(&served(8, "", &server), &[&MODEL[..], &["--plan", "sampled"]].concat()).json()["pages"][0];
    assert_eq!((&page["outcome"], &page["primary_tiles_total"]), (&json!("pass"), &json!(2)));
    assert!((0.2..0.3).contains(&page["share_reviewed"].as_f64().unwrap()), "{page:#}");
}

#[cfg(unix)]
#[test]
fn a_program_gets_the_images_as_files_in_a_folder_of_its_own() {
    let project = with_page(1, "");
    project.write(
        "assize.toml",
        "[providers.own]\ncommand = [\"sh\", \"-c\", 'cp ./*.png \"$HOME\"; cat > \"$HOME/brief\"']\n",
    );
    assert_eq!(review(&project, &["--model", "own/composer-2.5"]).code, 4);
    let brief = project.read("../home/brief");
    let file = brief.lines().find_map(|line| line.strip_prefix(&format!("- {T1}: "))).unwrap();
    assert_eq!(eyes::size(&std::fs::read(project.path("../home").join(file)).unwrap()), (1280, 800 + 56));
}

#[test]
fn a_reviewer_is_told_the_address_the_title_and_each_uncaught_exception() {
    let server = ModelServer::start(clean);
    let project = served(1, "<title>Notes \"2\"</title>", &server);
    assert_eq!(review(&project, &MODEL).code, 0);
    let prompt = server.requests().pop().unwrap().prompt;
    assert!(prompt.contains(r#"/page.html", the title "Notes \"2\"""#), "{prompt}");

    // The pixels are the same, and their review does not answer the new question.
    project.write("page.html", page(1, "<script>chart.draw()</script>"));
    assert_eq!(review(&project, &MODEL).code, 0);
    let prompt = server.requests().pop().unwrap().prompt;
    assert!(prompt.contains("page.html:1 threw \\\"ReferenceError: chart is not defined"), "{prompt}");
}
