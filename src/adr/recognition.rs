//! Which files are ADRs, by their place, name and text. No I/O, so that git's trees can be judged too.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::discovery::{Place, is_adr_folder, is_within, usual_place};
use super::document::{Document, Format, Meaning, Section, Status};
use super::name::{self, Serial};
use crate::base::{appendix, folder_of, inside_root};

const DEBATE_LOGS: &str = ".agents/critique";
const NO_SINGLE_DECISION: [&str; 7] = ["decisions", "log", "required", "needed", "tree", "matrix", "points"];
/// How many files of a numbered series are read to tell whether it is one of ADRs.
const SERIES_SAMPLE: usize = 8;

/// Part of the word "decision" in each language that the reader knows.
static DECISION: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let stems = "decis écision entscheid beschluss besluit besliss beslut päätös decyzj rozhodnut ешение ішення 决 決 결정";
    AhoCorasick::builder().ascii_case_insensitive(true).build(stems.split(' ')).ok()
});

/// A text without the word is not worth parsing, unless its folder or its neighbours speak for it.
pub fn says_decision(text: &str) -> bool {
    DECISION.as_ref().is_none_or(|stems| stems.is_match(text))
}

/// Whether ADRs are written in files with this extension, or without one as this is.
pub fn is_document(path: &str) -> bool {
    name::format(path).is_some() || !name::has_extension(path)
}

/// Whether the name has a serial number or a date.
pub fn is_numbered(path: &str) -> bool {
    name::serial(name::stem(path)) != Serial::None
}

/// Whether a file could be an ADR, by its path alone.
pub fn may_be_adr(path: &str, place: Place) -> bool {
    let is_document = match name::format(path) {
        Some(Format::Plain) => place > Place::Elsewhere || name::is_labelled(path) || name::is_padded(path),
        Some(_) => true,
        None => !name::has_extension(path) && (place >= Place::Dedicated || is_numbered(path)),
    };
    // Editors leave `.#name.md` and `~$name.md`, and macOS `._name.md`.
    let is_scratch = || path.rsplit('/').next().is_some_and(|name| name.starts_with(['.', '~']));
    let is_index = || name::is_index(path) && path.rsplit('/').nth(1).is_none_or(is_adr_folder);
    is_document
        && (place == Place::Given || !is_scratch())
        && !is_within(path, DEBATE_LOGS)
        && !name::is_template(path)
        && !name::is_debate_log(path)
        && !is_index()
}

/// Whether a file that has been read is an ADR, whatever lies beside it.
pub fn is_adr(doc: &Document, place: Place) -> bool {
    let path = doc.path.as_str();
    if !may_be_adr(path, place) || (place != Place::Given && is_copy(doc)) {
        return false;
    }
    let has = |meaning| doc.section(meaning).is_some();
    let has_status = doc.status().is_some_and(|status| status != Status::Other);
    let has_setting = has(Meaning::Context) || has(Meaning::Consequences);
    let is_argued = has(Meaning::Decision) && (has(Meaning::Consequences) || has(Meaning::Options));
    let has_serial = is_numbered(path) || doc.number.is_some();
    let is_whole = has(Meaning::Decision) && has_setting && (doc.status.is_some() || is_argued);
    let decides = !decisions(doc).is_empty() && (has_status || has_setting);
    match place {
        _ if is_titled_as_a_log(doc) => false,
        Place::Elsewhere => stands_alone(doc),
        _ if name::is_common_page(path) && place == Place::Shared => is_whole && decides && has_status,
        _ if name::is_common_page(path) => is_whole || decides,
        _ if name::format(path).is_none() => {
            decides || (has_serial && (has_status || has(Meaning::Decision)))
        }
        Place::Given => true,
        _ if !is_argued && name::is_review_of_an_adr(path) => false,
        _ if name::is_report(path) => decides && (has_status || is_argued),
        _ if is_adr_by_name(path, place) => true,
        // Plain text may be anything, such as a data file in a source folder named `adr`.
        Place::Dedicated if doc.format == Format::Plain => {
            has_status || (is_argued && !path.split('/').any(|folder| folder == "src"))
        }
        Place::Dedicated => has_serial || doc.status.is_some() || has(Meaning::Decision) || has_setting,
        Place::Shared if name::is_labelled(path) => doc.status.is_some() || has(Meaning::Decision),
        Place::Shared if name::is_review(path) => false,
        Place::Shared if !decides && name::is_another_kind(path, title_line(doc)) => false,
        Place::Shared if has_status => has_setting && (has_serial || has(Meaning::Decision)),
        Place::Shared => {
            (has_serial && has(Meaning::Decision) && has(Meaning::Consequences)) || stands_alone(doc)
        }
    }
}

