//! Fills the folder of one captured context.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write as _;
use std::path::Path;

use anyhow::{Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use serde_json::{Map, Value, json};

use super::gates::{self, Layout};
use super::record::{Question, TileOrigin};
use super::{sheets, stamp, to_json};
use crate::base::Digest;
use crate::page::capture::{Captured, Job, Shot, Source};
use crate::page::context::Context;
use crate::page::harnery::manifest::{ContextRecord, Coverage, Files, Gate, Scope, Size, Tile, TileKind};
use crate::page::tiling;

const RECIPE: &str = "assize-scrolled-views/v1";
/// In a context's folder: each text that is drawn, with how far down the page it is.
pub const TEXTS: &str = "texts.json";

/// One context's share of the pack.
pub struct Part {
    pub record: ContextRecord,
    pub origins: Vec<TileOrigin>,
    pub gates: Vec<Gate>,
    pub questions: Vec<Question>,
    pub gaps: Vec<String>,
    pub warnings: Vec<String>,
}

pub fn folder(context: &Context) -> String {
    format!("contexts/{}", context.id())
}

/// A hard link, or a copy where there are none.
pub fn link(from: &Path, to: &Path) -> Result<()> {
    Ok(fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop))?)
}

/// `light` is the same context in light, whose overviews serve if its tiles are the same.
pub fn make(
    mut captured: Captured,
    job: &Job,
    context: &Context,
    light: Option<&Part>,
    pack: &Path,
) -> Result<Part> {
    let (id, folder) = (context.id(), folder(context));
    let login = &job.login.with_secrets_of(&captured.html, &captured.fields);
    let captured_at = stamp(Timestamp::now());
    let shots = in_order(std::mem::take(&mut captured.shots))?;
    ensure!(!shots.is_empty(), "no tile was captured");

    let boxes: HashMap<_, _> = captured.surfaces.drain(..).collect();
    let origin = |(shot, number): (&Shot, usize)| TileOrigin {
        context_id: id.clone(),
        id: format!("T{number:03}"),
        source: shot.source.clone(),
        place: shot.place.clone(),
    };
    let origins: Vec<TileOrigin> = shots.iter().zip(1..).map(origin).collect();
    let layout = Layout { boxes: &boxes, tiles: &origins };
    let tiles = name_tiles(&shots, &layout, pack, &folder)?;
    let (mut gates, questions): (Vec<_>, Vec<_>) =
        captured.reports.iter().map(|report| gates::of(&id, report, &layout, login)).unzip();
    gates::name_hits(&mut gates);
    if captured.capped {
        captured
            .gaps
            .push(format!("all that comes after {} tiles, the limit that --max-tiles sets", job.max_tiles));
    }

    let files = Files {
        full_page: format!("{folder}/full-page.png"),
        dom: format!("{folder}/dom.html.gz"),
        signature: format!("{folder}/signature.json"),
        tiles: format!("{folder}/tiles.json"),
        context: format!("{folder}/context.json"),
    };
    let url = login.redact(&captured.facts.url);
    let html = login.redact(&captured.html);
    let mut dom = GzEncoder::new(File::create(pack.join(&files.dom))?, Compression::fast());
    dom.write_all(html.as_bytes())?;
    dom.finish()?;
    let mut signature = object(json!({ "url": url, "capturedAt": captured_at }));
    login.redact_json(&mut captured.signature);
    signature.extend(object(captured.signature.take()));
    fs::write(pack.join(&files.signature), to_json(&signature)?)?;
    let texts: Vec<_> = captured.texts.iter().map(|(y, text)| (y, login.redact(text))).collect();
    fs::write(pack.join(&folder).join(TEXTS), serde_json::to_vec(&texts)?)?;
    // Those of other widths come last, and are no part of this context's overviews.
    let own = shots.iter().take_while(|it| !it.source.is_other_width()).count();
    let contact_sheet =
        overviews(&tiles[..own], &files.full_page, &format!("{folder}/contacts.png"), light, pack)?;

    let record = ContextRecord {
        id,
        viewport: context.viewport.clone(),
        theme: context.theme.clone(),
        state: context.state.clone(),
        url,
        page: Size { width: captured.page.width, height: captured.page.height },
        coverage: coverage(&captured, &tiles),
        capture_incomplete: (!captured.gaps.is_empty()).then_some(true),
        scopes: job.scopes.iter().map(|selector| scope(selector, &tiles)).collect(),
        files,
        tiles,
        expanded: Vec::new(),
        other: object(json!({
            "title": login.redact(&captured.facts.title),
            "captured_at": captured_at,
            "viewport_size": Size { width: context.width, height: context.height },
            "dpr": 1,
            "recipe_version": RECIPE,
            "full_page_scale": 0.5,
            "dom_sha256": Digest::of(&html),
            "contact_sheet": contact_sheet,
        })),
    };
    let redacted = |lines: &[String]| lines.iter().map(|line| login.redact(line)).collect();
    let (gaps, warnings) = (redacted(&captured.gaps), redacted(&captured.warnings));
    Ok(Part { record, origins, gates, questions: questions.into_iter().flatten().collect(), gaps, warnings })
}

