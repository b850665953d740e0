//! What a tile reviewer is asked.

use anyhow::{Context as _, Result};
use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;
use serde_json::{Value, json};

use super::event::{Asked, Observation, Seat, Task};
use super::subject::{Source, Tile};
use super::verdict::{Evidence, observations};
use super::{answer, parts};
use crate::base::Digest;
use crate::base::secrets::mask;
use crate::engine::{Assignment, Brief};
use crate::page::compare::Before;
use crate::page::geometry::Rect;

pub const RULES: &str = include_str!("prompts/rules.md");
pub const TEMPLATES: [(&str, &str); 4] = [
    ("tiles", include_str!("prompts/tiles.md")),
    ("second-look", include_str!("prompts/second-look.md")),
    ("judge", include_str!("prompts/judge.md")),
    ("sheets", include_str!("prompts/sheets.md")),
];
/// These are about one page, and so are not among the terms under which a review is remembered.
const CHANGE: (&str, &str) = ("change", include_str!("prompts/change.md"));
const PAGES: (&str, &str) = ("pages", include_str!("prompts/pages.md"));
const PARTS: (&str, &str) = ("parts", include_str!("prompts/parts.md"));
const LONGEST_TITLE: usize = 200;

/// A task with its tiles and points looked up.
pub struct TileBrief<'a> {
    pub pack: &'a str,
    pub seat: Seat,
    pub sheets: Vec<BriefTile<'a>>,
    /// What its author says that the change is for, if the page was compared with a base.
    purpose: Option<&'a str>,
    /// The findings that a person has waived.
    accepted: Vec<String>,
}

pub struct BriefTile<'a> {
    pub tile: &'a Tile,
    pub before: &'a [Before],
    vanished: Option<&'a Vec<String>>,
    pub points: Vec<Posed>,
}

#[derive(Serialize)]
pub struct Posed {
    /// Its name within the brief.
    pub label: String,
    pub key: Digest,
    pub source: Source,
    pub category: String,
    pub text: String,
    pub rect: Option<Rect>,
    /// The coordinator's reason for dismissing it.
    pub dismissal: Option<String>,
}

impl<'a> TileBrief<'a> {
    pub fn of(task: &Task, evidence: &Evidence<'a>) -> Result<Self> {
        let Evidence { subject, history, .. } = *evidence;
        let mut count = 0;
        let mut pose = |key: &Digest| {
            let point = subject.points.iter().find(|point| point.key == *key);
            let raised = point.map(|it| (it.source, it.category.clone(), it.in_words(), it.rect));
            let reported =
                |source, it: &Observation| (source, it.category.to_string(), it.observation.clone(), it.rect);
            let (source, category, text, rect) = raised.or_else(|| match task.seat {
                Seat::Tiles => {
                    history.uncounted().find(|it| it.1.key == *key).map(|it| reported(Source::Question, it.1))
                }
                Seat::SecondLook => observations(history)
                    .find(|it| it.2.key == *key)
                    .map(|it| reported(Source::Reviewer, it.2)),
            })?;
            count += 1;
            let dismissal = point.and_then(|point| evidence.dismissal(point));
            let dismissal = dismissal.map(|it| mask(it.note.as_deref().unwrap_or("no reason was given")));
            Some(Posed {
                label: format!("Q{count}"),
                key: key.clone(),
                source,
                category,
                text,
                rect,
                dismissal,
            })
        };
        let sheet = |asked: &Asked| {
            let tile = subject.tile(&asked.tile).filter(|tile| tile.pixels == asked.pixels);
            Ok(BriefTile {
                tile: tile.with_context(|| format!("{} has changed; create the pack again", asked.tile))?,
                before: subject.before(&asked.tile),
                vanished: subject.change.as_ref().and_then(|it| it.of(&asked.tile)).map(|it| &it.vanished),
                points: asked.points.iter().filter_map(&mut pose).collect(),
            })
        };
        let sheets = task.tiles.iter().map(sheet).collect::<Result<_>>()?;
        let purpose = subject.change.as_ref().map(|change| change.purpose.as_str());
        let mut accepted: Vec<_> = evidence.waivers().into_values().filter_map(|it| it.finding).collect();
        accepted.sort();
        Ok(Self { pack: &subject.created_at, seat: task.seat, sheets, purpose, accepted })
    }

    pub fn assignment(&self, id: &str, prompts: &Environment) -> Result<Assignment> {
        let view = |sheet: &BriefTile| json!({ "tile": describe(sheet.tile), "before": sheet.before.len(), "vanished": sheet.vanished, "points": sheet.points });
        let sheets: Vec<Value> = self.sheets.iter().map(view).collect();
        let activity = match self.sheets.as_slice() {
            [first, .., last] => format!("{} tiles, {} to {}", sheets.len(), first.tile.name, last.tile.name),
            one => one.iter().map(|sheet| sheet.tile.name.as_str()).collect(),
        };
        let seat = self.seat.name();
        let brief = Brief {
            rules: RULES.to_owned(),
            shared: prompts.get_template(seat)?.render(())?
                + &prompts.get_template(CHANGE.0)?.render(Serde(json!({ "purpose": self.purpose })))?,
            own: prompts.get_template("sheets")?.render(Serde(json!({ "sheets": sheets })))?
                + &self.pages(prompts)?
                + &describe_parts(self.sheets.iter().map(|sheet| sheet.tile), true, prompts)?,
            schema_name: format!("page_{}", seat.replace('-', "_")),
            schema: answer::schema(self.seat),
            ..Brief::default()
        };
        Ok(Assignment { id: id.to_owned(), seat: seat.to_owned(), activity, brief })
    }

    /// The address and title in each context that has a tile here.
    fn pages(&self, prompts: &Environment) -> Result<String> {
        let page = |BriefTile { tile, .. }: &BriefTile| {
            let title: String = mask(&tile.title).chars().take(LONGEST_TITLE).collect();
            json!({ "context": tile.context, "address": mask(&tile.address), "title": title })
        };
        let mut pages: Vec<Value> = self.sheets.iter().map(page).collect();
        pages.dedup();
        Ok(prompts
            .get_template(PAGES.0)?
            .render(Serde(json!({ "pages": pages, "accepted": self.accepted })))?)
    }
}

pub fn describe(tile: &Tile) -> Value {
    json!({ "name": tile.name, "label": tile.label, "rect": tile.rect, "is_band": tile.is_band })
}

/// Empty if each tile is one image.
pub fn describe_parts<'a>(
    tiles: impl Iterator<Item = &'a Tile>,
    has_codes: bool,
    prompts: &Environment,
) -> Result<String> {
    let view = |tile: &Tile| {
        let rects: Vec<_> = parts::of(tile).iter().map(|part| part.rect).collect();
        (rects.len() > 1).then(|| json!({ "name": tile.name, "parts": rects }))
    };
    let tiles: Vec<_> = tiles.filter_map(view).collect();
    Ok(prompts.get_template(PARTS.0)?.render(Serde(json!({ "tiles": tiles, "has_codes": has_codes })))?)
}

pub fn prompts() -> Result<Environment<'static>> {
    let mut prompts = crate::base::templates::load(&TEMPLATES)?;
    [CHANGE, PAGES, PARTS].into_iter().try_for_each(|(name, text)| prompts.add_template(name, text))?;
    // As a JSON string, text from the page stays on one line and cannot end its own quotation.
    prompts.add_filter("quoted", |text: &str| json!(text).to_string());
    Ok(prompts)
}
