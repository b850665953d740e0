//! A person's signed word that one text, or one deletion, may pass without review.

use std::path::Path;

use anyhow::{Context as _, Result, bail};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::adr::{Collection, Document, Source, content_digest, conversion};
use crate::config::Config;
use crate::evidence::{self, Predicate, Signer, seal, unseal};
use crate::files::write_atomically;
use crate::repo::Repo;
use crate::review::{Artifacts, Subject};
use crate::secrets::Masker;

const MAX_NOTE_BYTES: usize = 4096;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Waiver {
    pub by: String,
    pub why: String,
    pub at: Timestamp,
    /// It lets the subject be deleted, and does not let it be committed.
    pub deletion: bool,
}

impl Predicate for Waiver {
    const TYPE: &'static str = "urn:assize:adr-waiver:v1";
}

#[derive(Debug, Serialize)]
pub struct Waived {
    pub schema: &'static str,
    pub path: String,
    pub deletion: bool,
    pub waiver: String,
}

pub fn check_notes(by: &str, why: &str) -> Result<()> {
    if [by, why].iter().any(|note| note.trim().is_empty() || note.len() > MAX_NOTE_BYTES) {
        bail!("--by and --why must each say something, in at most {MAX_NOTE_BYTES} bytes");
    }
    Ok(())
}

/// Waives the ADR's present text, or its deletion if the file is gone.
pub fn waive(repo: Repo, config: &Config, target: &str, by: &str, why: &str) -> Result<Waived> {
    check_notes(by, why)?;
    let signer = Signer::load()?;
    if let Some(objection) = Config::at_head(&repo)?.policy.objection_to_waiver(&signer.public_key()?) {
        bail!("{objection}; have the ADR reviewed instead");
    }
    let root = repo.root().to_owned();
    let deleted = deleted_versions(&repo, target);
    let deletion = deleted.is_some();
    let (path, texts, artifacts) = match deleted {
        Some((path, texts)) => {
            let doc = Document::parse(&path, texts.first().context("git has no version of it")?.text());
            let collection = Collection::load(&repo, &config.adr, &[])?;
            (path, texts, Artifacts::of(&repo, &config.review.log_folder, &collection, &doc)?)
        }
        None => {
            let subject = Subject::find(repo, config, target)?;
            (subject.path.clone(), vec![subject.read()?], subject.artifacts)
        }
    };
    let mut masker = Masker::default();
    texts.iter().for_each(|source| masker.learn(source.text()));
    // Always later than the one that it replaces, so that the gate can tell the two apart.
    let replaced =
        std::fs::read(root.join(artifacts.waiver())).ok().and_then(|it| unseal::<Waiver>(&it).ok());
    let earliest = replaced.map_or(0, |it| it.predicate.at.as_second() + 1);
    let at = Timestamp::from_second(Timestamp::now().as_second().max(earliest))?;
    let waiver = Waiver { by: masker.mask(by.trim()), why: masker.mask(why.trim()), at, deletion };
    let mut subjects: Vec<_> =
        texts.iter().map(|it| evidence::Subject::new(&path, &content_digest(it.text()))).collect();
    subjects.dedup();
    write_atomically(&root.join(artifacts.waiver()), seal(subjects, &waiver, &signer)?.as_bytes())?;
    Ok(Waived { schema: "assize-waive/v1", path, deletion, waiver: artifacts.waiver() })
}

/// The path and last versions of a file that git has had and the working tree has not.
/// The waiver names them all, as the gate may start from any.
fn deleted_versions(repo: &Repo, target: &str) -> Option<(String, Vec<Source>)> {
    if Path::new(target).exists() || repo.root().join(target).exists() {
        return None;
    }
    let from_here = crate::adr::inside_root(&format!("./{}/{target}", repo.relative(Path::new(".")).ok()?));
    [from_here, crate::adr::inside_root(target)].into_iter().flatten().find_map(|path| {
        let versions: Vec<_> = repo.versions(&path).filter_map(|it| conversion::committed(&it)).collect();
        (!versions.is_empty() && !repo.root().join(&path).exists()).then_some((path, versions))
    })
}
