//! The report of a page's review, or of a run over several.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::Write;

use anyhow::{Context as _, Result};
use serde_json::{Value, json};

use super::{PageReport, Report, groups, pictures};
use crate::base::Repo;
use crate::engine::output::html::{self, Rendered};
use crate::engine::{Lock, Outcome};
use crate::page::PageConfig;
use crate::page::geometry::Rect;
use crate::page::review::{Covered, Listed, Session, State, Tile};

/// Keeps an outline off what it surrounds.
const CLEARANCE: i32 = 8;

const PAGE: (&str, &str) = ("page.html", include_str!("templates/page.html"));
const RUN: (&str, &str) = ("run.html", include_str!("templates/run.html"));
/// Where in `RUN` each page's `SECTION` goes. Outside text is escaped, so it cannot hold this.
const SECTIONS_MARK: &str = "<!-- sections -->";
const SECTION: (&str, &str) = ("section.html", include_str!("templates/section.html"));
const EXHIBITS: (&str, &str) = ("exhibits.html", include_str!("templates/exhibits.html"));
const FINDING: (&str, &str) = ("finding.html", include_str!("templates/finding.html"));

/// With the gravest first.
fn sorted(page: &PageReport) -> Vec<&Listed> {
    let mut findings: Vec<&Listed> = page.verdict.findings.iter().collect();
    findings.sort_by_key(|it| (groups::gravity(it), it.tiles.first()));
    findings
}

/// The tiles worth a look, with their pasts and their findings, which are numbered from `first`. Each comes where its
/// gravest finding does, and then come the other changes, so that the budget goes to what fails the page.
fn exhibits(session: &Session, findings: &[&Listed], first: usize, budget: &mut usize) -> Value {
    let subject = &session.history.subject;
    let changed = |tile: &Tile| subject.change.as_ref()?.of(&tile.name);
    let (mut shown, mut unplaced) = (Vec::<(&Tile, Vec<Value>)>::new(), Vec::new());
    // Tiles with the same pixels and the same past are shown once.
    let is_twin = |one: &Tile, other: &Tile| {
        let past = |tile: &Tile| Vec::from_iter(subject.before(&tile.name).iter().map(|it| &it.pixels));
        one.pixels == other.pixels && past(one) == past(other)
    };
    let mut seen = HashSet::new();
    for (finding, number) in findings.iter().zip(first..) {
        let tile = finding
            .tiles
            .first()
            .and_then(|name| subject.tile(name))
            .filter(|_| finding.state != State::Known);
        let outline = tile.zip(finding.rect).and_then(|(tile, rect)| outline(tile, rect));
        let is_repeat = !seen.insert(&finding.key);
        let note = json!({ "finding": finding, "number": number, "stands": finding.stands(), "outline": outline, "is_repeat": is_repeat });
        match (shown.iter_mut().find(|(other, _)| tile.is_some_and(|tile| is_twin(tile, other))), tile) {
            (Some((_, notes)), _) => notes.push(note),
            (None, Some(tile)) => shown.push((tile, vec![note])),
            (None, None) => unplaced.push(note),
        }
    }
    for tile in subject.tiles.iter().filter(|tile| changed(tile).is_some()) {
        shown.extend(shown.iter().all(|(other, _)| !is_twin(tile, other)).then_some((tile, Vec::new())));
    }
    // With nothing else to show, a page is known by its top.
    let is_whole_site = subject.site.is_some() && subject.change.is_none();
    shown.extend(
        subject.tiles.first().filter(|_| shown.is_empty() && is_whole_site).map(|tile| (tile, Vec::new())),
    );
    shown
        .sort_by_key(|(tile, notes)| (!notes.iter().any(|it| it["stands"] == true), changed(tile).is_none()));

    let files = shown.iter().flat_map(|(tile, _)| {
        let before = subject.before(&tile.name).iter().map(|it| (&it.file, &it.pixels));
        [(&tile.file, &tile.pixels)].into_iter().chain(before)
    });
    let mut pictures = pictures::whole(&session.pack, &Vec::from_iter(files), budget).into_iter();
    let exhibit = |(tile, notes): &(&Tile, Vec<Value>)| {
        let picture = pictures.next().flatten();
        let before: Vec<_> = pictures.by_ref().take(subject.before(&tile.name).len()).flatten().collect();
        json!({
            "name": tile.name, "label": tile.label, "file": tile.file, "picture": picture, "notes": notes, "before": before,
            "area": changed(tile).and_then(|it| outline(tile, it.area?)), "vanished": changed(tile).map(|it| &it.vanished),
        })
    };
    let (known, unplaced): (Vec<_>, Vec<_>) =
        unplaced.into_iter().partition(|it| it["finding"]["state"] == "known");
    json!({ "tiles": shown.iter().map(exhibit).collect::<Vec<_>>(), "unplaced": unplaced, "known": known })
}

/// One report for all the pages of a run, with those that fail first. Only one page's pictures are held at a time.
pub fn write_run(repo: &Repo, config: &PageConfig, report: &Report, out: &mut impl Write) -> Result<()> {
    let mut pages: Vec<_> = report.pages.iter().collect();
    pages.sort_by_key(|it| (it.verdict.outcome != Outcome::Fail, it.verdict.counts.primary_tiles_total == 0));
    let open = |page: &PageReport| Session::open(repo, config, page.pack.as_ref(), Lock::None);
    let compared = pages.iter().find(|it| it.verdict.base.is_some());
    let change =
        compared.map(|page| open(page)).transpose()?.and_then(|it| it.history.subject.change.clone());
    let row = |page: &&PageReport| {
        let verdict = &page.verdict;
        json!({
            "name": page.name(), "pack": page.pack, "outcome": verdict.outcome, "missing": verdict.missing,
            "tiles": verdict.tiles_total, "primary": verdict.counts.primary_tiles_total,
            "reviewed": verdict.counts.primary_tiles_reviewed, "reviewers": reviewers(&verdict.reviews),
        })
    };
    let Report { outcome, assurance, errors, warnings, next, .. } = report;
    let view = json!({
        "outcome": outcome, "assurance": assurance, "errors": errors, "warnings": warnings, "steps": next,
        "purpose": change.map(|it| it.purpose), "base": compared.map(|it| &it.verdict.base),
        "pages": Vec::from_iter(pages.iter().map(row)),
    });
    let frame = html::render(&[RUN], view)?;
    let (head, tail) = frame.split_once(SECTIONS_MARK).context("the report has no place for its pages")?;
    out.write_all(head.as_bytes())?;
    let (mut budget, mut first) = (pictures::RUN_BUDGET, 1);
    for (page, prefix) in pages.iter().zip(1..) {
        let findings = sorted(page);
        let mut view = json!({ "page": row(page), "prefix": prefix });
        view["exhibits"] = exhibits(&open(page)?, &findings, first, &mut budget);
        out.write_all(html::render(&[SECTION, EXHIBITS, FINDING], view)?.as_bytes())?;
        first += findings.len();
    }
    Ok(out.write_all(tail.as_bytes())?)
}

pub fn render(session: &Session, page: &PageReport) -> Result<Rendered> {
    let (verdict, findings, mut budget) = (&page.verdict, sorted(page), pictures::PAGE_BUDGET);
    let html = html::render(
        &[PAGE, EXHIBITS, FINDING],
        json!({
            "page": page,
            "created_at": session.history.subject.created_at,
            "standing": findings.iter().take_while(|it| it.stands()).map(|it| it.as_finding(&verdict.target)).collect::<Vec<_>>(),
            "exhibits": exhibits(session, &findings, 1, &mut budget),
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
