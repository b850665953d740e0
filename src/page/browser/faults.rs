//! What goes wrong in a tab, as its events tell: files that do not load, and errors in the page's scripts.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use serde_json::Value;

use super::connection::Message;
use crate::page::address::{bare, without_secrets};

/// Of each kind in each frame. A page may throw in every animation frame.
const MOST_OF_A_KIND: usize = 50;
const LONGEST_REASON: usize = 200;
/// What the browser takes as a style sheet. It reports a missing type as `text/plain`.
const STYLE_TYPES: [&str; 2] = ["text/css", "application/x-unknown-content-type"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Script,
    Stylesheet,
    /// A request that a script made.
    Data,
    Exception,
    /// An error that a framework caught and wrote to the console.
    Logged,
}

/// The twin of `Fault` in checks/shared/types.d.ts. It holds no query and no password.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Fault {
    kind: Kind,
    url: String,
    line: Option<u64>,
    reason: String,
}

#[derive(Clone)]
struct Request {
    kind: Kind,
    url: String,
    frame: String,
    /// Set if the answer's type is not what its use calls for.
    odd_type: Option<String>,
}

struct Noted {
    frame: String,
    /// The whole address of a request, or an exception's id. A later event may take the fault back by it.
    key: String,
    fault: Fault,
}

#[derive(Default)]
pub struct Faults {
    noted: Vec<Noted>,
    open: HashMap<String, Request>,
    /// The scripts and style sheets that came, by address. The browser may yet refuse them.
    arrived: HashMap<String, Request>,
    /// The frame of each of the page's own script contexts, by session and id.
    frames: HashMap<(Option<String>, u64), String>,
}

impl Faults {
    pub fn note(&mut self, event: &Message) {
        let params = &event.params;
        let context = |id: &Value| (event.session_id.clone(), id.as_u64().unwrap_or_default());
        match event.method.as_str() {
            "Network.requestWillBeSent" => self.start(params),
            "Network.responseReceived" => self.answer(text(&params["requestId"]), &params["response"]),
            "Network.loadingFinished" => _ = self.open.remove(text(&params["requestId"])),
            "Network.loadingFailed" => {
                let request = self.open.remove(text(&params["requestId"]));
                if let (Some(request), Some(reason)) = (request, why_failed(params)) {
                    self.lose(&request, reason);
                }
            }
            "Log.entryAdded" if params["entry"]["level"] == "error" => self.refuse(&params["entry"]),
            "Runtime.executionContextCreated" if params["context"]["auxData"]["isDefault"] == true => {
                let frame = text(&params["context"]["auxData"]["frameId"]);
                self.frames.insert(context(&params["context"]["id"]), frame.to_owned());
            }
            "Runtime.exceptionThrown" => {
                let details = &params["exceptionDetails"];
                if let Some(frame) = self.frames.get(&context(&details["executionContextId"])).cloned() {
                    self.throw(frame, details);
                }
            }
            // A rejected promise got its handler after all.
            "Runtime.exceptionRevoked" => {
                let key = params["exceptionId"].to_string();
                self.noted.retain(|it| it.key != key);
            }
            "Runtime.consoleAPICalled" if params["type"] == "error" => {
                let error =
                    params["args"].as_array().into_iter().flatten().find(|it| it["subtype"] == "error");
                let frame = self.frames.get(&context(&params["executionContextId"])).cloned();
                if let (Some(frame), Some(error)) = (frame, error) {
                    self.add(frame, String::new(), Fault::of_error(Kind::Logged, error, params));
                }
            }
            "Page.frameNavigated" => {
                let frame = text(&params["frame"]["id"]);
                self.noted.retain(|it| it.frame != frame);
                self.open.retain(|_, it| it.frame != frame);
                self.arrived.retain(|_, it| it.frame != frame);
            }
            _ => {}
        }
    }

    /// Those of the frame's present document. `overdue` has the addresses that nothing waits for any more.
    pub fn of_frame(&self, frame: &str, overdue: &BTreeSet<String>) -> Vec<Fault> {
        let is_overdue = |it: &&Request| overdue.contains(it.url.split('?').next().unwrap_or_default());
        let mut silent: Vec<_> =
            self.open.values().filter(|it| it.frame == frame).filter(is_overdue).collect();
        silent.sort_by_key(|it| &it.url);
        let silent = silent.into_iter().map(|it| it.fault("no answer within page.patience_ms".to_owned()));
        self.noted.iter().filter(|it| it.frame == frame).map(|it| it.fault.clone()).chain(silent).collect()
    }

