use std::collections::HashSet;

use crate::adr::discovery::usual_place;
use crate::adr::rules::context::Context;
use crate::adr::rules::prose::{Citation, Claim, Cue, Prose};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{Meaning, Seat, Status, declared_scope, name};
use crate::base::{file_name, folder_of};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "stale-decision",
    seat: Seat::Architect,
    priority: Priority::P2,
    history: History::AdvisesInForce,
    summary: "The code that a record in force governs is still there.",
    details: "Reports a declared scope that matches no file, and code that the decision names and that git \
        shows was deleted after the record was written: several files and most of it, or a third if the \
        decision section names some, or half if that is a single file. A file that has only moved or been \
        renamed, one that the record does away with or rules out, and one that is only in the context, the options \
        or the references are no finding. Neither is any while the file that the decision names first is \
        there, if the title announces a removal, if the status is \"amended\", or if a single file gave way to a new \
        one beside it. Where the history begins with the record, as in a shallow clone, all of the code must be \
        absent.",
    fix: "If the decision no longer holds, deprecate or supersede it. Otherwise name the code that it governs now.",
    bad: "---\nstatus: accepted\nfiles: [\"src/carriers/**\"]\n---\n\n# 9. Retry quotes\n",
    good: "---\nstatus: accepted\nfiles: [\"src/quotes.py\"]\n---\n\n# 9. Retry quotes\n",
    check,
};

const MOST_NAMED: usize = 3;

static REMOVAL: Cue = Cue::new(r"(?i)\b(retir|remov|delet|decommission)(e|es|ed|ing|al|ement)?\b");

fn check(adr: &Prose, around: &Context) -> Vec<Hit> {
    if adr.doc.is_retired() || adr.doc.status() == Some(Status::Proposed) {
        return Vec::new();
    }
    let hits = empty_scope(adr, around);
    if hits.is_empty() { Vec::from_iter(deleted_code(adr, around)) } else { hits }
}

fn empty_scope(adr: &Prose, around: &Context) -> Vec<Hit> {
    let tree = &around.tree;
    let mut patterns = declared_scope(adr.doc);
    // `applies_to` may as well name teams or products.
    patterns.retain(|it| {
        it.contains(['/', '*']) || tree.has(it) || tree.past().deleted_since(adr.doc, it).is_some()
    });
    patterns.retain(|it| !it.starts_with('!') && !it.contains([' ', ':']));
    patterns.sort();
    patterns.dedup();
    let declared = patterns.len();
    patterns.retain(|it| !tree.has_match(it) && !tree.may_lack(it));
    if patterns.len() < declared {
        // One pattern among several may be meant for files to come.
        patterns.retain(|it| {
            let fixed = it.find(['*', '{', '[', '?']).map_or(&**it, |at| folder_of(&it[..at]));
            !tree.has(fixed) && tree.past().deleted_since(adr.doc, fixed).is_some()
        });
    }
    let Some(first) = patterns.first().filter(|_| tree.holds_code()) else { return Vec::new() };
    let span = adr.doc.text.find(first).map_or(0..0, |at| at..at + first.len());
    let names = listed(adr, patterns.iter().map(String::as_str));
    vec![Hit::at(&span, format!("the record is in force, but no file matches its scope {names}"))]
}

