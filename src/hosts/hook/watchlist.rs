//! The files that may be ADRs, and the site's sources. The list is made again only when a folder gains or loses an entry.

use std::fs;

use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::store::{Store, stamp};
use crate::adr;
use crate::base::Repo;
use crate::base::repo::with_slashes;
use crate::engine::local::LOCAL_FOLDER;

const CACHE: &str = "watchlist.json";

#[derive(Debug, Serialize, Deserialize)]
pub struct Watchlist {
    /// The folders that are searched, and the files that tell git what to ignore.
    sources: Vec<String>,
    /// Of those and of the configuration, when the list was made.
    stamp: u64,
    files: Vec<String>,
}

impl Watchlist {
    pub fn load(repo: &Repo, layout: &Layout) -> Self {
        let store = Store(repo);
        let stamp = |sources: &[String]| layout.stamp.wrapping_add(sum_of_stamps(repo, sources));
        if let Some(known) = store.read::<Self>(CACHE).filter(|known| known.stamp == stamp(&known.sources)) {
            return known;
        }
        // Making the local folder changes the root.
        let _ = store.prepare();
        let watched = layout.watched();
        let mut sources = unignored_folders(repo);
        let early = stamp(&sources);
        let found = adr::candidates(repo, &watched);
        let others: Vec<_> =
            found.folders.into_iter().filter(|it| sources.binary_search(it).is_err()).collect();
        let stamp = early.wrapping_add(sum_of_stamps(repo, &others));
        sources.extend(others);
        let mut files: Vec<_> = found.files.into_keys().collect();
        if let Some((_, site)) = layout.site() {
            files.extend(repo.files().iter().filter(|path| site.has(path)).cloned());
        }
        let list = Self { sources, stamp, files };
        let _ = store.write(CACHE, &list);
        list
    }

    /// Changes whenever one of the files does, or the list.
    pub fn fingerprint(&self, repo: &Repo) -> u64 {
        sum_of_stamps(repo, &self.files)
    }
}

/// Sorted. Git lists no empty folder, though an ADR may come to be in one.
fn unignored_folders(repo: &Repo) -> Vec<String> {
    let mut walk = ignore::WalkBuilder::new(repo.root());
    walk.hidden(false)
        .ignore(false)
        .filter_entry(|it| it.file_name() != ".git" && it.file_name() != LOCAL_FOLDER);
    let kept = walk.build().flatten().filter(|entry| {
        entry.file_type().is_some_and(|kind| kind.is_dir()) || entry.file_name() == ".gitignore"
    });
    let mut paths: Vec<_> =
        kept.filter_map(|entry| entry.path().strip_prefix(repo.root()).ok().map(with_slashes)).collect();
    paths.sort_unstable();
    paths
}

fn sum_of_stamps(repo: &Repo, paths: &[String]) -> u64 {
    let stamps =
        paths.iter().filter_map(|path| Some(stamp(path, &fs::metadata(repo.root().join(path)).ok()?)));
    stamps.fold(0, u64::wrapping_add)
}
