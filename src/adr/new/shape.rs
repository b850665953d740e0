//! The text of a new ADR: its neighbours' head and headings, with the sections that a review will ask for.

use std::collections::HashSet;
use std::ops::Range;

use jiff::civil::Date;

use crate::adr::rules::Cue;
use crate::adr::{Document, Field, Format, Meaning, Section, Status, label, name, status_edits};
use crate::base::diff::{line_starts, tokens};
use crate::base::{escape, file_name, folder_of};

/// How many of the latest ADRs show the shape.
const SAMPLE: usize = 10;
const UNWRITTEN: &str = "TODO";
/// In the usual order, each with its heading and what belongs there.
const SECTIONS: [(Meaning, &str, &str); 7] = [
    (Meaning::Context, "Context", "what forces a decision now?"),
    (Meaning::Drivers, "Decision Drivers", "what must a good option achieve?"),
    (Meaning::Options, "Considered Options", "each real option, with what speaks for and against it."),
    (Meaning::Decision, "Decision", "the chosen option, and why."),
    (Meaning::Consequences, "Consequences", "what gets better, and what gets worse?"),
    (Meaning::Confirmation, "Confirmation", "how will anyone know that it is followed, and that it works?"),
    (
        Meaning::Reversibility,
        "Reversibility",
        "rollback, vendor lock-in, exit strategy, legacy impact and data migration.",
    ),
];

static DAY: Cue = Cue::new(r"\d{4}-\d\d-\d\d");

pub struct Draft<'a> {
    pub path: &'a str,
    pub number: Option<u64>,
    pub title: &'a str,
    pub today: Date,
    pub predecessor: Option<&'a Document>,
}

/// `series` is oldest first, and not empty.
pub fn text(draft: &Draft, series: &[&Document]) -> String {
    let format = name::format(draft.path).unwrap_or_default();
    let sample: Vec<_> = series.iter().rev().copied().filter(|it| it.format == format).take(SAMPLE).collect();
    // The latest of those whose head shows most, and least that is its own.
    let rank =
        |doc: &&Document| (doc.title.is_some(), doc.status.is_some(), !doc.is_retired(), doc.date.is_some());
    let Some(model) = sample.iter().rev().copied().max_by_key(rank).or(series.last().copied()) else {
        return String::new();
    };
    let levels: Vec<_> = sample
        .iter()
        .filter_map(|doc| doc.section(Meaning::Context).or(doc.section(Meaning::Decision)))
        .map(|it| it.level)
        .collect();
    let level = levels
        .iter()
        .copied()
        .max_by_key(|level| levels.iter().filter(|it| *it == level).count())
        .unwrap_or(2);
    let heading = |words: &str| heading_like(model, level, words);

    let mut text = head(draft, model, &sample);
    let written = Document::parse(draft.path, &text);
    let fields = [
        (written.status.is_none(), "Status: Proposed".into()),
        (written.date.is_none(), format!("Date: {}", draft.today)),
    ];
    let supersedes = draft.predecessor.map(|old| format!("Supersedes {}", link(draft.path, old, format)));
    for line in fields.into_iter().filter(|it| it.0).map(|it| it.1).chain(supersedes) {
        text += &format!("\n{line}\n");
    }
    let is_body = |it: &&Section| it.level == level && !is_field(it) && !is_title(model, it);
    let is_usual = |section: &&Section| {
        let has_it =
            |doc: &&&Document| doc.sections.iter().any(|it| it.heading.value == section.heading.value);
        let count = sample.iter().filter(has_it).count();
        section.meaning.is_some_and(|it| SECTIONS.iter().any(|own| own.0 == it))
            || (count > 1 && 2 * count > sample.len())
    };
    let mut sections: Vec<_> = model
        .sections
        .iter()
        .filter(is_body)
        .filter(is_usual)
        .map(|it| (it.meaning, it.heading.value.as_str()))
        .collect();
    let mut seen = HashSet::new();
    sections.retain(|(meaning, _)| meaning.is_none_or(|it| seen.insert(it)));
    let mut next = 0;
    for (meaning, words, _) in SECTIONS {
        let theirs = sample.iter().find_map(|doc| doc.section(meaning).filter(|it| it.level == level));
        let at = sections.iter().position(|it| it.0 == Some(meaning)).unwrap_or_else(|| {
            sections.insert(next, (Some(meaning), theirs.map_or(words, |it| &it.heading.value)));
            next
        });
        next = next.max(at + 1);
    }
    for (meaning, words) in sections {
        let prompt =
            SECTIONS.iter().find(|it| Some(it.0) == meaning).map_or("fill this in, or remove it.", |it| it.2);
        text += &format!("\n{}\n{UNWRITTEN}: {prompt}\n", heading(words));
    }
    text
}

fn is_field(section: &Section) -> bool {
    matches!(section.meaning, Some(Meaning::Status | Meaning::Date | Meaning::Deciders))
}

