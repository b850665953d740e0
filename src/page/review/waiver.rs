//! A person's signed word that one finding, on those very pixels, does not stop the page.

use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::event::{Event, Remembered};
use super::session::Session;
use super::verdict::Verdict;
use crate::config::Config;
use crate::delegation::PATIENCE;
use crate::evidence::{self, Digest, Predicate, seal, unseal};
use crate::gate::{Policy, check_notes};
use crate::repo::Repo;
use crate::secrets::mask;

#[derive(Serialize, Deserialize)]
struct Waiver {
    by: String,
    why: String,
    at: jiff::Timestamp,
}

impl Predicate for Waiver {
    const TYPE: &'static str = "urn:assize:page-waiver:v1";
}

#[derive(Debug)]
pub struct Granted {
    /// The finding's key.
    pub finding: Digest,
    pub by: String,
    pub why: String,
}

/// Those of the statements that are sound, and signed with a key that may waive.
pub fn granted(statements: &[String], policy: &Policy) -> Vec<Granted> {
    let grant = |statement: &String| {
        let signed = unseal::<Waiver>(statement.as_bytes()).ok()?;
        let (finding, Waiver { by, why, .. }) =
            (signed.subjects.first()?.digest.sha256.clone(), signed.predicate);
        policy.objection_to_waiver(&signed.key).is_none().then_some(Granted { finding, by, why })
    };
    statements.iter().filter_map(grant).collect()
}

/// Waives each of the findings, or none.
pub fn waive(
    repo: &Repo,
    config: &Config,
    folder: &Path,
    ids: &[String],
    by: &str,
    why: &str,
) -> Result<Verdict> {
    check_notes(by, why)?;
    let mut session = Session::open(repo, config, folder, None, PATIENCE)?;
    if let Some(objection) = config.policy.objection_to_waiver(&session.signer.public_key()?) {
        bail!("{objection}; mend the page instead");
    }
    let listed = session.evidence().listed();
    let find = |id: &String| {
        let named: Vec<_> =
            listed.iter().filter(|finding| finding.id.as_deref() == Some(id.trim())).collect();
        ensure!(!named.is_empty(), "the pack has no finding {id}; `assize review-pack verdict` lists them");
        let standing = named.into_iter().find(|finding| finding.stands());
        standing.with_context(|| format!("{id} does not stop the page, so it needs no waiver"))
    };
    let findings: Vec<_> = ids.iter().map(find).collect::<Result<_>>()?;
    let waiver = Waiver { by: mask(by.trim()), why: mask(why.trim()), at: jiff::Timestamp::now() };
    for finding in findings {
        let subject = evidence::Subject::new(finding.id.as_deref().unwrap_or_default(), &finding.key);
        let statement = seal(vec![subject], &waiver, &session.signer)?;
        session.commit(Event::Waived(statement.clone()))?;
        if let Some(tile) = finding.tiles.first().and_then(|name| session.case.subject.tile(name)) {
            session
                .case
                .memory
                .keep(&tile.pixels, Remembered { waivers: vec![statement], ..Remembered::default() })?;
        }
    }
    session.conclude()
}
