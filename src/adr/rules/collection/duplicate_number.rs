use crate::adr::rules::context::Context;
use crate::adr::rules::prose::Prose;
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{Document, Seat};
use crate::base::file_name;
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "duplicate-number",
    seat: Seat::Architect,
    priority: Priority::P1,
    history: History::Blocks,
    summary: "No two records share a number.",
    details: "Records are numbered together when they share a folder and a prefix. The parts of a split \
        record (`12-A`, `12-B`), amendments and translations (`0012-x.de.md`) may share a number. Two \
        of which one names the other's file, or supersedes their number, are P2. With \
        `--base`, a number that the base branch has taken meanwhile counts too. A gap in the numbers is no \
        finding.",
    fix: "Give the newer record the next free number, and update the references to it.",
    bad: "# 9. Retry quotes\n\n-- docs/adr/0009-cache-quotes.md --\n# 9. Cache quotes\n",
    good: "# 9. Retry quotes\n\n-- docs/adr/0010-cache-quotes.md --\n# 10. Cache quotes\n",
    check,
};

fn check(adr: &Prose, around: &Context) -> Vec<Hit> {
    let doc = adr.doc;
    let mut rivals = around.adrs.rivals(doc);
    let (Some(number), Some(first)) = (doc.number, rivals.next()) else { return Vec::new() };
    let is_meant = |other: &Document| goes_with(doc, other) || goes_with(other, doc);
    let unmeant =
        [first].into_iter().chain(rivals).find(|(other, is_on_base)| *is_on_base || !is_meant(other));
    let (rival, is_on_base) = unmeant.unwrap_or(first);
    let place = if is_on_base { " on the base branch" } else { "" };
    let span = doc.title_number.as_ref().map_or(0..0, |number| number.span.clone());
    let message = format!("number {number} is also used by `{}`{place}", adr.show(&rival.path));
    vec![Hit::at(&span, message).advice_if(unmeant.is_none())]
}

/// A second edition, or a note on the other.
fn goes_with(doc: &Document, other: &Document) -> bool {
    doc.text.contains(file_name(&other.path))
        || doc.supersedes.iter().any(|old| old.value.number == other.number)
}
