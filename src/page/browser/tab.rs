//! One page in a browser context of its own, with no cookies or cache from any other.

use std::cell::{Ref, RefCell};
use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use base64::Engine as _;
use reqwest::Url;
use serde_json::{Value, json};

use super::Browser;
use super::connection::{Line, Message};
use super::faults::{Fault, Faults};
use super::network::{Network, Styled};
use crate::page::context::Context;
use crate::page::geometry::Rect;
use crate::page::login::Login;
use crate::page::pixels::Pixels;
use crate::page::target::Target;

pub struct Tab<'a> {
    line: Line<'a>,
    browser_context: Value,
    pub(super) session: String,
    pub(super) main_frame: String,
    frame_sessions: RefCell<HashMap<String, String>>,
    theme: String,
    scale: u8,
    /// For the origin of this address alone.
    headers: Option<(Url, Vec<(String, String)>)>,
    network: RefCell<Network>,
    faults: RefCell<Faults>,
    pub timeout: Duration,
    /// Whether `screenshot_of` shows what lies outside the window.
    pub sees_beyond: bool,
}

impl<'a> Tab<'a> {
    pub fn open(browser: &'a Browser, context: &Context, scale: u8) -> Result<Self> {
        let mut tab = Self {
            line: Line::new(&browser.connection),
            browser_context: Value::Null,
            session: String::new(),
            main_frame: String::new(),
            frame_sessions: RefCell::default(),
            theme: context.theme.clone(),
            scale,
            headers: None,
            network: RefCell::default(),
            faults: RefCell::default(),
            timeout: browser.connection.timeout,
            sees_beyond: false,
        };
        let made = tab.call_in(None, "Target.createBrowserContext", json!({ "disposeOnDetach": true }))?;
        tab.browser_context = made["browserContextId"].clone();
        let id = &tab.browser_context;
        tab.line.send(
            None,
            "Browser.setDownloadBehavior",
            json!({ "behavior": "deny", "browserContextId": id }),
        );
        let target = tab.call_in(
            None,
            "Target.createTarget",
            json!({ "url": "about:blank", "browserContextId": id }),
        )?;
        tab.main_frame = target["targetId"].as_str().context("the browser opened no tab")?.to_owned();
        tab.session = tab.attach(&tab.main_frame)?;
        tab.line.page = Some(tab.session.clone());

        tab.resize(context)?;
        for (method, params) in [
            ("Emulation.setUserAgentOverride", json!({ "userAgent": user_agent(browser, context) })),
            ("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })),
            ("Page.enable", json!({})),
        ] {
            tab.call(method, params)?;
        }
        Ok(tab)
    }

    /// Gives the window that context's size and pointer.
    pub fn resize(&self, context: &Context) -> Result<()> {
        let (width, height) = (context.width, context.height);
        // Mobile emulation proper would zoom a wide page out, and its pixels would not be native.
        let metrics = json!({
            "width": width, "height": height, "screenWidth": width, "screenHeight": height,
            "deviceScaleFactor": self.scale, "mobile": false,
        });
        self.call("Emulation.setDeviceMetricsOverride", metrics)?;
        self.call("Emulation.setTouchEmulationEnabled", json!({ "enabled": context.is_touch() })).map(drop)
    }

    /// Sets `sees_beyond`. Tried on the blank page, since a browser that was started elsewhere or ignores the flag
    /// paints nothing there.
    pub fn try_beyond(&mut self, &Context { width, height, .. }: &Context) -> Result<()> {
        let style =
            format!("position: absolute; left: {width}px; top: {height}px; border: 9px solid #070707");
        let expression = format!("document.body.innerHTML = '<div style=\"{style}\"></div>'");
        self.call("Runtime.evaluate", json!({ "expression": expression }))?;
        self.sees_beyond = self.screenshot_of(Rect::new(width, height, 4, 4))? == Pixels::filled(4, 4, 7);
        Ok(())
    }

    /// The session with a frame that has a process of its own.
    pub(super) fn frame_session(&self, frame: &str) -> Result<String> {
        if let Some(session) = self.frame_sessions.borrow().get(frame) {
            return Ok(session.clone());
        }
        // A frame becomes a target only once it has been listed.
        self.call_in(None, "Target.getTargets", json!({}))?;
        let session = self.attach(frame)?;
        self.frame_sessions.borrow_mut().insert(frame.to_owned(), session.clone());
        Ok(session)
    }

    fn attach(&self, target: &str) -> Result<String> {
        let attached =
            self.call_in(None, "Target.attachToTarget", json!({ "targetId": target, "flatten": true }))?;
        let session = attached["sessionId"].as_str().context("the browser gave no session")?;
        self.line.subscribe(session);
        // Only the events are wanted, so the browser need keep no bodies.
        let buffers = json!({ "maxTotalBufferSize": 1, "maxResourceBufferSize": 1 });
        self.line.send(Some(session), "Network.enable", buffers);
        for method in ["Inspector.enable", "Runtime.enable", "Log.enable"] {
            self.line.send(Some(session), method, json!({}));
        }
        let features = json!([{ "name": "prefers-color-scheme", "value": self.theme }]);
        self.call_in(Some(session), "Emulation.setEmulatedMedia", json!({ "features": features }))?;
        self.line.send(Some(session), "Emulation.setScrollbarsHidden", json!({ "hidden": true }));
        Ok(session.to_owned())
    }

    pub fn log_in(&mut self, login: &Login, target: &Target) -> Result<()> {
        if !login.cookies.is_empty() {
            self.call("Network.setCookies", json!({ "cookies": login.cookies }))
                .context("the browser did not take the cookies; check their names and values")?;
        }
        if let Some(script) = login.storage_script() {
            self.run_before_pages(&script)?;
        }
        // Extra headers of the plain kind would go to every third party that the page calls.
        if !login.headers.is_empty() {
            self.headers = Some((target.url().clone(), login.headers.clone()));
            // Loose enough for an address with a user's name in it. `headers_for` decides.
            let pattern = format!("*{}*", target.url().host_str().unwrap_or_default());
            self.call("Fetch.enable", json!({ "patterns": [{ "urlPattern": pattern }] }))?;
        }
        Ok(())
    }

    pub fn run_before_pages(&self, script: &str) -> Result<()> {
        self.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": script })).map(drop)
    }

    pub fn call(&self, method: &str, params: Value) -> Result<Value> {
        self.call_in(Some(&self.session), method, params)
    }

    pub(super) fn call_in(&self, session: Option<&str>, method: &str, params: Value) -> Result<Value> {
        self.line.call(session, method, params, |event| self.handle(event))
    }

    pub fn network(&self) -> Ref<'_, Network> {
        self.network.borrow()
    }

