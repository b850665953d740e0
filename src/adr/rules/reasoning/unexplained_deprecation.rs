use crate::adr::rules::context::Context;
use crate::adr::rules::prose::{Cue, Prose};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{Meaning, Seat, Status};
use crate::base::text::is_unspaced;
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "unexplained-deprecation",
    seat: Seat::Architect,
    priority: Priority::P1,
    history: History::Silent,
    summary: "A deprecated record says why.",
    details: "The reason may follow the status, or stand in any passage that speaks of the deprecation. \
        Naming a successor is a reason too.",
    fix: "Say beside the status why the decision no longer holds.",
    bad: "# 9. Retry quotes\n\nStatus: deprecated\n",
    good: "# 9. Retry quotes\n\nStatus: deprecated, since the carrier now retries for us\n",
    check,
};

static SPEAKS_OF_IT: Cue = Cue::new(r"\b(deprecat\w+|obsolete|retired|withdrawn|no longer|reason)\b");
/// Beside the status and any date.
const LEAST_WORDS: usize = 4;

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    let doc = adr.doc;
    let Some(status) = doc.status.as_ref().filter(|it| it.value == Status::Deprecated) else {
        return Vec::new();
    };
    let says_something = |text: &str| {
        let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        words.count() + text.matches(is_unspaced).count() > LEAST_WORDS
    };
    let statuses = doc.status_statements.iter().map(|it| &it.span);
    let beside = statuses.clone().map(|span| adr.line_around(span.start));
    let named = adr.passages_on(&[Meaning::Status], &SPEAKS_OF_IT).map(|passage| passage.body.clone());
    let elsewhere = SPEAKS_OF_IT.find_all(&adr.prose).filter(|it| statuses.clone().all(|own| own != it));
    let mut passages = beside.chain(named).chain(elsewhere.map(|span| adr.sentence_around(&span)));
    if !doc.superseded_by.is_empty() || passages.any(|span| says_something(adr.text(&span))) {
        return Vec::new();
    }
    vec![Hit::at(&status.span, "the record is deprecated without a reason").advice_if(!adr.is_english())]
}
