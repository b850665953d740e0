//! The files that a text cites.

use std::collections::{HashMap, HashSet};

use super::access::Access;
use crate::base::paths;

/// Endings that make a name without a folder a file's, unlike `os.path` or `example.com`.
const SOURCE_ENDINGS: &str =
    "c cpp cs go h java json kt md php ps1 psm1 py rb rs sh sql tf toml ts tsx xml yaml yml";

/// A text, with its links and its code spans, each after where it starts.
pub struct Citing<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub links: Vec<(usize, &'a str)>,
    pub code: Vec<(usize, &'a str)>,
}

pub struct Cited {
    pub path: String,
    pub lines: Vec<usize>,
}

#[derive(Default)]
pub struct Citations {
    /// In the order of the text.
    pub files: Vec<Cited>,
    /// As written.
    pub missing: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Link,
    Code,
    Prose,
}

pub fn of(access: &Access, doc: &Citing) -> Citations {
    let mut by_name: HashMap<&str, Vec<&str>> = HashMap::new();
    for file in access.repo.files() {
        by_name.entry(paths::file_name(file)).or_default().push(file);
    }
    let mut citations = Citations::default();
    let mut places: HashMap<String, usize> = HashMap::new();
    let (mut seen, mut reported) = (HashSet::new(), HashSet::new());
    for (written, form) in mentions(doc) {
        let (written, line) = split_line(written);
        let Some(written) = paths::of_link(written) else { continue };
        if !seen.insert((written.clone(), line, form == Form::Prose)) {
            continue;
        }
        let folder = paths::folder_of(doc.path);
        let bases = if form == Form::Link { [folder, ""] } else { ["", folder] };
        let readings: Vec<_> = bases.iter().filter_map(|base| paths::join(base, &written)).collect();
        let ending = format!("/{written}");
        let same_name = by_name.get(paths::file_name(&written)).into_iter().flatten();
        let by_ending: Vec<_> = same_name.filter(|file| file.ends_with(&ending)).take(2).collect();
        let only = by_ending.first().filter(|_| by_ending.len() == 1).map(|file| **file);
        if let Some(path) = readings.iter().map(String::as_str).find(|path| access.is_listed(path)).or(only) {
            let place = *places.entry(path.to_owned()).or_insert(citations.files.len());
            if place == citations.files.len() {
                citations.files.push(Cited { path: path.to_owned(), lines: Vec::new() });
            }
            citations.files[place].lines.extend(line);
        } else if by_ending.is_empty()
            && names_a_file(&written, form, line)
            && !readings.iter().any(|path| {
                access.is_withheld(path) || access.starting_with(&format!("{path}/")).next().is_some()
            })
            && reported.insert(written.clone())
        {
            citations.missing.push(written);
        }
    }
    citations.files.retain(|cited| cited.path != doc.path && !access.is_withheld(&cited.path));
    citations
}

/// Everything in the text that may be a path, in the order of the text.
fn mentions<'a>(doc: &Citing<'a>) -> Vec<(&'a str, Form)> {
    let links = doc.links.iter().map(|&(at, target)| (at, target, Form::Link));
    let code = doc.code.iter().map(|&(at, code)| (at, code.trim(), Form::Code));
    let mut offset = 0;
    let words = doc
        .text
        .split_inclusive(|c: char| c.is_whitespace() || "()[]<>`\"'*,;|".contains(c))
        .filter_map(|piece| {
            offset += piece.len();
            let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
            word.contains(['.', '/']).then_some((offset, word, Form::Prose))
        });
    let mut all: Vec<_> = links.chain(code).chain(words).collect();
    all.sort_by_key(|&(at, ..)| at);
    all.into_iter().map(|(_, written, form)| (written, form)).collect()
}

/// Splits `path:12`, `path:12-20`, `path#L12` and `path::symbol`.
fn split_line(written: &str) -> (&str, Option<usize>) {
    match written.split_once("#L").or_else(|| written.split_once(':')) {
        Some((path, place)) if !place.starts_with("//") && path != "mailto" => {
            let digits = place.trim_start_matches('L').split(|c: char| !c.is_ascii_digit()).next();
            (path, digits.and_then(|digits| digits.parse().ok()))
        }
        _ => (written, None),
    }
}

/// Whether something that matches no file was meant as one.
fn names_a_file(written: &str, form: Form, line: Option<usize>) -> bool {
    let ending = paths::file_name(written)
        .rsplit_once('.')
        .filter(|(stem, _)| !stem.is_empty())
        .map(|(_, ending)| ending);
    let is_source = ending.is_some_and(|ending| SOURCE_ENDINGS.split(' ').any(|known| known == ending));
    let is_plain =
        written.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) && !written.starts_with('/');
    let has_folder_and_ending =
        written.contains('/') && ending.is_some_and(|it| it.starts_with(char::is_alphabetic));
    match form {
        Form::Link => true,
        Form::Code => is_plain && (is_source || has_folder_and_ending),
        Form::Prose => is_plain && is_source && line.is_some(),
    }
}
