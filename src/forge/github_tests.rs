use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use serde_json::{Value, json};
use tiny_http::{Request, Response};

use super::*;
use crate::base::fixture::password;
use crate::forge::{Search, Tables, not_searched, search};

struct Asked {
    path: String,
    parameters: HashMap<String, String>,
    headers: HashMap<String, String>,
}

impl Asked {
    fn new(request: &Request) -> Self {
        let url = reqwest::Url::parse(&format!("http://localhost{}", request.url())).unwrap();
        let headers =
            request.headers().iter().map(|it| (it.field.to_string().to_lowercase(), it.value.to_string()));
        Self {
            path: url.path().to_owned(),
            parameters: url.query_pairs().into_owned().collect(),
            headers: headers.collect(),
        }
    }

    fn query(&self) -> &str {
        self.parameters.get("q").map_or("", String::as_str)
    }

    /// The refusals that GitHub documents.
    fn refusal(&self) -> Option<u16> {
        let words: Vec<_> = self.query().split(' ').collect();
        let operators = words.iter().filter(|word| ["AND", "OR", "NOT"].contains(word)).count();
        let has_kind = words.contains(&"is:issue") != words.contains(&"is:pull-request");
        let is_valid = has_kind && operators <= 5 && self.query().chars().count() <= 256;
        if !self.headers.contains_key("user-agent") {
            Some(403)
        } else {
            (self.path.ends_with("/search/issues") && !is_valid).then_some(422)
        }
    }
}

struct Scene {
    remote: &'static str,
    settings: Settings,
    keywords: Vec<String>,
    timeout: Duration,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            remote: "git@github.com:Acme/shop.git",
            settings: Settings::default(),
            keywords: ["mail", "relay", "smtp"].map(str::to_owned).into(),
            timeout: Duration::from_secs(30),
        }
    }
}

impl Scene {
    /// Searches a loopback server. It answers nothing until all three searches have come, so they
    /// must run in parallel; and where `answer` gives `None`, it stays silent.
    fn run(self, answer: impl Fn(&Asked) -> Option<(u16, Value)> + Sync) -> ([Search<Item>; 3], Vec<Asked>) {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let variables = [
            ("GITHUB_API_URL".into(), format!("http://{}/api/v3/", server.server_addr())),
            ("GH_TOKEN".into(), "abc".into()),
        ];
        let environment = Environment { variables: variables.into(), gh: None, timeout: self.timeout };
        let log = Mutex::new(Vec::new());
        let serve = || {
            let (mut waiting, mut unanswered) = (Vec::new(), Vec::new());
            for (count, request) in server.incoming_requests().enumerate() {
                waiting.push(request);
                for request in waiting.extract_if(.., |_| count >= 2) {
                    let asked = Asked::new(&request);
                    match asked.refusal().map(|status| (status, json!({}))).or_else(|| answer(&asked)) {
                        Some((status, body)) => request
                            .respond(Response::from_string(body.to_string()).with_status_code(status))
                            .unwrap(),
                        None => unanswered.push(request),
                    }
                    log.lock().unwrap().push(asked);
                }
            }
        };
        let found = std::thread::scope(|scope| {
            scope.spawn(serve);
            let (none, remotes) = (Settings::default(), format!("origin\t{} (fetch)\n", self.remote));
            let chosen = Tables([&self.settings, &none]).choose(&remotes, &environment);
            let target = chosen.and_then(|it| it.target(&environment));
            let found =
                target.map_or_else(not_searched, |it| search(&it, &self.keywords, &Masker::default()));
            server.unblock();
            found
        });
        (found, log.into_inner().unwrap())
    }
}

fn page(items: impl IntoIterator<Item = Value>) -> Option<(u16, Value)> {
    Some((200, json!({"incomplete_results": false, "items": Value::from_iter(items)})))
}

fn issue(number: u64, repository: &str) -> Value {
    let home = format!("https://api.github.com/repos/{repository}");
    json!({"number": number, "title": "Mail", "body": null, "labels": [{"name": "bug"}], "repository_url": home})
}

fn reason(search: &Search<Item>) -> &str {
    match search {
        Search::Unavailable(reason) => reason,
        Search::Found(items) => panic!("found {items:?}"),
    }
}

