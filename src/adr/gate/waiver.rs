//! A waiver of one text of an ADR, or of its deletion.

use std::path::Path;

use anyhow::{Context as _, Result};
use jiff::Timestamp;
use serde::Serialize;

use crate::adr::review::{Artifacts, Subject, log};
use crate::adr::{AdrConfig, Collection, Document, conversion};
use crate::base::{Masker, Repo, Source, content_digest, inside_root, one_line, write_atomically};
use crate::engine::output::Message;
use crate::engine::{self, Waiver, Waivers};

pub const WAIVERS: Waivers = Waivers {
    format: "urn:assize:adr-waiver:v2",
    earlier_formats: &["urn:assize:adr-waiver:v1"],
    alternative: "have the ADR reviewed instead",
};

/// A text, and its file's bytes, which may be in an encoding that no `Source` has.
type Version = (Source, Vec<u8>);

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Waived {
    path: String,
    /// Whether it is the ADR's deletion that was waived.
    deletion: bool,
    /// The waiver's file.
    waiver: String,
}

/// Waives the ADR's present text, or its deletion if the file is gone.
pub fn waive(repo: Repo, config: &AdrConfig, target: &str, by: &str, why: &str) -> Result<Message<Waived>> {
    let committed = AdrConfig::committed(&repo).context("cannot use the configuration at HEAD")?;
    let root = repo.root().to_owned();
    let deleted = deleted_versions(&repo, target);
    let deletion = deleted.is_some();
    let mut present = None;
    let (path, texts, artifacts) = match deleted {
        Some((path, texts)) => {
            let doc = Document::parse(&path, texts.first().context("git has no version of it")?.0.text());
            let collection = Collection::load(&repo, &config.discovery, &[])?;
            (path, texts, Artifacts::of(&repo, config.review.log_folder.as_str(), &collection, &doc)?)
        }
        None => {
            let subject = present.insert(Subject::find(repo, config, target)?);
            let source = subject.read()?;
            let bytes = source.bytes().to_vec();
            (subject.path.clone(), vec![(source, bytes)], subject.artifacts.clone())
        }
    };
    let mut masker = Masker::default();
    texts.iter().for_each(|(source, _)| masker.learn(source.text()));
    // Always later than the one that it replaces, so that the gate can tell the two apart.
    let replaced = std::fs::read(root.join(artifacts.waiver())).ok().and_then(|it| WAIVERS.open(&it).ok());
    let mut waiver = Waiver { deletion: Some(deletion), ..Waiver::new(by, why, &masker)? };
    waiver.at =
        waiver.at.max(Timestamp::from_second(replaced.map_or(0, |it| it.predicate.at.as_second() + 1))?);
    let mut subjects: Vec<_> = texts
        .iter()
        .map(|(it, bytes)| engine::Subject::new(&path, &content_digest(it.text())).held_in(bytes))
        .collect();
    subjects.dedup();
    write_atomically(
        &root.join(artifacts.waiver()),
        WAIVERS.sign(&waiver, subjects, &committed.policy)?.as_bytes(),
    )?;
    present.iter().try_for_each(|subject| log::write_events(subject, false))?;
    let (what, file) = (if deletion { "the deletion of" } else { "this text of" }, artifacts.waiver());
    let text = one_line(&format!("Waived {what} {path}. Commit {file} with it.")) + "\n";
    Ok(Message::new("assize-waive/v1", Waived { path, deletion, waiver: file }, text))
}

/// The path and last versions of a file that git has had and the working tree has not.
/// The waiver names them all, as the gate may start from any.
fn deleted_versions(repo: &Repo, target: &str) -> Option<(String, Vec<Version>)> {
    if Path::new(target).exists() || repo.root().join(target).exists() {
        return None;
    }
    let from_here = inside_root(&format!("./{}/{target}", repo.relative(Path::new(".")).ok()?));
    [from_here, inside_root(target)].into_iter().flatten().find_map(|path| {
        let versions: Vec<_> =
            repo.versions(&path).filter_map(|it| Some((conversion::committed(&it)?, it))).collect();
        (!versions.is_empty() && !repo.root().join(&path).exists()).then_some((path, versions))
    })
}
