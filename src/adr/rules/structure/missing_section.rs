use crate::adr::rules::context::Context;
use crate::adr::rules::prose::{Cue, Prose, word_count};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{Meaning, Seat, Section};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "missing-section",
    seat: Seat::Architect,
    priority: Priority::P1,
    history: History::Silent,
    summary: "A record has a context, a decision and its consequences.",
    details: "Sections count by meaning, so \"Background\", \"Why\" and \"Problem\" are all a context, \
        and a label such as `**Decision:**` serves as well as a heading. A missing title, and the decision \
        drivers and the pros and cons that MADR 4.0 makes optional, are P2. Options, confirmation and \
        reversibility have rules of their own.",
    fix: "Add the section.",
    bad: "# 9. Retry quotes\n\n## Decision\n\nWe retry twice.\n",
    good: "# 9. Retry quotes\n\n## Context\n\nOne quote in sixty fails.\n\n## Decision Drivers\n\n\
        * Answer within eight seconds.\n\n## Decision\n\nWe retry twice.\n\n## Consequences\n\n\
        An outage takes longer to show.\n",
    check,
};

static CONTEXT: Cue = Cue::new(r"\b(context|background|problems?|motivation|introduction|situation)\b|^why$");
static DECISION: Cue =
    Cue::new(r"\b(decisions?|proposal|solution|resolution|recommendation)$|^(how|chosen \w+)$");
static CONSEQUENCES: Cue = Cue::new(
    r"\b(consequences?|implications?|impacts?|trade-? ?offs?|risks?|drawbacks?|downsides?|cons|effects)\b",
);
static DRIVERS: Cue = Cue::new(r"\b(drivers?|goals?|requirements?|constraints?|forces|criteria|rationale)\b");
static WEIGHS: Cue =
    Cue::new(r"\b(pros?|cons?|good, because|bad, because|(dis)?advantages?|rejected|why not|but)\b");
static DECIDES: Cue = Cue::new(r"\b(chosen option|we (have )?(decided?|chose|choose|will|propose|adopt))\b");
static ACCEPTS: Cue =
    Cue::new(r"\b(accepting|as a (result|consequence)|bad, because|the (cost|downside|price) is)\b");

/// The words before the first heading that make an introduction.
const INTRODUCTION: usize = 30;

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    let doc = adr.doc;
    let has = |meanings: &[Meaning], name: &Cue| adr.passages_on(meanings, name).next().is_some();
    let headings = || adr.passages().iter().filter(|passage| passage.is_section);
    let opening = doc.front_matter.as_ref().map_or(0, |span| span.end)
        ..headings().next().map_or(doc.text.len(), |first| first.name.start);
    // In another language, a heading that is not understood may be the very one that seems missing.
    let is_unsure =
        || !adr.is_english() && (headings().next().is_none() || headings().any(|h| h.meaning.is_none()));
    let mut hits = Vec::new();
    let mut lacks = |message: &'static str, fix: &'static str, is_optional: bool| {
        hits.push(Hit::omission(message).fix(fix).advice_if(is_optional || is_unsure()));
    };

    if doc.title.is_none() {
        lacks("the record has no title", "Begin with a heading that names the decision.", true);
    }
    if !has(&[Meaning::Context], &CONTEXT) && word_count(adr.said(&opening), INTRODUCTION) < INTRODUCTION {
        lacks(
            "the record has no context",
            "Add a \"Context and Problem Statement\" section: what forces a decision now?",
            false,
        );
    }
    if !has(&[Meaning::Decision], &DECISION) {
        let fix = "Add a \"Decision Outcome\" section that names the chosen option and the reason.";
        lacks("the record has no decision section", fix, DECIDES.is_in(&adr.prose));
    }
    if !has(&[Meaning::Consequences, Meaning::Upsides, Meaning::Downsides], &CONSEQUENCES) {
        let fix = "Add a \"Consequences\" section: what gets better, and what gets worse?";
        lacks(
            "the record has no consequences section",
            fix,
            ACCEPTS.is_in(&adr.prose) || doc.section(Meaning::ProsAndCons).is_some(),
        );
    }
    if !has(&[Meaning::Drivers, Meaning::Rationale], &DRIVERS) {
        lacks(
            "the record has no decision drivers",
            "Add a \"Decision Drivers\" section: what must a good option achieve?",
            true,
        );
    }
    let is_weighed = |options: &Section| WEIGHS.is_in(adr.said(&options.body));
    if doc.section(Meaning::ProsAndCons).is_none()
        && doc.section(Meaning::Options).is_some_and(|s| !is_weighed(s))
    {
        lacks(
            "the record has no pros and cons of its options",
            "Say what speaks for and against each option.",
            true,
        );
    }
    hits
}
