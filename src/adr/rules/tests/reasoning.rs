//! Each flaw in an ADR's reasoning, in many wordings, with its sound twins.

use super::{ADVISES, BLOCKS, PASSES, expect};

const CHOOSES: &str = "@\n\n## Decision Outcome\n\nChosen option: \"Bounded retries\", because it is safe.";

#[test]
fn one_option_or_none() {
    let alone = [
        "## Context\n\nOne quote in sixty fails.",
        "## Considered Options\n\n1. Bounded retries\n   - three attempts\n   - with jitter",
        "## Considered Options\n\n* Bounded retries\n\nNo other option was considered.",
        "## Considered Options\n\n* Bounded retries\n* {title of option 2}",
        "## Considered Options\n\n* Bounded retries\n* None",
        "## Considered Options\n\nBounded retries.",
        "## Considered Options\n\nWe looked only at bounded retries, which the team knows and likes.",
        "## Considered Options\n\nThis is the only viable option, and we did not evaluate others.",
        "## Options\n\n### Option 1: Bounded retries\n\n* Good, because it is safe.\n* Bad, because it is slow.",
        "## Options\n\n| Option | Cost |\n|---|---|\n| Bounded retries | low |",
        "## Options\n\n**Bounded retries**\n\n- simple\n- safe",
        "## Options\n\n* Bounded retries\n\n## Pros and Cons of the Options\n\n\
         ### Bounded retries\n\n* Good, because a\n* Bad, because b",
        "## Considered Alternatives\n\n* Bounded retries",
        "## Alternatives\n\nNone.",
        "## Alternatives\n\nNo alternatives were considered, but we may look later.",
        "## Context\n\nWe compared the logs of May and June.\n\n## Options\n\n* Bounded retries",
        "## Options\n\n* Bounded retries\n\n## Notes\n\nA fourth attempt is rejected as too late.",
    ];
    expect("too-few-options", BLOCKS, CHOOSES, &alone);
}

#[test]
fn two_options() {
    let compared = [
        "## Options\n\n1. Bounded retries\n2. Do nothing",
        "## Options\n\n* Bounded retries\n* No retries",
        "## Options\n\n* Bounded retries\n* No other change than a longer timeout",
        "## Options\n\n### `tenacity`\n\nA library.\n\n### `backoff`\n\nAnother.",
        "## Options\n\n| Option | Cost |\n|---|---|\n| Bounded retries | low |\n| Hedging | high |",
        "## Options\n\n| Criterion | Bounded retries | Hedging |\n|---|---|---|\n| Cost | low | high |",
        "## Options\n\n**Bounded retries.** Safe.\n\n**Hedging.** Fast.",
        "## Options\n\nWe weighed bounded retries against hedging.",
        "## Alternatives Considered\n\n* Hedging doubles the traffic.",
        "## Alternatives Considered\n\nHedging doubles the traffic.",
        "**Alternatives considered:**\n\n- Hedging",
        "## Option A: Bounded retries\n\nSafe.\n\n## Option B: Hedging\n\nFast.",
        "## Betrachtete Optionen\n\n* Wiederholen\n* Nichts tun",
    ];
    expect("too-few-options", PASSES, CHOOSES, &compared);
    expect(
        "too-few-options",
        ADVISES,
        CHOOSES,
        &["## Context\n\nWe also considered hedging, which costs more."],
    );
}

#[test]
fn the_choice() {
    let frame =
        "## Considered Options\n\n* Bounded retries\n* Parallel requests\n\n## Decision\n\nChosen option: @";
    expect(
        "unlisted-choice",
        BLOCKS,
        frame,
        &["\"Cached prices\"", "**Option 3**, because", "A cache, because"],
    );
    let listed = [
        "\"Retry with a bound\"",
        "Option 2, because",
        "**B**, because",
        "both, because",
        "\"[Bounded retries](#a)\"",
    ];
    expect("unlisted-choice", PASSES, frame, &listed);
}

#[test]
fn downsides() {
    let frame = "## Consequences\n\n@";
    let rosy = [
        "* Good, because it costs less.\n* Neutral, because nothing else changes.",
        "### Positive\n\n- No more errors\n\n### Negative\n\n- None",
        "**Pros:**\n\n- Less risk\n\n**Cons:** None identified.",
    ];
    expect("no-downside", BLOCKS, frame, &rosy);
    let honest = [
        "### Positive\n\n- Fewer errors\n\n### Negative\n\n- Slower",
        "Errors become rare, but an outage takes longer to show.",
        "* Good, because it is safe.\n\n## Risks\n\nA carrier may be flooded.",
        "* Good, because it is safe.\n* Customers wait longer for an error.",
    ];
    expect("no-downside", PASSES, frame, &honest);
    expect("no-downside", ADVISES, frame, &["The customers are happy and the team is proud."]);
}

