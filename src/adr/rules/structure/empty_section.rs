use crate::adr::rules::context::Context;
use crate::adr::rules::prose::Prose;
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{Meaning, Seat};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "empty-section",
    seat: Seat::Architect,
    priority: Priority::P1,
    history: History::Silent,
    summary: "A heading has something under it.",
    details: "An empty context, decision or consequences section is P1, and any other is P2. A comment \
        is not content.",
    fix: "Write the section, or remove its heading.",
    bad: "# 9. Retry quotes\n\n## Consequences\n\n<!-- later -->\n",
    good: "# 9. Retry quotes\n\n## Consequences\n\nAn outage takes longer to show.\n",
    check,
};

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    let sections = || adr.passages().iter().filter(|passage| passage.is_section);
    // "Decision Outcome" may be followed at once by a "Decision" of the same level.
    let is_filled =
        |meaning| sections().any(|other| other.meaning == Some(meaning) && adr.has_content(&other.body));
    let mut empty = sections().filter(|section| !adr.has_content(&section.body)).peekable();
    if empty.peek().is_none() {
        return Vec::new();
    }
    let mut needed = vec![Meaning::Context, Meaning::Decision, Meaning::Consequences];
    needed.retain(|meaning| !is_filled(*meaning));
    if is_filled(Meaning::Upsides) || is_filled(Meaning::Downsides) {
        needed.retain(|meaning| *meaning != Meaning::Consequences);
    }
    empty
        // "Status: accepted" says it all in the heading.
        .filter(|section| !adr.said(&section.name).trim_end_matches(':').contains(':'))
        .map(|section| {
            Hit::at(&section.name, format!("the section \"{}\" is empty", adr.show(adr.text(&section.name))))
                .advice_if(!section.meaning.is_some_and(|meaning| needed.contains(&meaning)))
        })
        .collect()
}
