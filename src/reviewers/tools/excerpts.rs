//! The cited files, cut to fit the prompt of a model that cannot call tools.

use std::collections::BTreeMap;

use super::access::Access;
use super::citations::{self, Cited};
use super::{ANSWER_BYTES, Citing, read};
use crate::base::text::clip;

/// Limit: Cited files in the excerpts for a model without tools. The rest are only named.
const MOST_FILES: usize = 12;
const MOST_CENTRES: usize = 4;
const MOST_SYMBOLS: usize = 40;
const LIST_BYTES: usize = 1000;

pub fn render(access: &Access, doc: &Citing) -> String {
    let mut citations = citations::of(access, doc);
    // A cited line is a claim to check, and prose says less about the system than code does.
    citations.files.sort_by_key(|cited| (cited.lines.is_empty(), cited.path.ends_with(".md")));
    let (shown, left_out) = citations.files.split_at(citations.files.len().min(MOST_FILES));
    let left_out: Vec<_> = left_out.iter().map(|cited| cited.path.clone()).collect();
    let list = |heading: &str, paths: &[String]| match paths {
        [] => String::new(),
        _ => format!("{heading}: {}\n", clip(&access.masker.mask(&paths.join(", ")), LIST_BYTES)),
    };
    let notes = list("Cited, but not in the repository (the record may propose them)", &citations.missing)
        + &list("Cited, but left out for lack of room", &left_out);

    let symbols = doc.code.iter().map(|(_, code)| code.trim_end_matches("()"));
    let symbols: Vec<_> = symbols.filter(|symbol| symbol.len() > 3).take(MOST_SYMBOLS).collect();
    let mut files: Vec<_> =
        shown.iter().enumerate().map(|(order, cited)| (order, cited, access.text(&cited.path))).collect();
    // Short files go first, and leave what they do not need to the long ones.
    files.sort_by_key(|(.., text)| text.as_ref().map_or(0, String::len));
    let mut room = ANSWER_BYTES.saturating_sub(notes.len());
    let mut excerpts = BTreeMap::new();
    for (done, (order, cited, text)) in files.iter().enumerate() {
        let excerpt = match text {
            Ok(text) => excerpt(cited, text, &symbols, room / (files.len() - done)),
            Err(reason) => format!("{reason}.\n\n"),
        };
        room = room.saturating_sub(excerpt.len());
        excerpts.insert(order, excerpt);
    }
    excerpts.into_values().collect::<String>() + &notes
}

fn excerpt(cited: &Cited, text: &str, symbols: &[&str], room: usize) -> String {
    let lines: Vec<_> = text.lines().collect();
    let (mut centres, beyond): (Vec<usize>, Vec<usize>) =
        cited.lines.iter().partition(|&&line| line <= lines.len());
    let mut shown = format!("{}, {} lines", cited.path, lines.len());
    if let Some(line) = beyond.first() {
        shown.push_str(&format!(" (the cited line {line} does not exist)"));
    }
    shown.push('\n');
    if centres.is_empty() {
        let first_uses =
            symbols.iter().filter_map(|symbol| lines.iter().position(|line| line.contains(symbol)));
        centres = first_uses.map(|index| index + 1).take(MOST_CENTRES - 1).chain([1]).collect();
    }
    centres.truncate(MOST_CENTRES * 2);
    let mut next = 1;
    for (number, line) in grow(&lines, &centres, room.saturating_sub(shown.len())) {
        if number > next {
            shown.push_str("[cut]\n");
        }
        shown.push_str(&line);
        next = number + 1;
    }
    shown + if next <= lines.len() { "[cut]\n\n" } else { "\n" }
}

/// The numbered lines nearest to the centres that fit in `room`.
fn grow(lines: &[&str], centres: &[usize], mut room: usize) -> BTreeMap<usize, String> {
    let longest = room / (centres.len() + 1);
    let mut chosen = BTreeMap::new();
    for distance in 0..=lines.len() {
        for number in centres.iter().flat_map(|centre| [centre + distance, centre.saturating_sub(distance)]) {
            let line = number.checked_sub(1).and_then(|index| lines.get(index));
            let Some(line) = line.filter(|_| !chosen.contains_key(&number)) else { continue };
            let line = read::numbered(number, &clip(line, longest));
            let Some(left) = room.checked_sub(line.len()) else { return chosen };
            room = left;
            chosen.insert(number, line);
        }
    }
    chosen
}
