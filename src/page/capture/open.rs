//! From an address to a page at rest in its named state.

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use reqwest::Url;
use serde::Deserialize;
use serde_json::json;

use super::document::{After, Document};
use super::{Job, steps};
use crate::page::address::{self, Elsewhere};
use crate::page::browser::{Browser, Tab, World};
use crate::page::context::Context;
use crate::page::settings::Step;
use crate::page::target::without_user;

/// Limit: Times that a page reloads or redirects itself. Its capture fails.
const MAX_REDIRECTS: u32 = 10;
const PAGE_TYPES: [&str; 3] = ["text/html", "application/xhtml+xml", "image/svg+xml"];

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    pub url: String,
    pub title: String,
    pub(super) content_type: String,
    fits_phones: bool,
}

impl Facts {
    pub(super) fn of(document: &Document) -> Result<Self> {
        let facts: Self = document.call("documentFacts", ())?;
        Ok(Self { url: without_user(&facts.url), ..facts })
    }

    /// Whether this is the browser's own page about an address that did not load.
    pub(super) fn is_error(&self) -> bool {
        self.url.starts_with("chrome-error:")
    }
}

pub fn tab<'a>(browser: &'a Browser, job: &Job, context: &Context, scale: u8) -> Result<Tab<'a>> {
    let mut tab = Tab::open(browser, context, scale)?;
    tab.run_before_pages(include_str!("scripts/watch.js"))?;
    tab.log_in(job.login, job.target)?;
    Ok(tab)
}

/// Fails with `Elsewhere` if the browser ends on another page, unless the state's steps lead on from there.
pub fn page<'a>(tab: &'a Tab<'a>, job: &Job<'a>, context: &Context) -> Result<Document<'a>> {
    let elsewhere = |reached: &Url| Elsewhere::of(job.target.url(), reached);
    let mut document = load(tab, job).map_err(|error| {
        // A sign-in may answer 401 or 403, or be on a host that is out of reach.
        let network = tab.network();
        let is_error_page = matches!(network.status, Some(400 | 402 | 404..));
        network.address.as_ref().filter(|_| !is_error_page).and_then(elsewhere).map_or(error, Into::into)
    })?;
    let arrival = address_of(&document)?;
    let steps = job.settings.steps(&context.state)?;
    document.check_selectors(
        steps.iter().filter_map(Step::selector).chain(job.scopes.iter().map(String::as_str)),
    )?;
    for (step, number) in steps.iter().zip(1..) {
        document = take_step(tab, job, document, step).map_err(|error| {
            let error = error.context(format!("step {number} of the state \"{}\" failed", context.state));
            match elsewhere(&arrival) {
                Some(cause) => error.context(cause),
                None => error,
            }
        })?;
    }
    if !steps.is_empty() {
        steps::hold_pointer(&document)?;
    }
    document.call::<()>("holdLoops", [true])?;
    document.resurvey(After::Scroll)?;
    let reached = address_of(&document)?;
    let acts = steps.iter().any(|step| matches!(step, Step::Click(_) | Step::Type { .. }));
    let was_led = acts && Elsewhere::of(&arrival, &reached).is_some();
    elsewhere(&reached).filter(|_| !was_led).map_or(Ok(document), |it| Err(it.into()))
}

pub fn address_of(document: &Document) -> Result<Url> {
    Url::parse(&Facts::of(document)?.url).context("the page has no valid address")
}

fn load<'a>(tab: &'a Tab<'a>, job: &Job<'a>) -> Result<Document<'a>> {
    let navigated = tab.call("Page.navigate", json!({ "url": job.target.url().as_str() }))?;
    check_status(tab)?;
    if let Some(reason) = navigated["errorText"].as_str() {
        let next = match reason {
            _ if reason.contains("_CERT_") => "the browser does not trust the site's certificate",
            _ if reason.contains("_AUTH_") => "it needs a login, which --header can give",
            "net::ERR_ABORTED" => "the address gives a download or no content",
            _ => "check the address, and that its server is running",
        };
        bail!("the page did not load ({reason}); {next}");
    }
    arrive(tab, job)
}

/// Gives the document that the step leaves, which is a new one if it followed a link or sent a form.
fn take_step<'a>(
    tab: &'a Tab<'a>,
    job: &Job<'a>,
    mut document: Document<'a>,
    step: &Step,
) -> Result<Document<'a>> {
    let mut navigations = tab.network().navigations;
    if let Err(error) = steps::perform(&document, step) {
        // An earlier step may only now have brought the page on which this one is meant.
        if !left_page(tab, navigations, true) {
            return Err(error);
        }
        document = arrive(tab, job)?;
        navigations = tab.network().navigations;
        steps::perform(&document, step)?;
    }
    let rested = document.rest(After::Step);
    if left_page(tab, navigations, rested.is_err()) { arrive(tab, job) } else { rested.map(|()| document) }
}