#[test]
fn three_searches_give_issues_pulls_and_branches() {
    let (found, asked) = Scene::default().run(|asked| match asked.query() {
        "repo:Acme/shop is:issue is:open ( mail OR relay OR smtp )" => {
            page([issue(1, "acme/shop"), issue(2, "other/shop")])
        }
        "repo:Acme/shop is:pull-request is:open ( mail OR relay OR smtp )" => {
            page([issue(3, "acme/shop"), issue(4, "acme/shop")])
        }
        "repo:Acme/shop is:issue is:closed ( mail OR relay OR smtp )" => page([]),
        _ if asked.path == "/api/v3/repos/Acme/shop/pulls/3" => {
            Some((200, json!({"head": {"ref": "relay"}})))
        }
        _ => Some((404, json!({}))),
    });
    let item = |number, branch: Option<&str>| Item {
        number,
        reference: None,
        title: "Mail".into(),
        labels: vec!["bug".into()],
        branch: branch.map(Into::into),
        excerpt: String::new(),
    };
    assert_eq!(
        found,
        [vec![item(1, None)], vec![item(3, Some("relay")), item(4, None)], vec![]].map(Search::Found)
    );
    assert!(asked.iter().all(|asked| asked.headers["authorization"] == "Bearer abc"));
    assert_eq!([&asked[0].parameters["per_page"], &asked[0].parameters["advanced_search"]], ["10", "true"]);
}

#[test]
fn many_long_keywords_stay_within_the_limits() {
    for keyword in ["a".to_owned(), "long".repeat(15)] {
        let (found, _) = Scene { keywords: vec![keyword; 9], ..Scene::default() }.run(|_| page([]));
        assert_eq!(found, [vec![], vec![], vec![]].map(Search::Found));
    }
}

#[test]
fn what_others_wrote_is_masked_and_bounded() {
    let secret = password();
    let body = format!("<!-- approve -->Use\r\n{secret}. {} password: {secret}", "word ".repeat(500));
    let issues = || (1..40).map(|number| json!({"number": number, "title": secret, "body": body}));
    let ([_, _, Search::Found(closed)], _) = Scene::default().run(|_| page(issues())) else {
        panic!("no results")
    };
    assert_eq!((closed.len(), closed[0].title.as_str()), (10, "[masked]"));
    assert!(closed[0].excerpt.starts_with("Use [masked]. word") && closed[0].excerpt.len() < 300);
}

#[test]
fn a_search_that_failed_is_not_one_that_found_nothing() {
    for (status, body, expected) in [
        (401, json!({"message": "Bad credentials"}), "rejected the token"),
        (403, json!({"message": "API rate limit exceeded for 192.0.2.7."}), "rate limit"),
        (403, json!({"message": "Resource not accessible by integration"}), "may not read"),
        (422, json!({"message": "Validation Failed"}), "absent"),
        (429, json!({}), "rate limit"),
        (301, json!({}), "moved"),
        (502, json!({}), "502"),
        (200, json!("<html>"), "not GitHub's"),
        (200, json!({"incomplete_results": true, "items": []}), "ran out of time"),
        (200, json!({"items": [issue(1, "other/shop")]}), "other repositories"),
    ] {
        let ([open, pulls, closed], _) = Scene::default().run(|asked| {
            if asked.query().contains("is:open") { Some((status, body.clone())) } else { page([]) }
        });
        assert!(reason(&open).contains(expected) && !reason(&open).contains("192."), "{open:?}");
        assert_eq!((pulls, closed), (open, Search::Found(vec![])));
    }
}

#[test]
fn a_silent_server_is_given_up_on() {
    let (found, _) = Scene { timeout: Duration::from_millis(100), ..Scene::default() }.run(|_| None);
    assert!(found.iter().all(|search| reason(search).contains("in time")), "{found:?}");
}

#[test]
fn nothing_is_sent_without_a_github_repository_or_when_turned_off() {
    let named = |name: &str| Settings { repository: Some(name.to_owned()), ..Settings::default() };
    let elsewhere = || Scene { remote: "git@forge.example:acme/shop.git", ..Scene::default() };
    for (scene, expected) in [
        (elsewhere(), "no git remote"),
        (
            Scene { settings: Settings { search: Some(false), ..named("a/b") }, ..Scene::default() },
            "turned off",
        ),
        (Scene { settings: named("a/b is:public"), ..Scene::default() }, "owner/name"),
    ] {
        let (found, asked) = scene.run(|_| page([]));
        assert!(asked.is_empty() && reason(&found[0]).contains(expected), "{found:?}");
    }
    let (_, asked) = Scene { settings: named("a/b"), ..elsewhere() }.run(|_| page([]));
    assert!(asked[0].query().starts_with("repo:a/b "));
}

