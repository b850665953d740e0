//! `assize mcp`, spoken to line by line as a client would.

use std::collections::BTreeMap;
use std::io::{BufRead as _, BufReader, Write as _};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value, json};

use crate::support::outside::Taken;
use crate::support::panel::*;
use crate::support::{Project, eyes};

pub struct Client {
    server: Child,
    lines: BufReader<ChildStdout>,
}

impl Client {
    pub fn of(project: &Project) -> Self {
        Self::start(&mut project.assize_command(&["mcp"]))
    }

    fn start(command: &mut Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut client = Self { lines: BufReader::new(server.stdout.take().unwrap()), server };
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
        assert_eq!(client.request("initialize", hello)["result"]["serverInfo"]["name"], "assize");
        client.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        client
    }

    fn send(&mut self, message: impl std::fmt::Display) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// Anything on standard output that is not a message fails here.
    fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.lines.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error}: {line:?}"))
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        self.receive()
    }

    #[track_caller]
    fn text(&mut self, tool: &str, arguments: Value, is_error: bool) -> String {
        let answer = self.request("tools/call", json!({ "name": tool, "arguments": arguments }));
        assert_eq!(answer["result"]["isError"], is_error, "{answer}");
        answer["result"]["content"][0]["text"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        serde_json::from_str(&self.text(tool, arguments, false)).unwrap()
    }

    /// Takes every open ticket, and reads each brief to its end.
    fn take_all(&mut self) -> Vec<Taken> {
        let list = self.call("seat_list", json!({}));
        let take = |seat: &Value| {
            let ticket = seat["ticket"].as_str().unwrap();
            let mut arguments = json!({ "ticket": ticket, "name": ticket, "model": "scripted", "page": "" });
            let mut brief = String::new();
            loop {
                let page = self.text("seat_take", arguments, false);
                let (text, hint) = page.rsplit_once("\n[Page ").unwrap_or((&page, ""));
                brief += text;
                let Some(key) = hint.split('"').nth(3) else { break };
                arguments = json!({ "ticket": ticket, "page": key });
            }
            let schema = brief.lines().rfind(|line| line.starts_with("{\"type\"")).unwrap();
            let turn = Turn::read(&brief, &serde_json::from_str(schema).unwrap());
            Taken { ticket: ticket.into(), turn, code: brief.trim_end().rsplit(' ').next().unwrap().into() }
        };
        list["assignments"].as_array().unwrap().iter().map(take).collect()
    }

    fn answer_all(&mut self, script: impl Fn(&Turn) -> Option<Value>) -> bool {
        let open = self.take_all();
        for taken in &open {
            let answer = script(&taken.turn).unwrap_or_else(|| taken.turn.agreeable());
            assert_eq!(self.call("seat_submit", submission(taken, answer))["result"], "stored");
        }
        !open.is_empty()
    }

    /// Opens the review, and takes the six seats of Phase 1.
    fn phase_one(&mut self) -> Vec<Taken> {
        self.call("review", json!({ "adr": ADR }));
        self.take_all()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        assert!(self.server.wait().unwrap().success() || std::thread::panicking());
    }
}

fn submission(taken: &Taken, mut answer: Value) -> Value {
    answer["code"] = json!(taken.code);
    json!({ "ticket": taken.ticket, "answer": answer })
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match std::fs::read(&path) {
        Ok(bytes) => [(path, bytes)].into(),
        Err(_) => files(&path),
    };
    paths.filter(|path| !path.ends_with(".git")).flat_map(read).collect()
}

#[test]
fn a_browser_that_is_not_approved_is_refused() {
    let project = drafted();
    project.write("assize.toml", "page.browser = './chrome'");
    project.write("page.html", "<p>Hello");
    let mut client = Client::start(project.assize_command(&["mcp"]).env_remove("ASSIZE_TRUST"));
    let refusal = client.text("review_page", json!({ "target": "page.html" }), true);
    assert!(
        refusal.contains("page.browser runs ./chrome") && refusal.contains("`assize trust`"),
        "{refusal}"
    );
}

#[test]
fn the_tools_have_plain_schemas_and_none_waives() {
    let project = drafted();
    let mut client = Client::of(&project);
    let listed = client.request("tools/list", json!({}));
    let tools = listed["result"]["tools"].as_array().unwrap();
    let names: Vec<_> = tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    assert_eq!(
        names.join(" "),
        "review review_page review_changes decisions_for reply status check gate seat_list seat_take seat_submit seat_release"
    );
    for tool in tools {
        assert!(tool["description"].as_str().unwrap().len() > 40, "{tool}");
        for argument in tool["inputSchema"]["properties"].as_object().unwrap().values() {
            assert!(argument["type"].is_string() && argument["description"].is_string(), "{tool}");
        }
    }
    let refused = client.request("tools/call", json!({ "name": "waive", "arguments": {} }));
    assert!(refused["error"]["message"].as_str().unwrap().contains("the tools are review,"), "{refused}");
}