/// Gives the manifest's description of the contact sheet.
fn overviews(tiles: &[Tile], page: &str, sheet: &str, light: Option<&Part>, pack: &Path) -> Result<Value> {
    let same = light.filter(|light| {
        let own = light.record.tiles.iter().zip(&light.origins).filter(|it| !it.1.source.is_other_width());
        own.map(|(it, _)| (&it.sha256, it.rect())).eq(tiles.iter().map(|it| (&it.sha256, it.rect())))
    });
    let same = same.map(|it| &it.record);
    let Some((light, described)) = same.and_then(|it| Some((it, it.other.get("contact_sheet")?))) else {
        return sheets::draw(pack, tiles, page, sheet);
    };
    link(&pack.join(&light.files.full_page), &pack.join(page))?;
    link(&pack.join(described["file"].as_str().unwrap_or_default()), &pack.join(sheet))?;
    let mut described = described.clone();
    described["file"] = sheet.into();
    Ok(described)
}

/// The page's own tiles first, from the top. A picture of the window that adds nothing to them is dropped.
fn in_order(shots: Vec<Shot>) -> Result<Vec<Shot>> {
    let (mut kept, rest): (Vec<_>, Vec<_>) = shots.into_iter().partition(|shot| shot.source == Source::Page);
    kept.sort_by_key(|shot| (shot.place.rect.y, shot.place.rect.x));
    for shot in rest {
        let is_window = matches!(shot.source, Source::State | Source::Overlay);
        if is_window && kept.iter().any(|it| it.sha256 == shot.sha256 && it.place == shot.place) {
            fs::remove_file(&shot.file)?;
        } else {
            kept.push(shot);
        }
    }
    Ok(kept)
}

fn name_tiles(shots: &[Shot], layout: &Layout, pack: &Path, folder: &str) -> Result<Vec<Tile>> {
    let mut tiles = Vec::new();
    for (index, (shot, origin)) in shots.iter().zip(layout.tiles).enumerate() {
        let count = |shots: &[Shot]| shots.iter().filter(|it| it.source == shot.source).count();
        let (number, total) = (count(&shots[..=index]), count(shots));
        let part = if total > 1 { format!(" ({number}/{total})") } else { String::new() };
        let (label, scope) = match &shot.source {
            Source::Page => (format!("band {number}"), None),
            Source::State => (format!("window after the steps{part}"), Some(":root")),
            Source::Overlay => (format!("window with fixed elements{part}"), Some(":root")),
            Source::Scrolled => {
                (format!("later states of sticky and fixed elements, side by side{part}"), Some(":root"))
            }
            Source::Late => (format!("pieces that the page draws later, side by side{part}"), Some(":root")),
            Source::Wheeled(selector) => (
                format!("views of {selector} as the wheel turns, side by side{part}"),
                Some(selector.as_str()),
            ),
            Source::Width { width, .. } => (format!("window {width} px wide{part}"), Some(":root")),
            Source::Inside(selector) => (format!("inside {selector}{part}"), Some(selector.as_str())),
            Source::Scope { given, element } => (format!("{element}{part}"), Some(given.as_str())),
        };
        let file = format!("{folder}/tiles/{}.png", origin.id);
        fs::rename(&shot.file, pack.join(&file))?;
        let rect = layout.on_page(&shot.place);
        tiles.push(Tile {
            id: origin.id.clone(),
            index,
            label,
            scope: scope.map(str::to_owned),
            kind: Some(if scope.is_some() { TileKind::Scope } else { TileKind::Band }),
            x: rect.x,
            y: rect.y,
            width: rect.width,
            height: rect.height,
            file,
            sha256: shot.sha256.clone(),
            bytes: shot.bytes,
        });
    }
    Ok(tiles)
}

fn coverage(captured: &Captured, tiles: &[Tile]) -> Coverage {
    let bands = || tiles.iter().filter(|tile| tile.kind() == TileKind::Band);
    let reached = bands().map(|tile| tile.rect().bottom()).max().unwrap_or(0).min(captured.page.height);
    let missing = (captured.page.height - reached).unsigned_abs();
    let missing_bands = missing.div_ceil(tiling::max_height(captured.page.width).unsigned_abs()) as usize;
    Coverage {
        page_height_px: captured.page.height,
        reviewed_height_px: reached,
        bands_total: bands().count() + missing_bands,
        bands_reviewed: bands().count(),
        capped: captured.capped,
        other: Map::new(),
    }
}

fn scope(selector: &str, tiles: &[Tile]) -> Scope {
    let tiles = tiles.iter().filter(|tile| tile.scope.as_deref() == Some(selector)).count();
    Scope { selector: selector.to_owned(), tiles }
}

pub fn object(value: Value) -> Map<String, Value> {
    if let Value::Object(fields) = value { fields } else { Map::new() }
}
