use std::collections::{BTreeMap, HashSet};

use crate::adr::Seat;
use crate::adr::rules::context::Context;
use crate::adr::rules::prose::{Cue, Prose};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "missing-record",
    seat: Seat::Architect,
    priority: Priority::P1,
    history: History::AdvisesInForce,
    summary: "A record that is cited by number exists.",
    details: "A number inside a link is left to the link. A sentence about another project's record, a \
        future or withdrawn one, or an example is no finding.",
    fix: "Correct the number. If it is another project's record, link to it.",
    bad: "# 9. Retry quotes\n\nADR-3 sets the deadline.\n",
    good: "# 9. Retry quotes\n\nADR-8 sets the deadline.\n",
    check,
};

static NOT_OURS: Cue = Cue::new(
    r"\b(e\.g|example|such as|future|forthcoming|upcoming|planned|follow-?up|(later|next|separate|\
    new) (adr|record|decision)|draft\w*|reserved|pending|will be|to be|not yet|split|renumber\w*|\
    former\w*|original\w*|previous\w*|withdrawn|deleted|removed|abandoned|never|not exist|no such|missing|\
    unmerged|pr #?\d+|pull request|branch|upstream|their|repo|repository)\b",
);
/// The word before "ADR" names another series: `OPS-ADR-4`, "the platform team's ADR 4".
static OWNER: Cue = Cue::new(r"([\w][-_/]|['’]s )$");

fn check(adr: &Prose, around: &Context) -> Vec<Hit> {
    let doc = adr.doc;
    let stated = doc.supersedes.iter().chain(&doc.superseded_by).filter(|field| field.value.target.is_none());
    let stated = stated.filter_map(|field| Some((field.value.number?, &field.span)));
    let mut excused = HashSet::new();
    let mut absent = BTreeMap::new();
    for (number, span) in doc.mentions.iter().map(|mention| (mention.value, &mention.span)).chain(stated) {
        if around.adrs.has_number(number) {
            continue;
        }
        let sentence = adr.sentence_around(span);
        if adr.link_at(span).is_some()
            || NOT_OURS.is_in(adr.said(&sentence))
            || OWNER.is_in(adr.said(&(sentence.start..span.start)))
        {
            excused.insert(number);
        }
        absent.entry(number).or_insert(span);
    }
    absent.retain(|number, _| !excused.contains(number));
    absent
        .into_iter()
        .map(|(number, span)| Hit::at(span, format!("there is no ADR {number} in the repository")))
        .collect()
}