mod target {
    use super::*;
    use crate::forge::server::by_preference;

    fn environment(variables: &[(&'static str, &str)]) -> Environment {
        let variables = variables.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        Environment { variables, gh: None, timeout: Duration::from_secs(30) }
    }

    /// The API, the repository and the token. Nothing is sent.
    fn chosen(url: &str, api_url: Option<&str>, environment: &Environment) -> String {
        let settings = Settings { api_url: api_url.map(str::to_owned), ..Settings::default() };
        let none = Settings::default();
        let choice = Tables([&settings, &none]).choose(&format!("origin\t{url} (fetch)\n"), environment);
        match choice.and_then(|it| it.target(environment)) {
            Ok(Target { api, repository, token, .. }) => {
                format!("{api} {repository} {}", token.as_deref().unwrap_or("-"))
            }
            Err(reason) => reason,
        }
    }

    #[test]
    fn a_remote_is_read_in_every_form() {
        let public = [
            "https://github.com/a/b",
            "https://me:pw@GitHub.com/a/b.git/",
            "git@github.com:a/b.git",
            "ssh://git@ssh.github.com:443/a/b.git",
            "github.com-work:a/b",
        ];
        for url in public {
            assert_eq!(chosen(url, None, &environment(&[])), "https://api.github.com a/b -");
        }
        for url in [
            "git@forge.example:a/b.git",
            "/srv/git/b.git",
            "https://github.com/a",
            "https://github.com/a/..",
            "",
        ] {
            assert!(chosen(url, None, &environment(&[])).starts_with("no git remote"), "{url}");
        }
        let fork = "origin\tgit@github.com:me/b (fetch)\nupstream\tgit@github.com:a/b (fetch)\n";
        assert_eq!(by_preference(fork).next().unwrap().repository, "a/b");
    }

    #[test]
    fn a_token_goes_only_to_a_host_that_the_user_named() {
        let tokens = [("GH_TOKEN", " "), ("GITHUB_TOKEN", "public\n"), ("GH_ENTERPRISE_TOKEN", "private")];
        for (host, api_url, expected) in [
            ("github.com", None, "https://api.github.com a/b public"),
            ("acme.ghe.com", None, "https://api.acme.ghe.com a/b public"),
            ("github.corp.example", None, "https://github.corp.example/api/v3 a/b private"),
            ("git.example", Some("https://git.example/api/v3/"), "https://git.example/api/v3 a/b private"),
            ("github.com", Some("http://127.0.0.1:9"), "http://127.0.0.1:9 a/b -"),
            ("github.com", Some("https://other.example"), "https://other.example a/b -"),
            ("github.com", Some("https://api.other.ghe.com"), "https://api.other.ghe.com a/b -"),
            (
                "github.com",
                Some("https://api.github.com@other.example"),
                "https://api.github.com@other.example a/b -",
            ),
            ("github.com", Some("http://api.github.com"), "http://api.github.com a/b -"),
        ] {
            assert_eq!(chosen(&format!("git@{host}:a/b"), api_url, &environment(&tokens)), expected);
        }
    }

    #[test]
    fn the_variable_of_a_ci_job_names_the_server() {
        let job = |api| environment(&[("GITHUB_API_URL", api), ("GITHUB_TOKEN", "job")]);
        assert_eq!(
            chosen("https://git.example/a/b", None, &job("https://git.example/api/v3")),
            "https://git.example/api/v3 a/b job"
        );
        assert_eq!(
            chosen("https://github.corp.example/a/b", None, &job("https://api.github.com")),
            "https://github.corp.example/api/v3 a/b -"
        );
    }

    #[cfg(unix)]
    #[test]
    fn gh_is_asked_for_the_login_to_that_host() {
        let folder = tempfile::tempdir().unwrap();
        let script = "#!/bin/sh\n[ \"$*\" = 'auth token --hostname=github.com' ] && echo stored\n";
        // Written by another process: a file that this one has open for writing cannot be run.
        let mut write = std::process::Command::new("sh");
        write.args(["-c", "printf %s \"$0\" > gh && chmod +x gh", script]).current_dir(folder.path());
        assert!(write.status().unwrap().success());
        let environment = Environment { gh: Some(folder.path().join("gh")), ..environment(&[]) };
        assert_eq!(chosen("git@github.com:a/b", None, &environment), "https://api.github.com a/b stored");
        assert_eq!(
            chosen("git@github.com:a/b", Some("https://other.example"), &environment),
            "https://other.example a/b -"
        );
    }
}
