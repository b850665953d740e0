//! Each rule's examples are true, and `docs/rules.md` is made from the rules.

use std::fmt::Write as _;

use super::{ADR, AROUND, review};
use crate::adr::rules::rule::History;
use crate::adr::rules::{self, GROUPS, Rule};
use crate::base::fixture::assert_current;

#[test]
fn each_rule_raises_its_bad_example_and_passes_its_good_one() {
    for rule in rules::all() {
        let raised =
            |example| -> Vec<_> { review(example).into_iter().filter(|f| f.rule == rule.name).collect() };
        let worst = raised(rule.bad).iter().map(|finding| finding.priority).min();
        assert_eq!(worst, Some(rule.priority), "the bad example of {}", rule.name);
        assert_eq!(raised(rule.good), [], "the good example of {}", rule.name);
    }
}

#[test]
fn the_reference_page_is_current() {
    assert_current("docs/rules.md", &page());
}

fn page() -> String {
    let mut page = "\
        <!-- Generated from src/adr/rules/ by `UPDATE_DOCS=1 cargo test is_current`. -->\n\n# Rules\n\n\
        `assize check` runs these rules, and so does the first pass of a review, where each finding goes to the \
        seat named. A record here is an ADR. See [what fails, and how to silence a finding](commands.md#assize-check).\n\n\
        | Rule | Priority | On settled history | Seat | Asks |\n|---|---|---|---|---|\n"
        .to_owned();
    for rule @ Rule { name, priority, seat, summary, .. } in rules::all() {
        let settled = match rule.history {
            History::Blocks => priority.name(),
            History::Advises => "P2",
            History::AdvisesInForce => "P2 if in force",
            History::Silent => "Not shown",
        };
        writeln!(page, "| [{name}](#{name}) | {priority} | {settled} | {seat} | {summary} |").unwrap();
    }
    for (group, rules) in GROUPS {
        write!(page, "\n## {group}\n").unwrap();
        for Rule { name, summary, details, fix, bad, good, .. } in rules {
            write!(page, "\n### {name}\n\n{summary} {details}\n\nFix: {fix}\n").unwrap();
            write!(page, "\nBad:\n\n```markdown\n{bad}```\n\nGood:\n\n```markdown\n{good}```\n").unwrap();
        }
    }
    page + &format!(
        "\n## The examples' repository\n\nEach example is `{ADR}`, beside these files. A line `-- path --` \
         starts a file.\n\n```text\n{AROUND}```\n"
    )
}
