//! Adds a closer look at one tile, from the live page. It is an aid: the tile itself is what gets reviewed.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use jiff::Timestamp;

use super::{Pack, stamp};
use crate::base::{Digest, Trust, write_atomically};
use crate::page::browser::{Browser, Interrupt};
use crate::page::capture::{self, Job, Source};
use crate::page::geometry::Place;
use crate::page::harnery::manifest::{ContextRecord, Expanded, Tile};
use crate::page::{Context, Login, Settings, Target};

const MAX_SIDE: i32 = 8000;

pub struct Expansion<'a> {
    /// `T001`, or `CONTEXT/T001`.
    pub tile: &'a str,
    pub context: Option<&'a str>,
    pub dpr: u8,
    pub timeout: Duration,
    pub target: &'a Target,
    pub settings: &'a Settings,
    pub trust: &'a Trust,
    pub login: &'a Login,
}

/// The inner error says why the page could not be captured again.
pub fn expand(folder: &Path, request: &Expansion) -> Result<Result<Expanded, String>> {
    request.trust.require(request.settings.browser_needing_trust())?;
    let pack = Pack::open(folder)?;
    let (record, tile) = find(&pack, request)?;
    let context: Context = format!("{}:{}:{}", record.viewport, record.theme, record.state)
        .parse()
        .map_err(|why| anyhow!("{why}"))?;
    request.settings.steps(&context.state)?;
    let mut settings = request.settings.clone();
    let mut origin = (Source::Page, Place { surface: String::new(), rect: tile.rect() });
    if let Some(capture) = &pack.capture {
        (settings.hide, settings.mask) = (capture.hide.clone(), capture.mask.clone());
        if let Some(found) = capture.tiles.iter().find(|it| it.context_id == record.id && it.id == tile.id) {
            origin = (found.source.clone(), found.place.clone());
        }
    }
    let sides = [origin.1.rect.width, origin.1.rect.height];
    let fits = sides.iter().all(|side| (1..=MAX_SIDE / i32::from(request.dpr.max(1))).contains(side));
    ensure!(fits, "the image would be empty or over {MAX_SIDE} px a side; lower --dpr");

    let interrupt = Interrupt::guard();
    let browser = Browser::open(settings.browser.as_deref(), request.dpr, request.timeout, &interrupt)?;
    let job =
        Job { target: request.target, settings: &settings, login: request.login, scopes: &[], max_tiles: 1 };
    let shot = capture::reshoot(&browser, &job, &context, (&origin.0, &origin.1), request.dpr);
    drop(browser);
    interrupt.check()?;
    let pixels = match shot {
        Ok(pixels) => pixels,
        Err(error) => return Ok(Err(request.login.redact(&format!("{error:#}")))),
    };
    let png = pixels.encode()?;
    let expanded = Expanded {
        tile: tile.id.clone(),
        dpr: request.dpr.into(),
        width: pixels.width(),
        height: pixels.height(),
        file: format!("{}@{}x.png", tile.file.trim_end_matches(".png"), request.dpr),
        sha256: Digest::of(&png),
        bytes: png.len() as u64,
        captured_at: stamp(Timestamp::now()),
    };
    write_atomically(&pack.path(&expanded.file)?, &png)?;

    // The pack may have changed while the page loaded.
    let _lock = Pack::lock(folder)?;
    let mut current = Pack::open(folder)?;
    for context in current.manifest.contexts.iter_mut().filter(|it| it.id == record.id) {
        context.expanded.retain(|it| it.file != expanded.file);
        context.expanded.push(expanded.clone());
    }
    current.save()?;
    Ok(Ok(expanded))
}

fn find<'a>(pack: &'a Pack, request: &Expansion) -> Result<(&'a ContextRecord, &'a Tile)> {
    let (context, id) =
        request.tile.split_once('/').map_or((request.context, request.tile), |it| (Some(it.0), it.1));
    let spelled = context.and_then(|it| it.parse::<Context>().ok()).map(|it| it.id());
    let wanted = spelled.as_deref().or(context);
    let contexts = pack.manifest.contexts.iter().filter(|it| wanted.is_none_or(|wanted| it.id == wanted));
    let found: Vec<_> = contexts
        .filter_map(|it| Some((it, it.tiles.iter().find(|tile| tile.id.eq_ignore_ascii_case(id))?)))
        .collect();
    match found[..] {
        [only] => Ok(only),
        [] => bail!("there is no tile {id} in {}; review.md lists the tiles", wanted.unwrap_or("the pack")),
        _ => {
            let ids: Vec<&str> = found.iter().map(|(context, _)| context.id.as_str()).collect();
            bail!("several contexts have a tile {id}; add --context with one of {}", ids.join(", "))
        }
    }
}
