//! What each seat must account for. It follows from the text, the research and the terms.

use std::ops::Range;

use serde::Serialize;

use super::schedule::Task;
use super::state::Debate;
use crate::adr::rules::{Cue, Prose};
use crate::adr::{Document, Meaning, Seat, Status};
use crate::base::diff::changed_ranges;
use crate::base::folder_of;
use crate::base::text::{clip, summary};

/// Limit: Items on the analyst's list. Beyond that, neighbouring passages share an item, so none is left out.
const MOST_CLAIMS: usize = 48;
/// Limit: Items on any other reviewer's list. The same.
const MOST_ITEMS: usize = 24;
const PASSAGE_BYTES: usize = 320;
const ITEM_BYTES: usize = 900;

static FACT: Cue = Cue::new(
    r"`|\d|\b(already|current(ly)?|existing|exists?|today|previously|originally|defaults?|was|were|has been|\
    have been|no longer|twice|half|double[sd]?)\b",
);
static REQUIREMENTS: Cue =
    Cue::new(r"\b(drivers?|goals?|requirements?|constraints?|criteria|properties|invariants?|objectives?)\b");
static OBLIGATION: Cue = Cue::new(
    r"\b(must|shall|never|always|requir\w+|guarantee\w*|needs? to|at (most|least)|may not|cannot)\b",
);
static EXPOSURE: Cue = Cue::new(
    r"\b(input|request|endpoint|api\b|url|http|upload|download|pars(e|ing)|receiv|accept|send|sent|publish|\
    broadcast|gossip|peer|stor(e|ing|age)|cach|persist|log(s|ged|ging)?\b|database|file|disk|path|token|keys?\b|\
    credential|secret|password|env\b|environment|permission|auth|trust|valid|verif|check|sign|encrypt|hash|\
    network|execut|spawn|shell|plugin|public|expos|user|caller|client|third.party|external|skip|bypass|limit)",
);
static REASON: Cue = Cue::new(
    r"\b(because|since|assum\w+|so that|, so|therefore|thus|hence|rel(y|ies)|expect\w*|instead|rather than|\
    rejected|unlike|given that|in practice|enough|sufficient|safe(ly)?)\b",
);
static ROLLOUT: Cue = Cue::new(
    r"\b(migrat\w+|upgrad\w+|downgrad\w+|roll(s|ed|ing)? ?(back|out)|revert\w*|revers\w+|phases?|steps?|\
    deprecat\w+|compatib\w+|releases?|deploy\w*|delet\w+|remov\w+)\b",
);
static HISTORY: Cue = Cue::new(r"\b(change ?log|revision history)\b");

#[derive(Debug, Clone, Serialize)]
pub struct Item {
    pub item: usize,
    pub text: String,
    /// For a claim, the passages that make it. They are no evidence for it.
    #[serde(skip)]
    pub claim: Option<Vec<Range<usize>>>,
}

/// A sentence, a list item, a table's row or a code block.
struct Passage {
    span: Range<usize>,
    is_code: bool,
}

impl Debate {
    /// A seat that has a text to compare with gets only the passages that have changed since.
    pub fn checklist(&self, task: Task) -> Vec<Item> {
        let (seat, is_review) = match task {
            Task::Review(seat) => (seat, true),
            Task::Vote(seat) if self.casts.contains_key(&seat) => (seat, false),
            _ => return Vec::new(),
        };
        let doc = Document::parse(&self.path, &self.text);
        let adr = Prose::new(&doc);
        let mut spans = passages_for(seat, &adr);
        if let Some(changed) = self.baseline(seat).map(|old| changed_ranges(&self.text, old)) {
            spans.retain(|span| changed.iter().any(|it| it.start < span.end && span.start < it.end));
        }
        let is_analyst = seat == Seat::Analyst;
        let most = if is_analyst { MOST_CLAIMS } else { MOST_ITEMS };
        let count = spans.len().min(most);
        let shares = (0..count).map(|at| &spans[at * spans.len() / count..(at + 1) * spans.len() / count]);
        let mut items: Vec<_> =
            shares.map(|it| (wording(&adr, it), is_analyst.then(|| it.to_vec()))).collect();
        if is_review {
            let decisions =
                (seat == Seat::Architect).then(|| self.decisions_in_force()).into_iter().flatten();
            let questions = self.terms.checklists.get(&seat).into_iter().flatten().cloned();
            items.extend(decisions.chain(questions).map(|text| (text, None)));
        }
        items.into_iter().zip(1..).map(|((text, claim), item)| Item { item, text, claim }).collect()
    }

