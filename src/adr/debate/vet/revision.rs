//! Checks the reviser's edits and applies those that hold. An edit that fails is kept, marked as refused.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;
use regex::Regex;

use super::Verifier;
use crate::adr::debate::answer::{Handling, Replacement, Revision, Scope};
use crate::adr::debate::event::{Answer, Text};
use crate::adr::debate::finding::Speaker;
use crate::adr::debate::state::Debate;
use crate::adr::{self, Document, Meaning};
use crate::base::secrets::MASK;
use crate::base::{Edit, appendix, content_digest, escape};

impl Debate {
    pub(super) fn vet_revision(
        &self,
        mut revision: Revision,
        around: &dyn Verifier,
        problems: &mut Vec<String>,
    ) -> Answer {
        if self.is_split() {
            if revision.split.split_into.len() < 2 {
                problems.push("split.split_into: name at least two decisions".into());
                revision.split = Scope::default();
            }
            return Answer::Revision {
                revision: Revision { split: revision.split, ..Revision::default() },
                text: None,
                relayed: Vec::new(),
            };
        }
        revision.split = Scope::default();
        if self.dissent().is_empty() {
            revision.dissent.clear();
        }
        let known = self.known_figures();
        revision.dissent.retain(|view| {
            let addition = Replacement { new: view.clone(), ..Replacement::default() };
            check_content(&addition, &known, around)
                .map_err(|why| problems.push(format!("dissent: {why}")))
                .is_ok()
        });
        self.vet_responses(&mut revision, problems);
        let text = self.apply_edits(&mut revision, around);
        for (index, edit) in revision.edits.iter().enumerate() {
            problems.extend(edit.refused.as_ref().map(|why| format!("edits[{index}]: {why}")));
        }
        if revision.edits.is_empty() && revision.responses.iter().any(|it| it.action == Handling::Taken) {
            problems.push("edits: a point that is taken needs an edit".into());
        }
        let is_stuck = text.is_none() || revision.responses.iter().any(|it| it.action == Handling::Question);
        let relayed = self.worklist().into_iter().filter(|finding| finding.has_unheard_reply && is_stuck);
        Answer::Revision { revision, text, relayed: relayed.map(|finding| finding.id.clone()).collect() }
    }

    fn vet_responses(&self, revision: &mut Revision, problems: &mut Vec<String>) {
        let mut unanswered: BTreeSet<&String> = self.worklist().iter().map(|finding| &finding.id).collect();
        revision
            .responses
            .retain(|response| !response.note.trim().is_empty() && unanswered.remove(&response.finding));
        problems.extend(unanswered.iter().map(|id| format!("responses: {id} needs one, with a note")));
    }

    fn apply_edits(&self, revision: &mut Revision, around: &dyn Verifier) -> Option<Text> {
        let before = Document::parse(&self.path, &self.text);
        let known = self.known_figures();
        let mut accepted: Vec<Edit> = Vec::new();
        for edit in &mut revision.edits {
            let placed = place(&self.text, edit).and_then(|placed| {
                check_content(edit, &known, around)?;
                if accepted
                    .iter()
                    .any(|it| it.span.start < placed.span.end && placed.span.start < it.span.end)
                {
                    return Err("it overlaps an earlier edit; join the two".into());
                }
                let together = [accepted.as_slice(), std::slice::from_ref(&placed)].concat();
                check_authority(&before, &Document::parse(&self.path, &spliced(&self.text, &together)))?;
                Ok(placed)
            });
            edit.refused = placed.map(|placed| accepted.push(placed)).err();
        }
        let revised = spliced(&self.text, &accepted);
        if content_digest(&revised) == content_digest(&self.text) {
            refuse_all(revision, "it changes nothing");
            return None;
        }
        let version = around.revised(&self.with_dissent(revised, &revision.dissent));
        version.map_err(|why| refuse_all(revision, &why)).ok()
    }

    /// As a paragraph, not a list item, so that no rule takes the dissent for an option that was weighed.
    fn with_dissent(&self, mut text: String, dissent: &[String]) -> String {
        for view in dissent.iter().filter(|view| !view.trim().is_empty()) {
            let is_markdown = self.path.ends_with(".md") || self.path.ends_with(".mdx");
            let view = if is_markdown { escape::markdown(view) } else { escape::one_line(view) };
            let paragraph = format!("Dissent recorded in review: {view}");
            let doc = Document::parse(&self.path, &text);
            let edit = [Meaning::Options, Meaning::ProsAndCons]
                .into_iter()
                .find_map(|section| adr::paragraph_edit(&doc, section, &paragraph));
            if let Some(edit) = edit.filter(|_| !text.contains(&paragraph)) {
                text = spliced(&text, &[edit]);
            }
        }
        text
    }

