//! A GitHub or a GitLab with one repository and pull request 7, which refuses what the real one refuses.

use std::collections::HashMap;
use std::io::Write as _;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
use tiny_http::Server;

/// The token that may write, and edit anyone's comment. The token `reader` may only read.
pub const WRITER: &str = "writer";
pub const BOT: &str = "robot[bot]";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    GitHub,
    GitLab,
}

#[derive(Default)]
pub struct State {
    /// Author and text, oldest first. An id is a position.
    pub comments: Vec<(String, String)>,
    /// Issues, and pull or merge requests.
    pub items: Vec<Value>,
    /// The method, path and query of each request.
    pub requests: Vec<String>,
}

pub struct Forge {
    kind: Kind,
    pub origin: String,
    api: String,
    state: Arc<Mutex<State>>,
}

struct Asked {
    method: String,
    path: String,
    query: HashMap<String, String>,
    token: Option<String>,
    body: Value,
}

/// The status, the body, and whether a page follows.
type Answer = (u16, Value, bool);

impl Forge {
    pub fn start(kind: Kind) -> Self {
        let (server, state) = (Server::http("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(State::default())));
        let (origin, shared) = (format!("http://{}", server.server_addr()), state.clone());
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let url = reqwest::Url::parse(&format!("http://localhost{}", request.url())).unwrap();
                let headers: HashMap<_, _> = request
                    .headers()
                    .iter()
                    .map(|it| (it.field.to_string().to_lowercase(), it.value.to_string()))
                    .collect();
                let is_json = headers.get("content-type").is_some_and(|it| it == "application/json");
                let asked = Asked {
                    method: request.method().to_string(),
                    path: url.path().to_owned(),
                    query: url.query_pairs().into_owned().collect(),
                    token: headers.get("authorization").map(|it| it.replace("Bearer ", "")),
                    body: serde_json::from_reader(request.as_reader())
                        .ok()
                        .filter(|_| is_json)
                        .unwrap_or_default(),
                };
                let mut state = shared.lock().unwrap();
                state.requests.push(format!("{} {}", asked.method, request.url()));
                let (status, body, has_more) = match kind {
                    _ if asked.token.as_deref().is_some_and(|it| ![WRITER, "reader"].contains(&it)) => {
                        refuse(401)
                    }
                    Kind::GitHub if !headers.contains_key("user-agent") => refuse(403),
                    Kind::GitHub => state.github(&asked),
                    Kind::GitLab => state.gitlab(&asked),
                };
                let link = if has_more { "Link: </elsewhere>; rel=\"next\"\r\n" } else { "" };
                let (body, mut writer) = (body.to_string(), request.into_writer());
                // tiny_http can leave a burst of connections waiting behind those that are kept alive,
                // and its own responses cannot ask the client to close.
                let head = format!("{link}Content-Length: {}\r\nConnection: close", body.len());
                write!(writer, "HTTP/1.1 {status} -\r\n{head}\r\n\r\n{body}").unwrap();
                writer.flush().unwrap();
            }
        });
        let api = format!("{origin}/api/{}", if kind == Kind::GitHub { "v3" } else { "v4" });
        Self { kind, origin, api, state }
    }

    /// The variables of a CI job for the pull request.
    pub fn job<'a>(&'a self, token: &'a str) -> Vec<(&'a str, &'a str)> {
        match self.kind {
            Kind::GitHub => vec![
                ("GITHUB_API_URL", &self.api),
                ("GITHUB_REPOSITORY", "acme/shop"),
                ("GITHUB_REF", "refs/pull/7/merge"),
                ("GITHUB_TOKEN", token),
            ],
            Kind::GitLab => vec![
                ("CI_API_V4_URL", &self.api),
                ("CI_MERGE_REQUEST_PROJECT_ID", "42"),
                ("CI_MERGE_REQUEST_IID", "7"),
                ("GITLAB_TOKEN", token),
            ],
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn comments(&self) -> Vec<String> {
        self.state().comments.iter().map(|it| it.1.clone()).collect()
    }
}

fn refuse(status: u16) -> Answer {
    (status, json!({ "message": "Refused for 192.0.2.7" }), false)
}

impl Asked {
    fn page(&self, all: Vec<Value>, default_size: usize) -> Answer {
        let number = |name: &str, default| self.query.get(name).map_or(default, |it| it.parse().unwrap());
        let (size, page) = (number("per_page", default_size).min(100), number("page", 1));
        let has_more = all.len() > page * size;
        (200, all.into_iter().skip((page - 1) * size).take(size).collect(), has_more)
    }

    fn has(&self, name: &str, value: &str) -> bool {
        self.query.get(name).is_some_and(|it| it == value)
    }
}

