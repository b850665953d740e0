//! A waiver of one finding. A site's are files in the repository, and any other page's stay with its pixels.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};

use super::event::{Event, Remembered};
use super::session::Session;
use super::verdict::Verdict;
use crate::base::{Digest, Masker, Repo, write_atomically};
use crate::engine::{self, PATIENCE, Policy, Review, Waiver, Waivers};
use crate::page::PageConfig;
use crate::page::address::slug;

const WAIVERS: Waivers = Waivers {
    format: "urn:assize:page-waiver:v2",
    earlier_formats: &["urn:assize:page-waiver:v1"],
    alternative: "mend the page instead",
};

pub const FILE_PREFIX: &str = "waiver-";

/// The statements in `folder` that claim to be about this page of the site.
pub fn stored(folder: &Path, page: &str) -> Vec<String> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    let files = files.filter(|file| file.file_name().to_string_lossy().starts_with(FILE_PREFIX));
    let mut statements: Vec<_> = files.filter_map(|file| fs::read_to_string(file.path()).ok()).collect();
    statements.retain(|it| engine::subjects_named(it.as_bytes()).iter().any(|subject| subject.name == page));
    statements.sort();
    statements
}

/// By what they name, those of the statements that are sound and signed with a key that may waive.
pub fn granted(statements: &[String], policy: &Policy) -> HashMap<Digest, Waiver> {
    let signed = statements.iter().rev().filter_map(|statement| WAIVERS.open(statement.as_bytes()).ok());
    let allowed = signed.filter(|it| policy.objection_to_waiver(&it.key).is_none());
    allowed.filter_map(|it| Some((it.subjects.first()?.digest.clone(), it.predicate))).collect()
}

/// Waives each of the findings, or none.
pub fn waive(
    repo: &Repo,
    config: &PageConfig,
    folder: &Path,
    ids: &[String],
    by: &str,
    why: &str,
) -> Result<Verdict> {
    let waiver = Waiver::new(by, why, &Masker::for_text(&format!("{by}\n{why}")))?;
    let mut session = Session::open(repo, config, folder, PATIENCE)?;
    let (listed, site) = (session.evidence().listed(), session.history.subject.site.clone());
    let sign = |id: &String| {
        let named: Vec<_> =
            listed.iter().filter(|finding| finding.id.as_deref() == Some(id.trim())).collect();
        ensure!(!named.is_empty(), "the pack has no finding {id}; `assize review-pack verdict` lists them");
        let standing = named.into_iter().find(|finding| finding.stands());
        let finding =
            standing.with_context(|| format!("{id} does not stop the page, so it needs no waiver"))?;
        let subject =
            engine::Subject::new(site.as_ref().map_or(id.trim(), |it| &it.path), &finding.waiver_key);
        let waiver = Waiver { finding: site.as_ref().map(|_| finding.observation.clone()), ..waiver.clone() };
        Ok((finding, WAIVERS.sign(&waiver, vec![subject], &config.policy)?))
    };
    for (finding, statement) in ids.iter().map(sign).collect::<Result<Vec<_>>>()? {
        if let Some(page) = &site {
            let name = format!("{FILE_PREFIX}{}-{}.json", slug(&page.path), finding.waiver_key.short());
            write_atomically(&repo.root().join(&config.records).join(name), statement.as_bytes())?;
            continue;
        }
        session.history.append(Event::Waived(statement.clone()))?;
        if let Some(tile) = finding.tiles.first().and_then(|name| session.history.subject.tile(name)) {
            session
                .memory
                .keep(&tile.pixels, Remembered { waivers: vec![statement], ..Remembered::default() })?;
        }
    }
    Review::conclude(&mut session)?;
    Ok(session.verdict())
}
