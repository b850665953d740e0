use std::ops::Range;

use crate::adr::rules::context::Context;
use crate::adr::rules::prose::{Cue, Prose};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{Meaning, Seat};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "placeholder",
    seat: Seat::Critic,
    priority: Priority::P1,
    history: History::Silent,
    summary: "Nothing is left over from the template.",
    details: "Finds the prompts of the common templates, such as `{title of option 1}`, and a `TODO` or \
        `TBD` that stands in for a whole passage. A `TBD` in a table or after a label is P2. The first of \
        each section is reported. Code is not searched.",
    fix: "Replace it with what it asks for, or remove it.",
    bad: "# 9. Retry quotes\n\nChosen option: \"{title of option 1}\", because it is simple.\n",
    good: "# 9. Retry quotes\n\nChosen option: \"Bounded retries\", because it is simple.\n",
    check,
};

/// Patterns for the prompts in the templates of MADR, adr-tools, log4brains and their translations.
static PROMPT: Cue = Cue::new(
    r"[\[{]((short )?title( of|, representative)|(title of )?(other )?option \d[\]}]|\
    (decision )?driver \d|argument [a-d][\]}]|justification\b|describe (the|how)\b|list everyone|\
    (positive|negative) consequence,|e\.g\., (improvement|compromising)|yyyy-mm-dd|proposed \||example \||\
    description \||link type[\]}]|(insert|fill in|your) [\w ]{1,30}[\]}])([^\]}\n]{0,200}[\]}])?|\
    the issue motivating this decision|the change that we.re (proposing|actually)|\
    what becomes easier or more difficult to do|what is the (issue that we.re seeing|change that we.re)|\
    lorem ipsum|在这里(补充|记录)[^\n]{0,12}\.\.\.",
);
static TAGGED: Cue = Cue::new(r"^\[option \d\][:* –—-]+[\w`]");
static UNWRITTEN: Cue =
    Cue::new(r"\b(tbd|tbc|todo|fixme|to be (determined|decided|written|done|completed))\b|\?\?\?");

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    let left = |span: &Range<usize>| {
        Hit::at(span, format!("\"{}\" is a placeholder that was never filled in", adr.show(adr.text(span))))
    };
    // A link's label, the tag of an option that goes on to name it, or a pattern inside a longer name.
    let is_meant = |span: &Range<usize>| {
        adr.text(&(span.end..adr.doc.text.len())).starts_with(['(', '['])
            || TAGGED.is_in(adr.said(&(span.start..adr.line_around(span.start).end)))
            || adr.said(&(0..span.start)).ends_with(|c: char| c.is_ascii_alphanumeric() || "-/=".contains(c))
    };
    let mut hits: Vec<_> =
        PROMPT.find_all(&adr.prose).filter(|span| !is_meant(span)).map(|s| left(&s)).collect();
    for span in UNWRITTEN.find_all(&adr.prose) {
        let line = adr.line_around(span.start);
        let (before, after) = (adr.said(&(line.start..span.start)), adr.said(&(span.end..line.end)));
        let opens_line = !before.contains(|c: char| c.is_alphabetic() || c == '`' || c == '|');
        let opens_value = before.trim_end_matches([' ', '*', '_', '[', '"']).ends_with([':', '|']);
        let stands_alone =
            after.trim_start_matches([' ', '*', '_', ']', '"', '.']).chars().next().is_none_or(|c| c == '|');
        if (opens_line || opens_value) && (stands_alone || after.starts_with(':')) {
            let is_aside = matches!(
                adr.meaning_at(span.start),
                None | Some(Meaning::References | Meaning::Implementation)
            );
            // "TBD: which format?" is an open question, which a proposal may keep while it waits.
            hits.push(left(&span).advice_if(!opens_line || is_aside).idle_later_if(!stands_alone));
        }
    }
    // One for each section is enough to send the author there.
    hits.sort_by_key(|hit| hit.span.start);
    hits.dedup_by_key(|hit| {
        (adr.sections_around(hit.span.start).next().map(|s| s.body.start), hit.is_advice)
    });
    hits
}
