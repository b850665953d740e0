//! A status that is shown as a picture, and named in its text or its address.

use super::status::{self, EVERYDAY_WORDS};
use super::text::Piece;
use super::words::{self, Key};
use crate::adr::document::{Field, Status};
use crate::adr::name::is_any;

const LONGEST_LINE: usize = 1000;
const PICTURES: [&str; 3] = ["![", "<img", "image:"];
/// What stands before the status where the word "status" does not: `badge/accepted-green`, `message=accepted`.
const OTHER_CUES: [&str; 4] = ["badge", "adr", "message", "alt"];

/// Whether a picture begins on the line of `at`, before it.
pub fn is_before(text: &str, at: usize) -> bool {
    let line = text.get(..at).and_then(|above| above.rsplit('\n').next()).unwrap_or_default();
    PICTURES.iter().any(|start| line.contains(start))
}

/// Each place in `region` where a picture names a status.
pub fn statuses(region: Piece) -> Vec<Field<Status>> {
    let mut found = Vec::new();
    if !PICTURES.iter().any(|start| region.text.contains(start)) {
        return found;
    }
    for line in region.lines().map(|line| line.take(LONGEST_LINE)) {
        let Some(start) = PICTURES.iter().filter_map(|start| line.text.find(start)).min() else { continue };
        let (mut rest, mut previous) = (line.skip(start), "");
        while !rest.is_empty() {
            let gap = rest.take_while(|c| !c.is_alphabetic());
            // The "A" of `%3A` is no word.
            rest = rest.skip(gap.text.len() + usize::from(gap.text.ends_with("%3")));
            let word = rest.take_while(char::is_alphabetic);
            let is_named = words::key(previous) == Some(Key::Status);
            let is_cued = is_any(previous, &OTHER_CUES) || gap.text.ends_with("![");
            if is_named || (is_cued && !is_any(word.text, &EVERYDAY_WORDS)) {
                found.extend(status::still_in_force(rest).or_else(|| status::leading(rest)));
            }
            previous = if word.is_empty() { previous } else { word.text };
            rest = rest.skip(word.text.len());
        }
    }
    found
}
