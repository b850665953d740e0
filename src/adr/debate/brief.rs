//! What each reviewer is shown. Whatever is not put into a brief here, the reviewer does not learn.

use std::sync::LazyLock;

use anyhow::Result;
use minijinja::value::Serde;
use serde_json::{Value, json};

use super::answer::{Ballot, Implications, Merge, Revision, Rulings};
use super::event::Answer;
use super::finding::{Claim, Concern};
use super::ruling::Dispute;
use super::schedule::Task;
use super::state::Debate;
use super::vet::MAX_FINDINGS;
use crate::adr::{Document, Seat};
use crate::base::diff::unified_diff;
use crate::engine::{Assignment, Brief, schema_of};

const RULES: &str = include_str!("prompts/rules.md");
const TEMPLATES: [(&str, &str); 12] = [
    ("excerpts", include_str!("prompts/excerpts.md")),
    ("subject", include_str!("prompts/subject.md")),
    ("findings", include_str!("prompts/findings.md")),
    ("research", include_str!("prompts/research.md")),
    ("review", include_str!("prompts/review.md")),
    ("vote", include_str!("prompts/vote.md")),
    ("seat", include_str!("prompts/seat.md")),
    ("merge", include_str!("prompts/merge.md")),
    ("ruling", include_str!("prompts/ruling.md")),
    ("revision", include_str!("prompts/revision.md")),
    ("split", include_str!("prompts/split.md")),
    ("repair", include_str!("prompts/repair.md")),
];

static IMPLICATIONS: LazyLock<Value> = LazyLock::new(schema_of::<Implications>);
static BALLOT: LazyLock<Value> = LazyLock::new(schema_of::<Ballot>);
static MERGE: LazyLock<Value> = LazyLock::new(schema_of::<Merge>);
static RULINGS: LazyLock<Value> = LazyLock::new(schema_of::<Rulings>);
static REVISION: LazyLock<Value> = LazyLock::new(schema_of::<Revision>);

fn role(seat: Seat) -> &'static str {
    match seat {
        Seat::Architect => include_str!("prompts/roles/architect.md"),
        Seat::Critic => include_str!("prompts/roles/critic.md"),
        Seat::IndependentThinker => include_str!("prompts/roles/independent-thinker.md"),
        Seat::Security => include_str!("prompts/roles/security.md"),
        Seat::Analyst => include_str!("prompts/roles/analyst.md"),
        Seat::HighLevelAdvisor => include_str!("prompts/roles/high-level-advisor.md"),
        Seat::Own(_) => include_str!("prompts/roles/own.md"),
        Seat::Generalist => include_str!("prompts/roles/generalist.md"),
    }
}

/// How a seat is to work through its list.
fn method(seat: Seat) -> &'static str {
    match seat {
        Seat::Architect => include_str!("prompts/methods/architect.md"),
        Seat::Critic => include_str!("prompts/methods/critic.md"),
        Seat::IndependentThinker => include_str!("prompts/methods/independent-thinker.md"),
        Seat::Security => include_str!("prompts/methods/security.md"),
        Seat::Analyst => include_str!("prompts/methods/analyst.md"),
        Seat::HighLevelAdvisor => include_str!("prompts/methods/high-level-advisor.md"),
        Seat::Own(_) | Seat::Generalist => "",
    }
}

impl Debate {
    /// `excerpts` are the files that the ADR cites, for a reviewer who cannot open them.
    pub fn assignment(&self, task: Task, excerpts: &str) -> Result<Assignment> {
        let prompts = crate::base::templates::prompts(&TEMPLATES, &self.digest)?;
        let render = |name: &str, data: Value| prompts.get_template(name)?.render(Serde(data));
        let mut shared = render("subject", self.subject(task))?;
        let mut own = match task {
            Task::Research => render("research", json!({}))?,
            Task::Quick | Task::Review(_) | Task::Vote(_) => {
                let is_retirement =
                    self.amends.is_some() && Document::parse(&self.path, &self.text).is_retired();
                let facts = json!({
                    "amendment": self.amends.is_some(), "retirement": is_retirement, "alone": task == Task::Quick,
                });
                shared += &render(if matches!(task, Task::Vote(_)) { "vote" } else { "review" }, facts)?;
                render("seat", self.seat_view(task))?
            }
            Task::Merge => {
                let findings: Vec<_> = self.mergeable().into_iter().map(finding_view).collect();
                render("merge", json!({ "findings": findings }))?
            }
            Task::Rule(judge) => render("ruling", self.judges_view(judge))?,
            Task::Revise if self.is_split() => render("split", self.split_view())?,
            Task::Revise => render("revision", self.revisers_view())?,
        };
        if let Some((answer, problems)) = self.repairs.get(&task) {
            own += &render("repair", json!({ "answer": as_given(answer)?, "problems": problems }))?;
        }
        let excerpts = render("excerpts", json!({ "excerpts": excerpts }))?;
        let repair = if self.repairs.contains_key(&task) { " (repair)" } else { "" };
        Ok(Assignment {
            id: self.assignment_id(task),
            seat: task.seat().to_owned(),
            activity: match task {
                Task::Quick => format!("quick review{repair}"),
                _ => format!("round {} {task}{repair}", self.rounds.len()),
            },
            brief: Brief {
                rules: RULES.to_owned(),
                shared,
                excerpts,
                own,
                schema_name: format!("adr_{task}").replace('-', "_"),
                schema: self.schema(task),
                pictures: Vec::new(),
            },
        })
    }

