//! The edits that end an ADR's life, which need no debate of their own.

use std::collections::HashSet;
use std::ops::Range;

use percent_encoding::percent_decode_str;

use super::changes::Adr;
use crate::adr::rules::Serial;
use crate::adr::{Document, Field, Reference, Status};
use crate::base::diff::{changed_ranges, line_starts};
use crate::base::{Digest, content_digest, inside_root};

/// What a backlink may say besides the status and the successor's name.
const BACKLINK_WORDS: &str =
    "status superseded superceded supersededby replaced by on see adr link doc xref ref md html";
/// What a template leaves where the backlink goes.
const PLACEHOLDER_WORDS: &str = "n a none null superseded by";

/// Whether `after` is the proposal `before` with nothing changed but its status, to rejected.
pub fn is_rejection(before: &Document, after: &Document) -> bool {
    let says = |doc: &Document, status| {
        doc.status() == Some(status)
            && doc.status_statements.iter().all(|statement| statement.value == status)
    };
    says(before, Status::Proposed)
        && says(after, Status::Rejected)
        && without_status(before) == without_status(after)
}

fn without_status(doc: &Document) -> Digest {
    let mut rest = String::new();
    let mut next = 0;
    for statement in &doc.status_statements {
        rest += doc.text.get(next..statement.span.start).unwrap_or_default();
        rest.push('\0');
        next = statement.span.end;
    }
    content_digest(&(rest + doc.text.get(next..).unwrap_or_default()))
}

/// Whether `after` is `before` with nothing changed but its status, to superseded, its date, and a backlink
/// to `successor`. `all` are the ADRs among which a bare number is looked up.
pub fn is_supersession(before: &Document, after: &Document, successor: &Document, all: &[Adr]) -> bool {
    let replaces_it =
        |it: &Field<Reference>| [before, after].iter().any(|doc| refers_to(successor, &it.value, doc, all));
    if after.status() != Some(Status::Superseded)
        || successor.status() == Some(Status::Rejected)
        || !successor.supersedes.iter().any(replaces_it)
        || !after
            .superseded_by
            .iter()
            .all(|it| it.value.number.is_none_or(|number| Some(number) == successor.number))
    {
        return false;
    }
    let (before, after) = (&without_trailing_space(before), &without_trailing_space(after));
    let (removed, added) = (changed_lines(before, after), changed_lines(after, before));
    let fields = |doc: &Document| -> Vec<Range<usize>> {
        let statuses = doc.status_statements.iter().map(|statement| statement.span.clone());
        statuses.chain(doc.date.iter().map(|date| date.span.clone())).collect()
    };
    let is_at = |doc: &Document, line: &Range<usize>, spans: &[Range<usize>]| {
        let text = doc.text[line.clone()].to_lowercase();
        spans.iter().any(|span| overlaps(line, span))
            || text.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with("superseded")
    };
    let new_fields = [fields(after), citations(after, successor, all)].concat();
    if !removed.iter().all(|line| is_at(before, line, &fields(before)))
        || !added.iter().all(|line| is_at(after, line, &new_fields))
    {
        return false;
    }

    let words_at = |doc: &Document, spans: Vec<Range<usize>>| -> HashSet<String> {
        spans.into_iter().flat_map(|span| words(doc.text.get(span).unwrap_or_default())).collect()
    };
    let (lost, gained) = (words_at(before, removed), words_at(after, added));
    let title = successor.title.as_ref().map_or("", |title| &title.value);
    let mut may_gain = words_at(after, fields(after));
    may_gain.extend(words(&format!("{BACKLINK_WORDS} {} {title}", successor.path)));
    let mut may_lose = words_at(before, fields(before));
    may_lose.extend(words(PLACEHOLDER_WORDS));
    // Numbers on these lines are the successor's, or dates.
    let is_number = |word: &String| word.chars().all(|c| c.is_ascii_digit());
    gained.difference(&lost).all(|word| may_gain.contains(word) || is_number(word))
        && lost.difference(&gained).all(|word| may_lose.contains(word) || is_number(word))
}

fn without_trailing_space(doc: &Document) -> Document {
    Document::parse(&doc.path, &doc.text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect::<String>())
}

