//! Credentials reach the target, and neither a third party nor the pack.

use std::io::Read as _;
use std::path::Path;

use serde_json::json;

use super::site::Site;
use super::support::{DESKTOP, image, markers, tiles, whole};
use crate::support::Project;

#[test]
fn credentials_go_to_the_target_alone() {
    let (project, site, third_party) = (Project::without_git(), Site::start(), Site::start());
    let other = third_party.url("mark.svg").replace("127.0.0.1", "localhost");
    let page = format!(
        "<img src='{other}?1'><img src='/redirect?{other}?2'><script>
        const stored = localStorage.token;
        put(`<a title='${{document.cookie}} ${{stored}}'>${{stored ? mark(0) : ''}}</a>`); document.title = stored</script>"
    );
    let state = json!({
        "cookies": [{
            "name": "saved", "value": "s3cret-saved", "domain": "127.0.0.1", "path": "/", "expires": -1,
            "httpOnly": false, "secure": false, "sameSite": "Lax",
        }],
        "origins": [{
            "origin": site.url("").trim_end_matches('/'),
            "localStorage": [{ "name": "token", "value": "s3cret-stored" }],
        }],
    });
    project.write("state.json", format!("\u{feff}{state}"));
    let flags = [
        ["--context", "mobile"],
        ["--storage-state", "state.json"],
        ["--cookie", "given=s3cret-given"],
        ["--header", "X-Key: s3cret-header"],
    ];
    let target = site.page("page", &page).replace("://", "://ann:s3cret-password@");
    let manifest = whole(&project, &target, flags.as_flattened());

    assert_eq!(markers(&project, tiles(&manifest["contexts"][0])), [0, 1, 2]);
    let request = &site.requests("/page")[0];
    assert!(
        ["saved", "given", "header"].iter().all(|it| request.contains(&format!("s3cret-{it}"))),
        "{request}"
    );
    assert!(!third_party.requests("/").concat().contains("s3cret"));
    let text = all_text(&project.path("pack"));
    assert!(text.contains("given=[redacted]") && !text.contains("s3cret"));
}

const TOKENS: [&str; 4] = ["user-s3cret", "Zk8sP2qLm9Xw4Rt7Yv1Bs3cret", "query-s3cret", "fragment-s3cret"];

fn address_with_tokens(site: &Site, body: &str) -> String {
    let [user, path, query, fragment] = TOKENS;
    let page = site.page(&format!("share/{path}"), body).replace("://", &format!("://{user}@"));
    format!("{page}?tab=2&token={query}#access_token={fragment}")
}

#[test]
fn no_token_of_the_address_or_the_markup_is_written_or_printed() {
    let (project, site) = (Project::without_git(), Site::start());
    let body = "<meta name=csrf-token content=meta-s3cret><main data-session-token=d4t4-s3cret>
        <input type=hidden name=step value=s3cret><input type=hidden name=_token value=hidden-s3cret>
        <input type=password value=typed-s3cret aria-label=Password><template><input type=hidden value=s3cret></template>
        <a href='/out?page=3&amp;api_key=link-s3cret' title=hidden-s3cret>Out</a><img src='/absent.png?sig=image-s3cret'>
        <p id=echo style='width: 80px; overflow: hidden; white-space: nowrap'></p>
        <script>const boot = { anything: 'script-s3cret' };
        document.title = location.href; echo.textContent = `Your personal key is now set to ${location.search.slice(13)} today`</script>";
    let target = address_with_tokens(&site, body);
    let mut runs = Vec::new();
    for command in [
        &["review", &target, "--context", "desktop", "--out", "pack", "--delegate"][..],
        &["review", "pack", "--dry-run", "--json"],
        &["report", "pack"],
        &["review-pack", "show", "pack"],
        &["review-pack", "create", &target.replace("share", "absent"), "--context", "desktop"],
        &["review-pack", "create", &target.replace("http://user-s3cret@", "")],
        &["review-pack", "list", &target],
    ] {
        let run = project.assize(command);
        runs.push(format!("{}{}", run.stdout, run.stderr));
    }
    let text = runs.concat() + &all_text(&project.path(""));
    let leak = text.find("s3c").map(|at| &text[at.saturating_sub(200)..at + 3]);
    assert_eq!(leak, None);
    assert!(runs[0].contains("?tab=2&token=[redacted-") && runs[4].contains("HTTP 404"), "{runs:#?}");
    assert!(text.contains("/out?page=3&amp;api_key=[redacted-") && text.contains("is cut off"));
    assert!(site.requests("/share")[0].contains("token=query-s3cret"));
}

#[test]
fn pages_that_differ_in_a_token_stay_apart_and_expand_asks_for_the_address() {
    let (project, site) = (Project::without_git(), Site::start());
    let target = address_with_tokens(&site, "<script>put(rows(0, 9, 30))</script>");
    let other = target.replace("query-s3cret", "another-s3cret");
    let [first, second, again] =
        [&other, &target, &target].map(|it| whole(&project, it, &DESKTOP)["target"].take());
    assert!(first != second && second == again, "{first} {second} {again}");

    let expand = |flags: &[&str]| {
        project.assize(&[&["review-pack", "expand", "pack", "--tile", "T001"], flags].concat())
    };
    for flags in [&[][..], &["--url", &target.replace("tab=2", "tab=3")]] {
        let run = expand(flags);
        assert!(run.code == 1 && run.stderr.contains("--url"), "{run:#?}");
    }
    let run = expand(&["--url", &other]);
    assert_eq!(run.code, 0, "{run:#?}");
    let closer = image(&project, &json!("contexts/desktop-light-default/tiles/T001@2x.png"));
    assert_eq!(closer.markers(2).len(), 9);
}

fn all_text(path: &Path) -> String {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| all_text(&entry.unwrap().path())).collect();
    }
    let bytes = std::fs::read(path).unwrap();
    let mut text = String::from_utf8_lossy(&bytes).into_owned();
    let _ = flate2::read::GzDecoder::new(&bytes[..]).read_to_string(&mut text);
    text
}
