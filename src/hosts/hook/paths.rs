//! The many ways to name one file.

use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use glob::{MatchOptions, Pattern};

/// A wildcard is followed to this many files.
const MAX_MATCHES: usize = 2000;
/// No system opens a longer path.
pub const MAX_BYTES: usize = 4096;

/// A path as someone in `folder` typed it.
pub fn from(folder: &Path, typed: &str) -> PathBuf {
    let below_home = typed.strip_prefix("~/").or((typed == "~").then_some(""));
    match below_home.and_then(|rest| Some(env::home_dir()?.join(rest))) {
        _ if typed.len() > MAX_BYTES => PathBuf::new(),
        Some(path) => path,
        None => folder.join(typed),
    }
}

/// Without `.` and `..`, and with no look at the disk.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(tidy.pop()),
            Component::CurDir => {}
            _ => tidy.push(part),
        }
    }
    tidy
}

/// With every link resolved, as far as the path exists.
pub fn real(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|start| {
        let linked = || Some(start.parent()?.join(fs::read_link(start).ok()?));
        Some(dunce::canonicalize(start).ok().or_else(linked)?.join(path.strip_prefix(start).ok()?))
    });
    tidy(resolved.as_deref().unwrap_or(path))
}

/// The directory entry itself: a link at the end is not followed.
pub fn entry(path: &Path) -> PathBuf {
    path.parent().zip(path.file_name()).map_or_else(|| real(path), |(folder, name)| real(folder).join(name))
}

/// The path from `base`, with `/`, if it lies there.
pub fn below(base: &Path, path: &Path) -> Option<String> {
    let parts: Vec<_> = path.strip_prefix(base).ok()?.iter().map(|part| part.to_string_lossy()).collect();
    Some(parts.join("/"))
}

/// The path itself, and whatever a shell would expand it to.
pub fn expand(path: &Path) -> Vec<PathBuf> {
    let is_wild = |text: &str| text.contains(['*', '?', '[']);
    if !is_wild(&path.to_string_lossy()) {
        return vec![path.to_owned()];
    }
    let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
    let mut found = vec![PathBuf::new()];
    for part in path.components() {
        let name = part.as_os_str().to_string_lossy().replace("**", "*");
        let Some(pattern) = Pattern::new(&name).ok().filter(|_| is_wild(&name)) else {
            found.iter_mut().for_each(|start| start.push(part));
            continue;
        };
        let entries = found.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
        found = entries
            .filter(|entry| {
                let own = entry.file_name();
                own == part.as_os_str() || pattern.matches_with(&own.to_string_lossy(), options)
            })
            .map(|entry| entry.path())
            .take(MAX_MATCHES)
            .collect();
    }
    found.push(path.to_owned());
    found
}
