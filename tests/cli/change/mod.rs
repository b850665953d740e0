//! A change to the code, held against the ADRs by scripted reviewers.

mod gate;
mod governing;
mod review;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use regex::Regex;
use serde_json::{Value, json};

use crate::support::{ModelServer, Project, Reply, Request};

const ADR: &str = "docs/adr/0001-one-clock.md";
const RULE: &str = "Code must never call `systemTime`";
pub const CODE: &str = "src/orders.js";
pub const CLEAN: &str = "const at = clock.now();\n";
pub const BREACH: &str = "const at = systemTime();\n";
const RECORDS: &str = ".agents/critique/changes";

fn adr(title: &str, status: &str, decision: &str) -> String {
    format!(
        "# {title}\n\nDate: 2026-01-05\n\n## Status\n\n{status}\n\n## Context\n\nIt came up.\n\n## Decision\n\n{decision}\n"
    )
}

fn numbered_lines(count: usize) -> String {
    (0..count).map(|number| format!("let line{number} = {number};\n")).collect()
}

fn seat_of(prompt: &str) -> &str {
    prompt.rsplit_once("# Your seat: ").unwrap().1.lines().next().unwrap()
}

/// The screener picks what speaks of a clock. The auditor reports each added call that an ADR forbids, and the refuter upholds it.
fn honest(prompt: &str) -> Value {
    let all = |pattern: &str| -> Vec<Vec<String>> {
        let found = Regex::new(pattern).unwrap();
        found
            .captures_iter(prompt)
            .map(|it| it.iter().skip(1).map(|it| it.unwrap().as_str().into()).collect())
            .collect()
    };
    let number = |text: &String| text.parse::<usize>().unwrap();
    match seat_of(prompt) {
        "screener" => {
            let (read, unrelated): (Vec<_>, Vec<_>) =
                all(r"(?m)^(\d+)\. (.*)$").into_iter().partition(|it| it[1].contains("clock"));
            let numbers = |all: Vec<Vec<String>>| Vec::from_iter(all.iter().map(|it| number(&it[0])));
            json!({ "read": numbers(read), "unrelated": numbers(unrelated) })
        }
        "auditor" => {
            let hunks = all(r"(?m)^@@ (\S+) .*hunk (\d+),.*\n((?:[ +-].*\n)*)");
            let assess = |adr: &Vec<String>| {
                let breaches = hunks.iter().filter(|_| adr[1].contains(RULE)).filter_map(|hunk| {
                    let line =
                        hunk[2].lines().find(|it| it.starts_with('+') && it.contains("systemTime("))?;
                    Some(json!({ "rule": RULE, "path": hunk[0], "hunk": number(&hunk[1]), "line": line,
                        "reason": "It reads the system's time.", "fix": "Use the clock." }))
                });
                let violations: Vec<_> = breaches.collect();
                let stance = if violations.is_empty() { "complies" } else { "violates" };
                json!({ "number": number(&adr[0]), "note": "Read each call.", "violations": violations, "relies_on": [], "stance": stance })
            };
            json!({ "adrs": Vec::from_iter(all(r"(?s)# ADR number (\d+)\n(.*?)</adr-").iter().map(assess)) })
        }
        _ => rulings(prompt, "stands"),
    }
}

fn rulings(prompt: &str, ruling: &str) -> Value {
    let rule = |number| json!({ "number": number, "reason": "Weighed against the rule.", "ruling": ruling });
    json!({ "rulings": Vec::from_iter((1..=prompt.matches("{\"number\":").count()).map(rule)) })
}

/// Finds nothing, whatever the diff says.
fn blind(prompt: &str) -> Value {
    match seat_of(prompt) {
        "refuter" => honest(prompt),
        _ => honest(&prompt.replace("systemTime(", "(")),
    }
}

pub struct Team {
    pub project: Project,
    server: ModelServer,
    is_blind: Arc<AtomicBool>,
}

impl Team {
    pub fn new() -> Self {
        Self::with(|_| None)
    }

    /// One accepted ADR on `main`, with policy turned on. Where the script gives no answer, the reviewer is honest.
    fn with(script: impl Fn(&str) -> Option<Reply> + Send + Sync + 'static) -> Self {
        let is_blind = Arc::new(AtomicBool::new(false));
        let switch = is_blind.clone();
        let server = ModelServer::start(move |Request { prompt, .. }| {
            let usual = if switch.load(Ordering::SeqCst) { blind } else { honest };
            script(prompt).unwrap_or_else(|| Reply::Answer(usual(prompt)))
        });
        let project = Project::new();
        project.write(ADR, adr("One clock", "Accepted", &format!("{RULE}. It asks the clock.")));
        project.write(CODE, numbered_lines(30));
        project.write(
            "assize.toml",
            format!("[policy]\nchange_paths = [\"/src\"]\n\n{}", server.config("openai-chat")),
        );
        project.commit_all("Start");
        Self { project, server, is_blind }
    }

    fn configure(&self, old: &str, new: &str) {
        self.project.write("assize.toml", self.project.read("assize.toml").replacen(old, new, 1));
        self.project.commit_all("Configure");
    }

    fn go_blind(&self) {
        self.is_blind.store(true, Ordering::SeqCst);
    }

    pub fn add(&self, path: &str, lines: &str) {
        let old = std::fs::read_to_string(self.project.path(path)).unwrap_or_default();
        self.project.write(path, old + lines);
    }

    fn branch(&self) {
        self.project.git(&["switch", "-c", "work"]);
    }

    #[track_caller]
    fn review(&self, flags: &[&str], code: i32) -> Value {
        let run = self.project.assize(&[&["review", "--changes", "--json"], flags].concat());
        assert_eq!((run.code, self.server.refusals()), (code, Vec::new()), "{}\n{}", run.stderr, run.stdout);
        run.json()
    }

    /// The state of the change, or nothing if the gate does not judge it.
    #[track_caller]
    fn gate(&self, flags: &[&str]) -> String {
        let verdict = self.project.assize(&[&["gate", "--json"], flags].concat()).json();
        let judged = verdict["records"].as_array().unwrap().iter().find(|it| it["subject"] == "change");
        judged.map_or("", |it| it["state"].as_str().unwrap()).to_owned()
    }

    fn prompts(&self) -> Vec<String> {
        self.server.requests().into_iter().map(|request| request.prompt).collect()
    }

    fn seats(&self) -> Vec<String> {
        self.prompts().iter().map(|prompt| seat_of(prompt).to_owned()).collect()
    }

    /// That many accepted ADRs on other things, of about 3 KB each.
    fn add_adrs(&self, count: usize) {
        for number in 2..count + 2 {
            let decision = "Posters hang in the hall. ".repeat(120);
            self.project.write(
                &format!("docs/adr/{number:04}-poster.md"),
                adr(&format!("Poster {number}"), "Accepted", &decision),
            );
        }
        self.project.commit_all("Decide more");
    }
}

fn strings(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|it| it[field].as_str().unwrap().to_owned()).collect()
}
