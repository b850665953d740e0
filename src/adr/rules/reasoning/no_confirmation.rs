use crate::adr::rules::context::Context;
use crate::adr::rules::prose::{Cue, Prose};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{Meaning, Seat};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "no-confirmation",
    seat: Seat::Analyst,
    priority: Priority::P1,
    history: History::Silent,
    summary: "A record says how anyone will know that the decision was carried out and works.",
    details: "A confirmation, validation, success-metrics or compliance section passes, and so does a \
        sentence that commits to a test, a measurement or a review. Tests that are only mentioned make it \
        P2.",
    fix: "Add a \"Confirmation\" section: the test, measurement or review, and the result that would \
        reopen the decision.",
    bad: "# 9. Retry quotes\n\n## Decision\n\nWe will retry each quote twice.\n",
    good: "# 9. Retry quotes\n\n## Decision\n\nWe will retry each quote twice.\n\n### Confirmation\n\n\
        A test fails two calls and expects a price.\n",
    check,
};

static NAME: Cue = Cue::new(
    r"\b(confirm\w*|validat\w+|verif\w+|success|acceptance|test(s|ing)?|compliance|enforce\w*|monitoring|\
    metrics|measur\w+|fitness|follow-? ?up|revisit\w*|re-?evaluat\w+|checkpoint|review (date|schedule|\
    triggers?|cadence|plan)|(exit|kill|abort|reversal|sunset) (criteri\w+|triggers?)|definition of done|\
    how we (will )?know)\b",
);
static COMMITMENT: Cue = Cue::new(
    r"\b((will|shall|must|should|to) (\w+ )?(confirm|verify|validate|test|measure|monitor|check|review|\
    revisit|reopen|audit|track|assert)|(be|is|are) (\w+ )?(confirmed|verified|validated|tested|measured|\
    monitored|checked|enforced|reviewed|revisited|audited) \w+|(tests?|checks?|ci|lint\w*|alerts?|\
    benchmarks?|gate) (\w+ ){0,2}(will|must|shall|fails?|asserts?|verif\w+|enforces?|ensures?|covers?|\
    pins?|proves?)|we (\w+ )?(reopen|revisit|measure|verify|monitor|test|will know))\b",
);
static TESTS: Cue =
    Cue::new(r"\b((unit|integration|e2e|end-to-end|regression) tests|test suite|acceptance criteria)\b");
static NOTHING: Cue = Cue::new(r"^[^a-z]*(none|n/a|tbd|todo|not (applicable|needed|required))[^a-z]*$");

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    let mut passages = adr.passages_on(&[Meaning::Confirmation], &NAME);
    if passages.any(|passage| adr.has_content(&passage.body) && !NOTHING.is_in(adr.said(&passage.body))) {
        return Vec::new();
    }
    if adr.find_about_the_decision(&COMMITMENT).next().is_some() {
        return Vec::new();
    }
    let mentions_tests = adr.find_about_the_decision(&TESTS).next().is_some();
    let span = adr.doc.section(Meaning::Confirmation).map_or(0..0, |section| section.heading.span.clone());
    vec![
        Hit::at(&span, "the record gives no way to confirm the decision")
            .advice_if(span.is_empty() && (mentions_tests || !adr.is_english())),
    ]
}