    /// The same for all six seats in a phase, which lets providers cache it.
    pub fn schema(&self, task: Task) -> Value {
        let one_of = |mut schema: Value, list: &str, field: &str, choices: Vec<String>| {
            if !choices.is_empty() {
                schema["properties"][list]["maxItems"] = choices.len().into();
                schema["properties"][list]["items"]["properties"][field]["enum"] = choices.into();
            }
            schema
        };
        let ids = |findings: Vec<&Concern>| findings.iter().map(|finding| finding.id.clone()).collect();
        match task {
            Task::Research => one_of(IMPLICATIONS.clone(), "items", "item", self.related_items()),
            Task::Quick | Task::Review(_) => {
                let mut schema = BALLOT.clone();
                // Small models fill any list that they are offered.
                if self.number == 1 && self.earlier_texts.is_empty() && self.quick.is_none() {
                    schema["properties"]["earlier_findings"]["maxItems"] = 0.into();
                }
                if task == Task::Quick {
                    schema["properties"]["findings"]["maxItems"] = MAX_FINDINGS.into();
                    return without_property(schema, "items");
                }
                schema
            }
            Task::Merge => MERGE.clone(),
            Task::Vote(_) => without_property(BALLOT.clone(), "assessment"),
            Task::Rule(judge) => one_of(RULINGS.clone(), "rulings", "finding", ids(self.docket(judge))),
            Task::Revise => one_of(REVISION.clone(), "responses", "finding", ids(self.worklist())),
        }
    }

    /// The names by which the analyst refers to what Phase 0 found.
    pub fn related_items(&self) -> Vec<String> {
        let adrs = self.research.iter().flat_map(|research| &research.related);
        adrs.map(|adr| adr.path.clone()).chain(self.forge_items()).collect()
    }

    /// The issues and pull requests among those.
    pub(super) fn forge_items(&self) -> Vec<String> {
        let searches =
            self.research.iter().flat_map(|it| [&it.open_issues, &it.open_pulls, &it.closed_issues]);
        searches.flat_map(|search| search.found()).map(crate::forge::Item::name).collect()
    }

    fn subject(&self, task: Task) -> Value {
        let by_rules = self.claims(|claim| claim.rule.is_some() && claim.is_open());
        let mut on_record: Vec<_> = by_rules
            .map(|(finding, claim)| json!({ "id": finding.id, "priority": claim.priority, "message": claim.title }))
            .collect();
        if let Some(quick) = self.quick_review().filter(|_| matches!(task, Task::Review(_))) {
            let found = quick.ids.iter().zip(&quick.ballot.findings);
            on_record.extend(
                found.map(|(id, it)| json!({ "id": id, "priority": it.priority, "message": it.title })),
            );
        }
        json!({
            "path": self.path,
            "text": self.text,
            "amendment": self.amends.as_ref().map(|accepted| unified_diff(accepted, &self.text)),
            "research": self.research,
            "implications": self.implications,
            "referral": self.referral.as_ref().map(|it| &it.reason),
            "checks": task.voter().map(|_| on_record),
        })
    }

    fn claims(&self, wanted: impl Fn(&Claim) -> bool) -> impl Iterator<Item = (&Concern, &Claim)> {
        let all =
            self.findings.iter().flat_map(|finding| finding.claims.iter().map(move |claim| (finding, claim)));
        all.filter(move |(_, claim)| wanted(claim))
    }

