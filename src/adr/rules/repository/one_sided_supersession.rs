use std::collections::HashSet;

use crate::adr::rules::context::Context;
use crate::adr::rules::prose::{Cue, Prose};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{Document, Field, Reference, Seat, Status};
use crate::base::file_name;
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "one-sided-supersession",
    seat: Seat::Architect,
    priority: Priority::P1,
    history: History::Advises,
    summary: "When one record replaces another, both say so.",
    details: "P1 when an accepted record supersedes one that still claims to be in force. A proposal may \
        do so until it is accepted. A successor that does not mention the old record, and a superseded \
        record that names no successor, are P2.",
    fix: "Set the older record's status to \"superseded by\" the newer one, and name the older one in \
        the newer.",
    bad: "# 9. Retry quotes\n\nStatus: accepted\n\nSupersedes: [ADR 8](0008-database-queue.md)\n",
    good: "# 9. Retry quotes\n\nStatus: proposed\n\nSupersedes: [ADR 8](0008-database-queue.md)\n",
    check,
};

fn check(adr: &Prose, around: &Context) -> Vec<Hit> {
    let (doc, adrs) = (adr.doc, &around.adrs);
    let is_this = |from: &Document, field: &Field<Reference>| {
        adrs.resolve(from, field).is_some_and(|found| found.path == doc.path)
    };
    let mut seen = HashSet::from([&doc.path]);
    let mut hits = Vec::new();
    for claim in doc.supersedes.iter().filter(|_| doc.status() == Some(Status::Accepted)) {
        let Some(old) = adrs.resolve(doc, claim).filter(|old| seen.insert(&old.path)) else {
            continue;
        };
        let is_retired =
            matches!(old.status(), Some(Status::Superseded | Status::Deprecated | Status::Rejected));
        if !is_retired && !old.superseded_by.iter().any(|by| is_this(old, by)) {
            let message = format!("this record supersedes {}, which does not say so", adr.name_for(old));
            let is_partial = adr.is_limited(&claim.span) || speaks_of_a_part(adr, old);
            hits.push(Hit::at(&claim.span, message).advice_if(mentions(old, doc) || is_partial));
        }
    }
    for claim in &doc.superseded_by {
        let Some(new) = adrs.resolve(doc, claim).filter(|new| seen.insert(&new.path)) else {
            continue;
        };
        if !new.supersedes.iter().any(|old| is_this(new, old)) && !mentions(new, doc) {
            let message =
                format!("{} is named as the successor, but never mentions this record", adr.name_for(new));
            hits.push(Hit::at(&claim.span, message).advice());
        }
    }
    if let Some(status) = doc.status.as_ref().filter(|status| status.value == Status::Superseded)
        && doc.superseded_by.is_empty()
    {
        hits.push(Hit::at(&status.span, "the record is superseded, but does not say by which").advice());
    }
    hits
}

/// Front matter has room for the number alone, and the text may say how much is meant.
fn speaks_of_a_part(adr: &Prose, old: &Document) -> bool {
    static PART: Cue = Cue::new(r"\b(parts?|portions?|sections?) of[\s\[*]+$");
    let mut cited = adr.doc.mentions.iter().filter(|it| Some(it.value) == old.number);
    cited.any(|it| PART.is_in(adr.said(&(adr.line_around(it.span.start).start..it.span.start))))
}

fn mentions(doc: &Document, other: &Document) -> bool {
    doc.mentions.iter().any(|mention| Some(mention.value) == other.number)
        || doc.links.iter().any(|link| link.target.contains(file_name(&other.path)))
}
