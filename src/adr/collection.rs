//! The ADRs on disk.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rayon::iter::{Either, IntoParallelIterator as _, ParallelIterator as _};

use super::discovery::{self, Place, Settings, Watched};
use super::document::Document;
use super::recognition;
use crate::base::{Repo, Source, Unreadable, file_name, folder_of, inside_root};

#[derive(Debug, Default)]
pub struct Collection {
    /// Sorted by path.
    pub adrs: Vec<Document>,
    /// Files that may be ADRs and folders that may hold some, sorted by path.
    pub unreadable: Vec<(String, Unreadable)>,
    /// The places searched, for a person to read.
    pub searched: Vec<String>,
}

impl Collection {
    /// Reads the ADRs at `paths`, as the user typed them, or in the whole repository if there are none.
    pub fn load(repo: &Repo, settings: &Settings, paths: &[PathBuf]) -> Result<Self> {
        if let Some(folder) = settings.folders.iter().find(|folder| inside_root(folder).is_none()) {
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
            search.repository();
            // A mistyped folder would otherwise leave its ADRs unchecked, and nobody would know.
            let folders = settings.folders.iter().filter_map(|folder| inside_root(folder));
            let absent = folders.filter(|folder| !repo.root().join(folder).is_dir());
            search.unreadable.extend(absent.map(|folder| (folder, Unreadable::NoSuchFolder)));
        }
        for path in paths {
            let relative = repo.relative(path)?;
            if relative.is_empty() {
                search.repository();
            } else if path.is_dir() {
                search.given = Some(relative.clone());
                search.folder(&relative, &relative);
            } else {
                search.add(relative.clone(), Place::Given);
            }
            searched.push(if relative.is_empty() { ".".to_owned() } else { relative });
        }

        let Search { files, mut unreadable, .. } = search;
        let files = Vec::from_iter(files).into_par_iter();
        let files: BTreeMap<_, _> =
            files.filter(|(path, place)| recognition::may_be_adr(path, *place)).collect();
        let (mut adrs, unread) = read_all(repo, Vec::from_iter(&files));
        unreadable.extend(unread);

        let is_adr = |path: &str| adrs.binary_search_by(|it| it.path.as_str().cmp(path)).is_ok();
        let folders: HashSet<_> = adrs.iter().map(|it| folder_of(&it.path)).collect();
        let doubtful = files.iter().filter(|(path, place)| {
            **place < Place::Dedicated && folders.contains(folder_of(path)) && !is_adr(path)
        });
        let continuing = doubtful.map(|(path, _)| (path, &Place::Dedicated)).filter(|(path, _)| {
            let folder = folder_of(path);
            let beside = files.range(folder.to_owned()..).map(|(path, _)| path.as_str());
            recognition::continues_adrs(path, beside.take_while(|it| it.starts_with(folder)), is_adr)
        });
        let (more, unread) = read_all(repo, continuing.collect());
        if !more.is_empty() {
            adrs.extend(more);
            adrs.sort_by(|a, b| a.path.cmp(&b.path));
        }
        unreadable.extend(unread);
        unreadable.sort_by(|a, b| a.0.cmp(&b.0));
        unreadable.dedup();
        Ok(Self { adrs, unreadable, searched })
    }
}

/// What a search of the whole repository comes upon, before anything is read.
pub struct Found {
    /// Those that may be ADRs.
    pub files: BTreeMap<String, Place>,
    /// Those that were listed on disk, and those of the files.
    pub folders: BTreeSet<String>,
}

pub fn candidates(repo: &Repo, watched: &Watched) -> Found {
    let mut search = Search::new(repo, watched);
    search.repository();
    let Search { mut files, mut folders, .. } = search;
    files.retain(|path, place| recognition::may_be_adr(path, *place));
    folders.extend(files.keys().map(|path| folder_of(path).to_owned()));
    Found { files, folders }
}

fn read_all(repo: &Repo, files: Vec<(&String, &Place)>) -> (Vec<Document>, Vec<(String, Unreadable)>) {
    let read = files.into_par_iter().filter_map(|(path, place)| read_adr(repo, path, *place));
    read.partition_map(|read| read.map_or_else(Either::Right, Either::Left))
}

