//! A repository with a sound draft ADR, and scripted reviewers who accept it unless a test says otherwise.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{ModelServer, Project, Reply, Request, Run};

pub const ADR: &str = "docs/adr/0103-record-each-reminder-in-the-database.md";
pub const LOG: &str = ".agents/critique/ADR-0103-debate-log.md";
pub const RECORD: &str =
    ".agents/critique/ADR-0103-record-each-reminder-in-the-database-f327c8cc-record.json";
pub const SOUND: &str =
    include_str!("../../../examples/docs/adr/0103-record-each-reminder-in-the-database.md");
pub const FLAWED_ADR: &str = "docs/adr/0102-send-overdue-reminders-from-a-queue.md";
pub const FLAWED: &str =
    include_str!("../../../examples/docs/adr/0102-send-overdue-reminders-from-a-queue.md");
pub const SETTLED: &str = include_str!("../../../examples/docs/adr/0101-keep-all-state-in-postgresql.md");
pub const SETTLED_ADR: &str = "docs/adr/0101-keep-all-state-in-postgresql.md";
/// A passage of the sound draft, and what a reviser makes of it.
pub const PASSAGE: &str = "there is a second scheduled job to watch";
pub const MENDED: &str = "there is a second scheduled job, which the developer must watch";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Quick,
    Editorial,
    Research,
    Review,
    Merge,
    Ruling,
    Revision,
    Vote,
}

/// One request, as the reviewer would understand it.
#[derive(Debug, Clone)]
pub struct Turn {
    pub task: Task,
    pub seat: String,
    pub prompt: String,
    pub is_repair: bool,
    /// The findings that a ruling or a revision is about.
    pub findings: Vec<String>,
    pub tool_results: Vec<String>,
}

impl Turn {
    pub fn of(request: &Request) -> Self {
        Self { tool_results: request.tool_results.clone(), ..Self::read(&request.prompt, &request.schema) }
    }

    pub fn read(prompt: &str, schema: &Value) -> Self {
        let after = |label: &str| prompt.rsplit_once(label).unwrap().1.split(['\n', ')']).next().unwrap();
        let fields = &schema["properties"];
        let (task, seat, list) =
            match ["summary", "assessment", "position", "rulings"].map(|it| fields[it].is_object()) {
                _ if fields["changes"].is_object() => (Task::Editorial, "generalist", ""),
                _ if fields["groups"].is_object() => (Task::Merge, "high-level-advisor", ""),
                [_, true, ..] if !fields["items"].is_object() => (Task::Quick, "generalist", ""),
                [true, ..] => (Task::Research, "analyst", ""),
                [_, true, ..] => (Task::Review, after("# Your seat: "), ""),
                [_, _, true, _] => (Task::Vote, after("# Your seat: "), ""),
                [.., true] => (Task::Ruling, after("You sit as tie-breaker ("), "rulings"),
                _ => (Task::Revision, "reviser", "responses"),
            };
        let ids = fields[list]["items"]["properties"]["finding"]["enum"].clone();
        Self {
            task,
            seat: seat.to_owned(),
            prompt: prompt.to_owned(),
            is_repair: prompt.contains("# Your answer needs repair"),
            findings: serde_json::from_value(ids).unwrap_or_default(),
            tool_results: Vec::new(),
        }
    }

    pub fn is(&self, task: Task, seat: &str) -> bool {
        self.task == task && self.seat == seat
    }

    /// Seats accept and resolve their findings, tie-breakers uphold, and the reviser mends `PASSAGE`.
    pub fn agreeable(&self) -> Value {
        match self.task {
            Task::Research => json!({ "items": [], "summary": "Nothing bears on it." }),
            Task::Editorial => self.comparison("same"),
            Task::Merge => json!({ "groups": [] }),
            Task::Quick | Task::Review | Task::Vote => self.ballot("accept", "resolved", &[]),
            Task::Ruling => self.rulings("upheld", "P0"),
            Task::Revision => self.revision("taken", &[(PASSAGE, MENDED)]),
        }
    }

    /// A list that the prompt sets apart under this tag.
    pub fn list(&self, tag: &str) -> Vec<Value> {
        let list = self.prompt.split_once(&format!("<{tag}-")).and_then(|(_, rest)| rest.lines().nth(1));
        serde_json::from_str(list.unwrap_or("[]")).unwrap()
    }

    pub fn comparison(&self, meaning: &str) -> Value {
        let answer =
            |it: &Value| json!({ "change": it["change"], "note": "I read both.", "meaning": meaning });
        json!({ "changes": self.list("changes").iter().map(answer).collect::<Vec<_>>() })
    }

