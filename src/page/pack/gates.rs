//! Turns what the checks found into gates and questions, each with the tiles that show it.

use std::collections::{HashMap, HashSet};

use super::record::{Question, TileOrigin};
use crate::page::checks::{Report, Spot};
use crate::page::geometry::{Place, Rect};
use crate::page::harnery::manifest::{Gate, GateOutcome, Hit};
use crate::page::login::Login;

/// Where the surfaces and tiles of one context are.
pub struct Layout<'a> {
    /// The box of each scroller and frame, in the surface around it.
    pub boxes: &'a HashMap<String, Place>,
    pub tiles: &'a [TileOrigin],
}

impl Layout<'_> {
    /// The same rectangle in each surface that holds it, innermost first, as if none were scrolled or clipped.
    fn outwards(&self, place: &Place) -> impl Iterator<Item = Place> {
        let around = |inner: &Place| {
            let outer = self.boxes.get(&inner.surface)?;
            Some(Place { surface: outer.surface.clone(), rect: inner.rect.moved(outer.rect.x, outer.rect.y) })
        };
        std::iter::successors(Some(place.clone()), around).take(self.boxes.len() + 1)
    }

    pub fn on_page(&self, place: &Place) -> Rect {
        self.outwards(place).last().map_or(place.rect, |it| it.rect)
    }

    /// The tiles of the innermost surface that has any there. One that shows all of it makes the others needless.
    fn tiles_of(&self, place: &Place) -> Vec<String> {
        let showing = |place: Place| {
            let rect =
                Rect { width: place.rect.width.max(1), height: place.rect.height.max(1), ..place.rect };
            let tiles = self.tiles.iter().filter(|it| it.place.surface == place.surface);
            let touching: Vec<_> = tiles.filter(|it| it.place.rect.intersection(rect).is_some()).collect();
            let whole: Vec<_> = touching.iter().copied().filter(|it| it.place.rect.contains(rect)).collect();
            let chosen = if whole.is_empty() { touching } else { whole };
            chosen.iter().map(|it| it.id.clone()).collect::<Vec<_>>()
        };
        self.outwards(place).map(showing).find(|tiles| !tiles.is_empty()).unwrap_or_default()
    }
}

pub fn of(context_id: &str, report: &Report, layout: &Layout, login: &Login) -> (Gate, Vec<Question>) {
    let hits: Vec<Hit> = distinct(&report.found.hits)
        .map(|found| Hit {
            rule: report.check.to_owned(),
            label: login.redact(&found.message),
            rect: layout.on_page(&found.place),
            selector: Some(login.redact(&found.selector)),
            tiles: layout.tiles_of(&found.place),
            target: None,
            traits: found.traits.clone(),
        })
        .collect();
    let questions = distinct(&report.found.questions).map(|found| Question {
        context_id: context_id.to_owned(),
        check_id: report.check.to_owned(),
        selector: login.redact(&found.selector),
        rect: layout.on_page(&found.place),
        tiles: layout.tiles_of(&found.place),
        question: login.redact(&found.message),
        traits: found.traits.clone(),
    });
    let outcome = match report.error {
        _ if hits.iter().any(|hit| !hit.traits.minor) => GateOutcome::Failed,
        Some(_) => GateOutcome::Unknown,
        None => GateOutcome::Passed,
    };
    let failures = hits
        .iter()
        .filter(|hit| !hit.traits.minor)
        .map(|hit| format!("{}: {}", hit.selector.as_deref().unwrap_or_default(), hit.label))
        .chain(report.error.iter().map(|error| format!("the check stopped early: {}", login.redact(error))))
        .collect();
    let gate = Gate {
        context_id: context_id.to_owned(),
        check_id: report.check.to_owned(),
        outcome,
        failures,
        hits,
    };
    (gate, questions.collect())
}

fn distinct(findings: &[Spot]) -> impl Iterator<Item = &Spot> {
    let mut seen = HashSet::new();
    findings.iter().filter(move |finding| seen.insert(*finding))
}

/// Names the hits of one context as a disposition does, each after its first tile.
pub fn name_hits(gates: &mut [Gate]) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for gate in gates {
        for hit in &mut gate.hits {
            let tile = hit.tiles.first().map_or("T001", String::as_str);
            let count = counts.entry(tile.to_owned()).or_default();
            hit.target = Some(format!("{}/{tile}#{count}", gate.context_id));
            *count += 1;
        }
    }
}
