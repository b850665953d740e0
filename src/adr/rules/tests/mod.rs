//! The rules, run on small repositories.

mod reasoning;
mod reference;
mod repository;
mod robustness;
mod structure;

use std::fs;

use super::{Diagnostic, Scope, Settings, check, first_pass};
use crate::adr::{self, Collection, Document};
use crate::base::Repo;
use crate::engine::Priority;

const BLOCKS: Option<Priority> = Some(Priority::P1);
const ADVISES: Option<Priority> = Some(Priority::P2);
const PASSES: Option<Priority> = None;

const ADR: &str = "docs/adr/0009-retry-quotes.md";

/// The repository around every example.
const AROUND: &str = "\
-- src/timing.py --
def jittered_delay(attempt):
    return 0.2 * 2 ** attempt
-- src/quotes.py --
def fetch_quote(url):
    return get(url)
-- docs/adr/0007-redis-queue.md --
# 7. Queue work in Redis

Status: superseded by [ADR 8](0008-database-queue.md)
-- docs/adr/0008-database-queue.md --
# 8. Queue work in the database

Status: accepted

Supersedes: [ADR 7](0007-redis-queue.md)

## Decision

Jobs are rows in a table.
";

/// The findings on the ADR that `example` begins with, and on the code. A line `-- path --` starts another file.
fn review(example: &str) -> Vec<Diagnostic> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(crate::base::CONFIG_FILE), "").unwrap();
    let mut files: Vec<(&str, String)> = vec![(ADR, String::new())];
    for line in example.lines().chain(AROUND.lines()) {
        match line.strip_prefix("-- ").and_then(|line| line.strip_suffix(" --")) {
            Some(path) => files.push((path, String::new())),
            None => files.last_mut().unwrap().1.extend([line, "\n"]),
        }
    }
    for (path, text) in files.iter().rev() {
        crate::base::write_atomically(&folder.path().join(path), text.as_bytes()).unwrap();
    }
    let repo = Repo::around(folder.path()).unwrap();
    let collection = Collection::load(&repo, &adr::Settings::default(), &[]).unwrap();
    let source =
        crate::base::Source::decode(files[0].1.clone().into()).map(|it| it.with_includes(ADR, &repo));
    let doc = Document::parse(ADR, source.as_ref().map_or(&files[0].1, |it| it.text()));
    let mut findings = first_pass(&repo, &Settings::default(), &collection, &doc, None);
    let scope = Scope { rules: &[&super::repository::stale_citation::RULE], ..Scope::default() };
    let in_code = check(&repo, &Settings::default(), &collection, scope).unwrap().diagnostics;
    findings.extend(in_code.into_iter().filter(|it| it.rule != "unreadable"));
    findings
}

/// Asserts the priority of the worst finding of `rule` on each text, put in place of the `@` in `frame`.
#[track_caller]
fn expect(rule: &str, worst: Option<Priority>, frame: &str, texts: &[&str]) {
    let wrong = texts.iter().filter_map(|text| {
        let mut findings = review(&format!("# 9. Retry quotes\n\n{}\n", frame.replace('@', text)));
        findings.retain(|finding| finding.rule == rule);
        let messages: Vec<_> = findings.iter().map(|finding| (finding.priority, &finding.message)).collect();
        (findings.iter().map(|finding| finding.priority).min() != worst)
            .then(|| format!("{text:?}: {messages:?}"))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{rule} should give {worst:?} for:\n{}", wrong.join("\n"));
}