/// The document at rest, after any redirects that its scripts make.
fn arrive<'a>(tab: &'a Tab<'a>, job: &Job<'a>) -> Result<Document<'a>> {
    for _ in 0..MAX_REDIRECTS {
        let arrived = await_markup(tab).and_then(|()| {
            let navigations = tab.network().navigations;
            let document = World::of_page(tab).and_then(|world| Document::new(world, job.settings, ""));
            let document = document.and_then(|it| await_content(&it, navigations).map(|()| it));
            if left_page(tab, navigations, document.is_err()) { Ok(None) } else { document.map(Some) }
        });
        let Some(document) = arrived? else { continue };
        check_status(tab)?;
        let facts = Facts::of(&document)?;
        ensure!(!facts.is_error(), "the page sent the browser to an address that did not load");
        let kind = facts.content_type;
        ensure!(PAGE_TYPES.contains(&kind.as_str()), "the address gives {kind}, not a web page");
        return Ok(document);
    }
    bail!("the page keeps redirecting or reloading; name the address where it should end")
}

/// Waits for rest, and then for as long as a blank window, a loading screen or a notice of a move may still give way.
fn await_content(document: &Document, navigations: u32) -> Result<()> {
    document.rest(After::Load)?;
    let (tab, deadline) = (document.tab, Instant::now() + document.settings.patience());
    let address = address_of(document)?;
    let is_moving = || {
        let refresh = &tab.network().refresh;
        refresh.as_ref().is_some_and(|(to, due)| *due <= deadline && Elsewhere::of(&address, to).is_some())
    };
    let mut has_waited = false;
    while tab.network().navigations == navigations {
        let is_last = Instant::now() >= deadline;
        if !document.call::<bool>("isUnready", [is_last])? && !is_moving() {
            return if has_waited { document.rest(After::Load) } else { Ok(()) };
        }
        if is_last {
            break;
        }
        has_waited = true;
        tab.pause(Duration::from_millis(200))?;
        document.resurvey(After::Scroll)?;
    }
    Ok(())
}

/// A script may fail for lack of its page a moment before the browser announces the next.
pub fn left_page(tab: &Tab, navigations: u32, failed: bool) -> bool {
    if failed && tab.network().navigations == navigations {
        let _ = tab.call("Runtime.evaluate", json!({ "expression": "0" }));
    }
    tab.network().navigations != navigations
}

/// Waits for the end of the HTML. The load event may never come, if one image never does.
fn await_markup(tab: &Tab) -> Result<()> {
    let deadline = Instant::now() + tab.timeout;
    while Instant::now() < deadline {
        let state = tab.call("Runtime.evaluate", json!({ "expression": "document.readyState" }));
        if state.is_ok_and(|state| state["result"]["value"] != "loading") {
            return Ok(());
        }
        tab.pause(Duration::from_millis(20))?;
    }
    bail!(
        "the page was still loading after {} ms; if it is only slow, raise --timeout",
        tab.timeout.as_millis()
    )
}

fn check_status(tab: &Tab) -> Result<()> {
    match tab.network().status {
        Some(status @ (401 | 403)) => {
            bail!("the server answered HTTP {status}; log in with --cookie, --header or --storage-state")
        }
        Some(status @ 400..) => bail!("the server answered HTTP {status}, and an error page is not reviewed"),
        _ => Ok(()),
    }
}

/// What a reader of the pack should know, though nothing is missing from it.
pub fn warnings(document: &Document, job: &Job, context: &Context, facts: &Facts) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let page_of = |url: &str| address::bare(url).trim_end_matches('/').to_owned();
    if page_of(&facts.url) != page_of(job.target.url().as_str()) {
        warnings.push(format!("the page captured is {}, where the target led", address::bare(&facts.url)));
    }
    if context.is_touch() && !facts.fits_phones {
        warnings.push("the page has no viewport meta tag, so a phone would show it zoomed out".to_owned());
    }
    for url in &document.tab.network().abandoned {
        let url = without_user(url);
        warnings.push(format!("the request for {url} had not ended within page.patience_ms"));
    }
    for selector in document.restless.borrow().iter() {
        warnings.push(format!("{selector} never stops changing; --mask it to get the same pixels each time"));
    }
    let concealed: Vec<&String> = job.settings.hide.iter().chain(&job.settings.mask).collect();
    for selector in document.call::<Vec<String>>("matchedSelectors", [concealed])? {
        warnings.push(format!("{selector} is hidden or masked, and so is not reviewed"));
    }
    Ok(warnings)
}
