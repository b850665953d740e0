//! The options that an ADR lists, and the one that it chooses.

use std::ops::Range;

use memchr::memmem;

use super::passages::{Line, Passage, lines};
use super::{Cue, Prose};
use crate::adr::Meaning;

static OPTIONS_NAME: Cue = Cue::new(
    r"^[^a-z]*((\w+ ){0,2}(alternatives?|options|approaches|candidates)\
    ( (considered|evaluated|rejected|explored|analysis|comparison|we \w+|not \w+|and .*))?)[^a-z]*$|\
    ^[^a-z]*(\w+ )?(alternatives (for|to)|(alternatives?|options|approaches) ((that )?(we|were) )?(considered|\
    evaluated|rejected|explored|weighed))\b",
);
/// Names under which the chosen option is usually left out.
static OTHERS_NAME: Cue =
    Cue::new(r"alternat|other|rejected|discarded|not chosen|verworfen|альтернатив|替代|备选|代替|대안");
static ARGUMENT: Cue = Cue::new(
    r"^[^a-z]*(good|bad|neutral|pros?|cons?|advantages?|disadvantages?|benefits?|drawbacks?|description|\
    summary|comparison( \w+)?|trade-?offs?|rationale|verdict|decision|why \w+|rejected because|\
    notes?)[*_]*\s*([:,]|because|and cons|$)",
);
static CHOSEN: Cue = Cue::new(
    r#"(^|[\n.])[ \t*_>-]*(the )?(chosen|selected) (option|alternative|approach)[*_]*( is|:)[*_\s]*\
    (?:"(?<a>[^"]{1,200})"|“(?<b>[^”]{1,200})”|(?<c>[^\n]{1,200}?)(,|\*|\.\s| because|\n|$))"#,
);
static CRITERION: Cue = Cue::new(r"^[ *]*(criteri|aspect|factor|dimension|feature|driver|requirement|\|)");

/// A part of the ADR that lists options.
pub struct Listing {
    pub passage: Passage,
    /// The options' names. Empty if the passage is prose.
    pub names: Vec<Range<usize>>,
    /// It lists the options that were not taken, perhaps without the one that was.
    pub is_of_others: bool,
}

pub struct Choice {
    pub listings: Vec<Listing>,
    /// The name after "Chosen option".
    pub chosen: Option<Range<usize>>,
}

impl Choice {
    pub(super) fn of(adr: &Prose) -> Self {
        let mut listings: Vec<Listing> = Vec::new();
        for passage in adr.passages_on(&[Meaning::Options, Meaning::ProsAndCons], &OPTIONS_NAME) {
            // A subsection such as "Option 1" is one entry of its parent's listing.
            if listings.last().is_none_or(|last| last.passage.body.end <= passage.name.start) {
                let is_of_others = OTHERS_NAME.is_in(adr.said(&passage.name));
                listings.push(Listing {
                    passage: passage.clone(),
                    names: names_in(adr, &passage.body),
                    is_of_others,
                });
            }
        }
        Self { listings, chosen: chosen(&adr.prose) }
    }
}

fn chosen(prose: &str) -> Option<Range<usize>> {
    // The pattern opens with no word to look for, so a search from the top would be slow.
    let words =
        ["chosen", "selected"].into_iter().filter_map(|word| memmem::find(prose.as_bytes(), word.as_bytes()));
    let before = prose.get(..words.min()?)?.trim_end_matches(|c| " \t\n.*_>-the".contains(c));
    let found = CHOSEN.regex().captures_at(prose, before.len())?;
    ["a", "b", "c"].into_iter().find_map(|group| found.name(group)).map(|name| name.range())
}

/// Options are subsections, list items, table rows or paragraphs with a bold lead.
fn names_in(adr: &Prose, body: &Range<usize>) -> Vec<Range<usize>> {
    let is_name = |name: &Range<usize>| adr.has_content(name) && !ARGUMENT.is_in(adr.said(name));
    let sections = &adr.doc.sections;
    let first = sections.partition_point(|section| section.heading.span.start < body.start);
    let inside = || sections.iter().skip(first).take_while(|section| section.heading.span.start < body.end);
    let top = inside().map(|section| section.level).min();
    let headings =
        inside().filter(|section| Some(section.level) == top).map(|section| section.heading.span.clone());
    let headings: Vec<_> = headings.filter(is_name).collect();

    // The items under an option's heading are its arguments.
    let own = body.start..headings.first().map_or(body.end, |heading| adr.line_around(heading.start).start);
    let lines: Vec<_> = lines(&adr.prose, &own).collect();
    let outermost = lines.iter().filter(|line| line.is_item).map(|line| line.indent).min();
    let spans = |keep: &dyn Fn(&Line) -> bool| -> Vec<_> {
        lines.iter().filter(|line| keep(line)).map(Line::content_span).filter(is_name).collect()
    };
    let leads =
        spans(&|line| !line.is_item && line.span.start > body.start && line.content.starts_with("**"));
    let items = spans(&|line| line.is_item && Some(line.indent) == outermost);
    let items = if leads.is_empty() || items.first().is_some_and(|item| item.start < leads[0].start) {
        items
    } else {
        leads
    };
    [in_table(adr, &lines), items, headings].into_iter().max_by_key(Vec::len).unwrap_or_default()
}

/// The first cell of each row, or the columns where the rows are criteria.
fn in_table(adr: &Prose, lines: &[Line]) -> Vec<Range<usize>> {
    let cells = |line: &Line| -> Vec<Range<usize>> {
        let mut start = line.content_span().start;
        let spans = line.content.split('|').map(|cell| {
            let span = start..start + cell.len();
            start = span.end + 1;
            span
        });
        spans.skip(1).collect()
    };
    let mut rows = lines.iter().filter(|line| line.content.starts_with('|') && adr.has_content(&line.span));
    let Some(header) = rows.next() else { return Vec::new() };
    let names: Vec<_> =
        if CRITERION.is_in(header.content.trim_start_matches('|')) && !header.content.contains("pros") {
            cells(header).into_iter().skip(1).collect()
        } else {
            rows.filter_map(|row| cells(row).into_iter().next()).collect()
        };
    names.into_iter().filter(|name| adr.has_content(name)).collect()
}
