//! The other ADRs that a reviewer should know of.

use std::collections::HashSet;

use super::RelatedAdr;
use crate::adr::{Document, Field, Meaning, Reference};
use crate::base::text::summary;
use crate::base::{Masker, paths};

/// Limit: Related ADRs that cite the ADR or are cited by it. Reviewers are not told of the rest.
const MOST_TIED: usize = 12;
/// Limit: Further ADRs with similar words, ranked by BM25. The same.
const MOST_SIMILAR: usize = 8;
const TITLE_BYTES: usize = 160;
const DECISION_BYTES: usize = 700;

/// What another ADR is to the one under review, closest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Relation {
    Predecessor,
    Successor,
    Mutual,
    Cited,
    Citing,
    Similar,
}

impl Relation {
    fn words(self) -> &'static str {
        match self {
            Self::Predecessor => "superseded by this record",
            Self::Successor => "supersedes this record",
            Self::Mutual => "cites and is cited by this record",
            Self::Cited => "cited by this record",
            Self::Citing => "cites this record",
            Self::Similar => "similar text",
        }
    }
}

/// `scores` holds the likeness of each of `others` to `doc`.
pub fn find(doc: &Document, others: &[&Document], scores: &[f64], masker: &Masker) -> Vec<RelatedAdr> {
    let all = || others.iter().copied().chain([doc]);
    let known = Known {
        paths: all().map(|adr| adr.path.as_str()).collect(),
        numbers: all().filter_map(|adr| Some((paths::folder_of(&adr.path), adr.number?))).collect(),
    };
    let own = Pointers::of(doc, &known);
    let mut found = Vec::new();
    for (&other, &score) in others.iter().zip(scores) {
        let theirs = Pointers::of(other, &known);
        let relation = match (own.cited.include(other), theirs.cited.include(doc)) {
            _ if own.predecessors.include(other) || theirs.successors.include(doc) => Relation::Predecessor,
            _ if own.successors.include(other) || theirs.predecessors.include(doc) => Relation::Successor,
            (true, true) => Relation::Mutual,
            (true, false) => Relation::Cited,
            (false, true) => Relation::Citing,
            (false, false) if score > 0.0 => Relation::Similar,
            (false, false) => continue,
        };
        found.push((relation, score, other));
    }
    found.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)).then(a.2.path.cmp(&b.2.path)));
    let (tied, similar) =
        found.split_at(found.partition_point(|(relation, ..)| *relation != Relation::Similar));
    let chosen = tied.iter().take(MOST_TIED).chain(similar.iter().take(MOST_SIMILAR));
    chosen.map(|&(relation, _, other)| describe(other, relation, masker)).collect()
}

fn describe(other: &Document, relation: Relation, masker: &Masker) -> RelatedAdr {
    let mut masker = masker.clone();
    masker.learn(&other.text);
    let title = other.title.as_ref().map_or(paths::file_name(&other.path), |title| &title.value);
    let opening = other.front_matter.as_ref().map_or(0, |matter| matter.end)..other.text.len();
    let decision = other.section(Meaning::Decision).map_or(opening, |section| section.body.clone());
    RelatedAdr {
        path: other.path.clone(),
        title: summary(&masker.mask(title), TITLE_BYTES),
        status: other.status(),
        relation: relation.words().to_owned(),
        decision: summary(&masker.mask(other.text.get(decision).unwrap_or_default()), DECISION_BYTES),
    }
}

/// Every ADR's path, and the numbers in use in each folder.
struct Known<'a> {
    paths: HashSet<&'a str>,
    numbers: HashSet<(&'a str, u64)>,
}

/// The ADRs that one ADR points at.
struct Pointers<'a> {
    cited: Targets<'a>,
    predecessors: Targets<'a>,
    successors: Targets<'a>,
}

#[derive(Default)]
struct Targets<'a> {
    paths: HashSet<String>,
    /// Numbered file names from links that lead nowhere, as after a move.
    names: HashSet<String>,
    /// A number means the ADR in the same folder if there is one, and else any ADR.
    numbers: HashSet<(Option<&'a str>, u64)>,
}

