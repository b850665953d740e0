use std::collections::HashSet;

use crate::adr::Seat;
use crate::adr::rules::context::Context;
use crate::adr::rules::prose::{Claim, Cue, Prose, is_identifier, names_in};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "missing-symbol",
    seat: Seat::Analyst,
    priority: Priority::P1,
    history: History::AdvisesInForce,
    summary: "A function, type or constant that the record cites as existing does exist.",
    details: "A symbol placed in a file, as in \"`fetch` in `src/quotes.py`\" or `src/quotes.py::fetch`, \
        must appear in that file. One called existing without a file must appear somewhere outside the \
        records. The search is by whole word and works for any language. A symbol that the record proposes \
        is no finding. Outside inline code, `fetch()` and \"the fetchQuote function\" are symbols too.",
    fix: "Correct the name or the file. If it is yet to be written, say so.",
    bad: "# 9. Retry quotes\n\nWe will reuse `backoff_delay` from `src/timing.py`.\n",
    good: "# 9. Retry quotes\n\nWe will reuse `jittered_delay` from `src/timing.py`.\n",
    check,
};

/// Spelled as only code is: with an underscore, an inner capital or a call's brackets.
static CODE_LIKE: Cue = Cue::new(r"[A-Za-z0-9]_[A-Za-z0-9]|[a-z][A-Z]|\)$");
static EXISTENCE: Cue =
    Cue::new(r"existing|exists (already|today)|already (exists|implemented|defined|written)");
static CALLED_EXISTING: Cue =
    Cue::new(r"\bexisting( (function|method|class|helper|constant|type|module))? $");
static SAID_TO_EXIST: Cue = Cue::new(
    r"^( (function|method|class|helper))?,? ((which|that) )?(already exists|exists (already|today)|(is|\
    are) already (implemented|defined|written))",
);

fn check(adr: &Prose, around: &Context) -> Vec<Hit> {
    let mut hits = Vec::new();
    let mut placed = HashSet::new();
    for citation in adr.citations() {
        let Some((symbol, span)) = &citation.symbol else { continue };
        placed.insert(span.start);
        if matches!(citation.claim, Claim::Proposed | Claim::Elsewhere) {
            continue;
        }
        let Some((path, contents)) = around.cited(adr, citation) else { continue };
        // "The existing `a.py`" says nothing of a symbol that will be put into it.
        if contents.names(symbol) || Claim::about(adr, span, &adr.sentence_around(span)) == Claim::Proposed {
            continue;
        }
        let hit = Hit::at(
            span,
            format!(
                "`{}` is cited as being in `{}`, which never names it",
                adr.show(symbol),
                adr.show(&path)
            ),
        );
        // Later on, a bare name may lead to another file than the one that was meant.
        let is_guessed = !citation.path.contains('/') && citation.path != path;
        let hit = hit.idle_later_if(is_guessed || adr.is_dated(span));
        hits.push(if citation.claim.is_of_existence() { hit } else { hit.if_code_has(symbol).advice() });
    }
    let mut sentences: Vec<_> =
        EXISTENCE.find_all(&adr.prose).map(|word| adr.sentence_around(&word)).collect();
    sentences.dedup();
    let names: Vec<_> = sentences.iter().flat_map(|sentence| names_in(adr, sentence)).collect();
    for (name, span) in names.iter().filter(|(_, span)| placed.insert(span.start)) {
        let Some(symbol) = is_identifier(name).filter(|_| CODE_LIKE.is_in(name)) else {
            continue;
        };
        let sentence = adr.sentence_around(span);
        let is_explicit = CALLED_EXISTING.is_in(adr.said(&(sentence.start..span.start)))
            || SAID_TO_EXIST.is_in(adr.said(&(span.end..sentence.end)));
        if is_explicit && Claim::about(adr, span, &sentence) == Claim::Stated && around.tree.holds_code() {
            let message = format!(
                "`{}` is cited as existing, but no file in the repository names it",
                adr.show(&symbol)
            );
            // With no file named, it may be a dependency's.
            hits.push(Hit::at(span, message).idle_later_if(true).unless_code_has(&symbol));
        }
    }
    hits
}
