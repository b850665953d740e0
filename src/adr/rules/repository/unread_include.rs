use crate::adr::Seat;
use crate::adr::include::unread;
use crate::adr::rules::context::Context;
use crate::adr::rules::prose::Prose;
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::base::appendix;
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "unread-include",
    seat: Seat::Analyst,
    priority: Priority::P1,
    history: History::AdvisesInForce,
    summary: "Reviewers can be shown all that the record includes from other files.",
    details: "Reports an [include](reading.md#included-text) of a URL, of a file outside the repository, of one \
        that is missing, ignored by git, a link, too large, not UTF-8 or a store of credentials, and a cycle.",
    fix: "Include a text file that is in the repository, or link to it instead.",
    bad: "# 9. Retry quotes\n\n--8<-- \"https://wiki.example/retries.md\"\n",
    good: "# 9. Retry quotes\n\n--8<-- \"src/timing.py\"\n",
    check,
};

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    let hit = |entry: appendix::Entry| {
        let why = entry.unread?;
        let hit = Hit::at(&entry.span, format!("the text cannot be reviewed, because {why}"));
        Some(match why {
            unread::NOT_TEXT => hit.fix("Save the included file as UTF-8, or link to it instead."),
            unread::CYCLE => hit.fix("Take out the include that closes the cycle."),
            unread::CONFLICT => hit.fix("Resolve the conflict in the included file."),
            _ => hit,
        })
    };
    appendix::entries(&adr.doc.text).into_iter().filter_map(hit).collect()
}
