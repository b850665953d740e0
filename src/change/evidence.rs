//! The records and waivers that came with a change.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;

use super::event::Audit;
use super::subject::Change;
use super::waiver::{self, WAIVERS};
use crate::adr::AdrConfig;
use crate::base::tree::{Scope, merge_base};
use crate::base::{Digest, Tree, file_name, folder_of};
use crate::engine::{PublicKey, Record, Waiver};

pub const FILE_PREFIX: &str = "record-";
/// Uncommitted work may have been reviewed together with what these have committed.
const RECENT_COMMITS: &str = "--max-count=20";

#[derive(Default)]
pub struct Evidence {
    /// Each with its path.
    pub records: Vec<(String, Record<Audit>)>,
    /// Those that a commit had and that are gone or altered. They clear nothing, and their violations stand.
    pub former: Vec<Audit>,
    /// By the key of a violation, or the digest of a file's diff.
    pub waivers: HashMap<Digest, (Waiver, PublicKey)>,
    /// Why other files do not count.
    pub faults: Vec<String>,
}

impl Evidence {
    /// Only what is new since the base is read, so that the cost does not grow with the repository's age.
    pub fn gather(
        change: &Change,
        after: &Tree,
        scope: &Scope,
        base: Option<&str>,
        config: &AdrConfig,
    ) -> Result<Self> {
        let (repo, policy) = (after.repo(), &config.policy);
        let folder = super::records_in(config.review.log_folder.as_str());
        let commits = match base.or(if let Scope::Branch(base) = scope { Some(base) } else { None }) {
            Some(base) => format!("{}..HEAD", merge_base(repo, base)?),
            None => RECENT_COMMITS.to_owned(),
        };
        let log = [
            "log",
            "--format=",
            "--raw",
            "--no-abbrev",
            "--no-renames",
            "--full-history",
            "-z",
            &commits,
            "--",
            &folder,
        ];
        let log = repo.git(log).unwrap_or_default();
        let fields: Vec<_> = log.split('\0').map(str::trim).filter(|it| !it.is_empty()).collect();
        let committed: BTreeSet<_> =
            fields.chunks_exact(2).filter_map(|it| Some((it[1], it[0].split(' ').nth(3)?))).collect();

        // Those commits also hold the evidence of earlier changes, which must neither clear nor stop this one.
        let is_recent = commits == RECENT_COMMITS;
        let is_relevant = |path: &str, audit: &Audit| {
            !is_recent || after.changed.contains(path) || change.was_before(audit)
        };
        let mut evidence = Self::default();
        let paths = after.changed.iter().map(|it| &**it).chain(committed.iter().map(|it| it.0));
        for path in BTreeSet::from_iter(paths.filter(|path| folder_of(path) == folder)) {
            let Some(bytes) = after.files.contains_key(path).then(|| after.read(path)).transpose()?.flatten()
            else {
                continue;
            };
            let mut take = || -> Result<()> {
                if file_name(path).starts_with(FILE_PREFIX) {
                    let record = Record::<Audit>::verify(&bytes, policy)?;
                    evidence
                        .records
                        .extend(is_relevant(path, &record.state).then(|| (path.to_owned(), record)));
                } else if file_name(path).starts_with(waiver::FILE_PREFIX) {
                    let signed = WAIVERS.open(&bytes)?;
                    policy
                        .objection_to_waiver(&signed.key)
                        .map_or(Ok(()), |why| Err(anyhow::anyhow!(why)))?;
                    // Records come first, by their names.
                    let is_current = |path: &str| {
                        evidence.records.iter().any(|it| !after.changed.contains(&*it.0))
                            || after.changed.contains(path)
                    };
                    let (granted, takes_all) =
                        ((signed.predicate, signed.key), !is_recent || is_current(path));
                    let keys = signed.subjects.into_iter().map(|it| it.digest);
                    evidence.waivers.extend(
                        keys.filter(|it| takes_all || change.file(it).is_some())
                            .map(|it| (it, granted.clone())),
                    );
                }
                Ok(())
            };
            if let Some(error) = take().err().filter(|_| !is_recent || after.changed.contains(path)) {
                evidence.faults.push(format!("{path} does not count: {error:#}"));
            }
        }
        for (path, blob) in committed.into_iter().filter(|(path, _)| file_name(path).starts_with(FILE_PREFIX))
        {
            if after.files.get(path).is_none_or(|file| file.blob.as_deref() != Some(blob)) {
                let record =
                    after.object(blob)?.and_then(|bytes| Record::<Audit>::verify(&bytes, policy).ok());
                evidence.former.extend(record.map(|it| it.state).filter(|it| is_relevant(path, it)));
            }
        }
        Ok(evidence)
    }

    pub fn audits(&self) -> impl Iterator<Item = &Audit> {
        self.records.iter().map(|(_, record)| &record.state)
    }
}
