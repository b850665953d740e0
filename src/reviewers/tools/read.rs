//! The `read_file` tool.

use anyhow::Result;

use super::ANSWER_BYTES;
use super::access::{Access, Entry};

/// Limit: Lines that `read_file` gives at once. It is cut, and says so.
const MOST_LINES: usize = 400;
/// Limit: One such line. It is cut, and says so.
const LINE_BYTES: usize = 2000;

/// Lines `first` to `last` of a file, or those entries of a folder.
pub fn entry(
    access: &Access,
    path: &str,
    first: Option<usize>,
    last: Option<usize>,
) -> Result<String, String> {
    let first = first.unwrap_or(1).max(1);
    let last = last.filter(|&last| last > 0).unwrap_or(usize::MAX);
    if last < first {
        return Err("`end_line` must not be less than `start_line`".to_owned());
    }
    let (path, text, unit) = match access.entry(path)? {
        Entry::File(path) => (path.clone(), access.text(&path)?, "lines"),
        Entry::Folder(path) => {
            (format!("{}/", if path.is_empty() { "." } else { &path }), listing(access, &path), "entries")
        }
    };
    let total = text.lines().count();
    if total == 0 {
        return Ok(format!("{path} is empty."));
    }
    if first > total {
        return Err(format!("{path} has only {total} {unit}; give a smaller `start_line`"));
    }
    let last = last.min(total);
    let mut shown = first - 1;
    let mut body = String::new();
    for line in text.lines().take(last).skip(shown).take(MOST_LINES) {
        let line = numbered(shown + 1, line);
        if body.len() + line.len() > ANSWER_BYTES {
            break;
        }
        body.push_str(&line);
        shown += 1;
    }
    if shown < last {
        body.push_str(&format!("[cut: call again with start_line {} for more]\n", shown + 1));
    }
    Ok(format!("{path}, {unit} {first}-{shown} of {total}\n{body}"))
}

/// A line as every tool shows it.
pub fn numbered(number: usize, line: &str) -> String {
    let kept = &line[..line.floor_char_boundary(LINE_BYTES)];
    format!("{number}| {kept}{}\n", if kept.len() < line.len() { " [line cut]" } else { "" })
}

fn listing(access: &Access, folder: &str) -> String {
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let names =
        access.starting_with(&prefix).filter_map(|file| file[prefix.len()..].split_inclusive('/').next());
    let mut names: Vec<_> = names.collect();
    names.dedup();
    names.join("\n")
}
