use std::collections::HashSet;
use std::ops::Range;

use crate::adr::rules::context::{Context, Target, join};
use crate::adr::rules::prose::{Cue, Prose};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{Format, Link, Seat};
use crate::base::file_name;
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "dead-link",
    seat: Seat::Analyst,
    priority: Priority::P1,
    history: History::AdvisesInForce,
    summary: "A relative link leads to a file.",
    details: "Links to other hosts are not followed. A link to a file that the record proposes, or to an \
        ignored one, is no finding. A link without a file ending, or to an `.html` page, may be an address \
        on a generated site: it passes if a source file matches, and is P2 otherwise. So is a link that \
        works only from the root.",
    fix: "Correct the link, or remove it.",
    bad: "# 9. Retry quotes\n\nSee [the timing code](../src/timing.py).\n",
    good: "# 9. Retry quotes\n\nSee [the timing code](../../src/timing.py).\n",
    check,
};

const SOURCE_ENDINGS: [&str; 5] = ["", ".md", ".mdx", ".adoc", ".rst"];

fn check(adr: &Prose, around: &Context) -> Vec<Hit> {
    let tree = &around.tree;
    let mut seen = HashSet::new();
    let dead = |link: &Link| {
        let target = Target::of(adr.doc, &link.target)?;
        let path = target.path.filter(|path| around.adrs.at(path).is_none() && !tree.has(path))?;
        if is_to_be_made(adr, link) || tree.may_lack(&path) {
            return None;
        }
        if let Some(scheme) = lacked_scheme(&link.target) {
            let message =
                format!("the link to `{}` has no `{scheme}`, so it leads to a file", adr.show(&link.target));
            let hit = Hit::at(&link.span, message).fix(format!("Begin each such link with `{scheme}`."));
            return Some(hit.idle_later_if(!seen.insert(scheme.to_owned())));
        }
        let name = file_name(&path);
        let page = name.strip_suffix(".html").or(Some(name).filter(|name| !name.contains('.')));
        let has_source = |page| {
            SOURCE_ENDINGS.iter().any(|ending| tree.ending_in(&format!("{page}{ending}")).next().is_some())
        };
        // A site serves its own root from some folder of the repository, and Antora keeps pictures apart.
        let is_served = (target.is_rooted && tree.ending_in(&path).next().is_some())
            || (adr.doc.format == Format::AsciiDoc && tree.ending_in(name).next().is_some());
        if is_served || page.is_some_and(has_source) {
            return None;
        }
        let works_from_root = join("", &link.target).is_some_and(|path| tree.has(&path));
        let is_of_a_site = target.is_rooted && !tree.has(path.split('/').next().unwrap_or_default());
        let hit =
            Hit::at(&link.span, format!("the link leads to `{}`, which does not exist", adr.show(&path)))
                .advice_if(page.is_some() || works_from_root || is_of_a_site)
                .idle_later_if(!seen.insert(path.clone()));
        Some(match tree.namesake(&path) {
            Some(namesake) => hit.fix(format!("Correct the link; there is `{}`.", adr.show(namesake))),
            None => hit,
        })
    };
    adr.doc.links.iter().filter_map(dead).collect()
}

fn lacked_scheme(target: &str) -> Option<&'static str> {
    static HOST: Cue = Cue::new(r"^([\w.+-]+@)?\w[\w.-]*\.(com|dev|edu|gov|io|net|org)(/|$)");
    HOST.is_in(target)
        .then(|| if target.contains('@') && !target.contains('/') { "mailto:" } else { "https://" })
}

/// A link promises a file, so it takes plain words about the future to excuse it.
fn is_to_be_made(adr: &Prose, link: &Link) -> bool {
    static BEFORE: Cue = Cue::new(r"\b(create|add|write|publish|new|planned)( \w+)?( (in|at))? $");
    static AFTER: Cue =
        Cue::new(r"^[\s,(]*((which|that) )?(new\b|planned|(will|to) be (created|added|written|published))");
    let is_said = |within: Range<usize>| {
        BEFORE.is_in(adr.said(&(within.start..link.span.start)))
            || AFTER.is_in(adr.said(&(link.span.end..within.end)))
    };
    // The sentence takes far longer to find than the paragraph.
    is_said(adr.paragraph_around(link.span.start)) && is_said(adr.sentence_around(&link.span))
}