    /// `earlier` is what the seat says of each of its earlier findings.
    pub fn ballot(&self, position: &str, earlier: &str, findings: &[Value]) -> Value {
        let concerns = self.list("concerns");
        let ids: Vec<_> = concerns.iter().map(|concern| &concern["id"]).collect();
        let updates: Vec<_> = ids
            .iter()
            .map(|id| json!({ "finding": id, "state": earlier, "reason": "I looked again." }))
            .collect();
        let mut ballot = json!({
            "earlier_findings": updates, "findings": findings, "scope": { "concern": "", "split_into": [] },
            "reason": format!("The view of {}.", self.seat), "position": position, "route": "planner",
            "blocking": if position == "block" && earlier == "open" { ids } else { vec![] },
        });
        if self.task != Task::Quick {
            let answer =
                |it: &Value| json!({ "item": it["item"], "note": "I read it.", "verdict": "not-checkable" });
            ballot["items"] = self.list("items").iter().map(answer).collect();
        }
        if self.task != Task::Vote {
            let grades = ["rollback", "vendor_lock_in", "exit_strategy", "legacy_impact", "data_migration"];
            let grades: Value = grades.into_iter().map(|point| (point, "adequate")).collect();
            ballot["assessment"] = json!({ "strengths": ["It is short."], "gaps": [], "questions": [], "reversibility": grades });
        }
        ballot
    }

    pub fn rulings(&self, decision: &str, priority: &str) -> Value {
        let ruling = |id: &String| {
            json!({
                "finding": id, "decision": decision, "priority": priority, "split": false, "duplicate_of": "",
                "rationale": "I checked it.", "prevailing": "The better argument.",
            })
        };
        json!({ "rulings": self.findings.iter().map(ruling).collect::<Vec<_>>() })
    }

    pub fn revision(&self, action: &str, edits: &[(&str, &str)]) -> Value {
        let responses: Vec<_> = (self.findings.iter())
            .map(|id| json!({ "finding": id, "action": action, "note": "Who watches it?" }))
            .collect();
        let edits: Vec<_> = (edits.iter()).map(|(old, new)| json!({ "summary": "Names the watcher.", "old": old, "new": new, "sources": [] })).collect();
        json!({ "responses": responses, "edits": edits, "dissent": [], "split": { "concern": "", "split_into": [] } })
    }
}

pub fn finding(priority: &str, title: &str, quote: &str) -> Value {
    json!({
        "title": title, "quote": quote, "omission": false, "citations": [], "detail": "It will hurt.",
        "kind": "substance", "priority": priority,
    })
}

/// The critic blocks the first text on `PASSAGE`. Everyone is agreeable otherwise.
pub fn critic_blocks(turn: &Turn) -> Option<Value> {
    turn.is(Task::Review, "critic")
        .then(|| turn.ballot("block", "open", &[finding("P0", "Nobody watches the job", PASSAGE)]))
}

/// The critic blocks once, and after that everyone would let anything through.
pub fn relents() -> Court {
    let has_blocked = std::sync::atomic::AtomicBool::new(false);
    Court::new(move |turn| {
        critic_blocks(turn).filter(|_| !has_blocked.swap(true, std::sync::atomic::Ordering::SeqCst))
    })
}

/// A repository whose history holds one accepted ADR, with the sound draft not yet committed.
pub fn drafted() -> Project {
    let project = Project::new();
    project.write(SETTLED_ADR, SETTLED);
    project.write("src/reminders.py", include_str!("../../../examples/src/reminders.py"));
    project.commit_all("Start");
    project.write(ADR, SOUND);
    project
}

pub struct Court {
    pub project: Project,
    pub server: ModelServer,
}

impl Court {
    /// Where the script gives no answer, the reviewer is agreeable.
    pub fn new(script: impl Fn(&Turn) -> Option<Value> + Send + Sync + 'static) -> Self {
        Self::on("openai-chat", move |turn| script(turn).map(Reply::Answer))
    }

    pub fn on(api: &str, script: impl Fn(&Turn) -> Option<Reply> + Send + Sync + 'static) -> Self {
        let server = ModelServer::start(move |request| {
            let turn = Turn::of(request);
            script(&turn).unwrap_or_else(|| Reply::Answer(turn.agreeable()))
        });
        let project = drafted();
        project.write("assize.toml", server.config(api));
        Self { project, server }
    }

    pub fn configure(&self, tables: &str) {
        self.project.write("assize.toml", self.project.read("assize.toml") + tables);
    }

    pub fn run(&self, flags: &[&str]) -> Run {
        let run = self.project.assize(&[&["review", ADR], flags].concat());
        assert_eq!(self.server.refusals(), Vec::<String>::new());
        run
    }

    /// Reviews the draft, checks the exit code, and gives the JSON result.
    #[track_caller]
    pub fn review(&self, flags: &[&str], code: i32) -> Value {
        let run = self.run(&[flags, &["--json"]].concat());
        assert_eq!(run.code, code, "{}\n{}", run.stderr, run.stdout);
        run.json()
    }

    pub fn turns(&self) -> Vec<Turn> {
        self.server.requests().iter().map(Turn::of).collect()
    }

    pub fn asked(&self, task: Task) -> Vec<Turn> {
        self.turns().into_iter().filter(|turn| turn.task == task).collect()
    }

    pub fn edit(&self, old: &str, new: &str) {
        let text = self.project.read(ADR);
        assert!(text.contains(old), "{old} is not in the ADR");
        self.project.write(ADR, text.replace(old, new));
    }
}

#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never came to pass");
        std::thread::sleep(Duration::from_millis(10));
    }
}
