//! The ADRs of a repository, indexed so that each question about them takes constant time.

use std::collections::HashSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::{Serial, Target};
use crate::adr::{Document, Field, Reference, Status, name};
use crate::base::folder_of;

type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;

pub struct Adrs<'a> {
    all: Vec<&'a Document>,
    by_path: HashMap<&'a str, usize>,
    by_number: HashMap<u64, Vec<usize>>,
    by_folder_and_number: HashMap<(&'a str, u64), Vec<usize>>,
    /// The ADRs that share a folder and a number, with whether each is on the base branch only.
    by_series: HashMap<Serial<'a>, Vec<(&'a Document, bool)>>,
    /// Numbers whose ADR could not be read, or is on the base branch only.
    out_of_sight: HashSet<u64>,
    /// For each ADR, those that replace it by its word or by theirs.
    successors: Vec<Vec<usize>>,
    in_cycle: HashSet<&'a str>,
    highest: u64,
}

impl<'a> Adrs<'a> {
    pub fn new(
        all: Vec<&'a Document>,
        new_on_base: &'a [Document],
        unreadable: impl Iterator<Item = &'a str>,
    ) -> Self {
        let unread = unreadable.filter_map(|path| Document::parse(path, "").number);
        let mut adrs = Self {
            by_path: all.iter().enumerate().map(|(index, doc)| (doc.path.as_str(), index)).collect(),
            by_number: HashMap::default(),
            by_folder_and_number: HashMap::default(),
            by_series: HashMap::default(),
            out_of_sight: new_on_base.iter().filter_map(|doc| doc.number).chain(unread).collect(),
            successors: Vec::new(),
            in_cycle: HashSet::new(),
            highest: all.iter().filter_map(|doc| doc.number).max().unwrap_or(0),
            all,
        };
        for (index, doc) in adrs.all.iter().enumerate() {
            if let Some(number) = doc.number {
                adrs.by_number.entry(number).or_default().push(index);
                adrs.by_folder_and_number.entry((folder_of(&doc.path), number)).or_default().push(index);
            }
        }
        let on_base = new_on_base.iter().filter(|doc| !adrs.by_path.contains_key(doc.path.as_str()));
        let shared = adrs.all.iter().filter(|doc| adrs.may_have_rival(doc)).map(|doc| (*doc, false));
        for (doc, is_on_base) in shared.chain(on_base.map(|doc| (doc, true))).collect::<Vec<_>>() {
            if let Some(key) = Serial::of(doc) {
                adrs.by_series.entry(key).or_default().push((doc, is_on_base));
            }
        }
        adrs.successors = adrs.find_successors();
        let edges =
            adrs.successors.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |&to| (from, to)));
        let graph = DiGraph::<(), (), usize>::from_edges(edges);
        // Kosaraju's method needs no recursion, so a chain of any length fits on the stack.
        let cycles =
            kosaraju_scc(&graph).into_iter().filter(|it| it.len() > 1 || graph.contains_edge(it[0], it[0]));
        adrs.in_cycle = cycles.flatten().map(|node| adrs.all[node.index()].path.as_str()).collect();
        adrs
    }

    fn find_successors(&self) -> Vec<Vec<usize>> {
        let mut successors = vec![Vec::new(); self.all.len()];
        for (index, doc) in self.all.iter().enumerate() {
            let newer = doc.superseded_by.iter().filter_map(|by| Some((index, self.index_of(doc, by)?)));
            let older = doc.supersedes.iter().filter_map(|old| Some((self.index_of(doc, old)?, index)));
            // A proposal has replaced nothing yet, and a rejected one never will.
            let has_effect = !matches!(doc.status(), Some(Status::Proposed | Status::Rejected));
            // An ADR that supersedes its own number means an earlier edition.
            for (old, new) in newer.chain(older.filter(|(old, new)| has_effect && old != new)) {
                successors.get_mut(old).into_iter().for_each(|known: &mut Vec<usize>| known.push(new));
            }
        }
        successors
    }

    pub fn at(&self, path: &str) -> Option<&'a Document> {
        self.all.get(*self.by_path.get(path)?).copied()
    }

    pub fn all(&self) -> &[&'a Document] {
        &self.all
    }

    pub fn numbered(&self, number: u64) -> impl Iterator<Item = &'a Document> {
        self.by_number.get(&number).into_iter().flatten().filter_map(|index| self.all.get(*index).copied())
    }

    pub fn highest(&self) -> u64 {
        self.highest
    }

    pub fn has_number(&self, number: u64) -> bool {
        self.by_number.contains_key(&number) || self.out_of_sight.contains(&number)
    }

    /// The ADR that `from` means, unless several could be meant.
    pub fn resolve(&self, from: &Document, reference: &Field<Reference>) -> Option<&'a Document> {
        self.all.get(self.index_of(from, reference)?).copied()
    }

    fn index_of(&self, from: &Document, reference: &Field<Reference>) -> Option<usize> {
        let Field { value: reference, span } = reference;
        if let Some(written) = &reference.target {
            // A link that leaves the repository names another project's ADR, whatever its number.
            let path = Target::of(from, written)?.path;
            if let Some(index) = path.and_then(|path| self.by_path.get(path.as_str())) {
                return Some(*index);
            }
        }
        let number = reference.number?;
        let near = self.by_folder_and_number.get(&(folder_of(&from.path), number));
        let [only] = near.or_else(|| self.by_number.get(&number))?[..] else { return None };
        if self.all[only].path == from.path && self.numbered(number).nth(1).is_some() {
            return None;
        }
        // `REQ-001` is a requirement, and no name for ADR 1.
        let label = from.text.get(span.clone()).filter(|_| reference.target.is_none()).and_then(name::label);
        let is_called = |label: &str, doc: &Document| {
            Serial::prefix_in(label) == Serial::prefix_in(name::stem(&doc.path)) || doc.text.contains(label)
        };
        label.is_none_or(|label| is_called(label, self.all[only])).then_some(only)
    }

    pub fn successors(&self, doc: &Document) -> impl Iterator<Item = &'a Document> {
        let indices = self.by_path.get(doc.path.as_str()).and_then(|index| self.successors.get(*index));
        indices.into_iter().flatten().filter_map(|index| self.all.get(*index).copied())
    }

    pub fn is_in_cycle(&self, doc: &Document) -> bool {
        self.in_cycle.contains(doc.path.as_str())
    }

    /// Nearly every ADR has its number to itself, and then its series need not be worked out.
    fn may_have_rival(&self, doc: &Document) -> bool {
        doc.number.is_some_and(|number| {
            let namesakes = self.by_folder_and_number.get(&(folder_of(&doc.path), number));
            namesakes.is_some_and(|all| all.len() > 1) || self.out_of_sight.contains(&number)
        })
    }

    /// The other ADRs with the same number in the same series, and whether each is on the base branch only.
    pub fn rivals(&self, doc: &Document) -> impl Iterator<Item = (&'a Document, bool)> {
        let serial = self.at(&doc.path).filter(|doc| self.may_have_rival(doc)).and_then(Serial::of);
        let all = serial.and_then(|serial| self.by_series.get(&serial));
        all.into_iter().flatten().copied().filter(|(other, _)| other.path != doc.path)
    }
}
