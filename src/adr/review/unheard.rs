//! What the rules find in a text that its debate never had before it, as they were off or lowered then.

use super::history::History;
use crate::adr::debate::{Check, Debate, State};
use crate::adr::rules::{self, Diagnostic, Rule, Settings};
use crate::adr::{AdrConfig, Collection, Document, Status, status_edits};
use crate::base::{Repo, Source, content_digest};
use crate::engine::Priority;

/// A rule about other files may find something new at any time, so only this note tells that it was not run.
const LOOSENED: &str = "an uncommitted change to assize.toml turns this rule off or lowers it";

/// The notes for a review under `used`, where the gate will go by `trusted`.
pub fn notes_on_loosened_rules(used: &Settings, trusted: &Settings, path: &str) -> Vec<Check> {
    let loosened = rules::all().filter(|it| !it.reads_text_alone() && used.is_looser(trusted, it, path));
    let note = |rule: &Rule| Check {
        rule: rule.name.to_owned(),
        seat: rule.seat,
        priority: Priority::P2,
        message: LOOSENED.into(),
        fix: "Commit that change on its own, since the gate goes by the committed rules.".into(),
        quote: String::new(),
        line: 1,
    };
    loosened.map(note).collect()
}

/// The configurations that a review on this branch may have been held under.
pub fn configurations_since(base: &str, history: &History) -> anyhow::Result<Vec<AdrConfig>> {
    Ok(history.configurations(&history.since(base)?))
}

/// The rules that a text which has passed its review is held to.
pub struct Standard<'a> {
    pub repo: &'a Repo,
    pub trusted: &'a AdrConfig,
    /// Those of the change itself.
    pub proposed: &'a [AdrConfig],
}

impl Standard<'_> {
    /// The gravest finding. Text that no change touches answers only to the rules that hold for history too.
    pub fn unheard(&self, debate: &Debate, doc: &Document, is_untouched: bool) -> Option<Diagnostic> {
        let was_loosened = |rule: &Rule| {
            debate.checks.iter().any(|check| check.rule == rule.name && check.message == LOOSENED)
                || self.proposed.iter().any(|it| it.rules.is_looser(&self.trusted.rules, rule, &doc.path))
        };
        // Compiling the rules' patterns would take longer than all the rest of the gate.
        let have_run = debate.rules == Some(self.trusted.rules.digest_on_text(&doc.path));
        let applies = |rule: &Rule| match (is_untouched, rule.reads_text_alone()) {
            (_, true) if have_run => false,
            (true, is_on_text) => is_on_text && rule.blocks_history(),
            (false, is_on_text) => is_on_text || was_loosened(rule),
        };
        rules::all().find(|rule| applies(rule))?;
        let doc = as_debated(debate, doc).unwrap_or_else(|| doc.clone());
        let collection = if rules::all().any(|rule| applies(rule) && !rule.reads_text_alone()) {
            Collection::load(self.repo, &self.trusted.discovery, &[]).unwrap_or_default()
        } else {
            Collection { adrs: vec![doc.clone()], ..Collection::default() }
        };
        let settings = self.trusted.rules.serious_only(&doc.path, applies);
        let found =
            rules::first_pass(self.repo, &settings, &collection, &doc, debate.amends.as_deref()).into_iter();
        found.filter(|it| it.priority.is_serious() && !was_heard(debate, it)).min_by_key(|it| it.priority)
    }
}

/// The ADR with the status that it had before consensus set it, if that is all that has changed.
fn as_debated(debate: &Debate, doc: &Document) -> Option<Document> {
    debate.accepted.as_ref().filter(|accepted| **accepted == content_digest(&doc.text))?;
    let source = Source::decode(doc.text.clone().into()).ok()?;
    Some(Document::parse(&doc.path, source.edited(&status_edits(doc, Status::Proposed)).ok()?.text()))
}

/// By the rule and not its message, which another version may word differently.
fn was_heard(debate: &Debate, finding: &Diagnostic) -> bool {
    let claims = debate.findings.iter().flat_map(|it| &it.claims);
    claims.filter(|it| it.rule.as_deref() == Some(finding.rule) && it.state != State::Resolved).any(|claim| {
        claim.raised_as <= finding.priority
            || (claim.raised_as.is_serious() && claim.state == State::Rejected)
    })
}
