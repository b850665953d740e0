//! Repeats the journal's reviews, findings and rulings in `findings.json`, for whatever reads Harnery's format.
//! The verdict goes by the journal, so taking them out again hides nothing.

use super::case::Case;
use super::event::Seat;
use super::verdict::{is_copy, sightings};
use crate::page::pack::findings::{DelegatedReview, Disposition, Finding, Ruling, Status};

pub fn update(Case { subject, findings, history, terms, .. }: &mut Case) {
    let mut records: Vec<DelegatedReview> = Vec::new();
    for look in history.looks.iter().filter(|look| look.seat == Seat::Tiles) {
        let Some(model) = look.reviewer.model.as_deref().and_then(|it| terms.models.name_of(it)) else {
            continue;
        };
        let index =
            records.iter().position(|record| record.reviewer == look.reviewer.name).unwrap_or_else(|| {
                records.push(DelegatedReview {
                    reviewer: look.reviewer.name.clone(),
                    model: Some(model.to_owned()),
                    assigned_tiles: Vec::new(),
                    completed_tiles: Vec::new(),
                    status: Status::Complete,
                });
                records.len() - 1
            });
        let tiles = subject.tiles.iter().filter(|tile| tile.is_primary && tile.pixels == look.pixels);
        records[index].assigned_tiles.extend(tiles.map(|tile| tile.name.clone()));
    }
    for mut record in records {
        record.assigned_tiles.sort();
        record.assigned_tiles.dedup();
        record.completed_tiles.clone_from(&record.assigned_tiles);
        findings.set_review(record);
    }

    findings.findings.retain(|finding| !is_copy(finding, history));
    for (id, look, sighting) in sightings(history) {
        let tile = subject.tiles.iter().find(|tile| tile.pixels == look.pixels);
        if let Some((context, tile)) = tile.and_then(|tile| tile.name.rsplit_once('/'))
            && findings.findings.iter().all(|finding| finding.id != id)
        {
            findings.findings.push(Finding {
                id,
                severity: sighting.severity,
                category: sighting.category,
                context_id: context.to_owned(),
                evidence: vec![tile.to_owned()],
                observation: sighting.observation.clone(),
                recommendation: sighting.recommendation.clone(),
                confidence: None,
            });
        }
    }

    // A dismissal is not repeated: as a disposition it would count under any policy, whoever had made it.
    for (look, ruling) in history.looks.iter().flat_map(|look| look.rulings.iter().map(move |it| (look, it)))
    {
        let points = subject.points.iter().filter(|point| ruling.is_defect && point.key == ruling.point);
        for target in points.filter_map(|point| point.name.clone()) {
            if !findings
                .dispositions
                .iter()
                .any(|it| it.target == target && it.disposition == Ruling::Confirmed)
            {
                let (note, by) = (Some(ruling.reason.clone()), Some(look.reviewer.name.clone()));
                findings.set_disposition(Disposition {
                    target,
                    disposition: Ruling::Confirmed,
                    note,
                    by,
                    at: None,
                });
            }
        }
    }
}
