//! Which files of a tree are ADRs. A file is looked at only when asked about, so the cost follows the change.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use anyhow::Result;

use super::changes::Adr;
use crate::adr::{self, Place, Watched};
use crate::base::{Tree, folder_of, inside_root};

/// Links that lead to links are followed this far.
const MAX_LINK_HOPS: usize = 8;

pub struct Candidates<'a> {
    pub tree: &'a Tree<'a>,
    /// A file is in the best place that any of these gives it.
    pub watched: &'a [Watched],
    /// The files that take their place from a link to them.
    pub linked: BTreeMap<Rc<str>, Place>,
    /// Whether each file that was read for its neighbours' sake is an ADR by itself.
    sampled: RefCell<HashMap<String, bool>>,
    /// Most files are none, and telling that for each takes a while.
    documents: OnceCell<Vec<Rc<str>>>,
}

impl<'a> Candidates<'a> {
    /// A link in a folder of ADRs makes an ADR of what it leads to. One that leads nowhere stands for itself.
    pub fn of(tree: &'a Tree<'a>, watched: &'a [Watched]) -> Result<Self> {
        let mut this = Self {
            tree,
            watched,
            linked: BTreeMap::new(),
            sampled: RefCell::default(),
            documents: OnceCell::new(),
        };
        let is_followed = |path: &str| {
            watched.iter().any(|it| it.may_hold(path) || it.place_in(path) > Some(Place::Elsewhere))
        };
        for (path, _) in tree.files.iter().filter(|(path, file)| file.is_link && is_followed(path)) {
            let target = link_target(tree, path)?;
            let reached = target.iter().flat_map(|target| {
                let itself = tree.files.get_key_value(target.as_str()).map(|(real, _)| real);
                let reached = itself.into_iter().chain(tree.below(target));
                reached.map(|real| (real, format!("{path}{}", &real[target.len()..])))
            });
            let mut reached: Vec<_> = reached.collect();
            if reached.is_empty() {
                reached.push((path, path.to_string()));
            }
            for (real, seen) in reached {
                if let Some(place) = this.place_by_path(&seen).filter(|place| *place > Place::Elsewhere) {
                    let known = this.linked.entry(real.clone()).or_insert(place);
                    *known = place.max(*known);
                }
            }
        }
        Ok(this)
    }

    fn place_by_path(&self, path: &str) -> Option<Place> {
        let places = self.watched.iter().filter(|_| adr::is_document(path)).filter_map(|it| it.place(path));
        places.max().filter(|place| adr::may_be_adr(path, *place))
    }

    /// `None` unless the tree has this file, and it may be an ADR.
    pub fn place(&self, path: &str) -> Option<Place> {
        let own =
            self.place_by_path(path).filter(|_| self.tree.files.get(path).is_some_and(|it| !it.is_link));
        own.max(self.linked.get(path).copied())
    }

    /// The documents in a place as good as `least`, by their folders alone. That is quick to tell.
    pub fn documents(&self, least: Place) -> impl Iterator<Item = &Rc<str>> {
        // The files of a folder mostly come together.
        let mut last = None;
        let documents = self
            .documents
            .get_or_init(|| self.tree.files.keys().filter(|path| adr::is_document(path)).cloned().collect());
        documents.iter().filter(move |&path| {
            let folder = folder_of(path);
            last.take_if(|(known, _)| *known != folder);
            let place = || (folder, self.watched.iter().filter_map(|it| it.place_in(folder)).max());
            last.get_or_insert_with(place).1.max(self.linked.get(path).copied()) >= Some(least)
        })
    }

