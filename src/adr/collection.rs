//! The records on disk.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rayon::iter::{Either, IntoParallelIterator as _, ParallelIterator as _};

use super::discovery::{self, Place, Settings, Watched};
use super::document::Document;
use super::source::{Source, Unreadable};
use crate::repo::Repo;

#[derive(Debug, Default)]
pub struct Collection {
    /// Sorted by path.
    pub records: Vec<Document>,
    /// Files that may be records and folders that may hold some, sorted by path.
    pub unreadable: Vec<(String, Unreadable)>,
    /// The places searched, for a person to read.
    pub searched: Vec<String>,
}

impl Collection {
    /// Reads the records at `paths`, as the user typed them, or in the watched folders if there are none.
    pub fn load(repo: &Repo, settings: &Settings, paths: &[PathBuf]) -> Result<Self> {
        if let Some(folder) = settings.folders.iter().find(|folder| discovery::inside_root(folder).is_none())
        {
            bail!(
                "`adr.folders` in assize.toml names {folder:?}; give a folder inside the repository, from its root"
            );
        }
        let read =
            |name: &str| Source::read(&repo.root().join(name)).ok().map(|source| source.text().to_owned());
        let watched = Watched::new(settings, read);
        let mut search = Search::new(repo, &watched);
        let mut searched = Vec::new();
        if paths.is_empty() {
            searched = watched.describe();
            search.folder("", "");
            // A mistyped folder would otherwise leave its records unchecked, and nobody would know.
            let folders = settings.folders.iter().filter_map(|folder| discovery::inside_root(folder));
            let absent = folders.filter(|folder| !repo.root().join(folder).is_dir());
            search.unreadable.extend(absent.map(|folder| (folder, Unreadable::NoSuchFolder)));
        }
        for path in paths {
            let relative = repo.relative(path)?;
            if path.is_dir() {
                search.given = Some(relative.clone());
                search.folder(&relative, &relative);
            } else {
                search.add(relative.clone(), Place::Given);
            }
            searched.push(if relative.is_empty() { ".".to_owned() } else { relative });
        }

        let Search { files, mut unreadable, .. } = search;
        let (records, unread): (Vec<_>, Vec<_>) = Vec::from_iter(files)
            .into_par_iter()
            .filter(|(path, place)| discovery::may_be_record(path, *place))
            .filter_map(|(path, place)| read_record(repo, path, place))
            .partition_map(|read| read.map_or_else(Either::Right, Either::Left));
        unreadable.extend(unread);
        unreadable.sort_by(|a, b| a.0.cmp(&b.0));
        unreadable.dedup();
        Ok(Self { records, unreadable, searched })
    }
}

fn read_record(repo: &Repo, path: String, place: Place) -> Option<Result<Document, (String, Unreadable)>> {
    let root = repo.root();
    let has_text =
        |source: Source| if source.text().trim().is_empty() { Err(Unreadable::Empty) } else { Ok(source) };
    match Source::read(&root.join(&path)).and_then(has_text) {
        Ok(source) => Some(source.with_includes(&path, repo).document(&path))
            .filter(|doc| discovery::is_record(doc, place))
            .map(Ok),
        Err(why) => {
            let is_record = || {
                let bytes = fs::read(root.join(&path)).unwrap_or_default();
                discovery::is_record(&super::conversion::outline(&path, &bytes), place)
            };
            (discovery::must_be_readable(&path, place) || (why == Unreadable::NotUtf8 && is_record()))
                .then_some(Err((path, why)))
        }
    }
}

/// A walk that follows links within the repository, and lists each file once under its real path.
struct Search<'a> {
    repo: &'a Repo,
    watched: &'a Watched,
    /// The folder that the user named, all of which is searched.
    given: Option<String>,
    followed: HashSet<String>,
    files: BTreeMap<String, Place>,
    unreadable: Vec<(String, Unreadable)>,
}

impl<'a> Search<'a> {
    fn new(repo: &'a Repo, watched: &'a Watched) -> Self {
        Self {
            repo,
            watched,
            given: None,
            followed: HashSet::new(),
            files: BTreeMap::new(),
            unreadable: Vec::new(),
        }
    }

    fn add(&mut self, path: String, place: Place) {
        let known = self.files.entry(path).or_insert(place);
        *known = place.max(*known);
    }

    fn place_of_files_in(&self, folder: &str) -> Option<Place> {
        let given = self.given.as_ref().map(|given| match folder {
            _ if folder.split('/').any(discovery::is_record_folder) => Place::Dedicated,
            _ if folder == given || !given.is_empty() => Place::Shared,
            _ => Place::Elsewhere,
        });
        self.watched.place(&format!("{folder}/")).max(given)
    }

    fn enters(&self, folder: &str, name: &str) -> bool {
        name != ".git"
            && (self.watched.may_hold(folder) || (self.given.is_some() && !discovery::is_generated(name)))
    }

    /// Searches the folder `real`, which was reached by the path `seen`.
    fn folder(&mut self, real: &str, seen: &str) {
        let place = self.place_of_files_in(seen);
        let entries = match fs::read_dir(self.repo.root().join(real)) {
            Ok(entries) => entries,
            Err(error) => return self.unreadable.extend(place.map(|_| (real.to_owned(), error.into()))),
        };
        for entry in entries.flatten() {
            let raw_name = entry.file_name();
            let name = raw_name.to_string_lossy();
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            let is_folder = if is_link {
                entry.path().is_dir()
            } else {
                entry.file_type().is_ok_and(|kind| kind.is_dir())
            };
            let path = join(real, &name);
            let target = match (raw_name.to_str(), is_link) {
                (None, _) => Err(Unreadable::BadName),
                (_, true) => self.link_target(&entry.path()),
                (_, false) => Ok(path.clone()),
            };
            if is_folder {
                let seen = join(seen, &name);
                match target {
                    _ if !self.enters(&seen, &name) => {}
                    // A link to a folder above would make records of everything there.
                    Ok(target) if is_link && Path::new(real).starts_with(&target) => {}
                    Ok(target) if is_link && !self.followed.insert(target.clone()) => {}
                    Ok(target) => self.folder(&target, &seen),
                    Err(why) if self.place_of_files_in(&seen) == Some(Place::Dedicated) => {
                        self.unreadable.push((path, why));
                    }
                    Err(_) => {}
                }
            } else if let Some(place) = place {
                match target {
                    Ok(target) if !is_link || discovery::may_be_record(&path, place) => {
                        self.add(target, place)
                    }
                    Err(why) if discovery::must_be_readable(&path, place) => {
                        self.unreadable.push((path, why))
                    }
                    _ => {}
                }
            }
        }
    }

    fn link_target(&self, link: &Path) -> Result<String, Unreadable> {
        link.metadata()?;
        self.repo.relative(link).map_err(|_| Unreadable::Outside)
    }
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, name].join("/") }
}