    fn decisions_in_force(&self) -> Vec<String> {
        let related = self.research.iter().flat_map(|research| &research.related);
        let in_force =
            related.filter(|it| matches!(it.status, None | Some(Status::Accepted | Status::Other)));
        let mut decisions: Vec<_> = in_force.map(|it| format!("{}: {}", it.path, it.title)).collect();
        decisions.push(format!("Any other accepted ADR, in {}/ or elsewhere", folder_of(&self.path)));
        decisions
    }
}

fn wording(adr: &Prose, spans: &[Range<usize>]) -> String {
    let room = (ITEM_BYTES / spans.len().max(1)).clamp(60, PASSAGE_BYTES);
    let passages: Vec<_> = spans.iter().map(|span| summary(adr.text(span), room)).collect();
    clip(&passages.join(" ¶ "), 2 * ITEM_BYTES)
}

fn passages_for(seat: Seat, adr: &Prose) -> Vec<Range<usize>> {
    use Meaning::*;
    let all = passages(adr);
    let is_in = |it: &Passage, meanings: &[Meaning]| {
        adr.sections_around(it.span.start)
            .any(|section| section.meaning.is_some_and(|it| meanings.contains(&it)))
    };
    let is_under = |it: &Passage, cue: &Cue| {
        let mut sections = adr.sections_around(it.span.start).filter(|section| section.level > 1);
        sections.any(|section| cue.is_in(adr.said(&section.heading.span)))
    };
    let says = |it: &Passage, cue: &Cue| cue.is_in(adr.said(&it.span));
    let is_weighing = |it: &Passage| is_in(it, &[Options, ProsAndCons]);
    let is_wanted = |it: &&Passage| match seat {
        _ if is_under(it, &HISTORY) => false,
        Seat::Analyst => it.is_code || says(it, &FACT),
        _ if it.is_code => false,
        Seat::Critic => {
            is_in(it, &[Drivers])
                || is_under(it, &REQUIREMENTS)
                || (says(it, &OBLIGATION) && !is_weighing(it))
        }
        // The cues are English.
        Seat::Security => {
            !is_weighing(it) && !is_in(it, &[Context]) && (says(it, &EXPOSURE) || !adr.is_english())
        }
        Seat::IndependentThinker => is_weighing(it) || is_in(it, &[Rationale]) || says(it, &REASON),
        Seat::HighLevelAdvisor => {
            let effects = [Consequences, Upsides, Downsides, Implementation, Reversibility];
            !is_weighing(it) && (is_in(it, &effects) || is_under(it, &ROLLOUT) || says(it, &ROLLOUT))
        }
        Seat::Architect | Seat::Own(_) | Seat::Generalist => false,
    };
    let wanted: Vec<_> = all.iter().filter(is_wanted).map(|it| it.span.clone()).collect();
    if wanted.is_empty() && seat == Seat::Critic {
        // With no requirement stated, the problem is the requirement.
        return all
            .iter()
            .filter(|it| is_in(it, &[Context]) && !it.is_code)
            .map(|it| it.span.clone())
            .collect();
    }
    wanted
}

