//! The report of a page's review.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use serde_json::{Value, json};

use super::{PageReport, pictures};
use crate::engine::output::html::Rendered;
use crate::page::geometry::Rect;
use crate::page::review::{Covered, Listed, Session, Tile};

/// Keeps an outline off what it surrounds.
const CLEARANCE: i32 = 8;

const TEMPLATES: [(&str, &str); 2] = [
    ("page.html", include_str!("templates/page.html")),
    ("finding.html", include_str!("templates/finding.html")),
];

pub fn render(session: &Session, page: &PageReport) -> Result<Rendered> {
    let (tiles, verdict) = (&session.history.subject.tiles, &page.verdict);
    let place_of = |finding: &Listed| session.history.subject.places.get(finding.tiles.first()?).copied();

    let mut findings: Vec<&Listed> = verdict.findings.iter().collect();
    findings.sort_by_key(|it| (!it.stands(), Reverse(it.severity), place_of(it)));
    // Each tile comes where its gravest finding does, so that the budget goes to those that fail the page.
    let (mut exhibits, mut unplaced) = (Vec::<(usize, Vec<Value>)>::new(), Vec::new());
    for (finding, number) in findings.iter().zip(1..) {
        let place = place_of(finding);
        let outline = place.zip(finding.rect).and_then(|(place, rect)| outline(&tiles[place], rect));
        let note =
            json!({ "finding": finding, "number": number, "stands": finding.stands(), "outline": outline });
        match (exhibits.iter_mut().find(|(other, _)| Some(*other) == place), place) {
            (Some((_, notes)), _) => notes.push(note),
            (None, Some(place)) => exhibits.push((place, vec![note])),
            (None, None) => unplaced.push(note),
        }
    }
    let pictured: Vec<&Tile> = exhibits.iter().map(|(place, _)| &tiles[*place]).collect();
    let exhibits = (exhibits.iter().zip(&pictured).zip(pictures::whole(&session.pack, &pictured))).map(
        |(((_, notes), tile), picture)| {
            json!({ "name": tile.name, "label": tile.label, "file": tile.file, "picture": picture, "notes": notes })
        },
    );
    let html = crate::engine::output::html::render(
        &TEMPLATES,
        json!({
            "page": page,
            "created_at": session.history.subject.created_at,
            "standing": findings.iter().take_while(|it| it.stands()).map(|it| it.as_finding(&verdict.target)).collect::<Vec<_>>(),
            "exhibits": exhibits.collect::<Vec<_>>(),
            "unplaced": unplaced,
            "contexts": coverage_map(session, &verdict.reviews, &findings),
            "reviewers": reviewers(&verdict.reviews),
        }),
    )?;
    let subject = dunce::canonicalize(&session.pack.folder)?;
    Ok(Rendered { subject, outcome: verdict.outcome, assurance: verdict.assurance, html })
}

/// In hundredths of the tile, so that it scales with the picture.
fn outline(tile: &Tile, rect: Rect) -> Option<Value> {
    let whole = Rect { x: 0, y: 0, ..tile.rect };
    let grown = |side: i32| side.saturating_add(2 * CLEARANCE);
    let around =
        Rect { width: grown(rect.width), height: grown(rect.height), ..rect.moved(-CLEARANCE, -CLEARANCE) };
    let Rect { x, y, width, height } = around.intersection(whole)?;
    let share = |part: i32, of: i32| format!("{:.2}%", f64::from(part) * 100.0 / f64::from(of));
    Some(json!({
        "x": share(x, whole.width), "y": share(y, whole.height),
        "width": share(width, whole.width), "height": share(height, whole.height),
    }))
}

/// Each context's tiles. `findings` are in the order of their numbers.
fn coverage_map(session: &Session, reviews: &[Covered], findings: &[&Listed]) -> Vec<Value> {
    let tiles: Vec<&Tile> = session.history.subject.tiles.iter().collect();
    let thumbnails = pictures::thumbnails(&session.pack, &tiles);
    let reviews: HashMap<_, _> = reviews.iter().map(|review| (&review.tile, review)).collect();
    let cell = |(tile, picture): (&&Tile, &Option<pictures::Picture>)| {
        let shown: Vec<_> =
            findings.iter().zip(1..).filter(|(it, _)| it.tiles.contains(&tile.name)).collect();
        json!({
            "id": short_name(&tile.name).1, "label": tile.label, "picture": picture,
            "is_reviewed": reviews.contains_key(&tile.name), "is_primary": tile.is_primary, "is_intact": tile.is_intact,
            "findings": shown.len(), "first_finding": shown.first().map(|(_, number)| number),
            "fails": shown.iter().any(|(finding, _)| finding.stands()),
        })
    };
    let context = |(id, _): &(String, Rect)| {
        let own = tiles.iter().zip(&thumbnails).filter(|(tile, _)| tile.context == *id);
        json!({ "id": id, "tiles": own.map(cell).collect::<Vec<_>>() })
    };
    session.history.subject.pages.iter().map(context).collect()
}

fn reviewers(reviews: &[Covered]) -> Vec<Value> {
    let mut by_reviewer: BTreeMap<_, Vec<&Covered>> = BTreeMap::new();
    for review in reviews {
        by_reviewer.entry((&review.reviewer, &review.model, review.assurance)).or_default().push(review);
    }
    let row = |((name, model, assurance), reviews): (_, Vec<&Covered>)| {
        let (earlier, here): (Vec<&Covered>, Vec<_>) = reviews.iter().partition(|it| it.is_from_earlier_run);
        let (twins, opened): (Vec<_>, Vec<_>) = here.into_iter().partition(|it| it.reused_from.is_some());
        let named = |reviews: Vec<&Covered>| spans(reviews.iter().map(|review| review.tile.as_str()));
        json!({
            "name": name, "model": model, "assurance": assurance, "count": reviews.len(),
            "opened": named(opened), "twins": named(twins), "earlier": named(earlier),
        })
    };
    by_reviewer.into_iter().map(row).collect()
}

/// The context, and the tile's id in it.
fn short_name(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}

/// A line for each context, such as `desktop-light-default: T001–T003, T007`.
fn spans<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let number = |id: &str| id.trim_start_matches('T').parse::<u32>().ok().map(u64::from);
    let follows = |one: &(&str, &str), next: &(&str, &str)| {
        number(one.1).is_some_and(|it| Some(it + 1) == number(next.1))
    };
    let line = |tiles: &[(&str, &str)]| {
        let runs = tiles.chunk_by(follows).map(|run| match run {
            [first, .., last] => format!("{}–{}", first.1, last.1),
            _ => run[0].1.to_owned(),
        });
        format!("{}: {}", tiles[0].0, runs.collect::<Vec<_>>().join(", "))
    };
    names.map(short_name).collect::<Vec<_>>().chunk_by(|one, next| one.0 == next.0).map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_tiles_are_named_as_a_span() {
        let names = ["a/T001", "a/T002", "a/T003", "a/T007", "b/T008", "b/odd"];
        assert_eq!(spans(names.into_iter()), ["a: T001–T003, T007", "b: T008, odd"]);
    }

    #[test]
    fn an_outline_clears_its_subject_and_stays_in_the_tile() {
        let tile = Tile { rect: Rect::new(0, 900, 200, 100), ..Tile::default() };
        assert_eq!(
            outline(&tile, Rect::new(28, 2, 34, 500)),
            Some(json!({ "x": "10.00%", "y": "0.00%", "width": "25.00%", "height": "100.00%" }))
        );
    }
}