impl<'a> Pointers<'a> {
    fn of(doc: &'a Document, known: &Known) -> Self {
        let folder = paths::folder_of(&doc.path);
        let referred = |references: &[Field<Reference>]| {
            let links = references.iter().filter_map(|reference| reference.value.target.as_deref());
            Targets::new(
                folder,
                links,
                references.iter().filter_map(|reference| reference.value.number),
                known,
            )
        };
        let links =
            doc.links.iter().map(|link| &link.target).chain(doc.code_spans.iter().map(|code| &code.value));
        Self {
            cited: Targets::new(
                folder,
                links.map(String::as_str),
                doc.mentions.iter().map(|it| it.value),
                known,
            ),
            predecessors: referred(&doc.supersedes),
            successors: referred(&doc.superseded_by),
        }
    }
}

impl<'a> Targets<'a> {
    fn new<'b>(
        folder: &'a str,
        links: impl Iterator<Item = &'b str>,
        numbers: impl Iterator<Item = u64>,
        known: &Known,
    ) -> Self {
        let mut targets = Self::default();
        for link in links.filter_map(paths::of_link) {
            let name = paths::file_name(&link);
            let mut readings = [folder, ""].into_iter().filter_map(|base| paths::join(base, &link));
            if let Some(path) = readings.find(|path| known.paths.contains(path.as_str())) {
                targets.paths.insert(path);
            } else if name.contains(|c: char| c.is_ascii_digit()) {
                targets.names.insert(name.to_owned());
            }
        }
        targets.numbers = numbers
            .map(|number| (known.numbers.contains(&(folder, number)).then_some(folder), number))
            .collect();
        targets
    }

    fn include(&self, adr: &Document) -> bool {
        let folders = [Some(paths::folder_of(&adr.path)), None];
        self.paths.contains(&adr.path)
            || self.names.contains(paths::file_name(&adr.path))
            || adr
                .number
                .is_some_and(|number| folders.iter().any(|&folder| self.numbers.contains(&(folder, number))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn related(own: &str, others: &[(&str, &str, f64)]) -> Vec<String> {
        let docs: Vec<_> = others.iter().map(|&(path, text, _)| Document::parse(path, text)).collect();
        let scores: Vec<_> = others.iter().map(|&(.., score)| score).collect();
        let found = find(
            &Document::parse("adr/0009-own.md", own),
            &docs.iter().collect::<Vec<_>>(),
            &scores,
            &Masker::default(),
        );
        found.into_iter().map(|it| format!("{}: {}", it.path, it.relation)).collect()
    }

    #[test]
    fn ties_count_both_ways_and_come_before_likeness() {
        let own = "# Own\n\n## Status\n\nProposed. Supersedes ADR-1.\n\n## Context\n\nSee [that](../adr/0002-b%20c.md#top), ADR-3 and [this](old/0007-g.md).\n";
        let others = [
            ("adr/0005-e.md", "# E\n", 9.0),
            ("adr/0004-d.md", "# D\n\nAs [decided](0009-own.md).\n", 0.0),
            ("adr/0003-c.md", "# C\n\nSee ADR-0009.\n", 0.0),
            ("adr/0002-b c.md", "# B\n", 0.0),
            ("adr/0001-a.md", "# A\n", 0.0),
            ("adr/0006-f.md", "# F\n", 0.0),
            ("adr/0007-g.md", "# G\n", 1.0),
            ("other-team/0003-c2.md", "# Another third\n", 0.0),
        ];
        assert_eq!(
            related(own, &others),
            [
                "adr/0001-a.md: superseded by this record",
                "adr/0003-c.md: cites and is cited by this record",
                "adr/0007-g.md: cited by this record",
                "adr/0002-b c.md: cited by this record",
                "adr/0004-d.md: cites this record",
                "adr/0005-e.md: similar text",
            ]
        );
    }

    #[test]
    fn many_ties_leave_room_for_similar_adrs() {
        let paths: Vec<_> = (10..60).map(|number| format!("adr/00{number}-x.md")).collect();
        let texts = ["# X\n\nSee ADR-9.\n", "# X\n"].into_iter().cycle();
        let others: Vec<_> = paths.iter().zip(texts).map(|(path, text)| (path.as_str(), text, 1.0)).collect();
        let found = related("# Own\n", &others);
        assert_eq!(found.len(), MOST_TIED + MOST_SIMILAR);
        assert_eq!(found.iter().filter(|it| it.ends_with("similar text")).count(), MOST_SIMILAR);
    }
}