/// All that the ADR says, without its headings, its metadata and its list of references.
fn passages(adr: &Prose) -> Vec<Passage> {
    let doc = adr.doc;
    let headings = doc.sections.iter().map(|it| adr.line_around(it.heading.span.start).start..it.body.start);
    let fields = doc.status_statements.iter().map(|it| &it.span).chain(doc.date.iter().map(|it| &it.span));
    let fields = fields.chain(doc.deciders.iter().map(|it| &it.span)).map(|span| adr.line_around(span.start));
    let end = doc.text.len()..doc.text.len();
    let mut gaps: Vec<_> = headings.chain(fields).chain(doc.front_matter.clone()).chain([end]).collect();
    gaps.extend(doc.verbatim.iter().cloned());
    gaps.sort_by_key(|gap| gap.start);

    let code = doc.verbatim.iter().filter(|span| !adr.text(span).trim_start().starts_with("<!--"));
    let mut all: Vec<_> = code.map(|span| Passage { span: span.clone(), is_code: true }).collect();
    let mut at = 0;
    for gap in gaps {
        while let Some(offset) = adr.said(&(at..gap.start)).find(|c: char| c.is_alphanumeric() || c == '`') {
            let start = at + offset;
            let first = start..doc.text.ceil_char_boundary(start + 1);
            at = adr.sentence_around(&first).end.clamp(first.end, gap.start.max(first.end));
            // A word or two is a label.
            let is_label = adr.said(&(start..at)).split_whitespace().count() < 3 && at - start < 24;
            all.extend((!is_label).then_some(Passage { span: start..at, is_code: false }));
        }
        at = at.max(gap.end);
    }
    all.retain(|it| !matches!(adr.meaning_at(it.span.start), Some(Meaning::References | Meaning::Deciders)));
    all.sort_by_key(|it| it.span.start);
    all
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const ADR: &str = "# 9. Cache quotes\n\nStatus: proposed\nDate: 2025-06-16\n\n## Context\nQuotes are slow to come. \
        Today `fetch()` asks the carrier each time.\n\n## Decision Drivers\n\n* Answer in a blink\n* No stale price\n\n\
        ## Considered Options\n\n* Ask a second carrier too\n\n## Decision\n\nWe store each quote in the database.\n\n\
        ```\nttl = 60\n```\n\n## Consequences\n\nA price may lag behind.\n\n## Links\n\n* The plan of 2024 is elsewhere\n";

    fn list(text: &str, amends: Option<&str>, seat: Seat) -> Vec<String> {
        let mut debate = Debate::default();
        (debate.path, debate.text, debate.amends) = ("adr/9.md".into(), text.into(), amends.map(Into::into));
        debate.checklist(Task::Review(seat)).into_iter().map(|item| item.text).collect()
    }

    #[test]
    fn each_seat_gets_the_passages_of_its_own_field() {
        let lists = Seat::SIX.map(|seat| list(ADR, None, seat).join(" | "));
        let expected = [
            "Any other accepted ADR, in adr/ or elsewhere",
            "Answer in a blink | No stale price",
            "Ask a second carrier too",
            "We store each quote in the database",
            "Today `fetch()` asks the carrier each time. | ``` ttl = 60 ```",
            "A price may lag behind",
        ];
        assert_eq!(lists.map(|it| it.replace('.', "")), expected.map(|it| it.replace('.', "")));
    }

    #[test]
    fn an_amendment_lists_only_what_it_changes() {
        let amended = ADR.replace("ttl = 60", "ttl = 90");
        assert_eq!(list(&amended, Some(ADR), Seat::Analyst), ["``` ttl = 90 ```"]);
        assert!(list(&amended, Some(ADR), Seat::Critic).is_empty());
    }

    #[test]
    fn claims_beyond_the_cap_share_items_and_none_is_lost() {
        let claims: String = (100..230).map(|n| format!("* The queue holds {n} jobs\n")).collect();
        let items = list(&format!("# T\n\n## Context\n\n{claims}"), None, Seat::Analyst);
        assert_eq!(items.len(), MOST_CLAIMS);
        assert!((100..230).all(|n| items.iter().any(|item| item.contains(&format!("holds {n} jobs")))));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        #[test]
        fn passages_never_overlap(text in "(é語 1|`|```|\n|\n\n|\\. |## |\\* |\\||must be|<!--|-->|Status: accepted){0,40}") {
            let doc = Document::parse("a.md", &text);
            let prose: Vec<_> = passages(&Prose::new(&doc)).into_iter().filter(|it| !it.is_code).collect();
            prop_assert!(prose.iter().all(|it| doc.text.get(it.span.clone()).is_some()));
            prop_assert!(prose.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
        }
    }
}