/// The lines of `doc` that `other` lacks, blank ones aside.
fn changed_lines(doc: &Document, other: &Document) -> Vec<Range<usize>> {
    let changed = changed_ranges(&doc.text, &other.text);
    let starts = line_starts(&doc.text);
    let lines = starts.windows(2).map(|pair| pair[0]..pair[1]);
    lines
        .filter(|line| {
            changed.iter().any(|it| overlaps(line, it)) && !doc.text[line.clone()].trim().is_empty()
        })
        .collect()
}

/// In lower case, and numbers without their leading zeros.
fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word.trim_start_matches('0').to_lowercase()).collect()
}

fn overlaps(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

/// Where `from` links to or mentions `to`.
pub fn citations(from: &Document, to: &Document, all: &[Adr]) -> Vec<Range<usize>> {
    let links =
        from.links.iter().filter(|link| links_to(from, &link.target, to)).map(|link| link.span.clone());
    let mentions = from.mentions.iter().filter(|it| is_number_of(from, it.value, to, all));
    let references =
        from.supersedes.iter().chain(&from.superseded_by).filter(|it| refers_to(from, &it.value, to, all));
    links.chain(mentions.map(|it| it.span.clone())).chain(references.map(|it| it.span.clone())).collect()
}

/// The ADRs that `successor` says it replaces whole, with where it says so. None that it may not mean.
pub fn predecessors<'a>(successor: &Document, all: &'a [Adr]) -> Vec<(&'a Adr, Range<usize>)> {
    let own = Serial::of(successor);
    let meant = |claim: &Field<Reference>| {
        let prefix = Serial::prefix_in(successor.text.get(claim.span.clone()).unwrap_or_default());
        // Without a link it means an ADR of the series that it names, in this folder or one such as `archive`.
        let is_near = |old: &Document| {
            let (Some(own), Some(old)) = (&own, Serial::of(old)) else { return false };
            let parent = |folder: &str| folder.rsplit_once('/').map(|(parent, _)| parent.to_owned());
            let is_same_series = old.prefix == prefix || (prefix.is_empty() && old.prefix == own.prefix);
            let is_nested = |inner: &str, outer: &str| parent(inner).as_deref() == Some(outer);
            is_same_series
                && (own.folder == old.folder
                    || is_nested(own.folder, old.folder)
                    || is_nested(old.folder, own.folder))
        };
        let mut named = all.iter().filter(|old| {
            old.doc.path != successor.path
                && refers_to(successor, &claim.value, &old.doc, all)
                && (claim.value.target.is_some() || is_near(&old.doc))
        });
        named.next().filter(|_| named.next().is_none()).map(|old| (old, claim.span.clone()))
    };
    successor.supersedes.iter().filter_map(meant).collect()
}

/// A link decides where there is one.
fn refers_to(from: &Document, reference: &Reference, to: &Document, all: &[Adr]) -> bool {
    match (&reference.target, reference.number) {
        (Some(target), _) => links_to(from, target, to),
        (None, number) => number.is_some_and(|number| is_number_of(from, number, to, all)),
    }
}

/// A number means the ADR in the same folder, or else the only one that has it.
fn is_number_of(from: &Document, number: u64, to: &Document, all: &[Adr]) -> bool {
    let folder = |doc: &Document| doc.path.rsplit_once('/').map(|(folder, _)| folder.to_owned());
    let is_rival = |other: &Adr| other.doc.number == to.number && other.doc.path != to.path;
    to.number == Some(number)
        && from.number != to.number
        && (folder(from) == folder(to) || !all.iter().any(is_rival))
}

/// Extensions aside, as sites drop or change them, and link from a root of their own.
fn links_to(from: &Document, target: &str, to: &Document) -> bool {
    let bare = |path: &str| {
        let path = path.rsplit_once('.').filter(|(_, end)| !end.contains('/')).map_or(path, |(stem, _)| stem);
        format!("/{}", path.trim_end_matches("/index").trim_matches('/'))
    };
    let written = percent_decode_str(target.split(['#', '?']).next().unwrap_or_default()).decode_utf8_lossy();
    if written.is_empty() || written.contains("://") {
        return false;
    }
    let is_relative =
        inside_root(&format!("{}/../{written}", from.path)).is_some_and(|it| bare(&it) == bare(&to.path));
    is_relative
        || (written.trim_start_matches('/').contains('/') && bare(&to.path).ends_with(&bare(&written)))
}