fn is_title(doc: &Document, section: &Section) -> bool {
    doc.title.as_ref().is_some_and(|it| overlaps(&it.span, &section.heading.span))
        || (section.level == 1 && section.meaning.is_none())
}

fn has_date(doc: &Document) -> bool {
    doc.date.as_ref().is_some_and(|it| !it.span.is_empty())
}

fn overlaps(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

/// The model's front matter, title, status, date and deciders, each with the draft's value. Any other line stays only
/// if it is markup, or if most of the series has it.
fn head(draft: &Draft, model: &Document, sample: &[&Document]) -> String {
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    let rest_of_line = |at: usize| model.text[at..].split(['\n', '|']).next().unwrap_or_default();
    let proposed = status_edits(model, Status::Proposed);
    for statement in &model.status_statements {
        let edit = proposed.iter().find(|it| it.span.start == statement.span.start);
        let word =
            edit.map_or(&model.text[statement.span.clone()], |it| it.text.trim_end_matches([' ', '|']));
        // What follows the word, such as "(2021)" or "by ADR-9", is the model's own.
        let rest = rest_of_line(statement.span.end);
        let closing: String = rest.chars().take_while(|c| "*_\"'`]".contains(*c)).collect();
        edits.push((
            statement.span.start..statement.span.end + rest.trim_end().len(),
            format!("{word}{closing}"),
        ));
    }
    edits.extend(
        model.date.iter().filter(|_| has_date(model)).map(|it| (it.span.clone(), draft.today.to_string())),
    );
    if let Some(Field { span, .. }) = &model.deciders {
        let bullet = model.text[span.clone()]
            .split_inclusive(' ')
            .next()
            .filter(|it| it.starts_with(['*', '-']) && !it.contains(char::is_alphanumeric));
        edits.push((span.clone(), format!("{}TBD", bullet.unwrap_or_default())));
    }
    for section in model.sections.iter().filter(|it| is_field(it)) {
        let first = DAY.find_within(&model.text, section.body.clone()).next();
        let is_free = |day: &Range<usize>| edits.iter().all(|(span, _)| !overlaps(span, day));
        let is_kept = |day: &Range<usize>| {
            section.meaning == Some(Meaning::Date)
                || model.status_statements.iter().any(|it| day.end + 1 == it.span.start)
        };
        let day = first.filter(is_free).filter(is_kept);
        edits.extend(day.map(|span| (span, draft.today.to_string())));
    }
    let matter = model.front_matter.clone().unwrap_or_default();
    let title = model.title.as_ref().map_or("", |it| &it.value);
    let titles =
        model.sections.iter().filter(|it| is_title(model, it)).take(1).map(|it| it.heading.span.clone());
    let starts = line_starts(&model.text);
    let lines: Vec<_> = starts.windows(2).map(|pair| pair[0]..pair[1]).collect();
    for span in titles {
        edits.push((
            span.clone(),
            retitled(&model.text[span], title, model.number, draft, model.format == Format::Markdown),
        ));
    }
    for line in lines.iter().filter(|line| overlaps(line, &matter)) {
        let Some((key, value)) = model.text[line.clone()].split_once([':', '=']) else { continue };
        let (start, value) = (line.end - value.trim_start().len(), value.trim());
        let new = match key.trim() {
            "title" => serde_json::json!(retitled(
                value.trim_matches(['"', '\'']),
                title,
                model.number,
                draft,
                false
            ))
            .to_string(),
            "id" | "number" | "adr" | "nav_order" | "sidebar_position" => {
                renumbered(value, model.number, draft.number)
            }
            _ => continue,
        };
        edits.push((start..start + value.len(), new));
    }
    edits.sort_by_key(|(span, _)| span.start);

    let first_body = model.sections.iter().find(|it| !is_field(it) && !is_title(model, it));
    let end = first_body.map_or(model.text.len(), |it| it.heading.span.start);
    let fields = model.sections.iter().filter(|it| is_field(it));
    let mut kept: Vec<String> = Vec::new();
    for line in lines.iter().filter(|line| {
        line.end <= end || fields.clone().any(|it| overlaps(line, &(it.heading.span.start..it.body.end)))
    }) {
        let old = &model.text[line.clone()];
        let own: Vec<_> = edits.iter().filter(|(span, _)| overlaps(span, line)).collect();
        let is_usual =
            2 * sample.iter().filter(|doc| doc.text.split_inclusive('\n').any(|it| it == old)).count()
                > sample.len().max(2);
        let heads_table = old.starts_with('|')
            && model.text[line.end..].trim_start_matches(['|', ' ', ':']).starts_with("--");
        let is_heading = fields.clone().any(|it| overlaps(line, &it.heading.span));
        if !own.is_empty() {
            let (mut new, mut at) = (String::new(), line.start);
            for (span, text) in own.into_iter().filter(|(span, _)| span.start >= line.start) {
                new.extend(model.text.get(at..span.start).map(|before| format!("{before}{text}")));
                at = at.max(span.end);
            }
            kept.extend((at > line.start).then(|| new + model.text.get(at..line.end).unwrap_or("\n")));
        } else if is_heading || is_usual || heads_table || !old.contains(char::is_alphanumeric) {
            kept.push(old.to_owned());
        } else if let Some((key, _)) =
            old.split_once(':').filter(|_| overlaps(line, &matter) && old.starts_with(char::is_alphabetic))
        {
            let has_key = |doc: &&&Document| doc.text.contains(&format!("\n{key}:"));
            kept.extend(
                (2 * sample.iter().filter(has_key).count() > sample.len()).then(|| format!("{key}:\n")),
            );
        }
    }
    let mut head = tidied(kept);
    if model.title.is_none() {
        let at = Document::parse(draft.path, &head).front_matter.map_or(0, |matter| matter.end);
        let (before, after) = head.split_at(at);
        head = [before.trim_end(), heading_like(model, 1, draft.title).trim_end(), after.trim()]
            .join("\n\n")
            .trim()
            .to_owned()
            + "\n";
    }
    head
}

/// Without runs of blank lines, with each underline as long as its heading, and with no overline left at the end.
fn tidied(mut lines: Vec<String>) -> String {
    let rule = |line: &str| {
        line.chars().next().filter(|c| {
            "=-~*#^".contains(*c) && line.trim_end().len() > 3 && line.trim_end().chars().all(|it| it == *c)
        })
    };
    lines.dedup_by(|one, other| one.trim().is_empty() && other.trim().is_empty());
    while lines.last().is_some_and(|it| {
        it.trim().is_empty()
            || (rule(it).is_some() && lines.len() > 1 && lines[lines.len() - 2].trim().is_empty())
    }) {
        lines.pop();
    }
    let width = |at: Option<usize>| {
        at.and_then(|at| lines.get(at))
            .map_or(0, |it| it.trim_end().chars().map(|c| c.len_utf8().div_ceil(2)).sum::<usize>())
    };
    let fitted = lines.iter().enumerate().map(|(at, line)| {
        match (rule(line), width(at.checked_sub(1)).max(width(Some(at + 1)))) {
            (Some(mark), width) if width > 0 => mark.to_string().repeat(width.max(4)) + "\n",
            _ => line.trim_end().to_owned() + "\n",
        }
    });
    fitted.collect()
}

/// A heading such as `ADR-009: Old title`, with the draft's number and title.
fn retitled(heading: &str, title: &str, number: Option<u64>, draft: &Draft, is_markdown: bool) -> String {
    let digits = name::around_digits(heading);
    let numbered = (digits.1.parse().ok() == number && number.is_some())
        .then(|| heading.len() - digits.2.trim_start_matches(|c: char| !c.is_alphanumeric()).len());
    let lead = &heading[..heading.rfind(title).filter(|_| !title.is_empty()).or(numbered).unwrap_or(0)];
    let has_markup = is_markdown && draft.title.contains(['<', '[']);
    let title = if has_markup { escape::markdown(draft.title) } else { draft.title.to_owned() };
    renumbered(lead, number, draft.number) + &title
}

fn renumbered(text: &str, old: Option<u64>, new: Option<u64>) -> String {
    let replace = |(_, token): (usize, &str)| match new.filter(|_| old.is_some() && token.parse().ok() == old)
    {
        Some(new) => format!("{new:0width$}", width = token.len()),
        None => token.to_owned(),
    };
    tokens(text).into_iter().map(replace).collect()
}

fn heading_like(model: &Document, level: usize, words: &str) -> String {
    let underline = model.sections.iter().find(|it| it.level == level).and_then(|section| {
        let below = model.text[section.heading.span.end..].lines().nth(1)?;
        below
            .chars()
            .next()
            .filter(|c| c.is_ascii_punctuation() && below.len() > 2 && below.chars().all(|it| it == *c))
    });
    match (model.format, underline) {
        (Format::Markdown, _) => format!("{} {words}\n", "#".repeat(level)),
        (Format::AsciiDoc, _) => format!("{} {words}\n", "=".repeat(level)),
        (Format::Rst | Format::Plain, mark) => {
            format!("{words}\n{}\n", mark.unwrap_or('-').to_string().repeat(words.len()))
        }
    }
}

fn link(from: &str, to: &Document, format: Format) -> String {
    let (from, target): (Vec<_>, Vec<_>) =
        (folder_of(from).split_terminator('/').collect(), to.path.split('/').collect());
    let shared = from.iter().zip(&target).take_while(|(one, other)| one == other).count();
    let target = ("../".repeat(from.len() - shared) + &target[shared..].join("/")).replace(' ', "%20");
    let numbered = to.number.map(|number| format!("ADR-{number:04}"));
    let name =
        label(&to.path).map(str::to_owned).or(numbered).unwrap_or_else(|| file_name(&to.path).to_owned());
    match format {
        Format::Markdown => format!("[{name}]({target})"),
        Format::AsciiDoc => format!("xref:{target}[{name}]"),
        Format::Rst => format!("`{name} <{target}>`_"),
        Format::Plain => name,
    }
}
