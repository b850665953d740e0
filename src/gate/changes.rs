//! Which ADRs a change creates, alters, renames or deletes.

use std::collections::BTreeSet;

use similar::TextDiff;

pub use super::candidates::Candidates;
use super::includers;
pub use super::text::Adr;
use crate::adr::{Place, Unreadable};

/// How many of its lines a new file must share with a deleted one to be that record, renamed.
const RENAME_LIKENESS: f32 = 0.5;
/// Past this many pairs, only records with the same text, number or title are tried as renames.
const MAX_RENAME_PAIRS: usize = 2500;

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

pub fn between(before: &Candidates, after: &Candidates) -> Vec<Change> {
    let (mut changes, mut created, mut deleted) = (Vec::new(), Vec::new(), Vec::new());
    // Nearly any Markdown file may be a record, and asking about each would cost more than it saves.
    let documents =
        after.documents(Place::Elsewhere).filter(|it| it.ends_with(".md") || after.place(it).is_some());
    let includers = includers::reached(documents, before.tree, after.tree);
    let linked = before.linked.keys().chain(after.linked.keys());
    for path in BTreeSet::from_iter(after.tree.changed.iter().chain(linked).chain(&includers)) {
        let file =
            |side: &Candidates| side.place(path).map(|place| (place, side.tree.files.get(path).cloned()));
        if file(before) == file(after) && !includers.contains(path) {
            continue;
        }
        let old = before.record(path);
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
    /// Where the file is and was, and the files that it includes.
    pub fn paths(&self) -> Vec<&str> {
        let sides = match self {
            Self::Written { before, after } => before.iter().chain([after]).collect(),
            Self::SameWords { before, after } => vec![before, after],
            Self::Deleted(adr) => vec![adr],
            Self::Unreadable { path, .. } => return vec![path],
        };
        sides
            .into_iter()
            .flat_map(|it| it.doc.included.iter().chain([&it.doc.path]))
            .map(String::as_str)
            .collect()
    }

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