    /// A seat's own concerns and what has changed since it last looked. Never another seat's, and never the tally.
    fn seat_view(&self, task: Task) -> Value {
        let seat = task.voter().unwrap_or(Seat::Generalist);
        // The one reviewer has every seat's questions, and no list to account for.
        let others = self.seats().into_iter().filter(|_| seat == Seat::Generalist);
        let questions: Vec<_> =
            others.clone().flat_map(|it| self.terms.checklists.get(&it)).flatten().collect();
        let roles: Vec<_> = others.filter(|it| Seat::SIX.contains(it)).map(role).collect();
        let cast = self.casts.get(&seat);
        let own = self.claims(|claim| claim.is_by(seat));
        let named = self.claims(|claim| claim.rule.is_some());
        let named = named.filter(|(finding, _)| cast.is_some_and(|cast| cast.blocking.contains(&finding.id)));
        let concerns: Vec<_> = own
            .chain(named)
            .map(|(finding, claim)| {
                let mut view = claim_view(claim);
                view["id"] = json!(finding.id);
                view["state"] = json!(claim.state);
                view["remarks"] = json!(finding.remarks);
                view
            })
            .collect();
        let since = self
            .rounds
            .iter()
            .rposition(|round| round.casts.contains_key(&seat))
            .unwrap_or(self.rounds.len());
        let edits =
            self.rounds.iter().skip(since).flat_map(|round| &round.revisions).flat_map(|it| &it.edits);
        let summaries: Vec<_> =
            edits.filter(|edit| edit.refused.is_none()).map(|edit| &edit.summary).collect();
        json!({
            "seat": seat,
            "role": role(seat),
            "roles": roles,
            "questions": questions,
            "items": self.checklist(task),
            "method": method(seat),
            "concerns": concerns,
            "bound": self.claims(|claim| claim.is_by(seat) && claim.binds_its_seat(&self.digest)).next().is_some(),
            "has_voted": cast.is_some(),
            "changes": cast.and(self.baseline(seat)).map(|old| unified_diff(old, &self.text)),
            "summaries": summaries,
            "scope": cast.map(|cast| &cast.ballot.scope).filter(|scope| scope.is_flagged()),
            "split_replies": self.split_replies,
        })
    }

    /// The disputes, with the parties' names removed. Nothing in it depends on the other judge's rulings.
    fn judges_view(&self, judge: Seat) -> Value {
        let docket = self.docket(judge);
        let disputes: Vec<_> = (docket.iter())
            .map(|finding| {
                let mut view = finding_view(finding);
                view["dispute"] = json!(self.dispute(finding).map(describe));
                view
            })
            .collect();
        json!({ "seat": judge, "disputes": disputes })
    }

    fn revisers_view(&self) -> Value {
        let findings: Vec<_> = self.worklist().into_iter().map(finding_view).collect();
        json!({ "findings": findings, "dissent": self.dissent() })
    }

    fn split_view(&self) -> Value {
        let flags: Vec<_> = self.scope_flags().map(|(_, scope)| scope).collect();
        let ruled: Vec<_> = self.findings.iter().filter(|it| it.calls_for_split).map(finding_view).collect();
        json!({ "concerns": { "scope_flags": flags, "findings": ruled } })
    }
}

fn describe(dispute: Dispute) -> &'static str {
    match dispute {
        Dispute::Unverified => "Unverified: code could not confirm its quote or citation.",
        Dispute::Late => "Late: it concerns text that its author had already passed, with no new evidence.",
        Dispute::PrioritiesDiffer => "The parties give it different priorities.",
        Dispute::Lone => "One party holds it serious, and nobody has yet confirmed it.",
        Dispute::Contested => "The author or the reviser rejects it, and it has not been withdrawn.",
    }
}

fn finding_view(finding: &Concern) -> Value {
    let live = finding.claims.iter().filter(|claim| claim.is_open() || !finding.is_open());
    json!({ "id": finding.id, "claims": live.map(claim_view).collect::<Vec<_>>(), "remarks": finding.remarks })
}

fn claim_view(claim: &Claim) -> Value {
    let mut view = json!({
        "title": claim.title,
        "priority": claim.priority,
        "quote": claim.quote,
        "citations": claim.citations,
        "detail": claim.detail,
    });
    if let Some(rule) = &claim.rule {
        view["raised_by_rule"] = json!(rule);
    }
    if let Some(why) = &claim.unverified {
        view["unverified"] = json!(why);
    }
    view
}

fn without_property(mut schema: Value, name: &str) -> Value {
    schema["properties"].as_object_mut().map(|properties| properties.shift_remove(name));
    schema["required"].as_array_mut().into_iter().for_each(|names| names.retain(|required| required != name));
    schema
}

/// An answer without what code added to it.
fn as_given(answer: &Answer) -> Result<Value> {
    let mut given = match answer {
        Answer::Implications(implications) => serde_json::to_value(implications)?,
        Answer::Merge(merge) => serde_json::to_value(merge)?,
        Answer::Rulings(rulings) => serde_json::to_value(rulings)?,
        Answer::Ballot(ballot) => serde_json::to_value(ballot)?,
        Answer::Revision { revision, .. } => serde_json::to_value(revision)?,
    };
    let lists =
        given.as_object_mut().into_iter().flat_map(|it| it.values_mut()).filter_map(Value::as_array_mut);
    for entry in lists.flatten().filter_map(Value::as_object_mut) {
        entry.retain(|field, _| !["checked", "refused", "about", "unverified"].contains(&field.as_str()));
    }
    Ok(given)
}
