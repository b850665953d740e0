use std::collections::{BTreeMap, HashSet};

use crate::adr::rules::context::{Context, Serial};
use crate::adr::rules::prose::{Cue, Prose, names_an_owner};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{Seat, name};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "missing-record",
    seat: Seat::Architect,
    priority: Priority::P1,
    history: History::AdvisesInForce,
    summary: "A record that is cited by number exists.",
    details: "A number inside a link is left to the link. A sentence about another project's record, a \
        future or withdrawn one, or an example is no finding. Nor is a record that is a heading of another document, \
        or a number that an index gives as reserved or withdrawn.",
    fix: "Correct the number. If it is another project's record, link to it.",
    bad: "# 9. Retry quotes\n\nADR-3 sets the deadline.\n",
    good: "# 9. Retry quotes\n\nADR-8 sets the deadline.\n",
    check,
};

static NOT_OURS: Cue = Cue::new(
    r"\b(e\.g|example|such as|future|forthcoming|prospective|potential|upcoming|planned|follow-?up|(later|next|separate|\
    new) (adr|record|decision)|draft\w*|reserved|pending|will be|to be|not yet|split|renumber\w*|\
    legacy id|former\w*|original\w*|previous\w*|withdrawn|deleted|removed|abandoned|never|not exist|no such|missing|\
    unmerged|pr #?\d+|pull request|branch|upstream|their|repo|repository)\b",
);

fn check(adr: &Prose, around: &Context) -> Vec<Hit> {
    let doc = adr.doc;
    let stated = doc.supersedes.iter().chain(&doc.superseded_by).filter(|field| field.value.target.is_none());
    let series = Serial::prefix_in(name::stem(&doc.path));
    let stated =
        stated.filter(|it| name::label(adr.text(&it.span)).is_none_or(|it| Serial::prefix_in(it) == series));
    let stated = stated.filter_map(|field| Some((field.value.number?, &field.span)));
    let mut excused = HashSet::new();
    let mut absent = BTreeMap::new();
    for (number, span) in doc.mentions.iter().map(|mention| (mention.value, &mention.span)).chain(stated) {
        // `ADR-00XX` stands for a number.
        if around.adrs.has_number(number) || adr.said(&(span.end..adr.prose.len())).starts_with(['x', 'n']) {
            continue;
        }
        let sentence = adr.sentence_around(span);
        if adr.link_at(span).is_some()
            || NOT_OURS.is_in(adr.said(&sentence))
            || names_an_owner(adr.said(&(sentence.start..span.start)), adr.said(&(span.end..sentence.end)))
        {
            excused.insert(number);
        }
        absent.entry(number).or_insert(span);
    }
    absent.retain(|number, _| !excused.contains(number) && !around.is_kept_elsewhere(*number));
    // A number that the series has not reached is as likely another project's, which its author knew.
    let hit = |(number, span): (u64, _)| {
        Hit::at(span, format!("there is no ADR {number} in the repository"))
            .idle_later_if(number > around.adrs.highest())
    };
    absent.into_iter().map(hit).collect()
}