fn deleted_code(adr: &Prose, around: &Context) -> Option<Hit> {
    let (doc, tree) = (adr.doc, &around.tree);
    // The code may have gone by this very decision, or by its amendment.
    if doc.title.as_ref().is_some_and(|it| REMOVAL.is_in(&it.value))
        || doc.status.as_ref().is_some_and(|it| adr.text(&it.span).eq_ignore_ascii_case("amended"))
    {
        return None;
    }
    let mut seen = HashSet::new();
    let mut governed: Vec<_> = adr.citations().iter().filter(|it| is_governed(adr, it)).collect();
    governed.retain(|it| seen.insert(file_name(&it.path)));
    let is_in_decision = |it: &Citation| adr.meaning_at(it.span.start) == Some(Meaning::Decision);
    let opening = governed.iter().find(|it| is_in_decision(it)).map(|it| adr.sentence_around(&it.span));
    let has_moved = |path: &str| {
        let mut tails =
            path.match_indices('/').map(|(at, _)| &path[at + 1..]).filter(|tail| tail.contains('/'));
        tree.namesake(path).is_some_and(|it| tree.has(it))
            || tree.has_longer(path)
            || tails.any(|tail| tree.has_longer(tail))
    };
    let (mut present, mut absent): (Vec<&Citation>, Vec<_>) = governed
        .into_iter()
        .partition(|it| !tree.locate(&it.path, &doc.path).is_empty() || has_moved(&it.path));
    if absent.is_empty() {
        return None;
    }
    let ended = adr.citations().iter().filter(|it| adr.does_away_with(&it.span));
    let ended: HashSet<_> = ended.map(|it| file_name(&it.path)).collect();
    absent.retain(|it| !ended.contains(file_name(&it.path)) && !tree.may_lack(&it.path));
    absent.retain(|it| !adr.rules_out(&it.span));
    absent.first()?;

    let deletion = |it: &Citation| {
        let found = tree.past().deleted_since(doc, &it.path)?;
        let is_own = usual_place(folder_of(&found.path)).is_some() || found.path == it.path;
        // A folder's bare name, such as `utils/`, could be that of any.
        let is_own = is_own && (it.path.contains(['/', '.']) || found.path == it.path);
        (is_own && !tree.may_lack(&found.path)).then_some(found)
    };
    present.extend(absent.extract_if(.., |it| deletion(it).is_some_and(|found| tree.is_renamed(found))));
    let deleted: Vec<_> = absent.iter().copied().filter(|it| deletion(it).is_some()).collect();
    // The code that a decision names first is its subject. While that is there, the rest may be mere callers.
    let is_subject =
        |it: &&Citation| opening.as_ref().is_some_and(|opening| opening.contains(&it.span.start));
    if present.iter().any(|it| is_subject(it) && name::has_extension(&it.path))
        && !absent.iter().any(is_subject)
    {
        return None;
    }
    let is_central = deleted.iter().any(|it| is_in_decision(it));
    let is_enough = match (deleted.len(), is_central) {
        (1, _) => is_central && present.len() <= 1,
        (several, true) => 2 * several >= present.len(),
        (several, false) => several > present.len(),
    };
    let (gone, how) = match deleted.first().and_then(|first| deletion(first)) {
        Some(_) if !is_enough => return None,
        Some(only) if deleted.len() == 1 && tree.may_be_rewritten(only) => return None,
        Some(first) => {
            let when =
                first.commit.as_ref().map_or("the working tree".to_owned(), |it| format!("commit {it}"));
            (deleted, format!("is gone since {when}"))
        }
        None if present.is_empty() && tree.past().begins_with(doc) => {
            let is_ours = |path: &str| path.split_once('/').is_some_and(|(top, _)| tree.has(top));
            absent.retain(|it| it.claim != Claim::Proposed && is_ours(&it.path));
            (absent, "is not in the repository".to_owned())
        }
        None => return None,
    };
    let names = listed(adr, gone.iter().map(|it| it.path.as_str()));
    Some(Hit::at(
        &gone.first()?.span,
        format!("the record is in force, but code that it governs {how}: {names}"),
    ))
}

/// A link is left to the rule on links.
fn is_governed(adr: &Prose, citation: &Citation) -> bool {
    !citation.is_link
        && citation.claim != Claim::Elsewhere
        && name::format(&citation.path).is_none()
        && !citation.may_be_data()
        && adr.is_about_the_decision(citation.span.start)
        && adr.sections_around(citation.span.start).all(|it| it.meaning != Some(Meaning::References))
}

fn listed<'a>(adr: &Prose, names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = names.len().saturating_sub(MOST_NAMED);
    let shown: Vec<_> = names.take(MOST_NAMED).map(|name| format!("`{}`", adr.show(name))).collect();
    shown.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}
