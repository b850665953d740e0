//! No mixture of records, reports and rulings makes a pass out of too little.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::declared::{Attestation, Category, Declared, Severity, Status};
use super::event::{Asked, Event, FORMAT, Observation, Ruling, Seat, Task, TileReport};
use super::history::History;
use super::plan;
use super::subject::{Subject, Tile};
use super::verdict::Evidence;
use crate::base::Digest;
use crate::engine::{Assurance, Outcome, Policy, Replay as _, Reviewer, Usage};
use crate::page::geometry::Rect;

const GOOD_NAMES: [&str; 2] = ["ann", "bo"];
const GOOD_MODEL: &str = "claude-haiku-4-5";

fn name(tile: usize) -> String {
    format!("desktop/T{tile:03}")
}

/// Each tile is its pixels, whether it is primary, and whether it is intact.
fn subject(tiles: &[(u8, bool, bool)]) -> Subject {
    let tile = |(index, &(pixels, is_primary, is_intact)): (usize, &(u8, bool, bool))| Tile {
        name: name(index),
        context: "desktop".into(),
        rect: Rect::new(0, index as i32 * 100, 100, 100),
        is_band: true,
        pixels: Digest::of([pixels]),
        is_primary,
        is_intact,
        ..Tile::default()
    };
    Subject {
        is_ours: true,
        tiles: tiles.iter().enumerate().map(tile).collect(),
        pages: vec![("desktop".into(), Rect::new(0, 0, 100, tiles.len() as i32 * 100))],
        ..Subject::default()
    }
}

fn reviewer() -> impl Strategy<Value = Reviewer> {
    let names = select(vec!["ann", "ann", "bo", "bo", "Co-ordinator", "the judge", "lead", " "]);
    let models = select(vec![Some(GOOD_MODEL), Some(GOOD_MODEL), Some(GOOD_MODEL), Some("gpt-4o"), None]);
    (names, models).prop_map(|(name, model)| Reviewer::new(name, model, Assurance::Delegated))
}

/// A report, and whether its code was right.
fn look() -> impl Strategy<Value = (TileReport, bool)> {
    let odds = prop::bool::weighted;
    (0..3u8, reviewer(), odds(0.25), odds(0.1), any::<bool>(), odds(0.85)).prop_map(
        |(pixels, reviewer, is_second, finds, upholds, is_right)| {
            let key = Digest::of(format!("defect in {pixels}"));
            let defect = Observation {
                key: key.clone(),
                severity: Severity::High,
                category: Category::Layout,
                observation: "Broken".into(),
                recommendation: None,
                rect: None,
            };
            let look = TileReport {
                in_parts: false,
                pack: String::new(),
                tile: String::new(),
                pixels: Digest::of([pixels]),
                seat: if is_second { Seat::SecondLook } else { Seat::Tiles },
                reviewer,
                findings: (finds && !is_second).then_some(defect).into_iter().collect(),
                rulings: Vec::from_iter(is_second.then(|| Ruling {
                    point: key,
                    is_defect: upholds,
                    reason: "So".into(),
                })),
            };
            (look, is_right)
        },
    )
}

fn record() -> impl Strategy<Value = Attestation> {
    let tiles = || vec((0..4usize).prop_map(name), 0..6);
    (reviewer(), tiles(), tiles(), select(vec![Status::Complete, Status::Incomplete])).prop_map(
        |(Reviewer { name, model, .. }, assigned_tiles, completed_tiles, status)| Attestation {
            reviewer: name,
            model,
            assigned_tiles,
            completed_tiles,
            status,
        },
    )
}

fn is_good(reviewer: &Reviewer) -> bool {
    GOOD_NAMES.contains(&&*reviewer.name) && reviewer.model.as_deref() == Some(GOOD_MODEL)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(7), ..Default::default() })]

    #[test]
    fn a_page_passes_exactly_when_each_primary_tile_is_covered_and_no_defect_stands(
        tiles in vec((0..3u8, prop::bool::weighted(0.8), prop::bool::weighted(0.95)), 0..4),
        looks in vec(look(), 0..24),
        records in vec(record(), 0..4),
        minimum in select(vec![Assurance::Attested, Assurance::Delegated]),
    ) {
        let (subject, policy) = (subject(&tiles), Policy { min_assurance: minimum, ..Policy::default() });
        let mut history = History::default();
        let mut apply = |event: Event| history.apply(&event).unwrap();
        apply(Event::Captured { format: FORMAT.into(), subject: subject.clone().into() });
        apply(Event::Declared(Declared { delegated_reviews: records.clone(), ..Declared::default() }));
        apply(Event::Opened { format: FORMAT.into(), capture: subject.capture.clone(), salt: String::new() });
        apply(Event::Coordinator("Lead".into()));
        for (look, is_right) in &looks {
            let asked = Asked { tile: String::new(), pixels: look.pixels.clone(), points: Vec::new() };
            apply(Event::Assigned(Task { id: String::new(), seat: look.seat, attempt: 1, tiles: vec![asked] }));
            let (looks, misread) = if *is_right { (vec![look.clone()], vec![]) } else { (vec![], vec![look.clone()]) };
            apply(Event::Answered { assignment: String::new(), usage: Usage::default(), looks, misread });
        }
        let evidence = Evidence::of(&history, &policy);

        let on = |tile: &Tile, seat: Seat| -> Vec<&TileReport> {
            looks.iter().filter(|(it, is_right)| *is_right && it.pixels == tile.pixels && it.seat == seat).map(|it| &it.0).collect()
        };
        let is_covered = |tile: &Tile| {
            let vouches = |it: &Attestation| {
                is_good(&it.as_reviewer()) && it.status == Status::Complete
                    && it.assigned_tiles.contains(&tile.name) && it.completed_tiles.contains(&tile.name)
            };
            let is_attested = minimum == Assurance::Attested && records.iter().any(vouches);
            tile.is_intact && (is_attested || on(tile, Seat::Tiles).iter().any(|look| is_good(&look.reviewer)))
        };
        let has_defect = |tile: &Tile| {
            let finders: Vec<_> = on(tile, Seat::Tiles).into_iter().filter(|look| !look.findings.is_empty()).collect();
            let second = on(tile, Seat::SecondLook);
            let overturns = |look: &&TileReport| is_good(&look.reviewer) && finders.iter().all(|it| it.reviewer.name != look.reviewer.name);
            !finders.is_empty() && (second.iter().any(|look| look.rulings[0].is_defect) || !second.iter().any(overturns))
        };
        let primary: Vec<&Tile> = subject.tiles.iter().filter(|tile| tile.is_primary).collect();
        let expected = match subject.tiles.iter().any(has_defect) {
            true => Outcome::Fail,
            false if !primary.is_empty() && primary.iter().all(|tile| is_covered(tile)) => Outcome::Pass,
            false => Outcome::Incomplete,
        };
        prop_assert_eq!(evidence.verdict().outcome, expected);

        let tasks = plan::tasks(&evidence, Seat::Tiles, plan::wants(&evidence, Seat::Tiles), 2);
        for tile in primary.iter().filter(|tile| tile.is_intact && !is_covered(tile)) {
            let asked = tasks.iter().flat_map(|task| &task.tiles).filter(|asked| asked.pixels == tile.pixels);
            prop_assert_eq!(asked.count(), 1);
        }
        prop_assert!(tasks.iter().all(|task| task.tiles.len() <= 2));
    }
}
