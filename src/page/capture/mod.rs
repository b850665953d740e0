//! Captures one context of a page the way a visitor sees it: by scrolling, one window at a time.
//!
//! The window keeps its size, so `100vh` and virtual lists behave. Views are joined into tiles and written as
//! they come, so memory does not grow with the page.

mod document;
mod later;
mod montage;
mod open;
mod reshoot;
mod scheme;
mod steps;
mod stitch;
mod surface;
mod tiles;
mod warm_up;
mod wheel;
pub mod widths;

use std::path::Path;

use anyhow::{Result, ensure};
use document::{After, Document};
use serde_json::Value;
use stitch::Stitcher;
use surface::{Described, Surface};

use super::address::{self, Elsewhere};
use super::browser::Browser;
use super::checks::{Inspection, Report};
use super::context::Context;
use super::geometry::{Place, Rect};
use super::login::Login;
use super::settings::Settings;
use super::target::Target;
pub use open::Facts;
pub use reshoot::reshoot;
pub use tiles::{Shot, Source};

/// Limit: Frames within frames. Deeper ones are not captured, and the review is incomplete.
const MAX_FRAME_DEPTH: usize = 6;

/// What is the same for every context.
pub struct Job<'a> {
    pub target: &'a Target,
    pub settings: &'a Settings,
    pub login: &'a Login,
    pub scopes: &'a [String],
    pub max_tiles: usize,
}

#[derive(Clone)]
pub struct Captured {
    pub facts: Facts,
    pub html: String,
    /// The names and values of the fields that no visitor sees.
    pub fields: Vec<(String, String)>,
    pub signature: Value,
    /// Each text that is drawn, with how far down the page it is.
    pub texts: Vec<(i32, String)>,
    /// The size of the page itself.
    pub page: Rect,
    /// In the order taken.
    pub shots: Vec<Shot>,
    /// Each scroller and frame, and where its box is in the surface around it.
    pub surfaces: Vec<(String, Place)>,
    /// What is in no tile, and why.
    pub gaps: Vec<String>,
    /// Whether the tile budget ran out.
    pub capped: bool,
    pub warnings: Vec<String>,
    pub reports: Vec<Report>,
}

/// Writes the tiles into `folder`, under temporary names. `if_dark_differs` is called, once or more, if the page may
/// look different in dark.
pub fn capture(
    browser: &Browser,
    job: &Job,
    context: &Context,
    folder: &Path,
    if_dark_differs: Option<&dyn Fn()>,
) -> Result<Captured> {
    let mut tab = open::tab(browser, job, context, 1)?;
    tab.try_beyond(context)?;
    let document = open::page(&tab, job, context)?;
    let opened = open::address_of(&document)?;
    let navigations = tab.network().navigations;
    let judge_scheme = || if_dark_differs.filter(|_| scheme::may_differ(&document)).map_or((), |tell| tell());
    // The dark context can start at once, though only the end shows all that the page loads.
    judge_scheme();
    let captured = capture_open(&document, job, context, folder);
    judge_scheme();
    let was_replaced = tab.network().navigations != navigations;
    let left_for = match &captured {
        _ if was_replaced => tab.network().address.clone(),
        // A feed rewrites its address as it is scrolled, and is still the same page.
        Ok(captured) => captured.facts.url.parse().ok().filter(address::is_sign_in),
        Err(_) => None,
    };
    if let Some(elsewhere) = left_for.and_then(|reached| Elsewhere::of(&opened, &reached)) {
        return Err(elsewhere.into());
    }
    ensure!(!was_replaced, "the page loaded again while it was captured; wait for that in a state");
    captured
}

/// The addresses that the page links to.
pub fn links(browser: &Browser, job: &Job, context: &Context) -> Result<Vec<String>> {
    let tab = open::tab(browser, job, context, 1)?;
    open::page(&tab, job, context)?.call("documentLinks", ())
}

