//! Reads a pack as the subject of a review.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use serde_json::json;

use super::critique::{self, Row};
use super::manifest::{ContextRecord, Gate, GateOutcome, TileKind};
use super::plan::planned_tiles;
use crate::base::Digest;
use crate::page::address;
use crate::page::compare::{CHANGE, QUESTION};
use crate::page::geometry::Rect;
use crate::page::pack::Pack;
use crate::page::review::declared::Severity;
use crate::page::review::subject::{Point, Source, Subject, Tile};

impl Subject {
    /// Reads every tile, to verify its digest.
    pub fn of(pack: &Pack) -> anyhow::Result<Self> {
        let manifest = &pack.manifest;
        let (rows, planned) = (critique::rows(manifest)?, planned_tiles(pack));
        let page = |it: &ContextRecord| (it.id.clone(), Rect::new(0, 0, it.page.width, it.page.height));
        let mut subject = Self {
            target: manifest.target.clone(),
            created_at: manifest.created_at.clone(),
            is_ours: pack.capture.is_some(),
            tiles: manifest.contexts.iter().flat_map(|context| tiles(pack, context, &planned)).collect(),
            pages: manifest.contexts.iter().map(page).collect(),
            gaps: pack.not_captured(),
            warnings: manifest.warnings.clone(),
            machine_outcome: critique::outcome(&rows).to_owned(),
            machine_digest: critique::digest(manifest),
            judges: rows.iter().map(|row| row.provider.clone()).filter(|it| !it.is_empty()).collect(),
            site: pack.capture.as_ref().and_then(|capture| capture.site.clone()),
            change: pack.capture.as_ref().and_then(|capture| capture.change.clone()),
            ..Self::default()
        };
        subject.index();
        manifest.gates.iter().for_each(|gate| subject.add_gate(gate));
        for it in pack.capture.iter().flat_map(|capture| &capture.questions) {
            let point = Point {
                selector: Some(it.selector.clone()),
                traits: it.traits.clone(),
                ..Point::new(Source::Question, &it.context_id, &it.check_id, it.question.clone())
            };
            subject.add(point, &it.tiles, Some(it.rect));
        }
        let tiles: Vec<_> = subject.tiles.iter().map(|tile| (&tile.name, &tile.pixels)).collect();
        let points: Vec<_> = subject.points.iter().map(|point| &point.key).collect();
        let plan = pack.capture.as_ref().map(|capture| capture.plan);
        subject.capture = Digest::of(json!([tiles, points, subject.gaps, plan]).to_string());
        if subject.site.is_some() || subject.change.is_some() {
            subject.capture = Digest::of(json!([subject.capture, subject.site, subject.change]).to_string());
        }
        subject.add_changes();
        subject.add_judged(&rows);
        subject.note_losses(pack);
        Ok(subject)
    }

    fn add_gate(&mut self, gate: &Gate) {
        let (context, check) = (&gate.context_id, &gate.check_id);
        let named: Vec<_> = gate.hits.iter().filter(|hit| hit.target.is_some()).collect();
        for hit in &named {
            let point = Point {
                name: hit.target.clone(),
                severity: if hit.traits.minor { Severity::Medium } else { Severity::High },
                selector: hit.selector.clone(),
                traits: hit.traits.clone(),
                ..Point::new(Source::Check, context, check, hit.label.clone())
            };
            self.add(point, &hit.tiles, Some(hit.rect));
        }
        match gate.outcome {
            // Harnery's gates have no names, so nothing dismisses them.
            GateOutcome::Failed if named.is_empty() => {
                self.add(Point::new(Source::Check, context, check, gate.failures.join("; ")), &[], None);
            }
            GateOutcome::Unknown => {
                let lines = if self.is_ours { &mut self.gaps } else { &mut self.warnings };
                lines.push(format!("{context}: the {check} check came to no result"));
            }
            _ => {}
        }
    }

    /// Each changed tile is a question, so that a review of the same pixels without their past does not cover it.
    fn add_changes(&mut self) {
        let Some(change) = self.change.clone() else { return };
        self.points.retain(|point| point.source != Source::Question || !change.known.contains(&point.key));
        for changed in change.tiles.iter().filter(|it| !it.before.is_empty()) {
            let Some((context, id)) = changed.name.rsplit_once('/') else { continue };
            let corner = self.tile(&changed.name).map_or(Rect::default(), |tile| tile.rect);
            let point = Point::new(Source::Question, context, CHANGE, QUESTION.into());
            self.add(point, &[id.to_owned()], changed.area.map(|area| area.moved(corner.x, corner.y)));
            if let Some(point) = self.points.last_mut() {
                let before: Vec<_> = changed.before.iter().map(|it| &it.pixels).collect();
                point.key = Digest::of(json!([point.key, before]).to_string());
            }
        }
    }

