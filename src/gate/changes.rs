//! Which ADRs a change creates, alters, renames or deletes.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use similar::TextDiff;

use super::includers;
pub use super::text::Adr;
use super::tree::Tree;
use crate::adr::{self, Place, Unreadable, Watched};

/// How many of its lines a new file must share with a deleted one to be that record, renamed.
const RENAME_LIKENESS: f32 = 0.5;
/// Past this many pairs, only records with the same text, number or title are tried as renames.
const MAX_RENAME_PAIRS: usize = 2500;
/// Links that lead to links are followed this far.
const MAX_LINK_HOPS: usize = 8;

#[derive(Debug)]
pub enum Change {
    /// New, or with other words. `before` has another path if it was renamed as well.
    Written {
        before: Option<Adr>,
        after: Adr,
    },
    /// Renamed, or changed in its line ends, byte-order mark or trailing white space only.
    SameWords {
        before: Adr,
        after: Adr,
    },
    Deleted(Adr),
    Unreadable {
        path: String,
        why: String,
    },
}

/// The files of a tree that may be records.
pub struct Candidates<'a> {
    pub tree: &'a Tree<'a>,
    places: BTreeMap<Rc<str>, Place>,
}

impl<'a> Candidates<'a> {
    /// A link in a watched place makes a record of what it leads to. One that leads nowhere stands for itself.
    pub fn of(tree: &'a Tree<'a>, watched: &[Watched]) -> Result<Self> {
        // A place depends on the folder alone, and the files of a folder mostly come together.
        let mut last: Option<(String, Option<Place>)> = None;
        let mut place_of = |path: &str| {
            let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
            last.take_if(|(known, _)| known != folder);
            let place = || watched.iter().filter_map(|watched| watched.place(path)).max();
            last.get_or_insert_with(|| (folder.to_owned(), place())).1
        };
        let mut places = BTreeMap::new();
        let mut add = |real: &Rc<str>, seen: &str| {
            if let Some(place) = place_of(seen).filter(|place| adr::may_be_record(seen, *place)) {
                places.entry(real.clone()).and_modify(|known| *known = place.max(*known)).or_insert(place);
            }
        };
        for (path, file) in &tree.files {
            let is_followed =
                file.is_link && watched.iter().any(|it| it.may_hold(path) || it.place(path).is_some());
            let Some(target) = is_followed.then(|| link_target(tree, path)).transpose()?.flatten() else {
                add(path, path);
                continue;
            };
            let folder = format!("{target}/");
            let mut reached = false;
            for real in tree.files.keys().filter(|real| ***real == *target || real.starts_with(&folder)) {
                reached = true;
                add(real, &format!("{path}{}", &real[target.len()..]));
            }
            if !reached {
                add(path, path);
            }
        }
        Ok(Self { tree, places })
    }

    /// Each file that is a record.
    pub fn records(&self) -> impl Iterator<Item = Adr> {
        self.places.keys().filter_map(|path| self.read(path).ok().flatten()).filter(|adr| self.is_record(adr))
    }

    /// Whether there is a place for records, even an empty one with its README or template.
    pub fn has_folder(&self, watched: &[Watched]) -> bool {
        let is_dedicated = |path: &Rc<str>| watched.iter().any(|it| it.place(path) == Some(Place::Dedicated));
        self.tree.files.keys().any(is_dedicated) || self.records().next().is_some()
    }

    fn is_record(&self, adr: &Adr) -> bool {
        self.places.get(adr.doc.path.as_str()).is_some_and(|place| adr::is_record(&adr.doc, *place))
    }

    fn must_read(&self, adr: &Adr) -> bool {
        let place = self.places.get(adr.doc.path.as_str());
        self.is_record(adr) || place.is_some_and(|place| adr::must_be_readable(&adr.doc.path, *place))
    }