fn capture_open(document: &Document, job: &Job, context: &Context, folder: &Path) -> Result<Captured> {
    let mut stitcher = Stitcher::new(folder, job.max_tiles, Inspection::new(context, job.settings));
    let page = Surface::page(document);
    // What a step opened may close at the first scroll.
    if !job.settings.steps(&context.state)?.is_empty() {
        stitcher.screen(&page, Source::State)?;
    }
    rest_frames(&page, 0)?;
    let extent = stitcher.document(&page, &Source::Page)?;
    for selector in job.scopes {
        let matches: Vec<Described> = document.call("scopeSurfaces", [selector])?;
        if matches.is_empty() {
            stitcher.gaps.push(format!("the scope {selector} matches nothing visible"));
        }
        for found in matches {
            let source = Source::Scope { given: selector.clone(), element: found.selector.clone() };
            stitcher.scope(&page.sibling(&found), &source, &found.place)?;
        }
    }
    let mut surfaces = Vec::new();
    capture_ports(&mut stitcher, &page, 0, &mut surfaces)?;

    let facts = Facts::of(document)?;
    let mut warnings = open::warnings(document, job, context, &facts)?;
    let (html, signature) = (document.call("documentHtml", ())?, document.call("documentSignature", ())?);
    let (fields, texts) = (document.call("documentFields", ())?, document.call("documentTexts", ())?);
    // These leave the page changed.
    stitcher.widgets(&page)?;
    stitcher.late_pieces(&page)?;
    warnings.append(&mut stitcher.warnings);
    let (shots, gaps, capped, reports) = stitcher.finish();
    Ok(Captured {
        facts,
        html,
        fields,
        signature,
        texts,
        page: extent,
        shots,
        surfaces,
        gaps,
        capped,
        warnings,
        reports,
    })
}

/// Brings each frame to rest before the tiles around it are taken. One that fails is recorded at its own turn.
fn rest_frames(root: &Surface, depth: usize) -> Result<()> {
    let frames: Vec<Described> = root.document.call("framesInSight", ())?;
    for frame in frames.iter().filter(|_| depth < MAX_FRAME_DEPTH).map(|frame| root.sibling(frame)) {
        if let Ok(Some(document)) = frame.enter() {
            let _ = rest_frames(&frame.inside(&document), depth + 1);
        }
    }
    if frames.is_empty() {
        return Ok(());
    }
    root.document.call::<()>("scrollBack", ())?;
    root.document.rest(After::Scroll)
}

/// Captures what the scrollers and frames in one document hold.
fn capture_ports(
    stitcher: &mut Stitcher,
    root: &Surface,
    depth: usize,
    seen: &mut Vec<(String, Place)>,
) -> Result<()> {
    loop {
        // Scrolling one may bring more into being.
        root.document.try_wheel()?;
        let ports: Vec<Described> = root.document.call("newPorts", ())?;
        if stitcher.is_capped() {
            return Ok(());
        }
        if ports.is_empty() {
            let lost: Vec<String> = root.document.call("lostPorts", ())?;
            stitcher.gaps.extend(lost.first().map(|first| {
                format!(
                    "the inside of {} scrollers or frames that exist only while in view, such as {first}",
                    lost.len()
                )
            }));
            return Ok(());
        }
        for port in ports {
            seen.push((port.selector.clone(), port.place.clone()));
            if let Err(error) = capture_port(stitcher, root, &port, depth, seen) {
                // If the page itself is gone, so is the context.
                root.document.call::<()>("resurvey", ())?;
                stitcher.gaps.push(format!("the inside of {}: {error:#}", port.selector));
            }
        }
    }
}

fn capture_port(
    stitcher: &mut Stitcher,
    root: &Surface,
    port: &Described,
    depth: usize,
    seen: &mut Vec<(String, Place)>,
) -> Result<()> {
    let (surface, source) = (root.sibling(port), Source::Inside(port.selector.clone()));
    if !port.frame {
        return stitcher.scroller(&surface, &source);
    }
    ensure!(depth < MAX_FRAME_DEPTH, "frames are nested more than {MAX_FRAME_DEPTH} deep");
    let Some(document) = surface.enter()? else { return Ok(()) };
    let inner = surface.inside(&document);
    stitcher.document(&inner, &source)?;
    capture_ports(stitcher, &inner, depth + 1, seen)?;
    stitcher.widgets(&inner)?;
    stitcher.late_pieces(&inner)
}
