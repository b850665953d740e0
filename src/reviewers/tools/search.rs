//! The `search` tool. It sees masked text only, so no query can probe a credential.

use rayon::prelude::*;
use regex::{Regex, RegexBuilder};

use super::ANSWER_BYTES;
use super::access::Access;
use crate::base::text::clip;

const LONGEST_QUERY: usize = 500;
/// Limit: Matches that `search` gives. It is cut, and says so.
const MOST_HITS: usize = 50;
/// Limit: Matches in one of several files. It is cut, and says so.
const HITS_OF_A_FILE: usize = 8;
const HIT_BYTES: usize = 240;
/// Limit: What one `search` reads. It is cut, and says so.
const MOST_BYTES_SEARCHED: usize = 1 << 30;
const FILES_AT_ONCE: usize = 256;

pub fn run(access: &Access, query: &str, is_regex: bool, path: &str) -> Result<String, String> {
    let pattern = compile(query, is_regex)?;
    let mut prefix = access.normalize(path)?;
    if !prefix.is_empty() && path.trim_end().ends_with('/') {
        prefix.push('/');
    }
    let files: Vec<_> = access.starting_with(&prefix).collect();
    if files.is_empty() {
        access.entry(path)?;
    }
    let limit = if files.len() == 1 { MOST_HITS } else { HITS_OF_A_FILE };
    let mut lines = Vec::new();
    let (mut searched, mut skipped, mut written) = (0, 0, 0);
    for batch in files.chunks(FILES_AT_ONCE) {
        if searched > MOST_BYTES_SEARCHED {
            lines.push(format!("[cut: the search stopped before {}; narrow `path`]", batch[0]));
            break;
        }
        let results: Vec<_> =
            batch.par_iter().map(|file| search_file(access, file, &pattern, limit)).collect();
        for (length, hits) in results {
            searched += length.unwrap_or(0);
            skipped += usize::from(length.is_none());
            for hit in hits {
                written += hit.len();
                if lines.len() == MOST_HITS || written > ANSWER_BYTES {
                    lines.push("[cut: there are more matches; narrow `query` or `path`]".to_owned());
                    return Ok(lines.join("\n"));
                }
                lines.push(hit);
            }
        }
    }
    if lines.is_empty() {
        let hint = if !is_regex && query.contains(['|', '*', '\\']) {
            " Set `regex` to true for a pattern."
        } else {
            ""
        };
        lines.push(format!("No match in {} files.{hint}", files.len() - skipped));
    }
    if skipped > 0 {
        lines.push(format!("[not searched: {skipped} binary, huge, unreadable or holding credentials]"));
    }
    Ok(lines.join("\n"))
}

fn compile(query: &str, is_regex: bool) -> Result<Regex, String> {
    if query.len() > LONGEST_QUERY || query.trim_end().contains('\n') {
        return Err(format!("`query` must be one line of at most {LONGEST_QUERY} bytes"));
    }
    let query = query.trim_end_matches(['\r', '\n']);
    let pattern = if is_regex { query.to_owned() } else { regex::escape(query) };
    RegexBuilder::new(&pattern).case_insensitive(true).size_limit(1 << 21).build().map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("the regular expression is not valid ({cause}); correct it, or set `regex` to false")
    })
}

/// The length of the file's text, if it could be read, and its hits.
fn search_file(access: &Access, path: &str, pattern: &Regex, limit: usize) -> (Option<usize>, Vec<String>) {
    let text = access.text(path).ok();
    let lines = text.iter().flat_map(|text| text.lines()).zip(1..);
    let mut matches =
        lines.filter_map(|(line, number): (&str, usize)| Some((line, number, pattern.find(line)?.start())));
    let hit = |(line, number, at)| format!("{path}:{number}: {}", around(line, at));
    let mut hits: Vec<_> = matches.by_ref().take(limit).map(hit).collect();
    match matches.count() {
        0 if hits.is_empty() && pattern.is_match(path) => hits.push(format!("{path} (the path matches)")),
        0 => {}
        more => hits.push(format!("[cut: {more} more in {path}]")),
    }
    (text.as_ref().map(String::len), hits)
}

fn around(line: &str, at: usize) -> String {
    let start =
        if line.len() > HIT_BYTES { line.floor_char_boundary(at.saturating_sub(HIT_BYTES / 3)) } else { 0 };
    format!("{}{}", if start > 0 { "…" } else { "" }, clip(line[start..].trim(), HIT_BYTES))
}
