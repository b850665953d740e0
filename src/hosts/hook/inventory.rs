//! Finds which ADRs one tool call has changed: by file metadata first, and by their text if that differs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::time::SystemTime;

use anyhow::{Context as _, Result};
use jiff::Timestamp;

use super::layout::Layout;
use super::store::{Store, stamp};
use super::watchlist::Watchlist;
use crate::adr::Collection;
use crate::base::{Digest, Repo, Unreadable, content_digest};
use crate::page::site::At;

/// Each ADR's text by its path, and the site's sources by the gate's name for it.
type Texts = BTreeMap<String, Digest>;

/// The files that each ADR includes, as last seen.
pub type Includes = BTreeMap<String, Vec<String>>;

const INCLUDES_FILE: &str = "includes.json";
/// The stamp of git's index when those were last brought up to date.
const INDEX_FILE: &str = "index.json";

pub fn includes(repo: &Repo) -> Includes {
    Store(repo).read(INCLUDES_FILE).unwrap_or_default()
}

/// A text is `None` where there is no ADR.
#[derive(Debug)]
pub struct Change {
    pub path: String,
    pub before: Option<Digest>,
    pub after: Option<Digest>,
    /// When the call began, in seconds.
    pub since: i64,
}

pub struct Inventory<'a> {
    pub repo: &'a Repo,
    pub layout: &'a Layout,
    /// Names the tool call.
    pub call: String,
}

impl Inventory<'_> {
    /// An ADR may have come to include the file that is about to be edited. Looking takes time with every document, so it
    /// is done at a file's first edit, and after a commit, a pull or a checkout, which each rewrite git's index.
    pub fn learn_includes(&self, is_first_edit: bool) -> Result<()> {
        let (store, git) = (Store(self.repo), self.repo.root().join(".git"));
        // A linked worktree has a file there, which names its folder.
        let link = fs::read_to_string(&git).unwrap_or_default();
        let git = link.trim().strip_prefix("gitdir: ").map_or(git, |folder| self.repo.root().join(folder));
        let index = fs::metadata(git.join("index")).ok().map(|index| stamp((), &index));
        let is_known = index.is_some() && index == store.read(INDEX_FILE);
        if is_first_edit || !is_known {
            self.refresh()?;
        }
        if is_known { Ok(()) } else { store.write(INDEX_FILE, &index) }
    }

    /// Reads the ADRs again if any file has changed, and gives the files' fingerprint.
    fn refresh(&self) -> Result<u64> {
        let fingerprint = self.fingerprint();
        let known = File::options().append(true).open(Store(self.repo).path(&texts_file(fingerprint)));
        // Renewing its date keeps it from being pruned.
        if known.and_then(|file| file.set_modified(SystemTime::now())).is_err() {
            self.take_stock(fingerprint)?;
        }
        Ok(fingerprint)
    }

    /// Notes how things stand before the call.
    pub fn mark(&self) -> Result<()> {
        let (store, fingerprint) = (Store(self.repo), self.refresh()?);
        let mark = store.path(&self.mark_file());
        fs::write(&mark, serde_json::to_vec(&(fingerprint, Timestamp::now().as_second()))?)
            .with_context(|| format!("cannot write {}; check the folder's permissions", mark.display()))
    }

    /// What has changed since the mark, which is then used up. `None` if there was no mark.
    pub fn changes(&self) -> Result<Option<Vec<Change>>> {
        let store = Store(self.repo);
        let Some((marked, since)) = store.read::<(u64, i64)>(&self.mark_file()) else { return Ok(None) };
        let _ = fs::remove_file(store.path(&self.mark_file()));
        let fingerprint = self.fingerprint();
        if fingerprint == marked {
            return Ok(Some(Vec::new()));
        }
        let Some(before) = store.read::<Texts>(&texts_file(marked)) else { return Ok(None) };
        let after = self.take_stock(fingerprint)?;
        let paths: BTreeSet<_> = before.keys().chain(after.keys()).collect();
        let changed = paths.into_iter().filter(|path| before.get(*path) != after.get(*path));
        let change = |path: &String| Change {
            path: path.clone(),
            before: before.get(path).cloned(),
            after: after.get(path).cloned(),
            since,
        };
        Ok(Some(changed.map(change).collect()))
    }

    /// Every ADR as if it were new, for a call that had no mark.
    pub fn everything(&self) -> Result<Vec<Change>> {
        let since = Timestamp::now().as_second();
        let texts = self.take_stock(self.fingerprint())?.into_iter();
        Ok(texts.map(|(path, text)| Change { path, before: None, after: Some(text), since }).collect())
    }

    fn mark_file(&self) -> String {
        format!("call-{}.json", Digest::of(&self.call).short())
    }

    fn take_stock(&self, fingerprint: u64) -> Result<Texts> {
        let Collection { adrs, unreadable, .. } =
            Collection::load(self.repo, &self.layout.adr_settings(), &[])?;
        let includers = adrs.iter().filter(|doc| !doc.included.is_empty());
        let included: Includes = includers.map(|doc| (doc.path.clone(), doc.included.clone())).collect();
        if included != includes(self.repo) {
            Store(self.repo).write(INCLUDES_FILE, &included)?;
        }
        let read = adrs.into_iter().map(|doc| (doc.path.clone(), content_digest(&doc.text)));
        let unread = unreadable.into_iter().map(|(path, why)| {
            let bytes = (why == Unreadable::NotUtf8).then(|| fs::read(self.repo.root().join(&path)).ok());
            (path, Digest::of(bytes.flatten().unwrap_or_else(|| why.to_string().into())))
        });
        let site =
            self.layout.site().and_then(|(name, it)| Some((name, it.digest(self.repo, At::Disk).ok()?)));
        let (store, texts) = (Store(self.repo), read.chain(unread).chain(site).collect());
        store.write(&texts_file(fingerprint), &texts)?;
        store.prune();
        Ok(texts)
    }

    fn fingerprint(&self) -> u64 {
        let root = self.repo.root();
        let included: BTreeSet<_> = includes(self.repo).into_values().flatten().collect();
        let stamps =
            included.iter().filter_map(|path| Some(stamp(path, &fs::metadata(root.join(path)).ok()?)));
        let watched = Watchlist::load(self.repo, self.layout).fingerprint(self.repo);
        stamps.chain([watched]).fold(self.layout.stamp, u64::wrapping_add)
    }
}

fn texts_file(fingerprint: u64) -> String {
    format!("texts-{fingerprint:016x}.json")
}
