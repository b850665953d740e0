use std::collections::HashSet;

use crate::adr::Seat;
use crate::adr::rules::context::Context;
use crate::adr::rules::prose::{Citation, Claim, Prose};
use crate::adr::rules::rule::{Hit, Rule};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "missing-file",
    seat: Seat::Analyst,
    priority: Priority::P1,
    blocks_history: false,
    summary: "A file that the record cites as existing does exist.",
    details: "A path is cited as existing when its sentence says so (\"already\", \"the existing\", \
        \"today\"), when it is to be read or reused, when it describes the present in the context section, \
        or when it is given as the home of a symbol that lives elsewhere. A file that the record proposes, \
        an example, a file spoken of in the past and an ignored file are no finding. A path may be given \
        from the root, from the record or by its ending. Unless the sentence is explicit, a path whose first \
        folder is unknown is taken to be in another project.",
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
        let is_in_this_project = match path.split_once('/') {
            Some((top, _)) => exists(top) || (*claim == Claim::Stated && around.tree.holds_code()),
            None => (*claim == Claim::Stated || symbol.is_some()) && around.tree.has_kind_of(path),
        };
        if !is_in_this_project || around.tree.may_lack(path) {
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
        hits.push(hit);
    }
    hits
}