#[test]
fn confirmation() {
    let frame = "## Context\n\nNobody will check the logs.\n\n## Decision\n\nWe retry the call.\n\n@";
    expect("no-confirmation", BLOCKS, frame, &["", "## Confirmation\n\nTBD"]);
    let given = ["## Success Metrics\n\nUnder one in 300.", "We will measure the error rate in May."];
    expect("no-confirmation", ADVISES, frame, &["The team owns the unit tests."]);
    expect("no-confirmation", PASSES, frame, &given);
}

const POINTS: [&str; 5] = ["Rollback", "Vendor lock-in", "Exit strategy", "Legacy impact", "Data migration"];
const ASSESSMENT: &str = "## Decision\n\nWe retry the call.\n\n## Reversibility Assessment\n\n@";

/// `shape` once for each point, with the point in place of its `@`.
fn each_point(shape: &str) -> String {
    POINTS.map(|point| shape.replace('@', point)).concat()
}

#[test]
fn reversibility_named_but_not_assessed() {
    let shapes = [
        "* @\n",
        "* **@:**\n",
        "* **@:** TBD\n",
        "* **@:** To be decided after the launch.\n",
        "* **@:** Not assessed yet.\n",
        "* @: N/A\n",
        "* @: {describe it}\n",
        "- [ ] **@**: Changes can be undone\n",
        "### @\n\n",
        "| @ | |\n",
    ];
    let texts = shapes.map(each_point);
    expect("reversibility", BLOCKS, ASSESSMENT, &texts.each_ref().map(String::as_str));
    let vague = [
        "",
        "This decision is reversible.",
        "We can go back to the old provider with our data.",
        "To roll back we switch to the old provider again, which keeps its data for a month. That takes an hour \
         at most, needs nobody from another team, and has been rehearsed.",
        "Rollback, vendor lock-in, exit strategy, legacy impact and data migration were all considered.",
        "We will look at rollback, vendor lock-in, the exit strategy, legacy impact and data migration in a later \
         revision of this record, once the team has had the time to do so properly.",
        "* Rollback: Set the limit to one.\n* Vendor lock-in: None is added.\n* Exit strategy: Delete the loop.",
    ];
    expect("reversibility", BLOCKS, ASSESSMENT, &vague);
    expect(
        "reversibility",
        BLOCKS,
        "## Decision\n\n@",
        &["We retry.", "A failed write is rolled back at once."],
    );
}

#[test]
fn reversibility_assessed() {
    let shapes = [
        "* **@:** It takes a day of work.\n",
        "- [x] @ - it takes a day of work\n",
        "**@.** It takes a day of work.\n\n",
        "@: N/A, as nothing is kept.\n\n",
        "### @\n\nIt takes a day of work.\n\n",
        "| @ | Low | It takes a day |\n",
        "1. **@**\n   - It takes a day of work.\n",
    ];
    let texts = shapes.map(each_point);
    expect("reversibility", PASSES, ASSESSMENT, &texts.each_ref().map(String::as_str));
    let reworded = [
        "Setting the limit to one takes us back in minutes. The loop ties us to no supplier. Should a proxy replace \
         it, we delete the loop. Existing callers keep their signatures. Nothing is stored.",
        "* Undoing it: Set the limit to one.\n* Suppliers: None is added.\n* Leaving: Delete the loop.\n\
         * Existing callers: They wait longer.\n* Stored data: There is none.",
    ];
    expect("reversibility", PASSES, ASSESSMENT, &reworded);
    expect("reversibility", PASSES, "@", &[&each_point("## @\n\nIt takes a day of work.\n\n")]);
    let terse = each_point("* @: It takes a day.\n").replacen("It takes a day.", "None", 1);
    expect("reversibility", ADVISES, ASSESSMENT, &[&terse]);
}

#[test]
fn a_label_that_says_what_the_alternatives_are_for() {
    let frame = "## Context\n\nIt fails.\n\n@\n\n* A cache: too stale.\n* One attempt: too frail.";
    let labels = [
        "**Alternatives considered for adding multi-language structural inspection:**",
        "**Alternatives considered for retries**",
        "**Options we evaluated before we settled on a loop of our own in the client**:",
        "Alternatives to a retry loop in the checkout service's own client:",
        "### Approaches considered for hiding the faults of the carriers",
    ];
    expect("too-few-options", PASSES, frame, &labels);
    expect(
        "too-few-options",
        BLOCKS,
        frame,
        &["**Settings for the loop that the client of checkout runs:**"],
    );
}

#[test]
fn a_downside_under_a_label_in_the_middle_of_a_paragraph() {
    let frame = "## Consequences\n\n**Pros:** brief faults stay\nhidden. @";
    expect(
        "no-downside",
        PASSES,
        frame,
        &["**Cons:** an outage shows late.", "Risks: an outage shows late."],
    );
    expect("no-downside", BLOCKS, frame, &["**Cons:** none."]);
}
