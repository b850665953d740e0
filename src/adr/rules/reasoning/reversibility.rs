use std::ops::Range;

use crate::adr::rules::context::Context;
use crate::adr::rules::prose::{Cue, Passage, Prose, word_count};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{Meaning, Seat};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "reversibility",
    seat: Seat::Architect,
    priority: Priority::P1,
    history: History::Silent,
    summary: "A record assesses rollback, vendor lock-in, exit strategy, legacy impact and data \
        migration.",
    details: "The points may be labels, subsections, table rows or prose. A point is only named, and not \
        assessed, if nothing follows it, if it is `TBD`, or if it is an unticked box. A bare verdict such as \
        \"None\" or \"Low\" is P2, unless most points have no more than that. In an assessment written as \
        prose, one or two points that are not recognised are P2.",
    fix: "Under \"Reversibility Assessment\", give each point a sentence. Where one does not apply, say \
        why.",
    bad: "# 9. Retry quotes\n\n## Reversibility Assessment\n\n* Rollback: Set the attempt limit to one.\n\
        * Vendor lock-in: TBD\n",
    good: "# 9. Retry quotes\n\n## Reversibility Assessment\n\n* Rollback: Set the attempt limit to one.\n\
        * Vendor lock-in: None, as the loop is our own.\n\
        * Exit strategy: Delete the loop once a proxy retries.\n\
        * Legacy impact: Callers wait longer for an error.\n* Data migration: Nothing is stored.\n",
    check,
};

struct Point {
    name: &'static str,
    /// Its name, in a label or anywhere in the ADR.
    term: Cue,
    /// Other words for it, which count inside an assessment.
    paraphrase: Cue,
}

static POINTS: [Point; 5] = [
    Point {
        name: "rollback",
        term: Cue::new(
            r"\broll(s|ed|ing)?[ -]?back|\brevert|\breversion|\bundo|rückbau|retour arrière|откат|回滚|\
            ロールバック|롤백",
        ),
        paraphrase: Cue::new(
            r"\b(back|revers(e|ed|al|ing|ible)|restor\w+|(switch|turn)\w* (\w+ )?off|disabl\w+|\
            redeploy\w*|flag)\b",
        ),
    },
    Point {
        name: "vendor lock-in",
        term: Cue::new(r"\block(s|ed)?[ -]?(us )?in(to)?\b|herstellerbindung|锁定|ロックイン"),
        paraphrase: Cue::new(
            r"\b(vendors?|suppliers?|providers?|proprietary|open[ -]source|portab\w+|tie[sd]|licen[cs]\w+|\
            standard|third[ -]party)\b",
        ),
    },
    Point {
        name: "exit strategy",
        term: Cue::new(r"\bexit (strateg|plan|path|route|cost)|^exit$|\bway out\b|ausstieg|退出|出口"),
        paraphrase: Cue::new(
            r"\b(exit\w*|leav(e|ing)|away|replac\w+|swap\w*|another|elsewhere|switch\w* to|abandon\w*|\
            retir\w+)\b",
        ),
    },
    Point {
        name: "legacy impact",
        term: Cue::new(
            r"\blegacy (impact|system|client|effect)|^legacy$|\bbackwards?[ -]compatib|\b(impact|\
            effect) on (existing|current|legacy|old)|altsystem|遗留",
        ),
        paraphrase: Cue::new(
            r"\b(legacy|existing|older|old|callers?|clients?|consumers?|compatib\w+|un(changed|affected)|\
            keeps? working|the same)\b",
        ),
    },
    Point {
        name: "data migration",
        term: Cue::new(
            r"\bdata[ -](migration|reversib|loss|conversion)|\bmigrat\w+ (of )?(the |any )?data|^(data|\
            migration)$|datenmigration|数据迁移|データ移行",
        ),
        paraphrase: Cue::new(
            r"\b(data|migrat\w+|schema|rows?|records|stored|state|convert\w*|cop(y|ied)|backfill\w*|\
            columns?|tables?)\b",
        ),
    },
];

static ASSESSMENT: Cue =
    Cue::new(r"^[^a-z]*(\w+ ){0,2}reversib|\b(undoing|backing out|way back|chang\w+ our minds?)\b");
static UNWRITTEN: Cue = Cue::new(
    r"^[^a-z0-9`]*((tbd|tbc|todo|unknown|pending|later|not (yet )?(assessed|considered|evaluated|\
    known)( yet)?|(still )?to be \w+|to do|will be (assessed|added|decided|documented|considered|\
    determined))\b.{0,40}|[\[{<][^\]}>]*[\]}>])?[^a-z0-9`]*$",
);

/// Fewer words cannot assess five points.
const BRIEFEST: usize = 25;

/// Weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Treatment {
    Absent,
    Named,
    BareVerdict,
    Assessed,
}

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    let assessments: Vec<_> = adr.passages_on(&[Meaning::Reversibility], &ASSESSMENT).take(20).collect();
    let labelled = POINTS.each_ref().map(|point| as_labelled(adr, point, &assessments));
    let is_prose = labelled.iter().flatten().count() < 3;
    let is_written = assessments.iter().any(|part| word_count(adr.said(&part.body), BRIEFEST) == BRIEFEST);
    let mut clauses = if is_prose && is_written { free_clauses(adr, &assessments) } else { Vec::new() };
    let mut treatments = Vec::new();
    for (point, labelled) in POINTS.iter().zip(labelled) {
        treatments.push(match labelled.or_else(|| by_term(adr, point)) {
            Some(Treatment::Named) if assessments.is_empty() => Treatment::Absent,
            Some(treatment) => treatment,
            None => by_paraphrase(point, &mut clauses),
        });
    }
    let given = |treatment| -> Vec<_> {
        POINTS
            .iter()
            .zip(&treatments)
            .filter(|(_, given)| **given == treatment)
            .map(|(point, _)| point.name)
            .collect()
    };
    let (absent, named, bare) =
        (given(Treatment::Absent), given(Treatment::Named), given(Treatment::BareVerdict));
    let Some(span) =
        assessments.first().map(|first| first.name.clone()).or((absent.len() < 5).then_some(0..0))
    else {
        let is_unknown = |passage: &Passage| passage.is_section && passage.meaning.is_none();
        let is_unsure = !adr.is_english() && adr.passages().iter().any(is_unknown);
        return vec![Hit::omission("the record has no reversibility assessment").advice_if(is_unsure)];
    };

    let mut hits = Vec::new();
    if !absent.is_empty() {
        let is_unsure = is_written && (!adr.is_english() || (is_prose && absent.len() <= 2));
        hits.push(
            Hit::at(&span, format!("reversibility is not assessed for {}", absent.join(", ")))
                .advice_if(is_unsure),
        );
    }
    if !named.is_empty() {
        hits.push(Hit::at(&span, format!("named but not assessed: {}", named.join(", "))));
    }
    if !bare.is_empty() {
        hits.push(
            Hit::at(&span, format!("a verdict without a reason: {}", bare.join(", ")))
                .advice_if(bare.len() < 4),
        );
    }
    hits
}

/// The best treatment under a heading or label of the point's own.
fn as_labelled(adr: &Prose, point: &Point, assessments: &[&Passage]) -> Option<Treatment> {
    let treatment = |passage: &Passage| {
        let name = adr.said(&passage.name);
        let is_inside = assessments.iter().any(|assessment| assessment.body.contains(&passage.name.start));
        let is_another = || POINTS.iter().any(|other| other.term.is_in(name));
        let is_this = point.term.is_in(name) || (is_inside && point.paraphrase.is_in(name) && !is_another());
        if !is_this {
            return None;
        }
        let body = adr.said(&passage.body);
        let is_unticked =
            adr.said(&(adr.line_around(passage.name.start).start..passage.name.start)).contains("[ ]");
        let has_code = adr.text(&passage.body).contains('`');
        Some(match word_count(body, 2) {
            _ if is_unticked || (body.is_ascii() && !has_code && UNWRITTEN.is_in(body)) => Treatment::Named,
            0 if !has_code => Treatment::Named,
            1 if !has_code => Treatment::BareVerdict,
            _ => Treatment::Assessed,
        })
        // Outside an assessment, a heading such as "Data" with nothing under it is about something else.
        .filter(|treatment| is_inside || *treatment > Treatment::Named)
    };
    adr.passages().iter().filter_map(treatment).max()
}

/// The best treatment in a sentence that names the point.
fn by_term(adr: &Prose, point: &Point) -> Option<Treatment> {
    let treatment = |span: Range<usize>| {
        let sentence = adr.said(&adr.sentence_around(&span));
        let terms: Vec<_> =
            POINTS.iter().filter_map(|point| point.term.find(sentence)).map(|term| term.start).collect();
        let stretch = terms.iter().max().unwrap_or(&0) - terms.iter().min().unwrap_or(&0);
        // A list of the points assesses none of them.
        let is_list = word_count(sentence, 4) < 4 || (terms.len() > 2 && stretch < 22 * (terms.len() - 1));
        if is_list || sentence.starts_with("[ ]") { Treatment::Named } else { Treatment::Assessed }
    };
    adr.find_about_the_decision(&point.term).take(20).map(treatment).max()
}

/// The clauses of the assessments that name no point, those that could mean the fewest first.
fn free_clauses<'a>(adr: &'a Prose, assessments: &[&Passage]) -> Vec<&'a str> {
    static BREAK: Cue = Cue::new(r"[.;]\s|, and\b|\n\s*[-*|]");
    let clauses = assessments.iter().flat_map(|assessment| BREAK.regex().split(adr.said(&assessment.body)));
    let mut clauses: Vec<_> =
        clauses.filter(|clause| !POINTS.iter().any(|point| point.term.is_in(clause))).collect();
    clauses.sort_by_cached_key(|clause| POINTS.iter().filter(|point| point.paraphrase.is_in(clause)).count());
    clauses
}

/// A clause counts for one point only, since the words for them are common ones.
fn by_paraphrase(point: &Point, clauses: &mut Vec<&str>) -> Treatment {
    let Some(index) = clauses.iter().position(|clause| point.paraphrase.is_in(clause)) else {
        return Treatment::Absent;
    };
    clauses.remove(index);
    Treatment::Assessed
}
