//! Findings that one change would mend, taken together, with the gravest first.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::PageReport;
use crate::page::review::{Listed, State};

/// By the harm to a visitor. What reviewers and the other checks find comes between the two lists.
const GRAVEST: [&str; 3] = ["render", "resource", "placeholder"];
const LEAST: [&str; 3] = ["font", "contrast", "target"];

/// At least one finding, each with its page.
pub struct Group<'a>(pub Vec<(&'a PageReport, &'a Listed)>);

/// Known findings are left out.
pub fn of(pages: &[PageReport]) -> Vec<Group<'_>> {
    let (mut groups, mut places) = (Vec::<Group>::new(), HashMap::new());
    for page in pages {
        for it in page.verdict.findings.iter().filter(|it| it.state != State::Known) {
            let cause = (
                &it.category,
                it.cause.as_ref().unwrap_or(&it.observation),
                it.severity as u8,
                it.state as u8,
            );
            let place = *places.entry(cause).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), || Group(Vec::new()));
            groups[place].0.push((page, it));
        }
    }
    groups.sort_by_key(|group| gravity(group.0[0].1));
    groups
}

/// Sorts the gravest first.
pub fn gravity(finding: &Listed) -> impl Ord + use<> {
    let place = |list: &[&str]| list.iter().position(|it| *it == finding.category);
    let harm = place(&GRAVEST).unwrap_or(GRAVEST.len() + place(&LEAST).map_or(0, |at| at + 1));
    (!finding.stands(), finding.state == State::Known, Reverse(finding.severity), harm)
}

impl Group<'_> {
    /// Where else it is, in a few words.
    pub fn elsewhere(&self) -> Option<String> {
        let mut pages: Vec<_> = self.0.iter().map(|(page, _)| page.name()).collect();
        pages.dedup();
        let others = crate::base::counted(self.0.len() - 1, "more place");
        match (self.0.len(), pages.len()) {
            (1, _) => None,
            (_, 1) => Some(format!("also in {others}")),
            (_, pages) => Some(format!("also in {others}, on {pages} pages")),
        }
    }
}
