//! The changed files that lie among ADRs and were not taken for any, so that nothing passes in silence.

use std::collections::{HashMap, HashSet};

use super::candidates::Candidates;
use super::changes::Change;
use crate::adr::{self, Place};
use crate::base::folder_of;
use crate::base::tree::Scope;
use crate::engine::gate::Exemption;

/// How many of a folder's likeliest files are read to tell whether it holds ADRs.
const SAMPLE: usize = 4;

pub fn list(before: &Candidates, after: &Candidates, changes: &[Change], scope: &Scope) -> Vec<Exemption> {
    let judged: HashSet<_> = changes.iter().flat_map(Change::paths).collect();
    let mut folders = HashMap::new();
    let mut passed = Vec::new();
    for path in after.tree.changed.iter().map(|it| &**it).filter(|path| !judged.contains(path)) {
        let is_submodule = after.tree.submodules.contains(path);
        let inside = if is_submodule { format!("{path}/") } else { path.to_owned() };
        let named = after.watched.iter().find_map(|it| it.adr_folder(&inside)).map(str::len);
        let folder = named.map_or(folder_of(path), |len| &path[..len]);
        // A source folder may be called `adr` too, so there the name alone speaks only for documents.
        let is_among_adrs = (named.is_some() && (adr::is_document(path) || adr::is_numbered(path)))
            || (is_submodule && after.watched.iter().any(|it| it.may_hold(path)))
            || *folders.entry(folder).or_insert_with(|| holds_adrs(after, folder, named.is_some()));
        let is_kept = after.tree.files.contains_key(path);
        let is_own = || after.watched.iter().any(|it| it.place(path).is_some());
        // With `--all` nothing has changed, and only what could be mistaken for an ADR is worth a line.
        let is_noise =
            || *scope == Scope::All && !(is_own() && (after.place(path).is_some() || adr::is_numbered(path)));
        let is_unchanged = || before.tree.read(path).ok() == after.tree.read(path).ok();
        let reason = match () {
            () if !is_among_adrs => continue,
            () if is_submodule => "it is a submodule, whose ADRs only `assize gate --all` judges",
            () if !is_kept || is_noise() || is_unchanged() => continue,
            () if after.watched.iter().all(|it| it.excludes(path)) => "adr.exclude leaves it out",
            () if !is_own() => "it lies among tests, examples, copies or vendored code",
            () if after.tree.files.get(path).is_some_and(|file| file.is_link) => "it is a link",
            () if !adr::is_document(path) => "ADRs are not read in this format",
            () if after.place(path).is_none() => "by its name it is no ADR",
            () => "it does not read as an ADR",
        };
        passed.push(Exemption { path: path.to_owned(), reason: reason.into() });
    }
    passed
}

fn holds_adrs(files: &Candidates, folder: &str, is_named: bool) -> bool {
    let inside = files.tree.below(folder).filter(|path| is_named || folder_of(path) == folder);
    let is_likely = |path: &str| {
        adr::is_document(path)
            && files.place(path).is_some_and(|place| place >= Place::Dedicated || adr::is_numbered(path))
    };
    inside.filter(|path| is_likely(path)).take(SAMPLE).any(|path| files.adr(path).is_some())
}
