//! Records that the collection lacks, for a known reason: they are a part of a longer document, in another project,
//! or their number is set aside.

use std::collections::HashSet;

use super::Context;
use crate::adr::discovery::usual_place;
use crate::adr::rules::prose::Cue;
use crate::adr::{Place, name};
use crate::base::folder_of;

static HEADING: Cue = Cue::new(r"(?m)^[#=]+[ *\[]+(?:[Aa][Dd][Rr][-_ #]{0,2}|[A-Z]{2,8}-)(\d{1,5})\b");
static ADDRESS: Cue = Cue::new(r"://[^ \n]*[/-](?:adrs?|ADRs?)[-_/](\d{1,5})\b");
static SET_ASIDE: Cue = Cue::new(
    r"(?m)(?:\b[Aa][Dd][Rr][-_ #]{0,2}|^\|[ *]*)(\d{1,5})\b[^\n]*?\b(?:[Rr]eserved|[Uu]nassigned|[Ww]ithdrawn)\b",
);

/// Their numbers. Not in parallel, since the rules that wait for this hold the pool's threads.
pub fn numbers(around: &Context) -> HashSet<u64> {
    let mut numbers = HashSet::new();
    for path in around.tree.files().iter().filter(|path| name::format(path).is_some()) {
        let text = String::from_utf8_lossy(&around.tree.bytes(path)).into_owned();
        let is_apart = !around.quotes_adrs(path);
        for cue in [&ADDRESS, &SET_ASIDE].into_iter().chain(is_apart.then_some(&HEADING)) {
            numbers.extend(
                cue.regex().captures_iter(&text).filter_map(|it| it.get(1)?.as_str().parse::<u64>().ok()),
            );
        }
        let is_among_adrs =
            || usual_place(folder_of(path)) == Some(Place::Dedicated) && around.adrs.at(path).is_none();
        numbers.extend(name::number(path).filter(|_| is_among_adrs()));
    }
    numbers
}
