//! The panel against the scripted server, with a small engine in place of a review.

mod configuration;
mod conversation;
mod faults;
mod fit;
mod headers;
#[path = "../../../tests/cli/support/model_server/mod.rs"]
mod model_server;
#[cfg(unix)]
mod programs;
mod responses;
mod scheduling;

use std::cell::RefCell;
use std::sync::Arc;

use serde_json::{Value, json};

use self::model_server::{APIS, ModelServer, Reply, Request};
use super::{Panel, ReviewerConfig};
use crate::engine::progress::Event;
use crate::engine::{
    Assignment, Assignments, Brief, Driver, Progress, Receipt, Submission, ToolSpec, Toolbox, Usage,
};

const SEATS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// Takes `{"vote": "yes"}` from each seat.
#[derive(Default)]
struct Poll {
    open: Vec<Assignment>,
    /// Opened by the first stored answer.
    later: Vec<Assignment>,
    /// Withdraws the other assignments at the first stored answer.
    one_is_enough: bool,
    stored: Vec<(String, Submission)>,
    failed: Vec<(String, Usage)>,
}

impl Poll {
    fn of(seats: usize) -> Self {
        Self { open: SEATS[..seats].iter().map(|seat| assignment(seat)).collect(), ..Self::default() }
    }

    fn with(mut self, change: impl Fn(&mut Brief)) -> Self {
        self.open.iter_mut().for_each(|assignment| change(&mut assignment.brief));
        self
    }
}

impl Assignments for Poll {
    fn tools(&self) -> Arc<dyn Toolbox> {
        Arc::new(Echo)
    }

    fn open_assignments(&self) -> anyhow::Result<Vec<Assignment>> {
        Ok(self.open.clone())
    }

    fn submit(&mut self, id: &str, submission: Submission) -> anyhow::Result<Receipt> {
        anyhow::ensure!(self.open.iter().any(|open| open.id == id), "{id} is not open");
        anyhow::ensure!(submission.answer["vote"] != "break", "the disk is full");
        if submission.answer["vote"] == "maybe" {
            return Ok(Receipt::Rejected { problems: vec!["vote must be yes".to_owned()] });
        }
        self.open.retain(|open| open.id != id && !self.one_is_enough);
        self.open.append(&mut self.later);
        self.stored.push((id.to_owned(), submission));
        Ok(Receipt::Stored { summary: "voted".to_owned() })
    }

    fn record_failure(&mut self, _id: &str, reason: &str, usage: Usage) -> anyhow::Result<()> {
        self.failed.push((reason.to_owned(), usage));
        Ok(())
    }
}

fn assignment(seat: &str) -> Assignment {
    let properties = json!({
        "vote": {"type": "string", "minLength": 1, "maxLength": 9},
        "notes": {"type": "array", "maxItems": 2, "items": {"type": "string"}},
    });
    let brief = Brief {
        rules: "RULES".to_owned(),
        shared: "SUBJECT".to_owned(),
        excerpts: "EXCERPTS".to_owned(),
        own: format!("You are seat {seat}."),
        schema_name: "a_vote".to_owned(),
        pictures: Vec::new(),
        schema: json!({
            "type": "object",
            "properties": properties,
            "required": ["vote", "notes"],
            "additionalProperties": false,
        }),
    };
    Assignment { id: seat.to_owned(), seat: seat.to_owned(), activity: "voting".to_owned(), brief }
}

fn vote(choice: &str) -> Reply {
    Reply::Answer(json!({"vote": choice, "notes": ["naïve"]}))
}

fn is_seat(request: &Request, seat: &str) -> bool {
    request.prompt.contains(&format!("You are seat {seat}."))
}

/// One tool, which repeats its text.
struct Echo;

impl Toolbox for Echo {
    fn specs(&self) -> Vec<ToolSpec> {
        let parameters = json!({"type": "object", "properties": {"text": {"type": "string"}}});
        vec![ToolSpec { name: "echo", description: "Repeats a text.", parameters }]
    }

    fn call(&self, name: &str, arguments: &Value) -> String {
        let times = arguments["times"].as_u64().unwrap_or(1) as usize;
        format!("{name}: {}", arguments["text"].as_str().unwrap_or_default().repeat(times))
    }
}

#[derive(Default)]
struct Notices(RefCell<Vec<String>>);

impl Progress for Notices {
    fn report(&self, _assignment: &Assignment, event: Event<'_>) {
        if let Event::Notice(text) = event {
            self.0.borrow_mut().push(text.to_owned());
        }
    }
}

fn try_panel(config: &str, flags: &[&str], env: &[(&str, &str)]) -> anyhow::Result<Option<Panel>> {
    let config: ReviewerConfig = toml::from_str(config)?;
    let flags: Vec<String> = flags.iter().map(|&flag| flag.to_owned()).collect();
    let env =
        |name: &str| env.iter().find(|(variable, _)| *variable == name).map(|(_, value)| (*value).into());
    Panel::with_env(&config, &flags, &SEATS, &env)
}

fn panel(config: &str, flags: &[&str]) -> Panel {
    try_panel(config, flags, &[]).unwrap().unwrap()
}

struct Finished {
    poll: Poll,
    notices: String,
}

impl Finished {
    /// The answer of the only seat.
    #[track_caller]
    fn answer(&self) -> &Submission {
        assert_eq!((&self.poll.failed[..], self.poll.stored.len()), (&[][..], 1));
        &self.poll.stored[0].1
    }

    /// Why the only seat has no answer.
    #[track_caller]
    fn reason(&self) -> &str {
        assert_eq!((self.poll.stored.len(), self.poll.failed.len()), (0, 1));
        &self.poll.failed[0].0
    }
}

fn run(panel: &Panel, mut poll: Poll) -> Finished {
    let notices = Notices::default();
    Driver::run(panel, &mut poll, &notices).unwrap();
    Finished { poll, notices: notices.0.take().join("\n") }
}

/// Runs one seat. `settings` continues the provider's table.
fn ask(server: &ModelServer, api: &str, settings: &str) -> Finished {
    run(&panel(&(server.config(api) + settings), &[]), Poll::of(1))
}

#[track_caller]
fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
