//! The coordinator's declarations: attested reviews, findings and dispositions.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::declared::{Added, Attestation, Disposed, Disposition};
use super::event::{Defect, Observation};
use super::session::Session;
use super::subject::{Point, Source};
use super::verdict::{Evidence, Verdict, cited, is_reserved, objection};
use crate::base::Repo;
use crate::engine::local::prepare_local_folder;
use crate::page::PageConfig;
use crate::page::pack::stamp;

/// Stores someone's word that a review took place, in place of any earlier one by that reviewer.
pub fn add_review(
    repo: &Repo,
    config: &PageConfig,
    folder: &Path,
    mut attestation: Attestation,
) -> Result<(Attestation, Verdict)> {
    attestation.reviewer = attestation.reviewer.trim().to_owned();
    Session::edit(repo, config, folder, |session, declared| {
        let Evidence { subject, history, policy, .. } = session.evidence();
        if let Some(objection) = objection(&attestation.as_reviewer(), subject, history, policy) {
            bail!("{objection}; have a review subagent open the tiles");
        }
        ensure!(
            history.looks.iter().all(|look| look.reviewer.name != attestation.reviewer),
            "{} has answered an assignment, which is already on the record; use another name",
            attestation.reviewer
        );
        attestation.model = attestation
            .model
            .as_deref()
            .and_then(|model| policy.tile_models.name_of(model))
            .map(str::to_owned);
        for tiles in [&mut attestation.assigned_tiles, &mut attestation.completed_tiles] {
            tiles.sort();
            tiles.dedup();
        }
        for name in &attestation.assigned_tiles {
            let is_primary = subject.tile(name).is_some_and(|tile| tile.is_primary);
            ensure!(is_primary, "{name} is not a primary tile; name one from review.md, as in CONTEXT/T001");
        }
        if let Some(name) =
            attestation.completed_tiles.iter().find(|name| !attestation.assigned_tiles.contains(name))
        {
            bail!("{name} is completed but not assigned; add it to --assigned");
        }
        declared.set_review(attestation.clone());
        Ok(attestation)
    })
}

/// A finding with an empty id gets the next free one.
pub fn add_finding(
    repo: &Repo,
    config: &PageConfig,
    folder: &Path,
    mut finding: Added,
    reviewer: Option<&str>,
) -> Result<(Added, Verdict)> {
    Session::edit(repo, config, folder, |session, declared| {
        let (subject, memory) = (&session.history.subject, &session.memory);
        for tile in &mut finding.evidence {
            *tile = tile.trim().trim_start_matches(&format!("{}/", finding.context_id)).to_owned();
            let name = format!("{}/{tile}", finding.context_id);
            ensure!(subject.tile(&name).is_some(), "the pack has no tile {name}; review.md lists them");
        }
        ensure!(!finding.observation.trim().is_empty(), "--observation is empty; say what was seen");
        let is_free = |id: &String| declared.findings.iter().all(|other| other.id != *id);
        if finding.id.is_empty() {
            finding.id = (1..).map(|number| format!("F{number:03}")).find(is_free).unwrap_or_default();
        }
        let id = &finding.id;
        let is_word = id.starts_with(|c: char| c.is_ascii_uppercase())
            && id.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_' | '-'));
        ensure!(is_word, "an id is a capital letter followed by capitals, digits, _ or -, as in F001");
        ensure!(is_free(id) && !is_reserved(id), "the id {id} is taken; choose another, or leave out --id");
        let (tiles, key) = cited(subject, &finding);
        if let Some(tile) = tiles.first().filter(|_| finding.severity.is_serious()) {
            let Added { severity, category, observation, recommendation, .. } = finding.clone();
            let observed = Observation { key, severity, category, observation, recommendation, rect: None };
            let defect =
                Defect { pixels: tile.pixels.clone(), by: reviewer.map(str::to_owned), finding: observed };
            prepare_local_folder(repo)?;
            memory.keep_defect(defect)?;
        }
        declared.findings.push(finding.clone());
        declared.reviewer = reviewer.map(str::to_owned).or(declared.reviewer.take());
        declared.reviewed_at = Some(stamp(jiff::Timestamp::now()));
        Ok(finding)
    })
}

/// Gives the same disposition to each of `targets` and to each serious finding of the judge in `all_high_in`, or to none.
pub fn dispose(
    repo: &Repo,
    config: &PageConfig,
    folder: &Path,
    targets: &[String],
    all_high_in: Option<&str>,
    disposition: &Disposition,
) -> Result<(Vec<Disposition>, Verdict)> {
    Session::edit(repo, config, folder, |session, declared| {
        let points = &session.history.subject.points;
        let is_high = |it: &&Point| it.source == Source::Judge && it.severity.is_serious();
        let high = points.iter().filter(is_high).filter(|point| Some(point.context.as_str()) == all_high_in);
        let mut names: Vec<&str> = high.filter_map(|point| point.name.as_deref()).collect();
        names.extend(targets.iter().map(|target| target.trim()));
        names.sort_unstable();
        names.dedup();
        ensure!(
            !names.is_empty(),
            "the judge has no high finding in that context; review.md lists the findings"
        );

        let mut added = Vec::new();
        for name in names {
            let Some(point) = points.iter().find(|point| point.name.as_deref() == Some(name)) else {
                bail!("the pack has no hit or judge's finding named \"{name}\"; review.md lists the names");
            };
            if disposition.disposition != Disposed::Confirmed {
                if let Some(objection) = session.evidence().objection_to_dismissal(point, disposition) {
                    bail!("{name}: {objection}");
                }
                let mut rulings = session.history.looks.iter().flat_map(|look| &look.rulings);
                ensure!(
                    !rulings.any(|ruling| ruling.point == point.key && ruling.is_defect),
                    "a reviewer has confirmed {name}; mend the page, or have a person run `assize waive`"
                );
            }
            let at = Some(stamp(jiff::Timestamp::now()));
            added.push(Disposition { target: name.to_owned(), at, ..disposition.clone() });
        }
        added.iter().for_each(|disposition| declared.set_disposition(disposition.clone()));
        Ok(added)
    })
}
