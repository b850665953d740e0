//! The ADRs that a change cannot alter without a review.

use anyhow::Result;

use super::changes::Candidates;
use crate::adr::{Document, Settings, Watched};
use crate::base::{Source, Tree};
use crate::engine::gate::Judgement;

/// Those of `base`, with each that is `cleared` as it is `after` the change. Then the files that cannot be read, and why.
pub fn settled(
    (base, after): (&Tree, &Tree),
    settings: &Settings,
    cleared: &[&Judgement],
) -> Result<(Vec<Document>, Vec<String>)> {
    let text = |tree: &Tree, file: &str| Some(Source::decode(tree.read(file).ok()??).ok()?.text().to_owned());
    let watched = [base, after].map(|tree| Watched::new(settings, |file| text(tree, file)));
    let (old, new) = (Candidates::of(base, &watched[..1])?, Candidates::of(after, &watched)?);
    let is_kept =
        |path: &str| cleared.iter().all(|it| it.path != path && it.former_path.as_deref() != Some(path));
    let (mut adrs, mut unreadable) = (Vec::new(), Vec::new());
    for path in old.worth_parsing().filter(|path| is_kept(path)) {
        match old.read(path) {
            Ok(adr) => adrs.extend(adr.filter(|adr| old.is_adr(adr))),
            Err(why) => unreadable.push(format!("{path} cannot be read: {why}")),
        }
    }
    adrs.extend(cleared.iter().filter_map(|it| new.read(&it.path).ok()?));
    adrs.sort_by(|one, other| one.doc.path.cmp(&other.doc.path));
    Ok((adrs.into_iter().map(|adr| adr.doc).collect(), unreadable))
}
