use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use crate::adr::rules::context::{Adrs, Context};
use crate::adr::rules::prose::{Cue, Prose, names_an_owner};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{Document, Field, Meaning, Reference, Seat, Status};
use crate::base::file_name;
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "relies-on-retired",
    seat: Seat::Architect,
    priority: Priority::P1,
    history: History::Silent,
    summary: "A record does not rest on one that is superseded, deprecated or rejected.",
    details: "Citing a retired record is fine once the text shows that the author knows: it says so, \
        speaks of it in the past, names its successor alongside, or supersedes it. A citation in a list of \
        references or in an option that lost is P2, and so is one of a record that says it still holds in part.",
    fix: "Check the decision against what is in force now. If the old record is cited as history, say \
        so.",
    bad: "# 9. Retry quotes\n\nRetries go through the queue of [ADR 7](0007-redis-queue.md).\n",
    good: "# 9. Retry quotes\n\n\
        Retries go through the queue of [ADR 8](0008-database-queue.md), which replaced ADR 7.\n",
    check,
};

static KNOWN_RETIRED: Cue = Cue::new(
    r"\b(super[sc]e[ds]\w*|deprecat\w+|obsolete\w*|retired|withdrawn|overturned|revoked|abandoned|\
    former(ly)?|used to|original(ly)?|previously|historical\w*|at the time|unlike|mov(ed|ing) (away|off)|\
    turned down|(was|were|been|since|later|now) (\w+ )?(replaced|rejected|reversed|dropped|declined|\
    removed|switched off))\b|\((rejected|replaced)|ersetzt|abgelöst|remplac|reemplaz|sustitu|substitu|\
    sostitu|vervangen|замен|取代|替代|廃止|置き換|대체",
);
static DISOWNS: Cue = Cue::new(
    r"\b((replac|revers|revis|archiv|retir)(e|es|ing)|(reject|amend)(s|ing)?|(we|which|that) (replac|\
    reject|revers)ed|old|earlier|previous|instead of|rather than|contrary to|no longer|\
    not)( \w+){0,4}[\s(\[*]+$",
);
static IN_THE_PAST: Cue = Cue::new(
    r"\b(no longer|is (replaced|rejected))\b|^[\]\s)*,]*(once |first |had )|^[\]\s)*,]*((which|\
    that) )?(we )?(proposed|rejected|tried|suggested)\b",
);

static RELATED: Cue =
    Cue::new(r"^[^a-z]*(see also\b|(relate[ds]|references?|amended by|refined by)[^:|]{0,20}[:|])");

fn check(adr: &Prose, around: &Context) -> Vec<Hit> {
    let (doc, adrs) = (adr.doc, &around.adrs);
    if is_retired(doc) {
        return Vec::new();
    }
    let cited = cited_adrs(adr, adrs);
    let is_cited_near = |other: &Document, span: &Range<usize>| {
        let paragraph = adr.paragraph_around(span.start);
        let from = cited.partition_point(|(_, span)| span.start < paragraph.start);
        cited
            .iter()
            .skip(from)
            .take_while(|(_, span)| span.start < paragraph.end)
            .any(|(doc, _)| doc.path == other.path)
    };
    let replaced = doc.supersedes.iter().filter_map(|old| adrs.resolve(doc, old));
    let mut known: HashSet<_> = replaced.chain([doc]).map(|doc| &doc.path).collect();
    let mut hits: BTreeMap<&String, Hit> = BTreeMap::new();
    for (old, span) in &cited {
        let successor = adrs.successors(old).next();
        if (!is_retired(old) && successor.is_none()) || known.contains(&old.path) {
            continue;
        }
        let sentence = adr.sentence_around(span);
        let (before, after) = (adr.said(&(sentence.start..span.start)), adr.said(&(span.end..sentence.end)));
        if adr.link_at(span).is_none() && !adr.is_code(span.start) && names_an_owner(before, after) {
            continue;
        }
        if adrs.successors(old).any(|new| new.path == doc.path || is_cited_near(new, span))
            || KNOWN_RETIRED.is_in(adr.said(&sentence))
            || DISOWNS.is_in(before)
            || IN_THE_PAST.is_in(after)
        {
            known.insert(&old.path);
            continue;
        }
        let is_aside = matches!(adr.meaning_at(span.start), Some(Meaning::References | Meaning::Options))
            || RELATED.is_in(before);
        // Where only the newer ADR says so, it may have replaced no more than a part.
        let hit = Hit::at(span, describe(adr, old, successor))
            .advice_if(is_aside || !is_retired(old))
            .idle_later_if(adr.meaning_at(span.start) != Some(Meaning::Decision));
        let weakness = |hit: &Hit| (hit.is_advice, hit.is_idle_later);
        if hits.get(&old.path).is_none_or(|first| weakness(&hit) < weakness(first)) {
            hits.insert(&old.path, hit);
        }
    }
    let holds_in_part = |path: &str| adrs.at(path).is_some_and(|old| Prose::new(old).holds_in_part());
    let unknown = hits.into_iter().filter(|(path, _)| !known.contains(path));
    unknown.map(|(path, hit)| hit.advice_if(holds_in_part(path))).collect()
}

fn is_retired(doc: &Document) -> bool {
    matches!(doc.status(), Some(Status::Superseded | Status::Deprecated | Status::Rejected))
}

/// By link or by number, in the order of the text.
fn cited_adrs<'a>(adr: &Prose, adrs: &Adrs<'a>) -> Vec<(&'a Document, Range<usize>)> {
    let doc = adr.doc;
    let linked = doc
        .links
        .iter()
        .map(|link| (Reference { number: None, target: Some(link.target.clone()) }, &link.span));
    let unlinked = doc.mentions.iter().filter(|mention| adr.link_at(&mention.span).is_none());
    let numbered =
        unlinked.map(|mention| (Reference { number: Some(mention.value), target: None }, &mention.span));
    let files = doc.code_spans.iter().filter(|code| code.value.ends_with(".md"));
    let named = files.map(|code| {
        (Reference { number: None, target: Some(file_name(&code.value).to_owned()) }, &code.span)
    });
    let resolve = |(value, span): (Reference, &Range<usize>)| {
        Some((adrs.resolve(doc, &Field { value, span: span.clone() })?, span.clone()))
    };
    let mut cited: Vec<_> = linked.chain(numbered).chain(named).filter_map(resolve).collect();
    cited.sort_by_key(|(_, span)| span.start);
    cited
}

fn describe(adr: &Prose, old: &Document, successor: Option<&Document>) -> String {
    let fate = match (old.status(), successor) {
        (Some(Status::Rejected), _) => "was rejected".to_owned(),
        (_, Some(new)) => format!("is superseded by {}", adr.name_for(new)),
        (Some(Status::Deprecated), None) => "is deprecated".to_owned(),
        (_, None) => "is superseded".to_owned(),
    };
    format!("{} is cited as if in force, but it {fate}", adr.name_for(old))
}