fn read_adr(repo: &Repo, path: &str, place: Place) -> Option<Result<Document, (String, Unreadable)>> {
    let root = repo.root();
    match Source::read(&root.join(path)) {
        Ok(source) if !source.text().trim().is_empty() => Some(source.with_includes(path, repo))
            .filter(|source| place > Place::Elsewhere || recognition::says_decision(source.text()))
            .map(|source| source.document(path))
            .filter(|doc| recognition::is_adr(doc, place))
            .map(Ok),
        Ok(_) => (place > Place::Elsewhere && recognition::must_be_readable(path, place))
            .then(|| Err((path.to_owned(), Unreadable::Empty))),
        Err(why) => {
            let is_adr = || {
                let bytes = fs::read(root.join(path)).unwrap_or_default();
                recognition::is_adr(&super::conversion::outline(path, &bytes), place)
            };
            (recognition::must_be_readable(path, place) || (why == Unreadable::NotUtf8 && is_adr()))
                .then(|| Err((path.to_owned(), why)))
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
    folders: BTreeSet<String>,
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
            folders: BTreeSet::new(),
            files: BTreeMap::new(),
            unreadable: Vec::new(),
        }
    }

    fn add(&mut self, path: String, place: Place) {
        let known = self.files.entry(path).or_insert(place);
        *known = place.max(*known);
    }

    /// What git tracks or would track, and all that lies in the usual folders.
    fn repository(&mut self) {
        self.given = None;
        self.folder("", "");
        let mut last = None;
        for path in self.repo.files() {
            let path = path.trim_end_matches('/');
            if !recognition::is_document(path)
                && !path.rsplit('/').next().is_some_and(discovery::is_adr_folder)
            {
                continue;
            }
            // The files of a folder mostly come together.
            let folder = folder_of(path);
            last.take_if(|(known, _)| *known != folder);
            let (_, place) = *last.get_or_insert_with(|| (folder, self.watched.place_in(folder)));
            let Some(place) = place.filter(|_| !self.files.contains_key(path)) else { continue };
            let Ok(found) = fs::symlink_metadata(self.repo.root().join(path)) else {
                if path.contains(char::REPLACEMENT_CHARACTER) {
                    self.file(path.to_owned(), path, place, Err(Unreadable::BadName));
                }
                continue;
            };
            if found.is_file() {
                self.file(path.to_owned(), path, place, Ok(path.to_owned()));
            } else if self.watched.place_in(path) > Some(Place::Elsewhere) {
                // A link, or a submodule.
                self.entry(path.to_owned(), path, found.is_symlink(), self.repo.root().join(path).is_dir());
            }
        }
    }

    fn place_of_files_in(&self, folder: &str) -> Option<Place> {
        let given = self.given.as_ref().and_then(|given| {
            discovery::usual_place(folder.strip_prefix(given.as_str())?)?;
            Some(if folder.split('/').any(discovery::is_adr_folder) {
                Place::Dedicated
            } else {
                Place::Shared
            })
        });
        self.watched.place_in(folder).max(given).filter(|place| *place > Place::Elsewhere)
    }

    fn enters(&self, folder: &str) -> bool {
        let name = file_name(folder);
        let is_open = || self.given.is_some() && !discovery::is_generated(name);
        name != ".git" && (self.watched.may_hold(folder) || is_open() || self.is_meant_for_adrs(folder))
    }

    /// Only a link, a submodule or a folder that the user named leads the walk here.
    fn is_meant_for_adrs(&self, folder: &str) -> bool {
        self.watched.place_in(folder) == Some(Place::Dedicated)
    }

    /// Searches the folder `real`, which was reached by the path `seen`.
    fn folder(&mut self, real: &str, seen: &str) {
        let place = self.place_of_files_in(seen);
        self.folders.insert(real.to_owned());
        let entries = match fs::read_dir(self.repo.root().join(real)) {
            Ok(entries) => entries,
            Err(error) => return self.unreadable.extend(place.map(|_| (real.to_owned(), error.into()))),
        };
        for entry in entries.flatten() {
            let raw_name = entry.file_name();
            let name = raw_name.to_string_lossy();
            let (path, seen) = (join(real, &name), join(seen, &name));
            let Ok(kind) = entry.file_type() else { continue };
            let is_folder = kind.is_dir() || (kind.is_symlink() && entry.path().is_dir());
            match place {
                Some(place) if raw_name.to_str().is_none() && !is_folder => {
                    self.file(path, &seen, place, Err(Unreadable::BadName));
                }
                _ if raw_name.to_str().is_none() => {
                    let is_missed = is_folder && self.is_meant_for_adrs(&seen);
                    self.unreadable.extend(is_missed.then_some((path, Unreadable::BadName)));
                }
                Some(place) if !is_folder && !kind.is_symlink() => {
                    self.file(path.clone(), &seen, place, Ok(path))
                }
                _ if is_folder || place.is_some() => self.entry(path, &seen, kind.is_symlink(), is_folder),
                _ => {}
            }
        }
    }

    /// Takes a folder, or a link to anything.
    fn entry(&mut self, path: String, seen: &str, is_link: bool, is_folder: bool) {
        if is_folder && !self.enters(seen) {
            return;
        }
        let target = if is_link { self.link_target(&self.repo.root().join(&path)) } else { Ok(path.clone()) };
        if !is_folder {
            let place = self.place_of_files_in(folder_of(seen));
            if let Some(place) = place.filter(|place| recognition::may_be_adr(seen, *place)) {
                self.file(path, seen, place, target);
            }
            return;
        }
        match target {
            // A link to a folder above would make ADRs of everything there.
            Ok(target) if is_link && Path::new(&path).starts_with(&target) => {}
            Ok(target) if is_link && !self.followed.insert(target.clone()) => {}
            Ok(target) => self.folder(&target, seen),
            Err(why) if self.is_meant_for_adrs(seen) => self.unreadable.push((path, why)),
            Err(_) => {}
        }
    }

    fn file(&mut self, path: String, seen: &str, place: Place, target: Result<String, Unreadable>) {
        // A folder that the user names is searched though the configuration excludes it.
        let is_asked_for =
            self.given.as_ref().is_some_and(|given| self.watched.excludes(&format!("{given}/-")));
        match target {
            _ if self.watched.excludes(seen) && !is_asked_for => {}
            Ok(target) => self.add(target, place),
            Err(why) if recognition::must_be_readable(seen, place) => self.unreadable.push((path, why)),
            Err(_) => {}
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
