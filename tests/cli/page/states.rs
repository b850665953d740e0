//! Named states really perform their steps.

use super::site::Site;
use super::support::{create, json, markers, tiles, whole};
use crate::support::Project;

const PAGE: &str = "<style>#tip { display: none } #help:hover + #tip { display: block }</style>
    <script>put(`${rows(0, 1, 1500)}<button id=more>More</button><p id=out></p>
        <form action=/results><input name=q value=old></form><p id=help>Help</p><div id=tip>${rows(2, 4, 1200)}</div>`);
    more.onclick = event => event.isTrusted && setTimeout(() => out.innerHTML = mark(1), 1300)</script>";

const STATES: &str = r##"[page.states]
open = [{ click = "#more" }, { wait = "#out i" }]
tip = [{ hover = "#help" }, { wait_ms = 10 }]
search = [{ type = { into = "input", text = "7 é\n" } }, { wait = "#results" }]
broken = [{ click = "#more" }, { click = "#absent" }]
"##;

#[test]
fn clicking_hovering_and_typing_change_the_tiles() {
    let (project, site) = (Project::without_git(), Site::start());
    project.write("assize.toml", STATES);
    site.page("results", "<p id=results><script>put(mark(9))</script>");
    let flags = ["mobile", "mobile::open", "mobile::tip", "mobile::search"].map(|it| ["--context", it]);
    let manifest = whole(&project, &site.page("page", PAGE), flags.as_flattened());
    let seen: Vec<_> =
        manifest["contexts"].as_array().unwrap().iter().map(|it| markers(&project, tiles(it))).collect();
    assert_eq!(seen, [&[0][..], &[0, 1], &[0, 2, 3], &[9]]);
    assert!(
        site.requests("/results")[0].starts_with("/results?q=7+%E9\n"),
        "{:?}",
        site.requests("/results")
    );
}

#[test]
fn a_step_that_fails_fails_its_context_alone() {
    let (project, site) = (Project::without_git(), Site::start());
    project.write("assize.toml", format!("[page]\npatience_ms = 1000\n{STATES}"));
    let run =
        create(&project, &site.page("page", PAGE), &["--context", "mobile", "--context", "mobile::broken"]);
    assert_eq!(run.code, 4, "{run:#?}");
    let gap = &json(&project, "pack/evidence/capture.json")["not_captured"][0];
    assert_eq!(gap["context_id"], "mobile-light-broken");
    assert!(["step 2", "#absent"].iter().all(|it| gap["reason"].to_string().contains(it)), "{gap}");
    assert!(!project.path("pack/contexts/mobile-light-broken").exists());
    assert_eq!(
        project.assize(&["review-pack", "show", "pack", "--json"]).json()["not_captured"],
        run.json()["not_captured"]
    );
}

#[test]
fn a_state_without_steps_is_refused() {
    let project = Project::without_git();
    project.write("page.html", "<p>Hello");
    let run = create(&project, "page.html", &["--context", "desktop:light:menu"]);
    assert!(run.code == 1 && run.stderr.contains("[page.states]"), "{run:#?}");
}
