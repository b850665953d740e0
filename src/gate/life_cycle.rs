//! The edits that end a record's life, which need no debate of their own.

use std::collections::HashSet;
use std::ops::Range;

use percent_encoding::percent_decode_str;

use crate::adr::{Document, Reference, Status, content_digest};
use crate::debate::text::{changed_ranges, line_starts};
use crate::evidence::Digest;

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

/// Whether `after` is `before` with nothing changed but its status, to superseded, and a backlink to `successor`.
pub fn is_supersession(before: &Document, after: &Document, successor: &Document) -> bool {
    let replaces_it =
        successor.supersedes.iter().any(|it| refers_to(&it.value, after) || refers_to(&it.value, before));
    let is_live = matches!(successor.status(), None | Some(Status::Proposed | Status::Accepted));
    if after.status() != Some(Status::Superseded) || !replaces_it || !is_live {
        return false;
    }
    let (before, after) = (&without_trailing_space(before), &without_trailing_space(after));
    let (removed, added) = (changed_lines(before, after), changed_lines(after, before));
    let citations = citations(after, successor);
    let is_about_status = |doc: &Document, line: &Range<usize>| {
        let text = doc.text[line.clone()].to_lowercase();
        doc.status_statements.iter().any(|statement| overlaps(line, &statement.span))
            || text.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with("superseded")
    };
    if !removed.iter().all(|line| is_about_status(before, line))
        || !added
            .iter()
            .all(|line| is_about_status(after, line) || citations.iter().any(|it| overlaps(line, it)))
    {
        return false;
    }

    let words_at = |doc: &Document, spans: &mut dyn Iterator<Item = Range<usize>>| -> HashSet<String> {
        spans.flat_map(|span| words(doc.text.get(span).unwrap_or_default())).collect()
    };
    let status_words =
        |doc: &Document| words_at(doc, &mut doc.status_statements.iter().map(|it| it.span.clone()));
    let (lost, gained) =
        (words_at(before, &mut removed.into_iter()), words_at(after, &mut added.into_iter()));
    let title = successor.title.as_ref().map_or("", |title| &title.value);
    let date = successor.date.as_ref().map(|date| date.value.to_string()).unwrap_or_default();
    let name = format!(
        "{BACKLINK_WORDS} {} {title} {date} {}",
        successor.path,
        successor.number.unwrap_or_default()
    );
    let may_gain: HashSet<_> = words(&name).into_iter().chain(status_words(after)).collect();
    let may_lose: HashSet<_> = words(PLACEHOLDER_WORDS).into_iter().chain(status_words(before)).collect();
    gained.difference(&lost).all(|word| may_gain.contains(word))
        && lost.difference(&gained).all(|word| may_lose.contains(word))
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
pub fn citations(from: &Document, to: &Document) -> Vec<Range<usize>> {
    let links = from.links.iter().filter(|link| names_file(&link.target, to)).map(|link| link.span.clone());
    let mentions = from.mentions.iter().filter(|it| Some(it.value) == to.number && from.number != to.number);
    let references = from.supersedes.iter().chain(&from.superseded_by).filter(|it| refers_to(&it.value, to));
    links.chain(mentions.map(|it| it.span.clone())).chain(references.map(|it| it.span.clone())).collect()
}

fn refers_to(reference: &Reference, doc: &Document) -> bool {
    let target = reference.target.as_deref();
    target.is_some_and(|target| names_file(target, doc))
        || (doc.number.is_some()
            && reference.number == doc.number
            && !target.is_some_and(|it| it.contains("://")))
}

/// By the file's name without its extension, as sites drop or change that.
fn names_file(target: &str, doc: &Document) -> bool {
    let stem = |path: &str| {
        let mut parts = path.rsplit('/').map(|name| name.rsplit_once('.').map_or(name, |(stem, _)| stem));
        parts.find(|part| !part.is_empty() && *part != "index").map(str::to_owned)
    };
    let path = percent_decode_str(target.split(['#', '?']).next().unwrap_or_default()).decode_utf8_lossy();
    !target.contains("://") && stem(&path) == stem(&doc.path)
}
