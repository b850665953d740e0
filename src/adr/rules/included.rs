//! How the rules treat an ADR that includes text from other files.

use super::prose::Prose;
use super::rule::{Hit, Rule};
use crate::adr::Document;
use crate::base::appendix;

/// The rules that look for faults in included text. The others report on the ADR's own file.
const ON_INCLUDED_TEXT: [&str; 2] = ["pasted-credential", "unread-include"];

type Hits = Vec<(&'static Rule, Hit)>;

/// `run` gives the rules' hits on an ADR. Those that come back all point into the ADR's own text.
pub fn hits(whole: &Prose, own: &Prose, run: impl Fn(&Prose) -> Hits) -> Hits {
    let Document { path, text, .. } = whole.doc;
    // A section or an option that the ADR seems to lack may be in what it includes.
    let as_read = run(&Prose::new(&Document::parse_own(path, &appendix::inlined(text))));
    let mut hits = run(own);
    hits.retain(|(rule, hit)| {
        let stands = |(other, it): &(&Rule, Hit)| {
            other.name == rule.name && (!hit.span.is_empty() || it.message == hit.message)
        };
        ON_INCLUDED_TEXT.contains(&rule.name) || as_read.iter().any(stands)
    });

    let entries = appendix::entries(text);
    let included = run(whole).into_iter().filter(|(rule, _)| ON_INCLUDED_TEXT.contains(&rule.name));
    for (rule, hit) in included.filter(|(_, hit)| hit.span.start >= own.doc.text.len()) {
        let above = &entries[..entries.partition_point(|entry| entry.span.start <= hit.span.start)];
        let Some(entry) = above.last() else { continue };
        // For a nested include, the one in the ADR that leads to it.
        let span = above
            .iter()
            .rev()
            .find_map(|it| own.doc.text.find(it.directive).map(|at| at..at + it.directive.len()));
        let message = format!("in what `{}` includes, {}", whole.show(entry.directive), hit.message).into();
        hits.push((rule, Hit { span: span.unwrap_or_default(), message, ..hit }));
    }
    hits
}
