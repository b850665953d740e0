//! A tile reviewer's answer, and its vetting. The comments on fields are shown to models.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::brief::{BriefTile, TileBrief};
use super::declared::{Category, Severity};
use super::event::{Observation, Ruling, Seat, TileReport};
use super::subject::Source;
use crate::base::Digest;
use crate::engine::{Reviewer, read_answer, schema_of};
use crate::page::geometry::Rect;

/// Limit: Findings on one tile. An answer with more is sent back.
const MAX_FINDINGS: usize = 30;
const MAX_TEXT_CHARS: usize = 2000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Answer {
    /// One entry for each tile in the brief
    tiles: Vec<TileAnswer>,
    /// One entry for each point in the brief
    #[serde(default)]
    points: Vec<PointAnswer>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct TileAnswer {
    tile: String,
    /// The six characters in the yellow strip of this tile's image, or of each of its parts in order, then those of any images from before
    viewing_code: String,
    findings: Option<Vec<Found>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Found {
    /// What you see and where, with the words on the page that it touches
    observation: String,
    severity: Severity,
    category: Category,
    /// Empty if you have none
    #[serde(default)]
    recommendation: String,
    /// Roughly where it is, in pixels from the whole tile's top left corner
    area: Option<Area>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Area {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PointAnswer {
    /// Such as Q1
    point: String,
    /// What you see there
    reason: String,
    ruling: Choice,
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum Choice {
    Defect,
    NotADefect,
}

pub fn schema(seat: Seat) -> Value {
    let mut schema = schema_of::<Answer>();
    let tile = &mut schema["properties"]["tiles"]["items"];
    // What the reader may do without is still asked for.
    tile["properties"]["findings"]["type"] = "array".into();
    tile["properties"]["findings"]["items"]["properties"]["area"]["type"] = "object".into();
    if seat == Seat::SecondLook {
        tile["properties"].as_object_mut().map(|fields| fields.shift_remove("findings"));
        tile["required"] = json!(["tile", "viewing_code"]);
    }
    schema
}

/// One report for each tile of the paper, with the viewing code that came with it; or all that is wrong with the answer.
pub fn vet(
    brief: &TileBrief,
    answer: Value,
    reviewer: &Reviewer,
) -> Result<Vec<(TileReport, String)>, Vec<String>> {
    let answer: Answer = read_answer(answer, &schema(brief.seat)).map_err(|problem| vec![problem])?;
    let mut problems = Vec::new();
    let tiles: Vec<&str> = brief.sheets.iter().map(|sheet| sheet.tile.name.as_str()).collect();
    problems.extend(mismatch("tiles", &tiles, answer.tiles.iter().map(|it| it.tile.trim()).collect()));
    let points: Vec<&str> =
        brief.sheets.iter().flat_map(|sheet| &sheet.points).map(|it| &*it.label).collect();
    problems.extend(mismatch("points", &points, answer.points.iter().map(|it| it.point.trim()).collect()));
    for tile in &answer.tiles {
        match (brief.seat, tile.findings.as_deref()) {
            (Seat::Tiles, None) => {
                problems.push(format!("{}: give `findings`, as [] if there are none", tile.tile))
            }
            (Seat::Tiles, Some(all)) if all.len() > MAX_FINDINGS => {
                problems
                    .push(format!("{}: give the {MAX_FINDINGS} most serious findings at most", tile.tile));
            }
            (Seat::SecondLook, Some([_, ..])) => {
                problems.push(format!("{}: give no findings of your own", tile.tile))
            }
            _ => {}
        }
    }
    let found = || answer.tiles.iter().flat_map(|tile| tile.findings.iter().flatten());
    let needed = || found().map(|it| &it.observation).chain(answer.points.iter().map(|it| &it.reason));
    let is_long = |text: &String| text.chars().count() > MAX_TEXT_CHARS;
    if needed().any(|text| text.trim().is_empty() || is_long(text))
        || found().any(|it| is_long(&it.recommendation))
    {
        problems.push(format!(
            "each observation and reason must say something, in at most {MAX_TEXT_CHARS} characters"
        ));
    }
    if !problems.is_empty() {
        return Err(problems);
    }
    let report = |sheet: &BriefTile| {
        let given = answer.tiles.iter().find(|it| it.tile.trim() == sheet.tile.name)?;
        Some((look(brief, sheet, given, &answer.points, reviewer), given.viewing_code.clone()))
    };
    Ok(brief.sheets.iter().filter_map(report).collect())
}

fn mismatch(field: &str, wanted: &[&str], given: Vec<&str>) -> Option<String> {
    let fits = given.len() == wanted.len() && wanted.iter().all(|name| given.contains(name));
    (!fits).then(|| match wanted {
        [] => format!("{field}: the brief has none, so give []"),
        _ => format!("{field}: give exactly one entry for each of {}", wanted.join(", ")),
    })
}

fn look(
    brief: &TileBrief,
    sheet: &BriefTile,
    given: &TileAnswer,
    points: &[PointAnswer],
    reviewer: &Reviewer,
) -> TileReport {
    let (pixels, whole) = (&sheet.tile.pixels, Rect { x: 0, y: 0, ..sheet.tile.rect });
    let clean = |text: &str| crate::base::secrets::mask(text.trim());
    let observed = |severity, category, observation: String, recommendation: &str, rect| Observation {
        key: Digest::of(json!([pixels, severity, observation]).to_string()),
        severity,
        category,
        observation,
        recommendation: Some(clean(recommendation)).filter(|text| !text.is_empty()),
        rect,
    };
    let mut findings: Vec<_> = (given.findings.iter().flatten())
        .map(|found| {
            let area = found.area.as_ref();
            let rect = area.map(|it| Rect::new(it.x as i32, it.y as i32, it.width as i32, it.height as i32));
            let rect = rect.and_then(|rect| rect.intersection(whole));
            observed(found.severity, found.category, clean(&found.observation), &found.recommendation, rect)
        })
        .collect();
    let mut rulings = Vec::new();
    for asked in &sheet.points {
        let Some(answer) = points.iter().find(|it| it.point.trim() == asked.label) else { continue };
        let (is_defect, reason) = (answer.ruling == Choice::Defect, clean(&answer.reason));
        // No check stands behind it, so it is this reviewer's own finding.
        if is_defect && asked.source == Source::Question {
            let category = Category::of_check(&asked.category);
            findings.push(observed(Severity::High, category, reason.clone(), "", asked.rect));
        }
        rulings.push(Ruling { point: asked.key.clone(), is_defect, reason });
    }
    TileReport {
        pack: brief.pack.to_owned(),
        tile: sheet.tile.name.clone(),
        pixels: pixels.clone(),
        seat: brief.seat,
        reviewer: reviewer.clone(),
        findings,
        rulings,
        in_parts: super::parts::of(sheet.tile).len() > 1,
    }
}
