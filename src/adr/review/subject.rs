//! The ADR that a command names, by path or by number.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};

use super::artifacts::Artifacts;
use crate::adr::rules::Serial;
use crate::adr::{AdrConfig, Collection, Document};
use crate::base::{Repo, Source, Unreadable};

#[derive(Debug)]
pub struct Subject {
    pub repo: Arc<Repo>,
    /// The ADRs around it.
    pub collection: Collection,
    pub path: String,
    pub artifacts: Artifacts,
}

impl Subject {
    pub fn find(repo: Repo, config: &AdrConfig, target: &str) -> Result<Self> {
        let mut collection = Collection::load(&repo, &config.discovery, &[])?;
        let path = match number_in(target).filter(|_| !Path::new(target).is_file()) {
            Some(name) => numbered(&collection, name)?,
            // The commands that Assize prints give paths from the root, wherever they are run.
            None => repo
                .relative(Path::new(target))
                .or_else(|error| repo.relative(&repo.root().join(target)).map_err(|_| error))?,
        };
        let file = repo.root().join(&path);
        if file.is_dir() {
            bail!("{target} is a folder; name one ADR, by path or by number (`assize list` shows them)");
        }
        if !crate::adr::is_document(&path) {
            bail!("{path} is not in a format that ADRs are read in; name one that `assize list` shows");
        }
        let doc = match Source::read(&file) {
            Ok(source) if source.text().trim().is_empty() => bail!("{path} is empty; write the ADR first"),
            // `undo` needs only its bytes. Whatever needs its text is refused on reading it.
            Err(Unreadable::NotUtf8) => Document::parse(&path, ""),
            read => Document::parse(&path, read.with_context(|| format!("cannot read {path}"))?.text()),
        };
        let is_outside_the_usual_folders = collection.adrs.iter().all(|adr| adr.path != path);
        if is_outside_the_usual_folders && doc.number.is_some() && path.contains('/') {
            let folder: Vec<_> = file.parent().map(Path::to_owned).into_iter().collect();
            collection.adrs.extend(Collection::load(&repo, &config.discovery, &folder)?.adrs);
            collection.adrs.sort_by(|one, other| one.path.cmp(&other.path));
            collection.adrs.dedup_by(|one, other| one.path == other.path);
        }
        let artifacts = Artifacts::of(&repo, config.review.log_folder.as_str(), &collection, &doc)?;
        Ok(Self { repo: Arc::new(repo), collection, path, artifacts })
    }

    /// The file as it is now, with what it includes.
    pub fn read(&self) -> Result<Source> {
        let Self { repo, path, .. } = self;
        let source = Source::read(&repo.root().join(path)).with_context(|| format!("cannot read {path}"))?;
        Ok(source.with_includes(path, repo.as_ref()))
    }
}

/// The same arguments, with each ADR's number replaced by its file.
pub fn with_numbers_resolved(repo: &Repo, config: &AdrConfig, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let resolve = |path: &PathBuf| match number_in(&path.to_string_lossy()).filter(|_| !path.exists()) {
        Some(name) => Ok(repo.root().join(numbered(&Collection::load(repo, &config.discovery, &[])?, name)?)),
        None => Ok(path.clone()),
    };
    paths.iter().map(resolve).collect()
}

/// Reads `5`, `0005`, `ADR-5` and `ARCH-005`, as the series and the number.
fn number_in(target: &str) -> Option<(String, u64)> {
    let (prefix, digits) = target.split_at(target.find(|c: char| c.is_ascii_digit())?);
    let is_prefix = prefix.chars().all(|c| c.is_alphabetic() || "-_ ".contains(c));
    Some((Serial::prefix_in(prefix), digits.parse().ok().filter(|_| is_prefix)?))
}

fn numbered(collection: &Collection, (series, number): (String, u64)) -> Result<String> {
    let unread: Vec<_> = collection.unreadable.iter().map(|(path, _)| Document::parse(path, "")).collect();
    let is_in_series =
        |adr: &Document| series.is_empty() || Serial::of(adr).is_some_and(|it| it.prefix == series);
    let found =
        collection.adrs.iter().chain(&unread).filter(|adr| adr.number == Some(number) && is_in_series(adr));
    match found.map(|adr| adr.path.as_str()).collect::<Vec<_>>().as_slice() {
        [path] => Ok((*path).to_owned()),
        [] if series.is_empty() => {
            bail!("no ADR has the number {number}; give its path, or see `assize list`")
        }
        [] => bail!(
            "no ADR is number {number} of {}; give its path, or see `assize list`",
            series.to_uppercase()
        ),
        paths => bail!(
            "{} ADRs have the number {number}; give one of these paths: {}",
            paths.len(),
            paths.join(", ")
        ),
    }
}