    /// The files of that kind that the page has loaded, from whichever origin.
    pub fn texts_of(&self, kind: Styled) -> Result<Vec<String>> {
        let requests = self.network().styled.clone();
        let text = |(_, id): (Styled, String)| {
            let answer = self.call("Network.getResponseBody", json!({ "requestId": id }))?;
            let body = answer["body"].as_str().context("the browser gave no file")?;
            if answer["base64Encoded"] != true {
                return Ok(body.to_owned());
            }
            Ok(String::from_utf8(base64::engine::general_purpose::STANDARD.decode(body)?)?)
        };
        requests.into_iter().filter(|it| it.0 == kind).map(text).collect()
    }

    pub(super) fn faults_of(&self, frame: &str) -> Vec<Fault> {
        self.faults.borrow().of_frame(frame, &self.network().abandoned)
    }

    /// Lets time pass while the page's events are served.
    pub fn pause(&self, time: Duration) -> Result<()> {
        let deadline = Instant::now() + time;
        while let Some(message) = self.line.receive(deadline)? {
            self.handle(&message);
        }
        Ok(())
    }

    /// Waits until each open request has ended or has had `patience`. Says whether there was any.
    pub fn await_requests(&self, patience: Duration) -> Result<bool> {
        let busy_until = || self.network.borrow_mut().busy_until(patience);
        let Some(deadline) = busy_until() else { return Ok(false) };
        while busy_until().is_some()
            && let Some(message) = self.line.receive(deadline)?
        {
            self.handle(&message);
        }
        busy_until();
        Ok(true)
    }

    /// The window as it is now.
    pub fn screenshot(&self) -> Result<Pixels> {
        self.shoot(json!({ "format": "png", "optimizeForSpeed": true }))
    }

    /// A rectangle of the page. The window keeps its size and place.
    pub fn screenshot_of(&self, Rect { x, y, width, height }: Rect) -> Result<Pixels> {
        let clip = json!({ "x": x, "y": y, "width": width, "height": height, "scale": 1 });
        self.shoot(json!({ "format": "png", "optimizeForSpeed": true, "clip": clip }))
    }

    fn shoot(&self, params: Value) -> Result<Pixels> {
        let shot = self.call("Page.captureScreenshot", params)?;
        let encoded = shot["data"].as_str().context("the browser sent no screenshot")?;
        Pixels::decode(&base64::engine::general_purpose::STANDARD.decode(encoded)?)
    }

    /// The request's own headers with the login's, if it goes to the target's origin.
    fn headers_for(&self, request: &Value) -> Option<Value> {
        let origin = Url::parse(request["url"].as_str()?).ok()?.origin();
        let (_, added) = self.headers.as_ref().filter(|(target, _)| target.origin() == origin)?;
        let own = request["headers"].as_object().into_iter().flatten();
        let kept = own.filter(|(name, _)| !added.iter().any(|it| it.0.eq_ignore_ascii_case(name)));
        let all = kept.map(|(name, value)| json!({ "name": name, "value": value }));
        Some(all.chain(added.iter().map(|(name, value)| json!({ "name": name, "value": value }))).collect())
    }

    fn handle(&self, event: &Message) {
        let session = event.session_id.as_deref();
        match event.method.as_str() {
            "Page.javascriptDialogOpening" => {
                self.line.send(session, "Page.handleJavaScriptDialog", json!({ "accept": true }));
            }
            "Fetch.requestPaused" => {
                let mut request = json!({ "requestId": event.params["requestId"] });
                if let Some(headers) = self.headers_for(&event.params["request"]) {
                    request["headers"] = headers;
                }
                self.line.send(session, "Fetch.continueRequest", request);
            }
            method => {
                self.network.borrow_mut().note(&self.main_frame, method, &event.params);
                self.faults.borrow_mut().note(event);
            }
        }
    }
}

impl Drop for Tab<'_> {
    fn drop(&mut self) {
        self.line.send(
            None,
            "Target.disposeBrowserContext",
            json!({ "browserContextId": self.browser_context }),
        );
    }
}

/// A server that looks at the name gives a phone its phone's page.
fn user_agent(browser: &Browser, context: &Context) -> String {
    let phone = context.width < 600;
    if phone { browser.user_agent.replace(" Safari/", " Mobile Safari/") } else { browser.user_agent.clone() }
}
