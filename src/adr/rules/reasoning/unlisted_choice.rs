use std::ops::Range;

use crate::adr::Seat;
use crate::adr::rules::context::Context;
use crate::adr::rules::prose::{Cue, Prose, Words};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "unlisted-choice",
    seat: Seat::Critic,
    priority: Priority::P1,
    history: History::Silent,
    summary: "The chosen option is one of those considered.",
    details: "Compares the name after \"Chosen option\" with everything said of the options, so a \
        reworded name or a combination passes. A name that shares a few words with them, but fewer than \
        half, is P2.",
    fix: "Add the chosen option to the list and weigh it like the others, or correct its name.",
    bad: "# 9. Retry quotes\n\n## Considered Options\n\n* Bounded retries\n* Keep one attempt\n\n\
        ## Decision Outcome\n\nChosen option: \"Cached prices\", because it is fast.\n",
    good: "# 9. Retry quotes\n\n## Considered Options\n\n* Bounded retries\n* Keep one attempt\n\n\
        ## Decision Outcome\n\nChosen option: \"Bounded retries\", because it is safe.\n",
    check,
};

static BY_NUMBER: Cue =
    Cue::new(r"^[\s*_\[]*((option|alternative) #?(?<label>\d+|[a-h])\b|#?(?<number>\d+|[a-h])[\s*_.\]]*$)");
static MIXTURE: Cue = Cue::new(
    r"\b(both|all|combin\w+|hybrid|mix\w*|none|neither|first|second|third|last|latter|former)\b|^[\[{]",
);

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    let choice = adr.choice();
    let full_listings = choice.listings.iter().filter(|listing| !listing.is_of_others);
    let (Some(chosen), Some(count @ 1..)) =
        (&choice.chosen, full_listings.map(|listing| listing.names.len()).max())
    else {
        return Vec::new();
    };
    let name = adr.show(adr.text(chosen));
    let hit = Hit::at(chosen, format!("the chosen option \"{name}\" is not among those considered"));
    // The sentence that chooses may itself lie among the options.
    let around = |body: &Range<usize>| {
        if body.contains(&chosen.start) {
            [body.start..chosen.start, chosen.end..body.end]
        } else {
            [body.clone(), 0..0]
        }
    };
    let parts = choice.listings.iter().flat_map(|listing| around(&listing.passage.body));
    let listed = parts.map(|part| adr.text(&part)).collect::<Vec<_>>().join("\n").to_lowercase();
    if listed.contains(&name.to_lowercase()) || MIXTURE.is_in(adr.said(chosen)) {
        return Vec::new();
    }
    if let Some(found) = BY_NUMBER.regex().captures(adr.said(chosen)) {
        let label = found.name("label").or(found.name("number")).map_or("", |label| label.as_str());
        let place = label.parse().ok().or_else(|| "abcdefgh".find(label).map(|index| index + 1));
        let is_listed =
            place.is_some_and(|place| place <= count) || listed.contains(&format!("option {label}"));
        return if is_listed { Vec::new() } else { vec![hit] };
    }
    let words = Words::of(adr.text(chosen));
    let shared = words.shared_with(&Words::of(&listed));
    if shared * 2 >= words.len() { Vec::new() } else { vec![hit.advice_if(shared > 0)] }
}
