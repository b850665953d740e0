//! A web server on loopback. It serves `pages/`, the pages that a test adds, and a few awkward answers.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tiny_http::{Header, Request, Response, Server};

pub struct Site {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    pages: HashMap<String, String>,
    /// Each request's address and headers.
    log: Vec<String>,
    unanswered: Vec<Request>,
}

impl Site {
    pub fn start() -> Self {
        let site = Self { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), state: Arc::default() };
        let (server, state) = (site.server.clone(), site.state.clone());
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                let state = state.clone();
                std::thread::spawn(move || answer(request, &state));
            }
        });
        site
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.server.server_addr())
    }

    /// Adds a page that can use `pages/marks.js`, and gives its URL.
    pub fn page(&self, name: &str, body: &str) -> String {
        let html = format!("<!doctype html><script src='/marks.js'></script><body>{body}");
        self.state.lock().unwrap().pages.insert(name.to_owned(), html);
        self.url(name)
    }

    /// The address and headers of each request whose path starts so.
    pub fn requests(&self, path: &str) -> Vec<String> {
        self.state.lock().unwrap().log.iter().filter(|it| it.starts_with(path)).cloned().collect()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn answer(request: Request, state: &Mutex<State>) {
    let url = request.url().to_owned();
    let headers: String = request.headers().iter().map(|header| format!("\n{header}")).collect();
    state.lock().unwrap().log.push(format!("{url}{headers}"));
    let (path, query) = url[1..].split_once('?').unwrap_or((&url[1..], ""));
    let reply =
        |kind: &str, body: String| Response::from_string(body).with_header(header("Content-Type", kind));
    let response = match path {
        "hang" => return state.lock().unwrap().unanswered.push(request),
        "redirect" => {
            reply("text/plain", String::new()).with_status_code(302).with_header(header("Location", query))
        }
        "font.ttf" => {
            std::thread::sleep(Duration::from_millis(query.split('&').next().unwrap().parse().unwrap()));
            let found = Command::new("fc-match").args(["--format=%{file}", "monospace"]).output().unwrap();
            Response::from_data(std::fs::read(String::from_utf8(found.stdout).unwrap()).unwrap())
        }
        "data.json" => reply("application/json", "{}".into()),
        "mark.svg" => {
            std::thread::sleep(Duration::from_millis(200));
            let svg = "<svg xmlns='http://www.w3.org/2000/svg' width='24' height='24'>";
            reply(
                "image/svg+xml",
                format!("{svg}<rect width='24' height='24' fill='rgb({query},77,201)'/></svg>"),
            )
        }
        _ => match state.lock().unwrap().pages.get(path).cloned().or_else(|| stored(path)) {
            Some(text) => reply(if path.ends_with(".js") { "text/javascript" } else { "text/html" }, text),
            None => reply("text/html", "<h1>Not found</h1>".into()).with_status_code(404),
        },
    };
    let _ = request.respond(response);
}

pub fn stored(name: &str) -> Option<String> {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/page/pages").join(name))
        .ok()
}

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).unwrap()
}
