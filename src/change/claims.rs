//! Every violation ever reported that is still in the change, and how it stands. Nothing here does I/O.
//! A later reviewer's silence does not clear one.

use serde::Serialize;

use super::decision::Decision;
use super::diff::FileDiff;
use super::event::{Answer, Audit, Violation};
use super::evidence::Evidence;
use super::subject::Change;
use crate::base::quote::locate;
use crate::engine::{Policy, Reviewer, Waiver};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum State {
    Confirmed,
    /// No second reviewer has ruled on it in this diff of its file.
    Unconfirmed,
    Refuted,
    Waived,
}

pub struct Claim<'a> {
    pub id: String,
    pub violation: Violation,
    pub file: &'a FileDiff,
    pub decision: &'a Decision,
    pub state: State,
    /// Whether a refuter must hear it. A confirmed one is heard again once another file has changed.
    pub is_due: bool,
    /// `None` if the record of that is gone.
    pub raised_by: Option<&'a Reviewer>,
    /// The second reviewer, and its reason.
    pub ruling: Option<(&'a Reviewer, &'a str)>,
    pub waiver: Option<&'a Waiver>,
}

pub fn of<'a>(
    change: &'a Change,
    evidence: &'a Evidence,
    audits: impl Iterator<Item = &'a Audit>,
    policy: &Policy,
) -> Vec<Claim<'a>> {
    let (mut raised, mut rulings) = (Vec::new(), Vec::new());
    for audit in audits {
        raised.extend(audit.tasks.iter().flat_map(|(task, _)| &task.violations).map(|it| (it, None)));
        for (task, reviewer, answer) in audit.answers() {
            match answer {
                Answer::Audited(all) => {
                    raised.extend(all.iter().flat_map(|it| &it.violations).map(|it| (it, Some(reviewer))));
                }
                Answer::Ruled(all) => {
                    let counts = policy.objection_to_answer(reviewer).is_none();
                    let ruled = task.violations.iter().zip(all).filter(|(_, ruling)| ruling.stands || counts);
                    rulings.extend(ruled.map(|(violation, ruling)| (violation, reviewer, ruling)));
                }
                Answer::Screened(_) => {}
            }
        }
    }
    raised.sort_by_key(|(_, by)| by.is_none());
    let whole = change.whole_digest();
    // What was upheld yields only to a refutation that rests on another file's change.
    let ruling_on = |violation: &Violation| {
        let all = || rulings.iter().filter(|it| it.0.has_facts_of(violation));
        let upheld = all().filter(|it| it.2.stands).max_by_key(|it| it.0.change == whole);
        let mut refutations = all().filter(|it| !it.2.stands && change.keeps(&it.2.relies_on));
        let is_final = upheld.is_some_and(|it| it.0.change == whole);
        refutations.find(|it| !is_final && (upheld.is_none() || !it.2.relies_on.is_empty())).or(upheld)
    };

    let mut claims: Vec<Claim> = Vec::new();
    for (earlier, raised_by) in raised {
        let Some((mut violation, file, decision)) = carried_over(earlier, change) else { continue };
        let ruling = ruling_on(&violation);
        let was_refuted = ruling.is_none() && ruling_on(earlier).is_some_and(|it| !it.2.stands);
        if was_refuted || claims.iter().any(|claim| claim.violation.is_same(&violation)) {
            continue;
        }
        let waiver =
            [&violation.key(), &file.digest].into_iter().find_map(|it| Some(&evidence.waivers.get(it)?.0));
        let state = match (ruling.map(|it| it.2.stands), waiver) {
            (Some(false), _) => State::Refuted,
            (_, Some(_)) => State::Waived,
            (Some(true), None) => State::Confirmed,
            (None, None) => State::Unconfirmed,
        };
        (violation.change, violation.was_upheld) = (whole.clone(), state == State::Confirmed);
        let is_due = matches!(state, State::Confirmed | State::Unconfirmed)
            && ruling.is_none_or(|it| it.0.change != whole);
        let ruling = ruling.map(|(_, by, ruling)| (*by, ruling.reason.as_str()));
        claims.push(Claim {
            id: String::new(),
            violation,
            file,
            decision,
            state,
            is_due,
            raised_by,
            ruling,
            waiver,
        });
    }
    claims.sort_by_cached_key(|Claim { violation: it, .. }| {
        (it.path.clone(), it.row, it.adr.clone(), it.rule.clone())
    });
    claims.iter_mut().zip(1..).for_each(|(claim, number)| claim.id = format!("V{number}"));
    claims
}

/// The violation as the change now has it, unless its rule is gone, or its line is in no file.
fn carried_over<'a>(
    earlier: &Violation,
    change: &'a Change,
) -> Option<(Violation, &'a FileDiff, &'a Decision)> {
    let amended =
        |it: &&Decision| it.doc.path == earlier.adr && !locate(&it.masked_text(), &earlier.rule).is_empty();
    let decision = change.decision(&earlier.decision).or_else(|| change.decisions.iter().find(amended))?;
    let is_its =
        |file: &&FileDiff| file.path == earlier.path || file.former_path.as_ref() == Some(&earlier.path);
    let own = change.files.iter().find(is_its);
    let (file, row) = match (change.file(&earlier.file), &earlier.line) {
        (Some(same), _) => (same, earlier.row.min(same.rows.len() - 1)),
        (None, Some(line)) => own.into_iter().chain(&change.files).find_map(|file| {
            let is_it =
                |row| file.brings_in(row) && row.shown().split_whitespace().eq(line.split_whitespace());
            Some((file, file.rows.iter().position(is_it)?))
        })?,
        (None, None) => (own?, 0),
    };
    let violation = Violation {
        adr: decision.doc.path.clone(),
        decision: decision.digest.clone(),
        path: file.path.clone(),
        file: file.digest.clone(),
        row,
        ..earlier.clone()
    };
    Some((violation, file, decision))
}
