use std::ops::Range;

use crate::adr::rules::context::Context;
use crate::adr::rules::prose::{Cue, Passage, Prose, Words, lines, word_count};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{Meaning, Seat, Section};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "no-downside",
    seat: Seat::Critic,
    priority: Priority::P1,
    history: History::Silent,
    summary: "The consequences include a cost or a risk.",
    details: "P1 when every consequence is marked as good or neutral, or the negative ones are given as \
        \"none\", and no argument against the chosen option is stated elsewhere. P2 when the consequences \
        are prose in which no cost is recognised.",
    fix: "Say what gets slower, dearer, harder or riskier, and for whom.",
    bad: "# 9. Retry quotes\n\n## Consequences\n\n* Good, because brief faults stay hidden.\n",
    good: "# 9. Retry quotes\n\n## Consequences\n\n* Good, because brief faults stay hidden.\n\
        * Bad, because an outage takes longer to show.\n",
    check,
};

static DOWNSIDES: Cue = Cue::new(
    r"\b(negatives?|bad|cons?|drawbacks?|downsides?|disadvantages?|risks?|trade-? ?offs?|limitations?|\
    costs?|caveats?|harder)\b",
);
/// A label in the middle of a paragraph.
static RUN_IN: Cue = Cue::new(
    r"[.;)`] [*_]*(negatives?|bad|cons?|drawbacks?|downsides?|disadvantages?|risks?|trade-? ?offs?|costs?)\
    ( ?/ ?[\w-]+)?([*_]*[:,]|\.\*)[*_]*",
);
static UPSIDES: Cue = Cue::new(r"^(positives?|good|pros?|benefits?|advantages?|upsides?|neutral)\b");
static NONE: Cue = Cue::new(
    r"^[^a-z]*(none|n/a|nothing|(there are )?no (\w+ )?(downsides?|drawbacks?|negative \w+))\
    ( (identified|known|expected|foreseen|found|so far|that we \w+ \w+))?[^a-z]*$",
);
static COST: Cue = Cue::new(
    r"\b(bad|but|however|though|although|cannot|can't|must|needs?|requir\w+|ha(s|ve) to|costs?|risk\w*|\
    slow\w*|hard\w*|longer|more|less|extra|additional|overhead|complex\w*|los[est]\w*|break\w*|limit\w*|\
    trade-? ?offs?|burden|downsides?|drawbacks?|negative|depend\w+|maintain\w*|fail\w*|block\w*|expens\w+|\
    may|might|not|no|only|accept\w*)\b|[👎❌➖⚠]",
);

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    let doc = adr.doc;
    // The "Pros" of an option are no consequences.
    let is_outcome = |section: &&Section| {
        section.meaning == Some(Meaning::Upsides)
            && adr.meaning_at(section.heading.span.start) == Some(Meaning::Decision)
    };
    let Some(section) = doc.section(Meaning::Consequences).or_else(|| doc.sections.iter().find(is_outcome))
    else {
        return Vec::new();
    };
    if !adr.has_content(&section.body) || states_a_downside(adr) {
        return Vec::new();
    }
    let mut run_in = RUN_IN.find_within(&adr.prose, section.body.clone());
    if run_in.any(|label| !NONE.is_in(adr.said(&(label.end..adr.sentence_around(&label).end)))) {
        return Vec::new();
    }
    let unmarked =
        if section.meaning == Some(Meaning::Upsides) { String::new() } else { unmarked(adr, section) };
    if word_count(&unmarked, 4) < 4 && (unmarked.len() + 8 < adr.said(&section.body).trim().len()) {
        return vec![Hit::at(&section.heading.span, "the consequences are all good: no downside is stated")];
    }
    if !adr.is_english() || COST.is_in(&unmarked) {
        return Vec::new();
    }
    vec![Hit::at(&section.heading.span, "the consequences seem to name no cost or risk").advice()]
}

/// The cons of an option that lost do not count.
fn states_a_downside(adr: &Prose) -> bool {
    let choice = adr.choice();
    let is_about_options =
        |offset| choice.listings.iter().any(|listing| listing.passage.body.contains(&offset));
    let is_stated = |passage: &Passage| {
        passage.meaning != Some(Meaning::ProsAndCons)
            && !is_about_options(passage.name.start)
            && adr.has_content(&passage.body)
            && !NONE.is_in(adr.said(&passage.body))
    };
    if adr.passages_on(&[Meaning::Downsides], &DOWNSIDES).any(is_stated) {
        return true;
    }
    let Some(chosen) = choice.chosen.as_ref().map(|name| Words::of(adr.text(name))) else { return false };
    let is_chosen = |name: &Range<usize>| {
        let name = Words::of(adr.text(name));
        name.are_all_in(&chosen) || chosen.are_all_in(&name)
    };
    let mut options = adr.passages().iter().filter(|passage| is_about_options(passage.name.start));
    options.any(|option| is_chosen(&option.name) && DOWNSIDES.is_in(adr.said(&option.body)))
}

/// What the section says outside the parts that are marked as good, neutral or none.
fn unmarked(adr: &Prose, section: &Section) -> String {
    let is_marked = |passage: &&Passage| match passage.meaning {
        Some(Meaning::Upsides | Meaning::Confirmation | Meaning::Reversibility) => true,
        _ => UPSIDES.is_in(adr.said(&passage.name)) || NONE.is_in(adr.said(&passage.body)),
    };
    let inside = adr.passages().iter().filter(|passage| section.body.contains(&passage.name.start));
    let mut marked = inside.filter(is_marked).peekable();
    let (mut text, mut in_good_item) = (String::new(), false);
    for line in lines(&adr.prose, &section.body) {
        while marked.next_if(|passage| passage.body.end <= line.span.start).is_some() {}
        if line.is_item || line.indent == 0 {
            in_good_item = UPSIDES.is_in(line.content.trim_start_matches(['*', '_']));
        }
        if !in_good_item && marked.peek().is_none_or(|passage| line.span.end <= passage.name.start) {
            text.extend([line.content.trim(), if line.content.trim().is_empty() { "" } else { " " }]);
        }
    }
    text
}
