//! Repeats the journal's reviews, findings and rulings in `findings.json`, for whatever reads Harnery's format.
//! The verdict goes by the journal, so taking them out again hides nothing.

use crate::page::review::declared::{Added, Attestation, Declared, Disposed, Disposition, Status};
use crate::page::review::event::Seat;
use crate::page::review::verdict::{Evidence, is_copy, observations};

pub fn repeat_reviews(Evidence { subject, history, policy, .. }: Evidence, declared: &mut Declared) {
    let mut attestations: Vec<Attestation> = Vec::new();
    for look in history.looks.iter().filter(|look| look.seat == Seat::Tiles) {
        let Some(model) = look.reviewer.model.as_deref().and_then(|it| policy.tile_models.name_of(it)) else {
            continue;
        };
        let index = attestations
            .iter()
            .position(|attestation| attestation.reviewer == look.reviewer.name)
            .unwrap_or_else(|| {
                attestations.push(Attestation {
                    reviewer: look.reviewer.name.clone(),
                    model: Some(model.to_owned()),
                    assigned_tiles: Vec::new(),
                    completed_tiles: Vec::new(),
                    status: Status::Complete,
                });
                attestations.len() - 1
            });
        let tiles = subject.tiles.iter().filter(|tile| tile.is_primary && tile.pixels == look.pixels);
        attestations[index].assigned_tiles.extend(tiles.map(|tile| tile.name.clone()));
    }
    for mut attestation in attestations {
        attestation.assigned_tiles.sort();
        attestation.assigned_tiles.dedup();
        attestation.completed_tiles.clone_from(&attestation.assigned_tiles);
        declared.set_review(attestation);
    }

    declared.findings.retain(|finding| !is_copy(finding, history));
    for (id, look, observed) in observations(history) {
        let tile = subject.tiles.iter().find(|tile| tile.pixels == look.pixels);
        if let Some((context, tile)) = tile.and_then(|tile| tile.name.rsplit_once('/'))
            && declared.findings.iter().all(|finding| finding.id != id)
        {
            declared.findings.push(Added {
                id,
                severity: observed.severity,
                category: observed.category,
                context_id: context.to_owned(),
                evidence: vec![tile.to_owned()],
                observation: observed.observation.clone(),
                recommendation: observed.recommendation.clone(),
                confidence: None,
            });
        }
    }

    // A dismissal is not repeated: as a disposition it would count under any policy, whoever had made it.
    for (look, ruling) in history.looks.iter().flat_map(|look| look.rulings.iter().map(move |it| (look, it)))
    {
        let points = subject.points.iter().filter(|point| ruling.is_defect && point.key == ruling.point);
        for target in points.filter_map(|point| point.name.clone()) {
            if !declared
                .dispositions
                .iter()
                .any(|it| it.target == target && it.disposition == Disposed::Confirmed)
            {
                let (note, by) = (Some(ruling.reason.clone()), Some(look.reviewer.name.clone()));
                declared.set_disposition(Disposition {
                    target,
                    disposition: Disposed::Confirmed,
                    note,
                    by,
                    at: None,
                });
            }
        }
    }
}