    /// In each tile the checks' hits are numbered first, so a judge that runs later changes no name.
    fn add_judged(&mut self, rows: &[Row]) {
        let mut counts: HashMap<String, usize> = HashMap::new();
        for (tile, _) in self.points.iter().filter_map(|point| point.name.as_ref()?.rsplit_once('#')) {
            *counts.entry(tile.to_owned()).or_default() += 1;
        }
        for row in rows {
            for finding in &row.findings {
                let tile = format!("{}/{}", row.context_id, finding.tile_id);
                let count = counts.entry(tile.clone()).or_default();
                let point = Point {
                    name: Some(format!("{tile}#{count}")),
                    severity: finding.severity,
                    ..Point::new(
                        Source::Judge,
                        &row.context_id,
                        &finding.category,
                        finding.description.clone(),
                    )
                };
                *count += 1;
                self.add(point, std::slice::from_ref(&finding.tile_id), None);
            }
        }
        let is_optional = self.is_ours || self.machine_outcome == critique::SKIPPED;
        for (context, _) in &self.pages {
            let tiles = self.tiles.iter().filter(|tile| tile.context == *context).count();
            match rows.iter().find(|row| row.context_id == *context && row.outcome != critique::SKIPPED) {
                Some(row)
                    if row.has_seen(tiles) && (row.outcome != "incomplete" || !self.gaps.is_empty()) => {}
                None if is_optional => {}
                _ => self.half_judged.push(context.clone()),
            }
        }
    }

    fn add(&mut self, mut point: Point, tiles: &[String], on_page: Option<Rect>) {
        point.shown_in = tiles.iter().map(|id| format!("{}/{id}", point.context)).collect();
        let shown = |name: &String| {
            let part = self.tile(name).zip(on_page).and_then(|(tile, rect)| rect.intersection(tile.rect));
            part.map_or(0, |part| i64::from(part.width) * i64::from(part.height))
        };
        point.shown_in.sort_by_key(|name| Reverse(shown(name)));
        point.tile = point.shown_in.first().and_then(|name| self.places.get(name)).copied();
        let tile = point.tile.and_then(|index| self.tiles.get(index));
        point.rect = tile.zip(on_page).and_then(|(tile, rect)| {
            Some(
                rect.intersection(tile.rect)?
                    .moved(tile.rect.x.saturating_neg(), tile.rect.y.saturating_neg()),
            )
        });
        if point.name.is_some() && point.tile.is_none() {
            // It is about the whole context, and someone must still be able to rule on it.
            point.tile = self.tiles.iter().position(|tile| tile.context == point.context);
        }
        let pixels: Vec<_> =
            point.shown_in.iter().filter_map(|name| Some(&self.tile(name)?.pixels)).collect();
        let place = if pixels.is_empty() { json!(point.context) } else { json!(pixels) };
        let lead = point.selector.as_ref().map(|selector| format!("{selector}: ")).unwrap_or_default();
        let words = lead + &point.in_words();
        point.key = Digest::of(json!([place, point.source, point.category, words, point.rect]).to_string());
        self.points.push(point);
    }

    /// What the pack once had, or should have, and has not.
    fn note_losses(&mut self, pack: &Pack) {
        let changed = self.tiles.iter().filter(|tile| !tile.is_intact);
        self.gaps.extend(
            changed.map(|tile| format!("{} is missing, or has changed since it was captured", tile.name)),
        );
        let captured = pack.capture.iter().flat_map(|capture| &capture.tiles);
        let lost = captured
            .map(|it| format!("{}/{}", it.context_id, it.id))
            .find(|it| !self.places.contains_key(it));
        self.gaps.extend(lost.map(|name| format!("{name} was captured, and is no longer in the manifest")));
        let bare =
            self.pages.iter().filter(|(context, _)| self.tiles.iter().all(|tile| tile.context != *context));
        self.gaps.extend(bare.map(|(context, _)| format!("{context}: it has no tile")));
        if self.places.len() < self.tiles.len() {
            self.gaps.push("two tiles in the manifest have the same name".into());
        }
    }
}

fn tiles(pack: &Pack, context: &ContextRecord, planned: &HashSet<String>) -> Vec<Tile> {
    let tile = |tile: &crate::page::harnery::manifest::Tile| {
        let name = format!("{}/{}", context.id, tile.id);
        Tile {
            is_primary: planned.contains(&name),
            name,
            context: context.id.clone(),
            address: address::bare(&context.url),
            title: context.other.get("title").and_then(|it| it.as_str()).unwrap_or_default().to_owned(),
            label: tile.label.clone(),
            file: tile.file.clone(),
            bytes: tile.bytes,
            rect: tile.rect(),
            is_band: tile.kind() != TileKind::Scope,
            pixels: tile.sha256.clone(),
            is_intact: pack.read_tile(&tile.file, &tile.sha256).is_ok(),
        }
    };
    context.tiles.iter().map(tile).collect()
}
