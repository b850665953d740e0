use std::ops::Range;

use crate::adr::Seat;
use crate::adr::rules::context::Context;
use crate::adr::rules::prose::{Choice, Cue, Listing, Passage, Prose, Words};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "too-few-options",
    seat: Seat::IndependentThinker,
    priority: Priority::P1,
    history: History::Silent,
    summary: "A decision compares at least two options.",
    details: "Options may be subsections, list items, table rows or prose. Under a heading such as \
        \"Alternatives\", one is enough, since the chosen option is the other. Leaving things as they are \
        counts as an option.",
    fix: "Under \"Considered Options\", name at least one real alternative and say why it lost.",
    bad: "# 9. Retry quotes\n\n## Considered Options\n\n* Bounded retries\n",
    good: "# 9. Retry quotes\n\n## Considered Options\n\n* Bounded retries\n* Keep one attempt\n",
    check,
};

static NONE: Cue = Cue::new(
    r"^[^a-z]*(none|n/a|tbd|todo|nothing( else)?|not applicable)([.,;:*_]|\s*$| (was|were|considered))|\
    \bno (\w+ ){0,2}(others?|alternatives?|options?|approach(es)?|candidates?)\b|\b(only (considered|\
    looked|evaluated)|(considered|looked|evaluated) only)\b|\bonly (\w+ ){0,2}(option|approach|candidate|\
    choice)\b|\b(not|n't) (\w+ )?(consider|evaluat|look|explor|compar)",
);
static COMPARES: Cue = Cue::new(
    r"\b(or|and|also|vs|versus|but|however|instead|alternative(ly)?|another|other|second|two|three|four|\
    both|could|would|rejected|ruled out|against)\b|[,;]",
);
static LOST: Cue =
    Cue::new(r"\b(reject\w*|discard\w*|dismiss\w*|ruled out|not chosen|but|however|too|would)\b");
static WEIGHED: Cue = Cue::new(
    r"\b(we (also |have |had )?(considered|evaluated|rejected|ruled out|weighed)|we also (looked at|\
    compared|explored|tried)|(was|were) (also )?(considered (and|but)|rejected (because|as|since|for)|\
    ruled out)|and neglected|(an|another|one|the) (\w+ )?(alternative|other option) (is|was|would|to)|\
    alternatively)\b",
);
static NUMBERED: Cue =
    Cue::new(r"^(option|alternative|approach|variant|solution|proposal) #?([2-9b-e]|two|ii)\b|^why not \w");

/// A denial within so many bytes of its start speaks for a whole passage.
const OPENING: usize = 20;

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    let choice = adr.choice();
    let is_numbered = |passage: &Passage| NUMBERED.is_in(adr.said(&passage.name));
    if choice.listings.iter().any(|listing| compares(adr, choice, listing))
        || adr.passages().iter().any(is_numbered)
    {
        return Vec::new();
    }
    let is_affirmed = |span: Range<usize>| {
        let sentence = adr.sentence_around(&span);
        !NONE.is_in(adr.said(&sentence)) && !adr.said(&sentence).contains(" only ")
    };
    let in_prose = WEIGHED.find_all(&adr.prose).any(is_affirmed);
    let hit = match choice.listings.first() {
        Some(listing) => match listing.names.iter().find(|name| is_real(adr, name)) {
            Some(only) => Hit::at(only, "only one option is considered, so nothing is compared"),
            None => Hit::at(&listing.passage.name, "no alternative to the decision is named"),
        },
        None if in_prose => Hit::omission("the options are weighed in passing, and listed nowhere"),
        None => {
            let is_unknown = |passage: &Passage| passage.is_section && passage.meaning.is_none();
            Hit::omission("the record considers no alternative to its decision")
                .advice_if(!adr.is_english() && adr.passages().iter().any(is_unknown))
        }
    };
    vec![hit.advice_if(in_prose)]
}

fn is_real(adr: &Prose, name: &Range<usize>) -> bool {
    let said = adr.said(name).trim();
    let is_prompt = said.starts_with('{') || said.starts_with("[option");
    !is_prompt && (NONE.find(said).is_none_or(|denial| denial.start > 0) || said.contains(" than "))
}

/// Whether the listing shows a second option.
fn compares(adr: &Prose, choice: &Choice, listing: &Listing) -> bool {
    let body = adr.said(&listing.passage.body);
    let mut names = listing.names.iter().filter(|name| is_real(adr, name));
    let Some(first) = names.next() else {
        let is_prose = listing.names.is_empty() && adr.has_content(&listing.passage.body);
        let is_denied = NONE.find(body).is_some_and(|denial| denial.start < OPENING || !LOST.is_in(body));
        return is_prose && !is_denied && (listing.is_of_others || COMPARES.is_in(body) || !adr.is_english());
    };
    if names.any(|name| !adr.text(name).trim().eq_ignore_ascii_case(adr.text(first).trim())) {
        return true;
    }
    if !listing.is_of_others {
        return false;
    }
    let name = Words::of(adr.text(first).split([':', '(', ',']).next().unwrap_or_default());
    match &choice.chosen {
        Some(chosen) => {
            let chosen = Words::of(adr.text(chosen));
            !name.are_all_in(&chosen) && !chosen.are_all_in(&name)
        }
        None => {
            let title = adr.doc.title.as_ref().map_or("", |title| &title.value);
            LOST.is_in(body) || !name.are_all_in(&Words::of(title))
        }
    }
}