impl State {
    fn listed(&self, author: impl Fn(&str) -> (&'static str, Value)) -> Vec<Value> {
        let shown = |(id, (name, body)): (usize, &(String, String))| {
            let (key, author) = author(name);
            json!({ "id": id, "body": body, key: author })
        };
        self.comments.iter().enumerate().map(shown).collect()
    }

    fn write(&mut self, asked: &Asked, id: Option<&str>, longest: usize) -> Answer {
        let body = asked.body["body"].as_str().filter(|it| (1..=longest).contains(&it.chars().count()));
        match (asked.token.as_deref(), body, id) {
            (Some(WRITER), Some(body), Some(id)) => {
                self.comments[id.parse::<usize>().unwrap()].1 = body.trim().into()
            }
            (Some(WRITER), Some(body), None) => self.comments.push((BOT.into(), body.trim().into())),
            (Some(WRITER), None, _) => return refuse(422),
            _ => return refuse(403),
        }
        (if id.is_some() { 200 } else { 201 }, json!({}), false)
    }

    fn github(&mut self, asked: &Asked) -> Answer {
        let path = asked.path.strip_prefix("/api/v3/repos/acme/shop/").unwrap_or(&asked.path);
        match (asked.method.as_str(), &path.split('/').collect::<Vec<_>>()[..]) {
            _ if asked.token.is_none() => refuse(404),
            // A job's token is no user.
            ("GET", ["", "api", "v3", "user"]) => refuse(403),
            ("POST", ["", "api", "graphql"]) if asked.body["query"] == "query { viewer { login } }" => {
                (200, json!({ "data": { "viewer": { "login": BOT } } }), false)
            }
            ("GET", ["issues", "7", "comments"]) => {
                // A deleted account is null.
                asked.page(
                    self.listed(|name| ("user", json!((name != "ghost").then(|| json!({ "login": name }))))),
                    30,
                )
            }
            ("POST", ["issues", "7", "comments"]) => self.write(asked, None, 65_536),
            ("PATCH", ["issues", "comments", id]) => self.write(asked, Some(id), 65_536),
            ("GET", ["pulls"]) => {
                let fits =
                    |it: &&Value| asked.has("head", &format!("acme:{}", it["head"]["ref"].as_str().unwrap()));
                asked.page(self.items.iter().filter(fits).cloned().collect(), 30)
            }
            ("GET", ["git", "commits", sha]) if self.items[0]["head"]["sha"] == *sha => {
                (200, self.items[0]["last"].clone(), false)
            }
            _ => refuse(404),
        }
    }

    fn gitlab(&mut self, asked: &Asked) -> Answer {
        let path = asked.path.replace("/projects/acme%2Fteam%2Fshop/", "/projects/42/");
        let path = path.strip_prefix("/api/v4/projects/42/").unwrap_or(&path);
        // GitLab would carry out such a line.
        let has_action =
            asked.body["body"].as_str().is_some_and(|it| it.lines().any(|it| it.starts_with('/')));
        match (asked.method.as_str(), &path.split('/').collect::<Vec<_>>()[..]) {
            ("GET", [kind @ ("issues" | "merge_requests")]) => self.search(asked, *kind == "merge_requests"),
            _ if asked.token.is_none() => refuse(401),
            _ if has_action => refuse(400),
            ("GET", ["", "api", "v4", "user"]) => (200, json!({ "username": BOT }), false),
            ("GET", ["merge_requests", "7", "notes"]) => {
                let mut all = self.listed(|name| ("author", json!({ "username": name })));
                if !asked.has("sort", "asc") {
                    all.reverse();
                }
                // Notes that the reader may not see are taken out after paging.
                let (status, mut page, has_more) = asked.page(all, 20);
                page.as_array_mut().unwrap().retain(|it| it["author"]["username"] != "ghost");
                (status, page, has_more)
            }
            ("POST", ["merge_requests", "7", "notes"]) => self.write(asked, None, 1_000_000),
            ("PUT", ["merge_requests", "7", "notes", id]) => self.write(asked, Some(id), 1_000_000),
            _ => refuse(404),
        }
    }

    /// Every word must be there.
    fn search(&self, asked: &Asked, wants_merges: bool) -> Answer {
        if asked.token.is_none() && self.requests.iter().filter(|it| it.contains("search=")).count() > 10 {
            return refuse(429);
        }
        if asked.query.get("state").is_some_and(|it| !["opened", "closed", "all"].contains(&it.as_str())) {
            return refuse(400);
        }
        let fits = |it: &&Value| {
            let text = format!("{} {}", it["title"], it["description"]).to_lowercase();
            it["source_branch"].is_string() == wants_merges
                && asked.query["search"].split(' ').all(|word| text.contains(word))
                && asked.query.get("state").is_none_or(|state| state == "all" || it["state"] == **state)
                && !(it["confidential"] == true
                    && (asked.token.is_none() || asked.has("confidential", "false")))
        };
        asked.page(self.items.iter().filter(fits).cloned().collect(), 20)
    }
}
