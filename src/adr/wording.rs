//! An ADR's own words, by which it is known again after a change of name, number, folder or title.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash as _, Hasher as _};
use std::ops::Range;

use super::document::{Document, Meaning};

/// Texts are compared in runs of this many words, so that wrapping lines anew changes nothing.
const RUN: usize = 3;
/// How much an ADR must have in common with an earlier one to be that ADR.
const LEAST_LIKENESS: f32 = 0.5;
/// The same for its context and decision alone, which no template supplies.
const LEAST_LIKENESS_AT_CORE: f32 = 0.3;
/// Scripts from here on put no spaces between words.
const FIRST_IDEOGRAPH: char = '\u{2e80}';

type Runs = HashSet<u64>;

/// What other ADRs and templates say too, and so tells no ADR from another.
#[derive(Debug, Default)]
pub struct Boilerplate(Runs);

impl Boilerplate {
    pub fn of<'a>(others: impl IntoIterator<Item = &'a Document>) -> Self {
        Self(others.into_iter().flat_map(|doc| runs(&body(doc))).collect())
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Wording {
    whole: Runs,
    core: Runs,
}

impl Wording {
    pub fn of(doc: &Document, boilerplate: &Boilerplate) -> Self {
        let body = body(doc);
        let own = |text: &str| &runs(text) - &boilerplate.0;
        let above_subsections = |section: &Range<usize>| {
            let next = doc.sections.iter().map(|it| it.heading.span.start).find(|at| section.contains(at));
            body.get(section.start..next.unwrap_or(section.end))
        };
        let core = [Meaning::Context, Meaning::Decision].into_iter().filter_map(|it| doc.section(it));
        let core = core.filter_map(|section| above_subsections(&section.body)).flat_map(own).collect();
        Self { whole: own(&body), core }
    }

    /// From 0 to 1, how much of it `later` has kept.
    pub fn kept_in(&self, later: &Self) -> f32 {
        likeness(&self.whole, &later.whole)
    }

    /// Whether `later` is the same ADR, edited.
    pub fn lives_on_in(&self, later: &Self) -> bool {
        let has_no_core = self.core.is_empty() || later.core.is_empty();
        self.kept_in(later) >= LEAST_LIKENESS
            && (has_no_core || likeness(&self.core, &later.core) >= LEAST_LIKENESS_AT_CORE)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.whole == other.whole
    }
}

/// Words that were cut count against it, and words that were added do not: padding hides nothing.
fn likeness(earlier: &Runs, later: &Runs) -> f32 {
    let size = earlier.len().min(earlier.len().midpoint(later.len()));
    earlier.intersection(later).count() as f32 / size.max(1) as f32
}

/// The text with its headings, fields and comments blanked.
fn body(doc: &Document) -> String {
    let is_comment =
        |span: &&Range<usize>| doc.text.get(span.start..).is_some_and(|it| it.starts_with("<!--"));
    let spans = (doc.sections.iter().map(|it| &it.heading.span))
        .chain(doc.title.iter().chain(&doc.deciders).map(|it| &it.span))
        .chain(doc.title_number.iter().map(|it| &it.span))
        .chain(doc.status_statements.iter().map(|it| &it.span))
        .chain(doc.date.iter().map(|it| &it.span))
        .chain(&doc.front_matter)
        .chain(doc.verbatim.iter().filter(is_comment));
    let mut bytes = doc.text.clone().into_bytes();
    spans.for_each(|span| bytes.get_mut(span.clone()).unwrap_or_default().fill(b' '));
    String::from_utf8_lossy(&bytes).into_owned()
}

fn runs(text: &str) -> Runs {
    let text = text.to_lowercase();
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .flat_map(|it| it.split_inclusive(|c| c >= FIRST_IDEOGRAPH));
    let hash = |run: &[&str]| {
        let mut hasher = DefaultHasher::new();
        run.hash(&mut hasher);
        hasher.finish()
    };
    Vec::from_iter(words).windows(RUN).map(hash).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lives_on(earlier: &str, later: &str, others: &[&str]) -> bool {
        let parse = |text: &str| Document::parse("0001-a.md", text);
        let boilerplate = Boilerplate::of(&others.iter().map(|it| parse(it)).collect::<Vec<_>>());
        Wording::of(&parse(earlier), &boilerplate).lives_on_in(&Wording::of(&parse(later), &boilerplate))
    }

    #[test]
    fn an_adr_outlives_a_new_title_new_line_breaks_and_padding() {
        let text = include_str!("../../examples/docs/adr/0101-keep-all-state-in-postgresql.md");
        let padding = include_str!("../../examples/docs/adr/0103-record-each-reminder-in-the-database.md");
        let edited = text.replace("Keep all", "Hold").replace(" is ", "\nis ").replace("Saturday", "Sunday");
        assert!(lives_on(text, &edited, &[padding]));
        assert!(lives_on(text, &format!("{edited}\n{}", padding.replace('#', "")), &[]));
        assert!(!lives_on(text, padding, &[]));
        assert!(lives_on(
            "# 一\n\n所有状态都保存在同一个数据库中。\n",
            "# 二\n\n所有状态都保存在同一个数据库里。\n",
            &[]
        ));
    }

    #[test]
    fn a_template_makes_no_two_adrs_the_same() {
        let form = "Before merging, ask the platform team to check costs, licences, access rights and backups, \
            then post a link in the weekly notes so that everyone who was away can object in good time.";
        let plain = |words: &str| format!("# T\n\n{words}\n\n{form}\n");
        let (tea, vans) = ("We serve green tea at noon.", "Parcels go out by electric van.");
        assert!(!lives_on(&plain(tea), &plain(vans), &[&plain("Logs are kept a week.")]));
        let sectioned = |words: &str| format!("# T\n\n## Decision\n\n{words}\n\n## Notes\n\n{form}\n");
        assert!(!lives_on(&sectioned(tea), &sectioned(vans), &[]));
    }
}