#[test]
fn a_whole_debate_runs_through_the_tools_from_any_folder() {
    let project = drafted();
    let mut client =
        Client::start(project.assize_command(&["mcp", "../repo/src"]).current_dir(project.path("../home")));
    assert_eq!(client.call("gate", json!({}))["outcome"], "incomplete");
    let posted = client.call("review", json!({ "adr": ADR }));
    assert!(posted["assignments"][0]["prompt"].as_str().unwrap().contains("tool `seat_take`"));
    assert!(posted["next"][0].as_str().unwrap().contains("the tool `seat_list`"));
    while client.answer_all(critic_blocks) {}

    let status = client.call("status", json!({ "adr": 103 }));
    assert_eq!((&status["outcome"], &status["rounds"]), (&json!("pass"), &json!(2)));
    assert!(project.read(ADR).contains(MENDED));
    assert_eq!(client.call("gate", json!({})), project.assize(&["gate", "--json"]).json());
    assert_eq!(client.call("gate", json!({}))["outcome"], "pass");
}

#[test]
fn status_writes_nothing_and_shows_no_ballot_of_an_open_round() {
    let project = drafted();
    let mut client = Client::of(&project);
    let look = |client: &mut Client| {
        let before = files(&project.path(".."));
        let status = client.call("status", json!({ "adr": ADR }));
        assert!(before == files(&project.path("..")));
        assert_eq!(status["outcome"], "incomplete");
        status.to_string()
    };
    assert!(look(&mut client).contains("run the tool `review`"));

    let (critic, others): (Vec<_>, Vec<_>) =
        client.phase_one().into_iter().partition(|it| it.turn.seat == "critic");
    client.call("seat_submit", submission(&critic[0], critic_blocks(&critic[0].turn).unwrap()));
    let during = look(&mut client);
    assert!(!during.contains("Nobody watches") && !during.contains("\"block\""), "{during}");
    for taken in &others {
        client.call("seat_submit", submission(taken, taken.turn.agreeable()));
    }
    assert!(client.call("status", json!({ "adr": ADR })).to_string().contains("Nobody watches"));
}

#[test]
fn status_does_not_pass_a_patch_that_is_not_applied_or_a_text_edited_since() {
    let project = drafted();
    let mut client = Client::of(&project);
    client.call("review", json!({ "adr": ADR, "no_edit": true }));
    while client.answer_all(critic_blocks) {}
    let status = client.call("status", json!({ "adr": ADR }));
    assert_eq!((&status["outcome"], project.read(ADR).as_str()), (&json!("incomplete"), SOUND));
    project.git(&["apply", status["patch"].as_str().unwrap()]);
    assert_eq!(client.call("status", json!({ "adr": ADR }))["outcome"], "pass");
    project.write(ADR, project.read(ADR) + "\nOne more thought.\n");
    assert_eq!(client.call("status", json!({ "adr": ADR }))["outcome"], "incomplete");
}

#[test]
fn six_calls_in_flight_at_once_are_all_kept() {
    let project = drafted();
    let mut client = Client::of(&project);
    for (taken, id) in client.phase_one().iter().zip(10..) {
        let params = json!({ "name": "seat_submit", "arguments": submission(taken, taken.turn.agreeable()) });
        client.send(json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params }));
    }
    for _ in 0..6 {
        assert_eq!(client.receive()["result"]["structuredContent"]["result"], "stored");
    }
    assert_eq!(project.assize(&["gate"]).code, 0);
}

