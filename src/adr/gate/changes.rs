//! Which ADRs a change creates, alters, renames or deletes.

use std::collections::BTreeSet;

pub use super::candidates::Candidates;
use super::includers;
pub use super::text::Adr;
use crate::adr::{Boilerplate, Place, Wording};
use crate::base::Unreadable;

/// Past this many pairs, only ADRs with the same text, number or title are tried as renames.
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
    // Nearly any Markdown file may be an ADR, and asking about each would cost more than it saves.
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
        let old = before.adr(path);
        match (old, after.read(path)) {
            // An untouched file that cannot be read is history, whatever it includes.
            (_, new)
                if file(before) == file(after)
                    && !new.as_ref().is_ok_and(|it| it.iter().all(Adr::is_utf8)) => {}
            (_, Err(why)) => changes.push(Change::Unreadable { path: path.to_string(), why }),
            (old, Ok(Some(new))) if !new.is_utf8() && (old.is_some() || after.must_read(&new)) => {
                changes.push(Change::Unreadable { path: new.doc.path, why: Unreadable::NotUtf8.to_string() });
            }
            // An ADR does not escape by ceasing to look like one.
            (Some(old), Ok(Some(new))) if old.doc.text != new.doc.text || !old.is_utf8() => {
                changes.push(Change::of(old, new))
            }
            (Some(old), Ok(None)) => deleted.push(old),
            (None, Ok(Some(new))) if after.is_adr(&new) => created.push(new),
            _ => {}
        }
    }
    // Exact renames first, so that no mere likeness takes their partner.
    let mut others = Vec::new();
    for new in created {
        match deleted.iter().position(|old| old.has_words_of(&new)) {
            Some(index) => changes.push(Change::of(deleted.swap_remove(index), new)),
            None => others.push(new),
        }
    }
    let former = renames(&deleted, &others, after);
    let mut deleted: Vec<_> = deleted.into_iter().map(Some).collect();
    for (new, index) in others.into_iter().zip(former) {
        changes.push(match index.and_then(|index| deleted[index].take()) {
            Some(old) => Change::of(old, new),
            None => Change::Written { before: None, after: new },
        });
    }
    // What is deleted is the file, so a waiver names its own text.
    changes.extend(
        deleted.into_iter().flatten().map(|old| Change::Deleted(old.without_includes().unwrap_or(old))),
    );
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

    /// The ADR before and after, if there is one after.
    pub fn sides(&self) -> Option<(Option<&Adr>, &Adr)> {
        match self {
            Self::Written { before, after } => Some((before.as_ref(), after)),
            Self::SameWords { before, after } => Some((Some(before), after)),
            Self::Deleted(_) | Self::Unreadable { .. } => None,
        }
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

/// For each created ADR, the deleted one that it is, edited. The closest pairs are made first.
fn renames(deleted: &[Adr], created: &[Adr], after: &Candidates) -> Vec<Option<usize>> {
    let mut former = vec![None; created.len()];
    if deleted.is_empty() || created.is_empty() {
        return former;
    }
    let is_created = |adr: &Adr| created.iter().any(|new| new.doc.path == adr.doc.path);
    let kept: Vec<_> = after.adrs().filter(|adr| !is_created(adr)).collect();
    let boilerplate = Boilerplate::of(kept.iter().map(|adr| &adr.doc));
    let wordings = |adrs: &[Adr]| Vec::from_iter(adrs.iter().map(|adr| Wording::of(&adr.doc, &boilerplate)));
    let (old, new) = (wordings(deleted), wordings(created));
    let title = |adr: &'_ Adr| adr.doc.title.as_ref().map(|title| title.value.clone());
    let mut pairs: Vec<_> =
        (0..old.len()).flat_map(|from| (0..new.len()).map(move |to| (from, to))).collect();
    if pairs.len() > MAX_RENAME_PAIRS {
        pairs.retain(|&(from, to)| {
            let (old, new) = (&deleted[from], &created[to]);
            (old.doc.number.is_some() && old.doc.number == new.doc.number) || title(old) == title(new)
        });
    }
    pairs.retain(|&(from, to)| old[from].lives_on_in(&new[to]));
    pairs.sort_by_cached_key(|&(from, to)| std::cmp::Reverse(old[from].kept_in(&new[to]).to_bits()));
    for (from, to) in pairs {
        if former[to].is_none() && !former.contains(&Some(from)) {
            former[to] = Some(from);
        }
    }
    former
}
