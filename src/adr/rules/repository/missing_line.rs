use crate::adr::Seat;
use crate::adr::rules::context::Context;
use crate::adr::rules::prose::{Citation, Claim, Prose};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "missing-line",
    seat: Seat::Analyst,
    priority: Priority::P1,
    history: History::Silent,
    summary: "A cited line is inside its file.",
    details: "Reads `path:12`, `path:12-20`, \"line 12 of `path`\" and links that end in `#L12`.",
    fix: "Correct the number, or cite a symbol, which stays right when the file changes.",
    bad: "# 9. Retry quotes\n\nThe delay is computed at `src/timing.py:120`.\n",
    good: "# 9. Retry quotes\n\nThe delay is computed at `src/timing.py:2`.\n",
    check,
};

fn check(adr: &Prose, around: &Context) -> Vec<Hit> {
    let past_the_end = |citation: &Citation| {
        let line = citation.line.filter(|_| citation.claim != Claim::Elsewhere)?;
        let (path, contents) = around.cited(adr, citation)?;
        let message =
            format!("line {line} of `{}` is cited, but the file has {}", adr.show(&path), contents.lines);
        (line > contents.lines).then(|| {
            Hit::at(&citation.span, message).advice_if(citation.claim == Claim::Proposed).idle_later_if(true)
        })
    };
    adr.citations().iter().filter_map(past_the_end).collect()
}