#[test]
fn a_problem_is_a_tool_error_that_says_what_to_do() {
    let project = drafted();
    let mut client = Client::of(&project);
    let open = client.phase_one();
    let misquoted = open[0].turn.ballot("accept", "open", &[finding("P2", "Who?", "not there")]);
    for (tool, arguments, advice) in [
        ("review", json!({}), "missing field `adr`"),
        ("review", json!({ "adr": ADR, "model": "x/y" }), "unknown field `model`"),
        ("status", json!({ "adr": "../home" }), "outside the repository"),
        ("gate", json!({ "all": true, "staged": true }), "at most one"),
        ("gate", json!({ "all": "yes" }), "all: invalid type"),
        ("reply", json!({ "adr": ADR, "finding": "F99", "text": "No." }), "F99"),
        ("seat_take", json!({ "ticket": "none", "name": "a", "model": "b" }), "see the tool `seat_list`"),
        ("seat_take", json!({ "ticket": open[0].ticket, "name": "a" }), "a name and a model"),
        ("seat_submit", json!({ "ticket": open[0].ticket, "answer": "I accept." }), "not JSON"),
        ("seat_submit", json!({ "ticket": open[0].ticket, "answer": {} }), "give the code"),
        ("seat_submit", submission(&open[0], misquoted), "its quote is not in the ADR"),
    ] {
        let error = client.text(tool, arguments, true);
        assert!(error.contains(advice), "{tool}: {error}");
    }
    let mut as_text = submission(&open[1], open[1].turn.agreeable());
    as_text["answer"] = as_text["answer"].to_string().into();
    assert_eq!(client.call("seat_submit", as_text)["result"], "stored");

    let offered = client.call("seat_release", json!({ "ticket": open[2].ticket }));
    assert!(!offered.to_string().contains(&open[2].ticket));
    assert!(
        client.text("seat_submit", submission(&open[2], open[2].turn.agreeable()), true).contains("released")
    );
}

#[test]
fn a_reply_reaches_the_record() {
    let project = drafted();
    project.write(ADR, FLAWED);
    let mut client = Client::of(&project);
    client.call("review", json!({ "adr": ADR }));
    client.call("reply", json!({ "adr": ADR, "finding": "F1", "text": "It is in the runbook." }));
    assert!(crate::gate::payload(&project.read(RECORD)).to_string().contains("It is in the runbook."));
}

#[test]
fn a_long_result_keeps_its_outcome_and_its_gravest_findings() {
    let project = drafted();
    (200..300).for_each(|number| project.write(&format!("docs/adr/0{number}-a-queue.md"), FLAWED));
    let whole = project.assize(&["check", "--json"]).json()["findings"].as_array().unwrap().clone();
    let text = Client::of(&project).text("check", json!({ "paths": ["docs/adr"] }), false);
    let result: Value = serde_json::from_str(&text).unwrap();
    let shown = result["findings"].as_array().unwrap();
    assert!(text.len() <= 24_000 && result["outcome"] == "fail");
    assert_eq!(result["omitted"]["findings"], whole.len() - shown.len());
    assert_eq!(shown[0]["priority"].as_str(), whole.iter().filter_map(|it| it["priority"].as_str()).min());
}

#[test]
fn check_runs_only_the_rules_named() {
    let project = drafted();
    project.write("docs/adr/0200-a-queue.md", "# 200. A queue\n\nStatus: proposed\n");
    let text = Client::of(&project).text("check", json!({ "rules": ["reversibility"] }), false);
    let result: Value = serde_json::from_str(&text).unwrap();
    let findings = result["findings"].as_array().unwrap();
    assert!(!findings.is_empty() && findings.iter().all(|it| it["rule"] == "reversibility"), "{text}");
}

#[test]
fn a_client_that_says_nothing_is_no_error() {
    let run = drafted().assize(&["mcp"]);
    assert_eq!((run.code, run.stdout.as_str()), (0, ""));
}

#[test]
fn a_page_is_reviewed_with_its_tiles_as_image_content() {
    let project = crate::tiles::with_page(2, "");
    let mut client = Client::of(&project);
    let mut posted = Value::Null;
    while posted["pack"].is_null() {
        posted = client.call("review_page", json!({ "target": "page.html", "contexts": ["desktop"] }));
    }
    let seat = &posted["assignments"][0];
    assert!(
        seat["models"][2] == "Haiku 4.5" && seat["prompt"].to_string().contains("seat_take"),
        "{posted:#}"
    );
    assert!(posted["next"].to_string().contains("the tool `review_page`"));

    let arguments = json!({ "ticket": seat["ticket"], "name": "ann", "model": eyes::HAIKU });
    let taken = client.request("tools/call", json!({ "name": "seat_take", "arguments": arguments }));
    let content = taken["result"]["content"].as_array().unwrap();
    let images: Vec<_> =
        content.iter().filter_map(|it| Some(BASE64.decode(it["data"].as_str()?).unwrap())).collect();
    assert_eq!(content[2]["_meta"]["codex/imageDetail"], "original");
    let brief = content[0]["text"].as_str().unwrap();
    let mut answer = eyes::answer(brief, &images, "not-a-defect");
    answer["code"] = json!(brief.trim_end().rsplit(' ').next());
    client.call("seat_submit", json!({ "ticket": seat["ticket"], "answer": answer }));
    assert_eq!(client.call("review_page", json!({ "target": posted["pack"] }))["outcome"], "pass");
    assert!(
        client
            .text("review_page", json!({ "target": "absent.html" }), true)
            .contains("cannot open absent.html")
    );
}
