use std::collections::{HashMap, HashSet};

use crate::adr::rules::context::{Context, Target};
use crate::adr::rules::prose::{Cue, Prose};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{Document, Link, Seat};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "dead-anchor",
    seat: Seat::Analyst,
    priority: Priority::P2,
    history: History::AdvisesInForce,
    summary: "A link's `#fragment` names a heading or an anchor.",
    details: "Checks links within the record and into other Markdown files. Case and punctuation are \
        ignored, since each site makes its anchors a little differently.",
    fix: "Point the link at a heading that exists.",
    bad: "# 9. Retry quotes\n\nSee [why](0008-database-queue.md#rationale).\n",
    good: "# 9. Retry quotes\n\nSee [why](0008-database-queue.md#decision).\n",
    check,
};

fn check(adr: &Prose, around: &Context) -> Vec<Hit> {
    let mut anchors: HashMap<Option<String>, Option<HashSet<String>>> = HashMap::new();
    let read = |path: &Option<String>| match path {
        Some(path) if *path != adr.doc.path => match around.adrs.at(path) {
            Some(doc) => Some(anchors_of(doc)),
            None if path.ends_with(".md") => around.tree.document(path).map(|doc| anchors_of(&doc)),
            None => None,
        },
        _ => Some(anchors_of(adr.doc)),
    };
    let mut seen = HashSet::new();
    let dead = |link: &Link| {
        let Target { path, fragment, .. } =
            Target::of(adr.doc, Some(&link.target).filter(|to| to.contains('#'))?)?;
        let fragment = fragment.filter(|fragment| !NOT_A_HEADING.is_in(fragment))?;
        let known = anchors.entry(path).or_insert_with_key(read).as_ref()?;
        // A repeated heading gets a counter.
        let uncounted = fragment.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(['-', '_']);
        let is_known = [Some(fragment.as_str()), uncounted]
            .into_iter()
            .flatten()
            .any(|name| known.contains(&letters(name)));
        let message = || format!("the link's target has no heading or anchor `#{}`", adr.show(&fragment));
        (!is_known).then(|| Hit::at(&link.span, message()).idle_later_if(!seen.insert(link.target.clone())))
    };
    adr.doc.links.iter().filter_map(dead).collect()
}

static NOT_A_HEADING: Cue = Cue::new(r"^(L\d+.*|top|\d*|:~:.*|user-content-.*)$");

fn anchors_of(doc: &Document) -> HashSet<String> {
    let title = doc.title.iter().flat_map(|title| {
        let start = doc.text.get(..title.span.start).and_then(|before| before.rfind('\n')).unwrap_or(0);
        [title.value.as_str(), doc.text.get(start..title.span.end).unwrap_or_default()]
    });
    let headings = doc.sections.iter().map(|section| section.heading.value.as_str());
    headings.chain(title).chain(doc.anchors.iter().map(String::as_str)).map(letters).collect()
}

fn letters(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
