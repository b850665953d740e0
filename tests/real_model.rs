//! The program against a real Ollama server. Each request is sent once, and nothing depends on what the model concludes.
//!
//!     scripts/ollama.sh cargo test --test real_model -- --ignored
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

#[path = "cli/support/github.rs"]
mod github;

use std::io::{Read as _, Write as _};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io, thread};

use base64::Engine as _;
use serde_json::Value;
use tempfile::TempDir;

const ADR: &str = "docs/adr/0009-redeliver-payment-events.md";
const JOURNAL: &str = ".assize/ADR-0009-redeliver-payment-events-85d1dcee.jsonl";

/// Tests take turns, since each change of context size reloads the model.
static SERVER: Mutex<()> = Mutex::new(());

/// One request to the server, and what came of it.
struct Call {
    result: Value,
    journal: String,
    /// All that the server sent, without white space and escapes.
    response: String,
}

/// Takes the frozen sample of a debate up to its first answer to `task`, and has the model give that answer.
fn call(task: &str, api: &str, path: &str, most_tokens: u32) -> Call {
    let _turn = SERVER.lock().unwrap_or_else(PoisonError::into_inner);
    let (scratch, (address, response)) = (TempDir::new().unwrap(), relay());
    let write = |path: &str, text: &str| {
        let file = scratch.path().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    };
    let run = |program: &str, args: &[&str]| {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", scratch.path().join("home")).current_dir(scratch.path());
        let output = command.args(args).stderr(Stdio::inherit()).output().unwrap();
        assert!(output.status.success(), "{program} {args:?} failed");
        output.stdout
    };
    run("git", &["init", "--quiet"]);
    write(ADR, include_str!("samples/v1/draft.md"));
    write(JOURNAL, &journal_before(task));
    let provider = format!("[providers.ollama]\napi = '{api}'\nbase_url = 'http://{address}{path}'");
    // The budget stops the review after its first call.
    let limits = format!("[limits]\ntoken_budget = 1\nconcurrency = 1\nmax_output_tokens = {most_tokens}");
    let issue = if task == "research" { github::with_an_issue() } else { String::new() };
    write("assize.toml", &format!("{provider}\n{limits}{issue}"));

    let args = ["review", ADR, "--model", "ollama/smollm2", "--no-edit", "--json", "--exit-zero"];
    let result = serde_json::from_slice(&run(env!("CARGO_BIN_EXE_assize"), &args)).unwrap();
    let journal = fs::read_to_string(scratch.path().join(JOURNAL)).unwrap();
    let response = String::from_utf8_lossy(&response.lock().unwrap()).replace("\\n", "").replace("\\t", "");
    Call { result, journal, response: response.replace(|c: char| c.is_whitespace() || c == '\\', "") }
}

fn journal_before(task: &str) -> String {
    let envelope: Value = serde_json::from_str(include_str!("samples/v1/record.json")).unwrap();
    let payload = base64::engine::general_purpose::STANDARD.decode(envelope["payload"].as_str().unwrap());
    let statement: Value = serde_json::from_slice(&payload.unwrap()).unwrap();
    let is_answer = |entry: &Value| {
        entry["event"]["answered"]["assignment"].as_str().is_some_and(|id| id.contains(&format!("-{task}-")))
    };
    let entries = statement["predicate"]["journal"].as_array().unwrap().iter();
    let earlier = entries.take_while(|entry| !is_answer(entry)).filter(|entry| entry["event"] != "written");
    earlier.fold("{\"schema\":\"assize-journal/v1\"}\n".into(), |lines, entry| format!("{lines}{entry}\n"))
}

/// An address that leads to the server, and what the server has sent through it.
fn relay() -> (String, Arc<Mutex<Vec<u8>>>) {
    let host = std::env::var("OLLAMA_HOST").expect("run this through scripts/ollama.sh");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, sent) = (listener.local_addr().unwrap().to_string(), Arc::<Mutex<Vec<u8>>>::default());
    let kept = sent.clone();
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let (mut server, kept) = (TcpStream::connect(&host).unwrap(), kept.clone());
            let (mut from, mut to) = (client.try_clone().unwrap(), server.try_clone().unwrap());
            thread::spawn(move || io::copy(&mut from, &mut to));
            thread::spawn(move || {
                let mut buffer = [0; 8192];
                while let Ok(length @ 1..) = server.read(&mut buffer) {
                    kept.lock().unwrap().extend(&buffer[..length]);
                    let _ = client.write_all(&buffer[..length]);
                }
            });
        }
    });
    (address, sent)
}

impl Call {
    /// The journal's entry for the one call, which shows that the response and its counts were read.
    #[track_caller]
    fn entry(&self) -> Value {
        let entries =
            self.journal.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["event"].take());
        let bodies = entries.flat_map(|it| {
            [it["failed"].clone(), it["answered"].clone(), it["returned"]["answered"].clone()]
        });
        let called: Vec<_> = bodies.filter(|body| body["usage"]["calls"] == 1).collect();
        let [entry] = called.as_slice() else { panic!("not one call: {:#}", self.result) };
        let usage = &entry["usage"];
        assert!(usage["input_tokens"].as_u64() > Some(1000) && usage["output_tokens"].as_u64() > Some(0));
        entry.clone()
    }

    /// The model's template shows it an answer that starts with another field, so only the schema can bring this about.
    #[track_caller]
    fn starts_with(&self, field: &str) {
        assert!(self.response.contains(&format!(":\"{{\"{field}\":")), "{field}: {}", self.response);
    }
}

#[test]
#[ignore = "needs scripts/ollama.sh"]
fn the_server_enforces_the_schema_of_each_phase_and_says_when_it_cuts_an_answer_off() {
    for (task, field) in
        [("review", "items"), ("ruling", "rulings"), ("revision", "responses"), ("vote", "items")]
    {
        let call = call(task, "ollama", "", 16);
        call.starts_with(field);
        assert!(call.entry()["reason"].as_str().unwrap().contains("cut off"), "{task}");
    }
}

/// These routes sample at random, so where the answer ends is not asked.
#[test]
#[ignore = "needs scripts/ollama.sh"]
fn both_routes_in_openais_formats_enforce_the_schema() {
    for api in ["openai-chat", "openai-responses"] {
        let call = call("research", api, "/v1", 32);
        call.starts_with("items");
        call.entry();
    }
}

#[test]
#[ignore = "needs scripts/ollama.sh"]
fn a_whole_answer_is_stored_with_the_model_that_gave_it() {
    assert_eq!(call("research", "ollama", "", 1000).entry()["reviewer"]["model"], "smollm2");
}

/// Ollama ignores the schema on this route, and the model is too small to follow it unaided.
#[test]
#[ignore = "needs scripts/ollama.sh"]
fn the_messages_route_streams_a_response_to_its_end() {
    let entry = call("research", "anthropic", "", 16).entry();
    let reason = entry["reason"].as_str().unwrap();
    assert!(reason.contains("token budget") || reason.contains("cut off"), "{reason}");
}
