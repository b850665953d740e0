//! Checking that a cited quote stands where the reviewer says.

use anyhow::Result;

use super::access::{Access, Entry};
use crate::base::quote::locate;
use crate::base::text::clip;

/// Limit: Lines by which a citation may be off. Further off, the reviewer is told where the quote is.
const SLACK: usize = 5;

pub fn citation(access: &Access, path: &str, line: usize, quote: &str) -> Result<usize, String> {
    let Entry::File(path) = access.entry(path)? else {
        return Err(format!("{:?} is a folder; cite a file in it", clip(path, 200)));
    };
    if !quote.contains(char::is_alphanumeric) {
        return Err(format!("the quote from {path} has no words; copy some from the line that you cite"));
    }
    let text = access.text(&path)?;
    let mut matches = locate(&text, quote);
    if matches.is_empty() {
        matches = locate(&text, &without_line_numbers(quote));
    }
    let breaks: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line_of = |offset: usize| breaks.partition_point(|&at| at < offset) + 1;
    let places = matches.iter().map(|span| {
        let (first, last) = (line_of(span.start), line_of(span.end));
        (line.abs_diff(line.clamp(first, last)), first)
    });
    match places.min() {
        Some((distance, first)) if distance <= SLACK => Ok(first),
        Some((_, first)) => {
            Err(format!("the quote is at line {first} of {path}, not at line {line}; cite line {first}"))
        }
        None => Err(absent(&path, &text, line)),
    }
}

/// The quote without the numbers that `read_file` puts before each line.
fn without_line_numbers(quote: &str) -> String {
    let lines = quote.lines().map(|line| match line.split_once('|') {
        Some((number, rest)) if number.trim().parse::<usize>().is_ok() => rest,
        _ => line,
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn absent(path: &str, text: &str, line: usize) -> String {
    let there = match line.checked_sub(1).and_then(|index| text.lines().nth(index)) {
        Some(words) => format!("line {line} reads {:?}", clip(words.trim(), 400)),
        None => format!("it has {} lines, and no line {line}", text.lines().count()),
    };
    format!("the quote is nowhere in {path}; {there}. Copy the words exactly, or drop the citation")
}
