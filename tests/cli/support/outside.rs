//! Outside reviewers, who work through `assize seat` as a subagent or a person would.

use serde_json::{Value, json};

use super::panel::{ADR, Turn};
use super::{Project, Run};

/// A ticket that has been taken, and its brief read to the end.
pub struct Taken {
    pub ticket: String,
    pub turn: Turn,
    pub code: String,
}

/// The open tickets, each with its seat.
pub fn tickets(project: &Project) -> Vec<(String, String)> {
    let list = project.assize(&["seat", "list", "--json"]).json();
    let field = |seat: &Value, name: &str| seat[name].as_str().unwrap().to_owned();
    list["assignments"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (field(it, "ticket"), field(it, "seat")))
        .collect()
}

pub fn try_to_take(project: &Project, ticket: &str, name: &str) -> Run {
    project.assize(&["seat", "take", ticket, "--name", name, "--model", "scripted", "--json"])
}

pub fn take(project: &Project, ticket: &str, name: &str) -> Taken {
    let mut page = try_to_take(project, ticket, name).json();
    let mut brief = page["text"].as_str().unwrap().to_owned();
    while let Some(key) = page["next_page"].as_str() {
        page = project.assize(&["seat", "take", ticket, "--page", key, "--json"]).json();
        brief += page["text"].as_str().unwrap();
    }
    let schema = brief.lines().rfind(|line| line.starts_with("{\"type\"")).unwrap();
    let code = brief.trim_end().rsplit(' ').next().unwrap().to_owned();
    Taken {
        ticket: ticket.to_owned(),
        turn: Turn::read(&brief, &serde_json::from_str(schema).unwrap()),
        code,
    }
}

impl Taken {
    pub fn submit(&self, project: &Project, mut answer: Value) -> Run {
        answer["code"] = json!(self.code);
        let file = format!("../home/{}.json", self.ticket);
        project.write(&file, answer.to_string());
        project.assize(&["seat", "submit", &self.ticket, &file])
    }
}

/// Answers every open ticket, each under a name of its own, and says whether there were any.
pub fn answer_all(project: &Project, script: &impl Fn(&Turn) -> Option<Value>) -> bool {
    let open = tickets(project);
    for (ticket, _) in &open {
        let taken = take(project, ticket, ticket);
        let run = taken.submit(project, script(&taken.turn).unwrap_or_else(|| taken.turn.agreeable()));
        assert_eq!(run.code, 0, "{run:?}");
    }
    !open.is_empty()
}

/// Delegates the draft's review and sees it through.
pub fn debate(project: &Project, script: impl Fn(&Turn) -> Option<Value>) {
    project.assize(&["review", ADR, "--delegate"]);
    while answer_all(project, &script) {}
}
