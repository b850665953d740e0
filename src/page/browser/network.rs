//! What a tab is loading, as its events tell.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use reqwest::Url;
use serde_json::Value;

/// Kinds of request that stay open by design, or that draw nothing.
const UNAWAITED: [&str; 6] = ["EventSource", "WebSocket", "Media", "Ping", "Prefetch", "CSPViolationReport"];

struct Request {
    /// Without its query, which may hold a token and differs from poll to poll.
    url: String,
    frame: String,
    loader: String,
    started: Instant,
}

/// A kind of file that can hold media queries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Styled {
    Sheet,
    /// An SVG file.
    Drawing,
}

#[derive(Default)]
pub struct Network {
    open: HashMap<String, Request>,
    /// Addresses that did not answer in time. Nothing waits for them again.
    pub abandoned: BTreeSet<String>,
    /// The HTTP status of the page itself.
    pub status: Option<u64>,
    /// The last address that was asked for as the page itself, whether or not it loaded.
    pub address: Option<Url>,
    /// Where the page has said that it will go, by a `Refresh` header or tag, and when.
    pub refresh: Option<(Url, Instant)>,
    /// Grows when the page is replaced by another.
    pub navigations: u32,
    /// Grows when a request ends.
    pub finished: u32,
    /// The id of each request that gave such a file.
    pub(super) styled: Vec<(Styled, String)>,
    /// Whether a server has asked to be told the colour scheme.
    pub hints_at_scheme: bool,
}

impl Network {
    pub fn note(&mut self, main_frame: &str, method: &str, params: &Value) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        match method {
            "Network.requestWillBeSent" => {
                if params["type"] == "Document" && params["frameId"] == main_frame {
                    let request = &params["request"];
                    self.address = (text(&request["url"]) + &text(&request["urlFragment"])).parse().ok();
                }
                let url =
                    text(&params["request"]["url"]).split(['?', '#']).next().unwrap_or_default().to_owned();
                let (frame, loader) = (text(&params["frameId"]), text(&params["loaderId"]));
                // A worker's script has no loader, and its end is reported to the worker.
                let is_awaited = !UNAWAITED.iter().any(|kind| params["type"] == *kind)
                    && !loader.is_empty()
                    && !url.starts_with("data:")
                    && !self.abandoned.contains(&url);
                if is_awaited {
                    self.open.insert(
                        text(&params["requestId"]),
                        Request { url, frame, loader, started: Instant::now() },
                    );
                }
            }
            "Network.responseReceived" => {
                let (kind, response) = (&params["type"], &params["response"]);
                let status = response["status"].as_u64();
                if kind == "Document" {
                    self.status = if params["frameId"] == main_frame { status } else { self.status };
                    self.hints_at_scheme |=
                        response["headers"].to_string().to_lowercase().contains("color-scheme");
                }
                // The other kind is the tab's icon.
                let is_drawing = response["mimeType"] == "image/svg+xml" && kind != "Other";
                let styled = if kind == "Stylesheet" {
                    Some(Styled::Sheet)
                } else {
                    is_drawing.then_some(Styled::Drawing)
                };
                let styled = styled.filter(|_| status < Some(400));
                self.styled.extend(styled.map(|it| (it, text(&params["requestId"]))));
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                self.finished += u32::from(self.open.remove(&text(&params["requestId"])).is_some());
            }
            "Page.frameScheduledNavigation"
                if params["frameId"] == main_frame && text(&params["reason"]).ends_with("Refresh") =>
            {
                let delay = Duration::try_from_secs_f64(params["delay"].as_f64().unwrap_or_default());
                let due = delay.ok().and_then(|delay| Instant::now().checked_add(delay));
                self.refresh = text(&params["url"]).parse().ok().zip(due);
            }
            "Page.frameDetached" => self.open.retain(|_, request| params["frameId"] != request.frame),
            "Page.frameNavigated" if params["frame"]["id"] == main_frame => {
                self.navigations += 1;
                self.refresh = None;
                self.styled.clear();
                self.open.retain(|_, request| params["frame"]["loaderId"] == request.loader);
            }
            _ => {}
        }
    }

    pub fn is_idle(&self) -> bool {
        self.open.is_empty()
    }

    /// When the last open request will have had `patience`. Those that have had it are abandoned.
    pub fn busy_until(&mut self, patience: Duration) -> Option<Instant> {
        let overdue = self.open.extract_if(|_, request| request.started.elapsed() >= patience);
        self.abandoned.extend(overdue.map(|(_, request)| request.url));
        self.open.values().map(|request| request.started + patience).max()
    }
}
