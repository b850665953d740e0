//! What each reviewer is shown. Whatever is not put into a brief here, the reviewer does not learn.

use std::sync::LazyLock;

use anyhow::Result;
use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::{Value, json};

use super::answer::{Ballot, Implications, Revision, Rulings};
use super::event::Answer;
use super::finding::{Claim, Concern};
use super::ruling::Dispute;
use super::schedule::Task;
use super::state::Debate;
use super::vet::MAX_FINDINGS;
use crate::adr::Seat;
use crate::base::diff::unified_diff;
use crate::engine::{Assignment, Brief, schema_of};

/// The one reviewer that the debate is measured against.
pub const GENERALIST: &str = "generalist";
/// Its answer is vetted as this one's is.
pub const GENERALIST_TASK: Task = Task::Review(Seat::Analyst);

const RULES: &str = include_str!("prompts/rules.md");
const TEMPLATES: [(&str, &str); 12] = [
    ("excerpts", include_str!("prompts/excerpts.md")),
    ("subject", include_str!("prompts/subject.md")),
    ("findings", include_str!("prompts/findings.md")),
    ("research", include_str!("prompts/research.md")),
    ("review", include_str!("prompts/review.md")),
    ("vote", include_str!("prompts/vote.md")),
    ("seat", include_str!("prompts/seat.md")),
    ("generalist", include_str!("prompts/generalist.md")),
    ("ruling", include_str!("prompts/ruling.md")),
    ("revision", include_str!("prompts/revision.md")),
    ("split", include_str!("prompts/split.md")),
    ("repair", include_str!("prompts/repair.md")),
];

static IMPLICATIONS: LazyLock<Value> = LazyLock::new(schema_of::<Implications>);
static BALLOT: LazyLock<Value> = LazyLock::new(schema_of::<Ballot>);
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
    }
}

impl Debate {
    /// `excerpts` are the files that the ADR cites, for a reviewer who cannot open them.
    pub fn assignment(&self, task: Task, excerpts: &str) -> Result<Assignment> {
        let prompts = self.prompts()?;
        let render = |name: &str, data: Value| prompts.get_template(name)?.render(Serde(data));
        let mut shared = render("subject", self.subject(task))?;
        let mut own = match task {
            Task::Research => render("research", json!({}))?,
            Task::Review(seat) | Task::Vote(seat) => {
                shared += &render(&task.to_string(), json!({ "amendment": self.amends.is_some() }))?;
                render("seat", self.seat_view(seat))?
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
            activity: format!("round {} {task}{repair}", self.rounds.len()),
            brief: Brief {
                rules: RULES.to_owned(),
                shared,
                excerpts,
                own,
                schema_name: format!("adr_{task}"),
                schema: self.schema(task),
                pictures: Vec::new(),
            },
        })
    }

    /// A seat's independent review, but with all six checklists and room for as many findings as code takes.
    pub fn generalists_assignment(&self, excerpts: &str) -> Result<Assignment> {
        let prompts = self.prompts()?;
        let render = |name: &str, data: Value| prompts.get_template(name)?.render(Serde(data));
        let mut assignment = self.assignment(GENERALIST_TASK, excerpts)?;
        let Assignment { seat, brief, .. } = &mut assignment;
        GENERALIST.clone_into(seat);
        // Derived from the seats' own prompts, so that it gains whatever they gain.
        let task = render("review", json!({ "amendment": self.amends.is_some() }))?;
        let task = task.split_inclusive("\n\n").filter(|paragraph| !paragraph.contains("one of six"));
        brief.shared = render("subject", self.subject(GENERALIST_TASK))? + &task.collect::<String>();
        brief.own = render(GENERALIST, json!({ "roles": Seat::ALL.map(role) }))?;
        if let Some((answer, problems)) = self.repairs.get(&GENERALIST_TASK) {
            brief.own += &render("repair", json!({ "answer": as_given(answer)?, "problems": problems }))?;
        }
        brief.schema["properties"]["findings"]["maxItems"] = MAX_FINDINGS.into();
        Ok(assignment)
    }

