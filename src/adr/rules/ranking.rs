//! Gives what the rules found its priority, and leaves out what nobody would act on.

use std::collections::HashSet;

use super::exemptions::{self, Exemptions};
use super::rule::{Hit, Rule};
use super::settings::Level;
use super::{Diagnostic, Settings};
use crate::adr::{Document, Seat, name};
use crate::base::{file_name, folder_of};
use crate::engine::Priority;

/// Limit: Findings of one rule in one file. The worst are kept.
const MOST_PER_RULE: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// No part of the change under judgement.
    Untouched,
    Settled,
    /// A committed proposal that nobody is editing.
    Waiting,
    Open,
    UnderReview,
}

/// What the rules found in an ADR, and what the ADR asks to be excused from.
pub struct Raised {
    pub hits: Vec<(&'static Rule, Hit)>,
    pub exemptions: Exemptions,
}

/// A file's findings, and the overrides that applied, each as its index and a rule.
#[derive(Default)]
pub struct Ranked {
    pub findings: Vec<Diagnostic>,
    pub overridden: Vec<(usize, &'static str)>,
    /// Whether history gets only what someone would act on.
    is_quiet: bool,
    is_retired: bool,
}

/// `known` is what was raised on the text that `doc` amends, and how that stands.
pub fn rank(
    settings: &Settings,
    doc: &Document,
    raised: Raised,
    standing: Standing,
    known: Option<(Raised, Standing)>,
    is_quiet: bool,
) -> Ranked {
    let (mut known, history) =
        known.map_or((Vec::new(), standing), |(raised, history)| (raised.hits, history));
    let Raised { hits, mut exemptions } = raised;
    let mut ranked = Ranked { is_quiet, is_retired: is_put_away(doc), ..Ranked::default() };
    for (rule, hit) in hits {
        let same = known.iter().position(|(old, was)| {
            (old.name, &was.message, was.is_advice) == (rule.name, &hit.message, hit.is_advice)
        });
        let standing = same.map(|at| known.swap_remove(at)).map_or(standing, |_| history);
        let Some(reason) = exemptions.silence(rule.name, &hit) else {
            ranked.add(settings, rule, &doc.path, hit, standing);
            continue;
        };
        // The author wrote the exemption, so the reviewers get to see it.
        let is_serious = ranked.priority(settings, rule, &doc.path, &hit).is_some_and(Priority::is_serious);
        if standing == Standing::UnderReview && is_serious {
            let message = format!("{} (silenced in the record: {reason})", hit.message).into();
            ranked.add(settings, rule, &doc.path, Hit { message, ..hit }.advice(), standing);
        }
    }
    for hit in exemptions.unused() {
        ranked.add(settings, &exemptions::RULE, &doc.path, hit, standing);
    }
    keep_the_worst(&mut ranked.findings);
    number_lines(&doc.text, &mut ranked.findings);
    ranked
}

impl Ranked {
    /// The priority of a hit on an open ADR, or `None` if its rule is off.
    fn priority(&mut self, settings: &Settings, rule: &Rule, path: &str, hit: &Hit) -> Option<Priority> {
        let (level, by) = settings.level(rule.name, path).unwrap_or((Level::At(rule.priority), None));
        self.overridden.extend(by.map(|index| (index, rule.name)));
        match level {
            Level::Off => None,
            Level::At(_) if hit.is_advice => Some(Priority::P2),
            Level::At(priority) => Some(priority),
        }
    }

    pub fn add(&mut self, settings: &Settings, rule: &Rule, path: &str, hit: Hit, standing: Standing) {
        let Some(priority) = self.priority(settings, rule, path, &hit) else { return };
        let (is_history, is_at_rest) = match standing {
            // A credential leaks for as long as it stays.
            Standing::Untouched => (!(rule.blocks_history() && rule.seat == Seat::Security), true),
            Standing::Settled => (!rule.blocks_history(), true),
            Standing::Waiting => (false, !priority.is_serious()),
            Standing::Open | Standing::UnderReview => (false, false),
        };
        let is_idle = hit.is_advice || hit.is_idle_later || !rule.speaks_on_history(self.is_retired);
        if self.is_quiet && is_at_rest && is_idle {
            return;
        }
        self.findings.push(Diagnostic {
            rule: rule.name,
            seat: rule.seat,
            priority: if is_history { Priority::P2 } else { priority },
            path: path.to_owned(),
            span: hit.span,
            line: 1,
            message: hit.message,
            fix: hit.fix.unwrap_or(rule.fix.into()),
        });
    }
}

/// Some teams retire an ADR by moving it, and leave its status as it was.
pub fn is_put_away(doc: &Document) -> bool {
    let shelves = ["archive", "archived", "deprecated", "rejected", "retired", "superseded"];
    doc.is_retired() || name::is_any(file_name(folder_of(&doc.path)), &shelves)
}

fn keep_the_worst(findings: &mut Vec<Diagnostic>) {
    if findings.len() > MOST_PER_RULE {
        findings.sort_by_key(|finding| (finding.rule, finding.priority));
        let of_one_rule = findings.chunk_by(|a, b| a.rule == b.rule);
        *findings = of_one_rule.flat_map(|findings| findings.iter().take(MOST_PER_RULE)).cloned().collect();
    }
}

pub fn number_lines(text: &str, findings: &mut [Diagnostic]) {
    findings.sort_by_key(|finding| (finding.span.start, finding.priority));
    let (mut offset, mut line) = (0, 1);
    for finding in findings {
        let passed = text.as_bytes().get(offset..finding.span.start).unwrap_or_default();
        line += memchr::memchr_iter(b'\n', passed).count();
        (offset, finding.line) = (finding.span.start, line);
    }
}

pub fn idle_overrides(settings: &Settings, applied: &[(usize, &str)]) -> Vec<Hit> {
    let applied: HashSet<_> = applied.iter().copied().collect();
    let mut hits = Vec::new();
    for (index, entry) in settings.overrides.iter().enumerate() {
        for (rule, level) in &entry.levels {
            // A raised level is a standard to keep, and no exemption.
            let is_exemption = match level {
                Level::Off => true,
                Level::At(priority) => super::named(&rule.0).is_some_and(|rule| *priority > rule.priority),
            };
            if is_exemption && !applied.contains(&(index, rule.0.as_str())) {
                let paths = entry.paths.written.join(", ");
                hits.push(Hit::omission(format!(
                    "the override of `{}` for {paths} matches no finding",
                    rule.0
                )));
            }
        }
    }
    hits
}
