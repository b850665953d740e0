//! A web server on loopback. It serves `pages/`, the pages that a test adds, and a few awkward answers.

use std::collections::HashMap;
use std::io::{self, BufRead as _, BufReader, Write as _};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub struct Site {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    pages: HashMap<String, String>,
    /// Each request's address and headers.
    log: Vec<String>,
    is_stopped: bool,
}

impl Site {
    /// Each connection has a thread and one request. A pool can leave one waiting behind those that a browser keeps open.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self { address: listener.local_addr().unwrap(), state: Arc::default() };
        let state = site.state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !state.lock().unwrap().is_stopped) {
                let state = state.clone();
                std::thread::spawn(move || answer(stream, &state));
            }
        });
        site
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.address)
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
        self.state.lock().unwrap().is_stopped = true;
        let _ = TcpStream::connect(self.address);
    }
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) -> Option<()> {
    let mut lines = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let url = lines.next()?.split(' ').nth(1)?.to_owned();
    let headers: String = lines.map(|header| format!("\n{header}")).collect();
    state.lock().unwrap().log.push(format!("{url}{headers}"));
    let (path, query) = url[1..].split_once('?').unwrap_or((&url[1..], ""));
    let reply =
        |status: u16, kind: &str, body: String| (status, format!("Content-Type: {kind}"), body.into_bytes());
    let (status, header, body) = match path {
        "hang" => return io::copy(&mut stream, &mut io::sink()).ok().map(drop),
        "redirect" => (302, format!("Location: {query}"), Vec::new()),
        "font.ttf" => {
            std::thread::sleep(Duration::from_millis(query.split('&').next().unwrap().parse().unwrap()));
            let found = Command::new("fc-match").args(["--format=%{file}", "monospace"]).output().unwrap();
            (
                200,
                "Content-Type: font/ttf".into(),
                std::fs::read(String::from_utf8(found.stdout).unwrap()).unwrap(),
            )
        }
        "data.json" => reply(200, "application/json", "{}".into()),
        "mark.svg" => {
            std::thread::sleep(Duration::from_millis(200));
            let svg = "<svg xmlns='http://www.w3.org/2000/svg' width='24' height='24'>";
            reply(
                200,
                "image/svg+xml",
                format!("{svg}<rect width='24' height='24' fill='rgb({query},77,201)'/></svg>"),
            )
        }
        _ => match state.lock().unwrap().pages.get(path).cloned().or_else(|| stored(path)) {
            Some(text) => {
                reply(200, if path.ends_with(".js") { "text/javascript" } else { "text/html" }, text)
            }
            None => reply(404, "text/html", "<h1>Not found</h1>".into()),
        },
    };
    let head = format!(
        "HTTP/1.1 {status} -\r\n{header}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(&[head.into_bytes(), body].concat()).ok()
}

pub fn stored(name: &str) -> Option<String> {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/page/pages").join(name))
        .ok()
}