    fn prompts(&self) -> Result<Environment<'static>> {
        let mut prompts = crate::base::templates::load(&TEMPLATES)?;
        // A text cannot contain its own digest, so it cannot close a tag that bears it.
        let seal = self.digest.short().to_owned();
        prompts.add_filter("fenced", move |data: minijinja::Value, tag: &str| {
            let text = data.as_str().map_or_else(|| json!(data).to_string(), str::to_owned);
            format!("<{tag}-{seal}>\n{}\n</{tag}-{seal}>", text.replace(&format!("-{seal}>"), ">").trim_end())
        });
        Ok(prompts)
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
            Task::Review(_) => {
                let mut schema = BALLOT.clone();
                // Small models fill any list that they are offered.
                if self
                    .claims(|claim| claim.rule.is_none() && !self.casts.contains_key(&claim.seat))
                    .next()
                    .is_none()
                {
                    schema["properties"]["earlier_findings"]["maxItems"] = 0.into();
                }
                schema
            }
            Task::Vote(_) => without_property(BALLOT.clone(), "assessment"),
            Task::Rule(judge) => one_of(RULINGS.clone(), "rulings", "finding", ids(self.docket(judge))),
            Task::Revise => one_of(REVISION.clone(), "responses", "finding", ids(self.worklist())),
        }
    }

    /// The names by which the analyst refers to what Phase 0 found.
    pub fn related_items(&self) -> Vec<String> {
        let Some(research) = &self.research else { return Vec::new() };
        let searches = [&research.open_issues, &research.open_pulls, &research.closed_issues];
        let items =
            searches.into_iter().flat_map(|search| search.found()).map(|item| format!("#{}", item.number));
        research.related.iter().map(|adr| adr.path.clone()).chain(items).collect()
    }

    fn subject(&self, task: Task) -> Value {
        let by_rules = self.claims(|claim| claim.rule.is_some() && claim.is_open());
        let by_rules: Vec<_> = by_rules
            .map(|(finding, claim)| json!({ "id": finding.id, "priority": claim.priority, "message": claim.title }))
            .collect();
        json!({
            "path": self.path,
            "text": self.text,
            "amendment": self.amends.as_ref().map(|accepted| unified_diff(accepted, &self.text)),
            "research": self.research,
            "implications": self.implications,
            "checks": matches!(task, Task::Review(_) | Task::Vote(_)).then_some(by_rules),
        })
    }

    fn claims(&self, wanted: impl Fn(&Claim) -> bool) -> impl Iterator<Item = (&Concern, &Claim)> {
        let all =
            self.findings.iter().flat_map(|finding| finding.claims.iter().map(move |claim| (finding, claim)));
        all.filter(move |(_, claim)| wanted(claim))
    }

    /// A seat's own concerns and what has changed since it last looked. Never another seat's, and never the tally.
    fn seat_view(&self, seat: Seat) -> Value {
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
            "concerns": concerns,
            "bound": self.claims(|claim| claim.is_by(seat) && claim.binds_its_seat(&self.digest)).next().is_some(),
            "has_voted": cast.is_some(),
            "changes": cast.and(self.baseline(seat)).map(|old| unified_diff(old, &self.text)),
            "summaries": summaries,
            "scope": cast.map(|cast| &cast.ballot.scope).filter(|scope| scope.is_flagged()),
            "split_replies": self.split_replies,
        })
    }

    /// The disputes, with the parties' names removed.
    fn judges_view(&self, judge: Seat) -> Value {
        let docket = self.docket(judge);
        let disputes: Vec<_> = (docket.iter())
            .map(|finding| {
                let mut view = finding_view(finding);
                view["dispute"] = json!(self.dispute(finding).map(describe));
                view
            })
            .collect();
        let others: Vec<_> = (self.findings.iter())
            .filter(|finding| self.dispute(finding).is_none() && finding.is_serious())
            .map(|finding| json!({ "id": finding.id, "title": finding.lead().map(|claim| &claim.title) }))
            .collect();
        json!({ "seat": judge, "disputes": disputes, "others": others })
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
    let (mut given, list, added) = match answer {
        Answer::Implications(implications) => return Ok(serde_json::to_value(implications)?),
        Answer::Rulings(rulings) => return Ok(serde_json::to_value(rulings)?),
        Answer::Ballot(ballot) => (serde_json::to_value(ballot)?, "findings", "checked"),
        Answer::Revision { revision, .. } => (serde_json::to_value(revision)?, "edits", "refused"),
    };
    for item in given[list].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        item.shift_remove(added);
    }
    Ok(given)
}