    /// The error says why a file that ought to be a record cannot be read as one.
    fn read(&self, path: &str) -> Result<Option<Adr>, String> {
        let (Some(place), Some(file)) = (self.places.get(path), self.tree.files.get(path)) else {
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
            Err(why) if adr::must_be_readable(path, *place) => Err(why),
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
        let Some(next) =
            adr::inside_root(&format!("{path}/../{written}")).filter(|_| !written.starts_with('/'))
        else {
            return Ok(None);
        };
        path = next;
    }
    Ok(None)
}

pub fn between(before: &Candidates, after: &Candidates) -> Vec<Change> {
    let (mut changes, mut created, mut deleted) = (Vec::new(), Vec::new(), Vec::new());
    let includers = includers::reached(after.places.keys(), before.tree, after.tree);
    let only_before = before.places.keys().filter(|path| !after.places.contains_key(*path));
    for path in after.places.keys().chain(only_before) {
        let file =
            |side: &Candidates| side.tree.files.get(path).filter(|_| side.places.contains_key(path)).cloned();
        if file(before) == file(after) && !includers.contains(path) {
            continue;
        }
        let old = before.read(path).ok().flatten().filter(|old| before.is_record(old));
        match (old, after.read(path)) {
            // An untouched file that cannot be read is history, whatever it includes.
            (_, new)
                if file(before) == file(after)
                    && !new.as_ref().is_ok_and(|it| it.iter().all(Adr::is_utf8)) => {}
            (_, Err(why)) => changes.push(Change::Unreadable { path: path.to_string(), why }),
            (old, Ok(Some(new))) if !new.is_utf8() && (old.is_some() || after.must_read(&new)) => {
                changes.push(Change::Unreadable { path: new.doc.path, why: Unreadable::NotUtf8.to_string() });
            }
            // A record does not escape by ceasing to look like one.
            (Some(old), Ok(Some(new))) if old.doc.text != new.doc.text || !old.is_utf8() => {
                changes.push(Change::of(old, new))
            }
            (Some(old), Ok(None)) => deleted.push(old),
            (None, Ok(Some(new))) if after.is_record(&new) => created.push(new),
            _ => {}
        }
    }
    let tries_every_pair = created.len().saturating_mul(deleted.len()) <= MAX_RENAME_PAIRS;
    // Exact renames first, so that no mere likeness takes their partner.
    let (exact, others): (Vec<_>, Vec<_>) =
        created.into_iter().partition(|new| deleted.iter().any(|old| old.has_words_of(new)));
    for new in exact.into_iter().chain(others) {
        changes.push(match renamed_from(&deleted, &new, tries_every_pair) {
            Some(index) => Change::of(deleted.swap_remove(index), new),
            None => Change::Written { before: None, after: new },
        });
    }
    // What is deleted is the file, so a waiver names its own text.
    changes.extend(deleted.into_iter().map(|old| Change::Deleted(old.without_includes().unwrap_or(old))));
    changes
}

impl Change {
    fn of(before: Adr, after: Adr) -> Self {
        let before = before.converted_like(&after).unwrap_or(before);
        if before.digest == after.digest || before.is_retired_as(&after) {
            Self::SameWords { before, after }
        } else {
            Self::Written { before: Some(before), after }
        }
    }
}

/// A new record that merely looks like a deleted one, as any two from one template do, is not its rename.
fn renamed_from(deleted: &[Adr], new: &Adr, tries_every_pair: bool) -> Option<usize> {
    let title = |adr: &Adr| adr.doc.title.as_ref().map(|title| title.value.clone());
    let is_kin = |old: &Adr| {
        (old.doc.number.is_some() && old.doc.number == new.doc.number) || title(old) == title(new)
    };
    let lines = prose(new);
    let likeness =
        |old: &Adr| if lines.is_empty() { 0.0 } else { TextDiff::from_slices(&prose(old), &lines).ratio() };
    deleted.iter().position(|old| old.has_words_of(new)).or_else(|| {
        let tried = deleted.iter().enumerate().filter(|(_, old)| tries_every_pair || is_kin(old));
        let best =
            tried.map(|(index, old)| (index, likeness(old))).max_by(|one, other| one.1.total_cmp(&other.1));
        best.filter(|(_, likeness)| *likeness >= RENAME_LIKENESS).map(|(index, _)| index)
    })
}

/// The lines that are the record's own: no headings, and nothing as short as a label.
fn prose(adr: &Adr) -> Vec<&str> {
    adr.doc.text.lines().map(str::trim).filter(|line| line.len() > 24 && !line.starts_with('#')).collect()
}