    /// The files that may be ADRs.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.documents(Place::Elsewhere).map(|path| &**path).filter(|path| self.place(path).is_some())
    }

    /// Each file that is an ADR. This reads every document in the tree.
    pub fn adrs(&self) -> impl Iterator<Item = Adr> {
        self.worth_parsing().filter_map(|path| self.adr(path))
    }

    pub fn worth_parsing(&self) -> impl Iterator<Item = &str> {
        self.paths().filter(|path| {
            let reads = |bytes: Vec<u8>| str::from_utf8(&bytes).ok().is_none_or(adr::says_decision);
            self.place(path) > Some(Place::Elsewhere)
                || adr::is_numbered(path)
                || self.tree.read(path).ok().flatten().is_some_and(reads)
        })
    }

    pub fn adr(&self, path: &str) -> Option<Adr> {
        self.read(path).ok().flatten().filter(|adr| self.is_adr(adr))
    }

    /// Whether there is an ADR, or a place for them with only its README or template.
    pub fn has_folder(&self) -> bool {
        let marks = |path: &Rc<str>| self.watched.iter().any(|it| it.marks_a_folder(path));
        self.documents(Place::Shared).any(|path| marks(path) || self.adr(path).is_some())
            || self.tree.files.keys().filter(|path| path.contains("/.")).any(marks)
            || self.paths().filter(|path| adr::is_padded(path)).any(|path| self.adr(path).is_some())
            || self.adrs().next().is_some()
    }

    pub fn is_adr(&self, adr: &Adr) -> bool {
        let path = adr.doc.path.as_str();
        let is_one_alone =
            |adr: &Adr| self.place(&adr.doc.path).is_some_and(|place| adr::is_adr(&adr.doc, place));
        let continues = || {
            let beside =
                self.tree.below(folder_of(path)).map(|it| &**it).filter(|it| self.place(it).is_some());
            adr::continues_adrs(path, beside, |it| {
                let read = || self.read(it).ok().flatten().is_some_and(|it| is_one_alone(&it));
                *self.sampled.borrow_mut().entry(it.to_owned()).or_insert_with(read)
            })
        };
        is_one_alone(adr)
            || (self.place(path).is_some() && adr::is_adr(&adr.doc, Place::Dedicated) && continues())
    }

    pub fn must_read(&self, adr: &Adr) -> bool {
        let path = &adr.doc.path;
        let is_meant_as_one = |place| place > Place::Elsewhere && adr::must_be_readable(path, place);
        self.is_adr(adr) || self.place(path).is_some_and(is_meant_as_one)
    }

    /// The error says why a file that ought to be an ADR cannot be read as one.
    pub fn read(&self, path: &str) -> Result<Option<Adr>, String> {
        let (Some(place), Some(file)) = (self.place(path), self.tree.files.get(path)) else {
            return Ok(None);
        };
        let adr = match self.tree.read(path).map_err(|error| format!("{error:#}"))? {
            _ if file.is_unmerged => Err("it has a merge conflict; resolve that first".into()),
            _ if file.is_link => {
                Err("it is a link to nothing in the repository; commit the file itself".into())
            }
            Some(bytes) => Adr::decode(path, bytes, self.tree).map_err(|why| why.to_string()),
            None => return Ok(None),
        };
        match adr {
            Ok(adr) => Ok(Some(adr)),
            Err(why) if adr::must_be_readable(path, place) => Err(why),
            Err(_) => Ok(None),
        }
    }
}

/// `None` if it leaves the repository, or leads to a folder above itself.
fn link_target(tree: &Tree, link: &str) -> Result<Option<String>> {
    let mut path = link.to_owned();
    for _ in 0..MAX_LINK_HOPS {
        if !tree.files.get(path.as_str()).is_some_and(|file| file.is_link) {
            return Ok(Some(path).filter(|path| !path.is_empty() && !link.starts_with(&format!("{path}/"))));
        }
        let written = String::from_utf8_lossy(&tree.read(&path)?.unwrap_or_default()).into_owned();
        let Some(next) = inside_root(&format!("{path}/../{written}")).filter(|_| !written.starts_with('/'))
        else {
            return Ok(None);
        };
        path = next;
    }
    Ok(None)
}
