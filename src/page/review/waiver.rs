//! A waiver of one finding, on those very pixels.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};

use super::event::{Event, Remembered};
use super::session::Session;
use super::verdict::Verdict;
use crate::base::{Digest, Masker, Repo};
use crate::engine::{self, PATIENCE, Policy, Review, Waiver, Waivers};
use crate::page::PageConfig;

const WAIVERS: Waivers =
    Waivers { format: "urn:assize:page-waiver:v1", alternative: "mend the page instead" };

/// By their findings' keys, those of the statements that are sound and signed with a key that may waive.
pub fn granted(statements: &[String], policy: &Policy) -> HashMap<Digest, Waiver> {
    let signed = statements.iter().rev().filter_map(|statement| WAIVERS.open(statement.as_bytes()).ok());
    let allowed = signed.filter(|it| policy.objection_to_waiver(&it.key).is_none());
    allowed.filter_map(|it| Some((it.subjects.first()?.digest.sha256.clone(), it.predicate))).collect()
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
    let listed = session.evidence().listed();
    let sign = |id: &String| {
        let named: Vec<_> =
            listed.iter().filter(|finding| finding.id.as_deref() == Some(id.trim())).collect();
        ensure!(!named.is_empty(), "the pack has no finding {id}; `assize review-pack verdict` lists them");
        let standing = named.into_iter().find(|finding| finding.stands());
        let finding =
            standing.with_context(|| format!("{id} does not stop the page, so it needs no waiver"))?;
        Ok((
            finding,
            WAIVERS.sign(&waiver, vec![engine::Subject::new(id.trim(), &finding.key)], &config.policy)?,
        ))
    };
    for (finding, statement) in ids.iter().map(sign).collect::<Result<Vec<_>>>()? {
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
