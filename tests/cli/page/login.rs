//! Credentials reach the target, and neither a third party nor the pack.

use std::io::Read as _;
use std::path::Path;

use serde_json::json;

use super::site::Site;
use super::support::{markers, tiles, whole};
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

fn all_text(path: &Path) -> String {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| all_text(&entry.unwrap().path())).collect();
    }
    let bytes = std::fs::read(path).unwrap();
    let mut text = String::from_utf8_lossy(&bytes).into_owned();
    let _ = flate2::read::GzDecoder::new(&bytes[..]).read_to_string(&mut text);
    text
}
