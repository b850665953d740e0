//! Another page is not the page asked for.

use super::site::Site;
use super::support::{create, markers, tiles, whole};
use crate::support::{Project, Run};

fn review(project: &Project, target: &str) -> Run {
    project.assize(&["review", target, "--context", "desktop", "--min-assurance", "checks", "--json"])
}

#[test]
fn every_way_to_another_page_is_incomplete_and_names_the_address_and_the_login_flags() {
    let (project, site) = (Project::without_git(), Site::start());
    let login = site.page("login", "<p style='color: #ddd'>Sign in</p>");
    let scrolled = "onscroll = () => history.replaceState(null, '', '/login')";
    for (target, reached) in [
        (site.url("redirect?/login?ticket=abc"), login.clone()),
        (site.url("redirect?http://127.0.0.1:1/sso"), "http://127.0.0.1:1/sso".into()),
        (
            site.page(
                "meta",
                "<meta http-equiv=refresh content='4; url=login'>One moment, we are moving you",
            ),
            login.clone(),
        ),
        (
            site.page("script", "Orders<script>setTimeout(() => location = 'login', 300)</script>"),
            login.clone(),
        ),
        (site.page("history", "Sign in<script>history.pushState(null, '', 'login')</script>"), login.clone()),
        (site.page("late", &format!("<p style='height: 3000px'>Orders<script>{scrolled}</script>")), login),
        (
            site.page("app", "Sign in<script>location.hash = '/login'</script>") + "#/orders",
            site.url("app#/login"),
        ),
    ] {
        let run = review(&project, &target);
        assert_eq!(run.code, 4, "{run:#?}");
        let step = format!("The address led to {reached}; log in with --cookie, --header or --storage-state");
        assert!(run.json()["pages"][0]["next"][0].as_str().unwrap().starts_with(&step), "{run:#?}");
    }
}

#[test]
fn a_tidied_address_passes() {
    let (project, site) = (Project::without_git(), Site::start());
    site.page("en/hours/", "<meta http-equiv=refresh content='1800; url=/login'>Nine to five");
    let target = site.page("hours.html", "<script>location.replace('/en/hours/?tab=week#top')</script>");
    let run = review(&project, &format!("{target}?utm_source=mail"));
    assert_eq!(run.code, 0, "{run:#?}");
}

#[test]
fn a_state_may_log_in_and_one_that_stays_on_the_sign_in_is_not_captured() {
    let (project, site) = (Project::without_git(), Site::start());
    project.write(
        "assize.toml",
        "[page.states]\nin = [{ click = 'button' }, { wait = 'i' }]\nout = [{ click = 'h1' }]",
    );
    site.page(
        "login",
        "<h1>Sign in</h1><button onclick=\"localStorage.user = 1; location = 'orders'\">Go</button>",
    );
    let target =
        site.page("orders", "<script>localStorage.user ? put(mark(3)) : location = 'login'</script>");
    let manifest = whole(&project, &target, &["--context", "desktop::in"]);
    assert_eq!(markers(&project, tiles(&manifest["contexts"][0])), [3]);
    let run = create(&project, &target, &["--context", "desktop::out"]);
    assert!(run.code == 4 && run.json()["not_captured"].to_string().contains("/login; log in"), "{run:#?}");
}
