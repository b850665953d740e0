use std::collections::HashSet;

use crate::adr::Seat;
use crate::adr::rules::context::Context;
use crate::adr::rules::prose::{Citation, Claim, Cue, Prose};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "missing-file",
    seat: Seat::Analyst,
    priority: Priority::P1,
    history: History::Silent,
    summary: "A file that the record cites as existing does exist.",
    details: "A path is cited as existing when its sentence says so (\"already\", \"the existing\", \
        \"today\"), when it is to be read or reused, when it describes the present in the context section, \
        or when it is given as the home of a symbol that lives elsewhere. A file that the record proposes, \
        an example, a file spoken of in the past and an ignored file are no finding. A path may be given \
        from the root, from the record, by its ending or shortened. Unless the sentence is explicit, a path whose first \
        folder is unknown is taken to be in another project. So is one with a named owner, or one that ends an \
        address or a longer path in the record. A kind of file, such as `.test.ts`, is no path. A bare name such as \
        `export.csv` or `config.toml` may be a file of the running program, and is P2.",
    fix: "Correct the path. If the file is yet to be written, say so.",
    bad: "# 9. Retry quotes\n\n\
        The waits come from `jittered_delay`, which already exists in `src/backoff.py`.\n",
    good: "# 9. Retry quotes\n\n\
        We will add `src/backoff.py`, and reuse `jittered_delay` from `src/timing.py`.\n",
    check,
};

fn check(adr: &Prose, around: &Context) -> Vec<Hit> {
    let mut reported = HashSet::new();
    let mut hits = Vec::new();
    for citation in adr.citations().iter().filter(|citation| !citation.is_link) {
        let Citation { path, claim, span, .. } = citation;
        let exists = |path: &str| !around.tree.locate(path, &adr.doc.path).is_empty();
        let symbol = citation.symbol.as_ref().map(|(symbol, _)| symbol);
        let is_placed = *claim == Claim::Unclear && (citation.line.is_some() || symbol.is_some());
        if !(claim.is_of_existence() || is_placed) || reported.contains(path) || exists(path) {
            continue;
        }
        let is_from_root = path.split_once('/').is_some_and(|(top, _)| around.tree.has(top));
        if !is_from_root && around.tree.has_longer(path) {
            continue;
        }
        // An unknown `auth-service/` is more likely a repository than a folder.
        let is_in_this_project = match path.split_once('/') {
            Some((top, _)) => {
                exists(top) || (*claim == Claim::Stated && !top.contains('-') && around.tree.holds_code())
            }
            None => (*claim == Claim::Stated || symbol.is_some()) && around.tree.has_kind_of(path),
        };
        if !is_in_this_project
            || around.tree.may_lack(path)
            || is_a_kind(adr, around, citation)
            || is_foreign(adr, around, citation)
        {
            continue;
        }
        let mut hit = Hit::at(
            span,
            format!("`{}` is cited as existing, but the repository has no such file", adr.show(path)),
        );
        if let Some(namesake) = around.tree.namesake(path) {
            hit = hit.fix(format!("Correct the path; there is `{}`.", adr.show(namesake)));
        }
        match symbol {
            Some(symbol) if is_placed && citation.line.is_none() => hit = hit.if_code_has(symbol),
            _ => drop(reported.insert(path)),
        }
        let is_sure = is_from_root && *claim == Claim::Stated;
        hits.push(hit.advice_if(citation.may_be_data()).idle_later_if(!is_sure || adr.is_dated(span)));
    }
    hits
}

/// An ending such as `.test.ts`, or a name that many files have.
fn is_a_kind(adr: &Prose, around: &Context, Citation { path, span, .. }: &Citation) -> bool {
    static ENDING: Cue = Cue::new(r"^[._](test|spec|d|min|stories|module|config|gen|generated|pb)\.");
    static BEFORE: Cue =
        Cue::new(r"\b(each|every|any|per-\w+|corresponding|matching|companion|ends? (in|with)) $");
    static AFTER: Cue = Cue::new(r"^ (files|suffix|extension|ending|convention)\b");
    let sentence = adr.sentence_around(span);
    !path.contains('/')
        && (ENDING.is_in(path)
            || (path.starts_with(['.', '_']) && around.tree.has_name_ending(path))
            || BEFORE.is_in(adr.said(&(sentence.start..span.start)))
            || AFTER.is_in(adr.said(&(span.end..sentence.end))))
}

/// Whether the ADR shows, here or elsewhere, that the file is another project's.
fn is_foreign(adr: &Prose, around: &Context, Citation { path, span, .. }: &Citation) -> bool {
    static OWNER_BEFORE: Cue = Cue::new(
        r"(?:\b([A-Z][\w.-]+|[a-z]\w*-[\w-]+)['’]s(?: own)?|^(?:[-*+] )?([a-z]\w*[-/][\w-]+):?|\b[Ii]n ([A-Z][a-z]\w+),|\
        `([a-z]\w*-[\w-]+)`) $",
    );
    static OWNER_AFTER: Cue = Cue::new(r"^ (?:in|of|from) ([A-Z][a-z]\w+)");
    static NO_PROJECT: Cue = Cue::new(
        r"^(today|yesterday|(jan|febr)uary|march|april|may|june|july|august|(septem|octo|novem|decem)ber|phase|\
        step|option|section|production|adr.*)$",
    );
    let sentence = adr.sentence_around(span);
    let before = OWNER_BEFORE.regex().captures(adr.text(&(sentence.start..span.start)));
    let owner = before.or_else(|| OWNER_AFTER.regex().captures(adr.text(&(span.end..sentence.end))));
    let owner = owner.and_then(|found| Some(found.iter().skip(1).flatten().next()?.as_str().to_lowercase()));
    let is_known = |name: &str| around.tree.ending_in(name).next().is_some();
    let ends_a_foreign_path = |(at, _): (usize, &str)| {
        let lead = adr.text(&(adr.line_around(at).start..at));
        let lead = lead.rsplit([' ', '`', '(', '<', '[']).next().unwrap_or_default();
        !lead.is_empty()
            && (lead.contains("://")
                || lead.split('/').next().is_some_and(|top| !top.starts_with('.') && !is_known(top)))
    };
    owner.is_some_and(|name| !NO_PROJECT.is_in(&name) && !is_known(&name))
        || adr.doc.text.match_indices(&format!("/{path}")).any(ends_a_foreign_path)
}