    /// Every figure that someone other than the reviser has put forward.
    fn known_figures(&self) -> BTreeSet<String> {
        let mut said = vec![self.text.clone(), self.path.clone()];
        said.extend(self.related_items());
        said.extend(self.dissent());
        for finding in &self.findings {
            for claim in &finding.claims {
                said.extend([claim.title.clone(), claim.detail.clone()]);
                said.extend(claim.citations.iter().map(|it| format!("{} {} {}", it.path, it.line, it.quote)));
            }
            said.extend(
                finding.remarks.iter().filter(|it| it.by != Speaker::Reviser).map(|it| it.text.clone()),
            );
        }
        said.iter().flat_map(|text| figures(text)).collect()
    }
}

fn refuse_all(revision: &mut Revision, why: &str) {
    for edit in revision.edits.iter_mut().filter(|edit| edit.refused.is_none()) {
        edit.refused = Some(why.to_owned());
    }
}

/// Finds the passage, forgiving only how its lines were wrapped.
fn place(text: &str, edit: &Replacement) -> Result<Edit, String> {
    let (text, included) = appendix::split(text);
    let new = edit.new.replace("\r\n", "\n");
    if edit.old.trim().is_empty() {
        let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
        return Ok(Edit { span: text.len()..text.len(), text: format!("{gap}{}\n", new.trim_matches('\n')) });
    }
    let mut spans: Vec<Range<usize>> =
        text.match_indices(&edit.old).map(|(at, it)| at..at + it.len()).collect();
    let mut replacement = new.as_str();
    if spans.is_empty() {
        let words: Vec<_> = edit.old.split_whitespace().map(regex::escape).collect();
        let rewrapped =
            Regex::new(&words.join(r"\s+")).map_err(|_| "`old` is too long; use a shorter passage")?;
        spans = rewrapped.find_iter(text).map(|found| found.range()).collect();
        replacement = new.trim();
    }
    match spans.as_slice() {
        [span] => Ok(Edit { span: span.clone(), text: replacement.to_owned() }),
        [] if included.contains(&edit.old) => {
            Err("`old` is in a file that the ADR includes; ask the author".into())
        }
        [] => Err("`old` is not in the ADR; copy it exactly".into()),
        _ => Err(format!("`old` occurs {} times; include more of the text around it", spans.len())),
    }
}

fn check_content(edit: &Replacement, known: &BTreeSet<String>, around: &dyn Verifier) -> Result<(), String> {
    let adds = |mark: &str| edit.new.matches(mark).count() > edit.old.matches(mark).count();
    if adds(MASK) {
        return Err("it would write a credential, or its mask, into the ADR".into());
    }
    if adds("<!--") || adds("assize-") {
        return Err("it adds a comment or a directive; write only what readers will see".into());
    }
    let new = edit.new.replace("\r\n", "\n");
    if escape::terminal(&new) != new {
        return Err("it holds control characters".into());
    }
    let mut sourced = BTreeSet::new();
    for source in &edit.sources {
        let line =
            around.verify(source).map_err(|fault| format!("its source {} fails: {fault}", source.path))?;
        sourced.extend(figures(&format!("{} {line} {}", source.path, source.quote)));
    }
    let mut used = new.lines().map(without_list_number).flat_map(figures);
    match used.find(|figure| !known.contains(figure) && !sourced.contains(figure)) {
        Some(figure) => Err(format!(
            "the figure {figure} is not in the ADR, a finding, a reply or a source; cite it, or ask the author"
        )),
        None => Ok(()),
    }
}

/// Status, date and deciders say who approved what, and only people can say that.
fn check_authority(before: &Document, after: &Document) -> Result<(), String> {
    let approval = |doc: &Document| {
        (doc.status(), doc.date.as_ref().map(|it| it.value), doc.deciders.as_ref().map(|it| it.value.clone()))
    };
    if approval(before) == approval(after) {
        Ok(())
    } else {
        Err("it changes the status, the date or the deciders, which only the author may do; ask instead"
            .into())
    }
}

fn without_list_number(line: &str) -> &str {
    let rest = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix(". ").unwrap_or(line)
}

/// The numbers in a text, without thousands separators or leading zeros.
fn figures(text: &str) -> impl Iterator<Item = String> {
    let runs = text.split(|c: char| !c.is_ascii_digit() && c != '.' && c != ',');
    let figures =
        runs.map(|run| run.trim_matches(['.', ',']).replace(',', "").trim_start_matches('0').to_owned());
    figures.filter(|figure| !figure.is_empty())
}

/// The edits must not overlap.
fn spliced(text: &str, edits: &[Edit]) -> String {
    let mut edits: Vec<_> = edits.iter().collect();
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    let mut result = String::new();
    let mut next = 0;
    for edit in edits {
        result.push_str(text.get(next..edit.span.start).unwrap_or_default());
        result.push_str(&edit.text);
        next = edit.span.end;
    }
    result + text.get(next..).unwrap_or_default()
}