    fn start(&mut self, params: &Value) {
        let kind = match text(&params["type"]) {
            "Script" => Kind::Script,
            "Stylesheet" => Kind::Stylesheet,
            "Fetch" | "XHR" => Kind::Data,
            _ => return,
        };
        let (url, frame) = (text(&params["request"]["url"]).to_owned(), text(&params["frameId"]).to_owned());
        // A redirect keeps the address that the page named. A worker's script has no loader.
        if !url.starts_with("data:") && !text(&params["loaderId"]).is_empty() {
            let request = Request { kind, url, frame, odd_type: None };
            self.open.entry(text(&params["requestId"]).to_owned()).or_insert(request);
        }
    }

    fn answer(&mut self, id: &str, response: &Value) {
        let Some(mut request) = self.open.get(id).cloned() else { return };
        if let Some(status @ 400..) = response["status"].as_u64() {
            return self.lose(&request, format!("HTTP {status}"));
        }
        // A second try has succeeded.
        self.noted.retain(|it| it.key != request.url || it.frame != request.frame);
        let served = text(&response["mimeType"]);
        let odd_type = format!("it is served as {served}");
        match request.kind {
            Kind::Stylesheet if !STYLE_TYPES.contains(&served) => self.lose(&request, odd_type),
            Kind::Script if !served.contains("script") => request.odd_type = Some(odd_type),
            _ => {}
        }
        if request.kind != Kind::Data {
            self.arrived.insert(text(&response["url"]).to_owned(), request);
        }
    }

    /// Only the console tells of a file that came and was then refused.
    fn refuse(&mut self, entry: &Value) {
        let message = text(&entry["text"]);
        let mut named = message.split('\'').chain([text(&entry["url"])]);
        let Some(request) = named.find_map(|url| self.arrived.get(url)).cloned() else { return };
        if message.contains("'integrity' attribute") && message.contains("blocked") {
            self.lose(&request, "it does not match its integrity attribute".to_owned());
        } else if let Some(reason) = request.odd_type.clone().filter(|_| message.contains("MIME type")) {
            self.lose(&request, reason);
        }
    }

    fn throw(&mut self, frame: String, details: &Value) {
        // A server that answers every address with its home page gives HTML for a script that it lacks.
        if details["exception"]["className"] == "SyntaxError"
            && text(&details["exception"]["description"]).contains("'<'")
            && let Some(request) = self.arrived.get(text(&details["url"])).cloned()
            && let Some(reason) = request.odd_type.clone()
        {
            return self.lose(&request, reason);
        }
        let fault = Fault::of_error(Kind::Exception, &details["exception"], details);
        self.add(frame, details["exceptionId"].to_string(), fault);
    }

    /// The first reason is the cause, and later ones follow from it.
    fn lose(&mut self, request: &Request, reason: String) {
        if !self.noted.iter().any(|it| it.key == request.url && it.frame == request.frame) {
            self.add(request.frame.clone(), request.url.clone(), request.fault(reason));
        }
    }

    fn add(&mut self, frame: String, key: String, fault: Fault) {
        let like = || self.noted.iter().filter(|it| it.frame == frame && it.fault.kind == fault.kind);
        if like().count() < MOST_OF_A_KIND && like().all(|it| it.fault != fault) {
            self.noted.push(Noted { frame, key, fault });
        }
    }
}

impl Request {
    fn fault(&self, reason: String) -> Fault {
        Fault { kind: self.kind, url: bare(&self.url), line: None, reason }
    }
}

impl Fault {
    /// `site` has the place where it was thrown or logged, or the stack of calls there.
    fn of_error(kind: Kind, error: &Value, site: &Value) -> Self {
        let calls = site["stackTrace"]["callFrames"].as_array().into_iter().flatten();
        let place = [site].into_iter().chain(calls).find(|it| !text(&it["url"]).is_empty());
        let said = error["description"].as_str().or(error["value"].as_str());
        Self {
            kind,
            url: place.map(|it| bare(text(&it["url"]))).unwrap_or_default(),
            line: place.and_then(|it| it["lineNumber"].as_u64()).map(|line| line.saturating_add(1)),
            reason: said.map_or_else(|| error["value"].to_string(), first_line),
        }
    }
}

/// None if the page itself called the request off.
fn why_failed(params: &Value) -> Option<String> {
    match text(&params["blockedReason"]) {
        _ if params["corsErrorStatus"].is_object() => Some("CORS forbids it".to_owned()),
        "csp" => Some("the page's content security policy forbids it".to_owned()),
        "" if params["canceled"] == true => None,
        "" => Some(text(&params["errorText"]).to_owned()),
        reason => Some(format!("the browser blocked it: {reason}")),
    }
}

/// Without the stack that follows.
fn first_line(message: &str) -> String {
    let line = message.trim_start().lines().next().unwrap_or_default();
    without_secrets(line).chars().take(LONGEST_REASON).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