/// Whether the text is plainly an ADR, with no help from its folder. Plans, reports and proposals have a status,
/// a context and a conclusion too, so it takes a section that is called a decision.
fn stands_alone(doc: &Document) -> bool {
    let (path, title) = (doc.path.as_str(), title_line(doc));
    let is_called_an_adr = name::is_adr_label(title) || (name::is_labelled(path) && is_numbered(path));
    let is_other = name::is_review(path)
        || name::is_review_of_an_adr(path)
        || (!is_called_an_adr && name::is_another_kind(path, title));
    let decisions = decisions(doc);
    if is_other || decisions.len() > 2 {
        return false;
    }
    let has = |meaning| doc.section(meaning).is_some();
    // A template has a list of statuses to choose from.
    let is_chosen = |status: &str| !status.contains(['|', '/', ',', '{']);
    let has_status = doc.status.as_ref().and_then(|it| doc.text.get(it.span.clone())).is_some_and(is_chosen);
    let is_weighed = has(Meaning::Consequences) || has(Meaning::Options);
    // "Drivers" are MADR's word, and mark an ADR that calls its decision something else.
    let has_drivers = doc.section(Meaning::Drivers).is_some_and(|it| it.heading.value.contains("rivers"));
    let is_madr = has_drivers && (is_weighed || has(Meaning::Decision) || doc.file_number.is_some());
    if is_madr && has_status && has(Meaning::Context) && says_decision(&doc.text) {
        return true;
    }
    let Some(decision) = decisions.first() else { return false };
    if is_called_an_adr && (doc.number.is_some() || is_numbered(path)) {
        return [has_status, has(Meaning::Context), is_weighed].into_iter().filter(|it| *it).count() >= 2;
    }
    // A guide to writing ADRs has their headings too, but below its own.
    let is_above = |other: &&Section| other.level < decision.level;
    let is_main = name::is_padded(path) || doc.sections.iter().filter(is_above).count() <= 1;
    let is_complete = if is_called_an_adr || doc.file_number.is_some() {
        has_status || has(Meaning::Consequences)
    } else {
        has_status && is_weighed
    };
    is_main && has(Meaning::Context) && is_complete
}

/// The highest sections that are called a decision. "Decisions" heads a list, as in the minutes of a meeting.
fn decisions(doc: &Document) -> Vec<&Section> {
    let is_one = |section: &&Section| {
        let heading = &section.heading.value;
        let lead = || heading.split(':').next().unwrap_or_default().split(' ');
        section.meaning == Some(Meaning::Decision)
            && says_decision(heading)
            && !lead().any(|word| name::is_any(word, &NO_SINGLE_DECISION))
    };
    let top = doc.sections.iter().filter(is_one).map(|section| section.level).min();
    doc.sections.iter().filter(is_one).filter(|section| Some(section.level) == top).collect()
}

/// The title as written, with its prefix.
fn title_line(doc: &Document) -> &str {
    let Some(title) = &doc.title else { return "" };
    let line = doc.text.get(..title.span.end).unwrap_or_default().rsplit('\n').next().unwrap_or_default();
    line.strip_prefix("title").unwrap_or(line)
}

fn is_titled_as_a_log(doc: &Document) -> bool {
    doc.path.contains("-debate-log") && title_line(doc).contains("ADR Debate Log")
}

/// Whether it only includes the ADR of the same name in another folder, as a Sphinx site does with a package's.
fn is_copy(doc: &Document) -> bool {
    let Some(target) =
        appendix::split(&doc.text).0.trim().strip_prefix(".. include::").filter(|it| !it.contains('\n'))
    else {
        return false;
    };
    inside_root(&format!("{}/../{}", doc.path, target.trim())).is_some_and(|original| {
        original != doc.path
            && original.rsplit('/').next() == doc.path.rsplit('/').next()
            && usual_place(folder_of(&original)) == Some(Place::Dedicated)
    })
}

/// Whether a file that [`may_be_adr`] is one whatever it holds.
fn is_adr_by_name(path: &str, place: Place) -> bool {
    let has_serial = is_numbered(path);
    match place {
        Place::Given => true,
        Place::Dedicated => {
            has_serial || (name::is_labelled(path) && name::format(path) != Some(Format::Plain))
        }
        Place::Shared => {
            (has_serial && name::is_labelled(path))
                || (name::is_padded(path) && matches!(name::series(path), Some(("", 4..))))
        }
        Place::Elsewhere => false,
    }
}

/// Whether it is a finding that the file at `path` cannot be read.
pub fn must_be_readable(path: &str, place: Place) -> bool {
    let is_plain = !name::is_common_page(path) || name::number(path).is_some();
    may_be_adr(path, place)
        && name::format(path).is_some()
        && is_plain
        && (place >= Place::Dedicated || is_adr_by_name(path, Place::Shared))
}

/// The first files of the numbered series that `path` is in, from the sorted paths of its folder.
fn sample_of_series<'a>(path: &str, beside: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let Some(series) = name::series(path) else { return Vec::new() };
    let is_in_series = |other: &&str| {
        folder_of(other) == folder_of(path)
            && name::series(other) == Some(series)
            && may_be_adr(other, Place::Elsewhere)
    };
    beside.filter(is_in_series).take(SERIES_SAMPLE).collect()
}

/// Whether the file continues a numbered series of ADRs, which makes its folder one meant for ADRs.
///
/// `beside` has the sorted paths of its folder, and `is_record` judges one of them by itself.
pub fn continues_adrs<'a>(
    path: &str,
    beside: impl Iterator<Item = &'a str>,
    is_adr: impl Fn(&str) -> bool,
) -> bool {
    let mut sample = sample_of_series(path, beside);
    sample.retain(|other| *other != path);
    2 * sample.iter().filter(|other| is_adr(other)).count() > sample.len()
}
