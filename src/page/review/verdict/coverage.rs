//! Which tiles have a review that counts.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::Evidence;
use crate::base::Digest;
use crate::engine::{Assurance, COORDINATING_WORDS, Policy, Reviewer, is_same_name, sounds_like};
use crate::page::geometry::Rect;
use crate::page::review::declared::{Attestation, Status};
use crate::page::review::event::{Seat, TileReport};
use crate::page::review::history::History;
use crate::page::review::subject::{Point, Source, Subject, Tile};

/// A tile, and the strongest review of it.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "TileReview"))]
pub struct Covered {
    pub tile: String,
    pub reviewer: String,
    pub model: String,
    pub assurance: Assurance,
    /// The tile with the same pixels that the reviewer saw, if it was another.
    pub reused_from: Option<String>,
    pub is_from_earlier_run: bool,
    #[serde(skip)]
    pub rect: Rect,
    #[serde(skip)]
    pub in_parts: bool,
}

#[derive(Default)]
pub struct Coverage<'a> {
    pub covered: Vec<Covered>,
    pub seen: Vec<&'a Tile>,
    /// Primary tiles only.
    pub uncovered: Vec<&'a Tile>,
    /// Why those who were to review them do not count.
    pub discounted: Vec<String>,
}

/// Why a reviewer's word counts for nothing, whatever the minimum assurance.
pub fn objection(
    reviewer: &Reviewer,
    subject: &Subject,
    history: &History,
    policy: &Policy,
) -> Option<String> {
    let name = &reviewer.name;
    let is_among = |names: &[String]| names.iter().any(|other| is_same_name(other, name));
    // Assize itself gives a model a fresh context, so there the name tells nothing.
    if reviewer.assurance != Assurance::Direct {
        if is_same_name(name, "") {
            return Some("a reviewer has no name".into());
        }
        if sounds_like(name, &COORDINATING_WORDS) || is_among(&history.coordinators) {
            return Some(format!("{name} is the coordinator, which reviews no tile"));
        }
        if sounds_like(name, &["judge"]) || is_among(&subject.judges) {
            return Some(format!("{name} is the judge, which is a first pass and no reviewer"));
        }
    }
    match &reviewer.model {
        Some(model) => policy.tile_models.objection(model),
        None => Some(format!("the record of {name} names no model")),
    }
}

impl<'a> Evidence<'a> {
    pub(super) fn objection_to(&self, reviewer: &Reviewer) -> Option<String> {
        let (name, has, needs) = (&reviewer.name, reviewer.assurance, self.policy.min_assurance);
        objection(reviewer, self.subject, self.history, self.policy).or_else(|| {
            (has < needs)
                .then(|| format!("the review by {name} has the assurance `{has}`, and `{needs}` is required"))
        })
    }

    fn objection_to_attestation(&self, attestation: &Attestation) -> Option<String> {
        let is_unfinished = attestation.status != Status::Complete;
        self.objection_to(&attestation.as_reviewer()).or_else(|| {
            is_unfinished.then(|| format!("the record of {} is incomplete", attestation.reviewer))
        })
    }

    /// The checks' questions, and the serious points that a disposition dismisses, on which no reviewer that counts has
    /// ruled. A report that lacks such a ruling does not cover the tile.
    pub fn unanswered(&self) -> impl Iterator<Item = &'a Point> {
        let ruled: HashSet<_> =
            self.counting(Seat::Tiles).flat_map(|it| &it.rulings).map(|it| &it.point).collect();
        let is_for_reviewer = |point: &Point| {
            point.source == Source::Question
                || (self.severity_of(point).is_serious() && self.dismissal(point).is_some())
        };
        self.subject.points.iter().filter(move |it| !ruled.contains(&it.key) && is_for_reviewer(it))
    }

    pub fn coverage(&self) -> Coverage<'a> {
        let mut looks: HashMap<&Digest, Vec<&TileReport>> = HashMap::new();
        self.counting(Seat::Tiles).for_each(|look| looks.entry(&look.pixels).or_default().push(look));
        let mut attestations: HashMap<&str, &Attestation> = HashMap::new();
        for attestation in
            self.declared.delegated_reviews.iter().filter(|it| self.objection_to_attestation(it).is_none())
        {
            let completed =
                attestation.completed_tiles.iter().filter(|tile| attestation.assigned_tiles.contains(tile));
            attestations.extend(completed.map(|tile| (tile.as_str(), attestation)));
        }
        let questioned: HashSet<usize> = self.unanswered().filter_map(|point| point.tile).collect();

        let mut coverage = Coverage::default();
        for (index, tile) in self.subject.tiles.iter().enumerate() {
            let looks =
                looks.get(&tile.pixels).into_iter().flatten().filter(|_| !questioned.contains(&index));
            let best = looks.max_by_key(|look| (look.reviewer.assurance, look.tile == tile.name));
            let attested = || Some(Covered::by(tile, &attestations.get(tile.name.as_str())?.as_reviewer()));
            match best.map(|look| self.covered_by(tile, look)).or_else(attested).filter(|_| tile.is_intact) {
                Some(covered) => {
                    coverage.covered.push(covered);
                    coverage.seen.push(tile);
                }
                None => coverage.uncovered.extend(tile.is_primary.then_some(tile)),
            }
        }
        coverage.discounted = self.discounted(&coverage.uncovered);
        coverage
    }

    fn covered_by(&self, tile: &Tile, look: &TileReport) -> Covered {
        let is_from_earlier_run = look.pack != self.subject.created_at;
        let reused_from = (is_from_earlier_run || look.tile != tile.name).then(|| look.tile.clone());
        Covered {
            reused_from,
            is_from_earlier_run,
            in_parts: look.in_parts,
            ..Covered::by(tile, &look.reviewer)
        }
    }

    fn discounted(&self, uncovered: &[&Tile]) -> Vec<String> {
        let names: HashSet<&str> = uncovered.iter().map(|tile| tile.name.as_str()).collect();
        let pixels: HashSet<&Digest> = uncovered.iter().map(|tile| &tile.pixels).collect();
        let has_looked = |name: &str| self.history.looks.iter().any(|look| look.reviewer.name == name);
        let attestations = (self.declared.delegated_reviews.iter())
            .filter(|it| {
                it.assigned_tiles.iter().any(|tile| names.contains(&**tile)) && !has_looked(&it.reviewer)
            })
            .filter_map(|attestation| self.objection_to_attestation(attestation));
        let looks = (self.history.looks.iter().filter(|look| pixels.contains(&look.pixels)))
            .filter_map(|look| self.objection_to(&look.reviewer));
        let misread = (self.history.misread.iter().filter(|look| pixels.contains(&look.pixels)))
            .map(|look| format!("{} gave a wrong viewing code", look.reviewer.name));
        let mut seen = HashSet::new();
        let all = attestations.chain(looks).chain(misread).chain(self.history.failures.values().cloned());
        all.filter(|line| seen.insert(line.clone())).collect()
    }
}

impl Covered {
    fn by(tile: &Tile, reviewer: &Reviewer) -> Self {
        Self {
            tile: tile.name.clone(),
            reviewer: reviewer.name.clone(),
            model: reviewer.model.clone().unwrap_or_default(),
            assurance: reviewer.assurance,
            reused_from: None,
            is_from_earlier_run: false,
            rect: tile.rect,
            in_parts: false,
        }
    }
}
